/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries a frame's flags, times and metas over to the frame that is made of
 * it.
 */

#pragma once

#include "gstclgeometry.h"

/* Leaves out metas about memory. A meta that depends on the size is dropped, or
 * follows the source's outer crop and then the geometry, which may be NULL. */
void gst_cl_metas_copy (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info,
    const GstClGeometry *geometry);
