/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A video format in the kernels' terms; kernels/format.cl explains layers,
 * units and slots. All of it comes from GstVideoFormatInfo. */

#pragma once

#include "engine/gstclhostframe.h"
#include "pass.h"

#define GST_CL_FILTER_FORMATS                                                \
  "NV12, I420, YV12, NV21, NV16, Y41B, Y42B, Y444, YUY2, UYVY, YVYU, AYUV, " \
  "RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, RGB, BGR, "               \
  "P010_10LE, I420_10LE, I422_10LE, Y444_10LE, I420_12LE, RGBA64_LE, "       \
  "GRAY8, GRAY16_LE, "                                                       \
  "A420, A444_10LE, NV24, NV61, VUYA, Y210, I422_12LE, Y444_12LE, "          \
  "Y444_16LE, P012_LE, P016_LE, GBR, GBRA, GBR_10LE, GBR_12LE, RGBP, BGRP, " \
  "ARGB64, GRAY16_BE"

/* With those that only kernels/samples.cl and kernels/second.cl read. */
#define GST_CL_DEVICE_FORMATS \
  GST_CL_FILTER_FORMATS ", AYUV64, v210, Y410, BGR10A2_LE, RGB10A2_LE, RGB16"

typedef struct {
  guint n_slots, n_planes;
  guint components[4]; /* in each slot */
} GstClLayer;

typedef struct {
  GstVideoInfo info;
  guint depth, shift; /* of a sample within its byte or bytes */
  guint n_layers;
  GstClLayer layers[2];
  GstClColourParams colour;
} GstClFormat;

void gst_cl_format_init (GstClFormat *format, const GstVideoInfo *info);

gboolean gst_cl_is_device_format (const GstVideoFormatInfo *finfo);

/* The smallest of the device's formats that holds all of this one, which is the
 * format itself if it is one of them. */
const GstVideoFormatInfo *gst_cl_find_stand_in (
    const GstVideoFormatInfo *finfo);

/* All the pixels of a buffer. */
static inline GstVideoRectangle
gst_cl_get_whole_area (const GstVideoInfo *info)
{
  return (GstVideoRectangle){ 0, 0, info->width,
    GST_VIDEO_INFO_FIELD_HEIGHT (info) };
}

static inline gboolean
gst_cl_format_has_block_alpha (const GstClFormat *format)
{
  return format->layers[1].n_slots == 3;
}

static inline guint
gst_cl_format_get_layer (const GstClFormat *format, guint component)
{
  return format->n_layers > 1 && component != 0 && component != GST_CL_ALPHA;
}

/* The index of the component's subsampling in GstVideoFormatInfo. */
static inline guint
gst_cl_get_grid (guint component)
{
  return component == GST_CL_BLOCK_ALPHA ? 1 : component;
}

/* How many samples of the component one unit of the layer holds. */
guint gst_cl_layer_count (const GstClLayer *layer, guint component);

/* Appends the format's #defines. A side that is not the frame itself is a
 * picture between passes. */
void gst_cl_format_define (const GstClFormat *format, gboolean reads_frame,
    gboolean writes_frame, GString *source);
