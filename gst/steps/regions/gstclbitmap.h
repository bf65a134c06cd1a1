/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws regions as a bit for each block of pixels, on the host. */

#pragma once

#include "gstclmasks.h"

#define GST_CL_BITMAP_WORD_BITS 64

typedef struct {
  guint64 *words;
  gint pitch, rows;
  guint x_shift, y_shift; /* from pixels to blocks */
} GstClBitmap;

/* Sets the blocks of each GstClRegion's area, or of its ellipse within that.
 * row_height is how many of a frame's rows a row of pixels stands for. */
void gst_cl_bitmap_draw (
    const GstClBitmap *bitmap, const GArray *regions, gint row_height);
