/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames between an element's sink pads and its source pad.
 *
 * The streaming thread gives a frame to an executor and returns. The source
 * pad's task pushes the results in order; it is not the executor's thread, so
 * that a camera gets its buffers back while a push blocks. A frame that stays
 * on the device is pushed as soon as it is enqueued. */

#pragma once

#include "engine/gstclexecutor.h"
#include "gstclstats.h"

typedef struct _GstClOutputQueue GstClOutputQueue;

GstClOutputQueue *gst_cl_output_queue_new (
    const GstClOwner *owner, GstClStats *stats);
void gst_cl_output_queue_free (GstClOutputQueue *self);

/* Starts or stops the task, along with the source pad. */
gboolean gst_cl_output_queue_set_active (
    GstClOutputQueue *self, gboolean active);

/* Gives each GstClDevice an executor. */
void gst_cl_output_queue_start (
    GstClOutputQueue *self, const GPtrArray *devices);
void gst_cl_output_queue_stop (GstClOutputQueue *self);
GstClExecutor *gst_cl_output_queue_get_executor (
    GstClOutputQueue *self, guint index);

/* From any thread: drops frames, and interrupts the streaming thread's waits
 * for room or for a build, unless it is finishing a frame itself. */
void gst_cl_output_queue_start_flush (GstClOutputQueue *self);
gboolean gst_cl_output_queue_is_flushing (GstClOutputQueue *self);

/* As in the queue element, once downstream has refused a frame, no more are
 * pushed until a flush. A new stream or segment also ends a refusal with EOS,
 * and a new link ends a refusal that came from the old link. From any
 * thread. */
void gst_cl_output_queue_note_new_segment (GstClOutputQueue *self);
void gst_cl_output_queue_note_new_link (GstClOutputQueue *self);

/* The functions below are for the streaming thread. */

void gst_cl_output_queue_stop_flush (GstClOutputQueue *self);

/* Waits until the push of the last frame has returned. Returns FALSE if a flush
 * interrupts. */
gboolean gst_cl_output_queue_drain (GstClOutputQueue *self);

/* Waits until the device that would finish a frame first can take one, and
 * gives its index. Not OK after a flush, a failure or a refusal. */
GstFlowReturn gst_cl_output_queue_wait_for_room (
    GstClOutputQueue *self, guint depth, guint *index);

/* What gst_cl_output_queue_wait_for_room() would return, without the wait. */
GstFlowReturn gst_cl_output_queue_get_result (GstClOutputQueue *self);

/* Takes a job whose frames are open. Returns the result of the latest push. */
GstFlowReturn gst_cl_output_queue_submit (
    GstClOutputQueue *self, GstClJob *job);

/* Starts a job that makes no frame. The caller keeps it, and must finish it. */
void gst_cl_output_queue_submit_ahead (GstClOutputQueue *self, GstClJob *job);

/* Pushes a buffer as it is, after the frames before it. */
GstFlowReturn gst_cl_output_queue_bypass (
    GstClOutputQueue *self, GstBuffer *buffer);

/* Lets the frames in flight out, then posts the error, unless one has been
 * posted since the last flush. */
GstFlowReturn gst_cl_output_queue_fail (
    GstClOutputQueue *self, const GError *error);

/* The result of the latest push, if upstream has not been given it. */
GstFlowReturn gst_cl_output_queue_take_unreported_result (
    GstClOutputQueue *self);

/* The work is about to change: frees device memory, and forgets speeds. */
void gst_cl_output_queue_reset_executors (GstClOutputQueue *self);
