/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For a format that no kernel reads or writes: converts frames on the host,
 * from or to a format that stands in for it. */

#pragma once

#include "gstclframe.h"

/* The stand-in frames come from the allocator. */
GstClRepacker *gst_cl_repacker_new (
    const GstVideoInfo *info, GstVideoFormat stand_in, GstAllocator *allocator);
void gst_cl_repacker_free (GstClRepacker *repacker);

/* The info of the port's frames as the device has them. */
const GstVideoInfo *gst_cl_port_get_device_info (const GstClPort *port);

/* Unpack, divert and pack do nothing unless the frame's port has a repacker.
 * Before it is opened, an input gets a stand-in with its pixels, and an output
 * an empty one. Once the device has filled that, packing gives the output its
 * own buffer back. */
gboolean gst_cl_repacker_unpack (GstClFrame *input, GError **error);
gboolean gst_cl_repacker_divert (GstClFrame *output, GError **error);
gboolean gst_cl_repacker_pack (GstClFrame *output, GError **error);

/* gst_cl_frame_ensure_default_layout() for a format that is repacked. */
GstBuffer *gst_cl_repacker_ensure_default_layout (
    GstClRepacker *repacker, GstBuffer *buffer, GError **error);
