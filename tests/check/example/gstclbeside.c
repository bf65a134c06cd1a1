/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Widens the frame, and shows the second picture in the new part. */

#include "plan/gstclplan.h"
#include "video/gstclsecond.h"

enum { WIDTH, LEVEL };

/* Name, nick, blurb, minimum, maximum and default; up to 12. Each is a double,
 * unless it has G_TYPE_INT, _UINT or _BOOLEAN, or .enum_values as in
 * gstcledges.c. All arrive in the settings' numbers. */
static const GstClProperty properties[] = {
  { "beside", "Beside", "Columns to add: 320", 0, 4096, 0, G_TYPE_INT },
  { "beside-level", "Level", "Brightness of the new part: 0.5", 0, 1, 1 },
  { NULL },
};

GST_CL_DEFINE_VALUES (Values, float level;);

/* The kernel finds it as in->other, and reads it with other_read_rgb(). */
static const GstClBinding other = { "other", GST_CL_BINDING_PICTURE, "other" };

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->numbers[WIDTH] > 0;
}

static void
get_size (const GstClStepSettings *settings, gint *width, gint *height)
{
  *width += (gint) settings->numbers[WIDTH];
}

static void
set_up (GstClPassStep *self)
{
  gst_cl_pass_add_input (self->pass, &other);
}

static void
set_values (GstClPassStep *self)
{
  ((Values *) self->values)->level = (gfloat) self->settings->numbers[LEVEL];
}

static void
begin_job (GstClPassStep *self)
{
  const GstClSecond *second =
      gst_cl_second_meta_get (gst_cl_pass_get_input (self->pass)->buffer);

  if (second && second->picture)
    gst_cl_bind_picture (&self->pass->scope, &other, second->picture);
}

const GstClStep gst_cl_beside_step = {
  .name = "beside",
  .works_on = GST_CL_ON_PIXELS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .get_size = get_size,
  .set_up = set_up,
  .set_values = set_values,
  .begin_job = begin_job,
};
