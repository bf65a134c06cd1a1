/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rig.h"

const gchar *const formats[N_FORMATS] = { "I420", "YV12", "Y41B", "Y42B",
  "Y444", "NV12", "NV21", "NV16", "YUY2", "UYVY", "YVYU", "AYUV", "RGBA",
  "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "xRGB", "xBGR", "RGB", "BGR",
  "P010_10LE", "I420_10LE", "I422_10LE", "Y444_10LE", "I420_12LE", "RGBA64_LE",
  "GRAY8", "GRAY16_LE", "A420", "A444_10LE", "NV24", "NV61", "VUYA", "Y210",
  "I422_12LE", "Y444_12LE", "Y444_16LE", "P012_LE", "P016_LE", "GBR", "GBRA",
  "GBR_10LE", "GBR_12LE", "RGBP", "BGRP", "ARGB64", "GRAY16_BE", "AYUV64",
  "v210", "Y410", "BGR10A2_LE", "RGB10A2_LE", "RGB16" };

TCase *
add_case (Suite *suite, const gchar *name)
{
  TCase *tcase = tcase_create (name);

  tcase_set_timeout (tcase, 300);
  suite_add_tcase (suite, tcase);
  return tcase;
}

gboolean
is_full_run (void)
{
  return read_number ("TEST_SHARES", 2) == 1;
}

gboolean
is_in_share (guint index)
{
  guint n_shares = MAX (read_number ("TEST_SHARES", 2), 1);

  return !g_getenv ("TEST_SHARE") ||
      index % n_shares == read_number ("TEST_SHARE", 0) % n_shares;
}

const gchar *
get_built_format (const gchar *name)
{
  guint index = 0;

  while (!g_str_equal (formats[index], name))
    index++;
  return is_in_share (index) ? name : formats[index ^ 1];
}

/* Not GLES, which need not read textures of 16 bits. */
void
use_headless_gl (void)
{
  g_setenv ("GST_GL_PLATFORM", "egl", FALSE);
  g_setenv ("GST_GL_WINDOW", "egl-device", FALSE);
  g_setenv ("GST_GL_API", "opengl opengl3", FALSE);
}

void
use_two_devices (void)
{
  /* Not "basic", which can deadlock when two threads use it. */
  g_setenv ("POCL_DEVICES", "pthread pthread", TRUE);
}

void
set_properties (GstElement *element, const gchar *properties)
{
  g_auto (GStrv) words = NULL;

  if (*properties)
    fail_unless (g_shell_parse_argv (properties, NULL, &words, NULL));
  for (gchar **word = words; word && *word; word++) {
    g_auto (GStrv) pair = g_strsplit (*word, "=", 2);

    fail_unless (
        g_object_class_find_property (G_OBJECT_GET_CLASS (element), pair[0]),
        "no property %s", pair[0]);
    gst_util_set_object_arg (G_OBJECT (element), pair[0], pair[1]);
  }
}

GstElement *
make_element (const gchar *name, const gchar *properties)
{
  GstElement *filter = gst_element_factory_make (name, NULL);
  g_autoptr (GstBus) bus = gst_bus_new ();

  fail_unless (filter, "%s is not in GST_PLUGIN_PATH", name);
  gst_element_set_bus (filter, bus);
  set_properties (filter, properties);
  return gst_object_ref_sink (filter);
}

GstElement *
make_filter (const gchar *properties)
{
  return make_element ("clfilter", properties);
}

void
stop_element (GstElement *element)
{
  gst_element_set_state (element, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (element), TRUE);
}

guint
read_number (const gchar *variable, guint fallback)
{
  const gchar *text = g_getenv (variable);

  return text ? (guint) g_ascii_strtoull (text, NULL, 10) : fallback;
}

guint64
get_stat (GstElement *filter, const gchar *name)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value;

  g_object_get (filter, "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, name, &value));
  return value;
}

const gchar *
get_text (GstMessage *message)
{
  const GValue *error =
      gst_structure_get_value (gst_message_get_structure (message), "gerror");

  return error ? ((GError *) g_value_get_boxed (error))->message : "";
}

/* gst_bus_pop_filtered() frees other messages under the bus's lock. One may
 * hold the last reference to a harness's pad, whose unlinking posts on the bus.
 */
GstMessage *
pop_message (GstBus *bus, GstMessageType types)
{
  GstMessage *message;

  while ((message = gst_bus_pop (bus)) && !(GST_MESSAGE_TYPE (message) & types))
    gst_message_unref (message);
  return message;
}

void
assert_no_message (GstBus *bus, GstMessageType types)
{
  g_autoptr (GstMessage) message = pop_message (bus, types);

  if (message)
    fail ("unexpected %s: %s (%s)", GST_MESSAGE_TYPE_NAME (message),
        get_text (message),
        gst_structure_get_string (
            gst_message_get_structure (message), "debug"));
}

void
assert_one_message (GstBus *bus, GstMessageType type, const gchar *part)
{
  g_autoptr (GstMessage) message = pop_message (bus, type);

  fail_unless (message, "no message with \"%s\"", part);
  fail_unless (strstr (get_text (message), part), "\"%s\" lacks \"%s\"",
      get_text (message), part);
  assert_no_message (bus, type);
}

Rig *
rig_new (const gchar *properties)
{
  return rig_new_for ("clfilter", properties);
}

Rig *
rig_new_for (const gchar *name, const gchar *properties)
{
  Rig *rig = g_new0 (Rig, 1);

  rig->filter = make_element (name, properties);
  rig->bus = gst_element_get_bus (rig->filter);
  rig->description = g_strdup (properties);
  rig->harness = gst_harness_new_with_element (rig->filter, "sink", "src");
  gst_harness_set_live (rig->harness, FALSE);
  return rig;
}

void
rig_free (Rig *rig)
{
  gst_harness_teardown (rig->harness);
  assert_no_message (rig->bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  gst_object_unref (rig->bus);
  ASSERT_OBJECT_REFCOUNT (rig->filter, "filter", 1);
  gst_object_unref (rig->filter);
  g_free (rig->description);
  g_free (rig);
}

void
rig_configure (Rig *rig, const gchar *properties)
{
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (rig->filter), &count);

  for (guint i = 0; i < count; i++) {
    if (pspecs[i]->owner_type == G_OBJECT_TYPE (rig->filter) &&
        pspecs[i]->flags & G_PARAM_WRITABLE)
      g_object_set_property (G_OBJECT (rig->filter), pspecs[i]->name,
          g_param_spec_get_default_value (pspecs[i]));
  }
  set_properties (rig->filter, properties);
  g_free (rig->description);
  rig->description = g_strdup (properties);
}

void
rig_set_caps (
    Rig *rig, const gchar *format, gint width, gint height, const gchar *fields)
{
  g_autofree gchar *text = g_strdup_printf (
      "video/x-raw,format=%s,width=%d,height=%d,framerate=25/1%s%s", format,
      width, height, fields ? "," : "", fields ? fields : "");
  GstCaps *caps = gst_caps_from_string (text);

  if (strstr (text, "=alternate"))
    gst_caps_set_features_simple (caps,
        gst_caps_features_from_string (GST_CAPS_FEATURE_FORMAT_INTERLACED));
  fail_unless (gst_video_info_from_caps (&rig->info, caps));
  gst_harness_set_src_caps (rig->harness, caps);
}

Picture *
rig_filter (Rig *rig, GstBuffer *input)
{
  GstFlowReturn result = gst_harness_push (rig->harness, input);

  if (result != GST_FLOW_OK)
    assert_no_message (rig->bus, GST_MESSAGE_ERROR);
  fail_unless_equals_int (result, GST_FLOW_OK);

  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

  if (!output)
    assert_no_message (rig->bus, GST_MESSAGE_ERROR);
  fail_unless (output);
  return picture_read (&rig->info, output);
}

void
rig_check (Rig *rig, Pattern pattern, Layout layout, guint32 seed)
{
  g_autoptr (Picture) input = picture_new_pattern (&rig->info, pattern, seed);
  g_autoptr (Picture) output =
      rig_filter (rig, picture_to_buffer (input, layout));
  g_autofree gchar *context =
      g_strdup_printf ("%.200s, pattern %d, layout %d, seed %u",
          rig->description, pattern, layout, seed);
  Settings settings;

  settings_read (&settings, rig->filter);
  assert_filtered (input, &settings, output, context);
}

GstBuffer *
make_numbered (const GstVideoInfo *info, guint number)
{
  g_autoptr (Picture) picture =
      picture_new_pattern (info, PATTERN_NOISE, number);
  GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);

  GST_BUFFER_PTS (buffer) = number * FRAME_DURATION;
  GST_BUFFER_DURATION (buffer) = FRAME_DURATION;
  GST_BUFFER_OFFSET (buffer) = number;
  return buffer;
}

void
rig_push_numbered (Rig *rig, guint number)
{
  fail_unless_equals_int (
      gst_harness_push (rig->harness, make_numbered (&rig->info, number)),
      GST_FLOW_OK);
}

void
assert_noise (
    GstElement *filter, const GstVideoInfo *info, GstBuffer *buffer, guint seed)
{
  g_autoptr (Picture) input = picture_new_pattern (info, PATTERN_NOISE, seed);
  g_autoptr (Picture) output = picture_read (info, buffer);
  g_autofree gchar *context = g_strdup_printf ("frame %u", seed);
  Settings settings;

  settings_read (&settings, filter);
  assert_filtered (input, &settings, output, context);
}

void
assert_numbered (GstElement *filter, const GstVideoInfo *info,
    GstBuffer *buffer, guint number)
{
  fail_unless (buffer, "frame %u is missing", number);
  fail_unless_equals_uint64 (GST_BUFFER_OFFSET (buffer), number);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), number * FRAME_DURATION);
  fail_unless_equals_uint64 (GST_BUFFER_DURATION (buffer), FRAME_DURATION);
  assert_noise (filter, info, buffer, number);
}

void
rig_expect_numbered (Rig *rig, guint number)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (rig->harness);

  assert_numbered (rig->filter, &rig->info, buffer, number);
}

void
rig_drain (Rig *rig)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  gst_pad_peer_query (rig->harness->srcpad, query);
}

void
rig_flush (Rig *rig)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
}
