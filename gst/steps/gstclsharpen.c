/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An unsharp mask. */

#include "plan/gstclplan.h"

enum { STRENGTH, SIGMA };

static const GstClProperty properties[] = {
  { "sharpen", "Sharpen",
      "Strength of an unsharp mask, as added gain of detail: 1 doubles it", 0,
      10, 0 },
  { "sharpen-sigma", "Sharpen sigma",
      "Size of the detail that is sharpened, in pixels: 2 suits 2160p", 0.3, 8,
      1 },
  { NULL },
};

GST_CL_DEFINE_VALUES (Values, float strength;);

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->numbers[STRENGTH] > 0;
}

static void
set_up (GstClPassStep *self)
{
  gst_cl_pass_set_filter (self->pass, GST_CL_FILTER_SEPARABLE, 0x1, 0x7);
}

static void
set_values (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  gdouble strength = self->settings->numbers[STRENGTH];
  gdouble sigma = self->settings->numbers[SIGMA];
  gdouble tolerance = GST_CL_GAUSSIAN_TOLERANCE / MAX (strength, 1);
  GstClTaps across = gst_cl_pass_add_gaussian (pass, sigma, tolerance);

  gst_cl_pass_set_taps (pass, across,
      gst_cl_pass_add_gaussian (pass, sigma * pass->vertical_scale, tolerance));
  ((Values *) self->values)->strength = (gfloat) strength;
}

const GstClStep gst_cl_sharpen_step = {
  .name = "sharpen",
  .works_on = GST_CL_ON_NEIGHBOURS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
};
