#include "gstcltransfer.h"

#include "gstclallocator.h"

static void
set_plane (GstClTransfer *self, const GstClHostFrame *frame, guint plane,
    cl_mem buffer, gsize offset)
{
  self->picture.buffers[plane] = buffer;
  self->picture.offsets[plane] = (cl_long) offset;
  self->picture.strides[plane] = frame->planes[plane].stride;
}

static void
find_spans (GstClTransfer *self, const GstClHostFrame *frame, gsize slack)
{
  self->picture = (GstClPicture){ 0 };
  self->n_spans = gst_cl_host_frame_get_spans (
      frame, slack, self->spans, self->span_of_plane);
}

static gboolean
use_in_place (GstClTransfer *self, const GstClDevice *device,
    const GstClHostFrame *frame, gboolean is_written)
{
  if (!device->shares_host_memory)
    return FALSE;

  /* Loans for reading grow to the alignment, and must not then overlap. */
  find_spans (self, frame, is_written ? 0 : device->host_alignment - 1);
  for (guint i = 0; i < self->n_spans; i++) {
    self->loans[i] = gst_cl_loan_acquire (device, self->spans[i], is_written);
    if (!self->loans[i]) {
      gst_cl_transfer_end (self);
      return FALSE;
    }
  }
  for (guint plane = 0; plane < frame->layout.n_planes; plane++) {
    const GstClLoan *loan = self->loans[self->span_of_plane[plane]];

    set_plane (self, frame, plane, loan->buffer,
        frame->planes[plane].data - loan->span.data);
  }
  return TRUE;
}

/* The copy keeps the host's strides, so each span moves in one command. */
static gboolean
use_copy (GstClTransfer *self, GstClQueue *queue, const GstClHostFrame *frame,
    GError **error)
{
  gsize size = 0;

  find_spans (self, frame, 0);
  for (guint i = 0; i < self->n_spans; i++) {
    self->copy_offsets[i] = size;
    size += GST_ROUND_UP_128 (self->spans[i].size);
  }
  if (!gst_cl_queue_reserve (queue, self->copy, size, error))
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
write_spans (GstClTransfer *self, GstClQueue *queue,
    const GstClHostFrame *frame, GError **error)
{
  if (!use_copy (self, queue, frame, error))
    return FALSE;

  for (guint i = 0; i < self->n_spans; i++) {
    cl_event event;
    cl_int status = clEnqueueWriteBuffer (queue->handle, self->copy->handle,
        CL_FALSE, self->copy_offsets[i], self->spans[i].size,
        self->spans[i].data, 0, NULL, &event);

    if (!gst_cl_queue_record (queue, status, &event, "upload a frame", error))
      return FALSE;
  }
  return TRUE;
}

static void
free_staging (GstClTransfer *self)
{
  if (self->staging)
    gst_memory_unmap (self->staging, &self->staging_map);
  g_clear_pointer (&self->staging, gst_memory_unref);
}

static gboolean
stage (GstClTransfer *self, GstAllocator *allocator,
    const GstClHostFrame *frame, GstClHostFrame *staged, GError **error)
{
  gsize size = frame->layout.size;

  if (!self->staging || self->staging_map.size < size) {
    free_staging (self);
    self->staging = gst_allocator_alloc (allocator, size, NULL);
    if (!self->staging)
      return gst_cl_check (CL_OUT_OF_HOST_MEMORY, "upload a frame", error);
    gst_memory_map (self->staging, &self->staging_map, GST_MAP_READWRITE);
  }
  gst_cl_host_frame_init (staged, &frame->layout, self->staging_map.data);
  gst_cl_host_frame_copy (staged, frame);
  return TRUE;
}

gboolean
gst_cl_transfer_upload (GstClTransfer *transfer, GstClQueue *queue,
    GstAllocator *allocator, const GstClHostFrame *frame, gboolean *is_staged,
    GError **error)
{
  GstClHostFrame staged;

  *is_staged = FALSE;
  if (gst_cl_host_frame_is_aligned (frame)) {
    if (use_in_place (transfer, queue->device, frame, FALSE))
      return TRUE;
    if (is_pinned (queue->device, frame))
      return write_spans (transfer, queue, frame, error);
  }

  /* Drivers copy unpinned memory themselves, but on one thread. */
  *is_staged = TRUE;
  if (!stage (transfer, allocator, frame, &staged, error))
    return FALSE;
  return use_in_place (transfer, queue->device, &staged, FALSE) ||
      write_spans (transfer, queue, &staged, error);
}

gboolean
gst_cl_transfer_prepare_download (GstClTransfer *transfer, GstClQueue *queue,
    const GstClHostFrame *frame, GError **error)
{
  if (!gst_cl_host_frame_is_aligned (frame)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Downstream's buffers put 16-bit samples on odd addresses");
    return FALSE;
  }
  return use_in_place (transfer, queue->device, frame, TRUE) ||
      use_copy (transfer, queue, frame, error);
}

/* Only a map guarantees that the host sees what kernels wrote to a loan. */
static gboolean
sync_loan (GstClQueue *queue, const GstClLoan *loan, GError **error)
{
  cl_event event;
  cl_int status;
  gpointer data = clEnqueueMapBuffer (queue->handle, loan->buffer, CL_FALSE,
      CL_MAP_READ, 0, loan->span.size, 0, NULL, &event, &status);

  if (!gst_cl_queue_record (queue, status, &event, "download a frame", error))
    return FALSE;
  status = clEnqueueUnmapMemObject (
      queue->handle, loan->buffer, data, 0, NULL, &event);
  return gst_cl_queue_record (queue, status, &event, "download a frame", error);
}

static gboolean
read_span (GstClTransfer *self, GstClQueue *queue, guint i, GError **error)
{
  cl_event event;
  cl_int status = clEnqueueReadBuffer (queue->handle, self->copy->handle,
      CL_FALSE, self->copy_offsets[i], self->spans[i].size, self->spans[i].data,
      0, NULL, &event);

  return gst_cl_queue_record (queue, status, &event, "download a frame", error);
}

gboolean
gst_cl_transfer_download (
    GstClTransfer *transfer, GstClQueue *queue, GError **error)
{
  for (guint i = 0; i < transfer->n_spans; i++) {
    if (transfer->loans[i] ? !sync_loan (queue, transfer->loans[i], error)
                           : !read_span (transfer, queue, i, error))
      return FALSE;
  }
  return TRUE;
}

static cl_int
enqueue_plane (cl_command_queue queue, const GstClHostFrame *frame, guint i,
    const GstClPicture *picture, gboolean is_upload, cl_event *event)
{
  const GstClHostPlane *plane = &frame->planes[i];
  gsize size = gst_cl_host_frame_get_plane_span (frame, i).size;
  const gsize origin[3] = { picture->offsets[i] }, zero[3] = { 0 };
  const gsize region[3] = { frame->layout.row_bytes[i], frame->layout.rows[i],
    1 };
  gint stride = picture->strides[i];
  cl_mem buffer = picture->buffers[i];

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
move_plane (GstClQueue *queue, const GstClHostFrame *frame, guint i,
    const GstClPicture *picture, gboolean is_upload, GError **error)
{
  cl_event event;
  cl_int status =
      enqueue_plane (queue->handle, frame, i, picture, is_upload, &event);

  return gst_cl_queue_record (queue, status, &event,
      is_upload ? "upload a frame" : "download a frame", error);
}

gboolean
gst_cl_transfer_upload_into (GstClTransfer *transfer, GstClQueue *queue,
    GstAllocator *allocator, const GstClHostFrame *frame,
    const GstClPicture *picture, gboolean *is_staged, GError **error)
{
  gboolean is_direct =
      queue->device->shares_host_memory || is_pinned (queue->device, frame);
  GstClHostFrame staged = { 0 };

  for (guint i = 0; i < frame->layout.n_planes; i++)
    is_direct &= frame->planes[i].stride > 0;
  *is_staged = !is_direct;

  gboolean ok = is_direct || stage (transfer, allocator, frame, &staged, error);

  for (guint i = 0; ok && i < frame->layout.n_planes; i++)
    ok = move_plane (
        queue, is_direct ? frame : &staged, i, picture, TRUE, error);
  return ok;
}

/* OpenCL's pitches have no sign. */
static gboolean
read_bottom_up (GstClQueue *queue, const GstClHostFrame *frame, guint i,
    const GstClPicture *picture, GError **error)
{
  const GstClHostPlane *plane = &frame->planes[i];

  for (gssize y = 0; y < (gssize) frame->layout.rows[i]; y++) {
    cl_event event;
    cl_int status = clEnqueueReadBuffer (queue->handle, picture->buffers[i],
        CL_FALSE, picture->offsets[i] + y * picture->strides[i],
        frame->layout.row_bytes[i], plane->data + y * plane->stride, 0, NULL,
        &event);

    if (!gst_cl_queue_record (queue, status, &event, "download a frame", error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_transfer_download_from (GstClQueue *queue, const GstClHostFrame *frame,
    const GstClPicture *picture, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < frame->layout.n_planes; i++)
    ok = frame->planes[i].stride < 0
        ? read_bottom_up (queue, frame, i, picture, error)
        : move_plane (queue, frame, i, picture, FALSE, error);
  return ok;
}

void
gst_cl_transfer_end (GstClTransfer *transfer)
{
  for (guint i = 0; i < GST_CL_MAX_PLANES; i++)
    g_clear_pointer (&transfer->loans[i], gst_cl_loan_release);
}

void
gst_cl_transfer_clear (GstClTransfer *transfer)
{
  free_staging (transfer);
}
