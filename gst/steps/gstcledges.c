/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The length of luma's gradient, as a grey picture. */

#include "plan/gstclplan.h"

enum { OPERATOR };
enum { NONE, SOBEL, SCHARR, PREWITT };

static const GEnumValue operators[] = {
  { NONE, "Leave the picture as it is", "none" },
  { SOBEL, "Sobel operator", "sobel" },
  { SCHARR, "Scharr operator", "scharr" },
  { PREWITT, "Prewitt operator", "prewitt" },
  { 0 },
};

static const GstClProperty properties[] = {
  { "edges", "Edges",
      "Replace the picture with the strength of its edges: a step from black "
      "to white gives white",
      .enum_name = "GstClEdges", .enum_values = operators },
  { NULL },
};

GST_CL_DEFINE_VALUES (Values, float side, centre;);

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->numbers[OPERATOR] != NONE;
}

static void
set_up (GstClPassStep *self)
{
  const GstClTaps taps = { .radius = 1 };

  gst_cl_pass_set_filter (self->pass, GST_CL_FILTER_AROUND, 0x1, 0x1);
  gst_cl_pass_set_taps (self->pass, taps, taps);
  self->pass->changed_components = 0x7;
}

static void
set_values (GstClPassStep *self)
{
  static const Values weights[] = {
    [SOBEL] = { 1.0f / 4, 2.0f / 4 },
    [SCHARR] = { 3.0f / 16, 10.0f / 16 },
    [PREWITT] = { 1.0f / 3, 1.0f / 3 },
  };

  *(Values *) self->values = weights[(gint) self->settings->numbers[OPERATOR]];
}

const GstClStep gst_cl_edges_step = {
  .name = "edges",
  .works_on = GST_CL_ON_UNITS | GST_CL_ON_NEIGHBOURS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
};
