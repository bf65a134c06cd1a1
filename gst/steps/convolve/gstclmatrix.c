/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatrix.h"

#include <math.h>
#include <string.h>

#define MAX_SIZE GST_CL_MATRIX_MAX_SIZE
#define WEIGHT_SEPARATORS " \t,"
#define ROW_SEPARATORS ";\r\n"
#define MAX_QUOTED_BYTES 24

G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "Bad convolution: %s", cause);
  return FALSE;
}

/* Appends one row's weights, and leaves text at the row's end. */
static gboolean
read_row (GstClMatrix *matrix, const gchar **text, guint *count, GError **error)
{
  for (;;) {
    *text += strspn (*text, WEIGHT_SEPARATORS);

    gsize length = strcspn (*text, WEIGHT_SEPARATORS ROW_SEPARATORS);
    gchar *end;

    if (length == 0)
      return TRUE;
    if (*count == G_N_ELEMENTS (matrix->weights))
      return refuse (error, "it is larger than %dx%d", MAX_SIZE, MAX_SIZE);

    gdouble weight = g_ascii_strtod (*text, &end);

    if (end != *text + length || !isfinite (weight)) {
      g_autofree gchar *word =
          g_utf8_make_valid (*text, (gssize) MIN (length, MAX_QUOTED_BYTES));

      return refuse (error, "\"%s\" in row %u is not a finite number", word,
          matrix->height + 1);
    }
    matrix->weights[(*count)++] = weight;
    *text = end;
  }
}

static gboolean
read_rows (GstClMatrix *matrix, const gchar *text, GError **error)
{
  guint count = 0;

  while (*text) {
    guint before = count;

    if (!read_row (matrix, &text, &count, error))
      return FALSE;
    text += strspn (text, ROW_SEPARATORS);
    if (count == before)
      continue;

    if (matrix->height++ == 0)
      matrix->width = count;
    else if (count - before != matrix->width)
      return refuse (error, "row %u has %u weights, but row 1 has %u",
          matrix->height, count - before, matrix->width);
  }
  return TRUE;
}

static gboolean
fold_into_square (GstClMatrix *matrix, GError **error)
{
  guint side = (guint) lround (sqrt (matrix->width));

  if (side * side != matrix->width || side % 2 == 0)
    return refuse (error,
        "%u weights are not an odd square (9, 25, 49...); "
        "end each row with \";\" for another shape",
        matrix->width);
  matrix->width = matrix->height = side;
  return TRUE;
}

gboolean
gst_cl_matrix_parse (const gchar *text, GstClMatrix **matrix, GError **error)
{
  g_autoptr (GstClMatrix) self = g_new0 (GstClMatrix, 1);

  *matrix = NULL;
  if (!read_rows (self, text, error))
    return FALSE;
  if (self->height == 0)
    return TRUE;
  if (self->height == 1 && !strchr (text, ';') &&
      !fold_into_square (self, error))
    return FALSE;

  if (self->width > MAX_SIZE || self->height > MAX_SIZE)
    return refuse (error, "%ux%u is larger than %dx%d", self->width,
        self->height, MAX_SIZE, MAX_SIZE);
  if (self->width % 2 == 0 || self->height % 2 == 0)
    return refuse (error, "it is %ux%u, but both sizes must be odd",
        self->width, self->height);

  *matrix = g_steal_pointer (&self);
  return TRUE;
}

gdouble
gst_cl_matrix_get_divisor (const GstClMatrix *matrix)
{
  gdouble sum = 0, absolute_sum = 0;

  for (guint i = 0; i < matrix->width * matrix->height; i++) {
    sum += matrix->weights[i];
    absolute_sum += fabs (matrix->weights[i]);
  }
  return fabs (sum) > absolute_sum * 1e-6 ? sum : 1;
}
