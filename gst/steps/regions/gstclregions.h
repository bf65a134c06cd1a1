/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the region step shares with its two ways of applying regions: a bit mask
 * for hard edges, and a soft mask for a feather or a second picture. */

#pragma once

#include "gstclheldboxes.h"
#include "plan/gstclpass.h"

typedef struct {
  /* The whole blocks of the buffer that it covers or fades into; not empty. */
  GstVideoRectangle area;
  gfloat left, top, right, bottom; /* in a frame's pixels, and not clipped */
  gint is_ellipse;
} GstClRegion;

/* For the bit mask: a row has runs, and pitch with its padding. row_shift leads
 * from a plane's row to the mask's. selectors counts bytes into the table.
 *
 * For the soft mask: the table has the regions of each band of rows, or else,
 * if run_reach is not 0, the runs of kernels/feather.cl. distances counts
 * floats into the work buffer. is_sampled tells that the mask holds the second
 * picture already. */
GST_CL_DEFINE_VALUES (GstClRegionValues,
  int runs, pitch;
  struct { int block_bytes, row_bytes, rows, row_shift, selectors; } planes[4];
  int is_inverted, is_whole, n_fields, is_sampled, run_reach;
  unsigned distances;
  float inverse_feather, row_height;
);

/* What the step remembers. */
typedef struct {
  GstClHeldBoxes *held; /* or NULL */
  /* What the pictures of a mask with alpha have shown so far, or NULL. */
  GstMemory *findings;
  guint32 stream, examined_picture;
} GstClRegionHistory;

/* Why a frame's regions are not known, so that all of it changes. */
typedef enum {
  GST_CL_REGIONS_KNOWN,
  GST_CL_REGIONS_NO_PICTURE,
  GST_CL_REGIONS_OLD_PICTURE,
  GST_CL_REGIONS_UNREADABLE,
} GstClRegionsDoubt;

GstClRegionsDoubt gst_cl_regions_find_doubt (
    const GstClStepSettings *settings, gboolean hides, GstBuffer *buffer);

/* Whether boxes count on later frames. */
gboolean gst_cl_regions_hold_boxes (const GstClStepSettings *settings);

/* Regions are made of blocks that are 2 to this power rows high. */
static inline guint
gst_cl_regions_get_row_shift (const GstClPass *pass)
{
  guint shift = pass->format->info.finfo->h_sub[1];

  /* The blocks of two fields interleave. */
  return shift > 0 && pass->n_fields == 2 ? shift + 1 : shift;
}

/* How many of a frame's rows a row of the buffer stands for. */
static inline gint
gst_cl_regions_get_row_height (const GstClPass *pass)
{
  return 1 + gst_cl_is_one_field (&pass->format->info);
}

void gst_cl_bit_mask_set_up (GstClPassStep *step);
void gst_cl_bit_mask_make_table (GstClPassStep *step, const GArray *regions);
void gst_cl_bit_mask_apply (GstClPassStep *step);

void gst_cl_soft_mask_set_up (GstClPassStep *step);
void gst_cl_soft_mask_make_table (GstClPassStep *step, const GArray *regions);
void gst_cl_soft_mask_draw (GstClPassStep *step, gboolean wants_second);
void gst_cl_soft_mask_apply (GstClPassStep *step);
