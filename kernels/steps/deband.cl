/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mean along one axis, of the neighbours that differ little. Opposite ones
 * count together or not at all, so that a slope stays straight up to an edge.
 */

#include "lib/dither.cl"
#include "loops/samples.cl"

#define REACH (N_PAIRS * TAP_SPACING)

INLINE float
finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit)
{
  return clamp_code (filtered);
}

/* The weighted differences from a sample, and the weights of their pairs. */
typedef struct {
  float sum, total;
} mean_t;

INLINE void
add_pair (params_t p, float centre, float before, float after, mean_t *mean)
{
  float most = greater (absolute (before - centre), absolute (after - centre));
  float weight = limit (p->deband.offset - p->deband.slope * most, 0.0f, 1.0f);

  mean->sum += weight * ((before - centre) + (after - centre));
  mean->total += weight;
}

/* x counts the component's samples, from the selection's first. */
INLINE float
finish_mean (params_t p, int layer, int c, int x, int y, float centre,
    const mean_t *mean)
{
  const GstClLayerParams *l = &p->layers[layer];
  float result = centre + divide (mean->sum, 1.0f + 2.0f * mean->total);

  return IS_DOWN ? result + dither (l->left * per_unit (layer, c) + x, l->top + y * p->row_step, 1.0f)
                 : result;
}

#if SHAPE_STRIPS

/* A strip has a line of floats for each component, with room for its edges. */
INLINE global float *
get_line (params_t p, global float *work, int c)
{
  return work + (3 * get_group_id (0) + c) * p->deband.line_floats + REACH;
}

INLINE void
fill_lines (params_t p, int layer, const image_t *source, int y, global float *work)
{
  FOR_EACH_COMPONENT (c, layer) {
    global float *line = get_line (p, work, c);
    int width = p->components[c].width;

    if (!is_filtered (c))
      continue;
    FOR_EACH_X (x, 0, width)
      line[x] = source_read (source, c, x, y);

    float first = line[0], last = line[width - 1];

    FOR_EACH_X (x, 0, REACH) {
      line[x - REACH] = first;
      (line + width)[x] = last;
    }
    line[width + REACH] = last;
  }
}

INLINE void
smooth_layer (params_t p, int layer, const image_t *source,
    const image_t *target, global float *work)
{
  int rows = p->layers[layer].rows;

  FOR_EACH_PIECE (piece, p->layers[layer].units, rows) {
    if (!IS_DOWN)
      fill_lines (p, layer, source, piece.y, work);
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4], filtered[4];

      source_read_unit (source, layer, unit, piece.y, samples);
      FOR_EACH_FILTERED_SLOT (slot, layer) {
        int c = component_in (layer, slot);
        long x = column_of (layer, slot, unit);
        mean_t mean = { 0 };

        UNROLL (pair, N_PAIRS) {
          int far = (pair + 1) * TAP_SPACING;

          if (IS_DOWN)
            add_pair (p, samples[slot],
                source_read (source, c, x, GREATER (piece.y - far, 0)),
                source_read (source, c, x, LESSER (piece.y + far, rows - 1)), &mean);
          else
            add_pair (p, samples[slot], get_line (p, work, c)[x - far],
                get_line (p, work, c)[x + far], &mean);
        }
        filtered[slot] = finish_mean (p, layer, c, x, piece.y, samples[slot], &mean);
      }
      finish_unit (p, layer, samples, filtered);
      target_write_unit (target, layer, unit, piece.y, samples);
    }
  }
}

#else

/* Adds a pair of taps to the lanes that have so many samples of their component
 * in a quad. */
INLINE void
add_quads (params_t p, int layer, const image_t *source, int x, int top, int far,
    int count, const quad_t *centres, mean_t means[][4])
{
  quad_t sides[2][COLUMN_ROWS];

  UNROLL (side, 2) {
    int step = side ? far : -far;

    read_quads (p, source, layer, IS_DOWN ? x : x + step / count,
        IS_DOWN ? top + step : top, COLUMN_ROWS, sides[side]);
  }
  UNROLL (row, COLUMN_ROWS) {
    FOR_EACH_LANE (lane, layer) {
      if (quad_units (layer) * per_unit (layer, lane_component (layer, lane)) == count)
        add_pair (p, centres[row].lanes[lane], sides[0][row].lanes[lane],
            sides[1][row].lanes[lane], &means[row][lane]);
    }
  }
}

INLINE void
smooth_layer (params_t p, int layer, const image_t *source,
    const image_t *target, global float *work)
{
  FOR_EACH_QUAD_COLUMN (piece, p, layer) {
    quad_t quads[COLUMN_ROWS], filtered[COLUMN_ROWS];
    mean_t means[COLUMN_ROWS][4] = { 0 };
    int x = piece.begin, top = piece.y * COLUMN_ROWS;

    read_quads (p, source, layer, x, top, COLUMN_ROWS, quads);
    LOOP (pair, N_PAIRS) {
      UNROLL (shift, 3)
        add_quads (p, layer, source, x, top, (pair + 1) * TAP_SPACING, 1 << shift, quads, means);
    }
    UNROLL (row, COLUMN_ROWS) {
      FOR_EACH_LANE (lane, layer)
        filtered[row].lanes[lane] = finish_mean (p, layer,
            lane_component (layer, lane), lane_column (layer, lane, x),
            top + row, quads[row].lanes[lane], &means[row][lane]);
    }
    write_quads (p, source, target, layer, x, top, COLUMN_ROWS, quads, filtered);
  }
}

#endif

INLINE void
smooth_bands (params_t p, const image_t *source, const image_t *target, global float *work)
{
  smooth_layer (p, MAIN, source, target, work);
  if (N_LAYERS > 1)
    smooth_layer (p, CHROMA, source, target, work);
}
