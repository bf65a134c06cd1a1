/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame's original is the picture that its source gave, before this plugin's
 * elements cropped, turned or scaled it. A meta tells where the original lies
 * in the frame, so that boxes from other frames can be put in their place.
 *
 * Like boxes, it counts the pixels of the whole buffer, of which a crop meta
 * may select the caps' picture. */

#pragma once

#include "gstclmapping.h"

typedef struct {
  GstClMapping placement;
  gdouble shape; /* the original's display aspect ratio */
} GstClOrigin;

/* A box that no region meta shows: a doubtful one, or one of which a crop has
 * left only a part or nothing. */
typedef struct {
  GQuark label;
  GstClBounds bounds; /* in the original, whose edges are 0 and 1 */
  gboolean is_doubtful;
} GstClExtraBox;

/* A mover is an element that has cropped, turned or scaled a frame. */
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

/* Like gst_cl_origin_get(), but the original is the output of the last mover
 * that matches, if one does. */
GstClOrigin gst_cl_origin_find (GstBuffer *buffer, const GstVideoInfo *info,
    GstClMoverFunc matches, gpointer data);

/* Gives a writable target the source's origin, mapped, with no extra boxes.
 * mover is NULL if the mapping only applies an outer crop. */
void gst_cl_origin_move (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info,
    const GstClMapping *mapping, gconstpointer mover);

/* Returns the buffer's own GstClExtraBoxes, or NULL. */
const GArray *gst_cl_origin_get_extra_boxes (
    GstBuffer *buffer, const GstVideoInfo *info);

/* The buffer must be writable. Give the box's bounds in the buffer's pixels. */
void gst_cl_origin_add_extra_box (
    GstBuffer *buffer, const GstVideoInfo *info, GstClExtraBox box);
