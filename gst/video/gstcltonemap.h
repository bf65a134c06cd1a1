/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's side of kernels/lib/tonemap.cl. */

#pragma once

#include "gstclpeaks.h"
#include "lib/tonemap.h"

/* In nits: where SDR's white lies in HDR, and the most that PQ can say. */
#define GST_CL_REFERENCE_WHITE 203
#define GST_CL_PQ_PEAK 10000

/* An HDR display's light is a scene's light to this power. */
#define GST_CL_SYSTEM_GAMMA 1.2

typedef enum {
  GST_CL_TONE_REINHARD,
  GST_CL_TONE_BT2390,
  GST_CL_TONE_CLIP,
} GstClToneCurve;

/* In nits. The user's peak counts before those of the caps, which only PQ has.
 * A peak that is below white counts as unknown. */
typedef struct {
  gdouble white, peak;
  GstClPeaks of_caps;
  GstClToneCurve curve;
} GstClToneMapping;

void gst_cl_tone_map_init (GstClToneMap *map, const GstVideoColorimetry *source,
    const GstVideoColorimetry *target, const GstClToneMapping *mapping);

/* The GST_CL_CURVE_ kind that reads or writes one side of a conversion. */
gint gst_cl_get_curve_kind (
    const GstVideoColorimetry *own, const GstVideoColorimetry *other);

/* The R'G'B' that shows a user's 0xAARRGGBB colour on a frame. */
void gst_cl_get_frame_colour (
    guint32 argb, const GstVideoColorimetry *frame, gdouble *rgb);
