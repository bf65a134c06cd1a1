/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclattach.h"

#include "engine/gstclboxes.h"

static GstBuffer *
make_metas_writable (GstBuffer *buffer)
{
  if (gst_buffer_is_writable (buffer))
    return buffer;

  g_autoptr (GstBuffer) shared = buffer;

  buffer = gst_buffer_copy (shared);
  /* Or its pool could hand out the memory again. */
  gst_buffer_add_parent_buffer_meta (buffer, shared);
  return buffer;
}

static void
add_boxes (GstBuffer *frame, const GstVideoInfo *info,
    const GstClPicture *picture, GstClMapping mapping)
{
  gst_cl_boxes_add_regions (
      frame, info, picture->buffer, &picture->info, &mapping);
  gst_cl_detections_add (frame, picture->buffer, &mapping);
}

/* The picture's original is taken for the frame's original if it has that
 * shape, and else for the frame as it is. */
static void
place (GstBuffer *frame, const GstVideoInfo *info, GstClSecond *second,
    gboolean is_copy)
{
  const GstClPicture *picture = second->picture;
  GstClOrigin own = gst_cl_origin_get (picture->buffer, &picture->info);
  GstClOrigin of_frame = gst_cl_origin_get (frame, info);
  gboolean is_same = gst_cl_shapes_are_equal (own.shape, of_frame.shape);
  GstClMapping back = gst_cl_mapping_invert (own.placement);
  GstClMapping to_frame = gst_cl_mapping_chain (
      back, is_same ? of_frame.placement : second->placement);

  add_boxes (frame, info, picture, to_frame);
  /* An element that drops metas may have been given the frame as it is. Boxes
   * in both places hide too much, and in the wrong one too little. */
  if (is_same && of_frame.is_moved && !own.is_moved &&
      gst_cl_shapes_are_equal (own.shape, gst_cl_get_shape (info)) &&
      !gst_cl_mappings_are_equal (&of_frame.placement, &second->placement))
    add_boxes (
        frame, info, picture, gst_cl_mapping_chain (back, second->placement));

  if (is_copy && own.is_moved)
    second->mask_placement = gst_cl_mapping_chain (
        gst_cl_placement_new (
            gst_cl_get_picture_area (picture->buffer, &picture->info)),
        to_frame);
  second->has_unreadable_boxes =
      gst_cl_detections_are_unreadable (picture->buffer);
}

/* An earlier combiner's boxes stay, so what is known of their source must too.
 */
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
gst_cl_attach_second (GstBuffer *frame, const GstVideoInfo *info,
    GstClSecond second, gboolean is_copy)
{
  frame = make_metas_writable (frame);
  second.greatest_age = second.age;
  second.placement = second.mask_placement =
      gst_cl_placement_new (gst_cl_get_picture_area (frame, info));
  if (second.picture) {
    place (frame, info, &second, is_copy);
    inherit (&second, second.picture->buffer);
  }
  inherit (&second, frame);
  gst_cl_second_meta_set (frame, &second);
  return frame;
}
