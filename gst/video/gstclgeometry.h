/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a source picture lies in a target: cropped, turned, scaled, and between
 * borders. All of it is in a whole frame's pixels. */

#pragma once

#include "gstclwarpmap.h"

typedef struct {
  GstVideoRectangle crop;    /* of the source */
  GstVideoRectangle picture; /* of the target */
  gboolean is_transposed;    /* the target's x runs along the source's y */
  gboolean flips[2];         /* its x or y runs against the source's */
  gboolean has_fields;       /* each field is scaled by itself */
  const GstClWarpMap *warp;  /* or NULL; with one, the rest only stretches */
  gconstpointer mover;       /* the element that applies it */
} GstClGeometry;

void gst_cl_geometry_set_direction (
    GstClGeometry *geometry, GstVideoOrientationMethod direction);

/* The crop's start and size along the target's x (0) or y (1). */
gint gst_cl_geometry_get_start (const GstClGeometry *geometry, guint axis);
gint gst_cl_geometry_get_size (const GstClGeometry *geometry, guint axis);

/* The display aspect ratio of the cropped and turned source. */
void gst_cl_geometry_get_aspect (const GstClGeometry *geometry,
    const GstVideoInfo *source, gint64 *across, gint64 *down);

/* Sets the picture: all of the target, or as much as keeps the aspect ratio. */
void gst_cl_geometry_place (GstClGeometry *geometry, const GstVideoInfo *source,
    const GstVideoInfo *target, gboolean adds_borders);

/* Whether there is a crop, a turn, a border or a warp. */
gboolean gst_cl_geometry_reframes (const GstClGeometry *geometry,
    const GstVideoInfo *source, const GstVideoInfo *target);

/* The same, or a scaling. */
gboolean gst_cl_geometry_moves (const GstClGeometry *geometry,
    const GstVideoInfo *source, const GstVideoInfo *target);

/* Unscaled fields that would trade places move up by a row, and stay sharp. */
gboolean gst_cl_geometry_shifts_fields (const GstClGeometry *geometry);

/* It leaves out the warp. */
GstClMapping gst_cl_geometry_get_mapping (const GstClGeometry *geometry);
