/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A libFuzzer target for the reader of the "convolution" property. */

#include "steps/convolve/gstclmatrix.h"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autofree gchar *text = g_strndup ((const gchar *) data, size);
  g_autoptr (GstClMatrix) matrix = NULL;
  g_autoptr (GError) error = NULL;

  if (!gst_cl_matrix_parse (text, &matrix, &error)) {
    g_assert (g_utf8_validate (error->message, -1, NULL));
  } else if (matrix) {
    g_assert (matrix->width * matrix->height % 2 == 1);
    g_assert (MAX (matrix->width, matrix->height) <= GST_CL_MATRIX_MAX_SIZE);
    g_assert (gst_cl_matrix_get_divisor (matrix) != 0);
  }
  return 0;
}
