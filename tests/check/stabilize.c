/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clwarp's stabiliser. It reads only luma, so the frames carry the place of
 * each pixel in the scene as Cb and Cr, which tells where the output looks. */

#include <math.h>

#include "support/scene.h"
#include "support/warper.h"

#define WIDTH 256
#define HEIGHT 144
#define FORMAT "Y444_16LE,256x144"
/* The codes of chroma for one pixel of the scene, and for its origin. */
#define CODES_PER_PIXEL 64
#define ORIGIN 12000
#define MAX_FRAMES 90

/* Of the frame's middle in the scene. */
typedef struct {
  gdouble x, y, roll;
} Pose;

typedef struct {
  Pose pose;
  guint seed;
  gdouble contrast, noise; /* 1 is usual; in 8-bit codes */
  gdouble truck_left,
      truck_right; /* in the frame; its texture moves with the first */
  gboolean has_logo;
  gint bar_width; /* of black, at each side */
  gdouble tile;   /* the size of a pattern in place of the scene, or 0 */
} Shot;

typedef struct {
  Rig *rig;
  GRand *random;
  Pose in[MAX_FRAMES], out[MAX_FRAMES];
  guint n_in, n_out;
} Film;

static Film
film_start (const gchar *properties)
{
  g_autofree gchar *all =
      g_strconcat ("stabilize=true method=bilinear ", properties, NULL);
  Film film = { rig_new_for ("clwarp", all), g_rand_new_with_seed (1) };

  converter_set_caps (film.rig, FORMAT, "");
  return film;
}

static void
film_clear (Film *film)
{
  rig_free (film->rig);
  g_rand_free (film->random);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Film, film_clear)

static gdouble
draw_random (Film *film, gdouble deviation)
{
  return deviation * sqrt (3) * g_rand_double_range (film->random, -1, 1);
}

static Pose
shake (Film *film, gdouble x, gdouble size)
{
  Pose pose = { x + draw_random (film, size) };

  pose.y = draw_random (film, size);
  pose.roll = draw_random (film, size / 400);
  return pose;
}

/* Fails if any of the border shows. */
static Pose
read_pose (Film *film, GstBuffer *buffer)
{
  g_autoptr (Picture) picture = picture_read (&film->rig->info, buffer);
  gdouble ends[2][2];

  for (gint i = 0; i < 4; i++) {
    gint x = i & 1 ? WIDTH - 1 : 0, y = i & 2 ? HEIGHT - 1 : 0;
    gdouble step =
        fabs (AT (picture, 2, x, y) - AT (picture, 2, x, ABS (y - 4)));

    fail_unless (step > CODES_PER_PIXEL && step < 5 * CODES_PER_PIXEL);
  }
  for (gint i = 0; i < 4; i++) {
    gint c = 1 + i % 2, x = i < 2 ? 20 : WIDTH - 21;

    ends[i / 2][i % 2] =
        ((AT (picture, c, x, HEIGHT / 2 - 1) + AT (picture, c, x, HEIGHT / 2)) /
                2 -
            ORIGIN) /
        CODES_PER_PIXEL;
  }
  return (Pose){ (ends[0][0] + ends[1][0]) / 2, (ends[0][1] + ends[1][1]) / 2,
    atan2 (ends[1][1] - ends[0][1], ends[1][0] - ends[0][0]) };
}

static void
film_collect (Film *film)
{
  while (gst_harness_buffers_in_queue (film->rig->harness) > 0) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (film->rig->harness);

    fail_unless_equals_uint64 (
        GST_BUFFER_PTS (buffer), film->n_out * FRAME_DURATION);
    film->out[film->n_out++] = read_pose (film, buffer);
  }
}

static GstBuffer *
film_draw (Film *film, Shot shot)
{
  g_autoptr (Picture) picture = picture_new (&film->rig->info);
  gdouble cosine = cos (shot.pose.roll), sine = sin (shot.pose.roll);

  FOR_EACH_SAMPLE (picture, 0, column, row) {
    gdouble u = column - (WIDTH - 1) / 2.0, v = row - (HEIGHT - 1) / 2.0;
    gdouble x = shot.pose.x + cosine * u - sine * v,
            y = shot.pose.y + sine * u + cosine * v;
    gdouble luma = 0.5 + shot.contrast * (draw_ground (x, y, shot.seed) - 0.5);

    if (shot.tile > 0)
      luma = 0.5 +
          0.3 * sin (2 * G_PI * x / shot.tile) * sin (2 * G_PI * y / shot.tile);
    if (MIN (column, WIDTH - 1 - column) < shot.bar_width)
      luma = 16 / 255.0;
    if (column >= shot.truck_left && column < shot.truck_right && row > 30)
      luma = draw_ground (x - shot.truck_right, y, 99);
    if (shot.has_logo && column > WIDTH - 70 && row < 45)
      luma = draw_ground (column, row, 98);
    AT (picture, 0, column, row) =
        round (256 * (255 * luma + draw_random (film, shot.noise)));
    AT (picture, 1, column, row) = round (ORIGIN + CODES_PER_PIXEL * x);
    AT (picture, 2, column, row) = round (ORIGIN + CODES_PER_PIXEL * y);
  }

  GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);

  GST_BUFFER_PTS (buffer) = film->n_in * FRAME_DURATION;
  GST_BUFFER_DURATION (buffer) = FRAME_DURATION;
  film->in[film->n_in++] = shot.pose;
  return buffer;
}

static void
film_shoot (Film *film, Shot shot)
{
  fail_unless_equals_int (
      gst_harness_push (film->rig->harness, film_draw (film, shot)),
      GST_FLOW_OK);
  film_collect (film);
}

static void
film_end (Film *film)
{
  gst_harness_push_event (film->rig->harness, gst_event_new_eos ());
  film_collect (film);
  fail_unless_equals_int (film->n_out, film->n_in);
}

/* In pixels, on average over the frame. */
static gdouble
get_distance (Pose a, Pose b)
{
  return hypot (hypot (a.x - b.x, a.y - b.y),
      (a.roll - b.roll) * hypot (WIDTH, HEIGHT) / sqrt (12));
}

static gdouble
add_motion (const Pose *poses, guint count)
{
  gdouble sum = 0;

  for (guint i = 1; i < count; i++)
    sum += get_distance (poses[i - 1], poses[i]);
  return sum;
}

/* Something drives through, and a logo stays where it is. */
GST_START_TEST (test_shake)
{
  g_auto (Film) film = film_start (__i__ ? "stabilize-delay=15" : "");

  for (gint i = 0; i < 50; i++)
    film_shoot (&film,
        (Shot){ shake (&film, 0, i ? 2 : 0), 0, i < 25 ? 1 : 0.8, 1, 3 * i - 70,
            3 * i, TRUE });
  film_end (&film);

  gdouble left =
      add_motion (film.out, film.n_out) / add_motion (film.in, film.n_in);

  fail_unless (
      left < (__i__ ? 0.03 : 0.04), "%.3f of the motion is left", left);
  fail_unless_equals_uint64 (get_stat (film.rig->filter, "uploads"), film.n_in);
}
GST_END_TEST;

GST_START_TEST (test_hard_scenes)
{
  static const Shot scenes[] = { { .tile = 13 }, { .tile = 30 },
    { .contrast = 1, .bar_width = 80 } };
  g_auto (Film) film = film_start ("");

  for (gint i = 0; i < 20; i++) {
    Shot shot = scenes[__i__];

    shot.pose = shake (&film, 0, i ? 0.8 : 0);
    shot.noise = 1;
    film_shoot (&film, shot);
  }
  film_end (&film);

  gdouble left =
      add_motion (film.out, film.n_out) / add_motion (film.in, film.n_in);

  fail_unless (left < 0.06, "%.3f of the motion is left", left);
}
GST_END_TEST;

GST_START_TEST (test_a_fixed_camera)
{
  static const Shot scenes[] = {
    { .contrast = 1, .noise = 2 }, { .contrast = 0 },
    { .contrast = 0, .noise = 20 }, { .contrast = 0.1, .noise = 6 },
    { .contrast = 1,
        .noise = 1,
        .truck_left = -1000 }, /* it comes to cover most of the frame */
    { .contrast = 0,
        .noise = 1,
        .truck_left = 1 }, /* a small thing before a blank wall */
  };
  g_auto (Film) film = film_start ("");

  for (gint i = 0; i < 30; i++) {
    Shot shot = scenes[__i__];

    shot.truck_right = shot.truck_left < 0 ? 6 * i
        : shot.truck_left > 0              ? 100 + 2 * i
                                           : 0;
    shot.truck_left = shot.truck_left > 0 ? shot.truck_right - 60 : 0;
    film_shoot (&film, shot);
  }
  film_end (&film);
  for (guint i = 0; i < film.n_out; i++)
    fail_unless (get_distance (film.out[i], (Pose){ 0 }) < 0.05, "frame %u", i);
}
GST_END_TEST;

GST_START_TEST (test_following_time)
{
  g_auto (Film) film = film_start (__i__ ? "stabilize-time=0.4" : "");
  guint n_frames = __i__ ? 10 : 25;

  for (guint i = 0; i <= n_frames; i++)
    film_shoot (&film, (Shot){ { i ? 5 : 0 }, .contrast = 1 });
  film_end (&film);
  fail_unless (fabs (film.out[n_frames].x / 5 - 0.63) < 0.05, "%g",
      film.out[n_frames].x);
}
GST_END_TEST;

/* The pan would fill the margin in six frames. */
GST_START_TEST (test_a_pan)
{
  const gdouble speed = 4;
  g_auto (Film) film = film_start (__i__ ? "stabilize-delay=15" : "");

  for (gint i = 0; i < MAX_FRAMES; i++)
    film_shoot (&film,
        (Shot){
            shake (&film, speed * CLAMP (i - 15, 0, 25), 0.7), .contrast = 1 });
  film_end (&film);
  for (guint i = 2; i < film.n_out; i++) {
    gdouble step = film.out[i].x - film.out[i - 1].x,
            before = film.out[i - 1].x - film.out[i - 2].x;

    fail_unless (fabs (step - before) < speed * (__i__ ? 0.1 : 0.25),
        "a jerk of %g at frame %u", step - before, i);
    fail_unless (step > -0.1 * speed, "it swings back at frame %u", i);
  }
  fail_unless (fabs (film.out[MAX_FRAMES - 1].x - 25 * speed) < 3, "%g",
      film.out[MAX_FRAMES - 1].x);
}
GST_END_TEST;

/* read_pose() looks for the border. */
GST_START_TEST (test_shake_beyond_the_margin)
{
  g_auto (Film) film =
      film_start (__i__ ? "stabilize-margin=0.02 stabilize-delay=4"
                        : "stabilize-margin=0.02");

  for (gint i = 0; i < 20; i++)
    film_shoot (&film, (Shot){ shake (&film, 0, 8), .contrast = 1 });
  film_end (&film);
  fail_unless (
      add_motion (film.out, film.n_out) < add_motion (film.in, film.n_in));
}
GST_END_TEST;

GST_START_TEST (test_starting_afresh)
{
  g_auto (Film) film = film_start (__i__ == 3 ? "stabilize-delay=2" : "");

  for (gint i = 0; i < 3; i++)
    film_shoot (&film, (Shot){ { i ? 8 : 0 }, .contrast = 1 });
  if (__i__ != 3)
    rig_drain (film.rig);
  if (__i__ == 1)
    rig_flush (film.rig);
  if (__i__ == 2)
    converter_set_caps (film.rig, FORMAT ",colorimetry=bt709", "");
  for (gint i = 0; i < 3; i++)
    film_shoot (&film, (Shot){ { 10 }, __i__ % 3 == 0, 1 });
  film_end (&film);
  fail_unless (film.out[2].x < 2);
  for (guint i = 3; i < film.n_out; i++)
    fail_unless (get_distance (film.out[i], film.in[i]) < 0.05);
}
GST_END_TEST;

GST_START_TEST (test_delay)
{
  g_auto (Film) film = film_start ("stabilize-delay=3 queue-depth=1");
  GstHarness *harness = film.rig->harness;

  for (gint i = 0; i < 5; i++)
    film_shoot (&film, (Shot){ .contrast = 1 });
  fail_unless_equals_int (film.n_out, 2);
  fail_unless (gst_harness_query_latency (harness) >= 3 * FRAME_DURATION);

  /* An event keeps its place behind the frames that are held. */
  guint n_events = gst_harness_events_received (harness);

  gst_harness_push_event (harness,
      gst_event_new_custom (
          GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("mark")));
  set_properties (film.rig->filter, "stabilize-delay=2");
  film_shoot (&film, (Shot){ .contrast = 1 });
  fail_unless_equals_int (film.n_out, 4);
  fail_unless_equals_int (gst_harness_events_received (harness), n_events);

  set_properties (film.rig->filter, "stabilize=false");
  film_shoot (&film, (Shot){ .contrast = 1 });
  fail_unless_equals_int (film.n_out, 7);
  fail_unless_equals_int (gst_harness_events_received (harness), n_events + 1);
  fail_unless (gst_harness_query_latency (harness) < FRAME_DURATION);
}
GST_END_TEST;

GST_START_TEST (test_a_flush_drops_held_frames)
{
  g_auto (Film) film = film_start ("stabilize-delay=5");

  for (gint i = 0; i < 3; i++)
    film_shoot (&film, (Shot){ .contrast = 1 });
  rig_flush (film.rig);
  film.n_in = 0;
  film_shoot (&film, (Shot){ { 30 }, .contrast = 1 });
  film_end (&film);
  fail_unless (get_distance (film.out[0], film.in[0]) < 0.05);
}
GST_END_TEST;

/* The box is on one place of the scene, so it stands still in the output. */
GST_START_TEST (test_boxes_are_steadied)
{
  g_auto (Film) film = film_start ("stabilize-delay=2");

  for (gint i = 0; i < 6; i++) {
    gint x = i % 2 * 7;
    GstBuffer *buffer = film_draw (&film, (Shot){ { x }, .contrast = 1 });

    gst_buffer_add_video_region_of_interest_meta (
        buffer, "face", 100 - x, 50, 40, 40);
    fail_unless_equals_int (
        gst_harness_push (film.rig->harness, buffer), GST_FLOW_OK);
  }
  rig_drain (film.rig);
  for (gint i = 0; i < 6; i++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (film.rig->harness);
    const GstVideoRegionOfInterestMeta *box =
        gst_buffer_get_video_region_of_interest_meta_id (buffer, 0);
    gdouble left =
        WIDTH / 2.0 + (100 - WIDTH / 2.0 - read_pose (&film, buffer).x) / 0.8;

    fail_unless (box->x < left + 0.1 && box->x > left - 1.1 && box->w >= 50 &&
        box->w <= 52);
  }
}
GST_END_TEST;

static Suite *
stabilize_suite (void)
{
  Suite *suite = suite_create ("stabilize");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_shake, 0, 2);
  tcase_add_loop_test (tcase, test_hard_scenes, 0, 3);
  tcase_add_loop_test (tcase, test_a_fixed_camera, 0, 6);
  tcase_add_loop_test (tcase, test_following_time, 0, 2);
  tcase_add_loop_test (tcase, test_a_pan, 0, 2);
  tcase_add_loop_test (tcase, test_shake_beyond_the_margin, 0, 2);
  tcase_add_loop_test (tcase, test_starting_afresh, 0, 4);
  tcase_add_test (tcase, test_delay);
  tcase_add_test (tcase, test_a_flush_drops_held_frames);
  tcase_add_test (tcase, test_boxes_are_steadied);
  return suite;
}

GST_CHECK_MAIN (stabilize)
