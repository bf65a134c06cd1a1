/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "canvas.h"

/* Blurs along (dx, dy), far past where the weights still matter. */
static void
blur_along (Canvas *canvas, gint c, gdouble sigma, gint dx, gint dy)
{
  Canvas before = snapshot (canvas);
  const Picture *p = before.picture;
  gint radius = (gint) ceil (7 * sigma);
  g_autofree gdouble *weights = g_new0 (gdouble, 2 * radius + 1);
  gdouble total = 0;

  for (gint i = -radius; i <= radius; i++)
    total += weights[i + radius] = exp (-i * i / (2 * sigma * sigma));
  FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
    gdouble sum = 0;

    for (gint i = -radius; i <= radius; i++)
      sum += weights[i + radius] *
          AT (p, c, CLAMP (x + i * dx, 0, p->width[c] - 1),
              CLAMP (y + i * dy, 0, p->height[c] - 1));
    AT (canvas->picture, c, x, y) = sum / total;
  }
  picture_free (before.picture);
}

static void
gaussian (Canvas *canvas, gint c, gdouble sigma)
{
  const GstVideoFormatInfo *format = canvas->picture->info.finfo;

  blur_along (canvas, c, sigma / (1 << format->w_sub[c]), 1, 0);
  blur_along (canvas, c,
      sigma * canvas->vertical_scale / (1 << format->h_sub[c]), 0, 1);
}

static void
blur_component (Canvas *canvas, gint c, gdouble sigma)
{
  if (!canvas->mask) {
    gaussian (canvas, c, sigma);
    return;
  }

  Canvas shares = snapshot (canvas);

  FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
    AT (shares.picture, c, x, y) = AT (canvas->mask, c, x, y) + 1e-12;
    AT (canvas->picture, c, x, y) *= AT (shares.picture, c, x, y);
  }
  gaussian (canvas, c, sigma);
  gaussian (&shares, c, sigma);
  FOR_EACH_SAMPLE (canvas->picture, c, x, y)
    AT (canvas->picture, c, x, y) /= AT (shares.picture, c, x, y);
  picture_free (shares.picture);
}

void
blur (Canvas *canvas, const Settings *s)
{
  Canvas weights = snapshot (canvas);
  gint n_weighted = canvas->has_alpha ? 3 : 0;

  for (gint c = 0; c < n_weighted; c++) {
    FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
      gdouble alpha = get_alpha (canvas, c, x, y);

      put_unclamped (canvas, c, x, y, get (canvas, c, x, y) * alpha);
      AT (weights.picture, c, x, y) = alpha;
    }
    blur_component (&weights, c, s->blur);
  }
  for (gint c = 0; c < canvas->picture->n_components; c++)
    blur_component (canvas, c, s->blur);
  for (gint c = 0; c < n_weighted; c++) {
    FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
      gdouble alpha = AT (weights.picture, c, x, y);

      put (canvas, c, x, y,
          alpha < 0.5 / 255 ? NAN : get (canvas, c, x, y) / alpha);
    }
  }
  picture_free (weights.picture);
}

/* A sample that pixels share is hidden if all of them are. Between steps, even
 * a 2-bit alpha has the depth of the colours. */
static gboolean
is_hidden (const Canvas *canvas, gint c, gint x, gint y)
{
  const GstVideoFormatInfo *format = canvas->picture->info.finfo;
  gint n_pixels = 1 << (format->w_sub[c] + format->h_sub[c]);

  return canvas->has_alpha &&
      get_alpha (canvas, c, x, y) * n_pixels *
          picture_max_code (canvas->picture, 0) <
      0.5;
}

/* A hidden neighbour of a visible pixel counts as that pixel. */
static void
find_neighbour (
    const Canvas *canvas, gint c, gint x, gint y, gint *nx, gint *ny)
{
  if (is_hidden (canvas, c, *nx, *ny) && !is_hidden (canvas, c, x, y)) {
    *nx = x;
    *ny = y;
  }
}

static gdouble
get_neighbour (const Canvas *canvas, gint c, gint x, gint y, gint dx, gint dy)
{
  gint nx = x + dx, ny = y + dy;

  find_neighbour (canvas, c, x, y, &nx, &ny);
  return get (canvas, c, nx, ny);
}

static gdouble
get_neighbour_luma (const Canvas *canvas, gint x, gint y, gint dx, gint dy)
{
  gint nx = x + dx, ny = y + dy;

  find_neighbour (canvas, 0, x, y, &nx, &ny);
  return get_luma (canvas, nx, ny);
}

/* Gives visible pixels the Gaussian of their visible neighbours, and for the
 * weight of the hidden ones their own value. */
static void
soften_visible (Canvas *soft, const Canvas *sharp, gint c, gdouble sigma)
{
  Canvas sums = snapshot (sharp);

  FOR_EACH_SAMPLE (sharp->picture, c, x, y) {
    put_unclamped (&sums, ALPHA, x, y, is_hidden (sharp, c, x, y));
    if (is_hidden (sharp, c, x, y))
      put_unclamped (&sums, c, x, y, 0);
  }
  gaussian (&sums, c, sigma);
  gaussian (&sums, ALPHA, sigma);
  FOR_EACH_SAMPLE (sharp->picture, c, x, y) {
    if (!is_hidden (sharp, c, x, y))
      put_unclamped (soft, c, x, y,
          get (&sums, c, x, y) +
              get (&sums, ALPHA, x, y) * get (sharp, c, x, y));
  }
  picture_free (sums.picture);
}

void
sharpen (Canvas *canvas, const Settings *s)
{
  Canvas soft = snapshot (canvas);

  for (gint c = 0; c < (canvas->is_rgb ? 3 : 1); c++) {
    gaussian (&soft, c, s->sharpen_sigma);
    if (canvas->has_alpha)
      soften_visible (&soft, canvas, c, s->sharpen_sigma);
    FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
      gdouble v = get (canvas, c, x, y);

      put (canvas, c, x, y, v + s->sharpen * (v - get (&soft, c, x, y)));
    }
  }
  picture_free (soft.picture);
}

static gdouble
get_divisor (const Settings *s)
{
  gdouble sum = 0, absolute = 0;

  for (gint i = 0; i < s->columns * s->rows; i++) {
    sum += s->weights[i];
    absolute += fabs (s->weights[i]);
  }
  if (s->divisor != 0)
    return s->divisor;
  return fabs (sum) <= absolute * 1e-6 ? 1 : sum;
}

void
convolve (Canvas *canvas, const Settings *s)
{
  Canvas before = snapshot (canvas);
  gdouble divisor = get_divisor (s);

  for (gint c = 0; c < canvas->n_colours; c++) {
    gdouble bias = c == 0 || canvas->is_rgb ? s->bias : 0;

    FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
      const gdouble *weight = s->weights;
      gdouble sum = 0;

      for (gint dy = -s->rows / 2; dy <= s->rows / 2; dy++) {
        for (gint dx = -s->columns / 2; dx <= s->columns / 2; dx++)
          sum += *weight++ * get_neighbour (&before, c, x, y, dx, dy);
      }
      put (canvas, c, x, y, sum / divisor + bias);
    }
  }
  picture_free (before.picture);
}

void
find_edges (Canvas *canvas, const Settings *s)
{
  static const gdouble smoothing[][3] = {
    { 1 / 4.0, 2 / 4.0, 1 / 4.0 },     /* Sobel */
    { 3 / 16.0, 10 / 16.0, 3 / 16.0 }, /* Scharr */
    { 1 / 3.0, 1 / 3.0, 1 / 3.0 },     /* Prewitt */
  };
  Canvas before = snapshot (canvas);

  for (gint c = 0; c < canvas->n_colours; c++) {
    FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
      gdouble across = 0, down = 0;

      for (gint i = -1; i <= 1 && (c == 0 || canvas->is_rgb); i++) {
        gdouble weight = smoothing[s->edges - 1][i + 1];

        across += weight *
            (get_neighbour_luma (&before, x, y, 1, i) -
                get_neighbour_luma (&before, x, y, -1, i));
        down += weight *
            (get_neighbour_luma (&before, x, y, i, 1) -
                get_neighbour_luma (&before, x, y, i, -1));
      }
      put (canvas, c, x, y, hypot (across, down));
    }
  }
  picture_free (before.picture);
}
