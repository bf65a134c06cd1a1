/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which boxes count, and where they and the picture are after a crop. */

#include <math.h>

#include "support/combiner.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define DARKEN "contrast=0 "

typedef GstVideoRectangle Box;

static GstBuffer *
crop (const Picture *whole, Layout layout, Box part)
{
  GstBuffer *buffer = picture_to_buffer (whole, layout);
  GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta (buffer);

  *meta = (GstVideoCropMeta){ meta->meta, part.x, part.y, part.w, part.h };
  return buffer;
}

/* Luma is exact, and chroma starts with the block of the first pixel. */
static Picture *
cut_out (const Picture *whole, const GstVideoInfo *info, Box part)
{
  Picture *result = picture_new (info);

  for (gint c = 0; c < result->n_components; c++) {
    FOR_EACH_SAMPLE (result, c, x, y)
      AT (result, c, x, y) =
          AT (whole, c, x + (part.x >> info->finfo->w_sub[c]),
              y + (part.y >> info->finfo->h_sub[c]));
  }
  return result;
}

static Picture *
make_noise (const gchar *format, gint width, gint height)
{
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, gst_video_format_from_string (format), width, height);
  return picture_new_pattern (&info, PATTERN_NOISE, 1);
}

static void
check_crops (const gchar *element, const gchar *properties, const gchar *format)
{
  static const Box parts[] = { { 8, 6, 40, 20 }, { 7, 5, 40, 20 },
    { 23, 27, 41, 21 }, { 1, 0, 1, 1 } };
  g_autoptr (Picture) whole = make_noise (format, 64, 48);
  g_autoptr (Rig) rig = rig_new_for (element, properties);
  Settings settings;

  settings_init (&settings);
  if (*properties)
    settings_read (&settings, rig->filter);
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++) {
    rig_set_caps (rig, format, parts[i].w, parts[i].h, NULL);

    g_autoptr (Picture) part = cut_out (whole, &rig->info, parts[i]);
    g_autoptr (GstBuffer) buffer = gst_harness_push_and_pull (
        rig->harness, crop (whole, LAYOUT_PADDED + i, parts[i]));
    g_autoptr (Picture) output = picture_read (&rig->info, buffer);

    assert_filtered (part, &settings, output, "cropped");
    fail_if (gst_buffer_get_video_crop_meta (buffer));
  }
}

GST_START_TEST (test_a_crop_is_exact_for_luma)
{
  for (guint i = 0; i < N_FORMATS; i++) {
    if (!g_str_equal (formats[i], "v210"))
      check_crops ("clupload", "", formats[i]);
  }
  check_crops ("clfilter", "contrast=1.2", "I420");
  check_crops ("clfilter", "contrast=1.2", "YUY2");
}
GST_END_TEST;

GST_START_TEST (test_v210_is_cropped_in_groups)
{
  Box part = { 12, 5, 31, 20 };
  g_autoptr (Picture) whole = make_noise ("v210", 64, 48);
  g_autoptr (Rig) rig = rig_new_for ("clupload", "");

  rig_set_caps (rig, "v210", part.w, part.h, NULL);

  g_autoptr (Picture) expected = cut_out (whole, &rig->info, part);
  g_autoptr (Picture) output =
      rig_filter (rig, crop (whole, LAYOUT_PADDED, part));

  assert_within (expected, output, 0, "cropped");
  part.x = 8;
  fail_unless_equals_int (
      gst_harness_push (rig->harness, crop (whole, LAYOUT_PADDED, part)),
      GST_FLOW_ERROR);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, "inside a group of 6");
}
GST_END_TEST;

static Rig *
start (const gchar *properties, gint width)
{
  Rig *rig = rig_new (properties);

  rig_set_caps (rig, "GRAY8", width, 16, NULL);
  return rig;
}

/* 48 white columns, of which the caps' picture is the last ones. */
static GstBuffer *
make_white (const Rig *rig)
{
  g_autoptr (Picture) white = make_noise ("GRAY8", 48, 16);

  FOR_EACH_SAMPLE (white, 0, x, y)
    AT (white, 0, x, y) = 255;
  return crop (white, LAYOUT_PADDED,
      (Box){ 48 - rig->info.width, 0, rig->info.width, 16 });
}

/* marks has a # for each four columns that must be dark, and a dot for others.
 */
static GstBuffer *
expect_marks (Rig *rig, GstBuffer *input, const gchar *marks)
{
  GstBuffer *buffer = gst_harness_push_and_pull (rig->harness, input);
  g_autoptr (Picture) output = picture_read (&rig->info, buffer);

  FOR_EACH_SAMPLE (output, 0, x, y)
    fail_unless (AT (output, 0, x, y) == (marks[x / 4] == '#' ? 0 : 255),
        "%s: column %d is %g", rig->description, x, AT (output, 0, x, y));
  return buffer;
}

static void
assert_region (GstBuffer *buffer, gint id, guint x, guint width)
{
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta_id (buffer, id);

  fail_unless (region);
  fail_unless_equals_int (region->x, x);
  fail_unless_equals_int (region->w, width);
  fail_unless (region->y == 0 && region->h == 16);
}

GST_START_TEST (test_boxes_move_with_a_crop)
{
  static const guint lefts[] = { 24, 12, 4 };
  g_autoptr (Rig) rig = start (DARKEN "roi-type=face", 32);
  GstBuffer *input = make_white (rig);

  for (guint i = 0; i < G_N_ELEMENTS (lefts); i++)
    gst_buffer_add_video_region_of_interest_meta (
        input, "face", lefts[i], 0, 8, 16)
        ->id = (gint) i;

  g_autoptr (GstBuffer) kept = gst_buffer_ref (input);
  g_autoptr (GstBuffer) output = expect_marks (rig, input, "#.##....");

  assert_region (output, 0, 8, 8);
  assert_region (output, 1, 0, 4);
  fail_if (gst_buffer_get_video_region_of_interest_meta_id (output, 2));
  assert_region (kept, 0, 24, 8);
}
GST_END_TEST;

/* videocrop crops memory on a device by a meta alone. */
GST_START_TEST (test_boxes_move_with_a_crop_on_the_device)
{
  Rig rig = { .description = "videocrop",
    .harness = gst_harness_new_parse (
        "clupload ! videocrop left=16 ! clfilter " DARKEN "roi-type=face") };

  gst_harness_set_src_caps_str (rig.harness,
      "video/x-raw,format=GRAY8,width=48,height=16,framerate=25/1");
  gst_video_info_set_format (&rig.info, GST_VIDEO_FORMAT_GRAY8, 32, 16);

  GstBuffer *input = gst_buffer_new_and_alloc (48 * 16);

  gst_buffer_memset (input, 0, 255, 48 * 16);
  gst_buffer_add_video_region_of_interest_meta (input, "face", 24, 0, 8, 16);

  g_autoptr (GstBuffer) output = expect_marks (&rig, input, "..##....");

  assert_region (output, 0, 8, 8);
  gst_harness_teardown (rig.harness);
}
GST_END_TEST;

static const gchar *const labels[] = { "face", "Plate", "car", "traffic light",
  "Écran", "a,b", "face" };

static const gchar *const selections[][2] = {
  { "face,plate", "##....#....." },
  { " FACE ,, Traffic Light,", "#..#..#....." },
  { "\"car\";[plate]# who", ".##........." },
  { "face\u00a0", "#.....#....." },
  { "écran", "....#......." },
  { "a,b", ".....#......" },
  { "fac,faces,light", "............" },
  { "dog, *", "#######....." },
};

static void
check_selections (void (*add_box) (GstBuffer *, const gchar *label, gint x))
{
  g_autoptr (Rig) rig = start (DARKEN, 48);

  for (guint s = 0; s < G_N_ELEMENTS (selections); s++) {
    GstBuffer *input = make_white (rig);

    for (guint i = 0; i < G_N_ELEMENTS (labels); i++)
      add_box (input, labels[i], 4 * (gint) i);
    g_object_set (rig->filter, "roi-type", selections[s][0], NULL);
    gst_buffer_unref (expect_marks (rig, input, selections[s][1]));
  }
}

static void
add_region (GstBuffer *buffer, const gchar *label, gint x)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, label, x, 0, 4, 16);
}

GST_START_TEST (test_regions_by_label) { check_selections (add_region); }
GST_END_TEST;

#ifdef HAVE_ANALYTICS

static void
add_detection (GstBuffer *buffer, const gchar *label, gint x)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);

  if (!meta)
    meta = gst_buffer_add_analytics_relation_meta (buffer);
  gst_analytics_relation_meta_add_od_mtd (
      meta, g_quark_from_string (label), x, 0, 4, 16, 0.5f, NULL);
  /* A class is no box. */
  gst_analytics_relation_meta_add_one_cls_mtd (
      meta, 0.5f, g_quark_from_string (label), NULL);
}

GST_START_TEST (test_detections_by_label) { check_selections (add_detection); }
GST_END_TEST;

static void
assert_detection (GstBuffer *buffer, gint left)
{
  GstAnalyticsODMtd detection;
  gint x, y, width, height;
  gfloat confidence;

  fail_unless (gst_analytics_relation_meta_get_od_mtd (
      gst_buffer_get_analytics_relation_meta (buffer), 0, &detection));
  gst_analytics_od_mtd_get_location (
      &detection, &x, &y, &width, &height, &confidence);
  fail_unless_equals_int (x, left);
  fail_unless (y == 0 && width == 4 && height == 16 && confidence == 0.5f);
}

GST_START_TEST (test_detections_move_with_a_crop)
{
  g_autoptr (Rig) rig = start (DARKEN "roi-type=face,plate", 32);
  g_autoptr (GstBuffer) input = make_white (rig);

  add_detection (input, "face", 24);
  add_region (input, "plate", 44);

  g_autoptr (GstBuffer) output =
      expect_marks (rig, gst_buffer_ref (input), "..#....#");

  assert_detection (output, 8);
  assert_detection (input, 24);
}
GST_END_TEST;

GST_START_TEST (test_detections_on_a_second_picture)
{
  g_autoptr (Rig) rig = start (DARKEN "roi-type=face", 48);
  g_autoptr (Combiner) combiner = combiner_new (&rig->info);
  GstBuffer *copy = gst_buffer_new_and_alloc ((gsize) 24 * 8);

  gst_analytics_relation_meta_add_od_mtd (
      gst_buffer_add_analytics_relation_meta (copy),
      g_quark_from_string ("face"), 4, 0, 2, 8, 0.5f, NULL);
  gst_harness_set_src_caps_str (combiner->second,
      "video/x-raw,format=GRAY8,width=24,height=8,framerate=25/1");
  fail_unless_equals_int (
      gst_harness_push (combiner->second, copy), GST_FLOW_OK);
  gst_harness_push_event (combiner->second, gst_event_new_eos ());

  g_autoptr (GstBuffer) output = expect_marks (rig,
      gst_harness_push_and_pull (combiner->main->harness, make_white (rig)),
      "..#.........");

  assert_detection (output, 8);
}
GST_END_TEST;

#if GST_CHECK_VERSION(1, 26, 0)

/* Upright, it would be 32 wide and 8 high. */
GST_START_TEST (test_a_turned_detection_counts_as_the_box_around_it)
{
  g_autoptr (Rig) rig = start (DARKEN "roi-type=face", __i__ ? 32 : 48);
  GstBuffer *input = make_white (rig);

  gst_analytics_relation_meta_add_oriented_od_mtd (
      gst_buffer_add_analytics_relation_meta (input),
      g_quark_from_string ("face"), 12, 4, 32, 8, (gfloat) G_PI_2, 0.5f, NULL);

  g_autoptr (Picture) output = rig_filter (rig, input);
  gint centre = __i__ ? 12 : 28;

  FOR_EACH_SAMPLE (output, 0, x, y) {
    gdouble distance = fabs (x + 0.5 - centre);

    fail_if (distance < 4 && AT (output, 0, x, y) != 0, "%d,%d shows", x, y);
    fail_if (
        distance > 5 && AT (output, 0, x, y) != 255, "%d,%d is dark", x, y);
  }
}
GST_END_TEST;

#endif

#else

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

GST_START_TEST (test_unreadable_detections_change_the_whole_frame)
{
  static const gchar *tags[] = { NULL };
  const GstMetaInfo *info = gst_meta_register (
      gst_meta_api_type_register ("GstAnalyticsRelationMetaAPI", tags),
      "GstAnalyticsRelationMeta", sizeof (GstMeta), init_meta, NULL, NULL);
  g_autoptr (Rig) rig = start (DARKEN "roi-type=face", 48);

  for (guint n = 0; n < 2; n++) {
    GstBuffer *input = make_white (rig);

    gst_buffer_add_meta (input, info, NULL);
    add_region (input, "face", 4);
    gst_buffer_unref (expect_marks (rig, input, "############"));
  }
  assert_one_message (
      rig->bus, GST_MESSAGE_WARNING, "built without gstreamer-analytics-1.0");
}
GST_END_TEST;

#endif

static Suite *
boxes_suite (void)
{
  Suite *suite = suite_create ("boxes");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_crop_is_exact_for_luma);
  tcase_add_test (tcase, test_v210_is_cropped_in_groups);
  tcase_add_test (tcase, test_boxes_move_with_a_crop);
  tcase_add_test (tcase, test_boxes_move_with_a_crop_on_the_device);
  tcase_add_test (tcase, test_regions_by_label);
#ifdef HAVE_ANALYTICS
  tcase_add_test (tcase, test_detections_by_label);
  tcase_add_test (tcase, test_detections_move_with_a_crop);
  tcase_add_test (tcase, test_detections_on_a_second_picture);
#if GST_CHECK_VERSION(1, 26, 0)
  tcase_add_loop_test (
      tcase, test_a_turned_detection_counts_as_the_box_around_it, 0, 2);
#endif
#else
  tcase_add_test (tcase, test_unreadable_detections_change_the_whole_frame);
#endif
  return suite;
}

GST_CHECK_MAIN (boxes)
