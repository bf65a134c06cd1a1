/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts the input back wherever a bit mask of the regions is clear; see
 * kernels/bitmask.cl. */

#include "gstclbitmap.h"

#define WORD_BITS GST_CL_BITMAP_WORD_BITS
#define RUN_BLOCKS 16

static const GstClKernelInfo kernels[] = {
  { "restore_outside",
      GST_CL_TAKES_PICTURES | GST_CL_TAKES_VALUES | GST_CL_TAKES_TABLES },
  { NULL },
};

void
gst_cl_bit_mask_set_up (GstClPassStep *step)
{
  step->pass->kernels = kernels;
  step->pass->own_files = "bitmask.cl";
}

static void
describe_planes (GstClPassStep *step)
{
  const GstVideoInfo *info = &step->pass->format->info;
  const GstVideoFormatInfo *finfo = info->finfo;
  gint blocks = GST_VIDEO_SUB_SCALE (finfo->w_sub[1], info->width);
  GstClRegionValues *values = step->values;
  GstClLayout layout;

  gst_cl_layout_init (&layout, info, gst_cl_sample_size (finfo));
  values->runs = GST_ROUND_UP_N (blocks, RUN_BLOCKS) / RUN_BLOCKS;
  values->pitch = GST_ROUND_UP_N (blocks, WORD_BITS) / RUN_BLOCKS;
  for (guint i = 0; i < layout.n_planes; i++) {
    gint components[GST_VIDEO_MAX_COMPONENTS];

    gst_video_format_info_component (finfo, i, components);

    gint c = components[0];

    values->planes[i].block_bytes = finfo->pixel_stride[c]
        << (finfo->w_sub[1] - finfo->w_sub[c]);
    values->planes[i].row_bytes = (gint) layout.row_bytes[i];
    values->planes[i].rows = (gint) layout.rows[i];
    values->planes[i].row_shift =
        (gint) (gst_cl_regions_get_row_shift (step->pass) - finfo->h_sub[c]);
  }
}

/* The table is the mask, and then each plane's selectors. */
void
gst_cl_bit_mask_make_table (GstClPassStep *step, const GArray *regions)
{
  const GstVideoInfo *info = &step->pass->format->info;
  GstClRegionValues *values = step->values;

  describe_planes (step);

  GstClBitmap mask = { .pitch = values->pitch * RUN_BLOCKS / WORD_BITS,
    .x_shift = info->finfo->w_sub[1],
    .y_shift = gst_cl_regions_get_row_shift (step->pass) };

  mask.rows =
      GST_VIDEO_SUB_SCALE (mask.y_shift, GST_VIDEO_INFO_FIELD_HEIGHT (info));

  gsize size = GST_ROUND_UP_16 (sizeof (guint64) * mask.pitch * mask.rows);

  for (guint i = 0; i < G_N_ELEMENTS (values->planes); i++) {
    values->planes[i].selectors = (gint) size;
    size += (gsize) values->planes[i].block_bytes * 2 * RUN_BLOCKS;
  }
  mask.words = gst_cl_pass_step_new_table (step, size);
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

  step->pass->params.layers[0].rows = values->planes[0].rows;
  gst_cl_pass_dispatch_pieces (
      step->pass, kernels, (gsize) values->runs * values->planes[0].rows);
}
