/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What steps remember of earlier frames. It outlasts plans, and ends when the
 * element stops. */

#pragma once

#include <gst/video/video.h>

#include "gstclsettings.h"

/* Of a frame whose stream does not tell. */
#define GST_CL_USUAL_DURATION (GST_SECOND / 25)

/* A frame that has come in, whether or not it will be filtered. */
typedef struct {
  GstBuffer *buffer;
  const GstVideoInfo *info;
  GstClockTime running_time; /* or none */
  gboolean has_new_caps, follows_flush;
} GstClArrival;

/* The buffer's duration, or else that of the caps' rate, or else a usual one.
 */
GstClockTime gst_cl_arrival_get_duration (const GstClArrival *arrival);

/* It starts as zeros. */
typedef struct {
  const GstClStep *const *steps;
  gpointer of[GST_CL_MAX_STEPS];
} GstClHistory;

void gst_cl_history_observe (GstClHistory *history,
    const GstClSettings *settings, const GstClArrival *arrival);
void gst_cl_history_clear (GstClHistory *history);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClHistory, gst_cl_history_clear)
