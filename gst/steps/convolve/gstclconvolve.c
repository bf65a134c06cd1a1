/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A convolution with the user's weights. */

#include "gstclmatrix.h"
#include "plan/gstclplan.h"

enum { DIVISOR, BIAS };

static const GstClProperty properties[] = {
  { "convolution-divisor", "Convolution divisor",
      "Divides the weights: 0 means their sum, or 1 if that is 0", -G_MAXDOUBLE,
      G_MAXDOUBLE, 0 },
  { "convolution-bias", "Convolution bias",
      "Added to luma, or to red, green and blue, as a share of white: 0.5 "
      "suits an emboss",
      -1, 1, 0 },
  { NULL },
};

/* Added to each component's sum. */
GST_CL_DEFINE_VALUES (Values, float offsets[3];);

static GBytes *
parse (const gchar *text, gchar **warning, GError **error)
{
  GstClMatrix *matrix;

  gst_cl_matrix_parse (text, &matrix, error);
  return matrix ? g_bytes_new_take (matrix, sizeof (*matrix)) : NULL;
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->data != NULL;
}

static void
set_up (GstClPassStep *self)
{
  gst_cl_pass_set_filter (self->pass, GST_CL_FILTER_MATRIX, 0x7, 0x7);
}

static void
set_values (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstClMatrix *matrix = gst_cl_step_get_data (self->settings);
  const GstClColour *colour = &pass->source->colour;
  gdouble divisor = self->settings->numbers[DIVISOR], gain = 0;

  if (divisor == 0)
    divisor = gst_cl_matrix_get_divisor (matrix);
  for (guint i = 0; i < matrix->width * matrix->height; i++)
    gain += matrix->weights[i] / divisor;

  for (gsize y = 0; y < matrix->height; y++) {
    GstClTaps row = gst_cl_pass_add_weights (pass,
        matrix->weights + y * matrix->width, (gint) matrix->width / 2, divisor);

    if (y == matrix->height / 2)
      gst_cl_pass_set_taps (pass, row, (GstClTaps){ .radius = (gint) y });
  }
  pass->params.weight_pitch = (gint) matrix->width + GST_CL_WEIGHT_PADDING;

  /* The kernel sums codes, but the weights apply to distances from zero. */
  for (guint c = 0; c < 3; c++) {
    gboolean is_chroma = c > 0 && gst_cl_format_is_yuv (&pass->source->format);
    gdouble zero = is_chroma ? colour->chroma_zero : colour->black;
    gdouble bias = is_chroma ? 0 : self->settings->numbers[BIAS];

    ((Values *) self->values)->offsets[c] =
        (gfloat) (zero * (1 - gain) + bias * colour->luma_span);
  }
}

const GstClStep gst_cl_convolve_step = {
  .name = "convolve",
  .works_on = GST_CL_ON_NEIGHBOURS,
  .properties = properties,
  .text = { "convolution", "Convolution",
      "Weights split by spaces or commas: an odd square, or odd rows split by "
      "\";\", up to 31x31. \"0 -1 0; -1 5 -1; 0 -1 0\" sharpens",
      parse },
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
};
