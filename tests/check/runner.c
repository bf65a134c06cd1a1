/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps and elements of kinds that the plugin does not have, made from its
 * general types alone. */

#include "engine/gstclcompiler.h"
#include "example/elements.h"
#include "opencl/gstclcommon.h"
#include "video/gstclsecond.h"
#undef GST_CAT_DEFAULT /* gst-check has its own */
#include "support/rig.h"

#define WIDTH 70
#define HEIGHT 18
#define N_FRAMES 12

/* Even, so that a mean is a whole number. */
static gint
get_code (guint frame, gint component, gint x, gint y)
{
  return ((gint) frame * 23 + component * 41 + x * 5 + y * 11) % 128 * 2;
}

static guint8 *
find_sample (GstVideoFrame *frame, gint component, gint x, gint y)
{
  return (guint8 *) GST_VIDEO_FRAME_COMP_DATA (frame, component) +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      (gssize) x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);
}

static GstVideoInfo
describe (GstVideoFormat format, gint width)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, format, width, HEIGHT);
  return info;
}

static GstBuffer *
make_frame (GstVideoInfo info, guint number)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (info.size);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));
  for (gint i = 0; i < 3 * info.width * HEIGHT; i++) {
    gint c = i % 3, x = i / 3 % info.width, y = i / 3 / info.width;

    *find_sample (&frame, c, x, y) = get_code (number, c, x, y);
  }
  gst_video_frame_unmap (&frame);
  GST_BUFFER_PTS (buffer) = number * FRAME_DURATION;
  return buffer;
}

/* Of the frames a and b. */
typedef gint (*Expected) (guint a, guint b, gint component, gint x, gint y);

/* Returns the frame's time. */
static GstClockTime
check_next (
    GstHarness *harness, gint width, Expected expected, guint a, guint b)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (harness);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  GstVideoFrame frame;
  GstVideoInfo info;

  fail_unless (buffer && gst_video_info_from_caps (&info, caps));
  fail_unless_equals_int (info.width, width);
  fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_READ));
  for (gint i = 0; i < 3 * width * HEIGHT; i++) {
    gint c = i % 3, x = i / 3 % width, y = i / 3 / width;

    if (*find_sample (&frame, c, x, y) != expected (a, b, c, x, y))
      fail ("frames %u and %u: component %d at %d, %d is %d, not %d", a, b, c,
          x, y, *find_sample (&frame, c, x, y), expected (a, b, c, x, y));
  }
  gst_video_frame_unmap (&frame);
  return GST_BUFFER_PTS (buffer);
}

static GstHarness *
make_harness (GstElement *element, const gchar *sink, const gchar *source,
    GstVideoInfo info)
{
  GstHarness *harness = gst_harness_new_with_element (element, sink, source);

  gst_harness_set_live (harness, FALSE);
  gst_harness_set_src_caps (harness, gst_video_info_to_caps (&info));
  return harness;
}

static GstElement *
make_example (GType type)
{
  return gst_object_ref_sink (g_object_new (type, NULL));
}

/* Odd frames have no second picture. The picture's last column repeats. */
static gint
get_beside (guint frame, guint picture, gint component, gint x, gint y)
{
  if (x < WIDTH)
    return get_code (frame, component, x, y);
  return frame % 2 ? 0
                   : get_code (picture, component, MIN (x - WIDTH, 19), y) / 2;
}

GST_START_TEST (test_a_step_reads_two_images_and_changes_the_size)
{
  g_autoptr (GstElement) element = make_example (widener_get_type ());
  const GstVideoInfo info = describe (GST_VIDEO_FORMAT_BGRx, WIDTH);
  GstHarness *harness = make_harness (element, "sink", "src", info);

  for (guint i = 0; i < N_FRAMES; i++) {
    const GstVideoInfo small =
        describe (i % 4 ? GST_VIDEO_FORMAT_RGB : GST_VIDEO_FORMAT_GBR, 20);
    g_autoptr (GstClPicture) picture =
        gst_cl_picture_new ("picture", make_frame (small, 50 + i), &small);
    GstBuffer *frame = make_frame (info, i);
    gint added = (gint) i / 3 % 3 * 13;

    g_object_set (element, "beside", added, "beside-level", 0.5, NULL);
    if (i % 2 == 0)
      gst_cl_second_meta_set (frame, &(GstClSecond){ picture });
    fail_unless_equals_int (gst_harness_push (harness, frame), GST_FLOW_OK);
    check_next (harness, WIDTH + added, get_beside, i, 50 + i);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static gint
get_mean (guint a, guint b, gint component, gint x, gint y)
{
  return (get_code (a, component, x, y) + get_code (b, component, x, y)) / 2;
}

GST_START_TEST (test_an_element_holds_a_frame_and_gives_two_for_one)
{
  g_autoptr (GstElement) element = make_example (doubler_get_type ());
  const GstVideoInfo info = describe (GST_VIDEO_FORMAT_BGRx, WIDTH);
  GstHarness *harness = make_harness (element, "sink", "src", info);

  for (guint i = 0; i < N_FRAMES; i++)
    fail_unless_equals_int (
        gst_harness_push (harness, make_frame (info, i)), GST_FLOW_OK);
  for (guint i = 0; i < 2 * N_FRAMES - 1; i++)
    fail_unless_equals_uint64 (
        check_next (harness, WIDTH, get_mean, i / 2, (i + 1) / 2),
        i * FRAME_DURATION / 2);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_an_aggregator_owns_a_runner)
{
  g_autoptr (GstElement) element = make_example (averager_get_type ());
  const GstVideoInfo first_info = describe (GST_VIDEO_FORMAT_BGRx, WIDTH);
  const GstVideoInfo second_info = describe (GST_VIDEO_FORMAT_GBR, WIDTH);
  GstHarness *one = make_harness (element, "first", "src", first_info);
  GstHarness *other = make_harness (element, "second", NULL, second_info);

  for (guint i = 0; i < N_FRAMES; i++) {
    fail_unless_equals_int (
        gst_harness_push (one, make_frame (first_info, i)), GST_FLOW_OK);
    fail_unless_equals_int (
        gst_harness_push (other, make_frame (second_info, 3 * i)), GST_FLOW_OK);
  }
  for (guint i = 0; i < N_FRAMES; i++)
    fail_unless_equals_uint64 (
        check_next (one, WIDTH, get_mean, i, 3 * i), i * FRAME_DURATION);
  fail_unless (get_stat (element, "frames") >= N_FRAMES - 1);
  gst_harness_teardown (other);
  gst_harness_teardown (one);
}
GST_END_TEST;

static gchar *
read_project_file (const gchar *name)
{
  g_autofree gchar *path =
      g_build_filename (g_getenv ("DOCS"), "..", name, NULL);
  gchar *text;

  fail_unless (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

GST_START_TEST (test_the_manual_shows_the_step_that_is_tested)
{
  g_autofree gchar *page = read_project_file ("docs/architecture.md");
  g_autofree gchar *step =
      read_project_file (__i__ ? "tests/check/example/beside.cl"
                               : "tests/check/example/gstclbeside.c");

  fail_unless (strstr (page, step));
}
GST_END_TEST;

static Suite *
runner_suite (void)
{
  Suite *suite = suite_create ("runner");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_step_reads_two_images_and_changes_the_size);
  tcase_add_test (tcase, test_an_element_holds_a_frame_and_gives_two_for_one);
  tcase_add_test (tcase, test_an_aggregator_owns_a_runner);
  tcase_add_loop_test (
      tcase, test_the_manual_shows_the_step_that_is_tested, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  g_autofree gchar *plugin =
      g_build_filename (g_getenv ("GST_PLUGIN_PATH"), "plugin", NULL);

  gst_check_init (&argc, &argv);
  GST_DEBUG_CATEGORY_INIT (gst_cl_debug, "runner", 0, NULL);
  gst_cl_compiler_locate (plugin);
  return gst_check_run_suite (runner_suite (), "runner", __FILE__);
}
