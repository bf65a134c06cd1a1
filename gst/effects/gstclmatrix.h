/* The weights of the "convolution" property. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CL_MATRIX_MAX_SIZE 31

typedef struct {
  guint width, height;
  gdouble weights[GST_CL_MATRIX_MAX_SIZE * GST_CL_MATRIX_MAX_SIZE];
} GstClMatrix;

/* Text without any weight gives TRUE and a NULL matrix. */
gboolean gst_cl_matrix_parse (
    const gchar *text, GstClMatrix **matrix, GError **error);

GstClMatrix *gst_cl_matrix_ref (GstClMatrix *matrix);
void gst_cl_matrix_unref (GstClMatrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClMatrix, gst_cl_matrix_unref)

/* The sum of the weights, or 1 where they cancel out. */
gdouble gst_cl_matrix_get_divisor (const GstClMatrix *matrix);

G_END_DECLS
