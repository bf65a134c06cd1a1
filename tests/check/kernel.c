/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clkernel, and the example kernels in the manual. */

#include "reference/canvas.h"
#include "support/driver.h"
#include "support/rig.h"
#include "support/system.h"

#define FUNCTION(body) "float4 filter (frame_t in, int2 pos) {\n" body "\n}"
#define GREY(value) FUNCTION ("return (float4) (" value ");")
#define SCALE FUNCTION ("return read_pixel (in, pos) * in.params.gain;")

static Rig *
start_kernel (const gchar *source, const gchar *properties)
{
  g_autofree gchar *all =
      g_strdup_printf ("source='%s' %s", source, properties);
  Rig *rig = rig_new_for ("clkernel", all);

  rig_set_caps (rig, "GRAY8", 8, 4, NULL);
  return rig;
}

/* The first code of the result for an input of 100. */
static gint
probe (Rig *rig, GstClockTime time)
{
  GstBuffer *input = gst_buffer_new_and_alloc (rig->info.size);

  gst_buffer_memset (input, 0, 100, rig->info.size);
  GST_BUFFER_PTS (input) = time;

  g_autoptr (Picture) output = rig_filter (rig, input);

  return (gint) AT (output, 0, 0, 0);
}

static void
check_kernel (Rig *rig, PixelFunc paint, PixelFunc paint_alpha, Layout layout)
{
  g_autoptr (Picture) picture =
      picture_new_pattern (&rig->info, PATTERN_NOISE, layout);
  GstBuffer *input = picture_to_buffer (picture, layout);
  Canvas canvas = describe (picture, 1), before = snapshot (&canvas);
  gdouble alpha;

  GST_BUFFER_PTS (input) = 7 * GST_SECOND + GST_SECOND / 8;
  repaint (&canvas, paint, NULL);
  FOR_EACH_SAMPLE (picture, ALPHA, x, y) {
    paint_alpha (&before, x, y, NULL, &alpha);
    put (&canvas, ALPHA, x, y, alpha);
  }
  picture_free (before.picture);

  g_autoptr (Picture) output = rig_filter (rig, input);

  assert_within_share (picture, output, 1 / 500.0, 0, rig->description);
}

static void
paint_turned (
    const Canvas *before, gint x, gint y, gconstpointer unused, gdouble *rgb)
{
  gdouble from[3];

  get_rgb (before, before->picture->width[0] - x - 3, y + 1, from);
  for (gint c = 0; c < 3; c++)
    rgb[c] = 1 - from[(c + 1) % 3];
}

static void
paint_turned_alpha (
    const Canvas *before, gint x, gint y, gconstpointer unused, gdouble *alpha)
{
  *alpha = 1 - get (before, ALPHA, before->picture->width[0] - x - 3, y + 1);
}

/* Each on the path that does not take it in steps.c. */
GST_START_TEST (test_every_format)
{
  static const gint sizes[][2] = { { 1, 1 }, { 2, 1 }, { 63, 5 }, { 129, 34 },
    { 64, 8 } };
  g_autoptr (Rig) rig =
      start_kernel (FUNCTION ("return 1.0f - read_pixel (in, (int2) (in.size.x "
                              "- pos.x - 3, pos.y + 1)).yzxw;"),
          "");

  for (guint f = 0; f < N_FORMATS; f++) {
    for (Layout i = 0; i < N_LAYOUTS && is_in_share (f + 1); i++) {
      rig_set_caps (rig, formats[f], sizes[i][0], sizes[i][1], NULL);
      check_kernel (rig, paint_turned, paint_turned_alpha, i);
    }
  }
}
GST_END_TEST;

static void
paint_vignette (
    const Canvas *before, gint x, gint y, gconstpointer unused, gdouble *rgb)
{
  gdouble w = before->picture->width[0] / 2.0,
          h = before->picture->height[0] / 2.0;

  get_rgb (before, x, y, rgb);
  for (gint c = 0; c < 3; c++)
    rgb[c] *=
        1 - 0.8 * pow (hypot (x + 0.5 - w, y + 0.5 - h) / hypot (w, h), 2);
}

static void
paint_same (
    const Canvas *before, gint x, gint y, gconstpointer unused, gdouble *rgb)
{
  get_rgb (before, x, y, rgb);
}

static void
paint_key (
    const Canvas *before, gint x, gint y, gconstpointer unused, gdouble *alpha)
{
  gdouble rgb[3];

  get_rgb (before, x, y, rgb);

  gdouble t = CLAMP ((rgb[1] - fmax (rgb[0], rgb[2]) - 0.15) / 0.2, 0, 1);

  *alpha = get (before, ALPHA, x, y) * (1 - t * t * (3 - 2 * t));
}

static void
paint_ripple (
    const Canvas *before, gint x, gint y, gconstpointer unused, gdouble *rgb)
{
  gdouble from = x + 8 * sin (2 * G_PI * (y / 90.0 + 0.125)), left[3];

  get_rgb (before, (gint) floor (from), y, left);
  get_rgb (before, (gint) floor (from) + 1, y, rgb);
  for (gint c = 0; c < 3; c++)
    rgb[c] = left[c] + (from - floor (from)) * (rgb[c] - left[c]);
}

static void
paint_dct (
    const Canvas *before, gint k, gint y, gconstpointer unused, gdouble *rgb)
{
  gint n = before->picture->width[0];

  rgb[0] = 0.5;
  for (gint x = 0; x < n; x++)
    rgb[0] += (get (before, 0, x, y) - 0.5) * sqrt (2.0 / n) *
        cos (G_PI / n * (x + 0.5) * (k + 0.5));
  rgb[1] = rgb[2] = rgb[0];
}

GST_START_TEST (test_examples)
{
  static const struct {
    const gchar *file, *params, *format;
    gint width, height;
    PixelFunc paint;
  } examples[] = {
    { "vignette.cl", "amount=0.8", "NV12", 99, 61, paint_vignette },
    { "chroma-key.cl", "threshold=0.15,softness=0.2", "BGRA", 99, 61,
        paint_same },
    { "ripple.cl", "height=8,length=90", "I420", 99, 61, paint_ripple },
    { "dct4.cl", "gain=1", "GRAY16_LE", 1023, 3, paint_dct },
  };
  g_autofree gchar *properties =
      g_strdup_printf ("'location=%s/kernels/%s' params=p,%s",
          g_getenv ("DOCS"), examples[__i__].file, examples[__i__].params);
  g_autoptr (Rig) rig = rig_new_for ("clkernel", properties);

  rig_set_caps (rig, examples[__i__].format, examples[__i__].width,
      examples[__i__].height, NULL);
  check_kernel (rig, examples[__i__].paint, paint_key, LAYOUT_DEFAULT);
}
GST_END_TEST;

/* Each call copies the frame, and Mesa gets some copies in loops wrong. */
GST_START_TEST (test_the_frame_can_be_passed_on_in_loops)
{
  g_autoptr (Rig) rig =
      start_kernel ("float4 tap (frame_t in, float2 at) {\n"
                    "  return sample_pixel (in, at) * in.params.share;\n"
                    "}\n" FUNCTION ("float4 sum = 0;\n"
                                    "#pragma unroll\n"
                                    "for (int i = 0; i < 2; i++)\n"
                                    "  sum += tap (in, convert_float2 (pos));\n"
                                    "return sum;"),
          "params=p,share=0.5");

  rig_set_caps (rig, "NV12", 30, 10, NULL);
  check_kernel (rig, paint_same, paint_key, LAYOUT_DEFAULT);
}
GST_END_TEST;

static void
paint_by_column (
    const Canvas *before, gint x, gint y, gconstpointer unused, gdouble *rgb)
{
  gdouble from[3];

  get_rgb (before, x, y, from);
  rgb[0] = rgb[1] = rgb[2] = from[x % 3];
}

static void
paint_opaque (
    const Canvas *before, gint x, gint y, gconstpointer unused, gdouble *alpha)
{
  *alpha = 1;
}

/* The lanes of a vectorised loop must not share it. */
GST_START_TEST (test_each_pixel_has_its_own_array)
{
  g_autoptr (Rig) rig = start_kernel (
      FUNCTION ("float4 p = read_pixel (in, pos);\n"
                "float parts[3] = { p.x, p.y, p.z }, v = parts[pos.x % 3];\n"
                "return (float4) (v, v, v, 1.0f);"),
      "");

  rig_set_caps (rig, __i__ ? "I420" : "RGBA", 200, 4, NULL);
  check_kernel (rig, paint_by_column, paint_opaque, 0);
}
GST_END_TEST;

GST_START_TEST (test_time_and_number)
{
  g_autoptr (Rig) rig = start_kernel (
      GREY ("(100 * in.number + 10 * in.time + in.time_ns % 7) / 255"), "");

  fail_unless_equals_int (probe (rig, GST_CLOCK_TIME_NONE), 0);
  fail_unless_equals_int (probe (rig, 7 * GST_SECOND + 3), 173);
  rig_flush (rig);
  fail_unless_equals_int (probe (rig, 7 * GST_SECOND), 70);
}
GST_END_TEST;

GST_START_TEST (test_a_field_is_a_picture)
{
  g_autoptr (Rig) rig =
      start_kernel (GREY ("(10 * in.size.y + pos.y) / 255.0f"), "");

  rig_set_caps (rig, "GRAY8", 4, 5, "interlace-mode=interleaved");

  g_autoptr (Picture) output = rig_filter (rig, make_numbered (&rig->info, 0));

  FOR_EACH_SAMPLE (output, 0, x, y)
    fail_unless_equals_int (AT (output, 0, x, y), (y % 2 ? 20 : 30) + y / 2);

  rig_set_caps (rig, "GRAY8", 4, 6, "interlace-mode=alternate");
  fail_unless_equals_int (probe (rig, 0), 30);
}
GST_END_TEST;

GST_START_TEST (test_only_a_new_name_rebuilds)
{
  use_german_locale ();

  g_autoptr (Rig) rig = start_kernel (SCALE, "params=p,gain=0.5,other=1");

  fail_unless_equals_int (probe (rig, 0), 50);
  assert_one_message (rig->bus, GST_MESSAGE_WARNING, "these params: other");
  set_properties (rig->filter, "params=q,other=3,gain=2");
  fail_unless_equals_int (probe (rig, 0), 200);
  fail_unless_equals_int (driver.n_builds, 1);
  set_properties (rig->filter, "params=p,gain=(fraction)1/4,a=1");
  fail_unless_equals_int (probe (rig, 0), 25);
  assert_one_message (rig->bus, GST_MESSAGE_WARNING, "these params: a");
  fail_unless_equals_int (driver.n_builds, 2);
}
GST_END_TEST;

GST_START_TEST (test_any_name_is_the_users)
{
  g_autoptr (Rig) rig = start_kernel (
      "#define DEPTH 3\n"
      "typedef float picture_t, rgb_t, params_t, GstClTaps;\n"
      "constant float ALPHA = 1, INLINE = 1;\n"
      "float power (float x) { return x * DEPTH; }\n"
      "float limit (float x) { return x; }\n"
      "kernel void unused (global float *x) { *x = 1; }\n" GREY (
          "limit (power (in.params.MAIN + in.params.picture)) * ALPHA"),
      "params=p,MAIN=0.15,picture=0.05");

  fail_unless_equals_int (probe (rig, 0), 153);
}
GST_END_TEST;

GST_START_TEST (test_a_file_as_editors_save_it)
{
  g_autofree gchar *path = write_scratch_file ("saved.cl",
      "\xef\xbb\xbf// caf\xe9\r\nfloat4 filter (frame_t in, int2 pos) {\r\n"
      "\treturn 0.2f;\r\n} // no new line",
      -1);
  g_autoptr (Rig) rig = start_kernel (GREY ("1"), "");

  g_object_set (rig->filter, "location", path, NULL);
  fail_unless_equals_int (probe (rig, 0), 51);
  g_object_set (rig->filter, "location", NULL, NULL);
  fail_unless_equals_int (probe (rig, 0), 100);
}
GST_END_TEST;

GST_START_TEST (test_clearing_the_location_leaves_the_source)
{
  g_autoptr (Rig) rig = start_kernel (GREY ("0.2f"), "");

  g_object_set (rig->filter, "location", __i__ ? "" : NULL, NULL);
  fail_unless_equals_int (probe (rig, 0), 51);
}
GST_END_TEST;

GST_START_TEST (test_a_compile_error_has_the_users_line)
{
  g_autofree gchar *path =
      write_scratch_file ("my \"own\".cl", FUNCTION ("\n\nreturn oops;"), -1);
  g_autoptr (Rig) rig = start_kernel ("", "");

  g_object_set (rig->filter, "location", path, NULL);
  fail_unless_equals_int (
      gst_harness_push (rig->harness, make_numbered (&rig->info, 0)),
      GST_FLOW_ERROR);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, "my \"own\".cl:4:");
}
GST_END_TEST;

static const gchar *const mistakes[][2] = {
  { "location=/no/such.cl", "/no/such.cl: No such file" },
  { "params=p,my-gain=1", "\"my-gain\" is not a plain C identifier" },
  { "params=p,float=1", "\"float\" is not a plain C identifier" },
  { "params=p,gain=high", "\"gain\" is not a number" },
};

GST_START_TEST (test_a_mistake_at_start_is_an_error)
{
  g_autofree gchar *huge = g_strnfill (1024 * 1024 + 1, ' ');

  for (guint i = 0; i <= G_N_ELEMENTS (mistakes); i++) {
    gboolean is_listed = i < G_N_ELEMENTS (mistakes);
    g_autoptr (GstElement) kernel =
        make_element ("clkernel", is_listed ? mistakes[i][0] : "");

    if (!is_listed)
      g_object_set (kernel, "source", huge, NULL);
    fail_unless_equals_int (gst_element_set_state (kernel, GST_STATE_PAUSED),
        GST_STATE_CHANGE_FAILURE);
    assert_one_message (GST_ELEMENT_BUS (kernel), GST_MESSAGE_ERROR,
        is_listed ? mistakes[i][1] : "limit of 1 MiB");
    stop_element (kernel);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_mistake_while_playing_keeps_the_last)
{
  g_autoptr (Rig) rig = start_kernel (SCALE, "params=p,gain=0.5");

  fail_unless_equals_int (probe (rig, 0), 50);
  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++) {
    set_properties (rig->filter, mistakes[i][0]);
    assert_one_message (rig->bus, GST_MESSAGE_WARNING, mistakes[i][1]);
    fail_unless_equals_int (probe (rig, 0), 50);
  }

  g_object_set (rig->filter, "source", GREY ("in.params.level + gain"), NULL);
  fail_unless_equals_int (probe (rig, 0), 50);
  set_properties (rig->filter, "params=p,gain=2");
  fail_unless_equals_int (probe (rig, 0), 200);
  assert_one_message (rig->bus, GST_MESSAGE_WARNING, "source:2:");

  g_object_set (rig->filter, "source", GREY ("in.params.level"), NULL);
  set_properties (rig->filter, "params=p,level=0.2");
  fail_unless_equals_int (probe (rig, 0), 51);
}
GST_END_TEST;

GST_START_TEST (test_the_last_values_outlast_a_mistake_and_new_caps)
{
  g_autoptr (Rig) rig = start_kernel (SCALE, "params=p,gain=0.5");

  fail_unless_equals_int (probe (rig, 0), 50);
  set_properties (rig->filter, "params=p,gain=2");
  fail_unless_equals_int (probe (rig, 0), 200);
  set_properties (rig->filter, "params=p");
  rig_set_caps (rig, "GRAY8", 20, 10, NULL);
  fail_unless_equals_int (probe (rig, 0), 200);
  assert_one_message (rig->bus, GST_MESSAGE_WARNING, "gain");
}
GST_END_TEST;

GST_START_TEST (test_live_frames_flow_during_a_replacement)
{
  g_autoptr (Rig) rig = start_kernel (SCALE, "params=p,gain=0.5");
  gint code;

  gst_harness_set_live (rig->harness, TRUE);
  fail_unless_equals_int (probe (rig, 0), 50);
  driver_hold ("clBuildProgram");
  g_object_set (rig->filter, "source",
      __i__ ? GREY ("gain") : GREY ("0.4f * in.params.gain"), NULL);
  fail_unless_equals_int (probe (rig, 0), 50);
  /* A mistake gets no further than the compiler's process. */
  if (!__i__)
    driver_wait_until_held ();
  fail_unless_equals_int (probe (rig, 0), 50);
  driver_release ();

  g_autoptr (GstMessage) warning = NULL;

  while (__i__ && !warning) {
    fail_unless_equals_int (probe (rig, 0), 50);
    g_usleep (10000);
    warning = pop_message (rig->bus, GST_MESSAGE_WARNING);
  }
  while ((code = probe (rig, 0)) == 50 && !warning)
    g_usleep (10000);
  fail_unless_equals_int (code, __i__ ? 50 : 51);
}
GST_END_TEST;

GST_START_TEST (test_a_new_start_reads_included_files_again)
{
  g_autofree gchar *header =
      write_scratch_file ("level.h", "#define LEVEL 0.2f", -1);
  g_autofree gchar *source =
      g_strdup_printf ("#include \"%s\"\n" GREY ("LEVEL"), header);

  for (gint level = 51; level <= 102; level += 51) {
    g_autoptr (Rig) rig = start_kernel (source, "");

    fail_unless_equals_int (probe (rig, 0), level);
    g_free (write_scratch_file ("level.h", "#define LEVEL 0.4f", -1));
  }
}
GST_END_TEST;

/* No raw frame may go out in the place of a kernel that was to hide it. */
GST_START_TEST (test_a_kernel_that_fails_lets_no_raw_frame_out)
{
  static const struct {
    const gchar *earlier, *properties, *error;
  } cases[] = {
    { "", "source='" GREY ("oops") "'", "source:2:" },
    { "", "location=/no/such.cl", "/no/such.cl" },
    { "", "while-building=drop source='" GREY ("oops") "'", "source:2:" },
    { GREY ("0.2f"), "while-building=wait source='" GREY ("oops") "'",
        "source:2:" },
    { GREY ("0.2f"), "while-building=drop source='" GREY ("oops") "'" },
  };
  g_autoptr (Rig) rig = start_kernel (cases[__i__].earlier, "");
  g_autoptr (GstMessage) message = NULL;
  GstFlowReturn result = GST_FLOW_OK;

  gst_harness_set_live (rig->harness, TRUE);
  fail_unless_equals_int (probe (rig, 0), *cases[__i__].earlier ? 51 : 100);
  set_properties (rig->filter, cases[__i__].properties);
  while (!message) {
    result = gst_harness_push (rig->harness, make_numbered (&rig->info, 1));
    message = pop_message (rig->bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    g_usleep (10000);
  }
  fail_unless (strstr (get_text (message), cases[__i__].error ?: "source:2:"));
  fail_unless_equals_int (
      result, cases[__i__].error ? GST_FLOW_ERROR : GST_FLOW_OK);
  gst_harness_push (rig->harness, make_numbered (&rig->info, 2));
  rig_drain (rig);
  fail_unless_equals_int (gst_harness_buffers_received (rig->harness), 1);
}
GST_END_TEST;

static Suite *
kernel_suite (void)
{
  Suite *suite = suite_create ("kernel");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_every_format);
  add_shared_loop_test (tcase, test_examples, 4, 0);
  tcase_add_test (tcase, test_the_frame_can_be_passed_on_in_loops);
  tcase_add_loop_test (tcase, test_each_pixel_has_its_own_array, 0, 2);
  tcase_add_test (tcase, test_time_and_number);
  tcase_add_test (tcase, test_a_field_is_a_picture);

  /* No path differs in the rest. */
  if (!is_in_share (0))
    return suite;
  tcase_add_test (tcase, test_only_a_new_name_rebuilds);
  tcase_add_test (tcase, test_any_name_is_the_users);
  tcase_add_test (tcase, test_a_file_as_editors_save_it);
  tcase_add_loop_test (
      tcase, test_clearing_the_location_leaves_the_source, 0, 2);
  tcase_add_test (tcase, test_a_compile_error_has_the_users_line);
  tcase_add_test (tcase, test_a_mistake_at_start_is_an_error);
  tcase_add_test (tcase, test_a_mistake_while_playing_keeps_the_last);
  tcase_add_test (tcase, test_the_last_values_outlast_a_mistake_and_new_caps);
  tcase_add_loop_test (tcase, test_live_frames_flow_during_a_replacement, 0, 2);
  tcase_add_test (tcase, test_a_new_start_reads_included_files_again);
  tcase_add_loop_test (
      tcase, test_a_kernel_that_fails_lets_no_raw_frame_out, 0, 5);
  return suite;
}

GST_CHECK_MAIN (kernel)
