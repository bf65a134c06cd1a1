/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclattach.h"

#include "video/gstclboxes.h"

#define MOVER_QUERY "GstClMoverQuery"

typedef struct {
  GstClOrigin of_frame, of_picture;
} Origins;

static GstBuffer *
make_metas_writable (GstBuffer *buffer)
{
  if (gst_buffer_is_writable (buffer))
    return buffer;

  g_autoptr (GstBuffer) original = buffer;

  buffer = gst_buffer_copy (original);
  /* Otherwise the original's pool could hand out the memory while the copy is
   * in use. */
  gst_buffer_add_parent_buffer_meta (buffer, original);
  return buffer;
}

gboolean
gst_cl_query_seeks_mover (GstQuery *query, gconstpointer mover)
{
  const GstStructure *fields = GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM
      ? gst_query_get_structure (query)
      : NULL;
  gpointer sought = NULL;

  return fields && gst_structure_has_name (fields, MOVER_QUERY) &&
      gst_structure_get (fields, "mover", G_TYPE_POINTER, &sought, NULL) &&
      sought == mover;
}

static gboolean
is_upstream_of (gconstpointer mover, gpointer pad)
{
  g_autoptr (GstQuery) query = gst_query_new_custom (GST_QUERY_CUSTOM,
      gst_structure_new (MOVER_QUERY, "mover", G_TYPE_POINTER, mover, NULL));

  return gst_pad_peer_query (pad, query);
}

/* A crop, turn or scale before a tee applies to both streams, and must not be
 * applied to the boxes again. So each origin starts at the last mover that also
 * feeds the other pad. A query finds that mover, because the other pad's
 * buffers may have lost their origin meta. */
static Origins
find_origins (const GstClMainFrame *frame, const GstClPicture *picture)
{
  return (Origins){ gst_cl_origin_find (frame->buffer, frame->info,
                        is_upstream_of, frame->second_pad),
    gst_cl_origin_find (
        picture->buffer, &picture->info, is_upstream_of, frame->main_pad) };
}

/* A box's way to the frame. It goes to shares of a picture that both streams
 * were made from, whose origin in the frame is "shared". The frame's first
 * origin may be an earlier picture. */
typedef struct {
  GstClMapping to_shares;
  GstClOrigin shared, first;
} Way;

static GstClBounds
bend_to_frame (gconstpointer data, GstClBounds bounds)
{
  const Way *way = data;

  return gst_cl_origin_place (
      &way->shared, gst_cl_map_bounds (&way->to_shares, bounds));
}

/* A box that the frame's warp leaves out may come into view later, so it does
 * not go by way of the frame. */
static GstClBounds
bend_to_original (gconstpointer data, GstClBounds bounds)
{
  const Way *way = data;

  return gst_cl_origin_trace_shares (
      &way->first, &way->shared, gst_cl_map_bounds (&way->to_shares, bounds));
}

static GstClRoute
get_route (const Way *way)
{
  const GstClMapping *placement = &way->shared.placement;
  GstClRoute route = { gst_cl_mapping_chain (way->to_shares, *placement),
    gst_cl_mapping_new_bent (
        bend_to_original, way, (GstClBounds){ .high = { 1, 1 } }) };

  if (way->shared.warping)
    route.to_target =
        gst_cl_mapping_new_bent (bend_to_frame, way, placement->visible);
  return route;
}

/* From the picture's pixels to its original. */
static GstClMapping
get_way_back (const GstClOrigin *own)
{
  return own->warping ? gst_cl_boxes_trace_origin (own)
                      : gst_cl_mapping_invert (own->placement);
}

/* Aspect ratios tell what the picture was made from: the frame's original, or
 * else the frame itself. If neither fits, the picture is stretched over the
 * frame. */
static Way
find_way (const GstClMainFrame *frame, const Origins *origins,
    const GstClMapping *stretch)
{
  const GstClOrigin *own = &origins->of_picture;
  Way way = { get_way_back (own), origins->of_frame,
    gst_cl_origin_get (frame->buffer, frame->info) };

  if (gst_cl_shapes_are_equal (own->shape, origins->of_frame.shape))
    return way;
  way.shared = (GstClOrigin){ *stretch };
  if (!gst_cl_shapes_are_equal (own->shape, gst_cl_get_shape (frame->info)))
    way.to_shares = gst_cl_mapping_between (
        own->placement.visible, (GstClBounds){ .high = { 1, 1 } });
  return way;
}

/* A mask is stretched over the frame. If borders gave the mask another aspect
 * ratio than the frame's, they are left out. */
static GstClMapping
place_mask (const GstClMainFrame *frame, const GstClPicture *picture,
    const Origins *origins, const GstClMapping *stretch)
{
  GstClBounds inner = origins->of_picture.placement.visible;
  GstClMapping whole = gst_cl_placement_new (
      gst_cl_get_picture_area (picture->buffer, &picture->info));

  if (gst_cl_bounds_contain (inner, whole.visible) ||
      gst_cl_bounds_are_empty (inner) ||
      gst_cl_shapes_are_equal (
          gst_cl_get_shape (&picture->info), gst_cl_get_shape (frame->info)))
    return *stretch;
  return gst_cl_mapping_chain (whole,
      gst_cl_mapping_between (inner, origins->of_frame.placement.visible));
}

static void
add_doubtful_boxes (
    const GstClMainFrame *frame, const GstClPicture *picture, const Way *way)
{
  const GstClRoute route = get_route (way);

  gst_cl_boxes_add_doubtful (
      frame->buffer, frame->info, picture->buffer, &picture->info, &route);
}

/* GStreamer's own scalers add borders by default, and no meta tells of them. So
 * if a tee's branch has changed the aspect ratio, each box is added again, as a
 * doubtful one, where it would be if the picture had borders. */
static void
add_boxes_as_if_letterboxed (const GstClMainFrame *frame,
    const GstClPicture *picture, const Origins *origins)
{
  const GstClOrigin *own = &origins->of_picture;
  gdouble ratio = origins->of_frame.shape / own->shape;
  gdouble across = MIN (ratio, 1) / 2, down = MIN (1 / ratio, 1) / 2;
  const GstClBounds inner = { { 0.5 - across, 0.5 - down },
    { 0.5 + across, 0.5 + down } };

  if (!frame->is_behind_tee ||
      gst_cl_shapes_are_equal (own->shape, origins->of_frame.shape))
    return;

  const Way way = { gst_cl_mapping_chain (get_way_back (own),
                        gst_cl_mapping_between (
                            inner, (GstClBounds){ .high = { 1, 1 } })),
    origins->of_frame, gst_cl_origin_get (frame->buffer, frame->info) };

  add_doubtful_boxes (frame, picture, &way);
}

/* A picture of another shape may still show what the frame did before its warp,
 * as a camera's small stream does. So each box is added again, as a doubtful
 * one, by way of the warp. */
static void
add_boxes_as_if_unwarped (const GstClMainFrame *frame,
    const GstClPicture *picture, const Origins *origins, Way way)
{
  if (!origins->of_frame.warping || way.shared.warping)
    return;
  way.shared = origins->of_frame;
  add_doubtful_boxes (frame, picture, &way);
}

/* Adds a picture's boxes to the frame. The picture is either second->picture or
 * a skipped one, whose boxes are only doubtful. */
static void
place (const GstClMainFrame *frame, GstClSecond *second,
    const GstClPicture *picture)
{
  const Origins origins = find_origins (frame, picture);
  const Way way = find_way (frame, &origins, &second->placement);
  GstClRoute route = get_route (&way);
  const GstClOrigin first = gst_cl_origin_get (picture->buffer, &picture->info);

  /* The picture has a warp of its own, or one that it shares with the frame. */
  route.has_same_original =
      (origins.of_picture.warping || (first.warping && way.first.warping)) &&
      gst_cl_shapes_are_equal (way.first.shape, first.shape);
  if (picture == second->picture) {
    gst_cl_boxes_add_regions (
        frame->buffer, frame->info, picture->buffer, &picture->info, &route);
    gst_cl_detections_add (frame->buffer, picture->buffer, &route.to_target);
    second->mask_placement =
        place_mask (frame, picture, &origins, &second->placement);
    second->is_warped_apart = frame->is_behind_tee &&
        !origins.of_frame.warping != !origins.of_picture.warping;
  } else {
    gst_cl_boxes_add_doubtful (
        frame->buffer, frame->info, picture->buffer, &picture->info, &route);
  }
  add_boxes_as_if_letterboxed (frame, picture, &origins);
  add_boxes_as_if_unwarped (frame, picture, &origins, way);
  second->has_unreadable_boxes |=
      gst_cl_detections_are_unreadable (picture->buffer);
}

/* The boxes that an earlier clcombiner added stay on the buffer, so their age
 * and their warning flags must stay too. */
static void
inherit (GstClSecond *second, GstBuffer *buffer)
{
  const GstClSecond *earlier = gst_cl_second_meta_get (buffer);

  if (!earlier)
    return;
  second->greatest_age = MAX (second->greatest_age, earlier->greatest_age);
  second->is_unlinked |= earlier->is_unlinked;
  second->has_unreadable_boxes |= earlier->has_unreadable_boxes;
}

GstBuffer *
gst_cl_attach_second (
    GstClMainFrame frame, GstClSecond second, const GList *skipped)
{
  frame.buffer = make_metas_writable (frame.buffer);
  second.greatest_age = second.age;
  second.placement = second.mask_placement =
      gst_cl_placement_new (gst_cl_get_picture_area (frame.buffer, frame.info));
  if (second.picture) {
    place (&frame, &second, second.picture);
    inherit (&second, second.picture->buffer);
  }
  for (; skipped; skipped = skipped->next)
    place (&frame, &second, skipped->data);
  inherit (&second, frame.buffer);
  gst_cl_second_meta_set (frame.buffer, &second);
  return frame.buffer;
}
