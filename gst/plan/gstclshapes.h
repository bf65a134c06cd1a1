/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels that run a pass: over blocks, or in the strips of
 * kernels/strips.cl or the tiles of kernels/tiles.cl, cut to suit the device
 * and the components' taps. */

#pragma once

#include "gstclpass.h"

/* Returns them, up to one with no name, and the files that they are in. */
const GstClKernelInfo *gst_cl_shapes_get_kernels (
    const GstClPass *pass, const gchar **files);

void gst_cl_shapes_dispatch (GstClPass *pass);
