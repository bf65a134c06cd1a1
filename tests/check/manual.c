/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The manual's property tables match the elements, and its pipelines run.
 * recipes.c runs those of the recipes. */

#include <glib/gstdio.h>
#include <unistd.h>

#include "support/pipeline.h"
#include "support/system.h"

static gchar *
read_page (const gchar *name)
{
  g_autofree gchar *path = g_build_filename (g_getenv ("DOCS"), name, NULL);
  gchar *text = NULL;

  fail_unless (g_file_get_contents (path, &text, NULL, NULL), "no %s", path);
  return text;
}

static gchar *
describe_values (GParamSpec *pspec)
{
  GString *text = g_string_new (NULL);

  if (G_IS_PARAM_SPEC_DOUBLE (pspec)) {
    const GParamSpecDouble *p = G_PARAM_SPEC_DOUBLE (pspec);

    g_string_printf (text, p->maximum == G_MAXDOUBLE ? "any" : "%g..%g",
        p->minimum, p->maximum);
    g_string_append_printf (text, " | %g", p->default_value);
  } else if (G_IS_PARAM_SPEC_INT (pspec)) {
    const GParamSpecInt *p = G_PARAM_SPEC_INT (pspec);

    if (p->maximum < G_MAXINT)
      g_string_printf (text, "%d..%d", p->minimum, p->maximum);
    else
      g_string_printf (
          text, p->minimum == G_MININT ? "any" : "%d or more", p->minimum);
    g_string_append_printf (text, " | %d", p->default_value);
  } else if (G_IS_PARAM_SPEC_BOOLEAN (pspec)) {
    g_string_printf (text, "`true`, `false` | `%s`",
        G_PARAM_SPEC_BOOLEAN (pspec)->default_value ? "true" : "false");
  } else if (g_str_has_suffix (pspec->name, "-color")) {
    g_string_printf (
        text, "0xAARRGGBB | 0x%08x", G_PARAM_SPEC_UINT (pspec)->default_value);
  } else if (G_IS_PARAM_SPEC_UINT (pspec)) {
    const GParamSpecUInt *p = G_PARAM_SPEC_UINT (pspec);

    g_string_printf (
        text, "%u..%u | %u", p->minimum, p->maximum, p->default_value);
  } else if (G_IS_PARAM_SPEC_ENUM (pspec)) {
    const GParamSpecEnum *p = G_PARAM_SPEC_ENUM (pspec);

    for (guint i = 0; i < p->enum_class->n_values; i++)
      g_string_append_printf (
          text, "%s`%s`", i ? ", " : "", p->enum_class->values[i].value_nick);
    g_string_append_printf (text, " | `%s`",
        g_enum_get_value (p->enum_class, p->default_value)->value_nick);
  } else if (!(pspec->flags & G_PARAM_WRITABLE)) {
    g_string_assign (text, "read-only |");
  } else if (G_IS_PARAM_SPEC_STRING (pspec) &&
      G_PARAM_SPEC_STRING (pspec)->default_value) {
    g_string_printf (
        text, "text | `%s`", G_PARAM_SPEC_STRING (pspec)->default_value);
  } else {
    g_string_printf (text, "%s | none",
        G_IS_PARAM_SPEC_STRING (pspec) ? "text" : "structure");
  }
  return g_string_free (text, FALSE);
}

static guint
count_property_rows (const gchar *page)
{
  const gchar *line = strstr (page, "| property |");
  guint count = 0;

  for (line = strchr (line, '\n') + 1; *line == '|';
       line = strchr (line, '\n') + 1)
    count += g_str_has_prefix (line, "| `");
  return count;
}

GST_START_TEST (test_property_tables)
{
  static const gchar *const pages[][2] = { { "clfilter", "clfilter.md" },
    { "clkernel", "clkernel.md" }, { "clconvertscale", "clconvertscale.md" },
    { "cldeinterlace", "cldeinterlace.md" }, { "clwarp", "clwarp.md" },
    { "clupload", NULL }, { "cldownload", NULL } };
  g_autoptr (GstElement) element = make_element (pages[__i__][0], "");
  g_autofree gchar *own = pages[__i__][1] ? read_page (pages[__i__][1]) : NULL;
  g_autofree gchar *common = read_page ("elements.md");
  guint count, n_ours = 0;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count; i++) {
    GType owner = pspecs[i]->owner_type;

    if (!g_str_has_prefix (g_type_name (owner), "GstCl") &&
        !G_TYPE_IS_INTERFACE (owner))
      continue;

    const gchar *page = G_TYPE_IS_ABSTRACT (owner) ? common : own;
    g_autofree gchar *values = describe_values (pspecs[i]);
    g_autofree gchar *row =
        g_strdup_printf ("| `%s` | %s |", pspecs[i]->name, values);

    fail_unless (page && strstr (page, row), "the manual lacks %s", row);
    n_ours++;
  }
  fail_unless_equals_int (n_ours,
      count_property_rows (common) + (own ? count_property_rows (own) : 0));
}
GST_END_TEST;

/* Gives the current folder the files that the pipelines name. */
static void
prepare_folder (void)
{
  static const gchar *const shipped[] = { "look.cube", "kernels" };
  g_autofree gchar *folder = make_scratch_path ("");
  g_autoptr (GstElementFactory) decoder = gst_element_factory_find ("vp8dec");

  /* A hardware decoder's format may leave a converter nothing to do. */
  gst_plugin_feature_set_rank (GST_PLUGIN_FEATURE (decoder), G_MAXINT16);
  fail_unless (g_chdir (folder) == 0);
  fail_unless (symlink (g_getenv ("DOCS"), "docs") == 0);
  for (guint i = 0; i < G_N_ELEMENTS (shipped); i++) {
    g_autofree gchar *path =
        g_build_filename (g_getenv ("DOCS"), shipped[i], NULL);

    fail_unless (symlink (path, shipped[i]) == 0);
  }

  g_autoptr (Pipeline) recorder =
      pipeline_new ("videotestsrc num-buffers=5 ! " SMALL_CAPS
                    " ! videoscale ! video/x-raw,width=160,height=120 ! vp8enc "
                    "! webmmux ! filesink location=in.webm");

  pipeline_set_state (recorder, GST_STATE_PLAYING);
  pipeline_wait_for (recorder, GST_MESSAGE_EOS);
}

static void
assert_filters_ran (GstBin *top, const gchar *command)
{
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (top);
  g_auto (GValue) item = G_VALUE_INIT;
  guint64 n_frames = 0;

  for (; gst_iterator_next (elements, &item) == GST_ITERATOR_OK;
       g_value_reset (&item)) {
    if (g_object_class_find_property (
            G_OBJECT_GET_CLASS (g_value_get_object (&item)), "while-building"))
      n_frames += get_stat (g_value_get_object (&item), "frames");
  }
  fail_unless (n_frames > 0, "nothing was filtered by %s", command);
}

/* Test sources stand in for a camera and a display. */
static void
run_command (const gchar *written)
{
  g_autofree gchar *folder = g_get_current_dir ();
  const gchar *const replacements[][2] = { { "$PWD", folder },
    { "autovideosink", "fakesink" }, { "v4l2src", "videotestsrc is-live=true" },
    { "videotestsrc", "videotestsrc num-buffers=5" } };
  g_autoptr (GString) command = g_string_new (written);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) words = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (replacements); i++)
    g_string_replace (command, replacements[i][0], replacements[i][1], 0);
  fail_unless (g_shell_parse_argv (command->str, NULL, &words, NULL));

  g_autoptr (Pipeline) pipeline = g_new0 (Pipeline, 1);

  pipeline->top = gst_parse_launchv ((const gchar **) words, &error);
  fail_if (error, "%s: %s", written, error ? error->message : "");
  pipeline->bus = gst_element_get_bus (gst_object_ref_sink (pipeline->top));
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  pipeline_wait_for (pipeline, GST_MESSAGE_EOS);
  assert_filters_ran (GST_BIN (pipeline->top), written);
}

static guint
run_page (const gchar *name)
{
  g_autoptr (GRegex) command = g_regex_new (
      "^gst-launch-1.0 ((?:\\\\\n|'[^']*'|.)*)", G_REGEX_MULTILINE, 0, NULL);
  g_autofree gchar *page = read_page (name);
  g_autoptr (GMatchInfo) match = NULL;
  guint count = 0;

  for (g_regex_match (command, page, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL), count++) {
    g_autofree gchar *text = g_match_info_fetch (match, 1);

    run_command (text);
  }
  return count;
}

GST_START_TEST (test_pipelines)
{
  g_autoptr (GDir) docs = g_dir_open (g_getenv ("DOCS"), 0, NULL);
  guint count = 0;

  prepare_folder ();
  fail_unless (run_page ("../README.md") > 0);
  for (const gchar *name; (name = g_dir_read_name (docs));)
    count += g_str_has_suffix (name, ".md") && !g_str_equal (name, "recipes.md")
        ? run_page (name)
        : 0;
  fail_unless (count > 0);
}
GST_END_TEST;

static Suite *
manual_suite (void)
{
  Suite *suite = suite_create ("manual");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_property_tables, 0, 7);
  tcase_add_test (tcase, test_pipelines);
  return suite;
}

GST_CHECK_MAIN (manual)
