/* Carries one frame between host and device, in one direction, by the cheapest
 * means that its memory allows. */

#pragma once

#include "gstclloan.h"
#include "gstclqueue.h"

G_BEGIN_DECLS

typedef struct {
  GstClPicture picture; /* for the kernels */
  GstClBuffer *copy;    /* lent, for a frame that cannot be used in place */

  /*< private >*/
  guint n_spans;
  GstClSpan spans[GST_CL_MAX_PLANES];
  guint span_of_plane[GST_CL_MAX_PLANES];
  GstClLoan *loans[GST_CL_MAX_PLANES]; /* if the frame is used in place */
  gsize copy_offsets[GST_CL_MAX_PLANES];
  GstMemory *staging;
  GstMapInfo staging_map;
} GstClTransfer;

/* is_staged tells that the CPU has copied the frame, which is then free. */
gboolean gst_cl_transfer_upload (GstClTransfer *transfer, GstClQueue *queue,
    GstAllocator *allocator, const GstClHostFrame *frame, gboolean *is_staged,
    GError **error);

/* Sets up the picture that the kernels write, for gst_cl_transfer_download().
 */
gboolean gst_cl_transfer_prepare_download (GstClTransfer *transfer,
    GstClQueue *queue, const GstClHostFrame *frame, GError **error);
gboolean gst_cl_transfer_download (
    GstClTransfer *transfer, GstClQueue *queue, GError **error);

/* These two move a frame to or from a picture that is already on the device. */
gboolean gst_cl_transfer_upload_into (GstClTransfer *transfer,
    GstClQueue *queue, GstAllocator *allocator, const GstClHostFrame *frame,
    const GstClPicture *picture, gboolean *is_staged, GError **error);
gboolean gst_cl_transfer_download_from (GstClQueue *queue,
    const GstClHostFrame *frame, const GstClPicture *picture, GError **error);

/* Lets go of the host frame, once the queue has finished with it. */
void gst_cl_transfer_end (GstClTransfer *transfer);

void gst_cl_transfer_clear (GstClTransfer *transfer);

G_END_DECLS
