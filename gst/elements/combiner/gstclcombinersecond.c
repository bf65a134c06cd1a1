/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clcombiner's second pad, which blocks its stream while enough pictures are
 * waiting for frames. */

#include "elements/gstclcaps.h"
#include "gstclcombinerprivate.h"

#define MAX_PICTURES 3
/* Blocking a tee also stops the main stream, whose branch may delay frames. */
#define MAX_PICTURES_OF_TEE 256
/* Of pictures with this many bytes or more, only one may wait. */
#define LARGE_PICTURE ((gsize) 8 * 1024 * 1024)

static void
note_second_activity (GstClCombiner *self)
{
  self->is_stalled = FALSE;
  self->last_heard = g_get_monotonic_time ();
  g_cond_broadcast (&self->changed);
}

static guint
count_waiting_pictures (gsize size)
{
  return size < LARGE_PICTURE ? MAX_PICTURES : 1;
}

/* Returns whether the picture may be queued. A tee that is blocked here sends
 * no main frame either, so the oldest picture is dropped once the backlog has
 * been empty for PATIENCE. */
static gboolean
make_room (GstClCombiner *self, GstBuffer *buffer)
{
  gboolean has_room = gst_cl_second_stream_make_room (&self->second,
      is_behind_tee (self)
          ? MAX_PICTURES_OF_TEE
          : count_waiting_pictures (gst_buffer_get_size (buffer)));

  if (has_room || !is_behind_tee (self) || !self->idle_since ||
      g_get_monotonic_time () < self->idle_since + PATIENCE)
    return has_room;
  gst_cl_second_stream_drop_oldest (&self->second);
  return TRUE;
}

/* Only the main stream hears of downstream's refusals and flushes. */
static GstFlowReturn
get_second_flow (const GstClCombiner *self)
{
  if (self->is_second_flushing || !self->is_active)
    return GST_FLOW_FLUSHING;
  return self->has_ended ? GST_FLOW_EOS : GST_FLOW_OK;
}

static gboolean
is_from_bounded_pool (GstBuffer *buffer)
{
  const GstParentBufferMeta *parent =
      gst_buffer_get_parent_buffer_meta (buffer);
  GstBufferPool *pool = (parent ? parent->buffer : buffer)->pool;
  g_autoptr (GstStructure) config =
      pool ? gst_buffer_pool_get_config (pool) : NULL;
  guint most = 0;

  if (config)
    gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &most);
  return most > 0;
}

GstFlowReturn
gst_cl_combiner_receive_second_frame (
    GstPad *pad, GstObject *parent, GstBuffer *taken)
{
  GstClCombiner *self = GST_CL_COMBINER (parent);
  g_autoptr (GstBuffer) buffer = taken;
  GstFlowReturn flow;

  /* An encoder downstream may hold more frames, each with its picture, than a
   * bounded pool has buffers. A copy lets the buffer return to its pool. */
  if (is_from_bounded_pool (buffer)) {
    buffer = gst_buffer_copy_deep (taken);
    gst_buffer_unref (taken);
    if (!buffer) {
      GST_ELEMENT_ERROR (self, RESOURCE, READ,
          ("Could not copy a frame of the second stream"), (NULL));
      return GST_FLOW_ERROR;
    }
  }

  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  while ((flow = get_second_flow (self)) == GST_FLOW_OK &&
      !make_room (self, buffer))
    g_cond_wait_until (&self->changed, &self->lock,
        g_get_monotonic_time () + G_TIME_SPAN_SECOND);
  if (flow != GST_FLOW_OK)
    return flow;
  note_second_activity (self);
  return gst_cl_second_stream_add (&self->second, g_steal_pointer (&buffer));
}

gboolean
gst_cl_combiner_receive_second_event (
    GstPad *pad, GstObject *parent, GstEvent *taken)
{
  GstClCombiner *self = GST_CL_COMBINER (parent);
  g_autoptr (GstEvent) event = taken;
  GstEventType type = GST_EVENT_TYPE (event);
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    self->is_second_flushing = type == GST_EVENT_FLUSH_START;
  if (type == GST_EVENT_STREAM_START)
    self->second_stream = gst_event_get_seqnum (event);
  note_second_activity (self);
  return gst_cl_second_stream_note_event (&self->second, pad, event);
}

gboolean
gst_cl_combiner_answer_second_query (
    GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstVideoInfo info;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION) {
    gst_query_parse_allocation (query, &caps, NULL);
    if (!caps || !gst_video_info_from_caps (&info, caps))
      return FALSE;
    /* The pool needs buffers for the waiting pictures, the current picture, and
     * one that downstream still uses. */
    gst_query_add_allocation_pool (
        query, NULL, info.size, count_waiting_pictures (info.size) + 2, 0);
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    return TRUE;
  }
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return !GST_QUERY_IS_SERIALIZED (query) &&
        gst_pad_query_default (pad, parent, query);

  g_autoptr (GstCaps) allowed = gst_pad_get_pad_template_caps (pad);

  gst_query_parse_caps (query, &caps);

  g_autoptr (GstCaps) result =
      gst_cl_caps_filter (gst_cl_caps_move (allowed, GST_CL_ANYWHERE), caps);

  gst_query_set_caps_result (query, result);
  return TRUE;
}
