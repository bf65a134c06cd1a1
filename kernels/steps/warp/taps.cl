/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What both kinds of cell need to filter a warp's source.
 *
 * A spot is the samples of a unit that lie at one place: a pixel's, or a
 * block's chroma, if that is subsampled or has planes of its own. So YUY2 has
 * three spots, and RGBA has one. */

#include "steps/warp/map.cl"

#define RADIUS (IS_CATROM ? 2 : 1)
#define IS_CHROMA_APART (source_x_shift > 0 || N_LAYERS > 1)

/* Added to alpha as a weight, so that a transparent area keeps its colour. */
#define LEAST_ALPHA (MAX_CODE / 0x40000)

#define FOR_EACH_SPOT(spot, layer) \
  UNROLL (spot, 3)                 \
    if (spot <                     \
        per_unit (layer, LUMA) + (IS_CHROMA_APART && per_unit (layer, CB)))
#define FOR_EACH_COLOUR(c, layer, spot) \
  UNROLL (c, 3)                         \
    if (per_unit (layer, c) > 0 &&      \
        (IS_CHROMA_APART && c != LUMA) == is_chroma (layer, spot))

/* A code for each slot of the units that are made at once. */
typedef struct {
  float of[4][N_LANES];
} codes_t;

INLINE bool
is_chroma (int layer, int spot)
{
  return spot == per_unit (layer, LUMA);
}

/* The pixels that a sample of the spot covers, along x (0) or y (1). */
INLINE int
block_of (int layer, int spot, int axis)
{
  return is_chroma (layer, spot) ? 1 << (axis ? source_y_shift : source_x_shift)
                                 : 1;
}

/* Which of its components' samples in a row the spot of a unit is. */
INLINE int
sample_of (int layer, int spot, int unit)
{
  return is_chroma (layer, spot) ? unit : unit * per_unit (layer, LUMA) + spot;
}

/* The slot in which the spot has a component. */
INLINE int
find_slot (int layer, int spot, int c)
{
  return slot_of (layer, c) + (is_chroma (layer, spot) ? 0 : 2 * spot);
}

/* From a sample's index to its place among the target's pixels. */
INLINE float
to_target_pixels (values_t v, int layer, int spot, int axis, int index)
{
  return is_chroma (layer, spot)
      ? index * block_of (layer, spot, axis) + v->target_site[axis]
      : index;
}

/* From a place among the source's pixels to one among the spot's samples. */
INLINE float
to_source_samples (values_t v, int layer, int spot, int axis, float place)
{
  return is_chroma (layer, spot)
      ? (place - v->source_site[axis]) * (1.0f / block_of (layer, spot, axis))
      : place;
}

/* Adds a row of count taps from (x, y) on to a sum for each component. Colours
 * are weighted by alpha, and the sum for alpha has those weights. */
INLINE void
add_taps (const image_t *source, int layer, int spot, int x, int y, int count,
    const float *across, float down, float *sums)
{
  float weights[4], codes[4], sum = 0.0f;

  if (HAS_ALPHA && !is_chroma (layer, spot))
    source_read_run (source, ALPHA, x, y, count, IS_NARROW, codes);
  UNROLL (i, 4) {
    if (i >= count)
      continue;
    if (HAS_ALPHA && is_chroma (layer, spot))
      codes[i] = 0.25f *
          source_read_block_alpha (
              source, LESSER (x + i, (source->width - 1) / 2), y);
    weights[i] = HAS_ALPHA ? across[i] * (codes[i] + LEAST_ALPHA) : across[i];
    sum += weights[i];
  }
  sums[ALPHA] += down * sum;
  FOR_EACH_COLOUR (c, layer, spot) {
    source_read_run (source, c, x, y, count, IS_NARROW, codes);
    sum = weights[0] * codes[0];
    UNROLL (i, 3)
      sum += i + 1 < count ? weights[i + 1] * codes[i + 1] : -0.0f;
    sums[c] += down * sum;
  }
}
