/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclrepacker.h"

#include "video/gstclmetas.h"
#include "video/gstclorigin.h"

struct _GstClRepacker {
  GstVideoInfo info, stand_in; /* as the caps have them */
  GstAllocator *allocator;

  /* These are made for whole buffers, which a crop meta may select from. */
  GMutex lock;
  GstVideoInfo buffer_info, buffer_stand_in;
  GstBufferPool *pool;
  GstVideoConverter *converter;
};

/* Keeps all that the caps say but format and size. */
static GstVideoInfo
change_info (
    const GstVideoInfo *info, GstVideoFormat format, gint width, gint height)
{
  GstVideoInfo result = *info, laid_out;

  gst_video_info_set_interlaced_format (
      &laid_out, format, info->interlace_mode, width, height);
  result.finfo = laid_out.finfo;
  result.width = width;
  result.height = height;
  result.size = laid_out.size;
  memcpy (result.offset, laid_out.offset, sizeof (result.offset));
  memcpy (result.stride, laid_out.stride, sizeof (result.stride));
  return result;
}

GstClRepacker *
gst_cl_repacker_new (
    const GstVideoInfo *info, GstVideoFormat stand_in, GstAllocator *allocator)
{
  GstClRepacker *self = g_new0 (GstClRepacker, 1);

  self->info = *info;
  self->stand_in = change_info (info, stand_in, info->width, info->height);
  self->allocator = gst_object_ref (allocator);
  g_mutex_init (&self->lock);
  return self;
}

static void
release (GstClRepacker *self)
{
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
  g_clear_pointer (&self->converter, gst_video_converter_free);
}

void
gst_cl_repacker_free (GstClRepacker *repacker)
{
  release (repacker);
  gst_object_unref (repacker->allocator);
  g_mutex_clear (&repacker->lock);
  g_free (repacker);
}

const GstVideoInfo *
gst_cl_port_get_device_info (const GstClPort *port)
{
  return port->repacker ? &port->repacker->stand_in : &port->info;
}

static void
prepare (GstClRepacker *self, gint width, gint height, gboolean is_input)
{
  if (self->pool && self->buffer_info.width == width &&
      self->buffer_info.height == height)
    return;

  GstVideoInfo *own = &self->buffer_info, *stand_in = &self->buffer_stand_in;

  release (self);
  *own = change_info (&self->info, self->info.finfo->format, width, height);
  *stand_in = change_info (own, self->stand_in.finfo->format, width, height);
  self->converter = gst_video_converter_new (is_input ? own : stand_in,
      is_input ? stand_in : own,
      gst_structure_new ("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
          GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE,
          GST_VIDEO_CONVERTER_OPT_MATRIX_MODE, GST_TYPE_VIDEO_MATRIX_MODE,
          GST_VIDEO_MATRIX_MODE_NONE, NULL));

  self->pool = gst_video_buffer_pool_new ();

  GstStructure *config = gst_buffer_pool_get_config (self->pool);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (stand_in);

  gst_buffer_pool_config_set_params (config, caps, stand_in->size, 0, 0);
  gst_buffer_pool_config_set_allocator (config, self->allocator, NULL);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_set_config (self->pool, config);
  gst_buffer_pool_set_active (self->pool, TRUE);
}

/* With the buffer's flags, which tell of its fields. */
static GstBuffer *
acquire_stand_in (GstClRepacker *self, GstBuffer *buffer, GError **error)
{
  GstBuffer *stand_in = NULL;

  if (gst_buffer_pool_acquire_buffer (self->pool, &stand_in, NULL) ==
      GST_FLOW_OK)
    gst_buffer_copy_into (stand_in, buffer, GST_BUFFER_COPY_FLAGS, 0, 0);
  else
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Could not allocate %" G_GSIZE_FORMAT " bytes to stage a frame",
        self->buffer_stand_in.size);
  return stand_in;
}

/* Without a converter, it copies. */
static gboolean
convert (GstVideoConverter *converter, GstBuffer *source,
    const GstVideoInfo *source_info, GstBuffer *target,
    const GstVideoInfo *target_info, GError **error)
{
  GstVideoFrame from, to;

  if (!gst_cl_map_video (&from, source_info, source, GST_MAP_READ, error))
    return FALSE;

  gboolean ok =
      gst_cl_map_video (&to, target_info, target, GST_MAP_WRITE, error);

  if (ok && converter)
    gst_video_converter_frame (converter, &from, &to);
  else if (ok)
    gst_video_frame_copy (&to, &from);
  if (ok)
    gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
  return ok;
}

gboolean
gst_cl_repacker_unpack (GstClFrame *input, GError **error)
{
  GstClRepacker *repacker = input->port->repacker;

  if (!repacker)
    return TRUE;

  const GstVideoCropMeta *crop =
      gst_cl_get_outer_crop (input->buffer, &repacker->info);
  GstVideoRectangle area =
      gst_cl_get_buffer_area (input->buffer, &repacker->info);

  prepare (repacker, area.w, area.h, TRUE);

  g_autoptr (GstBuffer) stand_in =
      acquire_stand_in (repacker, input->buffer, error);

  if (!stand_in ||
      !convert (repacker->converter, input->buffer, &repacker->buffer_info,
          stand_in, &repacker->buffer_stand_in, error))
    return FALSE;
  if (crop) {
    GstVideoCropMeta *copy = gst_buffer_add_video_crop_meta (stand_in);

    *copy = (GstVideoCropMeta){ copy->meta, crop->x, crop->y, crop->width,
      crop->height };
  }
  gst_buffer_replace (&input->buffer, stand_in);
  return TRUE;
}

gboolean
gst_cl_repacker_divert (GstClFrame *output, GError **error)
{
  GstClRepacker *repacker = output->port->repacker;

  if (!repacker)
    return TRUE;
  prepare (repacker, repacker->info.width, repacker->info.height, FALSE);
  output->diverted = output->buffer;
  output->buffer = acquire_stand_in (repacker, output->diverted, error);
  return output->buffer != NULL;
}

gboolean
gst_cl_repacker_pack (GstClFrame *output, GError **error)
{
  GstClRepacker *self = output->port->repacker;

  if (!self)
    return TRUE;

  g_autoptr (GstBuffer) stand_in = gst_cl_frame_steal_buffer (output);
  /* Several devices finish their frames at once. */
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  output->buffer = g_steal_pointer (&output->diverted);
  return convert (self->converter, stand_in, &self->stand_in, output->buffer,
      &self->info, error);
}

GstBuffer *
gst_cl_repacker_ensure_default_layout (
    GstClRepacker *repacker, GstBuffer *buffer, GError **error)
{
  const GstVideoInfo *info = &repacker->info;

  if (gst_cl_has_default_layout (info, buffer))
    return buffer;

  g_autoptr (GstBuffer) source = buffer;
  g_autoptr (GstBuffer) target = gst_buffer_new_and_alloc (info->size);

  if (!convert (NULL, source, info, target, info, error))
    return NULL;
  gst_cl_metas_copy (target, info, source, info, NULL);
  return g_steal_pointer (&target);
}
