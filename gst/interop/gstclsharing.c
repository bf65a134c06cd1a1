/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsharing.h"

#include "engine/gstclexternal.h"

extern const GstClSharingMethod gst_cl_cuda_import_method,
    gst_cl_cuda_copy_method, gst_cl_gl_buffer_method;

static const GstClSharingMethod *const methods[] = {
#ifdef HAVE_CUDA
  &gst_cl_cuda_import_method,
  &gst_cl_cuda_copy_method,
#endif
#ifdef HAVE_GL
  &gst_cl_gl_buffer_method,
#endif
  NULL,
};

static void
drop_pool (GstClSharing *self)
{
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
}

static void
turn_to (GstClSharing *self, guint method)
{
  drop_pool (self);
  self->method = method;
  self->is_logged = FALSE;
}

void
gst_cl_sharing_reset (GstClSharing *sharing, const gchar *feature)
{
  sharing->feature = feature;
  turn_to (sharing, 0);
}

static gboolean
try_method (GstClSharing *self, GstClFrame *frame, GstClDevice *device)
{
  const GstClSharingMethod *method = methods[self->method];
  g_autoptr (GError) error = NULL;

  if (!g_str_equal (method->feature, self->feature))
    return FALSE;

  if (gst_cl_external_can_import (device, &error))
    frame->shared = method->share (self, frame, device, &error);
  if (frame->shared)
    frame->deliver = method->deliver;
  else
    GST_CAT_INFO_OBJECT (self->category, self->element,
        "frames cannot be %s: %s", method->description, error->message);
  return frame->shared != NULL;
}

void
gst_cl_sharing_apply (
    GstClSharing *sharing, GstClFrame *frame, GstClDevice *device)
{
  if (!sharing->feature)
    return;
  while (methods[sharing->method] && !try_method (sharing, frame, device))
    turn_to (sharing, sharing->method + 1);

  if (!sharing->is_logged)
    GST_CAT_INFO_OBJECT (sharing->category, sharing->element,
        "frames in %s are %s", sharing->feature,
        frame->shared ? methods[sharing->method]->description
                      : "mapped and copied");
  sharing->is_logged = TRUE;
}

GstBuffer *
gst_cl_sharing_acquire (GstClSharing *sharing, const GstClFrame *frame,
    gpointer context, GstBufferPool *(*new_pool) (gpointer, GstCaps *),
    GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (frame->buffer);
  GstBuffer *buffer = NULL;
  GstVideoInfo info;

  if (!meta || !gst_cl_video_meta_describes (meta, frame->info))
    return gst_cl_sharing_refuse ("no video meta describes them", error);
  gst_video_info_set_interlaced_format (&info, meta->format,
      frame->info->interlace_mode, meta->width, meta->height);

  if (!sharing->pool || context != sharing->pool_context ||
      !gst_video_info_is_equal (&info, &sharing->pool_info)) {
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);

    drop_pool (sharing);
    sharing->pool = new_pool (context, caps);
    sharing->pool_context = context;
    sharing->pool_info = info;
  }
  if (sharing->pool && gst_buffer_pool_set_active (sharing->pool, TRUE))
    gst_buffer_pool_acquire_buffer (sharing->pool, &buffer, NULL);
  return buffer ? buffer
                : gst_cl_sharing_refuse ("no memory can be allocated", error);
}

gpointer
gst_cl_sharing_refuse (const gchar *cause, GError **error)
{
  g_set_error_literal (
      error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, cause);
  return NULL;
}
