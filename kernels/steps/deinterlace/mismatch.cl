/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures how badly a field fits the previous one and the next.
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

#include "steps/deinterlace/cells.cl"

/* A tile agrees with a partner if this share of its change leans to it. Its
 * vote counts half at a change of HALF_VOTE. */
#define AGREEMENT 0.3f
#define HALF_VOTE 100.0f

/* The teeth that noise and an encoder give to a tile, in 8-bit codes. */
#define LUMA_NOISE 0.7f
#define CHROMA_NOISE 3.0f

/* A tile's sums for each lane, in eighths of a code. */
typedef struct {
  floats_t change, lean;
  lanes_t teeth[2];
} mismatch_t;

INLINE void
init_mismatch (mismatch_t *tile)
{
  tile->change = tile->lean = 0.0f;
  tile->teeth[0] = tile->teeth[1] = ALL (0);
}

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
add_mismatch (const cell_t *cell, mismatch_t *tile)
{
  const lanes_t *own = cell->own;
  lanes_t mismatches[2], gaps[2], own_low, own_high, low, high;

  find_range (own, CELL_ROWS + 1, &own_low, &own_high);
  UNROLL (side, 2) {
    const lanes_t *other = cell->others[side];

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

/* Turns a sum over the lanes into a mean in 8-bit codes. */
INLINE float
get_code_scale (int part, int n_lanes)
{
  return divide (32.0f / (1 << get_part_bits (part)), (float) n_lanes);
}

INLINE void
rate_motion (const mismatch_t *tile, int n_lanes, float *sums)
{
  float scale =
      get_code_scale (LUMA_PART, 1) * get_code_scale (LUMA_PART, n_lanes);
  float change = add_lanes (tile->change) * scale;
  float lean = add_lanes (tile->lean) * scale;
  float vote = divide (1.0f, AGREEMENT * (change + HALF_VOTE));

  sums[GST_CL_SUM_CHANGE] += change;
  sums[GST_CL_SUM_SQUARED_CHANGE] += change * change;
  sums[GST_CL_SUM_LEAN] += lean * change;
  UNROLL (side, 2)
    sums[GST_CL_SUM_DISSENT + side] += vote *
        limit (AGREEMENT * change + (side ? -lean : lean), -0.1f * change,
            AGREEMENT * change);
}

INLINE void
rate_teeth (
    const mismatch_t *tile, int part, int n_lanes, float noise, float *sums)
{
  float teeth[2];

  UNROLL (side, 2)
    teeth[side] = add_lanes (to_floats (tile->teeth[side])) *
        get_code_scale (part, n_lanes);
  UNROLL (side, 2) {
    float explained = noise + lesser (0.3f * teeth[1 - side], 1.3f);

    sums[GST_CL_SUM_TEETH + side] += greater (teeth[side] - explained, 0.0f);
  }
}
