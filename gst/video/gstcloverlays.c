/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcloverlays.h"

#include <math.h>

/* A rectangle's extent along x or y. */
typedef struct {
  gdouble start, size;
} Span;

static Span
get_span (const GstVideoRectangle *rectangle, guint axis)
{
  return axis ? (Span){ rectangle->y, rectangle->h }
              : (Span){ rectangle->x, rectangle->w };
}

/* Where a span of the source may lie in the picture. One that stuck out of the
 * source, as scrolling text does, may stick out as far. */
static Span
find_room (Span own, gint source_size, Span picture, gdouble scale)
{
  gdouble before = MAX (-own.start, 0) * scale;
  gdouble after = MAX (own.start + own.size - source_size, 0) * scale;

  return (Span){ picture.start - before, picture.size + before + after };
}

GstClBounds
gst_cl_overlay_place (GstVideoOverlayRectangle *rectangle,
    const GstClGeometry *geometry, gint width, gint height)
{
  const GstVideoRectangle *crop = &geometry->crop,
                          *picture = &geometry->picture;
  gdouble scales[] = { (gdouble) picture->w / crop->w,
    (gdouble) picture->h / crop->h };
  gboolean is_mirrored =
      geometry->flips[0] && !geometry->flips[1] && !geometry->is_transposed;
  gdouble shrinking = 1;
  guint w, h;
  gint x, y;
  Span rooms[2];
  GstClBounds place;

  gst_video_overlay_rectangle_get_render_rectangle (rectangle, &x, &y, &w, &h);

  const Span spans[] = { { x, w }, { y, h } };
  /* Such an overlay is a drawing on the picture, and is cropped with it. */
  gboolean covers =
      x <= 0 && y <= 0 && (gdouble) x + w >= width && (gdouble) y + h >= height;

  if (geometry->is_transposed)
    scales[0] = scales[1] = MIN (scales[0], scales[1]);
  for (guint axis = 0; axis < 2 && !covers; axis++) {
    rooms[axis] = find_room (spans[axis], axis ? height : width,
        get_span (picture, axis), scales[axis]);
    shrinking =
        MIN (shrinking, rooms[axis].size / (spans[axis].size * scales[axis]));
  }
  for (guint axis = 0; axis < 2; axis++) {
    Span own = spans[axis], from = get_span (crop, axis);
    Span to = get_span (picture, axis);
    gdouble size = own.size * scales[axis] * shrinking;
    gdouble start = to.start - size / 2 +
        (own.start + own.size / 2 - from.start) * to.size / from.size;

    if (!covers)
      start = MAX (MIN (start, rooms[axis].start + rooms[axis].size - size),
          rooms[axis].start);
    if (axis == 0 && is_mirrored)
      start = 2 * to.start + to.size - start - size;
    place.low[axis] = start;
    place.high[axis] = start + size;
  }
  return place;
}

static gint
round_place (gdouble value)
{
  return (gint) lround (CLAMP (value, G_MININT, G_MAXINT));
}

void
gst_cl_overlays_move (GstBuffer *buffer, const GstClGeometry *geometry,
    const GstVideoInfo *source)
{
  GstVideoOverlayCompositionMeta *meta;
  gpointer state = NULL;

  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE))) {
    GstVideoOverlayComposition *overlay =
        gst_video_overlay_composition_copy (meta->overlay);

    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (overlay);
         i++) {
      GstVideoOverlayRectangle *rectangle =
          gst_video_overlay_composition_get_rectangle (overlay, i);
      GstClBounds place = gst_cl_overlay_place (
          rectangle, geometry, source->width, source->height);

      gst_video_overlay_rectangle_set_render_rectangle (rectangle,
          round_place (place.low[0]), round_place (place.low[1]),
          MAX (round_place (place.high[0] - place.low[0]), 1),
          MAX (round_place (place.high[1] - place.low[1]), 1));
    }
    gst_video_overlay_composition_unref (meta->overlay);
    meta->overlay = overlay;
  }
}
