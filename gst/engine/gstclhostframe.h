/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the planes of a frame lie in host memory. */

#pragma once

#include "video/gstclimage.h"

typedef struct {
  guint8 *data;
  gint stride;
  gconstpointer block; /* the same for planes in one block of memory */
} GstClHostPlane;

typedef struct {
  GstClLayout layout; /* for the size of each plane */
  GstClHostPlane planes[GST_CL_MAX_PLANES];

  /* A crop of packed 4:2:2 may start at an odd pixel. A copy then moves
   * n_shifted_luma samples of each row, the first of which is at
   * first_luma_byte, one pixel to the left. */
  guint n_shifted_luma, first_luma_byte;
} GstClHostFrame;

/* A run of memory that holds one or more whole planes. */
typedef struct {
  guint8 *data;
  gsize size;
} GstClSpan;

void gst_cl_host_frame_init (
    GstClHostFrame *frame, const GstClLayout *layout, guint8 *data);

GstClSpan gst_cl_host_frame_get_plane_span (
    const GstClHostFrame *frame, guint plane);

/* Covers the planes with as few spans as possible, joining planes of one block
 * and those at most slack bytes apart. Returns how many spans, and in
 * span_of_plane which holds each plane. */
guint gst_cl_host_frame_get_spans (const GstClHostFrame *frame, gsize slack,
    GstClSpan *spans, guint *span_of_plane);

/* Whether the samples lie where kernels expect them: none shifted, and each on
 * a multiple of its size. A copy puts that right. */
gboolean gst_cl_host_frame_is_aligned (const GstClHostFrame *frame);

/* Copies the samples, on several threads if there are many. */
void gst_cl_host_frame_copy (
    const GstClHostFrame *target, const GstClHostFrame *source);
