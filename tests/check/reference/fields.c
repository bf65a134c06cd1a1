/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fields.h"

#include <math.h>

typedef struct {
  const Picture *own, *previous, *next, *before, *after;
  gboolean is_between;
  gint c, x, y;
} Place;

/* Beyond the frame, the field's nearest row repeats. */
static gdouble
at (const Place *place, const Picture *field, gint rows_down)
{
  gint y = place->y + rows_down;

  while (y < 0)
    y += 2;
  while (y >= field->height[place->c])
    y -= 2;
  return AT (field, place->c, place->x, MAX (y, 0));
}

static gdouble
add_neighbours (const Place *p, gint rows_down)
{
  return at (p, p->previous, rows_down) + at (p, p->next, rows_down);
}

static gdouble
compare_rows (const Place *p, const Picture *field)
{
  return fabs (at (p, field, -1) - at (p, p->own, -1)) +
      fabs (at (p, field, 1) - at (p, p->own, 1));
}

static gdouble
interpolate (const Place *p)
{
  gdouble c = at (p, p->own, -1), e = at (p, p->own, 1);
  gdouble outer = at (p, p->own, -3) + at (p, p->own, 3);
  gdouble d = floor (add_neighbours (p, 0) / 2);
  gdouble change = fabs (at (p, p->previous, 0) - at (p, p->next, 0));
  gdouble motion = floor (
      fmax (change,
          fmax (compare_rows (p, p->before), compare_rows (p, p->after))) /
      2);
  gdouble b = floor (add_neighbours (p, -2) / 2) - c;
  gdouble f = floor (add_neighbours (p, 2) / 2) - e;
  gdouble high = fmax (fmax (d - c, d - e), fmin (b, f));
  gdouble low = fmin (fmin (d - c, d - e), fmax (b, f));
  gboolean is_edge = p->y < 2 || p->y >= p->own->height[p->c] - 2;
  gdouble reach =
      motion > 0 && !is_edge ? fmax (motion, fmax (low, -high)) : motion;
  gdouble sum = 5077 * (c + e) - 981 * outer;

  if (p->is_between && fabs (c - e) > change)
    sum = 4309 * (c + e) - 213 * outer + 1392 * add_neighbours (p, 0) -
        950 * (add_neighbours (p, -2) + add_neighbours (p, 2)) +
        254 * (add_neighbours (p, -4) + add_neighbours (p, 4));
  return p->is_between ? CLAMP (sum / 8192, d - reach, d + reach) : sum / 8192;
}

/* A field that is missing has the one on the other side for a stand-in. */
static const Picture *
find_field (const GPtrArray *fields, gint n, gint distance)
{
  if ((guint) (n + distance) < fields->len)
    return fields->pdata[n + distance];
  return fields->pdata[(guint) (n - distance) < fields->len ? n - distance : n];
}

Picture *
reference_deinterlace (
    const GPtrArray *fields, gint n, gint parity, gboolean is_linear)
{
  Picture *frame = picture_copy (fields->pdata[n]);
  Place place = { fields->pdata[n], find_field (fields, n, -1),
    find_field (fields, n, 1), find_field (fields, n, -2),
    find_field (fields, n, 2), n > 0 && n + 1 < (gint) fields->len };

  for (place.c = 0; place.c < frame->n_components; place.c++) {
    FOR_EACH_SAMPLE (frame, place.c, x, y) {
      if (y % 2 == parity)
        continue;
      place.x = x;
      place.y = y;

      gdouble code = is_linear
          ? (at (&place, place.own, -1) + at (&place, place.own, 1)) / 2
          : interpolate (&place);

      AT (frame, place.c, x, y) =
          CLAMP (code, 0, picture_max_code (frame, place.c));
    }
  }
  return frame;
}
