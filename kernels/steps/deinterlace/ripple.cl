/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the video that the means of mismatch.cl miss: thin strokes that roll up
 * or down cancel there, and a small graphic is outvoted by the film around it.
 *
 * Ripple is how much five rows alternate, once a picture's second field is
 * woven with its partner, which came before it, or with its other neighbour. A
 * film may have some: the allowance. Three more signs of video count with the
 * partner's:
 *
 *   zigzag     four rows that go up and down by turns, as an edge or a single
 *              line never does
 *   drift      the part of the ripple that comes from a slow roll, in which the
 *              two neighbours lie off to opposite sides
 *   doubling   rows that are copies, as in a roll of one row a field
 *
 * A tile gets two ratings, which its band adds up:
 *
 *   excess     those four beyond the allowance, counted in allowances
 *   sharpness  the share of its allowance that the partner's ripple takes up */

#include "steps/deinterlace/cells.cl"

/* The allowance of mean squared ripple, in 8-bit codes: a little, and a share
 * of the own rows' squared slope. */
#define BASE_ALLOWANCE 18.0f
#define SLOPE_ALLOWANCE 0.01f

/* A zigzag and a doubled edge count from so many 8-bit codes, which noise does
 * not reach. */
#define LEAST_ZIGZAG 12
#define LEAST_EDGE 16

/* What the other signs of video weigh against ripple. */
#define ZIGZAG_WEIGHT 3.0f
#define DRIFT_WEIGHT 2.5f
#define DOUBLING_WEIGHT 5.0f

/* Ripple belongs to the film if the weaves with both neighbours share it, or if
 * it is in long lines, as of a blind. Motion hides some of each, so they count
 * more than once. */
#define SHARED_WEIGHT 3.0f
#define LINES_WEIGHT 1.5f

/* Thin strokes that move with the film, such as its own credits, have some
 * ripple with the partner, and far more with the other neighbour. So these
 * shares of the latter are left out of the excess, and of the sharpness. */
#define EXCESS_DISCOUNT 0.33f
#define SHARPNESS_DISCOUNT 0.02f

#define CELL_RIPPLES (CELL_ROWS - 1)

/* A tile's sums for each lane, with ripples in eighths of a code. The pairs are
 * for the partner, and for the other neighbour. */
typedef struct {
  floats_t squares[2];
  floats_t offsets[2]; /* ripple times slope */
  floats_t shared;     /* the product of the two ripples */
  floats_t slopes;     /* squared */
  floats_t zigzags;    /* with the partner, squared */
  lanes_t doubling; /* copies of the row above, less those of the one below */
  lanes_t row_sums[CELLS][CELL_RIPPLES]; /* of the ripple with the partner */
} ripple_t;

INLINE void
init_ripple (ripple_t *ripple)
{
  UNROLL (side, 2)
    ripple->squares[side] = ripple->offsets[side] = 0.0f;
  ripple->shared = ripple->slopes = ripple->zigzags = 0.0f;
  ripple->doubling = ALL (0);
  UNROLL (i, CELLS)
    UNROLL (j, CELL_RIPPLES)
      ripple->row_sums[i][j] = ALL (0);
}

INLINE lanes_t
scale_codes (int part, int codes_of_8_bits)
{
  return ALL ((codes_of_8_bits << get_part_bits (part)) >> 8);
}

/* Takes three own rows, and the two between them. */
INLINE lanes_t
filter_ripple (const lanes_t *own, const lanes_t *between)
{
  return own[0] + own[2] + own[1] * ALL (6) - ((between[0] + between[1]) << 2);
}

/* The smallest step of the stronger zigzag among five rows. One that stands
 * still is the film's, so the changes of the two rows between limit it. */
INLINE lanes_t
measure_zigzag (int part, const lanes_t *own, const lanes_t *between,
    const lanes_t *changes)
{
  lanes_t upper = between[0], lower = between[1];
  lanes_t above = upper - own[0], below = lower - own[2];
  lanes_t bright = least (least (upper, lower) - own[1], most (above, below));
  lanes_t dark = least (own[1] - most (upper, lower), -least (above, below));
  lanes_t step = least (most (bright, dark), (changes[0] + changes[1]) << 1);

  return most (step - scale_codes (part, LEAST_ZIGZAG), ALL (0));
}

/* How surely the row between two own rows is a copy: of the near one in the
 * partner, and of the far one in the other neighbour. */
INLINE lanes_t
measure_doubling (
    int part, lanes_t near, lanes_t far, lanes_t partner, lanes_t other)
{
  lanes_t errors =
      (size_of (partner - near) << 3) + (size_of (other - far) << 1);

  return most (
      size_of (near - far) - scale_codes (part, LEAST_EDGE) - errors, ALL (0));
}

/* The cell is the index-th of its column. */
INLINE void
add_ripple (const cell_t *cell, int part, int index, ripple_t *ripple)
{
  const lanes_t *partner = cell->others[0], *other = cell->others[1];
  lanes_t changes[CELL_ROWS];

  UNROLL (i, CELL_ROWS)
    changes[i] = size_of (partner[i] - other[i]);
  UNROLL (i, CELL_RIPPLES) {
    const lanes_t *own = cell->own + i;
    lanes_t with_partner = filter_ripple (own, partner + i);
    floats_t ripples[2] = { to_floats (with_partner),
      to_floats (filter_ripple (own, other + i)) };
    floats_t slope = to_floats (own[0] - own[2]);
    floats_t zigzag =
        to_floats (measure_zigzag (part, own, partner + i, changes + i));

    UNROLL (side, 2) {
      ripple->squares[side] += ripples[side] * ripples[side];
      ripple->offsets[side] += ripples[side] * slope;
    }
    ripple->shared += ripples[0] * ripples[1];
    ripple->slopes += slope * slope;
    ripple->zigzags += zigzag * zigzag;
    ripple->doubling +=
        measure_doubling (part, own[0], own[1], partner[i], other[i]) -
        measure_doubling (part, own[1], own[0], partner[i], other[i]);
    ripple->row_sums[index][i] += with_partner;
  }
}

/* The squared ripple of the lines that cross the whole tile. In a packed
 * format, a component has only every word_step-th lane. */
INLINE float
measure_lines (const ripple_t *ripple, int n_lanes, int n_cells, int word_step)
{
  int n_sums = word_step == 2 || word_step == 4 ? word_step : 1;
  float4 squares = 0.0f;

  UNROLL (i, CELLS) {
    UNROLL (j, CELL_RIPPLES) {
      float4 sums = fold_lanes (to_floats (ripple->row_sums[i][j]));

      sums += n_sums < 4 ? sums.zwxy : (float4) 0.0f;
      sums += n_sums < 2 ? sums.yxwz : (float4) 0.0f;
      squares += sums * sums;
    }
  }
  return divide (
      add_four (squares) * (n_cells * n_sums * n_sums), 4.0f * n_lanes);
}

/* Returns the drift as squared ripple. In a film that moves up or down, the
 * partner has no offset, so the smaller of the two counts. */
INLINE float
measure_drift (const ripple_t *ripple, float slopes)
{
  float partner = add_lanes (ripple->offsets[0]);
  float other = add_lanes (ripple->offsets[1]);
  float offset = greater (
      greater (lesser (partner, -other), lesser (-partner, other)), 0.0f);

  return offset * divide (offset, slopes + 1.0f);
}

/* Returns the tile's excess, and sets its sharpness. */
INLINE float
rate_ripple (const ripple_t *ripple, int part, int n_lanes, int n_cells,
    int word_step, float *sharpness)
{
  float code = (1 << get_part_bits (part)) / 256.0f;
  float slopes = add_lanes (ripple->slopes);
  float allowance = SLOPE_ALLOWANCE * slopes +
      BASE_ALLOWANCE * CELL_RIPPLES * code * code * n_lanes;
  float scale = divide (1.0f, 8 * 8 * allowance);
  float partner = add_lanes (ripple->squares[0]);
  float other = add_lanes (ripple->squares[1]);
  float doubling = add_lanes (to_floats (ripple->doubling));
  float of_video = partner + DRIFT_WEIGHT * measure_drift (ripple, slopes) +
      8 * 8 *
          (ZIGZAG_WEIGHT * add_lanes (ripple->zigzags) +
              DOUBLING_WEIGHT * doubling *
                  divide (doubling, (float) CELL_RIPPLES * n_lanes));
  float of_film = EXCESS_DISCOUNT * other +
      greater (SHARED_WEIGHT * add_lanes (ripple->shared),
          LINES_WEIGHT * measure_lines (ripple, n_lanes, n_cells, word_step));

  *sharpness =
      limit ((partner - SHARPNESS_DISCOUNT * other) * scale, 0.0f, 1.0f);
  return greater ((of_video - of_film) * scale - 1.0f, 0.0f);
}
