/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clcombiner
 * @title: clcombiner
 *
 * Attaches the latest frame of a second stream to each frame of the main one,
 * as a mask for clfilter or as in.second for clkernel.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clcombiner name=c ! \
 *     clfilter blur=15 roi-mask=true ! autovideosink \
 *     videotestsrc pattern=ball ! c.second
 * ]|
 */

#include "elements/gstclbasefilter.h"
#include "gstclcombinerprivate.h"

enum { PROP_LATENCY = 1 };

GST_DEBUG_CATEGORY (gst_cl_combiner_debug);

G_DEFINE_TYPE (GstClCombiner, gst_cl_combiner, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    clcombiner, "clcombiner", GST_RANK_NONE, gst_cl_combiner_get_type ());

/* Latency */

/* Returns whether the pad's stream is live. If it is, *latency is raised to at
 * least that stream's latency. */
static gboolean
ask_latency (GstPad *pad, GstClockTime *latency)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;
  GstClockTime own = 0;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, &own, NULL);
  *latency = MAX (*latency, is_live ? own : 0);
  return is_live;
}

gboolean
gst_cl_combiner_is_second_live (GstClCombiner *self)
{
  GstClockTime latency = 0;

  return ask_latency (self->second_pad, &latency);
}

/* Returns whether either stream is live. */
static gboolean
find_latency (GstClCombiner *self, GstClockTime *latency)
{
  *latency = 0;

  gboolean is_live = ask_latency (self->main_pad, latency);

  is_live |= ask_latency (self->second_pad, latency);
  GST_OBJECT_LOCK (self);
  *latency += self->latency;
  GST_OBJECT_UNLOCK (self);
  return is_live;
}

static gboolean
answer_latency (GstClCombiner *self, GstQuery *query)
{
  GstClockTime own_min, min, max;

  if (!gst_pad_peer_query (self->main_pad, query))
    return FALSE;
  gst_query_parse_latency (query, NULL, &own_min, &max);

  gboolean is_live = find_latency (self, &min);

  /* The backlog holds frames while they wait for pictures, so the maximum grows
   * as much as the minimum does. */
  if (GST_CLOCK_TIME_IS_VALID (max) && min > own_min)
    max += min - own_min;
  gst_query_set_latency (query, is_live, min, max);
  return TRUE;
}

gint64
gst_cl_combiner_find_live_deadline (
    GstClCombiner *self, const GstClTimes *frame)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (GST_ELEMENT (self));
  GstClockTime latency;
  gboolean is_live = find_latency (self, &latency);

  GST_OBJECT_LOCK (self);
  gboolean is_playing = GST_STATE (self) == GST_STATE_PLAYING;
  GstClockTime due = GST_ELEMENT (self)->base_time + frame->start + latency;
  GST_OBJECT_UNLOCK (self);

  if (!is_live || !is_playing)
    return 0;
  if (!clock || !frame->is_known)
    return g_get_monotonic_time ();
  return g_get_monotonic_time () +
      MAX (GST_CLOCK_DIFF (gst_clock_get_time (clock), due), 0) / 1000;
}

/* The source pad */

static gboolean
answer_source_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    return answer_latency (GST_CL_COMBINER (parent), query);
  return gst_pad_query_default (pad, parent, query);
}

/* Events and queries from downstream are for the main stream. */
static GstIterator *
list_upstream_pads (GstPad *pad, GstObject *parent)
{
  g_auto (GValue) main_pad = G_VALUE_INIT;

  g_value_set_object (g_value_init (&main_pad, GST_TYPE_PAD),
      GST_CL_COMBINER (parent)->main_pad);
  return gst_iterator_new_single (GST_TYPE_PAD, &main_pad);
}

static gboolean
handle_source_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClCombiner *self = GST_CL_COMBINER (parent);

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK &&
      gst_pad_is_linked (self->second_pad))
    return gst_cl_combiner_seek (self, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE) {
    GST_CL_LOCK_FOR_SCOPE (&self->lock);

    if (self->flow == GST_FLOW_NOT_LINKED || self->flow == GST_FLOW_FLUSHING)
      self->flow = GST_FLOW_OK;
  }
  return gst_pad_push_event (self->main_pad, event);
}

/* Deactivating a pad waits for its streaming thread, so that thread is woken
 * here. */
static gboolean
activate_pad (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstClCombiner *self = GST_CL_COMBINER (parent);

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  g_mutex_lock (&self->lock);
  if (pad == self->source_pad)
    self->is_active = active;
  else if (pad == self->main_pad)
    self->is_flushing = !active;
  else
    self->is_second_flushing = !active;
  if (pad != self->second_pad)
    self->flow = GST_FLOW_OK;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  if (pad != self->source_pad)
    return TRUE;
  return active
      ? gst_pad_start_task (pad, gst_cl_combiner_serve_backlog, self, NULL)
      : gst_pad_stop_task (pad);
}

/* The object */

static void
reset (GstClCombiner *self)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  g_queue_clear_full (&self->backlog, (GDestroyNotify) gst_mini_object_unref);
  gst_cl_second_stream_clear (&self->second);
  gst_cl_second_stream_init (&self->second);
  self->timeline = (GstClTimeline){ 0 };
  gst_segment_init (&self->timeline.segment, GST_FORMAT_TIME);
  gst_video_info_init (&self->info);
  self->main_stream = self->second_stream = GST_SEQNUM_INVALID;
  self->has_ended = self->has_refused_pool = FALSE;
  self->is_stalled = self->has_warned = FALSE;
  self->idle_since = 0;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result = GST_ELEMENT_CLASS (gst_cl_combiner_parent_class)
                                    ->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    reset (GST_CL_COMBINER (element));
  return result;
}

static void
gst_cl_combiner_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  GST_CL_COMBINER (object)->latency = g_value_get_uint64 (value);
  GST_OBJECT_UNLOCK (object);
  gst_element_post_message (
      GST_ELEMENT (object), gst_message_new_latency (GST_OBJECT (object)));
}

static void
gst_cl_combiner_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  g_value_set_uint64 (value, GST_CL_COMBINER (object)->latency);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_combiner_finalize (GObject *object)
{
  GstClCombiner *self = GST_CL_COMBINER (object);

  gst_cl_second_stream_clear (&self->second);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);

  G_OBJECT_CLASS (gst_cl_combiner_parent_class)->finalize (object);
}

static void
add_template (GstElementClass *klass, const gchar *name,
    GstPadDirection direction, GstCaps *caps)
{
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

static void
gst_cl_combiner_class_init (GstClCombinerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) video = gst_caps_from_string ("video/x-raw(ANY)");
  g_autoptr (GstCaps) readable =
      gst_cl_caps_new_template (GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE);

  object_class->set_property = gst_cl_combiner_set_property;
  object_class->get_property = gst_cl_combiner_get_property;
  object_class->finalize = gst_cl_combiner_finalize;
  g_object_class_install_property (object_class, PROP_LATENCY,
      g_param_spec_uint64 ("latency", "Latency",
          "More nanoseconds for which a live frame waits for its second "
          "picture",
          0, G_MAXINT64, 0,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_PLAYING));

  GST_DEBUG_CATEGORY_INIT (
      gst_cl_combiner_debug, "clcombiner", 0, "Which picture each frame gets");
  element_class->change_state = change_state;
  add_template (element_class, "sink", GST_PAD_SINK, video);
  add_template (element_class, "second", GST_PAD_SINK, readable);
  add_template (element_class, "src", GST_PAD_SRC, video);
  gst_element_class_set_static_metadata (element_class, "OpenCL combiner",
      "Filter/Video",
      "Attaches a second picture, such as a mask, to each frame",
      GST_CL_AUTHOR);
}

static GstPad *
add_pad (GstClCombiner *self, const gchar *name, GstPadEventFunction on_event,
    GstPadQueryFunction on_query)
{
  GstPad *pad = gst_pad_new_from_template (
      gst_element_get_pad_template (GST_ELEMENT (self), name), name);

  gst_pad_set_activatemode_function (pad, activate_pad);
  gst_pad_set_event_function (pad, on_event);
  gst_pad_set_query_function (pad, on_query);
  gst_element_add_pad (GST_ELEMENT (self), pad);
  return pad;
}

static void
gst_cl_combiner_init (GstClCombiner *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  reset (self);

  self->main_pad = add_pad (self, "sink", gst_cl_combiner_receive_main_event,
      gst_cl_combiner_answer_main_query);
  gst_pad_set_chain_function (
      self->main_pad, gst_cl_combiner_receive_main_frame);
  GST_PAD_SET_PROXY_CAPS (self->main_pad);
  GST_PAD_SET_PROXY_ALLOCATION (self->main_pad);

  self->second_pad =
      add_pad (self, "second", gst_cl_combiner_receive_second_event,
          gst_cl_combiner_answer_second_query);
  gst_pad_set_chain_function (
      self->second_pad, gst_cl_combiner_receive_second_frame);

  self->source_pad =
      add_pad (self, "src", handle_source_event, answer_source_query);
  gst_pad_set_iterate_internal_links_function (
      self->source_pad, list_upstream_pads);
  GST_PAD_SET_PROXY_CAPS (self->source_pad);
}
