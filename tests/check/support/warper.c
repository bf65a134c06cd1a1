/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "warper.h"

#include <math.h>

Warp
warper_read (Rig *rig)
{
  GstVideoInfo out = converter_get_output_info (rig);

  return warp_read (rig->filter, &rig->info, &out);
}

Picture *
warper_check_picture (Rig *rig, const Picture *input, Layout layout)
{
  Picture *output = converter_run (rig, picture_to_buffer (input, layout));
  const Warp warp = warper_read (rig);
  g_autoptr (Picture) expected = reference_warp (input, &warp);
  guint n_known = 0;

  FOR_EACH_SAMPLE (expected, 0, x, y)
    n_known += !isnan (AT (expected, 0, x, y));
  fail_unless (n_known > 0);
  assert_within_share (expected, output, 1 / 1000.0, 0, rig->description);
  return output;
}

void
warper_check (Rig *rig, const gchar *properties, Pattern pattern, Layout layout)
{
  g_autoptr (Picture) input = picture_new_pattern (&rig->info, pattern, layout);

  rig_configure (rig, properties);
  picture_free (warper_check_picture (rig, input, layout));
}
