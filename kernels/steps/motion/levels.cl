/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a frame, and writes its fine level and then its coarse one. */

#include "steps/motion/blocks.h"

#define AT_ONCE LESSER (FINE_FACTOR, MAX_SAMPLES)

INLINE float
add_samples (const image_t *source, int c, long index, int y, bool is_aligned)
{
  uint stored[MAX_SAMPLES];
  float sum = 0.0f;

  source_read_several (source, c, index, y, AT_ONCE, is_aligned, stored);
  UNROLL (i, AT_ONCE)
    sum += source_decode (source, c, stored[i]);
  return sum;
}

INLINE float
add_square (const image_t *source, int x, int y, bool is_aligned)
{
  float sum = 0.0f;

  UNROLL (n, FINE_FACTOR * FINE_FACTOR / AT_ONCE) {
    UNROLL (c, source_is_rgb ? 3 : 1)
      sum += add_samples (source, c,
          (long) x * (FINE_FACTOR / AT_ONCE) + n / FINE_FACTOR,
          y * FINE_FACTOR + n % FINE_FACTOR, is_aligned);
  }
  return sum *
      (255.0f / source_max_code / (FINE_FACTOR * FINE_FACTOR) /
          (source_is_rgb ? 3 : 1));
}

INLINE void
make_fine_level (
    const motion_values_t *v, const image_t *source, global float *levels)
{
  bool is_aligned = true;

  UNROLL (c, source_is_rgb ? 3 : 1)
    is_aligned &= is_plane_aligned (source, c, AT_ONCE * source_step (c) / 8);
  FOR_EACH_PIECE (piece, v->width, v->height) {
    global float *row = levels + GST_CL_LEVEL_PADDING + piece.y * v->width;

    FOR_EACH_X (x, piece.begin, piece.end)
      row[x] = is_aligned ? add_square (source, x, piece.y, true)
                          : add_square (source, x, piece.y, false);
  }
}

INLINE void
make_coarse_level (const motion_values_t *v, global float *levels)
{
  const int factor = GST_CL_COARSE_FACTOR;
  int width = v->width / factor;

  FOR_EACH_PIECE (piece, width, v->height / factor) {
    global const float *fine =
        levels + GST_CL_LEVEL_PADDING + factor * piece.y * v->width;

    FOR_EACH_X (x, piece.begin, piece.end) {
      float sum = 0.0f;

      UNROLL (n, GST_CL_COARSE_FACTOR * GST_CL_COARSE_FACTOR)
        sum += (fine + n / factor * v->width + n % factor)[(long) factor * x];
      (levels + v->coarse_start + piece.y * width)[x] =
          sum * (1.0f / (factor * factor));
    }
  }
}
