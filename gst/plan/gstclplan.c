/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclplan.h"

#include "gstclshapes.h"
#include "gstclsource.h"

/* In pixels that share a chroma sample. */
#define LARGEST_BLOCK 4

#define FIRST_BETWEEN GST_CL_N_FRAME_RESOURCES

/* Their variables are pass and own. */
#define FOR_EACH_PASS(plan)                                                 \
  for (GstClPass * pass, **link = (GstClPass **) (plan)->passes->pdata;     \
       link < (GstClPass **) (plan)->passes->pdata + (plan)->passes->len && \
       (pass = *link);                                                      \
       link++)
#define FOR_EACH_STEP(pass)                \
  for (GstClPassStep *own = (pass)->steps; \
       own < (pass)->steps + (pass)->n_steps; own++)

static void
free_pass (gpointer data)
{
  GstClPass *pass = data;

  FOR_EACH_STEP (pass) {
    g_clear_pointer (&own->settings.data, g_bytes_unref);
    g_clear_pointer (&own->table, g_bytes_unref);
    g_clear_pointer (&own->cache, g_array_unref);
    g_clear_pointer (&own->shared_table, gst_cl_build_unref);
  }
  g_string_free (pass->defines, TRUE);
  if (pass->source)
    g_string_free (pass->source, TRUE);
  g_clear_pointer (&pass->program, gst_cl_build_unref);
  g_clear_pointer (&pass->own_program, gst_cl_build_unref);
  g_array_unref (pass->weights);
  g_clear_pointer (&pass->weight_bytes, g_bytes_unref);
  g_free (pass);
}

static void
add_step (GstClPlan *self, GstClPass *pass, guint index)
{
  const GstClStep *step = self->settings.steps[index];
  GstClPassStep *own = &pass->steps[pass->n_steps++];

  *own =
      (GstClPassStep){ step, index, pass, .planned = &self->settings.of[index],
        .values = (guint8 *) pass->params.step_values + pass->values_size };
  gst_cl_step_settings_copy (&own->settings, own->planned);
  pass->values_size += step->values_size;
  g_assert (pass->values_size <= sizeof (pass->params.step_values));
  pass->has_blocks |= step->kind == GST_CL_STEP_PIXEL;
  if (step->kind >= GST_CL_STEP_NEIGHBOURHOOD)
    pass->main_step = own;
  if (step->set_up)
    step->set_up (own);
}

/* From the input to the output. */
static GstClPass *
add_pass (GstClPlan *self, guint steps, guint number)
{
  GstClPass *pass = g_new0 (GstClPass, 1);

  pass->device = self->device;
  pass->format = &self->format;
  pass->target_format = &self->target_format;
  pass->group_size = self->group_size;
  pass->number = number;
  pass->measures = gst_cl_settings_get_measures (&self->settings);
  pass->hides = gst_cl_settings_get_hiding_steps (&self->settings) != 0;
  pass->is_masked = self->is_masked;
  pass->spacing = 1;
  pass->params.colour = self->format.colour;
  pass->defines = g_string_new (NULL);
  pass->weights = g_array_new (FALSE, TRUE, sizeof (gfloat));
  pass->source_resource = GST_CL_RESOURCE_INPUT;
  pass->target_resource = GST_CL_RESOURCE_OUTPUT;
  for (guint i = 0; i < GST_CL_MAX_STEPS; i++) {
    if (steps & 1 << i)
      add_step (self, pass, i);
  }
  g_ptr_array_add (self->passes, pass);
  return pass;
}

/* A sum of neighbours that leaves alpha as it is would let hidden colour show.
 */
static gboolean
needs_correction (const GstClPass *pass)
{
  return GST_VIDEO_INFO_HAS_ALPHA (&pass->format->info) &&
      (pass->filter == GST_CL_FILTER_SEPARABLE ||
          pass->filter == GST_CL_FILTER_MATRIX) &&
      !gst_cl_pass_filters (pass, GST_CL_ALPHA);
}

/* Adds a pass that reads what the one before it wrote. */
static void
chain_pass (GstClPlan *self, guint steps, guint number, gboolean is_last)
{
  const GstClPass *previous =
      self->passes->len ? self->passes->pdata[self->passes->len - 1] : NULL;
  GstClPass *pass = add_pass (self, steps, number);

  if (previous && previous != self->measuring_pass)
    pass->source_resource = previous->target_resource;
  if (!is_last) {
    guint which = pass->source_resource == FIRST_BETWEEN;

    pass->target_resource = FIRST_BETWEEN + which;
    self->n_between = MAX (self->n_between, which + 1);
  }
  if (needs_correction (pass)) {
    GstClPass *correction = add_pass (self, steps, number);

    correction->source_resource = pass->source_resource;
    correction->target_resource = pass->target_resource;
    correction->replaces_hidden = TRUE;
    gst_cl_pass_filter_alpha (correction);
  }
}

static guint
select_kind (const GstClSettings *settings, GstClStepKind kind)
{
  guint steps = 0;

  for (guint i = 0; settings->steps[i]; i++)
    steps |= (settings->steps[i]->kind == kind) << i;
  return steps;
}

/* Adds passes for the first of the steps, and returns those that are left.
 * Unit steps join a neighbour. Pixel steps cost too much to repeat for a halo.
 */
static guint
add_first_steps (GstClPlan *self, guint steps)
{
  const GstClSettings *settings = &self->settings;
  guint units = select_kind (settings, GST_CL_STEP_UNIT);
  gint index = g_bit_nth_lsf (
      steps & select_kind (settings, GST_CL_STEP_NEIGHBOURHOOD), -1);
  guint before = index < 0 ? steps : steps & ((1U << index) - 1);

  if (index < 0 || before & ~units) {
    chain_pass (self, before, 0, before == steps);
    return steps & ~before;
  }

  const GstClStep *step = settings->steps[index];
  guint own = 1U << index, rest = steps & ~before & ~own;
  guint after = rest & ~units ? 0 : rest;
  guint count = step->count_passes
      ? step->count_passes (
            &settings->of[index], gst_cl_settings_get_measures (settings))
      : 1;

  for (guint i = 0; i < count; i++)
    chain_pass (self,
        (i == 0 ? before : 0) | own | (i + 1 == count ? after : 0), i,
        i + 1 == count && after == rest);
  return rest & ~after;
}

static void
update_values (GstClPassStep *own)
{
  GstClPass *pass = own->pass;

  g_clear_pointer (&own->cache, g_array_unref);
  g_array_set_size (pass->weights, 0);
  own->step->set_values (own);
  if (pass->weights->len > 0) {
    g_clear_pointer (&pass->weight_bytes, g_bytes_unref);
    pass->weight_bytes =
        g_bytes_new (pass->weights->data, pass->weights->len * sizeof (gfloat));
  }
}

static void
set_fields (GstClPlan *self, gboolean has_two_fields)
{
  const GstVideoInfo *info = &self->format.info;

  self->has_two_fields = has_two_fields;
  FOR_EACH_PASS (self) {
    /* The second field's blocks would have no chroma at all. */
    gboolean is_too_low =
        pass->has_blocks && GST_VIDEO_INFO_COMP_HEIGHT (info, 1) == 1;

    pass->n_fields = has_two_fields && !is_too_low ? 2 : 1;
    pass->vertical_scale =
        has_two_fields || gst_cl_is_one_field (info) ? 0.5 : 1;
    FOR_EACH_STEP (pass)
      update_values (own);
  }
}

GstClPlan *
gst_cl_plan_new (GstClDevice *device, const GstVideoInfo *info,
    const GstVideoInfo *target_info, const GstClSettings *settings)
{
  GstClPlan *self = g_new0 (GstClPlan, 1);
  guint steps = gst_cl_settings_get_steps (settings);
  guint regions = steps & select_kind (settings, GST_CL_STEP_REGION);
  guint measurement = steps & select_kind (settings, GST_CL_STEP_MEASUREMENT);

  self->device = device;
  self->group_size = g_atomic_int_get (&device->group_size);
  self->passes = g_ptr_array_new_with_free_func (free_pass);
  gst_cl_settings_copy (&self->settings, settings);
  gst_cl_format_init (&self->format, info);
  gst_cl_format_init (&self->target_format, target_info);
  gst_cl_layout_init (&self->between, info, sizeof (guint16));

  if (regions) {
    gint index = g_bit_nth_lsf (regions, -1);

    self->is_masked =
        settings->steps[index]->weighs_neighbours (&settings->of[index]);
  }
  if (measurement)
    self->measuring_pass = add_pass (self, measurement, 0);
  for (steps &= ~(regions | measurement); steps;)
    steps = add_first_steps (self, steps);
  if (self->is_masked && self->passes->len == 1) {
    GstClPass *only = self->passes->pdata[0];

    self->is_blended = only->can_blend;
    if (self->is_blended)
      gst_cl_pass_define (only, "BLENDS", 1);
  }
  if (regions)
    self->region_pass = add_pass (self, regions, 0);
  set_fields (self, FALSE);
  return self;
}

void
gst_cl_plan_free (GstClPlan *plan)
{
  g_ptr_array_unref (plan->passes);
  gst_cl_settings_clear (&plan->settings);
  g_free (plan);
}

static const GError *
find_fault (const GstClPlan *self)
{
  FOR_EACH_PASS (self) {
    if (pass->fault)
      return pass->fault;
  }
  return NULL;
}

void
gst_cl_plan_start_builds (GstClPlan *plan)
{
  if (find_fault (plan))
    return;
  FOR_EACH_PASS (plan) {
    gst_cl_source_get_programs (pass);
    FOR_EACH_STEP (pass) {
      if (own->step->table == GST_CL_TABLE_SHARED)
        own->shared_table = gst_cl_table_get (plan->device, own->table);
    }
  }
}

static gboolean
is_running (gpointer data, guint *compiles, GError **error)
{
  GstClBuild *build = data;
  GstClBuildState state =
      build ? gst_cl_build_get_state (build, error) : GST_CL_BUILD_FAILED;

  if (state == GST_CL_BUILD_READY &&
      g_atomic_int_compare_and_exchange (&build->is_uncounted, TRUE, FALSE))
    g_atomic_int_inc (compiles);
  return state == GST_CL_BUILD_RUNNING;
}

GstClBuildState
gst_cl_plan_get_state (
    GstClPlan *plan, guint *compiles, gboolean *is_users, GError **error)
{
  const GError *fault = find_fault (plan);
  g_autoptr (GError) failure = fault ? g_error_copy (fault) : NULL;

  *is_users = fault != NULL;
  FOR_EACH_PASS (plan) {
    gboolean had_failed = failure != NULL;

    if (is_running (pass->program, compiles, &failure) ||
        is_running (pass->own_program, compiles, &failure))
      return GST_CL_BUILD_RUNNING;
    FOR_EACH_STEP (pass) {
      if (is_running (own->shared_table, compiles, &failure))
        return GST_CL_BUILD_RUNNING;
      if (!had_failed && gst_cl_is_compile_error (failure) &&
          own->step->explain_error) {
        own->step->explain_error (own, failure);
        *is_users = TRUE;
      }
    }
  }
  if (!failure)
    return GST_CL_BUILD_READY;
  g_propagate_error (error, g_steal_pointer (&failure));
  return GST_CL_BUILD_FAILED;
}

static gboolean
are_equal (const GstClStepSettings *a, const GstClStepSettings *b)
{
  for (guint i = 0; i < GST_CL_MAX_NUMBERS; i++) {
    if (a->numbers[i] != b->numbers[i])
      return FALSE;
  }
  return a->data == b->data;
}

void
gst_cl_plan_set_values (
    GstClPlan *plan, const GstClSettings *settings, guint steps)
{
  FOR_EACH_PASS (plan) {
    FOR_EACH_STEP (pass) {
      if (steps & 1 << own->index &&
          !are_equal (&own->settings, &settings->of[own->index])) {
        gst_cl_step_settings_copy (&own->settings, &settings->of[own->index]);
        update_values (own);
      }
    }
  }
}

/* How many pixels away, at most, the input affects the pass's result. */
static gint
get_reach (const GstClPass *pass)
{
  const GstVideoFormatInfo *finfo = pass->format->info.finfo;
  gint reach = pass->least_reach;

  for (guint c = 0; c < finfo->n_components; c++) {
    const GstClComponentParams *component = &pass->params.components[c];

    reach = MAX (reach, component->x.radius << finfo->w_sub[c]);
    reach =
        MAX (reach, (component->y.radius << finfo->h_sub[c]) * pass->n_fields);
  }
  return reach + LARGEST_BLOCK;
}

static void
fit_boxes (GstClPlan *self, GstBuffer *buffer, gint64 widest)
{
  FOR_EACH_PASS (self) {
    FOR_EACH_STEP (pass) {
      if (own->step->fit_boxes)
        own->step->fit_boxes (own, buffer, widest);
    }
  }
}

/* Returns NULL if the plan has no region step. */
static GArray *
find_windows (GstClPlan *self, GstBuffer *buffer)
{
  GstClPassStep *own = self->region_pass ? self->region_pass->main_step : NULL;
  gint64 widest = -1;
  g_autoptr (GArray) regions =
      own ? own->step->find_regions (own, buffer, &widest) : NULL;
  gboolean is_whole = FALSE;
  gint reach = 0;

  fit_boxes (self, buffer, widest);
  if (!own)
    return NULL;
  FOR_EACH_PASS (self) {
    if (!pass->replaces_hidden && pass != self->region_pass)
      reach += get_reach (pass);
    is_whole |= pass->needs_whole_frames;
  }
  return own->step->find_windows (own, regions, is_whole ? -1 : reach);
}

static void
add_resources (GstClPlan *self, GstClJob *job)
{
  const GstClLayout no_layout = { 0 };
  GstClockTime time =
      GST_CLOCK_TIME_IS_VALID (job->stream_time) ? job->stream_time : 0;

  for (guint i = 0; i < self->n_between; i++)
    gst_cl_job_add_scratch (job, &self->between);

  guint work = gst_cl_job_add_scratch (job, &no_layout);
  guint mask = self->region_pass && self->region_pass->mask_layout.size > 0
      ? gst_cl_job_add_scratch (job, &self->region_pass->mask_layout)
      : GST_CL_RESOURCE_NONE;
  guint measured =
      self->measuring_pass ? gst_cl_job_add_report (job) : GST_CL_RESOURCE_NONE;

  FOR_EACH_PASS (self) {
    pass->job = job;
    pass->work_resource = work;
    pass->mask_resource = mask;
    pass->measured_resource = measured;
    pass->params.time_low = (guint32) time;
    pass->params.time_high = time >> 32;
    pass->params.number = job->number;
    if (pass->weight_bytes)
      pass->weights_resource = gst_cl_job_add_values (job, pass->weight_bytes);
    FOR_EACH_STEP (pass) {
      if (own->shared_table)
        own->table_resource = gst_cl_job_add_table (job, own->shared_table);
      else if (own->table)
        own->table_resource = gst_cl_job_add_values (job, own->table);
      if (own->step->begin_job)
        own->step->begin_job (own);
    }
  }
}

/* Filters an area as if it were the whole picture. */
static void
dispatch_area (GstClPass *pass, GstVideoRectangle area)
{
  const GstClPassParams unplaced = pass->params;
  const GstClFrame *input = &pass->job->frames[GST_CL_RESOURCE_INPUT];

  for (gint field = 0; field < pass->n_fields; field++) {
    gst_cl_pass_select (pass, area, field, pass->n_fields);
    if (pass->n_fields > 1 || gst_cl_is_one_field (input->info))
      pass->params.field = 1 + field + gst_cl_frame_is_bottom_field (input);
    if (pass->kernels)
      pass->main_step->step->dispatch (pass->main_step);
    else
      gst_cl_shapes_dispatch (pass);
    pass->params = unplaced;
  }
}

/* It reads and writes whole frames, with taps for both fields in one table. */
static void
fill_conversion (GstClPlan *self, GstClJob *job)
{
  const GstClFrame *input = &job->frames[GST_CL_RESOURCE_INPUT];
  GstClPass *pass = self->passes->pdata[0];

  if (gst_cl_frame_is_bottom_field (input) != pass->is_bottom_field) {
    pass->is_bottom_field = !pass->is_bottom_field;
    update_values (pass->main_step);
  }
  add_resources (self, job);
  pass->main_step->step->dispatch (pass->main_step);
}

void
gst_cl_plan_fill_job (
    GstClPlan *plan, GstClJob *job, const GstClHistory *history)
{
  const GstClFrame *input = &job->frames[GST_CL_RESOURCE_INPUT];
  GstClPass *regions = plan->region_pass;

  FOR_EACH_PASS (plan) {
    FOR_EACH_STEP (pass)
      own->history = history ? history->of[own->index] : NULL;
  }
  if (gst_cl_frame_has_two_fields (input) != plan->has_two_fields)
    set_fields (plan, !plan->has_two_fields);
  if (plan->passes->len > 0 &&
      select_kind (&plan->settings, GST_CL_STEP_CONVERSION)) {
    fill_conversion (plan, job);
    return;
  }

  g_autoptr (GArray) windows = find_windows (plan, input->buffer);
  guint n_areas = windows ? windows->len : 1;

  if (n_areas == 0 || plan->passes->len == 0)
    return;
  add_resources (plan, job);
  for (guint i = 0; i < n_areas; i++) {
    FOR_EACH_PASS (plan) {
      if (pass != regions && pass != plan->measuring_pass)
        dispatch_area (pass,
            windows ? g_array_index (windows, GstVideoRectangle, i)
                    : gst_cl_get_whole_area (input->info));
    }
  }
  if (regions && !plan->is_blended)
    regions->main_step->step->dispatch (regions->main_step);
}
