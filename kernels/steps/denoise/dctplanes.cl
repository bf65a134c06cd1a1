/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies the source into the planes of dct.cl, and makes the target from them.
 *
 * Each component has two planes of 16 bits, with a margin of 8 all round: its
 * samples, and their noise, signed and in DCT_NOISE_UNITs. A row holds every
 * eighth sample from column 0, then every eighth from column 1, and so on. So
 * the same sample of neighbouring cells lies side by side in memory. */

#include "steps/denoise.cl"

/* Reads the source into the planes of samples, and clears those of noise. */
INLINE void
spread_planes (params_t p, global float *work, const image_t *source)
{
  UNROLL (i, 3) {
    const struct cells c = p->denoise.components[i];
    int cells = c.across;

    if (!is_filtered (i))
      continue;
    FOR_EACH_PIECE (piece, cells, 8 * c.down) {
      int y = clamp_index (piece.y - 8, p->layers[layer_of (i)].rows);

      for (int column = 0; column < 8; column++) {
        global ushort *run =
            (global ushort *) work + (8L * piece.y + column) * cells;

        FOR_EACH_X (cell, piece.begin, piece.end) {
          int x = clamp_index (8 * cell + column - 8, p->components[i].width);

          (run + c.samples)[cell] =
              (int) (source_read (source, i, x, y) * PLANE_SCALE);
          (run + c.noise)[cell] = 0;
        }
      }
    }
  }
}

INLINE void
gather_layer (params_t p, int layer, const image_t *source,
    const image_t *target, global const short *work)
{
  FOR_EACH_TALL_PIECE (piece, p->layers[layer].units, p->layers[layer].rows) {
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4], filtered[4];

      source_read_unit (source, layer, unit, piece.y, samples);
      FOR_EACH_FILTERED_SLOT (slot, layer) {
        const struct cells *c =
            &p->denoise.components[component_in (layer, slot)];
        global const short *row =
            work + c->noise + (piece.y + 8L) * 8 * c->across;
        int x = column_of (layer, slot, unit) + 8;

        filtered[slot] = clamp_code (samples[slot] -
            row[(x & 7) * c->across + (x >> 3)] *
                (DCT_NOISE_UNIT / PLANE_SCALE));
      }
      finish_unit (p, layer, samples, filtered);
      target_write_unit (target, layer, unit, piece.y, samples);
    }
  }
}

/* Writes the source, less its noise, to the target. */
INLINE void
gather_planes (params_t p, global float *work, const image_t *source,
    const image_t *target)
{
  gather_layer (p, MAIN, source, target, (global short *) work);
  if (N_LAYERS > 1)
    gather_layer (p, CHROMA, source, target, (global short *) work);
}
