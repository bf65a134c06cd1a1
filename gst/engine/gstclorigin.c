/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclorigin.h"

#include <math.h>

#define SHAPE_TOLERANCE 0.005

typedef struct {
  GstMeta meta;
  GstClOrigin origin;
  gint width, height; /* of the buffer that the origin was worked out for */
  GArray *cut_boxes;  /* or NULL */
} OriginMeta;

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

/* With these tags, other elements that move pixels drop the meta, or ask. */
GType
gst_cl_origin_meta_get_api (void)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  static gsize api;

  if (g_once_init_enter (&api))
    g_once_init_leave (
        &api, gst_meta_api_type_register ("GstClOriginMetaAPI", tags));
  return api;
}

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  ((OriginMeta *) meta)->cut_boxes = NULL;
  return TRUE;
}

static void
free_meta (GstMeta *meta, GstBuffer *buffer)
{
  g_clear_pointer (&((OriginMeta *) meta)->cut_boxes, g_array_unref);
}

static OriginMeta *
replace_meta (GstBuffer *buffer, const GstMetaInfo *info)
{
  GstMeta *old = gst_buffer_get_meta (buffer, info->api);

  if (old)
    gst_buffer_remove_meta (buffer, old);
  return (OriginMeta *) gst_buffer_add_meta (buffer, info, NULL);
}

static gboolean
transform_meta (GstBuffer *target, GstMeta *meta, GstBuffer *source,
    GQuark type, gpointer data)
{
  const GstVideoMetaTransform *scaler =
      GST_VIDEO_META_TRANSFORM_IS_SCALE (type) ? data : NULL;
  const OriginMeta *original = (OriginMeta *) meta;
  GstClMapping scaling;

  if (target == source ||
      (scaler ? !gst_cl_mapping_from_scaler (&scaling, scaler)
              : !GST_META_TRANSFORM_IS_COPY (type)))
    return FALSE;

  OriginMeta *copy = replace_meta (target, meta->info);

  copy->origin = original->origin;
  if (scaler)
    copy->origin.placement =
        gst_cl_mapping_chain (copy->origin.placement, scaling);
  copy->width = scaler ? scaler->out_info->width : original->width;
  copy->height = scaler ? scaler->out_info->height : original->height;
  if (original->cut_boxes)
    copy->cut_boxes = g_array_copy (original->cut_boxes);
  return TRUE;
}

/* An element may have copied the meta onto a picture of another size. */
static OriginMeta *
find_meta (GstBuffer *buffer, const GstVideoInfo *info)
{
  OriginMeta *meta = (OriginMeta *) gst_buffer_get_meta (
      buffer, gst_cl_origin_meta_get_api ());

  if (!meta)
    return NULL;

  GstVideoRectangle area = gst_cl_get_buffer_area (buffer, info);

  return meta->width == area.w && meta->height == area.h ? meta : NULL;
}

GstClOrigin
gst_cl_origin_get (GstBuffer *buffer, const GstVideoInfo *info)
{
  const OriginMeta *meta = find_meta (buffer, info);

  if (meta)
    return meta->origin;
  return (GstClOrigin){ gst_cl_placement_new (
                            gst_cl_get_picture_area (buffer, info)),
    gst_cl_get_shape (info) };
}

const GArray *
gst_cl_origin_get_cut_boxes (GstBuffer *buffer, const GstVideoInfo *info)
{
  const OriginMeta *meta = find_meta (buffer, info);

  return meta ? meta->cut_boxes : NULL;
}

void
gst_cl_origin_set (
    GstBuffer *buffer, const GstVideoInfo *info, const GstClOrigin *origin)
{
  static const GstMetaInfo *meta_info;
  GstVideoRectangle area = gst_cl_get_buffer_area (buffer, info);

  if (g_once_init_enter (&meta_info))
    g_once_init_leave (&meta_info,
        gst_meta_register (gst_cl_origin_meta_get_api (), "GstClOriginMeta",
            sizeof (OriginMeta), init_meta, free_meta, transform_meta));

  OriginMeta *meta = replace_meta (buffer, meta_info);

  meta->origin = *origin;
  meta->width = area.w;
  meta->height = area.h;
}

void
gst_cl_origin_add_cut_box (GstBuffer *buffer, const GstVideoInfo *info,
    GQuark label, GstClBounds bounds)
{
  GstClOrigin origin = gst_cl_origin_get (buffer, info);
  GstClMapping back = gst_cl_mapping_invert (origin.placement);
  GstClCutBox box = { label, gst_cl_map_bounds (&back, bounds) };

  if (!find_meta (buffer, info))
    gst_cl_origin_set (buffer, info, &origin);

  OriginMeta *meta = find_meta (buffer, info);

  if (!meta->cut_boxes)
    meta->cut_boxes = g_array_new (FALSE, FALSE, sizeof (GstClCutBox));
  g_array_append_val (meta->cut_boxes, box);
}
