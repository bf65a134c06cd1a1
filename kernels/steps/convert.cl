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
/* Whether the source's chroma is sparser than the grid that it is scaled to. */
#define DOUBLES_ACROSS (source_x_shift > (CONVERTS ? 0 : target_x_shift))
#define DOUBLES_DOWN (source_y_shift > (CONVERTS ? 0 : target_y_shift))

/* Subsampled chroma in a layer of its own is written apart from its pixels. */
#define WRITES_CHROMA_APART (IS_SUBSAMPLED && N_LAYERS > 1)
/* The fewest units that are whole words, and their pixels. */
#define LEAST_UNITS (target_is_v210 ? 3 : 1)
#define LEAST_PIXELS (IS_SUBSAMPLED && N_LAYERS == 1 ? 2 * LEAST_UNITS : 1)

/* Added to alpha, so that wholly transparent parts keep their colour. */
#define LEAST_WEIGHT 1e-9f

#define FOR_EACH_CHANNEL(c, mask) \
  UNROLL (c, N_CHANNELS)          \
    if ((mask) >> c & 1)
#define CHANNELS_OF(group) \
  ((group) == LUMA_GROUP ? LUMA_CHANNELS : CHROMA_CHANNELS)
#define FOR_EACH_SOURCE_COMPONENT(c, group) \
  FOR_EACH_CHANNEL (c, CHANNELS_OF (group) & 0xf)
#define REDUCED_CHANNELS (0x6 | KEEPS_ALPHA << CHROMA_WEIGHT)

typedef const convert_values_t *values_t;

typedef struct {
  values_t p;
  const image_t *source, *target;
  global const float *table;
} inputs_t;

/* An axis has a row of starts in the table, and one of weights for each tap. */
INLINE global const int *
get_starts (const inputs_t *in, const struct axis *axis)
{
  return (global const int *) in->table + axis->starts;
}

INLINE global const float *
get_weights (const inputs_t *in, const struct axis *axis, int tap)
{
  return in->table + (axis->starts + (1 + tap) * axis->length);
}

/* The source sample of a tap. One past the edge has no weight. */
INLINE int
place_tap (const struct axis *axis, int start, int tap)
{
  return LESSER (start + tap * axis->step, axis->last);
}

/* Where chroma doubles, an even result lies between its own sample and the one
 * before, and an odd one toward the one after. Returns that other one's weight.
 */
INLINE float
weigh_neighbour (float phase, bool is_odd)
{
  return is_odd ? phase + 0.5f : -phase;
}

INLINE float
double_sample (float own, float beside, float phase, bool is_odd)
{
  float share = weigh_neighbour (phase, is_odd);

  return (1.0f - share) * own + share * beside;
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

/* Turns the codes of a group's sample into its channels. Only luma's group
 * needs to have read alpha. */
INLINE void
weigh_channels (const inputs_t *in, int group, int x, int y, float *v)
{
  if (!KEEPS_ALPHA)
    return;

  float weight = LEAST_WEIGHT +
      1.0f / source_max_code *
          (group == LUMA_GROUP ? v[ALPHA] : read_block_alpha (in, x, y));

  FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
    v[c] = c < ALPHA ? weight * v[c] : weight;
}

INLINE void
read_channels (const inputs_t *in, int group, int x, int y, float *v)
{
  FOR_EACH_SOURCE_COMPONENT (c, group)
    v[c] = source_read (in->source, c, x, y);
  weigh_channels (in, group, x, y, v);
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

/* The weights that a matrix may have: an octal digit for each row, the first
 * lowest, with a bit for each column. */
#define DIAGONAL 0421
#define YUV_TO_RGB 0375
#define FULL 0777

INLINE void
apply_matrix (const float matrix[3][4], int pattern, float *v)
{
  float from[3] = { v[0], v[1], v[2] };

  UNROLL (c, 3) {
    v[c] = matrix[c][3];
    UNROLL (i, 3)
      if (pattern >> (3 * c + i) & 1)
        v[c] += matrix[c][i] * from[i];
  }
}

/* The codes that a result of 1 stands for. */
INLINE float
get_scale (int c)
{
  return c == ALPHA ? MAX_CODE : RESULT_SCALE;
}

INLINE void
clamp_results (int channels, float *v)
{
  FOR_EACH_CHANNEL (c, channels)
    v[c] = limit (v[c], 0.0f, MAX_CODE / get_scale (c));
}

/* The channels that a pixel is made from. */
#define PIXEL_CHANNELS \
  (LUMA_CHANNELS | (CONVERTS || !IS_SUBSAMPLED ? CHROMA_CHANNELS : 0))

INLINE bool
has_shoulder (values_t p)
{
  return (SOURCE_CURVE == GST_CL_CURVE_PQ ||
             SOURCE_CURVE == GST_CL_CURVE_HLG) &&
      p->tone_map.knee < p->tone_map.top;
}

/* From scaled channels to results. Those that chroma is reduced from are not
 * clamped. */
INLINE void
make_pixel (values_t p, bool has_shoulder, float *v)
{
  FOR_EACH_CHANNEL (c, 0xe & ~PIXEL_CHANNELS)
    v[c] = c == ALPHA;
  divide_by_weight (LUMA_CHANNELS, v);
  divide_by_weight (PIXEL_CHANNELS & CHROMA_CHANNELS, v);
  apply_matrix (p->first_matrix,
      !CONVERTS                                       ? DIAGONAL
          : CHROMA_CHANNELS && (MAPS_LIGHT || IS_RGB) ? YUV_TO_RGB
                                                      : FULL,
      v);
  if (MAPS_LIGHT) {
    map_light (&p->tone_map, SOURCE_CURVE, TARGET_CURVE, has_shoulder, v);
    apply_matrix (p->last_matrix, FULL, v);
  }
  clamp_results (REDUCES ? 0x1 : 0x7, v);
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

/* From reduced channels, or else from scaled ones, to subsampled chroma. */
INLINE void
make_chroma (values_t p, float *v)
{
  divide_by_weight (CONVERTS ? REDUCED_CHANNELS : CHROMA_CHANNELS, v);
  if (!CONVERTS)
    apply_matrix (p->first_matrix, DIAGONAL, v);
  clamp_results (0x6, v);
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

/* Gives sample i the bits of a pixel, or else those of subsampled chroma.
 * threshold is 0.5 plus the dither. */
INLINE void
encode_sample (bool is_chroma, const float *v, float threshold, int i,
    uint stored[4][MAX_SAMPLES])
{
  UNROLL (c, 4) {
    if (is_subsampled (c) == is_chroma)
      stored[c][i] =
          target_encode_scaled (c, c == ALPHA ? limit (v[c], 0.0f, 1.0f) : v[c],
              get_scale (c), c == ALPHA ? 0.5f : threshold);
  }
}

/* Replaces those bits if the sample lies beside the picture. */
INLINE void
add_border (values_t p, bool is_chroma, int x, int y, int i,
    uint stored[4][MAX_SAMPLES])
{
  bool inside = is_inside (&p->picture[is_chroma], x, y);

  UNROLL (c, 4) {
    if (is_subsampled (c) == is_chroma)
      stored[c][i] =
          inside ? stored[c][i] : target_encode (c, p->border[c], 0.5f);
  }
}

#if SHAPE_STRIPS
#include "steps/convert/strips.cl"
#else
#include "steps/convert/tiles.cl"
#endif
