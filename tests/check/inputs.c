/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What else clkernel reads: the second and previous pictures, the field, and
 * the defaults of parameters. */

#include "reference/canvas.h"
#include "support/combiner.h"
#include "support/driver.h"
#include "support/system.h"

#define FUNCTION(body) "float4 filter (frame_t in, int2 pos) { " body " }"
#define PREVIOUS FUNCTION ("return read_pixel (in.previous, pos);")

static Rig *
start_kernel (const gchar *source, const gchar *format, gint width, gint height)
{
  Rig *rig = rig_new_for ("clkernel", "");

  g_object_set (rig->filter, "source", source, NULL);
  rig_set_caps (rig, format, width, height, NULL);
  return rig;
}

static Picture *
filter_with (Rig *rig, const Picture *second, Layout layout)
{
  GstBuffer *frame = make_numbered (&rig->info, 0);

  return rig_filter (
      rig, second ? attach_second (&rig->info, frame, second, layout) : frame);
}

static gint
probe (Rig *rig)
{
  g_autoptr (Picture) output = filter_with (rig, NULL, LAYOUT_DEFAULT);

  return (gint) AT (output, 0, 0, 0);
}

GST_START_TEST (test_a_second_picture_in_every_format)
{
  g_autoptr (Rig) rig =
      start_kernel (FUNCTION ("return read_pixel (in.second, pos - 2);"),
          "RGBA64_LE", 19, 11);

  for (guint i = 0; i < N_FORMATS; i++) {
    g_autoptr (Picture) second =
        make_picture (formats[i], 13, 7, PATTERN_NOISE);
    g_autoptr (Picture) output = filter_with (rig, second, i % N_LAYOUTS);
    g_autoptr (Picture) expected = picture_new (&rig->info);
    Canvas from = describe (second, 1), to = describe (expected, 1);
    gdouble rgb[3];

    FOR_EACH_SAMPLE (expected, 0, x, y) {
      get_rgb (&from, x - 2, y - 2, rgb);
      for (gint c = 0; c < 3; c++)
        put (&to, c, x, y, rgb[c]);
      put (&to, ALPHA, x, y,
          second->n_components > ALPHA ? get (&from, ALPHA, x - 2, y - 2) : 1);
    }
    assert_within (expected, output, 1, formats[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_the_size_and_samples_of_a_second_picture)
{
  g_autoptr (Rig) rig = start_kernel (
      FUNCTION (
          "float4 between = sample_pixel (in.second, (float2) (0.25f, 9));"
          "return (float4) (in.second.size.x / 255.0f, in.second.size.y / "
          "255.0f,"
          "between.x, between.w);"),
      "RGBA", 2, 2);
  g_autoptr (Picture) grey = make_flat (5, 3, 100);

  AT (grey, 0, 1, 2) = 200;
  for (guint i = 0; i < 2; i++) {
    static const gint expected[][4] = { { 5, 3, 125, 255 }, { 0, 0, 0, 0 } };
    g_autoptr (Picture) output =
        filter_with (rig, i ? NULL : grey, LAYOUT_DEFAULT);

    for (gint c = 0; c < 4; c++)
      fail_unless_equals_int (AT (output, c, 1, 1), expected[i][c]);
  }
}
GST_END_TEST;

/* Numbered frames are noise, of which RGB and grey keep every code. */
static void
expect_frames (Rig *rig, const gint *numbers)
{
  for (; *numbers >= 0; numbers++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);
    g_autoptr (Picture) output = picture_read (&rig->info, buffer);
    g_autoptr (Picture) expected =
        picture_new_pattern (&rig->info, PATTERN_NOISE, *numbers);

    assert_within (expected, output, 0, "the previous frame");
  }
}

GST_START_TEST (test_the_previous_frame)
{
  static const gchar *const cases[][2] = { { "NV12",
                                               "interlace-mode=interleaved" },
    { "YUY2", NULL }, { "A420", NULL }, { "P010_10LE", NULL } };
  g_autoptr (Rig) rig = start_kernel (PREVIOUS, "GRAY8", 1, 1);

  for (guint depth = 1; depth <= 4; depth++) {
    g_object_set (rig->filter, "queue-depth", depth, NULL);
    rig_set_caps (rig, cases[__i__][0], 66 + depth, 30, cases[__i__][1]);
    for (guint number = 0; number < 7; number++)
      rig_push_numbered (rig, number);
    expect_frames (rig, (gint[]){ 0, 0, 1, 2, 3, 4, 5, -1 });
    rig_flush (rig);
    rig_push_numbered (rig, 7);
    rig_push_numbered (rig, 8);
    expect_frames (rig, (gint[]){ 7, 7, -1 });
  }
}
GST_END_TEST;

GST_START_TEST (test_the_previous_frame_across_kernels_and_devices)
{
  if (__i__)
    use_two_devices ();

  g_autoptr (Rig) rig =
      rig_new_for ("clkernel", "device=all source='" PREVIOUS "'");

  rig_set_caps (rig, "GRAY8", 40, 30, NULL);
  for (guint number = 0; number < 9; number++) {
    if (number == 4 || number == 7)
      g_object_set (rig->filter, "source", " " PREVIOUS, NULL);
    if (number == 6)
      g_object_set (rig->filter, "source",
          FUNCTION ("return read_pixel (in, pos);"), NULL);
    rig_push_numbered (rig, number);
  }
  expect_frames (rig, (gint[]){ 0, 0, 1, 2, 3, 4, 6, 7, 7, -1 });
}
GST_END_TEST;

GST_START_TEST (test_what_is_not_named_costs_nothing)
{
  g_autoptr (Rig) rig = start_kernel (
      "// @param second 0.2\n/* in.second */ // in.previous\n"
      "typedef float second_t, previous_frame_t, READER;\n" FUNCTION (
          "second_t previous = in.params.second; return previous;"),
      "GRAY8", 64, 8);
  g_autoptr (Picture) grey = make_flat (64, 8, 9);
  gint n_buffers[3];

  g_object_set (rig->filter, "queue-depth", 1, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (n_buffers); i++) {
    gint before = driver.n_buffers;
    g_autoptr (Picture) output =
        filter_with (rig, i == 2 ? grey : NULL, LAYOUT_DEFAULT);

    fail_unless_equals_int (AT (output, 0, 0, 0), 51);
    n_buffers[i] = driver.n_buffers - before;
  }
  fail_unless (n_buffers[2] <= n_buffers[1]);
}
GST_END_TEST;

GST_START_TEST (test_the_field)
{
  g_autoptr (Rig) rig =
      start_kernel (FUNCTION ("return in.field / 255.0f;"), "GRAY8", 4, 4);

  fail_unless_equals_int (probe (rig), 0);
  rig_set_caps (rig, "GRAY8", 4, 4, "interlace-mode=interleaved");

  g_autoptr (Picture) both = filter_with (rig, NULL, LAYOUT_DEFAULT);

  FOR_EACH_SAMPLE (both, 0, x, y)
    fail_unless_equals_int (AT (both, 0, x, y), 1 + y % 2);
  rig_set_caps (rig, "GRAY8", 4, 4, "interlace-mode=alternate");
  for (gint field = 1; field <= 2; field++) {
    GstBuffer *buffer = make_numbered (&rig->info, 0);

    GST_BUFFER_FLAG_SET (buffer,
        field == 1 ? GST_VIDEO_BUFFER_FLAG_TOP_FIELD
                   : GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD);

    g_autoptr (Picture) one = rig_filter (rig, buffer);

    fail_unless_equals_int (AT (one, 0, 0, 1), field);
  }
}
GST_END_TEST;

GST_START_TEST (test_defaults_of_parameters)
{
  use_german_locale ();

  g_autoptr (Rig) rig = start_kernel (
      "// @param a 0.5e1, with words\r\n  //@param\tb -2.5f\r\n"
      "// @param pos 2D place\n// @param float 3\n// @param c\n"
      "// // @param a 1\n/*\n// @param a 2\n*/ // @param a 3\n// @param a "
      "1,5\n" FUNCTION ("return (in.params.a - 4 * in.params.b) / 255;"),
      "GRAY8", 4, 4);

  fail_unless_equals_int (probe (rig), 15);

  gint n_builds = driver.n_builds;

  set_properties (rig->filter, "params=p,a=20");
  fail_unless_equals_int (probe (rig), 30);
  set_properties (rig->filter, "params=p,b=0");
  fail_unless_equals_int (probe (rig), 5);
  fail_unless_equals_int (driver.n_builds, n_builds);
}
GST_END_TEST;

GST_START_TEST (test_the_previous_picture_of_a_field_is_of_that_field)
{
  g_autoptr (Rig) rig = start_kernel (PREVIOUS, "GRAY8", 1, 1);

  rig_set_caps (rig, "GRAY8", 20, 10, "interlace-mode=alternate");
  for (guint number = 0; number < 6; number++) {
    GstBuffer *field = make_numbered (&rig->info, number);

    GST_BUFFER_FLAG_SET (field,
        number % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
                   : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
    gst_harness_push (rig->harness, field);
  }
  expect_frames (rig, (gint[]){ 0, 1, 0, 1, 2, 3, -1 });
}
GST_END_TEST;

GST_START_TEST (test_a_second_picture_takes_the_light_of_the_frame)
{
  static const struct {
    const gchar *format, *colorimetry;
    gint luma;
  } cases[] = { { "RGBA", "bt2100-pq", 573 }, { "RGB", "bt2100-hlg", 721 },
    { "GRAY8", "bt2100-pq", 940 }, { "RGBA", "bt709", 940 } };
  g_autoptr (Rig) rig = start_kernel (
      FUNCTION ("return read_pixel (in.second, pos);"), "GRAY8", 1, 1);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *fields =
        g_strconcat ("colorimetry=", cases[i].colorimetry, NULL);
    g_autoptr (Picture) white =
        make_picture (cases[i].format, 5, 3, PATTERN_NOISE);

    for (gint c = 0; c < white->n_components; c++) {
      FOR_EACH_SAMPLE (white, c, x, y)
        AT (white, c, x, y) = 255;
    }
    rig_set_caps (rig, "P010_10LE", 6, 4, fields);

    g_autoptr (Picture) output = filter_with (rig, white, LAYOUT_DEFAULT);

    fail_unless_equals_int (AT (output, 0, 3, 1), cases[i].luma);
    fail_unless_equals_int (AT (output, 1, 1, 0), 512);
  }
}
GST_END_TEST;

static Suite *
inputs_suite (void)
{
  Suite *suite = suite_create ("inputs");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_second_picture_in_every_format);
  tcase_add_test (tcase, test_the_size_and_samples_of_a_second_picture);
  tcase_add_loop_test (tcase, test_the_previous_frame, 0, 4);
  tcase_add_loop_test (
      tcase, test_the_previous_frame_across_kernels_and_devices, 0, 2);
  tcase_add_test (tcase, test_what_is_not_named_costs_nothing);
  tcase_add_test (tcase, test_the_field);
  tcase_add_test (tcase, test_defaults_of_parameters);
  tcase_add_test (tcase, test_the_previous_picture_of_a_field_is_of_that_field);
  tcase_add_test (tcase, test_a_second_picture_takes_the_light_of_the_frame);
  return suite;
}

GST_CHECK_MAIN (inputs)
