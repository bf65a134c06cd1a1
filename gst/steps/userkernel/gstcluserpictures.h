/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a user's kernel can read besides its input: the input of a frame ago,
 * and the second picture. */

#pragma once

#include "lib/view.h"
#include "plan/gstclplan.h"
#include "plan/gstclstate.h"

/* The step's values. age is that of the second picture, in seconds. */
GST_CL_DEFINE_VALUES (GstClUserValues, GstClView view; float age;);

/* The step's history. */
typedef struct {
  GstClState previous[2]; /* the second is for single bottom fields */
  /* The second picture in the frame's light, or NULL, and which one it is. */
  GstMemory *converted;
  guint32 converted_id;
} GstClUserHistory;

void gst_cl_user_history_observe (GstClUserHistory *history,
    const GstClArrival *arrival, gboolean wants_previous);
void gst_cl_user_history_clear (gpointer history);

void gst_cl_previous_set_up (GstClPassStep *step);
void gst_cl_previous_begin_job (GstClPassStep *step);

void gst_cl_second_set_up (GstClPassStep *step);
void gst_cl_second_begin_job (GstClPassStep *step);
