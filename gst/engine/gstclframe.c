/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclframe.h"

#include "video/gstclmetas.h"
#include "video/gstclorigin.h"

static gboolean
refuse (GstBuffer *buffer, const GstVideoInfo *info, const gchar *cause,
    GError **error)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "A buffer of %" G_GSIZE_FORMAT " bytes does not hold the %dx%d %s frame "
      "(%" G_GSIZE_FORMAT " bytes) that its caps announce: %s",
      gst_buffer_get_size (buffer), info->width, info->height,
      GST_VIDEO_INFO_NAME (info), info->size, cause);
  return FALSE;
}

static gboolean
is_v210 (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_v210;
}

/* Whether the crop starts between pixels that share a unit, as YUY2's do. */
static gboolean
splits_unit (const GstVideoInfo *info, const GstVideoCropMeta *crop)
{
  return crop && crop->x % (is_v210 (info) ? GST_CL_V210_PIXELS : 2) != 0 &&
      info->finfo->n_planes == 1 && info->finfo->w_sub[1] > 0;
}

/* Chroma starts at the block that the first pixel is in. */
static gssize
get_crop_offset (const GstVideoInfo *info, const GstVideoCropMeta *crop,
    guint plane, gint stride)
{
  const GstVideoFormatInfo *finfo = info->finfo;
  gint components[GST_VIDEO_MAX_COMPONENTS];

  if (!crop)
    return 0;
  gst_video_format_info_component (finfo, plane, components);

  gint c = components[0];
  gssize x = (crop->x - splits_unit (info, crop)) >> finfo->w_sub[c];
  gssize y = crop->y >> (finfo->h_sub[c] + gst_cl_is_one_field (info));

  if (is_v210 (info))
    return y * stride + x / GST_CL_V210_PIXELS * GST_CL_V210_BYTES;
  return y * stride + x * finfo->pixel_stride[c];
}

static gboolean
find_planes (GstClFrame *self, GError **error)
{
  const GstVideoInfo *info = self->info;
  const GstVideoFrame *video = &self->video;
  const GstVideoCropMeta *crop = gst_cl_get_outer_crop (self->buffer, info);
  GstClHostFrame *host = &self->host;

  if (splits_unit (info, crop) && is_v210 (info))
    return refuse (self->buffer, info,
        "its crop meta starts inside a group of 6 pixels", error);
  if (splits_unit (info, crop)) {
    host->n_shifted_luma = info->width;
    host->first_luma_byte = info->finfo->poffset[0];
  }
  for (guint i = 0; i < host->layout.n_planes; i++) {
    /* A video meta with its own map function need not fill this in. */
    const GstMapInfo *map = &video->map[video->meta ? i : 0];
    guint8 *data = video->data[i];

    host->planes[i] = (GstClHostPlane){
      .data = data + get_crop_offset (info, crop, i, video->info.stride[i]),
      .stride = video->info.stride[i],
      .block = map->data ? map->data : data,
    };

    GstClSpan span = gst_cl_host_frame_get_plane_span (host, i);

    /* The last luma sample is then in the next unit. */
    if (host->n_shifted_luma > 0 && info->width % 2 == 0)
      span.size += host->first_luma_byte + host->layout.word_size;
    if ((gsize) ABS (host->planes[i].stride) < host->layout.row_bytes[i])
      return refuse (
          self->buffer, info, "a stride is shorter than a row", error);
    if (map->data &&
        (span.data < map->data ||
            span.data + span.size > map->data + map->size))
      return refuse (self->buffer, info, "a plane runs past its memory", error);
  }
  return TRUE;
}

gboolean
gst_cl_video_meta_describes (const GstVideoMeta *meta, const GstVideoInfo *info)
{
  return meta->format == GST_VIDEO_INFO_FORMAT (info) &&
      meta->n_planes == GST_VIDEO_INFO_N_PLANES (info) &&
      meta->width >= (guint) info->width &&
      meta->height >= (guint) info->height;
}

gboolean
gst_cl_map_video (GstVideoFrame *video, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (!meta && gst_buffer_get_size (buffer) < info->size)
    return refuse (buffer, info, "it is too small", error);
  if (meta && !gst_cl_video_meta_describes (meta, info))
    return refuse (buffer, info, "its video meta describes another", error);
  if (gst_video_frame_map (
          video, info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return TRUE;
  if (gst_buffer_n_memory (buffer) == 1 &&
      gst_is_cl_memory (gst_buffer_peek_memory (buffer, 0)))
    return gst_cl_check (CL_MAP_FAILURE, "map a frame", error);
  return refuse (buffer, info, "a plane is missing or cannot be mapped", error);
}

static gboolean
map_frame (GstClFrame *self, GstMapFlags flags, GError **error)
{
  self->is_mapped =
      gst_cl_map_video (&self->video, self->info, self->buffer, flags, error);
  return self->is_mapped && find_planes (self, error);
}

gboolean
gst_cl_has_default_layout (const GstVideoInfo *info, GstBuffer *buffer)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  for (guint i = 0; meta && i < meta->n_planes; i++) {
    if (meta->offset[i] != info->offset[i] ||
        meta->stride[i] != info->stride[i])
      return FALSE;
  }
  return TRUE;
}

/* Returns FALSE for any frame that kernels cannot use as it lies. Mapping then
 * stages it, or says what is wrong with it. */
static gboolean
find_on_device (GstClFrame *self, const GstClDevice *device)
{
  GstBuffer *buffer = self->shared ? self->shared : self->buffer;

  if (!device || gst_buffer_n_memory (buffer) != 1)
    return FALSE;

  const GstVideoInfo *info = self->info;
  const GstClLayout *layout = &self->host.layout;
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  if (!gst_cl_memory_is_usable (memory, device))
    return FALSE;

  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_cl_get_outer_crop (self->buffer, info);

  if ((meta && !gst_cl_video_meta_describes (meta, info)) ||
      splits_unit (info, crop))
    return FALSE;

  for (guint i = 0; i < layout->n_planes; i++) {
    gint stride = meta ? meta->stride[i] : info->stride[i];
    guint64 start = (meta ? meta->offset[i] : info->offset[i]) +
        get_crop_offset (info, crop, i, stride);
    guint64 size =
        (guint64) stride * (layout->rows[i] - 1) + layout->row_bytes[i];

    if (stride < (gint) layout->row_bytes[i] || start > memory->size ||
        size > memory->size - start ||
        ((memory->offset + start) | stride) % layout->word_size != 0)
      return FALSE;
    self->resource.planes.offsets[i] = (cl_long) (memory->offset + start);
    self->resource.planes.strides[i] = stride;
  }
  self->memory = memory;
  return TRUE;
}

void
gst_cl_frame_init (
    GstClFrame *frame, const GstVideoInfo *info, GstClLayout layout)
{
  memset (frame, 0, G_STRUCT_OFFSET (GstClFrame, transfer));
  frame->info = info;
  frame->host.layout = layout;
  frame->resource.size = frame->host.layout.size;
}

gboolean
gst_cl_frame_open (GstClFrame *frame, GstMapFlags flags,
    const GstClDevice *device, GError **error)
{
  if (find_on_device (frame, device))
    return TRUE;
  gst_clear_buffer (&frame->shared);
  return map_frame (frame, flags, error);
}

gboolean
gst_cl_frame_deliver (GstClFrame *frame, GError **error)
{
  g_auto (GstClFrame) source = { 0 };

  if (!frame->shared || !frame->deliver ||
      frame->deliver (frame->buffer, frame->shared))
    return TRUE;

  gst_cl_frame_init (&source, frame->info, frame->host.layout);
  source.buffer = g_steal_pointer (&frame->shared);
  if (!map_frame (&source, GST_MAP_READ, error) ||
      !map_frame (frame, GST_MAP_WRITE, error))
    return FALSE;
  gst_cl_host_frame_copy (&frame->host, &source.host);
  return TRUE;
}

GstBuffer *
gst_cl_frame_steal_buffer (GstClFrame *frame)
{
  if (frame->is_mapped)
    gst_video_frame_unmap (&frame->video);
  frame->is_mapped = FALSE;
  gst_clear_buffer (&frame->shared);
  return g_steal_pointer (&frame->buffer);
}

void
gst_cl_frame_clear (GstClFrame *frame)
{
  GstBuffer *buffer = gst_cl_frame_steal_buffer (frame);

  gst_clear_buffer (&buffer);
  gst_clear_buffer (&frame->diverted);
  g_clear_pointer (&frame->picture, gst_cl_picture_unref);
}

gboolean
gst_cl_frame_has_two_fields (const GstClFrame *frame)
{
  GstVideoInterlaceMode mode = frame->info->interlace_mode;

  return mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (
              frame->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

gboolean
gst_cl_frame_is_bottom_field (const GstClFrame *frame)
{
  return gst_cl_is_one_field (frame->info) &&
      GST_VIDEO_BUFFER_IS_BOTTOM_FIELD (frame->buffer);
}

GstBuffer *
gst_cl_frame_ensure_default_layout (
    const GstVideoInfo *info, GstBuffer *buffer, GError **error)
{
  g_auto (GstClFrame) source = { 0 };
  g_auto (GstClFrame) target = { 0 };

  if (gst_cl_has_default_layout (info, buffer) &&
      !gst_cl_get_outer_crop (buffer, info))
    return buffer;

  gst_cl_frame_init (&source, info, gst_cl_get_layout (info));
  gst_cl_frame_init (&target, info, source.host.layout);
  source.buffer = buffer;
  target.buffer = gst_buffer_new_and_alloc (info->size);
  if (!map_frame (&source, GST_MAP_READ, error) ||
      !map_frame (&target, GST_MAP_WRITE, error))
    return NULL;
  gst_cl_host_frame_copy (&target.host, &source.host);
  gst_cl_metas_copy (target.buffer, info, buffer, info, NULL);
  return gst_cl_frame_steal_buffer (&target);
}
