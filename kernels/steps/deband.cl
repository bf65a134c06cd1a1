/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mean along one axis, of the neighbours that differ little. Opposite ones
 * count together or not at all, so that a slope stays straight up to an edge.
 */

#include "lib/dither.cl"
#include "loops/units.cl"

#define REACH (N_PAIRS * TAP_SPACING)

INLINE float
finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit)
{
  return clamp_code (filtered);
}

INLINE float
smooth_sample (
    params_t p, const image_t *source, int c, int x, int y, bool is_near_edge)
{
  int width = p->components[c].width, rows = p->layers[layer_of (c)].rows;
  float centre =
      source_read (source, c, is_near_edge ? LESSER (x, width - 1) : x, y);
  float sum = 0.0f, total = 1.0f;

  UNROLL (pair, N_PAIRS) {
    int distance = (pair + 1) * TAP_SPACING;
    float differences[2];

    UNROLL (side, 2) {
      int step = side ? distance : -distance, across = IS_DOWN ? 0 : step;
      /* A CPU would gather from an int x + across, in case that wraps. */
      long column =
          is_near_edge ? clamp_index (x + across, width) : (long) x + across;

      differences[side] = source_read (source, c, column,
                              IS_DOWN ? clamp_index (y + step, rows) : y) -
          centre;
    }

    float most = GREATER (absolute (differences[0]), absolute (differences[1]));
    float weight =
        limit (p->deband.offset - p->deband.slope * most, 0.0f, 1.0f);

    sum += weight * (differences[0] + differences[1]);
    total += 2.0f * weight;
  }
  return centre + sum / total;
}

INLINE void
smooth_units (params_t p, int layer, const image_t *source,
    const image_t *target, int y, int begin, int end, bool is_near_edge)
{
  const GstClLayerParams *l = &p->layers[layer];
  int frame_y = l->top + y * p->row_step;

  FOR_EACH_X (unit, begin, end) {
    float samples[4], filtered[4];

    source_read_unit (source, layer, unit, y, samples);
    FOR_EACH_FILTERED_SLOT (slot, layer) {
      filtered[slot] = smooth_sample (p, source, component_in (layer, slot),
          column_of (layer, slot, unit), y, is_near_edge);
      if (IS_DOWN)
        filtered[slot] +=
            dither (column_of (layer, slot, l->left + unit), frame_y, 1.0f);
    }
    finish_unit (p, layer, samples, filtered);
    target_write_unit (target, layer, unit, y, samples);
  }
}

/* A vectorised loop takes the middle of a row first, where it need not gather,
 * and then the two ends. */
INLINE void
smooth_layer (
    params_t p, int layer, const image_t *source, const image_t *target)
{
  int units = p->layers[layer].units, margin = IS_DOWN ? 1 : REACH;
  int first = LESSER (margin, units), last = GREATER (units - margin, first);

  FOR_EACH_PIECE (piece, units, p->layers[layer].rows) {
    if (IS_VECTORISED)
      smooth_units (p, layer, source, target, piece.y, first, last, false);
    for (int side = 0; side <= IS_VECTORISED; side++)
      smooth_units (p, layer, source, target, piece.y,
          side ? last : piece.begin, IS_VECTORISED && !side ? first : piece.end,
          true);
  }
}

INLINE void
smooth_bands (params_t p, const image_t *source, const image_t *target)
{
  smooth_layer (p, MAIN, source, target);
  if (N_LAYERS > 1)
    smooth_layer (p, CHROMA, source, target);
}
