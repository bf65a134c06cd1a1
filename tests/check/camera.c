/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is measured and followed, deband, and the preset that has them all. */

#include "reference/canvas.h"
#include "support/pipeline.h"
#include "support/scene.h"

#define AUTO_LIGHT "auto-exposure=true auto-white-balance=true "

static gdouble
get_measured (GstElement *filter, const gchar *name)
{
  g_autoptr (GstStructure) measured = NULL;
  gdouble value;

  g_object_get (filter, "measured", &measured, NULL);
  fail_unless (gst_structure_get_double (measured, name, &value));
  return value;
}

static void
assert_measured (Rig *rig, const gchar *name, gdouble expected, gdouble bound)
{
  gdouble value = get_measured (rig->filter, name);

  fail_unless (fabs (value - expected) <= bound, "%s is %g, not %g", name,
      value, expected);
}

static void
multiply (
    const Canvas *before, gint x, gint y, gconstpointer gains, gdouble *rgb)
{
  gdouble level = get (before, 0, x, y);

  for (gint c = 0; c < 3; c++)
    rgb[c] = level * ((const gdouble *) gains)[c];
}

/* A grey scene under a lamp, or with no detail one colour. */
static Picture *
make_lit (const GstVideoInfo *info, gdouble red, gdouble green, gdouble blue)
{
  Picture *picture = scene_new (info, 1, 0, 1);
  Canvas canvas = describe (picture, 1);

  repaint (&canvas, multiply, (gdouble[]){ red, green, blue });
  for (gint c = 0; c < picture->n_components; c++) {
    FOR_EACH_SAMPLE (picture, c, x, y)
      AT (picture, c, x, y) = round (AT (picture, c, x, y));
  }
  return picture;
}

static Picture *
filter_at (Rig *rig, const Picture *input, guint number)
{
  GstBuffer *buffer = picture_to_buffer (input, number % N_LAYOUTS);

  GST_BUFFER_PTS (buffer) = number * FRAME_DURATION;
  return rig_filter (rig, buffer);
}

static void
find_linear_means (Picture *picture, gdouble *means)
{
  Canvas canvas = describe (picture, 1);
  gdouble rgb[3];

  FOR_EACH_SAMPLE (picture, 0, x, y) {
    get_rgb (&canvas, x, y, rgb);
    for (gint c = 0; c < 3; c++)
      means[c] += gst_video_transfer_function_decode (
                      picture->info.colorimetry.transfer, rgb[c]) /
          (picture->width[0] * picture->height[0]);
  }
}

GST_START_TEST (test_light_is_right_at_once)
{
  static const gchar *const cases[][2] = { { "I420", NULL }, { "BGRA", NULL },
    { "YUY2", "interlace-mode=interleaved" },
    { "P010_10LE", "colorimetry=bt2100-hlg" } };
  g_autoptr (Rig) rig = rig_new (AUTO_LIGHT);
  gdouble means[3] = { 0 };
  Settings settings;

  rig_set_caps (rig, cases[__i__][0], 301, 170, cases[__i__][1]);

  g_autoptr (Picture) input = make_lit (&rig->info, 0.6, 0.55, 0.45);
  g_autoptr (Picture) output = filter_at (rig, input, 0);

  find_linear_means (output, means);
  for (gint c = 0; c < 3; c++)
    fail_unless (fabs (means[c] - 0.16) < 0.003, "mean %d is %g", c, means[c]);

  /* The user's own values add to it. */
  set_properties (rig->filter, "exposure=0.5 temperature=0.3 tint=-0.1");

  g_autoptr (Picture) warmer = filter_at (rig, input, 1);

  settings_read (&settings, rig->filter);
  settings.exposure += get_measured (rig->filter, "exposure");
  settings.temperature += get_measured (rig->filter, "temperature");
  settings.tint += get_measured (rig->filter, "tint");
  assert_filtered (input, &settings, warmer, "as measured");
  assert_measured (rig, "noise", 0, 0);
}
GST_END_TEST;

GST_START_TEST (test_light_follows_in_stream_time)
{
  g_autoptr (Rig) rig = rig_new ("auto-exposure=true auto-time=0.2");

  rig_set_caps (rig, "I420", 301, 170, NULL);

  g_autoptr (Picture) dark = make_lit (&rig->info, 0.4, 0.4, 0.3);
  g_autoptr (Picture) bright = make_lit (&rig->info, 1, 1, 0.8);

  picture_free (filter_at (rig, bright, 0));

  gdouble low = get_measured (rig->filter, "exposure");

  rig_flush (rig);
  picture_free (filter_at (rig, dark, 0));

  gdouble high = get_measured (rig->filter, "exposure");

  fail_unless (high > low + 1);
  picture_free (filter_at (rig, dark, 1));
  assert_measured (rig, "exposure", high, 0);
  for (guint number = 2; number < 30; number += number / 2) {
    picture_free (filter_at (rig, bright, number));
    assert_measured (
        rig, "exposure", low + (high - low) * exp ((1.0 - number) / 5), 1e-4);
  }
  assert_measured (rig, "temperature", 0, 0);

  /* What is turned on later is right at once too. */
  set_properties (rig->filter, "auto-white-balance=true");
  picture_free (filter_at (rig, bright, 30));
  assert_measured (rig, "temperature", -0.6, 0.05);
  rig_configure (rig, "");
  picture_free (filter_at (rig, bright, 31));
  assert_measured (rig, "exposure", 0, 0);
}
GST_END_TEST;

GST_START_TEST (test_nothing_wild_on_a_plain_frame)
{
  static const gdouble colours[][3] = { { 0, 0, 0 }, { 9, 9, 9 }, { 0, 0, 9 },
    { 0.9, 0, 0 } };
  g_autoptr (Rig) rig = rig_new (AUTO_LIGHT "auto-denoise=true");

  rig_set_caps (rig, "BGRA", 64, 48, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (colours); i++) {
    g_autoptr (Picture) input =
        make_lit (&rig->info, colours[i][0], colours[i][1], colours[i][2]);

    rig_flush (rig);

    g_autoptr (Picture) output = filter_at (rig, input, 0);

    assert_measured (rig, "exposure", 0, 3);
    assert_measured (rig, "temperature", 0, 0);
    assert_measured (rig, "tint", 0, 0);
    assert_measured (rig, "noise", 0, 0.5);
    for (gint c = 0; c < 3; c++)
      fail_unless ((AT (output, c, 9, 9) > 0) == (colours[i][c] > 0));
  }
}
GST_END_TEST;

GST_START_TEST (test_noise_is_measured)
{
  static const gchar *const cases[][3] = { { "I420", NULL, "" },
    { "P010_10LE", "interlace-mode=interleaved",
        "denoise-method=dct denoise=2" } };
  static const gdouble deviations[] = { 0, 3, 6, 12, 25 };
  g_autoptr (Rig) rig = rig_new ("auto-denoise=true auto-time=0");
  Settings settings;

  set_properties (rig->filter, cases[__i__][2]);
  rig_set_caps (rig, cases[__i__][0], 320, 180, cases[__i__][1]);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (deviations); i++) {
    g_autoptr (Picture) clean = scene_new (&rig->info, i, 0, i % 2);
    g_autoptr (Picture) noisy = scene_add_noise (clean, deviations[i / 2], i);
    g_autoptr (Picture) output = filter_at (rig, noisy, i);

    assert_measured (
        rig, "noise", deviations[i / 2], i < 2 ? 1.5 : 0.2 * deviations[i / 2]);
    settings_read (&settings, rig->filter);
    settings.denoise += get_measured (rig->filter, "noise");
    assert_filtered (noisy, &settings, output, "as measured");
  }
}
GST_END_TEST;

GST_START_TEST (test_borders_and_captions_hide_no_noise)
{
  g_autoptr (Rig) rig = rig_new ("auto-denoise=true auto-time=0");

  rig_set_caps (rig, "I420", 320, 180, NULL);

  g_autoptr (Picture) clean = scene_new (&rig->info, 1, 0, 1);

  for (gint rows = 10; rows < 32; rows++) {
    g_autoptr (Picture) noisy = scene_add_noise (clean, 8, rows);

    FOR_EACH_SAMPLE (noisy, 0, x, y) {
      if (y < rows || y >= 180 - rows / 2)
        AT (noisy, 0, x, y) = rows % 2 ? 16 : 60;
    }
    picture_free (filter_at (rig, noisy, rows));
    assert_measured (rig, "noise", 8, 0.2 * 8);
  }

  /* Near black, clipping leaves about half of it. */
  FOR_EACH_SAMPLE (clean, 0, x, y)
    AT (clean, 0, x, y) = 6;

  g_autoptr (Picture) dark = scene_add_noise (clean, 12, 0);

  picture_free (filter_at (rig, dark, 40));
  assert_measured (rig, "noise", 8, 2);
}
GST_END_TEST;

GST_START_TEST (test_black_and_hidden_colour_steer_nothing)
{
  g_autoptr (Rig) rig = rig_new (AUTO_LIGHT);

  rig_set_caps (rig, "BGRA", 64, 48, NULL);

  g_autoptr (Picture) input = picture_new (&rig->info);

  picture_free (filter_at (rig, input, 0));
  FOR_EACH_SAMPLE (input, 0, x, y) {
    for (gint c = 0; c < 3; c++)
      AT (input, c, x, y) = c == 1 && x >= 32 ? 220 : 80;
    AT (input, ALPHA, x, y) = x < 32 ? 255 : 0;
  }

  g_autoptr (Picture) output = filter_at (rig, input, 1);

  /* sRGB's code for 0.16. */
  for (gint c = 0; c < 3; c++)
    fail_unless (fabs (AT (output, c, 0, 0) - 111.4) < 1);
}
GST_END_TEST;

GST_START_TEST (test_pq_is_measured_against_its_white)
{
  g_autoptr (Rig) rig = rig_new ("auto-exposure=true");
  gdouble means[3] = { 0 };

  rig_set_caps (rig, "P010_10LE", 64, 48, "colorimetry=bt2100-pq");

  g_autoptr (Picture) input = make_lit (&rig->info, 0.8, 0.8, 0.8);
  g_autoptr (Picture) output = filter_at (rig, input, 0);

  find_linear_means (output, means);
  fail_unless (
      fabs (means[1] * 10000 - 0.16 * 203) < 1, "%g nits", means[1] * 10000);
}
GST_END_TEST;

static GstPadProbeReturn
note_exposure (GstPad *pad, GstPadProbeInfo *probe, gpointer exposures)
{
  gdouble value = get_measured (GST_PAD_PARENT (pad), "exposure");

  g_array_append_val (exposures, value);
  return GST_PAD_PROBE_OK;
}

/* Also where frames stay on the device, and so need not be waited for. */
GST_START_TEST (test_each_frame_is_pushed_with_its_own_measures)
{
  g_autoptr (GArray) exposures = g_array_new (FALSE, FALSE, sizeof (gdouble));

  for (guint depth = 1; depth <= 4; depth += 3) {
    g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
        "num-buffers=20 ! " SMALL_CAPS
        " ! clupload ! clfilter name=filter auto-exposure=true auto-time=0 "
        "queue-depth=%u ! cldownload ! fakesink",
        depth);

    gst_pad_add_probe (pipeline->filter->srcpads->data,
        GST_PAD_PROBE_TYPE_BUFFER, note_exposure, exposures, NULL);
    pipeline_set_state (pipeline, GST_STATE_PLAYING);
    pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  }

  const gdouble *values = (gconstpointer) exposures->data;

  fail_unless_equals_int (exposures->len, 40);
  for (guint i = 1; i < 20; i++)
    fail_unless (values[i] == values[20 + i] && values[i] != values[i - 1]);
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
  gdouble means[3] = { 0 };
  g_autoptr (Rig) rig = rig_new ("");

  fail_unless (gst_preset_load_preset (GST_PRESET (rig->filter), "camera"));
  rig_set_caps (rig, "I420", 320, 180, NULL);

  g_autoptr (Picture) dim = make_lit (&rig->info, 0.6, 0.55, 0.45);
  g_autoptr (Picture) before = NULL;

  for (guint number = 0; number < 12; number++) {
    g_autoptr (Picture) noisy = scene_add_noise (dim, 6, number);

    g_clear_pointer (&before, picture_free);
    before = filter_at (rig, noisy, number);
  }

  g_autoptr (Picture) noisy = scene_add_noise (dim, 6, 12);
  g_autoptr (Picture) output = filter_at (rig, noisy, 12);

  find_linear_means (output, means);
  for (gint c = 0; c < 3; c++)
    fail_unless (fabs (means[c] - 0.16) < 0.01, "mean %d is %g", c, means[c]);
  /* Two noisy frames are 29.5 dB apart. */
  fail_unless (picture_compare (before, output).psnr > 42);
}
GST_END_TEST;

static Suite *
camera_suite (void)
{
  Suite *suite = suite_create ("camera");
  TCase *tcase = add_case (suite, "general");

  add_shared_loop_test (tcase, test_light_is_right_at_once, 4, 0);
  tcase_add_test (tcase, test_light_follows_in_stream_time);
  tcase_add_test (tcase, test_nothing_wild_on_a_plain_frame);
  add_shared_loop_test (tcase, test_noise_is_measured, 2, 0);
  tcase_add_test (tcase, test_each_frame_is_pushed_with_its_own_measures);
  tcase_add_test (tcase, test_borders_and_captions_hide_no_noise);
  tcase_add_test (tcase, test_black_and_hidden_colour_steer_nothing);
  tcase_add_test (tcase, test_pq_is_measured_against_its_white);
  tcase_add_test (tcase, test_bands_become_a_ramp);
  tcase_add_test (tcase, test_higher_steps_keep_their_shape);
  tcase_add_test (tcase, test_the_preset_cleans_a_picture);
  return suite;
}

GST_CHECK_MAIN (camera)
