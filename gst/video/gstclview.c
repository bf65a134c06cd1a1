/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclview.h"

#include <math.h>

#include "gstclbox.h"

/* After a zoom out, so that positions stay exact as floats. */
#define LARGEST_VIEW (1 << 20)

/* The picture has length pixels along this axis of the frame. size is 0 for a
 * view at the picture's own resolution. */
static GstClViewAxis
describe_axis (const GstClMapping *placement, guint axis, gint length,
    GstVideoRectangle area, gint size)
{
  gdouble start = axis ? area.y : area.x, pixels = axis ? area.h : area.w;
  gdouble scale = length / placement->scales[axis];
  const gdouble visible[] = { placement->visible.low[axis],
    placement->visible.high[axis] };

  if (size == 0)
    size = (gint) CLAMP (round (fabs (scale) * pixels), 1, LARGEST_VIEW);

  gdouble pitch = pixels / size;
  gdouble first = ceil ((visible[0] - start) / pitch - 0.5);
  gdouble end = ceil ((visible[1] - start) / pitch - 0.5);
  gdouble a = (visible[0] - placement->offsets[axis]) * scale;
  gdouble b = (visible[1] - placement->offsets[axis]) * scale;
  GstClBox shown =
      gst_cl_box_around ((GstClBounds){ { MIN (a, b) }, { MAX (a, b) } });
  gint64 low = CLAMP (shown.x, 0, length - 1);

  return (GstClViewAxis){ size, (gint) CLAMP (first, 0, size),
    (gint) CLAMP (end, 0, size), length,
    (gfloat) ((start + pitch / 2 - placement->offsets[axis]) * scale - 0.5),
    (gfloat) (pitch * scale), (gfloat) low,
    (gfloat) CLAMP (shown.x + shown.width - 1, low, length - 1) };
}

GstClView
gst_cl_view_new (const GstClImage *picture, const GstClMapping *placement,
    GstVideoRectangle area, gint width, gint height)
{
  const gint lengths[] = { picture->width, picture->rows };
  gboolean turns = placement->is_transposed;

  return (GstClView){
    { describe_axis (placement, 0, lengths[turns], area, width),
        describe_axis (placement, 1, lengths[!turns], area, height) },
    turns
  };
}
