/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two ways in which the regions step applies regions: a bit mask for hard
 * edges, and a soft mask for a feather or a second picture. */

#pragma once

#include "gstclheldboxes.h"
#include "gstclregions.h"
#include "lib/view.h"

typedef struct {
  /* The whole blocks of the buffer that the region covers or fades into; not
   * empty. */
  GstVideoRectangle area;
  gfloat left, top, right, bottom; /* in a frame's pixels, and not clipped */
  gint is_ellipse;
} GstClRegion;

/* For the bit mask: a row of the mask has so many runs of 16 blocks, and pitch
 * with its padding. row_shift leads from a plane's row to the mask's. selectors
 * is an offset into the table, in bytes.
 *
 * For the soft mask: is_whole makes all of the frame the region. The table has
 * the regions of each band of rows, or else, if run_reach is not 0, the runs of
 * feather.cl. distances is an offset into the work buffer, in floats.
 * is_sampled tells that the mask already holds the second picture, whose luma
 * is the sum of its first three codes times luma_gains, and the fourth gain. */
GST_CL_DEFINE_VALUES (GstClRegionValues,
  int runs, pitch;
  struct { int block_bytes, row_bytes, rows, row_shift, selectors; } planes[4];
  int is_inverted, is_whole, n_fields, is_sampled, run_reach;
  unsigned distances;
  float inverse_feather, row_height, luma_gains[4];
  GstClView view;
);

/* What the step remembers. */
typedef struct {
  GstClHeldBoxes *held; /* or NULL */
  /* What the pictures of a mask with alpha have shown so far, or NULL. */
  GstMemory *findings;
  guint32 stream, examined_picture;
} GstClRegionHistory;

/* The host's list of the regions, in the form that the kernels need. */
extern const GstClBinding gst_cl_region_table;

/* Regions are made of blocks that are 2 to this power rows high. */
static inline guint
gst_cl_regions_get_row_shift (const GstClPass *pass)
{
  guint shift = pass->source->format.y_shift;

  /* The blocks of two fields interleave. */
  return shift > 0 && pass->n_fields == 2 ? shift + 1 : shift;
}

/* How many of a frame's rows a row of the buffer stands for. */
static inline gint
gst_cl_regions_get_row_height (const GstClPass *pass)
{
  return 1 + pass->source->is_one_field;
}

void gst_cl_bit_mask_set_up (GstClPassStep *step);
void gst_cl_bit_mask_make_table (GstClPassStep *step, const GArray *regions);
void gst_cl_bit_mask_apply (GstClPassStep *step);

void gst_cl_soft_mask_set_up (GstClPassStep *step, gboolean has_second);
void gst_cl_soft_mask_make_table (GstClPassStep *step, const GArray *regions);
void gst_cl_soft_mask_draw (GstClPassStep *step, gboolean has_second);
void gst_cl_soft_mask_apply (GstClPassStep *step);
