/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Codes that users know, for colorimetries as real files and cameras tag them.
 * The right values are written out, so they do not rest on the reference. */

#include <math.h>

#include "support/combiner.h"
#include "support/converter.h"

#define PQ "colorimetry=bt2100-pq"
#define HLG "colorimetry=bt2100-hlg"

static GstBuffer *
make_plain (const GstVideoInfo *info, const gdouble *codes)
{
  g_autoptr (Picture) picture = picture_new (info);

  for (gint c = 0; c < picture->n_components; c++) {
    FOR_EACH_SAMPLE (picture, c, x, y)
      AT (picture, c, x, y) = codes[c];
  }
  return picture_to_buffer (picture, LAYOUT_DEFAULT);
}

static void
assert_first_pixel (const Rig *rig, const Picture *output, const gdouble *codes)
{
  for (gint c = 0; c < MIN (output->n_components, 3); c++)
    fail_unless (fabs (AT (output, c, 0, 0) - codes[c]) < 1,
        "%s: component %d is %g, not %g", rig->description, c,
        AT (output, c, 0, 0), codes[c]);
}

static const struct {
  const gchar *properties, *from, *to;
  gdouble input[4], output[3];
} conversions[] = {
  /* A webcam's H.264, and an HDR file without a matrix. */
  { "", "I420,64x48,colorimetry=(string)1:0:0:0", "BGRx", { 12, 128, 128 },
      { 12, 12, 12 } },
  { "", "I420_10LE,64x48,colorimetry=(string)2:0:14:7", "BGRx",
      { 573, 512, 512 }, { 194, 194, 194 } },
  /* 203 and 50 nits. The second lies below BT.2390's knee. */
  { "tone-curve=bt2390", "I420_10LE,64x48," PQ, "BGRx", { 573, 512, 512 },
      { 230.5, 230.5, 230.5 } },
  { "tone-curve=bt2390", "I420_10LE,64x48," PQ, "BGRx", { 450, 512, 512 },
      { 142.5, 142.5, 142.5 } },
  { "tone-curve=clip", "I420_10LE,64x48," PQ, "BGRx", { 573, 512, 512 },
      { 255, 255, 255 } },
  /* RGB 39,177,60, by BT.601 and by BT.709. */
  { "", "NV12,640x360", ",1280x720", { 121, 97, 76 }, { 135.6, 90.5, 72.1 } },
  { "", "BGRx,64x48,colorimetry=(string)1:1:1:1", ",,colorimetry=sRGB",
      { 46, 46, 46 }, { 118, 118, 118 } },
  { "border-color=0xffffffff", "P010_10LE,64x48," PQ,
      ",96x48,pixel-aspect-ratio=1/1", { 64, 512, 512 }, { 573, 512, 512 } },
};

GST_START_TEST (test_a_conversion)
{
  g_autoptr (Rig) rig = converter_new (conversions[__i__].properties);

  converter_set_caps (rig, conversions[__i__].from, conversions[__i__].to);

  g_autoptr (Picture) output =
      converter_run (rig, make_plain (&rig->info, conversions[__i__].input));

  assert_first_pixel (rig, output, conversions[__i__].output);
}
GST_END_TEST;

GST_START_TEST (test_a_fill_on_hdr)
{
  static const struct {
    const gchar *fields, *colour;
    gdouble codes[3];
  } cases[] = {
    { PQ, "fill-color=0xffffffff", { 573, 512, 512 } },
    { HLG, "fill-color=0xffffffff", { 721, 512, 512 } },
    { PQ, "fill-color=0xff000000", { 64, 512, 512 } },
    /* BT.709's red is 127, 14 and 3.3 nits of BT.2020's primaries. */
    { PQ, "fill-color=0xffff0000", { 392, 438, 608 } },
  };
  g_autoptr (Rig) rig = rig_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    rig_configure (rig, cases[i].colour);
    rig_set_caps (rig, "P010_10LE", 16, 16, cases[i].fields);

    g_autoptr (Picture) output =
        rig_filter (rig, make_numbered (&rig->info, i));

    assert_first_pixel (rig, output, cases[i].codes);
    rig_configure (rig, "fill-color=0x802090f0");
    rig_check (rig, PATTERN_SCENE, LAYOUT_DEFAULT, i);
  }
}
GST_END_TEST;

/* One pixel in 15 is white text, on transparent black. */
GST_START_TEST (test_scaling_to_no_alpha_ignores_alpha)
{
  g_autoptr (Rig) rig = converter_new ("");
  gdouble sum = 0;

  converter_set_caps (rig, "RGBA,240x32", "BGRx,60x8");

  g_autoptr (Picture) input = picture_new (&rig->info);

  for (gint c = 0; c < 4; c++) {
    FOR_EACH_SAMPLE (input, c, x, y)
      AT (input, c, x, y) = x % 15 == 7 ? 255 : 0;
  }
  set_properties (rig->filter, "method=bilinear2");

  g_autoptr (Picture) output =
      converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));

  FOR_EACH_SAMPLE (output, 0, x, y)
    sum += AT (output, 0, x, y);
  fail_unless_equals_int (lround (sum / (60 * 8)), 17);
}
GST_END_TEST;

/* Even pixels have their own chroma sample, and odd ones the mean of two. */
GST_START_TEST (test_studio_chroma_is_cosited)
{
  g_autoptr (Rig) rig = converter_new ("");

  converter_set_caps (rig, "Y42B,64x48", "Y444");

  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 0);
  g_autoptr (Picture) output =
      converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));

  FOR_EACH_SAMPLE (input, 1, x, y)
    fail_unless (AT (output, 1, 2 * x, y) == AT (input, 1, x, y));
}
GST_END_TEST;

/* A muxer stops at the first change of caps. */
GST_START_TEST (test_new_input_leaves_a_fixed_output_alone)
{
  static const gchar *const inputs[] = { "NV12,640x360", "NV12,1280x720",
    "NV12,64x36,colorimetry=(string)1:4:7:1,chroma-site=cosited" };
  g_autoptr (Rig) rig = converter_new ("");
  g_autoptr (GstCaps) first = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
    converter_set_caps (rig, inputs[i], "NV12,32x18");
    converter_check (rig, PATTERN_SCENE, i, NULL);

    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);

    if (!first)
      first = gst_caps_ref (caps);
    fail_unless (gst_caps_is_equal (first, caps), "after %s", inputs[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_hdr_begins_and_ends)
{
  static const gchar *const colorimetries[] = { "bt709", "bt2100-pq",
    "bt2100-hlg", "bt709" };
  g_autoptr (Rig) rig = converter_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (colorimetries); i++) {
    g_autofree gchar *from =
        g_strconcat ("P010_10LE,64x48,colorimetry=", colorimetries[i], NULL);

    converter_set_caps (rig, from, "P010_10LE,64x48");

    GstVideoInfo output = converter_get_output_info (rig);

    fail_unless (
        gst_video_colorimetry_matches (&output.colorimetry, colorimetries[i]));
  }
}
GST_END_TEST;

static Suite *
colours_suite (void)
{
  Suite *suite = suite_create ("colours");
  TCase *tcase = add_case (suite, "general");

  add_shared_loop_test (
      tcase, test_a_conversion, G_N_ELEMENTS (conversions), 0);
  add_shared_loop_test (tcase, test_a_fill_on_hdr, 1, 0);
  add_shared_loop_test (tcase, test_scaling_to_no_alpha_ignores_alpha, 1, 1);
  add_shared_loop_test (tcase, test_studio_chroma_is_cosited, 1, 1);
  add_shared_loop_test (
      tcase, test_new_input_leaves_a_fixed_output_alone, 1, 0);
  tcase_add_test (tcase, test_hdr_begins_and_ends);
  return suite;
}

GST_CHECK_MAIN (colours)
