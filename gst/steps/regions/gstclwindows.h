/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a frame that are filtered for some regions. */

#pragma once

#include "plan/gstclpass.h"

/* Grows [start, start + size) to multiples of step, within [0, limit). */
void gst_cl_fit_axis (gint64 start, gint64 size, gint step, gint limit,
    gint *new_start, gint *new_size);

/* Adds a window that reaches so far around an area to the GstVideoRectangles.
 * No two of them are cheaper as one, so they are few. */
void gst_cl_windows_add (
    GArray *windows, const GstClPass *pass, GstVideoRectangle area, gint reach);
