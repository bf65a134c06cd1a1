/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames that come from GL textures, and go to them. */

#include "support/pipeline.h"

#define IN_GL "video/x-raw(memory:GLMemory)"
#define THROUGH "clupload name=up ! " FILTER "! cldownload name=down ! "
#define N_FRAMES 20
#define FRAMES \
  SOURCE "num-buffers=" G_STRINGIFY (N_FRAMES) " ! " SMALL_CAPS " ! "

static gboolean
has_textures (Pipeline *pipeline, const gchar *element, const gchar *pad_name)
{
  g_autoptr (GstElement) found =
      gst_bin_get_by_name (GST_BIN (pipeline->top), element);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (found, pad_name);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return gst_caps_features_contains (
      gst_caps_get_features (caps, 0), "memory:GLMemory");
}

static GstPadProbeReturn
count_if_texture (GstPad *pad, GstPadProbeInfo *probe, gpointer count)
{
  *(guint *) count += g_str_has_prefix (
      gst_buffer_peek_memory (probe->data, 0)->allocator->mem_type, "GL");
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_textures_under_plain_caps)
{
  static const gchar *const chains[] = {
    "glupload ! gldownload ! " FILTER,
    "glupload ! glcolorconvert ! gldownload ! " FILTER
    "! glupload ! gldownload",
  };
  g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
      "num-buffers=5 ! "
      "video/x-raw,format=RGBA,width=70,height=30,framerate=25/1 ! %s ! "
      "video/x-raw,format=RGBA ! " SINK,
      chains[__i__]);
  guint n_textures = 0;

  gst_pad_add_probe (pipeline->filter->sinkpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, count_if_texture, &n_textures, NULL);
  pipeline_expect_all (pipeline, 5);
  fail_unless_equals_int (n_textures, 5);
}
GST_END_TEST;

static const gchar *const gl_formats[] = { "RGBA", "NV12", "I420", "BGRA",
  "RGBx", "BGRx", "ARGB", "ABGR", "xRGB", "xBGR", "YV12", "NV21", "NV16",
  "Y42B", "Y444", "AYUV", "GRAY8", "P010_10LE" };

/* No kernel runs, so the formats cost no builds. */
GST_START_TEST (test_every_format_both_ways)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
      "num-buffers=4 ! video/x-raw,format=%s,width=67,height=31,framerate=25/1 "
      "! clupload ! cldownload name=down ! " IN_GL " ! clupload name=up ! "
      "clfilter name=filter ! cldownload ! " SINK,
      gl_formats[__i__]);

  pipeline_expect_all (pipeline, 4);
  fail_unless (has_textures (pipeline, "down", "src"));
}
GST_END_TEST;

/* The shaders on both sides make the pixels pass through the textures. */
GST_START_TEST (test_between_shaders)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      SOURCE "num-buffers=20 ! video/x-raw,format=RGBA,width=70,height=30,"
             "framerate=25/1 ! glupload ! glshader ! queue ! " THROUGH
             "queue ! glshader ! gldownload ! video/x-raw ! " SINK);

  pipeline_expect_all (pipeline, 20);
  fail_unless (has_textures (pipeline, "up", "sink"));
  fail_unless (has_textures (pipeline, "down", "src"));
}
GST_END_TEST;

GST_START_TEST (test_a_gl_source)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("gltestsrc num-buffers=2 pattern=red ! clupload ! "
                    "clfilter contrast=0.5 saturation=0.5 ! " SINK);
  g_autoptr (GstSample) sample = NULL;
  const guint8 darker[] = { 128, 0, 0, 255 };
  guint8 found[4];

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_signal_emit_by_name (pipeline->sink, "pull-sample", &sample);
  gst_buffer_extract (gst_sample_get_buffer (sample), 400, found, 4);
  fail_if (gst_buffer_get_meta (
      gst_sample_get_buffer (sample), g_type_from_name ("GstGLSyncMetaAPI")));
  for (guint i = 0; i < 4; i++)
    fail_unless (ABS (found[i] - darker[i]) <= 1);
}
GST_END_TEST;

GST_START_TEST (test_textures_only_where_preferred)
{
  static const struct {
    const gchar *downstream;
    gboolean gets_textures;
  } cases[] = {
    { "", FALSE },
    { "video/x-raw; " IN_GL " ! ", FALSE },
    { IN_GL "; video/x-raw ! ", TRUE },
    { IN_GL ",format=RGBA; video/x-raw ! ", FALSE },
    { IN_GL ",texture-target=rectangle; video/x-raw ! ", FALSE },
    { "glupload ! gldownload ! ", TRUE },
  };
  g_autoptr (Pipeline) pipeline =
      pipeline_new (FRAMES THROUGH "%s" SINK, cases[__i__].downstream);

  pipeline_expect_all (pipeline, N_FRAMES);
  fail_unless_equals_int (
      has_textures (pipeline, "down", "src"), cases[__i__].gets_textures);
}
GST_END_TEST;

GST_START_TEST (test_without_a_gl_context)
{
  g_setenv ("GST_GL_PLATFORM", "none", TRUE);

  g_autoptr (Pipeline) either =
      pipeline_new (FRAMES THROUGH IN_GL "; video/x-raw ! " SINK);
  g_autoptr (Pipeline) only_gl = pipeline_new (FRAMES THROUGH IN_GL " ! " SINK);

  pipeline_expect_all (either, N_FRAMES);
  fail_if (has_textures (either, "down", "src"));
  gst_element_set_state (only_gl->top, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      only_gl->bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);

  fail_unless (strstr (get_text (message), "No context for memory:GLMemory"),
      "%s", get_text (message));
  gst_element_set_state (only_gl->top, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_seeks_and_new_sizes)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      SOURCE "! capsfilter name=size caps=" SMALL_CAPS " ! glupload ! " IN_GL
             " ! " THROUGH IN_GL " ! gldownload ! " SINK);
  g_autoptr (GstElement) size =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "size");

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (gint round = 0; round < 6; round++) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (SMALL_CAPS);

    pipeline_seek (pipeline, 1, GST_SEEK_FLAG_FLUSH, 100 * round, NO_FRAME);
    gst_caps_set_simple (caps, "width", G_TYPE_INT, 70 + 9 * round, NULL);
    g_object_set (size, "caps", caps, "caps-change-mode", 1, NULL);
    for (gint i = 0; i < 12; i++)
      fail_unless_equals_int (pipeline_pull (pipeline), 100 * round + i);
  }
}
GST_END_TEST;

static Suite *
gl_suite (void)
{
  Suite *suite = suite_create ("gl");
  TCase *tcase = add_case (suite, "general");

  use_headless_gl ();
  tcase_add_loop_test (tcase, test_textures_under_plain_caps, 0, 2);
  tcase_add_loop_test (
      tcase, test_every_format_both_ways, 0, G_N_ELEMENTS (gl_formats));
  tcase_add_test (tcase, test_between_shaders);
  tcase_add_test (tcase, test_a_gl_source);
  tcase_add_loop_test (tcase, test_textures_only_where_preferred, 0, 6);
  tcase_add_test (tcase, test_without_a_gl_context);
  tcase_add_test (tcase, test_seeks_and_new_sizes);
  return suite;
}

GST_CHECK_MAIN (gl)
