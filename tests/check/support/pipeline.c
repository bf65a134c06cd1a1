/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pipeline.h"

#define PATIENCE (120 * GST_SECOND)

guint
get_frame_number (GstBuffer *buffer)
{
  return (GST_BUFFER_PTS (buffer) + FRAME_DURATION / 2) / FRAME_DURATION;
}

static GstPadProbeReturn
draw_number (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  /* A source that is being shut down has lost its caps. */
  if (!caps || !gst_video_info_from_caps (&info, caps))
    return GST_PAD_PROBE_DROP;

  g_autoptr (Picture) picture = picture_new_pattern (
      &info, PATTERN_NOISE, get_frame_number (probe->data));

  picture_write (picture, probe->data);
  return GST_PAD_PROBE_OK;
}

Pipeline *
pipeline_new (const gchar *format, ...)
{
  Pipeline *self = g_new0 (Pipeline, 1);
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *description = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  self->top = gst_parse_launch (description, &error);
  fail_if (error, "%s: %s", description, error ? error->message : "");
  gst_object_ref_sink (self->top);
  self->bus = gst_element_get_bus (self->top);
  self->source = gst_bin_get_by_name (GST_BIN (self->top), "source");
  self->filter = gst_bin_get_by_name (GST_BIN (self->top), "filter");
  self->sink = gst_bin_get_by_name (GST_BIN (self->top), "sink");
  if (self->source)
    gst_pad_add_probe (self->source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
        draw_number, NULL, NULL);
  return self;
}

void
pipeline_free (Pipeline *pipeline)
{
  assert_no_message (pipeline->bus, GST_MESSAGE_ERROR);
  pipeline_set_state (pipeline, GST_STATE_NULL);
  gst_clear_object (&pipeline->source);
  gst_clear_object (&pipeline->filter);
  gst_clear_object (&pipeline->sink);
  gst_object_unref (pipeline->bus);
  gst_object_unref (pipeline->top);
  g_free (pipeline);
}

static void
settle (Pipeline *self)
{
  GstStateChangeReturn result =
      gst_element_get_state (self->top, NULL, NULL, PATIENCE);

  if (result == GST_STATE_CHANGE_FAILURE || result == GST_STATE_CHANGE_ASYNC) {
    assert_no_message (self->bus, GST_MESSAGE_ERROR);
    fail ("the pipeline did not settle");
  }
}

void
pipeline_set_state (Pipeline *pipeline, GstState state)
{
  gst_element_set_state (pipeline->top, state);
  settle (pipeline);
}

void
pipeline_seek (
    Pipeline *pipeline, gdouble rate, GstSeekFlags flags, gint from, gint to)
{
  fail_unless (gst_element_seek (pipeline->top, rate, GST_FORMAT_TIME,
      flags | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET, from * FRAME_DURATION,
      GST_SEEK_TYPE_SET, to == NO_FRAME ? -1 : (gint64) (to * FRAME_DURATION)));
  settle (pipeline);
}

void
pipeline_wait_for (Pipeline *pipeline, GstMessageType type)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      pipeline->bus, PATIENCE, type | GST_MESSAGE_ERROR);

  fail_unless (message, "no %s", gst_message_type_get_name (type));
  fail_unless (GST_MESSAGE_TYPE (message) == type, "%s", get_text (message));
}

static gint
pull (Pipeline *self, const gchar *signal)
{
  g_autoptr (GstSample) sample = NULL;
  GstVideoInfo info;

  g_signal_emit_by_name (self->sink, signal, PATIENCE, &sample);
  if (!sample)
    return NO_FRAME;

  GstBuffer *buffer = gst_sample_get_buffer (sample);

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  assert_noise (self->filter, &info, buffer, get_frame_number (buffer));
  return (gint) get_frame_number (buffer);
}

gint
pipeline_pull (Pipeline *pipeline)
{
  return pull (pipeline, "try-pull-sample");
}

gint
pipeline_pull_preroll (Pipeline *pipeline)
{
  return pull (pipeline, "try-pull-preroll");
}

void
pipeline_expect_all (Pipeline *pipeline, gint count)
{
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (gint i = 0; i < count; i++)
    fail_unless_equals_int (pipeline_pull (pipeline), i);
  fail_unless_equals_int (pipeline_pull (pipeline), NO_FRAME);
}

guint64
pipeline_get_stat (Pipeline *pipeline, const gchar *element, const gchar *name)
{
  g_autoptr (GstElement) found =
      gst_bin_get_by_name (GST_BIN (pipeline->top), element);

  return get_stat (found, name);
}
