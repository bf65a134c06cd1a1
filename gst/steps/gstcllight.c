/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Exposure and white balance: gains of linear light. */

#include <float.h>
#include <math.h>

#include "gstclmeasure.h"
#include "lib/whitebalance.h"

/* No legal or illegal Y'CbCr code gives an R'G'B' value beyond this. */
#define LIMIT 2.25

/* For each of these steps, a curve has its start and its rise. */
#define CURVE_STEPS 1024

enum { EXPOSURE, TEMPERATURE, TINT };

static const GstClProperty properties[] = {
  { "exposure", "Exposure", "Gain of linear light, in stops: 1 doubles it", -5,
      5, 0 },
  { "temperature", "Temperature",
      "White balance, in stops of red over blue: -0.5 cools a room lit by "
      "lamps",
      -1, 1, 0 },
  { "tint", "Tint",
      "White balance, in half stops less green: 0.3 removes a green cast", -1,
      1, 0 },
  { NULL },
};

/* inverse_limit is of the value at which the curves end. */
GST_CL_DEFINE_VALUES (Values, float inverse_limit, exposure, temperature, tint;);

/* Where the light is measured, the device makes the curves from this table. */
#define LEAST_OCTAVE (-44)
#define STEPS_PER_OCTAVE 32
#define ENCODING_STEPS (64 * STEPS_PER_OCTAVE)

typedef struct {
  gfloat octaves[CURVE_STEPS + 1]; /* of each step's linear light */
  gfloat encoded[ENCODING_STEPS + 1];
} Transfer;

static const GstClBinding curves = { "curves", GST_CL_BINDING_BUFFER, "float" };
static const GstClBinding transfer_table = { "transfer", GST_CL_BINDING_BUFFER,
  "const float" };

static const GstClKernelInfo kernels[] = {
  { "make_curves",
      { &gst_cl_params, &gst_cl_measured, &transfer_table, &curves } },
  { NULL },
};

typedef gfloat Curves[3][CURVE_STEPS][2];

static gboolean
is_measured (const GstClStepSettings *settings)
{
  return (gst_cl_get_measures (settings->all) & GST_CL_MEASURES_LIGHT) != 0;
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  const gdouble *numbers = settings->numbers;

  return numbers[EXPOSURE] != 0 || numbers[TEMPERATURE] != 0 ||
      numbers[TINT] != 0 || is_measured (settings);
}

static gdouble
get_limit (GstVideoTransferFunction transfer)
{
  return transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? 1 : LIMIT;
}

static gdouble
decode_step (GstVideoTransferFunction transfer, gint step)
{
  gdouble root = (gdouble) step / CURVE_STEPS;

  /* Just above 0, where the logarithmic functions jump. */
  return gst_video_transfer_function_decode (
      transfer, MAX (root * root * get_limit (transfer), FLT_MIN));
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  GstVideoTransferFunction transfer = pass->source->colorimetry.transfer;

  gst_cl_pass_define (pass, "CURVE_STEPS", CURVE_STEPS);
  gst_cl_pass_add_input (pass, &curves);
  if (!is_measured (self->planned))
    return;

  Transfer *table = g_new (Transfer, 1);

  for (gint i = 0; i <= CURVE_STEPS; i++)
    table->octaves[i] =
        (gfloat) log2 (MAX (decode_step (transfer, i), FLT_MIN));
  for (gint i = 0; i <= ENCODING_STEPS; i++)
    table->encoded[i] = (gfloat) gst_video_transfer_function_encode (
        transfer, exp2 (LEAST_OCTAVE + (gdouble) i / STEPS_PER_OCTAVE));
  gst_cl_pass_define (pass, "LEAST_OCTAVE", LEAST_OCTAVE);
  gst_cl_pass_define (pass, "STEPS_PER_OCTAVE", STEPS_PER_OCTAVE);
  gst_cl_pass_define (pass, "ENCODING_STEPS", ENCODING_STEPS);
  gst_cl_bind_table (
      &pass->scope, &transfer_table, g_bytes_new_take (table, sizeof (*table)));
  gst_cl_pass_add_kernels (pass, "steps/light.cl", kernels);
}

static void
fill_curves (GstClPassStep *self, GstVideoTransferFunction transfer)
{
  const gdouble *numbers = self->settings->numbers;
  const GstClColour *colour = &self->pass->source->colour;
  gdouble scale = exp2 (numbers[EXPOSURE]);
  gfloat (*table)[CURVE_STEPS][2] =
      gst_cl_bind_zeros (&self->pass->scope, &curves, sizeof (Curves));
  gfloat gains[3];

  gst_cl_get_white_gains (
      colour, (gfloat) numbers[TEMPERATURE], (gfloat) numbers[TINT], gains);
  for (gint i = 0; i <= CURVE_STEPS; i++) {
    gdouble linear = decode_step (transfer, i);

    for (gint c = 0; c < 3; c++) {
      gfloat value = (gfloat) gst_video_transfer_function_encode (
          transfer, linear * scale * gains[c]);

      if (i > 0)
        table[c][i - 1][1] = value - table[c][i - 1][0];
      if (i < CURVE_STEPS)
        table[c][i][0] = value;
    }
  }
}

static void
set_values (GstClPassStep *self)
{
  const gdouble *numbers = self->settings->numbers;
  GstVideoTransferFunction transfer = self->pass->source->colorimetry.transfer;

  *(Values *) self->values =
      (Values){ (gfloat) (1 / get_limit (transfer)), (gfloat) numbers[EXPOSURE],
        (gfloat) numbers[TEMPERATURE], (gfloat) numbers[TINT] };
  if (!is_measured (self->planned))
    fill_curves (self, transfer);
}

static void
begin_job (GstClPassStep *self)
{
  GstClScope *scope = &self->pass->scope;

  if (!is_measured (self->planned))
    return;
  gst_cl_bind_resource (scope, &curves,
      gst_cl_job_add_scratch (
          scope->job, &(GstClLayout){ .size = sizeof (Curves) }));
  gst_cl_pass_dispatch_pieces (self->pass, kernels, (gsize) 3 * CURVE_STEPS);
}

const GstClStep gst_cl_light_step = {
  .name = "light",
  .works_on = GST_CL_ON_PIXELS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
  .begin_job = begin_job,
};
