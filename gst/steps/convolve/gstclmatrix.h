/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The weights of the "convolution" property. */

#pragma once

#include <gst/gst.h>

#define GST_CL_MATRIX_MAX_SIZE 31

typedef struct {
  guint width, height;
  gdouble weights[GST_CL_MATRIX_MAX_SIZE * GST_CL_MATRIX_MAX_SIZE];
} GstClMatrix;

/* Text without any weight gives TRUE and a NULL matrix. */
gboolean gst_cl_matrix_parse (
    const gchar *text, GstClMatrix **matrix, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClMatrix, g_free)

/* The sum of the weights, or 1 where they cancel out. */
gdouble gst_cl_matrix_get_divisor (const GstClMatrix *matrix);
