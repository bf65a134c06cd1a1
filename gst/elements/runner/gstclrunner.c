/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclrunner.h"

#include "elements/gstclcaps.h"
#include "engine/gstclcompute.h"
#include "engine/gstclmove.h"
#include "engine/gstclrepacker.h"
#include "gstclallocation.h"
#include "gstclcontext.h"

#define DEFAULT_DEVICE "auto"
#define DEFAULT_DEPTH 2
#define MAX_DEPTH 8

enum {
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
  PROP_QUEUE_DEPTH,
  PROP_WHILE_BUILDING,
  PROP_STATS = GST_CL_RUNNER_N_PROPERTIES,
};

void
gst_cl_runner_init (GstClRunner *runner, const GstClOwner *owner)
{
  *runner = (GstClRunner){ *owner, .selector = g_strdup (DEFAULT_DEVICE),
    .depth = DEFAULT_DEPTH };
  gst_cl_stats_init (&runner->stats, &runner->owner);
  runner->queue = gst_cl_output_queue_new (&runner->owner, &runner->stats);
}

void
gst_cl_runner_clear (GstClRunner *runner)
{
  gst_cl_output_queue_free (runner->queue);
  g_free (runner->selector);
}

/* Devices */

GPtrArray *
gst_cl_runner_ref_devices (GstClRunner *runner)
{
  GST_CL_LOCK_FOR_SCOPE (GST_OBJECT_GET_LOCK (runner->owner.element));

  return runner->devices ? g_ptr_array_ref (runner->devices) : NULL;
}

static gchar *
get_device_names (GstClRunner *self)
{
  g_autoptr (GPtrArray) devices = gst_cl_runner_ref_devices (self);

  if (!devices)
    return NULL;

  GString *names = g_string_new (NULL);

  for (guint i = 0; i < devices->len; i++)
    g_string_append_printf (
        names, "%s%s", i ? ", " : "", GST_CL_DEVICE (devices->pdata[i])->name);
  return g_string_free (names, FALSE);
}

static void
take_devices (GstClRunner *self, GPtrArray *devices)
{
  g_autofree gchar *old_names = get_device_names (self);

  GST_OBJECT_LOCK (self->owner.element);
  GPtrArray *previous = self->devices;

  self->devices = devices;
  GST_OBJECT_UNLOCK (self->owner.element);
  g_clear_pointer (&previous, g_ptr_array_unref);

  g_autofree gchar *names = get_device_names (self);

  if (g_strcmp0 (names, old_names) != 0) {
    GST_CL_OWNER_LOG (&self->owner, "devices: %s", names ? names : "none");
    g_object_notify (G_OBJECT (self->owner.element), "device-name");
  }
}

gboolean
gst_cl_runner_open (GstClRunner *runner, GstPad *device_pad)
{
  GstElement *element = runner->owner.element;
  g_autofree gchar *selector = NULL;
  g_autoptr (GError) error = NULL;

  g_object_get (element, "device", &selector, NULL);

  GPtrArray *devices =
      gst_cl_context_open_devices (element, device_pad, selector, &error);

  if (devices && devices->len > 1 && device_pad) {
    g_set_error (&error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "\"%s\" selects %u OpenCL devices, but only filters can use several",
        selector, devices->len);
    g_clear_pointer (&devices, g_ptr_array_unref);
  }
  take_devices (runner, devices);
  if (error)
    gst_cl_post_error (element, error);
  return error == NULL;
}

void
gst_cl_runner_close (GstClRunner *runner)
{
  take_devices (runner, NULL);
  gst_cl_programs_wait_for_own_compiles ();
}

void
gst_cl_runner_start (GstClRunner *runner)
{
  gst_cl_stats_restart (&runner->stats);
  gst_cl_output_queue_start (runner->queue, runner->devices);
  runner->planner = (GstClPlanner){ runner->owner.element,
    runner->owner.category, runner->devices, &runner->stats.compiles };
  runner->n_observed = 0;
  runner->ahead_start = 0;
}

void
gst_cl_runner_stop (GstClRunner *runner)
{
  gst_cl_reports_clear (&runner->reports, &runner->stats);
  gst_cl_output_queue_stop (runner->queue);
  gst_cl_planner_clear (&runner->planner);
  gst_cl_history_clear (&runner->history);
  gst_clear_object (&runner->device_allocator);
}

/* Caps and pools */

/* The device that is most particular about host memory. */
static guint
find_pool_device (const GstClRunner *self)
{
  guint best = 0;

  for (guint i = 1; i < self->devices->len; i++) {
    if (GST_CL_DEVICE (self->devices->pdata[i])->transfer <
        GST_CL_DEVICE (self->devices->pdata[best])->transfer)
      best = i;
  }
  return best;
}

static GstAllocator *
get_host_allocator (GstClRunner *self)
{
  return gst_cl_executor_get_allocator (
      gst_cl_output_queue_get_executor (self->queue, find_pool_device (self)));
}

void
gst_cl_port_clear (GstClPort *port)
{
  g_clear_pointer (&port->repacker, gst_cl_repacker_free);
}

gboolean
gst_cl_runner_set_port (
    GstClRunner *runner, GstClPort *port, const GstCaps *caps)
{
  gst_cl_reports_finish (&runner->reports, &runner->stats);
  gst_cl_output_queue_reset_executors (runner->queue);
  gst_cl_planner_drop_plans (&runner->planner);
  runner->has_new_caps = TRUE;

  gst_cl_port_clear (port);
  port->is_on_device = gst_cl_caps_are_on_device (caps, 0);
  if (!gst_cl_caps_read (caps, &port->info))
    return FALSE;

  const GstVideoFormatInfo *stand_in = gst_cl_find_stand_in (port->info.finfo);

  if (stand_in != port->info.finfo)
    port->repacker = gst_cl_repacker_new (
        &port->info, stand_in->format, get_host_allocator (runner));
  port->layout = gst_cl_get_layout (gst_cl_port_get_device_info (port));
  return TRUE;
}

static GstAllocator *
get_allocator (GstClRunner *self, GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps || !gst_cl_caps_are_on_device (caps, 0))
    return get_host_allocator (self);
  if (!self->device_allocator)
    self->device_allocator =
        gst_cl_memory_allocator_new (self->devices->pdata[0]);
  return self->device_allocator;
}

static guint
count_in_flight (GstClRunner *self)
{
  guint count = g_atomic_int_get (&self->depth) * self->devices->len;

  return count + (count > 1);
}

gboolean
gst_cl_runner_propose_allocation (
    GstClRunner *runner, GstQuery *query, GstQuery *answer, guint n_held)
{
  GST_CAT_DEBUG_OBJECT (runner->owner.category, runner->owner.element,
      "offering a pool upstream");
  return gst_cl_allocation_propose (query, answer,
      get_allocator (runner, query), count_in_flight (runner) + n_held);
}

gboolean
gst_cl_runner_decide_allocation (GstClRunner *runner, GstQuery *query)
{
  return gst_cl_allocation_decide (runner->owner.element,
      runner->owner.category, query,
      runner->devices->pdata[find_pool_device (runner)],
      get_allocator (runner, query), count_in_flight (runner));
}

/* Events and frames */

static void
report_last_result (GstClRunner *self)
{
  GstFlowReturn result =
      gst_cl_output_queue_take_unreported_result (self->queue);

  /* Upstream would have posted this, had another frame come to tell it. */
  if (result == GST_FLOW_NOT_LINKED || result < GST_FLOW_EOS)
    GST_ELEMENT_FLOW_ERROR (self->owner.element, result);
}

gboolean
gst_cl_runner_note_event (GstClRunner *runner, GstEvent *event)
{
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_START) {
    gst_cl_output_queue_start_flush (runner->queue);
  } else if (type == GST_EVENT_FLUSH_STOP) {
    gst_cl_output_queue_stop_flush (runner->queue);
    gst_cl_reports_clear (&runner->reports, &runner->stats);
    runner->ahead_start = 0;
    gst_cl_stats_forget_qos (&runner->stats);
    runner->has_flushed = TRUE;
    runner->n_observed = 0;
  } else if (GST_EVENT_IS_SERIALIZED (event) &&
      !gst_cl_output_queue_drain (runner->queue)) {
    return FALSE;
  }

  if (type == GST_EVENT_EOS)
    report_last_result (runner);
  if (type == GST_EVENT_SEGMENT || type == GST_EVENT_FLUSH_STOP)
    gst_cl_stats_forget_position (&runner->stats);
  if (type == GST_EVENT_SEGMENT || type == GST_EVENT_STREAM_START)
    gst_cl_output_queue_note_new_segment (runner->queue);
  return TRUE;
}

static gboolean
has_no_live_peer (GstElement *element, GstPad *pad, gpointer is_live)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, is_live, NULL, NULL);
  return !*(gboolean *) is_live;
}

/* Whether frames are lost if the element makes upstream wait. */
static gboolean
is_live (const GstClRunner *self)
{
  gboolean live = FALSE;

  gst_element_foreach_sink_pad (self->owner.element, has_no_live_peer, &live);
  return live;
}

/* convert is gst_segment_to_running_time or gst_segment_to_stream_time. */
static GstClockTime
get_time (const GstClRunner *self, const GstClRequest *request,
    guint64 (*convert) (const GstSegment *, GstFormat, guint64))
{
  return self->owner.segment->format == GST_FORMAT_TIME
      ? convert (self->owner.segment, GST_FORMAT_TIME, request->pts)
      : GST_CLOCK_TIME_NONE;
}

/* If the settings or the caps change during a build, it all starts again. */
static GstFlowReturn
wait_for_plans (GstClRunner *self, const GstClRequest *request)
{
  const GstClOwner *owner = &self->owner;
  GstClockTime start_time = gst_util_get_timestamp ();
  g_autoptr (GError) error = NULL;

  for (gboolean has_waited = FALSE;; has_waited = TRUE) {
    guint serial = gst_cl_builds_get_serial ();
    GstFlowReturn result =
        owner->negotiate ? owner->negotiate (owner->element) : GST_FLOW_OK;

    if (result != GST_FLOW_OK)
      return result;

    GstClWhileBuilding mode = gst_cl_runner_get_while_building (self);
    GstClPlannerState state = gst_cl_planner_update (
        &self->planner, request, self->job_depth, mode, &error);

    if (has_waited)
      gst_cl_stats_note_wait (&self->stats,
          get_time (self, request, gst_segment_to_running_time),
          gst_util_get_timestamp () - start_time);
    if (state == GST_CL_PLANNER_FAILED)
      return gst_cl_output_queue_fail (self->queue, error);
    if (state == GST_CL_PLANNER_READY ||
        (state == GST_CL_PLANNER_BEHIND && mode == GST_CL_WHILE_BUILDING_AUTO &&
            is_live (self)))
      return GST_FLOW_OK;
    if (mode == GST_CL_WHILE_BUILDING_DROP)
      return GST_CL_FLOW_DROP;
    if (gst_cl_output_queue_is_flushing (self->queue))
      return GST_FLOW_FLUSHING;
    if (!has_waited)
      GST_CL_OWNER_LOG (owner, "a frame waits for a build");
    gst_cl_builds_wait (serial);
  }
}

GstFlowReturn
gst_cl_runner_prepare (GstClRunner *runner, const GstClRequest *request)
{
  runner->job_depth = g_atomic_int_get (&runner->depth);

  GstFlowReturn result = gst_cl_output_queue_wait_for_room (
      runner->queue, runner->job_depth, &runner->device_index);

  return result == GST_FLOW_OK ? wait_for_plans (runner, request) : result;
}

const GstClPlan *
gst_cl_runner_get_plan (GstClRunner *runner)
{
  return gst_cl_planner_get_plan (&runner->planner, runner->device_index);
}

void
gst_cl_runner_observe (GstClRunner *runner, const GstClRequest *request)
{
  const GstClArrival arrival = { request->inputs->buffer,
    &request->inputs->port->info,
    get_time (runner, request, gst_segment_to_running_time),
    runner->has_new_caps, runner->has_flushed };

  gst_cl_history_observe (&runner->history, request->settings, &arrival);
  runner->has_new_caps = runner->has_flushed = FALSE;
  runner->n_observed++;
}

static GstClJob *
fill_job (GstClRunner *runner, const GstClRequest *request, gboolean is_ahead)
{
  GstClJob *job = gst_cl_executor_acquire_job (
      gst_cl_output_queue_get_executor (runner->queue, runner->device_index));

  job->started = gst_util_get_timestamp ();
  job->is_ahead = is_ahead;
  job->device_index = runner->device_index;
  job->depth = runner->job_depth;
  job->number = runner->n_observed - 1;
  job->stream_time = get_time (runner, request, gst_segment_to_stream_time);
  for (guint i = 0; i < request->n_inputs; i++) {
    GstClInput *input = &request->inputs[i];
    GstClFrame *frame = gst_cl_job_add_input (
        job, input->port, g_steal_pointer (&input->buffer));

    if (input->picture)
      frame->picture = g_atomic_rc_box_acquire (input->picture);
  }
  gst_cl_job_set_output (job, request->output);
  gst_cl_plan_fill_job (
      gst_cl_planner_get_plan (&runner->planner, runner->device_index), job,
      &runner->history);
  return job;
}

/* A frame's time counts from the look ahead before it. It stays on the device
 * that has the state for that. */
GstClJob *
gst_cl_runner_fill_job (GstClRunner *runner, const GstClRequest *request)
{
  GstClJob *job = fill_job (runner, request, FALSE);

  job->has_state |= runner->ahead_start > 0;
  job->started = runner->ahead_start ?: job->started;
  runner->ahead_start = 0;
  return job;
}

GstFlowReturn
gst_cl_runner_look_ahead (GstClRunner *runner, const GstClRequest *request)
{
  GstFlowReturn result = gst_cl_runner_prepare (runner, request);
  g_autoptr (GstClJob) job = NULL;

  if (result < GST_FLOW_OK)
    return result;
  if (result == GST_FLOW_OK) {
    gst_cl_runner_observe (runner, request);
    job = fill_job (runner, request, TRUE);
    runner->ahead_start = job->started;
  }
  if (job && job->dispatches->len == 0)
    g_clear_pointer (&job, gst_cl_job_release);
  if (job && gst_cl_job_check_limits (job, &job->error) &&
      gst_cl_compute_prepare (job))
    gst_cl_output_queue_submit_ahead (runner->queue, job);
  gst_cl_reports_add (&runner->reports, g_steal_pointer (&job));
  return GST_FLOW_OK;
}

GstFlowReturn
gst_cl_runner_take_report (GstClRunner *runner, GBytes **report)
{
  g_autoptr (GError) error = NULL;

  *report = gst_cl_reports_take (&runner->reports, &runner->stats, &error);
  return error ? gst_cl_output_queue_fail (runner->queue, error) : GST_FLOW_OK;
}

GstFlowReturn
gst_cl_runner_submit (GstClRunner *runner, GstClJob *job)
{
  if (job->dispatches->len == 0 ? gst_cl_move_prepare (job)
                                : gst_cl_job_check_limits (job, &job->error) &&
              gst_cl_compute_prepare (job))
    return gst_cl_output_queue_submit (runner->queue, job);

  GstFlowReturn result = gst_cl_output_queue_fail (runner->queue, job->error);

  gst_cl_job_release (job);
  return result;
}

/* Properties */

GstClWhileBuilding
gst_cl_runner_get_while_building (GstClRunner *runner)
{
  return g_atomic_int_get (&runner->while_building);
}

void
gst_cl_runner_set_property (GstClRunner *runner, guint id, const GValue *value)
{
  if (id == PROP_DEVICE) {
    GST_OBJECT_LOCK (runner->owner.element);
    g_free (runner->selector);
    runner->selector = g_strdup (g_value_get_string (value) ?: DEFAULT_DEVICE);
    GST_OBJECT_UNLOCK (runner->owner.element);
  } else if (id == PROP_QUEUE_DEPTH) {
    g_atomic_int_set (&runner->depth, g_value_get_uint (value));
  } else {
    g_atomic_int_set (&runner->while_building, g_value_get_enum (value));
  }
}

void
gst_cl_runner_get_property (GstClRunner *runner, guint id, GValue *value)
{
  if (id == PROP_DEVICE) {
    GST_OBJECT_LOCK (runner->owner.element);
    g_value_set_string (value, runner->selector);
    GST_OBJECT_UNLOCK (runner->owner.element);
  } else if (id == PROP_DEVICE_NAME) {
    g_value_take_string (value, get_device_names (runner));
  } else if (id == PROP_QUEUE_DEPTH) {
    g_value_set_uint (value, g_atomic_int_get (&runner->depth));
  } else if (id == PROP_WHILE_BUILDING) {
    g_value_set_enum (value, gst_cl_runner_get_while_building (runner));
  } else {
    g_value_take_boxed (value, gst_cl_stats_to_structure (&runner->stats));
  }
}

static gpointer
register_while_building (gpointer unused)
{
  static const GEnumValue values[] = {
    { GST_CL_WHILE_BUILDING_AUTO,
        "A live stream goes on with the last settings, unless they hide less",
        "auto" },
    { GST_CL_WHILE_BUILDING_WAIT, "Frames wait for the build", "wait" },
    { GST_CL_WHILE_BUILDING_DROP, "Frames are replaced by gap events", "drop" },
    { 0 },
  };
  GType type = g_enum_register_static ("GstClWhileBuilding", values);

  gst_type_mark_as_plugin_api (type, 0);
  return GSIZE_TO_POINTER (type);
}

void
gst_cl_runner_install_properties (GObjectClass *klass)
{
  static GOnce once = G_ONCE_INIT;
  GType while_building =
      GPOINTER_TO_SIZE (g_once (&once, register_while_building, NULL));
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags writable = readable | G_PARAM_WRITABLE;

  g_object_class_install_property (klass, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "auto (a GPU if there is one), gpu, cpu, an index, or part of a "
          "name, such as 4090; for a filter also all, or a list split by "
          "commas",
          DEFAULT_DEVICE, writable | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (klass, PROP_DEVICE_NAME,
      g_param_spec_string (
          "device-name", "Device name", "The devices in use", NULL, readable));
  g_object_class_install_property (klass, PROP_QUEUE_DEPTH,
      g_param_spec_uint ("queue-depth", "Queue depth",
          "Frames in flight on a device: 1 is synchronous, and 2 overlaps "
          "transfers",
          1, MAX_DEPTH, DEFAULT_DEPTH, writable | GST_PARAM_MUTABLE_PLAYING));
  g_object_class_install_property (klass, PROP_WHILE_BUILDING,
      g_param_spec_enum ("while-building", "While building",
          "What a filter does with frames whose settings are not built yet",
          while_building, GST_CL_WHILE_BUILDING_AUTO,
          writable | GST_PARAM_MUTABLE_PLAYING));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts since the last start: frames, uploads, downloads, staged, "
          "compiles, and the mean processing-time in nanoseconds",
          GST_TYPE_STRUCTURE, readable));
}
