/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame's original is the picture that its source gave, before this plugin's
 * elements cropped, turned, scaled or warped it. A meta tells where the
 * original lies in the frame, so that boxes from other frames can be put in
 * their place.
 *
 * Like boxes, it counts the pixels of the whole buffer, of which a crop meta
 * may select the caps' picture. */

#pragma once

#include "gstclwarpmap.h"

typedef struct _GstClWarping GstClWarping;

/* After a warp, the placement is that of the last warp's output. */
typedef struct {
  GstClMapping placement;
  gdouble shape;         /* the original's display aspect ratio */
  GstClWarping *warping; /* or NULL; it lasts as long as the buffer's meta */
  /* A stock element changed the shape after a warp, so the extra boxes are
   * gone. */
  gboolean has_lost_warp;
} GstClOrigin;

/* From the original, whose edges are 0 and 1, to the frame, and back. */
GstClBounds gst_cl_origin_place (const GstClOrigin *origin, GstClBounds bounds);
GstClBounds gst_cl_origin_trace (const GstClOrigin *origin, GstClBounds bounds);

/* Like gst_cl_origin_place(), but the point may end up outside the frame.
 * Returns FALSE if it has no place at all. */
gboolean gst_cl_origin_place_point (
    const GstClOrigin *origin, gdouble point[2]);

/* From the original of a frame's later origin to that of an earlier one. It
 * keeps what the warps after the later origin leave out. */
GstClBounds gst_cl_origin_trace_shares (
    const GstClOrigin *earlier, const GstClOrigin *later, GstClBounds bounds);

/* Whether both put the original in the same place, by the same warps. */
gboolean gst_cl_origins_are_equal (const GstClOrigin *a, const GstClOrigin *b);

gboolean gst_cl_origin_is_stabilized (const GstClOrigin *origin);

/* Makes an origin outlast its buffer, until it is cleared. */
void gst_cl_origin_keep (GstClOrigin *origin);
void gst_cl_origin_clear (GstClOrigin *origin);

/* A box that no region meta shows whole: a doubtful one, one of which a crop
 * has left only a part or nothing, or one as it was before a warp. */
typedef struct {
  GQuark label;
  GstClBounds bounds;  /* in the original, whose edges are 0 and 1 */
  GstClBounds ellipse; /* there too; empty if none holds the object */
  gboolean is_doubtful, is_warped;
} GstClExtraBox;

/* A mover is an element that has cropped, turned, scaled or warped a frame. */
typedef gboolean (*GstClMoverFunc) (gconstpointer mover, gpointer data);

/* The crop that selects the caps' picture from a larger one, or NULL. A crop
 * within the caps' picture is for downstream to apply. */
const GstVideoCropMeta *gst_cl_get_outer_crop (
    GstBuffer *buffer, const GstVideoInfo *info);

/* Where the caps' picture lies in the buffer. */
GstVideoRectangle gst_cl_get_picture_area (
    GstBuffer *buffer, const GstVideoInfo *info);

/* From the buffer's pixels to those of the caps' picture. */
GstClMapping gst_cl_get_crop_mapping (
    GstBuffer *buffer, const GstVideoInfo *info);

/* The caps' picture, and any pixels that an outer crop leaves out. */
GstVideoRectangle gst_cl_get_buffer_area (
    GstBuffer *buffer, const GstVideoInfo *info);

/* The display aspect ratio of the caps' picture. */
gdouble gst_cl_get_shape (const GstVideoInfo *info);

/* Whether two aspect ratios differ by no more than rounding a size causes. */
gboolean gst_cl_shapes_are_equal (gdouble a, gdouble b);

GType gst_cl_origin_meta_get_api (void);

GstClOrigin gst_cl_origin_get (GstBuffer *buffer, const GstVideoInfo *info);

/* The same, but placed in the caps' picture and not in the whole buffer. */
GstClOrigin gst_cl_origin_get_in_picture (
    GstBuffer *buffer, const GstVideoInfo *info);

/* Like gst_cl_origin_get(), but the original is the output of the last mover
 * that matches, if one does. */
GstClOrigin gst_cl_origin_find (GstBuffer *buffer, const GstVideoInfo *info,
    GstClMoverFunc matches, gpointer data);

/* Gives a writable target the source's origin and extra boxes, mapped, and then
 * warped if there is a warp. mover is NULL if the mapping only applies an outer
 * crop. */
void gst_cl_origin_move (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info,
    const GstClMapping *mapping, const GstClWarpMap *warp, gconstpointer mover);

/* Returns the buffer's own GstClExtraBoxes, or NULL. */
const GArray *gst_cl_origin_get_extra_boxes (
    GstBuffer *buffer, const GstVideoInfo *info);

/* The buffer must be writable. */
void gst_cl_origin_add_extra_box (
    GstBuffer *buffer, const GstVideoInfo *info, GstClExtraBox box);
