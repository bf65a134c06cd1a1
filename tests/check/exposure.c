/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* auto-exposure and auto-white-balance. */

#include "reference/canvas.h"
#include "support/measured.h"
#include "support/pipeline.h"
#include "support/scene.h"
#include "support/stage.h"

#define AUTO_LIGHT "auto-exposure=true auto-white-balance=true "

#define WIDTH 256
#define HEIGHT 144

#define AS_IT_IS \
  {              \
    1, 1, 1      \
  }
#define DARK         \
  {                  \
    0.25, 0.25, 0.25 \
  }
#define DARK_AND_WARM \
  {                   \
    0.38, 0.29, 0.22  \
  }
#define DARK_AND_COOL \
  {                   \
    0.25, 0.30, 0.43  \
  }
#define WARM      \
  {               \
    1, 0.76, 0.58 \
  }

static Rig *
start (const gchar *properties, const gchar *format, const gchar *fields)
{
  Rig *rig = rig_new (properties);

  rig_set_caps (rig, format, WIDTH, HEIGHT, fields);
  return rig;
}

static Picture *
film (Rig *rig, const Stage *stage, guint number)
{
  g_autoptr (Picture) input = stage_draw (&rig->info, stage);

  return filter_at (rig, input, number);
}

static Picture *
film_afresh (Rig *rig, const Stage *stage)
{
  rig_flush (rig);
  return film (rig, stage, 0);
}

/* Returns the exposure that was added. */
static gdouble
expose (Rig *rig, const Stage *stage, guint number)
{
  picture_free (film (rig, stage, number));
  return get_measured (rig->filter, "exposure");
}

static gdouble
expose_afresh (Rig *rig, const Stage *stage)
{
  rig_flush (rig);
  return expose (rig, stage, 0);
}

/* Each channel of a pixel, at shares of the frame. */
static void
assert_light (Picture *picture, gdouble x, gdouble y, const gdouble *expected,
    gdouble stops)
{
  gdouble light[3];

  stage_read (picture, (gint) (x * WIDTH), (gint) (y * HEIGHT), light);
  for (gint c = 0; c < 3; c++)
    fail_unless (fabs (log2 (light[c] / expected[c])) <= stops,
        "channel %d at %g, %g is %g, not %g", c, x, y, light[c], expected[c]);
}

/* By the room's wall and its floor. */
static void
assert_same_room (Picture *expected, Picture *actual, gdouble stops)
{
  static const gdouble places[][2] = { { 0.5, 0.4 }, { 0.5, 0.78 } };
  gdouble light[3];

  for (guint i = 0; i < G_N_ELEMENTS (places); i++) {
    stage_read (expected, (gint) (places[i][0] * WIDTH),
        (gint) (places[i][1] * HEIGHT), light);
    assert_light (actual, places[i][0], places[i][1], light, stops);
  }
}

GST_START_TEST (test_good_pictures_stay)
{
  g_autoptr (Rig) rig = start (AUTO_LIGHT, __i__ ? "I420" : "BGRA", NULL);

  for (guint i = 0; i < 2 * N_SETS; i++) {
    const Stage stage = { i / 2, AS_IT_IS, { 0.4, i % 2 ? 1.5 : 0 } };
    g_autoptr (Picture) input = stage_draw (&rig->info, &stage);
    g_autoptr (Picture) output = film_afresh (rig, &stage);
    g_autofree gchar *name = g_strdup_printf ("set %u", i / 2);

    assert_measured (rig, "exposure", 0, 0.01);
    assert_measured (rig, "temperature", 0, 0.01);
    assert_measured (rig, "tint", 0, 0.01);
    assert_within (input, output, 1, name);
  }
}
GST_END_TEST;

GST_START_TEST (test_bad_pictures_are_mended_at_once)
{
  static const gchar *const cases[][2] = { { "BGRA", NULL }, { "I420", NULL },
    { "YUY2", "interlace-mode=interleaved" },
    { "P010_10LE", "colorimetry=bt2100-hlg" } };
  static const Stage stages[] = { { SET_ROOM, DARK },
    { SET_ROOM, DARK_AND_WARM }, { SET_ROOM, DARK_AND_COOL } };
  g_autoptr (Rig) rig = start (AUTO_LIGHT, cases[__i__][0], cases[__i__][1]);
  g_autoptr (Picture) good =
      stage_draw (&rig->info, &(Stage){ SET_ROOM, AS_IT_IS });
  Settings settings;

  for (guint i = 0; i < G_N_ELEMENTS (stages); i++) {
    g_autoptr (Picture) output = film_afresh (rig, &stages[i]);

    assert_same_room (good, output, 0.3);
  }

  /* The user's own values add to what is measured. */
  set_properties (rig->filter, "exposure=0.5 temperature=-0.3 tint=-0.1");

  g_autoptr (Picture) input = stage_draw (&rig->info, &stages[2]);
  g_autoptr (Picture) cooler = filter_at (rig, input, 1);

  settings_read (&settings, rig->filter);
  settings.exposure += get_measured (rig->filter, "exposure");
  settings.temperature += get_measured (rig->filter, "temperature");
  settings.tint += get_measured (rig->filter, "tint");
  assert_filtered (input, &settings, cooler, "as measured");
  assert_measured (rig, "noise", 0, 0);
}
GST_END_TEST;

GST_START_TEST (test_white_stays_white_under_a_balance)
{
  g_autoptr (Rig) rig = start ("auto-white-balance=true", "BGRA", NULL);
  g_autoptr (Picture) good =
      stage_draw (&rig->info, &(Stage){ SET_ROOM, AS_IT_IS });
  g_autoptr (Picture) output =
      film (rig, &(Stage){ SET_ROOM, WARM, .lamp_size = 0.12 }, 0);

  assert_same_room (good, output, 0.1);
  assert_light (output, 0.15, 0.2, (gdouble[]) AS_IT_IS, 0.01);

  /* With no white to keep, the balance adds no exposure. */
  fail_unless (expose_afresh (rig, &(Stage){ SET_ROOM, DARK_AND_WARM }) == 0);
  assert_measured (rig, "temperature", log2 (0.22 / 0.38), 0.05);
}
GST_END_TEST;

GST_START_TEST (test_black_stays_black)
{
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "I420", NULL);
  g_autoptr (Picture) black = stage_draw (&rig->info, &(Stage){ SET_PLAIN });
  g_autoptr (Picture) noisy = scene_add_noise (black, 1.5, 0);
  g_autoptr (Picture) output = filter_at (rig, noisy, 0);

  assert_within (noisy, output, 1, "a covered lens");

  /* Black tells nothing, so the frame after it is like a first. */
  picture_free (filter_at (rig, black, 1));

  const Stage dim = { SET_PLAIN, { 0.07, 0.07, 0.07 } };
  gdouble stops = expose (rig, &dim, 2);

  fail_unless (stops > 1.5 && stops == expose_afresh (rig, &dim));

  g_autoptr (Picture) again = filter_at (rig, noisy, 1);

  assert_within (noisy, again, 1, "black after a dark picture");
}
GST_END_TEST;

GST_START_TEST (test_the_limit_holds)
{
  const Stage stage = { SET_ROOM, { 0.04, 0.04, 0.04 } };
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "BGRA", NULL);
  g_autoptr (Picture) brighter =
      stage_draw (&rig->info, &(Stage){ SET_ROOM, { 0.08, 0.08, 0.08 } });

  fail_unless (expose (rig, &stage, 0) == 3);
  set_properties (rig->filter, "auto-exposure-limit=1");

  g_autoptr (Picture) output = film (rig, &stage, 1);

  assert_same_room (brighter, output, 0.2);
  assert_measured (rig, "exposure", 1, 0);
  set_properties (rig->filter, "auto-exposure-limit=5");
  fail_unless (fabs (expose_afresh (rig, &stage) - log2 (25)) < 0.3);
}
GST_END_TEST;

GST_START_TEST (test_bars_do_not_count)
{
  static const gdouble bars[][3] = { { 0, 0.125, 0 }, { 0.34, 0, 0 },
    { 0.2, 0.2, 0 }, { 0, 0.125, 1 }, { 0.125, 0, 0.5 } };
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "I420", NULL);
  Stage stage = { SET_ROOM, DARK_AND_WARM };
  gdouble stops = expose (rig, &stage, 0);
  gdouble temperature = get_measured (rig->filter, "temperature");

  for (guint i = 0; i < G_N_ELEMENTS (bars); i++) {
    stage.bar_width = bars[i][0];
    stage.bar_height = bars[i][1];
    stage.bar_light = bars[i][2];

    g_autoptr (Picture) output = film_afresh (rig, &stage);

    assert_measured (rig, "exposure", stops, 0.15);
    assert_measured (rig, "temperature", temperature, 0.15);
    fail_unless (stage.bar_light > 0 || AT (output, 0, 2, 2) == 16);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_backdrop_is_no_bar)
{
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "I420", NULL);
  const Stage stage = { SET_GREEN_SCREEN, AS_IT_IS, { 0.5, 0.1 } };
  g_autoptr (Picture) input = stage_draw (&rig->info, &stage);
  g_autoptr (Picture) output = filter_at (rig, input, 0);

  assert_within (input, output, 1, "someone dark before a green screen");
}
GST_END_TEST;

GST_START_TEST (test_captions_do_not_count)
{
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "I420", NULL);

  for (guint i = 0; i < 2; i++) {
    Stage stage = { SET_ROOM, DARK_AND_WARM, .bar_height = 0.125 * i };
    g_autoptr (Picture) expected = film_afresh (rig, &stage);

    stage.has_caption = TRUE;

    g_autoptr (Picture) output = film_afresh (rig, &stage);

    assert_same_room (expected, output, 0.1);
  }
}
GST_END_TEST;

GST_START_TEST (test_transparent_pixels_do_not_count)
{
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "BGRA", NULL);
  g_autoptr (Picture) input =
      stage_draw (&rig->info, &(Stage){ SET_ROOM, DARK_AND_WARM });
  g_autoptr (Picture) expected = filter_at (rig, input, 0);

  FOR_EACH_SAMPLE (input, 0, x, y) {
    for (gint c = 0; c < 4 && x % 3 == 0; c++)
      AT (input, c, x, y) = c == 1 ? 255 : 0;
  }
  rig_flush (rig);

  g_autoptr (Picture) output = filter_at (rig, input, 0);

  assert_same_room (expected, output, 0.05);
}
GST_END_TEST;

GST_START_TEST (test_hdr_has_its_white_at_203_nits)
{
  static const gchar *const colours[] = { "colorimetry=bt2100-hlg",
    "colorimetry=bt2100-pq" };
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "P010_10LE", colours[__i__]);
  g_autoptr (Picture) grey = stage_draw (&rig->info, &(Stage){ SET_PLAIN });
  g_autoptr (Picture) good =
      stage_draw (&rig->info, &(Stage){ SET_ROOM, AS_IT_IS });
  gdouble light[3];

  FOR_EACH_SAMPLE (grey, 0, x, y)
    AT (grey, 0, x, y) = round (64 + 0.38 * 876);
  stage_read (grey, 0, 0, light);

  g_autoptr (Picture) same_grey = filter_at (rig, grey, 0);
  g_autoptr (Picture) mended = film_afresh (rig, &(Stage){ SET_ROOM, DARK });
  g_autoptr (Picture) darkened =
      film_afresh (rig, &(Stage){ SET_PLAIN, { 3.5, 3.5, 3.5 } });

  assert_light (same_grey, 0.5, 0.5, light, 0.3);
  assert_same_room (good, mended, 0.4);
  assert_light (darkened, 0.5, 0.5, (gdouble[]) AS_IT_IS, 0.5);
  fail_unless (expose_afresh (rig, &(Stage){ SET_ROOM, { 2, 2, 2 } }) == 0);
}
GST_END_TEST;

GST_START_TEST (test_a_lamp_is_followed_in_stream_time)
{
  const Stage dark = { SET_ROOM, DARK }, bright = { SET_ROOM, { 3, 3, 3 } };
  g_autoptr (Rig) rig =
      start ("auto-exposure=true auto-time=0.2", "I420", NULL);
  gdouble stops = expose (rig, &dark, 0);

  fail_unless (stops > 1.5 && expose (rig, &dark, 1) == stops);
  for (guint number = 2; number < 30; number += number / 2) {
    expose (rig, &bright, number);
    assert_measured (rig, "exposure", stops * exp ((1.0 - number) / 5), 1e-4);
  }

  /* What is turned on later is right at once. */
  expose (rig, &(Stage){ SET_ROOM, WARM }, 30);
  assert_measured (rig, "temperature", 0, 0);
  set_properties (rig->filter, "auto-white-balance=true");
  expose (rig, &(Stage){ SET_ROOM, WARM }, 31);
  assert_measured (rig, "temperature", log2 (0.58), 0.1);
  rig_configure (rig, "");
  fail_unless (expose (rig, &dark, 32) == 0);
}
GST_END_TEST;

GST_START_TEST (test_a_fade_leaves_no_gain_behind)
{
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "I420", NULL);

  for (guint number = 0; number <= 30; number++) {
    gdouble gain = pow (number / 30.0, 2);

    fail_unless (
        expose (rig, &(Stage){ SET_ROOM, { gain, gain, gain } }, number) == 0);
  }

  /* What stays dark after one is mended in the end. */
  expose (rig, &(Stage){ SET_PLAIN }, 31);
  expose (rig, &(Stage){ SET_ROOM, { 0.02, 0.02, 0.02 } }, 32);
  for (guint number = 33; number < 200; number += 10)
    expose (rig, &(Stage){ SET_ROOM, DARK }, number);
  assert_measured (rig, "exposure", 2, 0.3);

  /* A dimmer may stop anywhere. */
  for (guint length = 5; length < 20; length += 3) {
    rig_flush (rig);
    for (guint number = 0; number < length + 75;
         number += 1 + 9 * (number > length)) {
      gdouble gain = MIN (0.2 + 0.8 * number / length, 1);

      expose (rig, &(Stage){ SET_ROOM, { gain, gain, gain } }, number);
    }
    assert_measured (rig, "exposure", 0, 0.05);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_cut_is_followed_at_once)
{
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "I420", NULL);
  const Stage dark = { SET_ROOM, DARK_AND_WARM };
  gdouble stops = expose (rig, &dark, 0);
  guint number = 1;

  for (Set set = SET_SLIDE; set <= SET_RED_WALL; set++) {
    const Stage good = { set, AS_IT_IS };
    g_autoptr (Picture) input = stage_draw (&rig->info, &good);

    for (guint i = 0; i < 2; i++) {
      g_autoptr (Picture) output = filter_at (rig, input, number++);

      assert_within (input, output, 1, "after a cut");
    }
    for (guint i = 0; i < 2; i++)
      fail_unless (expose (rig, &dark, number++) == stops, "after set %d", set);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_passer_by_changes_nothing)
{
  g_autoptr (Rig) rig = start (AUTO_LIGHT, "I420", NULL);
  Stage stage = { SET_ROOM, DARK_AND_WARM, { -0.2, 3 } };
  g_autoptr (Picture) empty = film (rig, &stage, 0);
  gdouble stops = get_measured (rig->filter, "exposure");
  guint number = 0;
  gdouble wall[3];

  stage_read (empty, WIDTH / 2, 0, wall);
  for (; number <= 100; number += 4) {
    stage.person.x = -0.2 + 0.014 * number;

    g_autoptr (Picture) output = film (rig, &stage, number);

    assert_light (output, 0.5, 0, wall, 0.05);
  }

  /* Someone who stays is exposed for in the end. */
  stage.person.x = 0.5;
  for (; number < 1000; number += 50)
    expose (rig, &stage, number);

  gdouble settled = get_measured (rig->filter, "exposure");

  fail_unless (settled < stops - 1);
  fail_unless (fabs (settled - expose_afresh (rig, &stage)) < 0.05);
}
GST_END_TEST;

/* With a box around the face, among others that must not count. */
static Picture *
film_boxed (Rig *rig, const Stage *stage, const gchar *label, guint number)
{
  g_autoptr (Picture) input = stage_draw (&rig->info, stage);
  GstBuffer *buffer = picture_to_buffer (input, LAYOUT_DEFAULT);

  GST_BUFFER_PTS (buffer) = number * FRAME_DURATION;
  gst_buffer_add_video_region_of_interest_meta (
      buffer, "window", WIDTH / 4, 0, WIDTH / 8, HEIGHT / 2);
  gst_buffer_add_video_region_of_interest_meta (
      buffer, label, G_MAXINT - 9, -50, G_MAXUINT, G_MAXUINT);
  for (guint i = 0; i < 40; i++)
    gst_buffer_add_video_region_of_interest_meta (
        buffer, label, i, HEIGHT - 2, 1, 1);
  gst_buffer_add_video_region_of_interest_meta (buffer, label,
      (guint) ((stage->person.x - FACE_WIDTH / 2) * WIDTH),
      (guint) ((FACE_Y - FACE_HEIGHT / 2) * HEIGHT),
      (guint) (FACE_WIDTH * WIDTH), (guint) (FACE_HEIGHT * HEIGHT));
  return rig_filter (rig, buffer);
}

GST_START_TEST (test_boxes_are_exposed_for)
{
  static const gdouble face[] = { 0.5 * 0.6, 0.3 * 0.6, 0.22 * 0.6 };
  const Stage backlit = { SET_WINDOW, AS_IT_IS, { 0.5, 0.125 } };
  const Stage lit = { SET_ROOM, DARK, { 0.5, 3 } };
  g_autoptr (Rig) rig =
      start ("auto-exposure=true auto-meter=person,Face", "I420", NULL);

  picture_free (film_boxed (rig, &backlit, "car", 0));
  assert_measured (rig, "exposure", 0, 0);
  rig_flush (rig);

  g_autoptr (Picture) output = film_boxed (rig, &backlit, "face", 0);
  gdouble stops = get_measured (rig->filter, "exposure");
  guint number = 1;

  assert_light (output, 0.5, FACE_Y, face, 0.3);

  /* A detector may skip frames, and later the face may be gone. */
  for (; number < 20; number++)
    fail_unless (expose (rig, &backlit, number) == stops);
  for (; number < 100; number++)
    expose (rig, &backlit, number);
  assert_measured (rig, "exposure", 0, 0.01);

  /* A box is of no use after a cut. */
  picture_free (film_boxed (rig, &backlit, "face", number++));
  for (guint i = 0; i < 3; i++)
    fail_unless (expose (rig, &(Stage){ SET_NIGHT, AS_IT_IS }, number++) == 0);

  rig_flush (rig);
  picture_free (film_boxed (rig, &lit, "face", 0));
  assert_measured (rig, "exposure", 0, 0);
}
GST_END_TEST;

GST_START_TEST (test_tiny_frames)
{
  static const gint sizes[][2] = { { 1, 1 }, { 2, 37 }, { 33, 3 } };
  g_autoptr (Rig) rig = rig_new (AUTO_LIGHT);
  gdouble light[3];

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    rig_set_caps (rig, "BGRA", sizes[i][0], sizes[i][1], NULL);

    g_autoptr (Picture) output =
        film (rig, &(Stage){ SET_PLAIN, { 0.07, 0.07, 0.07 } }, i);

    stage_read (output, 0, 0, light);
    fail_unless (fabs (light[1] - 0.3) < 0.01);
  }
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
    g_autoptr (Pipeline) pipeline =
        pipeline_new (SOURCE "num-buffers=20 ! " SMALL_CAPS
                             " ! videobalance contrast=0.3 saturation=0 ! "
                             "clupload ! clfilter name=filter "
                             "auto-exposure=true auto-time=0 "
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

static Suite *
exposure_suite (void)
{
  Suite *suite = suite_create ("exposure");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_good_pictures_stay, 0, 2);
  add_shared_loop_test (tcase, test_bad_pictures_are_mended_at_once, 4, 0);
  tcase_add_test (tcase, test_white_stays_white_under_a_balance);
  tcase_add_test (tcase, test_black_stays_black);
  tcase_add_test (tcase, test_the_limit_holds);
  tcase_add_test (tcase, test_bars_do_not_count);
  tcase_add_test (tcase, test_a_backdrop_is_no_bar);
  tcase_add_test (tcase, test_captions_do_not_count);
  tcase_add_test (tcase, test_transparent_pixels_do_not_count);
  add_shared_loop_test (tcase, test_hdr_has_its_white_at_203_nits, 2, 1);
  tcase_add_test (tcase, test_a_lamp_is_followed_in_stream_time);
  tcase_add_test (tcase, test_a_fade_leaves_no_gain_behind);
  tcase_add_test (tcase, test_a_cut_is_followed_at_once);
  tcase_add_test (tcase, test_a_passer_by_changes_nothing);
  tcase_add_test (tcase, test_boxes_are_exposed_for);
  tcase_add_test (tcase, test_tiny_frames);
  tcase_add_test (tcase, test_each_frame_is_pushed_with_its_own_measures);
  return suite;
}

GST_CHECK_MAIN (exposure)
