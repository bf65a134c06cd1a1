/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "deinterlacer.h"

#include "reference/fields.h"
#include "scene.h"

#define FIELDS_ALL 0
#define METHOD_LINEAR 2

GPtrArray *
pictures_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
}

static gboolean
has_single_fields (const Rig *rig)
{
  return rig->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
}

static GstVideoInfo
describe_whole (const Rig *rig)
{
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, rig->info.finfo->format, rig->info.width, rig->info.height);
  return info;
}

/* The frames that hold each field, as the reference takes them. */
static GPtrArray *
weave (const Rig *rig, const GPtrArray *truth, gint first_parity)
{
  GPtrArray *frames = pictures_new ();

  for (guint n = 0; n < truth->len; n++) {
    Picture *frame = picture_copy (truth->pdata[n & ~1U]);
    const Picture *second = truth->pdata[n | 1];

    if (!has_single_fields (rig))
      frame->info = rig->info;
    for (gint c = 0; c < frame->n_components; c++) {
      FOR_EACH_SAMPLE (frame, c, x, y) {
        if (y % 2 != first_parity)
          AT (frame, c, x, y) = AT (second, c, x, y);
      }
    }
    g_ptr_array_add (frames, frame);
  }
  return frames;
}

static GstBuffer *
make_field (const Rig *rig, const Picture *frame, gint parity, Layout layout)
{
  g_autoptr (Picture) field = picture_new (&rig->info);

  for (gint c = 0; c < field->n_components; c++) {
    FOR_EACH_SAMPLE (field, c, x, y)
      AT (field, c, x, y) =
          AT (frame, c, x, MIN (2 * y + parity, frame->height[c] - 1));
  }

  GstBuffer *buffer = picture_to_buffer (field, layout);

  GST_BUFFER_FLAG_SET (buffer,
      parity ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
             : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
  return buffer;
}

GPtrArray *
deinterlacer_run (
    Rig *rig, const GPtrArray *truth, gint first_parity, Layout layout)
{
  const GstVideoInfo info = describe_whole (rig);
  g_autoptr (GPtrArray) frames = weave (rig, truth, first_parity);
  GPtrArray *outputs = pictures_new ();
  gint fields;

  g_object_get (rig->filter, "fields", &fields, NULL);

  guint n_outputs = fields == FIELDS_ALL ? truth->len : truth->len / 2;

  for (guint n = 0; n < frames->len; n += has_single_fields (rig) ? 1 : 2) {
    GstBuffer *buffer = has_single_fields (rig)
        ? make_field (
              rig, frames->pdata[n], (gint) (first_parity + n) % 2, layout)
        : picture_to_buffer (frames->pdata[n], layout);

    if (!has_single_fields (rig) && first_parity == 0)
      GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);

    GstFlowReturn result = gst_harness_push (rig->harness, buffer);

    assert_no_message (rig->bus, GST_MESSAGE_ERROR);
    fail_unless_equals_int (result, GST_FLOW_OK);
  }
  rig_drain (rig);
  fail_unless_equals_int (
      gst_harness_buffers_in_queue (rig->harness), n_outputs);
  while (outputs->len < n_outputs) {
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

    g_ptr_array_add (outputs, picture_read (&info, output));
  }
  return outputs;
}

void
deinterlacer_check (Rig *rig, Pattern pattern, guint seed)
{
  const GstVideoInfo info = describe_whole (rig);
  g_autoptr (GPtrArray) truth = pictures_new ();
  gint first_parity = (gint) (seed % 2), method;

  /* Four pictures are the same, so that some of the samples stand still. */
  for (guint n = 0; n < 6; n++)
    g_ptr_array_add (
        truth, picture_new_pattern (&info, pattern, 7 * seed + MIN (n, 2)));
  g_object_get (rig->filter, "method", &method, NULL);

  g_autoptr (GPtrArray) frames = weave (rig, truth, first_parity);
  g_autoptr (GPtrArray) outputs =
      deinterlacer_run (rig, truth, first_parity, seed % N_LAYOUTS);

  for (gint n = 0; n < (gint) truth->len; n++) {
    g_autoptr (Picture) expected = reference_deinterlace (
        frames, n, (first_parity + n) % 2, method == METHOD_LINEAR);
    g_autofree gchar *context =
        g_strdup_printf ("%s, pattern %d, seed %u, field %d", rig->description,
            pattern, seed, n);

    assert_within (expected, outputs->pdata[n], 0.65, context);
  }
}

void
add_film (GPtrArray *truth, const GstVideoInfo *info, guint scene,
    const gchar *cadence, guint n_fields)
{
  guint end = truth->len + n_fields;

  for (gint i = 0; truth->len < end; i++) {
    g_autoptr (Picture) clean = scene_new (info, scene, 3 * i, 1);
    g_autoptr (Picture) picture = scene_add_noise (clean, 1, i);

    for (gint n = cadence[i % strlen (cadence)] - '0';
         n > 0 && truth->len < end; n--)
      g_ptr_array_add (truth, picture_copy (picture));
  }
}
