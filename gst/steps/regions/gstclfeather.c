/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclfeather.h"

#include <math.h>

#include "gstclbitmap.h"

/* Time for each pixel, against that of looking one row further up and down. */
#define RECTANGLE_COST 2
#define ELLIPSE_COST 5
#define RUNS_COST 8

/* With no more than these, each is drawn by its exact formula. */
#define FEW_REGIONS 16

static gboolean
is_faster (const GArray *regions, GstVideoRectangle whole, gint reach)
{
  gint64 cost = 0;

  for (guint i = 0; i < regions->len; i++) {
    const GstClRegion *region = &g_array_index (regions, GstClRegion, i);

    cost += (gint64) region->area.w * region->area.h *
        (region->is_ellipse ? ELLIPSE_COST : RECTANGLE_COST);
  }
  return regions->len > FEW_REGIONS &&
      cost > (gint64) whole.w * whole.h * (RUNS_COST + reach / 2);
}

static void
clip_axis (gdouble low, gdouble high, gint limit, gint *start, gint *size)
{
  *start = (gint) CLAMP (low, 0, limit);
  *size = (gint) CLAMP (high, 0, limit) - *start;
}

/* Without their feather, and in a bitmap whose corner lies so many pixels and
 * rows outside the frame, since a region out there may fade into it. */
static GArray *
move_regions (const GArray *regions, GstVideoRectangle padded, gint row_height)
{
  GArray *moved =
      g_array_sized_new (FALSE, FALSE, sizeof (GstClRegion), regions->len);

  for (guint i = 0; i < regions->len; i++) {
    GstClRegion region = g_array_index (regions, GstClRegion, i);

    region.left -= (gfloat) padded.x;
    region.right -= (gfloat) padded.x;
    region.top -= (gfloat) (padded.y * row_height);
    region.bottom -= (gfloat) (padded.y * row_height);
    clip_axis (
        region.left, region.right, padded.w, &region.area.x, &region.area.w);
    clip_axis ((gdouble) region.top / row_height,
        ((gdouble) region.bottom + row_height - 1) / row_height, padded.h,
        &region.area.y, &region.area.h);
    if (region.area.w > 0 && region.area.h > 0)
      g_array_append_val (moved, region);
  }
  return moved;
}

/* Appends each column at which a run begins or ends. The last bit must be
 * clear. */
static void
list_runs (const guint64 *row, gint pitch, gint left, GArray *table)
{
  guint64 before = 0;

  for (gint i = 0; i < pitch;
       before = row[i++] >> (GST_CL_BITMAP_WORD_BITS - 1)) {
    for (guint64 edges = row[i] ^ (row[i] << 1 | before); edges;
         edges &= edges - 1) {
      gint32 column =
          left + i * GST_CL_BITMAP_WORD_BITS + __builtin_ctzll (edges);

      g_array_append_val (table, column);
    }
  }
}

gint
gst_cl_feather_make_table (GstClPassStep *step, const GArray *regions)
{
  const GstClRegionValues *values = step->values;
  GstVideoRectangle whole = gst_cl_image_get_area (step->pass->source);
  gint row_height = gst_cl_regions_get_row_height (step->pass);
  gint columns = (gint) ceil (1.0 / values->inverse_feather);
  gint reach = (columns + row_height - 1) / row_height;

  if (!is_faster (regions, whole, reach))
    return 0;

  const GstVideoRectangle padded = { -columns, -reach, whole.w + 2 * columns,
    whole.h + 2 * reach };
  gint pitch = padded.w / GST_CL_BITMAP_WORD_BITS + 1;
  g_autofree guint64 *words = g_new0 (guint64, (gsize) pitch * padded.h);
  g_autoptr (GArray) moved = move_regions (regions, padded, row_height);
  g_autoptr (GArray) table = g_array_new (FALSE, FALSE, sizeof (gint32));

  gst_cl_bitmap_draw (
      &(GstClBitmap){ words, pitch, padded.h }, moved, row_height);
  g_array_set_size (table, padded.h + 1);
  for (gint y = 0; y <= padded.h; y++) {
    g_array_index (table, gint32, y) = (gint32) table->len;
    if (y < padded.h)
      list_runs (words + (gsize) y * pitch, pitch, padded.x, table);
  }

  gsize size = table->len * sizeof (gint32);

  gst_cl_bind_copy (
      &step->pass->scope, &gst_cl_region_table, table->data, size);
  return reach;
}
