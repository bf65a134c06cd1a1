#include "canvas.h"

/* Blurs along (dx, dy), far past where the weights still matter. */
static void
blur_along (Canvas *canvas, gint c, gdouble sigma, gint dx, gint dy)
{
  Canvas before = snapshot (canvas);
  gint radius = (gint) ceil (7 * sigma);
  g_autofree gdouble *weights = g_new (gdouble, 2 * radius + 1);
  gdouble total = 0;

  for (gint i = -radius; i <= radius; i++)
    total += weights[i + radius] = exp (-i * i / (2 * sigma * sigma));
  FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
    gdouble sum = 0;

    for (gint i = -radius; i <= radius; i++)
      sum += weights[i + radius] * get (&before, c, x + i * dx, y + i * dy);
    put_unclamped (canvas, c, x, y, sum / total);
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

void
blur (Canvas *canvas, const Settings *s)
{
  gint n_weighted = canvas->has_alpha ? 3 : 0;

  for (gint c = 0; c < n_weighted; c++) {
    FOR_EACH_SAMPLE (canvas->picture, c, x, y)
      put_unclamped (
          canvas, c, x, y, get (canvas, c, x, y) * get (canvas, ALPHA, x, y));
  }
  for (gint c = 0; c < canvas->picture->n_components; c++)
    gaussian (canvas, c, s->blur);
  for (gint c = 0; c < n_weighted; c++) {
    FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
      gdouble alpha = get (canvas, ALPHA, x, y);

      put (canvas, c, x, y,
          alpha < 0.5 / 255 ? NAN : get (canvas, c, x, y) / alpha);
    }
  }
}

void
sharpen (Canvas *canvas, const Settings *s)
{
  Canvas soft = snapshot (canvas);

  for (gint c = 0; c < (canvas->is_rgb ? 3 : 1); c++) {
    gaussian (&soft, c, s->sharpen_sigma);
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
      gdouble sum = 0;

      for (gint i = 0; i < s->columns * s->rows; i++)
        sum += s->weights[i] *
            get (&before, c, x + i % s->columns - s->columns / 2,
                y + i / s->columns - s->rows / 2);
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
            (get_luma (&before, x + 1, y + i) -
                get_luma (&before, x - 1, y + i));
        down += weight *
            (get_luma (&before, x + i, y + 1) -
                get_luma (&before, x + i, y - 1));
      }
      put (canvas, c, x, y, hypot (across, down));
    }
  }
  picture_free (before.picture);
}
