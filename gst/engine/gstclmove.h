/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A job that copies its first input to its output, with no kernel. Each may be
 * on the host, on the device, or shared with another API. */

#pragma once

#include "gstcljob.h"

/* Opens the job's frames, so that it can be submitted. On failure it sets the
 * job's error. */
gboolean gst_cl_move_prepare (GstClJob *job);
