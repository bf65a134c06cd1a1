/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clwarp as an element: its properties, caps and clicks. */

#include <gst/controller/controller.h>
#include <math.h>

#include "support/pipeline.h"
#include "support/warper.h"

#define FRAMES "NV12,160x120"
#define CAPS "video/x-raw,format=NV12,width=160,height=120,framerate=25/1"

static Rig *
warper_new (const gchar *properties)
{
  Rig *rig = rig_new_for ("clwarp", properties);

  converter_set_caps (rig, FRAMES, "");
  return rig;
}

static Picture *
warp_scene (Rig *rig)
{
  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_SCENE, 0);

  return converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));
}

static void
assert_same_result (Rig *rig, const Picture *expected)
{
  g_autoptr (Picture) output = warp_scene (rig);

  assert_within (expected, output, 0, rig->description);
}

/* Properties */

GST_START_TEST (test_passthrough)
{
  g_autoptr (Rig) rig = warper_new (
      __i__ ? "rotation=360 corners=0,0,1,0,1,1,0,1 stabilize-delay=9" : "");
  g_autoptr (GstBuffer) input = make_numbered (&rig->info, 0);
  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, gst_buffer_ref (input));

  fail_unless (output == input);
  fail_unless_equals_uint64 (get_stat (rig->filter, "frames"), 0);
}
GST_END_TEST;

GST_START_TEST (test_pasted_numbers)
{
  static const gchar *const texts[] = {
    "[ 1.3591573396163199e+02, 0., 8.25e+01, 0.,\r\n       "
    "1.3591573396163199e+02, 57., 0., 0., 1. ]",
    "camera_matrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n   "
    "data: [ 135.915734, 0., 82.5, 0., 135.915734, 57., 0., 0., 1. ]\n",
    "<camera_matrix "
    "type_id=\"opencv-matrix\"><rows>3</rows><cols>3</cols><dt>d</"
    "dt>\n<data>\n135.915734 0. 82.5 0. 135.915734 57. 0. 0. "
    "1.</data></camera_matrix>",
    "array([[135.915734,   0.      ,  82.5     ],\n [0., 135.915734, 57.], "
    "[0., 0., 1.]], dtype=float32)",
    "[135.915734, 0, 82.5;\n 0, 135.915734, 57;\n 0,\xc2\xa0 0, 1]",
  };
  g_autoptr (Rig) rig =
      warper_new ("lens=pinhole distortion=-0.3,0.1,0,0 "
                  "camera-matrix=135.915734,0,82.5,0,135.915734,57,0,0,1");
  g_autoptr (Picture) expected = warp_scene (rig);

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_object_set (rig->filter, "camera-matrix", NULL, NULL);
    g_object_set (rig->filter, "camera-matrix", texts[i], NULL);
    assert_same_result (rig, expected);
  }
}
GST_END_TEST;

static const struct {
  const gchar *properties, *message;
} refusals[] = {
  { "matrix=1,2,3,2,4,6,0,0,1", "matrix: it cannot be inverted" },
  { "matrix=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9",
      "matrix: it cannot be inverted" },
  { "matrix=1,0,0,0,1,0", "matrix: it needs 9 numbers, but has 6" },
  { "matrix=1,0,nan,0,1,0,0,0,1", "matrix: \"nan\" is not a finite number" },
  { "corners=0,0,1,1,1,0,0,1", "corners: their sides cross" },
  { "corners=0,0,1,0,0.3,0.3,0,1", "corners: one lies between the others" },
  { "corners=0,0,0.5,0.5,1,1,0,1", "corners: three of them lie on a line" },
  { "corners=0,0,1e999,0,1,1,0,1",
      "corners: \"1e999\" is not a finite number" },
  { "camera-matrix=90,0,0,0,90,0,80,60,1",
      "camera-matrix: its numbers go by rows" },
  { "camera-matrix=0,0,80,0,90,60,0,0,1",
      "camera-matrix: it cannot be inverted" },
  { "camera-matrix=5e8,0,80,0,5e8,60,0,0,1",
      "camera-matrix: a number is over the limit" },
  { "distortion=0.1,0,0",
      "distortion: it needs 4, 5, 8, 12 or 14 numbers, but has 3" },
  { "distortion=k1,0,0,0", "distortion: \"k1\" is not a finite number" },
  /* Each of these is wrong only beside the properties that the test starts
     with. */
  { "distortion=0.1,0,0,0,0", "distortion: a fisheye lens needs 4 numbers" },
  { "matrix=2,0,0,0,2,0,0,0,1", "matrix and corners: only one" },
};

#define GOOD "lens=fisheye distortion=0.05,0,0,0 corners=0.1,0,1,0,1,1,0,0.9 "

GST_START_TEST (test_refused_at_the_start)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc ! " CAPS " ! clwarp " GOOD "%s ! fakesink",
          refusals[__i__].properties);

  gst_element_set_state (pipeline->top, GST_STATE_PAUSED);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      pipeline->bus, 60 * GST_SECOND, GST_MESSAGE_ERROR);

  fail_unless (message && strstr (get_text (message), refusals[__i__].message));
  gst_bus_set_flushing (pipeline->bus, TRUE);
}
GST_END_TEST;

GST_START_TEST (test_refused_while_playing)
{
  g_autoptr (Rig) rig = warper_new (GOOD);
  g_autoptr (Picture) expected = warp_scene (rig);

  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++) {
    set_properties (rig->filter, refusals[i].properties);
    assert_same_result (rig, expected);
    converter_set_caps (rig, i % 2 ? FRAMES : FRAMES ",colorimetry=bt601", "");
    assert_same_result (rig, expected);
    assert_one_message (rig->bus, GST_MESSAGE_WARNING, refusals[i].message);
    rig_configure (rig, GOOD);
    assert_same_result (rig, expected);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_view_needs_a_lens)
{
  g_autoptr (Rig) rig = warper_new ("pan=10");
  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_SCENE, 0);

  assert_same_result (rig, input);
  assert_one_message (
      rig->bus, GST_MESSAGE_WARNING, "pan has no effect while lens is none");
  g_object_set (rig->filter, "matrix", "2 0 0 0 2 0 0 0 1", "corners",
      "0 0 1 0 1 1 0 1", NULL);
  assert_same_result (rig, input);
  assert_one_message (rig->bus, GST_MESSAGE_WARNING, "matrix and corners");
}
GST_END_TEST;

GST_START_TEST (test_likely_mistakes)
{
  g_autoptr (Rig) rig = warper_new ("");

  warper_check (rig,
      __i__ ? "corners=7,8,120,9,110,100,5,90"
            : "lens=pinhole camera-matrix=900,0,960,0,900,540,0,0,1",
      PATTERN_SCENE, LAYOUT_DEFAULT);
  assert_one_message (rig->bus, GST_MESSAGE_WARNING,
      __i__ ? "look like pixels" : "may be for another size");
}
GST_END_TEST;

/* With a delay, a frame still gets the value for its own time. */
GST_START_TEST (test_a_controller)
{
  g_autoptr (Rig) rig = warper_new (__i__
          ? "stabilize=true stabilize-margin=0 stabilize-delay=2 lens=fisheye"
          : "lens=fisheye");
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();
  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_SCENE, 0);
  guint64 compiles = 0;

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, 0);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (source), 10 * FRAME_DURATION, 100);
  gst_object_add_control_binding (GST_OBJECT (rig->filter),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (rig->filter), "pan", source));
  for (guint i = 0; i < 5; i++) {
    GstBuffer *buffer = picture_to_buffer (input, LAYOUT_DEFAULT);

    GST_BUFFER_PTS (buffer) = i * FRAME_DURATION;
    fail_unless_equals_int (
        gst_harness_push (rig->harness, buffer), GST_FLOW_OK);
    compiles = i == 0 ? get_stat (rig->filter, "compiles") : compiles;
  }
  rig_drain (rig);
  for (guint i = 0; i < 5; i++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);
    g_autoptr (Picture) output = picture_read (&rig->info, buffer);
    Warp warp = warper_read (rig);

    warp.pan = 10 * i;

    g_autoptr (Picture) expected = reference_warp (input, &warp);

    assert_within (expected, output, 1, "a controlled pan");
  }
  fail_unless_equals_uint64 (get_stat (rig->filter, "compiles"), compiles);
}
GST_END_TEST;

/* Caps */

GST_START_TEST (test_sizes)
{
  static const struct {
    const gchar *from, *to;
    gint width, height;
  } cases[] = {
    { FRAMES, ",[1,999]x[1,999]", 160, 120 },
    { FRAMES, ",80x[1,999]", 80, 60 },
    { FRAMES, ",[1,999]x600", 800, 600 },
    { FRAMES ",pixel-aspect-ratio=3/2", ",,pixel-aspect-ratio=1/1", 240, 120 },
  };
  g_autoptr (Rig) rig = rig_new_for ("clwarp", "");

  converter_set_caps (rig, cases[__i__].from, cases[__i__].to);
  warper_check (rig, "rotation=3", PATTERN_SCENE, LAYOUT_DEFAULT);

  GstVideoInfo out = converter_get_output_info (rig);

  fail_unless_equals_int (out.width, cases[__i__].width);
  fail_unless_equals_int (out.height, cases[__i__].height);
  fail_unless_equals_int (out.colorimetry.matrix, GST_VIDEO_COLOR_MATRIX_BT601);
  fail_unless_equals_int (out.chroma_site, rig->info.chroma_site);
}
GST_END_TEST;

GST_START_TEST (test_interlaced_frames_are_refused)
{
  g_autoptr (Rig) rig = rig_new_for ("clwarp", "rotation=3");

  converter_set_caps (rig,
      __i__ ? FRAMES ",interlace-mode=mixed"
            : FRAMES ",interlace-mode=interleaved",
      "");
  if (__i__)
    warper_check (rig, "rotation=3", PATTERN_SCENE, LAYOUT_DEFAULT);

  GstBuffer *buffer = make_numbered (&rig->info, 0);

  GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  fail_unless (gst_harness_push (rig->harness, buffer) < GST_FLOW_EOS);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, "cldeinterlace");
}
GST_END_TEST;

GST_START_TEST (test_views_share_an_upload)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc num-buffers=3 ! " CAPS " ! clupload name=up ! tee name=t "
      "t. ! queue ! clwarp name=a lens=fisheye pan=-30 fov=60 ! "
      "video/x-raw,width=64,height=36 ! fakesink "
      "t. ! queue ! clwarp name=b lens=fisheye pan=30 stabilize=true ! "
      "fakesink");

  gst_element_set_state (pipeline->top, GST_STATE_PLAYING);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  fail_unless_equals_uint64 (pipeline_get_stat (pipeline, "up", "uploads"), 3);
  for (const gchar *name = "a"; name; name = *name == 'a' ? "b" : NULL) {
    fail_unless_equals_uint64 (pipeline_get_stat (pipeline, name, "frames"), 3);
    fail_unless_equals_uint64 (
        pipeline_get_stat (pipeline, name, "uploads"), 0);
  }
}
GST_END_TEST;

/* The other branch prerolls while this one still waits for frames. */
GST_START_TEST (test_a_delay_behind_a_tee)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc num-buffers=9 ! " CAPS
                    " ! tee name=t t. ! queue ! fakesink "
                    "t. ! queue ! clwarp name=filter stabilize=true "
                    "stabilize-delay=4 ! fakesink");

  gst_element_set_state (pipeline->top, GST_STATE_PLAYING);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  fail_unless_equals_uint64 (get_stat (pipeline->filter, "frames"), 9);
}
GST_END_TEST;

/* Clicks */

GST_START_TEST (test_clicks)
{
  g_autoptr (Rig) rig =
      rig_new_for ("clwarp", "lens=fisheye pan=20 fov=80 rotation=10");
  gdouble expected[] = { 30 - 0.5, 20 - 0.5 }, x = 0, y = 0;
  GstEvent *event;

  converter_set_caps (rig, FRAMES, ",96x54");
  picture_free (warp_scene (rig));

  const Warp warp = warper_read (rig);

  warp_find_source (&warp, expected);
  gst_harness_push_upstream_event (
      rig->harness, gst_navigation_event_new_mouse_move (30, 20, 0));
  while ((event = gst_harness_try_pull_upstream_event (rig->harness))) {
    if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION)
      gst_navigation_event_get_coordinates (event, &x, &y);
    gst_event_unref (event);
  }
  fail_unless (hypot (x - 0.5 - expected[0], y - 0.5 - expected[1]) < 1e-6);
}
GST_END_TEST;

static Suite *
warper_suite (void)
{
  Suite *suite = suite_create ("warper");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_passthrough, 0, 2);
  tcase_add_test (tcase, test_pasted_numbers);
  tcase_add_loop_test (
      tcase, test_refused_at_the_start, 0, G_N_ELEMENTS (refusals));
  tcase_add_test (tcase, test_refused_while_playing);
  tcase_add_test (tcase, test_a_view_needs_a_lens);
  tcase_add_loop_test (tcase, test_likely_mistakes, 0, 2);
  tcase_add_test (tcase, test_a_delay_behind_a_tee);
  tcase_add_loop_test (tcase, test_a_controller, 0, 2);
  tcase_add_loop_test (tcase, test_sizes, 0, 4);
  tcase_add_loop_test (tcase, test_interlaced_frames_are_refused, 0, 2);
  tcase_add_test (tcase, test_views_share_an_upload);
  tcase_add_test (tcase, test_clicks);
  return suite;
}

GST_CHECK_MAIN (warper)
