/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures how badly a field fits the previous one and the next. A work-group
 * takes a band.
 *
 * A field's mismatch with another is the difference of their means over 8 rows
 * of the frame, which leaves out fine detail and most noise. In 8-bit codes:
 *
 *   change   the squared difference of the two mismatches: how much moves
 *   lean     the previous field's squared mismatch less the next one's. It is
 *            +-change in a film, and near 0 in video
 *   dissent  counts the tiles that move, and do not lean to the partner
 *   teeth    how far all of the partner's rows lie above or below all own rows,
 *            beyond what noise and the other field explain: a comb */

#include "loops/groups.cl"
#include "steps/deinterlace/ripple.cl"

/* A tile agrees with a partner if this share of its change leans to it. Its
 * vote counts half at a change of HALF_VOTE. */
#define AGREEMENT 0.3f
#define HALF_VOTE 100.0f

typedef float group_sums_t[GST_CL_N_SUMS][GROUP_SIZE];

/* For each lane, in eighths of a code. */
typedef struct {
  floats_t change, lean;
  lanes_t teeth[2];
} tile_t;

INLINE void
find_range (const lanes_t *rows, int count, lanes_t *low, lanes_t *high)
{
  *low = *high = rows[0];
  UNROLL (i, CELL_ROWS + 1) {
    if (i < count) {
      *low = least (*low, rows[i]);
      *high = most (*high, rows[i]);
    }
  }
}

/* The outer two of the own rows count half. */
INLINE void
measure_cell (const fields_t *fields, int x, int y, bool is_whole, tile_t *tile)
{
  lanes_t own[CELL_ROWS + 1], others[2][CELL_ROWS], mismatches[2], gaps[2];
  lanes_t own_low, own_high, low, high;

  read_cell (fields, x, y, is_whole, own, others[0], others[1]);
  find_range (own, CELL_ROWS + 1, &own_low, &own_high);
  UNROLL (side, 2) {
    const lanes_t *other = others[side];

    find_range (other, CELL_ROWS, &low, &high);
    gaps[side] = most (most (own_low - high, low - own_high), ALL (0)) << 3;
    mismatches[side] = own[0] + own[4] +
        ((own[1] + own[2] + own[3] - other[0] - other[1] - other[2] - other[3])
            << 1);
  }

  lanes_t difference = mismatches[0] - mismatches[1];

  tile->change += to_floats (difference) * to_floats (difference);
  tile->lean +=
      to_floats (difference) * to_floats (mismatches[0] + mismatches[1]);
  UNROLL (side, 2)
    tile->teeth[side] += least (gaps[side], size_of (difference));
}

/* Returns how many of the tile's lanes have been filled, over all its cells. */
INLINE int
measure_tile (const fields_t *fields, int x, int y, int width, tile_t *tile)
{
  tile->change = tile->lean = 0.0f;
  tile->teeth[0] = tile->teeth[1] = ALL (0);
  if (can_move_whole (fields, x, width)) {
    LOOP (i, TILE_WORDS / LANES)
      UNROLL (cell, CELLS)
        measure_cell (
            fields, x + i * LANES, y + 2 * CELL_ROWS * cell, true, tile);
    return TILE_WORDS * CELLS;
  }

  /* Shorts hold the teeth of half a tile's columns. */
  LOOP (i, TILE_WORDS / 2 * CELLS)
    measure_cell (fields, clamp_index (x + i / CELLS * 2, width),
        y + 2 * CELL_ROWS * (i % CELLS), false, tile);
  return TILE_WORDS / 2 * CELLS * LANES;
}

INLINE void
add_tile (const tile_t *tile, int n_lanes, float *sums)
{
  float to_codes = 32.0f / (1 << get_part_bits (MEASURED_PART));
  float scale = divide (to_codes, (float) n_lanes);
  float change = add_lanes (tile->change) * to_codes * scale;
  float lean = add_lanes (tile->lean) * to_codes * scale;
  float vote = divide (1.0f, AGREEMENT * (change + HALF_VOTE));
  float teeth[2];

  sums[GST_CL_SUM_CHANGE] += change;
  sums[GST_CL_SUM_SQUARED_CHANGE] += change * change;
  sums[GST_CL_SUM_LEAN] += lean * change;
  UNROLL (side, 2)
    teeth[side] = add_lanes (to_floats (tile->teeth[side])) * scale;
  UNROLL (side, 2) {
    float explained = lesser (0.7f + 0.3f * teeth[1 - side], 2.0f);

    sums[GST_CL_SUM_DISSENT + side] += vote *
        limit (AGREEMENT * change + (side ? -lean : lean), -0.1f * change,
            AGREEMENT * change);
    sums[GST_CL_SUM_TEETH + side] += greater (teeth[side] - explained, 0.0f);
  }
}

INLINE void
measure_bands (const image_t *own, const image_t *previous, const image_t *next,
    const step_values_t *values, global GstClBand *bands,
    global const GstClFilmState *state, local group_sums_t *group)
{
  int band = get_group_id (0), width = values->widths[0];
  /* Repeated rows would look like teeth, so the first and last band move in. */
  int last = (values->rows[0] - GST_CL_BAND_ROWS - 1 + values->parity) & ~1;
  int y = 1 - values->parity +
      GREATER (LESSER (band * GST_CL_BAND_ROWS, last), 2 * values->parity);
  float sums[GST_CL_N_SUMS] = { 0 };
  int ripple_place = find_ripple_place (values, state);
  fields_t fields;
  tile_t tile;

  init_fields (&fields, values, 0);
  set_field (&fields, GST_CL_FIELD_OWN, own, 0);
  set_field (&fields, GST_CL_FIELD_PREVIOUS, previous, 0);
  set_field (&fields, GST_CL_FIELD_NEXT, next, 0);
  /* The last tile of a band overlaps the one before. */
  for (int x = get_local_id (0) * TILE_WORDS; x < width;
       x += GROUP_SIZE * TILE_WORDS) {
    int left = LESSER (x, width - TILE_WORDS);

    add_tile (&tile, measure_tile (&fields, left, y, width, &tile), sums);
    if (ripple_place != MIDDLE)
      measure_ripple (values, &fields, left, y, ripple_place, sums);
  }

  UNROLL (i, GST_CL_N_SUMS)
    (*group)[i][get_local_id (0)] = sums[i];
  GROUP_BARRIER ();
  FOR_EACH_IN_GROUP (i, GST_CL_N_SUMS) {
    if (band < values->n_bands)
      bands[band].sums[i] = add_group ((*group)[i]);
  }
}
