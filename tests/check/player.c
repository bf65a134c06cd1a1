/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What media players do, with playbin and playbin3 on a real file. */

#include "support/pipeline.h"
#include "support/system.h"

#define N_FRAMES 50
#define N_PLAYERS 4

static gchar *
record_clip (void)
{
  g_autofree gchar *path = make_scratch_path ("clip.mkv");
  g_autoptr (Pipeline) recorder =
      pipeline_new (SOURCE "num-buffers=%d ! " SMALL_CAPS
                           " ! matroskamux ! filesink location=\"%s\"",
          N_FRAMES, path);

  pipeline_set_state (recorder, GST_STATE_PLAYING);
  pipeline_wait_for (recorder, GST_MESSAGE_EOS);
  return gst_filename_to_uri (path, NULL);
}

/* Now and then playbin3 1.22 stalls before it has plugged any output. */
static void
preroll (Pipeline *player)
{
  for (gint tries = 0; tries < 3; tries++) {
    gst_element_set_state (player->top, GST_STATE_PAUSED);
    gst_element_get_state (player->top, NULL, NULL, 5 * GST_SECOND);
    if (gst_pad_is_active (GST_BASE_TRANSFORM_SINK_PAD (player->filter)))
      break;
    pipeline_set_state (player, GST_STATE_NULL);
  }
  pipeline_set_state (player, GST_STATE_PAUSED);
}

/* The variants are the two players, each with the filter in both places. */
static Pipeline *
open_player (gint variant)
{
  g_autofree gchar *uri = record_clip ();
  gboolean is_in_sink = variant % 2;
  Pipeline *player = pipeline_new ("%s uri=%s flags=video+native-video",
      variant < 2 ? "playbin" : "playbin3", uri);
  GstElement *output = gst_parse_bin_from_description (
      is_in_sink ? "clfilter name=filter ! " SINK : SINK, TRUE, NULL);

  player->sink = gst_bin_get_by_name (GST_BIN (output), "sink");
  if (is_in_sink) {
    player->filter = gst_bin_get_by_name (GST_BIN (output), "filter");
  } else {
    player->filter = make_filter ("");
    g_object_set (player->top, "video-filter", player->filter, NULL);
  }
  /* Not one of the four properties that the player resets. */
  g_object_set (player->filter, "gamma", 1.5, NULL);
  g_object_set (player->top, "video-sink", output, NULL);
  preroll (player);
  return player;
}

static gint
get_position (Pipeline *player)
{
  gint64 position;

  fail_unless (
      gst_element_query_position (player->top, GST_FORMAT_TIME, &position));
  return (gint) (position / FRAME_DURATION);
}

GST_START_TEST (test_prerolls_and_plays_twice)
{
  g_autoptr (Pipeline) player = open_player (__i__);

  fail_unless_equals_int (pipeline_pull_preroll (player), 0);
  pipeline_expect_all (player, N_FRAMES);
  pipeline_set_state (player, GST_STATE_READY);
  preroll (player);
  pipeline_expect_all (player, N_FRAMES);
}
GST_END_TEST;

GST_START_TEST (test_a_seek_shows_its_target)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);
  g_autoptr (Pipeline) player = open_player (__i__);

  for (gint i = 0; i < 100; i++) {
    gint target = g_rand_int_range (random, 0, N_FRAMES - 10);

    if (i == 50)
      pipeline_set_state (player, GST_STATE_PLAYING);
    pipeline_seek (player, 1, GST_SEEK_FLAG_FLUSH, target, NO_FRAME);
    if (i < 50) {
      fail_unless_equals_int (pipeline_pull_preroll (player), target);
      fail_unless_equals_int (get_position (player), target);
    } else {
      fail_unless_equals_int (pipeline_pull (player), target);
      fail_unless_equals_int (pipeline_pull (player), target + 1);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_a_change_shows_while_paused)
{
  static const gchar *const changes[] = { "gamma=0.6", "gamma=1", "blur=2" };
  g_autoptr (Pipeline) player = open_player (__i__);

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    set_properties (player->filter, changes[i]);
    pipeline_seek (player, 1, GST_SEEK_FLAG_FLUSH, 7, NO_FRAME);
    fail_unless_equals_int (pipeline_pull_preroll (player), 7);
  }
}
GST_END_TEST;

GST_START_TEST (test_frame_stepping)
{
  g_autoptr (Pipeline) player = open_player (__i__);

  for (gint n = 1; n < 8; n++) {
    fail_unless (gst_element_send_event (player->sink,
        gst_event_new_step (GST_FORMAT_BUFFERS, 1, 1, TRUE, FALSE)));
    pipeline_wait_for (player, GST_MESSAGE_STEP_DONE);
    pipeline_set_state (player, GST_STATE_PAUSED);
    fail_unless_equals_int (pipeline_pull_preroll (player), n);
  }
}
GST_END_TEST;

GST_START_TEST (test_segment_seeks_loop_without_a_loss)
{
  g_autoptr (Pipeline) player = open_player (__i__);

  pipeline_seek (
      player, 1, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT, 10, 15);
  pipeline_set_state (player, GST_STATE_PLAYING);
  for (gint loop = 0; loop < 3; loop++) {
    for (gint n = 10; n < 15; n++)
      fail_unless_equals_int (pipeline_pull (player), n);
    pipeline_wait_for (player, GST_MESSAGE_SEGMENT_DONE);
    pipeline_seek (player, 1, GST_SEEK_FLAG_SEGMENT, 10, 15);
  }
}
GST_END_TEST;

GST_START_TEST (test_the_player_drives_color_balance)
{
  g_autoptr (Pipeline) player = open_player (2 * __i__ + 1);
  GstColorBalance *balance = GST_COLOR_BALANCE (player->top);
  gdouble saturation;

  set_properties (player->filter, "gamma=1");
  for (const GList *link = gst_color_balance_list_channels (balance); link;
       link = link->next)
    gst_color_balance_set_value (balance, link->data, 500);
  g_object_get (player->filter, "saturation", &saturation, NULL);
  fail_unless (ABS (saturation - 1.5) < 0.002);
  pipeline_seek (player, 1, GST_SEEK_FLAG_FLUSH, 3, NO_FRAME);
  fail_unless_equals_int (pipeline_pull_preroll (player), 3);
}
GST_END_TEST;

/* Only a decoder can reverse a file, so the frames come from a generator. */
GST_START_TEST (test_rates_and_reverse)
{
  static const gdouble rates[] = { 2, -1, 0.5, -3 };
  g_autoptr (Pipeline) pipeline =
      pipeline_new (SOURCE "! " SMALL_CAPS " ! " FILTER "! " SINK);

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < G_N_ELEMENTS (rates); i++) {
    pipeline_seek (pipeline, rates[i], GST_SEEK_FLAG_FLUSH, 10, 30);
    for (gint n = 0; n < 15; n++)
      fail_unless_equals_int (
          pipeline_pull (pipeline), rates[i] > 0 ? 10 + n : 29 - n);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_lone_frame_prerolls)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "appsrc name=still format=time caps=" SMALL_CAPS " ! " FILTER "! " SINK);
  g_autoptr (GstElement) still =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "still");
  GstFlowReturn result;
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_I420, 64, 48);

  g_autoptr (GstBuffer) frame = make_numbered (&info, 0);

  gst_element_set_state (pipeline->top, GST_STATE_PAUSED);
  g_signal_emit_by_name (still, "push-buffer", frame, &result);
  fail_unless_equals_int (pipeline_pull_preroll (pipeline), 0);
}
GST_END_TEST;

/* The recipe's player, on a still picture that is interlaced. */
static Pipeline *
open_recipe (const gchar *playbin)
{
  g_autofree gchar *clip = make_scratch_path ("fields.mkv");
  g_autofree gchar *uri = gst_filename_to_uri (clip, NULL);
  g_autofree gchar *path =
      g_build_filename (g_getenv ("DOCS"), "recipes.md", NULL);
  g_autofree gchar *page = NULL;
  g_auto (GStrv) words = NULL;
  g_autoptr (Pipeline) recorder = pipeline_new (
      "videotestsrc num-buffers=%d pattern=zone-plate kx2=20 ky2=20 "
      "! " SMALL_CAPS
      ",interlace-mode=interleaved ! matroskamux ! filesink location=\"%s\"",
      N_FRAMES, clip);
  Pipeline *player = pipeline_new ("%s uri=%s", playbin, uri);

  pipeline_set_state (recorder, GST_STATE_PLAYING);
  pipeline_wait_for (recorder, GST_MESSAGE_EOS);
  fail_unless (g_file_get_contents (path, &page, NULL, NULL));

  gchar *properties = strstr (strstr (page, "## Play"), "flags=");

  *strstr (properties, "```") = 0;
  fail_unless (g_shell_parse_argv (properties, NULL, &words, NULL));
  gst_util_set_object_arg (
      G_OBJECT (player->top), "flags", strchr (words[0], '=') + 1);

  GstElement *filters =
      gst_parse_bin_from_description (strchr (words[1], '=') + 1, TRUE, NULL);

  player->filter =
      gst_bin_get_by_interface (GST_BIN (filters), GST_TYPE_VIDEO_DIRECTION);
  player->sink = gst_object_ref_sink (gst_parse_launch (SINK, NULL));
  g_object_set (
      player->top, "video-filter", filters, "video-sink", player->sink, NULL);
  preroll (player);
  return player;
}

/* The frames between the two at the ends must all be the picture, which the
 * first of them sets. */
static void
expect_fields (Pipeline *player, gint from, gint to, Picture **picture)
{
  for (gint n = from; n < to; n++) {
    g_autoptr (GstSample) sample = NULL;
    GstVideoInfo info;

    g_signal_emit_by_name (
        player->sink, "try-pull-sample", 120 * GST_SECOND, &sample);
    fail_unless (sample, "field %d is missing", n);

    GstBuffer *buffer = gst_sample_get_buffer (sample);

    gst_video_info_from_caps (&info, gst_sample_get_caps (sample));
    fail_if (GST_VIDEO_INFO_IS_INTERLACED (&info));
    fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), n * FRAME_DURATION / 2);

    g_autoptr (Picture) output = picture_read (&info, buffer);

    if (n == from || n + 1 == to)
      continue;
    *picture = *picture ?: picture_copy (output);
    assert_within (*picture, output, 0, "a still picture");
  }
}

GST_START_TEST (test_the_recipe_gives_every_field)
{
  g_autoptr (Pipeline) player = open_recipe (__i__ ? "playbin3" : "playbin");
  g_autoptr (Picture) picture = NULL;

  pipeline_set_state (player, GST_STATE_PLAYING);
  expect_fields (player, 0, 10, &picture);
  pipeline_set_state (player, GST_STATE_PAUSED);
  pipeline_seek (
      player, 1, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, 40, N_FRAMES);
  pipeline_set_state (player, GST_STATE_PLAYING);
  expect_fields (player, 80, 2 * N_FRAMES, &picture);
  pipeline_wait_for (player, GST_MESSAGE_EOS);
}
GST_END_TEST;

static Suite *
player_suite (void)
{
  Suite *suite = suite_create ("player");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_prerolls_and_plays_twice, 0, N_PLAYERS);
  tcase_add_loop_test (tcase, test_a_seek_shows_its_target, 0, N_PLAYERS);
  tcase_add_loop_test (tcase, test_a_change_shows_while_paused, 0, N_PLAYERS);
  tcase_add_loop_test (tcase, test_frame_stepping, 0, N_PLAYERS);
  tcase_add_loop_test (
      tcase, test_segment_seeks_loop_without_a_loss, 0, N_PLAYERS);
  tcase_add_loop_test (tcase, test_the_player_drives_color_balance, 0, 2);
  tcase_add_test (tcase, test_rates_and_reverse);
  tcase_add_test (tcase, test_a_lone_frame_prerolls);
  tcase_add_loop_test (tcase, test_the_recipe_gives_every_field, 0, 2);
  return suite;
}

GST_CHECK_MAIN (player)
