#include "gstclregions.h"

/* Keeps a window's DCT blocks, fields and vectors where the whole frame's are.
 */
#define WINDOW_ALIGNMENT 32

/* Launching a window's kernels takes about as long as filtering these pixels.
 */
#define WINDOW_OVERHEAD (128 * 128)

/* Grows [start, start + size) to multiples of step, within [0, limit). */
static void
fit_axis (gint64 start, gint64 size, gint step, gint limit, gint *new_start,
    gint *new_size)
{
  gint first = (gint) CLAMP (start, 0, limit);
  gint end = (gint) CLAMP (start + size, 0, limit);

  *new_start = GST_ROUND_DOWN_N (first, step);
  *new_size =
      end > first ? MIN (GST_ROUND_UP_N (end, step), limit) - *new_start : 0;
}

static void
add_region (GArray *regions, const GstVideoInfo *info, gboolean has_two_fields,
    gint x, gint y, gint64 width, gint64 height)
{
  gint block_height = 1 << info->finfo->h_sub[1];
  GstVideoRectangle region;

  /* The blocks of two fields interleave. */
  if (has_two_fields && block_height > 1)
    block_height *= 2;
  fit_axis (
      x, width, 1 << info->finfo->w_sub[1], info->width, &region.x, &region.w);
  fit_axis (y, height, block_height, info->height, &region.y, &region.h);
  if (region.w > 0 && region.h > 0)
    g_array_append_val (regions, region);
}

GArray *
gst_cl_regions_find (const GstClSettings *settings, const GstVideoInfo *info,
    gboolean has_two_fields, GstBuffer *buffer)
{
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (GstVideoRectangle));
  gboolean takes_any = settings->roi_type == g_quark_from_static_string ("*");
  gpointer state = NULL;
  GstMeta *meta;

  if (!settings->roi_type) {
    add_region (regions, info, has_two_fields, settings->roi_x, settings->roi_y,
        settings->roi_width < 0 ? G_MAXUINT : (guint) settings->roi_width,
        settings->roi_height < 0 ? G_MAXUINT : (guint) settings->roi_height);
    return regions;
  }

  while ((meta = gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    const GstVideoRegionOfInterestMeta *box = (gpointer) meta;

    /* Detectors store a corner that is left of or above the frame unsigned. */
    if (takes_any || box->roi_type == settings->roi_type)
      add_region (regions, info, has_two_fields, (gint) box->x, (gint) box->y,
          box->w, box->h);
  }
  return regions;
}

static gint64
get_cost (GstVideoRectangle window)
{
  return (gint64) window.w * window.h + WINDOW_OVERHEAD;
}

static gboolean
join_if_cheaper (GstVideoRectangle *window, GstVideoRectangle other)
{
  GstVideoRectangle both = { MIN (window->x, other.x),
    MIN (window->y, other.y) };

  both.w = MAX (window->x + window->w, other.x + other.w) - both.x;
  both.h = MAX (window->y + window->h, other.y + other.h) - both.y;
  if (get_cost (both) > get_cost (*window) + get_cost (other))
    return FALSE;
  *window = both;
  return TRUE;
}

GArray *
gst_cl_regions_group (const GArray *regions, const GstVideoInfo *info,
    gint reach, guint *window_of)
{
  GArray *windows = g_array_new (FALSE, FALSE, sizeof (GstVideoRectangle));

  for (guint i = 0; i < regions->len; i++) {
    GstVideoRectangle own = g_array_index (regions, GstVideoRectangle, i);
    guint index = 0;

    fit_axis (own.x - reach, own.w + 2 * reach, WINDOW_ALIGNMENT, info->width,
        &own.x, &own.w);
    fit_axis (own.y - reach, own.h + 2 * reach, WINDOW_ALIGNMENT, info->height,
        &own.y, &own.h);
    while (index < windows->len &&
        !join_if_cheaper (
            &g_array_index (windows, GstVideoRectangle, index), own))
      index++;
    if (index == windows->len)
      g_array_append_val (windows, own);
    window_of[i] = index;
  }
  return windows;
}
