/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A work-group finds where a window of a level was in the frame before, to a
 * whole sample. A candidate's cost is the variance of the differences, so a
 * change of brightness costs nothing. */

#include "loops/groups.cl"

/* Every other row of a window is compared. */
#define WINDOW 16
#define N_COMPARED (WINDOW * WINDOW / 2)

#define MAX_RADIUS 16
#define MAX_CANDIDATES ((2 * MAX_RADIUS + 1) * (2 * MAX_RADIUS + 1))
#define INDEX_BITS 11

/* The true match may be half a sample off. That costs up to this share of what
 * a whole sample along x and one along y do, or of the window's variance. */
#define SLACK_OF_STEPS 0.3f
#define SLACK_OF_VARIANCE 0.5f

typedef float16 __attribute__ ((aligned (4))) window_row_t;

/* A cost's bits are in the order of its value. */
typedef struct {
  uint least_cost, nearest, n_dips;
} winners_t;

INLINE void
clear_winners (local winners_t *winners)
{
  winners->least_cost = winners->nearest = UINT_MAX;
  winners->n_dips = 0;
}

typedef struct {
  int x, y;
  float variance;
  float slack; /* by which the true match may cost more than another */
} window_t;

typedef struct {
  global const float *own, *old;
  int width, height;
} level_t;

INLINE float
add_8 (float8 values)
{
  float4 four = values.lo + values.hi;

  return (four.x + four.z) + (four.y + four.w);
}

INLINE float
get_variance (float16 sums, float16 squares)
{
  float mean = add_8 (sums.lo + sums.hi) * (1.0f / N_COMPARED);

  return greater (
      add_8 (squares.lo + squares.hi) * (1.0f / N_COMPARED) - mean * mean,
      0.0f);
}

INLINE float16
read_row (global const float *window, int width, int row)
{
  return *(global const window_row_t *) (window + row * width);
}

/* Around (x, y), or further from the edge, to leave room for the search. */
INLINE void
place_window (const level_t *level, int x, int y, int radius, window_t *window)
{
  int last_x = level->width - WINDOW, last_y = level->height - WINDOW;
  int inset = LESSER (radius, LESSER (last_x, last_y)) / 2;
  float16 sums[3] = { 0.0f, 0.0f, 0.0f }, squares[3] = { 0.0f, 0.0f, 0.0f };

  window->x =
      inset + clamp_index (x - WINDOW / 2 - inset, last_x - 2 * inset + 1);
  window->y =
      inset + clamp_index (y - WINDOW / 2 - inset, last_y - 2 * inset + 1);

  global const float *own = level->own + window->y * level->width + window->x;

  /* The last column has no neighbour to its right, and so takes itself. */
  LOOP (row, WINDOW / 2) {
    float16 values = read_row (own, level->width, 2 * row);
    const float16 terms[] = { values - own[0],
      values - values.s123456789abcdeff,
      values - read_row (own, level->width, 2 * row + 1) };

    UNROLL (i, 3) {
      sums[i] += terms[i];
      squares[i] += terms[i] * terms[i];
    }
  }
  window->variance = get_variance (sums[0], squares[0]);
  window->slack = lesser (SLACK_OF_VARIANCE * window->variance,
      SLACK_OF_STEPS *
          (get_variance (sums[1], squares[1]) +
              get_variance (sums[2], squares[2])));
}

/* Gives the costs of three candidates side by side, from (left, top) on. Those
 * that are not within the level cost the most. */
INLINE void
compare (const level_t *level, const window_t *window, int left, int top,
    float *costs)
{
  int width = level->width, last_x = width - WINDOW,
      last_y = level->height - WINDOW;
  global const float *own = level->own + window->y * width + window->x;
  global const float *old = level->old + clamp_index (top, last_y + 1) * width +
      clamp_index (left + 2, last_x + 3) - 2;
  float16 sums[3] = { 0.0f, 0.0f, 0.0f }, squares[3] = { 0.0f, 0.0f, 0.0f };

  UNROLL (row, WINDOW / 2) {
    UNROLL (i, 3) {
      float16 difference =
          read_row (own, width, 2 * row) - read_row (old + i, width, 2 * row);

      sums[i] += difference;
      squares[i] += difference * difference;
    }
  }
  UNROLL (i, 3)
    costs[i] = (uint) top <= (uint) last_y && (uint) (left + i) <= (uint) last_x
        ? get_variance (sums[i], squares[i])
        : FLT_MAX;
}

/* Tries the vectors within a radius of (*dx, *dy), and replaces that with the
 * nearest dip in the costs that may be the true match. A pattern that repeats
 * has many. Returns the least cost. */
INLINE float
search (const level_t *level, const window_t *window, int radius, int *dx,
    int *dy, local float *costs, local winners_t *winners)
{
  int side = 2 * radius + 1;
  float least = FLT_MAX;
  uint nearest = UINT_MAX, n_dips = 0;

  for (int n = 3 * get_local_id (0); n < side * side; n += 3 * GROUP_SIZE) {
    float own[3];

    compare (level, window, window->x + *dx + n % side - radius,
        window->y + *dy + n / side - radius, own);
    UNROLL (i, 3) {
      costs[n + i] = own[i];
      least = lesser (least, own[i]);
    }
  }
  atomic_min (&winners->least_cost, as_uint (least));
  GROUP_BARRIER ();

  least = as_float (winners->least_cost);
  for (int n = get_local_id (0); n < side * side; n += GROUP_SIZE) {
    if (costs[n] > least + window->slack)
      continue;

    int x = n % side, y = n / side;
    bool is_dip = true;

    UNROLL (i, 9)
      is_dip &= costs[n] <= costs[clamp_index (y + i / 3 - 1, side) * side +
                                clamp_index (x + i % 3 - 1, side)];

    uint key = ((x - radius) * (x - radius) + (y - radius) * (y - radius))
            << INDEX_BITS |
        n;

    nearest = is_dip ? LESSER (nearest, key) : nearest;
    n_dips += is_dip;
  }
  atomic_min (&winners->nearest, nearest);
  atomic_add (&winners->n_dips, n_dips);
  GROUP_BARRIER ();

  int index = winners->nearest % (1 << INDEX_BITS);

  *dx += index % side - radius;
  *dy += index / side - radius;
  return least;
}
