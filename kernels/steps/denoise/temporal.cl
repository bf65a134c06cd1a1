/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Kalman filter for each cell of 8x8 samples. The history is a running mean
 * of the noisy frames, moved along with each block of luma. A cell takes more
 * of the new frame the more the two differ beyond what noise explains, and
 * keeps count of the variance that it has left, as a share of one frame's.
 */

#include "steps/denoise/cells.cl"

#define CELL_SAMPLES 64.0f

/* A cell's floats in the work buffer, in units of the noise's variance: the
 * mean square of its differences, beyond what is expected; the same for the
 * means of its quarters; their mean; and the error that all this suggests. */
#define FINE 0
#define COARSE 1
#define OFFSET 2
#define ERROR 3

/* What noise alone exceeds about once in 500 cells. */
#define FINE_LIMIT 0.6f
#define WIDE_FINE_LIMIT 0.18f
#define COARSE_LIMIT 3.2f
#define WIDE_OFFSET_LIMIT 9.5f

/* The spatial filter removes most noise, but none of an error. */
#define ERROR_WEIGHT 10.0f
#define SPREAD_WEIGHT 0.15f

/* In deviations of what noise adds to a block's match. */
#define NEIGHBOUR_LIMIT 1.0f
#define SEARCH_LIMIT 2.5f
#define SEARCH_ROUNDS 6

/* A cut is where this share of the cells has an error over the noise. */
#define CUT_SHARE 0.6f
#define CUT_PROBES 16

INLINE global float *
get_tests (plane_t plane, global float *work, int test)
{
  return work + plane->tests + test * plane->cell_pitch * (plane->down + 2);
}

/* Stores a cell's value. A cell at the edge also fills the border beside it. */
INLINE void
store_cell (
    plane_t plane, global float *cells, int x, int y, float value, float border)
{
  for (int row = y - (y == 0); row <= y + (y == plane->down - 1); row++) {
    for (int column = x - (x == 0); column <= x + (x == plane->across - 1);
         column++)
      cells[cell_index (plane, column, row)] =
          row == y && column == x ? value : border;
  }
}

/* A vector leads from a place in this frame to the same thing in the history.
 */
INLINE global int *
vector_at (values_t v, global uchar *state, int x, int y)
{
  return (global int *) state + v->vectors +
      clamp_index (y, v->blocks_down) * v->blocks_across +
      clamp_index (x, v->blocks_across);
}

#define MAKE_VECTOR(x, y) ((y) *256 + (x))
#define VECTOR_Y(vector) (((vector) + 128) >> 8)
#define VECTOR_X(vector) ((vector) -VECTOR_Y (vector) * 256)

/* The vector of the cell's block, in the plane's own samples. Half a chroma
 * sample is rounded up and down by turns. */
INLINE int
get_cell_vector (values_t v, plane_t plane, global uchar *state, int x, int y)
{
  int vector = *vector_at (v, state, (x << plane->x_shift) / BLOCK_CELLS,
      (y << plane->y_shift) / BLOCK_CELLS);

  return MAKE_VECTOR (
      (VECTOR_X (vector) + (v->is_odd << plane->x_shift >> 1)) >>
          plane->x_shift,
      (VECTOR_Y (vector) + (v->is_odd << plane->y_shift >> 1)) >>
          plane->y_shift);
}

INLINE global const ushort *
old_cell (
    values_t v, plane_t plane, global uchar *previous, int x, int y, int vector)
{
  return (global const ushort *) previous + v->history +
      cell_start (plane, x, y) + VECTOR_Y (vector) * plane->pitch +
      VECTOR_X (vector);
}

INLINE float
old_variance (plane_t plane, global uchar *previous, int x, int y, int vector)
{
  return ((global const float *) previous)[plane->variances +
      cell_index (plane,
          clamp_index (x + ((VECTOR_X (vector) + 4) >> 3), plane->across),
          clamp_index (y + ((VECTOR_Y (vector) + 4) >> 3), plane->down))];
}

/* A GPU searches for a block with a team of work-items, one for each column.
 * All of a work-group's teams meet at the same barriers. */
typedef struct {
  global const ushort *now, *old;
  int pitch, across, down; /* no cells for a team beyond the last block */
  local float *sums;       /* one for each member */
  int column[BLOCK_CELLS][CELL / 2]; /* the member's samples of this frame */
} block_t;

#if TEAM == 1

#define load_column(block)

INLINE float
add_squares (const block_t *block, int offset, bool is_wanted)
{
  float8 sums[2] = { 0.0f, 0.0f };

  for (int y = 0; is_wanted && y < block->down * CELL; y += 4) {
    for (int x = 0; x < block->across * CELL; x += CELL) {
      UNROLL (i, 2) {
        long place = (long) (y + 2 * i) * block->pitch + x;
        float8 difference = LOAD_ALIGNED_ROW (block->now + place) -
            LOAD_ROW (block->old + offset + place);

        sums[i] += difference * difference;
      }
    }
  }

  float8 both = sums[0] + sums[1];
  float4 sum = both.lo + both.hi;

  return SUM4 (sum);
}

#else

/* Goes over every other row of the work-item's column. */
#define FOR_EACH_MATCHED(cell, i, block)                  \
  UNROLL (cell, BLOCK_CELLS)                              \
    if (cell < (block)->down &&                           \
        get_local_id (0) % TEAM < (block)->across * CELL) \
      UNROLL (i, CELL / 2)

INLINE void
load_column (block_t *block)
{
  global const ushort *now = block->now + get_local_id (0) % TEAM;

  FOR_EACH_MATCHED (cell, i, block)
    block->column[cell][i] = now[(cell * CELL + 2 * i) * block->pitch];
}

INLINE float
add_squares (const block_t *block, int offset, bool is_wanted)
{
  int x = get_local_id (0) % TEAM;
  global const ushort *old = block->old + (offset + x);
  float own = 0.0f, sum = 0.0f;

  if (is_wanted) {
    FOR_EACH_MATCHED (cell, i, block) {
      float difference =
          block->column[cell][i] - old[(cell * CELL + 2 * i) * block->pitch];

      own += difference * difference;
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  block->sums[x] = own;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (is_wanted) {
    UNROLL (i, TEAM)
      sum += block->sums[i];
  }
  return sum;
}

#endif

/* The sum of squared differences over every other row. */
INLINE float
match_block (const block_t *block, int vector, bool is_wanted)
{
  is_wanted &= (uint) (VECTOR_X (vector) + MARGIN) <= 2 * MARGIN &&
      (uint) (VECTOR_Y (vector) + MARGIN) <= 2 * MARGIN;

  float sum = add_squares (
      block, VECTOR_Y (vector) * block->pitch + VECTOR_X (vector), is_wanted);

  return is_wanted ? sum : FLT_MAX;
}

/* Starts from the block's last vector, tries its neighbours', and then goes
 * downhill. A change must gain more than noise could. */
INLINE int
search_block (values_t v, const block_t *block, global uchar *previous, int x,
    int y, float deviation)
{
  bool exists = block->down > 0;
  int own = exists ? *vector_at (v, previous, x, y) : 0;
  int best = own, tried = own;
  float least = match_block (block, own, exists) - NEIGHBOUR_LIMIT * deviation;

  for (int i = 0; i < 5; i++) {
    int other = i == 4 || !exists
        ? 0
        : *vector_at (
              v, previous, x + (i == 0) - (i == 1), y + (i == 2) - (i == 3));
    float cost = match_block (
        block, other, other != own && other != best && other != tried);

    tried = other;
    best = cost < least ? other : best;
    least = LESSER (cost, least);
  }
  least -= (SEARCH_LIMIT - (best == own ? NEIGHBOUR_LIMIT : 0.0f)) * deviation;
  for (int round = 0, centre = best + exists; round < SEARCH_ROUNDS; round++) {
    bool has_moved = centre != best;

    centre = best;
    for (int i = 0; i < 4; i++) {
      int other =
          centre + MAKE_VECTOR ((i == 0) - (i == 1), (i == 2) - (i == 3));
      float cost = match_block (block, other, has_moved);

      best = cost < least ? other : best;
      least = LESSER (cost, least);
    }
  }
  return best;
}

INLINE void
follow_block (values_t v, global const ushort *planes, global uchar *previous,
    global uchar *next, global const float *measured, int x, int y,
    local float *sums)
{
  plane_t luma = &v->planes[0];
  bool exists = y < v->blocks_down;
  /* The outermost cells have no history on one side, so they are left out. */
  int left = GREATER (x * BLOCK_CELLS, luma->across > 2),
      top = GREATER (y * BLOCK_CELLS, luma->down > 2);
  int right = LESSER ((x + 1) * BLOCK_CELLS, luma->across - (luma->across > 2));
  int bottom = LESSER ((y + 1) * BLOCK_CELLS, luma->down - (luma->down > 2));

  left = LESSER (left, right - 1);
  top = LESSER (top, bottom - 1);

  block_t block = { planes + cell_start (luma, left, top),
    old_cell (v, luma, previous, left, top, 0), luma->pitch, right - left,
    exists ? bottom - top : 0, sums };
  float noise = 256.0f * get_noise (v, measured);
  float variance = exists ? old_variance (luma, previous, left, top, 0) : 0.0f;

  load_column (&block);

  int vector = search_block (v, &block, previous, x, y,
      noise * noise *
          square_root (
              4.0f * CELL_SAMPLES * block.across * block.down * variance));

  if (exists && get_local_id (0) % TEAM == 0)
    *vector_at (v, next, x, y) = vector;
}

typedef struct {
  float of[GROUP_SIZE] __attribute__ ((aligned (16)));
} team_sums_t;

/* Gives each block of luma its vector in the next state. */
INLINE void
find_motion (values_t v, global float *work, global uchar *next,
    global uchar *previous, global const float *measured,
    local team_sums_t *sums)
{
  global const ushort *planes = (global ushort *) work;

#if TEAM == 1
  FOR_EACH_PIECE (piece, v->blocks_across, v->blocks_down) {
    for (int x = piece.begin; x < piece.end; x++)
      follow_block (v, planes, previous, next, measured, x, piece.y, 0);
  }
#else
  int index = get_global_id (0) / TEAM;
  int across = GREATER (v->blocks_across, 1);

  follow_block (v, planes, previous, next, measured, index % across,
      index / across, sums->of + get_local_id (0) / TEAM * TEAM);
#endif
}

/* Compares each cell with the moved history, into the tests FINE, COARSE and
 * OFFSET. */
INLINE void
compare_cells (values_t v, global float *work, global uchar *next,
    global uchar *previous, global const float *measured)
{
  for (int c = 0; c < 3; c++) {
    plane_t plane = &v->planes[c];

    FOR_EACH_CELL (v, c, piece, x) {
      int vector = get_cell_vector (v, plane, next, x, piece.y);
      global const ushort *now =
          (global ushort *) work + cell_start (plane, x, piece.y);
      global const ushort *old =
          old_cell (v, plane, previous, x, piece.y, vector);
      float scale = 1.0f / (256.0f * get_noise (v, measured));
      float expected =
          1.0f + old_variance (plane, previous, x, piece.y, vector);
      /* What repeats the edge is no more evidence. */
      float8 lanes = (float8) (0, 1, 2, 3, 4, 5, 6, 7) + (float) (x * CELL);
      float8 is_inside =
          lanes < (float) plane->width ? (float8) 1.0f : (float8) 0.0f;
      int rows = LESSER (plane->rows - piece.y * CELL, CELL);
      float count = rows * LESSER (plane->width - x * CELL, CELL);
      float8 squares = 0.0f, halves[2] = { 0.0f, 0.0f };

      fetch_below (plane, now, x);
      fetch_below (plane, old, x);
      UNROLL (row, CELL) {
        float8 difference = LOAD_ALIGNED_ROW (now + row * plane->pitch) -
            LOAD_ROW (old + row * plane->pitch);

        difference *= row < rows ? is_inside : (float8) 0.0f;
        squares += difference * difference;
        halves[row / 4] += difference;
      }

      float4 energy = squares.lo + squares.hi;
      float4 quarters = (float4) (SUM4 (halves[0].lo), SUM4 (halves[0].hi),
          SUM4 (halves[1].lo), SUM4 (halves[1].hi));
      float4 coarse = quarters * quarters;
      float share = scale * scale / (CELL_SAMPLES * expected);

      store_cell (plane, get_tests (plane, work, FINE), x, piece.y,
          SUM4 (energy) * share - count / CELL_SAMPLES, 0.0f);
      get_tests (plane, work, COARSE)[cell_index (plane, x, piece.y)] =
          SUM4 (coarse) * share - 1.0f;
      store_cell (plane, get_tests (plane, work, OFFSET), x, piece.y,
          SUM4 (quarters) * scale / square_root (CELL_SAMPLES * expected),
          0.0f);
    }
  }
}

/* Returns the ERROR of the cell at an index. A cell is tested alone, and
 * together with those around it for a change that is too faint to show in one.
 */
INLINE float
find_error (plane_t plane, global float *work, long index)
{
  global const float *fine = get_tests (plane, work, FINE) + index;
  global const float *offset = get_tests (plane, work, OFFSET) + index;
  float wide_fine = 0.0f, wide_offset = 0.0f;

  UNROLL (i, 9) {
    long place = (i / 3 - 1) * plane->cell_pitch + i % 3 - 1;

    wide_fine += fine[place] * (1.0f / 9);
    wide_offset += offset[place] * (1.0f / 3);
  }

  float detail = GREATER (*fine - FINE_LIMIT, wide_fine - WIDE_FINE_LIMIT);
  float level = GREATER (get_tests (plane, work, COARSE)[index] - COARSE_LIMIT,
      (wide_offset * wide_offset - WIDE_OFFSET_LIMIT) * 0.25f);

  return GREATER (GREATER (ERROR_WEIGHT * detail, level), 0.0f);
}

/* The first work-group gives the verdict on whether the scene is new, since
 * some cells of a new scene match the old one by chance. */
INLINE void
find_cut (values_t v, global float *work, local int *n_changed)
{
  plane_t luma = &v->planes[0];
  int item = get_local_id (0), own = 0;
  bool is_first = get_group_id (0) == 0 && luma->down > 0;

  if (item == 0)
    *n_changed = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < CUT_PROBES * CUT_PROBES && is_first; i += GROUP_SIZE) {
    int x = (2 * (i % CUT_PROBES) + 1) * luma->across / (2 * CUT_PROBES);
    int y = (2 * (i / CUT_PROBES) + 1) * luma->down / (2 * CUT_PROBES);

    own += find_error (luma, work, cell_index (luma, x, y)) > 1.0f;
  }
  if (own > 0)
    atomic_add (n_changed, own);
  barrier (CLK_LOCAL_MEM_FENCE);
  if (item == 0 && is_first)
    work[v->verdict] =
        *n_changed > CUT_SHARE * CUT_PROBES * CUT_PROBES ? 1.0f : 0.0f;
}

/* Gives each cell its ERROR, and the frame its verdict. */
INLINE void
weigh_cells (values_t v, global float *work, local int *n_changed)
{
  find_cut (v, work, n_changed);
  for (int c = 0; c < 3; c++) {
    plane_t plane = &v->planes[c];

    FOR_EACH_CELL_PIECE (v, c, piece) {
      long row = cell_index (plane, 0, piece.y);

      FOR_EACH_X (x, piece.begin, piece.end)
        get_tests (plane, work, ERROR)[row + x] =
            find_error (plane, work, row + x);
    }
  }
}

/* Beside a cell that has changed, others have too, but too faintly to tell. */
INLINE float
spread_error (plane_t plane, global float *work, int x, int y)
{
  global const float *errors = get_tests (plane, work, ERROR);
  float around = 0.0f;

  UNROLL (i, 8) {
    int reach = 1 + i / 4, along = i % 2 ? reach : -reach;

    around += LESSER (errors[cell_index (plane,
                          clamp_index (x + (i & 2 ? along : 0), plane->across),
                          clamp_index (y + (i & 2 ? 0 : along), plane->down))],
        1.0f);
  }
  return errors[cell_index (plane, x, y)] + SPREAD_WEIGHT * around * around;
}

/* Writes the next state: each cell's new mean, and the variance left in it. */
INLINE void
merge_cells (
    values_t v, global float *work, global uchar *next, global uchar *previous)
{
  plane_t luma = &v->planes[0];

  for (int c = 0; c < 3; c++) {
    plane_t plane = &v->planes[c];

    FOR_EACH_CELL (v, c, piece, x) {
      long start = cell_start (plane, x, piece.y);
      global const ushort *now = (global ushort *) work + start, *old = now;
      global ushort *mean = (global ushort *) next + v->history + start;
      float gain = 1.0f, variance = 1.0f;

      if (v->has_history && work[v->verdict] == 0.0f) {
        int vector = get_cell_vector (v, plane, next, x, piece.y);
        float own = spread_error (plane, work, x, piece.y);
        float beside = get_tests (luma, work, ERROR)[cell_index (luma,
            LESSER (x << plane->x_shift, luma->across - 1),
            LESSER (piece.y << plane->y_shift, luma->down - 1))];
        float before = old_variance (plane, previous, x, piece.y, vector);
        float doubt = before + GREATER (own, beside);

        gain = GREATER (1.0f - 1.0f / (doubt + 1.0f), v->least_gain);
        variance = gain * gain + (1.0f - gain) * (1.0f - gain) * before;
        old = old_cell (v, plane, previous, x, piece.y, vector);
      }
      fetch_below (plane, now, x);
      fetch_below (plane, old, x);
      fetch_below (plane, mean, x);
      /* A load cannot pass a store, so half of the rows load at once. */
      UNROLL (part, 2) {
        long first = part * CELL / 2 * plane->pitch;
        float8 rows[CELL / 2];

        UNROLL (i, CELL / 2) {
          long place = first + i * plane->pitch;
          float8 kept = LOAD_ROW (old + place);

          rows[i] = kept + gain * (LOAD_ALIGNED_ROW (now + place) - kept);
        }
        UNROLL (i, CELL / 2)
          STORE_ROW (mean + first + i * plane->pitch, rows[i]);
      }
      repeat_edges (plane, mean, x);
      store_cell (plane, (global float *) next + plane->variances, x, piece.y,
          variance, variance);
    }
  }
}
