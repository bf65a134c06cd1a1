/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One box around something that a detector has found. */

#pragma once

#include "gstclmapping.h"

typedef struct {
  gint64 x, y, width, height;
  gboolean is_cut; /* it reaches beyond what a crop has left of the picture */
  gboolean is_doubtful; /* the object may be there, or elsewhere */
  /* For an extra box of an origin: its bounds in the original, all of which a
   * warp may have left out. Else empty. */
  GstClBounds original;
  gboolean is_turned; /* the ellipse in it would miss a part of the object */
} GstClBox;

typedef void (*GstClBoxFunc) (GQuark label, GstClBox box, gpointer data);

GstClBounds gst_cl_box_get_bounds (GstClBox box);

/* Rounded outward. */
GstClBox gst_cl_box_around (GstClBounds bounds);

/* Adds a share of its width or height on each side, rounded outward. */
GstClBox gst_cl_box_grow (GstClBox box, gdouble margin);

/* Rounded outward, and clipped to what is visible; all zeros if nothing is. */
GstClBox gst_cl_box_map (GstClBox box, const GstClMapping *mapping);

/* Whether the box around a warped one may lack a part of that. A warp's bounds
 * are clipped, so it may as soon as it touches the edge of what is visible. */
gboolean gst_cl_warp_may_have_cut (GstClBounds warped, GstClBounds visible);

#define GST_CL_ELLIPSE_POINTS 8

/* The ellipse in a box, which a warp can stretch, turn and bend. The points
 * around its outline are tiny rectangles, so that a bend can map them. */
typedef struct {
  GstClBounds points[GST_CL_ELLIPSE_POINTS];
} GstClEllipse;

GstClEllipse gst_cl_ellipse_new (GstClBounds box);
GstClEllipse gst_cl_ellipse_map (
    GstClEllipse ellipse, const GstClMapping *mapping);

/* Whether it lies within the upright ellipse in a box. */
gboolean gst_cl_ellipse_fits (const GstClEllipse *ellipse, GstClBounds box);

/* Grows [start, start + size) to multiples of step, within [0, limit). */
void gst_cl_fit_axis (gint64 start, gint64 size, gint step, gint limit,
    gint *new_start, gint *new_size);
