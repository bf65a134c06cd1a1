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
  /* It has been warped, so only the original tells its margin and ellipse. */
  gboolean is_warped;
  GstClBounds ellipse; /* in the original; empty if none holds the object */
} GstClBox;

typedef void (*GstClBoxFunc) (GQuark label, GstClBox box, gpointer data);

GstClBounds gst_cl_box_get_bounds (GstClBox box);

/* Rounded outward. */
GstClBox gst_cl_box_around (GstClBounds bounds);

/* Adds a share of its width or height on each side, rounded outward. */
GstClBox gst_cl_box_grow (GstClBox box, gdouble margin);

/* Rounded outward, and clipped to what is visible; all zeros if nothing is. */
GstClBox gst_cl_box_map (GstClBox box, const GstClMapping *mapping);

/* Grows [start, start + size) to multiples of step, within [0, limit). */
void gst_cl_fit_axis (gint64 start, gint64 size, gint step, gint limit,
    gint *new_start, gint *new_size);
