/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a camera's lens puts the rays of light. A ray has x to the right, y
 * down and z ahead. The model projects it to a plane, the distortion moves it
 * there, and a matrix takes it to pixels, whose centres are on whole numbers.
 */

#pragma once

#include "gstclhomography.h"

typedef enum {
  GST_CL_LENS_NONE,
  GST_CL_LENS_PINHOLE,
  GST_CL_LENS_FISHEYE,
  GST_CL_LENS_EQUIRECTANGULAR,
} GstClLensModel;

/* The most coefficients that OpenCV's calibration gives. */
#define GST_CL_N_COEFFICIENTS 14

typedef struct {
  GstClLensModel model;
  /* Factors of r^2, r^4 and so on, in a fraction that scales the radius r. */
  gdouble numerator[4], denominator[3];
  gdouble tangential[2], prism[4];
  GstClHomography to_pixels, from_pixels;
  /* The angle from the axis at which the distortion folds back. Rays beyond it
   * would show a second, mirrored picture, so the lens has none. */
  gdouble widest_angle;
} GstClLens;

/* The coefficients are in OpenCV's order for the model, padded with zeros. */
void gst_cl_lens_init (GstClLens *lens, GstClLensModel model,
    GstClHomography camera, const gdouble coefficients[GST_CL_N_COEFFICIENTS]);

/* Both return FALSE where the lens has no picture. */
gboolean gst_cl_lens_project (
    const GstClLens *lens, const gdouble ray[3], gdouble pixel[2]);
gboolean gst_cl_lens_find_ray (
    const GstClLens *lens, const gdouble pixel[2], gdouble ray[3]);

/* Between a ray and its longitude and latitude, which grow along x and y. The
 * second returns FALSE beyond half a turn or a pole. */
void gst_cl_ray_to_angles (const gdouble ray[3], gdouble angles[2]);
gboolean gst_cl_ray_from_angles (const gdouble angles[2], gdouble ray[3]);
