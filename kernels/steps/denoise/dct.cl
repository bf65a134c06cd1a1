/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DCT shrinkage, on the planes that dctplanes.cl describes. */

#include "steps/measure/results.h"

/* cos (k pi / 16) / 2 */
#define C1 0.49039264f
#define C2 0.46193977f
#define C3 0.41573481f
#define C4 0.35355339f
#define C5 0.27778512f
#define C6 0.19134172f
#define C7 0.09754516f

/* The odd half of the transform, which is its own inverse. */
INLINE void
transform_odd (const float *from, float *to)
{
  to[0] = C1 * from[0] + C3 * from[1] + C5 * from[2] + C7 * from[3];
  to[1] = C3 * from[0] - C7 * from[1] - C1 * from[2] - C5 * from[3];
  to[2] = C5 * from[0] - C1 * from[1] + C7 * from[2] + C3 * from[3];
  to[3] = C7 * from[0] - C5 * from[1] + C3 * from[2] - C1 * from[3];
}

/* An orthonormal DCT-II of eight values. */
INLINE void
to_frequencies (float *v)
{
  float sums[4], differences[4], odd[4];

  UNROLL (i, 4) {
    sums[i] = v[i] + v[7 - i];
    differences[i] = v[i] - v[7 - i];
  }
  transform_odd (differences, odd);
  UNROLL (i, 4)
    v[2 * i + 1] = odd[i];

  v[0] = C4 * ((sums[0] + sums[3]) + (sums[1] + sums[2]));
  v[4] = C4 * ((sums[0] + sums[3]) - (sums[1] + sums[2]));
  v[2] = C2 * (sums[0] - sums[3]) + C6 * (sums[1] - sums[2]);
  v[6] = C6 * (sums[0] - sums[3]) - C2 * (sums[1] - sums[2]);
}

INLINE void
to_samples (float *v)
{
  float ends = C4 * (v[0] + v[4]), middle = C4 * (v[0] - v[4]);
  float ends_tilt = C2 * v[2] + C6 * v[6];
  float middle_tilt = C6 * v[2] - C2 * v[6];
  float even[4] = { ends + ends_tilt, middle + middle_tilt,
    middle - middle_tilt, ends - ends_tilt };
  float frequencies[4] = { v[1], v[3], v[5], v[7] };
  float odd[4];

  transform_odd (frequencies, odd);
  UNROLL (i, 4) {
    v[i] = even[i] + odd[i];
    v[7 - i] = even[i] - odd[i];
  }
}

/* The part of a coefficient that is noise: nearly all under a threshold and
 * none above it, but continuous, so that devices agree. */
INLINE float
find_noise (float coefficient, float inverse_square)
{
  float ratio = coefficient * coefficient * inverse_square;

  /* A CPU is slow with what is nearly 0. */
  if (SHAPE_STRIPS)
    ratio = limit (ratio, 1e-3f, 1e3f);
  UNROLL (i, 3)
    ratio *= ratio;
  return divide (coefficient, ratio + 1.0f);
}

/* The low bits of a float this large are the nearest whole number. */
INLINE ushort
round_noise (float noise)
{
  return as_int (noise * (1.0f / (DCT_SHIFTS * DCT_NOISE_UNIT)) + 0x1.8p23f);
}

/* A CPU takes a run of blocks through one row or column after another. One loop
 * over whole blocks spills registers, and takes long to compile. */
#if SHAPE_STRIPS
#define RUN_LENGTH 32
#define FOR_EACH_LINE(i) LOOP (i, 8)
#define FOR_EACH_BLOCK(n, run) FOR_EACH_X (n, 0, (run)->count)
#else
#define RUN_LENGTH 1
#define FOR_EACH_LINE(i) UNROLL (i, 8)
#define FOR_EACH_BLOCK(n, run) UNROLL (n, 1)
#endif

/* Blocks side by side. The offsets are those of the first one's samples. */
typedef struct {
  long pitch;
  int count, columns[8];
  float inverse_squares[RUN_LENGTH];
  float values[8][8][RUN_LENGTH];
} run_t;

INLINE void
load_rows (run_t *run, global const ushort *samples)
{
  FOR_EACH_LINE (y) {
    FOR_EACH_BLOCK (n, run) {
      float v[8];

      UNROLL (x, 8)
        v[x] = (samples + y * run->pitch + run->columns[x])[n];
      to_frequencies (v);
      UNROLL (x, 8)
        run->values[y][x][n] = v[x];
    }
  }
}

/* Transforms each column, leaves only the noise, and transforms it back. */
INLINE void
keep_noise (run_t *run)
{
  FOR_EACH_LINE (x) {
    FOR_EACH_BLOCK (n, run) {
      float v[8];

      UNROLL (y, 8)
        v[y] = run->values[y][x][n];
      to_frequencies (v);
      UNROLL (y, 8)
        v[y] = x + y > 0 ? find_noise (v[y], run->inverse_squares[n]) : 0.0f;
      to_samples (v);
      UNROLL (y, 8)
        run->values[y][x][n] = v[y];
    }
  }
}

/* A load cannot pass a store, so a GPU makes many before it stores any. */
#define BATCH_ROWS (SHAPE_STRIPS ? 1 : 4)

INLINE void
add_rows (const run_t *run, global ushort *noise)
{
  FOR_EACH_LINE (top) {
    if (top % BATCH_ROWS != 0)
      continue;
    FOR_EACH_BLOCK (n, run) {
      ushort sums[BATCH_ROWS][8];

      UNROLL (i, BATCH_ROWS * 8)
        sums[i / 8][i % 8] =
            (noise + (top + i / 8) * run->pitch + run->columns[i % 8])[n];
      UNROLL (y, BATCH_ROWS) {
        float v[8];

        UNROLL (x, 8)
          v[x] = run->values[top + y][x][n];
        to_samples (v);
        UNROLL (x, 8)
          (noise + (top + y) * run->pitch + run->columns[x])[n] =
              sums[y][x] + round_noise (v[x]);
      }
    }
  }
}

/* A shifted block lies on four of the history's cells, and takes their variance
 * in proportion. The first block starts in the cells' border. */
INLINE float
find_variance (const denoise_values_t *values, int component,
    global const float *state, long x, int y)
{
  const struct plane *plane = &values->planes[component];
  global const float *above =
      state + plane->variances + y * (long) plane->cell_pitch;
  global const float *below = above + plane->cell_pitch;
  float right = values->shift_x / 8.0f, down = values->shift_y / 8.0f;
  float upper = above[x] + right * (above[x + 1] - above[x]);
  float lower = below[x] + right * (below[x + 1] - below[x]);

  return upper + down * (lower - upper);
}

#define COUNT_CELLS(v, c) ((v)->components[c].across * (v)->components[c].down)

/* A GPU has work-items for each component's cells in turn. */
INLINE void
add_component (const denoise_values_t *v, int component, global ushort *work,
    global const float *state, float inverse_square)
{
  const struct cells c = v->components[component];
  int first = (component > 0) * COUNT_CELLS (v, 0) +
      (component > 1) * COUNT_CELLS (v, 1);
  run_t run;

  run.pitch = 8 * c.across;
  UNROLL (x, 8)
    run.columns[x] = (x + v->shift_x) % 8 * c.across + (x + v->shift_x) / 8;
  FOR_EACH_LATER_PIECE (piece, first, c.across - 1, GREATER (c.down - 1, 0)) {
    global ushort *top = work + (8L * piece.y + v->shift_y) * run.pitch;

    for (int x = piece.begin; x < piece.end; x += RUN_LENGTH) {
      run.count = LESSER (piece.end - x, RUN_LENGTH);
      FOR_EACH_BLOCK (n, &run)
        run.inverse_squares[n] = IS_ADAPTIVE
            ? inverse_square / find_variance (v, component, state, (long) x + n, piece.y)
            : inverse_square;
      load_rows (&run, top + c.samples + x);
      keep_noise (&run);
      add_rows (&run, top + c.noise + x);
    }
  }
}

/* Cuts the planes into 8x8 blocks at one shift, and adds each block's weak
 * frequencies to the noise of all shifts. */
INLINE void
add_shift (const denoise_values_t *v, global float *work,
    global const uchar *history, global const float *measured)
{
  float inverse_square = v->inverse_square;

  if (v->components[0].down == 0)
    return;
  if (IS_ADAPTIVE) {
    float deviation =
        v->noise + (v->is_measured ? measured[GST_CL_MEASURED_NOISE] : 0.0f);

    inverse_square /= GREATER (deviation * deviation, 1e-12f);
  }
  LOOP (component, 3)
    add_component (v, component, (global ushort *) work,
        (global const float *) history, inverse_square);
}
