#include "gstclnumbers.h"

#define FIELD(step, name)                                    \
  GST_CL_STEP_##step, G_STRUCT_OFFSET (GstClSettings, name), \
      sizeof (((GstClSettings *) NULL)->name) == sizeof (gdouble)

static const GEnumValue denoise_methods[] = {
  { GST_CL_DENOISE_BILATERAL, "Fast, and keeps edges", "bilateral" },
  { GST_CL_DENOISE_DCT, "Overlapped 8x8 DCT shrinkage, the best", "dct" },
  { GST_CL_DENOISE_MEDIAN, "3x3 median, for specks", "median" },
  { 0 },
};

static const GEnumValue edge_operators[] = {
  { GST_CL_EDGES_NONE, "Leave the picture as it is", "none" },
  { GST_CL_EDGES_SOBEL, "Sobel operator", "sobel" },
  { GST_CL_EDGES_SCHARR, "Scharr operator", "scharr" },
  { GST_CL_EDGES_PREWITT, "Prewitt operator", "prewitt" },
  { 0 },
};

static const struct {
  GstClSteps step;
  glong offset;
  gboolean is_double; /* or else a gint */
  gdouble min, max, initial;
  const gchar *name, *nick, *blurb;
  const gchar *enum_name;
  const GEnumValue *enum_values;
} numbers[] = {
  { FIELD (DENOISE, denoise), 0, 100, 0, "denoise", "Denoise",
      "Standard deviation of the noise, in 8-bit codes" },
  { FIELD (DENOISE, denoise_method), 0, 0, 0, "denoise-method",
      "Denoise method", "How noise is removed", "GstClDenoiseMethod",
      denoise_methods },
  { FIELD (LIGHT, exposure), -5, 5, 0, "exposure", "Exposure",
      "Gain of linear light, in stops" },
  { FIELD (LIGHT, temperature), -1, 1, 0, "temperature", "Temperature",
      "White balance, from blue to orange" },
  { FIELD (LIGHT, tint), -1, 1, 0, "tint", "Tint",
      "White balance, from green to magenta" },
  { FIELD (BALANCE, contrast), 0, 2, 1, "contrast", "Contrast",
      "Gain of luma" },
  { FIELD (BALANCE, brightness), -1, 1, 0, "brightness", "Brightness",
      "Offset of luma" },
  { FIELD (BALANCE, contrast_pivot), 0, 1, 0, "contrast-pivot",
      "Contrast pivot", "The level that contrast leaves as it is" },
  { FIELD (BALANCE, gamma), 0.01, 10, 1, "gamma", "Gamma",
      "Above 1 lightens the middle tones, below 1 darkens them" },
  { FIELD (BALANCE, shadows), -1, 1, 0, "shadows", "Shadows",
      "Lifts or lowers the dark tones" },
  { FIELD (BALANCE, highlights), -1, 1, 0, "highlights", "Highlights",
      "Lifts or lowers the light tones" },
  { FIELD (BALANCE, hue), -1, 1, 0, "hue", "Hue",
      "Rotation of chroma, in half turns" },
  { FIELD (BALANCE, saturation), 0, 2, 1, "saturation", "Saturation",
      "Gain of chroma" },
  { FIELD (BALANCE, vibrance), -1, 1, 0, "vibrance", "Vibrance",
      "Saturation that acts most on dull colours" },
  { FIELD (LOOK, lut_strength), 0, 1, 1, "lut-strength", "LUT strength",
      "How much of the LUT's result is mixed in" },
  { FIELD (BLUR, blur), 0, 200, 0, "blur", "Blur",
      "Sigma of a Gaussian blur, in pixels" },
  { FIELD (SHARPEN, sharpen), 0, 10, 0, "sharpen", "Sharpen",
      "Strength of an unsharp mask" },
  { FIELD (SHARPEN, sharpen_sigma), 0.3, 8, 1, "sharpen-sigma", "Sharpen sigma",
      "Size of the detail that is sharpened, in pixels" },
  { FIELD (CONVOLVE, convolution_divisor), -G_MAXDOUBLE, G_MAXDOUBLE, 0,
      "convolution-divisor", "Convolution divisor",
      "Divides the weights (0 means their sum, or 1 if that is 0)" },
  { FIELD (CONVOLVE, convolution_bias), -1, 1, 0, "convolution-bias",
      "Convolution bias", "Added to luma, or to red, green and blue" },
  { FIELD (EDGES, edges), 0, 0, 0, "edges", "Edges",
      "Replace the picture with the strength of its edges", "GstClEdges",
      edge_operators },
  { FIELD (REGIONS, roi_x), G_MININT, G_MAXINT, 0, "roi-x", "Region x",
      "Left edge of the rectangle that changes" },
  { FIELD (REGIONS, roi_y), G_MININT, G_MAXINT, 0, "roi-y", "Region y",
      "Top edge of the rectangle that changes" },
  { FIELD (REGIONS, roi_width), -1, G_MAXINT, -1, "roi-width", "Region width",
      "Width of the rectangle that changes (-1 reaches the frame's edge)" },
  { FIELD (REGIONS, roi_height), -1, G_MAXINT, -1, "roi-height",
      "Region height",
      "Height of the rectangle that changes (-1 reaches the frame's edge)" },
};

static GParamSpec *
describe (guint i)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
      GST_PARAM_CONTROLLABLE | GST_PARAM_MUTABLE_PLAYING;

  if (numbers[i].enum_name) {
    GType type =
        g_enum_register_static (numbers[i].enum_name, numbers[i].enum_values);

    gst_type_mark_as_plugin_api (type, 0);
    return g_param_spec_enum (numbers[i].name, numbers[i].nick,
        numbers[i].blurb, type, (gint) numbers[i].initial, flags);
  }
  if (numbers[i].is_double)
    return g_param_spec_double (numbers[i].name, numbers[i].nick,
        numbers[i].blurb, numbers[i].min, numbers[i].max, numbers[i].initial,
        flags);
  return g_param_spec_int (numbers[i].name, numbers[i].nick, numbers[i].blurb,
      (gint) numbers[i].min, (gint) numbers[i].max, (gint) numbers[i].initial,
      flags);
}

void
gst_cl_numbers_install (GObjectClass *klass, guint first_id)
{
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_object_class_install_property (klass, first_id + i, describe (i));
}

static gdouble
load (const GstClSettings *settings, guint row)
{
  gconstpointer field = (const guint8 *) settings + numbers[row].offset;

  return numbers[row].is_double ? *(const gdouble *) field
                                : *(const gint *) field;
}

static void
store (GstClSettings *settings, guint row, gdouble number)
{
  if (numbers[row].is_double)
    G_STRUCT_MEMBER (gdouble, settings, numbers[row].offset) = number;
  else
    G_STRUCT_MEMBER (gint, settings, numbers[row].offset) = (gint) number;
}

void
gst_cl_numbers_get (const GstClSettings *settings, guint row, GValue *value)
{
  if (numbers[row].enum_name)
    g_value_set_enum (value, (gint) load (settings, row));
  else if (numbers[row].is_double)
    g_value_set_double (value, load (settings, row));
  else
    g_value_set_int (value, (gint) load (settings, row));
}

gboolean
gst_cl_numbers_set (GstClSettings *settings, guint row, const GValue *value)
{
  gdouble previous = load (settings, row);

  if (numbers[row].enum_name)
    store (settings, row, g_value_get_enum (value));
  else if (numbers[row].is_double)
    store (settings, row, g_value_get_double (value));
  else
    store (settings, row, g_value_get_int (value));
  return load (settings, row) != previous;
}

void
gst_cl_numbers_set_defaults (GstClSettings *settings)
{
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    store (settings, i, numbers[i].initial);
}

void
gst_cl_numbers_copy_steps (
    GstClSettings *target, const GstClSettings *source, GstClSteps steps)
{
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    if (numbers[i].step & steps)
      store (target, i, load (source, i));
  }
}
