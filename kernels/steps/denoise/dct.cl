/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The maths of DCT shrinkage. A component is cut into 8x8 blocks at each of
 * DCT_SHIFTS shifts, and the mean of the blocks' weak frequencies is its noise.
 * The first block of a row or a column starts 8 samples before the picture.
 *
 * dctstrips.cl and dcttiles.cl have the loops. Both leave the noise in a plane
 * of shorts for each component, in DCT_NOISE_UNITs of a 16-bit sample. */

#include "steps/measure/results.h"

/* cos (k pi / 16) / 2 */
#define C1 0.49039264f
#define C2 0.46193977f
#define C3 0.41573481f
#define C4 0.35355339f
#define C5 0.27778512f
#define C6 0.19134172f
#define C7 0.09754516f

/* To save multiplications, the transforms do not scale a coefficient by its
 * frequency's constant, C1, C2 or C4. Returns the square of that constant. */
INLINE float
get_gain (int frequency)
{
  return frequency & 1 ? C1 * C1 : frequency & 2 ? C2 * C2 : C4 * C4;
}

/* The odd half of the transform, which is its own inverse. */
INLINE void
transform_odd (const float *from, float *to)
{
  const float a = C3 / C1, b = C5 / C1, c = C7 / C1;

  to[0] = from[0] + a * from[1] + b * from[2] + c * from[3];
  to[1] = -from[2] + a * from[0] - c * from[1] - b * from[3];
  to[2] = -from[1] + b * from[0] + c * from[2] + a * from[3];
  to[3] = -from[3] + c * from[0] - b * from[1] + a * from[2];
}

/* A DCT-II of eight values. */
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

  v[0] = (sums[0] + sums[3]) + (sums[1] + sums[2]);
  v[4] = (sums[0] + sums[3]) - (sums[1] + sums[2]);
  v[2] = (sums[0] - sums[3]) + C6 / C2 * (sums[1] - sums[2]);
  v[6] = C6 / C2 * (sums[0] - sums[3]) - (sums[1] - sums[2]);
}

/* The inverse, of frequencies that have been multiplied by their gains. */
INLINE void
to_samples (float *v)
{
  float ends = v[0] + v[4], middle = v[0] - v[4];
  float ends_tilt = v[2] + C6 / C2 * v[6];
  float middle_tilt = C6 / C2 * v[2] - v[6];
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

/* The part of a coefficient that is noise, times its gain: nearly all under a
 * threshold and none above it, but continuous, so that devices agree. */
INLINE float
find_noise (float coefficient, float gain, float inverse_square)
{
  float gained = coefficient * gain;
  float ratio = lesser (gained * coefficient * inverse_square, 1e3f);

  /* A CPU is slow with the tiniest numbers. */
  if (SHAPE_STRIPS)
    ratio = greater (ratio, 1e-3f);
  UNROLL (i, 3)
    ratio *= ratio;
  return divide (gained, ratio + 1.0f);
}

/* The low bits of a float this large are the nearest whole number. */
INLINE ushort
round_noise (float noise)
{
  return as_int (noise * (1.0f / (DCT_SHIFTS * DCT_NOISE_UNIT)) + 0x1.8p23f);
}

/* Takes a line of a block, at one frequency of the other axis, and leaves only
 * its noise. The block's mean has none. */
INLINE void
keep_noise (float *v, int frequency, float inverse_square)
{
  to_frequencies (v);
  UNROLL (i, 8)
    v[i] = find_noise (v[i],
        i > 0 || frequency > 0 ? get_gain (i) * get_gain (frequency) : 0.0f,
        inverse_square);
  to_samples (v);
}

/* Every row and every column starts one of the grids, evenly spread. */
INLINE int
get_shift_x (int shift_y)
{
  return 3 * shift_y & 7;
}

/* Returns the inverse square of the threshold for block x of row y. A shifted
 * block lies on four of the history's cells, and takes their variance in
 * proportion. The first block starts in the cells' border. */
INLINE float
find_inverse_square (const denoise_values_t *v, int component,
    global const uchar *history, global const float *measured, long x, int y,
    int shift_y)
{
  if (!IS_ADAPTIVE)
    return v->inverse_square;

  const struct plane *plane = &v->planes[component];
  global const float *above = (global const float *) history +
      plane->variances + y * (long) plane->cell_pitch;
  global const float *below = above + plane->cell_pitch;
  float right = get_shift_x (shift_y) / 8.0f, down = shift_y / 8.0f;
  float upper = above[x] + right * (above[x + 1] - above[x]);
  float lower = below[x] + right * (below[x + 1] - below[x]);
  float deviation =
      v->noise + (v->is_measured ? measured[GST_CL_MEASURED_NOISE] : 0.0f);

  return divide (
      divide (v->inverse_square, GREATER (deviation * deviation, 1e-12f)),
      upper + down * (lower - upper));
}
