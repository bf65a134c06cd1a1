/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Boxes follow a clwarp, and what they hold stays hidden after it. */

#include <math.h>

#include "support/pipeline.h"
#include "support/scene.h"
#include "support/system.h"
#include "support/warper.h"

#define CAPS "video/x-raw,format=NV12,width=160,height=120,framerate=25/1"
#define BRIGHT 130

static GstBuffer *
draw_face (const GstVideoInfo *info, GstVideoRectangle face)
{
  g_autoptr (Picture) picture = picture_new (info);

  FOR_EACH_SAMPLE (picture, 0, x, y)
    AT (picture, 0, x, y) =
        x >= face.x && x < face.x + face.w && y >= face.y && y < face.y + face.h
        ? 235
        : 60;
  return picture_to_buffer (picture, LAYOUT_DEFAULT);
}

static const struct {
  const gchar *properties;
  GstVideoRectangle face;
} faces[] = {
  { "rotation=40 zoom=0.7", { 30, 20, 25, 40 } },
  { "rotation=20 zoom=9", { 50, 30, 60, 60 } }, /* it fills the frame */
  { "rotation=45 shift-x=60", { 90, 30, 60, 30 } },
  { "shift-x=100", { 90, 30, 60, 30 } }, /* it is gone */
  { "lens=pinhole distortion=-0.15,0.01,0,0 zoom=0.8",
      { 20, 5, 120, 15 } }, /* its sides bulge */
  { "lens=fisheye lens-fov=220 fov=120 pan=40",
      { 10, 30, 90, 50 } }, /* a part is behind */
  { "lens=fisheye view=panorama fov=360 tilt=90 zoom=0.9",
      { 70, 50, 22, 24 } }, /* on a pole */
  { "lens=equirectangular view=panorama fov=360 pan=180",
      { 70, 50, 22, 24 } }, /* on the seam */
  { "lens=equirectangular fov=90 tilt=90", { 0, 0, 160, 12 } },
  { "matrix=-1,0.6,0,0,-0.4,0,0,0.012,-1", { 40, 10, 100, 110 } },
};

/* The box holds every pixel that shows the face, and little else. */
GST_START_TEST (test_boxes)
{
  g_autoptr (Rig) rig = rig_new_for ("clwarp", faces[__i__].properties);
  const GstVideoRectangle face = faces[__i__].face;

  converter_set_caps (rig, "NV12,160x120", "");

  GstBuffer *input = draw_face (&rig->info, face);

  gst_buffer_add_video_region_of_interest_meta (
      input, "face", face.x, face.y, face.w, face.h);

  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, input);
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta_id (output, 0);
  const Warp warp = warper_read (rig);
  gint low[] = { 999, 999 }, high[] = { 0, 0 };

  for (gint i = 0; i < 160 * 120; i++) {
    const gint pixel[] = { i % 160, i / 160 };
    gdouble p[] = { pixel[0], pixel[1] };

    if (!warp_find_source (&warp, p) ||
        fabs (p[0] + 0.5 - face.x - face.w / 2.0) > face.w / 2.0 ||
        fabs (p[1] + 0.5 - face.y - face.h / 2.0) > face.h / 2.0)
      continue;
    for (guint axis = 0; axis < 2; axis++) {
      low[axis] = MIN (low[axis], pixel[axis]);
      high[axis] = MAX (high[axis], pixel[axis] + 1);
    }
  }
  fail_unless ((box != NULL) == (high[0] > 0));
  if (!box)
    return;

  const gint spare[] = { low[0] - (gint) box->x, low[1] - (gint) box->y,
    (gint) (box->x + box->w) - high[0], (gint) (box->y + box->h) - high[1] };

  for (guint i = 0; i < G_N_ELEMENTS (spare); i++)
    fail_unless (spare[i] >= 0 && spare[i] <= (__i__ < 5 ? 2 : 5),
        "side %u has %d to spare", i, spare[i]);
}
GST_END_TEST;

#define HIDE "clfilter fill-color=0xff000000 roi-type=face "

static void
assert_hidden (const Picture *picture, guint frame)
{
  FOR_EACH_SAMPLE (picture, 0, x, y) {
    if (AT (picture, 0, x, y) > BRIGHT)
      ck_abort_msg ("frame %u shows the secret at %d, %d", frame, x, y);
  }
}

/* For the first branch of a tee, so that only the second has the boxes. */
static GstPadProbeReturn
drop_boxes (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstMeta *meta;

  probe->data = gst_buffer_make_writable (probe->data);
  while ((meta = gst_buffer_get_meta (
              probe->data, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)))
    gst_buffer_remove_meta (probe->data, meta);
  return GST_PAD_PROBE_OK;
}

typedef struct {
  GstHarness *harness;
  GstElement *warp; /* the element of that name, or NULL */
  GstVideoInfo info;
} Chain;

static Chain
chain_start (const gchar *description)
{
  Chain chain = { gst_harness_new_parse (description) };
  GstBin *bin = GST_BIN (chain.harness->element);
  g_autoptr (GstElement) tee = gst_bin_get_by_name (bin, "t");

  chain.warp = gst_bin_get_by_name (bin, "warp");
  gst_video_info_set_format (&chain.info, GST_VIDEO_FORMAT_NV12, 160, 120);
  gst_harness_set_live (chain.harness, FALSE);
  gst_harness_set_caps_str (chain.harness, CAPS, CAPS);
  if (tee)
    gst_pad_add_probe (
        tee->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, drop_boxes, NULL, NULL);
  return chain;
}

static void
chain_stop (Chain *chain)
{
  gst_clear_object (&chain->warp);
  gst_harness_teardown (chain->harness);
}

/* Takes the buffer, which becomes the frame of that number. box may be NULL. */
static Picture *
chain_run (
    Chain *chain, guint number, GstBuffer *buffer, const GstVideoRectangle *box)
{
  GST_BUFFER_PTS (buffer) = number * FRAME_DURATION;
  GST_BUFFER_DURATION (buffer) = FRAME_DURATION;
  if (box)
    gst_buffer_add_video_region_of_interest_meta (
        buffer, "face", box->x, box->y, box->w, box->h);

  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (chain->harness, buffer);

  return picture_read (&chain->info, output);
}

static void
check_hidden (
    Chain *chain, guint number, GstBuffer *buffer, const GstVideoRectangle *box)
{
  g_autoptr (Picture) picture = chain_run (chain, number, buffer, box);

  assert_hidden (picture, number);
}

/* The face is found once, while it is out of view, and the view then swings
 * across it. */
GST_START_TEST (test_a_face_stays_hidden)
{
  static const gchar *const chains[] = {
    "clwarp name=warp ! " HIDE "roi-hold=5",
    "clwarp name=warp ! clconvertscale video-direction=180 crop-left=9 ! "
    "clwarp rotation=10 ! video/x-raw(ANY),width=160,height=120 ! " HIDE
    "roi-hold=5",
    /* The box comes by way of a second stream, which is not warped. */
    "tee name=t ! queue ! clwarp name=warp ! clcombiner name=c t. ! queue ! "
    "c.second c. ! " HIDE "roi-hold=5",
  };
  const GstVideoRectangle face = { 100, 40, 16, 20 };
  Chain chain = chain_start (chains[__i__]);
  guint n_hidden = 0;

  set_properties (chain.warp, "lens=fisheye fov=70");
  for (guint i = 0; i < 7; i++) {
    g_object_set (chain.warp, "pan", 20.0 * i - 50, NULL);

    g_autoptr (Picture) picture = chain_run (
        &chain, i, draw_face (&chain.info, face), i == 0 ? &face : NULL);

    assert_hidden (picture, i);
    /* Not the whole frame is hidden. */
    n_hidden += AT (picture, 0, 80, 60) < 30;
  }
  fail_unless (n_hidden <= 2);
  chain_stop (&chain);
}
GST_END_TEST;

#define BRANCHES(main, second)                                             \
  "tee name=t ! queue ! " main " ! clcombiner name=c t. ! queue ! " second \
  " ! c.second c. ! "
#define MASKED "clfilter fill-color=0xff000000 roi-mask=true"

/* The secret is an ellipse in the box, or with a margin, a larger rectangle. */
static GstBuffer *
draw_secret (const GstVideoInfo *info, GstVideoRectangle box, gint margin)
{
  g_autoptr (Picture) picture = picture_new (info);

  FOR_EACH_SAMPLE (picture, 0, x, y) {
    gdouble u = fabs (x + 0.5 - box.x - box.w / 2.0) / (box.w / 2.0 + margin);
    gdouble v = fabs (y + 0.5 - box.y - box.h / 2.0) / (box.h / 2.0 + margin);

    AT (picture, 0, x, y) = (margin ? MAX (u, v) : hypot (u, v)) < 1 ? 235 : 16;
  }
  return picture_to_buffer (picture, LAYOUT_DEFAULT);
}

GST_START_TEST (test_no_part_shows)
{
  static const struct {
    const gchar *chain;
    GstVideoRectangle box;
    gint margin;
  } cases[] = {
    { "clwarp shift-x=-60 ! " HIDE "roi-shape=ellipse", { 30, 30, 60, 60 } },
    { "clwarp rotation=45 ! " HIDE "roi-shape=ellipse", { 70, 10, 20, 100 } },
    /* A round one is stretched, and then turned. */
    { "clwarp matrix=0.25,0,60,0,1,0,0,0,1 rotation=45 ! " HIDE
      "roi-shape=ellipse",
        { 68, 48, 24, 24 } },
    { "clwarp lens=fisheye view=panorama fov=360 tilt=90 rotation=40 zoom=0.7 "
      "! " HIDE "roi-shape=ellipse",
        { 70, 66, 20, 20 } },
    { "clwarp zoom=8 ! " HIDE "roi-shape=ellipse", { 74, 54, 12, 11 } },
    { BRANCHES ("identity", "clwarp rotation=45") HIDE "roi-shape=ellipse",
        { 70, 10, 20, 100 } },
    { "clwarp rotation=45 ! " CAPS " ! videoscale add-borders=false ! "
      "video/x-raw,width=120,height=120,pixel-aspect-ratio=1/1 ! " HIDE
      "roi-shape=ellipse ! videoscale add-borders=false ! identity",
        { 70, 10, 20, 100 } },
    { "clwarp shift-x=-85 ! " HIDE "roi-margin=0.3", { 30, 30, 60, 60 }, 14 },
    { "clwarp shift-x=-95 ! " HIDE "roi-margin=0.3", { 30, 30, 60, 60 }, 14 },
    { BRANCHES ("clwarp shift-x=40",
          "videoscale add-borders=false ! "
          "video/x-raw,width=80,height=120,pixel-aspect-ratio=1/1") HIDE,
        { 30, 30, 20, 20 } },
    { BRANCHES ("identity", "clwarp shift-x=-70") HIDE, { 30, 30, 20, 20 } },
    { BRANCHES ("clwarp shift-x=40", "identity") MASKED, { 30, 30, 20, 20 } },
    { BRANCHES ("identity", "identity") "clwarp shift-x=40 ! " MASKED,
        { 30, 30, 20, 20 } },
  };
  const GstVideoRectangle box = cases[__i__].box;
  Chain chain = chain_start (cases[__i__].chain);

  check_hidden (
      &chain, 0, draw_secret (&chain.info, box, cases[__i__].margin), &box);
  chain_stop (&chain);
}
GST_END_TEST;

/* While the view stays, a held box hides just what it did when it was found. */
GST_START_TEST (test_a_held_box_keeps_its_size)
{
  static const gchar *const views[] = { "rotation=40",
    "lens=fisheye fov=90 pan=10 rotation=-110" };
  const GstVideoRectangle face = { 70, 50, 20, 22 };
  Chain chain = chain_start ("clwarp name=warp ! " HIDE "roi-hold=5");
  guint n_black[2] = { 0 };

  set_properties (chain.warp, views[__i__]);
  for (guint i = 0; i < 2; i++) {
    g_autoptr (Picture) picture = chain_run (
        &chain, i, draw_face (&chain.info, face), i == 0 ? &face : NULL);

    assert_hidden (picture, i);
    FOR_EACH_SAMPLE (picture, 0, x, y)
      n_black[i] += AT (picture, 0, x, y) < 30;
  }
  fail_unless_equals_int (n_black[1], n_black[0]);
  chain_stop (&chain);
}
GST_END_TEST;

/* The ellipse must not flicker into a rectangle as a face crosses a mild lens.
 * Every other frame has only the held box. */
GST_START_TEST (test_an_ellipse_stays_one)
{
  g_autofree gchar *description =
      g_strconcat ("clwarp name=warp lens=pinhole distortion=-0.1,0,0,0 ! ",
          __i__ ? "tee name=both ! queue ! clcombiner name=c both. ! queue ! "
                  "c.second c. ! "
                : "",
          HIDE "roi-shape=ellipse roi-hold=0.05", NULL);
  Chain chain = chain_start (description);

  for (guint i = 0; i < 30; i++) {
    const GstVideoRectangle face = { 15 + 6 * (gint) (i / 2), 15, 36, 44 };
    gint low[] = { 999, 999 }, high[] = { 0, 0 }, n_black = 0;

    g_object_set (chain.warp, "rotation", i / 10.0, NULL);

    g_autoptr (Picture) picture = chain_run (
        &chain, i, draw_face (&chain.info, face), i % 2 ? NULL : &face);

    FOR_EACH_SAMPLE (picture, 0, x, y) {
      if (AT (picture, 0, x, y) > 30)
        continue;
      n_black++;
      for (guint axis = 0; axis < 2; axis++) {
        low[axis] = MIN (low[axis], axis ? y : x);
        high[axis] = MAX (high[axis], (axis ? y : x) + 1);
      }
    }

    gdouble share = (gdouble) n_black / (high[0] - low[0]) / (high[1] - low[1]);

    fail_unless (fabs (share - G_PI_4) < 0.06,
        "frame %u hides %.2f of its bounds", i, share);
  }
  chain_stop (&chain);
}
GST_END_TEST;

static void
choose_view (GstElement *warp, GRand *random)
{
  static const gchar *const lenses[] = { "lens=none",
    "lens=pinhole view=perspective", "lens=fisheye view=perspective",
    "lens=fisheye view=panorama", "lens=equirectangular view=perspective",
    "lens=equirectangular view=panorama" };
  g_autofree gchar *matrix = g_strdup_printf (
      "%de-2 %de-2 0 0 %de-2 0 %de-4 %de-4 1",
      g_rand_int_range (random, 30, 150), g_rand_int_range (random, -50, 50),
      g_rand_int_range (random, 30, 150), g_rand_int_range (random, -30, 30),
      g_rand_int_range (random, -30, 30));
  gdouble numbers[5];

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    numbers[i] = g_rand_double_range (random, -1, 1);
  set_properties (
      warp, lenses[g_rand_int_range (random, 0, G_N_ELEMENTS (lenses))]);
  g_object_set (warp, "matrix", g_rand_boolean (random) ? matrix : NULL,
      "rotation", 180 * numbers[0], "zoom", 0.9 + 0.4 * numbers[1], "pan",
      40 * numbers[2], "tilt", 80 * numbers[3], "fov", 120 + 50 * numbers[4],
      NULL);
}

#define HELD_ELLIPSE \
  "clwarp name=warp ! " HIDE "roi-shape=ellipse roi-hold=0.05"

/* An ellipse is found in one random view, and held into another. */
GST_START_TEST (test_no_part_shows_in_random_views)
{
  gdouble margin = __i__ ? 0.25 : 0;
  Chain chain =
      chain_start (__i__ ? HELD_ELLIPSE " roi-margin=0.25" : HELD_ELLIPSE);
  g_autoptr (GRand) random =
      g_rand_new_with_seed (read_number ("STRESS_SEED", 1));

  for (guint i = 0; i < read_number ("STRESS_ACTIONS", 150); i++) {
    GstVideoRectangle box;

    box.w = g_rand_int_range (random, 8, 70);
    box.h = g_rand_int_range (random, 8, 70);
    box.x = g_rand_int_range (random, 0, 160 - box.w);
    box.y = g_rand_int_range (random, 0, 120 - box.h);

    gint across = (gint) (margin * box.w), down = (gint) (margin * box.h);
    const GstVideoRectangle secret = { box.x - across, box.y - down,
      box.w + 2 * across, box.h + 2 * down };

    for (guint age = 0; age < 2; age++) {
      choose_view (chain.warp, random);
      check_hidden (&chain, 10 * i + age, draw_secret (&chain.info, secret, 0),
          age ? NULL : &box);
    }
  }
  chain_stop (&chain);
}
GST_END_TEST;

/* A long ellipse is found upright, and the view turns while it is held. */
GST_START_TEST (test_a_held_ellipse_turns)
{
  const GstVideoRectangle box = { 72, 10, 16, 100 };
  Chain chain = chain_start (
      "clwarp name=warp zoom=0.9 ! " HIDE "roi-shape=ellipse roi-hold=5");

  for (guint i = 0; i < 7; i++) {
    g_object_set (chain.warp, "rotation", 15.0 * i, NULL);
    check_hidden (
        &chain, i, draw_secret (&chain.info, box, 0), i == 0 ? &box : NULL);
  }
  chain_stop (&chain);
}
GST_END_TEST;

/* Half of the box is outside the frame, and the warp starts while it is held.
 */
GST_START_TEST (test_a_held_margin_outside_the_frame)
{
  const GstVideoRectangle box = { -40, 22, 80, 76 };
  Chain chain =
      chain_start ("clwarp name=warp ! " HIDE "roi-margin=0.3 roi-hold=5");

  for (guint i = 0; i < 2; i++) {
    g_object_set (chain.warp, "zoom", i ? 0.7 : 1.0, NULL);
    check_hidden (
        &chain, i, draw_secret (&chain.info, box, 22), i == 0 ? &box : NULL);
  }
  chain_stop (&chain);
}
GST_END_TEST;

static GstPadProbeReturn
detect_once (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  probe->data = gst_buffer_make_writable (probe->data);
  gst_buffer_add_video_region_of_interest_meta (
      probe->data, "face", 4, 30, 40, 50);
  return GST_PAD_PROBE_REMOVE;
}

/* A box is found after the warp, near the frame's edge. As the view barely
 * moves, it keeps its margin and the size of its squares. */
GST_START_TEST (test_a_held_box_keeps_its_margin_and_squares)
{
  Chain chain = chain_start (
      "clwarp name=warp lens=equirectangular fov=120 ! clfilter roi-type=face "
      "roi-margin=0.5 roi-hold=5 pixelate=4 pixelate-squares=4");
  g_autoptr (Picture) input =
      picture_new_pattern (&chain.info, PATTERN_SCENE, 0);

  gst_pad_add_probe (chain.warp->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      detect_once, NULL, NULL);
  for (guint i = 0; i < 2; i++) {
    g_object_set (chain.warp, "shift-x", i * 0.01, NULL);

    g_autoptr (Picture) picture =
        chain_run (&chain, i, picture_to_buffer (input, LAYOUT_DEFAULT), NULL);

    for (gint y = 6; y < 104; y++) {
      for (gint x = 0; x < 64; x++) {
        if (AT (picture, 0, x, y) != AT (picture, 0, x / 16 * 16, y))
          ck_abort_msg ("frame %u has detail at %d, %d", i, x, y);
      }
    }
  }
  chain_stop (&chain);
}
GST_END_TEST;

static GstPadProbeReturn
detect_twice (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  probe->data = gst_buffer_make_writable (probe->data);
  if (GST_BUFFER_PTS (probe->data) / FRAME_DURATION % 3 < 2)
    gst_buffer_add_video_region_of_interest_meta (
        probe->data, "face", 70, 10, 20, 100);
  return GST_PAD_PROBE_OK;
}

/* A detector after the warp gives one box in two views, which are turned
 * opposite ways. Both boxes have the same bounds before the warp. */
GST_START_TEST (test_one_box_in_mirrored_views)
{
  Chain chain = chain_start (
      "clwarp name=warp ! " HIDE "roi-shape=ellipse roi-hold=0.09");

  gst_pad_add_probe (chain.warp->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      detect_twice, NULL, NULL);
  for (guint i = 0; i < 3 * 50; i++) {
    gint degrees = 20 + (gint) i / 3;
    gdouble c = cos (degrees * G_PI / 180), s = sin (degrees * G_PI / 180);
    g_autoptr (Picture) picture = picture_new (&chain.info);

    FOR_EACH_SAMPLE (picture, 0, x, y) {
      gdouble u = x - 79.5, v = y - 59.5;

      AT (picture, 0, x, y) =
          hypot ((c * u - s * v) / 8, (s * u + c * v) / 48) < 1 ? 235 : 16;
    }
    g_object_set (
        chain.warp, "rotation", (gdouble) (i % 3 ? -degrees : degrees), NULL);
    check_hidden (&chain, i, picture_to_buffer (picture, LAYOUT_DEFAULT), NULL);
  }
  chain_stop (&chain);
}
GST_END_TEST;

/* The face is still in the scene, and is found on one frame of a shake. A flip
 * then moves the scene. In the second run, more boxes follow in a corner than
 * are held exactly, and the shake is too large for their rounding to cover. */
GST_START_TEST (test_a_held_box_stays_with_a_stabilized_scene)
{
  static const gint shakes[] = { 0, 4, -4, 3, -5, 5 };
  const GstVideoRectangle box = { 40, 50, 16, 16 };
  Chain chain =
      chain_start ("clwarp stabilize=true ! clconvertscale name=warp ! " HIDE
                   "roi-margin=0.1 roi-hold=5");

  for (guint i = 0; i < G_N_ELEMENTS (shakes); i++) {
    g_autoptr (Picture) picture = picture_new (&chain.info);

    FOR_EACH_SAMPLE (picture, 0, x, y) {
      gint u = x + (__i__ + 1) * shakes[i];
      gboolean is_face =
          u >= box.x && u < box.x + box.w && y >= box.y && y < box.y + box.h;

      AT (picture, 0, x, y) =
          is_face ? 235 : round (16 + 100 * draw_ground (u, y, 1));
    }
    if (i == 3)
      set_properties (chain.warp, "video-direction=horiz");

    GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);

    for (guint n = 0; __i__ && i == 1 && n < 2500; n++)
      gst_buffer_add_video_region_of_interest_meta (
          buffer, "face", 110 + n % 25, 15 + n / 25 % 10, 1 + n / 250, 2);

    g_autoptr (Picture) output =
        chain_run (&chain, i, buffer, i == 0 ? &box : NULL);

    assert_hidden (output, i);
    /* Not the whole frame is hidden. */
    fail_unless (AT (output, 0, 80, 100) > 16);
  }
  chain_stop (&chain);
}
GST_END_TEST;

static Suite *
warpboxes_suite (void)
{
  Suite *suite = suite_create ("warpboxes");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_boxes, 0, G_N_ELEMENTS (faces));
  tcase_add_loop_test (tcase, test_a_face_stays_hidden, 0, 3);
  tcase_add_loop_test (tcase, test_no_part_shows, 0, 13);
  tcase_add_loop_test (tcase, test_a_held_box_keeps_its_size, 0, 2);
  tcase_add_loop_test (tcase, test_an_ellipse_stays_one, 0, 2);
  tcase_add_loop_test (tcase, test_no_part_shows_in_random_views, 0, 2);
  tcase_add_test (tcase, test_a_held_ellipse_turns);
  tcase_add_test (tcase, test_a_held_margin_outside_the_frame);
  tcase_add_test (tcase, test_a_held_box_keeps_its_margin_and_squares);
  tcase_add_test (tcase, test_one_box_in_mirrored_views);
  tcase_add_loop_test (
      tcase, test_a_held_box_stays_with_a_stabilized_scene, 0, 2);
  return suite;
}

GST_CHECK_MAIN (warpboxes)
