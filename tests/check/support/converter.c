/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "converter.h"

#include <math.h>

Rig *
converter_new (const gchar *properties)
{
  g_autofree gchar *all = g_strconcat ("dither=none ", properties, NULL);

  return rig_new_for ("clconvertscale", all);
}

static GstCaps *
make_caps (const gchar *short_form)
{
  /* The first two commas that are not in a list or a range. */
  g_autoptr (GRegex) comma = g_regex_new (",(?![^{[]*[]}])", 0, 0, NULL);
  g_auto (GStrv) parts =
      g_regex_split_full (comma, short_form, -1, 0, 0, 3, NULL);
  g_autoptr (GString) text = g_string_new ("video/x-raw");
  guint n_parts = g_strv_length (parts);

  if (strstr (short_form, "=alternate"))
    g_string_append (text, "(" GST_CAPS_FEATURE_FORMAT_INTERLACED ")");
  g_string_append (text, ",framerate=25/1");
  if (n_parts > 0 && *parts[0])
    g_string_append_printf (text, ",format=%s", parts[0]);
  if (n_parts > 1 && *parts[1])
    g_string_append_printf (text, ",width=%.*s,height=%s",
        (gint) strcspn (parts[1], "x"), parts[1], strchr (parts[1], 'x') + 1);
  if (n_parts > 2)
    g_string_append_printf (text, ",%s", parts[2]);
  return gst_caps_from_string (text->str);
}

static GstVideoInfo
read_caps (const GstCaps *caps)
{
  const gchar *site = gst_structure_get_string (
      gst_caps_get_structure (caps, 0), "chroma-site");
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));

  gboolean is_studio = info.finfo->h_sub[1] == 0 &&
      info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;

  info.chroma_site = gst_video_chroma_site_from_string (
      site ? site : (is_studio || info.height > 576 ? "mpeg2" : "jpeg"));
  return info;
}

void
converter_set_caps (Rig *rig, const gchar *from, const gchar *to)
{
  GstCaps *caps = make_caps (from);

  g_free (rig->description);
  rig->description = g_strdup_printf ("%s to %s", from, to);
  rig->info = read_caps (caps);
  gst_harness_set_sink_caps (rig->harness, make_caps (to));
  gst_pad_push_event (rig->harness->srcpad, gst_event_new_stream_start ("id"));
  gst_pad_push_event (rig->harness->srcpad, gst_event_new_caps (caps));
  gst_caps_unref (caps);

  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (rig->harness->srcpad, gst_event_new_segment (&segment));
}

GstVideoInfo
converter_get_output_info (Rig *rig)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);

  fail_unless (caps, "%s: no caps came out", rig->description);
  return read_caps (caps);
}

Picture *
converter_run (Rig *rig, GstBuffer *input)
{
  GstFlowReturn result = gst_harness_push (rig->harness, input);

  if (result != GST_FLOW_OK)
    assert_no_message (rig->bus, GST_MESSAGE_ERROR);
  fail_unless (result == GST_FLOW_OK, "%s: %s", rig->description,
      gst_flow_get_name (result));

  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
  GstVideoInfo info = converter_get_output_info (rig);

  fail_unless (output);
  return picture_read (&info, output);
}

Conversion
converter_read (Rig *rig)
{
  Conversion c = { 0 };

  g_object_get (rig->filter, "method", &c.method, "video-direction",
      &c.direction, "crop-left", &c.left, "crop-right", &c.right, "crop-top",
      &c.top, "crop-bottom", &c.bottom, "border-color", &c.border,
      "source-peak", &c.tone.peak, "sdr-white", &c.tone.white, "tone-curve",
      &c.tone.curve, NULL);
  if (c.tone.peak == 0)
    c.tone.peak = 1000;
  return c;
}

static gboolean
is_tone_mapped (const GstVideoColorimetry *from, const GstVideoColorimetry *to)
{
  return (from->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020) !=
      (to->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020) ||
      (from->transfer != to->transfer &&
          (from->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
              from->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67));
}

void
assert_converted (const Picture *input, const Conversion *conversion,
    const Picture *output, const gchar *context)
{
  g_autoptr (Picture) expected =
      reference_convert (input, &output->info, conversion);
  guint n_samples = 0, n_far = 0;

  if (!is_tone_mapped (&input->info.colorimetry, &output->info.colorimetry)) {
    assert_within_share (expected, output, 1 / 1000.0, 0, context);
    return;
  }
  for (gint c = 0; c < output->n_components; c++) {
    FOR_EACH_SAMPLE (output, c, x, y) {
      n_far += fabs (AT (output, c, x, y) - AT (expected, c, x, y)) > 2;
      n_samples++;
    }
  }
  if (n_far > n_samples / 1000)
    assert_within (expected, output, 2, context);
}

void
converter_check (
    Rig *rig, Pattern pattern, guint32 seed, const GstVideoRectangle *picture)
{
  g_autoptr (Picture) input = picture_new_pattern (&rig->info, pattern, seed);
  GstBuffer *buffer = picture_to_buffer (input, seed % N_LAYOUTS);
  Conversion conversion = converter_read (rig);
  g_autofree gchar *context =
      g_strdup_printf ("%s, method %d, direction %d, seed %u", rig->description,
          conversion.method, conversion.direction, seed);

  if (rig->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE) {
    conversion.field = (gint) (seed % 2);
    GST_BUFFER_FLAG_SET (buffer,
        conversion.field ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
                         : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
  }
  if (picture)
    conversion.picture = *picture;

  g_autoptr (Picture) output = converter_run (rig, buffer);

  assert_converted (input, &conversion, output, context);
}
