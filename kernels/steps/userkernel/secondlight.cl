/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "lib/tonemap.cl"

/* Reads the second picture, and writes it in the frame's transfer function and
 * primaries, as 16-bit R'G'B'A. */
INLINE void
convert_second (global const GstClToneMap *stored_map, const image_t *second,
    const image_t *converted)
{
  FOR_EACH_PIECE (piece, second->width, second->rows) {
    const GstClToneMap map = *stored_map;

    FOR_EACH_X (x, piece.begin, piece.end) {
      rgb_t rgb;
      float alpha = second_read_rgb (second, x, piece.y, &rgb);
      float rgba[4] = { rgb.r, rgb.g, rgb.b, alpha };
      uint stored[4][MAX_SAMPLES];

      map_light (&map, map.source.kind, map.target.kind, false, rgba);
      UNROLL (c, 4)
        stored[c][0] = converted_encode (
            c, limit (rgba[c], 0.0f, 1.0f) * converted_max_code, 0.5f);
      converted_write_several (converted, 0, x, piece.y, 1, true, stored);
    }
  }
}
