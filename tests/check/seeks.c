/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A film with sound and its mask, in two Matroska files, through seeks and
 * loops. A white square moves in the film, and the mask is to hide it. */

#include "support/pipeline.h"
#include "support/system.h"

#define RATE 30
#define N_FRAMES 120
#define SIDE 16
#define CAPS "video/x-raw,format=I420,width=128,height=64,framerate=30/1"
#define TIME(frame) ((gint64) gst_util_uint64_scale (frame, GST_SECOND, RATE))

typedef struct {
  gint n_frames, n_shown, n_in_step; /* atomic */
} Counts;

/* The mask's square is larger, for the codec's blur. */
static GstPadProbeReturn
draw_square (GstPad *pad, GstPadProbeInfo *probe, gpointer is_mask)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  gint cell = (gint) (GST_BUFFER_OFFSET (probe->data) * 7 % 31);
  gint inset = is_mask ? 0 : 4;
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);

  g_autoptr (Picture) picture = picture_read (&info, probe->data);

  FOR_EACH_SAMPLE (picture, 0, x, y) {
    gint across = x - cell % 8 * SIDE, down = y - cell / 8 * SIDE;
    gboolean is_inside =
        MIN (across, down) >= inset && MAX (across, down) < SIDE - inset;

    AT (picture, 0, x, y) = is_inside ? 235 : is_mask ? 16 : 60;
  }
  picture_write (picture, probe->data);
  return GST_PAD_PROBE_OK;
}

/* The two have their key frames at different places. */
static gchar *
record (const gchar *name, gboolean is_mask, gint n_frames, const gchar *muxer)
{
  gchar *path = make_scratch_path (name);
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc name=filter pattern=black num-buffers=%d ! " CAPS
      " ! vp8enc deadline=1 max-quantizer=4 "
      "keyframe-max-dist=%d ! %s name=muxer ! filesink location=\"%s\" %s",
      n_frames, is_mask ? 17 : 45, muxer, path,
      is_mask ? ""
              : "audiotestsrc num-buffers=40 samplesperbuffer=800 ! "
                "audio/x-raw,format=S16LE,rate=8000,channels=1 ! muxer.");

  gst_pad_add_probe (pipeline->filter->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      draw_square, GINT_TO_POINTER (is_mask), NULL);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  return path;
}

/* A frame without a mask is black all over. */
static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  Counts *counts = data;
  gdouble brightest = 0;
  GstVideoInfo info;

  if (!caps || !gst_video_info_from_caps (&info, caps))
    return GST_PAD_PROBE_OK;

  g_autoptr (Picture) picture = picture_read (&info, probe->data);

  FOR_EACH_SAMPLE (picture, 0, x, y)
    brightest = MAX (brightest, AT (picture, 0, x, y));
  g_atomic_int_inc (&counts->n_frames);
  g_atomic_int_add (&counts->n_shown, brightest > 130);
  g_atomic_int_add (&counts->n_in_step, brightest > 40 && brightest <= 130);
  return GST_PAD_PROBE_OK;
}

/* A queue can stall if a decoder or a sink tells it that a loop has ended. */
#define SOUND                                                                 \
  "film.audio_0 ! queue ! valve drop=true drop-mode=forward-sticky-events ! " \
  "fakesink async=false "
#define PICTURE                                                               \
  "film.video_0 ! vp8dec ! queue name=filter ! clcombiner name=c ! clfilter " \
  "fill-color=0xff000000 roi-mask=true ! fakesink name=sink "                 \
  "mask. ! vp8dec ! queue ! c.second "

/* Whichever sink gets a seek first decides where the film's demuxer goes. */
static const gchar *const branches[] = { PICTURE SOUND, SOUND PICTURE,
  PICTURE };

static Pipeline *
prepare_files (const gchar *branch, const gchar *format, gint n_mask_frames,
    Counts *counts)
{
  g_autofree gchar *muxer = g_strconcat (format, "mux", NULL);
  g_autofree gchar *film = record ("film", FALSE, N_FRAMES, muxer);
  g_autofree gchar *mask = record ("mask", TRUE, n_mask_frames, "matroskamux");
  Pipeline *pipeline =
      pipeline_new ("filesrc location=\"%s\" ! %sdemux name=film filesrc "
                    "location=\"%s\" ! matroskademux name=mask %s",
          film, format, mask, branch);

  gst_pad_add_probe (pipeline->sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      count_frame, counts, NULL);
  return pipeline;
}

static Pipeline *
open_files (const gchar *branch, const gchar *format, gint n_mask_frames,
    Counts *counts)
{
  Pipeline *pipeline = prepare_files (branch, format, n_mask_frames, counts);

  pipeline_set_state (pipeline, GST_STATE_PAUSED);
  return pipeline;
}

static void
seek (Pipeline *pipeline, GstSeekFlags flags, gint first, gint end)
{
  fail_unless (gst_element_seek (pipeline->top, 1, GST_FORMAT_TIME, flags,
      GST_SEEK_TYPE_SET, TIME (first), GST_SEEK_TYPE_SET,
      end ? TIME (end) : -1));
}

/* Frames may have no mask while a seek is on its way to the combiner. */
static void
assert_hidden (Counts *counts, gint least_in_step, const gchar *context)
{
  fail_unless (g_atomic_int_get (&counts->n_shown) == 0 &&
          g_atomic_int_get (&counts->n_in_step) >= least_in_step,
      "%s: of %d frames, %d show the square and %d are in step", context,
      counts->n_frames, counts->n_shown, counts->n_in_step);
  g_atomic_int_set (&counts->n_in_step, 0);
}

GST_START_TEST (test_a_mov_with_a_matroska_mask)
{
  Counts counts = { 0 };
  g_autoptr (Pipeline) pipeline = open_files (PICTURE, "qt", N_FRAMES, &counts);

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  assert_hidden (&counts, N_FRAMES, "from the start");
}
GST_END_TEST;

GST_START_TEST (test_flushing_seeks)
{
  static const struct {
    GstSeekFlags flags;
    gint frame;
  } seeks[] = { { GST_SEEK_FLAG_KEY_UNIT, 54 },
    { GST_SEEK_FLAG_ACCURATE, N_FRAMES - 1 }, { GST_SEEK_FLAG_KEY_UNIT, 100 },
    { GST_SEEK_FLAG_NONE, 20 },
    { GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE, 70 },
    { GST_SEEK_FLAG_NONE, 0 } };
  Counts counts = { 0 };
  g_autoptr (Pipeline) pipeline =
      open_files (branches[__i__], "matroska", N_FRAMES, &counts);

  for (guint i = 0; i < G_N_ELEMENTS (seeks); i++) {
    g_autofree gchar *context = g_strdup_printf ("seek %u", i);

    pipeline_set_state (pipeline, GST_STATE_PAUSED);
    seek (pipeline, GST_SEEK_FLAG_FLUSH | seeks[i].flags, seeks[i].frame, 0);
    pipeline_set_state (pipeline, GST_STATE_PLAYING);
    pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
    assert_hidden (&counts, N_FRAMES - seeks[i].frame, context);
  }
}
GST_END_TEST;

/* The most frames that pass, perhaps without a mask, during a loop's seek. */
#define N_EARLY 4

static gint frames_allowed = G_MAXINT; /* atomic */

static GstPadProbeReturn
hold_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  while (g_atomic_int_get (&frames_allowed) <= 0)
    g_usleep (1000);
  g_atomic_int_add (&frames_allowed, -1);
  return GST_PAD_PROBE_OK;
}

/* Makes the result the same however long the seek takes to reach both demuxers.
 * Only a few frames pass meanwhile, as with a sink that keeps time. The sink
 * claims to be in a segment, or the bin would report the round as done if one
 * demuxer ended it before the other began. */
static void
start_round (Pipeline *pipeline, GstSeekFlags flags, gint first, gint end)
{
  GstObject *sink = GST_OBJECT (pipeline->sink);

  gst_element_post_message (
      pipeline->sink, gst_message_new_segment_start (sink, GST_FORMAT_TIME, 0));
  if (!(flags & GST_SEEK_FLAG_FLUSH))
    g_atomic_int_set (&frames_allowed, N_EARLY);
  seek (pipeline, flags, first, end);
  g_atomic_int_set (&frames_allowed, G_MAXINT);
  gst_element_post_message (
      pipeline->sink, gst_message_new_segment_done (sink, GST_FORMAT_TIME, 0));
}

static void
play_five_rounds (Pipeline *pipeline, gint first, gint end)
{
  gst_pad_add_probe (pipeline->filter->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      hold_frame, NULL, NULL);
  start_round (
      pipeline, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT, first, end);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (gint round = 2; round <= 5; round++) {
    pipeline_wait_for (pipeline, GST_MESSAGE_SEGMENT_DONE);
    start_round (pipeline,
        round < 5 ? GST_SEEK_FLAG_SEGMENT : GST_SEEK_FLAG_NONE, first, end);
  }
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
}

GST_START_TEST (test_loops)
{
  static const gint ranges[][2] = { { 30, 60 }, { 0, 0 } };
  const gint *range = ranges[__i__ / G_N_ELEMENTS (branches)];
  Counts counts = { 0 };
  g_autoptr (Pipeline) pipeline = open_files (
      branches[__i__ % G_N_ELEMENTS (branches)], "matroska", N_FRAMES, &counts);

  play_five_rounds (pipeline, range[0], range[1]);
  assert_hidden (
      &counts, 5 * ((range[1] ?: N_FRAMES) - range[0] - N_EARLY), "loops");
}
GST_END_TEST;

GST_START_TEST (test_loops_with_a_mask_of_another_length)
{
  gboolean is_shorter = __i__ % 2;
  Counts counts = { 0 };
  g_autoptr (Pipeline) pipeline = open_files (branches[__i__ / 2], "matroska",
      is_shorter ? N_FRAMES / 2 : 4 * N_FRAMES, &counts);

  play_five_rounds (pipeline, 0, 0);
  if (is_shorter) {
    /* In each of five rounds, the last mask stays for roi-mask-age. */
    fail_unless (counts.n_shown <= 5 * (RATE + 1), "%d show", counts.n_shown);
    fail_unless (counts.n_in_step >= 5 * (N_FRAMES / 2 - N_EARLY), "%d in step",
        counts.n_in_step);
  } else {
    assert_hidden (&counts, 5 * (N_FRAMES - N_EARLY), "a longer mask");
  }
}
GST_END_TEST;

GST_START_TEST (test_key_frames_alone)
{
  Counts counts = { 0 };
  g_autoptr (Pipeline) pipeline =
      open_files (PICTURE, "matroska", N_FRAMES, &counts);

  seek (pipeline,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_TRICKMODE |
          GST_SEEK_FLAG_TRICKMODE_KEY_UNITS,
      0, 0);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  assert_hidden (&counts, 3, "key frames");
}
GST_END_TEST;

/* As in an FLV or MPEG-TS file, all times are later, also the segment's. */
static GstPadProbeReturn
begin_late (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  const gint64 delay = TIME (20);
  GstSegment segment;
  GstSeekFlags flags;
  gint64 start;

  if (GST_IS_BUFFER (probe->data)) {
    probe->data = gst_buffer_make_writable (probe->data);
    GST_BUFFER_PTS (probe->data) += delay;
    return GST_PAD_PROBE_OK;
  }

  GstEvent *old = probe->data;

  if (GST_EVENT_TYPE (old) == GST_EVENT_SEGMENT) {
    gst_event_copy_segment (old, &segment);
    segment.start += delay;
    segment.time += delay;
    segment.stop = GST_CLOCK_TIME_NONE;
    probe->data = gst_event_new_segment (&segment);
  } else if (GST_EVENT_TYPE (old) == GST_EVENT_SEEK) {
    gst_event_parse_seek (old, NULL, NULL, &flags, NULL, &start, NULL, NULL);
    probe->data = gst_event_new_seek (1, GST_FORMAT_TIME, flags,
        GST_SEEK_TYPE_SET, start - delay, GST_SEEK_TYPE_SET, -1);
  } else {
    return GST_PAD_PROBE_OK;
  }
  gst_event_set_seqnum (probe->data, gst_event_get_seqnum (old));
  gst_event_unref (old);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_film_that_begins_late)
{
  Counts counts = { 0 };
  g_autoptr (Pipeline) pipeline =
      prepare_files (PICTURE, "matroska", N_FRAMES, &counts);

  gst_pad_add_probe (pipeline->filter->srcpads->data,
      GST_PAD_PROBE_TYPE_DATA_BOTH, begin_late, NULL, NULL);
  pipeline_set_state (pipeline, GST_STATE_PAUSED);
  seek (pipeline, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, 80, 0);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  assert_hidden (&counts, N_FRAMES - 60, "a late film");
}
GST_END_TEST;

/* The offset makes up for frames that are six late. */
static GstPadProbeReturn
delay_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  probe->data = gst_buffer_make_writable (probe->data);
  GST_BUFFER_PTS (probe->data) += TIME (6);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_seek_keeps_the_offset_of_a_pad)
{
  Counts counts = { 0 };
  g_autoptr (Pipeline) pipeline =
      prepare_files (PICTURE, "matroska", N_FRAMES, &counts);
  g_autoptr (GstElement) combiner =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "c");
  g_autoptr (GstPad) second = gst_element_get_static_pad (combiner, "second");

  gst_pad_add_probe (pipeline->filter->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      delay_frame, NULL, NULL);
  gst_pad_set_offset (second, TIME (6));
  pipeline_set_state (pipeline, GST_STATE_PAUSED);
  seek (pipeline, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, 62, 0);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  assert_hidden (&counts, N_FRAMES - 62 - 6, "an offset");
}
GST_END_TEST;

static Suite *
seeks_suite (void)
{
  Suite *suite = suite_create ("seeks");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_mov_with_a_matroska_mask);
  tcase_add_loop_test (tcase, test_flushing_seeks, 0, G_N_ELEMENTS (branches));
  tcase_add_loop_test (tcase, test_loops, 0, 2 * G_N_ELEMENTS (branches));
  tcase_add_loop_test (tcase, test_loops_with_a_mask_of_another_length, 0,
      2 * G_N_ELEMENTS (branches));
  tcase_add_test (tcase, test_key_frames_alone);
  tcase_add_test (tcase, test_a_film_that_begins_late);
  tcase_add_test (tcase, test_a_seek_keeps_the_offset_of_a_pad);
  return suite;
}

GST_CHECK_MAIN (seeks)
