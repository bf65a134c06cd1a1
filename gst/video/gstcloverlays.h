/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the rectangles of an overlay composition, such as subtitles, go when
 * the picture under them is cropped, turned and scaled. */

#pragma once

#include "gstclgeometry.h"

/* Returns the rectangle's place in the target. It stays upright and readable:
 * a turn or a vertical flip leaves the bottom at the bottom, and a crop moves
 * it back into view. The source has this size. */
GstClBounds gst_cl_overlay_place (GstVideoOverlayRectangle *rectangle,
    const GstClGeometry *geometry, gint width, gint height);

/* Puts all rectangles of a writable buffer in those places. */
void gst_cl_overlays_move (GstBuffer *buffer, const GstClGeometry *geometry,
    const GstVideoInfo *source);
