/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclallocator.h"

#include <string.h>

#include "gstclcommands.h"

#define PAGE_MASK ((gsize) 4095)

/* Pinning is slow, so freed blocks are kept for the next pool, up to these
 * limits. */
#define MAX_SPARE_BYTES ((gsize) 256 * 1024 * 1024)
#define MAX_SPARE_BLOCKS 32

typedef struct {
  GstClAllocator *allocator; /* a reference only while the block is in use */
  cl_mem pinned;             /* NULL for plain memory */
  guint8 *data;
  gsize size;
} Block;

struct _GstClAllocator {
  GstAllocator parent;

  GstClDevice *device;
  cl_command_queue queue; /* NULL if nothing is pinned */

  /* Pinned blocks that are not in use, the newest first. Under the object
   * lock. */
  GQueue spare;
  gsize spare_bytes;
};

G_DEFINE_TYPE (GstClAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR)

static GList *pinned_blocks;
static GMutex pinned_blocks_lock;

static gboolean
pin (Block *block)
{
  GstClAllocator *self = block->allocator;

  block->pinned = clCreateBuffer (self->device->context,
      CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, block->size, NULL, NULL);
  if (block->pinned)
    block->data = clEnqueueMapBuffer (self->queue, block->pinned, CL_TRUE,
        CL_MAP_READ | CL_MAP_WRITE, 0, block->size, 0, NULL, NULL, NULL);
  if (!block->data) {
    GST_WARNING_OBJECT (self,
        "could not pin %" G_GSIZE_FORMAT " bytes; "
        "frames in this memory will be slower",
        block->size);
    g_clear_pointer (&block->pinned, clReleaseMemObject);
    return FALSE;
  }

  memset (block->data, 0, block->size);
  g_mutex_lock (&pinned_blocks_lock);
  pinned_blocks = g_list_prepend (pinned_blocks, block);
  g_mutex_unlock (&pinned_blocks_lock);
  return TRUE;
}

static Block *
create_block (GstClAllocator *self, gsize size)
{
  Block *block = g_new (Block, 1);

  *block = (Block){ .allocator = self, .size = size };
  /* Zeroed, so that the padding of rows is the same on every run. */
  if (!self->queue || !pin (block))
    block->data = g_try_malloc0 (size);
  if (!block->data)
    g_clear_pointer (&block, g_free);
  return block;
}

static void
destroy_block (gpointer data)
{
  Block *block = data;

  if (block->pinned) {
    g_mutex_lock (&pinned_blocks_lock);
    pinned_blocks = g_list_remove (pinned_blocks, block);
    g_mutex_unlock (&pinned_blocks_lock);
    clEnqueueUnmapMemObject (
        block->allocator->queue, block->pinned, block->data, 0, NULL, NULL);
    clFinish (block->allocator->queue);
    clReleaseMemObject (block->pinned);
  } else {
    g_free (block->data);
  }
  g_free (block);
}

static Block *
take_spare (GstClAllocator *self, gsize size)
{
  Block *block = NULL;

  GST_OBJECT_LOCK (self);
  for (GList *link = self->spare.head; link; link = link->next) {
    if (((Block *) link->data)->size == size) {
      block = link->data;
      self->spare_bytes -= size;
      g_queue_delete_link (&self->spare, link);
      break;
    }
  }
  GST_OBJECT_UNLOCK (self);
  return block;
}

static void
release_block (gpointer data)
{
  Block *block = data;
  GstClAllocator *self = block->allocator;
  GList *unwanted = NULL;

  GST_OBJECT_LOCK (self);
  if (block->pinned) {
    g_queue_push_head (&self->spare, block);
    self->spare_bytes += block->size;
  } else {
    unwanted = g_list_prepend (unwanted, block);
  }
  while (self->spare_bytes > MAX_SPARE_BYTES ||
      self->spare.length > MAX_SPARE_BLOCKS) {
    Block *oldest = g_queue_pop_tail (&self->spare);

    self->spare_bytes -= oldest->size;
    unwanted = g_list_prepend (unwanted, oldest);
  }
  GST_OBJECT_UNLOCK (self);

  g_list_free_full (unwanted, destroy_block);
  gst_object_unref (self);
}

/* The result is ordinary wrapped memory, so that every element can map, split
 * and copy it. */
static GstMemory *
gst_cl_allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  GstClAllocator *self = GST_CL_ALLOCATOR (allocator);
  gsize mask = params->align | PAGE_MASK;
  gsize used = params->prefix + size + params->padding;
  gsize block_size = ((used + mask) & ~mask) + mask + 1;
  Block *block = take_spare (self, block_size);

  if (!block)
    block = create_block (self, block_size);
  if (!block)
    return NULL;

  guint8 *data = block->data + (-(guintptr) block->data & mask);

  memset (data, 0, params->prefix);
  memset (data + params->prefix + size, 0, params->padding);
  gst_object_ref (self);
  return gst_memory_new_wrapped (
      params->flags, data, used, params->prefix, size, block, release_block);
}

static void
gst_cl_allocator_finalize (GObject *object)
{
  GstClAllocator *self = GST_CL_ALLOCATOR (object);

  g_queue_clear_full (&self->spare, destroy_block);
  g_clear_pointer (&self->queue, clReleaseCommandQueue);
  gst_object_unref (self->device);

  G_OBJECT_CLASS (gst_cl_allocator_parent_class)->finalize (object);
}

static void
gst_cl_allocator_class_init (GstClAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = gst_cl_allocator_alloc;
}

static void
gst_cl_allocator_init (GstClAllocator *self)
{
  GST_ALLOCATOR (self)->mem_type = GST_ALLOCATOR_SYSMEM;
}

GstAllocator *
gst_cl_allocator_new (GstClDevice *device)
{
  GstClAllocator *self = g_object_new (GST_TYPE_CL_ALLOCATOR, NULL);

  self->device = gst_object_ref (device);
  if (device->transfer == GST_CL_TRANSFER_COPY)
    self->queue = gst_cl_create_queue (device, NULL);
  return gst_object_ref_sink (self);
}

gboolean
gst_cl_is_pinned (const GstClDevice *device, const guint8 *data, gsize size)
{
  GST_CL_LOCK_FOR_SCOPE (&pinned_blocks_lock);

  for (GList *link = pinned_blocks; link; link = link->next) {
    const Block *block = link->data;

    if (block->allocator->device == device && data >= block->data &&
        data + size <= block->data + block->size)
      return TRUE;
  }
  return FALSE;
}
