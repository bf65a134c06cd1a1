/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of a warp that move the picture within its plane. */

#include <math.h>

#include "gstclwarp.h"
#include "plan/gstclnumbers.h"

/* As a share of the frame's area: corners that span less lie on a line. */
#define LEAST_AREA 1e-9
/* A corner so far to the right and down is more likely in pixels than in
 * shares. */
#define LIKELY_PIXELS 10

enum { ROTATION, ZOOM, SHIFT_X, SHIFT_Y };

static const GstClProperty properties[] = {
  { "rotation", "Rotation",
      "Degrees by which the picture turns clockwise about its centre",
      -G_MAXDOUBLE, G_MAXDOUBLE, 0 },
  { "zoom", "Zoom", "How many times the picture is enlarged about its centre",
      0.1, 20, 1 },
  { "shift-x", "Shift x", "Pixels by which the picture then moves to the right",
      -G_MAXDOUBLE, G_MAXDOUBLE, 0 },
  { "shift-y", "Shift y", "Pixels by which the picture then moves down",
      -G_MAXDOUBLE, G_MAXDOUBLE, 0 },
  { NULL },
};

static GstClHomography
scale_all (GstClHomography matrix, gdouble factor)
{
  for (guint i = 0; i < 9; i++)
    matrix.rows[i / 3][i % 3] *= factor;
  return matrix;
}

/* Any multiple of a matrix moves points alike. This one suits a float, and as
 * the factor is a power of two, nothing is rounded. */
static GstClHomography
normalize (GstClHomography matrix)
{
  gdouble largest = G_MINDOUBLE;

  for (guint i = 0; i < 9; i++)
    largest = MAX (largest, fabs (matrix.rows[i / 3][i % 3]));
  return scale_all (matrix, exp2 (-logb (largest)));
}

static GBytes *
parse_matrix (const gchar *text, gchar **warning, GError **error)
{
  g_autoptr (GBytes) data =
      gst_cl_numbers_parse ("matrix", text, (const guint[]){ 9, 0 }, error);

  if (!data)
    return NULL;

  GstClHomography matrix =
      normalize (*(const GstClHomography *) g_bytes_get_data (data, NULL));

  if (!gst_cl_homography_is_invertible (matrix))
    return gst_cl_refuse_value (error, "matrix", "it cannot be inverted");
  return g_bytes_new (&matrix, sizeof (matrix));
}

/* Corners that go anticlockwise mirror the picture, as a projector behind a
 * screen needs. */
static GBytes *
parse_corners (const gchar *text, gchar **warning, GError **error)
{
  g_autoptr (GBytes) data =
      gst_cl_numbers_parse ("corners", text, (const guint[]){ 8, 0 }, error);
  gint n_right_turns = 0;

  if (!data)
    return NULL;

  const gdouble (*points)[2] = g_bytes_get_data (data, NULL);

  for (guint i = 0; i < 4; i++) {
    const gdouble *a = points[i], *b = points[(i + 1) % 4],
                  *c = points[(i + 2) % 4];
    gdouble area =
        (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]);

    if (!(fabs (area) > LEAST_AREA))
      return gst_cl_refuse_value (
          error, "corners", "three of them lie on a line");
    n_right_turns += area > 0;
  }
  if (n_right_turns % 4 != 0)
    return gst_cl_refuse_value (error, "corners",
        "%s; they go clockwise from the top left",
        n_right_turns == 2 ? "their sides cross"
                           : "one lies between the others");

  GstClHomography matrix = gst_cl_homography_from_corners (points);

  if (MIN (points[2][0], points[2][1]) > LIKELY_PIXELS)
    *warning = g_strdup ("corners: they are shares of the frame, from 0 to 1, "
                         "but these look like pixels");
  return g_bytes_new (&matrix, sizeof (matrix));
}

const GstClStep gst_cl_matrix_step = {
  .name = "matrix",
  .properties = properties,
  .text = { "matrix", "Matrix",
      "Nine numbers by rows, which lead from the output's pixels to the "
      "input's: \"1 0 0 0 1 0 0 0 1\"",
      parse_matrix },
};

const GstClStep gst_cl_corners_step = {
  .name = "corners",
  .text = { "corners", "Corners",
      "x and y of the four input points that become the corners, clockwise "
      "from the top left, as shares of the frame: \"0 0 1 0 1 1 0 1\"",
      parse_corners },
};

/* From shares of a frame, whose outer edges are 0 and 1, to its pixels. */
static GstClHomography
from_shares (const gint *size)
{
  return gst_cl_homography_new (size[0], size[1], -0.5, -0.5);
}

/* A matrix does not tell on which side of its horizon the picture is. That is
 * the side which has all of the input, or else the middle of the output. */
static GstClHomography
face_picture (GstClHomography matrix, const gint *size)
{
  const GstClHomography inverse = gst_cl_homography_invert (matrix);
  gdouble middle[] = { (size[0] - 1) / 2.0, (size[1] - 1) / 2.0 };
  guint n_in_front = 0;

  for (guint i = 0; i < 4; i++)
    n_in_front += gst_cl_homography_map (
        &inverse, (gdouble[]){ i & 1 ? size[0] : 0, i & 2 ? size[1] : 0 });
  return scale_all (matrix,
      (n_in_front % 4 == 0 ? n_in_front > 0
                           : gst_cl_homography_map (&matrix, middle))
          ? 1
          : -1);
}

static const GstClHomography *
get_given (const GstClSettings *settings, const GstClStep *step)
{
  return gst_cl_step_get_data (gst_cl_settings_find (settings, step));
}

gboolean
gst_cl_warp_check_perspective (const GstClSettings *settings, GError **error)
{
  if (!get_given (settings, &gst_cl_matrix_step) ||
      !get_given (settings, &gst_cl_corners_step))
    return TRUE;
  gst_cl_refuse_value (
      error, "matrix and corners", "only one of them can be set");
  return FALSE;
}

GstClHomography
gst_cl_warp_get_perspective (
    const GstClSettings *settings, const GstClLensView *view)
{
  const GstClHomography *matrix = get_given (settings, &gst_cl_matrix_step);
  const GstClHomography *corners = get_given (settings, &gst_cl_corners_step);
  const GstClHomography pixels = from_shares (view->map.source_size);

  if (corners)
    return gst_cl_homography_chain (gst_cl_homography_invert (pixels),
        gst_cl_homography_chain (*corners, pixels));
  return matrix ? face_picture (*matrix, view->map.source_size)
                : GST_CL_IDENTITY;
}

GstClHomography
gst_cl_lens_view_centre (const GstClLensView *view)
{
  const gint *size = view->map.source_size;

  return gst_cl_homography_new (
      view->aspect, 1, -view->aspect * (size[0] - 1) / 2, -(size[1] - 1) / 2.0);
}

GstClHomography
gst_cl_warp_get_framing (
    const GstClSettings *settings, const GstClLensView *view)
{
  const gdouble *numbers =
      gst_cl_settings_find (settings, &gst_cl_matrix_step)->numbers;
  const GstClHomography centre = gst_cl_lens_view_centre (view);
  const GstClHomography moves[] = {
    gst_cl_homography_new (1, 1, -numbers[SHIFT_X], -numbers[SHIFT_Y]),
    centre,
    gst_cl_homography_new_turn (
        1, 0, fmod (numbers[ROTATION], 360) * G_PI / 180),
    gst_cl_homography_new (1 / numbers[ZOOM], 1 / numbers[ZOOM], 0, 0),
    gst_cl_homography_invert (centre),
  };
  GstClHomography all = moves[0];

  for (guint i = 1; i < G_N_ELEMENTS (moves); i++)
    all = gst_cl_homography_chain (all, moves[i]);
  return all;
}

/* A panorama reaches half a turn to each side of the target's middle, so that a
 * shift scrolls it round. */
static void
centre_panorama (GstClWarpMap *map)
{
  gdouble angles[] = { (map->target_size[0] - 1) / 2.0,
    (map->target_size[1] - 1) / 2.0 };

  if (!gst_cl_homography_map (&map->to_view, angles) || !isfinite (angles[0]))
    return;
  map->to_view = gst_cl_homography_chain (
      map->to_view, gst_cl_homography_new (1, 1, -angles[0], 0));
  map->to_lens = gst_cl_homography_chain (
      gst_cl_homography_new_turn (2, 0, angles[0]), map->to_lens);
  map->from_lens = gst_cl_homography_invert (map->to_lens);
}

GstClWarpMap
gst_cl_warp_make_map (const GstClLensView *view, GstClHomography matrix,
    const GstVideoInfo *target)
{
  GstClWarpMap map = view->map;
  gdouble across = (gdouble) map.source_size[0] / target->width;
  gdouble down = (gdouble) map.source_size[1] / target->height;
  const GstClHomography stretch =
      gst_cl_homography_new (across, down, (across - 1) / 2, (down - 1) / 2);

  map.target_size[0] = target->width;
  map.target_size[1] = target->height;
  map.to_view = normalize (gst_cl_homography_chain (
      gst_cl_homography_chain (stretch, matrix), map.to_view));
  if (map.is_panorama)
    centre_panorama (&map);
  map.from_view = gst_cl_homography_invert (map.to_view);
  return map;
}
