/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltransfer.h"

#include "opencl/gstclallocator.h"

static void
set_plane (GstClTransfer *self, const GstClHostFrame *frame, guint plane,
    cl_mem buffer, gsize offset)
{
  self->planes.buffers[plane] = buffer;
  self->planes.offsets[plane] = (cl_long) offset;
  self->planes.strides[plane] = frame->planes[plane].stride;
}

static void
find_spans (GstClTransfer *self, const GstClHostFrame *frame, gsize slack)
{
  self->planes = (GstClPlanes){ 0 };
  self->n_spans = gst_cl_host_frame_get_spans (
      frame, slack, self->spans, self->span_of_plane);
}

static void
release_wrapped (GstClTransfer *self)
{
  for (guint i = 0; i < GST_CL_MAX_PLANES; i++)
    g_clear_pointer (&self->wrapped[i], gst_cl_wrapped_buffer_release);
}

static gboolean
use_in_place (GstClTransfer *self, const GstClDevice *device,
    const GstClHostFrame *frame, gboolean is_written)
{
  if (device->transfer != GST_CL_TRANSFER_SHARE)
    return FALSE;

  /* Wrapped buffers for reading grow to the alignment, and must not then
   * overlap. */
  find_spans (self, frame, is_written ? 0 : device->host_alignment - 1);
  for (guint i = 0; i < self->n_spans; i++) {
    self->wrapped[i] =
        gst_cl_wrapped_buffer_acquire (device, self->spans[i], is_written);
    if (!self->wrapped[i]) {
      release_wrapped (self);
      return FALSE;
    }
  }
  for (guint plane = 0; plane < frame->layout.n_planes; plane++) {
    const GstClWrappedBuffer *wrapped =
        self->wrapped[self->span_of_plane[plane]];

    set_plane (self, frame, plane, wrapped->buffer,
        frame->planes[plane].data - wrapped->span.data);
  }
  return TRUE;
}

/* The copy keeps the host's strides, so each span moves in one command. */
static gboolean
use_copy (GstClTransfer *self, GstClCommands *commands,
    const GstClHostFrame *frame, GError **error)
{
  gsize size = 0;

  find_spans (self, frame, 0);
  for (guint i = 0; i < self->n_spans; i++) {
    self->copy_offsets[i] = size;
    size += GST_ROUND_UP_128 (self->spans[i].size);
  }
  if (!gst_cl_commands_reserve (commands, self->copy, size, error))
    return FALSE;

  for (guint plane = 0; plane < frame->layout.n_planes; plane++) {
    guint i = self->span_of_plane[plane];

    set_plane (self, frame, plane, self->copy->handle,
        self->copy_offsets[i] +
            (frame->planes[plane].data - self->spans[i].data));
  }
  return TRUE;
}

static gboolean
is_pinned (const GstClDevice *device, const GstClHostFrame *frame)
{
  for (guint plane = 0; plane < frame->layout.n_planes; plane++) {
    GstClSpan span = gst_cl_host_frame_get_plane_span (frame, plane);

    if (!gst_cl_is_pinned (device, span.data, span.size))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_spans (GstClTransfer *self, GstClCommands *commands,
    const GstClHostFrame *frame, GError **error)
{
  if (!use_copy (self, commands, frame, error))
    return FALSE;

  for (guint i = 0; i < self->n_spans; i++) {
    cl_event event;
    cl_int status = clEnqueueWriteBuffer (commands->handle, self->copy->handle,
        CL_FALSE, self->copy_offsets[i], self->spans[i].size,
        self->spans[i].data, 0, NULL, &event);

    if (!gst_cl_commands_record (
            commands, status, &event, "upload a frame", error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
reserve_staging (GstClTransfer *self, gsize size, GError **error)
{
  self->is_staged = TRUE;
  if (!self->staging || self->staging->size < size) {
    g_clear_pointer (&self->staging, gst_memory_unref);
    self->staging = gst_allocator_alloc (self->allocator, size, NULL);
  }
  if (!self->staging)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Could not allocate %" G_GSIZE_FORMAT " bytes to stage a frame", size);
  return self->staging != NULL;
}

/* Lays a frame out in the staging memory, and copies one in or out if there is
 * one. Unless that is a device's memory, the layout outlasts the map. */
static gboolean
access_staging (GstClTransfer *self, const GstClLayout *layout,
    const GstClHostFrame *source, const GstClHostFrame *target,
    GstClHostFrame *staged, GError **error)
{
  GstMapInfo map;

  if (!reserve_staging (self, layout->size, error))
    return FALSE;
  if (!gst_memory_map (
          self->staging, &map, source ? GST_MAP_WRITE : GST_MAP_READ)) {
    gst_cl_check (CL_MAP_FAILURE, "map a frame", error);
    return FALSE;
  }
  gst_cl_host_frame_init (staged, layout, map.data);
  if (source || target)
    gst_cl_host_frame_copy (target ? target : staged, source ? source : staged);
  gst_memory_unmap (self->staging, &map);
  return TRUE;
}

/* For a device that works on its own buffers in place. */
static gboolean
use_staging (GstClTransfer *self, GstClCommands *commands,
    const GstClLayout *layout, gboolean is_written, GError **error)
{
  self->n_spans = 0;
  gst_cl_planes_set_layout (&self->planes, layout);
  return gst_cl_planes_set_buffer (&self->planes,
      gst_cl_memory_begin (self->staging, commands, is_written, error));
}

gboolean
gst_cl_transfer_upload (GstClTransfer *transfer, GstClCommands *commands,
    const GstClHostFrame *frame, GError **error)
{
  GstClHostFrame staged;

  if (gst_cl_host_frame_is_aligned (frame)) {
    if (use_in_place (transfer, commands->device, frame, FALSE))
      return TRUE;
    if (is_pinned (commands->device, frame))
      return write_spans (transfer, commands, frame, error);
  }

  /* Drivers copy unpinned memory themselves, but on one thread. */
  if (!access_staging (transfer, &frame->layout, frame, NULL, &staged, error))
    return FALSE;
  if (commands->device->transfer == GST_CL_TRANSFER_MAP)
    return use_staging (transfer, commands, &frame->layout, FALSE, error);
  return use_in_place (transfer, commands->device, &staged, FALSE) ||
      write_spans (transfer, commands, &staged, error);
}

gboolean
gst_cl_transfer_prepare_download (GstClTransfer *transfer,
    GstClCommands *commands, const GstClHostFrame *frame, GError **error)
{
  const GstClLayout *layout = &frame->layout;
  GstClHostFrame staged;

  if (gst_cl_host_frame_is_aligned (frame)) {
    if (use_in_place (transfer, commands->device, frame, TRUE))
      return TRUE;
    if (commands->device->transfer == GST_CL_TRANSFER_COPY)
      return use_copy (transfer, commands, frame, error);
  }

  /* A driver that cannot use memory in place may not read into it either. */
  transfer->destination = frame;
  if (commands->device->transfer == GST_CL_TRANSFER_MAP)
    return reserve_staging (transfer, layout->size, error) &&
        use_staging (transfer, commands, layout, TRUE, error);
  return access_staging (transfer, layout, NULL, NULL, &staged, error) &&
      (use_in_place (transfer, commands->device, &staged, TRUE) ||
          use_copy (transfer, commands, &staged, error));
}

/* A wrapped buffer is read onto itself. That copies nothing, and guarantees
 * that the host sees what the kernels wrote. */
gboolean
gst_cl_transfer_download (
    GstClTransfer *transfer, GstClCommands *commands, GError **error)
{
  for (guint i = 0; i < transfer->n_spans; i++) {
    const GstClWrappedBuffer *wrapped = transfer->wrapped[i];
    cl_event event;
    cl_int status = clEnqueueReadBuffer (commands->handle,
        wrapped ? wrapped->buffer : transfer->copy->handle, CL_FALSE,
        wrapped ? 0 : transfer->copy_offsets[i], transfer->spans[i].size,
        transfer->spans[i].data, 0, NULL, &event);

    if (!gst_cl_commands_record (
            commands, status, &event, "download a frame", error))
      return FALSE;
  }
  return TRUE;
}

static cl_int
enqueue_plane (cl_command_queue queue, const GstClHostFrame *frame, guint i,
    const GstClPlanes *planes, gboolean is_upload, cl_event *event)
{
  const GstClHostPlane *plane = &frame->planes[i];
  gsize size = gst_cl_host_frame_get_plane_span (frame, i).size;
  const gsize origin[3] = { planes->offsets[i] }, zero[3] = { 0 };
  const gsize region[3] = { frame->layout.row_bytes[i], frame->layout.rows[i],
    1 };
  gint stride = planes->strides[i];
  cl_mem buffer = planes->buffers[i];

  if (plane->stride == stride && is_upload)
    return clEnqueueWriteBuffer (
        queue, buffer, CL_FALSE, origin[0], size, plane->data, 0, NULL, event);
  if (plane->stride == stride)
    return clEnqueueReadBuffer (
        queue, buffer, CL_FALSE, origin[0], size, plane->data, 0, NULL, event);
  if (is_upload)
    return clEnqueueWriteBufferRect (queue, buffer, CL_FALSE, origin, zero,
        region, stride, 0, plane->stride, 0, plane->data, 0, NULL, event);
  return clEnqueueReadBufferRect (queue, buffer, CL_FALSE, origin, zero, region,
      stride, 0, plane->stride, 0, plane->data, 0, NULL, event);
}

static gboolean
move_planes (GstClCommands *commands, const GstClHostFrame *frame,
    const GstClPlanes *planes, gboolean is_upload, GError **error)
{
  for (guint i = 0; i < frame->layout.n_planes; i++) {
    cl_event event;
    cl_int status =
        enqueue_plane (commands->handle, frame, i, planes, is_upload, &event);

    if (!gst_cl_commands_record (commands, status, &event,
            is_upload ? "upload a frame" : "download a frame", error))
      return FALSE;
  }
  return TRUE;
}

/* OpenCL's pitches have no sign. */
static gboolean
is_top_down (const GstClHostFrame *frame)
{
  for (guint i = 0; i < frame->layout.n_planes; i++) {
    if (frame->planes[i].stride < 0)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_transfer_wrap_words (GstClTransfer *transfer, const GstClDevice *device,
    const GstClHostFrame *frame)
{
  if (!gst_cl_host_frame_is_aligned (frame) ||
      !use_in_place (transfer, device, frame, FALSE))
    return FALSE;
  if (transfer->n_spans == 1 && transfer->wrapped[0]->span.size % 4 == 0)
    return TRUE;
  release_wrapped (transfer);
  return FALSE;
}

gboolean
gst_cl_transfer_upload_into (GstClTransfer *transfer, GstClCommands *commands,
    const GstClHostFrame *frame, const GstClPlanes *planes, GError **error)
{
  GstClHostFrame staged;

  if (is_top_down (frame) && gst_cl_host_frame_is_aligned (frame) &&
      (commands->device->transfer == GST_CL_TRANSFER_SHARE ||
          is_pinned (commands->device, frame)))
    return move_planes (commands, frame, planes, TRUE, error);
  return access_staging (
             transfer, &frame->layout, frame, NULL, &staged, error) &&
      move_planes (commands, &staged, planes, TRUE, error);
}

gboolean
gst_cl_transfer_download_from (GstClTransfer *transfer, GstClCommands *commands,
    const GstClHostFrame *frame, const GstClPlanes *planes, GError **error)
{
  GstClHostFrame staged;

  /* A driver may refuse to read into memory that is mapped from a device. */
  if (is_top_down (frame) && move_planes (commands, frame, planes, FALSE, NULL))
    return TRUE;
  transfer->destination = frame;
  return access_staging (
             transfer, &frame->layout, NULL, NULL, &staged, error) &&
      move_planes (commands, &staged, planes, FALSE, error);
}

gboolean
gst_cl_transfer_copy (GstClCommands *commands, const GstClLayout *layout,
    const GstClPlanes *source, const GstClPlanes *target, GError **error)
{
  for (guint i = 0; i < layout->n_planes; i++) {
    const gsize from[3] = { source->offsets[i] };
    const gsize to[3] = { target->offsets[i] };
    const gsize region[3] = { layout->row_bytes[i], layout->rows[i], 1 };
    cl_event event;
    cl_int status = clEnqueueCopyBufferRect (commands->handle,
        source->buffers[i], target->buffers[i], from, to, region,
        source->strides[i], 0, target->strides[i], 0, 0, NULL, &event);

    if (!gst_cl_commands_record (
            commands, status, &event, "copy a frame", error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_transfer_deliver (GstClTransfer *transfer, GError **error)
{
  const GstClHostFrame *frame = transfer->destination;
  GstClHostFrame staged;

  return !frame ||
      access_staging (transfer, &frame->layout, NULL, frame, &staged, error);
}

void
gst_cl_transfer_end (GstClTransfer *transfer)
{
  release_wrapped (transfer);
  transfer->destination = NULL;
  transfer->is_staged = FALSE;
}

void
gst_cl_transfer_clear (GstClTransfer *transfer)
{
  g_clear_pointer (&transfer->staging, gst_memory_unref);
}
