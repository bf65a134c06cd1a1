/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclstabilizer.h"

#define SHORTEST_FRAME GST_MSECOND

void
gst_cl_held_frame_free (GstClHeldFrame *frame)
{
  g_queue_clear_full (&frame->events, (GDestroyNotify) gst_mini_object_unref);
  gst_cl_picture_unref (frame->picture);
  g_free (frame);
}

void
gst_cl_stabilizer_clear (GstClStabilizer *stabilizer)
{
  g_queue_clear_full (
      &stabilizer->frames, (GDestroyNotify) gst_cl_held_frame_free);
  gst_cl_camera_path_clear (&stabilizer->path);
  gst_cl_move_finder_clear (&stabilizer->finder);
  stabilizer->n_unmeasured = 0;
}

/* The caps' rate is steadier than timestamps, but may be missing. */
static GstClockTime
find_interval (const GstClStabilizer *self, const GstClPicture *picture)
{
  const GstVideoInfo *info = &picture->info;
  GstClockTime time = GST_BUFFER_PTS (picture->buffer), last = self->last_time;

  if (info->fps_n > 0)
    return gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n);
  if (self->path.moves && GST_CLOCK_TIME_IS_VALID (time) &&
      GST_CLOCK_TIME_IS_VALID (last) && time != last)
    return MAX (time, last) - MIN (time, last);
  return GST_CL_USUAL_DURATION;
}

void
gst_cl_stabilizer_add (GstClStabilizer *stabilizer, GstClPicture *picture)
{
  GstClHeldFrame *frame = g_new0 (GstClHeldFrame, 1);

  frame->picture = picture;
  frame->seconds =
      (gdouble) MAX (find_interval (stabilizer, picture), SHORTEST_FRAME) /
      GST_SECOND;
  g_queue_push_tail (&stabilizer->frames, frame);
  stabilizer->n_unmeasured++;
  stabilizer->last_time = GST_BUFFER_PTS (picture->buffer);
}

void
gst_cl_stabilizer_find_move (
    GstClStabilizer *stabilizer, GBytes *report, const GstClLensView *view)
{
  const GstClHeldFrame *frame = g_queue_peek_nth (&stabilizer->frames,
      stabilizer->frames.length - stabilizer->n_unmeasured--);
  GstClCameraMove move = { 1, 0, !stabilizer->path.moves, TRUE };

  if (report && !move.is_cut)
    move = gst_cl_find_camera_move (&stabilizer->finder,
        g_bytes_get_data (report, NULL),
        g_bytes_get_size (report) / sizeof (GstClMotionBlock), view);
  gst_cl_camera_path_add (&stabilizer->path, move, frame->seconds);
}

gboolean
gst_cl_stabilizer_hold_event (GstClStabilizer *stabilizer, GstEvent *event)
{
  GstClHeldFrame *last = g_queue_peek_tail (&stabilizer->frames);

  if (last)
    g_queue_push_tail (&last->events, event);
  return last != NULL;
}

GstClHeldFrame *
gst_cl_stabilizer_pop (GstClStabilizer *stabilizer,
    const GstClStepSettings *settings, const GstClLensView *view)
{
  GstClHeldFrame *frame = g_queue_pop_head (&stabilizer->frames);

  gst_cl_camera_path_advance (
      &stabilizer->path, settings, view, frame->seconds);
  return frame;
}
