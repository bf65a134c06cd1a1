/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Subtitles and other overlay compositions in clconvertscale. */

#include "support/driver.h"
#include "support/overlay.h"
#include "support/pipeline.h"

#define API GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE
#define FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
#define OVERLAID "video/x-raw(memory:SystemMemory," FEATURE ")"
#define SMALL ",format=NV12,width=64,height=48,framerate=25/1"
#define SQUARE ",pixel-aspect-ratio=1/1"
#define BGRA GST_VIDEO_FORMAT_BGRA

static void
check_rectangle (Rig *rig, const Picture *pixels, GstVideoRectangle given,
    GstVideoRectangle shown, guint seed)
{
  gdouble alpha = seed % 3 == 2 ? 0.5 : 1;
  g_autoptr (GstVideoOverlayComposition) composition =
      composition_new (pixels, given, alpha);

  overlay_check (rig, composition, &(Overlay){ pixels, shown, alpha }, seed);
}

/* One of each way to store samples. Nothing else is converted. */
static const gchar *const kinds[] = { "NV12", "BGRx", "I420", "BGRA", "YUY2",
  "P010_10LE", "A420", "Y41B", "GRAY8", "v210", "RGB16", "Y410", "RGB",
  "Y444_16LE" };

GST_START_TEST (test_kinds_of_format)
{
  static const GstVideoRectangle places[] = { { 7, 5, 41, 13 },
    { 40, 17, 41, 13 }, { -9, -3, 41, 13 }, { 0, 0, 67, 27 },
    { 13, 9, 17, 5 } };
  g_autoptr (Rig) rig = converter_new ("");
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 41, 13, PATTERN_NOISE);
  g_autofree gchar *caps = g_strconcat (
      is_full_run () ? formats[__i__] : kinds[__i__], ",67x27", NULL);

  converter_set_caps (rig, caps, "");
  for (guint i = 0; i < G_N_ELEMENTS (places); i++)
    check_rectangle (rig, pixels, places[i], places[i], i);
}
GST_END_TEST;

static const struct {
  const gchar *properties, *to;
  GstVideoRectangle given, shown;
} moves[] = {
  { "", ",128x96", { 12, 36, 40, 8 }, { 24, 72, 80, 16 } },
  /* Its size was rounded to the input's pixels, and is not scaled by that. */
  { "", ",192x144", { 20, 36, 13, 3 }, { 60, 109, 40, 8 } },
  { "", ",128x48" SQUARE, { 12, 36, 40, 8 }, { 44, 36, 40, 8 } },
  { "video-direction=180", "", { 4, 36, 40, 8 }, { 4, 36, 40, 8 } },
  { "video-direction=horiz", "", { 4, 36, 40, 8 }, { 20, 36, 40, 8 } },
  { "video-direction=90r", ",96x128", { 12, 32, 40, 8 }, { 18, 90, 60, 12 } },
  { "crop-bottom=12", "", { 12, 36, 40, 8 }, { 12, 28, 40, 8 } },
  { "crop-left=22 crop-right=22", "", { 12, 36, 40, 8 }, { 0, 38, 20, 4 } },
  { "crop-top=16", "", { 12, 2, 40, 8 }, { 12, -14, 40, 8 } },
  { "crop-left=20", "", { 0, 0, 64, 48 }, { -20, 0, 64, 48 } },
};

GST_START_TEST (test_it_stays_upright_and_in_view)
{
  g_autoptr (Rig) rig = converter_new ("");
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 40, 8, PATTERN_NOISE);

  for (guint i = 0; i < G_N_ELEMENTS (moves); i++) {
    set_properties (rig->filter, "video-direction=identity");
    rig_configure (rig, moves[i].properties);
    converter_set_caps (rig, "NV12,64x48", moves[i].to);
    check_rectangle (rig, pixels, moves[i].given, moves[i].shown, i);
  }
}
GST_END_TEST;

GST_START_TEST (test_fields_and_light)
{
  static const gchar *const cases[][2] = {
    { "NV12,64x46,interlace-mode=interleaved", "" },
    { "NV12,64x48,interlace-mode=alternate", ",,interlace-mode=alternate" },
    { "P010_10LE,64x48,colorimetry=bt2100-pq", "" },
    { "P010_10LE,64x48,colorimetry=bt2100-hlg", "" },
    { "P010_10LE,64x48,colorimetry=bt2100-pq", "NV12" },
  };
  const GstVideoRectangle place = { 11, 33, 40, 15 };
  g_autoptr (Rig) rig = converter_new ("");
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 40, 15, PATTERN_SCENE);

  converter_set_caps (rig, cases[__i__][0], cases[__i__][1]);
  for (guint seed = 0; seed < 2; seed++)
    check_rectangle (rig, pixels, place, place, seed);
}
GST_END_TEST;

GST_START_TEST (test_white_is_203_nits)
{
  const GstVideoRectangle place = { 0, 0, 8, 8 };
  g_autoptr (Rig) rig = converter_new ("sdr-white=100");
  g_autoptr (Picture) white = overlay_pixels_new (BGRA, 8, 8, PATTERN_NOISE);

  for (gint c = 0; c < 4; c++) {
    FOR_EACH_SAMPLE (white, c, x, y)
      AT (white, c, x, y) = 255;
  }
  converter_set_caps (rig, "P010_10LE,64x48,colorimetry=bt2100-pq", "");

  g_autoptr (GstVideoOverlayComposition) composition =
      composition_new (white, place, 1);
  GstBuffer *input = make_numbered (&rig->info, 0);

  gst_buffer_add_video_overlay_composition_meta (input, composition);

  g_autoptr (Picture) output = converter_run (rig, input);

  fail_unless (AT (output, 0, 3, 3) == 573 && AT (output, 1, 1, 1) == 512);
}
GST_END_TEST;

/* As dvbsuboverlay and textoverlay make them. */
GST_START_TEST (test_yuv_and_premultiplied_pixels)
{
  const GstVideoRectangle place = { 5, 7, 30, 20 };
  g_autoptr (Rig) rig = converter_new ("");
  g_autoptr (Picture) yuv =
      overlay_pixels_new (GST_VIDEO_FORMAT_AYUV, 20, 10, PATTERN_SCENE);
  g_autoptr (Picture) rgb = overlay_pixels_new (BGRA, 20, 10, PATTERN_EXTREMES);

  converter_set_caps (rig, "NV12,64x48", "");
  check_rectangle (rig, yuv, place, place, 0);

  FOR_EACH_SAMPLE (rgb, 3, x, y)
    AT (rgb, 3, x, y) = 51 * ((x + y) % 6);

  g_autoptr (Picture) multiplied = picture_copy (rgb);

  for (gint c = 0; c < 3; c++) {
    FOR_EACH_SAMPLE (rgb, c, x, y)
      AT (multiplied, c, x, y) *= AT (rgb, 3, x, y) / 255;
  }

  g_autoptr (GstBuffer) buffer =
      picture_to_buffer (multiplied, LAYOUT_UNALIGNED);
  g_autoptr (GstVideoOverlayRectangle) rectangle =
      gst_video_overlay_rectangle_new_raw (buffer, place.x, place.y, place.w,
          place.h, GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
  g_autoptr (GstVideoOverlayComposition) composition =
      gst_video_overlay_composition_new (rectangle);

  overlay_check (rig, composition, &(Overlay){ rgb, place, 1 }, 0);
}
GST_END_TEST;

/* Each frame is in flight while the next one's rectangles are drawn. */
GST_START_TEST (test_rectangles_that_move)
{
  g_autoptr (Rig) rig = converter_new ("queue-depth=4");
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 20, 10, PATTERN_NOISE);
  const GstVideoRectangle fixed = { 20, 20, 20, 10 };
  g_autoptr (GstVideoOverlayComposition) still =
      composition_new (pixels, fixed, 1);

  converter_set_caps (rig, "BGRx,64x48", "");
  for (gint n = 0; n < 30; n++) {
    g_autoptr (GstVideoOverlayComposition) moving =
        gst_video_overlay_composition_copy (still);
    GstBuffer *input = make_numbered (&rig->info, n);

    gst_video_overlay_rectangle_set_render_rectangle (
        gst_video_overlay_composition_get_rectangle (moving, 0), n, n,
        20 + n % 3 * 10, 10);
    gst_buffer_add_video_overlay_composition_meta (input, still);
    gst_buffer_add_video_overlay_composition_meta (input, moving);
    fail_unless_equals_int (
        gst_harness_push (rig->harness, input), GST_FLOW_OK);
  }
  for (gint n = 0; n < 30; n++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);
    g_autoptr (Picture) output = picture_read (&rig->info, buffer);
    g_autoptr (Picture) expected =
        picture_new_pattern (&rig->info, PATTERN_NOISE, n);

    reference_overlay (expected, &(Overlay){ pixels, fixed, 1 }, 0);
    reference_overlay (
        expected, &(Overlay){ pixels, { n, n, 20 + n % 3 * 10, 10 }, 1 }, 0);
    assert_within (expected, output, 1.01, "two rectangles");
  }
}
GST_END_TEST;

GST_START_TEST (test_an_overlay_is_uploaded_and_drawn_once)
{
  g_autoptr (Rig) rig = converter_new ("queue-depth=1");
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 20, 10, PATTERN_NOISE);
  g_autoptr (GstVideoOverlayComposition) composition =
      composition_new (pixels, (GstVideoRectangle){ 20, 20, 20, 10 }, 1);
  gint n_writes[5], n_launches[5];

  converter_set_caps (rig, "BGRx,64x48", "");
  for (gint n = 0; n < 5; n++) {
    g_autoptr (GstVideoOverlayComposition) copy =
        gst_video_overlay_composition_copy (composition);
    GstBuffer *input = make_numbered (&rig->info, n);
    const Driver before = driver;

    /* The last frame has it elsewhere. */
    gst_video_overlay_rectangle_set_render_rectangle (
        gst_video_overlay_composition_get_rectangle (copy, 0), n / 4, 0, 20,
        10);
    gst_buffer_add_video_overlay_composition_meta (input, copy);
    picture_free (converter_run (rig, input));
    n_writes[n] = driver.n_writes - before.n_writes;
    n_launches[n] = driver.n_launches - before.n_launches;
  }
  for (gint n = 2; n < 5; n++) {
    fail_unless_equals_int (n_writes[n], driver_has_transfer ("copy"));
    fail_unless_equals_int (n_launches[n], 2 + n / 4);
  }
}
GST_END_TEST;

static GstBuffer *
push_overlaid (GstHarness *harness, GstVideoOverlayComposition *composition)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV12, 64, 48);

  GstBuffer *input = make_numbered (&info, 0);

  if (composition)
    gst_buffer_add_video_overlay_composition_meta (input, composition);
  return gst_harness_push_and_pull (harness, input);
}

static void
assert_offered_size (GstHarness *harness, guint width, guint height)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  const GstStructure *size;
  guint index, sides[2];

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  fail_unless (gst_query_find_allocation_meta (query, API, &index));
  gst_query_parse_nth_allocation_meta (query, index, &size);
  fail_unless (gst_structure_get (size, "width", G_TYPE_UINT, &sides[0],
      "height", G_TYPE_UINT, &sides[1], NULL));
  fail_unless (sides[0] == width && sides[1] == height);
}

static gboolean
has_feature (GstHarness *harness)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);

  return gst_caps_features_contains (gst_caps_get_features (caps, 0), FEATURE);
}

/* The filter turns all of the video grey, and none of the overlay. */
GST_START_TEST (test_filters_leave_it_alone)
{
  GstHarness *harness = gst_harness_new_parse (
      "cldeinterlace ! clfilter fill-color=0xff808080 ! clconvertscale");
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 40, 8, PATTERN_NOISE);
  g_autoptr (GstVideoOverlayComposition) composition =
      composition_new (pixels, (GstVideoRectangle){ 5, 40, 20, 4 }, 1);
  g_autoptr (GstCaps) caps = gst_caps_from_string (OVERLAID SMALL);
  g_autoptr (GstCaps) accepted =
      gst_pad_peer_query_caps (harness->srcpad, caps);
  GstVideoInfo info;

  fail_if (gst_caps_is_empty (accepted));
  gst_harness_set_live (harness, FALSE);
  gst_harness_set_sink_caps_str (
      harness, "video/x-raw,format=BGRx,width=128,height=96");
  gst_harness_set_src_caps (harness, gst_caps_ref (caps));
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_BGRx, 128, 96);

  g_autoptr (GstBuffer) plain = push_overlaid (harness, NULL);
  g_autoptr (GstBuffer) overlaid = push_overlaid (harness, composition);
  g_autoptr (Picture) expected = picture_read (&info, plain);
  g_autoptr (Picture) output = picture_read (&info, overlaid);

  assert_offered_size (harness, 128, 96);
  reference_overlay (expected, &(Overlay){ pixels, { 10, 80, 40, 8 }, 1 }, 0);
  assert_within (expected, output, 1, "a chain");
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_frames_without_one_pass)
{
  g_autoptr (Rig) rig = converter_new ("");

  gst_harness_set_src_caps_str (rig->harness, OVERLAID SMALL);
  gst_buffer_unref (push_overlaid (rig->harness, NULL));
  assert_offered_size (rig->harness, 64, 48);
  fail_if (has_feature (rig->harness));
  fail_unless_equals_int (get_stat (rig->filter, "frames"), 0);
}
GST_END_TEST;

/* By its allocation query, or by caps that allow nothing else. */
GST_START_TEST (test_downstream_that_takes_it_gets_it)
{
  g_autoptr (Rig) rig = converter_new ("crop-left=20");
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 8, 8, PATTERN_NOISE);
  g_autoptr (GstVideoOverlayComposition) composition =
      composition_new (pixels, (GstVideoRectangle){ 30, 5, 8, 8 }, 1);
  g_autoptr (GstStructure) window =
      gst_structure_from_string ("size,width=(uint)800,height=(uint)600", NULL);
  guint width, height;
  gint x, y;

  if (__i__ == 0)
    gst_harness_add_propose_allocation_meta (rig->harness, API, window);
  gst_harness_set_sink_caps_str (
      rig->harness, __i__ ? OVERLAID : OVERLAID ";video/x-raw");
  gst_harness_set_src_caps_str (rig->harness, OVERLAID SMALL);

  g_autoptr (GstBuffer) plain = push_overlaid (rig->harness, NULL);
  g_autoptr (GstBuffer) output = push_overlaid (rig->harness, composition);
  const GstVideoInfo info = converter_get_output_info (rig);
  g_autoptr (Picture) expected = picture_read (&info, plain);
  g_autoptr (Picture) actual = picture_read (&info, output);

  assert_within (expected, actual, 0, "the video");
  fail_unless (has_feature (rig->harness));
  assert_offered_size (rig->harness, __i__ ? 44 : 800, __i__ ? 48 : 600);
  gst_video_overlay_rectangle_get_render_rectangle (
      gst_video_overlay_composition_get_rectangle (
          gst_buffer_get_video_overlay_composition_meta (output)->overlay, 0),
      &x, &y, &width, &height);
  fail_unless (x == 10 && y == 5 && width == 8 && height == 8);
}
GST_END_TEST;

static GstVideoOverlayComposition *
attach_overlay (GstElement *element, GstSample *sample, const Overlay *overlay)
{
  return composition_new (overlay->pixels, overlay->place, 1);
}

static GstVideoOverlayComposition *
attach_nothing (GstElement *element, GstSample *sample, gpointer unused)
{
  return NULL;
}

static GstPadProbeReturn
draw_overlay (GstPad *pad, GstPadProbeInfo *probe, gpointer overlay)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_BGRx, 64, 48);

  g_autoptr (Picture) picture = picture_read (&info, probe->data);

  reference_overlay (picture, overlay, 0);
  picture_write (picture, probe->data);
  return GST_PAD_PROBE_OK;
}

static Picture *
run_drawing (const gchar *chain, Overlay *overlay, gboolean is_attached)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc ! video/x-raw,format=BGRx,width=64,height=48 ! "
      "overlaycomposition name=filter ! %s ! video/x-raw,format=BGRx ! " SINK,
      chain);
  g_autoptr (GstSample) sample = NULL;
  GstVideoInfo info;

  g_signal_connect (pipeline->filter, "draw",
      is_attached ? G_CALLBACK (attach_overlay) : G_CALLBACK (attach_nothing),
      overlay);
  if (!is_attached)
    gst_pad_add_probe (pipeline->filter->sinkpads->data,
        GST_PAD_PROBE_TYPE_BUFFER, draw_overlay, overlay, NULL);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_signal_emit_by_name (
      pipeline->sink, "try-pull-sample", 120 * GST_SECOND, &sample);
  assert_no_message (pipeline->bus, GST_MESSAGE_ERROR);
  fail_unless (sample);
  gst_video_info_from_caps (&info, gst_sample_get_caps (sample));
  return picture_read (&info, gst_sample_get_buffer (sample));
}

/* It may be a mask, so it ends up as if it had been drawn into the picture. */
GST_START_TEST (test_a_drawing_follows_the_picture)
{
  static const gchar *const chains[] = { "clconvertscale video-direction=90r",
    "clconvertscale video-direction=ur-ll",
    "clconvertscale video-direction=180",
    "clconvertscale video-direction=vert crop-left=20 crop-bottom=30",
    "videocrop top=10 left=8 ! clconvertscale",
    "videocrop top=10 ! clfilter roi-type=none blur=1 ! clconvertscale",
    "clconvertscale ! videocrop top=10 ! clconvertscale",
    "videocrop left=8 ! clupload ! clconvertscale video-direction=90l" };
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 30, 20, PATTERN_NOISE);

  FOR_EACH_SAMPLE (pixels, 3, x, y)
    AT (pixels, 3, x, y) = 255;

  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    Overlay overlay = { pixels, { 6, 4, 30, 20 }, 1 };
    g_autoptr (Picture) expected = run_drawing (chains[i], &overlay, FALSE);
    g_autoptr (Picture) output = run_drawing (chains[i], &overlay, TRUE);

    assert_within (expected, output, 0, chains[i]);
  }
}
GST_END_TEST;

/* It takes any feature, and then leaves the frames as they are. */
GST_START_TEST (test_a_stock_deinterlacer_still_works)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc ! " SMALL_CAPS ",interlace-mode=interleaved ! "
      "overlaycomposition ! deinterlace ! clconvertscale name=filter ! "
      "fakesink");
  GstVideoInfo info;

  pipeline_set_state (pipeline, GST_STATE_PAUSED);

  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (pipeline->filter->srcpads->data);

  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_if (GST_VIDEO_INFO_IS_INTERLACED (&info));
}
GST_END_TEST;

/* A scaler hands on the sink's allocation metas, but not the feature. */
GST_START_TEST (test_the_allocation_query_alone_is_not_enough)
{
  const GstVideoRectangle place = { 30, 5, 8, 8 };
  g_autoptr (Rig) rig = converter_new ("");
  g_autoptr (Picture) pixels = overlay_pixels_new (BGRA, 8, 8, PATTERN_NOISE);

  gst_harness_add_propose_allocation_meta (rig->harness, API, NULL);
  converter_set_caps (rig, "NV12,64x48", "");
  check_rectangle (rig, pixels, place, place, 0);
}
GST_END_TEST;

static Suite *
overlays_suite (void)
{
  Suite *suite = suite_create ("overlays");
  TCase *tcase = add_case (suite, "general");

  add_shared_loop_test (tcase, test_kinds_of_format,
      is_full_run () ? N_FORMATS : G_N_ELEMENTS (kinds), 0);
  tcase_add_test (tcase, test_it_stays_upright_and_in_view);
  add_shared_loop_test (tcase, test_fields_and_light, 5, 0);
  add_shared_loop_test (tcase, test_white_is_203_nits, 1, 0);
  tcase_add_test (tcase, test_yuv_and_premultiplied_pixels);
  tcase_add_test (tcase, test_rectangles_that_move);
  tcase_add_test (tcase, test_an_overlay_is_uploaded_and_drawn_once);
  tcase_add_test (tcase, test_filters_leave_it_alone);
  tcase_add_test (tcase, test_frames_without_one_pass);
  tcase_add_loop_test (tcase, test_downstream_that_takes_it_gets_it, 0, 2);
  tcase_add_test (tcase, test_the_allocation_query_alone_is_not_enough);
  tcase_add_test (tcase, test_a_drawing_follows_the_picture);
  tcase_add_test (tcase, test_a_stock_deinterlacer_still_works);
  return suite;
}

GST_CHECK_MAIN (overlays)
