/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The exposure and white balance that a frame asks for, taken by itself.
 *
 * A good picture is either bright on average or has highlights, so a dark one
 * has neither. A cast colours highlights and edges alike, and undoing it turns
 * more of the picture grey, which undoing a scene's own colour does not. */

/* What a dark frame's mean is brought to, and that of the boxes, in sRGB. */
#define FRAME_MEAN 0.3f
#define BOX_MEAN 0.2f
/* In most pictures, the brightest channel's mean is so far above luminance. */
#define CHANNEL_EXCESS 1.3f

/* Each pair is where a correction sets in, and where it is whole: by the stops
 * that are missing, by the size of a cast, by the share of the picture that
 * turns grey, and by the light of the brightest cell and the brightest sample.
 */
#define DARK_STOPS 0.7f, 1.2f
#define CAST_SIZE 0.25f, 0.5f
#define GREYED_SHARE 0.05f, 0.35f
#define NOT_BLACK BLACK, 3.0f * BLACK
#define NEAR_WHITE 0.7f, WHITE

/* In temperature and tint, how far a colour can be from grey and count as it.
 */
#define GREY_RADIUS 0.5f
/* A guess of the cast is cautious, so the real one may be this much larger. */
#define GUESS_SHORTFALL 1.5f
/* A camera that is wrong in exposure needs this much less proof of a cast. */
#define DARK_TRUST 4.0f

enum { GREYED, GREYED_FURTHER, GREY_WEIGHT, N_GREY_SUMS };

/* The temperature and tint that make a colour grey. */
INLINE float2
find_balance (const float *colour)
{
  float red = binary_log (colour[0] + 1e-4f);
  float green = binary_log (colour[1] + 1e-4f);
  float blue = binary_log (colour[2] + 1e-4f);

  return (float2) (blue - red, 2.0f * green - red - blue);
}

/* As in steps/light.cl. */
INLINE void
get_gains (params_t p, float2 balance, float *gains)
{
  float red = binary_exp (0.5f * balance.x);
  float green = binary_exp (-0.5f * balance.y);
  float scale = 1.0f / luma_of (p, red, green, 1.0f / red);

  gains[0] = scale * red;
  gains[1] = scale * green;
  gains[2] = scale / red;
}

/* Returns the stops that bring the mean's luminance to wanted, with no clipped
 * highlight. darkness, from 0 to 1, is how much of that is called for: none
 * if even one channel is bright, as that of a red wall is. */
INLINE float
find_stops (params_t p, const float *mean, const float *highlight,
    float2 balance, float wanted, float *darkness)
{
  float gains[3], balanced[3], brightest = 1e-6f;

  get_gains (p, balance, gains);
  UNROLL (c, 3) {
    balanced[c] = gains[c] * mean[c] + 1e-6f;
    brightest = GREATER (brightest, gains[c] * highlight[c]);
  }

  float by_mean = luma_of (p, balanced[0], balanced[1], balanced[2]) / wanted;
  float by_channel = greatest_of (balanced) / (CHANNEL_EXCESS * wanted);

  *darkness =
      ramp (-binary_log (GREATER (brightest, GREATER (by_mean, by_channel))),
          DARK_STOPS);
  return -binary_log (GREATER (brightest, by_mean / p->measure.grey_scale));
}

/* Only HDR is darkened, and only when its mean is well above white. */
INLINE float
find_gain (params_t p, const float *mean, const float *highlight,
    float2 balance, float wanted)
{
  float darkness;
  float stops = find_stops (p, mean, highlight, balance, wanted, &darkness);
  float excess = binary_log (luma_of (p, mean[0], mean[1], mean[2]) + 1e-6f);

  return darkness * stops - ramp (excess, DARK_STOPS) * excess;
}

/* The one that is nearer to 0, if both have the same sign. */
INLINE float
agree (float a, float b)
{
  return limit (limit (0.0f, LESSER (a, b), GREATER (a, b)), -1.0f, 1.0f);
}

/* A plain frame has no edges, so its highlight decides. */
INLINE float2
guess_balance (local const meter_t *meter, const float *sums)
{
  float highlight[3], edges[3];

  get_highlight (meter, 0, highlight);
  UNROLL (c, 3)
    edges[c] = square_root (sums[EDGES + c]) + highlight[c];

  float2 by_highlight = find_balance (highlight);
  float2 by_edges = find_balance (edges);

  return (float2) (agree (by_highlight.x, by_edges.x),
      agree (by_highlight.y, by_edges.y));
}

INLINE float
weigh_grey (float2 balance)
{
  return GREATER (1.0f -
          (balance.x * balance.x + balance.y * balance.y) /
              (GREY_RADIUS * GREY_RADIUS),
      0.0f);
}

/* How much more of the picture is grey with a balance than without it. Pale
 * and bright cells weigh most. */
INLINE float
find_greyed_share (
    local meter_t *meter, global const GstClCells *cells, float2 balance)
{
  const float2 further = { limit (GUESS_SHORTFALL * balance.x, -1.0f, 1.0f),
    limit (GUESS_SHORTFALL * balance.y, -1.0f, 1.0f) };
  float sums[N_GREY_SUMS] = { 0 };

  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS)
  {
    float colour[3];

    get_colour (cells, cell, colour);

    float2 own = find_balance (colour);
    float weight = cells->counts[cell] * least_of (colour);

    sums[GREYED] += weight * (weigh_grey (own - balance) - weigh_grey (own));
    sums[GREYED_FURTHER] +=
        weight * (weigh_grey (own - further) - weigh_grey (own));
    sums[GREY_WEIGHT] += weight;
  }
  add_up (meter, sums, N_GREY_SUMS);
  return GREATER (sums[GREYED], sums[GREYED_FURTHER]) /
      GREATER (sums[GREY_WEIGHT], 1e-6f);
}

INLINE void
find_targets (params_t p, local meter_t *meter, global const GstClCells *cells,
    const float *sums, float *targets)
{
  float2 balance = guess_balance (meter, sums);
  float greyed = find_greyed_share (meter, cells, balance);
  float visible = ramp (as_float (meter->brightest_cell), NOT_BLACK);
  float mean[3], highlight[3], gains[3], darkness;

  UNROLL (c, 3)
    mean[c] = sums[LIGHT + c] / GREATER (sums[N_SAMPLES], 1.0f);
  get_highlight (meter, (int) sums[N_WHITE], highlight);
  find_stops (p, mean, highlight, (float2) 0.0f, FRAME_MEAN, &darkness);
  balance *= p->measure.measures & GST_CL_MEASURES_WHITE
      ? visible * ramp (vector_length (balance.x, balance.y), CAST_SIZE) *
          ramp (greyed * (1.0f + (DARK_TRUST - 1.0f) * darkness), GREYED_SHARE)
      : 0.0f;
  get_gains (p, balance, gains);
  targets[GST_CL_TARGET_TEMPERATURE] = balance.x;
  targets[GST_CL_TARGET_TINT] = balance.y;
  targets[GST_CL_TARGET_GAIN] =
      visible * find_gain (p, mean, highlight, balance, FRAME_MEAN);
  targets[GST_CL_TARGET_LIFT] = ramp (as_float (meter->peak), NEAR_WHITE) *
      -binary_log (least_of (gains));
}

/* Highlights do not limit the boxes' gain, since a window may have them. */
INLINE float
choose_gain (params_t p, const float *sums, const float *targets)
{
  const float no_highlight[3] = { 0 };
  float mean[3];

  if (!(p->measure.measures & GST_CL_MEASURES_EXPOSURE))
    return 0.0f;
  if (sums[BOX_WEIGHT] == 0.0f)
    return targets[GST_CL_TARGET_GAIN];
  UNROLL (c, 3)
    mean[c] = sums[BOX_LIGHT + c] / sums[BOX_WEIGHT];
  return find_gain (p, mean, no_highlight,
      (float2) (targets[GST_CL_TARGET_TEMPERATURE],
          targets[GST_CL_TARGET_TINT]),
      BOX_MEAN);
}
