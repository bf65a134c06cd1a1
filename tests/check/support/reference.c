#include "reference.h"

#include <gst/check/gstcheck.h>
#include <math.h>

#define ALPHA 3

/* A picture or one of its fields, with values normalised. */
typedef struct {
  Picture *picture;
  gboolean is_rgb, is_yuv, has_alpha;
  gint n_colours;
  gdouble zero[4], span[4];
  gdouble kr, kb;
  gdouble vertical_scale;
} Canvas;

void
settings_init (Settings *s)
{
  *s = (Settings){ .contrast = 1, .gamma = 1, .saturation = 1 };
}

void
settings_read (Settings *s, GstElement *filter)
{
  g_autofree gchar *text = NULL;
  gint count = 0;

  settings_init (s);
  g_object_get (filter, "contrast", &s->contrast, "brightness", &s->brightness,
      "contrast-pivot", &s->contrast_pivot, "gamma", &s->gamma, "shadows",
      &s->shadows, "highlights", &s->highlights, "hue", &s->hue, "saturation",
      &s->saturation, "vibrance", &s->vibrance, "blur", &s->blur, "sharpen",
      &s->sharpen, "sharpen-sigma", &s->sharpen_sigma, "convolution", &text,
      "convolution-divisor", &s->divisor, "convolution-bias", &s->bias, "edges",
      &s->edges, NULL);

  for (gchar *next = text; next && *next;) {
    s->weights[count++] = g_ascii_strtod (next, &next);
    if (*next == ';') {
      s->columns = count / ++s->rows;
      next++;
    }
  }
}

static Canvas
describe (Picture *picture, gdouble vertical_scale)
{
  const GstVideoInfo *info = &picture->info;
  gboolean is_limited = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  gboolean is_2020 =
      info->colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
  gdouble max = picture_max_code (picture), scale = (max + 1) / 256;
  Canvas canvas = {
    .picture = picture,
    .is_rgb = GST_VIDEO_INFO_IS_RGB (info),
    .is_yuv = GST_VIDEO_INFO_IS_YUV (info),
    .has_alpha = GST_VIDEO_INFO_HAS_ALPHA (info),
    .n_colours = MIN (picture->n_components, 3),
    .kr = is_2020 ? 0.2627 : 0.2126,
    .kb = is_2020 ? 0.0593 : 0.0722,
    .vertical_scale = vertical_scale,
  };

  for (gint c = 0; c < 3; c++) {
    gboolean is_chroma = canvas.is_yuv && c > 0;

    canvas.zero[c] = is_chroma ? 128 * scale : is_limited ? 16 * scale : 0;
    canvas.span[c] = !is_limited ? max : (is_chroma ? 224 : 219) * scale;
  }
  canvas.span[ALPHA] = max;
  return canvas;
}

/* Outside the picture, the edge repeats. */
static gdouble
get (const Canvas *canvas, gint c, gint x, gint y)
{
  const Picture *p = canvas->picture;

  return (AT (p, c, CLAMP (x, 0, p->width[c] - 1),
              CLAMP (y, 0, p->height[c] - 1)) -
             canvas->zero[c]) /
      canvas->span[c];
}

static void
put_unclamped (Canvas *canvas, gint c, gint x, gint y, gdouble value)
{
  AT (canvas->picture, c, x, y) = value * canvas->span[c] + canvas->zero[c];
}

static void
put (Canvas *canvas, gint c, gint x, gint y, gdouble value)
{
  gdouble code = value * canvas->span[c] + canvas->zero[c];

  AT (canvas->picture, c, x, y) =
      CLAMP (code, 0, picture_max_code (canvas->picture));
}

/* The caller frees its picture. */
static Canvas
snapshot (const Canvas *canvas)
{
  Canvas copy = *canvas;

  copy.picture = picture_copy (canvas->picture);
  return copy;
}

static gdouble
get_luma (const Canvas *canvas, gint x, gint y)
{
  if (!canvas->is_rgb)
    return get (canvas, 0, x, y);
  return canvas->kr * get (canvas, 0, x, y) +
      (1 - canvas->kr - canvas->kb) * get (canvas, 1, x, y) +
      canvas->kb * get (canvas, 2, x, y);
}

static gdouble
balance_luma (const Settings *s, gdouble y)
{
  const gdouble toe = 1.0 / 1024;

  y = s->contrast * y + s->brightness * 255 / 219 +
      (1 - s->contrast) * s->contrast_pivot;
  if (y > 0 && y < 1)
    y = y < toe ? y / toe * pow (toe, 1 / s->gamma) : pow (y, 1 / s->gamma);
  if (y > 0 && y < 1)
    y += s->shadows * y * (1 - y) * (1 - y) + s->highlights * y * y * (1 - y);
  return y;
}

static void
balance_chroma (const Settings *s, gdouble *cb, gdouble *cr)
{
  gdouble t = G_PI * s->hue;
  gdouble u = s->saturation * (*cb * cos (t) + *cr * sin (t));
  gdouble v = s->saturation * (*cr * cos (t) - *cb * sin (t));
  gdouble gain = 1 + s->vibrance * (1 - fmin (1, 2 * hypot (u, v)));

  *cb = u * gain;
  *cr = v * gain;
}

static void
balance_rgb (Canvas *canvas, const Settings *s)
{
  gdouble kr = canvas->kr, kb = canvas->kb;

  FOR_EACH_SAMPLE (canvas->picture, 0, x, y) {
    gdouble luma = get_luma (canvas, x, y);
    gdouble cb = (get (canvas, 2, x, y) - luma) / (2 * (1 - kb));
    gdouble cr = (get (canvas, 0, x, y) - luma) / (2 * (1 - kr));

    luma = balance_luma (s, luma);
    balance_chroma (s, &cb, &cr);

    gdouble r = luma + 2 * (1 - kr) * cr, b = luma + 2 * (1 - kb) * cb;

    put (canvas, 0, x, y, r);
    put (canvas, 1, x, y, (luma - kr * r - kb * b) / (1 - kr - kb));
    put (canvas, 2, x, y, b);
  }
}

static void
balance (Canvas *canvas, const Settings *s)
{
  if (canvas->is_rgb) {
    balance_rgb (canvas, s);
    return;
  }
  FOR_EACH_SAMPLE (canvas->picture, 0, x, y)
    put (canvas, 0, x, y, balance_luma (s, get (canvas, 0, x, y)));
  FOR_EACH_SAMPLE (canvas->picture, 1, x, y) {
    gdouble cb = get (canvas, 1, x, y), cr = get (canvas, 2, x, y);

    balance_chroma (s, &cb, &cr);
    put (canvas, 1, x, y, cb);
    put (canvas, 2, x, y, cr);
  }
}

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

static void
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

static void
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

static void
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

static void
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

typedef void (*Step) (Canvas *canvas, const Settings *settings);

#define MAX_STEPS 8

static gint
list_steps (const Settings *s, Step *steps)
{
  gint count = 0;

  if (s->contrast != 1 || s->brightness != 0 || s->gamma != 1 ||
      s->shadows != 0 || s->highlights != 0 || s->hue != 0 ||
      s->saturation != 1 || s->vibrance != 0)
    steps[count++] = balance;
  if (s->blur > 0)
    steps[count++] = blur;
  if (s->sharpen > 0)
    steps[count++] = sharpen;
  if (s->rows > 0)
    steps[count++] = convolve;
  if (s->edges > 0)
    steps[count++] = find_edges;
  return count;
}

static void
filter_field (Picture *frame, gint field, gint n_fields, const Settings *s)
{
  g_autoptr (Picture) picture = picture_copy (frame);
  Canvas canvas = describe (picture, 1.0 / n_fields);
  Step steps[MAX_STEPS];
  gint n_steps = list_steps (s, steps);

  for (gint c = 0; c < frame->n_components; c++) {
    picture->height[c] = (frame->height[c] - field + n_fields - 1) / n_fields;
    FOR_EACH_SAMPLE (picture, c, x, y)
      AT (picture, c, x, y) = AT (frame, c, x, y * n_fields + field);
  }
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
  gint n_fields = GST_VIDEO_INFO_IS_INTERLACED (&input->info) ? 2 : 1;

  for (gint field = 0; field < n_fields; field++)
    filter_field (output, field, n_fields, settings);
  return output;
}

void
assert_filtered (const Picture *input, const Settings *settings,
    const Picture *output, const gchar *context)
{
  g_autoptr (Picture) expected = reference_filter (input, settings);
  gdouble max = picture_max_code (input);
  Step steps[MAX_STEPS];
  gint n_steps = list_steps (settings, steps);

  if (n_steps == 0) {
    assert_within (expected, output, 0, context);
  } else if (n_steps > 1) {
    gdouble psnr = picture_compare (expected, output).psnr;

    fail_unless (psnr >= 48, "%dx%d %s, %s: PSNR is %g dB", input->info.width,
        input->info.height, GST_VIDEO_INFO_NAME (&input->info), context, psnr);
  } else if (settings->blur > 8) {
    assert_within (expected, output, 2 * max / 255, context);
  } else {
    assert_within (expected, output, max > 255 ? max / 500 : 1, context);
  }
}
