/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GstMemory of memory:CLMemory caps, which lies on a device. It remembers
 * the commands that must end before its next use, so that queues wait for each
 * other while the host goes on. Mapping the memory downloads a copy, and what
 * the CPU writes there is uploaded when a queue next reads the memory.
 *
 * On an integrated GPU (GST_CL_TRANSFER_MAP) the OpenCL buffer itself is
 * mapped, with no copy. So frames with system memory caps use this memory there
 * too. */

#pragma once

#include "gstclcommands.h"

#define GST_TYPE_CL_MEMORY_ALLOCATOR (gst_cl_memory_allocator_get_type ())
G_DECLARE_FINAL_TYPE (GstClMemoryAllocator, gst_cl_memory_allocator, GST,
    CL_MEMORY_ALLOCATOR, GstAllocator)

GstAllocator *gst_cl_memory_allocator_new (GstClDevice *device);

/* Whether the memory is on this device and is not mapped for writing. A
 * decoder keeps its reference frames mapped like that. */
gboolean gst_cl_memory_is_usable (GstMemory *memory, const GstClDevice *device);

/* Makes later commands wait until they may read the memory or, with is_written,
 * overwrite all of it. A reader must keep the GstBuffer until its commands have
 * run. Returns NULL on failure. */
cl_mem gst_cl_memory_begin (GstMemory *memory, GstClCommands *commands,
    gboolean is_written, GError **error);

/* Records that the last of the commands finishes writing the memory, so that
 * the next user waits for it. The queue must have been flushed. */
void gst_cl_memory_end_write (GstMemory *memory, const GstClCommands *commands);

/* Call this once the command that gst_cl_memory_end_write() recorded has run.
 * It saves the next user from asking the driver. */
void gst_cl_memory_forget_write (
    GstMemory *memory, const GstClCommands *commands);

/* The writer may offer its queue to the memory's readers, until it withdraws
 * that with NULL. A reader gets a reference to the queue, or NULL. */
void gst_cl_memory_offer_queue (GstMemory *memory, cl_command_queue queue);
cl_command_queue gst_cl_memory_borrow_queue (GstMemory *memory);
