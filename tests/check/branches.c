/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Behind a tee, one branch finds a white ball and the other is to hide it.
 * Either branch, or the stream before them, may be moved or lose its metas. */

#include "support/pipeline.h"

#define N_FRAMES 12
#define BRIGHT 150

#define SQUARE \
  " ! video/x-raw,width=96,height=96,pixel-aspect-ratio=1/1 ! identity"
#define CROP "clconvertscale crop-left=20"
#define MIRROR "clconvertscale video-direction=horiz"
#define TURN "clconvertscale video-direction=90r"
#define LOSE_METAS "identity name=loser"
/* A stock filter that makes new frames, as a segmenter does. */
#define FILTERED " ! videomedian"

static const struct {
  const gchar *before, *main, *second;
  gboolean is_only_for_boxes; /* a mask is just stretched */
} cases[] = {
  { "identity", "identity", "clconvertscale" SQUARE },
  { "identity", "identity", "clconvertscale" SQUARE FILTERED },
  { CROP, LOSE_METAS, "identity" },
  { TURN, LOSE_METAS, "clconvertscale" SQUARE },
  { MIRROR, "identity", LOSE_METAS " ! clconvertscale" SQUARE },
  { MIRROR " ! " CROP, "clconvertscale" SQUARE, LOSE_METAS, TRUE },
  { MIRROR, LOSE_METAS, TURN SQUARE, TRUE },
  { "identity", MIRROR, "identity", TRUE },
  { "identity", "identity", "videoscale" SQUARE, TRUE },
  { "identity", "identity", "videoscale add-borders=false" SQUARE },
};

static Picture *
read_frame (GstCaps *caps, GstBuffer *buffer)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  return picture_read (&info, buffer);
}

static gboolean
remove_meta (GstBuffer *buffer, GstMeta **meta, gpointer unused)
{
  if (g_str_has_prefix (g_type_name ((*meta)->info->api), "GstCl"))
    *meta = NULL;
  return TRUE;
}

static GstPadProbeReturn
lose_metas (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  probe->data = gst_buffer_make_writable (probe->data);
  gst_buffer_foreach_meta (probe->data, remove_meta, NULL);
  return GST_PAD_PROBE_OK;
}

/* Makes the picture a mask of the ball, and puts a box around that. */
static GstPadProbeReturn
find_ball (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (Picture) picture = read_frame (caps, probe->data);
  gint left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  FOR_EACH_SAMPLE (picture, 0, x, y) {
    if (AT (picture, 0, x, y) > BRIGHT) {
      left = MIN (left, MAX (x - 2, 0));
      top = MIN (top, MAX (y - 2, 0));
      right = MAX (right, x + 3);
      bottom = MAX (bottom, y + 3);
    }
  }
  FOR_EACH_SAMPLE (picture, 0, x, y)
    AT (picture, 0, x, y) =
        x >= left && x < right && y >= top && y < bottom ? 235 : 16;
  probe->data = gst_buffer_make_writable (probe->data);
  picture_write (picture, probe->data);
  gst_buffer_add_video_region_of_interest_meta (
      probe->data, "ball", left, top, right - left, bottom - top);
  return GST_PAD_PROBE_OK;
}

static void
watch (Pipeline *pipeline, const gchar *name, GstPadProbeCallback callback)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline->top), name);

  if (element)
    gst_pad_add_probe (element->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
        callback, NULL, NULL);
}

static void
check_case (guint index, const gchar *region)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc pattern=ball background-color=0xff505050 num-buffers=%d "
      "animation-mode=running-time ! "
      "video/x-raw,format=I420,width=256,height=144,"
      "framerate=3/1 ! %s ! video/x-raw,format=I420 ! tee name=t ! queue ! %s "
      "! "
      "clcombiner name=c ! clfilter fill-color=0xff000000 %s ! " SINK
      "t. ! queue ! %s ! video/x-raw,format=I420 ! identity name=finder ! "
      "c.second",
      N_FRAMES, cases[index].before, cases[index].main, region,
      cases[index].second);

  watch (pipeline, "loser", lose_metas);
  watch (pipeline, "finder", find_ball);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint n = 0; n < N_FRAMES; n++) {
    g_autoptr (GstSample) sample = NULL;
    gint n_untouched = 0, count = 0;

    g_signal_emit_by_name (
        pipeline->sink, "try-pull-sample", 120 * GST_SECOND, &sample);
    fail_unless (sample, "frame %u is missing", n);

    g_autoptr (Picture) output = read_frame (
        gst_sample_get_caps (sample), gst_sample_get_buffer (sample));

    FOR_EACH_SAMPLE (output, 0, x, y) {
      fail_if (AT (output, 0, x, y) > BRIGHT, "%s: frame %u shows at %d,%d",
          region, n, x, y);
      n_untouched += AT (output, 0, x, y) > 60;
      count++;
    }
    fail_unless (3 * n_untouched > count, "%s: frame %u is dark", region, n);
  }
}

GST_START_TEST (test_the_ball_is_hidden)
{
  check_case (__i__, "roi-type=ball");
  if (!cases[__i__].is_only_for_boxes)
    check_case (__i__, "roi-mask=true");
}
GST_END_TEST;

static Suite *
branches_suite (void)
{
  Suite *suite = suite_create ("branches");

  tcase_add_loop_test (add_case (suite, "general"), test_the_ball_is_hidden, 0,
      G_N_ELEMENTS (cases));
  return suite;
}

GST_CHECK_MAIN (branches)
