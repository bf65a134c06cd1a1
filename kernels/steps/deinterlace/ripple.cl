/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds video that the means of mismatch.cl miss: thin strokes that roll up or
 * down cancel there, and a panning film under them outweighs what is left.
 *
 * Ripple is how much five rows alternate, once a field is woven with its
 * partner or with its other neighbour. A film may have some: the allowance.
 *
 *   excess     the partner's ripple beyond that, counted in allowances
 *   sharpness  the share of its allowance that the partner's ripple takes up */

#include "steps/deinterlace/cadences.cl"
#include "steps/deinterlace/cells.cl"

/* The allowance of mean squared ripple, in 8-bit codes: a little, and a share
 * of the own rows' squared slope. */
#define BASE_ALLOWANCE 20.0f
#define SLOPE_ALLOWANCE 0.02f

/* Thin strokes that move with the film, such as its own credits, have some
 * ripple with the partner, and far more with the other neighbour. So these
 * shares of the latter are left out of the excess, and of the sharpness. */
#define EXCESS_DISCOUNT 0.1f
#define SHARPNESS_DISCOUNT 0.02f

/* A tile's limit, so that one stray detail weighs less than a word of text. */
#define MAX_EXCESS 4.0f

#define CELL_RIPPLES (CELL_ROWS - 1)

/* Sums for each lane, with ripples in eighths of a code. */
typedef struct {
  floats_t squares[2]; /* with the previous field, and with the next */
  floats_t shared;     /* the product of those two ripples */
  floats_t slopes;     /* squared */
  lanes_t row_sums[CELLS][CELL_RIPPLES]; /* with the partner */
} ripple_t;

INLINE void
init_ripple (ripple_t *ripple)
{
  ripple->squares[0] = ripple->squares[1] = 0.0f;
  ripple->shared = ripple->slopes = 0.0f;
  UNROLL (cell, CELLS)
    UNROLL (i, CELL_RIPPLES)
      ripple->row_sums[cell][i] = ALL (0);
}

/* Takes three own rows, and the two between them. */
INLINE lanes_t
filter_ripple (const lanes_t *own, const lanes_t *between)
{
  return own[0] + own[2] + own[1] * ALL (6) - ((between[0] + between[1]) << 2);
}

INLINE void
add_cell (const fields_t *fields, int x, int top, int cell, bool is_whole,
    int place, ripple_t *ripple)
{
  lanes_t own[CELL_ROWS + 1], previous[CELL_ROWS], next[CELL_ROWS];

  read_cell (
      fields, x, top + 2 * CELL_ROWS * cell, is_whole, own, previous, next);
  UNROLL (i, CELL_RIPPLES) {
    lanes_t with_previous = filter_ripple (own + i, previous + i);
    lanes_t with_next = filter_ripple (own + i, next + i);
    floats_t slope = to_floats (own[i] - own[i + 2]);

    ripple->squares[0] += to_floats (with_previous) * to_floats (with_previous);
    ripple->squares[1] += to_floats (with_next) * to_floats (with_next);
    ripple->shared += to_floats (with_previous) * to_floats (with_next);
    ripple->slopes += slope * slope;
    ripple->row_sums[cell][i] += place == FIRST ? with_next : with_previous;
  }
}

/* The squared ripple of the lines that cross the whole tile. In a packed
 * format, a component has only every word_step-th lane. */
INLINE float
measure_lines (const ripple_t *ripple, int n_lanes, int word_step)
{
  int n_sums = word_step == 2 || word_step == 4 ? word_step : 1;
  float4 squares = 0.0f;

  UNROLL (cell, CELLS) {
    UNROLL (i, CELL_RIPPLES) {
      float4 sums = fold_lanes (to_floats (ripple->row_sums[cell][i]));

      sums += n_sums < 4 ? sums.zwxy : (float4) 0.0f;
      sums += n_sums < 2 ? sums.yxwz : (float4) 0.0f;
      squares += sums * sums;
    }
  }
  return divide (
      add_four (squares) * (CELLS * n_sums * n_sums), 4.0f * n_lanes);
}

/* Ripple belongs to the picture if it is in long lines, as of a blind, or if
 * the weaves with both neighbours share it. Motion weakens what they share, so
 * that counts twice. */
INLINE void
rate_ripple (
    const ripple_t *ripple, int place, int n_lanes, int word_step, float *sums)
{
  float code = (1 << get_part_bits (MEASURED_PART)) / 256.0f;
  float allowance = SLOPE_ALLOWANCE * add_lanes (ripple->slopes) +
      BASE_ALLOWANCE * CELL_RIPPLES * code * code * n_lanes;
  float scale = divide (1.0f, 8 * 8 * allowance);
  float previous = add_lanes (ripple->squares[0]);
  float next = add_lanes (ripple->squares[1]);
  float partner = place == FIRST ? next : previous;
  float other = place == FIRST ? previous : next;
  float pictured = greater (2.0f * add_lanes (ripple->shared),
      measure_lines (ripple, n_lanes, word_step));

  sums[GST_CL_SUM_EXCESS] +=
      limit ((partner - pictured - EXCESS_DISCOUNT * other) * scale - 1.0f,
          0.0f, MAX_EXCESS);
  sums[GST_CL_SUM_SHARPNESS] +=
      limit ((partner - SHARPNESS_DISCOUNT * other) * scale, 0.0f, 1.0f);
}

/* Takes the tile at word x, whose first missing row is y. */
INLINE void
measure_ripple (const step_values_t *values, const fields_t *fields, int x,
    int y, int place, float *sums)
{
  int width = values->widths[0], n_lanes = TILE_WORDS * CELLS;
  ripple_t ripple;

  init_ripple (&ripple);
  if (can_move_whole (fields, x, width)) {
    LOOP (i, TILE_WORDS / LANES)
      UNROLL (cell, CELLS)
        add_cell (fields, x + i * LANES, y, cell, true, place, &ripple);
  } else {
    /* Shorts hold the sums of half a tile's columns. */
    LOOP (i, TILE_WORDS / 2)
      UNROLL (cell, CELLS)
        add_cell (fields, clamp_index (x + 2 * i, width), y, cell, false, place,
            &ripple);
    n_lanes = TILE_WORDS / 2 * CELLS * LANES;
  }
  rate_ripple (&ripple, place, n_lanes, values->word_step, sums);
}
