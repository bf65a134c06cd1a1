/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Works out the GstClView of kernels/lib/view.h. */

#pragma once

#include "gstclimage.h"
#include "gstclmapping.h"
#include "lib/view.h"

/* placement maps the picture to a buffer, in which the frame has this area. The
 * view has width x height positions; with 0 for both, each position is as large
 * as one of the picture's own pixels. */
GstClView gst_cl_view_new (const GstClImage *picture,
    const GstClMapping *placement, GstVideoRectangle area, gint width,
    gint height);
