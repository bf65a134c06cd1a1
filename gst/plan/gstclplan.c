/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclplan.h"

#include "gstclsource.h"

/* In pixels that share a chroma sample. */
#define LARGEST_BLOCK 4

static GstClPass *
get_pass (const GstClPlan *self, guint index)
{
  return self->passes->pdata[index];
}

/* Passes */

GstClImage *
gst_cl_plan_add_image (GstClPlan *plan, const GstClImage *image)
{
  GstClImage *copy = g_memdup2 (image, sizeof (*image));

  g_ptr_array_add (plan->images, copy);
  return copy;
}

GstClPassStep *
gst_cl_plan_find_step (GstClPlan *plan, const GstClStep *step)
{
  for (guint i = 0; i < plan->passes->len; i++) {
    GstClPass *pass = get_pass (plan, i);

    for (guint j = 0; j < pass->n_steps; j++) {
      if (pass->steps[j].planned->step == step)
        return &pass->steps[j];
    }
  }
  return NULL;
}

/* The target of a pass that is not the last. Two images of a size take turns.
 */
static GstClImage *
get_between (GstClPlan *self, const GstClImage *source,
    const GstClStepSettings *settings)
{
  GstClImage wanted = *source;
  gint width = source->width, height = source->height;

  if (settings->step->get_size)
    settings->step->get_size (settings, &width, &height);
  for (guint i = 0; i < self->between->len; i++) {
    GstClImage *image = self->between->pdata[i];

    if (image != source && image->width == width && image->height == height)
      return image;
  }
  gst_cl_format_widen (&wanted.format);
  gst_cl_image_set_size (&wanted, width, height);
  g_ptr_array_add (self->between, gst_cl_plan_add_image (self, &wanted));
  return self->between->pdata[self->between->len - 1];
}

static guint
select_steps (const GstClSettings *settings, GstClWorksOn works_on)
{
  guint steps = 0;

  for (guint i = 0; settings->steps[i]; i++)
    steps |= settings->steps[i]->works_on & works_on ? 1 << i : 0;
  return steps;
}

static GstClLoop
choose_loop (const GstClSettings *settings, guint steps)
{
  if (!(steps &
          ~select_steps (settings, GST_CL_ON_UNITS | GST_CL_ON_NEIGHBOURS)))
    return GST_CL_LOOP_UNITS;
  return steps & select_steps (settings, GST_CL_ON_PIXELS) ? GST_CL_LOOP_BLOCKS
                                                           : GST_CL_LOOP_NONE;
}

static GstClPass *
add_pass (GstClPlan *self, guint steps, guint number, GstClImage *source,
    GstClImage *target)
{
  guint count = self->passes->len;
  GstClPass *pass = gst_cl_pass_new (self->device, self->group_size,
      count > 0 ? get_pass (self, count - 1) : NULL, source, target);

  pass->plan = self;
  pass->number = number;
  pass->loop = choose_loop (&self->settings, steps);
  g_ptr_array_add (self->passes, pass);
  for (guint i = 0; self->settings.steps[i]; i++) {
    if (steps & 1 << i) {
      GstClPassStep *own = gst_cl_pass_add_step (
          pass, &self->settings.of[i], &self->latest.of[i]);

      if (own->planned->step->set_up)
        own->planned->step->set_up (own);
    }
  }
  gst_cl_loops_add_kernels (pass);
  return pass;
}

/* A sum of neighbours that leaves alpha as it is would let the colour of
 * transparent pixels show. */
static gboolean
needs_correction (const GstClPass *pass)
{
  return pass->source->format.has_alpha &&
      (pass->filter == GST_CL_FILTER_SEPARABLE ||
          pass->filter == GST_CL_FILTER_MATRIX) &&
      !gst_cl_pass_filters (pass, GST_CL_ALPHA);
}

/* Adds a pass that reads the image, and replaces that with the pass's result.
 */
static void
chain_pass (GstClPlan *self, guint steps, guint number, gboolean is_last,
    GstClImage **image)
{
  GstClImage *target = is_last
      ? self->output
      : get_between (
            self, *image, &self->settings.of[g_bit_nth_lsf (steps, -1)]);
  const GstClPass *pass = add_pass (self, steps, number, *image, target);

  if (needs_correction (pass)) {
    GstClPass *correction = add_pass (self, steps, number, *image, target);

    correction->replaces_transparent = TRUE;
    gst_cl_pass_filter_alpha (correction);
  }
  for (guint i = 0; i < GST_CL_N_PASS_PROGRAMS; i++) {
    if (gst_cl_pass_program_takes (&pass->programs[i], &gst_cl_target))
      *image = target;
  }
}

/* Adds passes for the first of the steps, and returns those that are left.
 * Steps that work on pixels share a pass. Those that can also work on units
 * join a step that works on neighbours instead, if that saves a pass; the
 * others cost too much to repeat for a halo. */
static guint
add_first_steps (GstClPlan *self, guint steps, GstClImage **image)
{
  const GstClSettings *settings = &self->settings;
  guint sharing = select_steps (settings, GST_CL_ON_PIXELS);

  for (guint i = 0; settings->steps[i]; i++)
    sharing &= settings->steps[i]->get_size ? ~(1U << i) : ~0U;

  gint index = g_bit_nth_lsf (steps & ~sharing, -1);
  guint own = index < 0 ? 0 : 1U << index, before = steps & (own - 1);
  guint joining = own & select_steps (settings, GST_CL_ON_NEIGHBOURS)
      ? sharing & select_steps (settings, GST_CL_ON_UNITS)
      : 0;

  if (index < 0 || before & ~joining) {
    chain_pass (self, before, 0, before == steps, image);
    return steps & ~before;
  }

  const GstClStep *step = settings->steps[index];
  guint rest = steps & ~before & ~own, after = rest & ~joining ? 0 : rest;
  guint count =
      step->count_passes ? step->count_passes (&settings->of[index]) : 1;

  for (guint i = 0; i < count; i++)
    chain_pass (self,
        (i == 0 ? before : 0) | own | (i + 1 == count ? after : 0), i,
        i + 1 == count && after == rest, image);
  return rest & ~after;
}

static void
add_passes (GstClPlan *self)
{
  const GstClSettings *settings = &self->settings;
  GstClImage *image = self->input;
  guint steps = gst_cl_settings_get_steps (settings);
  guint drawing = steps & select_steps (settings, GST_CL_ON_OUTPUT);
  guint ahead = steps & select_steps (settings, GST_CL_AHEAD);

  for (gint i = -1; (i = g_bit_nth_lsf (ahead, i)) >= 0;)
    add_pass (self, 1U << i, 0, image, image);
  self->n_passes_ahead = self->passes->len;
  for (steps &= ~drawing & ~ahead; steps;)
    steps = add_first_steps (self, steps, &image);
  for (gint i = -1; (i = g_bit_nth_lsf (drawing, i)) >= 0;)
    add_pass (self, 1U << i, 0, image, image);
}

/* Values */

static void
update_values (GstClPassStep *own)
{
  GstClPass *pass = own->pass;

  g_array_set_size (pass->weights, 0);
  if (own->planned->step->set_values)
    own->planned->step->set_values (own);

  gsize size = pass->weights->len * sizeof (gfloat);

  if (size > 0)
    gst_cl_bind_copy (&pass->scope, &gst_cl_weights, pass->weights->data, size);
}

static void
set_fields (GstClPlan *self, gboolean has_two_fields)
{
  self->has_two_fields = has_two_fields;
  for (guint i = 0; i < self->passes->len; i++) {
    GstClPass *pass = get_pass (self, i);
    /* The second field's blocks would have no chroma at all. */
    gboolean is_too_low = pass->loop == GST_CL_LOOP_BLOCKS &&
        MIN (gst_cl_image_count (pass->source, 1, 1),
            gst_cl_image_count (pass->target, 1, 1)) == 1;

    pass->n_fields = has_two_fields && !is_too_low ? 2 : 1;
    pass->vertical_scale =
        has_two_fields || self->input->is_one_field ? 0.5 : 1;
    for (guint j = 0; j < pass->n_steps; j++)
      update_values (&pass->steps[j]);
  }
}

/* Of the step among the element's. */
static guint
get_index (const GstClPassStep *own)
{
  return own->planned - own->planned->all->of;
}

void
gst_cl_plan_set_values (
    GstClPlan *plan, const GstClSettings *settings, guint steps)
{
  guint changed = 0;

  steps &= gst_cl_settings_get_steps (&plan->settings);
  for (guint i = 0; settings->steps[i]; i++) {
    if (steps & 1 << i &&
        !gst_cl_step_settings_are_equal (
            &plan->latest.of[i], &settings->of[i])) {
      gst_cl_step_settings_copy (&plan->latest.of[i], &settings->of[i]);
      changed |= 1 << i;
    }
  }
  for (guint i = 0; i < plan->passes->len; i++) {
    GstClPass *pass = get_pass (plan, i);

    for (guint j = 0; j < pass->n_steps; j++) {
      if (changed & 1 << get_index (&pass->steps[j]))
        update_values (&pass->steps[j]);
    }
  }
}

/* The plan and its builds */

static GstClImage *
add_frame (GstClPlan *self, const GstClFrame *frame)
{
  GstClImage *image = gst_cl_plan_add_image (self, &(GstClImage){ 0 });

  gst_cl_image_init (image, frame->info);
  g_ptr_array_add (self->frames, image);
  return image;
}

GstClPlan *
gst_cl_plan_new (const GstClJob *job, const GstClSettings *settings)
{
  GstClPlan *self = g_new0 (GstClPlan, 1);

  self->device = job->device;
  self->group_size = g_atomic_int_get (&job->device->group_size);
  self->passes =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_pass_free);
  self->images = g_ptr_array_new_with_free_func (g_free);
  self->frames = g_ptr_array_new ();
  self->between = g_ptr_array_new ();
  self->builds = g_ptr_array_new ();
  gst_cl_settings_copy (&self->settings, settings);
  gst_cl_settings_copy (&self->latest, settings);
  for (guint i = 0; i < job->inputs->len; i++)
    add_frame (self, gst_cl_job_get_input (job, i));
  self->input = self->frames->pdata[0];
  self->output = add_frame (self, &job->output);

  add_passes (self);
  set_fields (self, FALSE);
  return self;
}

void
gst_cl_plan_free (GstClPlan *plan)
{
  g_ptr_array_unref (plan->passes);
  g_ptr_array_unref (plan->images);
  g_ptr_array_unref (plan->frames);
  g_ptr_array_unref (plan->between);
  g_ptr_array_unref (plan->builds);
  gst_cl_settings_clear (&plan->settings);
  gst_cl_settings_clear (&plan->latest);
  g_clear_error (&plan->error);
  g_free (plan);
}

void
gst_cl_plan_start_builds (GstClPlan *plan)
{
  for (guint i = 0; i < plan->passes->len && !plan->error; i++) {
    gst_cl_source_start_builds (get_pass (plan, i), plan->builds);
    gst_cl_scope_start_builds (
        &get_pass (plan, i)->scope, plan->device, plan->builds);
  }
}

static void
explain_error (const GstClPlan *self, gconstpointer build, GError *error)
{
  for (guint i = 0; i < GST_CL_N_PASS_PROGRAMS * self->passes->len; i++) {
    const GstClPass *pass = get_pass (self, i / GST_CL_N_PASS_PROGRAMS);
    const GstClPassProgram *program =
        &pass->programs[i % GST_CL_N_PASS_PROGRAMS];

    if (program->built == build)
      gst_cl_code_explain_error (pass->code, program->source->str, error);
  }
}

GstClBuildState
gst_cl_plan_get_state (GstClPlan *plan, guint *compiles, GError **error)
{
  g_autoptr (GError) failure = plan->error ? g_error_copy (plan->error) : NULL;

  for (guint i = 0; i < plan->builds->len; i++) {
    GstClBuild *build = plan->builds->pdata[i];
    gboolean had_failed = failure != NULL;
    GstClBuildState state = gst_cl_build_get_state (build, &failure);

    if (state == GST_CL_BUILD_RUNNING)
      return state;
    if (state == GST_CL_BUILD_READY &&
        g_atomic_int_compare_and_exchange (&build->is_uncounted, TRUE, FALSE))
      g_atomic_int_inc (compiles);
    if (!had_failed && gst_cl_is_compile_error (failure))
      explain_error (plan, build, failure);
  }
  if (!failure)
    return GST_CL_BUILD_READY;
  g_propagate_error (error, g_steal_pointer (&failure));
  return GST_CL_BUILD_FAILED;
}

/* Jobs */

static gint
get_reach (GstClPass *pass)
{
  const GstClFormat *format = &pass->target->format;
  gint reach = 0;

  if (pass->main_step && pass->main_step->planned->step->get_reach)
    reach = pass->main_step->planned->step->get_reach (pass->main_step);
  for (guint c = 0; c <= GST_CL_ALPHA; c++) {
    const GstClComponentParams *taps = &pass->params.components[c];
    gint across = taps->x.radius << gst_cl_format_get_shift (format, c, 0);
    gint down = taps->y.radius << gst_cl_format_get_shift (format, c, 1);

    reach = MAX (reach, MAX (across, down * pass->n_fields));
  }
  return reach + LARGEST_BLOCK;
}

gint
gst_cl_plan_get_reach (GstClPlan *plan)
{
  gint reach = 0;

  for (guint i = plan->next_pass; i < plan->passes->len; i++) {
    if (!get_pass (plan, i)->replaces_transparent)
      reach += get_reach (get_pass (plan, i));
  }
  return reach;
}

static void
dispatch (GstClPass *pass, GstClSelection selection)
{
  const GstClPassParams before = pass->params;
  const GstClSelection whole = pass->selection;
  GstClPassStep *own = pass->main_step;

  gst_cl_pass_select (pass, selection);
  if (selection.n_fields > 1 || pass->source->is_one_field)
    pass->params.field = 1 + selection.field +
        gst_cl_frame_is_bottom_field (gst_cl_pass_get_input (pass));
  if (own && own->planned->step->dispatch)
    own->planned->step->dispatch (own);
  else
    gst_cl_loops_dispatch (pass);
  pass->params = before;
  pass->selection = whole;
}

/* areas is NULL for all of the target. */
static void
run_pass (GstClPass *pass, const GstVideoRectangle *areas, guint n_areas)
{
  for (GstClPassStep *own = pass->steps; own < pass->steps + pass->n_steps;
       own++) {
    if (own->planned->step->begin_job)
      own->planned->step->begin_job (own);
  }
  if (pass->loop == GST_CL_LOOP_NONE) {
    pass->main_step->planned->step->dispatch (pass->main_step);
    return;
  }
  for (guint i = 0; i < n_areas; i++) {
    for (gint field = 0; field < pass->n_fields; field++)
      dispatch (pass,
          (GstClSelection){
              areas ? areas[i] : pass->selection.area, field, pass->n_fields });
  }
}

void
gst_cl_plan_run_passes (
    GstClPlan *plan, const GstVideoRectangle *areas, guint n_areas)
{
  if (n_areas == 0)
    plan->next_pass = plan->passes->len;
  while (plan->next_pass < plan->passes->len)
    run_pass (get_pass (plan, plan->next_pass++), areas, n_areas);
}

static void
begin_job (GstClPass *pass, GstClJob *job, const GstClHistory *history)
{
  GstClockTime time =
      GST_CLOCK_TIME_IS_VALID (job->stream_time) ? job->stream_time : 0;

  pass->scope.job = job;
  pass->params.time_low = (guint32) time;
  pass->params.time_high = time >> 32;
  pass->params.number = job->number;
  for (guint i = 0; i < pass->n_steps; i++)
    pass->steps[i].history = history->of[get_index (&pass->steps[i])];
}

void
gst_cl_plan_fill_job (
    GstClPlan *plan, GstClJob *job, const GstClHistory *history)
{
  if (plan->passes->len == 0)
    return;
  if (gst_cl_frame_has_two_fields (gst_cl_job_get_input (job, 0)) !=
      plan->has_two_fields)
    set_fields (plan, !plan->has_two_fields);

  for (guint i = 0; i + 1 < plan->frames->len; i++)
    ((GstClImage *) plan->frames->pdata[i])->resource =
        &gst_cl_job_get_input (job, i)->resource;
  plan->output->resource = &job->output.resource;
  for (guint i = 0; i < plan->passes->len; i++)
    begin_job (get_pass (plan, i), job, history);
  gst_cl_bind_resource (&get_pass (plan, 0)->scope, &gst_cl_work,
      gst_cl_job_add_scratch (job, &(GstClLayout){ 0 }));
  plan->geometry = (GstClGeometry){ 0 };
  plan->next_pass = plan->n_passes_ahead;

  for (guint i = 0; job->is_ahead && i < plan->n_passes_ahead; i++)
    run_pass (get_pass (plan, i), NULL, 1);
  if (!job->is_ahead)
    gst_cl_plan_run_passes (plan, NULL, 1);

  for (guint i = 0; i < plan->passes->len; i++)
    gst_cl_scope_end_job (&get_pass (plan, i)->scope);
  for (guint i = 0; i < plan->images->len; i++)
    ((GstClImage *) plan->images->pdata[i])->resource = NULL;
}
