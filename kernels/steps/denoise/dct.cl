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

/* An orthonormal DCT-II of eight values, step apart. */
INLINE void
to_frequencies (float *v, int step)
{
  float sums[4], differences[4], odd[4];

  UNROLL (i, 4) {
    sums[i] = v[i * step] + v[(7 - i) * step];
    differences[i] = v[i * step] - v[(7 - i) * step];
  }
  transform_odd (differences, odd);
  UNROLL (i, 4)
    v[(2 * i + 1) * step] = odd[i];

  v[0] = C4 * ((sums[0] + sums[3]) + (sums[1] + sums[2]));
  v[4 * step] = C4 * ((sums[0] + sums[3]) - (sums[1] + sums[2]));
  v[2 * step] = C2 * (sums[0] - sums[3]) + C6 * (sums[1] - sums[2]);
  v[6 * step] = C6 * (sums[0] - sums[3]) - C2 * (sums[1] - sums[2]);
}

INLINE void
to_samples (float *v, int step)
{
  float ends = C4 * (v[0] + v[4 * step]), middle = C4 * (v[0] - v[4 * step]);
  float ends_tilt = C2 * v[2 * step] + C6 * v[6 * step];
  float middle_tilt = C6 * v[2 * step] - C2 * v[6 * step];
  float even[4] = { ends + ends_tilt, middle + middle_tilt,
    middle - middle_tilt, ends - ends_tilt };
  float frequencies[4] = { v[step], v[3 * step], v[5 * step], v[7 * step] };
  float odd[4];

  transform_odd (frequencies, odd);
  UNROLL (i, 4) {
    v[i * step] = even[i] + odd[i];
    v[(7 - i) * step] = even[i] - odd[i];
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
  return coefficient / (ratio + 1.0f);
}

/* Leaves only the noise in the block. */
INLINE void
keep_noise (float *v, float inverse_square)
{
  UNROLL (y, 8)
    to_frequencies (v + 8 * y, 1);
  UNROLL (x, 8) {
    to_frequencies (v + x, 8);
    UNROLL (y, 8)
      v[8 * y + x] = x + y > 0 ? find_noise (v[8 * y + x], inverse_square) : 0;
    to_samples (v + x, 8);
  }
  UNROLL (y, 8)
    to_samples (v + 8 * y, 1);
}

/* The low bits of a float this large are the nearest whole number. */
INLINE ushort
round_noise (float noise)
{
  return as_int (noise * (1.0f / (DCT_SHIFTS * DCT_NOISE_UNIT)) + 0x1.8p23f);
}

/* A load cannot pass a store, so a GPU makes many before it stores any. */
#define BATCH (IS_VECTORISED ? 1 : 32)
#define AT(plane, i) ((plane) + (i) / 8 * 8 * cells + cell)[columns[(i) % 8]]

INLINE void
add_component (const denoise_values_t *values, int component,
    global ushort *work, global const float *state, float inverse_square)
{
  const struct cells c = values->components[component];
  int shift_x = values->shift_x, shift_y = values->shift_y;
  int cells = c.across, columns[8];

  UNROLL (x, 8)
    columns[x] = (x + shift_x) % 8 * cells + (x + shift_x) / 8;

  FOR_EACH_PIECE (piece, c.across - 1, GREATER (c.down - 1, 0)) {
    global ushort *top = work + (8L * piece.y + shift_y) * 8 * cells;
    global const ushort *samples = top + c.samples;
    global ushort *noise = top + c.noise;

#if IS_ADAPTIVE
    /* A shifted block lies on four of the history's cells, and takes their
     * variance in proportion. The first block starts in the cells' border. */
    const struct plane *plane = &values->planes[component];
    global const float *above =
        state + plane->variances + piece.y * (long) plane->cell_pitch;
    global const float *below = above + plane->cell_pitch;
    float right = shift_x / 8.0f, down = shift_y / 8.0f;
#endif

    FOR_EACH_X (cell, piece.begin, piece.end) {
      float v[64], variance = 1.0f;

#if IS_ADAPTIVE
      float upper = above[cell] + right * (above[cell + 1] - above[cell]);
      float lower = below[cell] + right * (below[cell + 1] - below[cell]);

      variance = upper + down * (lower - upper);
#endif

      UNROLL (i, 64)
        v[i] = AT (samples, i);
      keep_noise (v, inverse_square / variance);
      UNROLL (batch, 64 / BATCH) {
        ushort sums[BATCH];

        UNROLL (i, BATCH)
          sums[i] = AT (noise, batch * BATCH + i);
        UNROLL (i, BATCH)
          AT (noise, batch * BATCH + i) =
              sums[i] + round_noise (v[batch * BATCH + i]);
      }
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
