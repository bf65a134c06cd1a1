/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames that wait for their own motion, and for that of those after them.
 */

#pragma once

#include "steps/motion/gstclcamerapath.h"
#include "video/gstclpicture.h"

typedef struct {
  GstClPicture *picture;
  gdouble seconds; /* since the frame before */
  GQueue events;   /* that follow it */
} GstClHeldFrame;

void gst_cl_held_frame_free (GstClHeldFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClHeldFrame, gst_cl_held_frame_free)

/* It starts as zeros. */
typedef struct {
  GQueue frames;      /* of GstClHeldFrame */
  guint n_unmeasured; /* of those, the last ones */
  GstClCameraPath path;

  /*< private >*/
  GstClMoveFinder finder;
  GstClockTime last_time;
} GstClStabilizer;

/* Drops the frames, and starts afresh. */
void gst_cl_stabilizer_clear (GstClStabilizer *stabilizer);

/* Takes the picture, whose move is yet to be found. */
void gst_cl_stabilizer_add (GstClStabilizer *stabilizer, GstClPicture *picture);

/* For the oldest of those. The report is the motion step's, or NULL. */
void gst_cl_stabilizer_find_move (
    GstClStabilizer *stabilizer, GBytes *report, const GstClLensView *view);

/* Takes the event if there is a frame for it to follow. */
gboolean gst_cl_stabilizer_hold_event (
    GstClStabilizer *stabilizer, GstEvent *event);

/* Returns the oldest frame, which must have its move, and advances the path to
 * it. */
GstClHeldFrame *gst_cl_stabilizer_pop (GstClStabilizer *stabilizer,
    const GstClStepSettings *settings, const GstClLensView *view);
