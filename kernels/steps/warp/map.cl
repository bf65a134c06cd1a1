/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds where points of a warp's target lie in its source, as
 * gst/video/gstclwarpmap.c does. Each stage is a loop of its own, so that a CPU
 * runs only those that the lens and the view need. */

#include "steps/warp/cells.h"

typedef const warp_values_t *values_t;

/* A CPU takes so many points at once, one in each lane of a vector. */
#define N_LANES (IS_VECTORISED ? 16 : 1)
#define FOR_EACH_LANE(i) FOR_EACH_X (i, 0, N_LANES)

/* The filter is widened only where the picture shrinks by more than this, as a
 * camera has little detail fine enough to alias before. */
#define SLIGHT_SHRINK 1.2f

/* A point beyond a panorama's pole keeps its longitude, so that the last row's
 * neighbour is not taken to be half a turn away. */
#define LAST_LATITUDE (M_PI_2_F - 1e-4f)

/* A point has a picture where its margin is positive. The margin has no unit,
 * but passes smoothly through 0 at a horizon or at the rim of a lens. */
typedef struct {
  float x[N_LANES], y[N_LANES], z[N_LANES], margin[N_LANES];
} points_t;

/* Like atan2(), and good to 3e-7. */
INLINE float
angle_of (float y, float x)
{
  float small = lesser (absolute (x), absolute (y));
  float large = greater (absolute (x), absolute (y));
  bool is_wide = small > (M_SQRT2_F - 1.0f) * large;
  float t = divide (is_wide ? small - large : small,
      greater (is_wide ? small + large : large, 1e-30f));
  float t2 = t * t;
  float tail =
      1.0f / 9 - t2 * (1.0f / 11 - t2 * (1.0f / 13 - t2 * (1.0f / 15)));
  float angle =
      t - t * t2 * (1.0f / 3 - t2 * (1.0f / 5 - t2 * (1.0f / 7 - t2 * tail)));

  angle += is_wide ? M_PI_4_F : 0.0f;
  angle = absolute (y) > absolute (x) ? M_PI_2_F - angle : angle;
  angle = x < 0.0f ? M_PI_F - angle : angle;
  return y < 0.0f ? -angle : angle;
}

/* The series of sin(), for angles of up to a little over half a turn. */
INLINE float
sine_of (float angle)
{
  float size = absolute (angle), t = lesser (size, M_PI_F - size), t2 = t * t;
  float tail = 1.0f / 5040 - t2 * (1.0f / 362880 - t2 * (1.0f / 39916800));
  float sine = t - t * t2 * (1.0f / 6 - t2 * (1.0f / 120 - t2 * tail));

  return angle < 0.0f ? -sine : sine;
}

INLINE float
cosine_of (float angle)
{
  return sine_of (M_PI_2_F - absolute (angle));
}

#define APPLY(m, row, x, y, z) \
  ((m)[3 * (row)] * (x) + (m)[3 * (row) + 1] * (y) + (m)[3 * (row) + 2] * (z))

INLINE void
find_rays (values_t v, points_t *p)
{
  FOR_EACH_LANE (i) {
    float x = p->x[i], y = p->y[i];

    p->x[i] = APPLY (v->to_view, 0, x, y, 1.0f);
    p->y[i] = APPLY (v->to_view, 1, x, y, 1.0f);
    p->z[i] = p->margin[i] = APPLY (v->to_view, 2, x, y, 1.0f);
  }
  if (!v->is_panorama)
    return;

  /* A panorama's margin reaches half a pixel further, or the corners of
   * one that just fills the frame would count as partly outside. */
  float wide = vector_length (v->to_view[0], v->to_view[1]);
  float ratio = divide (wide, vector_length (v->to_view[3], v->to_view[4]));

  FOR_EACH_LANE (i) {
    float z = p->z[i], x = p->x[i], y = p->y[i];
    float longitude = limit (divide (x, z), -4.0f, 4.0f),
          latitude = limit (divide (y, z), -LAST_LATITUDE, LAST_LATITUDE);

    p->margin[i] = 0.5f * wide +
        lesser (
            M_PI_F * z - absolute (x), (M_PI_2_F * z - absolute (y)) * ratio);
    p->x[i] = cosine_of (latitude) * sine_of (longitude);
    p->y[i] = sine_of (latitude);
    p->z[i] = cosine_of (latitude) * cosine_of (longitude);
  }
}

/* Takes the view's rays to the plane of the lens. */
INLINE void
project (values_t v, points_t *p)
{
  FOR_EACH_LANE (i) {
    float x = APPLY (v->to_lens, 0, p->x[i], p->y[i], p->z[i]);
    float y = APPLY (v->to_lens, 1, p->x[i], p->y[i], p->z[i]);
    float z = APPLY (v->to_lens, 2, p->x[i], p->y[i], p->z[i]);

    p->x[i] = x;
    p->y[i] = y;
    p->z[i] = z;
    p->margin[i] = lesser (p->margin[i],
        z - v->least_cosine * square_root (x * x + y * y + z * z));
  }
  if (v->is_equirectangular) {
    FOR_EACH_LANE (i) {
      p->y[i] = angle_of (p->y[i], vector_length (p->x[i], p->z[i]));
      p->x[i] = angle_of (p->x[i], p->z[i]);
    }
  } else if (v->is_fisheye) {
    FOR_EACH_LANE (i) {
      float aside = greater (vector_length (p->x[i], p->y[i]), 1e-20f);
      float scale = divide (angle_of (aside, p->z[i]), aside);

      p->x[i] *= scale;
      p->y[i] *= scale;
    }
  } else {
    FOR_EACH_LANE (i) {
      p->x[i] = divide (p->x[i], p->z[i]);
      p->y[i] = divide (p->y[i], p->z[i]);
    }
  }
}

INLINE void
distort (values_t v, points_t *p)
{
  const float *n = v->numerator, *d = v->denominator, *t = v->tangential,
              *s = v->prism;

  FOR_EACH_LANE (i) {
    float x = p->x[i], y = p->y[i], r2 = x * x + y * y;
    float factor =
        divide (1.0f + r2 * (n[0] + r2 * (n[1] + r2 * (n[2] + r2 * n[3]))),
            1.0f + r2 * (d[0] + r2 * (d[1] + r2 * d[2]))) +
        2.0f * (t[0] * y + t[1] * x);
    float bent_x = x * factor + r2 * (t[1] + s[0] + r2 * s[1]);
    float bent_y = y * factor + r2 * (t[0] + s[2] + r2 * s[3]);

    p->x[i] = APPLY (v->to_pixels, 0, bent_x, bent_y, 1.0f);
    p->y[i] = APPLY (v->to_pixels, 1, bent_x, bent_y, 1.0f);
    p->z[i] = APPLY (v->to_pixels, 2, bent_x, bent_y, 1.0f);
  }
}

/* Replaces x and y, which have the centres of pixels on whole numbers. Under
 * wild values, they and the margin may be infinite or NaN. */
INLINE void
locate (values_t v, points_t *p)
{
  find_rays (v, p);
  if (v->has_lens) {
    project (v, p);
    distort (v, p);
  }
  FOR_EACH_LANE (i) {
    p->x[i] = divide (p->x[i], p->z[i]);
    p->y[i] = divide (p->y[i], p->z[i]);
  }
}
