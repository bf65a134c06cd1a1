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
  float ratio = limit (coefficient * coefficient * inverse_square, 1e-3f, 1e3f);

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

/* A work-group takes a run of blocks through their rows, their columns, and
 * their rows again. Whole blocks would not fit in registers. A CPU vectorises
 * over the blocks, and on a GPU each has a few work-items that share its lines.
 */
#if SHAPE_STRIPS
#define FOR_EACH_LINE(i) LOOP (i, 8)
#define FOR_EACH_BLOCK(n, run) FOR_EACH_X (n, 0, (run)->count)
#define MEET()
#else
#define TEAM (GROUP_SIZE / RUN_LENGTH)
#define FOR_EACH_LINE(i)                                                    \
  _Pragma ("unroll") for (int round = 0, i = get_local_id (0) / RUN_LENGTH; \
                          round < 8 / TEAM; round++, i += TEAM)
#define FOR_EACH_BLOCK(n, run)                                               \
  for (int n = get_local_id (0) % RUN_LENGTH, once = n < (run)->count; once; \
       once = 0)
#define MEET() barrier (CLK_LOCAL_MEM_FENCE)
#endif

typedef struct {
  float of[8][8][RUN_LENGTH] __attribute__ ((aligned (64)));
} blocks_t;

/* Blocks side by side, from the one at x and y of a component's grid on. The
 * first one's samples lie columns from the start of their row. */
typedef struct {
  int component, x, y, count, columns[8];
  long pitch;
  global ushort *samples, *noise;
} run_t;

INLINE void
load_rows (const run_t *run, local blocks_t *blocks)
{
  FOR_EACH_LINE (y) {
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

/* Transforms each column, leaves only the noise, and transforms it back. */
INLINE void
keep_noise (
    const run_t *run, const float *inverse_squares, local blocks_t *blocks)
{
  FOR_EACH_LINE (x) {
    FOR_EACH_BLOCK (n, run) {
      float v[8], inverse_square = inverse_squares[SHAPE_STRIPS ? n : 0];

      UNROLL (y, 8)
        v[y] = blocks->of[y][x][n];
      to_frequencies (v);
      UNROLL (y, 8)
        v[y] = x > 0 || y > 0 ? find_noise (v[y], inverse_square) : 0.0f;
      to_samples (v);
      UNROLL (y, 8)
        blocks->of[y][x][n] = v[y];
    }
  }
}

/* The first shift covers the picture, and so starts the sums. */
INLINE void
add_rows (const run_t *run, bool is_first, local const blocks_t *blocks)
{
  FOR_EACH_LINE (y) {
    FOR_EACH_BLOCK (n, run) {
      global ushort *row = run->noise + y * run->pitch;
      ushort sums[8];
      float v[8];

      /* A load cannot pass a store, so all come first. */
      UNROLL (x, 8) {
        sums[x] = SHAPE_STRIPS || !is_first ? (row + run->columns[x])[n] : 0;
        v[x] = blocks->of[y][x][n];
      }
      to_samples (v);
      UNROLL (x, 8)
        (row + run->columns[x])[n] =
            (is_first ? 0 : sums[x]) + round_noise (v[x]);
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

INLINE int
count_runs_across (const struct cells *cells)
{
  return (cells->across - 1 + RUN_LENGTH - 1) / RUN_LENGTH;
}

INLINE int
count_runs (const struct cells *cells)
{
  return count_runs_across (cells) * GREATER (cells->down - 1, 0);
}

/* The runs of each component follow those of the one before. */
INLINE void
find_run (const denoise_values_t *v, global ushort *work, int index, run_t *run)
{
  int pitch = 0;

  run->component = run->x = run->y = run->count = 0;
  run->samples = run->noise = work;
  UNROLL (c, 3) {
    const struct cells *cells = &v->components[c];

    if ((uint) index < count_runs (cells)) {
      run->component = c;
      run->y = (uint) index / count_runs_across (cells);
      run->x = (index - run->y * count_runs_across (cells)) * RUN_LENGTH;
      run->count = LESSER (cells->across - 1 - run->x, RUN_LENGTH);
      run->samples += cells->samples;
      run->noise += cells->noise;
      pitch = cells->pitch;
    }
    index -= count_runs (cells);
  }
  run->pitch = 8 * pitch;
  run->samples += (8 * run->y + v->shift_y) * run->pitch + run->x;
  run->noise += (8 * run->y + v->shift_y) * run->pitch + run->x;
  UNROLL (x, 8)
    run->columns[x] = ((x + v->shift_x) & 7) * pitch + ((x + v->shift_x) >> 3);
}

INLINE void
add_run (const denoise_values_t *v, global ushort *work, int index,
    global const float *state, global const float *measured,
    local blocks_t *blocks)
{
  float inverse_squares[SHAPE_STRIPS ? RUN_LENGTH : 1] = { 0 };
  float deviation = v->noise +
      (IS_ADAPTIVE && v->is_measured ? measured[GST_CL_MEASURED_NOISE] : 0.0f);
  run_t run;

  find_run (v, work, index, &run);
  UNROLL (c, IS_ADAPTIVE ? 3 : 1) {
    if (IS_ADAPTIVE && c != run.component)
      continue;
    FOR_EACH_BLOCK (n, &run)
      inverse_squares[SHAPE_STRIPS ? n : 0] = IS_ADAPTIVE
          ? v->inverse_square / GREATER (deviation * deviation, 1e-12f) /
              find_variance (v, c, state, (long) run.x + n, run.y)
          : v->inverse_square;
  }
  load_rows (&run, blocks);
  MEET ();
  keep_noise (&run, inverse_squares, blocks);
  MEET ();
  add_rows (&run, v->shift_y == 0, blocks);
}

/* Cuts the planes into 8x8 blocks at one shift, and adds each block's weak
 * frequencies to the noise of all shifts. A GPU's work-group takes one run. */
INLINE void
add_shift (const denoise_values_t *v, global float *work,
    global const uchar *history, global const float *measured,
    local blocks_t *blocks)
{
#if SHAPE_STRIPS
  int n_runs = count_runs (&v->components[0]) + count_runs (&v->components[1]) +
      count_runs (&v->components[2]);

  FOR_EACH_PIECE (piece, 1, n_runs)
    add_run (v, (global ushort *) work, piece.y, (global const float *) history,
        measured, blocks);
#else
  /* Every other shift goes backward, and so finds its start in the cache. */
  int index = v->shift_y % 2 ? get_num_groups (0) - 1 - get_group_id (0)
                             : get_group_id (0);

  add_run (v, (global ushort *) work, index, (global const float *) history,
      measured, blocks);
#endif
}
