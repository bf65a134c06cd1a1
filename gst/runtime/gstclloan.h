/* Lends host memory to a device that can use it in place.
 *
 * OpenCL leaves overlapping CL_MEM_USE_HOST_PTR buffers undefined, and after a
 * tee two elements read the same frame. So loans are tracked for the whole
 * process: readers of the same bytes share one, and other overlaps are
 * declined. */

#pragma once

#include "gstclhostframe.h"

G_BEGIN_DECLS

typedef struct {
  cl_mem buffer;
  GstClSpan span; /* of the buffer; a reader's may start before the request */

  /*< private >*/
  const GstClDevice *device;
  gboolean is_written;
  guint users;
} GstClLoan;

/* Returns NULL if the memory cannot be used in place. */
GstClLoan *gst_cl_loan_acquire (
    const GstClDevice *device, GstClSpan span, gboolean is_written);

/* The device must have finished with the buffer. */
void gst_cl_loan_release (GstClLoan *loan);

G_END_DECLS
