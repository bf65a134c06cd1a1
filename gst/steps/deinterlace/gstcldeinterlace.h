/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that makes a frame of a field. Its job has an input for each of the
 * fields that kernels/steps/deinterlace/fields.h lists. */

#pragma once

#include "plan/gstclstep.h"
#include "steps/deinterlace/fields.h"

enum {
  GST_CL_DEINTERLACE_MODE,
  GST_CL_DEINTERLACE_FIELDS,
  GST_CL_DEINTERLACE_TFF,
  GST_CL_DEINTERLACE_METHOD,
};

/* The first three have the values of deinterlace's properties. */
typedef enum {
  GST_CL_MODE_AUTO,
  GST_CL_MODE_INTERLACED,
  GST_CL_MODE_DISABLED,
  GST_CL_MODE_AUTO_STRICT,
} GstClDeinterlaceMode;

typedef enum {
  GST_CL_FIELDS_ALL,
  GST_CL_FIELDS_TOP,
  GST_CL_FIELDS_BOTTOM,
  GST_CL_FIELDS_AUTO,
} GstClDeinterlaceFields;

typedef enum {
  GST_CL_ORDER_AUTO,
  GST_CL_ORDER_TOP_FIRST,
  GST_CL_ORDER_BOTTOM_FIRST,
} GstClDeinterlaceOrder;

typedef enum {
  GST_CL_METHOD_AUTO,
  GST_CL_METHOD_BWDIF,
  GST_CL_METHOD_LINEAR,
} GstClDeinterlaceMethod;

/* The step's data, which tells of the job at hand. Without any, it is off. */
typedef struct {
  gboolean is_field; /* or else the first input passes as it is */
  gboolean is_bottom;
  guint number; /* of the field, up to GST_CL_CADENCE_PERIOD */
  gboolean has_previous, has_next; /* or else those inputs only stand in */
} GstClFieldJob;

extern const GstClStep gst_cl_deinterlace_step;
