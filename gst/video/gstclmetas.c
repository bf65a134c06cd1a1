/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmetas.h"

#include "gstclboxes.h"
#include "gstcloverlays.h"
#include "gstclsecond.h"

typedef struct {
  GstBuffer *target, *source;
  GstVideoMetaTransform sizes;
  gboolean moves;    /* any pixel of the buffer changes its place, or goes */
  gboolean reframes; /* in a way that two sizes do not describe */
} Copy;

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (
      meta->info->api, g_quark_from_static_string (tag));
}

/* GL's fence has no tag, and each copy of it would make another. */
static gboolean
is_about_memory (const GstMeta *meta)
{
  return g_str_equal (g_type_name (meta->info->api), "GstGLSyncMetaAPI") ||
      has_tag (meta, GST_META_TAG_MEMORY_STR) ||
      has_tag (meta, GST_META_TAG_MEMORY_REFERENCE_STR);
}

static void
copy_as_is (const Copy *self, GstMeta *meta)
{
  GstMetaTransformCopy whole = { FALSE, 0, (gsize) -1 };

  meta->info->transform_func (
      self->target, meta, self->source, _gst_meta_transform_copy, &whole);
}

static gboolean
ask_to_scale (const Copy *self, GstMeta *meta, GstVideoMetaTransform sizes)
{
  return meta->info->transform_func (self->target, meta, self->source,
      gst_video_meta_transform_scale_get_quark (), &sizes);
}

/* The meta must stay, for its detections. Its other results, such as
 * segmentations, cannot be removed, so they are scaled to nothing instead. */
static void
copy_relations (const Copy *self, GstMeta *meta)
{
  GstVideoInfo size = *self->sizes.out_info;

  if (self->reframes)
    size.width = size.height = 0;
  if (!ask_to_scale (
          self, meta, (GstVideoMetaTransform){ self->sizes.in_info, &size }))
    copy_as_is (self, meta);
}

static void
copy_meta (const Copy *self, GstMeta *meta)
{
  GType api = meta->info->api;
  gboolean is_resized = self->reframes ||
      self->sizes.in_info->width != self->sizes.out_info->width ||
      self->sizes.in_info->height != self->sizes.out_info->height;

  /* These two are made anew. */
  if (self->moves &&
      (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE ||
          api == gst_cl_origin_meta_get_api ()))
    return;

  if (api == gst_cl_second_meta_get_api ())
    gst_cl_second_meta_set (
        self->target, gst_cl_second_meta_get (self->source));
  else if (is_resized && gst_cl_is_relation_meta (meta))
    copy_relations (self, meta);
  else if (!is_resized || !has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) ||
      api == GST_VIDEO_CROP_META_API_TYPE ||
      api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
    copy_as_is (self, meta);
  else if (!self->reframes)
    ask_to_scale (self, meta, self->sizes);
}

/* An inner crop counts the pixels of the caps' picture. */
static void
move_inner_crop (GstBuffer *buffer, const GstClMapping *mapping)
{
  GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (!crop)
    return;

  GstClBox box = gst_cl_box_map (
      (GstClBox){ crop->x, crop->y, crop->width, crop->height }, mapping);

  *crop = (GstVideoCropMeta){ crop->meta, box.x, box.y, box.width, box.height };
  if (box.width == 0)
    gst_buffer_remove_meta (buffer, &crop->meta);
}

/* A warp, after a mapping into its source. */
typedef struct {
  GstClMapping before;
  const GstClWarpMap *map;
} Warp;

static GstClBounds
warp_bounds (gconstpointer data, GstClBounds bounds)
{
  const Warp *warp = data;

  return gst_cl_warp_map_bounds_to_target (
      warp->map, gst_cl_map_bounds (&warp->before, bounds));
}

static GstClMapping
bend_by_warp (const Warp *warp)
{
  const gint *size = warp->map->target_size;

  return gst_cl_mapping_new_bent (
      warp_bounds, warp, (GstClBounds){ .high = { size[0], size[1] } });
}

void
gst_cl_metas_copy (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info,
    const GstClGeometry *geometry)
{
  const GstVideoCropMeta *crop = gst_cl_get_outer_crop (source, source_info);
  const GstMetaInfo *kind = NULL;
  gboolean is_copied = FALSE;
  gpointer state = NULL;
  GstMeta *meta;

  if (geometry && !gst_cl_geometry_moves (geometry, source_info, target_info))
    geometry = NULL;

  const Copy copy = { target, source,
    { (GstVideoInfo *) source_info, (GstVideoInfo *) target_info },
    crop || geometry,
    (crop && (crop->x > 0 || crop->y > 0)) ||
        (geometry &&
            gst_cl_geometry_reframes (geometry, source_info, target_info)) };

  gst_buffer_copy_into (target, source,
      GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, (gsize) -1);
  while ((meta = gst_buffer_iterate_meta (source, &state))) {
    /* Tags are slow to look up, and a detector's boxes may be thousands. */
    if (meta->info != kind)
      is_copied = meta->info->transform_func && !is_about_memory (meta);
    kind = meta->info;
    if (is_copied && meta != (gconstpointer) crop)
      copy_meta (&copy, meta);
  }
  if (!copy.moves)
    return;

  GstClMapping mapping = gst_cl_get_crop_mapping (source, source_info);
  const Warp warp = { mapping, geometry ? geometry->warp : NULL };

  if (geometry && !warp.map) {
    GstClMapping conversion = gst_cl_geometry_get_mapping (geometry);

    move_inner_crop (target, &conversion);
    mapping = gst_cl_mapping_chain (mapping, conversion);
  }
  /* Fields that have been turned are no longer rows. */
  if (mapping.is_transposed)
    gst_buffer_unset_flags (
        target, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF);
  gst_cl_origin_move (target, target_info, source, source_info, &mapping,
      warp.map, geometry ? geometry->mover : NULL);
  if (warp.map) {
    const Warp inner = { gst_cl_mapping_new (geometry->crop, geometry->crop),
      warp.map };

    mapping = bend_by_warp (&inner);
    move_inner_crop (target, &mapping);
    mapping = bend_by_warp (&warp);
  }
  gst_cl_boxes_move (target, target_info, source, source_info, &mapping);
  gst_cl_overlays_move (target, source, source_info, geometry);
  gst_cl_detections_move (target, source, &mapping);
  gst_cl_second_meta_move (target, &mapping);
}
