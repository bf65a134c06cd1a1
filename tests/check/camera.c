/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* auto-denoise, deband, and the preset for a camera. */

#include "reference/canvas.h"
#include "support/measured.h"
#include "support/scene.h"
#include "support/stage.h"

#define N_FRAMES 16
#define SETTLED 8

typedef struct {
  Picture *clean[N_FRAMES], *filmed[N_FRAMES];
} Clip;

static void
clip_clear (Clip *clip)
{
  for (guint i = 0; i < N_FRAMES; i++) {
    picture_free (clip->clean[i]);
    picture_free (clip->filmed[i]);
  }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Clip, clip_clear)

/* Something passes a fixed camera. The noise has this deviation at half of full
 * scale, and grows with brightness. Then it goes through MJPEG. */
static void
clip_init (
    Clip *clip, const GstVideoInfo *info, gdouble deviation, gint quality)
{
  g_autofree gchar *line =
      g_strdup_printf ("jpegenc quality=%d ! jpegdec", quality);
  GstHarness *codec = gst_harness_new_parse (line);

  gst_harness_set_src_caps (codec, gst_video_info_to_caps (info));
  for (guint i = 0; i < N_FRAMES; i++) {
    Picture *clean = clip->clean[i] = scene_new (info, 1, 0, 1);
    g_autoptr (Picture) passing = scene_new (info, 2, -3 * (gint) i, 1);

    picture_paste (
        clean, passing, (GstVideoRectangle){ 40 + 3 * (gint) i, 40, 80, 136 });

    g_autoptr (Picture) noisy = scene_add_noise (clean, deviation, i);

    FOR_EACH_SAMPLE (noisy, 0, x, y) {
      gdouble code = AT (clean, 0, x, y);
      gdouble noise = (AT (noisy, 0, x, y) - code) * sqrt (code / 128);

      AT (noisy, 0, x, y) = CLAMP (round (code + noise), 0, 255);
    }

    g_autoptr (GstBuffer) decoded = gst_harness_push_and_pull (
        codec, picture_to_buffer (noisy, LAYOUT_DEFAULT));

    clip->filmed[i] = picture_read (info, decoded);
  }
  gst_harness_teardown (codec);
}

/* The PSNR of luma, once the filter has settled. */
static gdouble
rate_filter (Rig *rig, const Clip *clip)
{
  gdouble squares = 0, count = 0;

  rig_flush (rig);
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (Picture) output = filter_at (rig, clip->filmed[i], i);

    if (i < SETTLED)
      continue;
    FOR_EACH_SAMPLE (output, 0, x, y) {
      squares += pow (AT (output, 0, x, y) - AT (clip->clean[i], 0, x, y), 2);
      count++;
    }
  }
  return 10 * log10 (255 * 255 * count / squares);
}

GST_START_TEST (test_the_best_strength_is_found_behind_a_codec)
{
  static const gint cases[][2] = { { 4, 85 }, { 7, 65 }, { 10, 100 } };
  g_autoptr (Rig) rig = rig_new (__i__ ? "denoise-temporal=1" : "");

  rig_set_caps (rig, "I420", 320, 176, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Clip) clip;
    gdouble best = 0;

    clip_init (&clip, &rig->info, cases[i][0], cases[i][1]);
    for (gint step = 0; step < 7; step++) {
      g_object_set (rig->filter, "auto-denoise", FALSE, "denoise",
          0.7 * cases[i][0] * pow (1.2, step), NULL);
      best = fmax (best, rate_filter (rig, &clip));
    }
    set_properties (rig->filter, "denoise=0 auto-denoise=true");

    gdouble psnr = rate_filter (rig, &clip);

    fail_unless (psnr > best - 0.5, "%g dB for noise %d, and at best %g", psnr,
        cases[i][0], best);
  }
}
GST_END_TEST;

GST_START_TEST (test_white_noise_shows_in_the_first_frame)
{
  static const gchar *const cases[][3] = { { "I420", NULL, "" },
    { "P010_10LE", "interlace-mode=interleaved",
        "denoise-method=dct denoise=2" } };
  static const gdouble deviations[] = { 3, 6, 12, 25 };
  g_autoptr (Rig) rig = rig_new ("auto-denoise=true");
  Settings settings;

  set_properties (rig->filter, cases[__i__][2]);
  rig_set_caps (rig, cases[__i__][0], 320, 180, cases[__i__][1]);
  for (guint i = 0; i < G_N_ELEMENTS (deviations); i++) {
    g_autoptr (Picture) clean = scene_new (&rig->info, i, 0, 0);
    g_autoptr (Picture) noisy = scene_add_noise (clean, deviations[i], i);

    rig_flush (rig);

    g_autoptr (Picture) output = filter_at (rig, noisy, 0);

    /* Where there is no detail to lose, a little more than the noise is best.
     */
    assert_measured (rig, "noise", deviations[i] + 1.5, 0.15 * deviations[i]);
    settings_read (&settings, rig->filter);
    settings.denoise += get_measured (rig->filter, "noise");
    assert_filtered (noisy, &settings, output, "as measured");
  }
}
GST_END_TEST;

/* The last has a part that changes as noise does, like water or a television.
 */
GST_START_TEST (test_clean_pictures_stay)
{
  static const gint speeds[] = { 0, 1, 3, 11, 40, 0 };
  g_autoptr (Rig) rig = rig_new ("auto-denoise=true denoise-temporal=1");

  rig_set_caps (rig, "I420", 320, 176, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (speeds); i++) {
    gboolean has_water = i == G_N_ELEMENTS (speeds) - 1;

    rig_flush (rig);
    for (gint number = 0; number < 6; number++) {
      g_autoptr (Picture) input = has_water
          ? stage_draw (&rig->info, &(Stage){ SET_ROOM, { 1, 1, 1 } })
          : scene_new (&rig->info, 1, speeds[i] * number, 1);
      g_autoptr (Picture) water = scene_add_noise (input, 15, number);

      if (has_water)
        picture_paste (input, water, (GstVideoRectangle){ 0, 130, 320, 46 });

      g_autoptr (Picture) output = filter_at (rig, input, number);
      gdouble psnr = picture_compare (input, output).psnr;

      fail_unless (psnr > 50, "%g dB in frame %d of clip %u", psnr, number, i);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_repeated_frames_hide_no_noise)
{
  g_autoptr (Rig) rig = rig_new ("auto-denoise=true auto-time=0");
  g_auto (Clip) clip;

  rig_set_caps (rig, "I420", 320, 176, NULL);
  clip_init (&clip, &rig->info, 7, 65);
  for (guint i = 0; i < 8; i++) {
    picture_free (filter_at (rig, clip.filmed[i / 2], i));
    if (i >= 2)
      assert_measured (rig, "noise", 8, 2);
  }
}
GST_END_TEST;

GST_START_TEST (test_noise_ends_with_a_clean_still)
{
  g_autoptr (Rig) rig = rig_new ("auto-denoise=true auto-time=0.2");

  rig_set_caps (rig, "I420", 320, 176, NULL);

  g_autoptr (Picture) clean = scene_new (&rig->info, 1, 0, 0);
  g_autoptr (Picture) noisy = scene_add_noise (clean, 8, 0);
  g_autoptr (Picture) slide =
      stage_draw (&rig->info, &(Stage){ SET_SLIDE, { 0.8, 0.8, 0.8 } });

  picture_free (filter_at (rig, noisy, 0));

  gdouble noise = get_measured (rig->filter, "noise");

  fail_unless (noise > 6);
  for (guint number = 1; number < 40; number *= 2) {
    picture_free (filter_at (rig, slide, number));
    assert_measured (rig, "noise", noise * exp (-(gdouble) number / 5), 0.01);
  }
}
GST_END_TEST;

GST_START_TEST (test_borders_and_captions_hide_no_noise)
{
  g_autoptr (Rig) rig = rig_new ("auto-denoise=true auto-time=0");

  rig_set_caps (rig, "I420", 320, 180, NULL);

  g_autoptr (Picture) clean = scene_new (&rig->info, 1, 0, 0);

  for (gint rows = 10; rows < 80; rows += 7) {
    g_autoptr (Picture) noisy = scene_add_noise (clean, 8, rows);

    FOR_EACH_SAMPLE (noisy, 0, x, y) {
      if (y < rows || y >= 180 - rows / 2)
        AT (noisy, 0, x, y) = rows < 32 ? 60 : 16;
    }
    picture_free (filter_at (rig, noisy, rows));
    assert_measured (rig, "noise", 9.5, 0.2 * 8);
  }

  /* Near black, clipping leaves about half of it. */
  FOR_EACH_SAMPLE (clean, 0, x, y)
    AT (clean, 0, x, y) = 6;

  g_autoptr (Picture) dark = scene_add_noise (clean, 12, 0);

  picture_free (filter_at (rig, dark, 90));
  assert_measured (rig, "noise", 10, 2);
}
GST_END_TEST;

GST_START_TEST (test_a_frame_too_small_to_measure_stays)
{
  g_autoptr (Rig) rig = rig_new ("auto-denoise=true");

  rig_set_caps (rig, "I420", 23, 60, NULL);

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 1);
  g_autoptr (Picture) output = filter_at (rig, input, 0);

  assert_within (input, output, 0, "23 pixels wide");
}
GST_END_TEST;

/* Of the means of 4x32 pixels, or of 32x4 on a ramp that goes down. */
static gdouble
find_ramp_error (const Picture *picture, gdouble band, gboolean is_down)
{
  gdouble squares = 0;

  for (gint first = 40; first < 280; first += 4) {
    gdouble sum = 0;

    for (gint i = 0; i < 4 * 32; i++) {
      gint along = first + i % 4, across = 100 + i / 4;

      sum +=
          AT (picture, 0, is_down ? across : along, is_down ? along : across) -
          (60 + (along + 0.5) / band);
    }
    squares += sum * sum;
  }
  return sqrt (squares);
}

GST_START_TEST (test_bands_become_a_ramp)
{
  static const gdouble bands[] = { 11, 16, 25, 32, 48 };
  g_autoptr (Rig) rig = rig_new ("deband=1");

  rig_set_caps (rig, "GRAY8", 320, 320, NULL);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (bands); i++) {
    g_autoptr (Picture) input = picture_new (&rig->info);

    FOR_EACH_SAMPLE (input, 0, x, y)
      AT (input, 0, x, y) = round (60 + ((i % 2 ? y : x) + 0.5) / bands[i / 2]);

    g_autoptr (Picture) output = filter_at (rig, input, 0);
    gdouble ratio = find_ramp_error (input, bands[i / 2], i % 2) /
        find_ramp_error (output, bands[i / 2], i % 2);

    fail_unless (
        ratio >= 3, "bands of %g are %g times nearer", bands[i / 2], ratio);
  }
}
GST_END_TEST;

GST_START_TEST (test_higher_steps_keep_their_shape)
{
  g_autoptr (Rig) rig = rig_new ("deband=3");

  rig_set_caps (rig, "GRAY8", 150, 90, NULL);

  g_autoptr (Picture) input = picture_new (&rig->info);

  FOR_EACH_SAMPLE (input, 0, x, y)
    AT (input, 0, x, y) =
        100 + 4 * floor (x / 50.0) + 4 * (x % 7 == 0 && y % 20 < 9);

  g_autoptr (Picture) output = filter_at (rig, input, 0);

  assert_within (input, output, 0, "strokes and steps of 4");
}
GST_END_TEST;

GST_START_TEST (test_the_preset_cleans_a_picture)
{
  g_autoptr (Rig) rig = rig_new ("");

  fail_unless (gst_preset_load_preset (GST_PRESET (rig->filter), "camera"));
  rig_set_caps (rig, "I420", 320, 180, NULL);

  g_autoptr (Picture) good =
      stage_draw (&rig->info, &(Stage){ SET_ROOM, { 1, 1, 1 } });
  g_autoptr (Picture) dim =
      stage_draw (&rig->info, &(Stage){ SET_ROOM, { 0.38, 0.29, 0.22 } });
  g_autoptr (Picture) before = NULL;

  for (guint number = 0; number < 12; number++) {
    g_autoptr (Picture) noisy = scene_add_noise (dim, 6, number);

    g_clear_pointer (&before, picture_free);
    before = filter_at (rig, noisy, number);
  }

  g_autoptr (Picture) noisy = scene_add_noise (dim, 6, 12);
  g_autoptr (Picture) output = filter_at (rig, noisy, 12);
  gdouble gain =
      picture_compare (good, output).psnr - picture_compare (good, noisy).psnr;

  fail_unless (gain > 9, "%g dB nearer", gain);
  /* Two noisy frames are 29.5 dB apart. */
  fail_unless (picture_compare (before, output).psnr > 42);
}
GST_END_TEST;

static Suite *
camera_suite (void)
{
  Suite *suite = suite_create ("camera");
  TCase *tcase = add_case (suite, "general");

  add_shared_loop_test (
      tcase, test_the_best_strength_is_found_behind_a_codec, 2, 0);
  add_shared_loop_test (tcase, test_white_noise_shows_in_the_first_frame, 2, 0);
  tcase_add_test (tcase, test_clean_pictures_stay);
  tcase_add_test (tcase, test_repeated_frames_hide_no_noise);
  tcase_add_test (tcase, test_noise_ends_with_a_clean_still);
  tcase_add_test (tcase, test_borders_and_captions_hide_no_noise);
  tcase_add_test (tcase, test_a_frame_too_small_to_measure_stays);
  tcase_add_test (tcase, test_bands_become_a_ramp);
  tcase_add_test (tcase, test_higher_steps_keep_their_shape);
  tcase_add_test (tcase, test_the_preset_cleans_a_picture);
  return suite;
}

GST_CHECK_MAIN (camera)
