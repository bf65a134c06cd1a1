/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbasefilter.h"

#include "video/gstclmetas.h"
#include "engine/gstclrepacker.h"
#include "elements/runner/gstclallocation.h"
#include "elements/runner/gstclcontext.h"
#include "elements/runner/gstcloutputqueue.h"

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

/* The input or the output. */
typedef struct {
  GstVideoInfo info;
  gboolean is_on_device;
  GstClRepacker *repacker; /* for a format that the device lacks; or NULL */
} Side;

typedef struct {
  /* Under the object lock. The devices change only while no frames flow. */
  gchar *selector;
  GPtrArray *devices;     /* of GstClDevice; NULL in the NULL state */
  GstClSettings edited;   /* what the properties hold */
  GstClSettings released; /* the same, without changes that are under way */
  guint n_freezes, n_slow_edits;
  GThread *controller; /* while it applies controlled values */
  gboolean is_started;

  guint depth;         /* atomic */
  gint while_building; /* atomic */
  GstClStats stats;
  GstClOutputQueue *queue;
  GstPadEventFunction receive_event; /* the parent's */

  /* The streaming thread's own, from start to stop. */
  GstClSettings settings;
  GstClPlanner planner;
  GstClHistory history;
  GstClJob *job; /* for transform() */
  GstAllocator *device_allocator;
  Side in, out;
  guint frame_number;
  gboolean has_dropped, has_new_caps, has_flushed;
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

/* Settings */

GstClSettings *
gst_cl_base_filter_lock_settings (gpointer filter)
{
  GST_OBJECT_LOCK (filter);
  return &get_private (filter)->edited;
}

void
gst_cl_base_filter_unlock_settings (gpointer filter)
{
  GST_OBJECT_UNLOCK (filter);
}

/* All threads share GObject's queue of notifications, so one slow call would
 * hold back the release of every other thread's values. */
gboolean
gst_cl_base_filter_set_number (
    gpointer filter, guint step, guint index, gdouble number)
{
  Private *priv = get_private (filter);
  GST_CL_LOCK_FOR_SCOPE (GST_OBJECT_GET_LOCK (filter));
  gboolean is_new = priv->edited.of[step].numbers[index] != number;

  priv->edited.of[step].numbers[index] = number;
  if (priv->controller == g_thread_self () ||
      (priv->n_slow_edits > 0 && priv->n_freezes == 0))
    priv->released.of[step].numbers[index] = number;
  return is_new;
}

void
gst_cl_base_filter_note_slow_edit (gpointer filter, gboolean is_under_way)
{
  GST_OBJECT_LOCK (filter);
  get_private (filter)->n_slow_edits += is_under_way ? 1 : -1;
  GST_OBJECT_UNLOCK (filter);
}

static void
release_settings (gpointer filter)
{
  Private *priv = get_private (filter);
  GstClSettings replaced = { 0 };

  GST_OBJECT_LOCK (filter);
  if (priv->n_freezes == 0 && priv->edited.steps) {
    replaced = priv->released;
    priv->released = (GstClSettings){ 0 };
    gst_cl_settings_copy (&priv->released, &priv->edited);
  }
  GST_OBJECT_UNLOCK (filter);
  /* Freeing a large table under the lock would hold frames up. */
  gst_cl_settings_clear (&replaced);
  gst_cl_builds_wake ();
}

/* GObject calls this once for all the properties of a g_object_set(). */
static void
dispatch_properties_changed (
    GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  release_settings (object);
  G_OBJECT_CLASS (PARENT_CLASS)
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

void
gst_cl_base_filter_freeze_settings (gpointer filter)
{
  GST_OBJECT_LOCK (filter);
  get_private (filter)->n_freezes++;
  GST_OBJECT_UNLOCK (filter);
}

void
gst_cl_base_filter_thaw_settings (gpointer filter)
{
  GST_OBJECT_LOCK (filter);
  get_private (filter)->n_freezes--;
  GST_OBJECT_UNLOCK (filter);
  release_settings (filter);
}

const GstClSettings *
gst_cl_base_filter_get_settings (gpointer filter)
{
  return &get_private (filter)->settings;
}

static void
complete_settings (gpointer filter)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (filter);

  if (klass->complete_settings)
    klass->complete_settings (filter, &get_private (filter)->settings);
}

void
gst_cl_base_filter_renew_settings (gpointer filter)
{
  Private *priv = get_private (filter);

  GST_OBJECT_LOCK (filter);
  gst_cl_settings_copy (&priv->settings, &priv->released);
  GST_OBJECT_UNLOCK (filter);
}

GstClWhileBuilding
gst_cl_base_filter_get_while_building (gpointer filter)
{
  return g_atomic_int_get (&get_private (filter)->while_building);
}

void
gst_cl_base_filter_get_measured (gpointer filter, gfloat *measured)
{
  G_STATIC_ASSERT (GST_CL_N_MEASURED == GST_CL_REPORT_FLOATS);
  gst_cl_stats_get_report (&get_private (filter)->stats, measured);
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

static void
set_started (GstElement *element, gboolean is_started)
{
  GST_OBJECT_LOCK (element);
  get_private (element)->is_started = is_started;
  GST_OBJECT_UNLOCK (element);
}

static void
stop (GstElement *element)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (element);
  Private *priv = get_private (element);

  set_started (element, FALSE);
  gst_cl_output_queue_stop (priv->queue);
  gst_cl_planner_clear (&priv->planner);
  gst_cl_history_clear (&priv->history, priv->edited.steps);
  gst_cl_settings_clear (&priv->settings);
  g_clear_pointer (&priv->in.repacker, gst_cl_repacker_free);
  g_clear_pointer (&priv->out.repacker, gst_cl_repacker_free);
  gst_clear_object (&priv->device_allocator);
  if (klass->stop)
    klass->stop (GST_CL_BASE_FILTER (element));
  release_settings (element);
}

static gboolean
start (GstElement *element)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (element);
  Private *priv = get_private (element);
  g_autoptr (GError) error = NULL;

  if (klass->start && !klass->start (GST_CL_BASE_FILTER (element), &error))
    gst_cl_post_error (element, error);
  /* In READY the property may have changed, or the device failed. */
  if (error || !open_devices (element)) {
    stop (element);
    return FALSE;
  }

  gst_cl_stats_restart (&priv->stats);
  gst_cl_output_queue_start (priv->queue, priv->devices);
  priv->planner = (GstClPlanner){ element, klass->category, priv->devices,
    &priv->stats.compiles };
  priv->frame_number = 0;
  priv->has_dropped = priv->has_offered_video_meta = FALSE;
  release_settings (element);
  gst_cl_base_filter_renew_settings (element);
  set_started (element, TRUE);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  if ((transition == GST_STATE_CHANGE_NULL_TO_READY &&
          !open_devices (element)) ||
      (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !start (element)))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (PARENT_CLASS)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    stop (element);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    take_devices (element, NULL);
    gst_cl_programs_wait_for_own_compiles ();
  }
  return result;
}

/* No pad opens before the element has started. */
static gboolean
is_started (GstBaseTransform *trans)
{
  GST_OBJECT_LOCK (trans);
  gboolean result = get_private (trans)->is_started;
  GST_OBJECT_UNLOCK (trans);
  return result;
}

/* The parent is about to forget the segment and the pool of the frames in
 * flight. */
static gboolean
close_sink_pad (GstBaseTransform *trans)
{
  gst_cl_output_queue_drain (get_private (trans)->queue);
  return TRUE;
}

static gboolean
activate_source_pad (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  return mode == GST_PAD_MODE_PUSH &&
      (!active || is_started (GST_BASE_TRANSFORM (parent))) &&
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
get_host_allocator (Private *priv)
{
  return gst_cl_executor_get_allocator (
      gst_cl_output_queue_get_executor (priv->queue, find_pool_device (priv)));
}

static gboolean
set_side (Private *priv, Side *side, const GstCaps *caps)
{
  g_clear_pointer (&side->repacker, gst_cl_repacker_free);
  side->is_on_device = gst_cl_caps_are_on_device (caps, 0);
  if (!gst_cl_caps_read (caps, &side->info))
    return FALSE;

  const GstVideoFormatInfo *stand_in = gst_cl_find_stand_in (side->info.finfo);

  if (stand_in != side->info.finfo)
    side->repacker = gst_cl_repacker_new (
        &side->info, stand_in->format, get_host_allocator (priv));
  return TRUE;
}

static const GstVideoInfo *
get_device_info (const Side *side)
{
  return side->repacker ? gst_cl_repacker_get_stand_in (side->repacker)
                        : &side->info;
}

static gboolean
changes_memory (const Private *priv)
{
  return priv->in.is_on_device != priv->out.is_on_device;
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
  if (!set_side (priv, &priv->in, incaps) ||
      !set_side (priv, &priv->out, outcaps))
    return FALSE;
  complete_settings (trans);
  gst_base_transform_set_passthrough (trans,
      !gst_cl_settings_get_steps (&priv->settings) && !changes_memory (priv));
  return TRUE;
}

static GstAllocator *
get_allocator (Private *priv, GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps || !gst_cl_caps_are_on_device (caps, 0))
    return get_host_allocator (priv);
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
    priv->has_flushed = TRUE;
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
  if (type == GST_EVENT_CAPS)
    gst_cl_base_filter_renew_settings (trans);
  return PARENT_CLASS->sink_event (trans, event);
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
handle_qos (GstBaseTransform *trans, GstEvent *taken)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  Private *priv = get_private (trans);
  g_autoptr (GstEvent) event = gst_cl_stats_note_qos (&priv->stats, taken);

  GST_OBJECT_LOCK (trans);
  gboolean stays_here =
      klass->needs_late_frames && klass->needs_late_frames (&priv->released);
  GST_OBJECT_UNLOCK (trans);
  return stays_here ||
      gst_pad_push_event (trans->sinkpad, g_steal_pointer (&event));
}

static gboolean
handle_src_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS)
    return handle_qos (trans, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE)
    gst_cl_output_queue_note_new_link (get_private (trans)->queue);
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

/* The parent would negotiate here, before the frame has its settings. */
static GstFlowReturn
submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *input)
{
  trans->queued_buf = input;
  return GST_FLOW_OK;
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
set_controller (GstBaseTransform *trans, GThread *thread)
{
  GST_OBJECT_LOCK (trans);
  get_private (trans)->controller = thread;
  GST_OBJECT_UNLOCK (trans);
}

static void
before_transform (GstBaseTransform *trans, GstBuffer *input)
{
  GstClockTime time = get_stream_time (trans, input);

  if (!GST_CLOCK_TIME_IS_VALID (time) ||
      !gst_object_has_active_control_bindings (GST_OBJECT (trans)))
    return;
  set_controller (trans, g_thread_self ());
  gst_object_sync_values (GST_OBJECT (trans), time);
  set_controller (trans, NULL);
}

static GstFlowReturn
bypass (GstBaseTransform *trans, GstBuffer *input)
{
  Private *priv = get_private (trans);
  g_autoptr (GError) error = NULL;

  if (gst_base_transform_is_passthrough (trans))
    gst_cl_stats_note_bypassed (&priv->stats);
  /* Upstream may go on padding its frames after the switch. */
  if (priv->has_offered_video_meta && !priv->may_push_video_meta)
    input = priv->in.repacker
        ? gst_cl_repacker_ensure_default_layout (
              priv->in.repacker, input, &error)
        : gst_cl_frame_ensure_default_layout (&priv->in.info, input, &error);
  return input ? gst_cl_output_queue_bypass (priv->queue, input)
               : gst_cl_output_queue_fail (priv->queue, error);
}

static GstFlowReturn
prepare_output_buffer (
    GstBaseTransform *trans, GstBuffer *input, GstBuffer **output)
{
  Private *priv = get_private (trans);
  g_autoptr (GstBufferPool) pool = gst_base_transform_get_buffer_pool (trans);
  GstFlowReturn result = gst_buffer_pool_is_active (pool) ||
          gst_buffer_pool_set_active (pool, TRUE)
      ? gst_buffer_pool_acquire_buffer (pool, output, NULL)
      : GST_FLOW_ERROR;

  if (result != GST_FLOW_ERROR)
    return result;

  g_autoptr (GError) error =
      g_error_new (GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
          "Could not allocate an output frame of %" G_GSIZE_FORMAT " bytes",
          priv->out.info.size);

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
  gst_cl_metas_copy (outbuf, &priv->out.info, inbuf, &priv->in.info,
      job->geometry.crop.w > 0 ? &job->geometry : NULL);
  if (!is_move)
    gst_buffer_unset_flags (outbuf, GST_BUFFER_FLAG_GAP);
  job->is_staged = priv->in.repacker || priv->out.repacker;
  if ((priv->in.repacker &&
          !gst_cl_repacker_unpack (priv->in.repacker, input, &error)) ||
      (priv->out.repacker &&
          !gst_cl_repacker_divert (priv->out.repacker, output, &error)))
    return gst_cl_output_queue_fail (priv->queue, error);
  if (klass->share_frames)
    klass->share_frames (GST_CL_BASE_FILTER (trans), job);

  /* With no kernel to run, one end is the host, unless it is shared. Where
   * mapping costs nothing, both are. */
  gboolean maps_both = is_move && job->device->transfer == GST_CL_TRANSFER_MAP;
  gboolean maps_input =
      maps_both || (is_move && priv->out.is_on_device && !input->shared);

  if (!gst_cl_frame_open (
          input, GST_MAP_READ, maps_input ? NULL : job->device, &error) ||
      !gst_cl_frame_open (
          output, GST_MAP_WRITE, maps_both ? NULL : job->device, &error))
    return gst_cl_output_queue_fail (priv->queue, error);

  /* A neighbour on another device is reached through the host. */
  job->is_uploaded = !input->shared &&
      (!priv->in.is_on_device || (!maps_both && !input->memory));
  job->is_exported = output->shared != NULL;
  job->is_downloaded = !job->is_exported &&
      (!priv->out.is_on_device || (!maps_both && !output->memory));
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

/* Takes the current properties, and agrees on caps and a pool for them. */
static GstFlowReturn
negotiate (GstBaseTransform *trans)
{
  if (!gst_pad_has_current_caps (trans->sinkpad))
    return GST_FLOW_NOT_NEGOTIATED;
  gst_cl_base_filter_renew_settings (trans);
  complete_settings (trans);
  if (!gst_pad_needs_reconfigure (trans->srcpad))
    return GST_FLOW_OK;
  if (gst_cl_output_queue_drain (get_private (trans)->queue) &&
      gst_base_transform_reconfigure (trans))
    return GST_FLOW_OK;
  return is_flushing (trans) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
}

/* Returns whether passthrough changed; the neighbours then choose new pools. */
static gboolean
update_passthrough (GstBaseTransform *trans)
{
  Private *priv = get_private (trans);
  gboolean is_wanted = !changes_memory (priv) &&
      gst_cl_planner_get_plan (&priv->planner, 0)->passes->len == 0;

  if (gst_base_transform_is_passthrough (trans) == is_wanted)
    return FALSE;
  GST_CL_LOG (trans, "%s passthrough",
      is_wanted ? "no step is on: entering" : "leaving");
  gst_base_transform_set_passthrough (trans, is_wanted);
  gst_base_transform_reconfigure_src (trans);
  gst_base_transform_reconfigure_sink (trans);
  return TRUE;
}

/* Returns OK once the settings, the caps, the plan and the pool all agree. None
 * of them changes from then until the frame has been submitted. A change of one
 * before then, as during a build, starts it all again. */
static GstFlowReturn
settle (GstBaseTransform *trans, GstBuffer *input, guint depth)
{
  Private *priv = get_private (trans);
  GstClockTime start_time = gst_util_get_timestamp ();
  g_autoptr (GError) error = NULL;

  for (gboolean has_waited = FALSE;;) {
    guint serial = gst_cl_builds_get_serial ();
    GstFlowReturn result = negotiate (trans);

    if (result != GST_FLOW_OK)
      return result;

    const GstClRequest request = { &priv->settings, get_device_info (&priv->in),
      get_device_info (&priv->out), input, depth,
      gst_cl_base_filter_get_while_building (trans) };
    GstClPlannerState state =
        gst_cl_planner_update (&priv->planner, &request, &error);

    if (has_waited)
      gst_cl_stats_note_wait (
          &priv->stats, input, gst_util_get_timestamp () - start_time);
    if (state == GST_CL_PLANNER_FAILED)
      return gst_cl_output_queue_fail (priv->queue, error);
    if (state == GST_CL_PLANNER_READY ||
        (state == GST_CL_PLANNER_BEHIND &&
            request.mode == GST_CL_WHILE_BUILDING_AUTO && is_live (trans))) {
      if (update_passthrough (trans))
        continue;
      return GST_FLOW_OK;
    }
    if (request.mode == GST_CL_WHILE_BUILDING_DROP)
      return send_gap (trans, input);
    if (gst_cl_output_queue_is_flushing (priv->queue))
      return GST_FLOW_FLUSHING;
    if (!has_waited)
      GST_CL_LOG (trans, "a frame waits for a build");
    has_waited = TRUE;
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

  gst_cl_plan_fill_job (
      gst_cl_planner_get_plan (&priv->planner, job->device_index), job,
      &priv->history);
  if (job->dispatches->len == 0 && !changes_memory (priv))
    return bypass (trans, gst_cl_frame_steal_buffer (input));
  if (job->dispatches->len > 0 && !gst_cl_job_check_limits (job, &error))
    return gst_cl_output_queue_fail (priv->queue, error);

  priv->job = job;

  GstFlowReturn result =
      klass->prepare_output_buffer (trans, input->buffer, output);

  if (result == GST_FLOW_OK)
    result = klass->transform (trans, input->buffer, *output);
  return result == GST_FLOW_OK
      ? gst_cl_output_queue_submit (priv->queue, g_steal_pointer (&job))
      : result;
}

/* Steps remember frames that are dropped too. */
static void
observe (GstBaseTransform *trans, GstBuffer *input)
{
  Private *priv = get_private (trans);
  GstClArrival arrival = { input, &priv->in.info, GST_CLOCK_TIME_NONE,
    priv->has_new_caps, priv->has_flushed };

  if (trans->segment.format == GST_FORMAT_TIME)
    arrival.running_time = gst_segment_to_running_time (
        &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (input));
  gst_cl_history_observe (&priv->history, &priv->settings, &arrival);
  priv->has_new_caps = priv->has_flushed = FALSE;
}

static GstFlowReturn
drop_late_frame (GstBaseTransform *trans, GstBuffer *input)
{
  Private *priv = get_private (trans);
  GstFlowReturn result = negotiate (trans);

  priv->has_dropped = TRUE;
  if (result != GST_FLOW_OK)
    return result;
  observe (trans, input);
  return gst_cl_output_queue_get_result (priv->queue);
}

/* Never gives the parent a buffer: the output queue pushes them all. */
static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **unused)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  Private *priv = get_private (trans);
  g_autoptr (GstBuffer) input = g_steal_pointer (&trans->queued_buf);
  guint depth = g_atomic_int_get (&priv->depth), index = 0;
  guint number = priv->frame_number++;

  if (gst_cl_stats_drop_if_late (&priv->stats, input))
    return drop_late_frame (trans, input);

  GstFlowReturn result =
      gst_cl_output_queue_wait_for_room (priv->queue, depth, &index);

  if (result == GST_FLOW_OK)
    result = settle (trans, input, depth);
  if (result == GST_FLOW_OK || result == GST_BASE_TRANSFORM_FLOW_DROPPED)
    observe (trans, input);
  if (result != GST_FLOW_OK)
    return result;
  if (klass->inspect)
    klass->inspect (GST_CL_BASE_FILTER (trans), &priv->settings, input);
  if (priv->has_dropped) {
    input = gst_buffer_make_writable (input);
    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT);
    priv->has_dropped = FALSE;
  }

  GstClJob *job = gst_cl_executor_acquire_job (
      gst_cl_output_queue_get_executor (priv->queue, index));

  job->device_index = index;
  job->depth = depth;
  job->number = number;
  job->stream_time = get_stream_time (trans, input);
  gst_cl_job_set_frame_info (
      job, GST_CL_RESOURCE_INPUT, get_device_info (&priv->in));
  gst_cl_job_set_frame_info (
      job, GST_CL_RESOURCE_OUTPUT, get_device_info (&priv->out));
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
  gst_cl_settings_clear (&priv->edited);
  gst_cl_settings_clear (&priv->released);
  g_free (priv->selector);

  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static GType
register_while_building (void)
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
          register_while_building (), GST_CL_WHILE_BUILDING_AUTO,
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
  gst_cl_base_filter_unlock_settings (object);
  release_settings (object);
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
  object_class->dispatch_properties_changed = dispatch_properties_changed;
  object_class->finalize = gst_cl_base_filter_finalize;
  install_properties (object_class);

  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  trans_class->start = is_started;
  trans_class->stop = close_sink_pad;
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
  gst_base_transform_set_passthrough (trans, TRUE);
}
