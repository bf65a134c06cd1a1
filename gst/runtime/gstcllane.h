/* All that one frame in flight needs on the device: a queue and its buffers.
 * Lanes share nothing, so the driver is free to overlap them. One thread at a
 * time uses a lane. */

#pragma once

#include "gstclmemory.h"
#include "gstclplan.h"

G_BEGIN_DECLS

typedef struct _GstClLane GstClLane;

/* A frame that a lane reads or writes. */
typedef struct {
  GstClMemory *memory;  /* if it is on the lane's device */
  GstClPicture picture; /* its offsets and strides there */
  GstClHostFrame host;  /* if it is not */
} GstClEnd;

typedef struct {
  GstClPlan *plan; /* bound; NULL to move the frame between host and device */
  const GstClEnd *input, *output;
  cl_ulong2 moment;
} GstClOrder;

GstClLane *gst_cl_lane_new (
    GstClDevice *device, GstAllocator *allocator, GError **error);
void gst_cl_lane_free (GstClLane *lane);

/* Enqueues upload, kernels and download. On failure nothing is left running.
 * staged tells that the CPU copied the input, which is then free. */
gboolean gst_cl_lane_submit (
    GstClLane *lane, const GstClOrder *order, gboolean *staged, GError **error);

/* Returns TRUE as soon as the device has read the input, or FALSE at once if
 * that takes until gst_cl_lane_finish(). */
gboolean gst_cl_lane_wait_for_upload (GstClLane *lane, gboolean hurry);

/* Waits for the frame. Failed or not, both frames are free afterwards. */
gboolean gst_cl_lane_finish (GstClLane *lane, gboolean hurry, GError **error);

G_END_DECLS
