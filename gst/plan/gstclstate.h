/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Device memory that a step keeps between frames. There are two: each job reads
 * the one that the job before wrote, and writes the other. */

#pragma once

#include "gstclpass.h"

typedef struct {
  GstMemory *previous, *next;
  gboolean is_used, is_wanted; /* by the latest frame */
} GstClState;

void gst_cl_state_clear (GstClState *state);

/* For observe. State ends with a frame that neither wants nor uses it: a
 * dropped frame only wants it, and a plan that is being replaced only uses it.
 */
void gst_cl_state_observe (
    GstClState *state, const GstClArrival *arrival, gboolean is_wanted);

/* For begin_job: sets the pass's previous and next resources, which start as
 * zeros. state is NULL in a trial. Returns whether a job has written previous.
 */
gboolean gst_cl_pass_use_state (
    GstClPass *pass, GstClState *state, const GstClLayout *layout);

/* For begin_job, where a step needs only one memory, which each job may read
 * and write. Returns its resource. memory is NULL in a trial, and else is
 * replaced by zeros unless it suits the layout and the device; is_kept tells
 * which. */
guint gst_cl_pass_use_memory (GstClPass *pass, GstMemory **memory,
    const GstClLayout *layout, gboolean *is_kept);
