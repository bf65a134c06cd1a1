/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Passes a seek on to both of clcombiner's streams. */

#include "gstclcombinerprivate.h"

gboolean
gst_cl_combiner_can_second_seek (GstClCombiner *self)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean is_seekable = FALSE;

  if (gst_pad_peer_query (self->second_pad, query))
    gst_query_parse_seeking (query, NULL, &is_seekable, NULL, NULL);
  return is_seekable && !gst_cl_combiner_is_second_live (self);
}

static gint64
shift_place (GstSeekType type, gint64 place, GstClockTimeDiff shift)
{
  return type == GST_SEEK_TYPE_SET && place >= 0 ? MAX (place + shift, 0)
                                                 : place;
}

/* Takes the seek, and returns one with the flags changed and shift added to its
 * times. */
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

/* Sends the seek to the second stream. A refusal does no harm if that stream
 * stays in step anyway. A live stream always does. So does a stream that cannot
 * seek if the seek does not flush, because the running time then goes on. */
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
  return (flags & GST_SEEK_FLAG_FLUSH ? !gst_cl_combiner_is_second_live (self)
                                      : gst_cl_combiner_can_second_seek (self))
      ? GST_CL_SEEK_MISSED
      : GST_CL_SEEK_IGNORED;
}

gboolean
gst_cl_combiner_seek (GstClCombiner *self, GstEvent *taken)
{
  g_autoptr (GstEvent) event = taken;
  GstSeekFlags flags;

  gst_event_parse_seek (event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  g_mutex_lock (&self->lock);
  gboolean has_tee = is_behind_tee (self);
  gboolean is_still = gst_cl_second_stream_is_still (&self->second);

  g_mutex_unlock (&self->lock);

  /* A change of the rate alone starts no new segment. */
  if (is_still || flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE)
    return gst_pad_push_event (self->main_pad, g_steal_pointer (&event));

  /* Two files would each snap to key frames of their own. */
  if (!has_tee && flags & GST_SEEK_FLAG_KEY_UNIT)
    event =
        change_seek (event, GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST,
            GST_SEEK_FLAG_ACCURATE, 0);
  note_seek (self, event, has_tee ? GST_CL_SEEK_TEE : GST_CL_SEEK_PENDING);
  if (!gst_pad_push_event (self->main_pad, gst_event_ref (event))) {
    note_seek (self, event, GST_CL_SEEK_IGNORED);
    return FALSE;
  }
  if (!has_tee)
    note_seek (self, event, seek_second (self, event, flags));
  return TRUE;
}
