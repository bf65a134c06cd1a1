/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts the input back wherever a bit mask of the regions is clear; see
 * kernels/steps/regions/bitmask.cl. */

#include "gstclbitmap.h"

#define WORD_BITS GST_CL_BITMAP_WORD_BITS
#define RUN_BLOCKS 16

static const GstClBinding from_bytes = { "from", GST_CL_BINDING_IMAGE },
                          to_bytes = { "to", GST_CL_BINDING_IMAGE },
                          output = { "output", GST_CL_BINDING_IMAGE, "output" };

static const GstClKernelInfo byte_kernels[] = {
  { "restore_bytes",
      { &gst_cl_values, &gst_cl_region_table, &from_bytes, &to_bytes } },
  { NULL },
};

/* For v210, whose blocks are not whole bytes. */
static const GstClKernelInfo unit_kernels[] = {
  { "restore_units",
      { &gst_cl_params, &gst_cl_region_table, &gst_cl_source, &output } },
  { NULL },
};

void
gst_cl_bit_mask_set_up (GstClPassStep *step)
{
  GstClPass *pass = step->pass;

  gst_cl_bind_image (&pass->scope, &from_bytes, pass->source);
  gst_cl_bind_image (&pass->scope, &to_bytes, pass->plan->output);
  gst_cl_bind_image (&pass->scope, &output, pass->plan->output);
  gst_cl_pass_add_kernels (pass, "steps/regions/bitmask.cl",
      pass->source->format.is_v210 ? unit_kernels : byte_kernels);
}

static void
describe_planes (GstClPassStep *step)
{
  const GstClImage *source = step->pass->source;
  const GstClFormat *format = &source->format;
  const GstClLayout layout = gst_cl_image_get_layout (source);
  gint blocks = gst_cl_image_count (source, 1, 0);
  GstClRegionValues *values = step->values;

  values->runs = GST_ROUND_UP_N (blocks, RUN_BLOCKS) / RUN_BLOCKS;
  values->pitch = GST_ROUND_UP_N (blocks, WORD_BITS) / RUN_BLOCKS;
  for (guint c = 0; c <= GST_CL_ALPHA && gst_cl_format_has (format, c); c++) {
    gint plane = format->components[c].plane;

    values->planes[plane].block_bytes = format->components[c].step / 8
        << (format->x_shift - gst_cl_format_get_shift (format, c, 0));
    values->planes[plane].row_bytes = (gint) layout.row_bytes[plane];
    values->planes[plane].rows = (gint) layout.rows[plane];
    values->planes[plane].row_shift =
        (gint) gst_cl_regions_get_row_shift (step->pass) -
        gst_cl_format_get_shift (format, c, 1);
  }
}

/* The table is the mask, and then each plane's selectors. */
void
gst_cl_bit_mask_make_table (GstClPassStep *step, const GArray *regions)
{
  const GstClImage *source = step->pass->source;
  GstClRegionValues *values = step->values;

  describe_planes (step);

  GstClBitmap mask = { .pitch = values->pitch * RUN_BLOCKS / WORD_BITS,
    .x_shift = source->format.x_shift,
    .y_shift = gst_cl_regions_get_row_shift (step->pass) };

  mask.rows = GST_VIDEO_SUB_SCALE (mask.y_shift, source->rows);

  gsize size = GST_ROUND_UP_16 (sizeof (guint64) * mask.pitch * mask.rows);

  for (guint i = 0; i < G_N_ELEMENTS (values->planes); i++) {
    values->planes[i].selectors = (gint) size;
    size += (gsize) values->planes[i].block_bytes * 2 * RUN_BLOCKS;
  }
  mask.words =
      gst_cl_bind_zeros (&step->pass->scope, &gst_cl_region_table, size);
  gst_cl_bitmap_draw (
      &mask, regions, gst_cl_regions_get_row_height (step->pass));
  for (gint i = 0; values->is_inverted && i < mask.pitch * mask.rows; i++)
    mask.words[i] = ~mask.words[i];

  for (guint i = 0; i < G_N_ELEMENTS (values->planes); i++) {
    gint block_bytes = values->planes[i].block_bytes;
    guint8 (*selectors)[2][RUN_BLOCKS] =
        (gpointer) ((guint8 *) mask.words + values->planes[i].selectors);

    for (gint byte = 0; byte < RUN_BLOCKS * block_bytes; byte++) {
      gint block = byte / block_bytes;

      selectors[byte / RUN_BLOCKS][block / 8][byte % RUN_BLOCKS] = 1
          << block % 8;
    }
  }
}

void
gst_cl_bit_mask_apply (GstClPassStep *step)
{
  const GstClRegionValues *values = step->values;
  gboolean is_v210 = step->pass->source->format.is_v210;
  gsize columns = is_v210 ? step->pass->params.layers[0].units : values->runs;

  gst_cl_pass_dispatch_pieces (step->pass,
      is_v210 ? unit_kernels : byte_kernels,
      columns * step->pass->source->rows);
}
