#include "gstclbasefilter.h"

#include "effects/gstclformat.h"
#include "gstclallocation.h"
#include "gstclflight.h"
#include "runtime/gstclallocator.h"

#define DEFAULT_DEVICE "auto"
#define DEFAULT_DEPTH 2
#define MAX_DEPTH 8

#define CAPS                                                  \
  "video/x-raw, format = (string) " GST_CL_FORMATS ", "       \
  "width = (int) [ 1, 16384 ], height = (int) [ 1, 16384 ], " \
  "framerate = " GST_VIDEO_FPS_RANGE

enum {
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
  PROP_QUEUE_DEPTH,
  PROP_STATS,
};

typedef struct {
  /* Under the object lock. The device changes only while no frames flow. */
  gchar *selector;
  GstClDevice *device;

  guint depth; /* atomic */
  GstClProgress progress;
  GstClFlight *flight;
  GstPadEventFunction receive_event; /* the parent's */

  /* The streaming thread's own, from start to stop. */
  GstAllocator *allocator;
  GstClBuilder *builder;
  GstVideoInfo info;
  gboolean has_new_caps;
  gboolean is_bypassing, has_dropped;
  gboolean has_offered_video_meta, may_push_video_meta;
} GstClBaseFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClBaseFilter, gst_cl_base_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_base_filter_parent_class)

static GstClBaseFilterPrivate *
get_private (gpointer filter)
{
  return gst_cl_base_filter_get_instance_private (filter);
}

static guint
get_depth (GstClBaseFilterPrivate *priv)
{
  return g_atomic_int_get (&priv->depth);
}

gboolean
gst_cl_base_filter_is_live (GstClBaseFilter *filter)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  if (gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (filter), query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  return is_live;
}

/* States */

static void
set_device (GstElement *element, GstClDevice *device)
{
  GstClBaseFilterPrivate *priv = get_private (element);

  GST_OBJECT_LOCK (element);
  g_autoptr (GstClDevice) previous = priv->device;

  priv->device = device;
  GST_OBJECT_UNLOCK (element);
  if (device != previous)
    g_object_notify (G_OBJECT (element), "device-name");
}

static gboolean
open_device (GstElement *element)
{
  g_autofree gchar *selector = NULL;
  g_autoptr (GError) error = NULL;

  g_object_get (element, "device", &selector, NULL);
  set_device (element, gst_cl_device_open (selector, &error));
  if (error)
    gst_cl_post_error (element, error);
  return error == NULL;
}

static GstStateChangeReturn
gst_cl_base_filter_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !open_device (element))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (PARENT_CLASS)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    set_device (element, NULL);
  return result;
}

static gboolean
gst_cl_base_filter_start (GstBaseTransform *trans)
{
  GstClBaseFilterPrivate *priv = get_private (trans);

  /* In READY the property may have changed, or the device failed. */
  if (!open_device (GST_ELEMENT (trans)))
    return FALSE;

  gst_cl_progress_restart (&priv->progress);
  priv->allocator = gst_cl_allocator_new (priv->device);
  priv->builder = gst_cl_builder_new (priv->device, &priv->progress.compiles);
  gst_video_info_init (&priv->info);
  priv->is_bypassing = gst_base_transform_is_passthrough (trans);
  priv->has_dropped = priv->has_offered_video_meta = FALSE;
  return TRUE;
}

static gboolean
gst_cl_base_filter_stop (GstBaseTransform *trans)
{
  GstClBaseFilterPrivate *priv = get_private (trans);

  gst_cl_flight_drain (priv->flight);
  gst_cl_flight_free_idle_lanes (priv->flight);
  g_clear_pointer (&priv->builder, gst_cl_builder_free);
  gst_clear_object (&priv->allocator);
  return TRUE;
}

/* stop() would be too late to wake the task: the pad waits for it first. */
static gboolean
activate_source_pad (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  return mode == GST_PAD_MODE_PUSH &&
      gst_cl_flight_set_active (get_private (parent)->flight, active);
}

/* Negotiation */

static gboolean
gst_cl_base_filter_set_caps (
    GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstClBaseFilterPrivate *priv = get_private (trans);

  gst_cl_flight_free_idle_lanes (priv->flight);
  priv->has_new_caps = TRUE;
  return gst_video_info_from_caps (&priv->info, incaps);
}

static void
note_downstream_metas (GstClBaseFilterPrivate *priv, GstQuery *query)
{
  priv->may_push_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
}

static gboolean
gst_cl_base_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstClBaseFilterPrivate *priv = get_private (trans);

  if (decide_query) {
    priv->has_offered_video_meta = TRUE;
    return gst_cl_allocation_propose (query, priv->allocator, get_depth (priv));
  }

  /* In passthrough, downstream answers. */
  if (!gst_cl_flight_drain (priv->flight))
    return FALSE;

  gboolean is_answered = gst_pad_peer_query (trans->srcpad, query);

  note_downstream_metas (priv, query);
  return is_answered;
}

static gboolean
gst_cl_base_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstClBaseFilterPrivate *priv = get_private (trans);

  note_downstream_metas (priv, query);
  return gst_cl_allocation_decide (
      query, priv->device, priv->allocator, get_depth (priv) + 1);
}

/* Events and queries */

static void
report_last_result (GstBaseTransform *trans)
{
  GstFlowReturn result =
      gst_cl_flight_take_unreported_result (get_private (trans)->flight);

  /* Upstream would have posted this, had another frame come to tell it. */
  if (result == GST_FLOW_NOT_LINKED || result < GST_FLOW_EOS)
    GST_ELEMENT_FLOW_ERROR (trans, result);
}

static gboolean
gst_cl_base_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClBaseFilterPrivate *priv = get_private (trans);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_START) {
    gst_cl_flight_start_flush (priv->flight);
  } else if (type == GST_EVENT_FLUSH_STOP) {
    gst_cl_flight_stop_flush (priv->flight);
    gst_cl_progress_forget_qos (&priv->progress);
    priv->has_dropped = FALSE;
  } else if (GST_EVENT_IS_SERIALIZED (event) &&
      !gst_cl_flight_drain (priv->flight)) {
    /* Upstream sends a sticky event again after the flush. */
    gst_event_unref (event);
    return FALSE;
  }

  if (type == GST_EVENT_EOS)
    report_last_result (trans);
  if (type == GST_EVENT_SEGMENT || type == GST_EVENT_FLUSH_STOP)
    gst_cl_progress_forget_position (&priv->progress);
  if (type == GST_EVENT_SEGMENT || type == GST_EVENT_STREAM_START)
    gst_cl_flight_forget_result (priv->flight);
  return PARENT_CLASS->sink_event (trans, event);
}

/* The parent answers only yes or no, and no to caps means "not negotiated"
 * even where a flush was the cause. */
static GstFlowReturn
receive_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClBaseFilterPrivate *priv = get_private (parent);
  gboolean is_caps = GST_EVENT_TYPE (event) == GST_EVENT_CAPS;

  if (priv->receive_event (pad, parent, event))
    return GST_FLOW_OK;
  if (gst_cl_flight_is_flushing (priv->flight) ||
      GST_PAD_IS_FLUSHING (GST_BASE_TRANSFORM_SRC_PAD (parent)))
    return GST_FLOW_FLUSHING;
  return is_caps ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

static gboolean
gst_cl_base_filter_src_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClBaseFilterPrivate *priv = get_private (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS) {
    gst_cl_progress_note_qos (&priv->progress, event);
    return gst_pad_push_event (trans->sinkpad, event);
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE)
    gst_cl_flight_forget_result (priv->flight);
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

static gboolean
gst_cl_base_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstClBaseFilterPrivate *priv = get_private (trans);
  GstQueryType type = GST_QUERY_TYPE (query);

  if (direction == GST_PAD_SINK && must_follow_frames (trans, query) &&
      !gst_cl_flight_drain (priv->flight))
    return FALSE;
  if (direction == GST_PAD_SRC && type == GST_QUERY_POSITION &&
      gst_cl_progress_answer_position (&priv->progress, query))
    return TRUE;
  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;
  if (direction == GST_PAD_SRC && type == GST_QUERY_LATENCY)
    gst_cl_progress_add_latency (&priv->progress, query);
  return TRUE;
}

/* Frames */

static GstFlowReturn
gst_cl_base_filter_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *input)
{
  if (gst_pad_needs_reconfigure (trans->srcpad) &&
      !gst_cl_flight_drain (get_private (trans)->flight)) {
    gst_buffer_unref (input);
    return GST_FLOW_FLUSHING;
  }
  return PARENT_CLASS->submit_input_buffer (trans, is_discont, input);
}

static void
sync_controllers (GstBaseTransform *trans, GstBuffer *input)
{
  if (trans->segment.format != GST_FORMAT_TIME)
    return;

  GstClockTime time = gst_segment_to_stream_time (
      &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (input));

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (trans), time);
}

/* Properties set the parent's flag at once, from any thread; this follows the
 * frames. Both neighbours have pools to choose again. */
static void
set_bypassing (GstBaseTransform *trans, gboolean is_bypassing)
{
  GstClBaseFilterPrivate *priv = get_private (trans);

  gst_base_transform_set_passthrough (trans, is_bypassing);
  if (priv->is_bypassing == is_bypassing)
    return;
  priv->is_bypassing = is_bypassing;
  gst_base_transform_reconfigure_src (trans);
  gst_base_transform_reconfigure_sink (trans);
}

static GstFlowReturn
bypass (GstBaseTransform *trans, GstBuffer *input)
{
  GstClBaseFilterPrivate *priv = get_private (trans);
  g_autoptr (GError) error = NULL;

  /* Upstream may go on padding its frames after the switch. */
  if (priv->has_offered_video_meta && !priv->may_push_video_meta)
    input = gst_cl_frame_ensure_default_layout (&priv->info, input, &error);
  return input ? gst_cl_flight_bypass (priv->flight, input)
               : gst_cl_flight_fail (priv->flight, error);
}

static GstFlowReturn
acquire_output (GstBaseTransform *trans, GstBuffer **output)
{
  GstClBaseFilterPrivate *priv = get_private (trans);
  g_autoptr (GstBufferPool) pool = NULL;

  /* A negotiation in passthrough leaves no pool. */
  while (!(pool = gst_base_transform_get_buffer_pool (trans))) {
    gst_base_transform_set_passthrough (trans, FALSE);
    gst_base_transform_reconfigure_src (trans);
    if (!gst_cl_flight_drain (priv->flight))
      return GST_FLOW_FLUSHING;
    if (!gst_base_transform_reconfigure (trans))
      return GST_PAD_IS_FLUSHING (trans->srcpad) ? GST_FLOW_FLUSHING
                                                 : GST_FLOW_NOT_NEGOTIATED;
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
          priv->info.size);

  return gst_cl_flight_fail (priv->flight, error);
}

/* Lends the plan for a frame, once there is room for that frame. */
static GstFlowReturn
prepare_work (GstBaseTransform *trans, GstBuffer *input, GstClWork *work)
{
  GstClBaseFilter *self = GST_CL_BASE_FILTER (trans);
  GstClBaseFilterPrivate *priv = get_private (self);
  g_autoptr (GError) error = NULL;

  *work = (GstClWork){ priv->device, priv->allocator, &priv->info, NULL,
    get_depth (priv) };

  GstFlowReturn result =
      gst_cl_flight_wait_for_room (priv->flight, work->depth);
  const GstClRequest request = { priv->device, priv->builder, &priv->info,
    input, gst_cl_frame_has_two_fields (&priv->info, input), priv->has_new_caps,
    work->depth };

  if (result != GST_FLOW_OK)
    return result;
  if (!gst_pad_has_current_caps (trans->sinkpad))
    return GST_FLOW_NOT_NEGOTIATED;

  sync_controllers (trans, input);
  if (!GST_CL_BASE_FILTER_GET_CLASS (self)->get_plan (
          self, &request, &work->plan, &error))
    return gst_cl_flight_fail (priv->flight, error);
  priv->has_new_caps = FALSE;
  set_bypassing (trans, work->plan == NULL);
  return GST_FLOW_OK;
}

/* Never gives the parent a buffer: the flight pushes them all. */
static GstFlowReturn
gst_cl_base_filter_generate_output (GstBaseTransform *trans, GstBuffer **unused)
{
  GstClBaseFilterPrivate *priv = get_private (trans);
  g_autoptr (GstBuffer) input = g_steal_pointer (&trans->queued_buf);
  GstBuffer *output = NULL;
  GstClWork work;

  if (gst_cl_progress_drop_if_late (&priv->progress, input)) {
    priv->has_dropped = TRUE;
    return GST_FLOW_OK;
  }
  if (priv->has_dropped) {
    input = gst_buffer_make_writable (input);
    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT);
    priv->has_dropped = FALSE;
  }

  GstFlowReturn result = prepare_work (trans, input, &work);

  if (result != GST_FLOW_OK)
    return result;
  if (!work.plan || work.plan->launches->len == 0)
    return bypass (trans, g_steal_pointer (&input));

  result = acquire_output (trans, &output);
  if (result != GST_FLOW_OK)
    return result;
  return gst_cl_flight_filter (
      priv->flight, &work, g_steal_pointer (&input), output);
}

/* Unreachable, but without it the parent works in place and picks no pool. */
static GstFlowReturn
gst_cl_base_filter_transform (
    GstBaseTransform *trans, GstBuffer *input, GstBuffer *output)
{
  g_return_val_if_reached (GST_FLOW_NOT_SUPPORTED);
}

/* GObject */

static void
gst_cl_base_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClBaseFilterPrivate *priv = get_private (object);

  if (id == PROP_DEVICE) {
    const gchar *selector = g_value_get_string (value);

    GST_OBJECT_LOCK (object);
    g_free (priv->selector);
    priv->selector = g_strdup (selector ? selector : DEFAULT_DEVICE);
    GST_OBJECT_UNLOCK (object);
  } else if (id == PROP_QUEUE_DEPTH) {
    g_atomic_int_set (&priv->depth, g_value_get_uint (value));
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_cl_base_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClBaseFilterPrivate *priv = get_private (object);

  if (id == PROP_DEVICE || id == PROP_DEVICE_NAME) {
    GST_OBJECT_LOCK (object);
    const gchar *name = priv->device ? priv->device->name : NULL;

    g_value_set_string (value, id == PROP_DEVICE ? priv->selector : name);
    GST_OBJECT_UNLOCK (object);
  } else if (id == PROP_QUEUE_DEPTH) {
    g_value_set_uint (value, get_depth (priv));
  } else if (id == PROP_STATS) {
    g_value_take_boxed (value, gst_cl_progress_get_stats (&priv->progress));
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_cl_base_filter_finalize (GObject *object)
{
  GstClBaseFilterPrivate *priv = get_private (object);

  gst_cl_flight_free (priv->flight);
  g_free (priv->selector);

  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags writable = readable | G_PARAM_WRITABLE;

  g_object_class_install_property (klass, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "auto (a GPU if there is one), gpu, cpu, an index, or part of a name",
          DEFAULT_DEVICE, writable | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (klass, PROP_DEVICE_NAME,
      g_param_spec_string (
          "device-name", "Device name", "The device in use", NULL, readable));
  g_object_class_install_property (klass, PROP_QUEUE_DEPTH,
      g_param_spec_uint ("queue-depth", "Queue depth",
          "Frames in flight on the device (1 is synchronous)", 1, MAX_DEPTH,
          DEFAULT_DEPTH, writable | GST_PARAM_MUTABLE_PLAYING));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts since the last start: frames, uploads, downloads, staged, "
          "compiles, and the mean processing-time in nanoseconds",
          GST_TYPE_STRUCTURE, readable));
}

static void
gst_cl_base_filter_class_init (GstClBaseFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);

  object_class->set_property = gst_cl_base_filter_set_property;
  object_class->get_property = gst_cl_base_filter_get_property;
  object_class->finalize = gst_cl_base_filter_finalize;
  install_properties (object_class);

  element_class->change_state = gst_cl_base_filter_change_state;
  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

  trans_class->start = gst_cl_base_filter_start;
  trans_class->stop = gst_cl_base_filter_stop;
  trans_class->set_caps = gst_cl_base_filter_set_caps;
  trans_class->propose_allocation = gst_cl_base_filter_propose_allocation;
  trans_class->decide_allocation = gst_cl_base_filter_decide_allocation;
  trans_class->sink_event = gst_cl_base_filter_sink_event;
  trans_class->src_event = gst_cl_base_filter_src_event;
  trans_class->query = gst_cl_base_filter_query;
  trans_class->submit_input_buffer = gst_cl_base_filter_submit_input_buffer;
  trans_class->generate_output = gst_cl_base_filter_generate_output;
  trans_class->transform = gst_cl_base_filter_transform;

  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_FILTER, 0);
}

static void
gst_cl_base_filter_init (GstClBaseFilter *self)
{
  GstClBaseFilterPrivate *priv = get_private (self);
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  priv->selector = g_strdup (DEFAULT_DEVICE);
  priv->depth = DEFAULT_DEPTH;
  gst_cl_progress_init (&priv->progress, trans);
  priv->flight = gst_cl_flight_new (trans, &priv->progress);

  priv->receive_event = GST_PAD_EVENTFUNC (trans->sinkpad);
  gst_pad_set_event_full_function (trans->sinkpad, receive_event);
  gst_pad_set_activatemode_function (trans->srcpad, activate_source_pad);
  gst_base_transform_set_qos_enabled (trans, TRUE);
}
