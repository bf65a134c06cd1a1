/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbitmap.h"

#include <math.h>

#define WORD_BITS GST_CL_BITMAP_WORD_BITS

static inline void
set_bits (const GstClBitmap *bitmap, gint y, guint first, guint last)
{
  guint64 *row = bitmap->words + (gsize) y * bitmap->pitch;
  guint64 bits = G_MAXUINT64 << first % WORD_BITS;

  for (guint i = first / WORD_BITS; i < last / WORD_BITS; i++) {
    row[i] |= bits;
    bits = G_MAXUINT64;
  }
  row[last / WORD_BITS] |=
      bits & G_MAXUINT64 >> (WORD_BITS - 1 - last % WORD_BITS);
}

/* Draws the rectangles that are from height to twice that high, as two bands of
 * that height. Only a band's top row is set. Returns whether there were any. */
static gboolean
draw_bands (const GstClBitmap *bitmap, const GArray *regions, gint height)
{
  gboolean has_drawn = FALSE;

  for (guint i = 0; i < regions->len; i++) {
    const GstClRegion *region = &g_array_index (regions, GstClRegion, i);
    const GstVideoRectangle *r = &region->area;
    gint top = r->y >> bitmap->y_shift;
    gint end = GST_VIDEO_SUB_SCALE (bitmap->y_shift, r->y + r->h);

    if (!region->is_ellipse && end - top >= height && end - top < 2 * height) {
      gint first = r->x >> bitmap->x_shift;
      gint last = (r->x + r->w - 1) >> bitmap->x_shift;

      set_bits (bitmap, top, first, last);
      set_bits (bitmap, end - height, first, last);
      has_drawn = TRUE;
    }
  }
  return has_drawn;
}

/* Splits each band into two of this height. */
static void
halve_bands (const GstClBitmap *bitmap, gint height)
{
  for (gint y = bitmap->rows - 1; y >= height; y--) {
    guint64 *restrict lower = bitmap->words + (gsize) y * bitmap->pitch;
    const guint64 *restrict upper = lower - (gsize) height * bitmap->pitch;

    for (gint i = 0; i < bitmap->pitch; i++)
      lower[i] |= upper[i];
  }
}

/* A rectangle costs two rows, however high it is. */
static void
draw_rectangles (const GstClBitmap *bitmap, const GArray *regions)
{
  gboolean has_bands = FALSE;
  gint height = 1;

  while (2 * height <= bitmap->rows)
    height *= 2;
  for (; height > 0; height /= 2) {
    if (has_bands)
      halve_bands (bitmap, height);
    has_bands |= draw_bands (bitmap, regions, height);
  }
}

/* Sets each block that has the centre of a pixel in the ellipse. */
static void
draw_ellipse (
    const GstClBitmap *bitmap, const GstClRegion *region, gint row_height)
{
  const GstVideoRectangle *area = &region->area;
  gdouble half_width = ((gdouble) region->right - region->left) / 2;
  gdouble half_height = ((gdouble) region->bottom - region->top) / 2;
  gdouble middle = region->left + half_width - 0.5;
  gdouble rows_per_half = row_height / half_height;
  gdouble first_down = (0.5 * row_height - region->top) / half_height - 1;
  gint last_column = area->x + area->w - 1;

  for (gint y = area->y; y < area->y + area->h; y++) {
    gdouble down = first_down + y * rows_per_half, squared = 1 - down * down;

    if (squared < 0)
      continue;

    gdouble reach = half_width * sqrt (squared);
    gdouble left = MAX (middle - reach, area->x);
    gdouble right = MIN (middle + reach, last_column);

    if (left > right)
      continue;

    /* Without SSE4, ceil() and floor() take longer than all the rest. */
    gint first = last_column - (gint) (last_column - left), last = (gint) right;

    if (first <= last)
      set_bits (bitmap, y >> bitmap->y_shift, first >> bitmap->x_shift,
          last >> bitmap->x_shift);
  }
}

void
gst_cl_bitmap_draw (
    const GstClBitmap *bitmap, const GArray *regions, gint row_height)
{
  draw_rectangles (bitmap, regions);
  for (guint i = 0; i < regions->len; i++) {
    const GstClRegion *region = &g_array_index (regions, GstClRegion, i);

    if (region->is_ellipse)
      draw_ellipse (bitmap, region, row_height);
  }
}
