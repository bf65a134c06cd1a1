/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames, events and queries keep their order and their meaning. */

#include <gst/controller/controller.h>

#include "support/pipeline.h"

#define MAX_DEPTH 8

static Rig *
start (guint depth)
{
  Rig *rig = rig_new ("contrast=1.2");

  g_object_set (rig->filter, "queue-depth", depth, NULL);
  rig_set_caps (rig, "I420", 64, 48, NULL);
  return rig;
}

static GstBufferFlags
get_flags_for (guint number)
{
  static const GstBufferFlags flags[] = { GST_BUFFER_FLAG_DISCONT, 0,
    GST_BUFFER_FLAG_DELTA_UNIT | GST_BUFFER_FLAG_MARKER,
    GST_BUFFER_FLAG_GAP | (GstBufferFlags) GST_VIDEO_BUFFER_FLAG_TFF };

  return flags[number % G_N_ELEMENTS (flags)];
}

GST_START_TEST (test_nothing_is_lost_at_the_end)
{
  static const guint counts[] = { 1, 2, 3, 100 };

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++) {
    g_autoptr (Rig) rig = start (__i__);

    for (guint n = 0; n < counts[i]; n++) {
      GstBuffer *buffer = make_numbered (&rig->info, n);

      GST_BUFFER_FLAGS (buffer) = get_flags_for (n);
      gst_buffer_add_video_region_of_interest_meta (buffer, "face", n, 2, 3, 4);
      fail_unless (gst_harness_push (rig->harness, buffer) == GST_FLOW_OK);
    }
    fail_unless (gst_harness_push_event (rig->harness, gst_event_new_eos ()));
    fail_unless_equals_int (
        gst_harness_buffers_in_queue (rig->harness), counts[i]);
    fail_unless_equals_uint64 (get_stat (rig->filter, "frames"), counts[i]);
    fail_unless (get_stat (rig->filter, "processing-time") > 0);

    for (guint n = 0; n < counts[i]; n++) {
      g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);

      assert_numbered (rig->filter, &rig->info, buffer, n);
      /* The filter may have made a picture of a gap. */
      fail_unless_equals_int (
          GST_BUFFER_FLAGS (buffer), get_flags_for (n) & ~GST_BUFFER_FLAG_GAP);
      fail_unless_equals_int (
          gst_buffer_get_video_region_of_interest_meta (buffer)->x, n);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_metas_survive)
{
  static const guint8 caption[] = { 0xfc, 0x94, 0x2c };
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");
  const gchar *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_COLORSPACE_STR, NULL };

  rig_set_caps (rig, "P010_10LE", 64, 48,
      "colorimetry=bt2100-pq,content-light-level=(string)1000:400");
  gst_meta_register_custom ("DynamicHdr", tags, NULL, NULL, NULL);

  GstBuffer *input = make_numbered (&rig->info, 0);

  gst_buffer_add_video_caption_meta (
      input, GST_VIDEO_CAPTION_TYPE_CEA708_RAW, caption, sizeof (caption));
  gst_buffer_add_video_time_code_meta_full (
      input, 25, 1, NULL, 0, 1, 2, 3, 4, 0);
  gst_buffer_add_video_crop_meta (input)->width = 32;
  gst_buffer_add_custom_meta (input, "DynamicHdr");

  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, input);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  GstVideoContentLightLevel light;

  assert_numbered (rig->filter, &rig->info, output, 0);
  fail_unless (memcmp (gst_buffer_get_video_caption_meta (output)->data,
                   caption, sizeof (caption)) == 0);
  fail_unless (gst_buffer_get_video_time_code_meta (output)->tc.frames == 4);
  fail_unless (gst_buffer_get_video_crop_meta (output)->width == 32);
  fail_unless (gst_buffer_get_custom_meta (output, "DynamicHdr"));
  fail_unless (gst_video_content_light_level_from_caps (&light, caps));
  fail_unless_equals_int (light.max_content_light_level, 1000);
}
GST_END_TEST;

/* Notes what reaches the harness: a frame as its width, an event as its name.
 */
static GstPadProbeReturn
note_arrival (GstPad *pad, GstPadProbeInfo *probe, gpointer log)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  if (GST_IS_EVENT (probe->data)) {
    g_string_append_printf (log, "%s ", GST_EVENT_TYPE_NAME (probe->data));
  } else if (gst_video_info_from_caps (&info, caps)) {
    /* So that whatever does not wait for this frame overtakes it. */
    g_usleep (5000);
    g_string_append_printf (log, "%d ", info.width);
  }
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_caps_change_with_frames_in_flight)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (Rig) rig = start (__i__);
  GstVideoInfo infos[3];

  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
      note_arrival, log, NULL);
  for (guint n = 0; n < 9; n++) {
    if (n == 0)
      rig_set_caps (rig, "I420", 640, 360, NULL);
    else if (n % 3 == 0)
      rig_set_caps (
          rig, "NV12", 967, 361, n == 6 ? "colorimetry=1:4:0:0" : NULL);
    infos[n / 3] = rig->info;
    rig_push_numbered (rig, n);
  }
  for (guint n = 0; n < 9; n++) {
    rig->info = infos[n / 3];
    rig_expect_numbered (rig, n);
  }
  fail_unless_equals_string (log->str, "640 640 640 967 967 967 967 967 967 ");
}
GST_END_TEST;

GST_START_TEST (test_events_keep_their_place)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (Rig) rig = start (__i__);

  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM,
      note_arrival, log, NULL);
  rig_push_numbered (rig, 0);
  rig_push_numbered (rig, 1);
  gst_harness_push_event (
      rig->harness, gst_event_new_gap (2 * FRAME_DURATION, FRAME_DURATION));
  rig_push_numbered (rig, 3);
  gst_harness_push_event (
      rig->harness, gst_event_new_tag (gst_tag_list_new_empty ()));
  rig_push_numbered (rig, 4);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  fail_unless_equals_string (log->str, "64 64 gap 64 tag 64 eos ");
  rig_expect_numbered (rig, 0);
}
GST_END_TEST;

GST_START_TEST (test_defaults_pass_buffers_through)
{
  g_autoptr (Rig) rig = rig_new ("contrast-pivot=0.5 sharpen-sigma=3");

  rig_set_caps (rig, "I420", 64, 48, NULL);

  GstBuffer *input = make_numbered (&rig->info, 0);
  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, input);

  fail_unless (output == input);
  assert_numbered (rig->filter, &rig->info, output, 0);
  fail_unless_equals_uint64 (get_stat (rig->filter, "uploads"), 0);
}
GST_END_TEST;

GST_START_TEST (test_passthrough_switches_keep_order)
{
  g_autoptr (Rig) rig = start (__i__);

  for (guint n = 0; n < 20; n++) {
    g_object_set (rig->filter, "contrast", n % 5 < 3 ? 1.2 : 1, NULL);
    rig_push_numbered (rig, n);
  }
  for (guint n = 0; n < 20; n++) {
    g_object_set (rig->filter, "contrast", n % 5 < 3 ? 1.2 : 1, NULL);
    rig_expect_numbered (rig, n);
  }
  fail_unless_equals_uint64 (get_stat (rig->filter, "frames"), 12);
}
GST_END_TEST;

GST_START_TEST (test_controllers_follow_stream_time)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (GstElement) model = make_filter ("");
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();
  GstTimedValueControlSource *points = GST_TIMED_VALUE_CONTROL_SOURCE (ramp);
  GstSegment segment;

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (points, GST_SECOND, 0);
  gst_timed_value_control_source_set (points, 2 * GST_SECOND, 2.5);
  gst_object_add_control_binding (GST_OBJECT (rig->filter),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (rig->filter), "blur", ramp));

  rig_set_caps (rig, "I420", 64, 48, NULL);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.time = GST_SECOND;
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  /* As while another thread sets a property. */
  if (__i__)
    g_object_freeze_notify (G_OBJECT (rig->filter));
  for (guint n = 0; n < 25; n++)
    rig_push_numbered (rig, n);
  if (__i__)
    g_object_thaw_notify (G_OBJECT (rig->filter));
  for (guint n = 0; n < 25; n++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);

    g_object_set (model, "blur", n / 10.0, NULL);
    assert_numbered (model, &rig->info, buffer, n);
  }
}
GST_END_TEST;

GST_START_TEST (test_flush_drops_frames_in_flight)
{
  g_autoptr (Rig) rig = start (__i__);

  for (guint n = 0; n < 100; n += 10) {
    for (guint i = 1; i < 6; i++)
      rig_push_numbered (rig, n + i);
    rig_flush (rig);
    while (gst_harness_buffers_in_queue (rig->harness) > 0)
      gst_buffer_unref (gst_harness_pull (rig->harness));
    rig_push_numbered (rig, n);
    rig_expect_numbered (rig, n);
  }
}
GST_END_TEST;

static GstPadProbeReturn
refuse_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer result)
{
  gst_buffer_unref (probe->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = *(GstFlowReturn *) result;
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_upstream_learns_of_refusals)
{
  static GstFlowReturn results[] = { GST_FLOW_EOS, GST_FLOW_NOT_LINKED,
    GST_FLOW_NOT_NEGOTIATED, GST_FLOW_ERROR };
  g_autoptr (Rig) rig = start (__i__);

  for (guint i = 0; i < G_N_ELEMENTS (results); i++) {
    gulong probe = gst_pad_add_probe (rig->harness->sinkpad,
        GST_PAD_PROBE_TYPE_BUFFER, refuse_frame, &results[i], NULL);

    gst_harness_push (rig->harness, make_numbered (&rig->info, 0));
    rig_drain (rig);
    fail_unless_equals_int (
        gst_harness_push (rig->harness, make_numbered (&rig->info, 1)),
        results[i]);

    rig_flush (rig);
    gst_pad_remove_probe (rig->harness->sinkpad, probe);
    rig_push_numbered (rig, 2);
    rig_expect_numbered (rig, 2);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_refused_last_frame_is_an_error)
{
  static GstFlowReturn result = GST_FLOW_NOT_NEGOTIATED;
  g_autoptr (Rig) rig = start (2);

  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
      refuse_frame, &result, NULL);
  rig_push_numbered (rig, 0);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, "stream error");
}
GST_END_TEST;

/* Refuses one frame, once the others have had time to line up behind it. */
static GstPadProbeReturn
refuse_once (GstPad *pad, GstPadProbeInfo *probe, gpointer result)
{
  gst_pad_remove_probe (pad, probe->id);
  g_usleep (20000);
  return refuse_frame (pad, probe, result);
}

static gboolean
lets_frame_out (Rig *rig, GstFlowReturn refusal)
{
  GstFlowReturn result =
      gst_harness_push (rig->harness, make_numbered (&rig->info, 9));

  rig_drain (rig);

  g_autoptr (GstBuffer) output = gst_harness_try_pull (rig->harness);

  fail_unless_equals_int (result, output ? GST_FLOW_OK : refusal);
  if (output)
    assert_numbered (rig->filter, &rig->info, output, 9);
  return output != NULL;
}

GST_START_TEST (test_no_frame_follows_a_refusal)
{
  static struct {
    GstFlowReturn result;
    gboolean ends_at_link, ends_at_segment;
  } cases[] = { { GST_FLOW_EOS, FALSE, TRUE }, { GST_FLOW_NOT_LINKED, TRUE },
    { GST_FLOW_FLUSHING, TRUE }, { GST_FLOW_NOT_NEGOTIATED },
    { GST_FLOW_ERROR } };
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = start (__i__);
    GstFlowReturn *result = &cases[i / 2].result;

    gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
        refuse_once, result, NULL);
    for (gint n = 0; n < __i__; n++)
      gst_harness_push (rig->harness, make_numbered (&rig->info, n));
    rig_drain (rig);
    fail_if (lets_frame_out (rig, *result));

    if (i % 2)
      gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
    else
      gst_harness_push_upstream_event (
          rig->harness, gst_event_new_reconfigure ());
    fail_unless_equals_int (lets_frame_out (rig, *result),
        i % 2 ? cases[i / 2].ends_at_segment : cases[i / 2].ends_at_link);
  }
}
GST_END_TEST;

GST_START_TEST (test_downstream_can_end_the_stream)
{
  for (guint run = 0; run < 4; run++) {
    g_autoptr (Pipeline) pipeline =
        pipeline_new (SOURCE "! " SMALL_CAPS " ! %s" FILTER
                             "queue-depth=%d ! identity eos-after=50 ! " SINK,
            run % 2 ? "clupload ! " : "", __i__);

    pipeline_expect_all (pipeline, 49);
    pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  }
}
GST_END_TEST;

/* What the manual says to do. */
GST_START_TEST (test_a_drained_filter_can_be_unplugged)
{
  g_autoptr (Rig) rig = start (MAX_DEPTH);

  for (guint n = 0; n < MAX_DEPTH; n++)
    rig_push_numbered (rig, n);
  rig_drain (rig);
  gst_element_set_state (rig->filter, GST_STATE_NULL);
  fail_unless_equals_int (
      gst_harness_buffers_in_queue (rig->harness), MAX_DEPTH);
  for (guint n = 0; n < MAX_DEPTH; n++)
    rig_expect_numbered (rig, n);
}
GST_END_TEST;

GST_START_TEST (test_late_frames_are_dropped)
{
  g_autoptr (Rig) rig = start (__i__);
  guint64 processed, dropped;

  rig_push_numbered (rig, 0);
  rig_expect_numbered (rig, 0);
  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 3 * FRAME_DURATION / 2, 0));
  rig_push_numbered (rig, 1);
  rig_push_numbered (rig, 2);

  g_autoptr (GstBuffer) next = gst_harness_pull (rig->harness);
  g_autoptr (GstMessage) message = pop_message (rig->bus, GST_MESSAGE_QOS);

  assert_numbered (rig->filter, &rig->info, next, 2);
  fail_unless (GST_BUFFER_IS_DISCONT (next));
  gst_message_parse_qos_stats (message, NULL, &processed, &dropped);
  fail_unless (processed == 1 && dropped == 1);

  rig_flush (rig);
  rig_push_numbered (rig, 0);
  rig_expect_numbered (rig, 0);
}
GST_END_TEST;

GST_START_TEST (test_position_is_that_of_the_output)
{
  g_autoptr (Rig) rig = start (__i__);
  gint64 position;

  for (guint n = 0; n < 3; n++) {
    rig_push_numbered (rig, n);
    rig_expect_numbered (rig, n);
    fail_unless (gst_pad_peer_query_position (
        rig->harness->sinkpad, GST_FORMAT_TIME, &position));
    fail_unless_equals_uint64 (position, (n + 1) * FRAME_DURATION);
  }
}
GST_END_TEST;

static void
note_value (GstColorBalance *balance, GstColorBalanceChannel *channel,
    gint value, gint *noted)
{
  *noted = value;
}

GST_START_TEST (test_color_balance_matches_videobalance)
{
  g_autoptr (Rig) rig = start (2);
  g_autoptr (GstElement) peer =
      gst_object_ref_sink (gst_element_factory_make ("videobalance", NULL));
  GstColorBalance *ours = GST_COLOR_BALANCE (rig->filter);
  const GList *link = gst_color_balance_list_channels (ours);
  const GList *theirs =
      gst_color_balance_list_channels (GST_COLOR_BALANCE (peer));
  gint value = -300, announced = 0;

  fail_unless (
      gst_color_balance_get_balance_type (ours) == GST_COLOR_BALANCE_HARDWARE);
  g_signal_connect (ours, "value-changed", G_CALLBACK (note_value), &announced);
  for (; theirs; theirs = theirs->next, link = link->next, value += 170) {
    GstColorBalanceChannel *channel = link->data, *model = theirs->data;
    g_autofree gchar *property = g_ascii_strdown (model->label, -1);
    gdouble number, expected;

    fail_unless_equals_string (channel->label, model->label);
    fail_unless (channel->min_value == -1000 && channel->max_value == 1000);
    gst_color_balance_set_value (ours, channel, value);
    gst_color_balance_set_value (GST_COLOR_BALANCE (peer), model, value);
    g_object_get (ours, property, &number, NULL);
    g_object_get (peer, property, &expected, NULL);
    fail_unless_equals_float (number, expected);
    fail_unless_equals_int (gst_color_balance_get_value (ours, channel), value);
    fail_unless_equals_int (announced, value);
  }
  fail_unless (link == NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 0);
}
GST_END_TEST;

GST_START_TEST (test_a_pad_can_be_reactivated)
{
  g_autoptr (Rig) rig = start (2);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig->filter, __i__ ? "src" : "sink");
  GstSegment segment;

  rig_push_numbered (rig, 0);
  rig_expect_numbered (rig, 0);
  fail_unless (gst_pad_set_active (pad, FALSE));
  fail_unless (gst_pad_set_active (pad, TRUE));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_stream_start ("again"));
  gst_harness_set_src_caps (rig->harness, gst_video_info_to_caps (&rig->info));
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  rig_push_numbered (rig, 1);
  rig_expect_numbered (rig, 1);
}
GST_END_TEST;

static Suite *
stream_suite (void)
{
  Suite *suite = suite_create ("stream");
  TCase *tcase = add_case (suite, "general");

  /* The index of a loop is the queue-depth. */
  tcase_add_loop_test (
      tcase, test_nothing_is_lost_at_the_end, 1, MAX_DEPTH + 1);
  tcase_add_test (tcase, test_metas_survive);
  tcase_add_loop_test (tcase, test_caps_change_with_frames_in_flight, 1, 4);
  tcase_add_loop_test (tcase, test_events_keep_their_place, 1, 4);
  tcase_add_test (tcase, test_defaults_pass_buffers_through);
  tcase_add_loop_test (tcase, test_passthrough_switches_keep_order, 1, 4);
  tcase_add_loop_test (tcase, test_controllers_follow_stream_time, 0, 2);
  tcase_add_loop_test (tcase, test_flush_drops_frames_in_flight, 1, 4);
  tcase_add_loop_test (tcase, test_upstream_learns_of_refusals, 1, 3);
  tcase_add_loop_test (tcase, test_no_frame_follows_a_refusal, 1, 4);
  tcase_add_loop_test (
      tcase, test_downstream_can_end_the_stream, 1, MAX_DEPTH + 1);
  tcase_add_test (tcase, test_a_drained_filter_can_be_unplugged);
  tcase_add_test (tcase, test_a_refused_last_frame_is_an_error);
  tcase_add_loop_test (tcase, test_late_frames_are_dropped, 1, 3);
  tcase_add_loop_test (tcase, test_position_is_that_of_the_output, 1, 3);
  tcase_add_test (tcase, test_color_balance_matches_videobalance);
  tcase_add_loop_test (tcase, test_a_pad_can_be_reactivated, 0, 2);
  return suite;
}

GST_CHECK_MAIN (stream)
