/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A job that runs kernels: it uploads its inputs and values, launches its
 * dispatches, and downloads its output. */

#pragma once

#include "gstcljob.h"

/* Opens the job's frames, so that it can be submitted. On failure it sets the
 * job's error. */
gboolean gst_cl_compute_prepare (GstClJob *job);
