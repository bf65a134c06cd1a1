/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each OpenCL call fails in turn; with FAULTS_EVERY=N, every Nth does, for
 * drivers that are slow to make a context. */

#include "support/driver.h"
#include "support/pipeline.h"

#define N_FRAMES 3
#define CHAIN "clupload ! " IDLE_KERNEL "! " FILTER "! cldownload"

/* Returns how many of the plugin's elements posted an error; none may post two.
 * The source adds one of its own. */
static gint
count_errors (Pipeline *pipeline)
{
  g_autoptr (GHashTable) failed = g_hash_table_new (NULL, NULL);
  GstMessage *message;

  while ((message = gst_bus_pop_filtered (pipeline->bus, GST_MESSAGE_ERROR))) {
    if (GST_MESSAGE_SRC (message) != GST_OBJECT (pipeline->source)) {
      fail_unless (
          strstr (get_text (message), "OpenCL"), "%s", get_text (message));
      fail_unless (g_hash_table_add (failed, GST_MESSAGE_SRC (message)),
          "a second error: %s", get_text (message));
    }
    gst_message_unref (message);
  }
  return (gint) g_hash_table_size (failed);
}

static void
check_frame (
    GstElement *sink, GstBuffer *buffer, GstPad *pad, Pipeline *pipeline)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_I420, 64, 48);
  assert_noise (pipeline->filter, &info, buffer, get_frame_number (buffer));
  /* None may be missing before it. */
  fail_unless_equals_int (get_frame_number (buffer),
      GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (sink), "frames")));
  g_object_set_data (G_OBJECT (sink), "frames",
      GUINT_TO_POINTER (get_frame_number (buffer) + 1));
  fail_unless_equals_uint64 (
      GST_BUFFER_OFFSET (buffer), get_frame_number (buffer));
}

/* Either all frames come out, or some do and an error. Returns the errors. */
static gint
play (Pipeline *pipeline)
{
  g_object_set_data (G_OBJECT (pipeline->sink), "frames", NULL);
  gst_element_set_state (pipeline->top, GST_STATE_PLAYING);

  GstMessage *end = gst_bus_timed_pop_filtered (
      pipeline->bus, 120 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  fail_unless (end, "the pipeline hangs");
  gst_bus_post (pipeline->bus, end);
  pipeline_set_state (pipeline, GST_STATE_NULL);

  gint n_errors = count_errors (pipeline);

  fail_unless (n_errors > 0 ||
      GPOINTER_TO_UINT (
          g_object_get_data (G_OBJECT (pipeline->sink), "frames")) == N_FRAMES);
  driver_wait_for_no_objects ();
  return n_errors;
}

static Pipeline *
make_pipeline (const gchar *filters)
{
  Pipeline *pipeline =
      pipeline_new (SOURCE "num-buffers=%d ! " SMALL_CAPS
                           " ! %s ! fakesink name=sink signal-handoffs=true "
                           "enable-last-sample=false",
          N_FRAMES, filters);

  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (pipeline->top), FALSE);
  g_signal_connect (
      pipeline->sink, "handoff", G_CALLBACK (check_frame), pipeline);
  fail_unless_equals_int (play (pipeline), 0);
  return pipeline;
}

static void
fail_each_call (const gchar *filters, gboolean is_lost)
{
  g_autoptr (Pipeline) pipeline = make_pipeline (filters);
  gint n_errors = 0, step = (gint) read_number ("FAULTS_EVERY", 1);

  for (gint n_good = 0;; n_good += step) {
    GST_INFO ("failing call %d", n_good);
    driver_fail (NULL, n_good, is_lost);

    gint n_failed = play (pipeline);

    fail_unless (
        n_failed <= 1 || is_lost, "call %d: %d errors", n_good, n_failed);
    n_errors += n_failed;
    if (driver.n_faults == 0)
      break;
    driver_heal ();
    fail_unless_equals_int (play (pipeline), 0);
  }
  fail_unless (n_errors * step > 50);
}

GST_START_TEST (test_each_call_fails)
{
  g_autofree gchar *graded =
      g_strdup_printf (FILTER "sharpen=1 lut=%s", lut_make (0, 3, 0)->path);
  const gchar *const filters[] = { FILTER "queue-depth=1", graded, CHAIN,
    /* The frames must be large enough to be measured. */
    "videobox bottom=-16 ! clwarp stabilize=true stabilize-margin=0 "
    "stabilize-delay=2 ! " FILTER "! videobox bottom=16" };

  fail_each_call (filters[__i__], FALSE);
}
GST_END_TEST;

GST_START_TEST (test_the_device_is_lost_at_each_call)
{
  fail_each_call (__i__ ? CHAIN : FILTER, TRUE);
}
GST_END_TEST;

GST_START_TEST (test_a_build_fails)
{
  static const gchar *const calls[] = { "clCreateProgramWithSource",
    "clBuildProgram", "clCreateKernel", "clEnqueueNDRangeKernel" };
  g_autoptr (Pipeline) pipeline = make_pipeline (FILTER);

  driver.refuses_binaries = TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++) {
    driver_fail (calls[i], 0, FALSE);
    fail_unless_equals_int (play (pipeline), 1);
  }
  fail_unless_equals_int (play (pipeline), 0);
}
GST_END_TEST;

GST_START_TEST (test_a_build_fails_in_the_background)
{
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  gst_harness_set_live (rig->harness, TRUE);
  rig_set_caps (rig, "I420", 64, 48, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 0);

  driver.refuses_binaries = TRUE;
  driver_fail ("clBuildProgram", 0, FALSE);
  set_properties (rig->filter, "sharpen=1");
  while (gst_harness_push (rig->harness, make_numbered (&rig->info, 0)) ==
      GST_FLOW_OK)
    g_usleep (1000);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, "could not build a program");
}
GST_END_TEST;

static Suite *
faults_suite (void)
{
  Suite *suite = suite_create ("faults");
  TCase *tcase = add_case (suite, "general");

  tcase_set_timeout (tcase, 900);
  add_shared_loop_test (tcase, test_each_call_fails, is_full_run () ? 4 : 3, 0);
  add_shared_loop_test (tcase, test_the_device_is_lost_at_each_call, 2, 0);
  tcase_add_test (tcase, test_a_build_fails);
  tcase_add_test (tcase, test_a_build_fails_in_the_background);
  return suite;
}

GST_CHECK_MAIN (faults)
