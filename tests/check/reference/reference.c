/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <gst/check/gstcheck.h>

#include "canvas.h"

void
settings_init (Settings *s)
{
  *s = (Settings){ .contrast = 1, .gamma = 1, .saturation = 1 };
}

void
settings_read (Settings *s, GstElement *filter)
{
  g_autofree gchar *text = NULL, *path = NULL;
  gint count = 0;

  settings_init (s);
  g_object_get (filter, "contrast", &s->contrast, "brightness", &s->brightness,
      "contrast-pivot", &s->contrast_pivot, "gamma", &s->gamma, "shadows",
      &s->shadows, "highlights", &s->highlights, "hue", &s->hue, "saturation",
      &s->saturation, "vibrance", &s->vibrance, "blur", &s->blur, "sharpen",
      &s->sharpen, "sharpen-sigma", &s->sharpen_sigma, "convolution", &text,
      "convolution-divisor", &s->divisor, "convolution-bias", &s->bias, "edges",
      &s->edges, "denoise", &s->denoise, "denoise-method", &s->denoise_method,
      "exposure", &s->exposure, "temperature", &s->temperature, "tint",
      &s->tint, "lut", &path, "lut-strength", &s->lut_strength, "deband",
      &s->deband, "pixelate", &s->pixelate, "fill-color", &s->fill_color, NULL);
  s->lut = lut_find (path);

  for (gchar *next = text; next && *next;) {
    s->weights[count++] = g_ascii_strtod (next, &next);
    if (*next == ';') {
      s->columns = count / ++s->rows;
      next++;
    }
  }
}

typedef void (*Step) (Canvas *canvas, const Settings *settings);

#define MAX_STEPS 16

static gint
list_steps (const Settings *s, Step *steps)
{
  gint count = 0;

  if (s->denoise > 0)
    steps[count++] = denoise;
  if (s->deband > 0)
    steps[count++] = deband;
  if (s->exposure != 0 || s->temperature != 0 || s->tint != 0)
    steps[count++] = light;
  if (s->contrast != 1 || s->brightness != 0 || s->gamma != 1 ||
      s->shadows != 0 || s->highlights != 0 || s->hue != 0 ||
      s->saturation != 1 || s->vibrance != 0)
    steps[count++] = balance;
  if (s->lut)
    steps[count++] = look;
  if (s->blur > 0)
    steps[count++] = blur;
  if (s->sharpen > 0)
    steps[count++] = sharpen;
  if (s->rows > 0)
    steps[count++] = convolve;
  if (s->edges > 0)
    steps[count++] = find_edges;
  if (s->pixelate > 1)
    steps[count++] = pixelate;
  if (s->fill_color >> 24)
    steps[count++] = fill;
  return count;
}

static Picture *
copy_field (const Picture *frame, gint field, gint n_fields)
{
  Picture *picture = picture_copy (frame);

  for (gint c = 0; c < frame->n_components; c++) {
    picture->height[c] = (frame->height[c] - field + n_fields - 1) / n_fields;
    FOR_EACH_SAMPLE (picture, c, x, y)
      AT (picture, c, x, y) = AT (frame, c, x, y * n_fields + field);
  }
  return picture;
}

static void
filter_field (Picture *frame, gint field, gint n_fields, const Settings *s)
{
  g_autoptr (Picture) picture = copy_field (frame, field, n_fields);
  g_autoptr (Picture) mask =
      s->mask ? copy_field (s->mask, field, n_fields) : NULL;
  Canvas canvas =
      describe (picture, GST_VIDEO_INFO_IS_INTERLACED (&frame->info) ? 0.5 : 1);
  Step steps[MAX_STEPS];
  gint n_steps = list_steps (s, steps);

  canvas.mask = mask;
  for (gint i = 0; i < n_steps; i++)
    steps[i](&canvas, s);
  for (gint c = 0; c < frame->n_components; c++) {
    FOR_EACH_SAMPLE (picture, c, x, y)
      AT (frame, c, x, y * n_fields + field) = AT (picture, c, x, y);
  }
}

Picture *
reference_filter (const Picture *input, const Settings *settings)
{
  Picture *output = picture_copy (input);
  gint n_fields = GST_VIDEO_INFO_IS_INTERLACED (&input->info) &&
          input->info.interlace_mode != GST_VIDEO_INTERLACE_MODE_ALTERNATE
      ? 2
      : 1;

  for (gint field = 0; field < n_fields; field++)
    filter_field (output, field, n_fields, settings);
  return output;
}

/* Rounding to so few bits would by itself take the PSNR under its bound. */
static gboolean
has_shallow_component (const Picture *picture)
{
  for (gint c = 0; c < picture->n_components; c++) {
    if (picture_max_code (picture, c) < 255)
      return TRUE;
  }
  return FALSE;
}

void
assert_filtered (const Picture *input, const Settings *settings,
    const Picture *output, const gchar *context)
{
  g_autoptr (Picture) expected = reference_filter (input, settings);
  Step steps[MAX_STEPS];
  gint n_steps = list_steps (settings, steps);

  if (n_steps == 0) {
    assert_within (expected, output, 0, context);
    return;
  }
  if (n_steps > 1 && !has_shallow_component (input)) {
    gdouble psnr = picture_compare (expected, output).psnr;

    fail_unless (psnr >= 48, "%dx%d %s, %s: PSNR is %g dB", input->info.width,
        input->info.height, GST_VIDEO_INFO_NAME (&input->info), context, psnr);
  }
  assert_within_share (expected, output,
      n_steps > 1 || settings->blur > 8 ? 2 / 255.0 : 1 / 500.0, 0, context);
}
