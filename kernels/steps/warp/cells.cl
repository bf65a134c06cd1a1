/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads only the step's values, and writes a GstClWarpCell for each cell: its
 * polynomial, and which kind of work it needs. */

#include "steps/warp/map.cl"

#define HALF_WIDTH (GST_CL_CELL_WIDTH / 2.0f)
#define HALF_HEIGHT (GST_CL_CELL_HEIGHT / 2.0f)

/* The polynomial passes through three rows of four nodes. It is checked at four
 * more, where its error is largest. */
#define N_FITTED 12
#define N_NODES 16

/* In the source's pixels, and as a share of a coordinate, which a float rounds.
 */
#define TOLERANCE 0.001f
#define ROUNDING 4e-7f

/* How many samples around a point its taps, and the words that hold them,
 * reach. */
#define TAP_REACH 4

INLINE float
node_x (int node)
{
  return HALF_WIDTH *
      (node < N_FITTED ? limit (node % 4 - 1.5f, -1.0f, 1.0f)
                       : PICK (node - N_FITTED, 0.0f, 0.0f, -0.8f, 0.8f));
}

INLINE float
node_y (int node)
{
  return HALF_HEIGHT * (node < N_FITTED ? node / 4 - 1.0f : node % 2 - 0.5f);
}

/* The terms are exact for a map that only moves by whole pixels. */
INLINE void
fit (const float *nodes, float terms[3][4])
{
  const float near = HALF_WIDTH / 2,
              gap = HALF_WIDTH * HALF_WIDTH - near * near;
  float rows[3][4];

  UNROLL (row, 3) {
    const float *f = nodes + 4 * row;
    float even = 0.5f * (f[2] + f[1]), odd = (f[2] - f[1]) * (0.5f / near);

    rows[row][2] = (0.5f * (f[3] + f[0]) - even) * (1.0f / gap);
    rows[row][3] = ((f[3] - f[0]) * (0.5f / HALF_WIDTH) - odd) * (1.0f / gap);
    rows[row][0] = even - near * near * rows[row][2];
    rows[row][1] = odd - near * near * rows[row][3];
  }
  UNROLL (i, 4) {
    float above = rows[0][i] - rows[1][i], below = rows[2][i] - rows[1][i];

    terms[0][i] = rows[1][i];
    terms[1][i] = (below - above) * (0.5f / HALF_HEIGHT);
    terms[2][i] = (below + above) * (0.5f / (HALF_HEIGHT * HALF_HEIGHT));
  }
}

INLINE float
add_errors (const float *nodes, float terms[3][4])
{
  float sum = 0.0f;

  UNROLL (n, N_NODES - N_FITTED) {
    float x = node_x (N_FITTED + n), y = node_y (N_FITTED + n), value = 0.0f;

    UNROLL (i, 4)
      value = value * x + terms[0][3 - i] +
          y * (terms[1][3 - i] + y * terms[2][3 - i]);
    sum += absolute (value - nodes[N_FITTED + n]);
  }
  return sum;
}

/* Within the cell, the most by which a polynomial differs from its middle, and
 * its steepest slopes. These bounds are what keeps a plain cell's reads within
 * the source. */
typedef struct {
  float spread, across, down;
} bounds_t;

INLINE void
find_bounds (float terms[3][4], bounds_t *bounds)
{
  bounds->spread = bounds->across = bounds->down = 0.0f;
  UNROLL (n, 11) {
    int j = (n + 1) / 4, i = (n + 1) % 4;
    float size = absolute (terms[j][i]) *
        (PICK (j, 1.0f, HALF_HEIGHT, HALF_HEIGHT * HALF_HEIGHT, 0.0f) *
            PICK (i, 1.0f, HALF_WIDTH, HALF_WIDTH * HALF_WIDTH,
                HALF_WIDTH * HALF_WIDTH * HALF_WIDTH));

    bounds->spread += size;
    bounds->across += size * (i / HALF_WIDTH);
    bounds->down += size * (j / HALF_HEIGHT);
  }
}

/* Each comparison fails for a NaN, which so makes the cell a general one. */
INLINE void
describe_cell (values_t v, float nodes[3][N_NODES], global GstClWarpCell *cell)
{
  float least = nodes[2][0], most = least;

  UNROLL (n, N_NODES) {
    least = lesser (least, nodes[2][n]);
    most = greater (most, nodes[2][n]);
  }

  bool is_plain = least > most - least, is_border = most < least - most;

  UNROLL (axis, 2) {
    float terms[3][4];
    bounds_t bounds;

    fit (nodes[axis], terms);
    find_bounds (terms, &bounds);

    float errors = add_errors (nodes[axis], terms), middle = terms[0][0];
    float block = v->blocks[axis], half_size = 0.5f * v->source_size[axis];
    float inset = half_size - absolute (middle + 0.5f - half_size);
    float luma_step = vector_length (bounds.across, bounds.down);
    float chroma_step = vector_length (
        bounds.across * v->blocks[0], bounds.down * v->blocks[1]);

    is_plain &= errors < 4.0f * (TOLERANCE + ROUNDING * middle) &&
        luma_step < SLIGHT_SHRINK && chroma_step < SLIGHT_SHRINK * block &&
        inset > bounds.spread + TAP_REACH * block;
    is_border |= !v->is_closed[axis] &&
        -inset > bounds.spread + 2.0f * errors + chroma_step;
    UNROLL (n, 12)
      cell->terms[axis][n / 4][n % 4] = terms[n / 4][n % 4];
  }
  cell->kind = is_border ? GST_CL_CELL_BORDER
      : is_plain         ? GST_CL_CELL_PLAIN
                         : GST_CL_CELL_GENERAL;
}

INLINE void
plan_cells (values_t v, global GstClWarpCell *cells)
{
  FOR_EACH_PIECE (piece, v->cells_across, v->cells_down) {
    for (int column = piece.begin; column < piece.end; column++) {
      float nodes[3][N_NODES];

      LOOP (turn, N_NODES / N_LANES) {
        points_t points;

        FOR_EACH_LANE (i) {
          points.x[i] =
              column * GST_CL_CELL_WIDTH + HALF_WIDTH + node_x (turn + i);
          points.y[i] =
              piece.y * GST_CL_CELL_HEIGHT + HALF_HEIGHT + node_y (turn + i);
        }
        locate (v, &points);
        FOR_EACH_LANE (i) {
          nodes[0][turn + i] = points.x[i];
          nodes[1][turn + i] = points.y[i];
          nodes[2][turn + i] = points.margin[i];
        }
      }
      describe_cell (v, nodes, cells + piece.y * v->cells_across + column);
    }
  }
}
