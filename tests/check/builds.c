/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What frames, seeks and stops do while a program builds. A build is held in
 * the driver until the test lets it go, so nothing here depends on time. */

#include <sys/wait.h>
#include <unistd.h>

#include "support/converter.h"
#include "support/driver.h"
#include "support/pipeline.h"

static Rig *
start_playing (const gchar *properties, gboolean is_live)
{
  Rig *rig = rig_new (properties);

  gst_harness_set_live (rig->harness, is_live);
  rig_set_caps (rig, "NV12", 66, 48, NULL);
  rig_push_numbered (rig, 0);
  rig_expect_numbered (rig, 0);
  return rig;
}

static gpointer
push_frame (gpointer data)
{
  Rig *rig = data;

  return GINT_TO_POINTER (
      gst_pad_push (rig->harness->srcpad, make_numbered (&rig->info, 1)));
}

/* Returns the thread of a frame that waits for the build of these settings. */
static GThread *
hold_frame (Rig *rig, const gchar *properties)
{
  driver_hold ("clBuildProgram");
  set_properties (rig->filter, properties);

  GThread *thread = g_thread_new (NULL, push_frame, rig);

  driver_wait_until_held ();
  g_usleep (50000);
  fail_if (gst_harness_try_pull (rig->harness), "a frame did not wait");
  return thread;
}

static void
expect_result (GThread *thread, GstFlowReturn result)
{
  fail_unless_equals_int (GPOINTER_TO_INT (g_thread_join (thread)), result);
}

/* A kernel that no cache has. */
static void
set_new_kernel (GstElement *kernel)
{
  g_autofree gchar *source = g_strdup_printf (
      "float4 filter (frame_t in, int2 pos) { return read_pixel (in, pos); }"
      "// %" G_GINT64_FORMAT,
      g_get_real_time ());

  g_object_set (kernel, "source", source, NULL);
}

GST_START_TEST (test_another_process_compiles)
{
  g_autoptr (Rig) rig = rig_new_for ("clkernel", "");

  driver_fail ("clCreateProgramWithSource", 0, FALSE);
  set_new_kernel (rig->filter);
  rig_set_caps (rig, "GRAY8", 16, 16, NULL);

  g_autoptr (GstBuffer) input = make_numbered (&rig->info, 0);
  g_autoptr (Picture) expected = picture_read (&rig->info, input);
  g_autoptr (Picture) output = rig_filter (rig, gst_buffer_ref (input));

  assert_within (expected, output, 0, "the identity");
  fail_unless_equals_int (driver.n_faults, 0);
  fail_unless_equals_uint64 (get_stat (rig->filter, "compiles"), 1);
}
GST_END_TEST;

GST_START_TEST (test_wait_lets_out_no_other_settings)
{
  g_autoptr (Rig) rig =
      start_playing ("contrast=1.2 while-building=wait", TRUE);
  GThread *thread = hold_frame (rig, "sharpen=1");

  driver_release ();
  expect_result (thread, GST_FLOW_OK);
  rig_expect_numbered (rig, 1);
}
GST_END_TEST;

static void
expect_gap (Rig *rig, guint number)
{
  g_autoptr (GstEvent) event = gst_harness_pull_event (rig->harness);
  GstClockTime time, duration;

  fail_unless (event && GST_EVENT_TYPE (event) == GST_EVENT_GAP);
  gst_event_parse_gap (event, &time, &duration);
  fail_unless_equals_uint64 (time, number * FRAME_DURATION);
  fail_unless_equals_uint64 (duration, FRAME_DURATION);
}

GST_START_TEST (test_drop_sends_gaps)
{
  g_autoptr (Rig) rig = start_playing ("contrast=1.2", __i__);
  g_autoptr (GstBuffer) output = NULL;
  guint number = 1;

  while (gst_harness_events_in_queue (rig->harness) > 0)
    gst_event_unref (gst_harness_pull_event (rig->harness));
  driver_hold ("clBuildProgram");
  set_properties (rig->filter, "while-building=drop queue-depth=1 sharpen=1");
  for (; !output; number++) {
    rig_push_numbered (rig, number);
    output = gst_harness_try_pull (rig->harness);
    if (!output)
      expect_gap (rig, number);
    if (number == 3)
      driver_release ();
    g_usleep (10000);
  }
  fail_unless (number > 4);
  fail_unless (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_DISCONT));
  assert_noise (rig->filter, &rig->info, output, number - 1);
}
GST_END_TEST;

/* The whole frame is blurred at once, though the sharpening is not ready. */
GST_START_TEST (test_no_less_is_hidden_during_a_build)
{
  g_autoptr (Rig) rig = start_playing ("blur=2 roi-width=66", TRUE);
  g_autoptr (GstElement) model = make_filter ("blur=5");

  set_properties (rig->filter, "roi-width=20");
  gst_buffer_unref (
      gst_harness_push_and_pull (rig->harness, make_numbered (&rig->info, 0)));
  driver_hold ("clBuildProgram");
  rig_configure (rig, "blur=5 sharpen=1");

  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, make_numbered (&rig->info, 1));

  assert_numbered (model, &rig->info, output, 1);
  driver_wait_until_held ();
  driver_release ();
}
GST_END_TEST;

GST_START_TEST (test_a_live_frame_waits_after_new_caps)
{
  g_autoptr (Rig) rig = start_playing ("contrast=1.2", TRUE);

  rig_set_caps (rig, "I420", 66, 48, NULL);

  GThread *thread = hold_frame (rig, "");

  driver_release ();
  expect_result (thread, GST_FLOW_OK);
  rig_expect_numbered (rig, 1);
}
GST_END_TEST;

static Rig *
start_passing_through (const gchar *element)
{
  Rig *rig = rig_new_for (element, "");

  gst_harness_set_live (rig->harness, TRUE);
  converter_set_caps (rig, "NV12,66x48", ",66x48");
  gst_buffer_unref (
      gst_harness_push_and_pull (rig->harness, make_numbered (&rig->info, 0)));
  return rig;
}

GST_START_TEST (test_a_live_frame_waits_for_a_first_kernel)
{
  g_autoptr (Rig) rig = start_passing_through ("clkernel");
  GThread *thread = hold_frame (
      rig, "source='float4 filter (frame_t in, int2 pos) { return 0; }'");

  driver_release ();
  expect_result (thread, GST_FLOW_OK);

  g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);
  g_autoptr (Picture) output = picture_read (&rig->info, buffer);

  FOR_EACH_SAMPLE (output, 0, x, y)
    fail_unless_equals_int (AT (output, 0, x, y), 16);
}
GST_END_TEST;

/* The second time, downstream asks for another size meanwhile. */
GST_START_TEST (test_a_live_frame_waits_for_a_crop)
{
  g_autoptr (Rig) rig = start_passing_through ("clconvertscale");
  GThread *thread =
      hold_frame (rig, "dither=none add-borders=false crop-right=20");

  if (__i__)
    gst_harness_set_sink_caps_str (
        rig->harness, "video/x-raw,width=90,height=70");
  driver_release ();
  expect_result (thread, GST_FLOW_OK);

  g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);
  const GstVideoInfo info = converter_get_output_info (rig);
  const Conversion conversion = converter_read (rig);
  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 1);
  g_autoptr (Picture) output = picture_read (&info, buffer);

  fail_unless_equals_int (info.width, __i__ ? 90 : 66);
  assert_converted (input, &conversion, output, "the crop");
}
GST_END_TEST;

GST_START_TEST (test_a_seek_does_not_wait)
{
  g_autoptr (Rig) rig = start_playing ("contrast=1.2", FALSE);
  GThread *thread = hold_frame (rig, "sharpen=1");

  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  expect_result (thread, GST_FLOW_FLUSHING);
  rig_flush (rig);
  driver_release ();
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 2);
}
GST_END_TEST;

GST_START_TEST (test_a_property_does_not_wait)
{
  g_autoptr (Rig) rig = start_playing ("contrast=1.2", FALSE);
  GThread *thread = hold_frame (rig, "sharpen=1");

  set_properties (rig->filter, "contrast=0.8 sharpen=0");
  expect_result (thread, GST_FLOW_OK);
  rig_expect_numbered (rig, 1);
  driver_release ();
}
GST_END_TEST;

GST_START_TEST (test_a_build_outlives_its_element)
{
  Rig *rig = start_playing ("contrast=1.2", FALSE);
  GThread *thread = hold_frame (rig, "sharpen=1");

  gst_element_set_state (rig->filter, GST_STATE_NULL);
  expect_result (thread, GST_FLOW_FLUSHING);
  rig_free (rig);
  driver_release ();
  driver_wait_for_no_objects ();
}
GST_END_TEST;

GST_START_TEST (test_another_element_does_not_wait)
{
  g_autoptr (Rig) other = start_playing ("contrast=0.8", FALSE);
  g_autoptr (Rig) rig = start_playing ("contrast=1.2", FALSE);
  GThread *thread = hold_frame (rig, "sharpen=1");

  rig_check (other, PATTERN_NOISE, LAYOUT_DEFAULT, 1);
  driver_release ();
  expect_result (thread, GST_FLOW_OK);
  rig_expect_numbered (rig, 1);
}
GST_END_TEST;

/* At moments from before the compiler starts until after it is done. */
GST_START_TEST (test_a_build_outlives_its_process)
{
  pid_t child = fork ();
  gint status;

  if (child == 0) {
    Rig *rig = rig_new_for ("clkernel", "while-building=drop");

    set_new_kernel (rig->filter);
    rig_set_caps (rig, "GRAY8", 16, 16, NULL);
    rig_push_numbered (rig, 0);
    g_usleep ((gulong) __i__ * __i__ * 150000);
    rig_free (rig);
    exit (0);
  }
  fail_unless (waitpid (child, &status, 0) == child);
  fail_unless_equals_int (status, 0);
}
GST_END_TEST;

static Rig *exiting_rig;
static GThread *exiting_frame;

static void
stop_at_exit (void)
{
  g_thread_join (exiting_frame);
  gst_element_set_state (exiting_rig->filter, GST_STATE_NULL);
  _exit (0);
}

/* The application's handler runs after the plugin's. */
GST_START_TEST (test_an_exit_handler_can_wait_for_a_frame)
{
  pid_t child = fork ();
  gint status;

  if (child == 0) {
    fail_unless (atexit (stop_at_exit) == 0);
    exiting_rig = rig_new_for ("clkernel", "");
    set_new_kernel (exiting_rig->filter);
    rig_set_caps (exiting_rig, "GRAY8", 16, 16, NULL);
    exiting_frame = g_thread_new (NULL, push_frame, exiting_rig);
    g_usleep (100000);
    exit (1);
  }
  fail_unless (waitpid (child, &status, 0) == child);
  fail_unless_equals_int (status, 0);
}
GST_END_TEST;

static GstClockTimeDiff
get_lateness_upstream (Rig *rig, GstClockTime timestamp)
{
  GstClockTimeDiff lateness;

  while (gst_harness_upstream_events_in_queue (rig->harness) > 0)
    gst_event_unref (gst_harness_pull_upstream_event (rig->harness));
  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1, GST_SECOND, timestamp));

  g_autoptr (GstEvent) event = gst_harness_pull_upstream_event (rig->harness);

  gst_event_parse_qos (event, NULL, NULL, &lateness, NULL);
  return lateness;
}

/* A decoder skips twice the lateness that it is told of. */
GST_START_TEST (test_a_decoder_skips_only_the_build)
{
  g_autoptr (Rig) rig = start_playing ("contrast=1.2", FALSE);
  GThread *thread = hold_frame (rig, "sharpen=1");

  driver_release ();
  expect_result (thread, GST_FLOW_OK);
  rig_expect_numbered (rig, 1);
  fail_unless_equals_int64 (
      get_lateness_upstream (rig, FRAME_DURATION), GST_SECOND / 2);
  fail_unless_equals_int64 (
      get_lateness_upstream (rig, 3600 * GST_SECOND), GST_SECOND);
}
GST_END_TEST;

static void
count_plans (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message,
    gpointer count)
{
  if (g_str_has_prefix (gst_debug_message_get (message), "passes on"))
    g_atomic_int_inc ((gint *) count);
}

GST_START_TEST (test_values_and_boxes_need_no_new_plan)
{
  static gint n_plans;

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_plans, &n_plans, NULL);
  gst_debug_set_threshold_for_name ("clfilter", GST_LEVEL_INFO);

  g_autoptr (Rig) rig =
      start_playing ("contrast=1.2 blur=1 roi-width=200", FALSE);

  for (gint n = 1; n < 20; n++) {
    g_object_set (rig->filter, "contrast", 0.505 + n / 20.0, "blur", n * 0.4,
        "roi-x", -2 * n, NULL);
    rig_check (rig, PATTERN_SCENE, LAYOUT_DEFAULT, n);
  }
  g_object_set (rig->filter, "roi-type", "face", NULL);
  for (guint n = 0; n < 20; n++) {
    GstBuffer *input = make_numbered (&rig->info, n);

    gst_buffer_add_video_region_of_interest_meta (input, "face", n, n, 9, 9);
    gst_buffer_unref (gst_harness_push_and_pull (rig->harness, input));
  }
  fail_unless_equals_uint64 (get_stat (rig->filter, "frames"), 40);
  fail_unless_equals_int (n_plans, 1);
}
GST_END_TEST;

static Suite *
builds_suite (void)
{
  Suite *suite = suite_create ("builds");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_another_process_compiles);
  tcase_add_test (tcase, test_wait_lets_out_no_other_settings);
  tcase_add_loop_test (tcase, test_drop_sends_gaps, 0, 2);
  tcase_add_test (tcase, test_no_less_is_hidden_during_a_build);
  tcase_add_test (tcase, test_a_live_frame_waits_after_new_caps);
  tcase_add_test (tcase, test_a_live_frame_waits_for_a_first_kernel);
  tcase_add_loop_test (tcase, test_a_live_frame_waits_for_a_crop, 0, 2);
  tcase_add_test (tcase, test_a_seek_does_not_wait);
  tcase_add_test (tcase, test_a_property_does_not_wait);
  tcase_add_test (tcase, test_a_build_outlives_its_element);
  tcase_add_test (tcase, test_another_element_does_not_wait);
  tcase_add_loop_test (tcase, test_a_build_outlives_its_process, 0, 5);
  tcase_add_test (tcase, test_an_exit_handler_can_wait_for_a_frame);
  tcase_add_test (tcase, test_a_decoder_skips_only_the_build);
  tcase_add_test (tcase, test_values_and_boxes_need_no_new_plan);
  return suite;
}

GST_CHECK_MAIN (builds)
