/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsettings.h"

#define USUAL_DURATION (GST_SECOND / 25)

GstClockTime
gst_cl_arrival_get_duration (const GstClArrival *arrival)
{
  const GstVideoInfo *info = arrival->info;

  if (GST_BUFFER_DURATION_IS_VALID (arrival->buffer))
    return GST_BUFFER_DURATION (arrival->buffer);
  return info->fps_n > 0 ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d,
                               GST_VIDEO_INFO_FIELD_RATE_N (info))
                         : USUAL_DURATION;
}

void
gst_cl_settings_init (GstClSettings *settings, const GstClStep *const *steps)
{
  settings->steps = steps;
  for (guint i = 0; steps[i]; i++) {
    const GstClProperty *properties = steps[i]->properties;

    g_assert (i < GST_CL_MAX_STEPS);
    for (guint j = 0; properties && properties[j].name; j++) {
      g_assert (j < GST_CL_MAX_NUMBERS);
      if (!properties[j].is_inherited)
        settings->of[i].numbers[j] = properties[j].initial;
    }
  }
}

void
gst_cl_step_settings_copy (
    GstClStepSettings *target, const GstClStepSettings *source)
{
  G_GNUC_UNUSED g_autoptr (GBytes) replaced = target->data;

  *target = *source;
  if (target->data)
    g_bytes_ref (target->data);
}

void
gst_cl_settings_copy (GstClSettings *target, const GstClSettings *source)
{
  target->steps = source->steps;
  for (guint i = 0; source->steps[i]; i++)
    gst_cl_step_settings_copy (&target->of[i], &source->of[i]);
}

void
gst_cl_settings_clear (GstClSettings *settings)
{
  for (guint i = 0; i < GST_CL_MAX_STEPS; i++)
    g_clear_pointer (&settings->of[i].data, g_bytes_unref);
}

guint
gst_cl_settings_get_measures (const GstClSettings *settings)
{
  guint measures = 0;

  for (guint i = 0; settings->steps[i]; i++) {
    if (settings->steps[i]->get_measures)
      measures |= settings->steps[i]->get_measures (&settings->of[i]);
  }
  return measures;
}

guint
gst_cl_settings_get_steps (const GstClSettings *settings)
{
  guint steps = 0, measures = gst_cl_settings_get_measures (settings);

  for (guint i = 0; settings->steps[i]; i++) {
    const GstClStep *step = settings->steps[i];

    if ((steps || step->kind != GST_CL_STEP_REGION) &&
        (step->follows & measures || step->is_on (&settings->of[i])))
      steps |= 1 << i;
  }
  return steps;
}

guint
gst_cl_settings_get_hiding_steps (const GstClSettings *settings)
{
  guint hiding = 0, steps = gst_cl_settings_get_steps (settings);

  for (guint i = 0; settings->steps[i]; i++) {
    const GstClStep *step = settings->steps[i];

    if (steps & 1 << i && step->hides && step->hides (&settings->of[i]))
      hiding |= 1 << i;
  }
  return hiding;
}

gboolean
gst_cl_settings_can_share_plan (const GstClSettings *a, const GstClSettings *b)
{
  guint steps = gst_cl_settings_get_steps (a);

  if (steps != gst_cl_settings_get_steps (b))
    return FALSE;
  for (guint i = 0; a->steps[i]; i++) {
    if (steps & 1 << i && a->steps[i]->can_share_plan &&
        !a->steps[i]->can_share_plan (&a->of[i], &b->of[i]))
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_history_observe (GstClHistory *history, const GstClSettings *settings,
    const GstClArrival *arrival)
{
  for (guint i = 0; settings->steps[i]; i++) {
    if (settings->steps[i]->observe)
      settings->steps[i]->observe (&history->of[i], &settings->of[i], arrival);
  }
}

void
gst_cl_history_clear (GstClHistory *history, const GstClStep *const *steps)
{
  for (guint i = 0; steps[i]; i++) {
    if (history->of[i])
      steps[i]->free_history (g_steal_pointer (&history->of[i]));
  }
}
