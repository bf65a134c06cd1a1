/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclorigin.h"

#include <math.h>

#define SHAPE_TOLERANCE 0.005

#define MAX_ORIGINS 8

/* Counted as a GLib atomic box. */
struct _GstClWarping {
  GstClOrigin before; /* in the warp's source */
  GstClWarpMap map;
};

typedef struct {
  /* Of the source's picture, and then of each mover's output. */
  GstClOrigin origins[MAX_ORIGINS];
  gconstpointer movers[MAX_ORIGINS];
  guint count;

  /* Of the buffer whose pixels the origins count. */
  GstVideoRectangle area;
  gdouble shape;
} Trail;

typedef struct {
  GstMeta meta;
  Trail trail;
  GArray *extra_boxes; /* or NULL */
} OriginMeta;

static GstClMapping
place_target (const GstClWarpMap *map)
{
  return gst_cl_placement_new (
      (GstVideoRectangle){ 0, 0, map->target_size[0], map->target_size[1] });
}

GstClBounds
/* NOLINTNEXTLINE(misc-no-recursion) */
gst_cl_origin_place (const GstClOrigin *origin, GstClBounds bounds)
{
  const GstClWarping *warping = origin->warping;

  if (warping) {
    GstClMapping to_shares =
        gst_cl_mapping_invert (place_target (&warping->map));

    bounds = gst_cl_map_bounds (&to_shares,
        gst_cl_warp_map_bounds_to_target (
            &warping->map, gst_cl_origin_place (&warping->before, bounds)));
  }
  return gst_cl_map_bounds (&origin->placement, bounds);
}

gboolean
/* NOLINTNEXTLINE(misc-no-recursion) */
gst_cl_origin_place_point (const GstClOrigin *origin, gdouble point[2])
{
  const GstClWarping *warping = origin->warping;

  if (warping) {
    if (!gst_cl_origin_place_point (&warping->before, point))
      return FALSE;

    /* A map has the centres of pixels on whole numbers. */
    gdouble pixel[] = { point[0] - 0.5, point[1] - 0.5 };

    if (!gst_cl_warp_map_to_target (&warping->map, pixel))
      return FALSE;
    for (guint axis = 0; axis < 2; axis++)
      point[axis] = (pixel[axis] + 0.5) / warping->map.target_size[axis];
  }
  gst_cl_map_point (&origin->placement, point);
  return TRUE;
}

GstClBounds
gst_cl_origin_trace (const GstClOrigin *origin, GstClBounds bounds)
{
  for (;; origin = &origin->warping->before) {
    GstClMapping back = gst_cl_mapping_invert (origin->placement);

    bounds = gst_cl_map_bounds (&back, bounds);
    if (!origin->warping)
      return bounds;
    back = place_target (&origin->warping->map);
    bounds = gst_cl_warp_map_bounds_to_source (
        &origin->warping->map, gst_cl_map_bounds (&back, bounds));
  }
}

GstClBounds
gst_cl_origin_trace_shares (
    const GstClOrigin *earlier, const GstClOrigin *later, GstClBounds bounds)
{
  while (earlier->warping && later->warping) {
    earlier = &earlier->warping->before;
    later = &later->warping->before;
  }
  return gst_cl_origin_trace (earlier, gst_cl_origin_place (later, bounds));
}

/* NOLINTBEGIN(bugprone-suspicious-memory-comparison): padding can only make
 * equal origins seem to differ, which costs precision and nothing else. */
gboolean
gst_cl_origins_are_equal (const GstClOrigin *a, const GstClOrigin *b)
{
  for (;; a = &a->warping->before, b = &b->warping->before) {
    if (!gst_cl_mappings_are_equal (&a->placement, &b->placement))
      return FALSE;
    if (!a->warping || !b->warping)
      return a->warping == b->warping;
    if (memcmp (&a->warping->map, &b->warping->map, sizeof (GstClWarpMap)) != 0)
      return FALSE;
  }
}
/* NOLINTEND(bugprone-suspicious-memory-comparison) */

gboolean
gst_cl_origin_is_stabilized (const GstClOrigin *origin)
{
  while (origin->warping && !origin->warping->map.is_stabilized)
    origin = &origin->warping->before;
  return origin->warping != NULL;
}

void
gst_cl_origin_keep (GstClOrigin *origin)
{
  if (origin->warping)
    g_atomic_rc_box_acquire (origin->warping);
}

static void
clear_warping (gpointer warping)
{
  gst_cl_origin_clear (&((GstClWarping *) warping)->before);
}

void
gst_cl_origin_clear (GstClOrigin *origin)
{
  if (origin->warping)
    g_atomic_rc_box_release_full (
        g_steal_pointer (&origin->warping), clear_warping);
}

const GstVideoCropMeta *
gst_cl_get_outer_crop (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  const GstVideoMeta *meta = crop ? gst_buffer_get_video_meta (buffer) : NULL;

  if (!meta || crop->width != (guint) info->width ||
      crop->height != (guint) info->height ||
      crop->x > meta->width - crop->width ||
      crop->y > meta->height - crop->height)
    return NULL;
  return meta->width > crop->width || meta->height > crop->height ? crop : NULL;
}

GstVideoRectangle
gst_cl_get_picture_area (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop = gst_cl_get_outer_crop (buffer, info);

  return (GstVideoRectangle){ crop ? (gint) crop->x : 0,
    crop ? (gint) crop->y : 0, info->width, info->height };
}

GstClMapping
gst_cl_get_crop_mapping (GstBuffer *buffer, const GstVideoInfo *info)
{
  return gst_cl_mapping_new (gst_cl_get_picture_area (buffer, info),
      (GstVideoRectangle){ 0, 0, info->width, info->height });
}

GstVideoRectangle
gst_cl_get_buffer_area (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoMeta *meta = gst_cl_get_outer_crop (buffer, info)
      ? gst_buffer_get_video_meta (buffer)
      : NULL;

  return (GstVideoRectangle){ 0, 0, meta ? (gint) meta->width : info->width,
    meta ? (gint) meta->height : info->height };
}

gdouble
gst_cl_get_shape (const GstVideoInfo *info)
{
  return (gdouble) info->width / info->height * MAX (info->par_n, 1) /
      MAX (info->par_d, 1);
}

gboolean
gst_cl_shapes_are_equal (gdouble a, gdouble b)
{
  return fabs (a - b) <= SHAPE_TOLERANCE * a;
}

/* With no tag but this, filters that make new frames copy the meta, as a
 * detector or a segmenter must. */
GType
gst_cl_origin_meta_get_api (void)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, NULL };
  static gsize api;

  if (g_once_init_enter (&api))
    g_once_init_leave (
        &api, gst_meta_api_type_register ("GstClOriginMetaAPI", tags));
  return api;
}

static void
clear_trail (Trail *trail)
{
  for (guint i = 0; i < trail->count; i++)
    gst_cl_origin_clear (&trail->origins[i]);
}

static gboolean
init_meta (GstMeta *meta, gpointer trail, GstBuffer *buffer)
{
  OriginMeta *self = (OriginMeta *) meta;

  self->trail = *(Trail *) trail;
  self->extra_boxes = NULL;
  for (guint i = 0; i < self->trail.count; i++)
    gst_cl_origin_keep (&self->trail.origins[i]);
  return TRUE;
}

static void
free_meta (GstMeta *meta, GstBuffer *buffer)
{
  GArray *extra_boxes = ((OriginMeta *) meta)->extra_boxes;

  clear_trail (&((OriginMeta *) meta)->trail);
  if (extra_boxes)
    g_array_unref (extra_boxes);
}

static OriginMeta *
replace_meta (GstBuffer *buffer, const GstMetaInfo *info, const Trail *trail)
{
  GstMeta *old = gst_buffer_get_meta (buffer, info->api);

  if (old)
    gst_buffer_remove_meta (buffer, old);
  return (OriginMeta *) gst_buffer_add_meta (buffer, info, (gpointer) trail);
}

static gboolean
transform_meta (GstBuffer *target, GstMeta *meta, GstBuffer *source,
    GQuark type, gpointer data)
{
  const OriginMeta *original = (OriginMeta *) meta;

  if (target == source || !GST_META_TRANSFORM_IS_COPY (type))
    return FALSE;

  OriginMeta *copy = replace_meta (target, meta->info, &original->trail);

  if (original->extra_boxes)
    copy->extra_boxes = g_array_copy (original->extra_boxes);
  return TRUE;
}

static gdouble
get_area_shape (GstVideoRectangle area, const GstVideoInfo *info)
{
  return gst_cl_get_shape (info) * area.w / info->width * info->height / area.h;
}

/* A stock element may have copied the meta onto a picture of another shape. */
static OriginMeta *
find_meta (GstBuffer *buffer, const GstVideoInfo *info)
{
  OriginMeta *meta = (OriginMeta *) gst_buffer_get_meta (
      buffer, gst_cl_origin_meta_get_api ());

  if (!meta)
    return NULL;

  GstVideoRectangle area = gst_cl_get_buffer_area (buffer, info);
  gboolean fits =
      (meta->trail.area.w == area.w && meta->trail.area.h == area.h) ||
      gst_cl_shapes_are_equal (meta->trail.shape, get_area_shape (area, info));

  return fits ? meta : NULL;
}

static GstClOrigin
get_unmoved (GstBuffer *buffer, const GstVideoInfo *info)
{
  return (GstClOrigin){ gst_cl_placement_new (
                            gst_cl_get_picture_area (buffer, info)),
    gst_cl_get_shape (info) };
}

/* For a buffer that has no meta, or one that does not fit. */
static Trail
start_trail (GstBuffer *buffer, const GstVideoInfo *info)
{
  const OriginMeta *unfit = (OriginMeta *) gst_buffer_get_meta (
      buffer, gst_cl_origin_meta_get_api ());
  Trail trail = { { get_unmoved (buffer, info) }, .count = 1 };

  trail.origins[0].has_lost_warp = unfit &&
      (unfit->trail.origins[0].warping ||
          unfit->trail.origins[0].has_lost_warp);
  return trail;
}

static void
move_trail (Trail *trail, const GstClMapping *mapping)
{
  for (guint i = 0; i < trail->count; i++)
    trail->origins[i].placement =
        gst_cl_mapping_chain (trail->origins[i].placement, *mapping);
}

/* It counts the buffer's pixels, also after a stock scaler. */
static Trail
get_trail (GstBuffer *buffer, const GstVideoInfo *info)
{
  const OriginMeta *meta = find_meta (buffer, info);

  if (!meta)
    return start_trail (buffer, info);

  Trail trail = meta->trail;
  GstVideoRectangle area = gst_cl_get_buffer_area (buffer, info);
  GstClMapping scaling = gst_cl_mapping_new (trail.area, area);

  if (area.w != trail.area.w || area.h != trail.area.h)
    move_trail (&trail, &scaling);
  return trail;
}

static OriginMeta *
set_trail (GstBuffer *buffer, const GstVideoInfo *info, const Trail *trail)
{
  static const GstMetaInfo *meta_info;

  if (g_once_init_enter (&meta_info))
    g_once_init_leave (&meta_info,
        gst_meta_register (gst_cl_origin_meta_get_api (), "GstClOriginMeta",
            sizeof (OriginMeta), init_meta, free_meta, transform_meta));

  OriginMeta *meta = replace_meta (buffer, meta_info, trail);

  meta->trail.area = gst_cl_get_buffer_area (buffer, info);
  meta->trail.shape = get_area_shape (meta->trail.area, info);
  return meta;
}

GstClOrigin
gst_cl_origin_get (GstBuffer *buffer, const GstVideoInfo *info)
{
  return get_trail (buffer, info).origins[0];
}

GstClOrigin
gst_cl_origin_get_in_picture (GstBuffer *buffer, const GstVideoInfo *info)
{
  GstClOrigin origin = gst_cl_origin_get (buffer, info);

  origin.placement = gst_cl_mapping_chain (
      origin.placement, gst_cl_get_crop_mapping (buffer, info));
  return origin;
}

GstClOrigin
gst_cl_origin_find (GstBuffer *buffer, const GstVideoInfo *info,
    GstClMoverFunc matches, gpointer data)
{
  const Trail trail = get_trail (buffer, info);
  guint index = trail.count - 1;

  while (index > 0 && !matches (trail.movers[index], data))
    index--;
  return trail.origins[index];
}

/* The trail then has its own references. */
static void
warp_trail (Trail *trail, const GstClWarpMap *map)
{
  for (guint i = 0; i < trail->count; i++) {
    GstClOrigin *origin = &trail->origins[i];
    GstClWarping *warping = g_atomic_rc_box_new (GstClWarping);

    gst_cl_origin_keep (origin);
    *warping = (GstClWarping){ *origin, *map };
    origin->placement = place_target (map);
    origin->warping = warping;
  }
}

void
gst_cl_origin_move (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info,
    const GstClMapping *mapping, const GstClWarpMap *warp, gconstpointer mover)
{
  const GArray *extra_boxes =
      gst_cl_origin_get_extra_boxes (source, source_info);

  if (!mover && !find_meta (source, source_info))
    return;

  Trail trail = get_trail (source, source_info);

  move_trail (&trail, mapping);
  if (warp)
    warp_trail (&trail, warp);
  if (mover && trail.count < MAX_ORIGINS) {
    trail.origins[trail.count] = get_unmoved (target, target_info);
    trail.movers[trail.count++] = mover;
  }
  set_trail (target, target_info, &trail)->extra_boxes =
      extra_boxes ? g_array_copy ((GArray *) extra_boxes) : NULL;
  if (warp)
    clear_trail (&trail);
}

const GArray *
gst_cl_origin_get_extra_boxes (GstBuffer *buffer, const GstVideoInfo *info)
{
  const OriginMeta *meta = find_meta (buffer, info);

  return meta ? meta->extra_boxes : NULL;
}

void
gst_cl_origin_add_extra_box (
    GstBuffer *buffer, const GstVideoInfo *info, GstClExtraBox box)
{
  const Trail trail = get_trail (buffer, info);
  OriginMeta *meta =
      find_meta (buffer, info) ?: set_trail (buffer, info, &trail);

  if (!meta->extra_boxes)
    meta->extra_boxes = g_array_new (FALSE, FALSE, sizeof (GstClExtraBox));
  g_array_append_val (meta->extra_boxes, box);
}
