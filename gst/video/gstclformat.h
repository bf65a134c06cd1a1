/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the formats of GStreamer store their samples. kernels/lib/image.h defines
 * the description, GstClFormat, by which all kernels read and write. */

#pragma once

#include <gst/video/video.h>

#include "lib/image.h"

#define GST_CL_DEVICE_FORMATS                                                \
  "NV12, I420, YV12, NV21, NV16, Y41B, Y42B, Y444, YUY2, UYVY, YVYU, AYUV, " \
  "RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, RGB, BGR, "               \
  "P010_10LE, I420_10LE, I422_10LE, Y444_10LE, I420_12LE, RGBA64_LE, "       \
  "GRAY8, GRAY16_LE, "                                                       \
  "A420, A444_10LE, NV24, NV61, VUYA, Y210, I422_12LE, Y444_12LE, "          \
  "Y444_16LE, P012_LE, P016_LE, GBR, GBRA, GBR_10LE, GBR_12LE, RGBP, BGRP, " \
  "ARGB64, GRAY16_BE, AYUV64, v210, Y410, BGR10A2_LE, RGB10A2_LE, RGB16"

/* v210 stores its pixels in groups. */
#define GST_CL_V210_PIXELS 6
#define GST_CL_V210_BYTES 16

/* The samples' positions are right only if finfo is a device format. */
void gst_cl_format_init (GstClFormat *format, const GstVideoFormatInfo *finfo);

/* Gives each sample 16 bits, and keeps their planes and their order. */
void gst_cl_format_widen (GstClFormat *format);

/* A unit is the shortest stretch of a plane that has all of the plane's
 * components, such as YUY2's four samples. per_unit counts the samples that a
 * component has in each unit, and before counts all samples ahead of its
 * first. */
gint gst_cl_format_count_per_unit (const GstClFormat *format, guint component);
gint gst_cl_format_count_before (const GstClFormat *format, guint component);

/* The bytes that so many of the component's samples span in their plane. */
gsize gst_cl_format_count_bytes (
    const GstClFormat *format, guint component, gint samples);

static inline gboolean
gst_cl_format_has (const GstClFormat *format, guint component)
{
  return format->components[component].n_bits > 0;
}

static inline gboolean
gst_cl_format_is_yuv (const GstClFormat *format)
{
  return !format->is_rgb && gst_cl_format_has (format, 1);
}

/* From pixels to the component's samples, along x (0) or y (1). */
static inline gint
gst_cl_format_get_shift (const GstClFormat *format, guint component, guint axis)
{
  if (component == 0 || component == GST_CL_ALPHA)
    return 0;
  return axis ? format->y_shift : format->x_shift;
}

/* Y410 lacks GStreamer's flag for alpha. */
static inline gboolean
gst_cl_has_alpha (const GstVideoFormatInfo *finfo)
{
  return finfo->n_components == 4;
}

gboolean gst_cl_is_device_format (const GstVideoFormatInfo *finfo);

/* The smallest of the device's formats that holds all of this one, which is the
 * format itself if it is one of them. */
const GstVideoFormatInfo *gst_cl_find_stand_in (
    const GstVideoFormatInfo *finfo);
