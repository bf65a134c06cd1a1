/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class's object, states, events and queries. */

#include "gstclbaseprivate.h"

#include "runner/gstclcontext.h"

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClBaseFilter, gst_cl_base_filter, GST_TYPE_BASE_TRANSFORM)

GstBaseTransformClass *
gst_cl_base_filter_get_parent_class (void)
{
  return gst_cl_base_filter_parent_class;
}

Private *
gst_cl_base_filter_get_private (gpointer filter)
{
  return gst_cl_base_filter_get_instance_private (filter);
}

/* Settings */

GstClEditor *
gst_cl_base_filter_get_editor (gpointer filter)
{
  return &get_private (filter)->editor;
}

GstClTexts *
gst_cl_base_filter_get_texts (gpointer filter)
{
  return &get_private (filter)->texts;
}

/* GObject calls this once for all the properties of a g_object_set(). */
static void
dispatch_properties_changed (
    GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  gst_cl_editor_release (&get_private (object)->editor);
  G_OBJECT_CLASS (PARENT_CLASS)
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

const GstClSettings *
gst_cl_base_filter_get_settings (gpointer filter)
{
  return &get_private (filter)->settings;
}

void
gst_cl_base_filter_renew_settings (gpointer filter)
{
  Private *priv = get_private (filter);

  gst_cl_editor_copy_released (&priv->editor, &priv->settings);
}

/* States */

GstClRunner *
gst_cl_base_filter_get_runner (gpointer filter)
{
  return &get_private (filter)->runner;
}

static gboolean
open_devices (GstElement *element)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (element);
  GstBaseTransform *trans = GST_BASE_TRANSFORM (element);
  GstPad *device_side =
      klass->output & GST_CL_ON_DEVICE ? trans->srcpad : trans->sinkpad;

  return gst_cl_runner_open (
      &get_private (element)->runner, klass->steps ? NULL : device_side);
}

static void
set_started (GstElement *element, gboolean is_started)
{
  GST_OBJECT_LOCK (element);
  get_private (element)->is_started = is_started;
  get_private (element)->delay = 0;
  GST_OBJECT_UNLOCK (element);
}

static void
stop (GstElement *element)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (element);
  Private *priv = get_private (element);

  set_started (element, FALSE);
  gst_cl_runner_stop (&priv->runner);
  gst_cl_settings_clear (&priv->settings);
  gst_cl_port_clear (&priv->in);
  gst_cl_port_clear (&priv->out);
  gst_clear_caps (&priv->refused);
  gst_cl_texts_stop (&priv->texts);
  if (klass->stop)
    klass->stop (GST_CL_BASE_FILTER (element));
  gst_cl_editor_release (&priv->editor);
}

static gboolean
start (GstElement *element)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (element);
  Private *priv = get_private (element);
  g_autoptr (GError) error = NULL;

  if (!gst_cl_texts_start (&priv->texts, &error) ||
      (klass->start && !klass->start (GST_CL_BASE_FILTER (element), &error)))
    gst_cl_post_error (element, error);
  /* In READY the property may have changed, or the device failed. */
  if (error || !open_devices (element)) {
    stop (element);
    return FALSE;
  }

  gst_cl_runner_start (&priv->runner);
  priv->has_dropped = priv->has_offered_video_meta = FALSE;
  gst_cl_editor_release (&priv->editor);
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
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_cl_runner_close (&get_private (element)->runner);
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
  gst_cl_output_queue_drain (get_private (trans)->runner.queue);
  return TRUE;
}

static gboolean
activate_source_pad (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  return mode == GST_PAD_MODE_PUSH &&
      (!active || is_started (GST_BASE_TRANSFORM (parent))) &&
      gst_cl_output_queue_set_active (
          get_private (parent)->runner.queue, active);
}

/* Events and queries, which keep their place among the frames in flight */

/* A flush drops the events that a subclass holds back with its frames, but the
 * sticky ones still apply. */
static gboolean
restore_event (GstPad *pad, GstEvent **event, gpointer source_pad)
{
  if (GST_EVENT_TYPE (*event) > GST_EVENT_SEGMENT)
    gst_pad_store_sticky_event (source_pad, *event);
  return TRUE;
}

void
gst_cl_base_filter_restore_events (gpointer filter)
{
  GstBaseTransform *trans = filter;

  gst_pad_sticky_events_foreach (trans->sinkpad, restore_event, trans->srcpad);
}

gboolean
gst_cl_event_is_break (GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_GAP:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
    case GST_EVENT_EOS:
      return TRUE;
    default:
      return gst_video_event_parse_still_frame (event, NULL);
  }
}

static gboolean
handle_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  Private *priv = get_private (trans);
  GstEventType type = GST_EVENT_TYPE (event);

  /* Upstream sends a sticky event again after the flush that interrupts it. */
  if (!gst_cl_runner_note_event (&priv->runner, event) ||
      (type == GST_EVENT_CAPS &&
          !gst_cl_base_filter_check_caps_event (trans, event))) {
    gst_event_unref (event);
    return FALSE;
  }
  if (type == GST_EVENT_FLUSH_STOP)
    priv->has_dropped = FALSE;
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

gboolean
gst_cl_base_filter_is_flushing (GstBaseTransform *trans)
{
  return gst_cl_output_queue_is_flushing (get_private (trans)->runner.queue) ||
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
  if (gst_cl_base_filter_is_flushing (GST_BASE_TRANSFORM (parent)))
    return GST_FLOW_FLUSHING;
  return is_caps ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

static gboolean
handle_qos (GstBaseTransform *trans, GstEvent *taken)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  Private *priv = get_private (trans);
  g_autoptr (GstEvent) event =
      gst_cl_stats_note_qos (&priv->runner.stats, taken);

  GST_OBJECT_LOCK (trans);
  gboolean stays_here = klass->needs_late_frames &&
      klass->needs_late_frames (&priv->editor.released);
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
    gst_cl_output_queue_note_new_link (get_private (trans)->runner.queue);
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

void
gst_cl_base_filter_set_delay (gpointer filter, guint n_frames, guint n_buffers)
{
  Private *priv = get_private (filter);
  const GstVideoInfo *info = &priv->in.info;
  GstClockTime delay = info->fps_n > 0
      ? gst_util_uint64_scale_int_ceil (
            n_frames * GST_SECOND, info->fps_d, info->fps_n)
      : n_frames * GST_CL_USUAL_DURATION;

  priv->n_held = n_buffers;
  if (delay == priv->delay)
    return;
  GST_OBJECT_LOCK (filter);
  priv->delay = delay;
  GST_OBJECT_UNLOCK (filter);
  gst_element_post_message (filter, gst_message_new_latency (filter));
}

static void
add_latency (GstBaseTransform *trans, GstQuery *query)
{
  Private *priv = get_private (trans);

  GST_OBJECT_LOCK (trans);
  GstClockTime delay = priv->delay;
  GST_OBJECT_UNLOCK (trans);
  gst_cl_stats_add_latency (&priv->runner.stats, query, delay);
}

static gboolean
answer_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  Private *priv = get_private (trans);
  GstQueryType type = GST_QUERY_TYPE (query);
  g_autoptr (GPtrArray) devices = type == GST_QUERY_CONTEXT
      ? gst_cl_runner_ref_devices (&priv->runner)
      : NULL;

  if (devices && gst_cl_context_answer_query (devices->pdata[0], query))
    return TRUE;
  /* Unlike buffers and events, queries still come while stop() is running. */
  if (GST_QUERY_IS_SERIALIZED (query) && !gst_pad_is_active (trans->sinkpad))
    return FALSE;
  if (direction == GST_PAD_SINK && must_follow_frames (trans, query) &&
      !gst_cl_output_queue_drain (priv->runner.queue))
    return FALSE;
  if (direction == GST_PAD_SRC && type == GST_QUERY_POSITION &&
      gst_cl_stats_answer_position (&priv->runner.stats, query))
    return TRUE;
  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;
  if (direction == GST_PAD_SINK && type == GST_QUERY_CAPS)
    gst_cl_base_filter_amend_empty_caps (trans, query);
  if (direction == GST_PAD_SRC && type == GST_QUERY_LATENCY)
    add_latency (trans, query);
  return TRUE;
}

/* The object */

static void
gst_cl_base_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_runner_set_property (&get_private (object)->runner, id, value);
}

static void
gst_cl_base_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  gst_cl_runner_get_property (&get_private (object)->runner, id, value);
}

static void
gst_cl_base_filter_finalize (GObject *object)
{
  Private *priv = get_private (object);

  gst_cl_runner_clear (&priv->runner);
  gst_cl_texts_clear (&priv->texts);
  gst_cl_editor_clear (&priv->editor);

  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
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
  Private *priv = get_private (object);

  gst_cl_editor_set_steps (
      &priv->editor, klass->steps ? klass->steps : no_steps);
  gst_cl_texts_init (&priv->texts, &priv->editor);
  priv->runner.owner.category = klass->category;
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
  gst_cl_runner_install_properties (object_class);

  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  trans_class->start = is_started;
  trans_class->stop = close_sink_pad;
  trans_class->sink_event = handle_sink_event;
  trans_class->src_event = handle_src_event;
  trans_class->query = answer_query;
  gst_cl_base_filter_install_negotiation (trans_class);
  gst_cl_base_filter_install_frames (trans_class);

  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_FILTER, 0);
}

static void
gst_cl_base_filter_init (GstClBaseFilter *self)
{
  Private *priv = get_private (self);
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  gst_cl_editor_init (&priv->editor, GST_OBJECT (self));
  gst_cl_runner_init (&priv->runner,
      &(GstClOwner){ GST_ELEMENT (self), .segment = &trans->segment,
          .pad = trans->srcpad, .negotiate = gst_cl_base_filter_negotiate });
  priv->receive_event = GST_PAD_EVENTFUNC (trans->sinkpad);
  gst_pad_set_event_full_function (trans->sinkpad, receive_event);
  gst_pad_set_activatemode_function (trans->srcpad, activate_source_pad);
  gst_base_transform_set_qos_enabled (trans, TRUE);
  gst_base_transform_set_passthrough (trans, TRUE);
}
