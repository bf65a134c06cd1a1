/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcloverlays.h"

#include <math.h>

#include "gstclorigin.h"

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

/* videocrop leaves an overlay as it is, so one that is older than the crop meta
 * counts the pixels of the whole buffer. */
GstClBounds
gst_cl_overlay_get_bounds (GstVideoOverlayRectangle *rectangle,
    GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop = gst_cl_get_outer_crop (buffer, info);
  gboolean is_cropped = crop &&
      gst_meta_compare_seqnum (gst_buffer_get_meta (buffer,
                                   GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE),
          &crop->meta) < 0;
  guint width, height;
  gint x, y;

  gst_video_overlay_rectangle_get_render_rectangle (
      rectangle, &x, &y, &width, &height);

  gdouble left = (gdouble) x - (is_cropped ? crop->x : 0);
  gdouble top = (gdouble) y - (is_cropped ? crop->y : 0);

  return (GstClBounds){ { left, top }, { left + width, top + height } };
}

/* Whether an overlay is moved into the crop rather than cut by it. One on the
 * whole frame is cut, as is one wholly beside or above the crop, such as a name
 * in a corner. One below the crop is moved: subtitles often lie in that bar. */
static gboolean
stays_in_view (
    GstClBounds bounds, const GstVideoRectangle *crop, gint width, gint height)
{
  const GstClBounds frame = { .high = { width, height } };
  const GstClBounds kept = { { crop->x, crop->y },
    { crop->x + crop->w, height } };

  return !gst_cl_bounds_contain (bounds, frame) &&
      !gst_cl_bounds_are_empty (gst_cl_bounds_intersect (bounds, kept));
}

GstClBounds
gst_cl_overlay_place (
    GstClBounds bounds, const GstClGeometry *geometry, gint width, gint height)
{
  const GstVideoRectangle *crop = &geometry->crop,
                          *picture = &geometry->picture;
  const Span spans[] = { { bounds.low[0], bounds.high[0] - bounds.low[0] },
    { bounds.low[1], bounds.high[1] - bounds.low[1] } };
  gdouble scales[] = { (gdouble) picture->w / crop->w,
    (gdouble) picture->h / crop->h };
  gboolean is_mirrored =
      geometry->flips[0] && !geometry->flips[1] && !geometry->is_transposed;
  gboolean is_kept = stays_in_view (bounds, crop, width, height);
  gdouble shrinking = 1;
  Span rooms[2];
  GstClBounds place;

  if (geometry->is_transposed)
    scales[0] = scales[1] = MIN (scales[0], scales[1]);
  for (guint axis = 0; axis < 2 && is_kept; axis++) {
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

    if (is_kept)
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
gst_cl_overlays_move (GstBuffer *target, GstBuffer *source,
    const GstVideoInfo *source_info, const GstClGeometry *geometry)
{
  GstVideoOverlayCompositionMeta *meta;
  gpointer state = NULL;

  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              target, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE))) {
    GstVideoOverlayComposition *overlay =
        gst_video_overlay_composition_copy (meta->overlay);

    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (overlay);
         i++) {
      GstVideoOverlayRectangle *rectangle =
          gst_video_overlay_composition_get_rectangle (overlay, i);
      GstClBounds place =
          gst_cl_overlay_get_bounds (rectangle, source, source_info);

      if (geometry)
        place = gst_cl_overlay_place (
            place, geometry, source_info->width, source_info->height);
      gst_video_overlay_rectangle_set_render_rectangle (rectangle,
          round_place (place.low[0]), round_place (place.low[1]),
          MAX (round_place (place.high[0] - place.low[0]), 1),
          MAX (round_place (place.high[1] - place.low[1]), 1));
    }
    gst_video_overlay_composition_unref (meta->overlay);
    meta->overlay = overlay;
  }
}
