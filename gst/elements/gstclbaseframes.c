/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame's way through the base class. */

#include "gstclbaseprivate.h"

#include "engine/gstclrepacker.h"
#include "video/gstclmetas.h"
#include "video/gstclorigin.h"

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

GstFlowReturn
gst_cl_base_filter_look_ahead (gpointer filter, GstClPicture *picture)
{
  Private *priv = get_private (filter);
  GstClInput input = { &priv->in, gst_buffer_ref (picture->buffer), picture };
  const GstClRequest request = { &priv->settings, &input, 1, &priv->out,
    GST_BUFFER_PTS (input.buffer), GST_BUFFER_DURATION (input.buffer) };
  GstFlowReturn result = gst_cl_runner_look_ahead (&priv->runner, &request);

  gst_clear_buffer (&input.buffer);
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

void
gst_cl_base_filter_install_frames (GstBaseTransformClass *klass)
{
  klass->before_transform = before_transform;
  klass->submit_input_buffer = submit_input_buffer;
  klass->generate_output = generate_output;
  klass->prepare_output_buffer = prepare_output_buffer;
  klass->transform = transform;
}
