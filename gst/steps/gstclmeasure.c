/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures the input's noise and light, for denoise and light to follow. */

#include <math.h>

#include "gstclcolorimetry.h"
#include "gstclstate.h"

/* The frame is measured in so many cells, of so many floats each. */
#define CELLS_ACROSS 32
#define CELLS_DOWN 18
#define CELL_PIXELS 8
#define N_SUMS 8

#define LINEAR_STEPS 1024

/* PQ's 1 is 10000 nits, and its reference white 203. */
#define PQ_HEADROOM (10000 / 203.0)

enum { NOISE, EXPOSURE, WHITE_BALANCE, TIME };

static const GstClProperty properties[] = {
  { "auto-denoise", "Automatic denoise",
      "Add the measured deviation of the noise to denoise", 0, 1, 0,
      G_TYPE_BOOLEAN },
  { "auto-exposure", "Automatic exposure",
      "Add to exposure what gives the picture a medium brightness", 0, 1, 0,
      G_TYPE_BOOLEAN },
  { "auto-white-balance", "Automatic white balance",
      "Add to temperature and tint what makes the picture grey on average", 0,
      1, 0, G_TYPE_BOOLEAN },
  { "auto-time", "Automatic time",
      "Time constant with which those three follow the picture, in seconds", 0,
      10, 0.5 },
  { NULL },
};

/* measures and known have a GST_CL_MEASURES_ bit for what is on, and for what
 * the frame before measured. rate is how much of the way those go. decoding
 * leads from codes to R'G'B'. */
GST_CL_DEFINE_VALUES (Values,
  int measures, known;
  float rate;
  int x_shift, y_shift, n_fields;
  float decoding[3][4];
);

static const GstClKernelInfo kernels[] = {
  { "measure_cells",
      GST_CL_TAKES_SOURCE | GST_CL_TAKES_PARAMS | GST_CL_TAKES_TABLES |
          GST_CL_TAKES_WORK },
  { "follow_cells",
      GST_CL_TAKES_PARAMS | GST_CL_TAKES_WORK | GST_CL_TAKES_STATE |
          GST_CL_TAKES_MEASURED },
  { NULL },
};

typedef struct {
  GstClState state;
  guint known;
  GstClockTime time,
      duration; /* of the last frame measured, and of the latest */
} History;

static guint
get_measures (const GstClStepSettings *settings)
{
  const gdouble *numbers = settings->numbers;

  return (numbers[NOISE] != 0 ? GST_CL_MEASURES_NOISE : 0) |
      (numbers[EXPOSURE] != 0 ? GST_CL_MEASURES_EXPOSURE : 0) |
      (numbers[WHITE_BALANCE] != 0 ? GST_CL_MEASURES_WHITE : 0);
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return get_measures (settings) != 0;
}

/* The steps that follow must be the same. */
static gboolean
can_share_plan (const GstClStepSettings *a, const GstClStepSettings *b)
{
  return a->numbers[NOISE] == b->numbers[NOISE] &&
      !(get_measures (a) & GST_CL_MEASURES_LIGHT) ==
      !(get_measures (b) & GST_CL_MEASURES_LIGHT);
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstVideoInfo *info = &pass->format->info;
  GstVideoTransferFunction transfer = info->colorimetry.transfer;
  GstClAffine decoding = gst_cl_get_decoding (pass->format);
  gfloat *linear =
      gst_cl_pass_step_new_table (self, (LINEAR_STEPS + 1) * sizeof (gfloat));
  Values *values = self->values;

  pass->kernels = kernels;
  gst_cl_pass_define (pass, "CELLS_ACROSS", CELLS_ACROSS);
  gst_cl_pass_define (pass, "CELLS_DOWN", CELLS_DOWN);
  gst_cl_pass_define (pass, "CELL_PIXELS", CELL_PIXELS);
  gst_cl_pass_define (pass, "N_SUMS", N_SUMS);
  gst_cl_pass_define (pass, "LINEAR_STEPS", LINEAR_STEPS);
  for (gint i = 0; i <= LINEAR_STEPS; i++)
    linear[i] = (gfloat) (gst_video_transfer_function_decode (
                              transfer, (gdouble) i / LINEAR_STEPS) *
        (transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? PQ_HEADROOM : 1));
  for (gint i = 0; i < 3 * 4; i++)
    values->decoding[i / 4][i % 4] = (gfloat) decoding.rows[i / 4][i % 4];
  values->x_shift = (gint) info->finfo->w_sub[1];
  values->y_shift = (gint) info->finfo->h_sub[1];
}

/* While another plan builds, this one measures only what its steps follow. */
static void
set_values (GstClPassStep *self)
{
  guint planned = get_measures (self->planned);

  ((Values *) self->values)->measures = (gint) (get_measures (&self->settings) &
      (planned & GST_CL_MEASURES_LIGHT ? planned | GST_CL_MEASURES_LIGHT
                                       : planned));
}

static void
free_history (gpointer history)
{
  gst_cl_state_clear (&((History *) history)->state);
  g_free (history);
}

static void
observe (gpointer *history, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  History *self = *history ? *history : g_new0 (History, 1);

  *history = self;
  gst_cl_state_observe (&self->state, arrival, is_on (settings));
  self->duration = gst_cl_arrival_get_duration (arrival);
}

/* A frame with no time is one frame later. */
static void
set_rate (GstClPassStep *self, History *history)
{
  GstClockTime time = self->pass->job->stream_time;
  Values *values = self->values;
  gdouble elapsed =
      GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (history->time)
      ? fabs ((gdouble) GST_CLOCK_DIFF (history->time, time))
      : (gdouble) history->duration;
  gdouble constant = self->settings.numbers[TIME] * GST_SECOND;

  values->rate = constant > 0 ? (gfloat) -expm1 (-elapsed / constant) : 1;
  history->time = time;
}

static void
begin_job (GstClPassStep *self)
{
  const GstClLayout layout = { .size =
                                   (GST_CL_N_MEASURED + 1) * sizeof (gfloat) };
  GstClPass *pass = self->pass;
  History *history = self->history;
  Values *values = self->values;
  gboolean has_previous =
      gst_cl_pass_use_state (pass, history ? &history->state : NULL, &layout);

  if (history) {
    values->known = has_previous ? (gint) history->known : 0;
    history->known = values->measures;
    set_rate (self, history);
  }
  values->n_fields = pass->n_fields;
  gst_cl_pass_select (pass, gst_cl_get_whole_area (&pass->format->info), 0, 1);
  gst_cl_pass_reserve_work (
      pass, (gsize) CELLS_ACROSS * CELLS_DOWN * (CELL_PIXELS * N_SUMS + 1));
  gst_cl_pass_dispatch_pieces (
      pass, &kernels[0], (gsize) CELLS_ACROSS * CELLS_DOWN * (CELL_PIXELS + 1));
  gst_cl_pass_dispatch (pass, &kernels[1], 1, 0);
}

const GstClStep gst_cl_measure_step = {
  .name = "measure",
  .kind = GST_CL_STEP_MEASUREMENT,
  .properties = properties,
  GST_CL_VALUES (Values),
  .table = GST_CL_TABLE_VALUES,
  .is_on = is_on,
  .can_share_plan = can_share_plan,
  .get_measures = get_measures,
  .set_up = set_up,
  .set_values = set_values,
  .observe = observe,
  .free_history = free_history,
  .begin_job = begin_job,
};
