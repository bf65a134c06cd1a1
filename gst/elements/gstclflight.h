/* The frames between a filter's sink pad and its source pad.
 *
 * The streaming thread starts a frame on a lane and returns. A collector thread
 * waits for each frame in turn and lets go of its input; the source pad's task
 * pushes the result. They are two so that a camera gets its buffers back while
 * a push blocks. */

#pragma once

#include "gstclframe.h"
#include "gstclprogress.h"
#include "runtime/gstcllane.h"

G_BEGIN_DECLS

typedef struct _GstClFlight GstClFlight;

GstClFlight *gst_cl_flight_new (
    GstBaseTransform *filter, GstClProgress *progress);
void gst_cl_flight_free (GstClFlight *flight);

/* Starts or stops the threads, along with the source pad. */
gboolean gst_cl_flight_set_active (GstClFlight *flight, gboolean active);

/* From any thread: drops frames, and interrupts the streaming thread's waits.
 */
void gst_cl_flight_start_flush (GstClFlight *flight);

gboolean gst_cl_flight_is_flushing (GstClFlight *flight);

/* From any thread: downstream may take frames again. */
void gst_cl_flight_forget_result (GstClFlight *flight);

/* The rest is for the streaming thread. */

void gst_cl_flight_stop_flush (GstClFlight *flight);

/* Waits until the push of the last frame has returned. Returns FALSE if a flush
 * interrupts. */
gboolean gst_cl_flight_drain (GstClFlight *flight);

/* Waits until one more frame may start; not OK after a flush or a failure. */
GstFlowReturn gst_cl_flight_wait_for_room (GstClFlight *flight, guint depth);

typedef struct {
  GstClDevice *device;
  GstAllocator *allocator;
  const GstVideoInfo *info;
  GstClPlan *plan;
  guint depth;
} GstClWork;

/* Takes both buffers. Returns the result of the latest push. */
GstFlowReturn gst_cl_flight_filter (GstClFlight *flight, const GstClWork *work,
    GstBuffer *input, GstBuffer *output);

/* Pushes a buffer as it is, after the frames before it. */
GstFlowReturn gst_cl_flight_bypass (GstClFlight *flight, GstBuffer *buffer);

/* Lets the frames in flight out, then posts the error, unless one has been
 * posted since the last flush. */
GstFlowReturn gst_cl_flight_fail (GstClFlight *flight, const GError *error);

/* The result of the latest push, if upstream has not been given it. */
GstFlowReturn gst_cl_flight_take_unreported_result (GstClFlight *flight);

/* Frees the device memory that no frame is using. */
void gst_cl_flight_free_idle_lanes (GstClFlight *flight);

G_END_DECLS
