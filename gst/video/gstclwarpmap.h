/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where each point of a warped picture lies in its source. A point of the
 * target goes to the plane of a view, from there to a ray, and through a lens
 * into the source. kernels/steps/warp/map.cl does the same in floats. */

#pragma once

#include "gstcllens.h"
#include "gstclmapping.h"

typedef struct {
  gint source_size[2], target_size[2];
  GstClHomography to_view, from_view; /* from and to the target's pixels */
  gboolean is_panorama;   /* the view's plane has longitude and latitude */
  gboolean is_stabilized; /* it moves against a shake of the camera */
  GstClHomography to_lens, from_lens; /* turn the view's rays */
  GstClLens lens;
} GstClWarpMap;

/* Both move a point, with the centres of pixels on whole numbers. They return
 * FALSE if it has no place; one that has may still lie outside the frame. */
gboolean gst_cl_warp_map_to_source (const GstClWarpMap *map, gdouble point[2]);
gboolean gst_cl_warp_map_to_target (const GstClWarpMap *map, gdouble point[2]);

/* Whether any pixel changes its place. */
gboolean gst_cl_warp_map_moves (const GstClWarpMap *map);

/* Both return the bounds of all that the other frame has of a rectangle. They
 * are empty if it has nothing. */
GstClBounds gst_cl_warp_map_bounds_to_source (
    const GstClWarpMap *map, GstClBounds bounds);
GstClBounds gst_cl_warp_map_bounds_to_target (
    const GstClWarpMap *map, GstClBounds bounds);
