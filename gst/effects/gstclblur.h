/* Plans the blur step: exactly for small sigmas, and on a shrunken picture
 * (kernels/wideblur.cl) for large ones. */

#pragma once

#include "gstclpass.h"

G_BEGIN_DECLS

void gst_cl_blur_plan (GstClPass *pass, gdouble sigma);

G_END_DECLS
