/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclresampler.h"

#include <math.h>

/* In samples: what rounding may have moved a place by. */
#define SLACK 1e-7

static const struct {
  gint reach;            /* in samples, unless it widens */
  gboolean widens;       /* when it shrinks the picture */
  gboolean interpolates; /* a result that lies on a sample is that sample */
} methods[] = {
  [GST_CL_METHOD_NEAREST] = { 0, FALSE, TRUE },
  [GST_CL_METHOD_BILINEAR] = { 1, FALSE, TRUE },
  [GST_CL_METHOD_BILINEAR2] = { 1, TRUE, TRUE },
  [GST_CL_METHOD_CATROM] = { 2, TRUE, TRUE },
  [GST_CL_METHOD_MITCHELL] = { 2, TRUE, FALSE },
  [GST_CL_METHOD_LANCZOS] = { 3, TRUE, TRUE },
  [GST_CL_METHOD_4_TAP] = { 2, FALSE, TRUE },
  [GST_CL_METHOD_SINC] = { 2, TRUE, TRUE },
  [GST_CL_METHOD_HERMITE] = { 1, TRUE, TRUE },
  [GST_CL_METHOD_SPLINE] = { 2, TRUE, FALSE },
};

/* One result's taps, counted within their field. */
typedef struct {
  gdouble centre, width;
  gint low, high;
  gint first, last, field;
} Window;

static gdouble
weigh_cubic (gdouble x, gdouble b, gdouble c)
{
  if (x < 1)
    return ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + 6 -
        2 * b;
  return (((-b - 6 * c) * x + 6 * b + 30 * c) * x - 12 * b - 48 * c) * x +
      8 * b + 24 * c;
}

/* Up to a factor, for a distance within the method's reach. */
static gdouble
weigh (GstClMethod method, gdouble x)
{
  switch (method) {
    case GST_CL_METHOD_CATROM:
      return weigh_cubic (x, 0, 0.5);
    case GST_CL_METHOD_MITCHELL:
      return weigh_cubic (x, 1.0 / 3, 1.0 / 3);
    case GST_CL_METHOD_LANCZOS:
      return x < SLACK ? G_PI * G_PI / 3
                       : sin (G_PI * x) * sin (G_PI * x / 3) / (x * x);
    case GST_CL_METHOD_4_TAP:
    case GST_CL_METHOD_SINC:
      return x < SLACK ? G_PI : sin (G_PI * x) / x;
    case GST_CL_METHOD_HERMITE:
      return weigh_cubic (x, 0, 0);
    case GST_CL_METHOD_SPLINE:
      return weigh_cubic (x, 1, 0);
    default:
      return 1 - x;
  }
}

static Window
find_window (const GstClResampler *self, gint index)
{
  gint n = self->n_fields;
  /* With a single row, that stands in for the other field. */
  gint field = (self->first == self->last ? self->first : index) % n;
  Window window = { .field = field,
    .centre = (self->origin + index * self->increment - field) / n,
    .width = methods[self->method].widens ? MAX (fabs (self->increment), 1) : 1,
    .first = (self->first - field + n - 1) / n,
    .last = (self->last - field) / n };
  gdouble reach = methods[self->method].reach * window.width;
  gdouble nearest = round (window.centre + copysign (SLACK, self->increment));
  gboolean is_copy = methods[self->method].interpolates &&
      fabs (self->increment) == 1 && fabs (window.centre - nearest) < SLACK;

  if (reach == 0 || is_copy) {
    window.centre = window.low = window.high = (gint) nearest;
  } else {
    window.low = (gint) ceil (window.centre - reach + SLACK);
    window.high = (gint) floor (window.centre + reach - SLACK);
  }
  return window;
}

static gint
fold (const Window *window, gint sample)
{
  return CLAMP (sample, window->first, window->last);
}

gint
gst_cl_resampler_count_taps (const GstClResampler *resampler)
{
  gint most = 1;

  for (gint i = 0; i < resampler->count; i++) {
    Window window = find_window (resampler, i);

    most = MAX (
        most, fold (&window, window.high) - fold (&window, window.low) + 1);
  }
  return most;
}

void
gst_cl_resampler_fill (const GstClResampler *resampler, gint32 *starts,
    gfloat *weights, gint pitch)
{
  g_autofree gdouble *sums = g_new0 (gdouble, pitch);

  for (gint i = 0; i < resampler->count; i++, weights += pitch) {
    Window window = find_window (resampler, i);
    gint start = fold (&window, window.low);
    gdouble total = 0;

    for (gint sample = window.low; sample <= window.high; sample++) {
      gdouble weight = weigh (
          resampler->method, fabs (sample - window.centre) / window.width);

      sums[fold (&window, sample) - start] += weight;
      total += weight;
    }
    for (gint tap = 0; tap <= fold (&window, window.high) - start; tap++) {
      weights[tap] = (gfloat) (sums[tap] / total);
      sums[tap] = 0;
    }
    starts[i] = start * resampler->n_fields + window.field;
  }
}
