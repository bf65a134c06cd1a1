/* Cuts a pass into the strips of kernels/strips.cl or the tiles of
 * kernels/tiles.cl, to suit the device and the components' taps. */

#pragma once

#include "gstclpass.h"

G_BEGIN_DECLS

void gst_cl_shapes_add_launches (GstClPass *pass);

G_END_DECLS
