/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclhomography.h"

#include <math.h>
#include <string.h>

/* Of the determinant's terms: less than this is what rounding leaves of 0. */
#define LEAST_DETERMINANT 1e-12

GstClHomography
gst_cl_homography_new_turn (guint from, guint to, gdouble radians)
{
  GstClHomography turn = GST_CL_IDENTITY;

  turn.rows[from][from] = turn.rows[to][to] = cos (radians);
  turn.rows[to][from] = sin (radians);
  turn.rows[from][to] = -sin (radians);
  return turn;
}

/* The three corners other than the last are a basis, and the last corner tells
 * their weights. */
static GstClHomography
from_basis (const gdouble points[4][2])
{
  GstClHomography basis;
  gdouble weights[] = { points[3][0], points[3][1], 1 };

  for (guint i = 0; i < 9; i++)
    basis.rows[i / 3][i % 3] = i < 6 ? points[i % 3][i / 3] : 1;

  const GstClHomography inverse = gst_cl_homography_invert (basis);

  gst_cl_homography_apply (&inverse, weights);
  for (guint i = 0; i < 9; i++)
    basis.rows[i / 3][i % 3] *= weights[i % 3];
  return basis;
}

GstClHomography
gst_cl_homography_from_corners (const gdouble points[4][2])
{
  static const gdouble square[4][2] = { { 0, 0 }, { 1, 0 }, { 1, 1 },
    { 0, 1 } };

  return gst_cl_homography_chain (
      gst_cl_homography_invert (from_basis (square)), from_basis (points));
}

GstClHomography
gst_cl_homography_chain (GstClHomography first, GstClHomography second)
{
  GstClHomography both = { 0 };

  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 3; column++) {
      for (guint i = 0; i < 3; i++)
        both.rows[row][column] += second.rows[row][i] * first.rows[i][column];
    }
  }
  return both;
}

static gdouble
get_cofactor (const GstClHomography *m, guint row, guint column)
{
  const gdouble *a = m->rows[(row + 1) % 3], *b = m->rows[(row + 2) % 3];
  guint i = (column + 1) % 3, j = (column + 2) % 3;

  return a[i] * b[j] - a[j] * b[i];
}

static gdouble
get_determinant (const GstClHomography *m)
{
  gdouble sum = 0;

  for (guint i = 0; i < 3; i++)
    sum += m->rows[0][i] * get_cofactor (m, 0, i);
  return sum;
}

GstClHomography
gst_cl_homography_invert (GstClHomography matrix)
{
  gdouble determinant = get_determinant (&matrix);
  GstClHomography inverse;

  for (guint i = 0; i < 9; i++)
    inverse.rows[i % 3][i / 3] =
        get_cofactor (&matrix, i / 3, i % 3) / determinant;
  return inverse;
}

gboolean
gst_cl_homography_is_invertible (GstClHomography matrix)
{
  const gdouble *a = matrix.rows[1], *b = matrix.rows[2];
  gdouble terms = 0;

  for (guint i = 0; i < 3; i++)
    terms += fabs (matrix.rows[0][i]) *
        (fabs (a[(i + 1) % 3] * b[(i + 2) % 3]) +
            fabs (a[(i + 2) % 3] * b[(i + 1) % 3]));
  return fabs (get_determinant (&matrix)) > LEAST_DETERMINANT * terms;
}

void
gst_cl_homography_apply (const GstClHomography *matrix, gdouble ray[3])
{
  gdouble result[3];

  for (guint i = 0; i < 3; i++)
    result[i] = matrix->rows[i][0] * ray[0] + matrix->rows[i][1] * ray[1] +
        matrix->rows[i][2] * ray[2];
  memcpy (ray, result, sizeof (result));
}

gboolean
gst_cl_homography_map (const GstClHomography *matrix, gdouble point[2])
{
  gdouble ray[] = { point[0], point[1], 1 };

  gst_cl_homography_apply (matrix, ray);
  point[0] = ray[0] / ray[2];
  point[1] = ray[1] / ray[2];
  return ray[2] > 0;
}
