/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which second picture each frame gets. A kernel shows it as the frame's code.
 */

#include "support/combiner.h"
#include "support/pipeline.h"

#define SHOW_SECOND                                                   \
  "source='float4 filter (frame_t in, int2 pos) { return read_pixel " \
  "(in.second, pos); }'"
#define SHOW                                                         \
  "clkernel source=\"float4 filter (frame_t in, int2 pos) { return " \
  "read_pixel (in.second, pos); }\" ! "
#define GREY "video/x-raw,format=GRAY8,width=8,height=8,framerate="
#define NO_PICTURE 0
#define NONE GST_CLOCK_TIME_NONE

typedef struct {
  Combiner *combiner;
  Rig *viewer;
  guint n_pulled;
} Bench;

static Bench
set_up (void)
{
  Rig *viewer = rig_new_for ("clkernel", SHOW_SECOND);

  rig_set_caps (viewer, "GRAY8", 8, 8, NULL);
  return (Bench){ combiner_new (&viewer->info), viewer };
}

static void
tear_down (Bench *self)
{
  combiner_free (self->combiner);
  rig_free (self->viewer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Bench, tear_down)

/* Times count main frames. Each code has another size. */
static void
push_second (Bench *self, gint code, gdouble time, gdouble duration)
{
  g_autoptr (Picture) picture = make_flat (1 + code % 7, 1 + code % 5, code);
  const gdouble frame = GST_SECOND / 25.0;

  combiner_push_second (self->combiner, picture, LAYOUT_DEFAULT,
      (GstClockTime) (time * frame),
      duration > 0 ? (GstClockTime) (duration * frame) : NONE);
}

/* The harness would send a new segment along with new caps. */
static void
push_in_same_segment (Bench *self, gint code, guint time)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (64);

  gst_buffer_memset (buffer, 0, code, 64);
  GST_BUFFER_PTS (buffer) = time * FRAME_DURATION;
  gst_harness_push (self->combiner->second, buffer);
}

static void
push_frames (Bench *self, guint first, guint end)
{
  for (guint number = first; number < end; number++)
    rig_push_numbered (self->combiner->main, number);
}

static void
expect (Bench *self, guint count, gint code)
{
  for (; count > 0; count--) {
    guint number = self->n_pulled++;
    GstBuffer *frame = gst_harness_pull (self->combiner->main->harness);

    fail_unless (frame, "frame %u is missing", number);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (frame), number * FRAME_DURATION);

    g_autoptr (Picture) own = picture_read (&self->viewer->info, frame);
    g_autoptr (Picture) sent =
        picture_new_pattern (&self->viewer->info, PATTERN_NOISE, number);
    g_autoptr (Picture) shown = rig_filter (self->viewer, frame);

    assert_within (sent, own, 0, "the main frame");
    fail_unless (AT (shown, 0, 0, 0) == code, "frame %u has %g, not %d", number,
        AT (shown, 0, 0, 0), code);
  }
}

GST_START_TEST (test_a_slower_and_a_faster_stream)
{
  g_auto (Bench) bench = set_up ();

  push_frames (&bench, 0, 12);
  push_second (&bench, 10, 1.5, 3);
  expect (&bench, 2, NO_PICTURE);
  expect (&bench, 3, 10);
  for (gint i = 0; i < 10; i++)
    push_second (&bench, 20 + i, 4.5 + i / 4.0, 0);
  expect (&bench, 1, 22);
  expect (&bench, 1, 26);
  gst_harness_push_event (bench.combiner->second,
      gst_event_new_gap (7 * FRAME_DURATION, 2 * FRAME_DURATION));
  expect (&bench, 2, 29);
  push_second (&bench, 40, 9, 0);
  expect (&bench, 1, 40);
  gst_harness_push_event (bench.combiner->second, gst_event_new_eos ());
  expect (&bench, 2, 40);
}
GST_END_TEST;

GST_START_TEST (test_running_times_are_compared)
{
  g_auto (Bench) bench = set_up ();
  GstSegment segment;

  push_second (&bench, 5, 0, 1);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 100 * FRAME_DURATION;
  segment.base = 2 * FRAME_DURATION;
  gst_harness_push_event (
      bench.combiner->second, gst_event_new_segment (&segment));
  push_in_same_segment (&bench, 77, 101);
  push_frames (&bench, 0, 4);
  expect (&bench, 3, 5);
  expect (&bench, 1, 77);
}
GST_END_TEST;

/* Matroska stores whole milliseconds. */
GST_START_TEST (test_times_within_a_millisecond_are_equal)
{
  static const gdouble errors[] = { 0.9, -0.9, 0.4, 0, -0.4, 1.1, 0 };
  g_auto (Bench) bench = set_up ();

  push_frames (&bench, 0, G_N_ELEMENTS (errors));
  for (gint n = 0; n < (gint) G_N_ELEMENTS (errors); n++) {
    push_second (&bench, 10 + n, n + errors[n] / 40, 1);
    expect (&bench, 1, 10 + n - (errors[n] > 1));
  }
}
GST_END_TEST;

GST_START_TEST (test_a_still_outlasts_a_flush)
{
  g_auto (Bench) bench = set_up ();

  push_second (&bench, 10, 0, 1);
  gst_harness_push_event (bench.combiner->second, gst_event_new_eos ());
  push_frames (&bench, 0, 3);
  expect (&bench, 3, 10);
  rig_flush (bench.combiner->main);
  bench.n_pulled = 0;
  push_frames (&bench, 0, 3);
  expect (&bench, 3, 10);
}
GST_END_TEST;

GST_START_TEST (test_a_flush_ends_a_wait_and_keeps_new_caps)
{
  g_auto (Bench) bench = set_up ();

  push_frames (&bench, 0, 3);
  rig_set_caps (bench.combiner->main, "GRAY8", 12, 4, NULL);
  rig_set_caps (bench.viewer, "GRAY8", 12, 4, NULL);
  rig_flush (bench.combiner->main);
  push_second (&bench, 10, 0, 1);
  push_frames (&bench, 0, 1);
  expect (&bench, 1, 10);

  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (bench.combiner->main->harness->sinkpad);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps) && info.width == 12);
}
GST_END_TEST;

GST_START_TEST (test_events_keep_their_place_and_memory_is_shared)
{
  g_auto (Bench) bench = set_up ();
  GstHarness *harness = bench.combiner->main->harness;
  g_autoptr (GstBuffer) input = make_numbered (&bench.viewer->info, 0);

  gst_harness_push (harness, gst_buffer_ref (input));
  gst_harness_push_event (
      harness, gst_event_new_gap (FRAME_DURATION, FRAME_DURATION));
  gst_harness_push_event (harness,
      gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "a title", NULL)));
  gst_harness_push_event (harness, gst_event_new_eos ());
  push_second (&bench, 10, 0, 1);

  const GstEventType expected[] = { GST_EVENT_STREAM_START, GST_EVENT_CAPS,
    GST_EVENT_SEGMENT, GST_EVENT_GAP, GST_EVENT_TAG, GST_EVENT_EOS };

  for (guint i = 0; i < G_N_ELEMENTS (expected); i++) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);

    fail_unless_equals_int (GST_EVENT_TYPE (event), expected[i]);
    if (expected[i] == GST_EVENT_GAP)
      fail_unless_equals_int (gst_harness_buffers_received (harness), 1);
  }

  g_autoptr (GstBuffer) output = gst_harness_pull (harness);

  fail_unless (
      gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0));
}
GST_END_TEST;

GST_START_TEST (test_a_late_live_stream_holds_nothing_back)
{
  g_auto (Bench) bench = set_up ();

  gst_harness_set_live (bench.combiner->second, TRUE);
  push_frames (&bench, 0, 2);
  expect (&bench, 2, NO_PICTURE);
  push_second (&bench, 10, 0, 1);
  push_frames (&bench, 2, 4);
  expect (&bench, 2, 10);
}
GST_END_TEST;

GST_START_TEST (test_a_silent_stream_gets_a_warning)
{
  g_auto (Bench) bench = set_up ();

  push_frames (&bench, 0, 3);

  g_autoptr (GstMessage) warning = gst_bus_timed_pop_filtered (
      bench.combiner->main->bus, 60 * GST_SECOND, GST_MESSAGE_WARNING);

  fail_unless (warning && strstr (get_text (warning), "10 s"));
  push_second (&bench, 10, 0, 3);
  expect (&bench, 3, 10);
}
GST_END_TEST;

GST_START_TEST (test_no_picture_comes_from_the_future)
{
  g_auto (Bench) bench = set_up ();

  push_second (&bench, 10, 1, 5);
  for (guint round = 0; round < 2; round++) {
    push_frames (&bench, 0, 3);
    expect (&bench, 1, NO_PICTURE);
    expect (&bench, 2, 10);
    rig_flush (bench.combiner->main);
    bench.n_pulled = 0;
  }
}
GST_END_TEST;

GST_START_TEST (test_an_earlier_picture_does_not_stand_in)
{
  g_auto (Bench) bench = set_up ();
  g_autoptr (Picture) white = make_flat (2, 2, 255);
  const GstVideoInfo *info = &bench.viewer->info;

  push_second (&bench, 10, 1, 1);
  for (guint number = 0; number < 2; number++)
    gst_harness_push (bench.combiner->main->harness,
        attach_second (
            info, make_numbered (info, number), white, LAYOUT_DEFAULT));
  expect (&bench, 1, NO_PICTURE);
  expect (&bench, 1, 10);
}
GST_END_TEST;

GST_START_TEST (test_a_query_for_a_pool_does_not_wait)
{
  g_auto (Bench) bench = set_up ();
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&bench.viewer->info);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  push_frames (&bench, 0, 2);
  fail_unless (
      gst_pad_peer_query (bench.combiner->main->harness->srcpad, query));
  push_second (&bench, 10, 0, 2);
  expect (&bench, 2, 10);
}
GST_END_TEST;

/* Whole pipelines, whose second frames are flat: one more than their number. */

static GstPadProbeReturn
draw_code (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  probe->data = gst_buffer_make_writable (probe->data);
  gst_buffer_memset (probe->data, 0, 1 + get_frame_number (probe->data) % 250,
      gst_buffer_get_size (probe->data));
  return GST_PAD_PROBE_OK;
}

static Pipeline *
start_pipeline (const gchar *description)
{
  Pipeline *pipeline =
      pipeline_new ("clcombiner name=c ! " SHOW SINK "%s", description);
  g_autoptr (GstElement) coder =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "coder");

  if (coder)
    gst_pad_add_probe (
        coder->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, draw_code, NULL, NULL);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

/* Returns the code, or NO_FRAME at the end. */
static gint
pull_code (Pipeline *pipeline, gint number)
{
  g_autoptr (GstSample) sample = NULL;
  guint8 code;

  g_signal_emit_by_name (pipeline->sink, "pull-sample", &sample);
  if (!sample)
    return NO_FRAME;
  fail_unless_equals_int (
      get_frame_number (gst_sample_get_buffer (sample)), number);
  gst_buffer_extract (gst_sample_get_buffer (sample), 0, &code, 1);
  return code;
}

#define MAIN "videotestsrc num-buffers=100 ! " GREY "25/1 ! "

GST_START_TEST (test_behind_a_tee)
{
  static const struct {
    const gchar *description;
    gint step;
  } cases[] = {
    { MAIN "tee name=t ! c.sink t. ! identity name=coder ! c.second", 1 },
    { MAIN "tee name=t ! identity name=coder ! c.second t. ! c.sink", 1 },
    { MAIN "tee name=t ! c.sink t. ! videorate ! " GREY
           "5/1 ! identity name=coder ! c.second",
        5 },
    { MAIN "tee name=t ! queue ! c.sink t. ! queue ! identity name=coder "
           "sleep-time=2000 ! c.second",
        1 },
    { MAIN "tee name=t ! queue min-threshold-buffers=20 ! c.sink t. ! identity "
           "name=coder ! c.second",
        1 },
  };
  g_autoptr (Pipeline) pipeline = start_pipeline (cases[__i__].description);

  for (gint n = 0; n < 100; n++)
    fail_unless_equals_int (
        pull_code (pipeline, n), 1 + n - n % cases[__i__].step);
  fail_unless_equals_int (pull_code (pipeline, 100), NO_FRAME);
  assert_no_message (pipeline->bus, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);
}
GST_END_TEST;

static GstPadProbeReturn
drop_after_first (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  return get_frame_number (probe->data) > 0 ? GST_PAD_PROBE_DROP
                                            : GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_branch_that_falls_silent)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("clcombiner name=c ! " SHOW SINK MAIN
                    "tee name=t ! c.sink t. ! identity name=filter ! c.second");

  gst_pad_add_probe (pipeline->filter->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      drop_after_first, NULL, NULL);
  gst_pad_add_probe (pipeline->filter->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      draw_code, NULL, NULL);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (gint n = 0; n < 100; n++)
    fail_unless_equals_int (pull_code (pipeline, n), 1);
}
GST_END_TEST;

GST_START_TEST (test_a_branch_that_is_far_ahead)
{
  g_autoptr (Pipeline) pipeline = start_pipeline (
      "videotestsrc num-buffers=600 ! " GREY "25/1 ! tee name=t ! queue "
      "max-size-buffers=0 max-size-time=0 ! c.sink t. ! identity name=coder ! "
      "c.second");

  g_usleep (G_USEC_PER_SEC / 5);
  for (gint n = 0; n < 600; n++)
    fail_unless_equals_int (pull_code (pipeline, n), 1 + n % 250);
}
GST_END_TEST;

/* More pictures come meanwhile than may wait. */
GST_START_TEST (test_gaps_use_their_pictures_up)
{
  g_auto (Bench) bench = set_up ();

  for (guint n = 0; n < 20; n++) {
    push_second (&bench, 1 + (gint) n, n, 1);
    gst_harness_push_event (bench.combiner->main->harness,
        gst_event_new_gap (n * FRAME_DURATION, FRAME_DURATION));
  }
  push_second (&bench, 77, 20, 1);
  push_frames (&bench, 20, 21);
  bench.n_pulled = 20;
  expect (&bench, 1, 77);
}
GST_END_TEST;

static void
restart_at (GstHarness *harness, GstEvent *seek, guint frame)
{
  GstSegment segment;
  GstSeekFlags flags;

  gst_event_parse_seek (seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = frame * FRAME_DURATION;
  segment.flags = flags & GST_SEEK_FLAG_SEGMENT;

  GstEvent *events[] = { gst_event_new_flush_start (),
    gst_event_new_flush_stop (TRUE), gst_event_new_segment (&segment) };

  for (guint i = 0; i < G_N_ELEMENTS (events); i++) {
    gst_event_set_seqnum (events[i], gst_event_get_seqnum (seek));
    gst_harness_push_event (harness, events[i]);
  }
}

static gboolean
refuse_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return FALSE;
}

/* A pipe goes on from its old place; an application's source starts again. */
GST_START_TEST (test_a_second_stream_that_refuses_a_seek)
{
  gboolean starts_again = __i__;
  g_auto (Bench) bench = set_up ();
  GstHarness *main_stream = bench.combiner->main->harness;

  push_second (&bench, 5, 0, 1);
  push_second (&bench, 6, 1, 1);
  push_frames (&bench, 0, 1);
  expect (&bench, 1, 5);

  g_autoptr (GstEvent) seek =
      gst_event_new_seek (1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          GST_SEEK_TYPE_SET, 50 * FRAME_DURATION, GST_SEEK_TYPE_NONE, -1);

  gst_pad_set_event_function (bench.combiner->second->srcpad, refuse_event);
  fail_unless (
      gst_harness_push_upstream_event (main_stream, gst_event_ref (seek)));
  restart_at (main_stream, seek, 50);
  bench.n_pulled = 50;
  for (guint n = 0; n < 4; n++) {
    push_in_same_segment (&bench, 10 + (gint) n, starts_again ? n : 2 + n);
    push_frames (&bench, 50 + n, 51 + n);
    expect (&bench, 1, starts_again ? 10 + (gint) n : NO_PICTURE);
  }
}
GST_END_TEST;

/* An audio sink has passed the next round's seek to the main source. */
GST_START_TEST (test_a_loop_that_only_the_main_stream_has_gone_round)
{
  g_auto (Bench) bench = set_up ();
  GstHarness *main_stream = bench.combiner->main->harness;
  GstSegment segment;

  push_second (&bench, 4, 0, 1);

  g_autoptr (GstEvent) seek = gst_event_new_seek (1, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT, GST_SEEK_TYPE_SET, 0,
      GST_SEEK_TYPE_NONE, -1);

  fail_unless (
      gst_harness_push_upstream_event (main_stream, gst_event_ref (seek)));
  restart_at (main_stream, seek, 0);
  restart_at (bench.combiner->second, seek, 0);
  for (guint n = 0; n < 3; n++)
    push_in_same_segment (&bench, 5 + (gint) n, n);
  push_frames (&bench, 0, 1);
  expect (&bench, 1, 5);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.base = FRAME_DURATION;
  gst_harness_push_event (main_stream, gst_event_new_segment (&segment));
  push_frames (&bench, 0, 1);
  bench.n_pulled = 0;
  expect (&bench, 1, NO_PICTURE);
}
GST_END_TEST;

static gpointer
overfill_second (gpointer bench)
{
  push_in_same_segment (bench, 55, 55);
  return NULL;
}

/* The second stream restarts two frames later than the main one, and fills its
 * queue while the combiner has no frame to look at. */
GST_START_TEST (test_early_pictures_are_judged_by_stream_time)
{
  g_auto (Bench) bench = set_up ();
  GstHarness *main_stream = bench.combiner->main->harness;
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  push_second (&bench, 4, 0, 1);

  g_autoptr (GstEvent) seek =
      gst_event_new_seek (1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          GST_SEEK_TYPE_SET, 50 * FRAME_DURATION, GST_SEEK_TYPE_NONE, -1);

  fail_unless (
      gst_harness_push_upstream_event (main_stream, gst_event_ref (seek)));
  restart_at (main_stream, seek, 50);
  /* The gap tells the combiner where the main stream is, without a frame. The
   * query returns once the gap is handled. */
  gst_harness_push_event (
      main_stream, gst_event_new_gap (50 * FRAME_DURATION, 2 * FRAME_DURATION));
  gst_pad_peer_query (main_stream->srcpad, drain);
  restart_at (bench.combiner->second, seek, 52);
  for (guint n = 52; n < 55; n++)
    push_in_same_segment (&bench, (gint) n, n);

  GThread *thread = g_thread_new (NULL, overfill_second, &bench);

  g_usleep (G_USEC_PER_SEC / 10);
  push_frames (&bench, 52, 56);
  bench.n_pulled = 52;
  for (gint n = 52; n < 56; n++)
    expect (&bench, 1, n);
  g_thread_join (thread);
}
GST_END_TEST;

GST_START_TEST (test_no_second_stream)
{
  g_autoptr (Pipeline) pipeline = start_pipeline (MAIN "c.sink");

  for (gint n = 0; n < 100; n++)
    fail_unless_equals_int (pull_code (pipeline, n), NO_PICTURE);
  fail_unless_equals_int (pull_code (pipeline, 100), NO_FRAME);
}
GST_END_TEST;

GST_START_TEST (test_seeks_and_restarts)
{
  static const gchar *const descriptions[] = {
    "videotestsrc ! " GREY "25/1 ! c.sink videotestsrc name=coder ! " GREY
    "25/1 ! c.second",
    "videotestsrc ! " GREY "25/1 ! tee name=t ! queue ! c.sink t. ! queue ! "
    "identity name=coder ! c.second",
  };
  g_autoptr (Pipeline) pipeline = start_pipeline (descriptions[__i__]);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gint round = 0; round < 40; round++) {
    gint start = round % 8 == 7 ? 0 : g_rand_int_range (random, 0, 200);
    gint step = round % 5 == 4 && start > 0 ? -1 : 1;

    if (round % 8 == 7) {
      /* Or the sink may keep a frame across the restart. */
      pipeline_set_state (pipeline, GST_STATE_PAUSED);
      pipeline_seek (pipeline, 1, GST_SEEK_FLAG_FLUSH, 30, NO_FRAME);
      pipeline_set_state (pipeline, GST_STATE_READY);
      pipeline_set_state (pipeline, GST_STATE_PLAYING);
    } else {
      pipeline_seek (pipeline, step, GST_SEEK_FLAG_FLUSH, step > 0 ? start : 0,
          step > 0 ? NO_FRAME : start + 10);
    }

    g_autoptr (GstSample) sample = NULL;

    g_signal_emit_by_name (pipeline->sink, "pull-sample", &sample);

    gint number = (gint) get_frame_number (gst_sample_get_buffer (sample));

    fail_unless (step < 0 || number == start, "round %d: %d for %d", round,
        number, start);
    for (gint n = 0; n < round % 4; n++) {
      number += step;
      fail_unless_equals_int (pull_code (pipeline, number), 1 + number);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_a_second_stream_on_the_device)
{
  g_autoptr (Pipeline) pipeline = start_pipeline (MAIN
      "c.sink videotestsrc name=coder ! " GREY "25/1 ! clfilter name=filter "
      "convolution=\"1;\" ! c.second");

  for (gint n = 0; n < 100; n++)
    fail_unless_equals_int (pull_code (pipeline, n), 1 + n);
  fail_unless_equals_uint64 (get_stat (pipeline->filter, "downloads"), 0);
}
GST_END_TEST;

static Suite *
combiner_suite (void)
{
  Suite *suite = suite_create ("combiner");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_slower_and_a_faster_stream);
  tcase_add_test (tcase, test_running_times_are_compared);
  tcase_add_test (tcase, test_times_within_a_millisecond_are_equal);
  tcase_add_test (tcase, test_a_still_outlasts_a_flush);
  tcase_add_test (tcase, test_a_flush_ends_a_wait_and_keeps_new_caps);
  tcase_add_test (tcase, test_events_keep_their_place_and_memory_is_shared);
  tcase_add_test (tcase, test_a_late_live_stream_holds_nothing_back);
  add_shared_loop_test (tcase, test_a_silent_stream_gets_a_warning, 1, 0);
  tcase_add_loop_test (tcase, test_behind_a_tee, 0, 5);
  add_shared_loop_test (tcase, test_a_branch_that_falls_silent, 1, 1);
  tcase_add_test (tcase, test_a_branch_that_is_far_ahead);
  tcase_add_test (tcase, test_no_picture_comes_from_the_future);
  tcase_add_test (tcase, test_an_earlier_picture_does_not_stand_in);
  tcase_add_test (tcase, test_a_query_for_a_pool_does_not_wait);
  tcase_add_test (tcase, test_gaps_use_their_pictures_up);
  tcase_add_loop_test (tcase, test_a_second_stream_that_refuses_a_seek, 0, 2);
  tcase_add_test (tcase, test_a_loop_that_only_the_main_stream_has_gone_round);
  tcase_add_test (tcase, test_early_pictures_are_judged_by_stream_time);
  tcase_add_test (tcase, test_no_second_stream);
  tcase_add_loop_test (tcase, test_seeks_and_restarts, 0, 2);
  tcase_add_test (tcase, test_a_second_stream_on_the_device);
  return suite;
}

GST_CHECK_MAIN (combiner)
