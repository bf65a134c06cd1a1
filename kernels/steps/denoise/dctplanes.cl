/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies the source into the planes of dct.cl, and makes the target from them.
 *
 * Each component has two planes of 16 bits, with a margin of 8 all round: its
 * samples, and their noise, signed and in DCT_NOISE_UNITs. A row holds every
 * eighth sample from column 0, then every eighth from column 1, and so on. So
 * the same sample of neighbouring cells lies side by side in memory. */

#include "loops/samples.cl"
#include "steps/denoise.cl"

/* A load cannot pass a store, so a GPU makes them all first. */
#define COLUMNS_AT_ONCE (SHAPE_STRIPS ? 1 : 8)

/* Reads the source into the planes of samples. */
INLINE void
spread_planes (params_t p, global float *work, const image_t *source)
{
  UNROLL (i, 3) {
    const struct cells c = p->denoise.components[i];
    int cells = c.pitch;

    if (!is_filtered (i))
      continue;
    FOR_EACH_PIECE (piece, c.across, 8 * c.down) {
      int y = clamp_index (piece.y - 8, p->layers[layer_of (i)].rows);
      global ushort *row = (global ushort *) work + 8L * piece.y * cells;

      LOOP (first, 8 / COLUMNS_AT_ONCE) {
        FOR_EACH_X (cell, piece.begin, piece.end) {
          float samples[COLUMNS_AT_ONCE];

          UNROLL (j, COLUMNS_AT_ONCE)
            samples[j] = source_read (source, i,
                clamp_index (8 * cell + first + j - 8, p->components[i].width),
                y);
          UNROLL (j, COLUMNS_AT_ONCE)
            (row + c.samples + (first + j) * cells)[cell] =
                (int) (samples[j] * PLANE_SCALE);
        }
      }
    }
  }
}

INLINE float
get_filtered (
    params_t p, global const void *work, int c, int x, int y, float sample)
{
  const struct cells *cells = &p->denoise.components[c];
  global const short *row =
      (global const short *) work + cells->noise + (y + 8L) * 8 * cells->pitch;

  return clamp_code (sample -
      row[(x & 7) * cells->pitch + (x >> 3) + 1] *
          (DCT_NOISE_UNIT / PLANE_SCALE));
}

/* Writes the source, less its noise, to the target. */
INLINE void
gather_planes (params_t p, global float *work, const image_t *source,
    const image_t *target)
{
  write_samples (p, source, target, work);
}
