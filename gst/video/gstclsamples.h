/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a format's samples lie. */

#pragma once

#include <gst/video/video.h>

/* Y410 lacks the flag for it. */
static inline gboolean
gst_cl_has_alpha (const GstVideoFormatInfo *finfo)
{
  return finfo->n_components == 4;
}

static inline gboolean
gst_cl_is_big_endian (const GstVideoFormatInfo *finfo)
{
  return finfo->format == GST_VIDEO_FORMAT_GRAY16_BE;
}

/* Within the bytes from one of the component's samples to the next. */
guint gst_cl_get_first_bit (const GstVideoFormatInfo *finfo, guint c);

/* For kernels/samples.cl; side is "SOURCE" or "TARGET". */
void gst_cl_samples_define (
    const GstVideoFormatInfo *finfo, const gchar *side, GString *source);
