/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clcombiner's main stream: its backlog, and the task that gives each frame its
 * picture and pushes it. */

#include "gstclattach.h"
#include "gstclcombinerprivate.h"

#define MAX_BACKLOG 32
#define SEEK_PATIENCE (G_TIME_SPAN_SECOND / 2)
/* A waiting frame checks this often for changes that do not wake it: the second
 * pad being unlinked, or the pipeline starting to play. */
#define RECHECK_MICROSECONDS (20 * G_TIME_SPAN_MILLISECOND)

/* The task */

/* With the lock: whether a frame stops waiting for its picture. */
static gboolean
gives_up (GstClCombiner *self, gint64 since, gint64 live_deadline)
{
  gint64 now = g_get_monotonic_time ();

  if (live_deadline)
    return now >= live_deadline;
  self->is_stalled |= now >= MAX (since, self->last_heard) + PATIENCE;
  return self->is_stalled && self->is_main_blocked && is_behind_tee (self);
}

/* With the lock. A pipeline sends a seek to one sink after another, so the main
 * stream may be flushed just before the seek reaches the combiner. */
static gboolean
expects_seek (const GstClCombiner *self)
{
  return gst_cl_second_stream_has_missed_flush (&self->second) &&
      g_get_monotonic_time () < self->flushed_at + SEEK_PATIENCE;
}

static void
warn_of_stall (GstClCombiner *self)
{
  if (!self->has_warned)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("The second stream has sent no frame, gap or end for %d s",
            PATIENCE_SECONDS),
        (NULL));
  self->has_warned = TRUE;
}

/* Gives a frame its picture, or none. Returns FALSE if the stream stops. */
static gboolean
wait_for_picture (GstClCombiner *self, const GstClTimes *frame,
    GstClSecond *second, GList **skipped)
{
  gint64 since = g_get_monotonic_time (), deadline = 0;

  for (gboolean is_first = TRUE;; is_first = FALSE) {
    second->is_unlinked = !gst_pad_is_linked (self->second_pad);
    /* The latency is asked for only if the picture is not there yet. */
    if (!is_first && !deadline)
      deadline = gst_cl_combiner_find_live_deadline (self, frame);

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

    if (is_stopping (self))
      return FALSE;
    if (second->is_unlinked)
      gst_cl_second_stream_drop_all (&self->second);

    gboolean is_certain = gst_cl_second_stream_advance (&self->second, frame) &&
        !self->is_second_flushing && !expects_seek (self);

    self->awaits_picture = !is_certain && !second->is_unlinked &&
        (is_first || !gives_up (self, since, deadline));
    g_cond_broadcast (&self->changed);
    if (!self->awaits_picture) {
      second->picture =
          gst_cl_second_stream_get_picture (&self->second, frame, &second->age);
      *skipped = gst_cl_second_stream_take_skipped (&self->second, frame);
    } else if (!is_first) {
      g_cond_wait_until (&self->changed, &self->lock,
          MIN (deadline ?: G_MAXINT64,
              g_get_monotonic_time () + RECHECK_MICROSECONDS));
    }

    gboolean is_stalled = self->is_stalled, is_done = !self->awaits_picture;

    g_clear_pointer (&locker, g_mutex_locker_free);
    if (is_stalled)
      warn_of_stall (self);
    if (is_done)
      return TRUE;
  }
}

/* The buffer must be the backlog's first item. It leaves the backlog once it
 * has its picture. */
static GstFlowReturn
push_frame (GstClCombiner *self, GstBuffer *buffer)
{
  const GstClTimes times =
      gst_cl_timeline_get_frame_times (&self->timeline, buffer, &self->info);
  GstClSecond second = { 0 };
  GList *skipped = NULL;

  if (!wait_for_picture (self, &times, &second, &skipped))
    return GST_FLOW_FLUSHING;

  g_mutex_lock (&self->lock);
  const GstClMainFrame frame = { g_queue_pop_head (&self->backlog), &self->info,
    self->main_pad, self->second_pad, is_behind_tee (self) };

  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  GST_CAT_DEBUG_OBJECT (gst_cl_combiner_debug, self,
      "the frame at %" GST_TIME_FORMAT " gets the picture at %" GST_TIME_FORMAT
      ", of age %" GST_TIME_FORMAT,
      GST_TIME_ARGS (GST_BUFFER_PTS (buffer)),
      GST_TIME_ARGS (second.picture ? GST_BUFFER_PTS (second.picture->buffer)
                                    : GST_CLOCK_TIME_NONE),
      GST_TIME_ARGS (second.age));
  if (self->info.width > 0)
    buffer = gst_cl_attach_second (frame, second, skipped);
  g_list_free_full (skipped, (GDestroyNotify) gst_cl_picture_unref);
  g_clear_pointer (&second.picture, gst_cl_picture_unref);
  return gst_pad_push (self->source_pad, buffer);
}

/* With the lock. */
static void
note_pushed_event (GstClCombiner *self, GstEvent *event)
{
  GstClockTime time, duration;

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    self->has_ended = TRUE;
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT_DONE) {
    gst_cl_second_stream_note_main_done (&self->second, self->timeline.seqnum);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    gst_event_parse_gap (event, &time, &duration);

    GstClTimes gap =
        gst_cl_timeline_get_times (&self->timeline, time, duration);

    gst_cl_second_stream_pass_gap (&self->second, &gap);
  }
}

/* The event must be the backlog's first item. It stays in the backlog if a
 * flush may have kept it from arriving downstream. */
static void
push_event (GstClCombiner *self, GstEvent *event)
{
  gboolean is_caps = GST_EVENT_TYPE (event) == GST_EVENT_CAPS;
  GstCaps *caps;

  g_mutex_lock (&self->lock);
  gst_cl_timeline_note_event (&self->timeline, self->main_pad, event);
  g_mutex_unlock (&self->lock);
  if (is_caps) {
    gst_event_parse_caps (event, &caps);
    gst_video_info_from_caps (&self->info, caps);
  }
  gst_pad_push_event (self->source_pad, gst_event_ref (event));

  g_mutex_lock (&self->lock);
  gboolean offers_pool = is_caps && self->has_refused_pool;

  self->has_refused_pool &= !is_caps;
  if (!is_stopping (self)) {
    note_pushed_event (self, event);
    gst_event_unref (g_queue_pop_head (&self->backlog));
  }
  g_mutex_unlock (&self->lock);
  if (offers_pool)
    gst_pad_push_event (self->main_pad, gst_event_new_reconfigure ());
}

static gint
compare_event_type (gconstpointer item, gconstpointer type)
{
  return !GST_IS_EVENT (item) ||
      GST_EVENT_TYPE (item) != GPOINTER_TO_UINT (type);
}

static gboolean
has_event (GstClCombiner *self, GstEventType type)
{
  return g_queue_find_custom (&self->backlog, GUINT_TO_POINTER (type),
             compare_event_type) != NULL;
}

/* As in the queue element, downstream's refusal of a frame lasts until a flush,
 * a new segment after EOS, or a new link. If upstream sends EOS before it has
 * been told of the refusal, the combiner posts the error itself. */
static void
serve_item (GstClCombiner *self, gpointer item, GstFlowReturn unreported)
{
  if (GST_IS_EVENT (item) && GST_EVENT_TYPE (item) == GST_EVENT_EOS &&
      (unreported == GST_FLOW_NOT_LINKED ||
          (unreported < GST_FLOW_EOS && unreported != GST_FLOW_ERROR)))
    GST_ELEMENT_FLOW_ERROR (self, unreported);
  if (GST_IS_EVENT (item)) {
    push_event (self, item);
    return;
  }

  GstFlowReturn flow = push_frame (self, item);
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  if (flow < GST_FLOW_OK &&
      !(flow == GST_FLOW_EOS && has_event (self, GST_EVENT_SEGMENT))) {
    self->flow = flow;
    self->is_flow_reported = FALSE;
  }
}

void
gst_cl_combiner_serve_backlog (gpointer data)
{
  GstClCombiner *self = data;
  gpointer item = NULL;

  g_mutex_lock (&self->lock);
  while (self->is_active &&
      (self->is_flushing || !(item = g_queue_peek_head (&self->backlog))))
    g_cond_wait (&self->changed, &self->lock);

  GstFlowReturn flow = self->flow;
  GstFlowReturn unreported = self->is_flow_reported ? GST_FLOW_OK : flow;
  gboolean is_active = self->is_active;

  self->is_busy = is_active && (flow == GST_FLOW_OK || GST_IS_EVENT (item));
  self->idle_since = 0;
  if (self->is_busy) {
    g_mutex_unlock (&self->lock);
    serve_item (self, item, unreported);
    g_mutex_lock (&self->lock);
  } else if (is_active) {
    gst_buffer_unref (g_queue_pop_head (&self->backlog));
  }
  self->is_busy = self->awaits_picture = FALSE;
  if (self->backlog.length == 0)
    self->idle_since = g_get_monotonic_time ();
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  if (!is_active)
    gst_pad_pause_task (self->source_pad);
}

/* The main stream */

static void
wait_for_task (GstClCombiner *self)
{
  if (!self->is_main_blocked)
    g_cond_broadcast (&self->changed);
  self->is_main_blocked = TRUE;
  g_cond_wait (&self->changed, &self->lock);
}

static gboolean
has_room (const GstClCombiner *self)
{
  return self->backlog.length < (self->awaits_picture ? MAX_BACKLOG : 1);
}

/* With the lock. Takes the item, and returns FALSE if the stream stops. */
static gboolean
add_to_backlog (GstClCombiner *self, gpointer item)
{
  while (!is_stopping (self) && GST_IS_BUFFER (item) && !has_room (self))
    wait_for_task (self);
  self->is_main_blocked = FALSE;
  if (is_stopping (self)) {
    gst_mini_object_unref (item);
    return FALSE;
  }
  g_queue_push_tail (&self->backlog, item);
  g_cond_broadcast (&self->changed);
  return TRUE;
}

GstFlowReturn
gst_cl_combiner_receive_main_frame (
    GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstClCombiner *self = GST_CL_COMBINER (parent);
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  if (!add_to_backlog (self, buffer))
    return GST_FLOW_FLUSHING;
  self->is_flow_reported = TRUE;
  return self->flow;
}

/* Upstream does not send caps or tags again after a flush. */
static gboolean
outlasts_flush (gconstpointer item)
{
  return GST_IS_EVENT (item) && GST_EVENT_IS_STICKY (item) &&
      GST_EVENT_TYPE (item) != GST_EVENT_SEGMENT &&
      GST_EVENT_TYPE (item) != GST_EVENT_EOS &&
      GST_EVENT_TYPE (item) != GST_EVENT_STREAM_GROUP_DONE;
}

static void
set_flushing (GstClCombiner *self, gboolean is_flushing)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  self->is_flushing = is_flushing;
  g_cond_broadcast (&self->changed);
}

static void
empty_backlog (GstClCombiner *self, GstEvent *flush_stop)
{
  gboolean can_seek = gst_cl_combiner_can_second_seek (self);
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  self->is_flushing = TRUE;
  g_cond_broadcast (&self->changed);
  while (self->is_busy)
    g_cond_wait (&self->changed, &self->lock);
  for (guint n = self->backlog.length; n > 0; n--) {
    gpointer item = g_queue_pop_head (&self->backlog);

    if (outlasts_flush (item))
      g_queue_push_tail (&self->backlog, item);
    else
      gst_mini_object_unref (item);
  }
  self->flow = GST_FLOW_OK;
  self->has_ended = FALSE;
  self->flushed_at = g_get_monotonic_time ();
  gst_cl_timeline_note_event (&self->timeline, self->main_pad, flush_stop);
  gst_cl_second_stream_note_main_flush (&self->second,
      gst_event_get_seqnum (flush_stop), can_seek && !is_behind_tee (self));
}

gboolean
gst_cl_combiner_receive_main_event (
    GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClCombiner *self = GST_CL_COMBINER (parent);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_START)
    set_flushing (self, TRUE);
  if (type == GST_EVENT_FLUSH_STOP) {
    empty_backlog (self, event);

    gboolean ok = gst_pad_push_event (self->source_pad, event);

    set_flushing (self, FALSE);
    return ok;
  }
  if (!GST_EVENT_IS_SERIALIZED (event))
    return gst_pad_push_event (self->source_pad, event);

  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  if (type == GST_EVENT_STREAM_START) {
    self->main_stream = gst_event_get_seqnum (event);
    self->has_ended = FALSE;
  }
  if (type == GST_EVENT_SEGMENT && self->flow == GST_FLOW_EOS)
    self->flow = GST_FLOW_OK;
  /* Upstream would take a refusal during shutdown for a failed negotiation. */
  if (!self->is_active && type == GST_EVENT_CAPS) {
    gst_event_unref (event);
    return TRUE;
  }
  /* A sticky event that came just before a flush must not be refused. */
  if (!self->is_active || !outlasts_flush (event))
    return add_to_backlog (self, event);
  g_queue_push_tail (&self->backlog, event);
  g_cond_broadcast (&self->changed);
  return TRUE;
}

/* Returns whether a serialized query may go downstream now. An allocation query
 * overtakes frames that wait for pictures, because the tee that asks may be the
 * one that must send those pictures. If new caps are in the backlog, that query
 * is refused, and push_event() has upstream ask again. */
static gboolean
wait_for_turn (GstClCombiner *self, gboolean is_for_pool)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  while (!is_stopping (self) && (self->backlog.length > 0 || self->is_busy) &&
      !(is_for_pool && self->awaits_picture))
    wait_for_task (self);
  self->is_main_blocked = FALSE;
  if (is_for_pool)
    self->has_refused_pool = has_event (self, GST_EVENT_CAPS);
  return !is_stopping (self) && !(is_for_pool && self->has_refused_pool);
}

gboolean
gst_cl_combiner_answer_main_query (
    GstPad *pad, GstObject *parent, GstQuery *query)
{
  return (!GST_QUERY_IS_SERIALIZED (query) ||
             wait_for_turn (GST_CL_COMBINER (parent),
                 GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)) &&
      gst_pad_query_default (pad, parent, query);
}
