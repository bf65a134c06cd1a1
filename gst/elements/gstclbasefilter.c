/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbasefilter.h"

#include "gstclallocation.h"
#include "gstclcontext.h"
#include "gstcloutputqueue.h"
#include "steps/gstclplanner.h"

#define DEFAULT_DEVICE "auto"
#define DEFAULT_DEPTH 2
#define MAX_DEPTH 8

enum {
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
  PROP_QUEUE_DEPTH,
  PROP_STATS,
  PROP_WHILE_BUILDING,
};

enum { WHILE_BUILDING_AUTO, WHILE_BUILDING_WAIT, WHILE_BUILDING_DROP };

typedef struct {
  /* Under the object lock. The devices change only while no frames flow. */
  gchar *selector;
  GPtrArray *devices; /* of GstClDevice; NULL in the NULL state */
  GstClSettings settings;
  GstClSettings frozen; /* what frames use instead, while n_freezes > 0 */
  guint n_freezes;

  guint depth;                                  /* atomic */
  gint while_building, is_idle, changes_memory; /* atomic */
  GstClStats stats;
  GstClOutputQueue *queue;
  GstPadEventFunction receive_event; /* the parent's */

  /* The streaming thread's own, from start to stop. */
  GstClPlanner planner;
  GstClHistory history;
  GstClJob *job; /* for transform() */
  GstAllocator *device_allocator;
  GstVideoInfo in_info, out_info;
  guint frame_number;
  gboolean takes_from_device, outputs_to_device;
  gboolean is_bypassing, has_dropped, has_new_caps;
  gboolean has_offered_video_meta, may_push_video_meta;
} GstClBaseFilterPrivate;

typedef GstClBaseFilterPrivate Private;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClBaseFilter, gst_cl_base_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_base_filter_parent_class)

static Private *
get_private (gpointer filter)
{
  return gst_cl_base_filter_get_instance_private (filter);
}

/* Whether the next frames will be left as they are. */
static void
set_idle (GstBaseTransform *trans, gboolean is_idle)
{
  Private *priv = get_private (trans);

  g_atomic_int_set (&priv->is_idle, is_idle);
  gst_base_transform_set_passthrough (
      trans, is_idle && !g_atomic_int_get (&priv->changes_memory));
}

GstClSettings *
gst_cl_base_filter_lock_settings (gpointer filter)
{
  GST_OBJECT_LOCK (filter);
  return &get_private (filter)->settings;
}

void
gst_cl_base_filter_unlock_settings (gpointer filter, gboolean has_changed)
{
  guint steps = gst_cl_settings_get_steps (&get_private (filter)->settings);

  GST_OBJECT_UNLOCK (filter);
  if (has_changed) {
    set_idle (filter, steps == 0);
    gst_cl_builds_wake ();
  }
}

void
gst_cl_base_filter_freeze_settings (gpointer filter)
{
  Private *priv = get_private (filter);

  GST_OBJECT_LOCK (filter);
  if (priv->n_freezes++ == 0)
    gst_cl_settings_copy (&priv->frozen, &priv->settings);
  GST_OBJECT_UNLOCK (filter);
}

void
gst_cl_base_filter_thaw_settings (gpointer filter)
{
  Private *priv = get_private (filter);

  GST_OBJECT_LOCK (filter);
  if (--priv->n_freezes == 0)
    gst_cl_settings_clear (&priv->frozen);
  gst_cl_base_filter_unlock_settings (filter, TRUE);
}

void
gst_cl_base_filter_get_measured (gpointer filter, gfloat *measured)
{
  G_STATIC_ASSERT (GST_CL_N_MEASURED == GST_CL_REPORT_FLOATS);
  gst_cl_stats_get_report (&get_private (filter)->stats, measured);
}

static void
copy_frame_settings (GstBaseTransform *trans, GstClSettings *copy)
{
  Private *priv = get_private (trans);

  GST_OBJECT_LOCK (trans);
  gst_cl_settings_copy (
      copy, priv->n_freezes > 0 ? &priv->frozen : &priv->settings);
  GST_OBJECT_UNLOCK (trans);
}

/* Devices and states */

GstClDevice *
gst_cl_base_filter_get_device (gpointer filter)
{
  return get_private (filter)->devices->pdata[0];
}

static GPtrArray *
ref_devices (GstElement *element)
{
  Private *priv = get_private (element);

  GST_OBJECT_LOCK (element);
  GPtrArray *devices = priv->devices ? g_ptr_array_ref (priv->devices) : NULL;
  GST_OBJECT_UNLOCK (element);
  return devices;
}

static gchar *
get_device_names (GstElement *element)
{
  g_autoptr (GPtrArray) devices = ref_devices (element);

  if (!devices)
    return NULL;

  GString *names = g_string_new (NULL);

  for (guint i = 0; i < devices->len; i++)
    g_string_append_printf (
        names, "%s%s", i ? ", " : "", GST_CL_DEVICE (devices->pdata[i])->name);
  return g_string_free (names, FALSE);
}

static void
take_devices (GstElement *element, GPtrArray *devices)
{
  Private *priv = get_private (element);
  g_autofree gchar *old_names = get_device_names (element);

  GST_OBJECT_LOCK (element);
  GPtrArray *previous = priv->devices;

  priv->devices = devices;
  GST_OBJECT_UNLOCK (element);
  g_clear_pointer (&previous, g_ptr_array_unref);

  g_autofree gchar *names = get_device_names (element);

  if (g_strcmp0 (names, old_names) != 0) {
    GST_CL_LOG (element, "devices: %s", names ? names : "none");
    g_object_notify (G_OBJECT (element), "device-name");
  }
}

/* Posts its own error. */
static gboolean
open_devices (GstElement *element)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (element);
  GstBaseTransform *trans = GST_BASE_TRANSFORM (element);
  GstPad *device_side =
      klass->output & GST_CL_ON_DEVICE ? trans->srcpad : trans->sinkpad;
  g_autofree gchar *selector = NULL;
  g_autoptr (GError) error = NULL;

  g_object_get (element, "device", &selector, NULL);

  GPtrArray *devices = gst_cl_context_open_devices (
      element, klass->steps ? NULL : device_side, selector, &error);

  if (devices && devices->len > 1 && !klass->steps) {
    g_set_error (&error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "\"%s\" selects %u OpenCL devices, but only filters can use several",
        selector, devices->len);
    g_clear_pointer (&devices, g_ptr_array_unref);
  }
  take_devices (element, devices);
  if (error)
    gst_cl_post_error (element, error);
  return error == NULL;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !open_devices (element))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (PARENT_CLASS)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    take_devices (element, NULL);
    gst_cl_programs_wait_for_own_compiles ();
  }
  return result;
}

static gboolean
start (GstBaseTransform *trans)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  Private *priv = get_private (trans);
  g_autoptr (GError) error = NULL;

  if (klass->start && !klass->start (GST_CL_BASE_FILTER (trans), &error))
    gst_cl_post_error (GST_ELEMENT (trans), error);
  /* In READY the property may have changed, or the device failed. */
  if (error || !open_devices (GST_ELEMENT (trans))) {
    klass->parent_class.stop (trans);
    return FALSE;
  }

  gst_cl_stats_restart (&priv->stats);
  gst_cl_output_queue_start (priv->queue, priv->devices);
  priv->planner = (GstClPlanner){ GST_ELEMENT (trans), klass->category,
    priv->devices, &priv->stats.compiles };
  priv->frame_number = 0;
  priv->is_bypassing = gst_base_transform_is_passthrough (trans);
  priv->has_dropped = priv->has_offered_video_meta = FALSE;
  return TRUE;
}

static gboolean
stop (GstBaseTransform *trans)
{
  Private *priv = get_private (trans);

  gst_cl_output_queue_stop (priv->queue);
  gst_cl_planner_clear (&priv->planner);
  gst_cl_history_clear (&priv->history, priv->settings.steps);
  gst_clear_object (&priv->device_allocator);
  return TRUE;
}

/* The parent's start() comes when the sink pad is open already, and its stop()
 * too late to wake the task, which the pad waits for first. */
static gboolean
activate_source_pad (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  return mode == GST_PAD_MODE_PUSH &&
      (!active || start (GST_BASE_TRANSFORM (parent))) &&
      gst_cl_output_queue_set_active (get_private (parent)->queue, active);
}

/* Caps and pools */

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  GstClPlaces places = direction == GST_PAD_SINK ? klass->output : klass->input;
  g_autoptr (GPtrArray) devices = ref_devices (GST_ELEMENT (trans));
  g_autoptr (GstCaps) allowed = gst_pad_get_pad_template_caps (trans->sinkpad);
  g_autoptr (GstCaps) frames =
      gst_caps_intersect_full (caps, allowed, GST_CAPS_INTERSECT_FIRST);

  /* A pool is on one device, so the frames of several meet on the host. */
  if (direction == GST_PAD_SINK && devices && devices->len > 1)
    places &= GST_CL_IN_SYSTEM_MEMORY;

  return gst_cl_caps_filter (gst_cl_caps_move (frames, places), filter);
}

/* A frame that is too large is let in, since only its caps event can be refused
 * with an error that says so. */
static gboolean
accept_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps)
{
  return (direction == GST_PAD_SINK && !gst_cl_caps_check_size (caps, NULL)) ||
      PARENT_CLASS->accept_caps (trans, direction, caps);
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
    GstCaps *choices)
{
  return gst_caps_fixate (gst_cl_caps_choose_place (
      trans->srcpad, caps, caps, choices, GST_TYPE_CL_BASE_FILTER));
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  Private *priv = get_private (trans);

  GST_CL_LOG (trans, "negotiated %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT,
      incaps, outcaps);
  gst_cl_output_queue_reset_executors (priv->queue);
  gst_cl_planner_drop_plans (&priv->planner);
  priv->has_new_caps = TRUE;
  priv->takes_from_device = gst_cl_caps_are_on_device (incaps, 0);
  priv->outputs_to_device = gst_cl_caps_are_on_device (outcaps, 0);
  g_atomic_int_set (&priv->changes_memory,
      priv->takes_from_device != priv->outputs_to_device);
  set_idle (trans, g_atomic_int_get (&priv->is_idle));
  return gst_cl_caps_read (incaps, &priv->in_info) &&
      gst_cl_caps_read (outcaps, &priv->out_info);
}

/* The device that is most particular about host memory. */
static guint
find_pool_device (const Private *priv)
{
  guint best = 0;

  for (guint i = 1; i < priv->devices->len; i++) {
    if (GST_CL_DEVICE (priv->devices->pdata[i])->transfer <
        GST_CL_DEVICE (priv->devices->pdata[best])->transfer)
      best = i;
  }
  return best;
}

static GstAllocator *
get_allocator (Private *priv, GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps || !gst_cl_caps_are_on_device (caps, 0))
    return gst_cl_executor_get_allocator (gst_cl_output_queue_get_executor (
        priv->queue, find_pool_device (priv)));
  if (!priv->device_allocator)
    priv->device_allocator =
        gst_cl_memory_allocator_new (priv->devices->pdata[0]);
  return priv->device_allocator;
}

static guint
count_in_flight (Private *priv)
{
  guint count = g_atomic_int_get (&priv->depth) * priv->devices->len;

  return count + (count > 1);
}

static void
note_downstream_metas (Private *priv, GstQuery *query)
{
  priv->may_push_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
}

static gboolean
propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  Private *priv = get_private (trans);

  if (decide_query) {
    priv->has_offered_video_meta = TRUE;
    GST_CAT_DEBUG_OBJECT (
        priv->stats.category, trans, "offering a pool upstream");
    return gst_cl_allocation_propose (query, decide_query,
        get_allocator (priv, query), count_in_flight (priv));
  }

  /* In passthrough, downstream answers. */
  if (!gst_cl_output_queue_drain (priv->queue))
    return FALSE;

  gboolean is_answered = gst_pad_peer_query (trans->srcpad, query);

  note_downstream_metas (priv, query);
  return is_answered;
}

static gboolean
decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  Private *priv = get_private (trans);

  note_downstream_metas (priv, query);
  return gst_cl_allocation_decide (trans,
      GST_CL_BASE_FILTER_GET_CLASS (trans)->category, query,
      priv->devices->pdata[find_pool_device (priv)],
      get_allocator (priv, query), count_in_flight (priv));
}

/* Events and queries, which keep their place among the frames in flight */

static void
report_last_result (GstBaseTransform *trans)
{
  GstFlowReturn result =
      gst_cl_output_queue_take_unreported_result (get_private (trans)->queue);

  /* Upstream would have posted this, had another frame come to tell it. */
  if (result == GST_FLOW_NOT_LINKED || result < GST_FLOW_EOS)
    GST_ELEMENT_FLOW_ERROR (trans, result);
}

static gboolean
check_size (GstBaseTransform *trans, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (!gst_cl_caps_check_size (caps, &error))
    gst_cl_post_error (GST_ELEMENT (trans), error);
  return error == NULL;
}

static gboolean
handle_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  Private *priv = get_private (trans);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_START) {
    gst_cl_output_queue_start_flush (priv->queue);
  } else if (type == GST_EVENT_FLUSH_STOP) {
    gst_cl_output_queue_stop_flush (priv->queue);
    gst_cl_stats_forget_qos (&priv->stats);
    gst_cl_history_clear (&priv->history, priv->settings.steps);
    priv->has_dropped = FALSE;
    priv->frame_number = 0;
  } else if (GST_EVENT_IS_SERIALIZED (event) &&
      !gst_cl_output_queue_drain (priv->queue)) {
    /* Upstream sends a sticky event again after the flush. */
    gst_event_unref (event);
    return FALSE;
  }

  if (type == GST_EVENT_EOS)
    report_last_result (trans);
  if (type == GST_EVENT_SEGMENT || type == GST_EVENT_FLUSH_STOP)
    gst_cl_stats_forget_position (&priv->stats);
  if (type == GST_EVENT_SEGMENT || type == GST_EVENT_STREAM_START)
    gst_cl_output_queue_note_new_segment (priv->queue);
  if (type == GST_EVENT_CAPS && !check_size (trans, event)) {
    gst_event_unref (event);
    return FALSE;
  }

  gboolean is_handled = PARENT_CLASS->sink_event (trans, event);

  /* Both neighbours choose their pools after new caps anyway. */
  if (type == GST_EVENT_CAPS)
    priv->is_bypassing = gst_base_transform_is_passthrough (trans);
  return is_handled;
}

/* Downstream is shut down first, so it may flush before this element knows. */
static gboolean
leads_to_flush (GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  if (!peer)
    return FALSE;

  GST_OBJECT_LOCK (peer);
  gboolean is_flushed = GST_PAD_IS_FLUSHING (peer);
  GST_OBJECT_UNLOCK (peer);
  return is_flushed || gst_pad_forward (peer, leads_to_flush, NULL);
}

static gboolean
is_flushing (GstBaseTransform *trans)
{
  return gst_cl_output_queue_is_flushing (get_private (trans)->queue) ||
      leads_to_flush (trans->srcpad, NULL);
}

/* The parent answers only yes or no, and no to caps means "not negotiated"
 * even where a flush was the cause. */
static GstFlowReturn
receive_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Private *priv = get_private (parent);
  gboolean is_caps = GST_EVENT_TYPE (event) == GST_EVENT_CAPS;

  if (priv->receive_event (pad, parent, event))
    return GST_FLOW_OK;
  if (is_flushing (GST_BASE_TRANSFORM (parent)))
    return GST_FLOW_FLUSHING;
  return is_caps ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

static gboolean
handle_src_event (GstBaseTransform *trans, GstEvent *event)
{
  Private *priv = get_private (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS)
    return gst_pad_push_event (
        trans->sinkpad, gst_cl_stats_note_qos (&priv->stats, event));
  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE)
    gst_cl_output_queue_note_new_link (priv->queue);
  return PARENT_CLASS->src_event (trans, event);
}

/* Decoders may repeat the ALLOCATION query for every frame, so it waits for the
 * frames in flight only when it goes on downstream. */
static gboolean
must_follow_frames (GstBaseTransform *trans, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_pad_needs_reconfigure (trans->srcpad);
  return GST_QUERY_IS_SERIALIZED (query);
}

/* An element such as videoconvert gives up here, and sends no caps event. */
static void
explain_empty_caps (GstBaseTransform *trans, GstQuery *query)
{
  g_autoptr (GError) error = NULL;
  GstCaps *wanted, *result;

  gst_query_parse_caps (query, &wanted);
  gst_query_parse_caps_result (query, &result);
  if (wanted && gst_caps_is_empty (result) &&
      !gst_cl_caps_check_size (wanted, &error))
    GST_ELEMENT_WARNING (trans, STREAM, FORMAT, ("%s", error->message), (NULL));
}

static gboolean
answer_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  Private *priv = get_private (trans);
  GstQueryType type = GST_QUERY_TYPE (query);
  g_autoptr (GPtrArray) devices =
      type == GST_QUERY_CONTEXT ? ref_devices (GST_ELEMENT (trans)) : NULL;

  if (devices && gst_cl_context_answer_query (devices->pdata[0], query))
    return TRUE;
  /* Unlike buffers and events, queries still come while stop() is running. */
  if (GST_QUERY_IS_SERIALIZED (query) && !gst_pad_is_active (trans->sinkpad))
    return FALSE;
  if (direction == GST_PAD_SINK && must_follow_frames (trans, query) &&
      !gst_cl_output_queue_drain (priv->queue))
    return FALSE;
  if (direction == GST_PAD_SRC && type == GST_QUERY_POSITION &&
      gst_cl_stats_answer_position (&priv->stats, query))
    return TRUE;
  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;
  if (direction == GST_PAD_SINK && type == GST_QUERY_CAPS)
    explain_empty_caps (trans, query);
  if (direction == GST_PAD_SRC && type == GST_QUERY_LATENCY)
    gst_cl_stats_add_latency (&priv->stats, query);
  return TRUE;
}

/* Frames */

static GstFlowReturn
explain_failed_negotiation (GstBaseTransform *trans)
{
  return is_flushing (trans) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
}

static GstFlowReturn
submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *input)
{
  if (gst_pad_needs_reconfigure (trans->srcpad) &&
      !gst_cl_output_queue_drain (get_private (trans)->queue)) {
    gst_buffer_unref (input);
    return GST_FLOW_FLUSHING;
  }

  GstFlowReturn result =
      PARENT_CLASS->submit_input_buffer (trans, is_discont, input);

  return result == GST_FLOW_NOT_NEGOTIATED ? explain_failed_negotiation (trans)
                                           : result;
}

static GstClockTime
get_stream_time (GstBaseTransform *trans, GstBuffer *input)
{
  if (trans->segment.format != GST_FORMAT_TIME)
    return GST_CLOCK_TIME_NONE;
  return gst_segment_to_stream_time (
      &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (input));
}

static void
before_transform (GstBaseTransform *trans, GstBuffer *input)
{
  GstClockTime time = get_stream_time (trans, input);

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (trans), time);
}

/* Properties set the parent's flag at once, from any thread; this follows the
 * frames. Both neighbours have pools to choose again. */
static void
update_passthrough (GstBaseTransform *trans, gboolean is_idle)
{
  Private *priv = get_private (trans);
  gboolean is_bypassing = is_idle && !g_atomic_int_get (&priv->changes_memory);

  set_idle (trans, is_idle);
  if (priv->is_bypassing == is_bypassing)
    return;
  priv->is_bypassing = is_bypassing;
  GST_CL_LOG (trans, "%s passthrough",
      is_bypassing ? "no step is on: entering" : "leaving");
  gst_base_transform_reconfigure_src (trans);
  gst_base_transform_reconfigure_sink (trans);
}

static GstFlowReturn
bypass (GstBaseTransform *trans, GstBuffer *input)
{
  Private *priv = get_private (trans);
  g_autoptr (GError) error = NULL;

  if (priv->is_bypassing)
    gst_cl_stats_note_bypassed (&priv->stats);
  /* Upstream may go on padding its frames after the switch. */
  if (priv->has_offered_video_meta && !priv->may_push_video_meta)
    input = gst_cl_frame_ensure_default_layout (&priv->in_info, input, &error);
  return input ? gst_cl_output_queue_bypass (priv->queue, input)
               : gst_cl_output_queue_fail (priv->queue, error);
}

static GstFlowReturn
prepare_output_buffer (
    GstBaseTransform *trans, GstBuffer *input, GstBuffer **output)
{
  Private *priv = get_private (trans);
  g_autoptr (GstBufferPool) pool = NULL;

  /* A negotiation in passthrough leaves no pool. */
  while (!(pool = gst_base_transform_get_buffer_pool (trans))) {
    gst_base_transform_set_passthrough (trans, FALSE);
    gst_base_transform_reconfigure_src (trans);
    if (!gst_cl_output_queue_drain (priv->queue))
      return GST_FLOW_FLUSHING;
    if (!gst_base_transform_reconfigure (trans))
      return explain_failed_negotiation (trans);
  }

  GstFlowReturn result = gst_buffer_pool_is_active (pool) ||
          gst_buffer_pool_set_active (pool, TRUE)
      ? gst_buffer_pool_acquire_buffer (pool, output, NULL)
      : GST_FLOW_ERROR;

  if (result != GST_FLOW_ERROR)
    return result;

  g_autoptr (GError) error =
      g_error_new (GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
          "Could not allocate an output frame of %" G_GSIZE_FORMAT " bytes",
          priv->out_info.size);

  return gst_cl_output_queue_fail (priv->queue, error);
}

/* Opens the frames of the job, which holds both buffers. */
static GstFlowReturn
transform (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  Private *priv = get_private (trans);
  GstClJob *job = priv->job;
  GstClFrame *input = &job->frames[GST_CL_RESOURCE_INPUT];
  GstClFrame *output = &job->frames[GST_CL_RESOURCE_OUTPUT];
  g_autoptr (GError) error = NULL;
  gboolean is_move = job->dispatches->len == 0;

  job->started = gst_util_get_timestamp ();
  if (klass->share_frames)
    klass->share_frames (GST_CL_BASE_FILTER (trans), job);

  /* With no kernel to run, one end is the host, unless it is shared. Where
   * mapping costs nothing, both are. */
  gboolean maps_both = is_move && job->device->transfer == GST_CL_TRANSFER_MAP;
  gboolean maps_input =
      maps_both || (is_move && priv->outputs_to_device && !input->shared);

  if (!gst_cl_frame_open (
          input, GST_MAP_READ, maps_input ? NULL : job->device, &error) ||
      !gst_cl_frame_open (
          output, GST_MAP_WRITE, maps_both ? NULL : job->device, &error))
    return gst_cl_output_queue_fail (priv->queue, error);

  /* A neighbour on another device is reached through the host. */
  job->is_uploaded = !input->shared &&
      (!priv->takes_from_device || (!maps_both && !input->memory));
  job->is_exported = output->shared != NULL;
  job->is_downloaded = !job->is_exported &&
      (!priv->outputs_to_device || (!maps_both && !output->memory));
  gst_cl_frame_copy_metadata (outbuf, input);
  if (!is_move)
    gst_buffer_unset_flags (outbuf, GST_BUFFER_FLAG_GAP);
  if (!is_move && klass->update_metas)
    klass->update_metas (GST_CL_BASE_FILTER (trans), outbuf);
  return GST_FLOW_OK;
}

/* Whether frames are lost if the filter makes upstream wait. */
static gboolean
is_live (GstBaseTransform *trans)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (trans->sinkpad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

static GstFlowReturn
send_gap (GstBaseTransform *trans, GstBuffer *input)
{
  Private *priv = get_private (trans);

  priv->has_dropped = TRUE;
  if (gst_cl_output_queue_drain (priv->queue) &&
      GST_BUFFER_PTS_IS_VALID (input))
    gst_pad_push_event (trans->srcpad,
        gst_event_new_gap (
            GST_BUFFER_PTS (input), GST_BUFFER_DURATION (input)));

  GstFlowReturn result = gst_cl_output_queue_get_result (priv->queue);

  return result == GST_FLOW_OK ? GST_BASE_TRANSFORM_FLOW_DROPPED : result;
}

/* Returns OK once the planner has a plan that may filter the job's frame. */
static GstFlowReturn
wait_for_plan (GstBaseTransform *trans, const GstClJob *job)
{
  Private *priv = get_private (trans);
  GstBuffer *input = job->frames[GST_CL_RESOURCE_INPUT].buffer;
  GstClockTime start_time = gst_util_get_timestamp ();
  g_autoptr (GError) error = NULL;

  for (gboolean has_waited = FALSE;; has_waited = TRUE) {
    guint serial = gst_cl_builds_get_serial ();
    gint mode = g_atomic_int_get (&priv->while_building);
    g_auto (GstClSettings) wanted = { 0 };

    copy_frame_settings (trans, &wanted);

    GstClPlannerState state =
        gst_cl_planner_update (&priv->planner, &wanted, job, &error);

    if (has_waited)
      gst_cl_stats_note_wait (
          &priv->stats, input, gst_util_get_timestamp () - start_time);
    if (state == GST_CL_PLANNER_FAILED)
      return gst_cl_output_queue_fail (priv->queue, error);
    if (state == GST_CL_PLANNER_READY ||
        (state == GST_CL_PLANNER_BEHIND && mode == WHILE_BUILDING_AUTO &&
            is_live (trans)))
      return GST_FLOW_OK;
    if (mode == WHILE_BUILDING_DROP)
      return send_gap (trans, input);
    if (gst_cl_output_queue_is_flushing (priv->queue))
      return GST_FLOW_FLUSHING;
    if (!has_waited)
      GST_CL_LOG (trans, "a frame waits for a build");
    gst_cl_builds_wait (serial);
  }
}

/* Takes the job, which has its input. */
static GstFlowReturn
run_job (GstBaseTransform *trans, GstClJob *taken)
{
  GstBaseTransformClass *klass = GST_BASE_TRANSFORM_GET_CLASS (trans);
  Private *priv = get_private (trans);
  g_autoptr (GstClJob) job = taken;
  GstClFrame *input = &job->frames[GST_CL_RESOURCE_INPUT];
  GstBuffer **output = &job->frames[GST_CL_RESOURCE_OUTPUT].buffer;
  g_autoptr (GError) error = NULL;
  GstFlowReturn result = wait_for_plan (trans, job);

  if (result != GST_FLOW_OK)
    return result;

  GstClPlan *plan = gst_cl_planner_get_plan (&priv->planner, job->device_index);

  update_passthrough (trans, plan->passes->len == 0);
  gst_cl_plan_fill_job (plan, job, &priv->history);
  if (job->dispatches->len == 0 && !g_atomic_int_get (&priv->changes_memory))
    return bypass (trans, gst_cl_frame_steal_buffer (input));
  if (job->dispatches->len > 0 && !gst_cl_job_check_limits (job, &error))
    return gst_cl_output_queue_fail (priv->queue, error);

  priv->job = job;
  result = klass->prepare_output_buffer (trans, input->buffer, output);
  if (result == GST_FLOW_OK)
    result = klass->transform (trans, input->buffer, *output);
  return result == GST_FLOW_OK
      ? gst_cl_output_queue_submit (priv->queue, g_steal_pointer (&job))
      : result;
}

static void
observe (GstBaseTransform *trans, GstBuffer *input)
{
  Private *priv = get_private (trans);
  GstClArrival arrival = { input, &priv->in_info, GST_CLOCK_TIME_NONE,
    priv->has_new_caps };
  g_auto (GstClSettings) settings = { 0 };

  if (trans->segment.format == GST_FORMAT_TIME)
    arrival.running_time = gst_segment_to_running_time (
        &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (input));
  copy_frame_settings (trans, &settings);
  gst_cl_history_observe (&priv->history, &settings, &arrival);
  priv->has_new_caps = FALSE;
}

/* Never gives the parent a buffer: the output queue pushes them all. */
static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **unused)
{
  Private *priv = get_private (trans);
  g_autoptr (GstBuffer) input = g_steal_pointer (&trans->queued_buf);
  guint depth = g_atomic_int_get (&priv->depth), index = 0;
  guint number = priv->frame_number++;

  observe (trans, input);
  if (gst_cl_stats_drop_if_late (&priv->stats, input)) {
    priv->has_dropped = TRUE;
    return gst_cl_output_queue_get_result (priv->queue);
  }
  if (priv->has_dropped) {
    input = gst_buffer_make_writable (input);
    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT);
    priv->has_dropped = FALSE;
  }

  GstFlowReturn result =
      gst_cl_output_queue_wait_for_room (priv->queue, depth, &index);

  if (result != GST_FLOW_OK)
    return result;
  if (!gst_pad_has_current_caps (trans->sinkpad))
    return GST_FLOW_NOT_NEGOTIATED;

  GstClJob *job = gst_cl_executor_acquire_job (
      gst_cl_output_queue_get_executor (priv->queue, index));

  job->device_index = index;
  job->depth = depth;
  job->number = number;
  job->stream_time = get_stream_time (trans, input);
  gst_cl_job_set_frame_info (job, GST_CL_RESOURCE_INPUT, &priv->in_info);
  gst_cl_job_set_frame_info (job, GST_CL_RESOURCE_OUTPUT, &priv->out_info);
  job->frames[GST_CL_RESOURCE_INPUT].buffer = g_steal_pointer (&input);
  return run_job (trans, job);
}

/* The object */

static void
gst_cl_base_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  Private *priv = get_private (object);

  if (id == PROP_DEVICE) {
    const gchar *selector = g_value_get_string (value);

    GST_OBJECT_LOCK (object);
    g_free (priv->selector);
    priv->selector = g_strdup (selector ? selector : DEFAULT_DEVICE);
    GST_OBJECT_UNLOCK (object);
  } else if (id == PROP_QUEUE_DEPTH) {
    g_atomic_int_set (&priv->depth, g_value_get_uint (value));
  } else if (id == PROP_WHILE_BUILDING) {
    g_atomic_int_set (&priv->while_building, g_value_get_enum (value));
    gst_cl_builds_wake ();
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_cl_base_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  Private *priv = get_private (object);

  if (id == PROP_DEVICE) {
    GST_OBJECT_LOCK (object);
    g_value_set_string (value, priv->selector);
    GST_OBJECT_UNLOCK (object);
  } else if (id == PROP_DEVICE_NAME) {
    g_value_take_string (value, get_device_names (GST_ELEMENT (object)));
  } else if (id == PROP_QUEUE_DEPTH) {
    g_value_set_uint (value, g_atomic_int_get (&priv->depth));
  } else if (id == PROP_WHILE_BUILDING) {
    g_value_set_enum (value, g_atomic_int_get (&priv->while_building));
  } else if (id == PROP_STATS) {
    g_value_take_boxed (value, gst_cl_stats_to_structure (&priv->stats));
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_cl_base_filter_finalize (GObject *object)
{
  Private *priv = get_private (object);

  gst_cl_output_queue_free (priv->queue);
  gst_cl_settings_clear (&priv->settings);
  g_free (priv->selector);

  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static GType
register_while_building (void)
{
  static const GEnumValue values[] = {
    { WHILE_BUILDING_AUTO,
        "A live stream goes on with the last settings, unless they hide less",
        "auto" },
    { WHILE_BUILDING_WAIT, "Frames wait for the build", "wait" },
    { WHILE_BUILDING_DROP, "Frames are replaced by gap events", "drop" },
    { 0 },
  };
  GType type = g_enum_register_static ("GstClWhileBuilding", values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

static void
install_properties (GObjectClass *klass)
{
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
          register_while_building (), WHILE_BUILDING_AUTO,
          writable | GST_PARAM_MUTABLE_PLAYING));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts since the last start: frames, uploads, downloads, staged, "
          "compiles, and the mean processing-time in nanoseconds",
          GST_TYPE_STRUCTURE, readable));
}

static void
add_pad (GstElementClass *klass, GstPadDirection direction,
    const gchar *formats, GstClPlaces places)
{
  g_autoptr (GstCaps) caps = gst_cl_caps_new_template (formats, places);

  gst_element_class_add_pad_template (klass,
      gst_pad_template_new (direction == GST_PAD_SRC ? "src" : "sink",
          direction, GST_PAD_ALWAYS, caps));
}

void
gst_cl_base_filter_class_set_up (GstClBaseFilterClass *klass, const gchar *name,
    const GstClStep *const *steps, const gchar *formats, GstClPlaces input,
    GstClPlaces output)
{
  klass->steps = steps;
  klass->input = input;
  klass->output = output;
  GST_DEBUG_CATEGORY_INIT (
      klass->category, name, 0, "Caps, pools, paths and builds");
  add_pad (GST_ELEMENT_CLASS (klass), GST_PAD_SINK, formats, input);
  add_pad (GST_ELEMENT_CLASS (klass), GST_PAD_SRC, formats, output);
}

/* Only by now does the instance have its subclass's class. */
static void
gst_cl_base_filter_constructed (GObject *object)
{
  static const GstClStep *const no_steps[] = { NULL };
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (object);
  GstClSettings *settings = gst_cl_base_filter_lock_settings (object);

  gst_cl_settings_init (settings, klass->steps ? klass->steps : no_steps);
  gst_cl_base_filter_unlock_settings (object, TRUE);
  get_private (object)->stats.category = klass->category;
  G_OBJECT_CLASS (PARENT_CLASS)->constructed (object);
}

static void
gst_cl_base_filter_class_init (GstClBaseFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->constructed = gst_cl_base_filter_constructed;
  object_class->set_property = gst_cl_base_filter_set_property;
  object_class->get_property = gst_cl_base_filter_get_property;
  object_class->finalize = gst_cl_base_filter_finalize;
  install_properties (object_class);

  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  trans_class->stop = stop;
  trans_class->transform_caps = transform_caps;
  trans_class->accept_caps = accept_caps;
  trans_class->fixate_caps = fixate_caps;
  trans_class->set_caps = set_caps;
  trans_class->propose_allocation = propose_allocation;
  trans_class->decide_allocation = decide_allocation;
  trans_class->sink_event = handle_sink_event;
  trans_class->src_event = handle_src_event;
  trans_class->query = answer_query;
  trans_class->before_transform = before_transform;
  trans_class->submit_input_buffer = submit_input_buffer;
  trans_class->generate_output = generate_output;
  trans_class->prepare_output_buffer = prepare_output_buffer;
  trans_class->transform = transform;

  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_FILTER, 0);
}

static void
gst_cl_base_filter_init (GstClBaseFilter *self)
{
  Private *priv = get_private (self);
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  priv->selector = g_strdup (DEFAULT_DEVICE);
  priv->depth = DEFAULT_DEPTH;
  gst_cl_stats_init (&priv->stats, trans);
  priv->queue = gst_cl_output_queue_new (trans, &priv->stats);

  priv->receive_event = GST_PAD_EVENTFUNC (trans->sinkpad);
  gst_pad_set_event_full_function (trans->sinkpad, receive_event);
  gst_pad_set_activatemode_function (trans->srcpad, activate_source_pad);
  gst_base_transform_set_qos_enabled (trans, TRUE);
}
