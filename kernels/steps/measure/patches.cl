/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures the noise of each patch of luma or green. Every variance here is
 * scaled so that white noise gives its own, in 8-bit codes.
 *
 * A codec removes the finest noise, and what it leaves looks like texture. But
 * texture stays or moves from one frame to the next, and noise does neither.
 * So a patch is matched with the frame before, in bins of 2x2 pixels, and the
 * residual is noise. Each work-group takes one patch. */

#define SIDE GST_CL_PATCH_SIDE
#define BINS (SIDE / 2)

#define SEARCH_SIDE GST_CL_SEARCH_SIDE
#define SHIFTS (SEARCH_SIDE - SIDE + 1)
#define NO_SHIFT (SHIFTS * SHIFTS / 2)
#define SHIFT_BITS 0x7f

/* What looks like noise and is not: this share of a texture's variance in bins
 * shows in single pixels, and this share of motion stays in the residual. */
#define TEXTURE_LEAK 0.3f
#define MOTION_LEAK 0.4f

/* A codec's noise is this much stronger in bins than it is on the whole. */
#define BIN_EXCESS 1.55f

/* A residual that is this much stronger in squares of 4x4 pixels, plus what a
 * codec's blocks add, is of motion that was not followed. */
#define LOST_FACTOR 2.0f
#define LOST_VARIANCE 25.0f

/* Plain black or white may be a bar or clipped, and so show no noise. */
#define CLIPPED_LEVEL 0.03f
#define PLAIN_ENERGY 1.0f

typedef float8 __attribute__ ((aligned (4))) shifted_row_t;
typedef float8 bins_t[BINS];

#define LOAD_SHIFTED(place) (*(local const shifted_row_t *) (place))

typedef struct {
  float search[SEARCH_SIDE * SEARCH_SIDE], old[SIDE * SIDE];
  /* In bins: the patch; its difference from the old patch, as it is and after
   * the best shift; and the slopes of the two patches. */
  bins_t now, change, residual, slope_x, slope_y;
  float finest[2 * SIDE];
  int best; /* a cost's bits, with its shift in the lowest */
  int is_transparent;
} patch_t;

INLINE float
add_lanes (float8 row)
{
  float4 sum = row.lo + row.hi;

  return sum.x + sum.y + sum.z + sum.w;
}

INLINE local const float *
get_shifted (local const patch_t *patch, int shift)
{
  return patch->search + shift / SHIFTS * SEARCH_SIDE + shift % SHIFTS;
}

/* Of an interlaced frame, only the first field is measured. */
INLINE void
load_patch (params_t p, const image_t *source, local patch_t *patch, int index,
    global const float *old)
{
  int across = p->measure.patches_across, down = p->measure.patches_down;
  int fields = p->measure.n_fields;
  int left = index % across * (p->components[LUMA].width - SEARCH_SIDE) /
      GREATER (across - 1, 1);
  int top = index / across * (p->layers[MAIN].rows / fields - SEARCH_SIDE) /
      GREATER (down - 1, 1);

  FOR_EACH_IN_GROUP (run, SEARCH_SIDE * SEARCH_SIDE / 8) {
    int x = left + run % (SEARCH_SIDE / 8) * 8;
    int y = (top + run / (SEARCH_SIDE / 8)) * fields;
    float codes[8];

    UNROLL (i, 8)
      codes[i] = source_read (source, IS_RGB ? 1 : LUMA, x + i, y);
    UNROLL (i, 8)
      patch->search[8 * run + i] = codes[i] * (256.0f / (1 << DEPTH));
  }
  FOR_EACH_IN_GROUP (i, SIDE * SIDE)
    patch->old[i] = old[i];
  if (get_local_id (0) == 0) {
    patch->best = INT_MAX;
    patch->is_transparent = HAS_ALPHA &&
        source_read (source, ALPHA, left + SEARCH_SIDE / 2,
            (top + SEARCH_SIDE / 2) * fields) == 0.0f;
  }
}

INLINE void
keep_patch (local const patch_t *patch, global float *kept)
{
  FOR_EACH_IN_GROUP (i, SIDE * SIDE)
    kept[i] = get_shifted (patch, NO_SHIFT)[i / SIDE * SEARCH_SIDE + i % SIDE];
}

/* Finds where the old patch has moved to, by comparing every fourth row. A
 * shift must halve the cost of staying, which noise alone does not. */
INLINE void
find_shift (local patch_t *patch)
{
  int best = INT_MAX;

  FOR_EACH_IN_GROUP (shift, SHIFTS * SHIFTS) {
    local const float *now = get_shifted (patch, shift);
    float8 squares = 0.0f;

    UNROLL (i, SIDE / 2) {
      int x = i % 2 * 8, y = i / 2 * 4;
      float8 difference = LOAD_SHIFTED (now + y * SEARCH_SIDE + x) -
          LOAD_SHIFTED (patch->old + y * SIDE + x);

      squares += difference * difference;
    }

    float cost = (add_lanes (squares) + 1.0f) * (shift == NO_SHIFT ? 0.5f : 1);

    best = LESSER (best, (as_int (cost) & ~SHIFT_BITS) | shift);
  }
  atomic_min (&patch->best, best);
}

/* Measures the variance of single pixels. The second difference down, and then
 * across, leaves nothing of a slope or of an upright or level edge. */
INLINE void
measure_finest (local patch_t *patch)
{
  FOR_EACH_IN_GROUP (i, 2 * SIDE) {
    local const float *now =
        get_shifted (patch, NO_SHIFT) + i / 2 * SEARCH_SIDE + i % 2 * 8;
    float8 down[3];

    UNROLL (x, 3)
      down[x] = LOAD_SHIFTED (now + x - 1 - SEARCH_SIDE) -
          2.0f * LOAD_SHIFTED (now + x - 1) +
          LOAD_SHIFTED (now + x - 1 + SEARCH_SIDE);

    float8 both = down[0] - 2.0f * down[1] + down[2];

    patch->finest[i] = add_lanes (both * both) / (36 * SIDE * SIDE);
  }
}

/* The top left, top right, bottom left and bottom right pixels of a row of
 * bins. */
INLINE void
load_corners (local const float *pixels, int pitch, float8 *corners)
{
  UNROLL (y, 2) {
    float8 left = LOAD_SHIFTED (pixels + y * pitch);
    float8 right = LOAD_SHIFTED (pixels + y * pitch + 8);

    corners[2 * y] = (float8) (left.even, right.even);
    corners[2 * y + 1] = (float8) (left.odd, right.odd);
  }
}

#define BIN(corners) \
  (0.5f * ((corners)[0] + (corners)[1] + (corners)[2] + (corners)[3]))

/* A difference has the noise of two frames, so it is scaled to that of one. */
INLINE void
fill_bins (local patch_t *patch)
{
  FOR_EACH_IN_GROUP (y, BINS) {
    float8 now[4], old[4], shifted[4], both[4];

    load_corners (
        get_shifted (patch, NO_SHIFT) + 2 * y * SEARCH_SIDE, SEARCH_SIDE, now);
    load_corners (patch->old + 2 * y * SIDE, SIDE, old);
    load_corners (
        get_shifted (patch, patch->best & SHIFT_BITS) + 2 * y * SEARCH_SIDE,
        SEARCH_SIDE, shifted);
    UNROLL (i, 4)
      both[i] = shifted[i] + old[i];
    patch->now[y] = BIN (now);
    patch->change[y] = M_SQRT1_2_F * (BIN (now) - BIN (old));
    patch->residual[y] = M_SQRT1_2_F * (BIN (shifted) - BIN (old));
    patch->slope_x[y] = both[1] + both[3] - both[0] - both[2];
    patch->slope_y[y] = both[2] + both[3] - both[0] - both[1];
  }
}

/* Returns the mean. */
INLINE float
remove_mean (local float8 *bins)
{
  float8 sum = 0.0f;

  UNROLL (y, BINS)
    sum += bins[y];

  float mean = add_lanes (sum) / (BINS * BINS);

  UNROLL (y, BINS)
    bins[y] -= mean;
  return mean;
}

INLINE float
mean_product (local const float8 *a, local const float8 *b)
{
  float8 sum = 0.0f;

  UNROLL (y, BINS)
    sum += a[y] * b[y];
  return add_lanes (sum) / (BINS * BINS);
}

/* The variance of the bins, by second differences across and down, which leave
 * nothing of a slope. */
INLINE float
measure_detail (local const float8 *bins)
{
  float8 sum = 0.0f;

  UNROLL (y, BINS) {
    float8 row = bins[y];
    float8 across = row.s01234500 - 2.0f * row.s12345600 + row.s23456700;

    sum += across * across;
  }
  UNROLL (y, BINS - 2) {
    float8 down = bins[y] - 2.0f * bins[y + 1] + bins[y + 2];

    sum += down * down;
  }
  return add_lanes (sum) / (12 * BINS * (BINS - 2));
}

/* The variance of squares of 2x2 bins. */
INLINE float
measure_coarse (local const float8 *bins)
{
  float4 sum = 0.0f;

  UNROLL (y, BINS / 2) {
    float8 rows = bins[2 * y] + bins[2 * y + 1];
    float4 squares = rows.even + rows.odd;

    sum += squares * squares;
  }
  return (sum.x + sum.y + sum.z + sum.w) / (BINS * BINS);
}

/* Takes flicker out of the residual, and by least squares, motion of under a
 * pixel. */
INLINE void
refine_match (local patch_t *patch)
{
  remove_mean (patch->residual);
  remove_mean (patch->slope_x);
  remove_mean (patch->slope_y);

  /* The small extras keep a plain patch or a straight edge solvable. */
  float xx = mean_product (patch->slope_x, patch->slope_x) * 1.001f + 0.01f;
  float yy = mean_product (patch->slope_y, patch->slope_y) * 1.001f + 0.01f;
  float xy = mean_product (patch->slope_x, patch->slope_y);
  float x = mean_product (patch->slope_x, patch->residual);
  float y = mean_product (patch->slope_y, patch->residual);
  float scale = 1.0f / (xx * yy - xy * xy);

  UNROLL (row, BINS)
    patch->residual[row] -= scale * (yy * x - xy * y) * patch->slope_x[row] +
        scale * (xx * y - xy * x) * patch->slope_y[row];
}

/* The noise as judged against the frame before, or 0 where motion swamps it. */
INLINE float
compare_frames (local patch_t *patch, float energy, float change)
{
  refine_match (patch);

  float motion =
      GREATER (change - mean_product (patch->residual, patch->residual), 0.0f);
  float noise = limit (
      (measure_detail (patch->residual) - MOTION_LEAK * motion) / BIN_EXCESS,
      0.0f, energy);

  return measure_coarse (patch->residual) > LOST_FACTOR * noise + LOST_VARIANCE
      ? 0.0f
      : noise;
}

/* Noise at the finest scale counts even if it stays, as in a still image. */
INLINE void
judge_patch (params_t p, local patch_t *patch, global GstClPatch *result)
{
  float code = 0.5f * remove_mean (patch->now) * ((1 << DEPTH) / 256.0f);
  float level = (code - p->colour.black) / p->colour.luma_span;
  float energy = measure_detail (patch->now), finest = 0.0f;

  UNROLL (i, 2 * SIDE)
    finest += patch->finest[i];
  remove_mean (patch->change);

  float change = mean_product (patch->change, patch->change);
  float changing = p->measure.known & GST_CL_MEASURES_NOISE
      ? compare_frames (patch, energy, change)
      : 0.0f;
  bool is_clipped = energy < PLAIN_ENERGY &&
      (level < CLIPPED_LEVEL || level > 1.0f - CLIPPED_LEVEL);

  result->noise = GREATER (finest - TEXTURE_LEAK * energy, changing);
  result->energy = is_clipped || patch->is_transparent ? -1.0f : energy;
  result->change = change;
}
