/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbox.h"

#include <math.h>

/* Or 0.1 of 30 would round up to 4. */
#define SLACK 1e-6

/* Far beyond any frame, and far from overflowing. */
#define LIMIT 1e12

static gint64
round_up (gdouble value)
{
  return (gint64) ceil (CLAMP (value, -LIMIT, LIMIT) - SLACK);
}

GstClBounds
gst_cl_box_get_bounds (GstClBox box)
{
  return (GstClBounds){ { (gdouble) box.x, (gdouble) box.y },
    { (gdouble) (box.x + MAX (box.width, 0)),
        (gdouble) (box.y + MAX (box.height, 0)) } };
}

GstClBox
gst_cl_box_around (GstClBounds bounds)
{
  gint64 x = -round_up (-bounds.low[0]), y = -round_up (-bounds.low[1]);

  return (GstClBox){ x, y, round_up (bounds.high[0]) - x,
    round_up (bounds.high[1]) - y };
}

GstClBox
gst_cl_box_grow (GstClBox box, gdouble margin)
{
  gint64 across = round_up ((gdouble) box.width * margin);
  gint64 down = round_up ((gdouble) box.height * margin);

  return (GstClBox){ box.x - across, box.y - down, box.width + 2 * across,
    box.height + 2 * down, box.is_cut };
}

GstClBox
gst_cl_box_map (GstClBox box, const GstClMapping *mapping)
{
  GstClBounds bounds = gst_cl_bounds_intersect (
      gst_cl_map_bounds (mapping, gst_cl_box_get_bounds (box)),
      mapping->visible);

  return gst_cl_bounds_are_empty (bounds) ? (GstClBox){ 0 }
                                          : gst_cl_box_around (bounds);
}

void
gst_cl_fit_axis (gint64 start, gint64 size, gint step, gint limit,
    gint *new_start, gint *new_size)
{
  gint first = (gint) CLAMP (start, 0, limit);
  gint end = (gint) CLAMP (start + size, 0, limit);

  *new_start = first / step * step;
  *new_size = end > first
      ? MIN ((end + step - 1) / step * step, limit) - *new_start
      : 0;
}
