/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Device memory that a step keeps between frames. There are two: each job reads
 * the one that the job before wrote, and writes the other. */

#pragma once

#include "gstclbinding.h"
#include "gstclhistory.h"

typedef struct {
  GstMemory *previous, *next;
  gboolean is_used, is_wanted; /* by the latest frame */
} GstClState;

void gst_cl_state_clear (GstClState *state);

/* For observe. The state ends with a frame for which the settings do not want
 * it and which no job used it for. So it outlasts a dropped frame, and lasts as
 * long as an old plan stands in for settings that no longer want it. */
void gst_cl_state_observe (
    GstClState *state, const GstClArrival *arrival, gboolean is_wanted);

/* For begin_job: binds the two memories, which start as zeros. Returns whether
 * a job has written previous. */
gboolean gst_cl_bind_state (GstClScope *scope, const GstClBinding *previous,
    const GstClBinding *next, GstClState *state, const GstClLayout *layout);

/* The same where a step needs only one memory, which each job may read and
 * write. It is replaced by zeros unless it suits the layout and the device.
 * Returns whether it was kept. */
gboolean gst_cl_bind_memory (GstClScope *scope, const GstClBinding *binding,
    GstMemory **memory, const GstClLayout *layout);
