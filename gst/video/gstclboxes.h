/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The boxes on a buffer: region metas, object detections, and the extra boxes
 * of its origin. They count the pixels of the whole buffer, of which a crop
 * meta may select the caps' picture. */

#pragma once

#include "gstcldetections.h"
#include "gstclorigin.h"

/* Reads a property's list of labels, as the bytes of a GQuark. Never fails. */
GBytes *gst_cl_boxes_parse_labels (
    const gchar *text, gchar **warning, GError **error);

/* Returns the GstClBoxes whose label is in a list split by commas, in the
 * pixels of the caps' picture. Letter case makes no difference, and "*" is any.
 */
GArray *gst_cl_boxes_find (
    GstBuffer *buffer, const GstVideoInfo *info, GQuark labels);

/* Adds the source's region metas to a writable target, mapped, unless nothing
 * of one is left. Any box that is warped or loses a part goes into the target's
 * origin whole, since the next frame's crop may show that part. */
void gst_cl_boxes_move (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info,
    const GstClMapping *mapping);

/* From the pixels of another stream's frame to a target's, and to its original.
 */
typedef struct {
  GstClMapping to_target, to_original;
  gboolean has_same_original; /* so extra boxes can be taken as they are */
} GstClRoute;

/* Returns gst_cl_origin_trace() as a mapping, which the origin must outlive. */
GstClMapping gst_cl_boxes_trace_origin (const GstClOrigin *origin);

/* Like gst_cl_boxes_move(), for a source of another stream. */
void gst_cl_boxes_add_regions (GstBuffer *target,
    const GstVideoInfo *target_info, GstBuffer *source,
    const GstVideoInfo *source_info, const GstClRoute *route);

/* Adds all of the source's boxes, as doubtful ones, to the target's origin. */
void gst_cl_boxes_add_doubtful (GstBuffer *target,
    const GstVideoInfo *target_info, GstBuffer *source,
    const GstVideoInfo *source_info, const GstClRoute *route);
