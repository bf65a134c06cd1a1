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

/* Each sink pad has a queue, and the source pad's task takes from both;
 * gstclsecondstream.h says which picture a frame gets. Main frames pile up in
 * their backlog only while one waits for its picture, so that a tee can go on
 * to the branch that makes it. */

#include "gstclattach.h"
#include "gstclbasefilter.h"
#include "gstclsecondstream.h"

#define MAX_BACKLOG 32
#define MAX_PICTURES 3
/* Blocking a tee also stops the main stream, whose branch may delay frames. */
#define MAX_PICTURES_OF_TEE 256
/* In bytes: only one picture of this size waits. */
#define LARGE_PICTURE ((gsize) 8 * 1024 * 1024)

#define PATIENCE_SECONDS 10
#define PATIENCE (PATIENCE_SECONDS * G_TIME_SPAN_SECOND)
/* For what wakes no frame that waits: an unlinking, or the start of playing. */
#define RECHECK_MICROSECONDS (20 * G_TIME_SPAN_MILLISECOND)

enum { PROP_LATENCY = 1 };

GST_DEBUG_CATEGORY_STATIC (category);

G_DECLARE_FINAL_TYPE (
    GstClCombiner, gst_cl_combiner, GST, CL_COMBINER, GstElement)

struct _GstClCombiner {
  GstElement parent;
  GstPad *main_pad, *second_pad, *source_pad;
  GstClockTime latency; /* under the object lock */

  GMutex lock;
  GCond changed;

  GQueue backlog;      /* of the main stream's buffers and events */
  GstFlowReturn flow;  /* why downstream takes no frames, or OK */
  guint32 main_stream; /* the seqnum of its start */
  gboolean is_active, is_flushing, has_ended, is_flow_reported;
  gboolean is_busy;        /* the task is at work on the backlog's first item */
  gboolean awaits_picture; /* and that is a frame which has none yet */
  gboolean is_main_blocked; /* its thread waits for the task */
  gboolean has_refused_pool;
  gint64 idle_since; /* when the backlog ran empty, in monotonic time; or 0 */

  GstClSecondStream second;
  guint32 second_stream;
  gboolean is_second_flushing, is_stalled;
  gint64 last_heard; /* of the second stream, in monotonic time */

  GstClTimeline timeline; /* the task reads it without the lock */

  /* The task's own. */
  GstVideoInfo info;
  gboolean has_warned;
};

G_DEFINE_TYPE (GstClCombiner, gst_cl_combiner, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    clcombiner, "clcombiner", GST_RANK_NONE, gst_cl_combiner_get_type ());

static gboolean
is_behind_tee (const GstClCombiner *self)
{
  return self->main_stream != GST_SEQNUM_INVALID &&
      self->main_stream == self->second_stream;
}

static gboolean
is_stopping (const GstClCombiner *self)
{
  return self->is_flushing || !self->is_active;
}

/* Latency */

/* Returns whether the stream is live, and then raises latency to its own. */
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

  /* The backlog holds main frames for as long as they wait. */
  if (GST_CLOCK_TIME_IS_VALID (max) && min > own_min)
    max += min - own_min;
  gst_query_set_latency (query, is_live, min, max);
  return TRUE;
}

/* When a frame stops waiting for the second stream, in monotonic time. Returns
 * 0 unless the pipeline is live and playing. */
static gint64
find_live_deadline (GstClCombiner *self, const GstClTimes *frame)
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

/* The second stream */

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

/* A tee that waits here sends no main frame either, so that must not last. */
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

static GstFlowReturn
receive_second_frame (GstPad *pad, GstObject *parent, GstBuffer *taken)
{
  GstClCombiner *self = GST_CL_COMBINER (parent);
  g_autoptr (GstBuffer) buffer = taken;
  GstFlowReturn flow;

  /* An encoder may hold more frames, with their pictures, than such a pool has.
   */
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

static gboolean
receive_second_event (GstPad *pad, GstObject *parent, GstEvent *taken)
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

static gboolean
answer_second_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstVideoInfo info;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION) {
    gst_query_parse_allocation (query, &caps, NULL);
    if (!caps || !gst_video_info_from_caps (&info, caps))
      return FALSE;
    /* Those that wait, the current one, and one that is still in use. */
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

static gboolean
is_second_live (GstClCombiner *self)
{
  GstClockTime latency = 0;

  return ask_latency (self->second_pad, &latency);
}

/* Whether it is a recording, in which a seek can find a place. */
static gboolean
can_second_seek (GstClCombiner *self)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean is_seekable = FALSE;

  if (gst_pad_peer_query (self->second_pad, query))
    gst_query_parse_seeking (query, NULL, &is_seekable, NULL, NULL);
  return is_seekable && !is_second_live (self);
}

/* The task */

/* With the lock: whether a frame that has waited since then goes on as it is.
 */
static gboolean
gives_up (GstClCombiner *self, gint64 since, gint64 live_deadline)
{
  gint64 now = g_get_monotonic_time ();

  if (live_deadline)
    return now >= live_deadline;
  self->is_stalled |= now >= MAX (since, self->last_heard) + PATIENCE;
  return self->is_stalled && self->is_main_blocked && is_behind_tee (self);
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

/* Gives a frame its picture, or none. Returns FALSE if the stream stops first.
 */
static gboolean
wait_for_picture (GstClCombiner *self, const GstClTimes *frame,
    GstClSecond *second, GList **skipped)
{
  gint64 since = g_get_monotonic_time (), deadline = 0;

  for (gboolean is_first = TRUE;; is_first = FALSE) {
    second->is_unlinked = !gst_pad_is_linked (self->second_pad);
    /* Upstream is asked for its latency only if the picture is not there yet.
     */
    if (!is_first && !deadline)
      deadline = find_live_deadline (self, frame);

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

    if (is_stopping (self))
      return FALSE;
    if (second->is_unlinked)
      gst_cl_second_stream_drop_all (&self->second);

    gboolean is_certain = gst_cl_second_stream_advance (&self->second, frame) &&
        !self->is_second_flushing;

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

/* The frame is the backlog's first item, and leaves it here. */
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

  GST_CAT_DEBUG_OBJECT (category, self,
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

/* The event is the backlog's first item. It stays if a flush may have lost it.
 */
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

/* As with queue, a refusal lasts until a flush, a new segment after EOS, or a
 * new link. If upstream ends before it has heard of one, the error is posted
 * here. */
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

static void
serve_backlog (gpointer data)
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

/* With the lock. Takes the item, and returns FALSE if the stream stops first.
 */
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

static GstFlowReturn
receive_main_frame (GstPad *pad, GstObject *parent, GstBuffer *buffer)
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
  gboolean can_seek = can_second_seek (self);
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
  gst_cl_timeline_note_event (&self->timeline, self->main_pad, flush_stop);
  gst_cl_second_stream_note_main_flush (&self->second,
      gst_event_get_seqnum (flush_stop), can_seek && !is_behind_tee (self));
}

static gboolean
receive_main_event (GstPad *pad, GstObject *parent, GstEvent *event)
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
  /* A sticky event that came just before a flush must not be refused. */
  if (!self->is_active || !outlasts_flush (event))
    return add_to_backlog (self, event);
  g_queue_push_tail (&self->backlog, event);
  g_cond_broadcast (&self->changed);
  return TRUE;
}

/* Returns whether a serialized query may go downstream now. A tee that the
 * backlog is waiting for may ask for a pool at any time, so that query
 * overtakes frames which wait, and is put off if caps are among them. */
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

static gboolean
answer_main_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  return (!GST_QUERY_IS_SERIALIZED (query) ||
             wait_for_turn (GST_CL_COMBINER (parent),
                 GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)) &&
      gst_pad_query_default (pad, parent, query);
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

static gint64
shift_place (GstSeekType type, gint64 place, GstClockTimeDiff shift)
{
  return type == GST_SEEK_TYPE_SET && place >= 0 ? MAX (place + shift, 0)
                                                 : place;
}

/* Takes the seek, and returns it with other flags and later times. */
static GstEvent *
change_seek (GstEvent *taken, GstSeekFlags removed, GstSeekFlags added,
    GstClockTimeDiff shift)
{
  g_autoptr (GstEvent) seek = taken;
  GstSeekType start_type, stop_type;
  gint64 start, stop;
  GstSeekFlags flags;
  GstFormat format;
  gdouble rate;

  gst_event_parse_seek (
      seek, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (format == GST_FORMAT_TIME) {
    start = shift_place (start_type, start, shift);
    stop = shift_place (stop_type, stop, shift);
  }

  GstEvent *changed = gst_event_new_seek (rate, format,
      (flags & ~removed) | added, start_type, start, stop_type, stop);

  gst_event_set_seqnum (changed, gst_event_get_seqnum (seek));
  return changed;
}

static void
note_seek (GstClCombiner *self, GstEvent *event, GstClSeekState state)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  gst_cl_second_stream_note_seek (
      &self->second, gst_event_get_seqnum (event), state);
  g_cond_broadcast (&self->changed);
}

/* Without a flush the running time goes on, so a source that cannot seek stays
 * in step with it, as a live one always does. */
static GstClSeekState
seek_second (GstClCombiner *self, GstEvent *event, GstSeekFlags flags)
{
  /* The frames that a trick mode leaves must still find their pictures. */
  const GstSeekFlags skipping = GST_SEEK_FLAG_TRICKMODE |
      GST_SEEK_FLAG_TRICKMODE_KEY_UNITS |
      GST_SEEK_FLAG_TRICKMODE_FORWARD_PREDICTED;

  g_mutex_lock (&self->lock);
  GstClockTimeDiff shift = GST_CLOCK_DIFF (
      self->timeline.first_time, self->second.timeline.first_time);

  g_mutex_unlock (&self->lock);
  if (gst_pad_push_event (self->second_pad,
          change_seek (
              gst_event_ref (event), skipping, GST_SEEK_FLAG_NONE, shift)))
    return GST_CL_SEEK_FOLLOWED;
  return (flags & GST_SEEK_FLAG_FLUSH ? !is_second_live (self)
                                      : can_second_seek (self))
      ? GST_CL_SEEK_MISSED
      : GST_CL_SEEK_IGNORED;
}

/* A second stream that cannot seek, as a still image or a camera, is no reason
 * for the seek to fail. */
static gboolean
seek (GstClCombiner *self, GstEvent *taken)
{
  g_autoptr (GstEvent) event = taken;
  GstSeekFlags flags;

  gst_event_parse_seek (event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  g_mutex_lock (&self->lock);
  gboolean is_shared = is_behind_tee (self);
  gboolean is_still = gst_cl_second_stream_is_still (&self->second);

  g_mutex_unlock (&self->lock);

  /* A change of the rate alone starts no new segment. */
  if (is_still || flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE)
    return gst_pad_push_event (self->main_pad, g_steal_pointer (&event));

  /* Two files would each snap to key frames of their own. */
  if (!is_shared && flags & GST_SEEK_FLAG_KEY_UNIT)
    event =
        change_seek (event, GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST,
            GST_SEEK_FLAG_ACCURATE, 0);
  note_seek (self, event, is_shared ? GST_CL_SEEK_SHARED : GST_CL_SEEK_PENDING);
  if (!gst_pad_push_event (self->main_pad, gst_event_ref (event))) {
    note_seek (self, event, GST_CL_SEEK_IGNORED);
    return FALSE;
  }
  if (!is_shared)
    note_seek (self, event, seek_second (self, event, flags));
  return TRUE;
}

static gboolean
handle_source_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClCombiner *self = GST_CL_COMBINER (parent);

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK &&
      gst_pad_is_linked (self->second_pad))
    return seek (self, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE) {
    GST_CL_LOCK_FOR_SCOPE (&self->lock);

    if (self->flow == GST_FLOW_NOT_LINKED || self->flow == GST_FLOW_FLUSHING)
      self->flow = GST_FLOW_OK;
  }
  return gst_pad_push_event (self->main_pad, event);
}

/* Each pad wakes the thread that its deactivation waits for. */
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
  return active ? gst_pad_start_task (pad, serve_backlog, self, NULL)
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
      category, "clcombiner", 0, "Which picture each frame gets");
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

  self->main_pad =
      add_pad (self, "sink", receive_main_event, answer_main_query);
  gst_pad_set_chain_function (self->main_pad, receive_main_frame);
  GST_PAD_SET_PROXY_CAPS (self->main_pad);
  GST_PAD_SET_PROXY_ALLOCATION (self->main_pad);

  self->second_pad =
      add_pad (self, "second", receive_second_event, answer_second_query);
  gst_pad_set_chain_function (self->second_pad, receive_second_frame);

  self->source_pad =
      add_pad (self, "src", handle_source_event, answer_source_query);
  gst_pad_set_iterate_internal_links_function (
      self->source_pad, list_upstream_pads);
  GST_PAD_SET_PROXY_CAPS (self->source_pad);
}
