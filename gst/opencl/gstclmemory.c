/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmemory.h"

#include "gstclallocator.h"

struct _GstClMemoryAllocator {
  GstAllocator parent;

  GstClDevice *device;
  GstAllocator *for_copies;
  cl_command_queue queue; /* only for GST_CL_TRANSFER_MAP */
};

typedef enum {
  ON_DEVICE,
  ON_BOTH,
  ON_HOST,
} Location;

typedef struct {
  GstMemory parent;

  GMutex lock;
  cl_mem buffer;            /* NULL until it is used */
  GPtrArray *pending;       /* of cl_event: what its next use must wait for */
  cl_command_queue offered; /* or NULL; whoever offers it keeps it alive */
  GstMemory *copy;          /* NULL until it is mapped */
  GstMapInfo copy_map;
  Location location; /* of the latest contents */

  /* For GST_CL_TRANSFER_MAP, which maps the buffer itself and has no copy. */
  guint8 *mapping;
  guint n_maps;
  gboolean is_mapped_for_writing;
  cl_int unmap_status;

  /* From gst_cl_memory_new_wrapped(). */
  GDestroyNotify notify;
  gpointer user_data;
} GstClMemory;

G_DEFINE_TYPE (
    GstClMemoryAllocator, gst_cl_memory_allocator, GST_TYPE_ALLOCATOR)

static GstClMemoryAllocator *
get_allocator (const GstClMemory *self)
{
  return GST_CL_MEMORY_ALLOCATOR (self->parent.allocator);
}

static void
forget_complete (GstClMemory *self)
{
  for (guint i = self->pending->len; i-- > 0;) {
    if (gst_cl_event_is_complete (self->pending->pdata[i]))
      g_ptr_array_remove_index_fast (self->pending, i);
  }
}

static gboolean
wait_for_pending (GstClMemory *self, GstClCommands *commands, GError **error)
{
  if (!gst_cl_check (self->unmap_status, "unmap a frame", error))
    return FALSE;
  if (!self->buffer) {
    GstClBuffer fresh = {
      .flags = get_allocator (self)->queue ? CL_MEM_ALLOC_HOST_PTR : 0
    };
    gboolean ok =
        gst_cl_commands_reserve (commands, &fresh, self->parent.maxsize, error);

    self->buffer = fresh.handle;
    return ok;
  }
  forget_complete (self);
  for (guint i = 0; i < self->pending->len; i++) {
    if (!gst_cl_commands_wait_for_event (
            commands, self->pending->pdata[i], error))
      return FALSE;
  }
  return TRUE;
}

/* Uploads or downloads the host's copy, so that both sides have the latest
 * contents, and waits for that on a new queue. If the memory has no copy, this
 * only creates the OpenCL buffer. */
static gboolean
synchronize (GstClMemory *self, GError **error)
{
  gsize size = self->parent.maxsize;
  guint8 *data = self->copy_map.data;
  GstClCommands commands;
  cl_event event;

  gst_cl_commands_init (&commands, get_allocator (self)->device);
  commands.handle = gst_cl_create_queue (commands.device, error);

  gboolean ok = commands.handle && wait_for_pending (self, &commands, error);

  if (ok && self->copy) {
    cl_int status = self->location == ON_HOST
        ? clEnqueueWriteBuffer (commands.handle, self->buffer, CL_FALSE, 0,
              size, data, 0, NULL, &event)
        : clEnqueueReadBuffer (commands.handle, self->buffer, CL_FALSE, 0, size,
              data, 0, NULL, &event);

    ok = gst_cl_commands_record (
        &commands, status, &event, "move a frame", error);
  }
  ok = ok && gst_cl_commands_wait (&commands, TRUE, error);
  if (ok)
    self->location = self->copy ? ON_BOTH : ON_DEVICE;
  else if (commands.handle)
    clFinish (commands.handle);
  g_clear_pointer (&commands.handle, clReleaseCommandQueue);
  gst_cl_commands_clear (&commands);
  return ok;
}

cl_mem
gst_cl_memory_begin (GstMemory *memory, GstClCommands *commands,
    gboolean is_written, GError **error)
{
  GstClMemory *self = (GstClMemory *) memory;
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  if (is_written)
    self->location = ON_DEVICE;
  if (self->location == ON_HOST && !synchronize (self, error))
    return NULL;
  return wait_for_pending (self, commands, error) ? self->buffer : NULL;
}

void
gst_cl_memory_end_write (GstMemory *memory, const GstClCommands *commands)
{
  GstClMemory *self = (GstClMemory *) memory;
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  cl_event last = gst_cl_commands_get_last (commands);

  clRetainEvent (last);
  g_ptr_array_set_size (self->pending, 0);
  g_ptr_array_add (self->pending, last);
}

void
gst_cl_memory_forget_write (GstMemory *memory, const GstClCommands *commands)
{
  GstClMemory *self = (GstClMemory *) memory;
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  g_ptr_array_remove_fast (self->pending, gst_cl_commands_get_last (commands));
}

void
gst_cl_memory_offer_queue (GstMemory *memory, cl_command_queue queue)
{
  GstClMemory *self = (GstClMemory *) memory;
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  self->offered = queue;
}

cl_command_queue
gst_cl_memory_borrow_queue (GstMemory *memory)
{
  GstClMemory *self = (GstClMemory *) memory;
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  if (self->offered)
    clRetainCommandQueue (self->offered);
  return self->offered;
}

gboolean
gst_cl_memory_is_usable (GstMemory *memory, const GstClDevice *device)
{
  GstClMemory *self = (GstClMemory *) memory;

  if (!gst_is_cl_memory (memory) || get_allocator (self)->device != device)
    return FALSE;

  GST_CL_LOCK_FOR_SCOPE (&self->lock);
  return !self->is_mapped_for_writing;
}

static guint8 *
map_copy (GstClMemory *self, GstMapFlags flags, GError **error)
{
  if (!self->copy &&
      (self->copy = gst_allocator_alloc (
           get_allocator (self)->for_copies, self->parent.maxsize, NULL)))
    gst_memory_map (self->copy, &self->copy_map, GST_MAP_READWRITE);
  if (!self->copy ||
      (self->location == ON_DEVICE && !synchronize (self, error)))
    return NULL;
  if (flags & GST_MAP_WRITE)
    self->location = ON_HOST;
  return self->copy_map.data;
}

/* OpenCL allows one map for writing, so nested maps reuse the first. GStreamer
 * lets them ask for no more access than the first did. */
static guint8 *
map_buffer (GstClMemory *self, GstMapFlags flags, GError **error)
{
  gboolean is_written = (flags & GST_MAP_WRITE) != 0;
  cl_int status = CL_SUCCESS;
  GstClCommands commands;

  if (self->n_maps > 0) {
    self->n_maps++;
    return self->mapping;
  }

  gst_cl_commands_init (&commands, get_allocator (self)->device);
  commands.handle = get_allocator (self)->queue;
  if (wait_for_pending (self, &commands, error))
    self->mapping = clEnqueueMapBuffer (commands.handle, self->buffer, CL_TRUE,
        CL_MAP_READ | (is_written ? CL_MAP_WRITE : 0), 0, self->parent.maxsize,
        0, NULL, NULL, &status);
  gst_cl_commands_clear (&commands);
  gst_cl_check (status, "map a frame", error);
  self->n_maps = self->mapping != NULL;
  self->is_mapped_for_writing = self->mapping && is_written;
  return self->mapping;
}

/* Returns the cl_mem less the memory's offset, because gst_memory_map() adds
 * that offset to any result. */
static guint8 *
map_handle (GstClMemory *self, GstMapFlags flags, GError **error)
{
  if (self->is_mapped_for_writing) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_BUSY,
        "The CPU still has the memory mapped for writing");
    return NULL;
  }
  if ((!self->buffer || self->location == ON_HOST) &&
      !synchronize (self, error))
    return NULL;
  if (flags & GST_MAP_WRITE)
    self->location = ON_DEVICE;
  return (guint8 *) self->buffer - self->parent.offset;
}

static gpointer
map_memory (GstMemory *memory, GstMapInfo *info, gsize maxsize)
{
  GstClMemory *self = (GstClMemory *) memory;
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&self->lock);
  guint8 *data = info->flags & GST_MAP_CL
      ? map_handle (self, info->flags, &error)
      : get_allocator (self)->queue ? map_buffer (self, info->flags, &error)
                                    : map_copy (self, info->flags, &error);
  g_mutex_unlock (&self->lock);
  if (error)
    GST_ERROR ("%s", error->message);
  if (gst_cl_is_device_fault (error))
    gst_cl_device_retire (get_allocator (self)->device);
  return data;
}

/* An unmap cannot fail, so its failure is kept for whoever uses the memory
 * next. */
static void
unmap_memory (GstMemory *memory, GstMapInfo *info)
{
  GstClMemory *self = (GstClMemory *) memory;
  cl_command_queue queue = get_allocator (self)->queue;

  g_mutex_lock (&self->lock);
  if (queue && !(info->flags & GST_MAP_CL) && --self->n_maps == 0) {
    cl_int status = clEnqueueUnmapMemObject (
        queue, self->buffer, g_steal_pointer (&self->mapping), 0, NULL, NULL);
    cl_int finished = clFinish (queue);

    self->unmap_status = status ? status : finished;
    self->is_mapped_for_writing = FALSE;
  }
  g_mutex_unlock (&self->lock);
}

/* This also serves gst_memory_share(), because a part of a frame is of use only
 * to the CPU. */
static GstMemory *
copy_memory (GstMemory *memory, gssize offset, gssize size)
{
  GstMapInfo info = { .flags = GST_MAP_READ };
  const guint8 *whole = map_memory (memory, &info, memory->maxsize);

  if (!whole)
    return NULL;
  if (size == -1)
    size = MAX ((gssize) memory->size - offset, 0);

  gpointer data = g_memdup2 (whole + memory->offset + offset, size);

  unmap_memory (memory, &info);
  return gst_memory_new_wrapped (0, data, size, 0, size, data, g_free);
}

static GstMemory *
gst_cl_memory_allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  GstClMemory *self = g_new0 (GstClMemory, 1);

  gst_memory_init (&self->parent, params->flags, allocator, NULL,
      params->prefix + size + params->padding, 0, params->prefix, size);
  g_mutex_init (&self->lock);
  self->pending = gst_cl_event_array_new ();
  return &self->parent;
}

static void
gst_cl_memory_allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  GstClMemory *self = (GstClMemory *) memory;

  if (self->copy) {
    gst_memory_unmap (self->copy, &self->copy_map);
    gst_memory_unref (self->copy);
  }
  /* The owner of a wrapped buffer may write to it as soon as notify is
   * called. */
  if (self->notify && self->pending->len > 0)
    clWaitForEvents (self->pending->len, (cl_event *) self->pending->pdata);
  g_ptr_array_unref (self->pending);
  g_clear_pointer (&self->buffer, clReleaseMemObject);
  if (self->notify)
    self->notify (self->user_data);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
gst_cl_memory_allocator_finalize (GObject *object)
{
  GstClMemoryAllocator *self = GST_CL_MEMORY_ALLOCATOR (object);

  g_clear_pointer (&self->queue, clReleaseCommandQueue);
  gst_object_unref (self->for_copies);
  gst_object_unref (self->device);

  G_OBJECT_CLASS (gst_cl_memory_allocator_parent_class)->finalize (object);
}

static void
gst_cl_memory_allocator_class_init (GstClMemoryAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_memory_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = gst_cl_memory_allocator_alloc;
  GST_ALLOCATOR_CLASS (klass)->free = gst_cl_memory_allocator_free;
}

static void
gst_cl_memory_allocator_init (GstClMemoryAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = "CLMemory";
  allocator->mem_map_full = map_memory;
  allocator->mem_unmap_full = unmap_memory;
  allocator->mem_copy = allocator->mem_share = copy_memory;
}

GstAllocator *
gst_cl_memory_allocator_new (GstClDevice *device)
{
  GstClMemoryAllocator *self =
      g_object_new (GST_TYPE_CL_MEMORY_ALLOCATOR, NULL);

  self->device = gst_object_ref (device);
  self->for_copies = gst_cl_allocator_new (device);
  if (device->transfer == GST_CL_TRANSFER_MAP)
    self->queue = gst_cl_create_queue (device, NULL);
  return gst_object_ref_sink (self);
}

/* The public interface */

gboolean
gst_is_cl_memory (GstMemory *memory)
{
  return memory && GST_IS_CL_MEMORY_ALLOCATOR (memory->allocator);
}

GstClDevice *
gst_cl_memory_get_device (GstMemory *memory)
{
  g_return_val_if_fail (gst_is_cl_memory (memory), NULL);
  return get_allocator ((GstClMemory *) memory)->device;
}

gboolean
gst_cl_memory_acquire (
    GstMemory *memory, cl_command_queue queue, GError **error)
{
  GstClCommands commands;

  g_return_val_if_fail (gst_is_cl_memory (memory), FALSE);
  gst_cl_commands_init (&commands, gst_cl_memory_get_device (memory));
  commands.handle = queue;

  gboolean ok = gst_cl_memory_begin (memory, &commands, FALSE, error) != NULL;

  gst_cl_commands_clear (&commands);
  return ok;
}

gboolean
gst_cl_memory_release (
    GstMemory *memory, cl_command_queue queue, GError **error)
{
  GstClMemory *self = (GstClMemory *) memory;
  cl_event marker;

  g_return_val_if_fail (gst_is_cl_memory (memory), FALSE);
  if (!gst_cl_check (clEnqueueMarkerWithWaitList (queue, 0, NULL, &marker),
          "mark the end of some work", error))
    return FALSE;

  cl_int status = clFlush (queue);
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  forget_complete (self);
  g_ptr_array_add (self->pending, marker);
  return gst_cl_check (status, "start some work", error);
}

GstMemory *
gst_cl_memory_new_wrapped (GstClDevice *device, cl_mem buffer,
    gpointer user_data, GDestroyNotify notify, GError **error)
{
  cl_context context = NULL;
  gsize size = 0;

  g_return_val_if_fail (GST_IS_CL_DEVICE (device), NULL);
  clGetMemObjectInfo (
      buffer, CL_MEM_CONTEXT, sizeof (cl_context), &context, NULL);
  clGetMemObjectInfo (buffer, CL_MEM_SIZE, sizeof (size), &size, NULL);
  if (context != device->context) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "The cl_mem is not of the plugin's context on %s", device->name);
    return NULL;
  }

  /* An allocator has queues, which are too slow to make for each frame. */
  g_autoptr (GstAllocator) allocator =
      g_weak_ref_get (&device->wrapping_allocator);

  if (!allocator) {
    allocator = gst_cl_memory_allocator_new (device);
    g_weak_ref_set (&device->wrapping_allocator, allocator);
  }

  GstClMemory *self =
      (GstClMemory *) gst_allocator_alloc (allocator, size, NULL);

  clRetainMemObject (buffer);
  self->buffer = buffer;
  self->notify = notify;
  self->user_data = user_data;
  return &self->parent;
}
