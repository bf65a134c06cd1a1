/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts a second picture on a frame, along with the boxes that are on it. */

#pragma once

#include "engine/gstclsecond.h"

/* Takes the frame, and returns it or one that shares its memory. second has its
 * picture, its age and whether it is unlinked. is_copy tells that the picture
 * was made of the same source's frames. */
GstBuffer *gst_cl_attach_second (GstBuffer *frame, const GstVideoInfo *info,
    GstClSecond second, gboolean is_copy);
