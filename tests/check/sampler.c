/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every kernel on tiny frames: little enough for Oclgrind and the sanitizers.
 */

#include "reference/mask.h"
#include "support/combiner.h"
#include "support/deinterlacer.h"
#include "support/overlay.h"
#include "support/scene.h"
#include "support/warper.h"

static const gchar *const sampled_formats[] = { "I420", "YUY2", "RGB", "RGBA",
  "P010_10LE" };

static const gchar *const steps[] = {
  "contrast=1.2 gamma=1.3 hue=0.2",
  "blur=1.5",
  "blur=9",
  "contrast=1.2 sharpen=1",
  "convolution='1 2 3 4 5;0 1 9 1 0;-1 -2 0 3 1;'",
  "edges=sobel",
  "denoise=20",
  "denoise=1 denoise-method=median",
  "denoise=20 denoise-method=dct",
  "exposure=1",
  "pixelate=5",
  "deband=16",
  "fill-color=0x80e04010",
};

GST_START_TEST (test_each_kernel)
{
  static const gint sizes[][2] = { { 1, 1 }, { 37, 11 } };
  guint step = __i__ % G_N_ELEMENTS (steps),
        round = __i__ / G_N_ELEMENTS (steps);
  const gchar *format = get_built_format (
      sampled_formats[(step + round) % G_N_ELEMENTS (sampled_formats)]);
  g_autoptr (Rig) rig = rig_new (steps[step]);

  for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
    rig_set_caps (rig, format, sizes[s][0], sizes[s][1], NULL);
    rig_check (rig, PATTERN_NOISE, (s + round) % N_LAYOUTS, step);
  }
  rig_check (rig, PATTERN_EXTREMES, __i__ % N_LAYOUTS, step);
}
GST_END_TEST;

/* Its chroma has an alpha that is not stored. */
GST_START_TEST (test_alpha_beside_subsampled_chroma)
{
  static const gchar *const settings[] = { "blur=1.5", "blur=9",
    "convolution='1 2 3;0 9 1;-1 3 1;'" };
  g_autoptr (Rig) rig = rig_new ("");

  rig_set_caps (rig, "A420", 37, 11, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    rig_configure (rig, settings[i]);
    rig_check (rig, PATTERN_EXTREMES, i, i);
  }
}
GST_END_TEST;

GST_START_TEST (test_each_kind_of_conversion)
{
  static const gchar *const cases[][3] = {
    { "crop-left=3", "NV12,37x11", "BGRA,68x11" },
    { "video-direction=90r", "RGBA,37x11", "A420,5x9" },
    { "method=lanczos", "YUY2,37x12,interlace-mode=interleaved", "v210,23x20" },
    { "tone-curve=bt2390", "P010_10LE,37x11,colorimetry=bt2100-pq",
        "NV12,20x7" },
    { "", "NV12,70x6", "BGRA" },
    { "method=bilinear", "NV12,37x11", "BGRA,21x7" },
    { "", "NV12,1200x4", "BGRA,3x2" },
  };
  g_autoptr (Rig) rig = converter_new (cases[__i__][0]);

  converter_set_caps (rig, cases[__i__][1], cases[__i__][2]);
  converter_check (rig, PATTERN_SCENE, __i__, NULL);
}
GST_END_TEST;

GST_START_TEST (test_overlays)
{
  static const gchar *const cases[] = { "NV12,37x10,interlace-mode=interleaved",
    "A420,37x11" };
  const GstVideoRectangle place = { 21, 3, 20, 9 };
  g_autoptr (Rig) rig = converter_new ("");
  g_autoptr (Picture) pixels =
      overlay_pixels_new (GST_VIDEO_FORMAT_BGRA, 9, 14, PATTERN_NOISE);
  g_autoptr (GstVideoOverlayComposition) composition =
      composition_new (pixels, place, 1);

  converter_set_caps (rig, cases[__i__], "");
  overlay_check (rig, composition, &(Overlay){ pixels, place, 1 }, 0);
}
GST_END_TEST;

GST_START_TEST (test_deinterlacing)
{
  static const gchar *const cases[][2] = { { "I420",
                                               "interlace-mode=interleaved" },
    { "RGB16", "interlace-mode=alternate" } };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "method=bwdif");

  rig_set_caps (rig, cases[__i__][0], 37, 11, cases[__i__][1]);
  deinterlacer_check (rig, PATTERN_NOISE, __i__);
  rig_set_caps (rig, cases[__i__][0], 1, 1, cases[__i__][1]);
  deinterlacer_check (rig, PATTERN_NOISE, __i__);
}
GST_END_TEST;

/* Large enough for cells of each kind. */
GST_START_TEST (test_warping)
{
  g_autoptr (Rig) rig = rig_new_for ("clwarp", "");

  converter_set_caps (rig, "NV12,71x43", ",99x50");
  warper_check (
      rig, "rotation=3 zoom=1.3 shift-x=9", PATTERN_SCENE, LAYOUT_UNALIGNED);
  converter_set_caps (rig, "NV12,41x23", ",19x9");
  warper_check (rig, "lens=equirectangular pan=170 tilt=30", PATTERN_SCENE,
      LAYOUT_BOTTOM_UP);
}
GST_END_TEST;

GST_START_TEST (test_stabilizing)
{
  g_autoptr (Rig) rig = rig_new_for ("clwarp", "stabilize=true");
  g_autoptr (GPtrArray) outputs = pictures_new ();

  converter_set_caps (rig, "NV12,97x65", ",16x8");
  for (gint left = 0; left <= 3; left += 3) {
    g_autoptr (Picture) input = picture_new (&rig->info);

    FOR_EACH_SAMPLE (input, 0, x, y)
      AT (input, 0, x, y) = (gint) (255 * draw_ground (x + left, y, 0));
    g_ptr_array_add (outputs,
        converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT)));
  }
  assert_within (outputs->pdata[0], outputs->pdata[1], 2, "a shaken frame");
}
GST_END_TEST;

GST_START_TEST (test_film)
{
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  g_autoptr (GPtrArray) truth = pictures_new ();

  /* One that is smaller than a tile stands still. */
  rig_set_caps (rig, "GRAY8", __i__ ? 3 : 41, __i__ ? 5 : 36,
      "interlace-mode=interleaved");
  add_film (truth, &rig->info, 0, __i__ ? "19" : "32", 10);

  g_autoptr (GPtrArray) outputs =
      deinterlacer_run (rig, truth, 0, LAYOUT_DEFAULT);

  for (guint n = 7; n < 9; n++)
    assert_within (truth->pdata[n], outputs->pdata[n], 0, "film");
}
GST_END_TEST;

GST_START_TEST (test_grade_of_fields)
{
  g_autoptr (Rig) rig = rig_new ("exposure=1 contrast=0.9");

  g_object_set (rig->filter, "lut", lut_make (5, 3, 0.1)->path, NULL);
  rig_set_caps (rig, "I420", 37, 6, "interlace-mode=interleaved");
  rig_check (rig, PATTERN_EXTREMES, LAYOUT_DEFAULT, 0);
}
GST_END_TEST;

GST_START_TEST (test_a_region_in_the_corner)
{
  g_autoptr (Rig) rig = rig_new ("blur=1.5 roi-x=66 roi-y=44");
  Settings settings;

  rig_set_caps (rig, get_built_format ("I420"), 75, 49, NULL);

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 0);
  g_autoptr (Picture) output =
      rig_filter (rig, picture_to_buffer (input, LAYOUT_DEFAULT));

  settings_read (&settings, rig->filter);

  g_autoptr (Picture) expected = reference_filter (input, &settings);

  picture_paste (input, expected, (GstVideoRectangle){ 66, 44, 9, 5 });
  assert_within (input, output, 1, "corner");
}
GST_END_TEST;

GST_START_TEST (test_masks)
{
  static const gchar *const cases[][3] = { { "blur=1.5", "NV12",
                                               "interlace-mode=interleaved" },
    { "blur=9", "YUY2", NULL }, { "pixelate=4", "P010_10LE", NULL } };
  g_autoptr (Rig) rig =
      rig_new ("roi-mask=true roi-shape=ellipse roi-feather=3 roi-x=25");
  g_autoptr (Picture) second = make_picture ("RGB", 5, 3, PATTERN_NOISE);
  const Regions regions = { &(GstVideoRectangle){ 25, 0, 12, 10 }, 1, TRUE,
    FALSE, 3, second };
  Settings settings;

  set_properties (rig->filter, cases[__i__][0]);
  rig_set_caps (rig, cases[__i__][1], 37, 10, cases[__i__][2]);

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 0);
  g_autoptr (Picture) mask = reference_mask (&rig->info, &regions);
  g_autoptr (Picture) output = rig_filter (rig,
      attach_second (&rig->info, picture_to_buffer (input, LAYOUT_DEFAULT),
          second, LAYOUT_DEFAULT));

  settings_read (&settings, rig->filter);
  settings.mask = mask;

  g_autoptr (Picture) filtered = reference_filter (input, &settings);
  g_autoptr (Picture) expected = reference_blend (input, filtered, mask);

  assert_within (expected, output, 1.5, cases[__i__][0]);
}
GST_END_TEST;

/* A mask with alpha, and enough boxes to be feathered as one shape. */
GST_START_TEST (test_many_boxes_and_a_mask_with_alpha)
{
  g_autoptr (Rig) rig = rig_new (
      "fill-color=0xffffffff roi-mask=true roi-type=face roi-feather=3");
  g_autoptr (Picture) second = make_picture ("RGBA", 5, 3, PATTERN_NOISE);
  g_autoptr (Picture) black = make_flat (37, 10, 0);
  g_autoptr (Picture) white = make_flat (37, 10, 255);
  GstBuffer *frame = picture_to_buffer (black, LAYOUT_DEFAULT);
  GstVideoRectangle boxes[40];

  for (gint i = 0; i < (gint) G_N_ELEMENTS (boxes); i++) {
    boxes[i] = (GstVideoRectangle){ i % 3 * 14 - 2, i % 2 * 9 - 4, 9, 6 };
    gst_buffer_add_video_region_of_interest_meta (
        frame, "face", boxes[i].x, boxes[i].y, boxes[i].w, boxes[i].h);
  }
  rig_set_caps (rig, "GRAY8", 37, 10, NULL);

  g_autoptr (Picture) mask = reference_mask (&rig->info,
      &(Regions){ boxes, G_N_ELEMENTS (boxes), FALSE, FALSE, 3, second });
  g_autoptr (Picture) expected = reference_blend (black, white, mask);
  g_autoptr (Picture) output = rig_filter (
      rig, attach_second (&rig->info, frame, second, LAYOUT_DEFAULT));

  assert_within (expected, output, 1, "many boxes");
}
GST_END_TEST;

GST_START_TEST (test_a_second_and_a_previous_picture)
{
  g_autoptr (Rig) rig = rig_new_for ("clkernel",
      "source='float4 filter (frame_t in, int2 pos) { return read_pixel "
      "(in.previous, pos) * "
      "(1.0f - sample_pixel (in.second, convert_float2 (pos))); }'");
  g_autoptr (Picture) black = make_flat (3, 3, 0);

  rig_set_caps (rig, "I420", 37, 6, "interlace-mode=interleaved");
  for (guint number = 0; number < 3; number++) {
    GstBuffer *frame = make_numbered (&rig->info, number);
    g_autoptr (Picture) expected =
        picture_new_pattern (&rig->info, PATTERN_NOISE, MAX (number, 1) - 1);
    g_autoptr (Picture) output = rig_filter (rig,
        number ? attach_second (&rig->info, frame, black, LAYOUT_DEFAULT)
               : frame);

    assert_within (expected, output, 0, "the previous frame");
  }
}
GST_END_TEST;

/* A frame is more like the one before it with history than after a flush. */
GST_START_TEST (test_a_camera)
{
  static const gchar *const cases[][3] = { { "bilateral", "I420", NULL },
    { "dct", "YUY2", "interlace-mode=interleaved" } };
  g_autoptr (Rig) rig =
      rig_new ("auto-denoise=true auto-exposure=true auto-meter=face "
               "auto-white-balance=true denoise-temporal=1");
  g_autoptr (GPtrArray) outputs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);

  gst_util_set_object_arg (
      G_OBJECT (rig->filter), "denoise-method", cases[__i__][0]);
  rig_set_caps (rig, cases[__i__][1], 37, __i__ ? 50 : 26, cases[__i__][2]);

  g_autoptr (Picture) clean = scene_new (&rig->info, 0, 0, 0);

  for (guint number = 0; number < 3; number++) {
    g_autoptr (Picture) noisy = scene_add_noise (clean, 8, number);
    GstBuffer *buffer = picture_to_buffer (noisy, LAYOUT_DEFAULT);

    gst_buffer_add_video_region_of_interest_meta (
        buffer, "face", 30, 9, 50, 50);
    if (number == 2)
      rig_flush (rig);
    g_ptr_array_add (outputs, rig_filter (rig, buffer));
  }
  fail_unless (picture_compare (outputs->pdata[0], outputs->pdata[1]).psnr >
      picture_compare (outputs->pdata[0], outputs->pdata[2]).psnr + 2);
}
GST_END_TEST;

/* Several tiles across, and more filter rows than local memory holds at once.
 */
GST_START_TEST (test_largest_neighbourhoods)
{
  g_autoptr (GString) box = g_string_new ("convolution='");
  g_autoptr (Rig) rig = rig_new ("blur=8");

  rig_set_caps (rig, get_built_format ("RGBA"), 70, 9, NULL);
  rig_check (rig, PATTERN_BLOCKS, LAYOUT_DEFAULT, 1);

  for (gint i = 1; i <= 31 * 15; i++)
    g_string_append (box, i % 31 ? "1 " : "2;");
  rig_configure (rig, g_string_append_c (box, '\'')->str);
  rig_check (rig, PATTERN_BLOCKS, LAYOUT_DEFAULT, 2);
}
GST_END_TEST;

/* Several strips, tiles and bands, the last of each cut short. */
GST_START_TEST (test_bands_of_rows)
{
  g_autoptr (Rig) rig = rig_new ("blur=1");

  rig_set_caps (rig, get_built_format ("BGRA"), 201, 35, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 3);
}
GST_END_TEST;

static Suite *
sampler_suite (void)
{
  Suite *suite = suite_create ("sampler");
  TCase *tcase = add_case (suite, "general");

  /* Each round gives the steps other formats. */
  tcase_add_loop_test (tcase, test_each_kernel, 0,
      G_N_ELEMENTS (steps) *
          (is_full_run () ? G_N_ELEMENTS (sampled_formats) : 1));
  tcase_add_test (tcase, test_alpha_beside_subsampled_chroma);
  tcase_add_loop_test (tcase, test_each_kind_of_conversion, 0, 7);
  tcase_add_loop_test (tcase, test_overlays, 0, 2);
  tcase_add_loop_test (tcase, test_deinterlacing, 0, 2);
  tcase_add_test (tcase, test_warping);
  tcase_add_test (tcase, test_stabilizing);
  tcase_add_loop_test (tcase, test_film, 0, 2);
  tcase_add_test (tcase, test_grade_of_fields);
  tcase_add_test (tcase, test_a_region_in_the_corner);
  tcase_add_loop_test (tcase, test_masks, 0, 3);
  tcase_add_test (tcase, test_many_boxes_and_a_mask_with_alpha);
  tcase_add_test (tcase, test_a_second_and_a_previous_picture);
  tcase_add_loop_test (tcase, test_a_camera, 0, 2);
  tcase_add_test (tcase, test_largest_neighbourhoods);
  tcase_add_test (tcase, test_bands_of_rows);
  return suite;
}

GST_CHECK_MAIN (sampler)
