/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts: what both shapes share.
 *
 * A channel is a component, weighted by alpha if both sides have that
 * (KEEPS_ALPHA), or such a weight. Channels are
 * scaled in two groups, each with its own taps: YUV's chroma, and the rest.
 * Where colour is mixed (CONVERTS), both go to the target's full grid, and
 * subsampled chroma is reduced from there. */

#define LUMA_GROUP 0
#define CHROMA_GROUP 1
#define CHROMA_WEIGHT 4
#define N_CHANNELS 5
#define REDUCES (CONVERTS && IS_SUBSAMPLED)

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
  const planes_t *source;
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
  int bottom = top + step < in->p->source_height ? top + step : top;
  float sum = 0.0f;

  if (SOURCE_W_SUB == 0)
    return read_sample (in->source, ALPHA, x, y);
  UNROLL (i, 4)
    sum += read_sample (in->source, ALPHA,
        LESSER (2 * x + i % 2, in->p->source_width - 1), i < 2 ? top : bottom);
  return 0.25f * sum;
}

INLINE void
read_channels (const inputs_t *in, int group, int x, int y, float *v)
{
  float weight = 1.0f;

  if (KEEPS_ALPHA)
    weight = LEAST_WEIGHT +
        1.0f / GREATER (SOURCE_MAX (ALPHA), 1) *
            (group == LUMA_GROUP ? read_sample (in->source, ALPHA, x, y)
                                 : read_block_alpha (in, x, y));
  FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
    v[c] = c < ALPHA ? weight * read_sample (in->source, c, x, y) : weight;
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

/* From 0 to 1, to add before truncating. The pattern is the R2 sequence, which
 * has next to no low frequencies. */
INLINE float
get_threshold (values_t p, int x, int y)
{
  int phase = (int) ((uint) x * 0xc13fa9a9 + (uint) y * 0x91e10da5);

  return 0.5f + phase * p->dither;
}

INLINE bool
is_inside (const struct area *area, int x, int y)
{
  return ((uint) (x - area->x) < area->width) &
      ((uint) (y - area->y) < area->height);
}

/* is_plain tells that there is neither a border nor dither. */
INLINE void
convert_unit (const inputs_t *in, const planes_t *target, int layer, int unit,
    int y, bool is_plain)
{
  values_t p = in->p;
  uint codes[4][UNIT_WIDTH];

  UNROLL (n, 2 * UNIT_WIDTH) {
    int is_chroma = n / UNIT_WIDTH, i = n % UNIT_WIDTH;
    int count = count_in_unit (layer, is_chroma), x = unit * count + i;

    if (i >= count || is_subsampled (is_chroma) != is_chroma)
      continue;

    bool inside = is_plain || is_inside (&p->picture[is_chroma], x, y);
    float threshold = is_plain ? 0.5f : get_threshold (p, x, y),
          v[N_CHANNELS] = { 0 };

    /* A CPU's lines are as wide as the target, and its loop has no branch. */
    if (is_chroma && (SHAPE_STRIPS || inside))
      make_chroma (in, x, y, v);
    else if (SHAPE_STRIPS || inside)
      get_pixel (in, x, y, v);
    v[ALPHA] *= TARGET_MAX (ALPHA);
    UNROLL (c, 4) {
      if (is_subsampled (c) == is_chroma)
        codes[c][i] =
            (int) (limit (inside ? v[c] : p->border[c], 0.0f, TARGET_MAX (c)) +
                (c == ALPHA ? 0.5f : threshold));
    }
  }
  write_unit (target, layer, unit, y, codes);
}

INLINE int
count_units (values_t p, int layer)
{
  int width = layer ? 1 << TARGET_W_SUB : UNIT_WIDTH;

  return (p->width + width - 1) / width;
}
