/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes the mean of the source and of the job's second input. */

INLINE void
mean_blocks (const inputs_t *in, const run_t *run, blocks_t *blocks)
{
  FOR_EACH_PIXEL (i) {
    FOR_EACH_BLOCK (n, run) {
      rgb_t rgb, other;

      get_pixel (in->p, blocks, i, n, &rgb);
      other_read_rgb (
          in->other, pixel_x (run, i, n), pixel_y (in->p, run, i), &other);
      rgb.r = 0.5f * (rgb.r + other.r);
      rgb.g = 0.5f * (rgb.g + other.g);
      rgb.b = 0.5f * (rgb.b + other.b);
      set_pixel (in->p, run, blocks, i, n, &rgb);
    }
  }
  finish_chroma (in->p, run, blocks);
}
