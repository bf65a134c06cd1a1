/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks for a fine comb in a picture's first field, woven with the next. Thin
 * strokes that roll up or down cancel in the means of mismatch.cl, and a
 * panning film under them outweighs what is left.
 *
 * A weave's ripple is how much five of its rows alternate. Each tile adds to:
 *
 *   combs      the ripple that the picture's own detail does not explain
 *   sharpness  up to 1, as any ripple comes near to what a film may have */

#include "steps/deinterlace/tiles.cl"

/* The mean squared ripple that a film may have, in 8-bit codes: a little, and a
 * share of the own rows' squared slope. */
#define RIPPLE_FLOOR 20.0f
#define SLOPE_SHARE 0.02f

/* So a few badly combed tiles count, but not one alone. */
#define MAX_COMB 4.0f

#define CELL_RIPPLES (CELL_ROWS - 1)

/* For each lane, with ripples in eighths of a code. */
typedef struct {
  floats_t next, previous, shared, slope; /* sums of products */
  lanes_t rows[CELLS][CELL_RIPPLES];      /* sums of the ripples with next */
} ripple_t;

INLINE void
init_ripple (ripple_t *ripple)
{
  ripple->next = ripple->previous = ripple->shared = ripple->slope = 0.0f;
  UNROLL (cell, CELLS)
    UNROLL (i, CELL_RIPPLES)
      ripple->rows[cell][i] = ALL (0);
}

/* Takes three own rows, and the two between them. */
INLINE lanes_t
filter_ripple (const lanes_t *own, const lanes_t *between)
{
  return own[0] + own[2] + own[1] * ALL (6) - ((between[0] + between[1]) << 2);
}

INLINE void
measure_ripple (const lanes_t *own, const lanes_t *previous,
    const lanes_t *next, int cell, ripple_t *ripple)
{
  UNROLL (i, CELL_RIPPLES) {
    lanes_t row = filter_ripple (own + i, next + i);
    floats_t with_next = to_floats (row);
    floats_t with_previous = to_floats (filter_ripple (own + i, previous + i));
    floats_t slope = to_floats (own[i] - own[i + 2]);

    ripple->next += with_next * with_next;
    ripple->previous += with_previous * with_previous;
    ripple->shared += with_next * with_previous;
    ripple->slope += slope * slope;
    ripple->rows[cell][i] += row;
  }
}

/* The squared ripple of the lines that cross the whole tile. */
INLINE float
measure_lines (const ripple_t *ripple, int n_lanes)
{
  float squares = 0.0f;

  UNROLL (cell, CELLS) {
    UNROLL (i, CELL_RIPPLES) {
      float sum = add_lanes (to_floats (ripple->rows[cell][i]));

      squares += sum * sum;
    }
  }
  return divide (squares * CELLS, (float) n_lanes);
}

/* A picture's own ripple is in long lines, as of a fence, or else also in the
 * weave with the previous field. That weave has far more where a film's thin
 * strokes move, as in its own credits. */
INLINE void
add_ripple (const ripple_t *ripple, int n_lanes, float *sums)
{
  float code = (1 << get_part_bits (MEASURED_PART)) / 256.0f;
  float allowed = SLOPE_SHARE * add_lanes (ripple->slope) +
      RIPPLE_FLOOR * CELL_RIPPLES * code * code * n_lanes;
  float scale = divide (1.0f, 64.0f * allowed);
  float next = add_lanes (ripple->next),
        previous = add_lanes (ripple->previous);
  float explained = 0.1f * previous +
      greater (
          2.0f * add_lanes (ripple->shared), measure_lines (ripple, n_lanes));

  sums[GST_CL_SUM_COMBS] +=
      limit ((next - explained) * scale - 1.0f, 0.0f, MAX_COMB);
  sums[GST_CL_SUM_SHARPNESS] +=
      limit ((next - 0.02f * previous) * scale, 0.0f, 1.0f);
}
