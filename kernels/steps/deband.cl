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

  return IS_DOWN ? result +
          dither (
              l->left * per_unit (layer, c) + x, l->top + y * p->row_step, 1.0f)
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
fill_lines (
    params_t p, int layer, const image_t *source, int y, global float *work)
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
                source_read (source, c, x, LESSER (piece.y + far, rows - 1)),
                &mean);
          else
            add_pair (p, samples[slot], get_line (p, work, c)[x - far],
                get_line (p, work, c)[x + far], &mean);
        }
        filtered[slot] =
            finish_mean (p, layer, c, x, piece.y, samples[slot], &mean);
      }
      finish_unit (p, layer, samples, filtered);
      target_write_unit (target, layer, unit, piece.y, samples);
    }
  }
}

#else

/* Reads the quad that lies so many samples to the right of quad x, or below it.
 * With has_words, it is within the row, and aligned. */
INLINE void
read_tap (params_t p, int layer, const image_t *source, int x, int y, int far,
    bool has_words, float *lanes)
{
  uint stored[4][MAX_SAMPLES];

  if (IS_DOWN)
    y = clamp_index (y + far, p->layers[layer].rows);
  FOR_EACH_STORED (c, layer) {
    int count = quad_units (layer) * per_unit (layer, c);

    if (has_words)
      source_read_several (source, c, (long) x + (IS_DOWN ? 0 : far / count), y,
          count, true, stored[c]);
  }
  FOR_EACH_LANE (lane, layer) {
    int c = lane_component (layer, lane) % 4;
    int column = lane_column (layer, lane, x) + (IS_DOWN ? 0 : far);

    lanes[lane] = has_words
        ? source_decode (source, c, stored[c][lane_column (layer, lane, 0)])
        : source_read (
              source, c, clamp_index (column, p->components[c].width), y);
  }
}

INLINE void
add_taps (params_t p, int layer, const image_t *source, int x, int y, int pair,
    bool has_words, const quad_t *centre, mean_t *means)
{
  float before[4], after[4];

  read_tap (
      p, layer, source, x, y, -(pair + 1) * TAP_SPACING, has_words, before);
  read_tap (p, layer, source, x, y, (pair + 1) * TAP_SPACING, has_words, after);
  FOR_EACH_LANE (lane, layer) {
    if (is_filtered (lane_component (layer, lane)))
      add_pair (
          p, centre->lanes[lane], before[lane], after[lane], &means[lane]);
  }
}

/* Going down, two rows that lie a tap apart share nearly all their taps. */
#define ROWS_AT_ONCE (IS_DOWN ? 2 : 1)
#define FOR_EACH_AT_ONCE(i) UNROLL (i, ROWS_AT_ONCE)

#if GST_CL_TILE_ROWS != 2 * TAP_SPACING
#error "A tile must be twice TAP_SPACING high"
#endif
#if N_PAIRS != 8
#error "EACH_PAIR must list the pairs"
#endif
#define EACH_PAIR(DO) DO (0) DO (1) DO (2) DO (3) DO (4) DO (5) DO (6) DO (7)
#define ADD_TAPS_IN_WORDS(pair)                                                \
  FOR_EACH_AT_ONCE (i)                                                         \
    add_taps (p, layer, source, x, y + i * TAP_SPACING, pair, true, &quads[i], \
        means[i]);

INLINE void
smooth_layer (params_t p, int layer, const image_t *source,
    const image_t *target, global float *work)
{
  int reach = IS_DOWN ? 0 : REACH / quad_units (layer);

  FOR_EACH_QUAD_COLUMN (piece, p, layer) {
    int x = piece.begin;
    bool has_words = is_inside (p, layer, x - reach) &&
        is_inside (p, layer, x + reach) &&
        source_is_aligned (source, layer, quad_units (layer));

    LOOP (row, GST_CL_TILE_ROWS / ROWS_AT_ONCE) {
      int y = piece.y * GST_CL_TILE_ROWS + row;
      mean_t means[ROWS_AT_ONCE][4] = { 0 };
      quad_t quads[ROWS_AT_ONCE], filtered;

      if (y >= p->layers[layer].rows)
        break;
      FOR_EACH_AT_ONCE (i)
        read_quads (p, source, layer, x, y + i * TAP_SPACING, 1, &quads[i]);
      if (has_words) {
        /* Written out, since NVIDIA's compiler does not unroll a loop so large.
         */
        EACH_PAIR (ADD_TAPS_IN_WORDS)
      } else {
        LOOP (pair, N_PAIRS) {
          FOR_EACH_AT_ONCE (i)
            add_taps (p, layer, source, x, y + i * TAP_SPACING, pair, false,
                &quads[i], means[i]);
        }
      }
      FOR_EACH_AT_ONCE (i) {
        int own_y = y + i * TAP_SPACING;

        FOR_EACH_LANE (lane, layer)
          filtered.lanes[lane] = finish_mean (p, layer,
              lane_component (layer, lane), lane_column (layer, lane, x), own_y,
              quads[i].lanes[lane], &means[i][lane]);
        write_quads (
            p, source, target, layer, x, own_y, 1, &quads[i], &filtered);
      }
    }
  }
}

#endif

INLINE void
smooth_bands (params_t p, const image_t *source, const image_t *target,
    global float *work)
{
  smooth_layer (p, MAIN, source, target, work);
  if (N_LAYERS > 1)
    smooth_layer (p, CHROMA, source, target, work);
}
