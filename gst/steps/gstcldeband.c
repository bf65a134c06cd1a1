/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Smooths the low steps between flat bands: across, and then down. */

#include <math.h>

#include "plan/gstclplan.h"

/* Pairs of taps lie so many samples apart. */
#define N_PAIRS 8
#define TAP_SPACING 4

/* In 8-bit codes above the property: a neighbour's weight falls between these.
 */
#define FULL_WEIGHT 0.1
#define NO_WEIGHT 0.5

enum { HEIGHT };

static const GstClProperty properties[] = {
  { "deband", "Deband",
      "Highest step between flat bands that is smoothed, in 8-bit codes: 2 "
      "suits most skies",
      0, 16, 0 },
  { NULL },
};

/* A neighbour's weight is offset - slope * difference, within 0..1.
 * line_floats lays out a CPU's work buffer. */
GST_CL_DEFINE_VALUES (Values, float offset, slope; int line_floats;);

static const GstClKernelInfo kernels[] = {
  { "smooth_bands",
      { &gst_cl_params, &gst_cl_source, &gst_cl_target, &gst_cl_work } },
  { NULL },
};

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->numbers[HEIGHT] > 0;
}

static guint
count_passes (const GstClStepSettings *settings)
{
  return 2;
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstClTaps taps = { .radius = N_PAIRS * TAP_SPACING }, none = { 0 };
  gboolean is_down = pass->number > 0;

  gst_cl_pass_set_filter (pass, GST_CL_FILTER_NONE, 0x7, 0x7);
  gst_cl_pass_set_taps (pass, is_down ? none : taps, is_down ? taps : none);
  gst_cl_pass_define (pass, "IS_DOWN", is_down);
  gst_cl_pass_define (pass, "N_PAIRS", N_PAIRS);
  gst_cl_pass_define (pass, "TAP_SPACING", TAP_SPACING);
  gst_cl_pass_add_kernels (pass, "steps/deband.cl", kernels);
}

static void
set_values (GstClPassStep *self)
{
  gdouble code = ldexp (1, (gint) self->pass->source->format.depth - 8);

  *(Values *) self->values =
      (Values){ (gfloat) ((self->settings->numbers[HEIGHT] + NO_WEIGHT) /
                    (NO_WEIGHT - FULL_WEIGHT)),
        (gfloat) (1 / (code * (NO_WEIGHT - FULL_WEIGHT))) };
}

static void
dispatch (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  Values *values = self->values;

  values->line_floats = GST_ROUND_UP_16 (
      pass->params.components[0].width + 2 * N_PAIRS * TAP_SPACING + 1);
  /* Only the pass across has lines. */
  if (pass->device->shape == GST_CL_SHAPE_STRIPS && pass->number == 0)
    gst_cl_pass_reserve_work (
        pass, gst_cl_pass_count_piece_strips (pass) * 3 * values->line_floats);
  gst_cl_pass_dispatch_samples (pass, kernels);
}

const GstClStep gst_cl_deband_step = {
  .name = "deband",
  .works_on = GST_CL_ON_NEIGHBOURS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .count_passes = count_passes,
  .set_up = set_up,
  .set_values = set_values,
  .dispatch = dispatch,
};
