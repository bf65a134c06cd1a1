/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the points of one picture lie in another, after any crops, quarter
 * turns, flips and scalings. The corners of pixels are on whole numbers. */

#pragma once

#include <gst/video/video.h>

/* A rectangle, along x and y. It is empty unless low is under high on both. */
typedef struct {
  gdouble low[2], high[2];
} GstClBounds;

/* Returns the bounds of where a rectangle goes; empty ones if it goes nowhere.
 */
typedef GstClBounds (*GstClBendFunc) (gconstpointer data, GstClBounds bounds);

/* The target's x or y is its offset plus its scale times the source's. */
typedef struct {
  gboolean is_transposed; /* the target's x runs along the source's y */
  gdouble scales[2], offsets[2];
  GstClBounds visible; /* the part of the target that shows the source */
  gint repeated_rows;  /* so many at the bottom may repeat the ones above */

  /* A way that is not straight, such as a warp, which comes before the rest; or
   * NULL. A mapping that has one maps only bounds, and is first in a chain. */
  GstClBendFunc bend;
  gconstpointer bend_data;
} GstClMapping;

GstClBounds gst_cl_bounds_intersect (GstClBounds a, GstClBounds b);
gboolean gst_cl_bounds_are_empty (GstClBounds bounds);
gboolean gst_cl_bounds_are_equal (GstClBounds a, GstClBounds b);
GstClBounds gst_cl_bounds_grow (
    GstClBounds bounds, gdouble across, gdouble down);
gboolean gst_cl_bounds_contain (GstClBounds outer, GstClBounds inner);

/* Adds a share of the width or height on each side. */
GstClBounds gst_cl_bounds_add_margin (GstClBounds bounds, gdouble margin);

/* A placement maps a picture to a frame, with the picture's edges at 0 and 1.
 * This one stretches the picture over an area. */
GstClMapping gst_cl_placement_new (GstVideoRectangle area);

/* Each returns the mapping that stretches the area "from" over "to". */
GstClMapping gst_cl_mapping_between (GstClBounds from, GstClBounds to);
GstClMapping gst_cl_mapping_new (GstVideoRectangle from, GstVideoRectangle to);

/* Returns a mapping that is only a bend, into a target with these bounds. */
GstClMapping gst_cl_mapping_new_bent (
    GstClBendFunc bend, gconstpointer data, GstClBounds visible);

/* Returns the mapping that applies first and then second. */
GstClMapping gst_cl_mapping_chain (GstClMapping first, GstClMapping second);
GstClMapping gst_cl_mapping_invert (GstClMapping mapping);

/* For mappings that have no bend. */
gboolean gst_cl_mappings_are_equal (
    const GstClMapping *a, const GstClMapping *b);

void gst_cl_map_point (const GstClMapping *mapping, gdouble *point);

/* The result includes any repeated_rows that copy its rows. It is not
 * clipped. */
GstClBounds gst_cl_map_bounds (const GstClMapping *mapping, GstClBounds bounds);

/* The mapping of a stock scaler that asks a meta to transform itself. Returns
 * FALSE if the shape changes, as a scaler does not tell of its borders. */
gboolean gst_cl_mapping_from_scaler (
    GstClMapping *mapping, const GstVideoMetaTransform *scaler);
