/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcllens.h"

#include <math.h>
#include <string.h>

#define DEGREE (G_PI / 180)
/* A fitted fraction may have a pole beside a zero within the picture. That is
 * no fold, so the radius must fall for so many degrees. */
#define FOLD_DEGREES 3

/* For Newton's method, in the plane. */
#define MAX_ROUNDS 30
#define TOLERANCE 1e-9
#define PROBE 1e-6

#define ROUNDING 1e-9

void
gst_cl_ray_to_angles (const gdouble ray[3], gdouble angles[2])
{
  angles[0] = atan2 (ray[0], ray[2]);
  angles[1] = atan2 (ray[1], hypot (ray[0], ray[2]));
}

gboolean
gst_cl_ray_from_angles (const gdouble angles[2], gdouble ray[3])
{
  ray[0] = cos (angles[1]) * sin (angles[0]);
  ray[1] = sin (angles[1]);
  ray[2] = cos (angles[1]) * cos (angles[0]);
  return fabs (angles[0]) <= G_PI + ROUNDING &&
      fabs (angles[1]) <= G_PI_2 + ROUNDING;
}

/* In the plane, of the rays at this angle from the axis. */
static gdouble
get_radius (const GstClLens *self, gdouble angle)
{
  return self->model == GST_CL_LENS_FISHEYE ? angle : tan (angle);
}

static gdouble
get_radial_factor (const GstClLens *self, gdouble r2)
{
  const gdouble *n = self->numerator, *d = self->denominator;

  return (1 + r2 * (n[0] + r2 * (n[1] + r2 * (n[2] + r2 * n[3])))) /
      (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[2])));
}

static void
distort (const GstClLens *self, gdouble x, gdouble y, gdouble point[2])
{
  const gdouble *p = self->tangential, *s = self->prism;
  gdouble r2 = x * x + y * y, factor = get_radial_factor (self, r2);

  point[0] = x * factor + 2 * p[0] * x * y + p[1] * (r2 + 2 * x * x) +
      r2 * (s[0] + r2 * s[1]);
  point[1] = y * factor + 2 * p[1] * x * y + p[0] * (r2 + 2 * y * y) +
      r2 * (s[2] + r2 * s[3]);
}

static gdouble
find_widest_angle (const GstClLens *self)
{
  gint last = self->model == GST_CL_LENS_FISHEYE ? 180 : 89, n_falls = 0;
  gdouble before = 0;

  for (gint degrees = 1; degrees <= last; degrees++) {
    gdouble radius = get_radius (self, degrees * DEGREE);
    gdouble distorted = radius * get_radial_factor (self, radius * radius);

    n_falls = distorted > before ? 0 : n_falls + 1;
    if (n_falls == FOLD_DEGREES)
      return (degrees - FOLD_DEGREES) * DEGREE;
    before = distorted;
  }
  return (last - n_falls) * DEGREE;
}

/* OpenCV's model of a sensor that is not square to the lens's axis. */
static GstClHomography
tilt_sensor (gdouble about_x, gdouble about_y)
{
  GstClHomography turn =
      gst_cl_homography_chain (gst_cl_homography_new_turn (2, 1, about_x),
          gst_cl_homography_new_turn (0, 2, about_y));
  gdouble z = turn.rows[2][2];

  return gst_cl_homography_chain (
      turn, gst_cl_homography_new (z, z, -turn.rows[0][2], -turn.rows[1][2]));
}

void
gst_cl_lens_init (GstClLens *lens, GstClLensModel model, GstClHomography camera,
    const gdouble coefficients[GST_CL_N_COEFFICIENTS])
{
  const gdouble *k = coefficients;

  if (model == GST_CL_LENS_PINHOLE) {
    *lens = (GstClLens){ model, { k[0], k[1], k[4] }, { k[5], k[6], k[7] },
      { k[2], k[3] }, { k[8], k[9], k[10], k[11] } };
    camera = gst_cl_homography_chain (tilt_sensor (k[12], k[13]), camera);
  } else {
    *lens = (GstClLens){ model };
    if (model == GST_CL_LENS_FISHEYE)
      memcpy (lens->numerator, k, sizeof (lens->numerator));
  }
  lens->to_pixels = camera;
  lens->from_pixels = gst_cl_homography_invert (camera);
  lens->widest_angle =
      model == GST_CL_LENS_PINHOLE || model == GST_CL_LENS_FISHEYE
      ? find_widest_angle (lens)
      : G_PI;
}

gboolean
gst_cl_lens_project (
    const GstClLens *lens, const gdouble ray[3], gdouble pixel[2])
{
  if (lens->model == GST_CL_LENS_NONE) {
    pixel[0] = ray[0] / ray[2];
    pixel[1] = ray[1] / ray[2];
    return TRUE;
  }
  if (lens->model == GST_CL_LENS_EQUIRECTANGULAR) {
    gst_cl_ray_to_angles (ray, pixel);
    return gst_cl_homography_map (&lens->to_pixels, pixel);
  }

  gdouble aside = hypot (ray[0], ray[1]), angle = atan2 (aside, ray[2]);
  gdouble scale = aside > 0 ? get_radius (lens, angle) / aside : 0;

  distort (lens, scale * ray[0], scale * ray[1], pixel);
  return gst_cl_homography_map (&lens->to_pixels, pixel) &&
      angle <= lens->widest_angle;
}

/* Newton's method, from the axis outwards, with steps that stay within the
 * widest angle. */
static gboolean
undistort (const GstClLens *self, gdouble point[2])
{
  const gdouble wanted[] = { point[0], point[1] };
  gdouble widest = get_radius (self, self->widest_angle);
  gdouble x = 0, y = 0, dx = wanted[0], dy = wanted[1];

  for (guint round = 0; round < MAX_ROUNDS; round++) {
    gdouble here[2], right[2], below[2];

    if (!((x + dx) * (x + dx) + (y + dy) * (y + dy) < widest * widest)) {
      dx /= 2;
      dy /= 2;
      continue;
    }
    point[0] = x += dx;
    point[1] = y += dy;
    distort (self, x, y, here);

    gdouble ex = wanted[0] - here[0], ey = wanted[1] - here[1];

    if (fabs (ex) + fabs (ey) < TOLERANCE)
      return TRUE;
    distort (self, x + PROBE, y, right);
    distort (self, x, y + PROBE, below);

    gdouble a = right[0] - here[0], b = below[0] - here[0];
    gdouble c = right[1] - here[1], d = below[1] - here[1];
    gdouble scale = PROBE / (a * d - b * c);

    dx = scale * (d * ex - b * ey);
    dy = scale * (a * ey - c * ex);
  }
  return FALSE;
}

gboolean
gst_cl_lens_find_ray (
    const GstClLens *lens, const gdouble pixel[2], gdouble ray[3])
{
  gdouble point[] = { pixel[0], pixel[1] };

  if (!gst_cl_homography_map (&lens->from_pixels, point))
    return FALSE;
  if (lens->model == GST_CL_LENS_EQUIRECTANGULAR)
    return gst_cl_ray_from_angles (point, ray);
  if (lens->model != GST_CL_LENS_NONE && !undistort (lens, point))
    return FALSE;

  gdouble angle =
      lens->model == GST_CL_LENS_FISHEYE ? hypot (point[0], point[1]) : 0;
  gdouble scale = angle > 0 ? sin (angle) / angle : 1;

  ray[0] = scale * point[0];
  ray[1] = scale * point[1];
  ray[2] = cos (angle);
  return TRUE;
}
