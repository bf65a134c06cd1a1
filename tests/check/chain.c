/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames that stay on the device between elements. */

#include "support/driver.h"
#include "support/pipeline.h"

#define N_FRAMES 20
#define FRAMES \
  SOURCE "num-buffers=" G_STRINGIFY (N_FRAMES) " ! " SMALL_CAPS " ! "
#define ON_DEVICE "video/x-raw(memory:CLMemory)"

/* Runs a kernel, and changes nothing. */
#define BUSY "clfilter convolution=1 "

static guint64
sum_stat (Pipeline *pipeline, const gchar *name)
{
  guint64 sum = 0;

  for (GList *link = GST_BIN_CHILDREN (pipeline->top); link;
       link = link->next) {
    if (g_str_has_prefix (G_OBJECT_TYPE_NAME (link->data), "GstCl"))
      sum += get_stat (link->data, name);
  }
  return sum;
}

static void
assert_transfers (Pipeline *pipeline, guint64 uploads, guint64 downloads)
{
  fail_unless_equals_uint64 (
      sum_stat (pipeline, "uploads"), uploads * N_FRAMES);
  fail_unless_equals_uint64 (
      sum_stat (pipeline, "downloads"), downloads * N_FRAMES);
}

GST_START_TEST (test_one_upload_and_one_download)
{
  static const gchar *const chains[] = {
    FILTER "! " IDLE_KERNEL "! " BUSY,
    BUSY "! queue ! " FILTER "! queue ! " BUSY,
    BUSY "queue-depth=1 ! tee ! " FILTER "queue-depth=8",
    BUSY "queue-depth=3 ! " BUSY "queue-depth=2 ! " FILTER "queue-depth=5",
    "clupload ! " FILTER "! cldownload",
    "clupload ! clupload ! " FILTER "! cldownload ! cldownload",
    "clfilter ! " FILTER "! clfilter",
    FILTER "! clfilter ! videoconvert ! " BUSY,
    FILTER "! videoconvert",
  };
  g_autoptr (Pipeline) pipeline =
      pipeline_new (FRAMES "%s ! " SINK, chains[__i__]);

  pipeline_expect_all (pipeline, N_FRAMES);
  assert_transfers (pipeline, 1, 1);
  fail_unless_equals_int (driver.n_contexts, 1);

  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (pipeline->sink->sinkpads->data);

  fail_if (gst_caps_features_contains (
      gst_caps_get_features (caps, 0), "memory:CLMemory"));
}
GST_END_TEST;

GST_START_TEST (test_branches_share_the_upload)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new (FRAMES BUSY "! tee name=tee ! queue ! " FILTER "! " SINK
                                "tee. ! queue ! clfilter hue=0.5 ! fakesink");

  pipeline_expect_all (pipeline, N_FRAMES);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  assert_transfers (pipeline, 1, 2);
}
GST_END_TEST;

GST_START_TEST (test_the_host_does_not_wait_between)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new (FRAMES BUSY "! " FILTER "! " ON_DEVICE " ! " SINK);
  g_autoptr (GstSample) sample = NULL;

  driver_hold ("clWaitForEvents");
  gst_element_set_state (pipeline->top, GST_STATE_PAUSED);
  g_signal_emit_by_name (pipeline->sink, "pull-preroll", &sample);
  fail_unless (sample);
  driver_release ();
  pipeline_expect_all (pipeline, N_FRAMES);
  assert_transfers (pipeline, 1, 0);
}
GST_END_TEST;

/* No frame is finished meanwhile, so each element finds its input in flight. */
GST_START_TEST (test_a_chain_runs_in_one_queue)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      FRAMES BUSY "! " FILTER "! " BUSY "! " ON_DEVICE " ! " SINK);
  g_autoptr (GstSample) sample = NULL;

  driver_hold ("clWaitForEvents");
  gst_element_set_state (pipeline->top, GST_STATE_PAUSED);
  g_signal_emit_by_name (pipeline->sink, "pull-preroll", &sample);
  fail_unless (sample);
  fail_unless_equals_int (
      driver.n_queue_changes, driver_has_transfer ("copy") ? 1 : 3);
  driver_release ();
  pipeline_expect_all (pipeline, N_FRAMES);
}
GST_END_TEST;

static GstPadProbeReturn
switch_filters (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  guint number = get_frame_number (probe->data);
  Pipeline *pipeline = data;

  gst_child_proxy_set (GST_CHILD_PROXY (pipeline->top), "first::convolution",
      number & 2 ? "1" : NULL, "middle::convolution", number & 4 ? "1" : NULL,
      "last::convolution", number % 3 ? "1" : NULL, NULL);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_passthrough_anywhere_in_a_chain)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      FRAMES "clfilter name=first ! clfilter name=middle ! " FILTER
             "! clfilter name=last ! " SINK);

  gst_pad_add_probe (pipeline->source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      switch_filters, pipeline, NULL);
  pipeline_expect_all (pipeline, N_FRAMES);
  assert_transfers (pipeline, 1, 1);
}
GST_END_TEST;

GST_START_TEST (test_moves_keep_every_bit)
{
  GstHarness *harness = gst_harness_new_parse ("clupload ! cldownload");
  GstVideoInfo info;

  for (guint i = 0; i < N_FORMATS; i++) {
    gst_video_info_set_format (
        &info, gst_video_format_from_string (formats[i]), 67, 35);
    gst_harness_set_src_caps (harness, gst_video_info_to_caps (&info));
    for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
      g_autoptr (Picture) input =
          picture_new_pattern (&info, PATTERN_NOISE, layout);
      g_autoptr (GstBuffer) buffer = gst_harness_push_and_pull (
          harness, picture_to_buffer (input, layout));
      g_autoptr (Picture) output = picture_read (&info, buffer);

      assert_within (input, output, 0, "moved");
    }
  }
  gst_harness_teardown (harness);
  fail_unless_equals_int (driver.n_builds, 0);
}
GST_END_TEST;

GST_START_TEST (test_a_frame_outlives_its_pipeline)
{
  g_autoptr (GstElement) model = make_filter ("contrast=1.2");
  Pipeline *pipeline = pipeline_new (FRAMES FILTER "! " ON_DEVICE " ! " SINK);
  GstSample *sample = NULL;
  GstVideoInfo info;

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_signal_emit_by_name (pipeline->sink, "pull-sample", &sample);
  pipeline_free (pipeline);

  GstBuffer *frame = gst_sample_get_buffer (sample);
  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (frame);

  fail_unless (
      gst_memory_is_type (gst_buffer_peek_memory (frame, 0), "CLMemory"));
  gst_video_info_from_caps (&info, gst_sample_get_caps (sample));
  assert_noise (model, &info, frame, 0);
  gst_sample_unref (sample);
  fail_unless_equals_int (driver.n_objects, 0);
  assert_noise (model, &info, copy, 0);
}
GST_END_TEST;

static GstPadProbeReturn
draw_on_device_memory (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_I420, 64, 48);

  g_autoptr (Picture) picture = picture_new_pattern (
      &info, PATTERN_NOISE, get_frame_number (probe->data));

  picture_write (picture, probe->data);
  fail_unless (
      gst_memory_is_type (gst_buffer_peek_memory (probe->data, 0), "CLMemory"));
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_the_cpu_writes_between_two_filters)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new (FRAMES "clfilter contrast=0 ! " FILTER "! " SINK);

  gst_pad_add_probe (pipeline->filter->sinkpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, draw_on_device_memory, NULL, NULL);
  pipeline_expect_all (pipeline, N_FRAMES);
}
GST_END_TEST;

static GBytes *
play_to_bytes (const gchar *before, const gchar *middle, const gchar *after)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
      "num-buffers=4 ! " SMALL_CAPS ",interlace-mode=%s ! %s ! %s ! %s ! " SINK,
      strstr (middle, "deinterlace") ? "interleaved" : "progressive", before,
      middle, after);
  GByteArray *bytes = g_byte_array_new ();
  GstMapInfo map;

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstSample) sample = NULL;

    g_signal_emit_by_name (pipeline->sink, "pull-sample", &sample);
    if (!sample)
      return g_byte_array_free_to_bytes (bytes);
    gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ);
    g_byte_array_append (bytes, map.data, map.size);
    gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  }
}

GST_START_TEST (test_stock_elements_between_do_their_job)
{
  static const gchar *const middles[] = { "queue ! deinterlace",
    "videocrop left=16 top=8" };
  g_autoptr (GBytes) expected =
      play_to_bytes ("identity", middles[__i__], "identity");
  g_autoptr (GBytes) busy = play_to_bytes (BUSY, middles[__i__], BUSY);
  g_autoptr (GBytes) idle =
      play_to_bytes (BUSY, middles[__i__], "clfilter ! clfilter");

  fail_unless (
      g_bytes_equal (busy, expected) && g_bytes_equal (idle, expected));
}
GST_END_TEST;

static GstBusSyncReply
keep_context (GstBus *bus, GstMessage *message, gpointer context)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_HAVE_CONTEXT)
    gst_message_parse_have_context (message, context);
  return GST_BUS_PASS;
}

GST_START_TEST (test_a_context_chooses_the_device)
{
  g_autoptr (Pipeline) host = pipeline_new (FRAMES BUSY "! " FILTER "! " SINK);
  g_autoptr (Pipeline) guest = pipeline_new (FRAMES FILTER "! " SINK);
  g_autoptr (GstContext) context = NULL;

  gst_bus_set_sync_handler (host->bus, keep_context, &context, NULL);
  pipeline_expect_all (host, N_FRAMES);
  fail_unless (gst_context_has_context_type (context, "gst.opencl.device"));

  /* Looking for a device of its own would now fail. */
  driver_fail ("clGetPlatformIDs", 0, FALSE);
  gst_element_set_context (guest->top, context);
  pipeline_expect_all (guest, N_FRAMES);
  fail_unless_equals_int (driver.n_faults, 0);
}
GST_END_TEST;

static Suite *
chain_suite (void)
{
  Suite *suite = suite_create ("chain");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_one_upload_and_one_download, 0, 9);
  tcase_add_test (tcase, test_branches_share_the_upload);
  tcase_add_test (tcase, test_the_host_does_not_wait_between);
  tcase_add_test (tcase, test_a_chain_runs_in_one_queue);
  tcase_add_test (tcase, test_passthrough_anywhere_in_a_chain);
  tcase_add_test (tcase, test_moves_keep_every_bit);
  tcase_add_test (tcase, test_a_frame_outlives_its_pipeline);
  tcase_add_test (tcase, test_the_cpu_writes_between_two_filters);
  tcase_add_loop_test (tcase, test_stock_elements_between_do_their_job, 0, 2);
  tcase_add_test (tcase, test_a_context_chooses_the_device);
  return suite;
}

GST_CHECK_MAIN (chain)
