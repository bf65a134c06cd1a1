/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory on a device: that of memory:CLMemory caps. It remembers the commands
 * that must end before its next use, so that queues wait for each other while
 * the host goes on. Mapping it downloads a copy, and what the CPU writes there
 * is uploaded when a queue next reads it.
 *
 * Where the device's transfer is by mapping, the buffer itself is mapped.
 * Frames in system memory then live here too. */

#pragma once

#include "gstclcommands.h"

#define GST_TYPE_CL_MEMORY_ALLOCATOR (gst_cl_memory_allocator_get_type ())
G_DECLARE_FINAL_TYPE (GstClMemoryAllocator, gst_cl_memory_allocator, GST,
    CL_MEMORY_ALLOCATOR, GstAllocator)

GstAllocator *gst_cl_memory_allocator_new (GstClDevice *device);

/* Whether the memory is on this device, and free for it to use: a
 * decoder keeps its reference frames mapped for writing. */
gboolean gst_cl_memory_is_usable (GstMemory *memory, const GstClDevice *device);

/* Makes the queue's later commands wait until they may read the memory, or
 * overwrite all of it. A reader must keep its buffer until they have run.
 * Returns NULL on failure. */
cl_mem gst_cl_memory_begin (GstMemory *memory, GstClCommands *commands,
    gboolean is_written, GError **error);

/* The queue's latest command, which must be flushed, finishes the writing. */
void gst_cl_memory_end_write (GstMemory *memory, const GstClCommands *commands);

/* Once that command has run. It saves the next user from asking the driver. */
void gst_cl_memory_forget_write (
    GstMemory *memory, const GstClCommands *commands);
