/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that crops, turns, scales, converts and tone-maps. */

#pragma once

#include "video/gstclgeometry.h"
#include "video/gstclpeaks.h"
#include "plan/gstclstep.h"

/* The step's numbers. */
enum {
  GST_CL_CONVERT_METHOD,
  GST_CL_CONVERT_ADD_BORDERS,
  GST_CL_CONVERT_BORDER_COLOR,
  GST_CL_CONVERT_CROP_LEFT,
  GST_CL_CONVERT_CROP_RIGHT,
  GST_CL_CONVERT_CROP_TOP,
  GST_CL_CONVERT_CROP_BOTTOM,
  GST_CL_CONVERT_DITHER,
  GST_CL_CONVERT_SOURCE_PEAK,
  GST_CL_CONVERT_SDR_WHITE,
  GST_CL_CONVERT_DIRECTION,
  GST_CL_CONVERT_TONE_CURVE,
};

typedef enum {
  /* The step only copies frames for an overlay, and this frame has none. */
  GST_CL_CONVERT_IDLE,
  GST_CL_CONVERT_WANTED,
  /* No frame may skip the step: it crops, or the tag already says upright. */
  GST_CL_CONVERT_URGENT,
} GstClConvertNeed;

/* The step's data, which its element makes of the caps, the tags and the
 * numbers. Without the data, the step is off. */
typedef struct {
  GstClGeometry geometry;
  GstClPeaks peaks;
  gboolean keeps_alpha; /* the input and the output both have alpha */
  GstClConvertNeed need;
} GstClConversion;

extern const GstClStep gst_cl_convert_step;
