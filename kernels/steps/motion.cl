/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the levels of a frame and of the one before, and writes a
 * GstClMotionBlock for each block. A work-group searches the coarse level
 * widely, then the fine level nearby, and then solves for the fraction of a
 * sample by the method of Lucas and Kanade. */

#include "steps/motion/blocks.h"
#include "steps/motion/search.cl"

typedef const motion_values_t *values_t;

/* In samples. Each is 1 more than a multiple of 3. */
#define COARSE_RADIUS MAX_RADIUS
#define FINE_RADIUS 4
#define NEAR_RADIUS 7

#define N_ROUNDS 3
#define N_SAMPLES (GST_CL_BLOCK_SIZE * GST_CL_BLOCK_SIZE)
/* A work-item takes so many samples of a row of the block at once. */
#define RUN 8
#define N_RUNS (N_SAMPLES / RUN)

/* In squared codes: what rounding leaves between two pictures of one scene. */
#define LEAST_RESIDUE 0.05f
/* Noise has slopes too: their variance is up to this share of the residue. */
#define NOISE_SLOPES 0.65f
#define LEAST_CORRELATION 0.7f
/* Along an edge, the variance of the slopes is at most this share of that
 * across. */
#define EDGE_SLOPES 0.02f
/* In samples: a match whose last step was longer has not settled. */
#define LAST_STEP 0.25f

/* Sums over a block, of its samples, their slopes and the samples that they
 * match in the frame before. */
enum {
  OWN,
  OWN_OWN,
  DX,
  DY,
  DX_OWN,
  DY_OWN,
  DX_DX,
  DX_DY,
  DY_DY,
  OLD,
  OLD_OLD,
  OLD_OWN,
  DX_OLD,
  DY_OLD,
  N_SUMS
};

typedef float8 __attribute__ ((aligned (4))) run_t;

typedef struct {
  float costs[MAX_CANDIDATES];
  winners_t winners[3];
  float own[N_SUMS][GROUP_SIZE + 1], sums[N_SUMS];
} motion_group_t;

/* The weights of a cubic B-spline. It smooths all fractions nearly alike, so
 * that none is favoured. */
INLINE void
weigh_spline (float t, float *weights)
{
  float u = 1.0f - t;

  weights[0] = u * u * u * (1.0f / 6);
  weights[3] = t * t * t * (1.0f / 6);
  weights[1] = 2.0f / 3 - t * t + 3.0f * weights[3];
  weights[2] = 2.0f / 3 - u * u + 3.0f * weights[0];
}

/* Filters a run of samples by count taps each way, from the one above and to
 * the left of each on. */
INLINE float8
filter_run (global const float *run, int width, int count, const float *across,
    const float *down)
{
  float8 sum = 0.0f;

  UNROLL (row, 4) {
    float8 row_sum = 0.0f;

    UNROLL (i, 4)
      if (row < count && i < count)
        row_sum += across[i] *
            *(global const run_t *) (run + (row - 1) * width + i - 1);
    sum += row < count ? down[row] * row_sum : 0.0f;
  }
  return sum;
}

/* This is taken off a block's samples, since small sums keep a float's
 * precision. */
INLINE float
get_base (const level_t *level, int x, int y)
{
  return level->own[(y + GST_CL_BLOCK_SIZE / 2) * level->width + x +
      GST_CL_BLOCK_SIZE / 2];
}

/* Leaves the means of the block at (x, y), and of the one at (old_x, old_y) in
 * the frame before, in group->sums. */
INLINE void
add_up_block (const level_t *level, int x, int y, float old_x, float old_y,
    local motion_group_t *group)
{
  const float smooth[] = { 1.0f / 6, 2.0f / 3, 1.0f / 6, 0.0f },
              slope[] = { -0.5f, 0.0f, 0.5f, 0.0f };
  int width = level->width, left = (int) old_x, top = (int) old_y;
  float across[4], down[4];
  float base = get_base (level, x, y);
  float8 sums[N_SUMS] = { 0.0f };

  weigh_spline (old_x - left, across);
  weigh_spline (old_y - top, down);
  for (int n = get_local_id (0); n < N_RUNS; n += GROUP_SIZE) {
    int offset =
        n * RUN / GST_CL_BLOCK_SIZE * width + n * RUN % GST_CL_BLOCK_SIZE;
    global const float *run = level->own + y * width + x + offset;
    float8 own = filter_run (run, width, 3, smooth, smooth) - base;
    float8 dx = filter_run (run, width, 3, slope, smooth),
           dy = filter_run (run, width, 3, smooth, slope);
    float8 old = filter_run (level->old + top * width + left + offset, width, 4,
                     across, down) -
        base;
    const float8 terms[N_SUMS] = { own, own * own, dx, dy, dx * own, dy * own,
      dx * dx, dx * dy, dy * dy, old, old * old, old * own, dx * old,
      dy * old };

    UNROLL (i, N_SUMS)
      sums[i] += terms[i];
  }
  UNROLL (i, N_SUMS)
    group->own[i][get_local_id (0)] = add_8 (sums[i]);
  GROUP_BARRIER ();
  FOR_EACH_IN_GROUP (i, N_SUMS)
    group->sums[i] = add_group (group->own[i]) * (1.0f / N_SAMPLES);
  GROUP_BARRIER ();
}

#define COVARIANCE(a, b) (sums[a##_##b] - sums[a] * sums[b])

/* A block's place in the frame before, and the rest as in GstClMotionBlock. */
typedef struct {
  float x, y, deviation, normal_x, normal_y;
} match_t;

/* Takes one step towards the best match. */
INLINE void
solve (local const float *sums, match_t *match)
{
  float own = COVARIANCE (OWN, OWN), old = COVARIANCE (OLD, OLD),
        both = COVARIANCE (OLD, OWN);
  float gain =
      square_root (divide (greater (own, 1e-6f), greater (old, 1e-6f)));
  float residue = greater (2.0f * (own - gain * both), 0.0f) + LEAST_RESIDUE;
  float x_error = COVARIANCE (DX, OWN) - gain * COVARIANCE (DX, OLD);
  float y_error = COVARIANCE (DY, OWN) - gain * COVARIANCE (DY, OLD);

  /* The variance of the slopes is strongest along the normal. */
  float xx = COVARIANCE (DX, DX), xy = COVARIANCE (DX, DY),
        yy = COVARIANCE (DY, DY);
  float gap = vector_length (0.5f * (xx - yy), xy);
  float strongest = 0.5f * (xx + yy) + gap + 1e-9f,
        weakest = 0.5f * (xx + yy) - gap;
  float x = xx > yy ? strongest - yy : xy, y = xx > yy ? xy : strongest - xx;
  float scale = divide (1.0f, greater (vector_length (x, y), 1e-12f));
  bool is_edge =
      weakest <= greater (NOISE_SLOPES * residue, EDGE_SLOPES * strongest);

  x *= scale;
  y *= scale;

  float across =
      limit (divide (x * x_error + y * y_error, strongest), -1.0f, 1.0f);
  float along = limit (divide (x * y_error - y * x_error,
                           greater (weakest, EDGE_SLOPES * strongest)),
      -1.0f, 1.0f);
  float detail = (is_edge ? strongest : weakest) - NOISE_SLOPES * residue;
  bool is_found = detail > 0.0f && gain * both > LEAST_CORRELATION * own &&
      vector_length (across, is_edge ? 0.0f : along) < LAST_STEP;

  match->x += x * across - y * along;
  match->y += y * across + x * along;
  /* Smoothing leaves one independent sample in four. */
  match->deviation = is_found
      ? square_root (divide (residue, detail * (N_SAMPLES / 4)))
      : 0.0f;
  match->normal_x = is_edge ? x : 0.0f;
  match->normal_y = is_edge ? y : 0.0f;
}

INLINE int
place_block (int index, int count, int size)
{
  return GST_CL_BLOCK_MARGIN +
      (size - GST_CL_BLOCK_SIZE - 2 * GST_CL_BLOCK_MARGIN) * (2 * index + 1) /
      (2 * count);
}

INLINE void
match_block (values_t v, global const float *levels,
    global const float *old_levels, global GstClMotionBlock *blocks, int index,
    local motion_group_t *group)
{
  const level_t fine = { levels + GST_CL_LEVEL_PADDING,
    old_levels + GST_CL_LEVEL_PADDING, v->width, v->height };
  const level_t coarse = { levels + v->coarse_start,
    old_levels + v->coarse_start, v->width / GST_CL_COARSE_FACTOR,
    v->height / GST_CL_COARSE_FACTOR };
  int x = place_block (index % v->blocks_across, v->blocks_across, v->width);
  int y = place_block (index / v->blocks_across, v->blocks_down, v->height);
  int middle_x = x + GST_CL_BLOCK_SIZE / 2,
      middle_y = y + GST_CL_BLOCK_SIZE / 2, dx = 0, dy = 0;
  window_t coarse_window, window;

  FOR_EACH_IN_GROUP (i, 3)
    clear_winners (&group->winners[i]);
  GROUP_BARRIER ();
  place_window (&coarse, middle_x / GST_CL_COARSE_FACTOR,
      middle_y / GST_CL_COARSE_FACTOR, COARSE_RADIUS, &coarse_window);
  place_window (&fine, middle_x, middle_y, FINE_RADIUS, &window);

  float coarse_cost = search (&coarse, &coarse_window, COARSE_RADIUS, &dx, &dy,
      group->costs, &group->winners[0]);

  dx *= GST_CL_COARSE_FACTOR;
  dy *= GST_CL_COARSE_FACTOR;

  /* A fine pattern aliases on the coarse level, so small moves get a search of
   * their own. */
  int near_x = 0, near_y = 0;
  float far_cost = search (
      &fine, &window, FINE_RADIUS, &dx, &dy, group->costs, &group->winners[1]);
  float near_cost = search (&fine, &window, NEAR_RADIUS, &near_x, &near_y,
      group->costs, &group->winners[2]);
  bool is_near = near_cost <= far_cost + window.slack &&
      GREATER (near_x * near_x, near_y * near_y) < NEAR_RADIUS * NEAR_RADIUS;
  bool is_ambiguous = group->winners[0].n_dips > 1 ||
      (is_near && (near_x != dx || near_y != dy));

  dx = is_near ? near_x : dx;
  dy = is_near ? near_y : dy;

  /* The spline's taps reach one sample back and two ahead. */
  float last_x = v->width - GST_CL_BLOCK_SIZE - 2,
        last_y = v->height - GST_CL_BLOCK_SIZE - 2;
  match_t match = { x + dx, y + dy };
  bool is_inside = true;

  LOOP (round, N_ROUNDS) {
    is_inside &= match.x >= 1.0f && match.x <= last_x && match.y >= 1.0f &&
        match.y <= last_y;
    add_up_block (&fine, x, y, limit (match.x, 1.0f, last_x),
        limit (match.y, 1.0f, last_y), group);
    solve (group->sums, &match);
  }
  if (get_local_id (0) == 0) {
    global GstClMotionBlock *block = blocks + index;
    float size = v->fine_factor;
    bool is_fine = is_inside && match.deviation > 0.0f;

    block->x = middle_x * size - 0.5f;
    block->y = middle_y * size - 0.5f;
    block->dx = size * (is_fine ? match.x - x : dx);
    block->dy = size * (is_fine ? match.y - y : dy);
    block->deviation = is_fine ? size * match.deviation : 0.0f;
    block->normal_x = match.normal_x;
    block->normal_y = match.normal_y;
    block->mean = get_base (&fine, x, y) + group->sums[OWN];
    block->old_mean = get_base (&fine, x, y) + group->sums[OLD];
    block->variance = coarse_window.variance;
    block->mismatch = divide (coarse_cost, coarse_window.variance + 1e-6f);
    block->is_ambiguous = is_ambiguous;
    block->sample_size = size;
  }
}

INLINE void
match_blocks (values_t v, global const float *levels,
    global const float *old_levels, global GstClMotionBlock *blocks,
    local motion_group_t *group)
{
  /* A loop, since no barrier may be in a branch. */
  for (int n = get_group_id (0); n < v->blocks_across * v->blocks_down;
       n += get_num_groups (0))
    match_block (v, levels, old_levels, blocks, n, group);
}
