/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clconvertscale's caps, events and metas. Most tests need no program, and the
 * others share a few. */

#include <gst/controller/controller.h>

#include "support/converter.h"
#include "support/pipeline.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define PAR "pixel-aspect-ratio="
#define FULL "colorimetry=(string)1:0:0:0"
#define PQ "colorimetry=bt2100-pq,content-light-level=(string)600:100"

/* Fields that the output must have, or lack. */
static const struct {
  const gchar *properties, *from, *to, *fields, *absent;
} cases[] = {
  { "", "NV12,1920x1080", "",
      "format=NV12,width=1920,height=1080," PAR "1/1,colorimetry=bt709" },

  /* The format that loses least, and then costs least. */
  { "", "NV12,64x48", "{BGRx,GRAY8,Y444,I420}", "format=I420" },
  { "", "P010_10LE,64x48", "{NV12,Y444_16LE,I420_10LE}", "format=I420_10LE" },
  { "", "RGBA,64x48", "{RGB,AYUV,Y410}", "format=AYUV" },
  { "", "BGRx,64x48", "{NV12,YUY2,GRAY16_LE}", "format=YUY2" },
  { "", "I420,64x48", "{GRAY8,RGB16,RGBA,RGB}", "format=RGB" },
  { "", "GRAY8,64x48", "{RGB,GRAY16_LE}", "format=GRAY16_LE" },

  /* The picture keeps its shape. */
  { "", "I420,1920x1080", ",,width=1280", "height=720," PAR "1/1" },
  { "", "I420,1920x1080", ",,height=100", "width=178," PAR "1/1" },
  { "", "I420,640x360", ",,height=240", "width=426," PAR "1/1" },
  { "", "RGB,640x360", ",,height=240", "width=427," PAR "1/1" },
  { "", "I420,65x49", "NV12", "width=65,height=49," PAR "1/1" },
  { "", "I420,720x576," PAR "64/45", ",,width=360", "height=288," PAR "64/45" },
  { "", "I420,720x576," PAR "64/45", ",," PAR "1/1", "width=1024,height=576" },
  { "", "I420,1920x1080", ",640x640", PAR "16/9" },
  { "", "I420,1920x1080", ",[1,960]x[1,960]",
      "width=960,height=540," PAR "1/1" },
  { "", "I420,64x48", ",[128,999]x[1,999]", "width=128,height=96," PAR "1/1" },
  { "", "I420,640x480", ",[1,100]x[100,200]",
      "width=100,height=100," PAR "4/3" },
  { "", "I420,16384x1", ",,width=2", "height=2" },
  { "", "I420,64x48," PAR "2147483647/1", ",7x5", "width=7" },
  { "crop-left=10 crop-bottom=8", "I420,64x48", "", "width=54,height=40" },
  { "video-direction=90l", "I420,64x48," PAR "2/1", "",
      "width=48,height=64," PAR "1/2" },

  /* What the input implies is named, and the usual stays the usual. */
  { "", "I420,1920x1080", ",1280x720", "colorimetry=bt709,chroma-site=mpeg2" },
  { "", "I420,1920x1080", ",640x360", "colorimetry=bt601,chroma-site=mpeg2" },
  { "", "I420,640x360", ",1920x1080", "colorimetry=bt709,chroma-site=jpeg" },
  { "", "I420,640x360", ",1920x1080,colorimetry={bt601,bt709}",
      "colorimetry=bt709" },
  { "", "I420,640x360,colorimetry=bt709", ",320x180", "colorimetry=bt709" },
  { "", "I420,1280x720,colorimetry=bt601", ",1920x1080", "colorimetry=bt601" },
  { "", "I420,640x360," FULL, ",1280x720", "colorimetry=(string)1:4:7:4" },
  { "", "I420,1280x720," FULL, "", "colorimetry=(string)1:3:7:1" },
  { "", "I420,64x48,colorimetry=(string)0:3:0:0", "",
      "colorimetry=(string)2:3:16:4" },
  { "", "I420,64x48,colorimetry=(string)0:0:0:7", "",
      "colorimetry=(string)2:6:16:7" },
  { "", "I420,64x48,colorimetry=(string)9:99:99:99", "", "colorimetry=bt601" },
  { "", "P010_10LE,64x48,colorimetry=(string)0:0:15:0", "",
      "colorimetry=bt2100-hlg" },
  { "", "v210,720x486", "", "chroma-site=mpeg2" },
  { "", "Y41B,720x480", "I420", "chroma-site=mpeg2" },
  { "", "Y42B,640x480," FULL, "", "chroma-site=jpeg" },
  { "", "RGB,720x486", "UYVY", "chroma-site=mpeg2" },
  { "", "I420,64x48,colorimetry=bt709", "RGB", "colorimetry=(string)1:1:5:1",
      "chroma-site" },
  { "", "RGB,1280x720", "NV12", "colorimetry=(string)2:3:7:1" },
  { "", "I420,64x48,colorimetry=bt709", ",,colorimetry={bt2020,bt601,bt709}",
      "colorimetry=bt709" },
  { "", "I420,64x48", ",,colorimetry={bt2100-pq,bt709}", "colorimetry=bt709" },

  /* HDR stays only where it fits. */
  { "", "P010_10LE,64x48," PQ, "I420_10LE", PQ },
  { "", "P010_10LE,64x48," PQ, "NV12", "colorimetry=bt709",
      "content-light-level" },
  { "", "P010_10LE,64x48," PQ, "BGRx", "colorimetry=sRGB",
      "content-light-level" },
  { "", "NV12,64x48," PQ, "", "colorimetry=bt709", "content-light-level" },
  { "", "P010_10LE,64x48," PQ, "NV12,,colorimetry=bt2100-pq", PQ },
  { "", "P010_10LE,64x48," PQ, ",,colorimetry=bt709", "format=P010_10LE",
      "content-light-level" },
};

GST_START_TEST (test_the_output_caps)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = converter_new (cases[i].properties);
    g_autofree gchar *text =
        g_strconcat ("video/x-raw,", cases[i].fields, NULL);
    g_autoptr (GstStructure) wanted = gst_structure_from_string (text, NULL);

    converter_set_caps (rig, cases[i].from, cases[i].to);

    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
    g_autofree gchar *found = gst_caps_to_string (caps);

    fail_unless (caps &&
            gst_structure_is_subset (
                gst_caps_get_structure (caps, 0), wanted) &&
            !(cases[i].absent && strstr (found, cases[i].absent)),
        "%s gives %s", rig->description, found);
  }
}
GST_END_TEST;

GST_START_TEST (test_what_cannot_be_done_is_an_error)
{
  static const gchar *const refused[][4] = {
    { "", "NV12,64x48", "P010_10LE,,colorimetry=bt2100-pq", "is SDR" },
    { "", "P010_10LE,64x48," PQ, ",,colorimetry=bt2100-hlg",
        "another transfer" },
    { "crop-left=60 crop-right=4", "NV12,64x48", "",
        "leaves nothing of a 64x48" },
    { "crop-top=2147483647 crop-bottom=2147483647", "NV12,64x48", "",
        "leaves nothing" },
    { "video-direction=90r", "NV12,64x48,interlace-mode=interleaved", "",
        "needs progressive" },
  };
  g_autoptr (Rig) rig = converter_new (refused[__i__][0]);

  converter_set_caps (rig, refused[__i__][1], refused[__i__][2]);
  fail_unless_equals_int (
      gst_harness_push (rig->harness, make_numbered (&rig->info, 0)),
      GST_FLOW_NOT_NEGOTIATED);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, refused[__i__][3]);
}
GST_END_TEST;

GST_START_TEST (test_the_same_frames_pass_through)
{
  g_autoptr (Rig) rig = converter_new ("video-direction=auto");

  converter_set_caps (rig, "v210,50x20", "");

  g_autoptr (GstBuffer) input = make_numbered (&rig->info, 0);
  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, gst_buffer_ref (input));

  fail_unless (input == output);
}
GST_END_TEST;

GST_START_TEST (test_a_crop_changes_while_playing)
{
  g_autoptr (Rig) rig = converter_new ("");

  converter_set_caps (rig, "NV12,64x48", "");
  converter_check (rig, PATTERN_NOISE, 0, NULL);
  set_properties (rig->filter, "crop-left=7 crop-bottom=8");
  converter_check (rig, PATTERN_NOISE, 1, NULL);
  fail_unless_equals_int (converter_get_output_info (rig).width, 57);

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 2);
  Conversion last_good = converter_read (rig);

  set_properties (rig->filter, "crop-right=57");
  for (guint i = 0; i < 2; i++) {
    g_autoptr (Picture) output =
        converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));

    assert_converted (input, &last_good, output, "the last good crop");
    if (i == 0)
      assert_one_message (rig->bus, GST_MESSAGE_WARNING, "leaves nothing");
  }
}
GST_END_TEST;

static guint
count_caps_events (Rig *rig)
{
  guint count = 0;

  while (gst_harness_events_in_queue (rig->harness) > 0) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (rig->harness);

    count += GST_EVENT_TYPE (event) == GST_EVENT_CAPS;
  }
  return count;
}

/* Were there a build after the first frame, a live stream would lag behind. */
GST_START_TEST (test_a_controller_zooms)
{
  g_autoptr (Rig) rig = converter_new ("add-borders=false");
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set ((gpointer) ramp, 0, 0);
  gst_timed_value_control_source_set ((gpointer) ramp, 10 * FRAME_DURATION, 50);
  gst_object_add_control_binding (GST_OBJECT (rig->filter),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (rig->filter), "crop-left", ramp));
  gst_harness_set_live (rig->harness, TRUE);
  converter_set_caps (rig, "NV12,64x48", ",64x48");

  for (gint n = 0; n < 10; n++) {
    g_autoptr (Picture) input =
        picture_new_pattern (&rig->info, PATTERN_NOISE, n);
    g_autoptr (Picture) output =
        converter_run (rig, make_numbered (&rig->info, n));
    Conversion conversion = converter_read (rig);

    fail_unless_equals_int (conversion.left, 5 * n);
    assert_converted (input, &conversion, output, "zoom");
  }
  fail_unless_equals_int (count_caps_events (rig), 1);
}
GST_END_TEST;

static void
expect_orientation (
    Rig *rig, GstVideoOrientationMethod applied, const gchar *tag)
{
  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 0);
  g_autoptr (Picture) output =
      converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (rig->harness->sinkpad, GST_EVENT_TAG, 0);
  Conversion conversion = converter_read (rig);
  g_autofree gchar *found = NULL;
  GstTagList *tags;

  conversion.direction = applied;
  assert_converted (input, &conversion, output, tag);
  fail_unless_equals_int (
      output->info.width, applied == GST_VIDEO_ORIENTATION_90R ? 48 : 64);
  gst_event_parse_tag (event, &tags);
  gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &found);
  fail_unless_equals_string (found, tag);
}

GST_START_TEST (test_auto_follows_the_tag)
{
  g_autoptr (Rig) rig = converter_new ("video-direction=auto");

  converter_set_caps (rig, "NV12,64x48", "");
  gst_harness_push_event (rig->harness,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));
  expect_orientation (rig, GST_VIDEO_ORIENTATION_90R, "rotate-0");
  set_properties (rig->filter, "video-direction=identity");
  expect_orientation (rig, GST_VIDEO_ORIENTATION_IDENTITY, "rotate-90");
  set_properties (rig->filter, "video-direction=auto");
  expect_orientation (rig, GST_VIDEO_ORIENTATION_90R, "rotate-0");
}
GST_END_TEST;

/* 40x60 is left of the input, and shows as 30x20 at 10,0. */
static Rig *
start_turning (void)
{
  Rig *rig = converter_new ("crop-left=20 crop-right=20 video-direction=90r");

  converter_set_caps (rig, "NV12,80x60", ",50x20," PAR "1/1");
  return rig;
}

GST_START_TEST (test_boxes_stay_on_their_objects)
{
  static const GstVideoRectangle boxes[][2] = {
    { { 24, 10, 8, 6 }, { 32, 2, 3, 4 } },
    { { 25, 11, 2, 2 }, { 33, 2, 2, 2 } },
    { { -5, 50, 30, 99 }, { 10, 0, 5, 3 } },
    { { 60, 0, 9, 9 } },
  };
  g_autoptr (Rig) rig = start_turning ();
  GstBuffer *input = make_numbered (&rig->info, 0);

  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    const GstVideoRectangle *box = boxes[i];

    gst_buffer_add_video_region_of_interest_meta (
        input, "face", box->x, box->y, box->w, box->h)
        ->id = (gint) i;
  }
#ifdef HAVE_ANALYTICS
  GstAnalyticsODMtd detection;
  GstVideoRectangle found;
  gfloat confidence;

  gst_analytics_relation_meta_add_od_mtd (
      gst_buffer_add_analytics_relation_meta (input),
      g_quark_from_string ("face"), 24, 10, 8, 6, 1, &detection);
#endif

  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, input);

  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    const GstVideoRegionOfInterestMeta *meta =
        gst_buffer_get_video_region_of_interest_meta_id (output, (gint) i);
    GstVideoRectangle box = { 0 };

    if (meta)
      box = (GstVideoRectangle){ (gint) meta->x, (gint) meta->y, (gint) meta->w,
        (gint) meta->h };
    fail_unless (memcmp (&box, &boxes[i][1], sizeof (box)) == 0,
        "box %u is %dx%d at %d,%d", i, box.w, box.h, box.x, box.y);
    fail_unless_equals_int (meta != NULL, box.w > 0);
  }
#ifdef HAVE_ANALYTICS
  detection.meta = gst_buffer_get_analytics_relation_meta (output);
  gst_analytics_od_mtd_get_location (
      &detection, &found.x, &found.y, &found.w, &found.h, &confidence);
  fail_unless (memcmp (&found, &boxes[0][1], sizeof (found)) == 0);
#endif
}
GST_END_TEST;

/* As ximagesink does, it lists its window's size before any other. */
typedef GstVideoSink WindowSink;
typedef GstVideoSinkClass WindowSinkClass;

GType window_sink_get_type (void);
G_DEFINE_TYPE (WindowSink, window_sink, GST_TYPE_VIDEO_SINK)

static void
window_sink_class_init (WindowSinkClass *klass)
{
  static GstStaticPadTemplate pad =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
          GST_STATIC_CAPS ("video/x-raw,format=BGRx,width=96,height=72;"
                           "video/x-raw,format=BGRx"));

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &pad);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Window",
      "Sink/Video", "Shows nothing", "None");
}

static void
window_sink_init (WindowSink *self)
{
}

/* A filter's settings count pixels, so the size before it stays. */
GST_START_TEST (test_only_the_last_converter_scales_to_a_window)
{
  static const gchar *const chains[] = { "queue", "videoconvert ! videoscale",
    "clfilter ! clconvertscale" };

  gst_element_register (NULL, "windowsink", 0, window_sink_get_type ());

  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc ! video/x-raw,format=NV12,width=64,height=48 ! "
      "clconvertscale name=filter ! %s ! windowsink",
      chains[__i__]);
  GstVideoInfo info;

  pipeline_set_state (pipeline, GST_STATE_PAUSED);

  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (pipeline->filter->srcpads->data);

  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_unless_equals_int (info.width, __i__ < 2 ? 96 : 64);
}
GST_END_TEST;

GST_START_TEST (test_upstream_does_not_shrink_before_a_crop)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc ! video/x-raw,format=NV12,width=64,height=48 "
                    "! videoscale ! "
                    "clconvertscale name=filter crop-left=40 ! "
                    "video/x-raw,width=32,height=24 ! fakesink");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (pipeline->filter, "sink");
  GstVideoInfo info;

  pipeline_set_state (pipeline, GST_STATE_PAUSED);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_unless_equals_int (info.width, 64);
}
GST_END_TEST;

/* A decoder would ask for a pool again, through a queue that may have ended. */
GST_START_TEST (test_the_first_frame_does_not_reconfigure_upstream)
{
  g_autoptr (Rig) rig = converter_new ("");

  converter_set_caps (rig, "NV12,64x48", ",32x24");
  gst_pad_check_reconfigure (rig->harness->srcpad);
  converter_check (rig, PATTERN_NOISE, 0, NULL);
  fail_if (gst_pad_needs_reconfigure (rig->harness->srcpad));
}
GST_END_TEST;

GST_START_TEST (test_a_click_goes_back_to_its_pixel)
{
  g_autoptr (Rig) rig = start_turning ();
  g_autoptr (GstEvent) click = NULL;
  gdouble x, y;

  while (gst_harness_upstream_events_in_queue (rig->harness) > 0)
    gst_event_unref (gst_harness_pull_upstream_event (rig->harness));
  gst_harness_push_upstream_event (rig->harness,
      gst_navigation_event_new_mouse_move (
          35, 2, GST_NAVIGATION_MODIFIER_NONE));
  click = gst_harness_pull_upstream_event (rig->harness);
  fail_unless (gst_navigation_event_get_coordinates (click, &x, &y));
  fail_unless_equals_float (x, 24);
  fail_unless_equals_float (y, 10);
}
GST_END_TEST;

#define CONVERTER "clconvertscale name=converter "
#define HALF_SIZE "width=32,height=24"

GST_START_TEST (test_frames_cross_the_bus_once_each_way)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
      "num-buffers=3 ! "
      "video/x-raw,format=NV12,width=64,height=48,framerate=25/1 "
      "! %s ! video/x-raw," HALF_SIZE " ! " SINK,
      __i__ ? FILTER "! " CONVERTER : CONVERTER "! " FILTER);
  g_autoptr (GstElement) converter =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "converter");
  GstElement *uploader = __i__ ? pipeline->filter : converter;
  GstElement *downloader = __i__ ? converter : pipeline->filter;
  const Conversion plain = { .method = 3 };
  GstVideoInfo whole, half;
  Settings settings;

  settings_read (&settings, pipeline->filter);
  gst_video_info_set_format (&whole, GST_VIDEO_FORMAT_NV12, 64, 48);
  gst_video_info_set_format (&half, GST_VIDEO_FORMAT_NV12, 32, 24);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint n = 0; n < 3; n++) {
    g_autoptr (GstSample) sample = NULL;

    g_signal_emit_by_name (pipeline->sink, "pull-sample", &sample);

    g_autoptr (Picture) output =
        picture_read (&half, gst_sample_get_buffer (sample));
    g_autoptr (Picture) input = picture_new_pattern (&whole, PATTERN_NOISE, n);
    g_autoptr (Picture) between = __i__
        ? reference_filter (input, &settings)
        : reference_convert (input, &half, &plain);
    g_autoptr (Picture) expected = __i__
        ? reference_convert (between, &half, &plain)
        : reference_filter (between, &settings);

    assert_within (expected, output, 2, "two elements");
  }
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  fail_unless_equals_uint64 (get_stat (uploader, "uploads"), 3);
  fail_unless_equals_uint64 (get_stat (uploader, "downloads"), 0);
  fail_unless_equals_uint64 (get_stat (downloader, "uploads"), 0);
  fail_unless_equals_uint64 (get_stat (downloader, "downloads"), 3);
}
GST_END_TEST;

static Suite *
negotiation_suite (void)
{
  Suite *suite = suite_create ("negotiation");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_the_output_caps);
  tcase_add_loop_test (tcase, test_what_cannot_be_done_is_an_error, 0, 5);
  tcase_add_test (tcase, test_the_same_frames_pass_through);
  tcase_add_test (tcase, test_a_crop_changes_while_playing);
  tcase_add_test (tcase, test_a_controller_zooms);
  tcase_add_test (tcase, test_auto_follows_the_tag);
  tcase_add_test (tcase, test_boxes_stay_on_their_objects);
  tcase_add_test (tcase, test_upstream_does_not_shrink_before_a_crop);
  tcase_add_test (tcase, test_the_first_frame_does_not_reconfigure_upstream);
  tcase_add_test (tcase, test_a_click_goes_back_to_its_pixel);
  tcase_add_loop_test (tcase, test_frames_cross_the_bus_once_each_way, 0, 2);
  tcase_add_loop_test (
      tcase, test_only_the_last_converter_scales_to_a_window, 0, 3);
  return suite;
}

GST_CHECK_MAIN (negotiation)
