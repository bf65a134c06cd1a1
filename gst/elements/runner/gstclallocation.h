/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Answers and decides ALLOCATION queries, so that frames on both sides of a
 * filter lie in memory that its device reaches at full speed. */

#pragma once

#include "opencl/gstcldevice.h"

/* n_held is how many of the pool's buffers the filter may hold at once. answer
 * is downstream's reply to the filter's own query. */
gboolean gst_cl_allocation_propose (
    GstQuery *query, GstQuery *answer, GstAllocator *allocator, guint n_held);

/* Leaves a configured pool first in the query. */
gboolean gst_cl_allocation_decide (gpointer element, GstDebugCategory *category,
    GstQuery *query, const GstClDevice *device, GstAllocator *allocator,
    guint n_held);

/* Makes a configured pool of foreign memory the query's only one. */
void gst_cl_allocation_set_pool (GstQuery *query, GstBufferPool *pool);
