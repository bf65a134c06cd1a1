/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclgeometry.h"

#include <math.h>

void
gst_cl_geometry_set_direction (
    GstClGeometry *geometry, GstVideoOrientationMethod direction)
{
  static const gboolean ways[GST_VIDEO_ORIENTATION_CUSTOM + 1][3] = {
    [GST_VIDEO_ORIENTATION_90R] = { TRUE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_180] = { FALSE, TRUE, TRUE },
    [GST_VIDEO_ORIENTATION_90L] = { TRUE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_HORIZ] = { FALSE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_VERT] = { FALSE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_UL_LR] = { TRUE, FALSE, FALSE },
    [GST_VIDEO_ORIENTATION_UR_LL] = { TRUE, TRUE, TRUE },
  };

  geometry->is_transposed = ways[direction][0];
  geometry->flips[0] = ways[direction][1];
  geometry->flips[1] = ways[direction][2];
}

gint
gst_cl_geometry_get_start (const GstClGeometry *geometry, guint axis)
{
  return axis ^ geometry->is_transposed ? geometry->crop.y : geometry->crop.x;
}

gint
gst_cl_geometry_get_size (const GstClGeometry *geometry, guint axis)
{
  return axis ^ geometry->is_transposed ? geometry->crop.h : geometry->crop.w;
}

void
gst_cl_geometry_get_aspect (const GstClGeometry *geometry,
    const GstVideoInfo *source, gint64 *across, gint64 *down)
{
  const gint64 sides[] = { (gint64) geometry->crop.w * MAX (source->par_n, 1),
    (gint64) geometry->crop.h * MAX (source->par_d, 1) };

  *across = sides[geometry->is_transposed];
  *down = sides[!geometry->is_transposed];
}

/* Centres a length within a side, on whole blocks. */
static void
centre (gdouble length, gint block, gint *start, gint *side)
{
  gint kept = MAX ((gint) lround (length / block), 1) * block;

  if (kept < *side) {
    *start = (*side - kept) / 2 / block * block;
    *side = kept;
  }
}

void
gst_cl_geometry_place (GstClGeometry *geometry, const GstVideoInfo *source,
    const GstVideoInfo *target, gboolean adds_borders)
{
  GstVideoRectangle *picture = &geometry->picture;
  gint64 across, down;

  gst_cl_geometry_get_aspect (geometry, source, &across, &down);
  *picture = (GstVideoRectangle){ 0, 0, target->width, target->height };

  gdouble ratio = (gdouble) across / (gdouble) down * MAX (target->par_d, 1) /
      MAX (target->par_n, 1);
  gdouble width = target->height * ratio, height = target->width / ratio;
  gint block_width = 1 << target->finfo->w_sub[1];
  gint block_height = 1 << target->finfo->h_sub[1];

  /* A side that was rounded to fit the other leaves no border. */
  if (!adds_borders || 2 * fabs (width - target->width) <= block_width ||
      2 * fabs (height - target->height) <= block_height)
    return;
  if (width < target->width)
    centre (width, block_width, &picture->x, &picture->w);
  else
    centre (height, block_height << GST_VIDEO_INFO_IS_INTERLACED (target),
        &picture->y, &picture->h);
}

gboolean
gst_cl_geometry_reframes (const GstClGeometry *geometry,
    const GstVideoInfo *source, const GstVideoInfo *target)
{
  return geometry->warp || geometry->is_transposed || geometry->flips[0] ||
      geometry->flips[1] || geometry->crop.w != source->width ||
      geometry->crop.h != source->height ||
      geometry->picture.w != target->width ||
      geometry->picture.h != target->height;
}

gboolean
gst_cl_geometry_moves (const GstClGeometry *geometry,
    const GstVideoInfo *source, const GstVideoInfo *target)
{
  return gst_cl_geometry_reframes (geometry, source, target) ||
      source->width != target->width || source->height != target->height;
}

gboolean
gst_cl_geometry_shifts_fields (const GstClGeometry *geometry)
{
  const GstVideoRectangle *crop = &geometry->crop;

  return geometry->has_fields && crop->h == geometry->picture.h &&
      (geometry->flips[1] ? crop->y + crop->h - 1 : crop->y) % 2 == 1;
}

GstClMapping
gst_cl_geometry_get_mapping (const GstClGeometry *geometry)
{
  const GstVideoRectangle turned = { gst_cl_geometry_get_start (geometry, 0),
    gst_cl_geometry_get_start (geometry, 1),
    gst_cl_geometry_get_size (geometry, 0),
    gst_cl_geometry_get_size (geometry, 1) };
  GstClMapping mapping = gst_cl_mapping_new (turned, geometry->picture);

  mapping.is_transposed = geometry->is_transposed;
  for (guint axis = 0; axis < 2; axis++) {
    if (geometry->flips[axis]) {
      mapping.scales[axis] = -mapping.scales[axis];
      mapping.offsets[axis] = mapping.visible.low[axis] +
          mapping.visible.high[axis] - mapping.offsets[axis];
    }
  }
  /* The last row then repeats the one before it in its field. */
  if (gst_cl_geometry_shifts_fields (geometry)) {
    mapping.offsets[1] -= 1;
    mapping.repeated_rows = 2;
  }
  return mapping;
}
