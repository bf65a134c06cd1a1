/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconvert.h"

#include <math.h>

#include "plan/gstclplan.h"
#include "video/gstclcolorimetry.h"
#include "video/gstclresampler.h"
#include "video/gstcltonemap.h"

/* A CPU sums so many taps and results at once, and may overshoot by as many. */
#define VECTOR_FLOATS 8
#define LARGEST_UNIT 6

#define LUMA 0
#define CHROMA 1
#define N_CHANNELS 5

enum { DITHER_AUTO, DITHER_NONE, DITHER_ALWAYS };

static const GEnumValue methods[] = {
  { GST_CL_METHOD_NEAREST, "The nearest pixel", "nearest-neighbour" },
  { GST_CL_METHOD_BILINEAR, "Two taps at any ratio", "bilinear" },
  { GST_CL_METHOD_BILINEAR2, "A triangle, wider when shrinking", "bilinear2" },
  { GST_CL_METHOD_CATROM, "A sharp cubic", "catrom" },
  { GST_CL_METHOD_MITCHELL, "A soft cubic", "mitchell" },
  { GST_CL_METHOD_LANCZOS, "Three lobes, the sharpest", "lanczos" },
  { GST_CL_METHOD_4_TAP, "A sinc of four taps at any ratio", "4-tap" },
  { GST_CL_METHOD_SINC, "A sinc of two lobes, wider when shrinking", "sinc" },
  { GST_CL_METHOD_HERMITE, "A narrow cubic that does not ring", "hermite" },
  { GST_CL_METHOD_SPLINE, "The softest cubic", "spline" },
  { 0 },
};

static const GEnumValue dithers[] = {
  { DITHER_AUTO, "Where the output has fewer bits than the input", "auto" },
  { DITHER_NONE, "Round to the nearest code", "none" },
  { DITHER_ALWAYS, "On every frame that is converted", "always" },
  { 0 },
};

#define CROP(side)                                                            \
  {                                                                           \
    "crop-" side, "Crop " side, "Pixels to cut off the input's " side ": 16", \
        0, G_MAXINT, 0, G_TYPE_INT                                            \
  }

static const GstClProperty properties[] = {
  { "method", "Method", "How to scale", .initial = GST_CL_METHOD_CATROM,
      .enum_name = "GstClScaleMethod", .enum_values = methods },
  { "add-borders", "Add borders",
      "Keep the aspect ratio with borders, instead of stretching", 0, 1, TRUE,
      G_TYPE_BOOLEAN },
  { "border-color", "Border color", "As 0xAARRGGBB: 0xff727272 is a grey", 0,
      G_MAXUINT32, 0xff000000, G_TYPE_UINT },
  CROP ("left"),
  CROP ("right"),
  CROP ("top"),
  CROP ("bottom"),
  { "dither", "Dither", "When to add a fixed pattern of under a code",
      .enum_name = "GstClDither", .enum_values = dithers },
  { "source-peak", "Source peak",
      "Nits of PQ input that become white, such as 1000; 0 asks the caps", 0,
      GST_CL_PQ_PEAK, 0 },
  { "sdr-white", "SDR white",
      "Scale of the tone curve, in nits: 100 gives a brighter picture", 50,
      1000, GST_CL_REFERENCE_WHITE },
  { "video-direction", .is_inherited = TRUE },
  { NULL },
};

/* field is the one that the taps are for, where a buffer has only one. picture,
 * across and down have an element for each group of channels. An axis gives
 * count results; starts and weights say where in the table of taps each result
 * has its first source sample and its weights. planes are offsets in a GPU's
 * work buffer, and line_floats and ring_rows lay out a CPU's. */
GST_CL_DEFINE_VALUES (Values,
  int is_transposed, field;
  struct area { int x, y, width, height; } picture[2];
  struct axis {
    int count, starts, weights, pitch, taps, step, first, last;
    int copies, doubles;
  } across[2], down[2], reduce_across, reduce_down;
  int has_planes, line_floats, ring_rows;
  unsigned planes[5];
  float first_matrix[3][4], last_matrix[3][4], border[4];
  float dither;
  GstClToneMap tone_map;
);

static const GstClBinding taps_table = { "taps", GST_CL_BINDING_BUFFER,
  "const float" };

#define SCALING &gst_cl_values, &taps_table, &gst_cl_work, &gst_cl_source

/* A CPU has only the second. */
static const GstClKernelInfo kernels[] = {
  { "scale_down", { SCALING } },
  { "convert_picture", { SCALING, &gst_cl_target } },
  { NULL },
};

enum { SCALE_DOWN, CONVERT };

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->data != NULL;
}

static GstClChange
judge_change (const GstClStepSettings *old, const GstClStepSettings *wanted)
{
  const GstClConversion *conversion = gst_cl_step_get_data (wanted);

  if (!conversion)
    return GST_CL_CHANGE_LATER;
  return !old && conversion->is_urgent ? GST_CL_CHANGE_FIRST
                                       : GST_CL_CHANGE_NOW;
}

static gboolean
maps_light (const GstClPass *pass)
{
  return !gst_cl_has_same_light (
      &pass->source->colorimetry, &pass->target->colorimetry);
}

static gboolean
converts (const GstClPass *pass)
{
  return gst_cl_mixes_components (pass->source, pass->target);
}

static gboolean
reduces (const GstClPass *pass)
{
  return converts (pass) && pass->target->format.x_shift > 0;
}

static const GstClConversion *
get_conversion (const GstClPass *pass)
{
  return gst_cl_step_get_data (pass->main_step->settings);
}

/* One bit each; see kernels/steps/convert.cl. */
static guint
get_channels (const GstClPass *pass, guint group)
{
  const GstClFormat *source = &pass->source->format;
  guint weight = get_conversion (pass)->keeps_alpha << (GST_CL_ALPHA + group);

  if (group == LUMA)
    return weight | (source->is_rgb ? 0x7 : 0x1);
  return gst_cl_format_is_yuv (source) &&
          (converts (pass) || gst_cl_format_is_yuv (&pass->target->format))
      ? weight | 0x6
      : 0;
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstVideoColorimetry *from = &pass->source->colorimetry;
  const GstVideoColorimetry *to = &pass->target->colorimetry;

  gst_cl_pass_add_kernels (pass, "steps/convert.cl",
      pass->device->shape == GST_CL_SHAPE_STRIPS ? &kernels[CONVERT] : kernels);
  if (pass->target->format.is_v210)
    gst_cl_pass_define (pass, "MAX_SAMPLES", GST_CL_V210_PIXELS);
  gst_cl_pass_define (pass, "LUMA_CHANNELS", (gint) get_channels (pass, LUMA));
  gst_cl_pass_define (
      pass, "CHROMA_CHANNELS", (gint) get_channels (pass, CHROMA));
  gst_cl_pass_define (pass, "CONVERTS", converts (pass));
  gst_cl_pass_define (pass, "MAPS_LIGHT", maps_light (pass));
  gst_cl_pass_define (pass, "KEEPS_ALPHA", get_conversion (pass)->keeps_alpha);
  gst_cl_pass_define (pass, "SOURCE_CURVE",
      maps_light (pass) ? gst_cl_get_curve_kind (from, to) : 0);
  gst_cl_pass_define (pass, "TARGET_CURVE",
      maps_light (pass) ? gst_cl_get_curve_kind (to, from) : 0);
}

/* Colour */

static void
store_affine (gfloat target[3][4], GstClAffine affine)
{
  for (gint i = 0; i < 3 * 4; i++)
    target[i / 4][i % 4] = (gfloat) affine.rows[i / 4][i % 4];
}

/* The code nearest to a value that the component's bits can hold. */
static gdouble
round_code (const GstClFormat *format, guint component, gdouble value)
{
  gint n_bits = format->components[component].n_bits;
  gdouble step = n_bits > 0 && n_bits < format->depth
      ? ((1 << format->depth) - 1.0) / ((1 << n_bits) - 1)
      : 1;

  return round (value / step) * step;
}

static gint
count_bits (const GstClFormat *format)
{
  return MIN (format->depth, format->components[0].n_bits);
}

static void
set_colour (GstClPassStep *self, Values *values)
{
  const GstClPass *pass = self->pass;
  const GstClFormat *target = &pass->target->format;
  const gdouble *numbers = self->settings->numbers;
  GstClAffine decoding = gst_cl_get_decoding (pass->source);
  GstClAffine encoding = gst_cl_get_encoding (pass->source, pass->target);
  guint32 argb = (guint32) numbers[GST_CL_CONVERT_BORDER_COLOR];
  gdouble alpha = target->has_alpha ? (argb >> 24) / 255.0 : 1;
  gint dither = (gint) numbers[GST_CL_CONVERT_DITHER];
  gdouble rgb[3];

  gst_cl_get_frame_colour (argb, &pass->target->colorimetry, rgb);
  store_affine (values->first_matrix,
      maps_light (pass) ? decoding : gst_cl_affine_chain (decoding, encoding));
  store_affine (values->last_matrix, encoding);
  /* Dither leaves a border alone if it is on a whole code. */
  for (gint c = 0; c < 3; c++) {
    const gdouble *row = encoding.rows[c];

    values->border[c] = (gfloat) round_code (target, c,
        row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2] + row[3]);
  }
  values->border[GST_CL_ALPHA] = (gfloat) (alpha * ((1 << target->depth) - 1));
  values->dither = (gfloat) (dither == DITHER_ALWAYS ||
      (dither == DITHER_AUTO &&
          count_bits (target) < count_bits (&pass->source->format)));
}

static void
set_tone_map (GstClPassStep *self, GstClToneMap *map)
{
  const GstClPass *pass = self->pass;
  const GstClPeaks *of_caps = &get_conversion (pass)->peaks;
  const gdouble *numbers = self->settings->numbers;
  const gdouble peaks[] = { numbers[GST_CL_CONVERT_SOURCE_PEAK],
    of_caps->content, of_caps->display };

  gst_cl_tone_map_init (map, &pass->source->colorimetry,
      &pass->target->colorimetry, numbers[GST_CL_CONVERT_SDR_WHITE], peaks,
      G_N_ELEMENTS (peaks));
}

/* Taps */

/* Sample i lies on pixel i * size + offset. */
typedef struct {
  gint size;
  gdouble offset;
} Grid;

static Grid
get_grid (const GstClImage *image, guint group, guint axis)
{
  gint size = 1 << gst_cl_format_get_shift (&image->format, group, axis);
  guint cosited =
      axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;

  return (Grid){ size, image->chroma_site & cosited ? 0 : (size - 1) / 2.0 };
}

/* Maps size pixels of the source, from start on, to length of the target's. */
static GstClResampler
join_grids (
    Grid from, gint start, gint size, Grid to, gint length, gboolean flips)
{
  gdouble ratio = (gdouble) size / length;
  gdouble along = (to.offset + 0.5) * ratio;

  return (GstClResampler){
    .count = (length + to.size - 1) / to.size,
    .origin = (start + (flips ? size - along : along) - 0.5 - from.offset) /
        from.size,
    .increment = (flips ? -ratio : ratio) * to.size / from.size,
    .first = start / from.size,
    .last = (start + size - 1) / from.size,
    .n_fields = 1,
  };
}

/* For the frame at hand. A quarter turn takes a frame as one picture. */
static GstClGeometry
get_geometry (const GstClPass *pass)
{
  GstClGeometry geometry = get_conversion (pass)->geometry;

  geometry.has_fields = !geometry.is_transposed &&
      (pass->n_fields == 2 || pass->source->is_one_field);
  return geometry;
}

/* Each field stays where it lies in the frame. */
static void
split_fields (const GstClPass *pass, GstClResampler *down, gint rows)
{
  gint field = ((const Values *) pass->main_step->values)->field;

  down->n_fields = get_geometry (pass).has_fields ? pass->n_fields : 1;
  if (!pass->source->is_one_field)
    return;
  down->count = (down->count + 1) / 2;
  down->origin = (down->origin + field * (down->increment - 1)) / 2;
  down->last = CLAMP ((down->last - field) / 2, 0, rows - 1);
  down->first = MIN ((down->first - field + 1) / 2, down->last);
}

static void
add_axis (GArray *table, const GstClResampler *resampler, struct axis *axis)
{
  gint taps = gst_cl_resampler_count_taps (resampler);
  gint count = GST_ROUND_UP_N (resampler->count, VECTOR_FLOATS);

  *axis = (struct axis){ .count = resampler->count,
    .starts = (gint) table->len,
    .weights = (gint) table->len + count,
    .pitch = GST_ROUND_UP_N (taps, VECTOR_FLOATS),
    .taps = taps,
    .step = resampler->n_fields,
    .first = resampler->first,
    .last = resampler->last,
    .doubles = resampler->increment == 0.5 && taps <= 2 };
  g_array_set_size (table, axis->weights + count * axis->pitch);

  gint32 *starts = &g_array_index (table, gint32, axis->starts);

  gst_cl_resampler_fill (resampler, starts,
      &g_array_index (table, gfloat, axis->weights), axis->pitch);
  axis->copies = taps == 1 && axis->count == axis->last - axis->first + 1;
  for (gint i = 0; i < count; i++) {
    if (i >= axis->count)
      starts[i] = axis->first;
    else if (starts[i] != axis->first + i)
      axis->copies = FALSE;
  }
}

static void
add_group (GstClPassStep *self, Values *values, GArray *table, guint group)
{
  const GstClPass *pass = self->pass;
  const GstClGeometry own = get_geometry (pass), *geometry = &own;
  const GstClImage *source = pass->source;
  GstClMethod method = (gint) self->settings->numbers[GST_CL_CONVERT_METHOD];
  const gint lengths[] = { geometry->picture.w, geometry->picture.h };
  const gint sizes[] = { gst_cl_geometry_get_size (geometry, 0),
    gst_cl_geometry_get_size (geometry, 1) };

  /* A soft method must not blur a picture that is not scaled at all. */
  if (group == CHROMA || (sizes[0] == lengths[0] && sizes[1] == lengths[1]))
    method = MIN (method, GST_CL_METHOD_BILINEAR2);
  for (guint axis = 0; axis < 2; axis++) {
    Grid from = get_grid (source, group, axis ^ geometry->is_transposed);
    Grid to = get_grid (pass->target, converts (pass) ? LUMA : group, axis);
    gint start = gst_cl_geometry_get_start (geometry, axis);
    gboolean flips = geometry->flips[axis];
    GstClResampler resampler =
        join_grids (from, start, sizes[axis], to, lengths[axis], flips);

    resampler.method = method;
    if (axis && gst_cl_geometry_shifts_fields (geometry))
      resampler.origin += (flips ? -1.0 : 1.0) / from.size;
    if (axis)
      split_fields (pass, &resampler, gst_cl_image_count (source, group, 1));
    add_axis (table, &resampler,
        axis ? &values->down[group] : &values->across[group]);
  }
}

static void
add_reduction (const GstClPass *pass, GstVideoRectangle picture, Values *values,
    GArray *table)
{
  const GstClImage *target = pass->target;

  for (guint axis = 0; axis < 2; axis++) {
    gint length = axis ? picture.h : picture.w;
    GstClResampler resampler = join_grids (get_grid (target, LUMA, axis), 0,
        length, get_grid (target, CHROMA, axis), length, FALSE);

    resampler.method = GST_CL_METHOD_BILINEAR2;
    if (axis)
      split_fields (pass, &resampler, values->picture[LUMA].height);
    add_axis (table, &resampler,
        axis ? &values->reduce_down : &values->reduce_across);
  }
}

static void
set_areas (const GstClPass *pass, GstVideoRectangle picture, Values *values)
{
  const GstClImage *target = pass->target;

  for (guint group = LUMA; group <= CHROMA; group++) {
    guint w_sub = gst_cl_format_get_shift (&target->format, group, 0);
    guint h_sub = gst_cl_format_get_shift (&target->format, group, 1) +
        target->is_one_field;

    values->picture[group] = (struct area){ picture.x >> w_sub,
      picture.y >> h_sub, GST_VIDEO_SUB_SCALE (w_sub, picture.w),
      GST_VIDEO_SUB_SCALE (h_sub, picture.h) };
  }
}

static void
set_values (GstClPassStep *self)
{
  const GstClConversion *conversion = gst_cl_step_get_data (self->settings);
  GstClPass *pass = self->pass;
  g_autoptr (GArray) table = g_array_new (FALSE, TRUE, sizeof (gfloat));
  Values *values = self->values;

  *values = (Values){ conversion->geometry.is_transposed, values->field };
  set_areas (pass, conversion->geometry.picture, values);
  set_colour (self, values);
  if (maps_light (pass))
    set_tone_map (self, &values->tone_map);
  add_group (self, values, table, LUMA);
  if (get_channels (pass, CHROMA))
    add_group (self, values, table, CHROMA);
  if (reduces (pass))
    add_reduction (pass, conversion->geometry.picture, values, table);

  gsize size = table->len * sizeof (gfloat);

  gst_cl_bind_copy (&pass->scope, &taps_table, table->data, size);
}

/* Dispatches */

static gint
count_source_samples (const struct axis *axis)
{
  return axis->last - axis->first + 1;
}

static void
dispatch_strips (GstClPass *pass, Values *values)
{
  gint longest =
      pass->target->width + LARGEST_UNIT + values->reduce_across.pitch;

  for (guint group = LUMA; group <= CHROMA; group++)
    longest = MAX (longest,
        count_source_samples (&values->across[group]) +
            values->across[group].pitch);
  /* An odd number of cache lines keeps the lines out of each other's sets. */
  values->line_floats = GST_ROUND_UP_32 (longest + VECTOR_FLOATS) + 16;
  values->ring_rows = values->reduce_down.taps > 1 ? 4 * pass->n_fields : 1;

  gsize n_strips = gst_cl_pass_count_strips (pass);

  gst_cl_pass_reserve_work (pass,
      n_strips * (2 + values->ring_rows) * N_CHANNELS * values->line_floats);
  gst_cl_pass_dispatch (pass, &kernels[CONVERT], n_strips);
}

static void
dispatch_items (GstClPass *pass, Values *values)
{
  const struct axis *across = &values->across[LUMA],
                    *down = &values->down[LUMA];
  gsize n_results = (gsize) pass->target->width * pass->target->rows;
  gsize pixels =
      MAX (n_results, (gsize) pass->source->width * pass->source->rows);
  gsize floats = 0, most_items = 0;

  /* Gathering few taps costs less than a trip through memory. So does that of a
   * picture which gets narrower and taller, whose planes would be huge. */
  values->has_planes = down->taps * across->taps > VECTOR_FLOATS &&
      (gsize) count_source_samples (across) * down->count <= 2 * pixels;
  for (guint c = 0; c < N_CHANNELS && values->has_planes; c++) {
    guint group = get_channels (pass, CHROMA) >> c & 1;
    gsize size = (gsize) count_source_samples (&values->across[group]) *
        values->down[group].count;

    values->planes[c] = (guint) floats;
    floats += get_channels (pass, group) >> c & 1 ? size : 0;
    most_items = MAX (most_items, size);
  }
  /* In steps, so that a zoom does not make the buffer grow on every frame. */
  gst_cl_pass_reserve_work (
      pass, GST_ROUND_UP_N (floats, (gsize) 1 << g_bit_storage (floats / 8)));
  gst_cl_pass_dispatch_pieces (pass, &kernels[SCALE_DOWN], most_items);
  gst_cl_pass_dispatch_pieces (pass, &kernels[CONVERT], n_results);
}

static void
dispatch (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  Values *values = self->values;
  gint field = gst_cl_frame_is_bottom_field (gst_cl_pass_get_input (pass));

  if (field != values->field) {
    values->field = field;
    set_values (self);
  }
  pass->plan->geometry = get_geometry (pass);
  if (pass->device->shape == GST_CL_SHAPE_STRIPS)
    dispatch_strips (pass, values);
  else
    dispatch_items (pass, values);
}

const GstClStep gst_cl_convert_step = {
  .name = "convert",
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .judge_change = judge_change,
  .set_up = set_up,
  .set_values = set_values,
  .dispatch = dispatch,
};
