/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a frame's codes mean, and how light goes from one frame to another. */

#pragma once

#include <gst/video/video.h>

typedef struct {
  gdouble zero[4], span[4], kr, kb;
  gboolean is_rgb, is_yuv, is_pq, is_hlg, is_wide;
  GstVideoTransferFunction transfer;
} Coding;

Coding get_coding (const GstVideoInfo *info);

/* Between normalised components and R'G'B'. */
void to_rgb (const Coding *coding, gdouble *v);
void from_rgb (const Coding *coding, gdouble *v);

gboolean has_other_light (const Coding *from, const Coding *to);

enum { CURVE_REINHARD, CURVE_BT2390, CURVE_CLIP };

/* An HDR source's peak and SDR's white are in nits. */
typedef struct {
  gdouble peak, white;
  gint curve;
} Tone;

/* Of R'G'B'. */
void map_light (const Coding *from, const Coding *to, Tone tone, gdouble *v);

/* Makes a user's R'G'B' colour into the frame's. */
void show_colour (const Coding *frame, gdouble *v);
