/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "warp.h"

#include <math.h>

#include "coding.h"

#define DEGREE (G_PI / 180)

static void
read_list (GstElement *element, const gchar *name, gdouble *numbers)
{
  g_autofree gchar *text = NULL;

  g_object_get (element, name, &text, NULL);

  g_auto (GStrv) words = g_strsplit (text ?: "", ",", -1);

  for (guint i = 0; words[i]; i++)
    numbers[i] = g_ascii_strtod (words[i], NULL);
}

Warp
warp_read (GstElement *element, const GstVideoInfo *in, const GstVideoInfo *out)
{
  Warp w = { *in, *out };

  g_object_get (element, "rotation", &w.rotation, "zoom", &w.zoom, "shift-x",
      &w.shift_x, "shift-y", &w.shift_y, "pan", &w.pan, "tilt", &w.tilt, "fov",
      &w.fov, "lens-fov", &w.lens_fov, "lens", &w.lens, "view", &w.is_panorama,
      "method", &w.is_catrom, "border-color", &w.border, NULL);
  read_list (element, "matrix", w.matrix);
  read_list (element, "corners", w.corners);
  read_list (element, "camera-matrix", w.camera);
  read_list (element, "distortion", w.distortion);
  return w;
}

/* Geometry */

typedef struct {
  gdouble fx, fy, cx, cy;
} Camera;

static void
turn (gdouble *a, gdouble *b, gdouble radians)
{
  gdouble first = *a;

  *a = first * cos (radians) - *b * sin (radians);
  *b = first * sin (radians) + *b * cos (radians);
}

static gdouble
get_aspect (const Warp *w)
{
  if (w->lens == LENS_NONE || w->fov == 0)
    return (gdouble) w->in.par_n / w->in.par_d;
  return (gdouble) w->out.par_n / w->out.par_d * w->out.width / w->out.height *
      w->in.height / w->in.width;
}

static Camera
make_camera (const Warp *w, gdouble degrees, gboolean is_flat, gdouble aspect)
{
  gdouble half = degrees * DEGREE / 2,
          focus = w->in.width / 2.0 / (is_flat ? tan (half) : half);

  return (Camera){ focus, focus * aspect, (w->in.width - 1) / 2.0,
    (w->in.height - 1) / 2.0 };
}

static gdouble
get_lens_fov (const Warp *w)
{
  return w->lens_fov > 0 ? w->lens_fov : 45 << w->lens;
}

static Camera
get_lens_camera (const Warp *w)
{
  Camera camera = make_camera (w, get_lens_fov (w), w->lens == LENS_PINHOLE,
      (gdouble) w->in.par_n / w->in.par_d);

  if (w->lens == LENS_EQUIRECTANGULAR)
    camera.fy = MAX (camera.fy, w->in.height / G_PI);
  return w->camera[8] != 0
      ? (Camera){ w->camera[0], w->camera[4], w->camera[2], w->camera[5] }
      : camera;
}

/* Heckbert's mapping of a square to a quadrilateral. */
static gboolean
follow_corners (const Warp *w, gdouble *p)
{
  const gdouble *c = w->corners;
  const gint size[] = { w->in.width, w->in.height };
  gdouble u = (p[0] + 0.5) / size[0], v = (p[1] + 0.5) / size[1];
  gdouble sx = c[0] - c[2] + c[4] - c[6], sy = c[1] - c[3] + c[5] - c[7];
  gdouble dx1 = c[2] - c[4], dx2 = c[6] - c[4], dy1 = c[3] - c[5],
          dy2 = c[7] - c[5];
  gdouble g = (sx * dy2 - sy * dx2) / (dx1 * dy2 - dy1 * dx2),
          h = (dx1 * sy - dy1 * sx) / (dx1 * dy2 - dy1 * dx2);
  gdouble z = g * u + h * v + 1;

  for (guint i = 0; i < 2; i++)
    p[i] = size[i] *
            (c[i] + u * (c[2 + i] * (1 + g) - c[i]) +
                v * (c[6 + i] * (1 + h) - c[i])) /
            z -
        0.5;
  return z > 0;
}

/* The picture must be on the origin's side of the horizon. */
static gboolean
follow_matrix (const gdouble *m, gdouble *p)
{
  gdouble x = p[0], y = p[1], z = m[6] * x + m[7] * y + m[8];

  p[0] = (m[0] * x + m[1] * y + m[2]) / z;
  p[1] = (m[3] * x + m[4] * y + m[5]) / z;
  return z * m[8] > 0;
}

static gboolean
distort_pinhole (const gdouble *k, const gdouble *ray, gdouble *p)
{
  gdouble x = ray[0] / ray[2], y = ray[1] / ray[2], r2 = x * x + y * y,
          r4 = r2 * r2;
  gdouble radial = (1 + k[0] * r2 + k[1] * r4 + k[4] * r2 * r4) /
      (1 + k[5] * r2 + k[6] * r4 + k[7] * r2 * r4);
  gdouble tilted[] = { x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x) +
        k[8] * r2 + k[9] * r4,
    y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y + k[10] * r2 +
        k[11] * r4,
    1 };
  gdouble axis[] = { 0, 0, 1 };

  for (guint i = 0; i < 2; i++) {
    gdouble *own = i ? axis : tilted;

    turn (&own[1], &own[2], -k[12]);
    turn (&own[0], &own[2], k[13]);
  }
  for (guint i = 0; i < 2; i++)
    p[i] = axis[2] * tilted[i] / tilted[2] - axis[i];
  return ray[2] > cos (89 * DEGREE) * hypot (ray[2], hypot (ray[0], ray[1]));
}

static gboolean
follow_lens (const Warp *w, gdouble *p)
{
  Camera lens = get_lens_camera (w);
  Camera view = w->fov > 0
      ? make_camera (w, w->fov, !w->is_panorama, get_aspect (w))
      : lens;
  gdouble ray[] = { (p[0] - view.cx) / view.fx, (p[1] - view.cy) / view.fy, 1 };
  /* Of a panorama that is only shifted. */
  gdouble middle = ((w->in.width - 1) / 2.0 - w->shift_x - view.cx) / view.fx;
  gboolean has_place = !w->is_panorama ||
      (fabs (ray[0] - middle) <= G_PI && fabs (ray[1]) <= G_PI_2);
  const gdouble *k = w->distortion;

  if (w->is_panorama) {
    gdouble longitude = ray[0],
            latitude = CLAMP (ray[1], 1e-4 - G_PI_2, G_PI_2 - 1e-4);

    ray[0] = ray[1] = 0;
    turn (&ray[2], &ray[1], latitude);
    turn (&ray[2], &ray[0], longitude);
  }
  turn (&ray[1], &ray[2], w->tilt * DEGREE);
  turn (&ray[2], &ray[0], w->pan * DEGREE);

  gdouble t = atan2 (hypot (ray[0], ray[1]), ray[2]);

  if (w->lens == LENS_PINHOLE) {
    has_place &= distort_pinhole (k, ray, p);
  } else if (w->lens == LENS_FISHEYE) {
    p[0] = t + k[0] * pow (t, 3) + k[1] * pow (t, 5) + k[2] * pow (t, 7) +
        k[3] * pow (t, 9);
    p[1] = 0;
    turn (&p[0], &p[1], atan2 (ray[1], ray[0]));
  } else {
    p[0] = atan2 (ray[0], ray[2]);
    p[1] = atan2 (ray[1], hypot (ray[0], ray[2]));
  }
  p[0] = lens.cx + lens.fx * p[0];
  p[1] = lens.cy + lens.fy * p[1];
  return has_place;
}

gboolean
warp_find_source (const Warp *warp, gdouble *point)
{
  gdouble cx = (warp->in.width - 1) / 2.0, cy = (warp->in.height - 1) / 2.0,
          aspect = get_aspect (warp);
  gdouble x = ((point[0] + 0.5) * warp->in.width / warp->out.width - 0.5 -
                  warp->shift_x - cx) *
      aspect;
  gdouble y = (point[1] + 0.5) * warp->in.height / warp->out.height - 0.5 -
      warp->shift_y - cy;
  gboolean has_place = TRUE;

  turn (&x, &y, -warp->rotation * DEGREE);
  point[0] = cx + x / aspect / warp->zoom;
  point[1] = cy + y / warp->zoom;
  if (warp->matrix[8] != 0)
    has_place = follow_matrix (warp->matrix, point);
  if (warp->corners[2] != 0 || warp->corners[4] != 0)
    has_place = follow_corners (warp, point);
  return (warp->lens == LENS_NONE || follow_lens (warp, point)) && has_place;
}

/* Samples */

/* Of one output sample, along the input's x and y, in the component's samples.
 */
typedef struct {
  gdouble place[2], scale[2], coverage;
} Footprint;

static gint
get_block (const GstVideoInfo *info, gint c, gint axis)
{
  return 1 << (axis ? info->finfo->h_sub[c] : info->finfo->w_sub[c]);
}

static gdouble
get_site (const GstVideoInfo *info, gint c, gint axis)
{
  guint cosited =
      axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;

  return info->chroma_site & cosited ? 0
                                     : (get_block (info, c, axis) - 1) / 2.0;
}

static gboolean
is_closed (const Warp *w, gint axis)
{
  return w->lens == LENS_EQUIRECTANGULAR &&
      (axis ? get_lens_camera (w).fy * G_PI < w->in.height + 0.5
            : get_lens_fov (w) == 360);
}

/* A sample near a horizon or a rim has no known coverage. */
static gdouble
cover_rim (const Warp *w, gdouble x, gdouble y, gdouble reach)
{
  gint n_places = 0;

  for (gint i = 0; i < 4; i++)
    n_places += warp_find_source (w,
        (gdouble[]){
            CLAMP (x + (i & 1 ? reach : -reach), -0.49, w->out.width - 0.51),
            CLAMP (
                y + (i & 2 ? reach : -reach), -0.49, w->out.height - 0.51) });
  return n_places % 4 == 0 ? n_places / 4.0 : NAN;
}

static Footprint
find_footprint (const Warp *w, gint c, gint column, gint row)
{
  const gint sizes[] = { w->in.width, w->in.height };
  const gint blocks[] = { get_block (&w->in, c, 0), get_block (&w->in, c, 1) };
  gdouble x = column * blocks[0] + get_site (&w->out, c, 0),
          y = row * blocks[1] + get_site (&w->out, c, 1);
  gdouble wide = MIN (blocks[0], w->out.width - column * blocks[0]),
          high = MIN (blocks[1], w->out.height - row * blocks[1]);
  gdouble points[3][2] = { { x, y }, { x + 1, y }, { x, y + 1 } }, steps[2][2];
  Footprint f = { .coverage = cover_rim (w, x, y, 1.5 * blocks[0]) };

  for (guint i = 0; i < 3; i++)
    warp_find_source (w, points[i]);
  for (gint axis = 0; axis < 2; axis++) {
    gdouble period = axis == 0 && is_closed (w, 0) ? sizes[0] : INFINITY;
    gdouble across = remainder (points[1][axis] - points[0][axis], period);
    gdouble down = remainder (points[2][axis] - points[0][axis], period);
    gdouble middle = points[0][axis] +
        across * ((wide - 1) / 2 - get_site (&w->out, c, 0)) +
        down * ((high - 1) / 2 - get_site (&w->out, c, 1));
    gdouble span = hypot (across * wide, down * high);
    gdouble share = (MIN (middle + span / 2, sizes[axis] - 0.5) -
                        MAX (middle - span / 2, -0.5)) /
        span;
    gdouble last =
        GST_ROUND_UP_N (sizes[axis], blocks[axis]) / (gdouble) blocks[axis] - 1;

    if (!is_closed (w, axis))
      f.coverage *= CLAMP (0.5 + 1.02 * (share - 0.5), 0, 1);
    f.place[axis] =
        (points[0][axis] - get_site (&w->in, c, axis)) / blocks[axis];
    if (isinf (period))
      f.place[axis] = CLAMP (f.place[axis], 0, last);
    steps[axis][0] = across * blocks[0] / blocks[axis];
    steps[axis][1] = down * blocks[1] / blocks[axis];

    gdouble shrink = hypot (steps[axis][0], steps[axis][1]);

    f.scale[axis] = CLAMP (MIN (shrink, 1 + (shrink - 1.2) / 0.6), 1, 32);
  }

  gdouble area = fabs (steps[0][0] * steps[1][1] - steps[0][1] * steps[1][0]);
  gdouble trim = sqrt (MIN (
      4 * MAX (area, MAX (f.scale[0], f.scale[1])) / (f.scale[0] * f.scale[1]),
      1));

  f.scale[0] *= trim;
  f.scale[1] *= trim;
  return f;
}

static gdouble
weigh (const Warp *w, gdouble distance)
{
  gdouble d = fabs (distance);

  if (!w->is_catrom)
    return MAX (1 - d, 0);
  if (d < 1)
    return 1.5 * d * d * d - 2.5 * d * d + 1;
  return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
}

/* From 0 to 1: the mean of the sample's pixels. */
static gdouble
get_alpha (const Picture *picture, gint c, gint x, gint y)
{
  gint wide = get_block (&picture->info, c, 0),
       high = get_block (&picture->info, c, 1);
  gdouble sum = 0;

  if (picture->n_components < 4)
    return 1;
  for (gint i = 0; i < wide * high; i++)
    sum += AT (picture, 3, MIN (x * wide + i % wide, picture->width[3] - 1),
        MIN (y * high + i / wide, picture->height[3] - 1));
  return sum / (wide * high) / picture_max_code (picture, 3);
}

/* Gives the component's mean, and that of alpha. */
static void
filter (const Picture *input, const Warp *w, gint c, const Footprint *f,
    gdouble *code, gdouble *alpha)
{
  gdouble period = (gdouble) w->in.width / get_block (&w->in, c, 0), sum = 0,
          alphas = 0, weights = 0;
  gint top = (gint) MAX (f->place[1] - 2 * f->scale[1], 0);
  gint bottom =
      (gint) MIN (f->place[1] + 2 * f->scale[1], input->height[c] - 1);

  for (gint turns = -is_closed (w, 0); turns <= is_closed (w, 0); turns++) {
    gdouble middle = f->place[0] + turns * period;
    gint right =
        (gint) MIN (floor (middle + 2 * f->scale[0]), input->width[c] - 1);

    for (gint y = top; y <= bottom; y++) {
      for (gint x = (gint) MAX (middle - 2 * f->scale[0], 0); x <= right; x++) {
        gdouble weight = weigh (w, (x - middle) / f->scale[0]) *
            weigh (w, (y - f->place[1]) / f->scale[1]);

        sum += weight * get_alpha (input, c, x, y) * AT (input, c, x, y);
        alphas += weight * get_alpha (input, c, x, y);
        weights += weight;
      }
    }
  }
  *code = CLAMP (sum / alphas, 0, picture_max_code (input, c));
  *alpha = CLAMP (alphas / weights, 0, 1);
}

Picture *
reference_warp (const Picture *input, const Warp *warp)
{
  Picture *output = picture_new (&warp->out);
  const Coding coding = get_coding (&warp->out);
  gdouble border[4],
      border_alpha =
          input->n_components == 4 ? (warp->border >> 24) / 255.0 : 1;

  for (gint c = 0; c < 3; c++)
    border[c] = (warp->border >> (16 - 8 * c) & 255) / 255.0;
  show_colour (&coding, border);
  from_rgb (&coding, border);
  for (gint c = 0; c < output->n_components; c++) {
    gdouble max = picture_max_code (output, c);

    FOR_EACH_SAMPLE (output, c, x, y) {
      Footprint f = find_footprint (warp, c, x, y);
      gdouble code = 0, alpha = 0;

      if (f.coverage > 0)
        filter (input, warp, c, &f, &code, &alpha);

      gdouble own = f.coverage * alpha, other = (1 - f.coverage) * border_alpha;

      /* The colour of what is nearly transparent may be anything. */
      AT (output, c, x, y) = c == 3 ? (own + other) * max
          : own + other < 0.02
          ? NAN
          : ((own > 0 ? own * code : 0) +
                other *
                    CLAMP (
                        coding.zero[c] + coding.span[c] * border[c], 0, max)) /
              (own + other);
    }
  }
  return output;
}
