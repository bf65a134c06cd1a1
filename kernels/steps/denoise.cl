/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A median or a bilateral mean of nine samples. The DCT and the temporal pass
 * have kernels of their own, in the folder denoise. */

#include "loops/units.cl"

/* From a code to a sample in one of those kernels' 16-bit planes. */
#define PLANE_SCALE ((float) (1 << (16 - DEPTH)))

/* A mean of codes is in range, so it needs no clamp. */
INLINE float
finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit)
{
  return filtered;
}

#if IS_AROUND

typedef float samples_t;
#include "steps/denoise/bilateral.cl"

INLINE float
middle_of (float a, float b, float c)
{
  return greater (lesser (a, b), lesser (greater (a, b), c));
}

INLINE float
median (float around[3][3])
{
  float lows[3], middles[3], highs[3];

  UNROLL (i, 3) {
    float a = around[0][i], b = around[1][i], c = around[2][i];

    lows[i] = lesser (a, lesser (b, c));
    middles[i] = middle_of (a, b, c);
    highs[i] = greater (a, greater (b, c));
  }
  return middle_of (greater (lows[0], greater (lows[1], lows[2])),
      middle_of (middles[0], middles[1], middles[2]),
      lesser (highs[0], lesser (highs[1], highs[2])));
}

INLINE float
combine_around (params_t p, float around[3][3])
{
  return IS_MEDIAN ? median (around)
                   : bilateral_mean (around[0], around[1], around[2],
                         p->denoise.inverse_square, p->denoise.side_weight);
}

#endif
