/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdlib.h>

#include "canvas.h"

static int
compare_doubles (const void *a, const void *b)
{
  gdouble first = *(const gdouble *) a, second = *(const gdouble *) b;

  return (first > second) - (first < second);
}

static void
median (Canvas *canvas, gint c)
{
  Canvas before = snapshot (canvas);

  FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
    gdouble around[9];

    for (gint i = 0; i < 9; i++)
      around[i] = get (&before, c, x + i % 3 - 1, y + i / 3 - 1);
    qsort (around, 9, sizeof (gdouble), compare_doubles);
    put (canvas, c, x, y, around[4]);
  }
  picture_free (before.picture);
}

static void
bilateral_round (Canvas *canvas, gint c, const Picture *noise, gint spacing,
    gdouble side_at_10, gdouble deviations)
{
  Canvas before = snapshot (canvas);
  gdouble code = picture_8_bit_code (canvas->picture, c) / canvas->span[c];

  FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
    gdouble side = fmin (side_at_10 * sqrt (AT (noise, c, x, y) / 10), 1);
    gdouble range = deviations * AT (noise, c, x, y) * code;
    gdouble sum = 0, total = 0;

    for (gint i = 0; i < 9; i++) {
      gint dx = i % 3 - 1, dy = i / 3 - 1;
      gdouble value = get (&before, c, x + dx * spacing, y + dy * spacing);
      gdouble distance = (value - get (&before, c, x, y)) / range;
      gdouble weight = pow (fmax (1 - distance * distance, 0), 2) *
          (dx ? side : 1) * (dy ? side : 1);

      sum += weight * value;
      total += weight;
    }
    put (canvas, c, x, y, sum / total);
  }
  picture_free (before.picture);
}

void
bilateral (Canvas *canvas, gint c, const Picture *noise)
{
  bilateral_round (canvas, c, noise, 1, 0.48, 7.5);
  bilateral_round (canvas, c, noise, 2, 0.63, 2.4);
}

/* Transforms the rows and transposes, so twice does a whole block. */
static void
transform (gdouble block[8][8], gdouble basis[8][8], gboolean is_inverse)
{
  gdouble result[8][8] = { { 0 } };

  for (gint i = 0; i < 8 * 8 * 8; i++) {
    gint row = i / 64, to = i / 8 % 8, from = i % 8;

    result[to][row] +=
        block[row][from] * (is_inverse ? basis[from][to] : basis[to][from]);
  }
  for (gint i = 0; i < 64; i++)
    block[i / 8][i % 8] = result[i / 8][i % 8];
}

static void
shrink_block (gdouble block[8][8], gdouble basis[8][8], gdouble threshold)
{
  transform (block, basis, FALSE);
  transform (block, basis, FALSE);
  for (gint i = 1; i < 64; i++)
    block[i / 8][i % 8] /= 1 + pow (threshold / block[i / 8][i % 8], 16);
  transform (block, basis, TRUE);
  transform (block, basis, TRUE);
}

static void
dct (Canvas *canvas, gint c, gdouble threshold)
{
  gint width = canvas->picture->width[c], height = canvas->picture->height[c];
  g_autoptr (Picture) sum = picture_new (&canvas->picture->info);
  gdouble basis[8][8], block[8][8];

  for (gint k = 0; k < 8; k++) {
    for (gint n = 0; n < 8; n++)
      basis[k][n] = sqrt (k ? 0.25 : 0.125) * cos ((2 * n + 1) * k * G_PI / 16);
  }
  for (gint top = -8; top < height; top++) {
    for (gint left = 3 * (top + 8) % 8 - 8; left < width; left += 8) {
      for (gint i = 0; i < 64; i++)
        block[i / 8][i % 8] = get (canvas, c, left + i % 8, top + i / 8);
      shrink_block (block, basis, threshold);
      for (gint y = MAX (top, 0); y < MIN (top + 8, height); y++) {
        for (gint x = MAX (left, 0); x < MIN (left + 8, width); x++)
          AT (sum, c, x, y) += block[y - top][x - left] / 8;
      }
    }
  }
  FOR_EACH_SAMPLE (canvas->picture, c, x, y)
    put (canvas, c, x, y, AT (sum, c, x, y));
}

void
denoise (Canvas *canvas, const Settings *s)
{
  for (gint c = 0; c < canvas->n_colours; c++) {
    gdouble noise =
        s->denoise * picture_8_bit_code (canvas->picture, c) / canvas->span[c];

    if (s->denoise_method == 0) {
      g_autoptr (Picture) even = picture_copy (canvas->picture);

      FOR_EACH_SAMPLE (even, c, x, y)
        AT (even, c, x, y) = s->denoise;
      bilateral (canvas, c, even);
    } else if (s->denoise_method == 1) {
      dct (canvas, c, 3.05 * noise);
    } else {
      median (canvas, c);
    }
  }
}

static void
smooth_along (Canvas *canvas, gint c, gdouble height, gint dx, gint dy)
{
  Canvas before = snapshot (canvas);
  gdouble code = picture_8_bit_code (canvas->picture, c) / canvas->span[c];

  FOR_EACH_SAMPLE (canvas->picture, c, x, y) {
    gdouble centre = get (&before, c, x, y), sum = centre, total = 1;

    for (gint d = 4; d <= 32; d += 4) {
      gdouble a = get (&before, c, x - d * dx, y - d * dy);
      gdouble b = get (&before, c, x + d * dx, y + d * dy);
      gdouble most = fmax (fabs (a - centre), fabs (b - centre)) / code;
      gdouble weight = CLAMP ((height + 0.5 - most) / 0.4, 0, 1);

      sum += weight * (a + b);
      total += 2 * weight;
    }
    put (canvas, c, x, y, sum / total);
  }
  picture_free (before.picture);
}

void
deband (Canvas *canvas, const Settings *s)
{
  for (gint c = 0; c < canvas->n_colours; c++) {
    smooth_along (canvas, c, s->deband, 1, 0);
    smooth_along (canvas, c, s->deband, 0, 1);
  }
}
