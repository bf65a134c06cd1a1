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

/* Each pair is a ramp: where a correction sets in, and where it is whole. */
#define DARK_STOPS 0.7f, 1.2f         /* that are missing */
#define CAST_SIZE 0.25f, 0.5f         /* in temperature and tint */
#define GREYED_SHARE 0.1f, 0.4f       /* of the picture, to believe a guess */
#define MOSTLY_GREYED 0.4f, 0.6f      /* the same, to go beyond it */
#define NOT_BLACK BLACK, 3.0f * BLACK /* the brightest cell */
#define NEAR_WHITE 0.7f, WHITE        /* the brightest sample */

/* In temperature and tint, how far a colour can be from grey and count as it.
 */
#define GREY_RADIUS 0.5f
/* A guess of the cast is cautious, so the real one may be this much larger. */
#define GUESS_SHORTFALL 1.5f
/* A camera that is wrong in exposure needs this much less proof of a cast. */
#define DARK_TRUST 3.0f

enum {
  ALL_WEIGHT,
  GREY_BEFORE,
  GREY_AFTER,
  GREY_TEMPERATURE,
  GREY_TINT,
  N_GREY_SUMS
};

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

/* The nearest balance that lies between two others, and within the range. */
INLINE float2
confine (float2 balance, float2 a, float2 b)
{
  float x = limit (balance.x, LESSER (a.x, b.x), GREATER (a.x, b.x));
  float y = limit (balance.y, LESSER (a.y, b.y), GREATER (a.y, b.y));

  return (float2) (limit (x, -1.0f, 1.0f), limit (y, -1.0f, 1.0f));
}

INLINE float
weigh_grey (float2 balance)
{
  return GREATER (1.0f -
          (balance.x * balance.x + balance.y * balance.y) /
              (GREY_RADIUS * GREY_RADIUS),
      0.0f);
}

/* Returns how much more of the picture is grey with a guessed balance than
 * without it, and gives the balance of the cells that then are. Pale and bright
 * cells weigh most. Unless the picture is dark, those of the opposite colour
 * count against the guess, as a night sky does over warm lamps. */
INLINE float
find_greyed_share (local meter_t *meter, global const GstClCells *cells,
    float2 guess, float darkness, float2 *of_greys)
{
  float2 further = confine (GUESS_SHORTFALL * guess, -1.0f, 1.0f);
  float sums[N_GREY_SUMS] = { 0 };

  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS) {
    float colour[3];

    get_colour (cells, cell, colour);

    float2 own = find_balance (colour);
    float weight = cells->counts[cell] * square_root (least_of (colour));
    float grey =
        weight * GREATER (weigh_grey (own - guess), weigh_grey (own - further));
    bool is_opposite = own.x * guess.x + own.y * guess.y < 0.0f;

    sums[ALL_WEIGHT] += weight;
    sums[GREY_BEFORE] += weight *
        GREATER (weigh_grey (own), is_opposite ? 1.0f - darkness : 0.0f);
    sums[GREY_AFTER] += grey;
    sums[GREY_TEMPERATURE] += grey * own.x;
    sums[GREY_TINT] += grey * own.y;
  }
  add_up (meter, sums, N_GREY_SUMS);
  *of_greys = (float2) (sums[GREY_TEMPERATURE], sums[GREY_TINT]) /
      GREATER (sums[GREY_AFTER], 1e-6f);
  return (sums[GREY_AFTER] - sums[GREY_BEFORE]) /
      GREATER (sums[ALL_WEIGHT], 1e-6f);
}

/* The guess goes only as far as highlights and edges agree. Where much of the
 * picture then turns grey, that part tells the balance more exactly. A plain
 * frame has no edges, so its highlight stands in for them. */
INLINE float2
choose_balance (local meter_t *meter, global const GstClCells *cells,
    const float *sums, float darkness)
{
  float highlight[3], edges[3];

  get_highlight (meter, 0, highlight);
  UNROLL (c, 3)
    edges[c] = square_root (sums[EDGES + c]) + highlight[c];

  float2 by_highlight = find_balance (highlight);
  float2 by_edges = find_balance (edges), of_greys;
  float2 guess = confine (0.0f, by_highlight, by_edges);
  float greyed = find_greyed_share (meter, cells, guess, darkness, &of_greys);
  float2 balance = guess +
      ramp (greyed, MOSTLY_GREYED) *
          (confine (of_greys, by_highlight, by_edges) - guess);

  return balance * ramp (vector_length (balance.x, balance.y), CAST_SIZE) *
      ramp (greyed * (1.0f + (DARK_TRUST - 1.0f) * darkness), GREYED_SHARE);
}

INLINE void
find_targets (params_t p, local meter_t *meter, global const GstClCells *cells,
    const float *sums, float *targets)
{
  float visible = ramp (as_float (meter->brightest_cell), NOT_BLACK);
  float mean[3], highlight[3], gains[3], darkness;

  UNROLL (c, 3)
    mean[c] = sums[LIGHT + c] / GREATER (sums[N_SAMPLES], 1.0f);
  get_highlight (meter, (int) sums[N_WHITE], highlight);
  find_stops (p, mean, highlight, 0.0f, FRAME_MEAN, &darkness);

  float2 balance = choose_balance (meter, cells, sums, darkness) *
      (p->measure.measures & GST_CL_MEASURES_WHITE ? visible : 0.0f);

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
