/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For a format that no kernel reads or writes: converts frames on the host,
 * from or to a format that stands in for it. */

#pragma once

#include "gstclframe.h"

/* The stand-in frames come from the allocator. */
GstClRepacker *gst_cl_repacker_new (
    const GstVideoInfo *info, GstVideoFormat stand_in, GstAllocator *allocator);
void gst_cl_repacker_free (GstClRepacker *repacker);

const GstVideoInfo *gst_cl_repacker_get_stand_in (
    const GstClRepacker *repacker);

/* Both give a frame that is not open yet a stand-in for its buffer. An input's
 * has its pixels. An output gets its own buffer back from
 * gst_cl_repacker_pack().
 */
gboolean gst_cl_repacker_unpack (
    GstClRepacker *repacker, GstClFrame *input, GError **error);
gboolean gst_cl_repacker_divert (
    GstClRepacker *repacker, GstClFrame *output, GError **error);

/* Fills a diverted output from its finished stand-in; else does nothing. */
gboolean gst_cl_repacker_pack (GstClFrame *output, GError **error);

/* gst_cl_frame_ensure_default_layout() for such a format. */
GstBuffer *gst_cl_repacker_ensure_default_layout (
    GstClRepacker *repacker, GstBuffer *buffer, GError **error);
