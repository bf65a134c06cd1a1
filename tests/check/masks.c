/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The shapes of regions, soft edges, and masks from a second picture. */

#include <math.h>

#include "reference/mask.h"
#include "support/combiner.h"
#include "support/converter.h"
#include "support/driver.h"

typedef GstVideoRectangle Box;

static const Box boxes[] = { { -9, -5, 31, 24 }, { 41, 13, 23, 50 },
  { 50, 20, 60, 9 }, { 5, 40, 1, 1 } };

static GstBuffer *
make_frame (const Picture *input, const Regions *regions, Layout layout)
{
  GstBuffer *buffer = picture_to_buffer (input, layout);

  for (guint i = 0; i < regions->n_boxes; i++)
    gst_buffer_add_video_region_of_interest_meta (buffer, "face",
        regions->boxes[i].x, regions->boxes[i].y, regions->boxes[i].w,
        regions->boxes[i].h);
  return regions->second
      ? attach_second (&input->info, buffer, regions->second, layout)
      : buffer;
}

/* Blending rounds once more. Where the mask is 0, no bit changes. */
static void
check_regions (Rig *rig, const Regions *regions, Pattern pattern, Layout layout)
{
  g_autoptr (Picture) input = picture_new_pattern (&rig->info, pattern, layout);
  g_autoptr (Picture) mask = reference_mask (&rig->info, regions);
  Settings settings;

  g_object_set (rig->filter, "roi-type", "face", "roi-shape",
      regions->is_ellipse, "roi-invert", regions->is_inverted, "roi-feather",
      regions->feather, "roi-mask", regions->second != NULL, NULL);
  settings_read (&settings, rig->filter);
  settings.mask = regions->second ? mask : NULL;

  g_autoptr (Picture) filtered = reference_filter (input, &settings);
  g_autoptr (Picture) expected = reference_blend (input, filtered, mask);
  g_autoptr (Picture) output =
      rig_filter (rig, make_frame (input, regions, layout));
  gdouble share = settings.blur > 8 ? 2 / 255.0 : 1 / 500.0;

  assert_within_share (expected, output, share, 0.5, rig->description);
  for (gint c = 0; c < input->n_components; c++) {
    FOR_EACH_SAMPLE (input, c, x, y) {
      if (AT (mask, c, x, y) > 0)
        AT (input, c, x, y) = NAN;
    }
  }
  assert_within (input, output, 0, "outside");
}

static const gchar *const layouts[][2] = { { "NV12", NULL }, { "YUY2", NULL },
  { "I420", "interlace-mode=interleaved" }, { "BGRA", NULL }, { "A420", NULL },
  { "P010_10LE", "interlace-mode=alternate" } };

GST_START_TEST (test_hard_shapes)
{
  g_autoptr (Rig) rig = rig_new ("pixelate=6");

  rig_set_caps (rig, layouts[__i__][0], 131, 70, layouts[__i__][1]);
  for (guint i = 0; i < 8; i++)
    check_regions (rig,
        &(Regions){
            boxes, i & 4 ? 0 : G_N_ELEMENTS (boxes), i & 1, (i & 2) > 0 },
        PATTERN_NOISE, i % N_LAYOUTS);
}
GST_END_TEST;

GST_START_TEST (test_feather)
{
  static const gdouble feathers[] = { 0.3, 7, 20.5, 200 };
  g_autoptr (Rig) rig = rig_new ("pixelate=6");

  rig_set_caps (rig, layouts[__i__][0], 331, 170, layouts[__i__][1]);
  for (guint i = 0; i < 16; i++)
    check_regions (rig,
        &(Regions){
            boxes, G_N_ELEMENTS (boxes), i & 1, (i & 2) > 0, feathers[i / 4] },
        PATTERN_NOISE, i % N_LAYOUTS);
}
GST_END_TEST;

static void
check_masked_blur (Rig *rig, const gchar *format, const gchar *fields)
{
  static const gint sizes[][2] = { { 131, 70 }, { 1, 2 }, { 6, 6 },
    { 65, 34 } };
  static const gchar *const blurs[] = { "blur=15", "blur=0.7", "blur=8",
    "blur=8.5", "blur=70" };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (blurs) + 3; i++) {
    g_autoptr (Picture) second = make_picture ("GRAY8", i % 2 ? 150 : 9, 7 + i,
        i % 3 ? PATTERN_EXTREMES : PATTERN_NOISE);
    const gint *size = sizes[i < 10 ? 0 : i - 9];

    rig_set_caps (rig, format, size[0], size[1], fields);
    rig_configure (rig, blurs[i % G_N_ELEMENTS (blurs)]);
    check_regions (rig,
        &(Regions){ boxes, i % 4 == 3 ? 2 : 0, FALSE, i % 2, i % 8, second },
        i % N_PATTERNS, i % N_LAYOUTS);
  }
}

GST_START_TEST (test_masked_blur)
{
  g_autoptr (Rig) rig = rig_new ("");

  if (__i__ < (gint) G_N_ELEMENTS (layouts))
    check_masked_blur (rig, layouts[__i__][0], layouts[__i__][1]);
  else
    check_masked_blur (rig, formats[__i__ - G_N_ELEMENTS (layouts)], NULL);
}
GST_END_TEST;

GST_START_TEST (test_a_mask_in_any_format_needs_no_build)
{
  g_autoptr (Rig) rig = rig_new ("pixelate=6");
  gint n_builds = 0;

  rig_set_caps (rig, "NV12", 70, 40, NULL);
  for (guint i = 0; i < N_FORMATS; i++) {
    g_autoptr (Picture) second =
        make_picture (formats[i], 1 + i % 17, 1 + i % 5, PATTERN_NOISE);

    check_regions (
        rig, &(Regions){ .second = second }, PATTERN_NOISE, i % N_LAYOUTS);
    fail_unless (i == 0 || driver.n_builds == n_builds);
    n_builds = driver.n_builds;
  }
}
GST_END_TEST;

GST_START_TEST (test_no_mask_changes_the_whole_frame)
{
  g_autoptr (Rig) rig = rig_new ("blur=15 roi-mask=true");

  rig_set_caps (rig, "NV12", 70, 40, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 1);
  set_properties (rig->filter, "roi-invert=true roi-width=20");
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 2);
}
GST_END_TEST;

GST_START_TEST (test_a_person_leaves_no_halo)
{
  g_autoptr (Rig) rig = rig_new ("blur=15 roi-mask=true roi-invert=true");
  g_autoptr (Picture) mask = make_flat (70, 40, 0);

  rig_set_caps (rig, "NV12", 70, 40, NULL);

  g_autoptr (Picture) input = picture_new (&rig->info);

  FOR_EACH_SAMPLE (input, 0, x, y) {
    AT (mask, 0, x, y) = x >= 20 && x < 50 && y >= 10 ? 255 : 0;
    AT (input, 0, x, y) = AT (mask, 0, x, y) ? 235 : 30;
  }

  g_autoptr (Picture) output = rig_filter (
      rig, make_frame (input, &(Regions){ .second = mask }, LAYOUT_DEFAULT));

  assert_within (input, output, 0, "two flat parts");
}
GST_END_TEST;

GST_START_TEST (test_a_margin_is_rounded_outward)
{
  static const struct {
    const gchar *properties;
    Box changed;
  } cases[] = {
    { "roi-type=face roi-margin=0.1", { 37, 18, 36, 15 } },
    { "roi-type=face roi-margin=2", { 0, 0, 130, 53 } },
    { "roi-x=10 roi-width=20 roi-y=60 roi-margin=0.5", { 0, 55, 40, 15 } },
  };
  const Regions face = { &(Box){ 40, 20, 30, 11 }, 1 };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) white = make_flat (131, 70, 255);

  rig_set_caps (rig, "GRAY8", 131, 70, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) input = make_flat (131, 70, 0);

    rig_configure (rig, "fill-color=0xffffffff");
    set_properties (rig->filter, cases[i].properties);

    g_autoptr (Picture) output =
        rig_filter (rig, make_frame (input, &face, LAYOUT_DEFAULT));

    picture_paste (input, white, cases[i].changed);
    assert_within (input, output, 0, cases[i].properties);
  }
}
GST_END_TEST;

/* The mask is the frame itself, so it must end up where the frame's pixels do.
 * Black borders have none. */
GST_START_TEST (test_a_mask_follows_a_conversion)
{
  static const gchar *const readers[][2] = {
    { "clfilter", "fill-color=0xffffffff roi-mask=true" },
    { "clkernel",
        "source='float4 filter (frame_t in, int2 pos) "
        "{ return read_pixel (in.second, pos); }'" },
  };
  g_autoptr (Rig) reader = rig_new_for (readers[__i__][0], readers[__i__][1]);
  g_autoptr (Rig) turner = converter_new ("");
  g_autoptr (Rig) flipper = converter_new ("video-direction=horiz crop-top=1");
  g_autoptr (Picture) input = make_picture ("GRAY8", 30, 24, PATTERN_EXTREMES);

  converter_set_caps (flipper, "GRAY8,32x20", "GRAY8,32x19");
  rig_set_caps (reader, "GRAY8", 32, 19, NULL);
  for (gint direction = 0; direction < GST_VIDEO_ORIENTATION_AUTO;
       direction++) {
    set_properties (turner->filter,
        "method=nearest-neighbour crop-left=7 crop-right=3 crop-bottom=4");
    g_object_set (turner->filter, "video-direction", direction, NULL);
    converter_set_caps (
        turner, "GRAY8,30x24", "GRAY8,32x20,pixel-aspect-ratio=1/1");

    GstBuffer *buffer = gst_harness_push_and_pull (turner->harness,
        make_frame (input, &(Regions){ .second = input }, LAYOUT_DEFAULT));

    buffer = gst_buffer_make_writable (
        gst_harness_push_and_pull (flipper->harness, buffer));

    g_autoptr (Picture) expected = picture_read (&reader->info, buffer);

    gst_buffer_memset (buffer, 0, 0, gst_buffer_get_size (buffer));

    g_autoptr (Picture) output = rig_filter (reader, buffer);

    assert_within (expected, output, 0, "a turned mask");
  }
}
GST_END_TEST;

GST_START_TEST (test_a_second_picture_is_uploaded_once)
{
  g_autoptr (Picture) mask = make_flat (64, 7, 255);
  g_autoptr (Rig) early =
      rig_new ("fill-color=0x80ffffff roi-mask=true queue-depth=1");
  g_autoptr (Rig) late =
      rig_new ("fill-color=0x80ffffff roi-mask=true queue-depth=1");

  rig_set_caps (early, "GRAY8", 64, 48, NULL);
  rig_set_caps (late, "GRAY8", 64, 48, NULL);

  g_autoptr (Picture) input = make_flat (64, 48, 0);
  g_autoptr (Picture) expected = make_flat (64, 48, 192);
  g_autoptr (GstBuffer) frame =
      make_frame (input, &(Regions){ .second = mask }, LAYOUT_DEFAULT);
  g_autoptr (GstBuffer) earlier =
      make_frame (input, &(Regions){ .second = mask }, LAYOUT_DEFAULT);
  gint n_writes[4];

  for (guint i = 0; i < G_N_ELEMENTS (n_writes); i++) {
    gint before = driver.n_writes;
    g_autoptr (Picture) output = rig_filter (late,
        gst_harness_push_and_pull (
            early->harness, gst_buffer_ref (i < 2 ? earlier : frame)));

    assert_within (expected, output, 1, "filled twice");
    n_writes[i] = driver.n_writes - before;
  }
  fail_unless_equals_int (
      n_writes[2], n_writes[1] + driver_has_transfer ("copy"));
  fail_unless_equals_int (n_writes[3], n_writes[1]);
}
GST_END_TEST;

GST_START_TEST (test_a_short_second_picture_is_an_error)
{
  g_autoptr (Rig) rig = rig_new ("pixelate=6 roi-mask=true queue-depth=1");

  rig_set_caps (rig, "NV12", 64, 48, NULL);

  g_autoptr (Combiner) combiner = combiner_new (&rig->info);

  gst_harness_set_src_caps_str (combiner->second,
      "video/x-raw,format=GRAY8,width=16,height=16,framerate=0/1");
  gst_harness_push (combiner->second, gst_buffer_new_and_alloc (255));
  fail_unless_equals_int (
      gst_harness_push (rig->harness,
          gst_harness_push_and_pull (
              combiner->main->harness, make_numbered (&rig->info, 0))),
      GST_FLOW_ERROR);
  assert_one_message (
      rig->bus, GST_MESSAGE_ERROR, "second picture: A buffer of 255");
  fail_unless_equals_int (gst_harness_buffers_received (rig->harness), 0);
}
GST_END_TEST;

/* Beyond 16 costly ones, the feather is measured from the pixels that they
 * cover. That is exact for rectangles, and within a pixel for ellipses. */
GST_START_TEST (test_the_feather_of_many_boxes)
{
  static const gdouble feathers[] = { 9, 40.5, 200 };
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);
  g_autoptr (Rig) rig = rig_new ("pixelate=6");
  Box many[300];

  for (guint i = 0; i < G_N_ELEMENTS (many); i++)
    many[i] = (Box){ g_rand_int_range (random, -60, 40),
      g_rand_int_range (random, -40, 20), g_rand_int_range (random, 1, 90),
      g_rand_int_range (random, 1, 60) };
  many[0] = (Box){ 240, 100, 3, 2 };
  rig_set_caps (rig, layouts[__i__][0], 251, 110, layouts[__i__][1]);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (feathers); i++)
    check_regions (rig,
        &(Regions){ many, G_N_ELEMENTS (many), FALSE, i % 2, feathers[i / 2] },
        PATTERN_NOISE, i % N_LAYOUTS);
}
GST_END_TEST;

GST_START_TEST (test_many_ellipses_hide_what_each_does)
{
  g_autoptr (Rig) rig = rig_new (
      "fill-color=0xffffffff roi-type=face roi-shape=ellipse roi-feather=10");
  g_autoptr (Picture) black = make_flat (131, 70, 0);
  Box many[200];
  const Regions regions = { many, G_N_ELEMENTS (many), TRUE, FALSE, 10 };

  for (gint i = 0; i < (gint) G_N_ELEMENTS (many); i++)
    many[i] = (Box){ 30 + i % 7, 10 + i % 5, 50 + i % 3, 40 - i % 11 };
  rig_set_caps (rig, "GRAY8", 131, 70, NULL);

  g_autoptr (Picture) shares = reference_mask (&rig->info, &regions);
  g_autoptr (Picture) output =
      rig_filter (rig, make_frame (black, &regions, LAYOUT_DEFAULT));

  FOR_EACH_SAMPLE (output, 0, x, y) {
    gdouble share = AT (shares, 0, x, y), found = AT (output, 0, x, y) / 255;

    fail_unless (share == 1 ? found == 1 : fabs (found - share) <= 1 / 10.0,
        "%g for %g at %d,%d", found, share, x, y);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_large_mask)
{
  static const gchar *const mask_formats[] = { "GRAY8", "RGB", "A420" };
  g_autoptr (Rig) rig = rig_new ("pixelate=6");
  g_autoptr (Picture) second =
      make_picture (mask_formats[__i__], 2300, 2300, PATTERN_BLOCKS);

  rig_set_caps (rig, "NV12", 70, 40, NULL);
  check_regions (rig, &(Regions){ boxes, 2, FALSE, __i__ == 1, 3, second },
      PATTERN_NOISE, LAYOUT_DEFAULT);
}
GST_END_TEST;

/* A mask's two pixels are each a grey and an alpha. */
GST_START_TEST (test_a_mask_with_alpha_is_read_by_what_it_has_shown)
{
  static const struct {
    gboolean is_inverted;
    gint grey[2], alpha[2], white[2];
  } streams[][3] = {
    { { TRUE, { 0, 0 }, { 255, 255 }, { 255, 255 } },
        { FALSE, { 0, 0 }, { 255, 255 }, { 255, 255 } },
        { TRUE, { 255, 255 }, { 255, 255 }, { 0, 0 } } },
    { { FALSE, { 0, 255 }, { 255, 255 }, { 0, 255 } },
        { FALSE, { 0, 0 }, { 255, 255 }, { 0, 0 } },
        { FALSE, { 0, 255 }, { 255, 0 }, { 255, 0 } } },
    { { TRUE, { 0, 0 }, { 0, 255 }, { 255, 0 } },
        { TRUE, { 0, 0 }, { 255, 255 }, { 0, 0 } },
        { FALSE, { 0, 255 }, { 255, 255 }, { 255, 255 } } },
  };
  g_autoptr (Rig) rig = rig_new ("fill-color=0xffffffff roi-mask=true");
  g_autoptr (Picture) black = make_flat (2, 1, 0);
  g_autoptr (Picture) mask = make_picture ("RGBA", 2, 1, PATTERN_NOISE);

  rig_set_caps (rig, "GRAY8", 2, 1, NULL);

  g_autoptr (Combiner) combiner = combiner_new (&rig->info);

  for (guint n = 0; n < G_N_ELEMENTS (*streams); n++) {
    GstBuffer *frame = picture_to_buffer (black, LAYOUT_DEFAULT);

    for (gint i = 0; i < 8; i++)
      AT (mask, i / 2, i % 2, 0) =
          (i < 6 ? streams[__i__][n].grey : streams[__i__][n].alpha)[i % 2];
    GST_BUFFER_PTS (frame) = n * FRAME_DURATION;
    combiner_push_second (
        combiner, mask, LAYOUT_DEFAULT, n * FRAME_DURATION, FRAME_DURATION);
    g_object_set (
        rig->filter, "roi-invert", streams[__i__][n].is_inverted, NULL);

    g_autoptr (Picture) output = rig_filter (
        rig, gst_harness_push_and_pull (combiner->main->harness, frame));

    FOR_EACH_SAMPLE (output, 0, x, y)
      fail_unless (AT (output, 0, x, y) == streams[__i__][n].white[x],
          "frame %u, pixel %d", n, x);
  }
}
GST_END_TEST;

static Suite *
masks_suite (void)
{
  Suite *suite = suite_create ("masks");
  TCase *tcase = add_case (suite, "general");

  add_shared_loop_test (tcase, test_hard_shapes, G_N_ELEMENTS (layouts), 0);
  add_shared_loop_test (tcase, test_feather, G_N_ELEMENTS (layouts), 0);
  add_shared_loop_test (tcase, test_masked_blur,
      G_N_ELEMENTS (layouts) + (is_full_run () ? N_FORMATS : 0), 0);
  tcase_add_test (tcase, test_a_mask_in_any_format_needs_no_build);
  tcase_add_test (tcase, test_no_mask_changes_the_whole_frame);
  tcase_add_test (tcase, test_a_person_leaves_no_halo);
  tcase_add_test (tcase, test_a_margin_is_rounded_outward);
  tcase_add_loop_test (tcase, test_a_mask_follows_a_conversion, 0, 2);
  tcase_add_test (tcase, test_a_second_picture_is_uploaded_once);
  tcase_add_test (tcase, test_a_short_second_picture_is_an_error);
  add_shared_loop_test (
      tcase, test_the_feather_of_many_boxes, G_N_ELEMENTS (layouts), 0);
  tcase_add_test (tcase, test_many_ellipses_hide_what_each_does);
  tcase_add_loop_test (tcase, test_a_large_mask, 0, 3);
  tcase_add_loop_test (
      tcase, test_a_mask_with_alpha_is_read_by_what_it_has_shown, 0, 3);
  return suite;
}

GST_CHECK_MAIN (masks)
