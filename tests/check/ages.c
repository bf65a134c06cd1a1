/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is hidden when the second stream is late, ends or goes, and boxes that
 * come on it. */

#include "support/combiner.h"
#include "support/converter.h"

#define WHITE_OUT "fill-color=0xffffffff "

typedef GstVideoRectangle Box;

static const Box whole = { 0, 0, 64, 48 }, nowhere = { 0 };

typedef struct {
  Rig *rig;
  Combiner *combiner;
} Bench;

/* Frames do not wait for a live second stream. */
static Bench
set_up (const gchar *element, const gchar *properties)
{
  Rig *rig = rig_new_for (element, properties);

  rig_set_caps (rig, "GRAY8", whole.w, whole.h, NULL);

  Combiner *combiner = combiner_new (&rig->info);

  gst_harness_set_live (combiner->second, TRUE);
  gst_element_set_clock (combiner->main->filter, NULL);
  return (Bench){ rig, combiner };
}

static void
tear_down (Bench *self)
{
  combiner_free (self->combiner);
  rig_free (self->rig);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Bench, tear_down)

/* Times count frames. */
static void
push_black_mask (Bench *self, guint time)
{
  g_autoptr (Picture) mask = make_flat (4, 4, 0);

  combiner_push_second (self->combiner, mask, LAYOUT_DEFAULT,
      time * FRAME_DURATION, FRAME_DURATION);
}

static Picture *
filter_black (Bench *self, guint time)
{
  g_autoptr (Picture) black = make_flat (whole.w, whole.h, 0);
  GstBuffer *frame = picture_to_buffer (black, LAYOUT_DEFAULT);

  GST_BUFFER_PTS (frame) = time * FRAME_DURATION;
  return rig_filter (self->rig,
      gst_harness_push_and_pull (self->combiner->main->harness, frame));
}

static void
expect_code (Bench *self, guint time, Box area, gint code)
{
  g_autoptr (Picture) output = filter_black (self, time);
  g_autoptr (Picture) expected = make_flat (whole.w, whole.h, 0);
  g_autoptr (Picture) all = make_flat (whole.w, whole.h, code);
  g_autofree gchar *context = g_strdup_printf ("frame %u", time);

  picture_paste (expected, all, area);
  assert_within (expected, output, 0, context);
}

static void
expect_white (Bench *self, guint time, Box area)
{
  expect_code (self, time, area, 255);
}

GST_START_TEST (test_an_old_mask_counts_as_missing)
{
  static const gchar *const settings[] = { WHITE_OUT "roi-mask=true",
    WHITE_OUT "roi-type=face" };
  g_auto (Bench) bench = set_up ("clfilter", settings[__i__]);

  expect_white (&bench, 0, whole);
  push_black_mask (&bench, 1);
  expect_white (&bench, 1, nowhere);
  expect_white (&bench, 27, nowhere);
  assert_no_message (bench.rig->bus, GST_MESSAGE_WARNING);
  expect_white (&bench, 28, whole);
  push_black_mask (&bench, 29);
  expect_white (&bench, 29, nowhere);
  gst_harness_push_event (bench.combiner->second, gst_event_new_eos ());
  expect_white (&bench, 56, whole);
  assert_one_message (bench.rig->bus, GST_MESSAGE_WARNING, "roi-mask-age");
  set_properties (bench.rig->filter, "roi-mask-age=0");
  expect_white (&bench, 9000, nowhere);
}
GST_END_TEST;

GST_START_TEST (test_a_still_image_has_no_age)
{
  g_auto (Bench) bench = set_up ("clfilter", WHITE_OUT "roi-mask=true");

  push_black_mask (&bench, 0);
  gst_harness_push_event (bench.combiner->second, gst_event_new_eos ());
  expect_white (&bench, 9000, nowhere);
}
GST_END_TEST;

GST_START_TEST (test_an_unlinked_stream_gives_no_picture)
{
  g_auto (Bench) bench = set_up ("clfilter", WHITE_OUT "roi-mask=true");
  GstPad *feed = bench.combiner->second->srcpad;
  g_autoptr (GstPad) pad = gst_pad_get_peer (feed);

  push_black_mask (&bench, 0);
  expect_white (&bench, 0, nowhere);
  gst_pad_unlink (feed, pad);
  expect_white (&bench, 1, whole);
  assert_one_message (bench.rig->bus, GST_MESSAGE_WARNING, "unlinked");
  fail_unless_equals_int (gst_pad_link (feed, pad), GST_PAD_LINK_OK);
  push_black_mask (&bench, 2);
  expect_white (&bench, 2, nowhere);
}
GST_END_TEST;

GST_START_TEST (test_a_kernel_gets_the_age)
{
  g_auto (Bench) bench = set_up ("clkernel",
      "source='float4 filter (frame_t in, int2 pos) { return isinf "
      "(in.second.age) ? 1 : in.second.age * 25 / 255; }'");

  expect_code (&bench, 0, whole, 255);
  push_black_mask (&bench, 1);
  expect_code (&bench, 1, whole, 0);
  expect_code (&bench, 102, whole, 100);
}
GST_END_TEST;

/* The copy is stretched, or has borders, or is also turned. */
GST_START_TEST (test_boxes_that_were_found_on_a_small_copy)
{
  static const struct {
    const gchar *properties, *caps;
    Box found;
  } cases[] = {
    { "add-borders=false", "GRAY8,16x24", { 2, 6, 4, 6 } },
    { "", "GRAY8,16x16,pixel-aspect-ratio=1/1", { 2, 5, 4, 3 } },
    { "video-direction=90r", "GRAY8,16x16,pixel-aspect-ratio=1/1",
        { 8, 2, 3, 4 } },
  };
  g_auto (Bench) bench = set_up ("clfilter", WHITE_OUT "roi-type=face");
  g_autoptr (Rig) scaler = converter_new (cases[__i__].properties);
  const Box *box = &cases[__i__].found;

  converter_set_caps (scaler, "GRAY8,64x48", cases[__i__].caps);

  GstBuffer *copy = gst_buffer_make_writable (gst_harness_push_and_pull (
      scaler->harness, make_numbered (&scaler->info, 0)));

  gst_buffer_add_video_region_of_interest_meta (
      copy, "face", box->x, box->y, box->w, box->h);
  gst_harness_set_src_caps (bench.combiner->second,
      gst_pad_get_current_caps (scaler->harness->sinkpad));
  gst_harness_push (bench.combiner->second, copy);
  expect_white (&bench, 0, (Box){ 8, 12, 16, 12 });
}
GST_END_TEST;

/* The pictures of three frames come at once, and only the first has a box. */
GST_START_TEST (test_boxes_of_a_picture_that_no_frame_got)
{
  gboolean is_inverted = __i__;
  g_auto (Bench) bench = set_up ("clfilter", WHITE_OUT "roi-type=face");
  GstBuffer *copy = gst_buffer_new_and_alloc ((gsize) 4 * 4);

  g_object_set (bench.rig->filter, "roi-invert", is_inverted, NULL);
  push_black_mask (&bench, 0);
  expect_white (&bench, 0, is_inverted ? whole : nowhere);
  GST_BUFFER_PTS (copy) = FRAME_DURATION;
  gst_buffer_add_video_region_of_interest_meta (copy, "face", 1, 1, 1, 2);
  gst_harness_push (bench.combiner->second, copy);
  push_black_mask (&bench, 2);
  push_black_mask (&bench, 3);
  expect_white (&bench, 3, is_inverted ? whole : (Box){ 16, 12, 16, 24 });
  expect_white (&bench, 4, is_inverted ? whole : nowhere);
}
GST_END_TEST;

static Suite *
ages_suite (void)
{
  Suite *suite = suite_create ("ages");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_an_old_mask_counts_as_missing, 0, 2);
  tcase_add_test (tcase, test_a_still_image_has_no_age);
  tcase_add_test (tcase, test_an_unlinked_stream_gives_no_picture);
  tcase_add_test (tcase, test_a_kernel_gets_the_age);
  tcase_add_loop_test (tcase, test_boxes_that_were_found_on_a_small_copy, 0, 3);
  tcase_add_loop_test (tcase, test_boxes_of_a_picture_that_no_frame_got, 0, 2);
  return suite;
}

GST_CHECK_MAIN (ages)
