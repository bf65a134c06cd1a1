/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Curves of luma, and a gain and a rotation of chroma. */

#include <math.h>

#include "plan/gstclplan.h"

enum {
  CONTRAST,
  BRIGHTNESS,
  PIVOT,
  GAMMA,
  SHADOWS,
  HIGHLIGHTS,
  HUE,
  SATURATION,
  VIBRANCE,
};

static const GstClProperty properties[] = {
  { "contrast", "Contrast", "Gain of luma, as a factor: 1.2 adds a fifth", 0, 2,
      1 },
  { "brightness", "Brightness",
      "Offset of luma, as a share of all codes: 0.1 adds 26 at 8 bits", -1, 1,
      0 },
  { "contrast-pivot", "Contrast pivot",
      "The level that contrast keeps, from black (0) to white (1): 0.5 keeps "
      "middle grey",
      0, 1, 0 },
  { "gamma", "Gamma",
      "Luma goes to the power 1/gamma: 1.3 lightens the middle tones", 0.01, 10,
      1 },
  { "shadows", "Shadows",
      "Lift of the dark tones: 1 adds up to 15% of white, and -1 takes it", -1,
      1, 0 },
  { "highlights", "Highlights",
      "Lift of the light tones: 1 adds up to 15% of white, and -1 takes it", -1,
      1, 0 },
  { "hue", "Hue", "Rotation of chroma, in half turns: 0.5 is 90 degrees", -1, 1,
      0 },
  { "saturation", "Saturation", "Gain of chroma, as a factor: 0 gives grey", 0,
      2, 1 },
  { "vibrance", "Vibrance",
      "Added gain of chroma for dull colours: 0.5 adds half to the dullest", -1,
      1, 0 },
  { NULL },
};

/* The second line is for the curves. */
GST_CL_DEFINE_VALUES (Values,
  float luma_gain, luma_offset, chroma_cos, chroma_sin;
  float inverse_gamma, shadows, highlights, vibrance;
);

static gboolean
has_curves (const gdouble *numbers)
{
  return numbers[GAMMA] != 1 || numbers[SHADOWS] != 0 ||
      numbers[HIGHLIGHTS] != 0 || numbers[VIBRANCE] != 0;
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  const gdouble *numbers = settings->numbers;

  return numbers[CONTRAST] != 1 || numbers[BRIGHTNESS] != 0 ||
      numbers[HUE] != 0 || numbers[SATURATION] != 1 || has_curves (numbers);
}

static void
set_values (GstClPassStep *self)
{
  const gdouble *numbers = self->settings->numbers;
  const GstClColour *colour = &self->pass->source->colour;
  gdouble lift = numbers[BRIGHTNESS] * 255 / 219 +
      (1 - numbers[CONTRAST]) * numbers[PIVOT];

  self->pass->params.has_curves = has_curves (numbers);
  *(Values *) self->values = (Values){
    .luma_gain = (gfloat) numbers[CONTRAST],
    .luma_offset = (gfloat) ((1 - numbers[CONTRAST]) * colour->black +
        lift * colour->luma_span),
    .chroma_cos = (gfloat) (numbers[SATURATION] * cos (G_PI * numbers[HUE])),
    .chroma_sin = (gfloat) (numbers[SATURATION] * sin (G_PI * numbers[HUE])),
    .inverse_gamma = (gfloat) (1 / numbers[GAMMA]),
    .shadows = (gfloat) numbers[SHADOWS],
    .highlights = (gfloat) numbers[HIGHLIGHTS],
    .vibrance = (gfloat) numbers[VIBRANCE],
  };
}

const GstClStep gst_cl_balance_step = {
  .name = "balance",
  .works_on = GST_CL_ON_PIXELS | GST_CL_ON_UNITS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .set_values = set_values,
};
