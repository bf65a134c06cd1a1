/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Earlier frames help denoise where they can, and leave no trace where not. */

#include <math.h>

#include "reference/temporal.h"
#include "support/rig.h"
#include "support/scene.h"

#define NOISE 10
#define N_FRAMES 14

static const gchar *const methods[] = { "denoise=10",
  "denoise=10 denoise-method=dct", "denoise=10 denoise-method=median" };

typedef Picture *(*Scene) (const GstVideoInfo *info, gint number);

static Picture *
still (const GstVideoInfo *info, gint number)
{
  return scene_new (info, 1, 0, 1);
}

static Picture *
pan (const GstVideoInfo *info, gint number)
{
  return scene_new (info, 1, number, 1);
}

static Picture *
fast_pan (const GstVideoInfo *info, gint number)
{
  return scene_new (info, 1, 41 * number, 0.3);
}

static Picture *
cut (const GstVideoInfo *info, gint number)
{
  return scene_new (info, number < 9, 0, 0.2);
}

static Picture *
flash (const GstVideoInfo *info, gint number)
{
  Picture *picture = still (info, number);

  FOR_EACH_SAMPLE (picture, 0, x, y)
    AT (picture, 0, x, y) += number == 9 ? 5 : number == 11 ? 30 : 0;
  return picture;
}

/* Frames are in a row, at whatever depth. */
static GPtrArray *
filter_scene (Rig *rig, Scene scene)
{
  GPtrArray *outputs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);

  rig_flush (rig);
  for (gint number = 0; number < N_FRAMES; number++) {
    g_autoptr (Picture) clean = scene (&rig->info, number);
    g_autoptr (Picture) noisy = scene_add_noise (clean, NOISE, number);
    GstBuffer *buffer = picture_to_buffer (noisy, number % N_LAYOUTS);

    if (rig->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE)
      GST_BUFFER_FLAG_SET (buffer,
          number % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
                     : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
    if (number % 3 == 1)
      gst_buffer_add_video_region_of_interest_meta (
          buffer, "face", 40, 32, 50, 40);
    fail_unless_equals_int (
        gst_harness_push (rig->harness, buffer), GST_FLOW_OK);
  }
  for (gint number = 0; number < N_FRAMES; number++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);

    g_ptr_array_add (outputs, picture_read (&rig->info, buffer));
  }
  return outputs;
}

/* In dB over the reference with no history: for the last frame, and the least.
 */
static void
find_gains (Rig *rig, Scene scene, gdouble *last, gdouble *least)
{
  g_autoptr (GPtrArray) outputs = filter_scene (rig, scene);
  Settings settings;

  settings_read (&settings, rig->filter);
  *least = INFINITY;
  for (gint number = least == last ? N_FRAMES - 1 : 0; number < N_FRAMES;
       number++) {
    g_autoptr (Picture) clean = scene (&rig->info, number);
    g_autoptr (Picture) noisy = scene_add_noise (clean, NOISE, number);
    g_autoptr (Picture) alone = reference_filter (noisy, &settings);

    *last = picture_compare (clean, outputs->pdata[number]).psnr -
        picture_compare (clean, alone).psnr;
    *least = MIN (*least, *last);
  }
}

static Rig *
start_temporal (const gchar *method, const gchar *format, const gchar *fields)
{
  Rig *rig = rig_new (method);

  set_properties (rig->filter, "denoise-temporal=1");
  rig_set_caps (rig, format, 203, 140, fields);
  return rig;
}

GST_START_TEST (test_scenes)
{
  static const struct {
    Scene scene;
    gdouble gain;
  } cases[] = { { still, 2.5 }, { pan, 1.5 }, { fast_pan, -0.2 }, { cut, -0.2 },
    { flash, -0.2 } };
  g_autoptr (Rig) rig = start_temporal (methods[__i__], "I420", NULL);
  gdouble last, least;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    find_gains (rig, cases[i].scene, &last, &least);
    /* The median has no strength to lower, so its own blur stays. */
    fail_unless (
        last >= MIN (cases[i].gain, __i__ == 2 ? 1 : INFINITY) && least >= -0.2,
        "scene %u gains %g dB at last, and %g at least", i, last, least);
  }
}
GST_END_TEST;

static const gchar *const layouts[][2] = {
  { "NV12", "interlace-mode=interleaved" }, { "YUY2", NULL }, { "BGRA", NULL },
  { "P010_10LE", "interlace-mode=alternate" }
};

/* The first frame after new caps has no history, at any size. */
GST_START_TEST (test_format)
{
  static const gint sizes[][2] = { { 1, 2 }, { 9, 6 }, { 64, 32 }, { 67, 38 } };
  gboolean is_layout = __i__ < (gint) G_N_ELEMENTS (layouts);
  const gchar *format =
      is_layout ? layouts[__i__][0] : formats[__i__ - G_N_ELEMENTS (layouts)];
  const gchar *fields = is_layout ? layouts[__i__][1] : NULL;
  g_autoptr (Rig) rig =
      start_temporal (methods[__i__ % 4 == 0], format, fields);
  gdouble gain;

  find_gains (rig, still, &gain, &gain);
  fail_unless (gain > 2, "%s gains %g dB", format, gain);
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    rig_set_caps (rig, format, sizes[i][0], sizes[i][1], fields);
    rig_check (rig, i % N_PATTERNS, i % N_LAYOUTS, i);
    picture_free (rig_filter (rig, make_numbered (&rig->info, 0)));
  }
}
GST_END_TEST;

/* A square of twice the noise's contrast moves over a still scene. */
static Picture *
moving_square (const GstVideoInfo *info, gint number)
{
  Picture *picture = scene_new (info, 1, 0, 0);

  FOR_EACH_SAMPLE (picture, 0, x, y) {
    if (x >= 10 + 9 * number && x < 40 + 9 * number && y >= 50 && y < 90)
      AT (picture, 0, x, y) += 2 * NOISE;
  }
  return picture;
}

GST_START_TEST (test_a_moving_edge_leaves_no_ghost)
{
  g_autoptr (Rig) rig = start_temporal (methods[0], "I420", NULL);
  g_autoptr (GPtrArray) outputs = filter_scene (rig, moving_square);

  for (gint number = 1; number < N_FRAMES; number++) {
    g_autoptr (Picture) clean = moving_square (&rig->info, number);
    const Picture *output = outputs->pdata[number];
    gdouble sum = 0;

    /* Where it was a frame ago. */
    for (gint i = 0; i < 6 * 36; i++) {
      gint x = 1 + 9 * number + i % 6, y = 52 + i / 6;

      sum += AT (output, 0, x, y) - AT (clean, 0, x, y);
    }
    fail_unless (fabs (sum) / (6 * 36) < 2, "frame %d is off by %g", number,
        sum / (6 * 36));
  }
}
GST_END_TEST;

/* The view moves up and left, at last faster than motion is followed. */
static Picture *
drift (const GstVideoInfo *info, gint number)
{
  gint top = (N_FRAMES * N_FRAMES - number * number) / 8 * 2;
  GstVideoInfo taller = *info;

  taller.height += 2 * top;

  g_autoptr (Picture) whole =
      scene_new (&taller, 1, 300 - 3 * number * number / 2, 1);
  Picture *picture = picture_new (info);

  for (gint c = 0; c < picture->n_components; c++) {
    FOR_EACH_SAMPLE (picture, c, x, y)
      AT (picture, c, x, y) =
          AT (whole, c, x, y + (top >> info->finfo->h_sub[c]));
  }
  return picture;
}

/* The left of the picture cuts to another scene twice: first too little of it
 * to end the history of the rest, and then enough. */
static Picture *
partial_cuts (const GstVideoInfo *info, gint number)
{
  Picture *picture = still (info, number);
  g_autoptr (Picture) other = scene_new (info, number < 9 ? 2 : 3, 0, 1);
  gint percent = number < 5 ? 0 : number < 9 ? 50 : 65;

  picture_paste (picture, other,
      (GstVideoRectangle){ 0, 0, info->width * percent / 100, info->height });
  return picture;
}

static void
check_scene (Rig *rig, const gchar *name, Scene scene, gdouble strength)
{
  g_autoptr (History) even = history_new (), odd = history_new ();
  gboolean has_fields =
      rig->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;

  g_object_set (rig->filter, "denoise-temporal", strength, NULL);

  g_autoptr (GPtrArray) outputs = filter_scene (rig, scene);

  for (gint number = 0; number < N_FRAMES; number++) {
    g_autoptr (Picture) clean = scene (&rig->info, number);
    g_autoptr (Picture) noisy = scene_add_noise (clean, NOISE, number);
    g_autoptr (Picture) expected = reference_temporal (
        has_fields && number % 2 ? odd : even, noisy, NOISE, strength);
    g_autofree gchar *context = g_strdup_printf ("%s, frame %d", name, number);

    /* Half a code for rounding the output, and some for the 16-bit mean. */
    assert_within (expected, outputs->pdata[number], 0.6, context);
  }
}

/* In these scenes, no choice of a vector or a cut is so close that the
 * kernels' rounding could turn it. */
GST_START_TEST (test_against_the_reference)
{
  /* test_format builds the bilateral method for all layouts but the first. */
  g_autoptr (Rig) rig = __i__ == 0
      ? start_temporal (methods[0], "I420", NULL)
      : start_temporal (methods[0], layouts[__i__][0], layouts[__i__][1]);

  check_scene (rig, "still", still, 0.8);
  check_scene (rig, "pan", pan, 0.9);
  check_scene (rig, "drift", drift, 1);
  check_scene (rig, "cut", cut, 1);
  check_scene (rig, "partial cuts", partial_cuts, 1);
}
GST_END_TEST;

GST_START_TEST (test_depth_and_regions_change_nothing)
{
  g_autoptr (Rig) rig = start_temporal (methods[0], "I420", NULL);

  set_properties (rig->filter, "queue-depth=1");

  g_autoptr (GPtrArray) expected = filter_scene (rig, pan);

  for (guint depth = 2; depth <= 8; depth *= 2) {
    g_object_set (rig->filter, "queue-depth", depth, "roi-type",
        depth == 8 ? "face" : NULL, NULL);

    g_autoptr (GPtrArray) outputs = filter_scene (rig, pan);

    for (gint number = 0; number < N_FRAMES; number++) {
      g_autoptr (Picture) clean = pan (&rig->info, number);
      g_autoptr (Picture) boxed = scene_add_noise (clean, NOISE, number);

      if (number % 3 == 1)
        picture_paste (boxed, expected->pdata[number],
            (GstVideoRectangle){ 40, 32, 50, 40 });
      assert_within (depth == 8 ? boxed : expected->pdata[number],
          outputs->pdata[number], 0, "again");
    }
  }
}
GST_END_TEST;

/* The last unit of an odd row has a sample beyond the picture. */
GST_START_TEST (test_no_stale_sample_ends_a_row)
{
  g_autoptr (Rig) rig =
      rig_new ("denoise=10 denoise-method=dct denoise-temporal=1");

  rig_set_caps (rig, "YUY2", 241, 65, NULL);

  GstBuffer *input = gst_buffer_new_and_alloc (rig->info.size);
  g_autofree guint8 *grey =
      memset (g_malloc (rig->info.size), 128, rig->info.size);

  gst_buffer_fill (input, 0, grey, rig->info.size);

  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, input);

  gst_check_buffer_data (output, grey, rig->info.size);
}
GST_END_TEST;

static Suite *
temporal_suite (void)
{
  Suite *suite = suite_create ("temporal");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_scenes, 0, G_N_ELEMENTS (methods));
  add_shared_loop_test (tcase, test_format,
      G_N_ELEMENTS (layouts) + (is_full_run () ? N_FORMATS : 0), 0);
  for (gint i = 0; i < (gint) G_N_ELEMENTS (layouts); i++) {
    if (i == 0 || is_in_share (i))
      tcase_add_loop_test (tcase, test_against_the_reference, i, i + 1);
  }
  tcase_add_test (tcase, test_a_moving_edge_leaves_no_ghost);
  tcase_add_test (tcase, test_depth_and_regions_change_nothing);
  tcase_add_test (tcase, test_no_stale_sample_ends_a_row);
  return suite;
}

GST_CHECK_MAIN (temporal)
