/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the second picture, and writes it in the frame's transfer function and
 * primaries, as rows of 16-bit R'G'B'A with no padding. */

KERNEL
convert_second (GstClPassParams params, SECOND_ARGUMENTS,
#if TAKES_STATE
    IMAGE (previous), IMAGE (next),
#endif
    global const GstClToneMap *stored, global uint *pixels)
{
  int width = second_params.axes[0].length;
  second_t second;

  INIT_SECOND (&second);
  FOR_EACH_PIECE (piece, width, second_params.axes[1].length) {
    const GstClToneMap map = *stored;
    global uint *row = pixels + 2L * piece.y * width;

    FOR_EACH_X (x, piece.begin, piece.end) {
      float rgba[4];
      uint codes[4];

      read_second (&second, true, x, piece.y, rgba);
      map_light (&map, map.source.kind, map.target.kind, rgba);
      UNROLL (c, 4)
        codes[c] = (int) (limit (rgba[c], 0.0f, 1.0f) * 65535 + 0.5f);
      row[2L * x] = codes[0] | codes[1] << 16;
      row[2L * x + 1] = codes[2] | codes[3] << 16;
    }
  }
}
