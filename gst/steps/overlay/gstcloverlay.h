/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that blends the input's overlay compositions into the output of the
 * convert step. Its data is a GstClOverlayKind, and without that it is off. */

#pragma once

#include "plan/gstclstep.h"

typedef enum {
  GST_CL_OVERLAY_SUBTITLES, /* which stay upright and in view */
  GST_CL_OVERLAY_DRAWING,   /* which is cropped and turned with the picture */
} GstClOverlayKind;

extern const GstClStep gst_cl_overlay_step;
