/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a step that works on neighbours has the unit loop filter them. */

#pragma once

#include "gstclpass.h"

/* The share of a Gaussian that can be cut off with the result still within a
 * code at 8 bits, and 1/500 at 10, whatever the picture. */
#define GST_CL_GAUSSIAN_TOLERANCE 7e-4

/* For set_up. filter is a GST_CL_FILTER_ of kernels/lib/pass.h. The masks have
 * one bit for each component that is filtered, in YUV and in RGB. */
void gst_cl_pass_set_filter (
    GstClPass *pass, guint filter, guint yuv_mask, guint rgb_mask);

/* Also filters the alpha of each layer that is filtered. */
void gst_cl_pass_filter_alpha (GstClPass *pass);

static inline gboolean
gst_cl_pass_filters (const GstClPass *pass, guint component)
{
  return (pass->filtered_components >> component) & 1;
}

/* For set_values. Sets the taps of each filtered component. */
void gst_cl_pass_set_taps (GstClPass *pass, GstClTaps across, GstClTaps down);

/* Appends 2 * radius + 1 weights, between GST_CL_WEIGHT_PADDING zeros. */
GstClTaps gst_cl_pass_add_weights (
    GstClPass *pass, const gdouble *weights, gint radius, gdouble divisor);

/* A Gaussian of at most sigma 8, cut where no more than tolerance is lost. */
GstClTaps gst_cl_pass_add_gaussian (
    GstClPass *pass, gdouble sigma, gdouble tolerance);
