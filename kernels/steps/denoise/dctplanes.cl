/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Leads to and from the DCT's planes, which have a margin of 8 all round.
 *
 * A CPU has a plane of 16-bit samples beside each plane of noise. There, a row
 * holds every eighth sample from column 0, then every eighth from column 1, and
 * so on. So the same sample of neighbouring blocks lies side by side. */

#include "loops/samples.cl"
#include "steps/denoise.cl"

#if SHAPE_STRIPS

/* Reads the source into the planes of samples. */
INLINE void
spread_planes (params_t p, global float *work, const image_t *source)
{
  UNROLL (i, 3) {
    const struct cells c = p->denoise.components[i];

    if (!is_filtered (i))
      continue;
    FOR_EACH_PIECE (piece, c.across, 8 * c.down) {
      int y = clamp_index (piece.y - 8, p->layers[layer_of (i)].rows);
      global ushort *row =
          (global ushort *) work + c.samples + 8L * piece.y * c.across;

      LOOP (column, 8) {
        FOR_EACH_X (cell, piece.begin, piece.end) {
          int x = clamp_index (8 * cell + column - 8, p->components[i].width);

          (row + column * c.across)[cell] =
              (int) (source_read (source, i, x, y) * PLANE_SCALE);
        }
      }
    }
  }
}

#endif

INLINE float
get_filtered (
    params_t p, global const void *work, int c, int x, int y, float sample)
{
  const struct cells *cells = &p->denoise.components[c];
  global const short *row =
      (global const short *) work + cells->noise + (y + 8L) * 8 * cells->across;
  int column = SHAPE_STRIPS ? (x & 7) * cells->across + (x >> 3) + 1 : x + 8;

  return clamp_code (sample - row[column] * (DCT_NOISE_UNIT / PLANE_SCALE));
}

/* Writes the source, less its noise, to the target. */
INLINE void
gather_planes (params_t p, global float *work, const image_t *source,
    const image_t *target)
{
  write_samples (p, source, target, work);
}
