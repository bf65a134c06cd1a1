/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Presets come back whole, and files that users have keep loading. */

#include <glib/gstdio.h>

#include "support/rig.h"
#include "support/system.h"

static void
assert_same_settings (GstElement *saved, GstElement *loaded)
{
  g_auto (GStrv) names = gst_preset_get_property_names (GST_PRESET (saved));

  for (gchar **name = names; *name; name++) {
    g_auto (GValue) a = G_VALUE_INIT;
    g_auto (GValue) b = G_VALUE_INIT;

    g_object_get_property (G_OBJECT (saved), *name, &a);
    g_object_get_property (G_OBJECT (loaded), *name, &b);
    if (G_VALUE_HOLDS_STRING (&a))
      fail_if (g_strcmp0 (g_value_get_string (&a), g_value_get_string (&b)),
          "%s", *name);
    else if (G_VALUE_HOLDS_BOXED (&a) && !g_value_get_boxed (&a))
      fail_if (g_value_get_boxed (&b), "%s", *name);
    else
      fail_unless (gst_value_compare (&a, &b) == GST_VALUE_EQUAL, "%s", *name);
  }
}

GST_START_TEST (test_a_preset_comes_back_whole)
{
  static const gchar *const cases[][3] = {
    { "clfilter",
        "blur=0.1 edges=scharr fill-color=0xfe010203 roi-x=-4 roi-mask=true "
        "convolution='1 2 1;\n2 4 2; 1 2 1' lut='C:\\n\\Café \"x\".cube' "
        "roi-type=NULL",
        "contrast=2 lut=other" },
    { "clfilter", "", "lut=other roi-type=face pixelate=3" },
    { "clkernel", "source=' // \"a\" \\\n\tb ' params='p,a=0.25,b=3'",
        "location=x.cl" },
    { "clkernel", "location='a b.cl'", "source=x params=p,a=1" },
    { "clconvertscale", "video-direction=90r method=lanczos crop-top=3",
        "dither=none" },
  };
  g_autoptr (GstElement) saved =
      make_element (cases[__i__][0], cases[__i__][1]);
  g_autoptr (GstElement) loaded =
      make_element (cases[__i__][0], cases[__i__][2]);
  g_autofree gchar *device = NULL;

  set_properties (saved, "device=cpu");
  use_german_locale ();
  fail_unless (gst_preset_save_preset (GST_PRESET (saved), "mine"));
  fail_if (gst_preset_load_preset (GST_PRESET (loaded), "another"));
  fail_unless (gst_preset_load_preset (GST_PRESET (loaded), "mine"));
  assert_same_settings (saved, loaded);
  g_object_get (loaded, "device", &device, NULL);
  fail_unless_equals_string (device, "auto");
  fail_unless (gst_preset_delete_preset (GST_PRESET (saved), "mine"));
}
GST_END_TEST;

/* Never change this text: users have such files. */
static const gchar stored[] =
    "[_presets_]\nelement-name=GstClFilter\nversion=1.22.0\n\n"
    "[saved]\n_meta/lut=NULL\n_meta/convolution=\"1 2 1;\\n2 4 2; 1 2 1;\"\n"
    "_meta/roi-type=\"face, caf\\303\\251\"\ncontrast=1.2\nedges=sobel\n"
    "fill-color=2147483903\nroi-invert=true\nroi-shape=ellipse\n\n"
    "[typed]\r\nconvolution=0 0 0; 0 1 0; 0 0 0;\r\nbrightness=0.1\r\n";

static void
store_file (const gchar *type, const gchar *text)
{
  g_autofree gchar *folder = make_scratch_path ("gstreamer-1.0/presets");
  g_autofree gchar *name =
      g_strdup_printf ("gstreamer-1.0/presets/%s.prs", type);

  fail_unless (g_mkdir_with_parents (folder, 0700) == 0);
  g_free (write_scratch_file (name, text, -1));
}

GST_START_TEST (test_a_stored_file_loads)
{
  store_file ("GstClFilter", stored);

  g_autoptr (GstElement) loaded = make_filter ("lut=other");
  g_autoptr (GstElement) expected = make_filter (
      "convolution='1 2 1;\n2 4 2; 1 2 1;' roi-type='face, café' contrast=1.2 "
      "edges=sobel fill-color=0x800000ff roi-invert=true roi-shape=ellipse");

  fail_unless (gst_preset_load_preset (GST_PRESET (loaded), "saved"));
  assert_same_settings (expected, loaded);
}
GST_END_TEST;

static void
push_between_properties (GObject *filter, GParamSpec *pspec, gpointer data)
{
  Rig *rig = data;
  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 0);
  g_autoptr (Picture) output = rig_filter (rig, make_numbered (&rig->info, 0));

  assert_within (input, output, 0, pspec->name);
}

GST_START_TEST (test_no_frame_sees_half_of_a_preset)
{
  store_file ("GstClFilter", stored);

  g_autoptr (Rig) rig = rig_new ("");

  rig_set_caps (rig, "I420", 64, 48, NULL);
  g_signal_connect (rig->filter, "notify::brightness",
      G_CALLBACK (push_between_properties), rig);
  fail_unless (gst_preset_load_preset (GST_PRESET (rig->filter), "typed"));
  fail_unless_equals_int (gst_harness_buffers_received (rig->harness), 1);
  rig_check (rig, PATTERN_SCENE, LAYOUT_DEFAULT, 1);
  fail_unless_equals_uint64 (get_stat (rig->filter, "frames"), 1);
}
GST_END_TEST;

/* Never change the files in presets-1: a release wrote them. */
GST_START_TEST (test_files_of_version_1_load_whole)
{
  static const gchar *const cases[][4] = {
    { "clfilter", "defaults", "", "lut=other pixelate=3 roi-type=a" },
    { "clfilter", "typed and saved", "roi-type=plate", "blur=3" },
    { "clfilter", "Faces & plates",
        "contrast=1.2 brightness=-0.1 blur=0.1 edges=scharr denoise=7 "
        "denoise-method=dct auto-exposure=true fill-color=0xfe010203 "
        "pixelate=24 roi-x=-4 roi-hold=0.5 roi-shape=ellipse roi-invert=true "
        "roi-mask=true roi-type='face, café #2' convolution='1 2 1; 2 4 2; 1 2 "
        "1' "
        "lut=\"/my looks/it's \\\"new\\\".cube\"",
        "sharpen=1" },
    { "clkernel", "source",
        "source='#define A 1\nfloat4 filter (frame_t in, int2 pos) { return "
        "in.params.a; } // # ' params=p,a=0.25,b=3",
        "location=x.cl" },
    { "clkernel", "file", "location='a b.cl'", "source=x params=p,a=1" },
    { "clconvertscale", "turned",
        "video-direction=90r method=lanczos crop-top=3 dither=none "
        "add-borders=false border-color=0x80102030 source-peak=600",
        "crop-left=3" },
  };
  g_autoptr (GstElement) expected =
      make_element (cases[__i__][0], cases[__i__][2]);
  g_autoptr (GstElement) loaded =
      make_element (cases[__i__][0], cases[__i__][3]);
  g_autofree gchar *path =
      g_strdup_printf ("%s/../tests/check/presets-1/%s.prs", g_getenv ("DOCS"),
          G_OBJECT_TYPE_NAME (loaded));
  g_autofree gchar *text = NULL;

  fail_unless (g_file_get_contents (path, &text, NULL, NULL));
  store_file (G_OBJECT_TYPE_NAME (loaded), text);
  fail_unless (gst_preset_save_preset (GST_PRESET (loaded), "a newer one"));
  fail_unless (gst_preset_load_preset (GST_PRESET (loaded), cases[__i__][1]));
  assert_same_settings (expected, loaded);
  assert_no_message (GST_ELEMENT_BUS (loaded), GST_MESSAGE_WARNING);
}
GST_END_TEST;

/* As Notepad saves it, and with no header. */
static gboolean
load_line (GstElement *filter, const gchar *line)
{
  g_autofree gchar *text =
      g_strdup_printf ("\xef\xbb\xbf[mine]\r\ncontrast=2\r\n%s\r\n", line);

  store_file ("GstClFilter", text);
  return gst_preset_load_preset (GST_PRESET (filter), "mine");
}

GST_START_TEST (test_lines_as_people_type_them)
{
  static const gchar *const cases[][2] = {
    { "pixelate=24 ", "pixelate=24" },
    { "\tpixelate = 24.0", "pixelate=24" },
    { "pixelate=\"24\"", "pixelate=24" },
    { "blur=20 # faces", "blur=20" },
    { "blur=20.5;faces", "blur=20.5" },
    { "fill-color=0xff000000 ", "fill-color=0xff000000" },
    { "roi-mask=True  # yes", "roi-mask=true" },
    { "roi_shape=ellipse ", "roi-shape=ellipse" },
    { "_meta/roi-type=\"face\" # who", "roi-type=face" },
    { "roi-type=face, number plate # who", "roi-type='face, number plate'" },
    { "roi-type='face'", "roi-type=face" },
    { "_meta/roi-type=NULL\nroi-type=face", "roi-type=face" },
    { "lut=C:\\looks\\new.cube", "lut='C:\\looks\\new.cube'" },
    { "_meta/url=\"here\"", "" },
    { "_meta/hint=\"warm\"", "" },
    { "roi-type= # none", "roi-type=''" },
  };

  use_german_locale ();
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstElement) loaded = make_filter ("");
    g_autoptr (GstElement) expected = make_filter (cases[i][1]);

    set_properties (expected, "contrast=2");
    fail_unless (load_line (loaded, cases[i][0]), "%s", cases[i][0]);
    assert_same_settings (expected, loaded);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_mistake_fails_by_name_and_sets_nothing)
{
  static const gchar *const cases[][2] = {
    { "pixelate=600", "pixelate=600: outside the range from 0 to 512" },
    { "pixelate=24.5", "pixelate=24.5: not a whole number" },
    { "pixelate=", "pixelate=: not a number" },
    { "pixellate=24", "pixellate=24: a preset of this element has no such" },
    { "device=cpu", "device=cpu: a preset of this element has no such" },
    { "blur=12,5", "blur=12,5: not a number" },
    { "blur=nan", "blur=nan: not a number" },
    { "fill-color=#ff000000", "fill-color=#ff000000: not a number" },
    { "fill-color=0x000000", "fill-color=0x000000: a color starts with its" },
    { "_meta/pixellate=24", "_meta/pixellate=24: a preset" },
    { "roi-mask=on", "roi-mask=on: neither true nor false" },
    { "roi-shape=oval", "roi-shape=oval: not one of rectangle, ellipse" },
    { "_meta/roi-typ=\"face\"", "_meta/roi-typ=\"face\": a preset" },
    { "roi-type=\"face", "roi-type=\"face: the closing quote" },
    { "roi-type=\"face\", \"plate\"", "roi-type=\"face\", \"plate\": only a" },
    { "roi-type=“face”", "roi-type=“face”: quotes must be straight" },
    { "convolution=1 2;", "convolution=1 2;: " },
    { "pixelate 24", "" },
  };
  g_autoptr (GstElement) untouched = make_filter ("");
  g_autoptr (GstElement) filter = make_filter ("");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *part =
        g_strconcat ("GstClFilter.prs: ", cases[i][1], NULL);

    fail_if (load_line (filter, cases[i][0]), "%s", cases[i][0]);
    assert_one_message (GST_ELEMENT_BUS (filter), GST_MESSAGE_WARNING, part);
    assert_same_settings (untouched, filter);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_missing_lut_fails_a_load_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (GstElement) untouched = make_filter ("");

  fail_if (load_line (rig->filter, "lut=/no/such.cube"));
  assert_one_message (rig->bus, GST_MESSAGE_WARNING, "/no/such.cube: No such");
  assert_same_settings (untouched, rig->filter);
}
GST_END_TEST;

static void
assert_camera_loads (GstElement *filter)
{
  g_autoptr (GstElement) expected = make_filter (
      "auto-denoise=true auto-exposure=true auto-white-balance=true "
      "denoise-temporal=1");

  fail_unless (gst_preset_load_preset (GST_PRESET (filter), "camera"));
  assert_same_settings (expected, filter);
}

GST_START_TEST (test_built_in_presets_stand_beside_the_users)
{
  g_autoptr (GstElement) filter = make_filter ("");
  GstPreset *preset = GST_PRESET (filter);
  g_autofree gchar *comment = NULL;

  fail_unless (gst_preset_save_preset (preset, "old"));
  fail_unless (gst_preset_set_meta (preset, "old", "comment", "Mine"));
  fail_unless (gst_preset_save_preset (preset, "old"));
  fail_unless (gst_preset_rename_preset (preset, "old", "new"));
  fail_unless (gst_preset_get_meta (preset, "new", "comment", &comment));
  fail_unless_equals_string (comment, "Mine");
  fail_if (gst_preset_delete_preset (preset, "camera"));

  g_auto (GStrv) names = gst_preset_get_preset_names (preset);

  fail_unless (g_strv_equal (
      (const gchar **) names, (const gchar *[]){ "camera", "new", NULL }));
  assert_camera_loads (filter);
}
GST_END_TEST;

GST_START_TEST (test_a_file_that_cannot_be_read_is_not_written_over)
{
  static const gchar broken[] = "[mine]\npixelate 24\n";
  g_autoptr (GstElement) filter = make_filter ("");
  g_autofree gchar *path =
      make_scratch_path ("gstreamer-1.0/presets/GstClFilter.prs");
  g_autofree gchar *text = NULL;

  store_file ("GstClFilter", broken);
  assert_camera_loads (filter);
  assert_one_message (GST_ELEMENT_BUS (filter), GST_MESSAGE_WARNING, path);
  fail_if (gst_preset_save_preset (GST_PRESET (filter), "another"));
  assert_one_message (
      GST_ELEMENT_BUS (filter), GST_MESSAGE_WARNING, "pixelate 24");
  fail_unless (g_file_get_contents (path, &text, NULL, NULL));
  fail_unless_equals_string (text, broken);
}
GST_END_TEST;

static Suite *
presets_suite (void)
{
  Suite *suite = suite_create ("presets");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_a_preset_comes_back_whole, 0, 5);
  tcase_add_test (tcase, test_a_stored_file_loads);
  tcase_add_test (tcase, test_no_frame_sees_half_of_a_preset);
  tcase_add_loop_test (tcase, test_files_of_version_1_load_whole, 0, 6);
  tcase_add_test (tcase, test_lines_as_people_type_them);
  tcase_add_test (tcase, test_a_mistake_fails_by_name_and_sets_nothing);
  tcase_add_test (tcase, test_a_missing_lut_fails_a_load_while_playing);
  tcase_add_test (tcase, test_built_in_presets_stand_beside_the_users);
  tcase_add_test (tcase, test_a_file_that_cannot_be_read_is_not_written_over);
  return suite;
}

int
main (int argc, char **argv)
{
  g_autofree gchar *folder = make_scratch_path ("");

  /* Before GLib reads it, so that the user's own presets stay as they are. */
  g_setenv ("XDG_DATA_HOME", folder, TRUE);
  gst_check_init (&argc, &argv);
  return gst_check_run_suite (presets_suite (), "presets", __FILE__);
}
