/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of a warp's lens, and of the view from behind it. */

#include <math.h>

#include "gstclwarp.h"
#include "plan/gstclnumbers.h"

#define DEGREE (G_PI / 180)
/* In degrees: a flat picture cannot span 180. */
#define WIDEST_FLAT 179
#define N_FISHEYE_COEFFICIENTS 4
/* Of a camera matrix. Beyond it, a float cannot tell one pixel from the next.
 */
#define LARGEST_ENTRY 1000000

enum { LENS, LENS_FOV, VIEW, PAN, TILT, FOV };
enum { PERSPECTIVE, PANORAMA };

static const GEnumValue models[] = {
  { GST_CL_LENS_NONE, "No lens, and no view", "none" },
  { GST_CL_LENS_PINHOLE, "An ordinary lens, as OpenCV models it", "pinhole" },
  { GST_CL_LENS_FISHEYE, "A fisheye, as OpenCV models it", "fisheye" },
  { GST_CL_LENS_EQUIRECTANGULAR,
      "Longitude across and latitude down, as in 360-degree video",
      "equirectangular" },
  { 0 },
};

static const GEnumValue views[] = {
  { PERSPECTIVE, "Straight lines are straight", "perspective" },
  { PANORAMA, "Longitude across and latitude down", "panorama" },
  { 0 },
};

static const GstClProperty properties[] = {
  { "lens", "Lens", "The kind of lens that took the picture",
      .enum_name = "GstClWarpLens", .enum_values = models },
  { "lens-fov", "Lens field of view",
      "Degrees across the frame's width, for a lens with no camera-matrix: 0 "
      "is 90 for a pinhole, 180 for a fisheye, and else 360",
      0, 360, 0 },
  { "view", "View", "How the virtual camera behind the lens draws what it sees",
      .enum_name = "GstClWarpView", .enum_values = views },
  { "pan", "Pan", "Degrees by which the view turns to the right", -G_MAXDOUBLE,
      G_MAXDOUBLE, 0 },
  { "tilt", "Tilt", "Degrees by which the view turns up", -G_MAXDOUBLE,
      G_MAXDOUBLE, 0 },
  { "fov", "Field of view",
      "Degrees across the view, up to 179 in perspective: 0 keeps the lens's "
      "own camera matrix",
      0, 360, 0 },
  { NULL },
};

static GBytes *
parse_camera (const gchar *text, gchar **warning, GError **error)
{
  g_autoptr (GBytes) data = gst_cl_numbers_parse (
      "camera-matrix", text, (const guint[]){ 9, 0 }, error);

  if (!data)
    return NULL;

  const GstClHomography *camera = g_bytes_get_data (data, NULL);
  const gdouble *last = camera->rows[2];

  if (last[0] != 0 || last[1] != 0 || last[2] != 1)
    return gst_cl_refuse_value (error, "camera-matrix",
        "its numbers go by rows, so the last three must be 0 0 1");
  for (guint i = 0; i < 6; i++) {
    if (fabs (camera->rows[i / 3][i % 3]) > LARGEST_ENTRY)
      return gst_cl_refuse_value (error, "camera-matrix",
          "a number is over the limit of %d pixels", LARGEST_ENTRY);
  }
  if (!gst_cl_homography_is_invertible (*camera))
    return gst_cl_refuse_value (
        error, "camera-matrix", "it cannot be inverted");
  return g_steal_pointer (&data);
}

static GBytes *
parse_distortion (const gchar *text, gchar **warning, GError **error)
{
  return gst_cl_numbers_parse ("distortion", text,
      (const guint[]){ 4, 5, 8, 12, GST_CL_N_COEFFICIENTS, 0 }, error);
}

const GstClStep gst_cl_lens_step = {
  .name = "lens",
  .properties = properties,
  .text = { "camera-matrix", "Camera matrix",
      "The nine numbers of an OpenCV calibration at the input's size: \"fx 0 "
      "cx 0 fy cy 0 0 1\"",
      parse_camera },
};

const GstClStep gst_cl_distortion_step = {
  .name = "distortion",
  .text = { "distortion", "Distortion",
      "The coefficients of an OpenCV calibration: \"k1 k2 p1 p2 k3\" and any "
      "more for a pinhole, \"k1 k2 k3 k4\" for a fisheye",
      parse_distortion },
};

static const gchar *
find_idle_property (const GstClSettings *settings)
{
  const GstClStepSettings *own =
      gst_cl_settings_find (settings, &gst_cl_lens_step);

  if (own->numbers[LENS] != GST_CL_LENS_NONE)
    return NULL;
  for (guint i = LENS_FOV; i <= FOV; i++) {
    if (own->numbers[i] != 0)
      return properties[i].name;
  }
  if (gst_cl_settings_find (settings, &gst_cl_distortion_step)->data)
    return gst_cl_distortion_step.text.name;
  return own->data ? gst_cl_lens_step.text.name : NULL;
}

gchar *
gst_cl_lens_find_mistake (
    const GstClSettings *settings, const GstVideoInfo *source)
{
  const GstClHomography *camera =
      gst_cl_step_get_data (gst_cl_settings_find (settings, &gst_cl_lens_step));
  const gchar *idle = find_idle_property (settings);

  if (idle)
    return g_strdup_printf ("%s has no effect while lens is none", idle);
  if (camera &&
      (camera->rows[0][2] > source->width ||
          camera->rows[1][2] > source->height))
    return g_strdup_printf ("camera-matrix: its centre lies outside the frame "
                            "of %dx%d, so it may be for another size",
        source->width, source->height);
  return NULL;
}

static gdouble
get_aspect (const GstVideoInfo *info)
{
  return (gdouble) MAX (info->par_n, 1) / MAX (info->par_d, 1);
}

/* The matrix of a camera that looks through the middle of the frame. */
static GstClHomography
make_camera (const GstVideoInfo *frame, gdouble aspect, gdouble degrees,
    gboolean is_flat)
{
  gdouble half =
      CLAMP (degrees, 0.01, is_flat ? WIDEST_FLAT : 360) * DEGREE / 2;
  gdouble focus = frame->width / 2.0 / (is_flat ? tan (half) : half);

  return gst_cl_homography_new (focus, focus * aspect, (frame->width - 1) / 2.0,
      (frame->height - 1) / 2.0);
}

static GstClHomography
get_lens_camera (const GstClStepSettings *own, const GstVideoInfo *source)
{
  static const gdouble usual_degrees[] = { 0, 90, 180, 360 };
  gint model = (gint) own->numbers[LENS];
  gdouble degrees = own->numbers[LENS_FOV] > 0 ? MAX (own->numbers[LENS_FOV], 1)
                                               : usual_degrees[model];
  GstClHomography camera = make_camera (
      source, get_aspect (source), degrees, model == GST_CL_LENS_PINHOLE);

  /* 360-degree video is often stored at 16:9, and still ends at the poles. */
  if (model == GST_CL_LENS_EQUIRECTANGULAR)
    camera.rows[1][1] = MAX (camera.rows[1][1], source->height / G_PI);
  return own->data ? *(const GstClHomography *) gst_cl_step_get_data (own)
                   : camera;
}

gboolean
gst_cl_lens_check (const GstClSettings *settings, GError **error)
{
  gint model =
      (gint) gst_cl_settings_find (settings, &gst_cl_lens_step)->numbers[LENS];
  GBytes *data = gst_cl_settings_find (settings, &gst_cl_distortion_step)->data;
  guint count = data ? g_bytes_get_size (data) / sizeof (gdouble) : 0;

  if (model == GST_CL_LENS_FISHEYE && count > N_FISHEYE_COEFFICIENTS)
    gst_cl_refuse_value (error, "distortion",
        "a fisheye lens needs %d numbers, but it has %u",
        N_FISHEYE_COEFFICIENTS, count);
  else if (model == GST_CL_LENS_EQUIRECTANGULAR && data)
    gst_cl_refuse_value (
        error, "distortion", "an equirectangular lens has none");
  else
    return TRUE;
  return FALSE;
}

/* A view with its own field of view takes the target's shape, and so is not
 * stretched. */
void
gst_cl_lens_view_init (GstClLensView *view, const GstClSettings *settings,
    const GstVideoInfo *source, const GstVideoInfo *target)
{
  const GstClStepSettings *own =
      gst_cl_settings_find (settings, &gst_cl_lens_step);
  const gdouble *numbers = own->numbers;
  GstClLensModel model = (GstClLensModel) numbers[LENS];
  gdouble coefficients[GST_CL_N_COEFFICIENTS] = { 0 };
  GstClHomography camera = GST_CL_IDENTITY;
  GBytes *distortion =
      gst_cl_settings_find (settings, &gst_cl_distortion_step)->data;
  GstClWarpMap *map = &view->map;

  if (distortion)
    memcpy (coefficients, g_bytes_get_data (distortion, NULL),
        g_bytes_get_size (distortion));
  *view = (GstClLensView){ { { source->width, source->height },
                               { source->width, source->height },
                               .to_lens = GST_CL_IDENTITY },
    get_aspect (source) };
  if (model != GST_CL_LENS_NONE) {
    camera = get_lens_camera (own, source);
    map->is_panorama = numbers[VIEW] == PANORAMA;
    map->to_lens = gst_cl_homography_chain (
        gst_cl_homography_new_turn (1, 2, fmod (numbers[TILT], 360) * DEGREE),
        gst_cl_homography_new_turn (2, 0, fmod (numbers[PAN], 360) * DEGREE));
  }
  gst_cl_lens_init (&map->lens, model, camera, coefficients);
  if (model != GST_CL_LENS_NONE && numbers[FOV] > 0) {
    view->aspect = get_aspect (target) * target->width / source->width *
        source->height / target->height;
    camera =
        make_camera (source, view->aspect, numbers[FOV], !map->is_panorama);
  }
  map->from_view = camera;
  map->to_view = gst_cl_homography_invert (camera);
  map->from_lens = gst_cl_homography_invert (map->to_lens);
}
