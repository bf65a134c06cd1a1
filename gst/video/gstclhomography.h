/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A 3x3 matrix that moves the points of a plane, or turns rays. */

#pragma once

#include <glib.h>

typedef struct {
  gdouble rows[3][3];
} GstClHomography;

/* Scales x and y, and then moves them. */
static inline GstClHomography
gst_cl_homography_new (gdouble x_scale, gdouble y_scale, gdouble x, gdouble y)
{
  return (
      GstClHomography){ { { x_scale, 0, x }, { 0, y_scale, y }, { 0, 0, 1 } } };
}

#define GST_CL_IDENTITY (gst_cl_homography_new (1, 1, 0, 0))

/* Turns the axis "from" towards the axis "to"; 0, 1 and 2 are x, y and z. */
GstClHomography gst_cl_homography_new_turn (
    guint from, guint to, gdouble radians);

/* Takes the unit square's corners, clockwise from the origin, to four points.
 * No three of those may lie on a line. */
GstClHomography gst_cl_homography_from_corners (const gdouble points[4][2]);

/* Returns the matrix that applies first and then second. */
GstClHomography gst_cl_homography_chain (
    GstClHomography first, GstClHomography second);

/* The result keeps the sign of z, which tells the side of a horizon. */
GstClHomography gst_cl_homography_invert (GstClHomography matrix);
gboolean gst_cl_homography_is_invertible (GstClHomography matrix);

void gst_cl_homography_apply (const GstClHomography *matrix, gdouble ray[3]);

/* Returns FALSE for a point beyond the horizon. */
gboolean gst_cl_homography_map (
    const GstClHomography *matrix, gdouble point[2]);
