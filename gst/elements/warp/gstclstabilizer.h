/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames whose motion has been measured, and which wait for those after
 * them. */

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
  GQueue frames; /* of GstClHeldFrame */
  GstClCameraPath path;

  /*< private >*/
  GstClMoveFinder finder;
  GstClockTime last_time;
} GstClStabilizer;

/* Drops the frames, and starts afresh. */
void gst_cl_stabilizer_clear (GstClStabilizer *stabilizer);

/* Takes the picture. The report is the motion step's, or NULL. */
void gst_cl_stabilizer_add (GstClStabilizer *stabilizer, GstClPicture *picture,
    GBytes *report, const GstClLensView *view);

/* Takes the event if there is a frame for it to follow. */
gboolean gst_cl_stabilizer_hold_event (
    GstClStabilizer *stabilizer, GstEvent *event);

/* Returns the oldest frame, and advances the path to it. */
GstClHeldFrame *gst_cl_stabilizer_pop (GstClStabilizer *stabilizer,
    const GstClStepSettings *settings, const GstClLensView *view);
