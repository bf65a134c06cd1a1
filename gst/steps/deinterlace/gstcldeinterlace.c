/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldeinterlace.h"

#include "plan/gstclplan.h"
#include "plan/gstclstate.h"

static const GEnumValue modes[] = {
  { GST_CL_MODE_AUTO, "Interlaced frames, if downstream takes progressive ones",
      "auto" },
  { GST_CL_MODE_INTERLACED, "All frames, whatever they are marked as",
      "interlaced" },
  { GST_CL_MODE_DISABLED, "None", "disabled" },
  { GST_CL_MODE_AUTO_STRICT, "Interlaced frames, or fail", "auto-strict" },
  { 0 },
};

static const GEnumValue kept_fields[] = {
  { GST_CL_FIELDS_ALL, "All fields, which doubles the frame rate", "all" },
  { GST_CL_FIELDS_TOP, "Top fields", "top" },
  { GST_CL_FIELDS_BOTTOM, "Bottom fields", "bottom" },
  { GST_CL_FIELDS_AUTO,
      "All if downstream takes their rate, or else the top ones", "auto" },
  { 0 },
};

static const GEnumValue orders[] = {
  { GST_CL_ORDER_AUTO, "As the caps say, or else each buffer", "auto" },
  { GST_CL_ORDER_TOP_FIRST, "Top field first", "tff" },
  { GST_CL_ORDER_BOTTOM_FIRST, "Bottom field first", "bff" },
  { 0 },
};

static const GEnumValue methods[] = {
  { GST_CL_METHOD_AUTO, "As bwdif, but a film's pictures are restored exactly",
      "auto" },
  { GST_CL_METHOD_BWDIF, "From five fields, and sharp where nothing moves",
      "bwdif" },
  { GST_CL_METHOD_LINEAR, "From one field, with no delay", "linear" },
  { 0 },
};

static const GstClProperty properties[] = {
  { "mode", "Mode", "Which frames are deinterlaced",
      .enum_name = "GstClDeinterlaceMode", .enum_values = modes },
  { "fields", "Fields", "Which fields become frames",
      .enum_name = "GstClDeinterlaceFields", .enum_values = kept_fields },
  { "tff", "Field order", "Which field of a frame is the earlier",
      .enum_name = "GstClDeinterlaceOrder", .enum_values = orders },
  { "method", "Method", "How the missing rows are found",
      .enum_name = "GstClDeinterlaceMethod", .enum_values = methods },
  { NULL },
};

/* The arrays are for each plane, whose width counts words. row_shift leads from
 * a frame's rows to an input's. blind_change is 0, or else a change so large
 * that only the own field is used. n_bands is 0 unless film is sought.
 * word_step is the words from one sample of the first component to the next. */
GST_CL_DEFINE_VALUES (Values,
    int n_planes, widths[4], rows[4], y_shifts[4], first_items[4], n_items;
    int row_shift, parity, number, n_bands, blind_change, word_step;);

static const GstClBinding fields[GST_CL_N_FIELDS] = {
  { "own", GST_CL_BINDING_IMAGE },
  { "previous", GST_CL_BINDING_IMAGE },
  { "next", GST_CL_BINDING_IMAGE },
  { "before", GST_CL_BINDING_IMAGE },
  { "after", GST_CL_BINDING_IMAGE },
};
/* The target without a reader and a writer, so that formats share a program. */
static const GstClBinding frame = { "frame", GST_CL_BINDING_IMAGE };
static const GstClBinding bands = { "bands", GST_CL_BINDING_BUFFER,
  "GstClBand" };
static const GstClBinding state = { "state", GST_CL_BINDING_BUFFER,
  "GstClFilmState" };
static const GstClBinding group = { "group", GST_CL_BINDING_LOCAL,
  "group_sums_t" };

static const GstClKernelInfo kernels[] = {
  { "make_frame",
      { fields, fields + 1, fields + 2, fields + 3, fields + 4, &frame,
          &gst_cl_values, &bands } },
  { NULL },
};

static const GstClKernelInfo film_kernels[] = {
  { "measure_bands",
      { fields, fields + 1, fields + 2, fields + 4, &gst_cl_values, &bands,
          &state, &group } },
  { "choose_partners", { &gst_cl_values, &bands, &state, &group } },
  { NULL },
};

typedef struct {
  GstMemory *state;
} History;

static GstClDeinterlaceMethod
get_method (const GstClStepSettings *settings)
{
  return (GstClDeinterlaceMethod) settings->numbers[GST_CL_DEINTERLACE_METHOD];
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->data != NULL;
}

static gboolean
can_share_plan (const GstClStepSettings *a, const GstClStepSettings *b)
{
  return get_method (a) == get_method (b);
}

/* Tells where the samples lie in a word, with a byte for each of them. */
static void
define_parts (GstClPass *pass)
{
  const GstClFormat *format = &pass->target->format;
  gint word_bits = 8 * format->word_size;
  gint count = 1, shifts = format->shift, bits = format->depth;

  if (format->is_v210) {
    count = 3;
    shifts = 0x140a00;
    bits = 0x0a0a0a;
  } else if (format->components[0].n_bits < word_bits) {
    shifts = bits = 0;
    for (count = 0; count <= GST_CL_ALPHA && gst_cl_format_has (format, count);
         count++) {
      /* Luma goes second, where RGB has green. */
      const GstClComponent *component =
          &format->components[format->is_rgb || count > 1 ? count : 1 - count];

      shifts |= component->first_bit << 8 * count;
      bits |= component->n_bits << 8 * count;
    }
  }
  gst_cl_pass_define (pass, "WORD_SIZE", format->word_size);
  gst_cl_pass_define (pass, "IS_BIG_ENDIAN", format->is_big_endian);
  gst_cl_pass_define (pass, "N_PARTS", count);
  gst_cl_pass_define (pass, "PART_SHIFTS", shifts);
  gst_cl_pass_define (pass, "PART_BITS", bits);
}

static void
describe_planes (const GstClImage *target, Values *values)
{
  const GstClLayout layout = gst_cl_image_get_layout (target);

  values->word_step =
      target->format.components[0].step / (8 * target->format.word_size);
  values->n_planes = (gint) layout.n_planes;
  for (guint i = 0; i < GST_CL_MAX_PLANES; i++) {
    values->widths[i] = (gint) (layout.row_bytes[i] / layout.word_size);
    values->rows[i] = (gint) layout.rows[i];
    values->y_shifts[i] = values->rows[i] < target->rows;
    values->first_items[i] = values->n_items;
    values->n_items += GST_CL_DIVIDE_UP (values->widths[i], GST_CL_ITEM_WORDS) *
        GST_CL_DIVIDE_UP (values->rows[i], 2 * GST_CL_ITEM_PAIRS);
  }
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  GstClDeinterlaceMethod method = get_method (self->planned);
  Values *values = self->values;

  for (guint i = 0; i < GST_CL_N_FIELDS; i++)
    gst_cl_bind_image (&pass->scope, &fields[i], pass->plan->frames->pdata[i]);
  gst_cl_bind_image (&pass->scope, &frame, pass->target);
  describe_planes (pass->target, values);
  values->row_shift = pass->source->is_one_field;

  define_parts (pass);
  gst_cl_pass_define (pass, "IS_LINEAR", method == GST_CL_METHOD_LINEAR);
  gst_cl_pass_add_kernels (pass, "steps/deinterlace.cl", kernels);
  if (method == GST_CL_METHOD_AUTO)
    gst_cl_pass_add_kernels_apart (
        pass, "steps/deinterlace/film.cl", film_kernels);
}

/* With a neighbour on one side only, what passes quickly would look still. */
static void
set_values (GstClPassStep *self)
{
  const GstClFieldJob *job = gst_cl_step_get_data (self->settings);
  Values *values = self->values;
  gboolean is_between = job->has_previous && job->has_next;

  values->parity = job->is_bottom;
  values->number = (gint) job->number;
  values->blind_change = is_between ? 0 : 2 << self->pass->target->format.depth;
  values->n_bands =
      is_between && get_method (self->planned) == GST_CL_METHOD_AUTO
      ? GST_CL_DIVIDE_UP (self->pass->target->rows, GST_CL_BAND_ROWS)
      : 0;
}

static void
find_film (GstClPassStep *self, gsize n_bands)
{
  GstClPass *pass = self->pass;

  gst_cl_bind_resource (&pass->scope, &bands,
      gst_cl_job_add_scratch (pass->scope.job,
          &(GstClLayout){ .size = n_bands * sizeof (GstClBand) }));
  gst_cl_bind_memory (&pass->scope, &state, &((History *) self->history)->state,
      &(GstClLayout){ .size = sizeof (GstClFilmState) +
              n_bands * sizeof (GstClBandState) });
  gst_cl_pass_dispatch (pass, &film_kernels[0], n_bands);
  gst_cl_pass_dispatch (pass, &film_kernels[1], 1);
}

static void
dispatch (GstClPassStep *self)
{
  const GstClFieldJob *job = gst_cl_step_get_data (self->settings);
  const Values *values = self->values;

  if (!job->is_field)
    return;
  if (values->n_bands > 0)
    find_film (self, values->n_bands);
  gst_cl_pass_dispatch_pieces (self->pass, kernels, values->n_items);
}

static void
clear_history (gpointer history)
{
  g_clear_pointer (&((History *) history)->state, gst_memory_unref);
}

/* A cadence does not outlast a break in the fields. */
static void
observe (gpointer history, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  const GstClFieldJob *job = gst_cl_step_get_data (settings);

  if (!job || (job->is_field && !job->has_previous) || arrival->has_new_caps ||
      arrival->follows_flush)
    clear_history (history);
}

const GstClStep gst_cl_deinterlace_step = {
  .name = "deinterlace",
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .can_share_plan = can_share_plan,
  .judge_change = gst_cl_judge_as_required,
  .set_up = set_up,
  .set_values = set_values,
  .dispatch = dispatch,
  .history_size = sizeof (History),
  .observe = observe,
  .clear_history = clear_history,
};
