/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Exposure and white balance: gains of linear light. */

#include <float.h>
#include <math.h>

#include "plan/gstclpass.h"

/* No legal or illegal Y'CbCr code gives an R'G'B' value beyond this. */
#define REACH 2.25

/* A curve has a start and a rise for each. */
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

/* inverse_reach is of the value at which the curves end. */
GST_CL_DEFINE_VALUES (Values, float inverse_reach, exposure, temperature, tint;);

/* Where the light is measured, the device makes the curves from this table. */
#define LEAST_OCTAVE (-44)
#define STEPS_PER_OCTAVE 32
#define ENCODING_STEPS (64 * STEPS_PER_OCTAVE)

typedef struct {
  gfloat octaves[CURVE_STEPS + 1]; /* of each step's linear light */
  gfloat encoded[ENCODING_STEPS + 1];
} Transfer;

static const GstClKernelInfo make_curves = { "make_curves",
  GST_CL_TAKES_PARAMS | GST_CL_TAKES_MEASURED | GST_CL_TAKES_DERIVED };

static gboolean
is_on (const GstClStepSettings *settings)
{
  const gdouble *numbers = settings->numbers;

  return numbers[EXPOSURE] != 0 || numbers[TEMPERATURE] != 0 ||
      numbers[TINT] != 0;
}

static gboolean
is_measured (const GstClPassStep *self)
{
  return (self->pass->measures & GST_CL_MEASURES_LIGHT) != 0;
}

static gdouble
get_reach (GstVideoTransferFunction transfer)
{
  return transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? 1 : REACH;
}

static gdouble
decode_step (GstVideoTransferFunction transfer, gint step)
{
  gdouble root = (gdouble) step / CURVE_STEPS;

  /* Just above 0, where the logarithmic functions jump. */
  return gst_video_transfer_function_decode (
      transfer, MAX (root * root * get_reach (transfer), FLT_MIN));
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  GstVideoTransferFunction transfer = pass->format->info.colorimetry.transfer;

  gst_cl_pass_define (pass, "CURVE_STEPS", CURVE_STEPS);
  if (!is_measured (self))
    return;

  Transfer *table = gst_cl_pass_step_new_table (self, sizeof (Transfer));

  for (gint i = 0; i <= CURVE_STEPS; i++)
    table->octaves[i] =
        (gfloat) log2 (MAX (decode_step (transfer, i), FLT_MIN));
  for (gint i = 0; i <= ENCODING_STEPS; i++)
    table->encoded[i] = (gfloat) gst_video_transfer_function_encode (
        transfer, exp2 (LEAST_OCTAVE + (gdouble) i / STEPS_PER_OCTAVE));
  gst_cl_pass_define (pass, "LEAST_OCTAVE", LEAST_OCTAVE);
  gst_cl_pass_define (pass, "STEPS_PER_OCTAVE", STEPS_PER_OCTAVE);
  gst_cl_pass_define (pass, "ENCODING_STEPS", ENCODING_STEPS);
  pass->deriving_kernel = &make_curves;
}

static void
fill_curves (GstClPassStep *self, GstVideoTransferFunction transfer)
{
  const gdouble *numbers = self->settings.numbers;
  const GstClColourParams *colour = &self->pass->format->colour;
  const gdouble gains[] = { exp2 (numbers[TEMPERATURE] / 2),
    exp2 (-numbers[TINT] / 2), exp2 (-numbers[TEMPERATURE] / 2) };
  gdouble scale = exp2 (numbers[EXPOSURE]) /
      (gains[1] + colour->kr * (gains[0] - gains[1]) +
          colour->kb * (gains[2] - gains[1]));
  gfloat (*curves)[CURVE_STEPS][2] =
      gst_cl_pass_step_new_table (self, 3 * sizeof (*curves));

  for (gint i = 0; i <= CURVE_STEPS; i++) {
    gdouble linear = decode_step (transfer, i);

    for (gint c = 0; c < 3; c++) {
      gfloat value = (gfloat) gst_video_transfer_function_encode (
          transfer, linear * scale * gains[c]);

      if (i > 0)
        curves[c][i - 1][1] = value - curves[c][i - 1][0];
      if (i < CURVE_STEPS)
        curves[c][i][0] = value;
    }
  }
}

static void
set_values (GstClPassStep *self)
{
  const gdouble *numbers = self->settings.numbers;
  GstVideoTransferFunction transfer =
      self->pass->format->info.colorimetry.transfer;

  *(Values *) self->values =
      (Values){ (gfloat) (1 / get_reach (transfer)), (gfloat) numbers[EXPOSURE],
        (gfloat) numbers[TEMPERATURE], (gfloat) numbers[TINT] };
  if (!is_measured (self))
    fill_curves (self, transfer);
}

static void
begin_job (GstClPassStep *self)
{
  if (is_measured (self))
    gst_cl_pass_derive_table (
        self, sizeof (gfloat[3][CURVE_STEPS][2]), (gsize) 3 * CURVE_STEPS);
}

const GstClStep gst_cl_light_step = {
  .name = "light",
  .kind = GST_CL_STEP_PIXEL,
  .properties = properties,
  GST_CL_VALUES (Values),
  .table = GST_CL_TABLE_VALUES,
  .follows = GST_CL_MEASURES_LIGHT,
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
  .begin_job = begin_job,
};
