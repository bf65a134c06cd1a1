/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "canvas.h"

Canvas
describe (Picture *picture, gdouble vertical_scale)
{
  const GstVideoInfo *info = &picture->info;
  gboolean is_limited = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  gboolean is_2020 =
      info->colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
  Canvas canvas = {
    .picture = picture,
    .is_rgb = GST_VIDEO_INFO_IS_RGB (info),
    .is_yuv = GST_VIDEO_INFO_IS_YUV (info),
    /* GStreamer's flag for alpha is missing from Y410. */
    .has_alpha = picture->n_components > ALPHA,
    .n_colours = MIN (picture->n_components, 3),
    .kr = is_2020 ? 0.2627 : 0.2126,
    .kb = is_2020 ? 0.0593 : 0.0722,
    .vertical_scale = vertical_scale,
  };

  if (!canvas.is_rgb)
    gst_video_color_matrix_get_Kr_Kb (
        info->colorimetry.matrix, &canvas.kr, &canvas.kb);
  /* That zeroes them for grey with no matrix. */
  if (canvas.kr == 0) {
    canvas.kr = 0.2126;
    canvas.kb = 0.0722;
  }
  for (gint c = 0; c < canvas.n_colours; c++) {
    gboolean is_chroma = canvas.is_yuv && c > 0;
    gdouble scale = picture_8_bit_code (picture, c);

    canvas.zero[c] = is_chroma ? 128 * scale : is_limited ? 16 * scale : 0;
    canvas.span[c] = is_limited ? (is_chroma ? 224 : 219) * scale
                                : picture_max_code (picture, c);
  }
  canvas.span[ALPHA] = picture_max_code (picture, ALPHA);
  return canvas;
}

void
put_unclamped (Canvas *canvas, gint c, gint x, gint y, gdouble value)
{
  AT (canvas->picture, c, x, y) = value * canvas->span[c] + canvas->zero[c];
}

void
put (Canvas *canvas, gint c, gint x, gint y, gdouble value)
{
  gdouble code = value * canvas->span[c] + canvas->zero[c];

  AT (canvas->picture, c, x, y) =
      CLAMP (code, 0, picture_max_code (canvas->picture, c));
}

Canvas
snapshot (const Canvas *canvas)
{
  Canvas copy = *canvas;

  copy.picture = picture_copy (canvas->picture);
  return copy;
}

gdouble
get_alpha (const Canvas *canvas, gint c, gint x, gint y)
{
  const GstVideoFormatInfo *format = canvas->picture->info.finfo;
  gint across = 1 << format->w_sub[c], down = 1 << format->h_sub[c];
  gdouble sum = 0;

  x = CLAMP (x, 0, canvas->picture->width[c] - 1);
  y = CLAMP (y, 0, canvas->picture->height[c] - 1);
  for (gint i = 0; i < across * down; i++)
    sum += get (canvas, ALPHA, x * across + i % across, y * down + i / across);
  return sum / (across * down);
}

gdouble
get_luma (const Canvas *canvas, gint x, gint y)
{
  if (!canvas->is_rgb)
    return get (canvas, 0, x, y);
  return canvas->kr * get (canvas, 0, x, y) +
      (1 - canvas->kr - canvas->kb) * get (canvas, 1, x, y) +
      canvas->kb * get (canvas, 2, x, y);
}

void
get_rgb (const Canvas *canvas, gint x, gint y, gdouble *rgb)
{
  const Picture *p = canvas->picture;
  gdouble kr = canvas->kr, kb = canvas->kb;

  for (gint c = 0; c < 3; c++)
    rgb[c] = get (canvas, canvas->is_rgb ? c : 0, x, y);
  if (!canvas->is_yuv)
    return;

  x = CLAMP (x, 0, p->width[0] - 1) >> p->info.finfo->w_sub[1];
  y = CLAMP (y, 0, p->height[0] - 1) >> p->info.finfo->h_sub[1];

  gdouble red = 2 * (1 - kr) * get (canvas, 2, x, y);
  gdouble blue = 2 * (1 - kb) * get (canvas, 1, x, y);

  rgb[0] += red;
  rgb[1] -= (kr * red + kb * blue) / (1 - kr - kb);
  rgb[2] += blue;
}

void
repaint (Canvas *canvas, PixelFunc func, gconstpointer data)
{
  const GstVideoInfo *info = &canvas->picture->info;
  g_autoptr (Picture) sums = picture_new (info), counts = picture_new (info);
  Canvas before = snapshot (canvas);
  gdouble kr = canvas->kr, kb = canvas->kb, rgb[3];

  FOR_EACH_SAMPLE (canvas->picture, 0, x, y) {
    gint block_x = x >> info->finfo->w_sub[1],
         block_y = y >> info->finfo->h_sub[1];

    func (&before, x, y, data, rgb);

    gdouble luma = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];

    for (gint c = 0; c < (canvas->is_rgb ? 3 : 1); c++)
      put (canvas, c, x, y, canvas->is_rgb ? rgb[c] : luma);
    if (canvas->is_yuv) {
      AT (sums, 1, block_x, block_y) += (rgb[2] - luma) / (2 * (1 - kb));
      AT (sums, 2, block_x, block_y) += (rgb[0] - luma) / (2 * (1 - kr));
      AT (counts, 1, block_x, block_y)++;
    }
  }
  for (gint c = 1; c < 3 && canvas->is_yuv; c++) {
    FOR_EACH_SAMPLE (canvas->picture, c, x, y)
      put (canvas, c, x, y, AT (sums, c, x, y) / AT (counts, 1, x, y));
  }
  picture_free (before.picture);
}
