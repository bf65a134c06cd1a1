/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The object detections in a GstAnalyticsRelationMeta, from GStreamer 1.24 on.
 * A build without the analytics library can only tell that the meta is there.
 */

#pragma once

#include "gstclbox.h"

gboolean gst_cl_is_relation_meta (const GstMeta *meta);

/* Whether the buffer may have detections that this build cannot read. */
gboolean gst_cl_detections_are_unreadable (GstBuffer *buffer);

/* A turned detection counts as the box around it. */
void gst_cl_detections_for_each (
    GstBuffer *buffer, GstClBoxFunc func, gpointer data);

/* For a target that has a copy of the source's meta: puts each detection where
 * the mapping takes it. One with nothing left cannot be removed, so it gets no
 * size. */
void gst_cl_detections_move (
    GstBuffer *target, GstBuffer *source, const GstClMapping *mapping);

/* Adds the source's detections, mapped, to any that the target has. */
void gst_cl_detections_add (
    GstBuffer *target, GstBuffer *source, const GstClMapping *mapping);
