/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A job with no dispatches, which copies its input to its output. Each may be
 * on the host, on the device, or shared with another API. */

#pragma once

#include "gstcljob.h"

/* On failure it sets the job's error. */
gboolean gst_cl_move_enqueue (GstClJob *job);
