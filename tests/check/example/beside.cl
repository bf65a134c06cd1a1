/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes the source on the left, and the other image, dimmed, on the right. */

INLINE void
beside_blocks (const inputs_t *in, const run_t *run, blocks_t *blocks)
{
  float level = in->p->beside.level;
  int edge = in->source->width;

  FOR_EACH_PIXEL (i) {
    FOR_EACH_BLOCK (n, run) {
      int x = pixel_x (run, i, n), y = pixel_y (in->p, run, i);
      /* The source may be one field, but a picture is always whole. */
      int frame_y = in->p->layers[MAIN].top + y * in->p->row_step;
      rgb_t left, right, rgb;

      source_read_rgb (in->source, x, y, &left);
      other_read_rgb (in->other, x - edge, frame_y, &right);
      rgb.r = x < edge ? left.r : level * right.r;
      rgb.g = x < edge ? left.g : level * right.g;
      rgb.b = x < edge ? left.b : level * right.b;
      set_pixel (in->p, run, blocks, i, n, &rgb);
    }
  }
  finish_chroma (in->p, run, blocks);
}
