/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scene.h"

#include <math.h>

static gdouble
hash (guint x, guint y, guint seed)
{
  guint32 bits = (x * 73856093 ^ y * 19349663 ^ seed * 83492791) * 2654435761U;

  return ((bits ^ bits >> 15) * 2246822519U >> 8) / 16777216.0 - 0.5;
}

Picture *
scene_new (const GstVideoInfo *info, guint seed, gint left, gdouble detail)
{
  Picture *self = picture_new (info);

  for (gint c = 0; c < self->n_components; c++) {
    FOR_EACH_SAMPLE (self, c, column, row) {
      gint x = left + (column << info->finfo->w_sub[c]),
           y = row << info->finfo->h_sub[c];
      gdouble waves =
          0.1 * sin (x / 31.0 + seed * 2 + c) * cos (y / 23.0 + seed);
      gdouble patches = 0.3 * hash ((x + y / 3) / 19, y / 13, seed + 9 * c);
      gdouble texture = 0.06 * sin (x * 0.9 + y * 0.2 + seed) * sin (y / 9.0);

      AT (self, c, column, row) = round (picture_max_code (self, c) *
          (0.5 + waves + detail * (patches + texture)));
    }
  }
  return self;
}

Picture *
scene_add_noise (const Picture *clean, gdouble deviation, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Picture *noisy = picture_copy (clean);

  for (gint c = 0; c < MIN (clean->n_components, 3); c++) {
    FOR_EACH_SAMPLE (noisy, c, x, y) {
      gdouble size = sqrt (-2 * log (1 - g_rand_double (random)));
      gdouble code = round (AT (clean, c, x, y) +
          deviation * picture_8_bit_code (clean, c) * size *
              cos (2 * G_PI * g_rand_double (random)));

      AT (noisy, c, x, y) = CLAMP (code, 0, picture_max_code (clean, c));
    }
  }
  return noisy;
}

gdouble
draw_ground (gdouble x, gdouble y, guint seed)
{
  gdouble sum = 0.5;

  for (guint size = 5; size < 100; size *= 4) {
    gint left = (gint) floor (x / size), top = (gint) floor (y / size);
    gdouble u = x / size - left, v = y / size - top;

    u *= u * (3 - 2 * u);
    v *= v * (3 - 2 * v);
    for (gint i = 0; i < 4; i++)
      sum += 0.3 * (i & 1 ? u : 1 - u) * (i & 2 ? v : 1 - v) *
          hash (left + i % 2, top + i / 2, seed + size);
  }
  return sum;
}
