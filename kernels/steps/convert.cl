/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts. This is the maths, and the loops are in the folder
 * convert.
 *
 * A channel is a component or a weight. If both images have alpha
 * (KEEPS_ALPHA), components are multiplied by it, and it is their weight.
 * Channels are scaled in two groups, each with its own taps: YUV's chroma, and
 * the rest. Where colour is mixed (CONVERTS), both go to the target's full
 * grid, and subsampled chroma is reduced from there. */

#include "lib/dither.cl"
#include "lib/tonemap.cl"

#define LUMA_GROUP 0
#define CHROMA_GROUP 1
#define CHROMA_WEIGHT 4
#define N_CHANNELS 5
#define IS_SUBSAMPLED (target_x_shift > 0)
#define REDUCES (CONVERTS && IS_SUBSAMPLED)

/* Subsampled chroma in a layer of its own is written apart from its pixels. */
#define WRITES_CHROMA_APART (IS_SUBSAMPLED && N_LAYERS > 1)
/* The units that are written at once, so that they are whole words. */
#define BATCH_UNITS (target_is_v210 ? 3 : 1)
#define BATCH_PIXELS (IS_SUBSAMPLED && N_LAYERS == 1 ? 2 * BATCH_UNITS : 1)

/* Added to alpha, so that wholly transparent parts keep their colour. */
#define LEAST_WEIGHT 1e-9f

#define FOR_EACH_CHANNEL(c, mask) \
  UNROLL (c, N_CHANNELS)          \
    if ((mask) >> c & 1)
#define CHANNELS_OF(group) \
  ((group) == LUMA_GROUP ? LUMA_CHANNELS : CHROMA_CHANNELS)
#define REDUCED_CHANNELS (0x6 | KEEPS_ALPHA << CHROMA_WEIGHT)

typedef const convert_values_t *values_t;

typedef struct {
  values_t p;
  const image_t *source, *target;
  global const float *table;
  global float *work;
  global float *scaled, *reduced; /* a CPU's lines for the row */
} inputs_t;

/* The shapes define these, for places in the target's grid for the group. */
INLINE void get_scaled (const inputs_t *in, int group, int x, int y, float *v);
INLINE void get_pixel (const inputs_t *in, int x, int y, float *v);
INLINE void get_reduced (const inputs_t *in, int x, int y, float *v);

INLINE int
get_start (const inputs_t *in, const struct axis *axis, int index)
{
  return ((global const int *) in->table)[axis->starts + index];
}

INLINE global const float *
get_weights (const inputs_t *in, const struct axis *axis, int index)
{
  return in->table + axis->weights + index * axis->pitch;
}

/* The source sample of a tap. One past the edge has no weight. */
INLINE int
place_tap (const struct axis *axis, int start, int tap)
{
  return LESSER (start + tap * axis->step, axis->last);
}

/* The mean over the pixels that share a chroma sample. */
INLINE float
read_block_alpha (const inputs_t *in, int x, int y)
{
  int step = in->p->down[LUMA_GROUP].step;
  int top = y / step * 2 * step + y % step;
  int bottom = top + step < in->source->rows ? top + step : top;
  float sum = 0.0f;

  if (source_x_shift == 0)
    return source_read (in->source, ALPHA, x, y);
  UNROLL (i, 4)
    sum += source_read (in->source, ALPHA,
        LESSER (2 * x + i % 2, in->source->width - 1), i < 2 ? top : bottom);
  return 0.25f * sum;
}

INLINE void
read_channels (const inputs_t *in, int group, int x, int y, float *v)
{
  float weight = 1.0f;

  if (KEEPS_ALPHA)
    weight = LEAST_WEIGHT +
        1.0f / source_max_code *
            (group == LUMA_GROUP ? source_read (in->source, ALPHA, x, y)
                                 : read_block_alpha (in, x, y));
  FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
    v[c] = c < ALPHA ? weight * source_read (in->source, c, x, y) : weight;
}

INLINE void
divide_by_weight (int channels, float *v)
{
  if (!KEEPS_ALPHA || channels == 0)
    return;

  float weight = v[channels >> ALPHA & 1 ? ALPHA : CHROMA_WEIGHT];
  float inverse = 1.0f / (weight * weight < 1e-20f ? 1e-10f : weight);

  FOR_EACH_CHANNEL (c, channels & 0x7)
    v[c] *= inverse;
}

INLINE void
apply_matrix (const float matrix[3][4], bool mixes, float *v)
{
  float from[3] = { v[0], v[1], v[2] };

  UNROLL (c, 3) {
    v[c] = matrix[c][3];
    UNROLL (i, 3)
      if (mixes || i == c)
        v[c] += matrix[c][i] * from[i];
  }
}

/* Gives the target's codes, unclamped, and alpha from 0 to 1. */
INLINE void
make_pixel (const inputs_t *in, int x, int y, float *v)
{
  v[1] = v[2] = 0.0f;
  v[ALPHA] = 1.0f;
  UNROLL (group, 2) {
    if (group == LUMA_GROUP || CONVERTS || !IS_SUBSAMPLED) {
      get_scaled (in, group, x, y, v);
      divide_by_weight (CHANNELS_OF (group), v);
    }
  }
  apply_matrix (in->p->first_matrix, CONVERTS, v);
  if (MAPS_LIGHT) {
    map_light (&in->p->tone_map, SOURCE_CURVE, TARGET_CURVE, v);
    apply_matrix (in->p->last_matrix, true, v);
  }
}

/* Turns a pixel into the channels from which chroma is reduced. */
INLINE void
weigh_chroma (float *v)
{
  if (KEEPS_ALPHA) {
    v[CHROMA_WEIGHT] = GREATER (v[ALPHA], LEAST_WEIGHT);
    v[1] *= v[CHROMA_WEIGHT];
    v[2] *= v[CHROMA_WEIGHT];
  }
}

INLINE void
make_chroma (const inputs_t *in, int x, int y, float *v)
{
  if (CONVERTS) {
    get_reduced (in, x, y, v);
    divide_by_weight (REDUCED_CHANNELS, v);
  } else {
    get_scaled (in, CHROMA_GROUP, x, y, v);
    divide_by_weight (CHROMA_CHANNELS, v);
    apply_matrix (in->p->first_matrix, false, v);
  }
}

INLINE bool
is_inside (const struct area *area, int x, int y)
{
  return ((uint) (x - area->x) < area->width) &
      ((uint) (y - area->y) < area->height);
}

INLINE bool
is_subsampled (int c)
{
  return IS_SUBSAMPLED && (c == CB || c == CR);
}

/* Makes and writes the index-th batch of units in a row. layer is CHROMA only
 * with WRITES_CHROMA_APART. is_plain tells that there is neither a border nor
 * dither. */
INLINE void
convert_batch (const inputs_t *in, int layer, int index, int y, bool is_plain)
{
  values_t p = in->p;
  uint stored[4][MAX_SAMPLES];

  UNROLL (n, 2 * BATCH_PIXELS) {
    int is_chroma = n / BATCH_PIXELS, i = n % BATCH_PIXELS;
    int count = BATCH_UNITS * per_unit (layer, is_chroma ? CB : LUMA);
    int x = index * count + i;

    if (i >= count || is_subsampled (is_chroma) != is_chroma)
      continue;

    bool inside = is_plain || is_inside (&p->picture[is_chroma], x, y);
    float threshold = is_plain ? 0.5f : 0.5f + dither (x, y, p->dither);
    float v[N_CHANNELS] = { 0 };

    /* A CPU's lines are as wide as the target, and its loop has no branch. */
    if (is_chroma && (IS_VECTORISED || inside))
      make_chroma (in, x, y, v);
    else if (IS_VECTORISED || inside)
      get_pixel (in, x, y, v);
    v[ALPHA] *= MAX_CODE;
    UNROLL (c, 4) {
      float code = c == ALPHA && !target_has_alpha
          ? MAX_CODE
          : clamp_code (inside ? v[c] : p->border[c]);

      if (is_subsampled (c) == is_chroma)
        stored[c][i] = target_encode (c, code, c == ALPHA ? 0.5f : threshold);
    }
  }
  UNROLL (own, N_LAYERS) {
    if (own == layer || !WRITES_CHROMA_APART)
      target_write_units (in->target, own, index, y, BATCH_UNITS,
          target_is_aligned (in->target, own, BATCH_UNITS), stored);
  }
}

INLINE int
count_batches (const inputs_t *in, int layer)
{
  int pixels = layer == CHROMA ? 1 << target_x_shift : BATCH_PIXELS;

  return (in->target->width + pixels - 1) / pixels;
}

#if SHAPE_STRIPS
#include "steps/convert/strips.cl"
#else
#include "steps/convert/items.cl"
#endif
