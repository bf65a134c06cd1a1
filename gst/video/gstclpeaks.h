/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How bright the caps say that an HDR stream gets. */

#pragma once

#include <gst/video/video.h>

/* In nits; 0 if the caps do not say. */
typedef struct {
  gint content, display;
} GstClPeaks;

static inline GstClPeaks
gst_cl_peaks_from_caps (const GstCaps *caps)
{
  GstVideoMasteringDisplayInfo display;
  GstVideoContentLightLevel content;
  GstClPeaks peaks = { 0 };

  if (gst_video_content_light_level_from_caps (&content, caps))
    peaks.content = content.max_content_light_level;
  if (gst_video_mastering_display_info_from_caps (&display, caps))
    peaks.display = (gint) (display.max_display_mastering_luminance / 10000);
  return peaks;
}
