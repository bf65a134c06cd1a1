/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "conversion.h"

#include "canvas.h"
#include "coding.h"

enum {
  NEAREST,
  BILINEAR,
  BILINEAR2,
  CATROM,
  MITCHELL,
  LANCZOS,
  FOUR_TAP,
  SINC,
  HERMITE,
  SPLINE
};

/* Samples of one component, with a weight for each. */
typedef struct {
  gint size[2];
  gdouble step[2], offset[2]; /* sample i is on pixel i * step + offset */
  gint n_fields, only_field;  /* that is -1 unless one field is stored */
  gdouble *values, *weights;
} Plane;

#define SAMPLE(plane, array, x, y) \
  ((plane)->array[(gsize) (y) * (plane)->size[0] + (x)])

static Plane
plane_new (
    const GstVideoInfo *info, gint c, gint width, gint height, gint field)
{
  gboolean is_alternate =
      info->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
  const gint subs[] = { info->finfo->w_sub[c], info->finfo->h_sub[c] };
  Plane plane = { { GST_VIDEO_SUB_SCALE (subs[0], width),
                      GST_VIDEO_SUB_SCALE (subs[1] + is_alternate, height) },
    .n_fields = GST_VIDEO_INFO_IS_INTERLACED (info) ? 2 : 1,
    .only_field = is_alternate ? field : -1 };

  for (gint axis = 0; axis < 2; axis++) {
    gboolean is_cosited = info->chroma_site &
        (axis ? GST_VIDEO_CHROMA_SITE_V_COSITED
              : GST_VIDEO_CHROMA_SITE_H_COSITED);

    plane.step[axis] = 1 << subs[axis];
    plane.offset[axis] = is_cosited ? 0 : (plane.step[axis] - 1) / 2;
  }
  plane.values = g_new0 (gdouble, (gsize) plane.size[0] * plane.size[1]);
  plane.weights = g_new0 (gdouble, (gsize) plane.size[0] * plane.size[1]);
  return plane;
}

static void
plane_clear (Plane *plane)
{
  g_free (plane->values);
  g_free (plane->weights);
}

static gdouble
sinc (gdouble x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

static gdouble
get_weight (gint method, gdouble distance)
{
  gdouble x = fabs (distance);
  gdouble b = method == MITCHELL ? 1.0 / 3 : method == SPLINE;
  gdouble c = method == HERMITE ? 0 : (1 - b) / 2;

  if (method == LANCZOS)
    return x < 3 ? sinc (x) * sinc (x / 3) : 0;
  if (method == FOUR_TAP || method == SINC)
    return x < 2 ? sinc (x) : 0;
  if (method < CATROM)
    return MAX (1 - x, 0);
  if (x < 1)
    return (12 - 9 * b - 6 * c) * pow (x, 3) + (-18 + 12 * b + 6 * c) * x * x +
        6 - 2 * b;
  return x >= 2 ? 0
                : (-b - 6 * c) * pow (x, 3) + (6 * b + 30 * c) * x * x +
          (-12 * b - 48 * c) * x + 8 * b + 24 * c;
}

/* How a target's axis lies on one of the source's. */
typedef struct {
  gint axis, start, size, length;
  gboolean is_reversed;
} Span;

/* Gives each source sample along the span its share of one result. */
static void
find_shares (const Plane *from, const Plane *to, gint axis, Span span,
    gint method, gint index, gdouble *shares)
{
  gint n = axis == 1 ? from->n_fields : 1, a = span.axis;
  gboolean is_one_field = axis == 1 && from->only_field >= 0;
  gint frame_index = is_one_field ? 2 * index + from->only_field : index;
  gdouble ratio = (gdouble) span.size / span.length;
  gdouble pixel =
      (frame_index * to->step[axis] + to->offset[axis] + 0.5) * ratio - 0.5;
  gint first = span.start / (gint) from->step[a];
  gint last = (span.start + span.size - 1) / (gint) from->step[a];
  gint field = (first == last && !is_one_field ? first : frame_index) % n;
  gdouble total = 0;

  /* Unscaled fields move by a row rather than trade places. */
  if (n == 2 && ratio == 1)
    pixel += (span.start + (span.is_reversed ? span.size - 1 : 0)) % 2;
  pixel = span.start + (span.is_reversed ? span.size - 1 - pixel : pixel);
  ratio *= to->step[axis] / from->step[a];

  gdouble place = ((pixel - from->offset[a]) / from->step[a] - field) / n;
  gdouble width = method == BILINEAR || method == FOUR_TAP ? 1 : MAX (ratio, 1);
  gint nearest = (gint) (span.is_reversed ? ceil (place - 0.5 - 1e-9)
                                          : floor (place + 0.5 + 1e-9));
  gboolean is_copied = method == NEAREST;
  gint reach = (gint) (3 * width) + 1;

  memset (shares, 0, from->size[a] * sizeof (gdouble));
  for (gint i = nearest - reach; i <= nearest + reach; i++) {
    gdouble weight =
        is_copied ? i == nearest : get_weight (method, (i - place) / width);
    gint sample = i * n + field;

    while (sample < first)
      sample += n;
    while (sample > last)
      sample -= n;
    shares[is_one_field ? MAX (sample, 0) / 2 : sample] += weight;
    total += weight;
  }
  for (gint i = 0; i < from->size[a]; i++)
    shares[i] /= total;
}

static void
resample (const Plane *from, Plane *to, const Span *spans, gint method)
{
  gboolean is_turned = spans[0].axis == 1;
  gint n_across = from->size[spans[0].axis], n_down = from->size[spans[1].axis];
  g_autofree gdouble *across = g_new0 (gdouble, (gsize) to->size[0] * n_across);
  g_autofree gdouble *down = g_new (gdouble, n_down);
  g_autofree gdouble (*columns)[2] = g_malloc (n_across * sizeof (*columns));

  for (gint x = 0; x < to->size[0]; x++)
    find_shares (
        from, to, 0, spans[0], method, x, across + (gsize) x * n_across);
  for (gint y = 0; y < to->size[1]; y++) {
    find_shares (from, to, 1, spans[1], method, y, down);
    memset (columns, 0, n_across * sizeof (*columns));
    for (gint j = 0; j < n_down; j++) {
      for (gint i = 0; i < n_across && down[j] != 0; i++) {
        gint u = is_turned ? j : i, v = is_turned ? i : j;
        gdouble weight = down[j] * SAMPLE (from, weights, u, v);

        columns[i][0] += weight * SAMPLE (from, values, u, v);
        columns[i][1] += weight;
      }
    }
    for (gint x = 0; x < to->size[0]; x++) {
      gdouble sum = 0, weight = 0;

      for (gint i = 0; i < n_across; i++) {
        sum += across[(gsize) x * n_across + i] * columns[i][0];
        weight += across[(gsize) x * n_across + i] * columns[i][1];
      }
      SAMPLE (to, values, x, y) = sum / weight;
      SAMPLE (to, weights, x, y) = weight;
    }
  }
}

/* The whole conversion */

static Plane
read_plane (const Picture *input, const Coding *coding, gint c, gint field,
    gboolean has_alpha)
{
  const GstVideoInfo *info = &input->info;
  Plane plane = plane_new (info, c, info->width, info->height, field);
  gint n = plane.only_field < 0 ? plane.n_fields : 1;
  gint across = (gint) plane.step[0], down = (gint) plane.step[1];

  FOR_EACH_SAMPLE (input, c, x, y) {
    gint row = y / n * down * n + y % n;
    gdouble alpha = !has_alpha || c == ALPHA;

    for (gint i = 0; i < across * down && has_alpha && c != ALPHA; i++)
      alpha +=
          AT (input, ALPHA, MIN (x * across + i % across, input->width[0] - 1),
              row + (row + n < input->height[0]) * (i / across) * n) /
          (coding->span[ALPHA] * across * down);
    SAMPLE (&plane, values, x, y) =
        (AT (input, c, x, y) - coding->zero[c]) / coding->span[c];
    SAMPLE (&plane, weights, x, y) = alpha + 1e-9;
  }
  return plane;
}

static void
find_spans (const GstVideoInfo *source, const Conversion *c,
    GstVideoRectangle picture, Span *spans)
{
  /* Where the target's x and then its y run: the capital is backward. */
  static const gchar *const ways[] = { "xy", "Yx", "XY", "yX", "Xy", "xY", "yx",
    "YX" };

  for (gint axis = 0; axis < 2; axis++) {
    gchar way = ways[c->direction][axis];
    gboolean is_y = g_ascii_tolower (way) == 'y';

    spans[axis] = (Span){ is_y, is_y ? c->top : c->left,
      is_y ? source->height - c->top - c->bottom
           : source->width - c->left - c->right,
      axis ? picture.h : picture.w, g_ascii_isupper (way) };
  }
}

static void
write_plane (Picture *output, const Coding *coding, gint c, const Plane *plane,
    GstVideoRectangle picture, gdouble border)
{
  gint left = picture.x / (gint) plane->step[0];
  gint top =
      picture.y / (gint) plane->step[1] / (plane->only_field < 0 ? 1 : 2);
  gdouble max = exp2 (output->info.finfo->depth[c]) - 1;

  FOR_EACH_SAMPLE (output, c, x, y) {
    gboolean is_inside = x >= left && x < left + plane->size[0] && y >= top &&
        y < top + plane->size[1];
    gdouble weight =
        is_inside ? fabs (SAMPLE (plane, weights, x - left, y - top)) : 1;
    gdouble value =
        is_inside ? SAMPLE (plane, values, x - left, y - top) : border;

    /* Sums that nearly cancel magnify any rounding. */
    AT (output, c, x, y) = weight > 2e-9 && weight < 2e-3
        ? NAN
        : CLAMP (coding->zero[c] + value * coding->span[c], 0, max);
  }
}

Picture *
reference_convert (const Picture *input, const GstVideoInfo *target,
    const Conversion *conversion)
{
  Picture *output = picture_new (target);
  Coding from = get_coding (&input->info), to = get_coding (target);
  GstVideoRectangle picture = conversion->picture.w > 0
      ? conversion->picture
      : (GstVideoRectangle){ 0, 0, target->width, target->height };
  gboolean changes_light = has_other_light (&from, &to);
  gboolean mixes = changes_light || from.is_rgb != to.is_rgb ||
      (from.is_yuv && to.is_yuv && from.kr != to.kr);
  gdouble border[4];
  Plane planes[4];
  Span spans[2];

  if (!to.is_rgb && !to.is_yuv && !changes_light) {
    to.kr = from.kr;
    to.kb = from.kb;
  }
  find_spans (&input->info, conversion, picture, spans);

  gboolean scales =
      spans[0].size != spans[0].length || spans[1].size != spans[1].length;

  for (gint c = 0; c < 4; c++) {
    gboolean is_chroma = from.is_yuv && (c == 1 || c == 2);

    border[c] =
        (conversion->border >> (c == ALPHA ? 24 : 16 - 8 * c) & 255) / 255.0;
    planes[c] = plane_new (
        target, mixes ? 0 : c, picture.w, picture.h, conversion->field);
    for (gint i = 0; i < planes[c].size[0] * planes[c].size[1]; i++) {
      planes[c].values[i] = c == ALPHA;
      planes[c].weights[i] = 1;
    }
    if (c >= input->n_components)
      continue;

    Plane source = read_plane (input, &from, c, conversion->field,
        input->n_components == 4 && output->n_components == 4);

    resample (&source, &planes[c], spans,
        is_chroma || !scales ? MIN (conversion->method, BILINEAR2)
                             : conversion->method);
    plane_clear (&source);
  }
  show_colour (&to, border);
  from_rgb (&to, border);

  for (gint i = 0; mixes && i < planes[0].size[0] * planes[0].size[1]; i++) {
    gdouble v[] = { planes[0].values[i], planes[1].values[i],
      planes[2].values[i] };

    to_rgb (&from, v);
    if (changes_light)
      map_light (&from, &to, conversion->tone, v);
    from_rgb (&to, v);
    for (gint c = 0; c < 3; c++) {
      planes[c].values[i] = v[c];
      planes[c].weights[i] = c > 0 && target->finfo->w_sub[c] > 0
          ? MAX (planes[0].weights[i], 1e-9)
          : planes[0].weights[i];
    }
  }
  for (gint c = 0; c < output->n_components; c++) {
    const Span same[] = { { 0, 0, picture.w, picture.w },
      { 1, 0, picture.h, picture.h } };

    if (mixes && target->finfo->w_sub[c] > 0) {
      Plane full = planes[c];

      planes[c] =
          plane_new (target, c, picture.w, picture.h, conversion->field);
      resample (&full, &planes[c], same, BILINEAR2);
      plane_clear (&full);
    }
    write_plane (output, &to, c, &planes[c], picture, border[c]);
  }
  for (gint c = 0; c < 4; c++)
    plane_clear (&planes[c]);
  return output;
}
