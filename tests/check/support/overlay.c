/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "overlay.h"

Picture *
overlay_pixels_new (
    GstVideoFormat format, gint width, gint height, Pattern pattern)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, format, width, height);
  return picture_new_pattern (&info, pattern, width);
}

GstVideoOverlayComposition *
composition_new (const Picture *pixels, GstVideoRectangle place, gdouble alpha)
{
  g_autoptr (GstBuffer) buffer = picture_to_buffer (pixels, LAYOUT_PADDED);
  g_autoptr (GstVideoOverlayRectangle) rectangle =
      gst_video_overlay_rectangle_new_raw (
          buffer, place.x, place.y, place.w, place.h, 0);

  gst_video_overlay_rectangle_set_global_alpha (rectangle, (gfloat) alpha);
  return gst_video_overlay_composition_new (rectangle);
}

static GstBuffer *
make_frame (const Rig *rig, guint seed)
{
  GstBuffer *frame = make_numbered (&rig->info, seed);

  if (rig->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE)
    GST_BUFFER_FLAG_SET (frame,
        seed % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
                 : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
  return frame;
}

void
overlay_check (Rig *rig, GstVideoOverlayComposition *composition,
    const Overlay *overlay, guint seed)
{
  g_autoptr (Picture) expected = converter_run (rig, make_frame (rig, seed));
  g_autofree gchar *context =
      g_strdup_printf ("%s, seed %u", rig->description, seed);

  reference_overlay (expected, overlay, (gint) (seed % 2));
  /* The second frame finds the overlay on the device. */
  for (gint i = 0; i < 2; i++) {
    GstBuffer *input = make_frame (rig, seed);

    gst_buffer_add_video_overlay_composition_meta (input, composition);

    g_autoptr (GstBuffer) buffer =
        gst_harness_push_and_pull (rig->harness, input);

    assert_no_message (rig->bus, GST_MESSAGE_ERROR);
    fail_if (gst_buffer_get_video_overlay_composition_meta (buffer));

    g_autoptr (Picture) output = picture_read (&expected->info, buffer);

    assert_within_share (expected, output, 1 / 1000.0, 0, context);
  }
}
