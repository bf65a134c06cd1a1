/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a frame that are filtered for some regions. */

#pragma once

#include "plan/gstclplan.h"

/* Adds a window that extends by reach around an area to an array of
 * GstVideoRectangle. Windows are joined wherever one costs less than two, so
 * they stay few. */
void gst_cl_windows_add (
    GArray *windows, const GstClPass *pass, GstVideoRectangle area, gint reach);
