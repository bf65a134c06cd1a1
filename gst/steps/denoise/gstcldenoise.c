/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Three ways to denoise. With history or measured noise it is adaptive: the
 * temporal pass comes first, and the strength varies from cell to cell. */

#include "gstcldenoise.h"

#include <math.h>

#define COLOUR_COMPONENTS 0x7

/* Keeps the inverse square within a float. */
#define LEAST_THRESHOLD 1e-6

/* Frames that are dropped for being late do not end the history. */
#define MAX_UNUSED_FRAMES 4

enum { NOISE, METHOD, TEMPORAL };
enum { BILATERAL, DCT, MEDIAN };

static const GEnumValue methods[] = {
  { BILATERAL, "Fast, and keeps edges", "bilateral" },
  { DCT, "Overlapped 8x8 DCT shrinkage, the best", "dct" },
  { MEDIAN, "3x3 median, for specks", "median" },
  { 0 },
};

static const GstClProperty properties[] = {
  { "denoise", "Denoise",
      "Standard deviation of the noise, in 8-bit codes: about 6 for a webcam "
      "indoors",
      0, 100, 0 },
  { "denoise-method", "Denoise method", "How noise is removed",
      .enum_name = "GstClDenoiseMethod", .enum_values = methods },
  { "denoise-temporal", "Temporal denoise",
      "How much earlier frames help denoise, where the picture has not changed "
      "or its motion is found",
      0, 1, 0 },
  { NULL },
};

typedef GstClDenoiseValues Values;

static gboolean
is_measured (const GstClStepSettings *settings)
{
  return (gst_cl_get_measures (settings->all) & GST_CL_MEASURES_NOISE) != 0;
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->numbers[NOISE] > 0 || is_measured (settings);
}

static gboolean
can_share_plan (const GstClStepSettings *a, const GstClStepSettings *b)
{
  return a->numbers[METHOD] == b->numbers[METHOD] &&
      (a->numbers[TEMPORAL] > 0) == (b->numbers[TEMPORAL] > 0);
}

static gboolean
is_adaptive (const GstClStepSettings *settings)
{
  return settings->numbers[TEMPORAL] > 0 || is_measured (settings);
}

static gboolean
is_temporal_pass (const GstClPassStep *self)
{
  return self->pass->number == 0 && is_adaptive (self->planned);
}

/* The plain bilateral filter is a near pass and then a far one. */
static guint
count_passes (const GstClStepSettings *settings)
{
  return 1 +
      ((settings->numbers[METHOD] == BILATERAL) != is_adaptive (settings));
}

static void
set_up_spatial (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  gboolean is_dct = self->planned->numbers[METHOD] == DCT;
  gboolean adapts = is_adaptive (self->planned);

  pass->spacing = adapts ? 1 : (gint) pass->number + 1;

  const GstClTaps taps = { .radius = is_dct ? 7 : pass->spacing };

  gst_cl_pass_set_filter (pass,
      is_dct ? GST_CL_FILTER_NONE : GST_CL_FILTER_AROUND, COLOUR_COMPONENTS,
      COLOUR_COMPONENTS);
  gst_cl_pass_set_taps (pass, taps, taps);
  gst_cl_pass_define (
      pass, "IS_MEDIAN", self->planned->numbers[METHOD] == MEDIAN);
  if (is_dct)
    gst_cl_dct_set_up (pass, adapts);
}

static void
set_up (GstClPassStep *self)
{
  if (self->planned->numbers[TEMPORAL] > 0)
    gst_cl_measure_note_temporal (self->pass->plan);
  if (is_temporal_pass (self)) {
    gst_cl_pass_set_filter (
        self->pass, GST_CL_FILTER_NONE, COLOUR_COMPONENTS, COLOUR_COMPONENTS);
    gst_cl_temporal_set_up (self, self->planned->numbers[METHOD] == BILATERAL);
  } else {
    set_up_spatial (self);
  }
}

static void
set_values (GstClPassStep *self)
{
  Values *values = self->values;
  gboolean is_far = self->pass->number > 0;
  gdouble noise = self->settings->numbers[NOISE];
  gboolean is_dct = self->planned->numbers[METHOD] == DCT;
  gint depth = is_dct ? 16 : (gint) self->pass->source->format.depth;
  gdouble range = is_dct ? DCT_THRESHOLD : is_far ? FAR_RANGE : NEAR_RANGE;
  gdouble unit = is_adaptive (self->planned) ? 1 : noise;
  gdouble codes = ldexp (MAX (unit * range, LEAST_THRESHOLD), depth - 8);

  values->noise = (gfloat) noise;
  values->is_measured = is_measured (self->planned);
  values->inverse_square = (gfloat) (1 / (codes * codes));
  values->side_weight = (gfloat) fmin (
      (is_far ? FAR_SIDE_WEIGHT : NEAR_SIDE_WEIGHT) * sqrt (noise / 10), 1);
}

static void
clear_history (gpointer data)
{
  GstClDenoiseHistory *history = data;

  for (guint i = 0; i < G_N_ELEMENTS (history->states); i++)
    gst_cl_state_clear (&history->states[i]);
}

/* After a pause in its use, the history would be of another scene. */
static void
observe (gpointer data, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  GstClDenoiseHistory *history = data;

  history->n_unused = history->is_used ? 0 : history->n_unused + 1;
  history->is_used = FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (history->states); i++) {
    if (arrival->has_new_caps || arrival->follows_flush ||
        history->n_unused > MAX_UNUSED_FRAMES)
      gst_cl_state_clear (&history->states[i]);
  }
}

/* The history needs every frame whole, even where regions limit the effect. */
static gint
get_reach (GstClPassStep *self)
{
  return is_temporal_pass (self) ? GST_CL_ENDLESS_REACH : 0;
}

static void
begin_job (GstClPassStep *self)
{
  if (is_temporal_pass (self))
    gst_cl_temporal_begin_job (self, self->settings->numbers[TEMPORAL]);
}

static void
dispatch (GstClPassStep *self)
{
  GstClPass *pass = self->pass;

  if (is_temporal_pass (self)) {
    gst_cl_temporal_dispatch (
        self, self->planned->numbers[METHOD] == BILATERAL);
    return;
  }
  if (pass->filter == GST_CL_FILTER_AROUND) {
    gst_cl_loops_dispatch (pass);
    return;
  }
  if (is_adaptive (self->planned))
    gst_cl_temporal_place_planes (self);
  gst_cl_dct_dispatch (self);
}

const GstClStep gst_cl_denoise_step = {
  .name = "denoise",
  .works_on = GST_CL_ON_NEIGHBOURS,
  .properties = properties,
  GST_CL_VALUES (GstClDenoiseValues),
  .is_on = is_on,
  .can_share_plan = can_share_plan,
  .count_passes = count_passes,
  .set_up = set_up,
  .set_values = set_values,
  .get_reach = get_reach,
  .begin_job = begin_job,
  .dispatch = dispatch,
  .history_size = sizeof (GstClDenoiseHistory),
  .observe = observe,
  .clear_history = clear_history,
};
