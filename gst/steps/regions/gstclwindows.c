/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclwindows.h"

#include "video/gstclbox.h"

/* Keeps a window's DCT blocks, fields and vectors where the whole frame's are.
 */
#define WINDOW_ALIGNMENT 32

/* Launching a window's kernels takes up to as long as filtering these pixels.
 */
#define STRIPS_WINDOW_OVERHEAD (512 * 512)
#define TILES_WINDOW_OVERHEAD (2048 * 1024)

static gint64
get_area (GstVideoRectangle window)
{
  return (gint64) window.w * window.h;
}

/* Joins windows that overlap, or that cost less as one. */
static gboolean
try_join (GstVideoRectangle *window, GstVideoRectangle other, gint64 overhead)
{
  GstVideoRectangle both = { MIN (window->x, other.x),
    MIN (window->y, other.y) };

  both.w = MAX (window->x + window->w, other.x + other.w) - both.x;
  both.h = MAX (window->y + window->h, other.y + other.h) - both.y;

  gboolean overlaps =
      both.w < window->w + other.w && both.h < window->h + other.h;

  if (!overlaps &&
      get_area (both) > get_area (*window) + get_area (other) + overhead)
    return FALSE;
  *window = both;
  return TRUE;
}

void
gst_cl_windows_add (
    GArray *windows, const GstClPass *pass, GstVideoRectangle area, gint reach)
{
  GstVideoRectangle whole = gst_cl_image_get_area (pass->source);
  gint64 overhead = pass->device->shape == GST_CL_SHAPE_STRIPS
      ? STRIPS_WINDOW_OVERHEAD
      : TILES_WINDOW_OVERHEAD;
  /* A window of v210 must also start with a group of pixels. */
  gint columns = WINDOW_ALIGNMENT *
      (pass->source->format.is_v210 ? GST_CL_V210_PIXELS / 2 : 1);

  gst_cl_fit_axis (
      area.x - reach, area.w + 2 * reach, columns, whole.w, &area.x, &area.w);
  gst_cl_fit_axis (area.y - reach, area.h + 2 * reach, WINDOW_ALIGNMENT,
      whole.h, &area.y, &area.h);
  /* Once it has grown, it may reach windows that it had missed. */
  for (guint other = 0; other < windows->len;) {
    if (try_join (&area, g_array_index (windows, GstVideoRectangle, other),
            overhead)) {
      g_array_remove_index_fast (windows, other);
      other = 0;
    } else {
      other++;
    }
  }
  g_array_append_val (windows, area);
}
