/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A blur whose cost does not grow with sigma: shrink each component with a
 * quadratic spline, blur the small image, and enlarge it with the same spline.
 * The outermost nodes lie wholly outside the image, so repeating them repeats
 * its edge.
 *
 * Each component has three float planes in the work buffer:
 *   FLAT    full width, one row per node
 *   PADDED  one float per node, with room for the blur's radius all round
 *   TALL    PADDED after the vertical blur
 *
 * Under a mask, samples are weighted by it, and divided by its blur at the end.
 * A small blur then takes this way too, with a node for each sample. */

#include "loops/taps.cl"
#include "steps/blur.cl"

#define FLAT 0
#define PADDED 1
#define TALL 2

#define FIRST_MASK GST_CL_MAX_COMPONENTS
#define FOR_EACH_PLANE(i)                           \
  for (int i = 0; i < FIRST_MASK + MASK_GRIDS; i++) \
    if (i < N_COMPONENTS || i >= FIRST_MASK)

/* Added to the mask so that no sum is 0; too small to count otherwise. */
#define LEAST_MASK 1e-6f
#define FULL_MASK 65535

INLINE bool
is_exact (params_t p)
{
  return MASK_GRIDS > 0 && p->blur.is_exact;
}

/* The mask at a slot's sample, from 0 to FULL_MASK. */
INLINE float
read_mask (const image_t *mask, int layer, int slot, int unit, int y)
{
  int c = component_in (layer, slot);

  return mask_read (
      mask, c == BLOCK_ALPHA ? CB : c, column_of (layer, slot, unit), y);
}

/* The index of the blurred mask that goes with a slot. */
INLINE int
mask_of (int layer, int slot)
{
  int c = component_in (layer, slot);

  return FIRST_MASK + (MASK_GRIDS > 1 && c != LUMA && c != ALPHA);
}

/* Several slots have the same mask, and only one of them adds it up. */
INLINE bool
sums_mask (int layer, int slot)
{
  return component_in (layer, slot) < MASK_GRIDS;
}

/* How many samples to each side of a node contribute to it. */
INLINE int
spline_reach (params_t p, int factor)
{
  return is_exact (p) ? 0 : (3 * factor - 1) / 2;
}

INLINE float
spline_weight (params_t p, int distance, int factor)
{
  float t = (float) GREATER (distance, -distance) / factor;

  if (is_exact (p))
    return 1.0f;
  return (t < 0.5f ? 0.75f - t * t : 0.5f * (1.5f - t) * (1.5f - t)) / factor;
}

/* The value at part, from 0 to 1, of the way through the middle node's span. */
INLINE float
interpolate (float before, float middle, float after, float part, bool is_exact)
{
  float half_or_0 = is_exact ? 0.0f : 0.5f;

  return middle +
      half_or_0 * (1.0f - part) * (1.0f - part) * (before - middle) +
      half_or_0 * part * part * (after - middle);
}

#define INTERPOLATE(p, middle, step, part) \
  interpolate ((middle)[-(step)], *(middle), (middle)[step], part, is_exact (p))

/* Returns the node whose span holds the sample, and how far through it is. */
INLINE int
find_node (struct grid grid, int sample, float *part)
{
  float inverse = 1.0f / grid.factor;
  int node = (int) ((sample + grid.phase + grid.factor / 2 + 0.5f) * inverse);

  *part = (sample + grid.phase - node * grid.factor) * inverse + 0.5f;
  return node + GRID_MARGIN;
}

/* Even, so that the last unit of YUY2 fits. */
INLINE int
flat_pitch (const GstClComponentParams *component)
{
  return round_up (component->width, 2);
}

/* Among so many rows at once, a CPU does not see the mask's next one coming. */
INLINE void
fetch_mask (params_t p, const image_t *mask, int layer, int y)
{
#if MASK_GRIDS > 0
  fetch_bytes (row_of (mask, layer == MAIN ? LUMA : CB, y), 0,
      p->components[layer].width * 2);
#endif
}

/* A sample's place in the FLAT plane of the slot's component, or of its
 * mask. */
INLINE global float *
flat_sample (params_t p, int layer, int slot, bool is_mask, global float *work,
    int unit, int node)
{
  int c = component_in (layer, slot);

  return work +
      p->blur.components[is_mask ? mask_of (layer, slot) : c].planes[FLAT] +
      (long) node * flat_pitch (&p->components[c]) +
      column_of (layer, slot, unit);
}

INLINE void
add_row (params_t p, int layer, bool curves, const image_t *source,
    const image_t *mask, int y, float weight, global float *work,
    const piece_t *piece)
{
  FOR_EACH_X (unit, piece->begin, piece->end) {
    float samples[4];

    source_read_unit (source, layer, unit, y, samples);
    prepare_unit (p, layer, curves, samples);
    FOR_EACH_FILTERED_SLOT (slot, layer) {
      float own = MASK_GRIDS > 0
          ? weight * (read_mask (mask, layer, slot, unit, y) + LEAST_MASK)
          : weight;

      *flat_sample (p, layer, slot, false, work, unit, piece->y) +=
          own * samples[slot];
      if (sums_mask (layer, slot))
        *flat_sample (p, layer, slot, true, work, unit, piece->y) += own;
    }
  }
}

INLINE void
shrink_layer (params_t p, int layer, const image_t *source, const image_t *mask,
    global float *work)
{
  struct grid grid = p->blur.components[layer == MAIN ? LUMA : CB].y;
  int reach = spline_reach (p, grid.factor);

  FOR_EACH_PIECE (piece, p->layers[layer].units, grid.nodes) {
    FOR_EACH_FILTERED_SLOT (slot, layer) {
      FOR_EACH_X (unit, piece.begin, piece.end) {
        *flat_sample (p, layer, slot, false, work, unit, piece.y) = 0.0f;
        if (sums_mask (layer, slot))
          *flat_sample (p, layer, slot, true, work, unit, piece.y) = 0.0f;
      }
    }
    for (int dy = -reach; dy <= reach; dy++) {
      int y =
          clamp_index ((piece.y - GRID_MARGIN) * grid.factor - grid.phase + dy,
              p->layers[layer].rows);
      float weight = spline_weight (p, dy, grid.factor);

      if (has_curves (p))
        add_row (p, layer, true, source, mask, y, weight, work, &piece);
      else
        add_row (p, layer, false, source, mask, y, weight, work, &piece);
    }
  }
}

/* From the source to FLAT, which has a row for each node. */
INLINE void
shrink_rows (
    params_t p, global float *work, const image_t *source, const image_t *mask)
{
  shrink_layer (p, MAIN, source, mask, work);
  if (N_LAYERS > 1)
    shrink_layer (p, CHROMA, source, mask, work);
}

/* Away from a row's ends, a CPU takes the samples of one node as vectors, since
 * it gathers those of many slowly. That fills the middle of a piece, and leaves
 * a side before it and one after. */
#define MAX_SPLINE_SAMPLES (3 * MAX_FACTOR + 8)
#define EIGHT_AT(samples) (*(global stored_eight_t *) (samples))

typedef float8 __attribute__ ((aligned (4))) stored_eight_t;
typedef union {
  float floats[MAX_SPLINE_SAMPLES];
  float8 eights[MAX_SPLINE_SAMPLES / 8];
} spline_t;

INLINE bool
has_middle (struct grid grid)
{
  return IS_VECTORISED && grid.factor > 2;
}

/* Node 0 starts at sample first. */
INLINE void
shrink_middle (const spline_t *spline, int factor, global const float *from,
    int first, int width, global float *to, piece_t *middle)
{
  int n_vectors = (3 * factor + 7) / 8;
  long x = middle->begin = (factor - 1 - first) / factor;

  for (from += first + x * factor; first + x * factor + 8 * n_vectors <= width;
       x++, from += factor) {
    float8 sums = 0.0f;

    LOOP (i, n_vectors)
      sums += spline->eights[i] * EIGHT_AT (from + 8 * i);

    float4 four = sums.lo + sums.hi;
    float2 two = four.lo + four.hi;

    to[x] = two.x + two.y;
  }
  middle->end = x;
}

/* From FLAT to PADDED, which has a column for each node. */
INLINE void
shrink_columns (params_t p, global float *work)
{
  FOR_EACH_PLANE (i) {
    const GstClComponentParams c = p->components[i % FIRST_MASK];
    const struct shrunken s = p->blur.components[i];
    int pitch = s.pitch, factor = s.x.factor;
    int reach = spline_reach (p, factor);
    int first = -s.x.phase - (c.x.radius + GRID_MARGIN) * factor;
    spline_t spline;

    for (int j = 0; has_middle (s.x) && j < 3 * factor + 8; j++)
      spline.floats[j] =
          j > 2 * reach ? 0.0f : spline_weight (p, j - reach, factor);
    FOR_EACH_PIECE (piece, s.x.nodes + 2 * c.x.radius, s.y.nodes) {
      long node = piece.y;
      global const float *from = work + s.planes[FLAT] + node * flat_pitch (&c);
      global float *to = work + s.planes[PADDED] + (node + c.y.radius) * pitch;
      /* The outermost rows repeat. There are always more than two. */
      int outward = (node == s.y.nodes - 1) - (node == 0);
      piece_t middle = { 0, piece.end, piece.end };

      if (has_middle (s.x))
        shrink_middle (
            &spline, factor, from, first - reach, c.width, to, &middle);
      LOOP (side, 1 + IS_VECTORISED) {
        int begin = side ? middle.end : piece.begin;
        int end = side ? piece.end : middle.begin;

        FOR_EACH_X (x, begin, end)
          to[x] = 0.0f;
        for (int dx = -reach; dx <= reach; dx++) {
          float weight = spline_weight (p, dx, factor);

          FOR_EACH_X (x, begin, end)
            to[x] +=
                weight * from[clamp_index (first + dx + x * factor, c.width)];
        }
      }
      for (long dy = 1; outward != 0 && dy <= c.y.radius; dy++) {
        FOR_EACH_X (x, piece.begin, piece.end)
          to[x + outward * dy * pitch] = to[x];
      }
    }
  }
}

/* From PADDED to TALL. */
INLINE void
blur_down (params_t p, global float *work, constant float *weights)
{
  FOR_EACH_PLANE (i) {
    const GstClComponentParams c = p->components[i % FIRST_MASK];
    const struct shrunken s = p->blur.components[i];

    FOR_EACH_PIECE (piece, s.pitch, s.y.nodes) {
      global float *row = work + (long) piece.y * s.pitch;

      filter_line (false, 0, row + s.planes[PADDED] + c.y.radius * s.pitch,
          s.pitch, c.y, weights, row + s.planes[TALL], piece.begin, piece.end);
    }
  }
}

/* From TALL back to PADDED. */
INLINE void
blur_across (params_t p, global float *work, constant float *weights)
{
  FOR_EACH_PLANE (i) {
    const GstClComponentParams c = p->components[i % FIRST_MASK];
    const struct shrunken s = p->blur.components[i];

    FOR_EACH_PIECE (piece, s.x.nodes, s.y.nodes) {
      global float *row = work + (long) piece.y * s.pitch;

      filter_line (false, 0, row + s.planes[TALL] + c.x.radius, 1, c.x, weights,
          row + s.planes[PADDED], piece.begin, piece.end);
    }
  }
}

/* A node's last vector runs over into the next one's samples. */
INLINE void
enlarge_middle (const spline_t *before, const spline_t *after, struct grid grid,
    global const float *from, int width, global float *to, piece_t *middle)
{
  int n_vectors = (grid.factor + 7) / 8;
  long x = 2 * grid.factor - grid.phase - grid.factor / 2;

  middle->begin = LESSER (x, width);
  for (from += GRID_MARGIN + 2; x + 8 * n_vectors <= width;
       x += grid.factor, from++) {
    float own = from[0], to_before = from[-1] - own, to_after = from[1] - own;

    LOOP (i, n_vectors)
      EIGHT_AT (to + x + 8 * i) =
          own + before->eights[i] * to_before + after->eights[i] * to_after;
  }
  middle->end = x;
}

/* From PADDED back to FLAT. */
INLINE void
enlarge_columns (params_t p, global float *work)
{
  FOR_EACH_PLANE (i) {
    const GstClComponentParams c = p->components[i % FIRST_MASK];
    const struct shrunken s = p->blur.components[i];
    spline_t before, after;

    for (int j = 0; has_middle (s.x) && j < s.x.factor + 8; j++) {
      float part = (float) (j - s.x.factor / 2) / s.x.factor + 0.5f;

      before.floats[j] = interpolate (1.0f, 0.0f, 0.0f, part, false);
      after.floats[j] = interpolate (0.0f, 0.0f, 1.0f, part, false);
    }
    FOR_EACH_PIECE (piece, flat_pitch (&c), s.y.nodes) {
      long y = piece.y;
      global const float *from = work + s.planes[PADDED] + y * s.pitch;
      global float *to = work + s.planes[FLAT] + y * flat_pitch (&c);
      piece_t middle = { 0, piece.end, piece.end };

      if (has_middle (s.x))
        enlarge_middle (&before, &after, s.x, from, piece.end, to, &middle);
      LOOP (side, 1 + IS_VECTORISED) {
        int begin = side ? middle.end : piece.begin;
        int end = side ? piece.end : middle.begin;

        FOR_EACH_X (x, begin, end) {
          float part;
          int node = find_node (s.x, x, &part);

          to[x] = INTERPOLATE (p, from + node, 1, part);
        }
      }
    }
  }
}

/* One kernel, since a CPU's compiler takes its time for each. */
INLINE void
run_stage (params_t p, global float *work, constant float *weights)
{
  if (p->blur.stage == 0)
    shrink_columns (p, work);
  else if (p->blur.stage == 1)
    blur_down (p, work, weights);
  else if (p->blur.stage == 2)
    blur_across (p, work, weights);
  else
    enlarge_columns (p, work);
}

INLINE void
enlarge_layer (params_t p, int layer, const image_t *source,
    const image_t *target, const image_t *mask, global float *work)
{
  struct grid grid = p->blur.components[layer == MAIN ? LUMA : CB].y;

  FOR_EACH_TALL_PIECE (
      piece, GST_CL_TILE_ROWS, p->layers[layer].units, p->layers[layer].rows) {
    float part;
    int node = find_node (grid, piece.y, &part);

    fetch_mask (p, mask, layer, piece.y + 1);
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float inputs[4], samples[4], filtered[4];

      /* Without BLENDS, only the padding of RGBx is needed from the source. */
      source_read_unit (source, layer, unit, piece.y, inputs);
      FOR_EACH_SLOT (slot, layer)
        samples[slot] = inputs[slot];
      FOR_EACH_FILTERED_SLOT (slot, layer) {
        int pitch = flat_pitch (&p->components[component_in (layer, slot)]);

        filtered[slot] = INTERPOLATE (p,
            flat_sample (p, layer, slot, false, work, unit, node), pitch, part);
        if (MASK_GRIDS > 0)
          filtered[slot] /= INTERPOLATE (p,
              flat_sample (p, layer, slot, true, work, unit, node), pitch,
              part);
      }
      finish_unit (p, layer, samples, filtered);
#if BLENDS
      FOR_EACH_SLOT (slot, layer)
        samples[slot] = inputs[slot] +
            read_mask (mask, layer, slot, unit, piece.y) * (1.0f / FULL_MASK) *
                (samples[slot] - inputs[slot]);
#endif
      target_write_unit (target, layer, unit, piece.y, samples);
    }
  }
}

/* From FLAT to the target. */
INLINE void
enlarge_rows (params_t p, global float *work, const image_t *source,
    const image_t *target, const image_t *mask)
{
  enlarge_layer (p, MAIN, source, target, mask, work);
  if (N_LAYERS > 1)
    enlarge_layer (p, CHROMA, source, target, mask, work);
}
