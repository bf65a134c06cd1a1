#include "gstcllane.h"

#include "gstcltransfer.h"

struct _GstClLane {
  GstClQueue queue;
  GstAllocator *allocator;

  GstClTransfer upload, download;
  GstClPicture input, output;
  guint n_upload_events; /* 0 unless an upload is what reads the input */

  GstClPlan *plan; /* whose weights are on the device */
  GstClBuffer weights, work;
  GstClBuffer between[GST_CL_N_PICTURES - GST_CL_PICTURE_BETWEEN_A];
};

GstClLane *
gst_cl_lane_new (GstClDevice *device, GstAllocator *allocator, GError **error)
{
  GstClLane *self = g_new0 (GstClLane, 1);

  self->allocator = gst_object_ref (allocator);
  if (!gst_cl_queue_init (&self->queue, device, error))
    g_clear_pointer (&self, gst_cl_lane_free);
  return self;
}

void
gst_cl_lane_free (GstClLane *lane)
{
  gst_cl_transfer_clear (&lane->upload);
  gst_cl_transfer_clear (&lane->download);
  gst_cl_buffer_clear (&lane->weights);
  gst_cl_buffer_clear (&lane->work);
  for (guint i = 0; i < G_N_ELEMENTS (lane->between); i++)
    gst_cl_buffer_clear (&lane->between[i]);
  g_clear_pointer (&lane->plan, gst_cl_plan_unref);
  gst_cl_queue_clear (&lane->queue);
  gst_object_unref (lane->allocator);
  g_free (lane);
}

static gboolean
load_plan (GstClLane *self, GstClPlan *plan, GError **error)
{
  gsize size = plan->weights->len * sizeof (gfloat);
  cl_event event;

  if (self->plan == plan)
    return TRUE;

  g_clear_pointer (&self->plan, gst_cl_plan_unref);
  self->plan = gst_cl_plan_ref (plan);
  if (!gst_cl_queue_reserve (
          &self->queue, &self->work, plan->work_size, error) ||
      !gst_cl_queue_reserve (&self->queue, &self->weights, size, error))
    return FALSE;
  if (size == 0)
    return TRUE;

  cl_int status =
      clEnqueueWriteBuffer (self->queue.handle, self->weights.handle, CL_FALSE,
          0, size, plan->weights->data, 0, NULL, &event);

  return gst_cl_queue_record (
      &self->queue, status, &event, "upload weights", error);
}

static gboolean
get_picture (
    GstClLane *self, GstClPictureId id, GstClPicture *picture, GError **error)
{
  if (id < GST_CL_PICTURE_BETWEEN_A) {
    *picture = id == GST_CL_PICTURE_INPUT ? self->input : self->output;
    return TRUE;
  }

  GstClBuffer *buffer = &self->between[id - GST_CL_PICTURE_BETWEEN_A];
  const GstClLayout *layout = &self->plan->between;

  if (!gst_cl_queue_reserve (&self->queue, buffer, layout->size, error))
    return FALSE;
  for (guint i = 0; i < GST_CL_MAX_PLANES; i++) {
    picture->buffers[i] = buffer->handle;
    picture->offsets.s[i] = (cl_long) layout->offsets[i];
    picture->strides.s[i] = layout->strides[i];
  }
  return TRUE;
}

static gboolean
run_launches (GstClLane *self, cl_ulong2 moment, GError **error)
{
  const GstClPlan *plan = self->plan;

  for (guint i = 0; i < plan->launches->len; i++) {
    const GstClLaunch *launch = &g_array_index (plan->launches, GstClLaunch, i);
    GstClPicture source = { 0 }, target = { 0 };
    const GstClArguments arguments = { &source, &target, launch->params,
      plan->params_size, moment, self->weights.handle,
      plan->table ? plan->table->buffer : NULL, self->work.handle,
      launch->local_bytes };
    cl_event event;

    if (!get_picture (self, launch->source, &source, error) ||
        !get_picture (self, launch->target, &target, error))
      return FALSE;

    cl_int status = gst_cl_program_launch (
        plan->programs->pdata[launch->program], launch->kernel,
        self->queue.handle, launch->groups, &arguments, &event);

    if (!gst_cl_queue_record (
            &self->queue, status, &event, "run a kernel", error))
      return FALSE;
  }
  return TRUE;
}

static void
end_frame (GstClLane *self, gboolean succeeded)
{
  if (!succeeded) {
    /* Commands may still be using the host's memory. */
    clFinish (self->queue.handle);
    g_clear_pointer (&self->plan, gst_cl_plan_unref);
    gst_cl_device_retire (self->queue.device);
  }
  gst_cl_queue_forget_events (&self->queue);
  gst_cl_transfer_end (&self->upload);
  gst_cl_transfer_end (&self->download);
}

static gboolean
use_memory (
    GstClLane *self, const GstClEnd *end, GstClPicture *picture, GError **error)
{
  cl_mem buffer = gst_cl_memory_begin (
      end->memory, &self->queue, picture == &self->output, error);

  *picture = end->picture;
  for (guint i = 0; i < GST_CL_MAX_PLANES; i++)
    picture->buffers[i] = buffer;
  return buffer != NULL;
}

static gboolean
take_input (GstClLane *self, const GstClOrder *order, GstClReader *reader,
    GError **error)
{
  const GstClHostFrame *host = &order->input->host;

  if (order->input->memory)
    return use_memory (self, order->input, &self->input, error);
  if (!order->plan)
    return gst_cl_transfer_upload_into (&self->upload, &self->queue,
        self->allocator, host, &self->output, reader, error);
  if (!gst_cl_transfer_upload (
          &self->upload, &self->queue, self->allocator, host, reader, error))
    return FALSE;
  self->input = self->upload.picture;
  return TRUE;
}

static gboolean
make_output (GstClLane *self, const GstClOrder *order, GError **error)
{
  const GstClHostFrame *host = &order->output->host;

  if (order->output->memory)
    return !order->plan || run_launches (self, order->moment, error);
  if (!order->plan)
    return gst_cl_transfer_download_from (
        &self->queue, host, &self->input, error);
  if (!gst_cl_transfer_prepare_download (
          &self->download, &self->queue, host, error))
    return FALSE;
  self->output = self->download.picture;
  return run_launches (self, order->moment, error) &&
      gst_cl_transfer_download (&self->download, &self->queue, error);
}

gboolean
gst_cl_lane_submit (
    GstClLane *lane, const GstClOrder *order, gboolean *staged, GError **error)
{
  GstClQueue *queue = &lane->queue;
  GstClMemory *result = order->output->memory;
  GstClReader reader = GST_CL_READER_KERNELS;

  /* From another device's memory, which mapping has downloaded already. */
  if (!order->plan && !order->input->memory && !result) {
    gst_cl_host_frame_copy (&order->output->host, &order->input->host);
    lane->n_upload_events = 0;
    return *staged = TRUE;
  }

  gboolean ok = (!order->plan || load_plan (lane, order->plan, error)) &&
      (!result || use_memory (lane, order->output, &lane->output, error)) &&
      take_input (lane, order, &reader, error);

  *staged = reader == GST_CL_READER_NONE;
  lane->n_upload_events =
      reader == GST_CL_READER_UPLOAD ? queue->events->len : 0;

  ok = ok && make_output (lane, order, error) &&
      gst_cl_check (clFlush (queue->handle), "start a frame", error);
  if (!ok)
    end_frame (lane, FALSE);
  else if (result)
    gst_cl_memory_end_write (result, queue);
  return ok;
}

gboolean
gst_cl_lane_wait_for_upload (GstClLane *lane, gboolean hurry)
{
  return lane->n_upload_events > 0 &&
      gst_cl_queue_wait (&lane->queue, lane->n_upload_events, hurry, NULL);
}

gboolean
gst_cl_lane_finish (GstClLane *lane, gboolean hurry, GError **error)
{
  gboolean ok =
      gst_cl_queue_wait (&lane->queue, lane->queue.events->len, hurry, error);

  end_frame (lane, ok);
  return ok;
}
