#include "gstclnumbers.h"

#define FIELD(step, name) \
  GST_CL_STEP_##step, G_STRUCT_OFFSET (GstClSettings, name)

static const struct {
  GstClSteps step;
  glong offset;
  gdouble min, max, initial;
  const gchar *name, *nick, *blurb;
} numbers[] = {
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
};

void
gst_cl_numbers_install (GObjectClass *klass, guint first_id)
{
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_object_class_install_property (klass, first_id + i,
        g_param_spec_double (numbers[i].name, numbers[i].nick, numbers[i].blurb,
            numbers[i].min, numbers[i].max, numbers[i].initial,
            G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                GST_PARAM_CONTROLLABLE | GST_PARAM_MUTABLE_PLAYING));
}

gdouble *
gst_cl_numbers_find (GstClSettings *settings, guint row)
{
  return G_STRUCT_MEMBER_P (settings, numbers[row].offset);
}

void
gst_cl_numbers_set_defaults (GstClSettings *settings)
{
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    *gst_cl_numbers_find (settings, i) = numbers[i].initial;
}

void
gst_cl_numbers_copy_steps (
    GstClSettings *target, GstClSettings *source, GstClSteps steps)
{
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    if (numbers[i].step & steps)
      *gst_cl_numbers_find (target, i) = *gst_cl_numbers_find (source, i);
  }
}
