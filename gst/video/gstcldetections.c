/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldetections.h"

#include <math.h>

#define RELATION_API "GstAnalyticsRelationMetaAPI"

gboolean
gst_cl_is_relation_meta (const GstMeta *meta)
{
  return g_str_equal (g_type_name (meta->info->api), RELATION_API);
}

#ifdef HAVE_ANALYTICS

#include <gst/analytics/analytics.h>

/* The library has no setter, so this relies on how a detection is stored. */
typedef struct {
  GQuark label;
  gint x, y, width, height;
#if GST_CHECK_VERSION(1, 26, 0)
  gfloat angle;
#endif
} Stored;

typedef struct {
  GstBuffer *buffer;
  gpointer buffer_state, meta_state;
  GstAnalyticsRelationMeta *meta;

  /* Of the present detection. */
  GstAnalyticsODMtd detection;
  GQuark label;
  GstClBox box;
  gfloat confidence;
} Iterator;

static gboolean
find_next (Iterator *self)
{
  gint x, y, width, height;

  while (!self->meta ||
      !gst_analytics_relation_meta_iterate (self->meta, &self->meta_state,
          gst_analytics_od_mtd_get_mtd_type (), &self->detection)) {
    self->meta_state = NULL;
    self->meta = (gpointer) gst_buffer_iterate_meta_filtered (self->buffer,
        &self->buffer_state, GST_ANALYTICS_RELATION_META_API_TYPE);
    if (!self->meta)
      return FALSE;
  }
  gst_analytics_od_mtd_get_location (
      &self->detection, &x, &y, &width, &height, &self->confidence);
  self->label = gst_analytics_od_mtd_get_obj_type (&self->detection);
  self->box = (GstClBox){ x, y, width, height };
  return TRUE;
}

gboolean
gst_cl_detections_are_unreadable (GstBuffer *buffer)
{
  return FALSE;
}

void
gst_cl_detections_for_each (GstBuffer *buffer, GstClBoxFunc func, gpointer data)
{
  for (Iterator each = { buffer }; find_next (&each);)
    func (each.label, each.box, data);
}

static Stored
map_detection (const Iterator *each, const GstClMapping *mapping)
{
  GstClBox box = gst_cl_box_map (each->box, mapping);
  Stored result = { each->label };

#if GST_CHECK_VERSION(1, 26, 0)
  const Stored *old =
      gst_analytics_relation_meta_get_mtd_data (each->meta, each->detection.id);
  GstClBounds upright = gst_cl_map_bounds (mapping,
      gst_cl_box_get_bounds (
          (GstClBox){ old->x, old->y, old->width, old->height }));
  gdouble ratio = mapping->scales[0] / mapping->scales[1];

  /* Stretched or clipped, a turned rectangle would be none. */
  if (old->angle != 0 && !mapping->bend && box.width > 0 &&
      fabs (fabs (ratio) - 1) < 0.01 &&
      gst_cl_bounds_contain (mapping->visible,
          gst_cl_map_bounds (mapping, gst_cl_box_get_bounds (each->box)))) {
    gboolean is_mirrored = (ratio < 0) != mapping->is_transposed;

    box = gst_cl_box_around (upright);
    result.angle = is_mirrored ? -old->angle : old->angle;
  }
#endif
  result.x = (gint) box.x;
  result.y = (gint) box.y;
  result.width = (gint) box.width;
  result.height = (gint) box.height;
  return result;
}

static void
store (GstAnalyticsRelationMeta *meta, guint id, Stored detection)
{
  Stored *stored = gst_analytics_relation_meta_get_mtd_data (meta, id);

  g_return_if_fail (stored && stored->label == detection.label);
  *stored = detection;
}

void
gst_cl_detections_move (
    GstBuffer *target, GstBuffer *source, const GstClMapping *mapping)
{
  GstAnalyticsRelationMeta *copy =
      gst_buffer_get_analytics_relation_meta (target);

  for (Iterator each = { source }; copy && find_next (&each);) {
    /* The library copies only the first of a buffer's metas. */
    if (each.meta == gst_buffer_get_analytics_relation_meta (source))
      store (copy, each.detection.id, map_detection (&each, mapping));
  }
}

void
gst_cl_detections_add (
    GstBuffer *target, GstBuffer *source, const GstClMapping *mapping)
{
  for (Iterator each = { source }; find_next (&each);) {
    Stored mapped = map_detection (&each, mapping);
    GstAnalyticsODMtd added;

    if (mapped.width == 0)
      continue;

    GstAnalyticsRelationMeta *meta =
        gst_buffer_get_analytics_relation_meta (target)
        ?: gst_buffer_add_analytics_relation_meta (target);

    if (gst_analytics_relation_meta_add_od_mtd (
            meta, each.label, 0, 0, 0, 0, each.confidence, &added))
      store (meta, added.id, mapped);
  }
}

#else

gboolean
gst_cl_detections_are_unreadable (GstBuffer *buffer)
{
  GType api = g_type_from_name (RELATION_API);

  return api && gst_buffer_get_meta (buffer, api);
}

void
gst_cl_detections_for_each (GstBuffer *buffer, GstClBoxFunc func, gpointer data)
{
}

void
gst_cl_detections_move (
    GstBuffer *target, GstBuffer *source, const GstClMapping *mapping)
{
}

void
gst_cl_detections_add (
    GstBuffer *target, GstBuffer *source, const GstClMapping *mapping)
{
}

#endif
