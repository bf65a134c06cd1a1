/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Boxes are held, and no face shows while settings change or a device fails. */

#include "support/combiner.h"
#include "support/converter.h"
#include "support/driver.h"

#define WHITE_OUT "fill-color=0xffffffff roi-type=face "

typedef GstVideoRectangle Box;

static const Box face = { 8, 6, 20, 10 }, nowhere = { 0 };

/* Of a black frame. */
static Picture *
filter_boxes (Rig *rig, GstClockTime time, const Box *boxes, guint count)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (rig->info.size);

  gst_buffer_memset (buffer, 0, 0, rig->info.size);
  GST_BUFFER_PTS (buffer) = time;
  for (guint i = 0; i < count; i++)
    gst_buffer_add_video_region_of_interest_meta (
        buffer, "face", boxes[i].x, boxes[i].y, boxes[i].w, boxes[i].h);
  return rig_filter (rig, buffer);
}

static void
expect_white (Rig *rig, GstClockTime time, const Box *box, Box white)
{
  g_autoptr (Picture) output = filter_boxes (rig, time, box, box != NULL);
  g_autoptr (Picture) expected =
      make_flat (rig->info.width, rig->info.height, 0);
  g_autoptr (Picture) all = make_flat (rig->info.width, rig->info.height, 255);

  picture_paste (expected, all, white);
  assert_within (expected, output, 0, rig->description);
}

static Rig *
start_holding (const gchar *properties)
{
  Rig *rig = rig_new (properties);

  rig_set_caps (rig, "GRAY8", 64, 48, NULL);
  expect_white (rig, GST_SECOND, &face, face);
  return rig;
}

GST_START_TEST (test_a_box_is_held_for_its_time)
{
  g_autoptr (Rig) rig = start_holding (WHITE_OUT "roi-hold=0.3");

  expect_white (rig, 1100 * GST_MSECOND, NULL, face);
  expect_white (rig, 1300 * GST_MSECOND, NULL, face);
  expect_white (rig, 1301 * GST_MSECOND, NULL, nowhere);
}
GST_END_TEST;

GST_START_TEST (test_a_frame_with_no_time_is_one_frame_later)
{
  g_autoptr (Rig) rig = start_holding (WHITE_OUT "roi-hold=0.12");

  for (guint i = 1; i <= 4; i++)
    expect_white (rig, GST_CLOCK_TIME_NONE, NULL, i <= 3 ? face : nowhere);
}
GST_END_TEST;

GST_START_TEST (test_held_boxes_through_changes)
{
  g_autoptr (Rig) rig = start_holding (WHITE_OUT "roi-hold=60");

  set_properties (rig->filter, "contrast=0.5");
  expect_white (rig, 2 * GST_SECOND, NULL, face);
  rig_set_caps (rig, "GRAY8", 96, 12, "pixel-aspect-ratio=1/6");
  expect_white (rig, 3 * GST_SECOND, NULL, (Box){ 12, 1, 30, 3 });
  set_properties (rig->filter, "roi-invert=true");
  expect_white (rig, 4 * GST_SECOND, NULL, (Box){ 0, 0, 96, 12 });
  set_properties (rig->filter, "roi-invert=false");
  rig_flush (rig);
  expect_white (rig, 5 * GST_SECOND, NULL, nowhere);
}
GST_END_TEST;

GST_START_TEST (test_too_many_boxes_hide_no_less)
{
  g_autoptr (Rig) rig = rig_new (WHITE_OUT "roi-hold=1");
  g_autoptr (Picture) expected = make_flat (640, 480, 0);
  g_autoptr (Picture) all = make_flat (640, 480, 255);
  Box boxes[1000];

  rig_set_caps (rig, "GRAY8", 640, 480, NULL);
  for (gint frame = 0; frame < 8; frame++) {
    for (gint i = 0; i < 1000; i++) {
      boxes[i] = (Box){ i % 100 * 5, frame * 40 + i / 100 * 3, 2, 1 };
      picture_paste (expected, all, boxes[i]);
    }

    g_autoptr (Picture) output =
        filter_boxes (rig, frame * FRAME_DURATION, boxes, G_N_ELEMENTS (boxes));

    FOR_EACH_SAMPLE (output, 0, x, y) {
      if (AT (output, 0, x, y) < AT (expected, 0, x, y) ||
          (AT (output, 0, x, y) > 0 && (x >= 500 || y >= 320)))
        fail ("frame %d is wrong at %d,%d", frame, x, y);
    }
  }
  expect_white (rig, 2 * GST_SECOND, NULL, nowhere);
}
GST_END_TEST;

/* A face is a checkerboard of single pixels, which each way of hiding evens
 * out. Only every third frame has its box; the hold covers the rest. */

#define FACE_CONTRAST 200

static GstBuffer *
make_face (const GstVideoInfo *info, guint number, gboolean has_box)
{
  g_autoptr (Picture) picture = picture_new (info);

  FOR_EACH_SAMPLE (picture, 0, x, y)
    AT (picture, 0, x, y) = 20 + (x + y) % 2 * FACE_CONTRAST;

  GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);

  GST_BUFFER_PTS (buffer) = number * FRAME_DURATION;
  if (has_box)
    gst_buffer_add_video_region_of_interest_meta (buffer, "face",
        info->width / 4, info->height / 4, info->width / 2, info->height / 2);
  return buffer;
}

static GstPadProbeReturn
check_face (GstPad *pad, GstPadProbeInfo *probe, gpointer n_checked)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);

  g_autoptr (Picture) output = picture_read (&info, probe->data);
  gint sharpest = 0, y = info.height / 2;

  for (gint x = info.width * 3 / 8; x < info.width * 5 / 8; x++)
    sharpest = MAX (
        sharpest, (gint) ABS (AT (output, 0, x, y) - AT (output, 0, x + 1, y)));
  fail_unless (sharpest < FACE_CONTRAST / 8,
      "frame %" G_GUINT64_FORMAT " shows a face",
      GST_BUFFER_PTS (probe->data) / FRAME_DURATION);
  g_atomic_int_inc ((gint *) n_checked);
  return GST_PAD_PROBE_DROP;
}

static Rig *
start_hiding (const gchar *properties, gint *n_checked)
{
  Rig *rig = rig_new ("roi-type=face roi-hold=0.1");

  set_properties (rig->filter, properties);
  gst_harness_set_live (rig->harness, TRUE);
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
      check_face, n_checked, NULL);
  rig_set_caps (rig, "I420", 64, 48, NULL);
  return rig;
}

/* Each of these hides the face, in whatever order its words apply. Builds take
 * several frames even from the cache. */
GST_START_TEST (test_no_face_shows_under_stress)
{
  static const gchar *const changes[] = { "pixelate=8 blur=0 fill-color=0",
    "blur=3 pixelate=0 fill-color=0", "fill-color=0xff204060 blur=0 pixelate=0",
    "roi-feather=5", "roi-feather=0", "roi-shape=ellipse",
    "roi-shape=rectangle", "roi-mask=true", "roi-mask=false", "roi-margin=0.2",
    "roi-type=*", "roi-type=face", "queue-depth=1", "queue-depth=3" };
  g_autoptr (GRand) random =
      g_rand_new_with_seed (read_number ("STRESS_SEED", 1));
  gint n_checked = 0;
  g_autoptr (Rig) rig = start_hiding ("pixelate=8", &n_checked);
  guint number = 0;

  g_object_set (rig->filter, "while-building", __i__, NULL);
  for (guint i = read_number ("STRESS_ACTIONS", 150); i > 0; i--) {
    guint action = g_rand_int_range (random, 0, G_N_ELEMENTS (changes) + 3);

    if (action < G_N_ELEMENTS (changes)) {
      set_properties (rig->filter, changes[action]);
    } else if (action > G_N_ELEMENTS (changes)) {
      rig_set_caps (rig, "I420", g_rand_int_range (random, 40, 90),
          g_rand_int_range (random, 40, 90), NULL);
    } else {
      rig_flush (rig);
      number = number / 3 * 3 + 3;
    }
    for (gint n = g_rand_int_range (random, 1, 4); n > 0; n--, number++) {
      fail_unless_equals_int (
          gst_harness_push (
              rig->harness, make_face (&rig->info, number, number % 3 == 0)),
          GST_FLOW_OK);
      g_usleep (2000);
    }
  }
  set_properties (rig->filter, "while-building=wait");
  gst_harness_push (rig->harness, make_face (&rig->info, number, TRUE));
  rig_drain (rig);
  fail_unless (g_atomic_int_get (&n_checked) > 0);
}
GST_END_TEST;

/* The ready settings would change all but the face. */
GST_START_TEST (test_a_live_stream_waits_for_new_regions)
{
  gint n_checked = 0;
  g_autoptr (Rig) rig = start_hiding ("pixelate=8 roi-feather=3", &n_checked);

  gst_harness_push (rig->harness, make_face (&rig->info, 0, TRUE));
  set_properties (rig->filter, "roi-mask=true roi-invert=true");
  gst_harness_push (rig->harness, make_face (&rig->info, 1, TRUE));
  rig_drain (rig);
  fail_unless_equals_int (g_atomic_int_get (&n_checked), 2);
}
GST_END_TEST;

GST_START_TEST (test_no_face_shows_when_the_device_fails)
{
  gint n_checked = 0;
  g_autoptr (Rig) rig = start_hiding ("pixelate=8", &n_checked);
  guint number = 0;

  gst_harness_push (rig->harness, make_face (&rig->info, number++, TRUE));
  rig_drain (rig);
  driver_fail ("clEnqueueNDRangeKernel", __i__, FALSE);
  while (gst_harness_push (rig->harness,
             make_face (&rig->info, number++, TRUE)) == GST_FLOW_OK)
    fail_unless (number < 10);
  rig_drain (rig);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, "run a kernel");
  fail_unless_equals_int (g_atomic_int_get (&n_checked), 1);
}
GST_END_TEST;

/* Nothing tells where the face has gone. */
GST_START_TEST (test_another_shape_changes_whole_while_boxes_are_held)
{
  g_autoptr (Rig) rig = start_holding (WHITE_OUT "roi-hold=1");

  rig_set_caps (rig, "GRAY8", 48, 64, NULL);
  expect_white (rig, 2 * GST_SECOND, NULL, (Box){ 0, 0, 48, 64 });
  expect_white (rig, 2001 * GST_MSECOND, NULL, nowhere);
}
GST_END_TEST;

/* The face is white, and is filled with black. */
GST_START_TEST (test_held_boxes_follow_a_new_crop_or_turn)
{
  static const gchar *const moves[] = { "", "crop-left=6",
    "video-direction=90r", "video-direction=180 crop-top=9",
    "crop-left=0 crop-top=0", "crop-left=40",
    "crop-left=0 video-direction=ul-lr" };
  g_autoptr (Rig) mover = converter_new ("method=nearest-neighbour");
  g_autoptr (Rig) rig =
      rig_new ("fill-color=0xff000000 roi-type=face roi-hold=9");
  g_autoptr (Picture) input = make_flat (64, 48, 100);
  g_autoptr (Picture) white = make_flat (64, 48, 255);

  picture_paste (input, white, face);
  converter_set_caps (mover, "GRAY8,64x48", "");
  for (guint i = 0; i < G_N_ELEMENTS (moves); i++) {
    GstBuffer *buffer = picture_to_buffer (input, LAYOUT_DEFAULT);

    if (i == 0)
      gst_buffer_add_video_region_of_interest_meta (
          buffer, "face", face.x, face.y, face.w, face.h);
    set_properties (mover->filter, moves[i]);
    buffer = gst_harness_push_and_pull (mover->harness, buffer);

    GstVideoInfo info = converter_get_output_info (mover);
    g_autoptr (Picture) expected = picture_read (&info, buffer);

    FOR_EACH_SAMPLE (expected, 0, x, y)
      AT (expected, 0, x, y) = AT (expected, 0, x, y) == 255 ? 0 : 100;
    rig_set_caps (rig, "GRAY8", info.width, info.height, NULL);

    g_autoptr (Picture) output = rig_filter (rig, buffer);

    assert_within (expected, output, 0, moves[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_no_qos_goes_upstream_while_boxes_are_held)
{
  static const gchar *const cases[] = { WHITE_OUT "roi-hold=1", WHITE_OUT,
    "contrast=1.2 roi-type=face roi-hold=1" };
  g_autoptr (Rig) rig = rig_new (cases[__i__]);
  guint before = gst_harness_upstream_events_received (rig->harness);

  fail_unless (gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, 0)));
  fail_unless_equals_int (
      gst_harness_upstream_events_received (rig->harness) - before, __i__ > 0);
}
GST_END_TEST;

GST_START_TEST (test_squares_grow_with_the_largest_box)
{
  static const gint cases[][2] = { { 10, 4 }, { 16, 4 }, { 17, 8 },
    { 33, 16 } };
  g_autoptr (Rig) rig = rig_new ("pixelate=4 pixelate-squares=4 roi-type=face");
  g_autoptr (Rig) model = rig_new ("roi-type=face");

  rig_set_caps (rig, "GRAY8", 64, 48, NULL);
  rig_set_caps (model, "GRAY8", 64, 48, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstBuffer *input = make_numbered (&rig->info, i);

    gst_buffer_add_video_region_of_interest_meta (input, "face", 1, 2, 5, 5);
    gst_buffer_add_video_region_of_interest_meta (input, "car", 0, 0, 64, 9);
    gst_buffer_add_video_region_of_interest_meta (
        input, "face", 21, 9, cases[i][0], 30);
    g_object_set (model->filter, "pixelate", cases[i][1], NULL);

    g_autoptr (Picture) expected = rig_filter (model, gst_buffer_ref (input));
    g_autoptr (Picture) output = rig_filter (rig, input);

    assert_within (expected, output, 0, "squares");
  }
}
GST_END_TEST;

static Suite *
hiding_suite (void)
{
  Suite *suite = suite_create ("hiding");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_box_is_held_for_its_time);
  tcase_add_test (tcase, test_a_frame_with_no_time_is_one_frame_later);
  tcase_add_test (tcase, test_held_boxes_through_changes);
  tcase_add_test (tcase, test_too_many_boxes_hide_no_less);
  tcase_add_loop_test (tcase, test_no_face_shows_under_stress, 0, 3);
  tcase_add_test (tcase, test_a_live_stream_waits_for_new_regions);
  tcase_add_loop_test (tcase, test_no_face_shows_when_the_device_fails, 0, 4);
  tcase_add_test (tcase, test_another_shape_changes_whole_while_boxes_are_held);
  tcase_add_test (tcase, test_held_boxes_follow_a_new_crop_or_turn);
  tcase_add_loop_test (
      tcase, test_no_qos_goes_upstream_while_boxes_are_held, 0, 3);
  tcase_add_test (tcase, test_squares_grow_with_the_largest_box);
  return suite;
}

GST_CHECK_MAIN (hiding)
