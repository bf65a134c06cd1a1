/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* .cube files: the forms that tools write, the mistakes, and swapping them. */

#include <unistd.h>

#include "steps/look/gstclcube.h"
#include "support/driver.h"
#include "support/rig.h"
#include "support/system.h"

#define ROWS_OF_2 "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"

static GstClCube *
parse (const gchar *text, GError **error)
{
  return gst_cl_cube_parse ("look.cube", text, strlen (text), error);
}

GST_START_TEST (test_each_kind_in_each_colorimetry)
{
  static const gint sizes[][2] = { { 1024, 0 }, { 0, 65 }, { 17, 5 } };
  static const gchar *const colorimetries[] = { "colorimetry=bt601",
    "colorimetry=bt709", "colorimetry=bt2020", "colorimetry=1:4:5:4",
    "colorimetry=1:3:5:1", "colorimetry=1:6:11:7" };
  g_autoptr (Rig) rig = rig_new ("");

  if (__i__ == 2)
    use_german_locale ();
  g_object_set (rig->filter, "lut",
      lut_make (sizes[__i__][0], sizes[__i__][1], 0.01)->path, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (colorimetries); i++) {
    rig_set_caps (rig, "NV12", 64, 48, colorimetries[i]);
    rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, i);
  }
}
GST_END_TEST;

GST_START_TEST (test_domains)
{
  static const struct {
    const gchar *text;
    gdouble shaper_high, cube_high;
  } cases[] = {
    { "LUT_3D_SIZE 2\n" ROWS_OF_2, 0, 1 },
    { "DOMAIN_MAX 2 3 4\nLUT_3D_SIZE 2\n" ROWS_OF_2, 0, 4 },
    { "LUT_3D_SIZE 2\nLUT_1D_INPUT_RANGE 0 5\n" ROWS_OF_2, 0, 5 },
    { "LUT_3D_INPUT_RANGE 0 6\nLUT_1D_INPUT_RANGE 0 5\nLUT_3D_SIZE "
      "2\n" ROWS_OF_2,
        0, 6 },
    { "LUT_1D_SIZE 8\nDOMAIN_MAX 2 3 4\n" ROWS_OF_2, 4, 0 },
    { "LUT_3D_SIZE 2\nLUT_1D_SIZE 8\nDOMAIN_MAX 2 3 4\n" ROWS_OF_2 ROWS_OF_2, 4,
        1 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstClCube) cube = parse (cases[i].text, NULL);

    fail_unless (cube && cube->shaper.high[2] == cases[i].shaper_high &&
            cube->cube.high[2] == cases[i].cube_high,
        "case %u", i);
  }
}
GST_END_TEST;

GST_START_TEST (test_each_channel_has_its_own_domain)
{
  g_autofree gchar *path = write_scratch_file ("domain.cube",
      "LUT_3D_SIZE 2\nDOMAIN_MIN 0 -1 0.5\nDOMAIN_MAX 2 1 1\n" ROWS_OF_2, -1);
  g_autoptr (Rig) rig = rig_new ("");

  g_object_set (rig->filter, "lut", path, NULL);
  rig_set_caps (rig, "RGB", 1, 1, NULL);

  g_autoptr (Picture) output =
      rig_filter (rig, gst_buffer_new_memdup ("\xc8\x65\x40", 4));

  fail_unless_equals_float (AT (output, 0, 0, 0), 200 / 2.0);
  fail_unless_equals_float (AT (output, 1, 0, 0), (101 + 255) / 2.0);
  fail_unless_equals_float (AT (output, 2, 0, 0), 0);
}
GST_END_TEST;

GST_START_TEST (test_video_ranges_and_file_ends)
{
  static const struct {
    const gchar *text;
    guint8 input[4];
    gdouble output[3];
  } cases[] = {
    { "LUT_IN_VIDEO_RANGE\nLUT_1D_SIZE 2\n0 0 0\n1 1 1", { 0, 128, 255 },
        { 16, 126, 234 } },
    { "LUT_1D_SIZE 2\nlut_out_video_range\n0,0,0\n1,1,1\r\n\x1a",
        { 16, 128, 234 }, { 0, 131, 255 } },
    { "LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\n" ROWS_OF_2, { 0, 128, 255 },
        { 16, 126, 234 } },
    /* The shaper halves, between the two conversions. */
    { "LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n"
      "0 0 0\n.5 .5 .5\n" ROWS_OF_2,
        { 40, 128, 255 }, { 11, 55, 118 } },
  };
  g_autoptr (Rig) rig = rig_new ("");

  rig_set_caps (rig, "RGB", 1, 1, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    /* With the zero byte. */
    g_autofree gchar *path = write_scratch_file (
        "range.cube", cases[i].text, (gssize) strlen (cases[i].text) + 1);

    g_object_set (rig->filter, "lut", path, NULL);

    g_autoptr (Picture) output =
        rig_filter (rig, gst_buffer_new_memdup (cases[i].input, 4));

    for (gint c = 0; c < 3; c++)
      fail_unless_equals_float (AT (output, c, 0, 0), cases[i].output[c]);
  }
}
GST_END_TEST;

static const gchar *
pick (GRand *random, const gchar *const *choices)
{
  return choices[g_rand_int_range (
      random, 0, (gint) g_strv_length ((gchar **) choices))];
}

#define PICK(random, ...) \
  pick (random, (const gchar *const[]){ __VA_ARGS__, NULL })

static GString *
respell (GRand *random, const gchar *clean)
{
  const gchar *end = PICK (random, "\n", "\r\n", "\r");
  GString *text = g_string_new (PICK (random, "", "\xef\xbb\xbf"));

  g_string_append (text,
      PICK (random, "", "TITLE \"a # b\"", "title Caf\xe9 1 2 3",
          "TITLE \xe6\x97\xa5\xe6\x9c\xac", "TITLE\"close\"",
          "#LUT_3D_SIZE 7"));
  g_string_append (text, end);
  for (; *clean; clean++) {
    if (*clean == ' ') {
      g_string_append (text,
          g_ascii_isdigit (clean[-1]) ? PICK (random, "", "e0", "E+00") : "");
      g_string_append (text, PICK (random, " ", "\t", "  \t ", ",", ", "));
    } else if (*clean == '\n') {
      g_string_append (text, PICK (random, "", "", " ", "# note", " # 1 2 3"));
      for (gint i = g_rand_int_range (random, clean[1] ? 1 : 0, 3); i > 0; i--)
        g_string_append_printf (text, "%s%s", end, PICK (random, "", "\t"));
    } else {
      g_string_append_c (
          text, g_rand_boolean (random) ? g_ascii_tolower (*clean) : *clean);
    }
  }
  return text;
}

GST_START_TEST (test_random_spellings_read_the_same)
{
  const Lut *lut = lut_make (5, 3, 0.2);
  g_autoptr (GstClCube) clean = parse (lut->text, NULL);

  for (guint32 seed = 0; seed < 1000; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (GString) text = respell (random, lut->text);
    g_autoptr (GError) error = NULL;
    g_autoptr (GstClCube) cube = parse (text->str, &error);

    fail_unless (cube, "seed %u: %s", seed, error ? error->message : "");
    fail_unless (g_bytes_equal (cube->entries, clean->entries) &&
            !cube->skipped && cube->shaper.low[1] == -0.125 &&
            cube->shaper.size == 5,
        "seed %u", seed);

    text->str[g_rand_int_range (random, 0, (gint) text->len)] =
        (gchar) g_rand_int_range (random, 0, 256);

    g_autoptr (GstClCube) damaged =
        gst_cl_cube_parse ("look.cube", text->str, text->len, &error);

    if (damaged)
      fail_unless (g_bytes_get_size (damaged->entries) ==
          g_bytes_get_size (clean->entries));
    else
      fail_unless (g_regex_match_simple (
                       "^look.cube:[1-9]\\d*: ", error->message, 0, 0) &&
              g_utf8_validate (error->message, -1, NULL),
          "seed %u", seed);
  }
}
GST_END_TEST;

static void
assert_refused (const gchar *path, const gchar *cause)
{
  g_autofree gchar *expected = g_strconcat (path, cause, NULL);
  g_autoptr (GstElement) filter = make_filter ("");
  g_autoptr (Rig) rig = rig_new ("");

  g_object_set (filter, "lut", path, NULL);
  fail_unless_equals_int (gst_element_set_state (filter, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  assert_one_message (GST_ELEMENT_BUS (filter), GST_MESSAGE_ERROR, expected);

  /* While playing, the last good one stays. */
  g_object_set (
      rig->filter, "lut", lut_make (0, 2, 0.1)->path, "lut", path, NULL);
  assert_one_message (rig->bus, GST_MESSAGE_WARNING, expected);
  rig_set_caps (rig, "NV12", 16, 16, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 0);
  stop_element (filter);
}

/* clang-format off */
#define FILE_OF(text, cause) { text, sizeof (text) - 1, cause }
/* clang-format on */

GST_START_TEST (test_bad_files_are_refused)
{
  static const struct {
    const gchar *text;
    gssize length;
    const gchar *cause;
  } files[] = {
    FILE_OF ("", ":1: no LUT_1D_SIZE or LUT_3D_SIZE"),
    FILE_OF ("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", ":1: the file is a PNG image"),
    FILE_OF ("LUT_1D_SIZE 2\n\0\x01\x02", ":2: a zero byte"),
    FILE_OF ("L\0U\0T\0_\0", ":1: the file is UTF-16"),
    FILE_OF ("\xfe\xff\0L\0U\0T", ":1: the file is UTF-16"),
    FILE_OF ("\xff\xfeL\0U\0T\0", ":1: the file is UTF-16"),
    FILE_OF ("LUT_3D_SIZE 256\n" ROWS_OF_2,
        ":9: the size calls for 16777216 rows, but the file has 8"),
    FILE_OF ("LUT_1D_SIZE 2\r" ROWS_OF_2, ":4: the size calls for 2 rows"),
    FILE_OF ("\r\nLUT_3D_SIZE 257",
        ":2: the size must be a whole number from 2 to 256"),
    FILE_OF (
        "LUT_1D_SIZE 1", ":1: the size must be a whole number from 2 to 65536"),
    FILE_OF ("LUT_3D_SIZE 2.5", ":1: the size must be"),
    FILE_OF ("LUT_1D_SIZE 2\n0 0\n", ":2: expected 3 numbers, found 2"),
    FILE_OF ("LUT_1D_SIZE 2\nnan 0 0\n", ":2: \"nan\" is not a finite number"),
    FILE_OF (
        "LUT_1D_SIZE 2\n0 0 1.#INF\n", ":2: \"1.\" is not a finite number"),
    FILE_OF (
        "LUT_1D_SIZE 2\n0 1e39 0\n", ":2: \"1e39\" is not a finite number"),
    FILE_OF (
        "LUT_1D_SIZE 2\n0,5 0,5 0,5\n", ":2: the numbers have decimal commas"),
    FILE_OF (
        "LUT_1D_SIZE 2\n0,5;0,5;1\n", ":2: the numbers have decimal commas"),
    FILE_OF ("DOMAIN_MAX 1,0 1,0 1,0\n", ":1: the numbers have decimal commas"),
    FILE_OF (
        "LUT_1D_SIZE 2\n0.5,0.5,0.5,1\n", ":2: expected 3 numbers, found 4"),
    FILE_OF ("LUT_1D_SIZE 8\nDOMAIN_MIN 0 1 0\n" ROWS_OF_2,
        ":2: the domain is empty"),
  };
  g_autofree gchar *path = make_scratch_path ("bad.cube");
  g_autofree gchar *folder = make_scratch_path ("");

  assert_refused (path, ": No such file");
  assert_refused (folder, ": a directory, not a file");
  assert_refused ("/dev/null", ": not a regular file");
  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_free (write_scratch_file ("bad.cube", files[i].text, files[i].length));
    assert_refused (path, files[i].cause);
  }
  fail_unless (truncate (path, 512 * 1024 * 1024 + 1) == 0);
  assert_refused (path, ": the file is over the limit of 512 MiB");
}
GST_END_TEST;

GST_START_TEST (test_unknown_keywords_are_skipped_with_a_warning)
{
  const Lut *lut = lut_make (0, 3, 0.1);
  g_autofree gchar *text =
      g_strconcat ("LUT_NOTE\nVENDOR_ID 7\n", lut->text, NULL);
  g_autofree gchar *properties = g_strconcat ("lut=", lut->path, NULL);

  fail_unless (g_file_set_contents (lut->path, text, -1, NULL));

  g_autoptr (Rig) rig = rig_new (properties);

  assert_one_message (
      rig->bus, GST_MESSAGE_WARNING, "LUT_NOTE (line 1), VENDOR_ID (line 2)");
  rig_set_caps (rig, "NV12", 16, 16, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 0);
}
GST_END_TEST;

GST_START_TEST (test_a_swap_stalls_no_live_frame)
{
  g_autoptr (GstElement) model = make_filter ("");
  g_autoptr (Rig) rig = rig_new ("");
  const Lut *small = lut_make (0, 5, 0.1);

  rig_set_caps (rig, "NV12", 16, 16, NULL);
  g_object_set (rig->filter, "lut", lut_make (0, 3, 0.1)->path, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 0);

  gst_harness_set_live (rig->harness, TRUE);
  g_object_set (rig->filter, "lut", small->path, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 1);
  fail_unless_equals_int (driver.n_builds, 1);

  /* A large table goes to the device beside the stream. */
  g_object_set (model, "lut", small->path, NULL);
  driver_hold ("clFinish");
  g_object_set (rig->filter, "lut", lut_make (0, 70, 0.1)->path, NULL);
  for (guint n = 0; n < 3; n++) {
    g_autoptr (GstBuffer) output =
        gst_harness_push_and_pull (rig->harness, make_numbered (&rig->info, n));

    assert_numbered (model, &rig->info, output, n);
    driver_wait_until_held ();
  }
  driver_release ();
  gst_harness_set_live (rig->harness, FALSE);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 2);
}
GST_END_TEST;

static Suite *
cube_suite (void)
{
  Suite *suite = suite_create ("cube");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_each_kind_in_each_colorimetry, 0, 3);
  tcase_add_test (tcase, test_domains);
  tcase_add_test (tcase, test_each_channel_has_its_own_domain);
  tcase_add_test (tcase, test_video_ranges_and_file_ends);
  tcase_add_test (tcase, test_random_spellings_read_the_same);
  tcase_add_test (tcase, test_bad_files_are_refused);
  tcase_add_test (tcase, test_unknown_keywords_are_skipped_with_a_warning);
  tcase_add_test (tcase, test_a_swap_stalls_no_live_frame);
  return suite;
}

GST_CHECK_MAIN (cube)
