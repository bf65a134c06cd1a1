/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "overlay.h"

#include <math.h>

#include "coding.h"

#define ALPHA 3

static gdouble
weigh_cubic (gdouble distance)
{
  gdouble d = fabs (distance);

  return d < 1 ? 1.5 * d * d * d - 2.5 * d * d + 1
      : d < 2  ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2
               : 0;
}

/* Gives codes that are multiplied by alpha, and alpha from 0 to 1. */
static void
scale_pixel (const Overlay *overlay, gint x, gint y, gdouble *sums)
{
  const Picture *pixels = overlay->pixels;
  const GstVideoRectangle *place = &overlay->place;
  gdouble across = (gdouble) pixels->width[0] / place->w;
  gdouble down = (gdouble) pixels->height[0] / place->h;
  gdouble u = (x + 0.5 - place->x) * across - 0.5;
  gdouble v = (y + 0.5 - place->y) * down - 0.5;
  gint reach = (gint) ceil (2 * fmax (1, fmax (across, down))) + 1;
  gdouble total = 0;

  for (gint j = (gint) v - reach; j <= v + reach; j++) {
    for (gint i = (gint) u - reach; i <= u + reach; i++) {
      gint column = CLAMP (i, 0, pixels->width[0] - 1);
      gint row = CLAMP (j, 0, pixels->height[0] - 1);
      gdouble weight = weigh_cubic ((i - u) / fmax (across, 1)) *
          weigh_cubic ((j - v) / fmax (down, 1));

      for (gint c = 0; c <= ALPHA; c++)
        sums[c] += weight * AT (pixels, ALPHA, column, row) / 255 *
            (c < ALPHA ? AT (pixels, c, column, row) : 1);
      total += weight;
    }
  }
  for (gint c = 0; c <= ALPHA; c++)
    sums[c] /= total;
}

/* Returns the overlay's alpha at a pixel, and gives its codes in the frame. */
static gdouble
show_pixel (const Picture *frame, const Overlay *overlay, gint x, gint y,
    gdouble *codes)
{
  const Coding from = get_coding (&overlay->pixels->info);
  const Coding to = get_coding (&frame->info);
  const GstVideoRectangle *place = &overlay->place;
  gdouble sums[4] = { 0 };

  if (x >= place->x && x < place->x + place->w && y >= place->y &&
      y < place->y + place->h)
    scale_pixel (overlay, x, y, sums);
  if (sums[ALPHA] <= 1e-6)
    return 0;
  for (gint c = 0; c < 3; c++)
    codes[c] = (sums[c] / sums[ALPHA] - from.zero[c]) / from.span[c];
  to_rgb (&from, codes);
  for (gint c = 0; c < 3; c++)
    codes[c] = CLAMP (codes[c], 0, 1);
  show_colour (&to, codes);
  from_rgb (&to, codes);
  for (gint c = 0; c < 3; c++)
    codes[c] = to.zero[c] + codes[c] * to.span[c];
  return MIN (sums[ALPHA], 1) * overlay->alpha;
}

/* The row of the picture that has this part of a sample's block. */
static gint
find_row (const Picture *frame, gint c, gint y, gint part)
{
  gint count = 1 << frame->info.finfo->h_sub[c], last = frame->height[0] - 1;

  if (frame->info.interlace_mode != GST_VIDEO_INTERLACE_MODE_INTERLEAVED)
    return MIN (y * count + part, last);

  gint row = (y / 2 * count + part) * 2 + y % 2;

  return row > last ? row - 2 : row;
}

static gdouble
blend_sample (const Picture *frame, const Overlay *overlay, gint field, gint c,
    gint x, gint y)
{
  gint width = 1 << frame->info.finfo->w_sub[c];
  gint count = width << frame->info.finfo->h_sub[c];
  gboolean is_field =
      frame->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
  gdouble alpha = 0, colour = 0, opacity = 0;

  for (gint i = 0; i < count; i++) {
    gint column = MIN (x * width + i % width, frame->width[0] - 1);
    gint row = find_row (frame, c, y, i / width);
    gdouble codes[4] = { 0 };
    gdouble own = show_pixel (
        frame, overlay, column, is_field ? 2 * row + field : row, codes);

    alpha += own / count;
    colour += own * codes[c] / count;
    opacity += frame->n_components > ALPHA ? AT (frame, ALPHA, column, row) /
            picture_max_code (frame, ALPHA) / count
                                           : 1.0 / count;
  }

  gdouble under = opacity * (1 - alpha);

  if (c == ALPHA)
    return (alpha + under) * picture_max_code (frame, c);
  if (alpha == 0)
    return AT (frame, c, x, y);
  return alpha + under < 0.05
      ? NAN
      : (colour + under * AT (frame, c, x, y)) / (alpha + under);
}

void
reference_overlay (Picture *frame, const Overlay *overlay, gint field)
{
  g_autoptr (Picture) before = picture_copy (frame);

  for (gint c = 0; c < frame->n_components; c++) {
    FOR_EACH_SAMPLE (frame, c, x, y)
      AT (frame, c, x, y) = blend_sample (before, overlay, field, c, x, y);
  }
}
