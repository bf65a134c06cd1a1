/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The taps that take one axis from a grid of samples to another. */

#pragma once

#include <glib.h>

typedef enum {
  GST_CL_METHOD_NEAREST,
  GST_CL_METHOD_BILINEAR,
  GST_CL_METHOD_BILINEAR2,
  GST_CL_METHOD_CATROM,
  GST_CL_METHOD_MITCHELL,
  GST_CL_METHOD_LANCZOS,
  GST_CL_METHOD_4_TAP,
  GST_CL_METHOD_SINC,
  GST_CL_METHOD_HERMITE,
  GST_CL_METHOD_SPLINE,
} GstClMethod;

/* Result i lies at source sample origin + i * increment. */
typedef struct {
  GstClMethod method;
  gint count;
  gdouble origin, increment;
  gint first, last; /* beyond these, the edge repeats */
  gint n_fields;    /* with 2, even results take only even samples */
} GstClResampler;

/* The most taps that a result has; they are n_fields samples apart. */
gint gst_cl_resampler_count_taps (const GstClResampler *resampler);

/* Gives each result's first sample, and its weights in a run of pitch zeros. */
void gst_cl_resampler_fill (const GstClResampler *resampler, gint32 *starts,
    gfloat *weights, gint pitch);
