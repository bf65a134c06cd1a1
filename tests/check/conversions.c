/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clconvertscale's pixels. A pair of formats takes a program, so each test
 * gets all that it can from its pair. */

#include <math.h>

#include "support/converter.h"

#define N_METHODS 10
#define PQ "colorimetry=bt2100-pq"
#define LINEAR "colorimetry=(string)1:1:1:1"
#define SQUARE "pixel-aspect-ratio=1/1"

static void set_caps (Rig *rig, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* The two sides are split by a space. */
static void
set_caps (Rig *rig, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_auto (GStrv) sides = g_strsplit (text, " ", 2);

  converter_set_caps (rig, sides[0], sides[1]);
}

/* So that the tests and the plugin cannot share a wrong idea of a format. */
GST_START_TEST (test_the_tests_store_samples_as_gstreamer_does)
{
  for (guint i = 0; i < N_FORMATS; i++) {
    GstVideoFrame frame;
    GstVideoInfo info;
    guint16 line[4 * 12];

    gst_video_info_set_format (
        &info, gst_video_format_from_string (formats[i]), 12, 1);

    g_autoptr (Picture) picture = picture_new_pattern (&info, PATTERN_NOISE, i);
    g_autoptr (GstBuffer) buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);
    guint bits = gst_video_format_get_info (info.finfo->unpack_format)->bits;

    fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_READ));
    info.finfo->unpack_func (info.finfo, GST_VIDEO_PACK_FLAG_NONE, line,
        frame.data, frame.info.stride, 0, 0, 12);
    gst_video_frame_unmap (&frame);
    for (gint c = 0; c < picture->n_components; c++) {
      FOR_EACH_SAMPLE (picture, c, x, y) {
        gint index = 4 * (x << info.finfo->w_sub[c]) + (c + 1) % 4;
        guint unpacked = bits == 8 ? ((guint8 *) line)[index] : line[index];

        fail_unless (
            unpacked >> (bits - info.finfo->depth[c]) == AT (picture, c, x, y),
            "%s, component %d", formats[i], c);
      }
    }
  }
}
GST_END_TEST;

/* Each format is read once and written once, and a full run has other pairs. */
GST_START_TEST (test_a_pair_of_formats)
{
  static const gchar *const sizes[][2] = { { "67x35", "67x35" },
    { "67x35", "41x50" }, { "30x22", "60x44" }, { "1x1", "7x3" },
    { "13x9", "1x1" } };
  guint to = 7 * __i__ + 11 + 18 * (__i__ / N_FORMATS);
  g_autoptr (Rig) rig = converter_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_object_set (rig->filter, "method", (__i__ + i) % N_METHODS, NULL);
    set_caps (rig, "%s,%s %s,%s", formats[__i__ % N_FORMATS], sizes[i][0],
        formats[to % N_FORMATS], sizes[i][1]);
    converter_check (
        rig, i % 2 ? PATTERN_EXTREMES : PATTERN_NOISE, __i__ + i, NULL);
  }
}
GST_END_TEST;

/* Straight, mixed, and mixed with chroma reduced; then the same with alpha. */
static const gchar *const pairs[][2] = { { "NV12", "NV12" }, { "NV12", "BGRA" },
  { "BGRx", "I420" }, { "A420", "A420" }, { "RGBA", "A420" },
  { "YUY2", "v210" } };

/* The shapes have little code in common, so two shares each get every pair. */
#define FROM pairs[__i__ / 2][0]
#define TO pairs[__i__ / 2][1]

static void
check_methods_and_ratios (Rig *rig, gint __i__)
{
  static const gchar *const sizes[][2] = { { "64x48", "32x24" },
    { "65x49", "97x31" }, { "400x200", "4x2" }, { "3x2", "300x200" },
    { "500x3", "5x300" }, { "33x140", "34x139" }, { "4000x6", "9x5" },
    { "181x101", "133x74" } };

  for (gint method = 0; method < N_METHODS; method++) {
    g_object_set (rig->filter, "method", method, NULL);
    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
      set_caps (rig, "%s,%s %s,%s", FROM, sizes[i][0], TO, sizes[i][1]);
      converter_check (rig, (method + i) % N_PATTERNS, method + i, NULL);
    }
  }
}

static void
check_sites_and_ranges (Rig *rig, gint __i__)
{
  static const gchar *const sites[] = { "jpeg", "mpeg2", "cosited" };

  for (guint i = 0; i < 9; i++) {
    set_caps (rig, "%s,46x30,chroma-site=%s%s %s,%s,chroma-site=%s", FROM,
        sites[i / 3],
        i % 2 && FROM[0] != 'R' && FROM[0] != 'B' ? ",colorimetry=1:4:5:4" : "",
        TO, i % 4 ? "46x30" : "31x37", sites[i % 3]);
    converter_check (rig, PATTERN_NOISE, i, NULL);
  }
  /* These imply mpeg2. */
  set_caps (rig, "%s,6x578 %s,8x300", FROM, TO);
  converter_check (rig, PATTERN_NOISE, 0, NULL);
}

static void
check_directions_and_crops (Rig *rig, gint __i__)
{
  for (gint direction = 0; direction < 8; direction++) {
    for (gint i = 0; i < 3; i++) {
      g_object_set (rig->filter, "video-direction", direction, "method",
          (direction + 2 * i) % N_METHODS, "crop-left", i * 3, "crop-right", i,
          "crop-top", i * 5, "crop-bottom", 2 * i, NULL);
      set_caps (rig, "%s,53x38,chroma-site=mpeg2 %s,%s", FROM, TO,
          i < 2 ? "" : "30x41");
      converter_check (rig, PATTERN_NOISE, direction + i, NULL);
    }
  }
  rig_configure (rig, "dither=none video-direction=identity");
}

static void
check_borders (Rig *rig, gint __i__)
{
  static const GstVideoRectangle beside = { 14, 0, 32, 24 },
                                 above = { 0, 12, 32, 24 },
                                 between_fields = { 0, 8, 32, 24 };

  set_properties (rig->filter, "border-color=0x80ff4010");
  set_caps (rig, "%s,64x48 %s,61x24," SQUARE, FROM, TO);
  converter_check (rig, PATTERN_NOISE, 1, &beside);
  set_caps (rig, "%s,64x48 %s,32x49," SQUARE, FROM, TO);
  converter_check (rig, PATTERN_NOISE, 2, &above);
  set_caps (
      rig, "%s,64x48,interlace-mode=interleaved %s,32x40," SQUARE, FROM, TO);
  converter_check (rig, PATTERN_NOISE, 3, &between_fields);
  set_properties (rig->filter, "add-borders=false");
  converter_check (rig, PATTERN_NOISE, 4, NULL);
}

static void
check_fields (Rig *rig, gint __i__)
{
  static const gchar *const sizes[][2] = { { "20x48", "21x48" },
    { "20x48", "20x76" }, { "20x96", "12x40" }, { "9x2", "9x6" },
    { "9x7", "9x2" }, { "9x22", "9x22" }, { "9x23", "9x22" } };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    const gchar *mode = i % 2 ? "alternate" : "interleaved";

    g_object_set (rig->filter, "method", i % N_METHODS, "crop-top",
        i / 2 % 5 == 1, "video-direction",
        i / 2 % 3 == 2 ? GST_VIDEO_ORIENTATION_180 : 0, NULL);
    set_caps (rig, "%s,%s,interlace-mode=%s %s,%s,interlace-mode=%s", FROM,
        sizes[i / 2][0], mode, TO, sizes[i / 2][1], mode);
    converter_check (rig, PATTERN_NOISE, i, NULL);
    converter_check (rig, PATTERN_NOISE, i + 1, NULL);
  }
}

GST_START_TEST (test_geometry)
{
  g_autoptr (Rig) rig = converter_new ("");

  check_methods_and_ratios (rig, __i__);
  check_sites_and_ranges (rig, __i__);
  check_directions_and_crops (rig, __i__);
  check_borders (rig, __i__);
  check_fields (rig, __i__);
}
GST_END_TEST;

/* Each layout of chroma that doubles, to each place of alpha in a word; then
 * pairs that a CPU takes the general way. */
static const gchar *const unscaled_pairs[][2] = { { "NV12", "BGRA" },
  { "I420", "xRGB" }, { "UYVY", "RGBx" }, { "P010_10LE", "RGB" },
  { "Y41B", "YUY2" }, { "A420", "RGBA64_LE" } };

/* A picture that keeps its size has shorter ways, if it is wide enough. Each
 * setting here is just within their reach, or just beyond it. */
GST_START_TEST (test_unscaled_pictures)
{
  static const gchar *const cases[][3] = {
    { "", "136x38,chroma-site=mpeg2", "" },
    { "", "64x4,chroma-site=jpeg,colorimetry=1:4:5:4", "" },
    { "", "134x7,chroma-site=cosited,colorimetry=bt709", "" },
    { "", "132x12,interlace-mode=interleaved", "" },
    { "", "132x12,interlace-mode=alternate", ",interlace-mode=alternate" },
    { "video-direction=vert", "132x10", "" },
    { "video-direction=identity crop-right=2 crop-bottom=1", "132x10", "" },
    { "crop-left=4 crop-top=3", "132x10", "" },
    { "crop-left=3 crop-right=1", "132x10", "" },
    { "crop-left=0 method=nearest-neighbour", "133x10", "" },
  };
  g_autoptr (Rig) rig = converter_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    set_properties (rig->filter, cases[i][0]);
    set_caps (rig, "%s,%s %s,%s", unscaled_pairs[__i__ / 2][0], cases[i][1],
        unscaled_pairs[__i__ / 2][1], cases[i][2]);
    for (guint layout = 0; layout < N_LAYOUTS; layout++)
      converter_check (
          rig, layout % 2 ? PATTERN_EXTREMES : PATTERN_NOISE, layout, NULL);
  }
}
GST_END_TEST;

/* The ways take turns in one work buffer, and need no build. */
GST_START_TEST (test_a_zoom_through_the_original_size)
{
  g_autoptr (Rig) rig = converter_new ("add-borders=false");

  set_caps (rig, "NV12,256x12 BGRA,128x12");
  converter_check (rig, PATTERN_NOISE, 0, NULL);

  guint64 compiles = get_stat (rig->filter, "compiles");

  for (gint i = 0; i < 12; i++) {
    g_object_set (rig->filter, "crop-right", i % 2 ? 20 * i : 128, NULL);
    converter_check (rig, PATTERN_NOISE, N_LAYOUTS * i, NULL);
  }
  fail_unless_equals_uint64 (get_stat (rig->filter, "compiles"), compiles);
}
GST_END_TEST;

static const gchar *const lights[][2] = {
  { "P010_10LE,80x60," PQ, "NV12,54x40" },
  { "I420_10LE,80x60,colorimetry=bt2100-hlg", "BGRx" },
  { "NV12,80x60,colorimetry=bt2020", "NV12,,colorimetry=bt709" },
  { "P010_10LE,80x60," PQ, "P010_10LE,,colorimetry=bt2020-10" },
  { "NV12,80x60,colorimetry=bt709", "NV12,,colorimetry=bt2020" },
  { "NV12,80x60,colorimetry=bt601", "NV12,,colorimetry=bt709" },
  { "RGBA64_LE,80x60," LINEAR, "NV12,,colorimetry=bt709" },
  { "BGRx,80x60,colorimetry=sRGB", "RGBA64_LE,," LINEAR },
  { "NV12,80x60,colorimetry=(string)2:3:9:1", "BGRx,,colorimetry=sRGB" },
  { "NV12,80x60,colorimetry=bt709", "NV12,,colorimetry=(string)2:3:10:1" },
};

GST_START_TEST (test_light)
{
  static const gchar *const settings[] = { "", "source-peak=4000 sdr-white=100",
    "source-peak=300 sdr-white=300", "tone-curve=bt2390", "source-peak=310",
    "source-peak=10000 sdr-white=50", "source-peak=0 sdr-white=203",
    "tone-curve=clip" };
  g_autoptr (Rig) rig = converter_new ("");
  guint64 compiles = 0;

  converter_set_caps (rig, lights[__i__][0], lights[__i__][1]);
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    set_properties (rig->filter, settings[i]);
    converter_check (rig, PATTERN_SCENE, i, NULL);
    converter_check (rig, PATTERN_NOISE, i, NULL);
    if (i == 0)
      compiles = get_stat (rig->filter, "compiles");
  }
  fail_unless_equals_uint64 (get_stat (rig->filter, "compiles"), compiles);
}
GST_END_TEST;

#define DISPLAY(nits)                                                       \
  ",mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:" \
  "16450:" nits "0000:50"

GST_START_TEST (test_where_the_peak_comes_from)
{
  static const struct {
    const gchar *fields, *properties;
    gdouble peak;
  } cases[] = {
    { DISPLAY ("4000") ",content-light-level=(string)600:100", "", 600 },
    { DISPLAY ("4000") ",content-light-level=(string)200:100", "", 4000 },
    { DISPLAY ("100"), "", 1000 },
    { DISPLAY ("4000"), "source-peak=500", 500 },
    { DISPLAY ("4000"), "source-peak=100", 4000 },
  };
  g_autoptr (Rig) rig = converter_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    set_properties (rig->filter, cases[i].properties);
    set_caps (rig, "%s%s %s", lights[0][0], cases[i].fields, lights[0][1]);

    g_autoptr (Picture) input =
        picture_new_pattern (&rig->info, PATTERN_NOISE, i);
    g_autoptr (Picture) output =
        converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));
    Conversion conversion = converter_read (rig);

    conversion.tone.peak = cases[i].peak;
    assert_converted (input, &conversion, output, rig->description);
  }
}
GST_END_TEST;

GST_START_TEST (test_flipped_fields_stay_sharp)
{
  g_autoptr (Rig) rig = converter_new ("video-direction=vert");

  converter_set_caps (rig, "NV12,8x12,interlace-mode=interleaved", "");

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 0);
  g_autoptr (Picture) output =
      converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));

  FOR_EACH_SAMPLE (output, 0, x, y)
    fail_unless (AT (output, 0, x, y) == AT (input, 0, x, ABS (10 - y)));
}
GST_END_TEST;

GST_START_TEST (test_chroma_of_four_pixels_is_reduced_at_its_site)
{
  g_autoptr (Rig) rig = converter_new ("");

  for (guint i = 0; i < 4; i++) {
    set_caps (
        rig, "RGB,%ux5 Y41B,,chroma-site=%s", 69 + i, i % 2 ? "jpeg" : "mpeg2");
    converter_check (rig, PATTERN_NOISE, i, NULL);
  }
}
GST_END_TEST;

/* A code of 0 is reserved in SDI. */
GST_START_TEST (test_a_row_of_v210_ends_in_black)
{
  g_autoptr (Rig) rig = converter_new ("");
  guint32 words[2];

  converter_set_caps (rig, "YUY2,8x2", "v210");

  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, make_numbered (&rig->info, 0));

  gst_buffer_extract (output, 24, words, sizeof (words));
  fail_unless_equals_int (words[0], 512 | 64 << 10 | 512 << 20);
  fail_unless_equals_int (words[1], 64 | 512 << 10 | 64 << 20);
}
GST_END_TEST;

/* Returns the worst error of any 8x8 mean, on a slow ramp. */
static gdouble
measure_banding (Rig *rig)
{
  g_autoptr (Picture) input = picture_new (&rig->info);
  gdouble worst = 0;

  FOR_EACH_SAMPLE (input, 0, x, y)
    AT (input, 0, x, y) = 257 * 100 + 4 * x;

  g_autoptr (Picture) output =
      converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));

  for (gint left = 0; left < output->width[0]; left += 8) {
    gdouble sum = 0;

    for (gint i = 0; i < 64; i++) {
      gdouble error = AT (output, 0, left + i % 8, i / 8) -
          AT (input, 0, left + i % 8, i / 8) / 257;

      fail_unless (fabs (error) < 1);
      sum += error;
    }
    worst = MAX (worst, fabs (sum / 64));
  }
  return worst;
}

GST_START_TEST (test_dither_keeps_the_local_mean)
{
  g_autoptr (Rig) rig = converter_new ("");

  converter_set_caps (rig, "GRAY16_LE,256x8", "GRAY8");
  fail_unless (measure_banding (rig) > 0.4);
  set_properties (rig->filter, "dither=auto");
  fail_unless (measure_banding (rig) < 0.05);
}
GST_END_TEST;

static Suite *
conversions_suite (void)
{
  Suite *suite = suite_create ("conversions");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_the_tests_store_samples_as_gstreamer_does);
  add_shared_loop_test (
      tcase, test_a_pair_of_formats, N_FORMATS * (is_full_run () ? 2 : 1), 0);
  add_shared_loop_test (tcase, test_geometry, 2 * G_N_ELEMENTS (pairs), 0);
  add_shared_loop_test (
      tcase, test_unscaled_pictures, 2 * G_N_ELEMENTS (unscaled_pairs), 0);
  tcase_add_test (tcase, test_a_zoom_through_the_original_size);
  add_shared_loop_test (tcase, test_light, G_N_ELEMENTS (lights), 0);
  add_shared_loop_test (tcase, test_where_the_peak_comes_from, 1, 0);
  add_shared_loop_test (tcase, test_flipped_fields_stay_sharp, 1, 0);
  tcase_add_test (tcase, test_chroma_of_four_pixels_is_reduced_at_its_site);
  tcase_add_test (tcase, test_a_row_of_v210_ends_in_black);
  add_shared_loop_test (tcase, test_dither_keeps_the_local_mean, 1, 1);
  return suite;
}

GST_CHECK_MAIN (conversions)
