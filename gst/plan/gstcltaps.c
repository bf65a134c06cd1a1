/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltaps.h"

#include <math.h>

void
gst_cl_pass_set_filter (
    GstClPass *pass, guint filter, guint yuv_mask, guint rgb_mask)
{
  const GstClFormat *format = &pass->target->format;
  guint present = (gst_cl_format_has (format, 1) ? 0x7 : 0x1) |
      format->has_alpha << GST_CL_ALPHA;

  pass->filter = filter;
  pass->filtered_components = pass->changed_components =
      present & (format->is_rgb ? rgb_mask : yuv_mask);
  if (gst_cl_pass_filters (pass, GST_CL_ALPHA))
    gst_cl_pass_filter_alpha (pass);
}

void
gst_cl_pass_filter_alpha (GstClPass *pass)
{
  pass->filtered_components |= 1 << GST_CL_ALPHA;
  if (gst_cl_layer_count (&pass->layers.of[1], GST_CL_BLOCK_ALPHA) > 0 &&
      gst_cl_pass_filters (pass, 1))
    pass->filtered_components |= 1 << GST_CL_BLOCK_ALPHA;
}

void
gst_cl_pass_set_taps (GstClPass *pass, GstClTaps across, GstClTaps down)
{
  for (guint c = 0; c < GST_CL_MAX_COMPONENTS; c++) {
    if (gst_cl_pass_filters (pass, c)) {
      pass->params.components[c].x = across;
      pass->params.components[c].y = down;
    }
  }
}

GstClTaps
gst_cl_pass_add_weights (
    GstClPass *pass, const gdouble *weights, gint radius, gdouble divisor)
{
  gint first = (gint) MAX (pass->weights->len, GST_CL_WEIGHT_PADDING);
  gint count = 2 * radius + 1;

  g_array_set_size (pass->weights, first + count + GST_CL_WEIGHT_PADDING);
  for (gint i = 0; i < count; i++)
    g_array_index (pass->weights, gfloat, first + i) =
        (gfloat) (weights[i] / divisor);
  return (GstClTaps){ radius, first + radius };
}

GstClTaps
gst_cl_pass_add_gaussian (GstClPass *pass, gdouble sigma, gdouble tolerance)
{
  gdouble weights[2 * GST_CL_MAX_RADIUS + 1], total = 1;
  gdouble *curve = weights + GST_CL_MAX_RADIUS;
  gint radius = GST_CL_MAX_RADIUS;

  curve[0] = 1;
  for (gint x = 1; x <= radius; x++) {
    curve[x] = curve[-x] = exp (-0.5 * (x / sigma) * (x / sigma));
    total += 2 * curve[x];
  }

  gdouble kept = total;

  while (radius > 0 && kept - 2 * curve[radius] >= total * (1 - tolerance))
    kept -= 2 * curve[radius--];
  return gst_cl_pass_add_weights (pass, curve - radius, radius, kept);
}
