/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>

#include "gstclconvertprivate.h"
#include "video/gstclresampler.h"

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

static const GEnumValue tone_curves[] = {
  { GST_CL_TONE_REINHARD, "Soft, with much room for highlights", "reinhard" },
  { GST_CL_TONE_BT2390, "Brighter, by the EETF of ITU-R BT.2390", "bt2390" },
  { GST_CL_TONE_CLIP, "The brightest, with no highlights", "clip" },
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
      "Nits of HDR input that become white, such as 1000; 0 asks the caps", 0,
      GST_CL_PQ_PEAK, 0 },
  { "sdr-white", "SDR white",
      "Scale of the tone curve, in nits: 100 gives a brighter picture", 50,
      1000, GST_CL_REFERENCE_WHITE },
  { "video-direction", .is_inherited = TRUE },
  { "tone-curve", "Tone curve", "How HDR is fitted into SDR",
      .enum_name = "GstClToneCurve", .enum_values = tone_curves },
  { NULL },
};

typedef GstClConvertValues Values;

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
  return !old && conversion->need == GST_CL_CONVERT_URGENT ? GST_CL_CHANGE_FIRST
                                                           : GST_CL_CHANGE_NOW;
}

static gboolean
maps_light (const GstClPass *pass)
{
  return !gst_cl_has_same_light (
      &pass->source->colorimetry, &pass->target->colorimetry);
}

guint
gst_cl_convert_get_channels (const GstClPass *pass, guint group)
{
  const GstClFormat *source = &pass->source->format;
  guint weight = gst_cl_convert_get_conversion (pass)->keeps_alpha
      << (GST_CL_ALPHA + group);

  if (group == LUMA)
    return weight | (source->is_rgb ? 0x7 : 0x1);
  return gst_cl_format_is_yuv (source) &&
          (gst_cl_convert_mixes (pass) ||
              gst_cl_format_is_yuv (&pass->target->format))
      ? weight | 0x6
      : 0;
}

/* The codes that a result of 1 stands for. A GPU clamps to 0..1 at no cost,
 * but deep codes would not come back exactly from that range. */
static gint
get_result_scale (const GstClPass *pass)
{
  gint depth = pass->target->format.depth;

  return depth <= 10 ? (1 << depth) - 1 : 1;
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstVideoColorimetry *from = &pass->source->colorimetry;
  const GstVideoColorimetry *to = &pass->target->colorimetry;

  gst_cl_convert_add_kernel (pass);
  gst_cl_pass_define (
      pass, "LUMA_CHANNELS", (gint) gst_cl_convert_get_channels (pass, LUMA));
  gst_cl_pass_define (pass, "CHROMA_CHANNELS",
      (gint) gst_cl_convert_get_channels (pass, CHROMA));
  gst_cl_pass_define (pass, "RESULT_SCALE", get_result_scale (pass));
  gst_cl_pass_define (pass, "CONVERTS", gst_cl_convert_mixes (pass));
  gst_cl_pass_define (pass, "MAPS_LIGHT", maps_light (pass));
  gst_cl_pass_define (
      pass, "KEEPS_ALPHA", gst_cl_convert_get_conversion (pass)->keeps_alpha);
  gst_cl_pass_define (pass, "SOURCE_CURVE",
      maps_light (pass) ? gst_cl_get_curve_kind (from, to) : 0);
  gst_cl_pass_define (pass, "TARGET_CURVE",
      maps_light (pass) ? gst_cl_get_curve_kind (to, from) : 0);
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
  if (maps_light (pass))
    gst_cl_affine_store (values->first_matrix, decoding, 1);
  else
    gst_cl_affine_store (values->first_matrix,
        gst_cl_affine_chain (decoding, encoding), get_result_scale (pass));
  gst_cl_affine_store (values->last_matrix, encoding, get_result_scale (pass));
  for (gint c = 0; c < 3; c++)
    values->border[c] = (gfloat) round_code (
        target, c, gst_cl_affine_apply (&encoding, c, rgb));
  values->border[GST_CL_ALPHA] = (gfloat) (alpha * ((1 << target->depth) - 1));
  values->dither = (gfloat) (dither == DITHER_ALWAYS ||
      (dither == DITHER_AUTO &&
          count_bits (target) < count_bits (&pass->source->format)));
}

static void
set_tone_map (GstClPassStep *self, GstClToneMap *map)
{
  const GstClPass *pass = self->pass;
  const gdouble *numbers = self->settings->numbers;
  const GstClToneMapping mapping = { numbers[GST_CL_CONVERT_SDR_WHITE],
    numbers[GST_CL_CONVERT_SOURCE_PEAK],
    gst_cl_convert_get_conversion (pass)->peaks,
    (gint) numbers[GST_CL_CONVERT_TONE_CURVE] };

  gst_cl_tone_map_init (
      map, &pass->source->colorimetry, &pass->target->colorimetry, &mapping);
}

static void
set_values (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  Values *values = self->values;

  *values =
      (Values){ gst_cl_convert_get_conversion (pass)->geometry.is_transposed,
        values->field };
  set_colour (self, values);
  if (maps_light (pass))
    set_tone_map (self, &values->tone_map);

  g_autoptr (GArray) table = gst_cl_convert_make_taps (self);

  gst_cl_convert_lay_out (self, table);
  gst_cl_bind_copy (&pass->scope, &gst_cl_convert_taps, table->data,
      table->len * sizeof (gfloat));
}

static void
dispatch (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  Values *values = self->values;
  gint field = gst_cl_frame_is_bottom_field (gst_cl_pass_get_input (pass));

  if (gst_cl_convert_get_conversion (pass)->need == GST_CL_CONVERT_IDLE)
    return;
  if (field != values->field) {
    values->field = field;
    set_values (self);
  }
  pass->plan->geometry = gst_cl_convert_get_geometry (pass);
  gst_cl_convert_dispatch_kernel (self);
}

const GstClStep gst_cl_convert_step = {
  .name = "convert",
  .properties = properties,
  GST_CL_VALUES (GstClConvertValues),
  .is_on = is_on,
  .judge_change = judge_change,
  .set_up = set_up,
  .set_values = set_values,
  .dispatch = dispatch,
};
