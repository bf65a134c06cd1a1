/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures the input's noise and light, for denoise and light to follow. */

#include "gstclmeasure.h"

#include <math.h>
#include <string.h>

#include "plan/gstclstate.h"
#include "steps/measure/buffers.h"
#include "video/gstclboxes.h"
#include "video/gstclcolorimetry.h"
#include "video/gstcltonemap.h"

/* About the signal that auto-exposure brings a picture's mean to. */
#define GREY 0.58

/* HLG's signal for reference white. */
#define HLG_WHITE 0.75

/* A detector may skip frames, so boxes count for this many times auto-time. */
#define BOX_HOLD 2

/* In multiples of auto-time: long enough to follow any change to its end. */
#define FOREVER 1000

enum { NOISE, EXPOSURE, EXPOSURE_LIMIT, WHITE_BALANCE, TIME };

static const GstClProperty properties[] = {
  { "auto-denoise", "Automatic denoise",
      "Add to denoise what the measured noise calls for", 0, 1, 0,
      G_TYPE_BOOLEAN },
  { "auto-exposure", "Automatic exposure",
      "Add to exposure what a dark picture lacks", 0, 1, 0, G_TYPE_BOOLEAN },
  { "auto-exposure-limit", "Automatic exposure limit",
      "The most that auto-exposure adds, in stops", 0, 5, 3 },
  { "auto-white-balance", "Automatic white balance",
      "Add to temperature and tint what removes a colour cast", 0, 1, 0,
      G_TYPE_BOOLEAN },
  { "auto-time", "Automatic time",
      "Time constant with which automatic settings follow the light and noise, "
      "in seconds",
      0, 10, 0.5 },
  { NULL },
};

GST_CL_DEFINE_VALUES (Values,
  int measures, known; /* GST_CL_MEASURES_ bits: now, and in the frame before */
  float elapsed; /* since that frame, in multiples of auto-time */
  float most_stops;
  int is_temporal, is_hdr;
  float gamma; /* turns a scene's stops into those of the frame's linear light */
  float grey_scale; /* the linear light of GREY, as a multiple of sRGB's */
  int n_fields;
  int zone_groups, patches_across, patches_down;
  int n_boxes, has_own_boxes; /* or else they are held from an earlier frame */
  struct area { int x, y, width, height; } boxes[16];
);
G_STATIC_ASSERT (G_N_ELEMENTS (((Values *) 0)->boxes) == GST_CL_METERED_BOXES);

enum { SAMPLE_FRAME, CHOOSE_SETTINGS };

extern const GstClStep gst_cl_measure_step;

const GstClBinding gst_cl_measured = { "measured", GST_CL_BINDING_BUFFER,
  "float" };

static const GstClBinding
    linear = { "linear", GST_CL_BINDING_BUFFER, "const float" },
    before = { "before", GST_CL_BINDING_BUFFER, "const GstClMeasureState" },
    after = { "after", GST_CL_BINDING_BUFFER, "GstClMeasureState" },
    zone_rows = { "rows", GST_CL_BINDING_LOCAL, "zone_rows_t" },
    patch = { "patch", GST_CL_BINDING_LOCAL, "patch_t" },
    meter = { "meter", GST_CL_BINDING_LOCAL, "meter_t" },
    histograms = { "histograms", GST_CL_BINDING_LOCAL, "histograms_t" };

#define STATE &gst_cl_params, &gst_cl_work, &before, &after

static const GstClKernelInfo kernels[] = {
  { "sample_frame", { STATE, &gst_cl_source, &linear, &zone_rows, &patch } },
  { "choose_settings", { STATE, &gst_cl_measured, &meter, &histograms } },
  { NULL },
};

typedef struct {
  GstClState state;
  guint known;
  GstClockTime time;     /* of the last frame that was measured */
  GstClockTime duration; /* of the latest frame */

  /* The latest that auto-meter found, the largest first. */
  struct area boxes[GST_CL_METERED_BOXES];
  guint n_boxes;
  GstClockTime box_age;
} History;

static guint
get_measures (const GstClStepSettings *settings)
{
  const gdouble *numbers = settings->numbers;

  return (numbers[NOISE] != 0 ? GST_CL_MEASURES_NOISE : 0) |
      (numbers[EXPOSURE] != 0 ? GST_CL_MEASURES_EXPOSURE : 0) |
      (numbers[WHITE_BALANCE] != 0 ? GST_CL_MEASURES_WHITE : 0);
}

guint
gst_cl_get_measures (const GstClSettings *settings)
{
  const GstClStepSettings *own =
      gst_cl_settings_find (settings, &gst_cl_measure_step);

  return own ? get_measures (own) : 0;
}

void
gst_cl_measure_note_temporal (GstClPlan *plan)
{
  const GstClPassStep *own = gst_cl_plan_find_step (plan, &gst_cl_measure_step);

  if (own)
    ((Values *) own->values)->is_temporal = TRUE;
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return get_measures (settings) != 0;
}

/* light and denoise are set up for what is measured. */
static gboolean
can_share_plan (const GstClStepSettings *a, const GstClStepSettings *b)
{
  return a->numbers[NOISE] == b->numbers[NOISE] &&
      !(get_measures (a) & GST_CL_MEASURES_LIGHT) ==
      !(get_measures (b) & GST_CL_MEASURES_LIGHT);
}

/* In a scene's linear light, where reference white is 1. PQ holds a display's.
 */
static gdouble
linearise (GstVideoTransferFunction transfer, gdouble value)
{
  gdouble light = gst_video_transfer_function_decode (transfer, value);

  if (transfer == GST_VIDEO_TRANSFER_SMPTE2084)
    return pow (light * GST_CL_PQ_PEAK / GST_CL_REFERENCE_WHITE,
        1 / GST_CL_SYSTEM_GAMMA);
  if (transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67)
    return light / gst_video_transfer_function_decode (transfer, HLG_WHITE);
  return light;
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstVideoColorimetry *colorimetry = &pass->source->colorimetry;
  GstVideoTransferFunction transfer = colorimetry->transfer;
  guint measures = get_measures (self->planned);
  gfloat *table = g_new (gfloat, GST_CL_LINEAR_STEPS + 1);
  Values *values = self->values;

  gst_cl_pass_add_kernels (pass, "steps/measure.cl", kernels);
  gst_cl_pass_define (
      pass, "MEASURES_LIGHT", (measures & GST_CL_MEASURES_LIGHT) != 0);
  gst_cl_pass_define (
      pass, "MEASURES_NOISE", (measures & GST_CL_MEASURES_NOISE) != 0);
  for (gint i = 0; i <= GST_CL_LINEAR_STEPS; i++)
    table[i] = (gfloat) linearise (transfer, (gdouble) i / GST_CL_LINEAR_STEPS);
  gst_cl_bind_table (&pass->scope, &linear,
      g_bytes_new_take (table, (GST_CL_LINEAR_STEPS + 1) * sizeof (gfloat)));
  values->is_hdr = gst_cl_is_hdr (colorimetry);
  values->gamma = transfer == GST_VIDEO_TRANSFER_SMPTE2084
      ? (gfloat) GST_CL_SYSTEM_GAMMA
      : 1;
  values->grey_scale = gst_cl_has_gamma (colorimetry)
      ? (gfloat) (linearise (transfer, GREY) /
            linearise (GST_VIDEO_TRANSFER_SRGB, GREY))
      : 1;
}

/* While another plan builds, this one measures only what it was set up for. */
static void
set_values (GstClPassStep *self)
{
  guint planned = get_measures (self->planned);
  Values *values = self->values;

  values->most_stops = (gfloat) self->settings->numbers[EXPOSURE_LIMIT];
  values->measures = (gint) (get_measures (self->settings) &
      (planned & GST_CL_MEASURES_LIGHT ? planned | GST_CL_MEASURES_LIGHT
                                       : planned));
}

static void
clear_history (gpointer history)
{
  gst_cl_state_clear (&((History *) history)->state);
}

/* The middle half of a box has little of the background. Returns whether any of
 * it is in the frame. */
static gboolean
find_middle (GstClBox box, const GstVideoInfo *info, struct area *middle)
{
  gint row_shift = gst_cl_is_one_field (info);
  GstVideoRectangle seen;

  gst_cl_fit_axis (box.x, box.width, 1, info->width, &seen.x, &seen.w);
  gst_cl_fit_axis (box.y, box.height, 1, info->height, &seen.y, &seen.h);
  middle->x = seen.x + seen.w / 4;
  middle->y = (seen.y + seen.h / 4) >> row_shift;
  middle->width = MAX (seen.w / 2, 1);
  middle->height = MAX (seen.h / 2 >> row_shift, 1);
  return seen.w > 0 && seen.h > 0;
}

static gint
compare_areas (gconstpointer first, gconstpointer second)
{
  const struct area *a = first, *b = second;
  gint64 excess = (gint64) b->width * b->height - (gint64) a->width * a->height;

  return (excess > 0) - (excess < 0);
}

static void
note_boxes (History *self, GQuark labels, const GstClArrival *arrival)
{
  g_autoptr (GArray) boxes =
      gst_cl_boxes_find (arrival->buffer, arrival->info, labels);
  g_autoptr (GArray) middles = g_array_new (FALSE, FALSE, sizeof (struct area));

  for (guint i = 0; i < boxes->len; i++) {
    GstClBox box = g_array_index (boxes, GstClBox, i);
    struct area middle;

    /* After a warp, the extra boxes would count each face twice. */
    if (!box.is_doubtful && !box.is_warped &&
        find_middle (box, arrival->info, &middle))
      g_array_append_val (middles, middle);
  }
  if (middles->len == 0)
    return;
  g_array_sort (middles, compare_areas);
  self->n_boxes = MIN (middles->len, GST_CL_METERED_BOXES);
  self->box_age = 0;
  for (guint i = 0; i < self->n_boxes; i++)
    self->boxes[i] = g_array_index (middles, struct area, i);
}

static void
observe (gpointer history, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  History *self = history;
  const GQuark *labels =
      settings->numbers[EXPOSURE] != 0 ? gst_cl_step_get_data (settings) : NULL;

  gst_cl_state_observe (&self->state, arrival, is_on (settings));
  self->duration = gst_cl_arrival_get_duration (arrival);
  self->box_age += self->duration;
  if (!labels || arrival->has_new_caps || arrival->follows_flush ||
      (gdouble) self->box_age >=
          BOX_HOLD * settings->numbers[TIME] * GST_SECOND)
    self->n_boxes = 0;
  if (labels)
    note_boxes (self, *labels, arrival);
}

/* A frame with no time is one frame later. */
static void
set_elapsed (GstClPassStep *self, History *history)
{
  GstClockTime time = self->pass->scope.job->stream_time;
  Values *values = self->values;
  gdouble elapsed =
      GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (history->time)
      ? fabs ((gdouble) GST_CLOCK_DIFF (history->time, time))
      : (gdouble) history->duration;
  gdouble constant = self->settings->numbers[TIME] * GST_SECOND;

  values->elapsed =
      (gfloat) (elapsed < FOREVER * constant ? elapsed / constant : FOREVER);
  history->time = time;
}

/* Along one side of the frame. In a small one, patches overlap by half at most.
 */
static gint
count_patches (gint side, gint most)
{
  gint room = side - GST_CL_SEARCH_SIDE;

  return room < 0 ? 0 : MIN (1 + room / (GST_CL_PATCH_SIDE / 2), most);
}

/* Returns the number of work-groups that sample the frame. */
static gsize
share_out_frame (const GstClPass *pass, guint measures, Values *values)
{
  values->n_fields = pass->n_fields;
  if (measures & GST_CL_MEASURES_LIGHT)
    values->zone_groups =
        GST_CL_FRAME_ZONES / GST_CL_GROUP_ZONES + (values->n_boxes > 0);
  if (measures & GST_CL_MEASURES_NOISE) {
    values->patches_across =
        count_patches (pass->source->width, GST_CL_PATCHES_ACROSS);
    values->patches_down = count_patches (
        gst_cl_pass_count_rows (pass, 0) / pass->n_fields, GST_CL_PATCHES_DOWN);
  }
  return values->zone_groups +
      (gsize) values->patches_across * values->patches_down;
}

static void
dispatch (GstClPassStep *self)
{
  const GstClLayout layout = { .size = sizeof (GstClMeasureState) };
  GstClPass *pass = self->pass;
  History *history = self->history;
  Values *values = self->values;
  gboolean has_previous = gst_cl_bind_state (
      &pass->scope, &before, &after, &history->state, &layout);

  values->known = has_previous ? (gint) history->known : 0;
  history->known = values->measures;
  values->n_boxes = (gint) history->n_boxes;
  values->has_own_boxes = history->box_age == 0;
  /* The kernel samples the unused boxes too, so they must be in the frame. */
  memset (values->boxes, 0, sizeof (values->boxes));
  memcpy (
      values->boxes, history->boxes, history->n_boxes * sizeof (struct area));
  set_elapsed (self, history);
  gst_cl_bind_resource (&pass->scope, &gst_cl_measured,
      gst_cl_job_add_report (
          pass->scope.job, GST_CL_N_MEASURED * sizeof (gfloat)));
  gst_cl_pass_reserve_work (pass, sizeof (GstClMeasureWork) / sizeof (gfloat));
  gst_cl_pass_dispatch (pass, &kernels[SAMPLE_FRAME],
      share_out_frame (pass, get_measures (self->planned), values));
  gst_cl_pass_dispatch (pass, &kernels[CHOOSE_SETTINGS], 1);
}

const GstClStep gst_cl_measure_step = {
  .name = "measure",
  .properties = properties,
  .text = { "auto-meter", "Automatic exposure's boxes",
      "Where a frame has boxes with one of these labels, such as \"face\" "
      "(* for any), auto-exposure exposes for them",
      gst_cl_boxes_parse_labels },
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .can_share_plan = can_share_plan,
  .set_up = set_up,
  .set_values = set_values,
  .dispatch = dispatch,
  .history_size = sizeof (History),
  .observe = observe,
  .clear_history = clear_history,
};
