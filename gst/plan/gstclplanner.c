/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclplanner.h"

#define LOG(self, ...) \
  GST_CAT_INFO_OBJECT ((self)->category, (self)->element, __VA_ARGS__)

void
gst_cl_planner_drop_plans (GstClPlanner *planner)
{
  g_clear_pointer (&planner->ready, g_ptr_array_unref);
  g_clear_pointer (&planner->next, g_ptr_array_unref);
}

static void
forget (GstClSettings *settings)
{
  gst_cl_settings_clear (settings);
  settings->steps = NULL;
}

void
gst_cl_planner_clear (GstClPlanner *planner)
{
  gst_cl_planner_drop_plans (planner);
  forget (&planner->last_good);
  forget (&planner->refused);
  g_clear_error (&planner->refusal);
}

GstClPlan *
gst_cl_planner_get_plan (GstClPlanner *planner, guint device_index)
{
  return planner->ready->pdata[device_index];
}

static gboolean
can_serve (const GPtrArray *plans, const GstClSettings *settings)
{
  return plans &&
      gst_cl_settings_can_share_plan (
          &((GstClPlan *) plans->pdata[0])->settings, settings);
}

static void
log_passes (const GstClPlanner *self, const GstClPlan *plan)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < plan->passes->len; i++) {
    const GstClPass *pass = plan->passes->pdata[i];

    for (guint j = 0; j < pass->n_steps; j++)
      g_string_append_printf (text, "%s%s", j ? "+" : (i ? ", " : ""),
          pass->steps[j].planned->step->name);
  }
  LOG (self, "passes on %s: %s", plan->device->name,
      text->len ? text->str : "none, as no step is on");
}

/* The plan fills in a job that never runs, so that a frame that is too large
 * waits for no build. */
static GstClPlan *
make_plan (GstClDevice *device, const GstClSettings *settings,
    const GstClRequest *request, guint depth, GError **error)
{
  g_autoptr (GstClJob) job = gst_cl_job_new (device);
  g_auto (GstClHistory) history = { 0 };
  const GstClInput *inputs = request->inputs;

  job->depth = depth;
  for (guint i = 0; i < request->n_inputs; i++)
    gst_cl_job_add_input (
        job, inputs[i].port, gst_buffer_ref (inputs[i].buffer));
  gst_cl_job_set_output (job, request->output);

  GstClPlan *plan = gst_cl_plan_new (job, settings);

  if (plan->passes->len > 0 && !plan->error) {
    gst_cl_history_observe (&history, settings,
        &(GstClArrival){
            inputs->buffer, &inputs->port->info, GST_CLOCK_TIME_NONE });
    gst_cl_plan_fill_job (plan, job, &history);
    gst_cl_job_check_limits (job, error);
  }
  return plan;
}

static gboolean
start_plans (GstClPlanner *self, const GstClSettings *settings,
    const GstClRequest *request, guint depth, GError **error)
{
  g_autoptr (GPtrArray) plans =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_plan_free);

  for (guint i = 0; i < self->devices->len; i++) {
    GstClPlan *plan =
        make_plan (self->devices->pdata[i], settings, request, depth, error);

    g_ptr_array_add (plans, plan);
    log_passes (self, plan);
    if (*error)
      return FALSE;
  }
  self->next_start = g_get_monotonic_time ();
  for (guint i = 0; i < plans->len; i++)
    gst_cl_plan_start_builds (plans->pdata[i]);
  g_clear_pointer (&self->next, g_ptr_array_unref);
  self->next = g_steal_pointer (&plans);
  return TRUE;
}

/* Whether frames may go on with the last settings that were built. */
static gboolean
can_stand_in (const GstClPlanner *self, const GstClSettings *wanted)
{
  return self->last_good.steps &&
      !gst_cl_settings_select_changes (
          &self->last_good, wanted, GST_CL_CHANGE_FIRST);
}

/* Returns whether other plans are to be tried. */
static gboolean
handle_failure (GstClPlanner *self, const GstClPlan *plan,
    GstClWhileBuilding mode, const GError *error)
{
  const GstClSettings *failed = &plan->settings;

  if (plan->group_size != (guint) g_atomic_int_get (&plan->device->group_size))
    return TRUE;
  /* Only earlier code for the same steps can stand in for faulty code. */
  if (!(plan->error || gst_cl_is_compile_error (error)) ||
      mode == GST_CL_WHILE_BUILDING_WAIT || !can_stand_in (self, failed) ||
      gst_cl_settings_get_steps (failed) !=
          gst_cl_settings_get_steps (&self->last_good) ||
      gst_cl_settings_can_share_plan (failed, &self->last_good))
    return FALSE;

  gst_cl_settings_copy (&self->refused, failed);
  g_clear_error (&self->refusal);
  self->refusal = g_error_copy (error);
  GST_ELEMENT_WARNING (self->element, RESOURCE, SETTINGS,
      ("%s\n%s", error->message,
          mode == GST_CL_WHILE_BUILDING_DROP
              ? "Frames are dropped until it is corrected."
              : "The previous one stays."),
      (NULL));
  return TRUE;
}

/* Gives FAILED with no error if other plans are to be tried. */
static GstClBuildState
poll_next (GstClPlanner *self, GstClWhileBuilding mode, GError **error)
{
  for (guint i = 0; i < self->next->len; i++) {
    GstClPlan *plan = self->next->pdata[i];
    GstClBuildState state = gst_cl_plan_get_state (plan, self->compiles, error);

    if (state == GST_CL_BUILD_FAILED) {
      if (handle_failure (self, plan, mode, *error))
        g_clear_error (error);
      g_clear_pointer (&self->next, g_ptr_array_unref);
    }
    if (state != GST_CL_BUILD_READY)
      return state;
  }

  LOG (self, "built in %" G_GINT64_FORMAT " ms; %u compiled from source so far",
      (g_get_monotonic_time () - self->next_start) / 1000,
      g_atomic_int_get (self->compiles));
  g_clear_pointer (&self->ready, g_ptr_array_unref);
  self->ready = g_steal_pointer (&self->next);
  gst_cl_settings_copy (
      &self->last_good, &gst_cl_planner_get_plan (self, 0)->settings);
  return GST_CL_BUILD_READY;
}

static void
set_values (GstClPlanner *self, const GstClSettings *wanted)
{
  guint steps = gst_cl_settings_select_changes (
      &gst_cl_planner_get_plan (self, 0)->settings, wanted, GST_CL_CHANGE_NOW);

  for (guint i = 0; i < self->ready->len; i++)
    gst_cl_plan_set_values (self->ready->pdata[i], wanted, steps);
}

GstClPlannerState
gst_cl_planner_update (GstClPlanner *planner, const GstClRequest *request,
    guint depth, GstClWhileBuilding mode, GError **error)
{
  const GstClSettings *wanted = request->settings;
  GstClBuildState state = GST_CL_BUILD_READY;

  while (state != GST_CL_BUILD_RUNNING) {
    if (planner->refused.steps &&
        !gst_cl_settings_can_share_plan (&planner->refused, wanted))
      forget (&planner->refused);
    if (planner->refused.steps && mode == GST_CL_WHILE_BUILDING_DROP)
      return GST_CL_PLANNER_BUILDING;
    if (planner->refused.steps && mode == GST_CL_WHILE_BUILDING_WAIT) {
      g_propagate_error (error, g_error_copy (planner->refusal));
      return GST_CL_PLANNER_FAILED;
    }

    const GstClSettings *settings =
        planner->refused.steps ? &planner->last_good : wanted;

    if (can_serve (planner->ready, settings)) {
      g_clear_pointer (&planner->next, g_ptr_array_unref);
      set_values (planner, wanted);
      if (settings == wanted)
        gst_cl_settings_copy (&planner->last_good, wanted);
      return GST_CL_PLANNER_READY;
    }
    if (can_serve (planner->next, settings) ||
        start_plans (planner, settings, request, depth, error))
      state = poll_next (planner, mode, error);
    if (*error)
      return GST_CL_PLANNER_FAILED;
  }

  if (!planner->ready || !can_stand_in (planner, wanted))
    return GST_CL_PLANNER_BUILDING;
  set_values (planner, wanted);
  return GST_CL_PLANNER_BEHIND;
}
