/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tags and metas stay true of the picture through clconvertscale. */

#include "support/combiner.h"
#include "support/converter.h"
#include "support/pipeline.h"

static void
send_orientation (Rig *rig, const gchar *orientation)
{
  gst_harness_push_event (rig->harness,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL)));
}

GST_START_TEST (test_a_tag_stays_unless_its_turn_is_made)
{
  static const struct {
    const gchar *caps, *tag;
    gint width;
  } cases[] = {
    { "NV12,64x48,interlace-mode=interleaved", "rotate-90", 64 },
    { "NV12,64x48,interlace-mode=mixed", "rotate-0", 48 },
  };
  g_autoptr (Rig) rig = converter_new ("video-direction=auto");

  converter_set_caps (rig, cases[__i__].caps, "");
  send_orientation (rig, "rotate-90");

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 0);
  g_autoptr (Picture) output =
      converter_run (rig, make_numbered (&rig->info, 0));
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (rig->harness->sinkpad, GST_EVENT_TAG, 0);
  g_autofree gchar *found = NULL;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &found);
  fail_unless_equals_string (found, cases[__i__].tag);
  fail_unless_equals_int (output->info.width, cases[__i__].width);
  FOR_EACH_SAMPLE (output, 0, x, y)
    fail_unless (AT (output, 0, x, y) ==
        (__i__ ? AT (input, 0, y, 47 - x) : AT (input, 0, x, y)));
  if (!__i__)
    assert_one_message (rig->bus, GST_MESSAGE_WARNING, "tag stays");
}
GST_END_TEST;

GST_START_TEST (test_the_next_clip_has_its_own_orientation)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "concat name=c ! clcombiner ! clconvertscale video-direction=auto ! " SINK
      "videotestsrc num-buffers=2 ! " SMALL_CAPS
      " ! taginject tags=image-orientation=rotate-90 ! c. "
      "videotestsrc num-buffers=2 ! " SMALL_CAPS " ! c.");

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint n = 0; n < 4; n++) {
    g_autoptr (GstSample) sample = NULL;
    GstVideoInfo info;

    g_signal_emit_by_name (pipeline->sink, "pull-sample", &sample);
    fail_unless (
        gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
    fail_unless_equals_int (info.width, n < 2 ? 48 : 64);
  }
}
GST_END_TEST;

/* Each field stays in its own rows, which moves the picture by one. */
GST_START_TEST (test_a_box_covers_its_object_in_interlaced_frames)
{
  static const gchar *const moves[] = { "video-direction=vert", "crop-top=1",
    "video-direction=180 crop-top=3", "crop-top=1 crop-bottom=1",
    "video-direction=vert crop-bottom=1" };
  g_autoptr (Rig) rig = converter_new (moves[__i__]);
  g_autoptr (Picture) white = make_flat (16, 24, 255);

  converter_set_caps (rig, "GRAY8,16x24,interlace-mode=interleaved", "");
  for (gint top = 0; top < 20; top++) {
    GstVideoRectangle box = { 4, top, 6, 4 + top % 2 };
    g_autoptr (Picture) input = make_flat (16, 24, 0);

    picture_paste (input, white, box);

    GstBuffer *buffer = picture_to_buffer (input, LAYOUT_DEFAULT);

    gst_buffer_add_video_region_of_interest_meta (
        buffer, "face", box.x, box.y, box.w, box.h);

    g_autoptr (GstBuffer) moved =
        gst_harness_push_and_pull (rig->harness, buffer);
    const GstVideoInfo info = converter_get_output_info (rig);
    g_autoptr (Picture) output = picture_read (&info, moved);
    const GstVideoRegionOfInterestMeta *meta =
        gst_buffer_get_video_region_of_interest_meta_id (moved, 0);

    FOR_EACH_SAMPLE (output, 0, x, y)
      fail_unless (AT (output, 0, x, y) == 0 ||
              (meta && y >= (gint) meta->y && y < (gint) (meta->y + meta->h)),
          "row %d of the box at %d shows", y, top);
    fail_if (meta && (gint) meta->h > box.h + 2);
  }
}
GST_END_TEST;

/* A meta that knows the width of its frame, and can scale. */
typedef struct {
  GstMeta meta;
  gint width;
} WidthMeta;

static gboolean
init_width_meta (GstMeta *meta, gpointer width, GstBuffer *buffer)
{
  ((WidthMeta *) meta)->width = GPOINTER_TO_INT (width);
  return TRUE;
}

static gboolean
transform_width_meta (GstBuffer *target, GstMeta *meta, GstBuffer *source,
    GQuark type, gpointer data)
{
  gint width = GST_VIDEO_META_TRANSFORM_IS_SCALE (type)
      ? ((GstVideoMetaTransform *) data)->out_info->width
      : ((WidthMeta *) meta)->width;

  return gst_buffer_add_meta (target, meta->info, GINT_TO_POINTER (width)) !=
      NULL;
}

/* Bar data counts rows, and cannot scale. */
GST_START_TEST (test_metas_that_depend_on_the_size)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_SIZE_STR, NULL };
  static const struct {
    const gchar *properties, *to;
    gint width;
  } cases[] = {
    { "", "BGRA", 64 },
    { "", ",32x24", 32 },
    { "crop-left=2", "", 0 },
    { "video-direction=horiz", "", 0 },
    { "", ",96x48,pixel-aspect-ratio=1/1", 0 },
  };
  const GstMetaInfo *info = gst_meta_register (
      gst_meta_api_type_register ("WidthMetaAPI", tags), "WidthMeta",
      sizeof (WidthMeta), init_width_meta, NULL, transform_width_meta);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = converter_new (cases[i].properties);

    converter_set_caps (rig, "NV12,64x48", cases[i].to);

    GstBuffer *input = make_numbered (&rig->info, 0);

    gst_buffer_add_meta (input, info, GINT_TO_POINTER (64));
    gst_buffer_add_video_bar_meta (input, 0, TRUE, 6, 42);

    g_autoptr (GstBuffer) output =
        gst_harness_push_and_pull (rig->harness, input);
    const WidthMeta *meta =
        (WidthMeta *) gst_buffer_get_meta (output, info->api);

    fail_unless_equals_int (meta ? meta->width : 0, cases[i].width);
    fail_unless_equals_int (
        gst_buffer_get_video_bar_meta (output) != NULL, i == 0);
  }
}
GST_END_TEST;

static Suite *
metas_suite (void)
{
  Suite *suite = suite_create ("metas");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_a_tag_stays_unless_its_turn_is_made, 0, 2);
  tcase_add_test (tcase, test_the_next_clip_has_its_own_orientation);
  tcase_add_loop_test (
      tcase, test_a_box_covers_its_object_in_interlaced_frames, 0, 5);
  tcase_add_test (tcase, test_metas_that_depend_on_the_size);
  return suite;
}

GST_CHECK_MAIN (metas)
