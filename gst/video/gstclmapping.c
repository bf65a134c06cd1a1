/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmapping.h"

#include <math.h>

/* In pixels: what rounding may have moved a point by. */
#define SLACK 1e-6

GstClBounds
gst_cl_bounds_intersect (GstClBounds a, GstClBounds b)
{
  for (guint axis = 0; axis < 2; axis++) {
    a.low[axis] = MAX (a.low[axis], b.low[axis]);
    a.high[axis] = MAX (MIN (a.high[axis], b.high[axis]), a.low[axis]);
  }
  return a;
}

gboolean
gst_cl_bounds_are_empty (GstClBounds bounds)
{
  return bounds.high[0] - bounds.low[0] < SLACK ||
      bounds.high[1] - bounds.low[1] < SLACK;
}

GstClBounds
gst_cl_bounds_grow (GstClBounds bounds, gdouble across, gdouble down)
{
  return (GstClBounds){ { bounds.low[0] - across, bounds.low[1] - down },
    { bounds.high[0] + across, bounds.high[1] + down } };
}

GstClBounds
gst_cl_bounds_add_margin (GstClBounds bounds, gdouble margin)
{
  return gst_cl_bounds_grow (bounds, margin * (bounds.high[0] - bounds.low[0]),
      margin * (bounds.high[1] - bounds.low[1]));
}

gboolean
gst_cl_bounds_are_equal (GstClBounds a, GstClBounds b)
{
  return a.low[0] == b.low[0] && a.low[1] == b.low[1] &&
      a.high[0] == b.high[0] && a.high[1] == b.high[1];
}

gboolean
gst_cl_bounds_contain (GstClBounds outer, GstClBounds inner)
{
  for (guint axis = 0; axis < 2; axis++) {
    if (inner.low[axis] < outer.low[axis] - SLACK ||
        inner.high[axis] > outer.high[axis] + SLACK)
      return FALSE;
  }
  return TRUE;
}

GstClMapping
gst_cl_mapping_between (GstClBounds from, GstClBounds to)
{
  GstClMapping mapping = { .visible = to };

  for (guint axis = 0; axis < 2; axis++) {
    mapping.scales[axis] =
        (to.high[axis] - to.low[axis]) / (from.high[axis] - from.low[axis]);
    mapping.offsets[axis] =
        to.low[axis] - from.low[axis] * mapping.scales[axis];
  }
  return mapping;
}

static GstClBounds
get_bounds (GstVideoRectangle area)
{
  return (
      GstClBounds){ { area.x, area.y }, { area.x + area.w, area.y + area.h } };
}

GstClMapping
gst_cl_mapping_new (GstVideoRectangle from, GstVideoRectangle to)
{
  return gst_cl_mapping_between (get_bounds (from), get_bounds (to));
}

GstClMapping
gst_cl_placement_new (GstVideoRectangle area)
{
  return gst_cl_mapping_new ((GstVideoRectangle){ 0, 0, 1, 1 }, area);
}

GstClMapping
gst_cl_mapping_new_bent (
    GstClBendFunc bend, gconstpointer data, GstClBounds visible)
{
  return (GstClMapping){
    .scales = { 1, 1 }, .visible = visible, .bend = bend, .bend_data = data
  };
}

GstClMapping
gst_cl_mapping_chain (GstClMapping first, GstClMapping second)
{
  GstClMapping both = second;

  both.bend = first.bend;
  both.bend_data = first.bend_data;
  both.is_transposed ^= first.is_transposed;
  for (guint axis = 0; axis < 2; axis++) {
    both.scales[axis] *= first.scales[axis ^ second.is_transposed];
    both.offsets[axis] +=
        second.scales[axis] * first.offsets[axis ^ second.is_transposed];
  }
  both.visible = gst_cl_bounds_intersect (
      gst_cl_map_bounds (&second, first.visible), second.visible);
  return both;
}

GstClMapping
gst_cl_mapping_invert (GstClMapping mapping)
{
  GstClMapping inverse = { mapping.is_transposed };

  for (guint axis = 0; axis < 2; axis++) {
    inverse.scales[axis ^ mapping.is_transposed] = 1 / mapping.scales[axis];
    inverse.offsets[axis ^ mapping.is_transposed] =
        -mapping.offsets[axis] / mapping.scales[axis];
  }
  inverse.visible = gst_cl_map_bounds (&inverse, mapping.visible);
  return inverse;
}

gboolean
gst_cl_mappings_are_equal (const GstClMapping *a, const GstClMapping *b)
{
  return a->is_transposed == b->is_transposed && a->scales[0] == b->scales[0] &&
      a->scales[1] == b->scales[1] && a->offsets[0] == b->offsets[0] &&
      a->offsets[1] == b->offsets[1] &&
      gst_cl_bounds_are_equal (a->visible, b->visible) &&
      a->repeated_rows == b->repeated_rows;
}

void
gst_cl_map_point (const GstClMapping *mapping, gdouble *point)
{
  const gdouble from[] = { point[mapping->is_transposed],
    point[!mapping->is_transposed] };

  for (guint axis = 0; axis < 2; axis++)
    point[axis] = mapping->offsets[axis] + mapping->scales[axis] * from[axis];
}

GstClBounds
gst_cl_map_bounds (const GstClMapping *mapping, GstClBounds bounds)
{
  gdouble bottom = mapping->visible.high[1];
  GstClBounds result;

  if (mapping->bend) {
    bounds = mapping->bend (mapping->bend_data, bounds);
    if (gst_cl_bounds_are_empty (bounds))
      return (GstClBounds){ 0 };
  }
  gst_cl_map_point (mapping, bounds.low);
  gst_cl_map_point (mapping, bounds.high);
  for (guint axis = 0; axis < 2; axis++) {
    result.low[axis] = MIN (bounds.low[axis], bounds.high[axis]);
    result.high[axis] = MAX (bounds.low[axis], bounds.high[axis]);
  }
  if (result.high[1] > bottom - mapping->repeated_rows - SLACK)
    result.high[1] = MAX (result.high[1], bottom);
  return result;
}

gboolean
gst_cl_mapping_from_scaler (
    GstClMapping *mapping, const GstVideoMetaTransform *scaler)
{
  const GstVideoInfo *from = scaler->in_info, *to = scaler->out_info;
  gdouble width = (gdouble) to->height * from->width / from->height *
      from->par_n / from->par_d * to->par_d / to->par_n;

  *mapping = gst_cl_mapping_new (
      (GstVideoRectangle){ 0, 0, from->width, from->height },
      (GstVideoRectangle){ 0, 0, to->width, to->height });
  return fabs (width - to->width) <= 2;
}
