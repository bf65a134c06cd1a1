/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsecondstream.h"

#include "video/gstclboxes.h"
#include "elements/gstclcaps.h"

#define UNSET G_MININT64
#define MAX_SKIPPED 32

typedef struct _GstClTimedPicture {
  GstClPicture *picture; /* NULL if it had to be dropped */
  GstClTimes times;
  gboolean is_still, is_given;
} TimedPicture;

typedef struct {
  guint32 seqnum;
  GstClSeekState state;
  /* The origin and the seqnum of each stream's first segment after the seek. An
   * origin is UNSET until that segment is seen. */
  GstClockTimeDiff main_origin, second_origin;
  guint32 main_seqnum, second_seqnum;
  gboolean has_gone_on; /* it was missed, and the old pictures still come */
} Seek;

/* Seeks */

/* Returns the latest seek that is not after the seqnum, or NULL. The array is
 * sorted, so a later seek has a higher address. */
static Seek *
find_seek (const GstClSecondStream *self, guint32 seqnum)
{
  for (guint i = self->seeks->len; i-- > 0;) {
    Seek *seek = &g_array_index (self->seeks, Seek, i);

    if (gst_util_seqnum_compare (seek->seqnum, seqnum) <= 0)
      return seek;
  }
  return NULL;
}

static Seek *
get_last_seek (const GstClSecondStream *self)
{
  return self->seeks->len > 0
      ? &g_array_index (self->seeks, Seek, self->seeks->len - 1)
      : NULL;
}

/* Negative if a follows an earlier seek than b, and 0 if the same. */
static gint
compare_seeks (const GstClSecondStream *self, guint32 a, guint32 b)
{
  guintptr first = (guintptr) find_seek (self, a);
  guintptr second = (guintptr) find_seek (self, b);

  return (first > second) - (first < second);
}

void
gst_cl_second_stream_note_seek (
    GstClSecondStream *stream, guint32 seqnum, GstClSeekState state)
{
  Seek *seek = find_seek (stream, seqnum);
  guint index = seek ? seek - (Seek *) stream->seeks->data + 1 : 0;

  if (seek && seek->seqnum == seqnum)
    index--;
  else
    g_array_insert_vals (
        stream->seeks, index, &(Seek){ seqnum, state, UNSET, UNSET }, 1);
  g_array_index (stream->seeks, Seek, index).state = state;

  if (state == GST_CL_SEEK_IGNORED)
    g_array_remove_index (stream->seeks, index);
  else if (state != GST_CL_SEEK_PENDING)
    stream->n_unmatched_flushes = 0;
}

void
gst_cl_second_stream_note_main_flush (
    GstClSecondStream *stream, guint32 seqnum, gboolean must_follow)
{
  Seek *last = get_last_seek (stream);

  stream->upcoming.is_known = FALSE;
  stream->finished_seqnum = GST_SEQNUM_INVALID;
  /* A demuxer may flush again for each sink that passes one seek on. */
  if (last &&
      (last->seqnum == seqnum || last->state == GST_CL_SEEK_PENDING ||
          last->main_origin == UNSET)) {
    last->main_origin = UNSET;
    return;
  }
  g_array_set_size (stream->seeks, 0);
  stream->n_unmatched_flushes =
      must_follow ? MIN (stream->n_unmatched_flushes + 1, 1) : 0;
}

/* Pictures */

static void
free_picture (gpointer data)
{
  g_clear_pointer (&((TimedPicture *) data)->picture, gst_cl_picture_unref);
  g_free (data);
}

static gboolean
has_boxes (const GstClPicture *picture)
{
  g_autoptr (GArray) boxes = gst_cl_boxes_find (
      picture->buffer, &picture->info, g_quark_from_static_string ("*"));

  return boxes->len > 0 || gst_cl_detections_are_unreadable (picture->buffer);
}

/* Takes a picture that a later one replaces, and keeps it if it has boxes that
 * no frame got. A detector that looks at only some frames is late with exactly
 * those, so their boxes must not be lost. */
static void
retire (GstClSecondStream *self, TimedPicture *timed)
{
  if (!timed->is_given && timed->picture && has_boxes (timed->picture))
    g_queue_push_tail (&self->skipped, timed);
  else
    free_picture (timed);
  if (self->skipped.length > MAX_SKIPPED)
    free_picture (g_queue_pop_head (&self->skipped));
}

void
gst_cl_second_stream_drop_all (GstClSecondStream *stream)
{
  g_queue_clear_full (&stream->skipped, free_picture);
  g_queue_clear_full (&stream->waiting, free_picture);
  g_clear_pointer (&stream->current, free_picture);
}

void
gst_cl_second_stream_init (GstClSecondStream *stream)
{
  *stream =
      (GstClSecondStream){ .seeks = g_array_new (FALSE, FALSE, sizeof (Seek)) };
  gst_segment_init (&stream->timeline.segment, GST_FORMAT_TIME);
}

void
gst_cl_second_stream_clear (GstClSecondStream *stream)
{
  gst_cl_second_stream_drop_all (stream);
  g_clear_pointer (&stream->seeks, g_array_unref);
}

static TimedPicture *
get_newest_picture (const GstClSecondStream *self)
{
  return self->waiting.tail ? self->waiting.tail->data : self->current;
}

gboolean
gst_cl_second_stream_is_still (const GstClSecondStream *stream)
{
  return get_newest_picture (stream) && get_newest_picture (stream)->is_still;
}

/* A still image's source may not send the image again after a flush, so the old
 * picture stays until a new one comes. */
static void
flush (GstClSecondStream *self, guint32 seqnum)
{
  Seek *last = get_last_seek (self);
  TimedPicture *still = NULL;

  if (gst_cl_second_stream_is_still (self)) {
    still =
        g_queue_pop_tail (&self->waiting) ?: g_steal_pointer (&self->current);
    still->times.is_known = FALSE;
    self->n_frames = 0;
  }
  gst_cl_second_stream_drop_all (self);
  self->current = still;
  self->newest = (GstClTimes){ 0 };
  self->has_ended = self->is_segment_done = FALSE;
  if (last)
    last->second_origin = UNSET;
  if (!last || last->seqnum != seqnum)
    self->n_unmatched_flushes = MAX (self->n_unmatched_flushes - 1, -1);
}

static void
note_end (GstClSecondStream *self)
{
  self->has_ended = TRUE;
  /* A seek to a video's last frame also gives just one picture, but its segment
   * does not start at 0. */
  if (self->n_frames == 1 && self->timeline.segment.time == 0 &&
      get_newest_picture (self))
    get_newest_picture (self)->is_still = TRUE;
}

gboolean
gst_cl_second_stream_note_event (
    GstClSecondStream *stream, GstPad *pad, GstEvent *event)
{
  GstClockTime time, duration;
  GstCaps *caps;

  gst_cl_timeline_note_event (&stream->timeline, pad, event);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      if (stream->stream != gst_event_get_seqnum (event))
        stream->n_frames = 0;
      stream->stream = gst_event_get_seqnum (event);
      stream->has_ended = FALSE;
      break;
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      stream->peaks = gst_cl_peaks_from_caps (caps);
      return gst_cl_caps_read (caps, &stream->info);
    case GST_EVENT_SEGMENT:
      stream->has_ended = stream->is_segment_done = FALSE;
      break;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &time, &duration);
      stream->newest =
          gst_cl_timeline_get_times (&stream->timeline, time, duration);
      break;
    case GST_EVENT_SEGMENT_DONE:
      stream->is_segment_done = TRUE;
      break;
    case GST_EVENT_EOS:
      note_end (stream);
      break;
    case GST_EVENT_FLUSH_STOP:
      flush (stream, gst_event_get_seqnum (event));
      break;
    default:
      break;
  }
  return TRUE;
}

/* Whether time runs backwards from one picture to the next, or the next has no
 * time. An application's source goes back like that after a seek, with no
 * flush. */
static gboolean
goes_back (
    const GstClSecondStream *self, const GstClTimes *from, const GstClTimes *to)
{
  return !to->is_known ||
      (from->is_known && from->start > to->start &&
          compare_seeks (self, from->seqnum, to->seqnum) == 0);
}

/* After a source has refused a seek, its next picture tells what happened. An
 * application's source starts again, so the seek is forgotten. A pipe goes on
 * from the old place, and stays out of step. */
static void
watch_missed_seek (GstClSecondStream *self, const GstClTimes *before)
{
  Seek *last = get_last_seek (self);

  if (!last || last->state != GST_CL_SEEK_MISSED)
    return;
  if (before->is_known && self->newest.is_known &&
      self->newest.start > before->start) {
    last->has_gone_on = TRUE;
    return;
  }
  /* Forget this seek, and the missed seeks just before it. */
  while ((last = get_last_seek (self)) && last->state == GST_CL_SEEK_MISSED)
    g_array_set_size (self->seeks, self->seeks->len - 1);
  gst_cl_second_stream_drop_all (self);
}

GstFlowReturn
gst_cl_second_stream_add (GstClSecondStream *stream, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) taken = buffer;
  const GstClTimes before = stream->newest;

  if (stream->info.width == 0)
    return GST_FLOW_NOT_NEGOTIATED;
  stream->newest = gst_cl_timeline_get_frame_times (
      &stream->timeline, buffer, &stream->info);
  watch_missed_seek (stream, &before);
  if (gst_buffer_get_size (buffer) == 0 &&
      GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP))
    return GST_FLOW_OK;

  for (TimedPicture *last; (last = g_queue_peek_tail (&stream->waiting)) &&
       goes_back (stream, &last->times, &stream->newest);)
    free_picture (g_queue_pop_tail (&stream->waiting));

  TimedPicture *timed = g_new (TimedPicture, 1);

  *timed = (TimedPicture){ gst_cl_picture_new ("The second picture",
                               g_steal_pointer (&taken), &stream->info),
    stream->newest, !stream->newest.is_known };
  timed->picture->peaks = stream->peaks;
  timed->picture->stream = stream->stream;
  g_queue_push_tail (&stream->waiting, timed);
  stream->n_frames = MIN (stream->n_frames + 1, 2);
  return GST_FLOW_OK;
}

/* Pairing */

static void
note_second_origin (
    const GstClSecondStream *self, Seek *seek, const GstClTimes *times)
{
  if (seek->second_origin == UNSET && times->is_known &&
      find_seek (self, times->seqnum) == seek) {
    seek->second_origin = times->origin;
    seek->second_seqnum = times->seqnum;
  }
}

/* Returns the seek that the frame follows, or NULL. It also forgets earlier
 * seeks, and notes both streams' origins for this one. */
static const Seek *
enter_seek (GstClSecondStream *self, const GstClTimes *frame)
{
  Seek *seek = find_seek (self, frame->seqnum);

  if (!seek)
    return NULL;
  g_array_remove_range (self->seeks, 0, seek - (Seek *) self->seeks->data);
  seek = &g_array_index (self->seeks, Seek, 0);
  if (seek->main_origin == UNSET && frame->is_known) {
    seek->main_origin = frame->origin;
    seek->main_seqnum = frame->seqnum;
  }
  if (self->current)
    note_second_origin (self, seek, &self->current->times);
  for (GList *link = self->waiting.head; link && seek->second_origin == UNSET;
       link = link->next)
    note_second_origin (self, seek, &((TimedPicture *) link->data)->times);
  note_second_origin (self, seek, &self->newest);
  return seek;
}

/* Returns what must be added to a picture's running time to compare it with the
 * frame's. */
static GstClockTimeDiff
get_offset (const GstClSecondStream *self, const GstClTimes *frame)
{
  const Seek *seek = find_seek (self, frame->seqnum);

  return seek && seek->state != GST_CL_SEEK_TEE && seek->main_origin != UNSET &&
          seek->second_origin != UNSET
      ? seek->main_origin - seek->second_origin
      : 0;
}

/* Returns how long after the frame the picture starts. That is G_MININT64 if
 * the picture follows an earlier seek than the frame or either has no time, and
 * G_MAXINT64 if the picture follows a later seek. */
static GstClockTimeDiff
get_lead (const GstClSecondStream *self, const TimedPicture *timed,
    const GstClTimes *frame)
{
  gint order = compare_seeks (self, timed->times.seqnum, frame->seqnum);

  if (!timed->times.is_known)
    return G_MININT64;
  if (order != 0)
    return order < 0 ? G_MININT64 : G_MAXINT64;
  return frame->is_known
      ? timed->times.start + get_offset (self, frame) - frame->start
      : G_MININT64;
}

/* Whether next should replace before as the frame's picture. If both start
 * within the frame's tolerance, the nearer one wins. */
static gboolean
is_due (const GstClSecondStream *self, const TimedPicture *next,
    const TimedPicture *before, const GstClTimes *frame)
{
  GstClockTimeDiff lead = get_lead (self, next, frame);

  return lead <= 0 ||
      (lead <= frame->tolerance &&
          (!before || get_lead (self, before, frame) < -lead));
}

void
gst_cl_second_stream_note_main_done (GstClSecondStream *stream, guint32 seqnum)
{
  stream->finished_seqnum = seqnum;
}

/* Whether no frame will get the first waiting picture. That includes pictures
 * past the end of the main stream's loop: the loop restarts only once both
 * streams have ended, so a longer second stream must not be blocked. */
static gboolean
is_first_unwanted (GstClSecondStream *self)
{
  const TimedPicture *first = g_queue_peek_head (&self->waiting);
  const TimedPicture *next = g_queue_peek_nth (&self->waiting, 1);

  if (self->finished_seqnum != GST_SEQNUM_INVALID &&
      self->timeline.segment.flags & GST_SEGMENT_FLAG_SEGMENT &&
      compare_seeks (self, first->times.seqnum, self->finished_seqnum) <= 0)
    return TRUE;
  if (!next || !self->upcoming.is_known)
    return FALSE;
  /* get_lead() needs the second stream's origin, which is not noted yet if
   * these are the first pictures after a seek. */
  enter_seek (self, &self->upcoming);
  return get_lead (self, next, &self->upcoming) <= 0;
}

gboolean
gst_cl_second_stream_make_room (GstClSecondStream *stream, guint limit)
{
  if (stream->waiting.length >= limit && is_first_unwanted (stream))
    retire (stream, g_queue_pop_head (&stream->waiting));
  return stream->waiting.length < limit;
}

void
gst_cl_second_stream_drop_oldest (GstClSecondStream *stream)
{
  TimedPicture *oldest = g_queue_peek_head (&stream->waiting);

  g_clear_pointer (&oldest->picture, gst_cl_picture_unref);
  free_picture (g_queue_pop_nth (&stream->waiting, 1));
}

/* Whether the newest picture or gap covers the frame. Containers round times,
 * so the next picture may start just before the newest one ends. */
static gboolean
reaches (const GstClSecondStream *self, const GstClTimes *frame)
{
  const GstClTimes *newest = &self->newest;
  GstClockTimeDiff time = frame->start - get_offset (self, frame);

  return newest->is_known &&
      compare_seeks (self, newest->seqnum, frame->seqnum) == 0 &&
      (!frame->is_known || time <= newest->start + frame->tolerance ||
          time < newest->end - 2 * frame->tolerance);
}

gboolean
gst_cl_second_stream_has_missed_flush (const GstClSecondStream *stream)
{
  return stream->seeks->len == 0 && stream->n_unmatched_flushes > 0;
}

/* Whether the main stream has jumped and the second has not. That happens when
 * another sink has passed a seek to the main stream's source, and the seek has
 * not come through the combiner yet. */
static gboolean
is_left_behind (const GstClSecondStream *self, const GstClTimes *frame)
{
  const Seek *seek = find_seek (self, frame->seqnum);

  if (gst_cl_second_stream_is_still (self))
    return FALSE;
  if (!seek)
    return self->n_unmatched_flushes > 0;
  /* The main stream has begun a loop's next round, and the second has not. */
  return frame->is_known && frame->seqnum != seek->main_seqnum &&
      self->timeline.segment.flags & GST_SEGMENT_FLAG_SEGMENT &&
      (self->is_segment_done || self->timeline.seqnum == seek->second_seqnum);
}

gboolean
gst_cl_second_stream_advance (
    GstClSecondStream *stream, const GstClTimes *frame)
{
  const Seek *seek = enter_seek (stream, frame);
  gint order = compare_seeks (stream, stream->timeline.seqnum, frame->seqnum);
  TimedPicture *next;

  stream->finished_seqnum = GST_SEQNUM_INVALID;
  if (is_left_behind (stream, frame))
    return TRUE;
  while ((next = g_queue_peek_head (&stream->waiting)) &&
      is_due (stream, next, stream->current, frame)) {
    if (stream->current)
      retire (stream, stream->current);
    stream->current = g_queue_pop_head (&stream->waiting);
  }
  stream->upcoming = *frame;

  if (next || order > 0 || gst_cl_second_stream_is_still (stream))
    return TRUE;
  if (order < 0)
    return seek->has_gone_on ||
        (stream->has_ended && seek->state != GST_CL_SEEK_PENDING);
  return stream->has_ended || stream->is_segment_done ||
      reaches (stream, frame);
}

/* Whether the frame's own picture will never come. Either a seek without a
 * flush moved the second stream on first, or the picture's rounded time lies
 * past the segment's end. */
static gboolean
is_cut_short (const GstClSecondStream *self, const GstClTimes *frame)
{
  const TimedPicture *next =
      self->waiting.head ? self->waiting.head->data : NULL;
  const GstClTimes *own = &self->current->times;
  GstClockTimeDiff time = frame->start - get_offset (self, frame);

  return frame->is_known && time > own->start + frame->tolerance &&
      time >= own->end - 2 * frame->tolerance &&
      (frame->is_at_end ||
          compare_seeks (self,
              next ? next->times.seqnum : self->timeline.seqnum,
              frame->seqnum) > 0);
}

GstClPicture *
gst_cl_second_stream_get_picture (
    GstClSecondStream *stream, const GstClTimes *frame, GstClockTime *age)
{
  TimedPicture *current = stream->current;
  gboolean is_in_step = current &&
      (current->is_still ||
          (compare_seeks (stream, current->times.seqnum, frame->seqnum) == 0 &&
              !is_left_behind (stream, frame) &&
              !is_cut_short (stream, frame)));

  stream->upcoming.start = frame->end;
  *age = GST_CLOCK_TIME_NONE;
  if (!is_in_step || !current->picture ||
      get_lead (stream, current, frame) > frame->tolerance)
    return NULL;

  GstClockTimeDiff end = current->times.end + get_offset (stream, frame);

  *age =
      current->is_still || !frame->is_known ? 0 : MAX (frame->start - end, 0);
  current->is_given = TRUE;
  return g_atomic_rc_box_acquire (current->picture);
}

GList *
gst_cl_second_stream_take_skipped (
    GstClSecondStream *stream, const GstClTimes *frame)
{
  GList *pictures = NULL;

  for (TimedPicture *timed; (timed = g_queue_pop_head (&stream->skipped));
       free_picture (timed)) {
    if (compare_seeks (stream, timed->times.seqnum, frame->seqnum) == 0)
      pictures = g_list_prepend (pictures, g_steal_pointer (&timed->picture));
  }
  return pictures;
}

void
gst_cl_second_stream_pass_gap (GstClSecondStream *stream, const GstClTimes *gap)
{
  if (!gap->is_known)
    return;
  gst_cl_second_stream_advance (stream, gap);
  stream->upcoming.start = gap->end;
}
