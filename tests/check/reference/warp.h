/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clwarp in double precision, one stage after the other as the manual has them.
 */

#pragma once

#include "support/picture.h"

enum { LENS_NONE, LENS_PINHOLE, LENS_FISHEYE, LENS_EQUIRECTANGULAR };

/* A list that is not set is all zeros. */
typedef struct {
  GstVideoInfo in, out;
  gdouble rotation, zoom, shift_x, shift_y, matrix[9], corners[8];
  gdouble pan, tilt, fov, lens_fov, camera[9], distortion[14];
  gint lens, is_panorama, is_catrom;
  guint border;
} Warp;

/* From the element's properties, whose lists must be split by commas. */
Warp warp_read (
    GstElement *element, const GstVideoInfo *in, const GstVideoInfo *out);

/* Moves a point of the output to the input. Returns FALSE if it has no place.
 */
gboolean warp_find_source (const Warp *warp, gdouble *point);

/* Samples at a horizon or at the rim of a lens are NaN. */
Picture *reference_warp (const Picture *input, const Warp *warp);
