#include "gstclframe.h"

static gboolean
refuse (const GstVideoInfo *info, GstBuffer *buffer, const gchar *cause,
    GError **error)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "A buffer of %" G_GSIZE_FORMAT " bytes does not hold the %dx%d %s frame "
      "(%" G_GSIZE_FORMAT " bytes) that its caps announce: %s",
      gst_buffer_get_size (buffer), info->width, info->height,
      GST_VIDEO_INFO_NAME (info), info->size, cause);
  return FALSE;
}

/* The crop that selects the caps' picture from a larger one. A crop within the
 * caps' picture is for downstream to apply. */
static const GstVideoCropMeta *
get_outer_crop (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (!meta || !crop || crop->width != (guint) info->width ||
      crop->height != (guint) info->height ||
      crop->x > meta->width - crop->width ||
      crop->y > meta->height - crop->height)
    return NULL;
  return meta->width > crop->width || meta->height > crop->height ? crop : NULL;
}

static gssize
get_crop_offset (
    const GstVideoFrame *video, const GstVideoCropMeta *crop, guint plane)
{
  const GstVideoFormatInfo *finfo = video->info.finfo;
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (finfo, plane, components);

  /* Whole chroma blocks, or packed samples would change their meaning. */
  gint c = components[0];
  gssize x =
      GST_ROUND_DOWN_N (crop->x, 1U << finfo->w_sub[1]) >> finfo->w_sub[c];
  gssize y = crop->y >> finfo->h_sub[c];

  return y * video->info.stride[plane] + x * finfo->pixel_stride[c];
}

static gboolean
find_planes (GstClFrame *self, const GstVideoInfo *info, GError **error)
{
  const GstVideoFrame *video = &self->video;
  const GstVideoCropMeta *crop = get_outer_crop (self->buffer, info);
  GstClHostFrame *host = &self->end.host;

  gst_cl_layout_init (&host->layout, info, gst_cl_sample_size (info->finfo));
  for (guint i = 0; i < host->layout.n_planes; i++) {
    /* A video meta with its own map function need not fill this in. */
    const GstMapInfo *map = &video->map[video->meta ? i : 0];
    guint8 *data = video->data[i];

    host->planes[i] = (GstClHostPlane){
      .data = data + (crop ? get_crop_offset (video, crop, i) : 0),
      .stride = video->info.stride[i],
      .block = map->data ? map->data : data,
    };

    GstClSpan span = gst_cl_host_frame_get_plane_span (host, i);

    if ((gsize) ABS (host->planes[i].stride) < host->layout.row_bytes[i])
      return refuse (
          info, self->buffer, "a stride is shorter than a row", error);
    if (map->data &&
        (span.data < map->data ||
            span.data + span.size > map->data + map->size))
      return refuse (info, self->buffer, "a plane runs past its memory", error);
  }
  return TRUE;
}

static gboolean
map_frame (GstClFrame *frame, const GstVideoInfo *info, GstBuffer *buffer,
    GstMapFlags flags, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  *frame = (GstClFrame){ .buffer = buffer };
  if (!meta && gst_buffer_get_size (buffer) < info->size)
    return refuse (info, buffer, "it is too small", error);
  if (meta &&
      (meta->format != GST_VIDEO_INFO_FORMAT (info) ||
          meta->n_planes != GST_VIDEO_INFO_N_PLANES (info) ||
          meta->width < (guint) info->width ||
          meta->height < (guint) info->height))
    return refuse (info, buffer, "its video meta describes another", error);

  frame->is_mapped = gst_video_frame_map (
      &frame->video, info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF);
  if (!frame->is_mapped && gst_buffer_n_memory (buffer) == 1 &&
      GST_IS_CL_MEMORY_ALLOCATOR (
          gst_buffer_peek_memory (buffer, 0)->allocator))
    return gst_cl_check (
        CL_MAP_FAILURE, "fetch a frame from another device", error);
  if (!frame->is_mapped)
    return refuse (
        info, buffer, "a plane is missing or cannot be mapped", error);
  return find_planes (frame, info, error);
}

static gboolean
has_default_layout (const GstVideoInfo *info, GstBuffer *buffer)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  for (guint i = 0; meta && i < meta->n_planes; i++) {
    if (meta->offset[i] != info->offset[i] ||
        meta->stride[i] != info->stride[i])
      return FALSE;
  }
  return TRUE;
}

static GstClMemory *
find_device_memory (
    const GstVideoInfo *info, GstBuffer *buffer, const GstClDevice *device)
{
  if (!device || gst_buffer_n_memory (buffer) != 1 ||
      !has_default_layout (info, buffer) || get_outer_crop (buffer, info))
    return NULL;

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  return memory->offset == 0 && memory->size >= info->size
      ? gst_cl_memory_cast (memory, device)
      : NULL;
}

gboolean
gst_cl_frame_open (GstClFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags, const GstClDevice *device,
    GError **error)
{
  GstClMemory *memory = find_device_memory (info, buffer, device);

  if (!memory)
    return map_frame (frame, info, buffer, flags, error);

  *frame = (GstClFrame){ .buffer = buffer, .end.memory = memory };
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    frame->end.picture.offsets[i] = (cl_long) info->offset[i];
    frame->end.picture.strides[i] = info->stride[i];
  }
  return TRUE;
}

GstBuffer *
gst_cl_frame_steal_buffer (GstClFrame *frame)
{
  if (frame->is_mapped)
    gst_video_frame_unmap (&frame->video);
  frame->is_mapped = FALSE;
  return g_steal_pointer (&frame->buffer);
}

void
gst_cl_frame_clear (GstClFrame *frame)
{
  GstBuffer *buffer = gst_cl_frame_steal_buffer (frame);

  gst_clear_buffer (&buffer);
}

gboolean
gst_cl_frame_has_two_fields (const GstVideoInfo *info, GstBuffer *buffer)
{
  return info->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

static gboolean
is_about_memory (GType api)
{
  return gst_meta_api_type_has_tag (
             api, g_quark_from_static_string (GST_META_TAG_MEMORY_STR)) ||
      gst_meta_api_type_has_tag (
          api, g_quark_from_static_string (GST_META_TAG_MEMORY_REFERENCE_STR));
}

void
gst_cl_frame_copy_metadata (
    GstBuffer *target, GstBuffer *source, const GstVideoInfo *info)
{
  gconstpointer applied_crop = get_outer_crop (source, info);
  GstMetaTransformCopy whole = { FALSE, 0, (gsize) -1 };
  gpointer state = NULL;
  GstMeta *meta;

  gst_buffer_copy_into (target, source,
      GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, (gsize) -1);
  while ((meta = gst_buffer_iterate_meta (source, &state))) {
    if (meta != applied_crop && meta->info->transform_func &&
        !is_about_memory (meta->info->api))
      meta->info->transform_func (
          target, meta, source, _gst_meta_transform_copy, &whole);
  }
}

GstBuffer *
gst_cl_frame_ensure_default_layout (
    const GstVideoInfo *info, GstBuffer *buffer, GError **error)
{
  g_auto (GstClFrame) source = { 0 };
  g_auto (GstClFrame) target = { 0 };

  if (has_default_layout (info, buffer))
    return buffer;

  if (!map_frame (&source, info, buffer, GST_MAP_READ, error) ||
      !map_frame (&target, info, gst_buffer_new_and_alloc (info->size),
          GST_MAP_WRITE, error))
    return NULL;
  gst_cl_host_frame_copy (&target.end.host, &source.end.host);
  gst_cl_frame_copy_metadata (target.buffer, buffer, info);
  return gst_cl_frame_steal_buffer (&target);
}
