/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pipelines of docs/recipes.md, as they are written there. Drawn frames
 * stand in for cameras and files: stripes, with a square on them for a person.
 */

#include <glib/gstdio.h>
#include <unistd.h>

#include "support/pipeline.h"
#include "support/system.h"

#define N_FRAMES 100
#define FRAMES(name, more)                           \
  "videotestsrc name=" name " num-buffers=100 " more \
  " ! video/x-raw,format=RGBx,width=320,height=180,framerate=25/1"

#define DARK 40
#define LIGHT 120

typedef struct {
  gint r, g, b;
} Colour;

static const Colour skin = { 220, 170, 130 }, blue = { 0, 0, 255 };

typedef struct {
  const gchar *heading;
  void (*check) (const Picture *output, guint number);
  gboolean has_screen, moves;
} Recipe;

static Colour
draw_pixel (const Recipe *recipe, gint x, gint y, guint number)
{
  gint left = 120 + (recipe->moves ? (gint) number % 2 * 10 : 0);
  gint grey = x % 2 ? LIGHT : DARK;

  if (x >= left && x < left + 80 && y >= 50 && y < 130)
    return skin;
  if (!recipe->has_screen)
    return (Colour){ grey, grey, grey };
  /* A lit screen, a shadow, and below it spill on grey and a half-covered edge.
   */
  if (y >= 150)
    return x < 160 ? (Colour){ 150, 162, 154 } : (Colour){ 105, 158, 124 };
  return x < 60 ? (Colour){ 0, 110, 40 } : (Colour){ 0, 178, 64 };
}

static GstPadProbeReturn
draw_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer recipe)
{
  guint number = get_frame_number (probe->data);
  GstMapInfo map;

  gst_buffer_map (probe->data, &map, GST_MAP_WRITE);
  for (gint i = 0; i < 320 * 180; i++) {
    Colour colour = draw_pixel (recipe, i % 320, i / 320, number);

    memcpy (map.data + (gsize) 4 * i,
        (guint8[]){ colour.r, colour.g, colour.b }, 3);
  }
  gst_buffer_unmap (probe->data, &map);
  /* The detector misses nine frames in ten. */
  if (number % 10 == 0)
    gst_buffer_add_video_region_of_interest_meta (
        probe->data, "plate", 120, 50, 80, 80);
  return GST_PAD_PROBE_OK;
}

/* Puts a box around all that is reddish. */
static GstPadProbeReturn
detect_face (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  gint left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);

  g_autoptr (Picture) picture = picture_read (&info, probe->data);

  FOR_EACH_SAMPLE (picture, 0, x, y) {
    if (AT (picture, 0, x, y) > AT (picture, 2, x, y) + 40) {
      left = MIN (left, x);
      top = MIN (top, y);
      right = MAX (right, x + 1);
      bottom = MAX (bottom, y + 1);
    }
  }
  probe->data = gst_buffer_make_writable (probe->data);
  gst_buffer_add_video_region_of_interest_meta (
      probe->data, "face", left, top, right - left, bottom - top);
  return GST_PAD_PROBE_OK;
}

static void
expect (const Picture *output, gint x, gint y, Colour colour)
{
  const gint codes[] = { colour.r, colour.g, colour.b };

  for (gint c = 0; c < 3; c++)
    fail_unless (ABS (AT (output, c, x, y) - codes[c]) <= 1,
        "component %d at %d,%d is %g, not %d", c, x, y, AT (output, c, x, y),
        codes[c]);
}

static Colour
grey (gint code)
{
  return (Colour){ code, code, code };
}

static Colour
mix (Colour from, Colour to, gdouble share)
{
  return (Colour){ (gint) (from.r + share * (to.r - from.r) + 0.5),
    (gint) (from.g + share * (to.g - from.g) + 0.5),
    (gint) (from.b + share * (to.b - from.b) + 0.5) };
}

static void
check_anonymised (const Picture *output, guint number)
{
  expect (output, 95, 80, grey (LIGHT));
  expect (output, 96, 80, grey ((DARK + LIGHT) / 2));
  expect (output, 150, 48, mix (skin, grey ((DARK + LIGHT) / 2), 2 / 24.0));
}

static void
check_blurred (const Picture *output, guint number)
{
  expect (output, 124, 90, skin);
  /* With a halo, this would be nearly half skin. */
  fail_unless (AT (output, 0, 115, 90) - AT (output, 2, 115, 90) < 4);
  expect (output, 60, 90, grey ((DARK + LIGHT) / 2));
}

static void
check_replaced (const Picture *output, guint number)
{
  expect (output, 124, 90, skin);
  expect (output, 115, 90, blue);
}

static void
check_logo (const Picture *output, guint number)
{
  expect (output, 272, 16, mix (grey (DARK), blue, 0.8 * 128 / 255));
  expect (output, 303, 31, mix (grey (LIGHT), blue, 0.8 * 128 / 255));
  expect (output, 271, 16, grey (LIGHT));
  expect (output, 302, 32, grey (DARK));
}

static void
check_keyed (const Picture *output, guint number)
{
  gdouble edge = AT (output, 0, 200, 160);

  expect (output, 120, 90, skin);
  expect (output, 119, 90, blue);
  expect (output, 10, 90, blue);
  expect (output, 10, 160, grey (159));
  fail_unless (edge > 40 && edge < 110, "the edge is not soft: %g", edge);
  fail_unless (AT (output, 1, 200, 160) < edge + 3, "the edge is green");
}

static void
check_faded (const Picture *output, guint number)
{
  expect (
      output, 150, 90, mix (skin, blue, CLAMP ((number / 25.0 - 1) / 2, 0, 1)));
}

static void
check_motion (const Picture *output, guint number)
{
  expect (output, 160, 90, skin);
  expect (output, 100, 90, grey (DARK));
  expect (output, 125, 90, number > 0 ? (Colour){ 255, 0, 0 } : skin);
}

static const Recipe recipes[] = {
  { "## Anonymise", check_anonymised },
  { "## Detect", check_anonymised },
  { "## Blur", check_blurred },
  { "## Replace", check_replaced },
  { "## Add a logo", check_logo },
  { "## Key out", check_keyed, TRUE },
  { "## Crossfade", check_faded },
  { "## Highlight", check_motion, FALSE, TRUE },
};

static void
write_image (const gchar *name, const gchar *colour)
{
  g_autoptr (Pipeline) writer = pipeline_new (
      "videotestsrc num-buffers=1 pattern=solid-color foreground-color=%s ! "
      "video/x-raw,format=RGBA,width=32,height=16 ! pngenc ! filesink "
      "location=%s",
      colour, name);

  pipeline_set_state (writer, GST_STATE_PLAYING);
  pipeline_wait_for (writer, GST_MESSAGE_EOS);
}

static gchar *
read_pipeline (const Recipe *recipe)
{
  static const gchar *const replacements[][2] = { { "\\\n", "" },
    { "filesrc location=in.webm ! decodebin", "v4l2src" },
    { "v4l2src", FRAMES ("camera", "") },
    { "filesrc location=other.webm ! decodebin",
        FRAMES ("other", "pattern=blue") },
    { "autovideosink", "video/x-raw,format=RGBx ! " SINK },
    { "DETECTOR ! c.second", "identity name=detector ! c.second" },
    { "DETECTOR", "identity" },
    /* Which frames a leak drops is a matter of timing. */
    { "leaky=downstream", "" },
    { "SEGMENTER",
        "clkernel source=\"float4 filter (frame_t in, int2 pos) { return "
        "read_pixel (in, pos).x > 0.6f ? 1.0f : 0.0f; }\" ! clconvertscale" } };
  g_autofree gchar *path =
      g_build_filename (g_getenv ("DOCS"), "recipes.md", NULL);
  g_autofree gchar *page = NULL;

  fail_unless (g_file_get_contents (path, &page, NULL, NULL));

  const gchar *start =
      strstr (strstr (page, recipe->heading), "gst-launch-1.0 ");
  GString *text = g_string_new_len (start, strstr (start, "```") - start);

  g_string_replace (text, "gst-launch-1.0", "", 1);
  for (guint i = 0; i < G_N_ELEMENTS (replacements); i++)
    g_string_replace (text, replacements[i][0], replacements[i][1], 0);
  return g_string_free (text, FALSE);
}

GST_START_TEST (test_recipe)
{
  const Recipe *recipe = &recipes[__i__];
  g_autofree gchar *folder = make_scratch_path ("");
  g_autofree gchar *kernels =
      g_build_filename (g_getenv ("DOCS"), "kernels", NULL);
  g_autofree gchar *description = read_pipeline (recipe);

  fail_unless (g_chdir (folder) == 0 && symlink (kernels, "kernels") == 0);
  write_image ("background.png", "0xff0000ff");
  write_image ("logo.png", "0x800000ff");

  g_autoptr (Pipeline) pipeline = pipeline_new ("%s", description);
  g_autoptr (GstElement) camera =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "camera");
  g_autoptr (GstElement) detector =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "detector");

  if (detector)
    gst_pad_add_probe (detector->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
        detect_face, NULL, NULL);
  gst_pad_add_probe (camera->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      draw_frame, (gpointer) recipe, NULL);
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = 0; number < N_FRAMES; number++) {
    g_autoptr (GstSample) sample = NULL;
    GstVideoInfo info;

    g_signal_emit_by_name (
        pipeline->sink, "try-pull-sample", 120 * GST_SECOND, &sample);
    assert_no_message (pipeline->bus, GST_MESSAGE_ERROR);
    fail_unless (
        sample && get_frame_number (gst_sample_get_buffer (sample)) == number);
    gst_video_info_from_caps (&info, gst_sample_get_caps (sample));

    g_autoptr (Picture) output =
        picture_read (&info, gst_sample_get_buffer (sample));

    recipe->check (output, number);
  }
}
GST_END_TEST;

static Suite *
recipes_suite (void)
{
  Suite *suite = suite_create ("recipes");

  tcase_add_loop_test (
      add_case (suite, "general"), test_recipe, 0, G_N_ELEMENTS (recipes));
  return suite;
}

GST_CHECK_MAIN (recipes)
