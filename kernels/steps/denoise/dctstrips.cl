/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loop of dct.cl for a CPU, on the planes that dctplanes.cl describes. It
 * takes a run of blocks through their rows, their columns, and their rows
 * again, and is vectorised over the blocks. Whole blocks would not fit in
 * registers. */

#include "steps/denoise/dct.cl"

#define RUN_LENGTH 32
#define FOR_EACH_BLOCK(n, run) FOR_EACH_X (n, 0, (run)->count)

typedef struct {
  float of[8][8][RUN_LENGTH] __attribute__ ((aligned (64)));
} blocks_t;

/* Blocks side by side. Sample (x, y) of block n is at
 * y * pitch + columns[x] + n. */
typedef struct {
  int count, columns[8];
  long pitch;
  global ushort *samples, *noise;
} run_t;

INLINE void
load_rows (const run_t *run, local blocks_t *blocks)
{
  LOOP (y, 8) {
    FOR_EACH_BLOCK (n, run) {
      float v[8];

      UNROLL (x, 8)
        v[x] = (run->samples + y * run->pitch + run->columns[x])[n];
      to_frequencies (v);
      UNROLL (x, 8)
        blocks->of[y][x][n] = v[x];
    }
  }
}

INLINE void
filter_columns (
    const run_t *run, const float *inverse_squares, local blocks_t *blocks)
{
  LOOP (x, 8) {
    FOR_EACH_BLOCK (n, run) {
      float v[8];

      UNROLL (y, 8)
        v[y] = blocks->of[y][x][n];
      keep_noise (v, x, inverse_squares[n]);
      UNROLL (y, 8)
        blocks->of[y][x][n] = v[y];
    }
  }
}

/* The first shift covers the picture, and so starts the sums. */
INLINE void
add_rows (const run_t *run, bool is_first, local const blocks_t *blocks)
{
  LOOP (y, 8) {
    FOR_EACH_BLOCK (n, run) {
      global ushort *row = run->noise + y * run->pitch;
      ushort sums[8];
      float v[8];

      /* A load cannot pass a store, so all come first. */
      UNROLL (x, 8) {
        sums[x] = (row + run->columns[x])[n];
        v[x] = blocks->of[y][x][n];
      }
      to_samples (v);
      UNROLL (x, 8)
        (row + run->columns[x])[n] =
            (is_first ? 0 : sums[x]) + round_noise (v[x]);
    }
  }
}

/* Starts at block x of row y. */
INLINE void
place_run (const struct cells *cells, global ushort *work, int x, int y,
    int shift_y, run_t *run)
{
  long start = (8L * y + shift_y) * 8 * cells->across + x;

  run->count = LESSER (cells->across - 1 - x, RUN_LENGTH);
  run->pitch = 8 * cells->across;
  run->samples = work + cells->samples + start;
  run->noise = work + cells->noise + start;
  UNROLL (i, 8) {
    int column = i + get_shift_x (shift_y);

    run->columns[i] = column % 8 * cells->across + column / 8;
  }
}

/* Adds the noise that the blocks of one shift find to that of all shifts. */
INLINE void
add_shift (const denoise_values_t *v, global float *work,
    global const uchar *history, global const float *measured,
    local blocks_t *blocks)
{
  LOOP (c, 3) {
    const struct cells *cells = &v->components[c];

    FOR_EACH_PIECE (piece, cells->across - 1, GREATER (cells->down - 1, 0)) {
      for (int x = piece.begin; x < piece.end; x += RUN_LENGTH) {
        float inverse_squares[RUN_LENGTH];
        run_t run;

        place_run (cells, (global ushort *) work, x, piece.y, v->shift_y, &run);
        FOR_EACH_BLOCK (n, &run)
          inverse_squares[n] = find_inverse_square (
              v, c, history, measured, (long) x + n, piece.y, v->shift_y);
        load_rows (&run, blocks);
        filter_columns (&run, inverse_squares, blocks);
        add_rows (&run, v->shift_y == 0, blocks);
      }
    }
  }
}
