/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp step resamples a frame by the map in its data. The other
 * steps here are never on: they hold the properties of which an
 * element makes that map. */

#pragma once

#include "plan/gstclstep.h"
#include "video/gstclwarpmap.h"

extern const GstClStep gst_cl_lens_step, gst_cl_distortion_step;
extern const GstClStep gst_cl_matrix_step, gst_cl_corners_step;
extern const GstClStep gst_cl_warp_step;

typedef struct {
  GstClWarpMap map;
  gconstpointer mover; /* the element */
} GstClWarpData;

/* The picture that a lens and a view give. It has the source's size. */
typedef struct {
  GstClWarpMap map;
  gdouble aspect; /* of its pixels, as they are shown */
} GstClLensView;

/* These three are in gstclwarplens.c. */

/* Fails if "distortion" does not suit "lens". A view needs settings that pass.
 */
gboolean gst_cl_lens_check (const GstClSettings *settings, GError **error);
void gst_cl_lens_view_init (GstClLensView *view, const GstClSettings *settings,
    const GstVideoInfo *source, const GstVideoInfo *target);

/* Returns a warning about settings that work but can hardly be meant, or NULL.
 */
gchar *gst_cl_lens_find_mistake (
    const GstClSettings *settings, const GstVideoInfo *source);

/* The rest is in gstclwarpplane.c. Each matrix leads back, from the pixels of
 * the picture after a change to those of the picture before it. */

/* From "matrix" or "corners". The check fails if both are set. */
gboolean gst_cl_warp_check_perspective (
    const GstClSettings *settings, GError **error);
GstClHomography gst_cl_warp_get_perspective (
    const GstClSettings *settings, const GstClLensView *view);

/* From "rotation", "zoom" and the shifts. */
GstClHomography gst_cl_warp_get_framing (
    const GstClSettings *settings, const GstClLensView *view);

/* From the view's pixels to square ones of the same height, around its centre.
 */
GstClHomography gst_cl_lens_view_centre (const GstClLensView *view);

/* Returns the map of the view, moved by a matrix and stretched to the target.
 */
GstClWarpMap gst_cl_warp_make_map (const GstClLensView *view,
    GstClHomography matrix, const GstVideoInfo *target);
