/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The buffers of the measure step. This file is both C and OpenCL C. */

#ifndef GST_CL_MEASURE_BUFFERS_H
#define GST_CL_MEASURE_BUFFERS_H

#include "steps/measure/results.h"

/* Light is metered in a grid of zones, from so many samples a side in each.
 * One more work-group's zones are for the boxes of auto-meter, a zone to a box.
 */
#define GST_CL_ZONES_ACROSS 32
#define GST_CL_ZONES_DOWN 18
#define GST_CL_ZONE_SAMPLES 8
#define GST_CL_GROUP_ZONES 16
#define GST_CL_METERED_BOXES GST_CL_GROUP_ZONES
#define GST_CL_FRAME_ZONES (GST_CL_ZONES_ACROSS * GST_CL_ZONES_DOWN)
#define GST_CL_ZONES (GST_CL_FRAME_ZONES + GST_CL_METERED_BOXES)

/* Noise is measured in a grid of at most so many square patches.
 * Motion is followed within a larger square around each. */
#define GST_CL_PATCHES_ACROSS 24
#define GST_CL_PATCHES_DOWN 12
#define GST_CL_PATCH_SIDE 16
#define GST_CL_SEARCH_SIDE 24
#define GST_CL_PATCHES (GST_CL_PATCHES_ACROSS * GST_CL_PATCHES_DOWN)

/* Steps of the table that leads from R'G'B' to linear light. */
#define GST_CL_LINEAR_STEPS 1024

/* For each zone, of the samples that are neither black nor transparent: their
 * number; and for linear R, G and B their mean, the greatest, and the sum of
 * the squared differences between neighbours. */
typedef struct {
  float counts[GST_CL_ZONES];
  float means[3][GST_CL_ZONES], peaks[3][GST_CL_ZONES], edges[3][GST_CL_ZONES];
} GstClZones;

/* Variances in 8-bit codes. energy is that of noise and detail together, and is
 * negative for a patch that does not count. change is since the frame before.
 */
typedef struct {
  float noise, energy, change;
} GstClPatch;

typedef struct {
  GstClZones zones;
  GstClPatch patches[GST_CL_PATCHES];
} GstClMeasureWork;

/* The temperature and tint, the stops that the frame asks for, and the least
 * stops with which that white balance dims no white. */
#define GST_CL_TARGET_TEMPERATURE 0
#define GST_CL_TARGET_TINT 1
#define GST_CL_TARGET_GAIN 2
#define GST_CL_TARGET_LIFT 3
#define GST_CL_N_TARGETS 4

/* What one frame leaves for the next. */
typedef struct {
  float measured[GST_CL_N_MEASURED];

  float targets[GST_CL_N_TARGETS];
  /* How long frames have asked for other targets, in auto-times. */
  float waited;
  /* As in follow.cl's change_t. */
  float settling, fading;
  int is_black, has_new_pattern, has_stale_boxes;
  /* Each zone's colour at the last new light, and its latest contrast. */
  float metered[3][GST_CL_FRAME_ZONES], contrasts[GST_CL_FRAME_ZONES];

  float strength;   /* the denoise for the last frame that was no repeat */
  float n_compared; /* frames whose noise was compared with an earlier one */
  float patches[GST_CL_PATCHES][GST_CL_PATCH_SIDE * GST_CL_PATCH_SIDE];
} GstClMeasureState;

#endif
