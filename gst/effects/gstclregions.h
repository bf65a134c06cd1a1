/* The parts of a frame that the filter changes. */

#pragma once

#include <gst/video/video.h>

#include "gstclsettings.h"

G_BEGIN_DECLS

/* Returns GstVideoRectangles of whole chroma blocks within the frame, none
 * empty. They may overlap. */
GArray *gst_cl_regions_find (const GstClSettings *settings,
    const GstVideoInfo *info, gboolean has_two_fields, GstBuffer *buffer);

/* Returns windows to filter as pictures of their own, and in window_of which
 * one holds each region and reach pixels around it. */
GArray *gst_cl_regions_group (const GArray *regions, const GstVideoInfo *info,
    gint reach, guint *window_of);

G_END_DECLS
