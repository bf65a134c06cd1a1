/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which frames cldeinterlace makes of a stream, with which times, metas and
 * caps. Each field is one grey, by which its frame is known. */

#include "support/deinterlacer.h"
#include "support/pipeline.h"

#define FIELD (FRAME_DURATION / 2)
#define INTERLEAVED "interlace-mode=interleaved"
#define ALTERNATE "interlace-mode=alternate"
#define MIXED "interlace-mode=mixed"

enum {
  TFF = GST_VIDEO_BUFFER_FLAG_TFF,
  RFF = GST_VIDEO_BUFFER_FLAG_RFF,
  ONE = GST_VIDEO_BUFFER_FLAG_ONEFIELD,
  COMBED = GST_VIDEO_BUFFER_FLAG_INTERLACED,
};

static gint
get_grey (gint field)
{
  return 20 + 12 * field;
}

/* The fields are numbered by their time. It lasts for so many of them. */
static GstBuffer *
make_fields (const Rig *rig, gint top, gint bottom, guint flags, gint count)
{
  g_autoptr (Picture) picture = picture_new (&rig->info);

  FOR_EACH_SAMPLE (picture, 0, x, y)
    AT (picture, 0, x, y) = get_grey (y % 2 ? bottom : top);

  GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);

  GST_BUFFER_FLAG_SET (buffer, flags);
  GST_BUFFER_PTS (buffer) = MIN (top, bottom) * FIELD;
  GST_BUFFER_DURATION (buffer) = count * FIELD;
  return buffer;
}

static void
push (Rig *rig, GstBuffer *buffer)
{
  fail_unless_equals_int (gst_harness_push (rig->harness, buffer), GST_FLOW_OK);
}

static void
push_frames (Rig *rig, gint first_field, gint count)
{
  for (gint n = first_field; n < first_field + 2 * count; n += 2)
    push (rig, make_fields (rig, n, n + 1, TFF, 2));
}

static Rig *
start (const gchar *properties, const gchar *fields)
{
  g_autofree gchar *all = g_strconcat ("queue-depth=1 ", properties, NULL);
  Rig *rig = rig_new_for ("cldeinterlace", all);

  rig_set_caps (rig, "GRAY8", 32, 16, fields);
  return rig;
}

/* The frame of this field, at the time of field at, for so many fields. */
static GstBuffer *
pull_field (Rig *rig, gint field, gint at, gint count)
{
  GstBuffer *buffer = gst_harness_try_pull (rig->harness);
  GstMapInfo map;

  fail_unless (buffer, "field %d is missing", field);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), at * FIELD);
  fail_unless_equals_uint64 (GST_BUFFER_DURATION (buffer), count * FIELD);
  fail_if (GST_BUFFER_FLAGS (buffer) & (TFF | RFF | ONE | COMBED));
  gst_buffer_map (buffer, &map, GST_MAP_READ);
  for (gsize i = 0; i < map.size; i++)
    fail_unless (map.data[i] == get_grey (field), "byte %zu of field %d is %d",
        i, field, map.data[i]);
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

static void
expect_field (Rig *rig, gint field, gint at, gint count)
{
  gst_buffer_unref (pull_field (rig, field, at, count));
}

static void
expect_only (Rig *rig, gint begin, gint end)
{
  for (gint n = begin; n < end; n++)
    expect_field (rig, n, n, 1);
  fail_unless_equals_int (gst_harness_buffers_in_queue (rig->harness), 0);
}

static void
assert_output_caps (Rig *rig, const gchar *field, const gchar *value)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  const GValue *actual =
      gst_structure_get_value (gst_caps_get_structure (caps, 0), field);
  g_autofree gchar *text = actual ? gst_value_serialize (actual) : NULL;

  fail_unless_equals_string (text, value);
}

static void
send_segment (Rig *rig, gdouble rate)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = rate;
  segment.stop = GST_SECOND;
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
}

GST_START_TEST (test_no_field_is_lost_at_a_break)
{
  g_autoptr (Rig) rig = start ("", INTERLEAVED);
  GstEvent *const breaks[] = { gst_event_new_gap (0, FIELD),
    gst_event_new_stream_start ("other"),
    gst_event_new_segment_done (GST_FORMAT_TIME, 0),
    gst_video_event_new_still_frame (TRUE) };

  for (guint i = 0; i < G_N_ELEMENTS (breaks); i++) {
    push_frames (rig, 0, 3);
    expect_only (rig, 0, 4);
    gst_harness_push_event (rig->harness, breaks[i]);
    expect_only (rig, 4, 6);
  }
  push_frames (rig, 0, 1);
  send_segment (rig, 1);
  expect_only (rig, 0, 2);
  push_frames (rig, 0, 2);
  rig_set_caps (rig, "GRAY8", 48, 8, INTERLEAVED);
  expect_only (rig, 0, 4);
  assert_output_caps (rig, "framerate", "50/1");
  assert_output_caps (rig, "interlace-mode", "progressive");

  /* What a flush takes must not come out, or show in what follows it. */
  push_frames (rig, 12, 1);
  rig_flush (rig);
  push_frames (rig, 0, 1);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  expect_only (rig, 0, 2);
}
GST_END_TEST;

GST_START_TEST (test_field_order)
{
  static const struct {
    const gchar *properties, *fields;
    guint flags;
    gboolean is_top_first;
  } cases[] = {
    { "", INTERLEAVED, TFF, TRUE },
    { "", INTERLEAVED, 0, FALSE },
    { "", MIXED, COMBED, FALSE },
    { "", INTERLEAVED ",field-order=top-field-first", 0, TRUE },
    { "", INTERLEAVED ",field-order=bottom-field-first", TFF, FALSE },
    { "tff=bff", INTERLEAVED ",field-order=top-field-first", TFF, FALSE },
    { "tff=tff", INTERLEAVED, 0, TRUE },
    { "mode=interlaced", NULL, 0, TRUE },
    { "mode=interlaced", MIXED, 0, FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = start (cases[i].properties, cases[i].fields);
    gint late = cases[i].is_top_first;

    for (gint n = 0; n < 6; n += 2)
      push (rig, make_fields (rig, n + !late, n + late, cases[i].flags, 2));
    rig_drain (rig);
    expect_only (rig, 0, 6);
    assert_output_caps (rig, "field-order", NULL);
  }
}
GST_END_TEST;

GST_START_TEST (test_repeated_and_single_fields)
{
  g_autoptr (Rig) rig = start ("method=linear", INTERLEAVED);

  push (rig, make_fields (rig, 0, 1, TFF | RFF, 3));
  push (rig, make_fields (rig, 4, 3, 0, 2));
  push (rig, make_fields (rig, 9, 5, ONE, 1));
  push (rig, make_fields (rig, 6, 9, ONE | TFF, 1));
  expect_field (rig, 0, 0, 1);
  expect_field (rig, 1, 1, 1);
  expect_field (rig, 0, 2, 1);
  expect_only (rig, 3, 7);

  set_properties (rig->filter, "fields=top");
  push (rig, make_fields (rig, 9, 7, ONE, 2));
  expect_field (rig, 7, 7, 2);
}
GST_END_TEST;

GST_START_TEST (test_progressive_frames_of_a_mixed_stream_pass)
{
  g_autoptr (Rig) rig = start ("", MIXED);
  GstBuffer *whole = make_fields (rig, 2, 2, TFF | RFF, 3);

  push (rig, make_fields (rig, 0, 1, COMBED | TFF, 2));
  push (rig, whole);
  expect_field (rig, 0, 0, 1);
  expect_field (rig, 1, 1, 1);

  g_autoptr (GstBuffer) passed = pull_field (rig, 2, 2, 3);

  fail_unless (passed == whole);
  push (rig, make_fields (rig, 6, 5, COMBED, 2));
  rig_drain (rig);
  expect_only (rig, 5, 7);
}
GST_END_TEST;

GST_START_TEST (test_one_field_of_each_frame)
{
  static const gchar *const settings[] = { "fields=top", "fields=bottom",
    "fields=auto" };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", settings[__i__]);

  gst_harness_set_sink_caps_str (rig->harness, "video/x-raw,framerate=25/1");
  rig_set_caps (rig, "GRAY8", 32, 16, INTERLEAVED);
  push_frames (rig, 0, 3);
  rig_drain (rig);
  for (gint n = 0; n < 6; n += 2)
    expect_field (rig, n + (__i__ == 1), n, 2);
  expect_only (rig, 0, 0);
  assert_output_caps (rig, "interlace-mode", "progressive");
}
GST_END_TEST;

GST_START_TEST (test_reverse_play)
{
  g_autoptr (Rig) rig = start ("", INTERLEAVED);

  send_segment (rig, -1);
  for (gint n = 6; n >= 0; n -= 2)
    push_frames (rig, n, 1);
  rig_drain (rig);
  for (gint n = 7; n >= 0; n--)
    expect_field (rig, n, n, 1);
}
GST_END_TEST;

static void
add_metas (GstBuffer *buffer, guint8 caption, guint frames, guint field_count)
{
  gst_buffer_add_video_caption_meta (
      buffer, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, &caption, 1);
  gst_buffer_add_video_time_code_meta_full (buffer, 25, 1, NULL,
      GST_VIDEO_TIME_CODE_FLAGS_INTERLACED, 1, 2, 3, frames, field_count);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 1, 2, 3, 4);
}

static void
assert_metas (GstBuffer *taken, const gchar *captions, guint rate, guint frames)
{
  g_autoptr (GstBuffer) buffer = taken;
  const GstVideoTimeCode *code =
      &gst_buffer_get_video_time_code_meta (buffer)->tc;
  const GstVideoCaptionMeta *caption;
  gpointer state = NULL;

  while ((caption = (gpointer) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_CAPTION_META_API_TYPE)))
    fail_unless_equals_int (*caption->data, (guchar) *captions++);
  fail_if (*captions, "caption %c is missing", *captions);
  fail_unless (gst_video_time_code_is_valid (code) && code->config.flags == 0);
  fail_unless_equals_int (code->config.fps_n, rate);
  fail_unless_equals_int (code->frames, frames);
  fail_unless_equals_int (code->seconds, 3);
  fail_unless (gst_buffer_get_video_region_of_interest_meta (buffer));
}

GST_START_TEST (test_metas_of_frames)
{
  g_autoptr (Rig) rig = start ("", MIXED);
  GstBuffer *frames[] = { make_fields (rig, 0, 1,
                              COMBED | TFF | GST_BUFFER_FLAG_DISCONT, 2),
    make_fields (rig, 2, 2, 0, 2) };

  for (guint i = 0; i < 2; i++) {
    add_metas (frames[i], 'a' + i, 23 + i, 1);
    push (rig, frames[i]);
  }
  for (gint n = 0; n < 3; n++) {
    GstBuffer *buffer = pull_field (rig, n, n, 1 + n / 2);

    fail_unless_equals_int (GST_BUFFER_IS_DISCONT (buffer), n == 0);
    assert_metas (buffer, n == 0 ? "a" : n == 1 ? "" : "b", 50, 46 + n);
  }
}
GST_END_TEST;

GST_START_TEST (test_metas_of_single_fields)
{
  g_autoptr (Rig) rig = start (__i__ ? "fields=bottom" : "", ALTERNATE);

  for (gint n = 0; n < 4; n++) {
    GstBuffer *field = make_fields (rig, n, n,
        n % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
              : GST_VIDEO_BUFFER_FLAG_TOP_FIELD,
        1);

    add_metas (field, 'a' + n, n / 2, 1 + n % 2);
    push (rig, field);
  }
  rig_drain (rig);
  assert_output_caps (rig, "framerate", __i__ ? "25/1" : "50/1");
  for (gint n = 0; n < 4 && !__i__; n++)
    assert_metas (
        pull_field (rig, n, n, 1), (gchar[]){ (gchar) ('a' + n), 0 }, 50, n);
  for (gint n = 1; n < 4 && __i__; n += 2)
    assert_metas (pull_field (rig, n, n, 2), n == 1 ? "ab" : "cd", 25, n / 2);
}
GST_END_TEST;

static GstPadProbeReturn
note_place (GstPad *pad, GstPadProbeInfo *probe, gpointer harness)
{
  if (GST_EVENT_TYPE (probe->data) == GST_EVENT_TAG)
    g_object_set_data (G_OBJECT (pad), "tagged",
        GUINT_TO_POINTER (1 + gst_harness_buffers_received (harness)));
  return GST_PAD_PROBE_OK;
}

/* A flush drops the frame that the tag waits for, but not the tag. */
GST_START_TEST (test_an_event_keeps_its_place)
{
  g_autoptr (Rig) rig = start ("", INTERLEAVED);
  GstPad *pad = rig->harness->sinkpad;

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_place, rig->harness, NULL);
  push_frames (rig, 0, 1);
  gst_harness_push_event (rig->harness,
      gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "Late", NULL)));
  if (__i__)
    rig_flush (rig);
  push_frames (rig, 2, 2);
  fail_unless_equals_int (
      GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (pad), "tagged")),
      __i__ ? 1 : 3);
  expect_only (rig, 2 * __i__, 4);
}
GST_END_TEST;

GST_START_TEST (test_latency)
{
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  static const struct {
    const gchar *properties, *fields;
    GstClockTime latency;
  } cases[] = { { "", INTERLEAVED, FRAME_DURATION }, { "", NULL, 0 },
    { "method=bwdif", ALTERNATE, FRAME_DURATION },
    { "method=linear", INTERLEAVED, 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    rig_configure (rig, cases[i].properties);
    rig_set_caps (rig, "GRAY8", 32, 16, cases[i].fields);

    g_autoptr (GstMessage) message =
        pop_message (rig->bus, GST_MESSAGE_LATENCY);

    fail_unless (message);
    fail_unless_equals_uint64 (
        gst_harness_query_latency (rig->harness), cases[i].latency);
  }
}
GST_END_TEST;

static void
expect_passing (Rig *rig, gint field)
{
  GstBuffer *input = make_fields (rig, field, field + 1, TFF, 2);

  push (rig, input);

  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

  fail_unless (output == input && gst_buffer_is_writable (output));
}

GST_START_TEST (test_frames_that_pass)
{
  static const gchar *const cases[][3] = { { "", NULL, "video/x-raw" },
    { "mode=auto-strict", "interlace-mode=progressive", "video/x-raw" },
    { "mode=disabled", INTERLEAVED, "video/x-raw" },
    { "mode=disabled", "interlace-mode=fields", "video/x-raw" },
    { "", INTERLEAVED, "video/x-raw," INTERLEAVED } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", cases[i][0]);

    gst_harness_set_sink_caps_str (rig->harness, cases[i][2]);
    rig_set_caps (rig, "GRAY8", 32, 16, cases[i][1]);
    expect_passing (rig, 0);
    assert_output_caps (rig, "framerate", "25/1");
    fail_unless_equals_int (get_stat (rig->filter, "compiles"), 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_properties_change_while_playing)
{
  g_autoptr (Rig) rig = start ("", INTERLEAVED);

  push_frames (rig, 0, 1);
  set_properties (rig->filter, "method=linear");
  push_frames (rig, 2, 1);
  expect_only (rig, 0, 4);
  set_properties (rig->filter, "method=bwdif");
  push_frames (rig, 4, 1);
  set_properties (rig->filter, "fields=top");
  push_frames (rig, 6, 1);
  expect_only (rig, 4, 6);
  assert_output_caps (rig, "framerate", "25/1");
  set_properties (rig->filter, "mode=disabled");
  push_frames (rig, 8, 1);
  expect_field (rig, 6, 6, 2);
  gst_buffer_unref (gst_harness_pull (rig->harness));
  expect_passing (rig, 10);
  assert_output_caps (rig, "interlace-mode", "interleaved");
}
GST_END_TEST;

GST_START_TEST (test_a_change_that_downstream_refuses_is_a_warning)
{
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "fields=top");

  gst_harness_set_sink_caps_str (rig->harness, "video/x-raw,framerate=25/1");
  rig_set_caps (rig, "GRAY8", 32, 16, INTERLEAVED);
  set_properties (rig->filter, "fields=all");
  push_frames (rig, 0, 2);
  rig_drain (rig);
  assert_one_message (rig->bus, GST_MESSAGE_WARNING, "50/1 frames a second");
  expect_field (rig, 0, 0, 2);
  expect_field (rig, 2, 2, 2);
  rig_set_caps (rig, "GRAY8", 48, 8, INTERLEAVED);
  push_frames (rig, 4, 1);
  rig_drain (rig);
  expect_field (rig, 4, 4, 2);
}
GST_END_TEST;

GST_START_TEST (test_captions_of_late_frames_go_with_the_next)
{
  g_autoptr (Rig) rig = start ("", MIXED);

  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1, FIELD, 2 * FIELD));
  for (gint n = 0; n < 3; n++) {
    GstBuffer *frame =
        make_fields (rig, 2 * n, 2 * n + (n < 2), n < 2 ? COMBED | TFF : 0, 2);

    add_metas (frame, 'a' + n, n, 1);
    push (rig, frame);
  }
  assert_metas (pull_field (rig, 4, 4, 2), "abc", 50, 4);
}
GST_END_TEST;

/* Upstream has been told, and may well go on. */
GST_START_TEST (test_an_unlinked_pad_is_no_error)
{
  g_autoptr (Rig) rig = start ("", INTERLEAVED);

  push_frames (rig, 0, 1);
  gst_pad_unlink (
      GST_BASE_TRANSFORM_SRC_PAD (rig->filter), rig->harness->sinkpad);
  for (gint n = 0; n < 4; n++) {
    gst_harness_push (rig->harness, make_fields (rig, 0, 1, TFF, 2));
    if (n == 1)
      gst_harness_push_event (rig->harness, gst_event_new_gap (0, FIELD));
  }
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  assert_no_message (rig->bus, GST_MESSAGE_ERROR);
}
GST_END_TEST;

GST_START_TEST (test_errors_name_their_cause)
{
  static const gchar *const cases[][2] = {
    { INTERLEAVED " ! cldeinterlace ! video/x-raw,framerate=25/1",
        "fields=auto" },
    { INTERLEAVED " ! cldeinterlace mode=auto-strict ! capsfilter name=late",
        "no progressive frames" },
    { "interlace-mode=fields ! cldeinterlace", "interlace-mode=fields" },
    { INTERLEAVED " ! clconvertscale ! video/x-raw,interlace-mode=progressive",
        "cldeinterlace" },
    { MIXED " ! clfilter gamma=2 ! clconvertscale ! "
            "video/x-raw,interlace-mode=progressive",
        "cldeinterlace" },
  };
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc ! " SMALL_CAPS ",%s ! fakesink", cases[__i__][0]);
  g_autoptr (GstElement) late =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "late");

  if (late)
    set_properties (late, "caps=video/x-raw," INTERLEAVED);
  gst_element_set_state (pipeline->top, GST_STATE_PLAYING);

  g_autoptr (GstMessage) error = gst_bus_timed_pop_filtered (
      pipeline->bus, 60 * GST_SECOND, GST_MESSAGE_ERROR);

  fail_unless (error && strstr (get_text (error), cases[__i__][1]), "%s",
      get_text (error));
  gst_element_set_state (pipeline->top, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_a_format_that_the_device_lacks_is_named)
{
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");

  rig_set_caps (rig, "YUV9", 32, 16, INTERLEAVED);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, "YUV9");
}
GST_END_TEST;

/* As a camera's or a hardware decoder's. */
GST_START_TEST (test_a_pool_that_cannot_grow_is_large_enough)
{
  g_autoptr (Rig) rig = start ("", __i__ ? ALTERNATE : INTERLEAVED);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  g_autoptr (GPtrArray) pushed =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  guint min;

  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &min, NULL);
  for (gint n = 0; n < 10; n++) {
    guint n_held = 0;

    g_ptr_array_add (pushed, make_fields (rig, n, n, n % 2 ? 0 : TFF, 1));
    push (rig, gst_buffer_ref (pushed->pdata[n]));
    for (guint i = 0; i < pushed->len; i++)
      n_held += !gst_buffer_is_writable (pushed->pdata[i]);
    fail_unless (n_held < min, "%u of %u are held", n_held, min);
  }
}
GST_END_TEST;

static Suite *
fields_suite (void)
{
  Suite *suite = suite_create ("fields");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_no_field_is_lost_at_a_break);
  tcase_add_test (tcase, test_field_order);
  tcase_add_test (tcase, test_repeated_and_single_fields);
  tcase_add_test (tcase, test_progressive_frames_of_a_mixed_stream_pass);
  tcase_add_loop_test (tcase, test_one_field_of_each_frame, 0, 3);
  tcase_add_test (tcase, test_reverse_play);
  tcase_add_test (tcase, test_metas_of_frames);
  tcase_add_loop_test (tcase, test_metas_of_single_fields, 0, 2);
  tcase_add_loop_test (tcase, test_an_event_keeps_its_place, 0, 2);
  tcase_add_test (tcase, test_latency);
  tcase_add_test (tcase, test_frames_that_pass);
  tcase_add_test (tcase, test_properties_change_while_playing);
  tcase_add_test (tcase, test_a_change_that_downstream_refuses_is_a_warning);
  tcase_add_test (tcase, test_captions_of_late_frames_go_with_the_next);
  tcase_add_test (tcase, test_an_unlinked_pad_is_no_error);
  tcase_add_loop_test (tcase, test_errors_name_their_cause, 0, 5);
  tcase_add_test (tcase, test_a_format_that_the_device_lacks_is_named);
  tcase_add_loop_test (
      tcase, test_a_pool_that_cannot_grow_is_large_enough, 0, 2);
  return suite;
}

GST_CHECK_MAIN (fields)
