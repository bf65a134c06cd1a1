/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbitmap.h"

#include <math.h>

#define WORD_BITS GST_CL_BITMAP_WORD_BITS

/* An ellipse is drawn in slices of so many of the bitmap's rows. */
#define SLICE_ROWS 8

/* In the frame's columns and rows. */
typedef struct {
  gdouble middle, half_width;
  gdouble middle_row, inverse_half_rows;
  gint first_column, last_column; /* to which it is clipped */
} Ellipse;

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

static inline gboolean
has_bits (const GstClBitmap *bitmap, gint y, guint first, guint last)
{
  const guint64 *row = bitmap->words + (gsize) y * bitmap->pitch;
  guint64 bits = G_MAXUINT64 << first % WORD_BITS, missing = 0;

  for (guint i = first / WORD_BITS; i < last / WORD_BITS; i++) {
    missing |= bits & ~row[i];
    bits = G_MAXUINT64;
  }
  bits &= G_MAXUINT64 >> (WORD_BITS - 1 - last % WORD_BITS);
  return !(missing | (bits & ~row[last / WORD_BITS]));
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

/* Finds the bits for those pixels of a row whose centre is in the ellipse.
 * Returns FALSE if there are none. */
static inline gboolean
find_span (
    const GstClBitmap *bitmap, const Ellipse *ellipse, gint y, gint *span)
{
  gdouble down = (y - ellipse->middle_row) * ellipse->inverse_half_rows;

  if (down * down > 1)
    return FALSE;

  gdouble reach = ellipse->half_width * sqrt (1 - down * down);
  gdouble left = MAX (ellipse->middle - reach, ellipse->first_column);
  gdouble right = MIN (ellipse->middle + reach, ellipse->last_column);

  if (left > right)
    return FALSE;

  /* Without SSE4, ceil() and floor() take longer than all the rest. */
  gint first = ellipse->last_column - (gint) (ellipse->last_column - left);

  span[0] = first >> bitmap->x_shift;
  span[1] = (gint) right >> bitmap->x_shift;
  return first <= (gint) right;
}

/* Gives a row of filled the bits that are set in every row of its slice. */
static void
note_filled (const GstClBitmap *bitmap, const GstClBitmap *filled, gint slice,
    const gint *span)
{
  gint end = MIN ((slice + 1) * SLICE_ROWS, bitmap->rows);

  for (gint i = span[0] / WORD_BITS; i <= span[1] / WORD_BITS; i++) {
    guint64 bits = G_MAXUINT64;

    for (gint y = slice * SLICE_ROWS; y < end; y++)
      bits &= bitmap->words[(gsize) y * bitmap->pitch + i];
    filled->words[(gsize) slice * filled->pitch + i] = bits;
  }
}

/* The held boxes of one face mostly cover each other, so a slice is skipped if
 * its widest row is filled already. */
static void
draw_ellipse (const GstClBitmap *bitmap, const GstClBitmap *filled,
    const GstClRegion *region, gint row_height)
{
  const GstVideoRectangle *area = &region->area;
  gdouble half_width = ((gdouble) region->right - region->left) / 2;
  gdouble half_height = ((gdouble) region->bottom - region->top) / 2;
  const Ellipse ellipse = { region->left + half_width - 0.5, half_width,
    (region->top + half_height) / row_height - 0.5, row_height / half_height,
    area->x, area->x + area->w - 1 };
  gdouble widest_row = round (ellipse.middle_row);
  gint height = SLICE_ROWS << bitmap->y_shift;

  for (gint slice = area->y / height; slice * height < area->y + area->h;
       slice++) {
    gint top = MAX (slice * height, area->y);
    gint end = MIN ((slice + 1) * height, area->y + area->h);
    gint widest[2], span[2];

    if (!find_span (bitmap, &ellipse, (gint) CLAMP (widest_row, top, end - 1),
            widest) ||
        has_bits (filled, slice, widest[0], widest[1]))
      continue;
    for (gint y = top; y < end; y++) {
      if (find_span (bitmap, &ellipse, y, span))
        set_bits (bitmap, y >> bitmap->y_shift, span[0], span[1]);
    }
    note_filled (bitmap, filled, slice, widest);
  }
}

void
gst_cl_bitmap_draw (
    const GstClBitmap *bitmap, const GArray *regions, gint row_height)
{
  gint n_slices = (bitmap->rows + SLICE_ROWS - 1) / SLICE_ROWS;
  g_autofree guint64 *words =
      g_new0 (guint64, (gsize) n_slices * bitmap->pitch);
  const GstClBitmap filled = { words, bitmap->pitch, n_slices };

  draw_rectangles (bitmap, regions);
  for (guint i = 0; i < regions->len; i++) {
    const GstClRegion *region = &g_array_index (regions, GstClRegion, i);

    if (region->is_ellipse)
      draw_ellipse (bitmap, &filled, region, row_height);
  }
}
