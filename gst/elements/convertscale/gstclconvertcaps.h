/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What clconvertscale can make of some caps, and which of that it chooses. */

#pragma once

#include "video/gstclgeometry.h"

/* Leaves open all that a conversion can change. */
GstCaps *gst_cl_convert_caps_widen (const GstCaps *caps);

/* Takes the choices, and returns the fixed caps that lose least of the input,
 * once it is cropped and turned. previous is the output's caps so far, or NULL.
 * is_size_free tells that the size follows the crop and the turn. */
GstCaps *gst_cl_convert_caps_fixate (const GstCaps *input,
    const GstCaps *previous, const GstClGeometry *geometry, GstCaps *choices,
    gboolean *is_size_free);

/* Fails if the source's light cannot be converted to the target's. */
gboolean gst_cl_convert_caps_check_light (const GstVideoColorimetry *source,
    const GstVideoColorimetry *target, GError **error);

/* Takes a source pad's choices. A sink that cannot scale lists its window's
 * size first, and then only that size is left. ours is the converter's type. */
GstCaps *gst_cl_convert_caps_prefer_window (
    GstCaps *choices, GstPad *pad, GType ours);
