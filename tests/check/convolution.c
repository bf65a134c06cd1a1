/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text of the "convolution" property. */

#include "steps/convolve/gstclmatrix.h"
#include "support/rig.h"
#include "support/system.h"

static GstBuffer *
filter_with (const gchar *text)
{
  g_autoptr (Rig) rig = rig_new ("");

  g_object_set (rig->filter, "convolution", text, NULL);
  rig_set_caps (rig, "GRAY8", 20, 10, NULL);
  return gst_harness_push_and_pull (
      rig->harness, make_numbered (&rig->info, 0));
}

static void
assert_same_result (GstBuffer *expected, const gchar *text)
{
  g_autoptr (GstBuffer) actual = filter_with (text);
  GstMapInfo map;

  gst_buffer_map (expected, &map, GST_MAP_READ);
  fail_unless (
      gst_buffer_memcmp (actual, 0, map.data, map.size) == 0, "%s", text);
  gst_buffer_unmap (expected, &map);
}

GST_START_TEST (test_spellings_give_the_same_bytes)
{
  static const gchar *const spellings[] = { "1 2 3 4 5.5 6 7 8 -9",
    "1,2,3,4,5.5,6,7,8,-9", "1, 2, 3; 4, 5.5, 6; 7, 8, -9",
    "\n  1\t2 3\r\n4 55e-1 +6\r\n\r\n7 8 -9.\n",
    "1 2 3;\n4 5.5 6;\n7 8 -9;\n" };
  g_autoptr (GstBuffer) expected = filter_with ("1 2 3;4 5.5 6;7 8 -9;");

  if (__i__)
    use_german_locale ();
  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++)
    assert_same_result (expected, spellings[i]);
}
GST_END_TEST;

static const gchar *const mistakes[][2] = {
  { "1 2 1", "3 weights are not an odd square" },
  { "1 1 1 1", "4 weights are not an odd square" },
  { "1 2;3 4", "2x2, but both sizes must be odd" },
  { "1 2 3;4 5;6 7 8", "row 2 has 2 weights, but row 1 has 3" },
  { "1;x;1", "\"x\" in row 2 is not a finite number" },
  { "1;nan;1", "\"nan\" in row 2" },
  { "1e999", "\"1e999\" in row 1" },
  { "1); kernel void k() {", "\"1)\" in row 1" },
  { "1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1;",
      "33x1 is larger than 31x31" },
};

GST_START_TEST (test_a_mistake_at_start_is_an_error)
{
  g_autoptr (GstElement) filter = make_filter ("");

  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++) {
    g_object_set (filter, "convolution", mistakes[i][0], NULL);
    fail_unless_equals_int (gst_element_set_state (filter, GST_STATE_PAUSED),
        GST_STATE_CHANGE_FAILURE);
    assert_one_message (
        GST_ELEMENT_BUS (filter), GST_MESSAGE_ERROR, mistakes[i][1]);
  }
  g_object_set (filter, "convolution", NULL, NULL);
  fail_unless_equals_int (gst_element_set_state (filter, GST_STATE_PAUSED),
      GST_STATE_CHANGE_SUCCESS);
  stop_element (filter);
}
GST_END_TEST;

GST_START_TEST (test_a_mistake_while_playing_keeps_the_last)
{
  g_autoptr (Rig) rig = rig_new ("convolution='1 2 4;'");
  g_autoptr (GstElement) model = make_filter ("convolution='1 2 4;'");

  rig_set_caps (rig, "GRAY8", 20, 10, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++) {
    g_object_set (rig->filter, "convolution", mistakes[i][0], NULL);
    assert_one_message (rig->bus, GST_MESSAGE_WARNING, mistakes[i][1]);

    g_autoptr (GstBuffer) output =
        gst_harness_push_and_pull (rig->harness, make_numbered (&rig->info, i));

    assert_numbered (model, &rig->info, output, i);
  }
}
GST_END_TEST;

static GString *
spell_at_random (GRand *random, GstClMatrix *matrix)
{
  static const gchar *const spaces[] = { " ", ",", ", ", "\t", "  " };
  static const gchar *const row_ends[] = { ";", ";\n", " ; ", "\n", "\r\n" };
  GString *text = g_string_new (NULL);
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  matrix->width = 1 + 2 * g_rand_int_range (random, 0, 16);
  matrix->height = 1 + 2 * g_rand_int_range (random, 0, 16);
  for (guint i = 1; i <= matrix->width * matrix->height; i++) {
    const gchar *const *separators = i % matrix->width ? spaces : row_ends;

    matrix->weights[i - 1] = g_rand_double_range (random, -1e3, 1e3);
    g_string_append (
        text, g_ascii_dtostr (number, sizeof (number), matrix->weights[i - 1]));
    g_string_append (text,
        separators[g_rand_int_range (random, 0, matrix->height == 1 ? 3 : 5)]);
  }
  return text;
}

GST_START_TEST (test_random_texts)
{
  for (guint32 seed = 0; seed < 500; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (GstClMatrix) clean = NULL, damaged = NULL;
    g_autoptr (GError) error = NULL;
    GstClMatrix written = { 0 };
    g_autoptr (GString) text = spell_at_random (random, &written);

    fail_unless (
        gst_cl_matrix_parse (text->str, &clean, NULL), "seed %u", seed);
    fail_unless (
        clean->width == written.width && clean->height == written.height);
    for (guint i = 0; i < written.width * written.height; i++) {
      if (clean->weights[i] != written.weights[i])
        fail ("seed %u, weight %u", seed, i);
    }

    text->str[g_rand_int_range (random, 0, (gint) text->len)] =
        (gchar) g_rand_int_range (random, 1, 256);
    if (gst_cl_matrix_parse (text->str, &damaged, &error))
      fail_unless (!damaged || damaged->width * damaged->height % 2 == 1);
    else
      fail_unless (g_utf8_validate (error->message, -1, NULL), "seed %u", seed);
  }
}
GST_END_TEST;

static Suite *
convolution_suite (void)
{
  Suite *suite = suite_create ("convolution");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_spellings_give_the_same_bytes, 0, 2);
  tcase_add_test (tcase, test_a_mistake_at_start_is_an_error);
  tcase_add_test (tcase, test_a_mistake_while_playing_keeps_the_last);
  tcase_add_test (tcase, test_random_texts);
  return suite;
}

GST_CHECK_MAIN (convolution)
