/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries one frame between host and device, in one direction, by the cheapest
 * means that its memory allows. */

#pragma once

#include "gstclresource.h"
#include "gstclwrappedbuffer.h"
#include "opencl/gstclmemory.h"

typedef struct {
  GstClPlanes planes;      /* for the kernels */
  GstClBuffer *copy;       /* lent, for a frame that cannot be used in place */
  GstAllocator *allocator; /* lent, for staging */
  gboolean is_staged;      /* the CPU copies the frame */

  /*< private >*/
  guint n_spans;
  GstClSpan spans[GST_CL_MAX_PLANES];
  guint span_of_plane[GST_CL_MAX_PLANES];
  GstClWrappedBuffer *wrapped[GST_CL_MAX_PLANES]; /* for use in place */
  gsize copy_offsets[GST_CL_MAX_PLANES];
  GstMemory *staging;
  const GstClHostFrame *destination; /* of a staged download */
} GstClTransfer;

/* Sets the planes that the kernels read. If the transfer is then staged, the
 * caller may release the frame at once. */
gboolean gst_cl_transfer_upload (GstClTransfer *transfer,
    GstClCommands *commands, const GstClHostFrame *frame, GError **error);

/* Sets the planes that the kernels write, for gst_cl_transfer_download().
 */
gboolean gst_cl_transfer_prepare_download (GstClTransfer *transfer,
    GstClCommands *commands, const GstClHostFrame *frame, GError **error);
gboolean gst_cl_transfer_download (
    GstClTransfer *transfer, GstClCommands *commands, GError **error);

/* Returns whether kernels can read the frame where it lies, as one buffer of
 * whole 32-bit words. If so, it needs no upload. */
gboolean gst_cl_transfer_wrap_words (GstClTransfer *transfer,
    const GstClDevice *device, const GstClHostFrame *frame);

/* Uploads a frame into planes that already exist on the device. Not for a
 * device with GST_CL_TRANSFER_MAP. */
gboolean gst_cl_transfer_upload_into (GstClTransfer *transfer,
    GstClCommands *commands, const GstClHostFrame *frame,
    const GstClPlanes *planes, GError **error);
/* The reverse of gst_cl_transfer_upload_into(), for the same devices. */
gboolean gst_cl_transfer_download_from (GstClTransfer *transfer,
    GstClCommands *commands, const GstClHostFrame *frame,
    const GstClPlanes *planes, GError **error);

/* Copies a frame from one place on the device to another. */
gboolean gst_cl_transfer_copy (GstClCommands *commands,
    const GstClLayout *layout, const GstClPlanes *source,
    const GstClPlanes *target, GError **error);

/* Copies a staged download to its frame, once the queue has finished. */
gboolean gst_cl_transfer_deliver (GstClTransfer *transfer, GError **error);

/* Lets go of the host frame, once the queue has finished with it. */
void gst_cl_transfer_end (GstClTransfer *transfer);

void gst_cl_transfer_clear (GstClTransfer *transfer);
