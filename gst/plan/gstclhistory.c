/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclhistory.h"

#include "gstclstep.h"

GstClockTime
gst_cl_arrival_get_duration (const GstClArrival *arrival)
{
  const GstVideoInfo *info = arrival->info;

  if (GST_BUFFER_DURATION_IS_VALID (arrival->buffer))
    return GST_BUFFER_DURATION (arrival->buffer);
  return info->fps_n > 0 ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d,
                               GST_VIDEO_INFO_FIELD_RATE_N (info))
                         : GST_CL_USUAL_DURATION;
}

void
gst_cl_history_observe (GstClHistory *history, const GstClSettings *settings,
    const GstClArrival *arrival)
{
  history->steps = settings->steps;
  for (guint i = 0; settings->steps[i]; i++) {
    const GstClStep *step = settings->steps[i];

    if (!history->of[i])
      history->of[i] = g_malloc0 (step->history_size);
    if (step->observe)
      step->observe (history->of[i], &settings->of[i], arrival);
  }
}

void
gst_cl_history_clear (GstClHistory *history)
{
  for (guint i = 0; i < GST_CL_MAX_STEPS; i++) {
    if (history->of[i] && history->steps[i]->clear_history)
      history->steps[i]->clear_history (history->of[i]);
    g_clear_pointer (&history->of[i], g_free);
  }
}
