/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "canvas.h"
#include "coding.h"

static void
average_square (
    Canvas *canvas, const Canvas *before, gint c, GstVideoRectangle square)
{
  gint right = MIN (square.x + square.w, canvas->picture->width[c]);
  gint bottom = MIN (square.y + square.h, canvas->picture->height[c]);
  gdouble sum = 0, weights = 0;

  for (gint y = square.y; y < bottom; y++) {
    for (gint x = square.x; x < right; x++) {
      gdouble weight =
          canvas->has_alpha && c != ALPHA ? get_alpha (before, c, x, y) : 1;

      sum += weight * get (before, c, x, y);
      weights += weight;
    }
  }

  gboolean is_visible =
      weights / (right - square.x) / (bottom - square.y) >= 0.5 / 255;

  for (gint y = square.y; y < bottom; y++) {
    for (gint x = square.x; x < right; x++)
      put (canvas, c, x, y, is_visible ? sum / weights : NAN);
  }
}

void
pixelate (Canvas *canvas, const Settings *s)
{
  const GstVideoFormatInfo *format = canvas->picture->info.finfo;
  Canvas before = snapshot (canvas);
  gint width = GST_ROUND_UP_N ((gint) s->pixelate, 1 << format->w_sub[1]);
  gint height =
      GST_ROUND_UP_N ((gint) ceil (s->pixelate * canvas->vertical_scale),
          1 << format->h_sub[1]);

  for (gint c = 0; c < canvas->picture->n_components; c++) {
    gint w = width >> format->w_sub[c], h = height >> format->h_sub[c];

    FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
      if (x % w == 0 && y % h == 0)
        average_square (canvas, &before, c, (GstVideoRectangle){ x, y, w, h });
    }
  }
  picture_free (before.picture);
}

static gdouble
get_part (const Settings *s, gint index)
{
  return (s->fill_color >> (24 - 8 * index) & 255) / 255.0;
}

static gdouble
get_under (const Canvas *before, const Settings *s, gint x, gint y)
{
  return (before->has_alpha ? get (before, ALPHA, x, y) : 1) *
      (1 - get_part (s, 0));
}

static void
fill_pixel (const Canvas *before, gint x, gint y, gconstpointer s, gdouble *rgb)
{
  gdouble over = get_part (s, 0), under = get_under (before, s, x, y);
  gdouble colour[] = { get_part (s, 1), get_part (s, 2), get_part (s, 3) };
  Coding coding = get_coding (&before->picture->info);

  show_colour (&coding, colour);
  get_rgb (before, x, y, rgb);
  for (gint c = 0; c < 3; c++)
    rgb[c] = (colour[c] * over + rgb[c] * under) / (over + under);
}

void
fill (Canvas *canvas, const Settings *s)
{
  repaint (canvas, fill_pixel, s);
  FOR_EACH_SAMPLE (canvas->picture, ALPHA, x, y)
    put (canvas, ALPHA, x, y, get_part (s, 0) + get_under (canvas, s, x, y));
}
