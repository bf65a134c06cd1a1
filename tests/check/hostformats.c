/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formats that only GstVideoConverter reads and writes. */

#include <math.h>

#include "support/converter.h"

#define WIDTH 64
#define HEIGHT 48

/* Flat halves, so that subsampling and palettes can keep them. */
static GstBuffer *
draw_halves (const GstVideoInfo *info, gint left, gint right)
{
  g_autoptr (Picture) picture = picture_new (info);

  for (gint c = 0; c < picture->n_components; c++) {
    FOR_EACH_SAMPLE (picture, c, x, y)
      AT (picture, c, x, y) = c == 3 ? 255
          : c == 1                   ? 102
          : x < WIDTH / 2            ? left
                                     : right;
  }
  return picture_to_buffer (picture, LAYOUT_DEFAULT);
}

static GstBuffer *
convert_by_stock (
    GstBuffer *input, const GstVideoInfo *from, const GstVideoInfo *to)
{
  GstHarness *harness = gst_harness_new_parse ("videoconvert dither=none");

  gst_harness_set_caps (
      harness, gst_video_info_to_caps (from), gst_video_info_to_caps (to));

  g_autoptr (GstBuffer) output = gst_harness_push_and_pull (harness, input);
  GstBuffer *copy = gst_buffer_copy_deep (output);

  gst_harness_teardown (harness);
  return copy;
}

static void
check_format (GstVideoFormat format)
{
  const gchar *name = gst_video_format_to_string (format);
  g_autofree gchar *caps = g_strdup_printf ("%s,%dx%d", name, WIDTH, HEIGHT);
  g_autoptr (Rig) rig = converter_new ("video-direction=horiz");
  GstVideoInfo rgba;

  gst_video_info_set_format (&rgba, GST_VIDEO_FORMAT_RGBA, WIDTH, HEIGHT);
  converter_set_caps (rig, caps, caps);
  rgba.fps_n = rig->info.fps_n;

  GstBuffer *input =
      convert_by_stock (draw_halves (&rgba, 51, 204), &rgba, &rig->info);
  g_autoptr (GstBuffer) flipped = convert_by_stock (
      convert_by_stock (draw_halves (&rgba, 204, 51), &rgba, &rig->info),
      &rig->info, &rgba);
  GstBuffer *converted = gst_harness_push_and_pull (rig->harness, input);

  fail_unless (converted, "%s", name);

  g_autoptr (GstBuffer) result =
      convert_by_stock (converted, &rig->info, &rgba);
  g_autoptr (Picture) expected = picture_read (&rgba, flipped);
  g_autoptr (Picture) output = picture_read (&rgba, result);

  /* Each resampling of chroma widens the edge between the halves. */
  for (gint c = 0; c < expected->n_components; c++) {
    FOR_EACH_SAMPLE (expected, c, x, y) {
      if (ABS (x - WIDTH / 2) < 16)
        AT (expected, c, x, y) = NAN;
    }
  }
  assert_within (expected, output, 1, name);
  fail_unless (get_stat (rig->filter, "staged") > 0, "%s", name);
}

GST_START_TEST (test_every_format_of_videoconvertscale)
{
  g_autoptr (GstElement) stock = gst_object_ref_sink (
      gst_element_factory_make ("videoconvertscale", NULL));
  g_autoptr (GstCaps) caps =
      gst_pad_get_pad_template_caps (stock->sinkpads->data);
  const GValue *names =
      gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");
  guint n_checked = 0;

  for (guint i = 0; i < gst_value_list_get_size (names); i++) {
    const gchar *name =
        g_value_get_string (gst_value_list_get_value (names, i));
    gboolean is_on_device = FALSE;

    for (guint j = 0; j < N_FORMATS; j++)
      is_on_device |= g_str_equal (formats[j], name);
    if (!is_on_device) {
      check_format (gst_video_format_from_string (name));
      n_checked++;
    }
  }
  fail_unless (n_checked > 40);
}
GST_END_TEST;

static Suite *
hostformats_suite (void)
{
  Suite *suite = suite_create ("hostformats");

  tcase_add_test (
      add_case (suite, "general"), test_every_format_of_videoconvertscale);
  return suite;
}

GST_CHECK_MAIN (hostformats)
