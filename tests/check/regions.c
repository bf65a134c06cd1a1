/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inside a region, the whole frame's result; outside it, the input. Both to the
 * bit. */

#include "support/quirks.h"
#include "support/rig.h"

typedef GstVideoRectangle Box;

static Picture *
filter_boxes (Rig *rig, const Picture *input, const Box *boxes, guint count)
{
  GstBuffer *buffer = picture_to_buffer (input, count % N_LAYOUTS);

  gst_buffer_add_video_region_of_interest_meta (buffer, "car", 0, 0, 500, 500);
  for (guint i = 0; i < count; i++)
    gst_buffer_add_video_region_of_interest_meta (
        buffer, "face", boxes[i].x, boxes[i].y, boxes[i].w, boxes[i].h);
  return rig_filter (rig, buffer);
}

static Box
grow_to_blocks (Box box, const GstVideoInfo *info)
{
  gint w = 1 << info->finfo->w_sub[1], h = 1 << info->finfo->h_sub[1];

  if (GST_VIDEO_INFO_IS_INTERLACED (info) && h == 2)
    h = 4;

  Box grown = { GST_ROUND_DOWN_N (box.x, w), GST_ROUND_DOWN_N (box.y, h) };

  if (box.w > 0 && box.h > 0 && box.x < info->width && box.y < info->height) {
    grown.w = GST_ROUND_UP_N (box.x + box.w, w) - grown.x;
    grown.h = GST_ROUND_UP_N (box.y + box.h, h) - grown.y;
  }
  return grown;
}

static void
check_boxes (Rig *rig, const Picture *input, const Picture *whole,
    const Box *boxes, guint count)
{
  g_autoptr (Picture) expected = picture_copy (input);
  g_autoptr (Picture) output = filter_boxes (rig, input, boxes, count);

  for (guint i = 0; i < count; i++)
    picture_paste (expected, whole, grow_to_blocks (boxes[i], &rig->info));
  assert_within (expected, output, 0, rig->description);
}

static void
check_random_boxes (Rig *rig, const gchar *settings)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (g_str_hash (settings));
  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_SCENE, 1);
  Box boxes[6];

  rig_configure (rig, settings);

  g_autoptr (Picture) whole = filter_boxes (rig, input, NULL, 0);

  fail_unless (picture_compare (input, whole).largest > 1);
  set_properties (rig->filter, "roi-type=face roi-width=0");
  for (guint count = 1; count <= G_N_ELEMENTS (boxes); count++) {
    for (guint i = 0; i < count; i++)
      boxes[i] = (Box){ g_rand_int_range (random, -20, rig->info.width),
        g_rand_int_range (random, -20, rig->info.height),
        g_rand_int_range (random, 0, 90), g_rand_int_range (random, 0, 90) };
    check_boxes (rig, input, whole, boxes, count);
  }
}

GST_START_TEST (test_every_format)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_set_caps (rig, formats[__i__], 211, 135, NULL);
  check_random_boxes (rig, "blur=3");
}
GST_END_TEST;

GST_START_TEST (test_every_step)
{
  static const gchar *const cases[][2] = { { "I420", NULL },
    { "NV12", "interlace-mode=interleaved" }, { "YUY2", NULL } };
  static const gchar *const settings[] = { "denoise=20",
    "denoise=20 denoise-method=dct", "exposure=1", "contrast=1.2", "blur=11",
    "blur=27", "sharpen=2 sharpen-sigma=6", "convolution='1;0;0;0;0;0;0;0;2;'",
    "edges=sobel", "pixelate=22", "deband=9",
    "denoise=8 exposure=0.4 blur=7 sharpen=1" };
  g_autoptr (Rig) rig = rig_new ("");

  rig_set_caps (rig, cases[__i__][0], 611, 402, cases[__i__][1]);
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
    check_random_boxes (rig, settings[i]);
}
GST_END_TEST;

GST_START_TEST (test_the_rectangle)
{
  static const struct {
    const gchar *properties;
    Box changed;
  } cases[] = {
    { "roi-x=33", { 32, 0, 33, 47 } },
    { "roi-width=31", { 0, 0, 32, 47 } },
    { "roi-x=-10 roi-y=-5 roi-width=20 roi-height=8", { 0, 0, 10, 4 } },
    { "roi-x=-10 roi-y=41", { 0, 40, 65, 7 } },
    { "roi-x=60 roi-y=2 roi-width=2147483647 roi-height=1", { 60, 2, 5, 2 } },
    { "roi-x=-2147483648 roi-y=46", { 0, 46, 65, 1 } },
    { "roi-x=3 roi-width=0", { 0 } },
    { "roi-x=65", { 0 } },
    { "roi-type=*", { 0, 0, 65, 47 } },
  };
  g_autoptr (Rig) rig = rig_new ("blur=3");

  rig_set_caps (rig, "I420", 65, 47, NULL);

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 1);
  g_autoptr (Picture) whole = filter_boxes (rig, input, NULL, 0);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) expected = picture_copy (input);

    rig_configure (rig, "blur=3");
    set_properties (rig->filter, cases[i].properties);
    picture_paste (expected, whole, cases[i].changed);

    g_autoptr (Picture) output = filter_boxes (rig, input, NULL, 0);

    assert_within (expected, output, 0, cases[i].properties);
  }
}
GST_END_TEST;

GST_START_TEST (test_unused_bits_outside_are_kept)
{
  g_autoptr (Rig) rig = rig_new ("blur=3 roi-width=8 roi-height=2");

  rig_set_caps (rig, __i__ ? "P010_10LE" : "I420_10LE", 64, 48, NULL);

  GstBuffer *buffer = gst_buffer_new_and_alloc (rig->info.size);

  gst_buffer_memset (buffer, 0, 0x7b, rig->info.size);

  g_autoptr (Picture) input = picture_read (&rig->info, buffer);
  g_autoptr (Picture) output = rig_filter (rig, buffer);

  picture_paste (input, output, (Box){ 0, 0, 8, 2 });
  assert_within (input, output, 0, "stray bits");
}
GST_END_TEST;

GST_START_TEST (test_a_frame_without_boxes_is_untouched)
{
  g_autoptr (Rig) rig = rig_new ("blur=60 roi-type=face");
  GstBuffer *inputs[9];

  rig_set_caps (rig, "I420", 64, 48, NULL);
  for (guint n = 0; n < G_N_ELEMENTS (inputs); n++) {
    inputs[n] = make_numbered (&rig->info, n);
    gst_buffer_add_video_region_of_interest_meta (
        inputs[n], n % 3 ? "face" : "car", 0, 0, 64, 48);
    gst_harness_push (rig->harness, gst_buffer_ref (inputs[n]));
  }
  for (guint n = 0; n < G_N_ELEMENTS (inputs); n++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

    if (n % 3)
      assert_numbered (rig->filter, &rig->info, output, n);
    else
      fail_unless (output == inputs[n]);
    gst_buffer_unref (inputs[n]);
  }
  fail_unless_equals_uint64 (get_stat (rig->filter, "uploads"), 6);
}
GST_END_TEST;

static gsize
count_work_items (Rig *rig)
{
  gsize before = driver.n_items;

  picture_free (rig_filter (rig, make_numbered (&rig->info, 0)));
  return driver.n_items - before;
}

GST_START_TEST (test_work_follows_the_area)
{
  /* Work-items measure work only on a GPU so large that each takes one row. */
  g_setenv ("GST_OPENCL_SHAPE", "tiles", TRUE);
  quirks.compute_units = 1024;

  g_autoptr (Rig) rig = rig_new ("exposure=1");

  rig_set_caps (rig, "GRAY8", 1024, 1024, NULL);

  gsize for_all = count_work_items (rig);

  set_properties (
      rig->filter, "roi-x=500 roi-y=500 roi-width=64 roi-height=64");
  fail_unless (count_work_items (rig) < for_all / 10);
}
GST_END_TEST;

GST_START_TEST (test_a_crowd_costs_little_more_than_the_frame)
{
  static const gint largest[] = { 2, 9, 40, 300 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (Rig) rig = rig_new ("blur=3");
  Box boxes[2000];

  rig_set_caps (rig, "I420", 1283, 721, NULL);

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 1);
  g_autoptr (Picture) whole = filter_boxes (rig, input, NULL, 0);

  /* Building a program launches its kernels. */
  set_properties (rig->filter, "roi-type=face");
  check_boxes (rig, input, whole, NULL, 0);
  for (guint s = 0; s < G_N_ELEMENTS (largest); s++) {
    gint before = driver.n_launches;

    for (guint i = 0; i < G_N_ELEMENTS (boxes); i++)
      boxes[i] = (Box){ g_rand_int_range (random, 0, rig->info.width),
        g_rand_int_range (random, 0, rig->info.height),
        g_rand_int_range (random, 1, largest[s] + 1),
        g_rand_int_range (random, 1, largest[s] + 1) };
    check_boxes (rig, input, whole, boxes, G_N_ELEMENTS (boxes));
    fail_unless (driver.n_launches - before <= 3);
  }
}
GST_END_TEST;

/* So far that even a GPU gives them a window each. */
GST_START_TEST (test_boxes_far_apart)
{
  const Box boxes[] = { { 5, 7, 40, 30 }, { 2090, 1250, 99, 99 },
    { 60, 40, 9, 9 } };
  g_autoptr (Rig) rig = rig_new ("blur=3");

  rig_set_caps (rig, "NV12", 2130, 1300, NULL);

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 1);
  g_autoptr (Picture) whole = filter_boxes (rig, input, NULL, 0);

  set_properties (rig->filter, "roi-type=face");
  check_boxes (rig, input, whole, NULL, 0);

  gint before = driver.n_launches;

  check_boxes (rig, input, whole, boxes, 1);

  gint for_one = driver.n_launches - before;

  check_boxes (rig, input, whole, boxes, G_N_ELEMENTS (boxes));
  fail_unless_equals_int (
      driver.n_launches - before - for_one, 2 * for_one - 1);
}
GST_END_TEST;

GST_START_TEST (test_boxes_count_the_rows_of_both_fields)
{
  g_autoptr (Rig) rig = rig_new ("blur=3");

  rig_set_caps (rig, "I420", 64, 96, "interlace-mode=alternate");

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 1);
  g_autoptr (Picture) whole = filter_boxes (rig, input, NULL, 0);

  set_properties (rig->filter, "roi-type=face");

  g_autoptr (Picture) output =
      filter_boxes (rig, input, &(Box){ 8, 61, 10, 20 }, 1);

  picture_paste (input, whole, (Box){ 8, 30, 10, 12 });
  assert_within (input, output, 0, "one field");
}
GST_END_TEST;

static Suite *
regions_suite (void)
{
  Suite *suite = suite_create ("regions");
  TCase *tcase = add_case (suite, "general");

  add_shared_loop_test (tcase, test_every_format, N_FORMATS, 0);
  add_shared_loop_test (tcase, test_every_step, is_full_run () ? 3 : 2, 0);
  tcase_add_test (tcase, test_the_rectangle);
  add_shared_loop_test (tcase, test_unused_bits_outside_are_kept, 2, 0);
  tcase_add_test (tcase, test_a_frame_without_boxes_is_untouched);
  tcase_add_test (tcase, test_work_follows_the_area);
  tcase_add_test (tcase, test_a_crowd_costs_little_more_than_the_frame);
  tcase_add_test (tcase, test_boxes_far_apart);
  tcase_add_test (tcase, test_boxes_count_the_rows_of_both_fields);
  return suite;
}

GST_CHECK_MAIN (regions)
