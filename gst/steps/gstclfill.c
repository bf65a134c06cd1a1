/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A colour over the picture. */

#include "plan/gstclplan.h"
#include "video/gstcltonemap.h"

enum { COLOUR };

static const GstClProperty properties[] = {
  { "fill-color", "Fill color",
      "Color that is laid over the picture, as 0xAARRGGBB: 0xff000000 blacks "
      "it out",
      0, G_MAXUINT32, 0, G_TYPE_UINT },
  { NULL },
};

GST_CL_DEFINE_VALUES (Values, float r, g, b, alpha;);

static gfloat
get_alpha (const GstClStepSettings *settings)
{
  return (gfloat) ((guint32) settings->numbers[COLOUR] >> 24) / 0xff;
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return get_alpha (settings) > 0;
}

static void
set_values (GstClPassStep *self)
{
  gdouble rgb[3];

  gst_cl_get_frame_colour ((guint32) self->settings->numbers[COLOUR],
      &self->pass->source->colorimetry, rgb);
  *(Values *) self->values = (Values){ (gfloat) rgb[0], (gfloat) rgb[1],
    (gfloat) rgb[2], get_alpha (self->settings) };
}

const GstClStep gst_cl_fill_step = {
  .name = "fill",
  .works_on = GST_CL_ON_PIXELS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .judge_change = gst_cl_judge_as_required,
  .is_on = is_on,
  .set_values = set_values,
};
