/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the convert step share. kernels/steps/convert.cl explains
 * channels and their groups. */

#pragma once

#include "gstclconvert.h"
#include "plan/gstclplan.h"
#include "video/gstclcolorimetry.h"
#include "video/gstcltonemap.h"

#define LUMA 0
#define CHROMA 1
#define N_CHANNELS 5

/* The most results that a CPU's loop makes at once, and so may overshoot by. */
#define OVERSHOOT 64
/* A run of weights is a multiple of so many. */
#define RUN_MULTIPLE 8
/* The most taps that reduce chroma down. Kernels read them all, so every axis
 * has at least so many rows of weights. */
#define REDUCING_TAPS 4

/* field is the one that the taps are for, where a buffer has only one. picture,
 * across, down and chunks have an element for each group of channels. doubles,
 * phases and tilings have one for the target's x and one for its y.
 *
 * An axis gives count results, ratio source samples apart. It copies if they
 * are the samples from first to last. From starts on, the table of taps has
 * rows of length entries for it, whose first is for the target's sample origin:
 * each result's first source sample, and then the weights of each tap. For a
 * CPU, the weights across follow again, as a run for each result. For a GPU,
 * reduce_across is as invert_axis() leaves it.
 *
 * Where chroma doubles, its results 2i and 2i + 1 lie at phases and at phases +
 * 0.5 from sample first + i. A picture is_unscaled if it fills the target, and
 * its other samples all stay in their places.
 *
 * short_floats, line_floats and ring_rows lay out a CPU's work buffer. A GPU's
 * local memory starts with sums_floats, for chunks of so many columns, or 0 if
 * no sums are shared. A tiling counts batches: the target's, a tile's, those of
 * the halo before its inner ones, those, and 1 << part_shift in a part.
 * inverse_tiles is 1 over the tiles across, as a fraction of 2^32. */
GST_CL_DEFINE_VALUES (GstClConvertValues,
  int is_transposed, field;
  struct area { int x, y, width, height; } picture[2];
  struct axis {
    int count, origin, length, starts, taps, step, first, last, copies;
    float ratio;
  } across[2], down[2], reduce_across, reduce_down;
  int has_borders, is_unscaled, doubles[2];
  float phases[2];
  int short_floats, line_floats, ring_rows;
  int chunks[2], sums_floats;
  struct tiling {
    int batches, tiles, tile, before, inner, part_shift;
  } tilings[2];
  unsigned inverse_tiles;
  float first_matrix[3][4], last_matrix[3][4], border[4];
  float dither;
  GstClToneMap tone_map;
);

extern const GstClBinding gst_cl_convert_taps;

static inline gint
gst_cl_axis_get_start (const GArray *table, const struct axis *axis, gint entry)
{
  return g_array_index (table, gint32, axis->starts + entry);
}

static inline gfloat *
gst_cl_axis_find_weight (
    const GArray *table, const struct axis *axis, gint tap, gint entry)
{
  return &g_array_index (
      table, gfloat, axis->starts + (1 + tap) * axis->length + entry);
}

static inline const GstClConversion *
gst_cl_convert_get_conversion (const GstClPass *pass)
{
  return gst_cl_step_get_data (pass->main_step->settings);
}

static inline gboolean
gst_cl_convert_mixes (const GstClPass *pass)
{
  return gst_cl_mixes_components (pass->source, pass->target);
}

/* Whether chroma is subsampled from the converted pixels. */
static inline gboolean
gst_cl_convert_reduces (const GstClPass *pass)
{
  return gst_cl_convert_mixes (pass) && pass->target->format.x_shift > 0;
}

/* One bit each. */
guint gst_cl_convert_get_channels (const GstClPass *pass, guint group);

/* For the frame at hand. */
GstClGeometry gst_cl_convert_get_geometry (const GstClPass *pass);

/* Sets the picture and the axes, and returns the table of taps. */
GArray *gst_cl_convert_make_taps (GstClPassStep *step);

/* The kernel and its shape. The layout follows from the table of taps. */
void gst_cl_convert_add_kernel (GstClPass *pass);
void gst_cl_convert_lay_out (GstClPassStep *step, const GArray *table);
void gst_cl_convert_dispatch_kernel (GstClPassStep *step);
