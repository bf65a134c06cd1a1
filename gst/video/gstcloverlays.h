/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the rectangles of an overlay composition, such as subtitles, go when
 * the picture under them is cropped, turned and scaled. */

#pragma once

#include "gstclgeometry.h"

/* Where a rectangle of this buffer lies in the caps' picture. */
GstClBounds gst_cl_overlay_get_bounds (GstVideoOverlayRectangle *rectangle,
    GstBuffer *buffer, const GstVideoInfo *info);

/* Returns the place in the target for such bounds of a source of this size.
 * Subtitles stay readable there: a turn or a vertical flip leaves the bottom at
 * the bottom, and a crop moves them back into view. */
GstClBounds gst_cl_overlay_place (
    GstClBounds bounds, const GstClGeometry *geometry, gint width, gint height);

/* Moves the rectangles that the target has got from the source, by the source's
 * outer crop and then the geometry, which may be NULL. */
void gst_cl_overlays_move (GstBuffer *target, GstBuffer *source,
    const GstVideoInfo *source_info, const GstClGeometry *geometry);
