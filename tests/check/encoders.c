/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Our elements before real encoders and muxers. */

#include "support/pipeline.h"

#define I420 "video/x-raw,format=I420,framerate=25/1,"
#define N_FRAMES 40

static GstSample *
pull (Pipeline *pipeline)
{
  GstSample *sample = NULL;

  g_signal_emit_by_name (
      pipeline->sink, "try-pull-sample", 120 * GST_SECOND, &sample);
  return sample;
}

/* A muxer refuses new caps. */
GST_START_TEST (test_a_recording_outlasts_a_new_input_size)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "concat name=c ! clconvertscale ! video/x-raw,width=320,height=180 ! "
      "vp8enc deadline=1 ! webmmux streamable=true ! matroskademux ! vp8dec "
      "! " SINK "videotestsrc num-buffers=5 pattern=white ! " I420
      "width=640,height=360 ! c. "
      "videotestsrc num-buffers=5 pattern=white ! " I420
      "width=1280,height=720 ! c. "
      "videotestsrc num-buffers=5 pattern=white ! " I420
      "width=854,height=480 ! c.");

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint n = 0; n < 15; n++) {
    g_autoptr (GstSample) sample = pull (pipeline);
    guint8 luma = 0;

    fail_unless (sample, "frame %u is missing", n);
    gst_buffer_extract (gst_sample_get_buffer (sample), 0, &luma, 1);
    fail_unless (ABS (luma - 235) <= 2, "frame %u has %d", n, luma);
  }
}
GST_END_TEST;

static void
count_release (gpointer n_held)
{
  g_atomic_int_add ((gint *) n_held, -1);
}

static GstPadProbeReturn
watch_picture (GstPad *pad, GstPadProbeInfo *probe, gpointer n_held)
{
  GstBuffer *own = gst_buffer_copy_deep (probe->data);

  g_atomic_int_inc ((gint *) n_held);
  gst_mini_object_set_qdata (GST_MINI_OBJECT (own),
      g_quark_from_static_string ("watch"), n_held, count_release);
  gst_buffer_unref (probe->data);
  probe->data = own;
  return GST_PAD_PROBE_OK;
}

static Pipeline *
make_masked_recording (const gchar *encoder)
{
  return pipeline_new (
      "videotestsrc num-buffers=%d ! " I420 "width=64,height=48 ! clcombiner "
      "name=c ! %s ! " SINK "videotestsrc name=filter num-buffers=%d ! " I420
      "width=64,height=48 ! c.second",
      N_FRAMES, encoder, N_FRAMES);
}

GST_START_TEST (test_packets_hold_no_second_picture)
{
  static gint n_held;
  g_autoptr (GPtrArray) packets =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  g_autoptr (Pipeline) pipeline = make_masked_recording (__i__
          ? "clfilter pixelate=6 roi-mask=true ! vp8enc deadline=1"
          : "jpegenc");

  gst_pad_add_probe (pipeline->filter->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      watch_picture, &n_held, NULL);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (GstSample *sample; (sample = pull (pipeline));)
    g_ptr_array_add (packets, sample);
  fail_unless_equals_int (packets->len, N_FRAMES);
  pipeline_set_state (pipeline, GST_STATE_NULL);
  fail_unless_equals_int (g_atomic_int_get (&n_held), 0);
}
GST_END_TEST;

static GstPadProbeReturn
bound_pool (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool (probe->data, NULL, 0, 2, 2);
  return GST_PAD_PROBE_HANDLED;
}

/* The encoder looks further ahead than the pool has buffers. */
GST_START_TEST (test_a_second_stream_with_a_bounded_pool)
{
  g_autoptr (Pipeline) pipeline =
      make_masked_recording ("vp9enc lag-in-frames=25");

  gst_pad_add_probe (pipeline->filter->srcpads->data,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, bound_pool, NULL, NULL);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint n = 0; n < N_FRAMES / 2; n++) {
    g_autoptr (GstSample) sample = pull (pipeline);

    fail_unless (sample, "packet %u is missing", n);
  }
}
GST_END_TEST;

static Suite *
encoders_suite (void)
{
  Suite *suite = suite_create ("encoders");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_recording_outlasts_a_new_input_size);
  tcase_add_loop_test (tcase, test_packets_hold_no_second_picture, 0, 2);
  tcase_add_test (tcase, test_a_second_stream_with_a_bounded_pool);
  return suite;
}

GST_CHECK_MAIN (encoders)
