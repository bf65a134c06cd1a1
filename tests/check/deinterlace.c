/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cldeinterlace's pictures: interpolation against the reference, and film
 * against the truth. fields.c tests which frames it makes. */

#include "support/deinterlacer.h"
#include "support/scene.h"

#define INTERLEAVED "interlace-mode=interleaved"
#define WIDTH 200
#define HEIGHT 120
#define SHOT_FIELDS 45
#define SETTLING_FIELDS 20

/* Formats with one kind of word share a program, so one test takes them all. */
GST_START_TEST (test_every_format)
{
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "method=bwdif");

  for (guint i = 0; i < N_FORMATS; i++) {
    rig_set_caps (rig, formats[i], 75, 22, INTERLEAVED);
    deinterlacer_check (rig, i % N_PATTERNS, i);
  }
}
GST_END_TEST;

GST_START_TEST (test_sizes_and_layouts)
{
  static const gint sizes[][2] = { { 1, 1 }, { 2, 2 }, { 3, 3 }, { 31, 5 },
    { 64, 8 }, { 66, 19 }, { 333, 70 } };
  static const gchar *const cases[][2] = { { "method=bwdif", "I420" },
    { "method=bwdif", "P010_10LE" }, { "method=linear", "NV12" },
    { "method=bwdif", "YUY2" } };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", cases[__i__][0]);

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    rig_set_caps (rig, cases[__i__][1], sizes[i][0], sizes[i][1], INTERLEAVED);
    for (guint seed = 0; seed < N_LAYOUTS; seed++)
      deinterlacer_check (rig, (i + seed) % N_PATTERNS, i + seed);
  }
}
GST_END_TEST;

GST_START_TEST (test_single_fields)
{
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "method=bwdif");

  for (guint i = 0; i < 4; i++) {
    rig_set_caps (rig, i < 2 ? "I420" : "UYVY", 70, 21 + (gint) i,
        "interlace-mode=alternate");
    deinterlacer_check (rig, PATTERN_NOISE, i);
  }
}
GST_END_TEST;

static gboolean
is_exact (const GPtrArray *truth, const GPtrArray *outputs, guint n)
{
  return picture_compare (truth->pdata[n], outputs->pdata[n]).largest == 0;
}

static gboolean
is_equal_in (const GPtrArray *expected, const GPtrArray *outputs, guint n,
    GstVideoRectangle area)
{
  g_autoptr (Picture) pasted = picture_copy (outputs->pdata[n]);

  picture_paste (pasted, expected->pdata[n], area);
  return picture_compare (pasted, outputs->pdata[n]).largest == 0;
}

static GstVideoInfo
start_film (Rig *rig, const gchar *format, const gchar *fields)
{
  GstVideoInfo info;

  rig_set_caps (rig, format, WIDTH, HEIGHT, fields);
  gst_video_info_set_format (&info, rig->info.finfo->format, WIDTH, HEIGHT);
  return info;
}

/* Each shot breaks the cadence of the one before. */
GST_START_TEST (test_film_is_restored_after_each_cut)
{
  static const gchar *const cadences[] = { "2", "2", "32", "23", "2", "32" };
  static const gchar *const cases[][2] = { { "I420", INTERLEAVED },
    { "UYVY", INTERLEAVED }, { "NV12", "interlace-mode=alternate" },
    { "P010_10LE", INTERLEAVED }, { "v210", INTERLEAVED } };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  const GstVideoInfo info = start_film (rig, cases[__i__][0], cases[__i__][1]);
  g_autoptr (GPtrArray) truth = pictures_new ();

  for (guint i = 0; i < G_N_ELEMENTS (cadences); i++)
    add_film (truth, &info, i, cadences[i], SHOT_FIELDS);

  g_autoptr (GPtrArray) outputs =
      deinterlacer_run (rig, truth, __i__ % 2, LAYOUT_DEFAULT);

  /* A shot's last picture may be cut down to one field. */
  for (guint n = 0; n < truth->len; n++)
    fail_unless (n % SHOT_FIELDS < SETTLING_FIELDS ||
            n % SHOT_FIELDS == SHOT_FIELDS - 1 || is_exact (truth, outputs, n),
        "field %u of shot %u", n % SHOT_FIELDS, n / SHOT_FIELDS);
}
GST_END_TEST;

static GPtrArray *
run_method (Rig *rig, const gchar *method, const GPtrArray *truth)
{
  set_properties (rig->filter, method);
  return deinterlacer_run (rig, truth, 0, LAYOUT_DEFAULT);
}

GST_START_TEST (test_video_after_film_is_not_woven)
{
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  const GstVideoInfo info = start_film (rig, "I420", INTERLEAVED);
  g_autoptr (GPtrArray) truth = pictures_new ();

  add_film (truth, &info, 0, __i__ ? "32" : "2", 30);
  add_film (truth, &info, 1, "1", 30);

  g_autoptr (GPtrArray) outputs = run_method (rig, "method=auto", truth);
  g_autoptr (GPtrArray) bwdif = run_method (rig, "method=bwdif", truth);

  fail_unless (is_exact (truth, outputs, 28));
  for (guint n = 30; n < truth->len; n++)
    assert_within (bwdif->pdata[n], outputs->pdata[n], 0, "video");
}
GST_END_TEST;

/* Upright strokes, which move at each field. */
static void
draw_caption (Picture *picture, GstVideoRectangle area, gint shift)
{
  FOR_EACH_SAMPLE (picture, 0, x, y) {
    if (y >= area.y && y < area.y + area.h && (x + shift) % 11 < 3 &&
        (x + shift) % 77 < 60)
      AT (picture, 0, x, y) = 235;
  }
}

GST_START_TEST (test_a_caption_over_film_is_not_woven)
{
  const GstVideoRectangle caption = { 0, 90, WIDTH, 14 };
  const GstVideoRectangle above = { 0, 0, WIDTH, 64 };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  const GstVideoInfo info = start_film (rig, "I420", INTERLEAVED);
  g_autoptr (GPtrArray) truth = pictures_new ();

  /* The caption comes once the film has been found. */
  add_film (truth, &info, 0, __i__ % 2 ? "32" : "2", 60);
  for (gint n = 30; n < 60; n++)
    draw_caption (truth->pdata[n], caption, n * (__i__ < 2 ? 1 : 4));

  g_autoptr (GPtrArray) outputs = run_method (rig, "method=auto", truth);
  g_autoptr (GPtrArray) bwdif = run_method (rig, "method=bwdif", truth);

  for (guint n = 30; n < 59; n++) {
    fail_unless (is_equal_in (bwdif, outputs, n, caption), "field %u", n);
    fail_unless (
        n < 40 || is_equal_in (truth, outputs, n, above), "field %u", n);
  }
}
GST_END_TEST;

/* Lines of letters, each a stem with a bar two rows thick at its own height. */
static void
draw_credits (Picture *picture, gint c, GstVideoRectangle area, gint shift)
{
  FOR_EACH_SAMPLE (picture, c, x, y) {
    gint row = (y + shift) % 21, column = x % 10;

    if (x >= area.x && x < area.x + area.w && row < 14 && column < 7 &&
        (column < 2 || row / 2 == x / 10 * 3 % 7))
      AT (picture, c, x, y) = 235 * picture_8_bit_code (picture, c);
  }
}

/* Upright bars pan, and change far more than the means of the credits do. */
static void
draw_bars (Picture *picture, gint shift)
{
  FOR_EACH_SAMPLE (picture, 0, x, y)
    AT (picture, 0, x, y) =
        picture_8_bit_code (picture, 0) * ((x + shift) % 14 < 7 ? 40 : 110);
}

GST_START_TEST (test_rolling_credits_over_a_pan_are_not_woven)
{
  static const struct {
    const gchar *format, *fields;
    gint speed; /* in rows a field */
  } cases[] = { { "I420", "all", 2 }, { "I420", "all", -4 },
    { "P010_10LE", "all", 3 }, { "UYVY", "all", -2 }, { "I420", "top", 2 },
    { "I420", "bottom", 2 }, { "I420", "all", 1 }, { "I420", "all", -1 } };
  const GstVideoRectangle credits = { 40, 0, 120, HEIGHT };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  g_autoptr (GPtrArray) truth = pictures_new ();

  gst_util_set_object_arg (
      G_OBJECT (rig->filter), "fields", cases[__i__].fields);

  const GstVideoInfo info = start_film (rig, cases[__i__].format, INTERLEAVED);

  add_film (truth, &info, 0, "2", 50);
  for (gint n = 0; n < 50; n++) {
    draw_bars (truth->pdata[n], 3 * (n / 2));
    if (n >= 24)
      draw_credits (truth->pdata[n], 0, credits, 200 + n * cases[__i__].speed);
  }

  g_autoptr (GPtrArray) outputs = run_method (rig, "method=auto", truth);
  g_autoptr (GPtrArray) bwdif = run_method (rig, "method=bwdif", truth);
  guint step = truth->len / outputs->len;

  assert_within (truth->pdata[22], outputs->pdata[22 / step], 0, "film");
  for (guint n = 24 / step; n < outputs->len; n++)
    assert_within (bwdif->pdata[n], outputs->pdata[n], 0, "credits");
}
GST_END_TEST;

/* Three small letters are too few to outvote their band. The cases make them
 * come and go at each field of 2:2 and of 3:2. The last two draw them in chroma
 * alone, and twice as high. */
GST_START_TEST (test_a_small_graphic_is_not_woven_as_it_comes_or_goes)
{
  const gint c = __i__ < 7 ? 0 : 2;
  const GstVideoRectangle letters = { 40, 44, 30, c ? 12 : 6 };
  const gint first = 20 + __i__;
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  const GstVideoInfo info = start_film (rig, "I420", INTERLEAVED);
  g_autoptr (GPtrArray) truth = pictures_new ();

  add_film (truth, &info, 0, __i__ < 2 || c ? "2" : "32", 46);
  for (gint n = first; n < first + 15; n++) {
    g_autoptr (Picture) lettered = picture_copy (truth->pdata[n]);

    draw_credits (lettered, c, (GstVideoRectangle){ .w = WIDTH }, 0);
    picture_paste (truth->pdata[n], lettered, letters);
  }

  g_autoptr (GPtrArray) outputs = run_method (rig, "method=auto", truth);
  g_autoptr (GPtrArray) bwdif = run_method (rig, "method=bwdif", truth);

  fail_unless (is_exact (truth, outputs, 18));
  for (guint n = 19; n < 45; n++)
    fail_unless (is_equal_in (truth, outputs, n, letters) ||
            is_equal_in (bwdif, outputs, n, letters),
        "field %u", n);
}
GST_END_TEST;

/* The banner has the luma of the film under it. */
GST_START_TEST (test_a_coloured_banner_over_film_is_not_woven)
{
  static const gchar *const banner_formats[] = { "I420", "NV12", "Y444",
    "Y410" };
  const GstVideoRectangle banner = { 0, 64, WIDTH, 32 };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  const GstVideoInfo info =
      start_film (rig, banner_formats[__i__], INTERLEAVED);
  g_autoptr (GPtrArray) truth = pictures_new ();

  add_film (truth, &info, 0, __i__ % 2 ? "32" : "2", 40);
  for (gint n = 20; n < 40; n++) {
    g_autoptr (Picture) red = picture_copy (truth->pdata[n]);

    FOR_EACH_SAMPLE (red, 2, x, y)
      AT (red, 2, x, y) = 240 * picture_8_bit_code (red, 2);
    picture_paste (truth->pdata[n], red,
        (GstVideoRectangle){ 0, banner.y, 8 * (n - 19), banner.h });
  }

  g_autoptr (GPtrArray) outputs = run_method (rig, "method=auto", truth);
  g_autoptr (GPtrArray) bwdif = run_method (rig, "method=bwdif", truth);

  fail_unless (is_exact (truth, outputs, 18));
  for (guint n = 20; n < 40; n++)
    fail_unless (is_equal_in (bwdif, outputs, n, banner), "field %u", n);
}
GST_END_TEST;

/* Woven, lines of one row look like a comb. Some move, and a blind of them
 * stands still. */
GST_START_TEST (test_a_film_of_thin_lines_is_woven)
{
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  const GstVideoInfo info =
      start_film (rig, __i__ ? "UYVY" : "I420", INTERLEAVED);
  g_autoptr (GPtrArray) truth = pictures_new ();

  add_film (truth, &info, 0, "2", 40);
  for (gint n = 0; n < 40; n++) {
    Picture *picture = truth->pdata[n];

    draw_bars (picture, 3 * (n / 2));
    FOR_EACH_SAMPLE (picture, 0, x, y)
      AT (picture, 0, x, y) += (y + 3 * (n / 2)) % 16 ? 0 : 100;
    FOR_EACH_SAMPLE (picture, 0, x, y) {
      if (x >= 160)
        AT (picture, 0, x, y) = y % 2 ? 60 : 160;
    }
  }

  g_autoptr (GPtrArray) outputs = run_method (rig, "method=auto", truth);

  for (guint n = SETTLING_FIELDS; n < 38; n++)
    fail_unless (is_exact (truth, outputs, n), "field %u", n);
}
GST_END_TEST;

/* After a cut, and in a stutter, one field changes far less than those before
 * it, as a repeat in 3:2 does. The motion is too faint to veto a band. */
GST_START_TEST (test_a_cut_or_a_stutter_in_video_is_no_film)
{
  const GstVideoRectangle patch = { 0, 0, WIDTH, __i__ ? HEIGHT : 16 };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  const GstVideoInfo info = start_film (rig, "I420", INTERLEAVED);
  g_autoptr (GPtrArray) truth = pictures_new ();

  for (gint n = 0; n < 24; n++) {
    gint time = __i__ ? n - CLAMP (n - 10, 0, 2) : n;
    guint scene = !__i__ && n >= 10;
    g_autoptr (Picture) clean = scene_new (&info, scene, 0, 0.3);
    g_autoptr (Picture) moved = scene_new (&info, scene, time, 0.3);

    picture_paste (clean, moved, patch);
    g_ptr_array_add (truth, scene_add_noise (clean, 0.3, time));
  }

  g_autoptr (GPtrArray) outputs = run_method (rig, "method=auto", truth);
  g_autoptr (GPtrArray) bwdif = run_method (rig, "method=bwdif", truth);

  for (guint n = 0; n < truth->len; n++)
    fail_unless (is_exact (bwdif, outputs, n) || is_exact (truth, outputs, n),
        "field %u", n);
}
GST_END_TEST;

/* The logo is too small to outvote the film, but it changes between a field and
 * its repeat. */
GST_START_TEST (test_a_small_logo_over_3_2_film_is_not_woven)
{
  const GstVideoRectangle logo = { 32, 16, 16, 16 };
  g_autoptr (Rig) rig = rig_new_for ("cldeinterlace", "");
  const GstVideoInfo info = start_film (rig, "I420", INTERLEAVED);
  g_autoptr (GPtrArray) truth = pictures_new ();

  add_film (truth, &info, 0, "32", 40);
  for (gint n = 0; n < 40; n++) {
    g_autoptr (Picture) turned = scene_new (&info, 1, 2 * n, 1);

    picture_paste (truth->pdata[n], turned, logo);
  }

  g_autoptr (GPtrArray) outputs = run_method (rig, "method=auto", truth);
  g_autoptr (GPtrArray) bwdif = run_method (rig, "method=bwdif", truth);

  for (guint n = SETTLING_FIELDS; n < 38; n++) {
    g_autoptr (Picture) expected = picture_copy (truth->pdata[n]);

    picture_paste (
        expected, bwdif->pdata[n], (GstVideoRectangle){ 0, 0, WIDTH, 48 });
    assert_within (expected, outputs->pdata[n], 0, "logo");
  }
}
GST_END_TEST;

GST_START_TEST (test_a_chain_uploads_and_downloads_once)
{
  GstHarness *harness = gst_harness_new_parse (
      "cldeinterlace name=first ! clfilter name=second contrast=1.2 ! "
      "clconvertscale name=third");
  static const struct {
    const gchar *name;
    guint uploads, downloads;
  } elements[] = { { "first", 10, 0 }, { "second", 0, 0 }, { "third", 0, 20 } };
  GstVideoInfo info;

  gst_video_info_set_interlaced_format (&info, GST_VIDEO_FORMAT_NV12,
      GST_VIDEO_INTERLACE_MODE_INTERLEAVED, 64, 48);
  gst_harness_set_live (harness, FALSE);
  gst_harness_set_sink_caps_str (harness, "video/x-raw,format=BGRx");
  gst_harness_set_src_caps (harness, gst_video_info_to_caps (&info));
  for (guint i = 0; i < 10; i++)
    fail_unless_equals_int (
        gst_harness_push (harness, make_numbered (&info, i)), GST_FLOW_OK);
  gst_harness_push_event (harness, gst_event_new_eos ());
  fail_unless_equals_int (gst_harness_buffers_received (harness), 20);
  for (guint i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (GstElement) element =
        gst_bin_get_by_name (GST_BIN (harness->element), elements[i].name);

    fail_unless_equals_int (get_stat (element, "uploads"), elements[i].uploads);
    fail_unless_equals_int (
        get_stat (element, "downloads"), elements[i].downloads);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
deinterlace_suite (void)
{
  Suite *suite = suite_create ("deinterlace");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_every_format);
  tcase_add_loop_test (tcase, test_sizes_and_layouts, 0, 4);
  tcase_add_test (tcase, test_single_fields);
  tcase_add_loop_test (tcase, test_film_is_restored_after_each_cut, 0, 5);
  tcase_add_loop_test (tcase, test_video_after_film_is_not_woven, 0, 2);
  tcase_add_loop_test (tcase, test_a_caption_over_film_is_not_woven, 0, 4);
  tcase_add_loop_test (
      tcase, test_rolling_credits_over_a_pan_are_not_woven, 0, 8);
  tcase_add_loop_test (
      tcase, test_a_small_graphic_is_not_woven_as_it_comes_or_goes, 0, 9);
  tcase_add_loop_test (
      tcase, test_a_coloured_banner_over_film_is_not_woven, 0, 4);
  tcase_add_loop_test (tcase, test_a_film_of_thin_lines_is_woven, 0, 2);
  tcase_add_loop_test (
      tcase, test_a_cut_or_a_stutter_in_video_is_no_film, 0, 2);
  tcase_add_test (tcase, test_a_small_logo_over_3_2_film_is_not_woven);
  tcase_add_test (tcase, test_a_chain_uploads_and_downloads_once);
  return suite;
}

GST_CHECK_MAIN (deinterlace)
