/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The boxes of earlier frames that still count, in bounded memory. They are
 * kept where they lie in the frames' original, so they follow a crop or a turn.
 * Past the bound, the oldest become squares of a coarse grid, which covers no
 * less. */

#pragma once

#include "video/gstclboxes.h"
#include "plan/gstclhistory.h"

typedef struct _GstClHeldBoxes GstClHeldBoxes;

GstClHeldBoxes *gst_cl_held_boxes_new (void);
void gst_cl_held_boxes_free (GstClHeldBoxes *held);

/* Moves on to a frame, and takes its GstClBoxes. */
void gst_cl_held_boxes_advance (GstClHeldBoxes *held,
    const GstClArrival *arrival, GArray *boxes, GstClockTime hold,
    gdouble margin, gboolean are_ellipses);

/* Whether some boxes are from a picture of another shape, and so could be
 * anywhere. */
gboolean gst_cl_held_boxes_are_lost (const GstClHeldBoxes *held);

/* Appends the boxes of earlier frames; the squares have their margin
 * already. */
void gst_cl_held_boxes_list (
    const GstClHeldBoxes *held, GArray *boxes, GArray *squares);
