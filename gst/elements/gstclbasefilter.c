/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbasefilter.h"

#include "engine/gstclrepacker.h"
#include "runner/gstclcontext.h"
#include "video/gstclmetas.h"
#include "video/gstclorigin.h"

typedef struct {
  GstClRunner runner;

  GstClEditor editor;
  gboolean is_started; /* under the object lock */

  GstPadEventFunction receive_event; /* the parent's */

  /* The streaming thread's own, from start to stop. */
  GstClSettings settings;
  GstClPort in, out;
  const GstClRequest *request; /* these two are for transform() */
  GstClJob *job;
  GstCaps *refused; /* the last input caps if they were refused, or NULL */
  gboolean has_dropped;
  gboolean has_offered_video_meta, may_push_video_meta, may_push_crop_meta;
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

GstClEditor *
gst_cl_base_filter_get_editor (gpointer filter)
{
  return &get_private (filter)->editor;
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

  if (klass->start && !klass->start (GST_CL_BASE_FILTER (element), &error))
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

/* Caps and pools */

static gboolean
may_resize (gpointer filter)
{
  const GstClStep *const *steps = GST_CL_BASE_FILTER_GET_CLASS (filter)->steps;

  for (; steps && *steps; steps++) {
    if ((*steps)->get_size)
      return TRUE;
  }
  return FALSE;
}

/* Whether the output's caps have the size that the steps make. */
static gboolean
has_wanted_size (gpointer filter)
{
  const Private *priv = get_private (filter);
  gint width = priv->in.info.width, height = priv->in.info.height;

  gst_cl_settings_get_size (&priv->settings, &width, &height);
  return !may_resize (filter) ||
      (width == priv->out.info.width && height == priv->out.info.height);
}

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  GstClPlaces places = direction == GST_PAD_SINK ? klass->output : klass->input;
  g_autoptr (GPtrArray) devices =
      gst_cl_runner_ref_devices (&get_private (trans)->runner);
  g_autoptr (GstCaps) allowed = gst_pad_get_pad_template_caps (trans->sinkpad);
  g_autoptr (GstCaps) frames =
      gst_caps_intersect_full (caps, allowed, GST_CAPS_INTERSECT_FIRST);

  /* A pool is on one device, so the frames of several meet on the host. */
  if (direction == GST_PAD_SINK && devices && devices->len > 1)
    places &= GST_CL_IN_SYSTEM_MEMORY;
  if (may_resize (trans)) {
    frames = gst_caps_make_writable (frames);
    gst_caps_set_simple (frames, "width", GST_TYPE_INT_RANGE, 1,
        GST_CL_MAX_SIZE, "height", GST_TYPE_INT_RANGE, 1, GST_CL_MAX_SIZE,
        NULL);
  }
  return gst_cl_caps_filter (gst_cl_caps_move (frames, places), filter);
}

static gboolean
check_input (gpointer filter, GstCaps *caps, GError **error)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (filter);

  return gst_cl_caps_check_size (caps, error) &&
      (!klass->check_input || klass->check_input (filter, caps, error));
}

/* Input that fails for a known cause is let in, since only its caps event can
 * be refused with an error that says so. */
static gboolean
accept_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps)
{
  return PARENT_CLASS->accept_caps (trans, direction, caps) ||
      (direction == GST_PAD_SINK && !check_input (trans, caps, NULL));
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
    GstCaps *choices)
{
  g_autoptr (GstCaps) frames = gst_caps_copy (caps);
  gint width, height;

  if (gst_structure_get (gst_caps_get_structure (caps, 0), "width", G_TYPE_INT,
          &width, "height", G_TYPE_INT, &height, NULL)) {
    gst_cl_settings_get_size (&get_private (trans)->settings, &width, &height);
    gst_caps_set_simple (
        frames, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  }
  return gst_caps_fixate (gst_cl_caps_choose_place (
      trans->srcpad, caps, frames, choices, GST_TYPE_CL_BASE_FILTER));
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
  if (!gst_cl_runner_set_port (&priv->runner, &priv->in, incaps) ||
      !gst_cl_runner_set_port (&priv->runner, &priv->out, outcaps) ||
      !has_wanted_size (trans))
    return FALSE;
  complete_settings (trans);
  gst_base_transform_set_passthrough (trans,
      !gst_cl_settings_get_steps (&priv->settings) && !changes_memory (priv));
  return TRUE;
}

static void
note_downstream_metas (Private *priv, GstQuery *query)
{
  priv->may_push_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  priv->may_push_crop_meta = gst_query_find_allocation_meta (
      query, GST_VIDEO_CROP_META_API_TYPE, NULL);
}

static gboolean
propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  Private *priv = get_private (trans);

  if (decide_query) {
    priv->has_offered_video_meta = TRUE;
    return gst_cl_runner_propose_allocation (
        &priv->runner, query, decide_query);
  }

  /* In passthrough, downstream answers. */
  if (!gst_cl_output_queue_drain (priv->runner.queue))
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
  return gst_cl_runner_decide_allocation (&priv->runner, query);
}

/* Events and queries, which keep their place among the frames in flight */

static gboolean
check_caps_event (GstBaseTransform *trans, GstEvent *event)
{
  Private *priv = get_private (trans);
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  /* Caps are sticky, so those that are refused come again and again. */
  if (!check_input (trans, caps, &error) &&
      !(priv->refused && gst_caps_is_equal (caps, priv->refused)))
    gst_cl_post_error (GST_ELEMENT (trans), error);
  gst_caps_replace (&priv->refused, error ? caps : NULL);
  return error == NULL;
}

static gboolean
handle_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  Private *priv = get_private (trans);
  GstEventType type = GST_EVENT_TYPE (event);

  /* Upstream sends a sticky event again after the flush that interrupts it. */
  if (!gst_cl_runner_note_event (&priv->runner, event) ||
      (type == GST_EVENT_CAPS && !check_caps_event (trans, event))) {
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

static gboolean
is_flushing (GstBaseTransform *trans)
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
  if (is_flushing (GST_BASE_TRANSFORM (parent)))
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

/* After an empty answer, an element such as videoconvert gives up, and sends no
 * caps event to refuse. So input that fails for a known cause is let in. An
 * answer must be within the template, so other input gets a warning. */
static void
amend_empty_caps (GstBaseTransform *trans, GstQuery *query)
{
  g_autoptr (GError) error = NULL;
  GstCaps *wanted, *result;

  gst_query_parse_caps (query, &wanted);
  gst_query_parse_caps_result (query, &result);
  if (!wanted || !gst_caps_is_empty (result))
    return;

  g_autoptr (GstCaps) allowed = gst_pad_get_pad_template_caps (trans->sinkpad);

  if (check_input (trans, wanted, &error))
    return;
  if (gst_caps_can_intersect (wanted, allowed)) {
    g_autoptr (GstCaps) let_in =
        gst_caps_intersect_full (wanted, allowed, GST_CAPS_INTERSECT_FIRST);

    gst_query_set_caps_result (query, let_in);
  } else {
    GST_ELEMENT_WARNING (trans, STREAM, FORMAT, ("%s", error->message), (NULL));
  }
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
    amend_empty_caps (trans, query);
  if (direction == GST_PAD_SRC && type == GST_QUERY_LATENCY)
    gst_cl_stats_add_latency (&priv->runner.stats, query);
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

static void
before_transform (GstBaseTransform *trans, GstBuffer *input)
{
  GstClockTime time = trans->segment.format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (
            &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (input))
      : GST_CLOCK_TIME_NONE;

  gst_cl_editor_sync_values (&get_private (trans)->editor, time);
}

static GstFlowReturn
bypass (GstBaseTransform *trans, GstBuffer *input)
{
  Private *priv = get_private (trans);
  g_autoptr (GError) error = NULL;

  if (gst_base_transform_is_passthrough (trans))
    gst_cl_stats_note_bypassed (&priv->runner.stats);
  if (priv->has_dropped) {
    input = gst_buffer_make_writable (input);
    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT);
    priv->has_dropped = FALSE;
  }
  /* Upstream pads or crops its frames as it was offered to, even after a switch
   * to passthrough. */
  if (priv->has_offered_video_meta &&
      (!priv->may_push_video_meta ||
          (!priv->may_push_crop_meta &&
              gst_cl_get_outer_crop (input, &priv->in.info))))
    input = priv->in.repacker
        ? gst_cl_repacker_ensure_default_layout (
              priv->in.repacker, input, &error)
        : gst_cl_frame_ensure_default_layout (&priv->in.info, input, &error);
  return input ? gst_cl_output_queue_bypass (priv->runner.queue, input)
               : gst_cl_output_queue_fail (priv->runner.queue, error);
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

  return gst_cl_output_queue_fail (priv->runner.queue, error);
}

/* Gives the job's output its times and metas. The pixels come later. */
static GstFlowReturn
transform (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  Private *priv = get_private (trans);
  const GstClGeometry *geometry =
      &gst_cl_runner_get_plan (&priv->runner)->geometry;

  gst_cl_metas_copy (outbuf, &priv->out.info, inbuf, &priv->in.info,
      geometry->crop.w > 0 ? geometry : NULL);
  GST_BUFFER_PTS (outbuf) = priv->request->pts;
  GST_BUFFER_DURATION (outbuf) = priv->request->duration;
  if (priv->has_dropped)
    GST_BUFFER_FLAG_SET (outbuf, GST_BUFFER_FLAG_DISCONT);
  priv->has_dropped = FALSE;
  if (priv->job->dispatches->len > 0)
    gst_buffer_unset_flags (outbuf, GST_BUFFER_FLAG_GAP);
  if (klass->share_frames)
    klass->share_frames (GST_CL_BASE_FILTER (trans), priv->job);
  return GST_FLOW_OK;
}

static GstFlowReturn
send_gap (GstBaseTransform *trans, const GstClRequest *request)
{
  Private *priv = get_private (trans);

  priv->has_dropped = TRUE;
  if (gst_cl_output_queue_drain (priv->runner.queue) &&
      GST_CLOCK_TIME_IS_VALID (request->pts))
    gst_pad_push_event (
        trans->srcpad, gst_event_new_gap (request->pts, request->duration));

  GstFlowReturn result = gst_cl_output_queue_get_result (priv->runner.queue);

  return result == GST_FLOW_OK ? GST_BASE_TRANSFORM_FLOW_DROPPED : result;
}

GstFlowReturn
gst_cl_base_filter_negotiate (GstElement *filter)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (filter);

  if (!gst_pad_has_current_caps (trans->sinkpad))
    return GST_FLOW_NOT_NEGOTIATED;
  gst_cl_base_filter_renew_settings (trans);
  complete_settings (trans);
  if (!has_wanted_size (trans))
    gst_base_transform_reconfigure_src (trans);
  if (!gst_pad_needs_reconfigure (trans->srcpad))
    return GST_FLOW_OK;
  if (gst_cl_output_queue_drain (get_private (trans)->runner.queue) &&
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
      gst_cl_runner_get_plan (&priv->runner)->passes->len == 0;

  if (gst_base_transform_is_passthrough (trans) == is_wanted)
    return FALSE;
  GST_CL_LOG (trans, "%s passthrough",
      is_wanted ? "no step is on: entering" : "leaving");
  gst_base_transform_set_passthrough (trans, is_wanted);
  gst_base_transform_reconfigure_src (trans);
  gst_base_transform_reconfigure_sink (trans);
  return TRUE;
}

static GstFlowReturn
run_job (GstBaseTransform *trans, const GstClRequest *request)
{
  GstBaseTransformClass *klass = GST_BASE_TRANSFORM_GET_CLASS (trans);
  Private *priv = get_private (trans);
  g_autoptr (GstClJob) job = gst_cl_runner_fill_job (&priv->runner, request);
  GstClFrame *input = gst_cl_job_get_input (job, 0);

  if (job->dispatches->len == 0 && !changes_memory (priv)) {
    GstBuffer *buffer = gst_cl_frame_steal_buffer (input);

    /* Another input may be the same buffer, which would not be writable. */
    g_clear_pointer (&job, gst_cl_job_release);
    return bypass (trans, buffer);
  }

  priv->request = request;
  priv->job = job;

  GstClockTime wait_start = gst_util_get_timestamp ();
  GstFlowReturn result =
      klass->prepare_output_buffer (trans, input->buffer, &job->output.buffer);

  /* The wait for an output buffer does not count as processing time. */
  job->started += gst_util_get_timestamp () - wait_start;
  if (result == GST_FLOW_OK)
    result = klass->transform (trans, input->buffer, job->output.buffer);
  return result == GST_FLOW_OK
      ? gst_cl_runner_submit (&priv->runner, g_steal_pointer (&job))
      : result;
}

static GstFlowReturn
drop_late_frame (GstBaseTransform *trans, const GstClRequest *request)
{
  Private *priv = get_private (trans);
  GstFlowReturn result = gst_cl_base_filter_negotiate (GST_ELEMENT (trans));

  priv->has_dropped = TRUE;
  if (result != GST_FLOW_OK)
    return result;
  gst_cl_runner_observe (&priv->runner, request);
  return gst_cl_output_queue_get_result (priv->runner.queue);
}

/* The settings, the caps, the plan and the pool agree once the runner has
 * prepared, and none of them changes until the frame has been submitted. */
static GstFlowReturn
run_request (GstBaseTransform *trans, const GstClRequest *request)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  Private *priv = get_private (trans);
  GstFlowReturn result;

  if (gst_base_transform_is_qos_enabled (trans) &&
      gst_cl_stats_drop_if_late (
          &priv->runner.stats, request->pts, request->duration))
    return drop_late_frame (trans, request);
  do
    result = gst_cl_runner_prepare (&priv->runner, request);
  while (result == GST_FLOW_OK && update_passthrough (trans));
  if (result < GST_FLOW_OK)
    return result;

  gst_cl_runner_observe (&priv->runner, request);
  if (result == GST_CL_FLOW_DROP)
    return send_gap (trans, request);
  if (klass->inspect)
    klass->inspect (
        GST_CL_BASE_FILTER (trans), &priv->settings, request->inputs->buffer);
  return run_job (trans, request);
}

GstFlowReturn
gst_cl_base_filter_make_frame (gpointer filter, GstClInput *inputs, guint count,
    GstClockTime pts, GstClockTime duration)
{
  Private *priv = get_private (filter);
  const GstClRequest request = { &priv->settings, inputs, count, &priv->out,
    pts, duration };

  for (guint i = 0; i < count; i++)
    inputs[i].port = &priv->in;

  GstFlowReturn result = run_request (filter, &request);

  for (guint i = 0; i < count; i++)
    gst_clear_buffer (&inputs[i].buffer);
  return result;
}

/* Never gives the parent a buffer: the output queue pushes them all. */
static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **unused)
{
  GstClInput input = { .buffer = g_steal_pointer (&trans->queued_buf) };

  return gst_cl_base_filter_make_frame (trans, &input, 1,
      GST_BUFFER_PTS (input.buffer), GST_BUFFER_DURATION (input.buffer));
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
