/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "measured.h"

#include <math.h>

Picture *
filter_at (Rig *rig, const Picture *input, guint number)
{
  GstBuffer *buffer = picture_to_buffer (input, number % N_LAYOUTS);

  GST_BUFFER_PTS (buffer) = number * FRAME_DURATION;
  return rig_filter (rig, buffer);
}

gdouble
get_measured (GstElement *filter, const gchar *name)
{
  g_autoptr (GstStructure) measured = NULL;
  gdouble value;

  g_object_get (filter, "measured", &measured, NULL);
  fail_unless (gst_structure_get_double (measured, name, &value));
  return value;
}

void
assert_measured (Rig *rig, const gchar *name, gdouble expected, gdouble bound)
{
  gdouble value = get_measured (rig->filter, name);

  fail_unless (fabs (value - expected) <= bound, "%s is %g, not %g", name,
      value, expected);
}
