/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the base class agrees on caps and pools. */

#include "gstclbaseprivate.h"

static void
complete_settings (gpointer filter)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (filter);

  if (klass->complete_settings)
    klass->complete_settings (filter, &get_private (filter)->settings);
}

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
        &priv->runner, query, decide_query, priv->n_held);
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

gboolean
gst_cl_base_filter_check_caps_event (GstBaseTransform *trans, GstEvent *event)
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

/* After an empty answer, an element such as videoconvert gives up, and sends no
 * caps event to refuse. So input that fails for a known cause is let in. An
 * answer must be within the template, so other input gets a warning. */
void
gst_cl_base_filter_amend_empty_caps (GstBaseTransform *trans, GstQuery *query)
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
  return gst_cl_base_filter_is_flushing (trans) ? GST_FLOW_FLUSHING
                                                : GST_FLOW_NOT_NEGOTIATED;
}

void
gst_cl_base_filter_install_negotiation (GstBaseTransformClass *klass)
{
  klass->transform_caps = transform_caps;
  klass->accept_caps = accept_caps;
  klass->fixate_caps = fixate_caps;
  klass->set_caps = set_caps;
  klass->propose_allocation = propose_allocation;
  klass->decide_allocation = decide_allocation;
}
