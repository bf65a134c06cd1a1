/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The exposure and white balance that a frame asks for, taken by itself.
 *
 * A good picture is either bright on average or has highlights, so a dark one
 * has neither. A cast colours highlights and edges alike, and undoing it turns
 * more of the picture grey, which undoing a scene's own colour does not. */

#include "lib/whitebalance.h"

/* The linear light that a dark frame's mean is brought to, and the boxes'. */
#define FRAME_MEAN 0.3f
#define BOX_MEAN 0.2f
/* In most pictures, the brightest channel's mean is so far above luminance. */
#define CHANNEL_EXCESS 1.3f

/* Each pair is a ramp, between no correction and a whole one. */
/* The stops that a picture lacks, for it to count as dark. */
#define DARK_STOPS 0.7f, 1.2f
/* The highlight's least channel and the mean's greatest, as shares of the
 * highlight's greatest. Beyond both, the scene is a wall of one deep colour. */
#define WALL_PALENESS 0.15f, 0.3f
#define WALL_EVENNESS 0.7f, 0.45f
/* The length of a cast's temperature and tint. */
#define CAST_SIZE 0.25f, 0.5f
/* The share of the picture that a guessed balance turns grey: for the guess to
 * be believed, and for the grey zones to refine it. */
#define GREYED_SHARE 0.1f, 0.4f
#define MOSTLY_GREYED 0.4f, 0.6f
/* The share of the zones that are blank. A slide has its own colour. */
#define BLANK_SHARE 0.35f, 0.15f
/* The light of the brightest zone, and the share of the samples that count.
 * Below these, a frame is black or a title on black. */
#define BLACK_FRAME 0.008f
#define BRIGHTEST_ZONE BLACK_FRAME, 0.02f
#define COUNTED_SHARE 0.08f, 0.2f
/* How bright the brightest sample must be for white to need keeping. */
#define NEAR_WHITE 0.7f, WHITE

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

/* Returns the stops that bring the mean's luminance to wanted, with no clipped
 * highlight. darkness, from 0 to 1, is how much of that is called for: none
 * if even one channel is bright, as that of a red wall is. */
INLINE float
find_stops (params_t p, const float *mean, const float *highlight,
    float2 balance, float wanted, float *darkness)
{
  float gains[3], balanced[3], brightest = 1e-6f;

  gst_cl_get_white_gains (&p->colour, balance.x, balance.y, gains);
  UNROLL (c, 3) {
    balanced[c] = gains[c] * mean[c] + 1e-6f;
    brightest = GREATER (brightest, gains[c] * highlight[c]);
  }

  float by_mean =
      luma_of (&p->colour, balanced[0], balanced[1], balanced[2]) / wanted;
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
  float excess =
      binary_log (luma_of (&p->colour, mean[0], mean[1], mean[2]) + 1e-6f);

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
 * without it, and gives the balance of the zones that then are. Pale and bright
 * zones weigh most. Unless the picture is dark, those of the opposite colour
 * count against the guess, as a night sky does over warm lamps. */
INLINE float
find_greyed_share (local meter_t *meter, global const GstClZones *zones,
    float2 guess, float darkness, float2 *of_greys)
{
  float2 further = confine (GUESS_SHORTFALL * guess, -1.0f, 1.0f);
  float sums[N_GREY_SUMS] = { 0 };

  FOR_EACH_IN_GROUP (zone, GST_CL_FRAME_ZONES) {
    float colour[3];

    get_colour (zones, zone, colour);

    float2 own = find_balance (colour);
    float weight = zones->counts[zone] * square_root (least_of (colour));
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
choose_balance (local meter_t *meter, global const GstClZones *zones,
    const float *sums, float darkness)
{
  float highlight[3], edges[3];

  get_highlight (meter, 0, highlight);
  UNROLL (c, 3)
    edges[c] = square_root (sums[EDGES + c]) + highlight[c];

  float2 by_highlight = find_balance (highlight);
  float2 by_edges = find_balance (edges), of_greys;
  float2 guess = confine (0.0f, by_highlight, by_edges);
  float greyed = find_greyed_share (meter, zones, guess, darkness, &of_greys);
  float2 balance = guess +
      ramp (greyed, MOSTLY_GREYED) *
          (confine (of_greys, by_highlight, by_edges) - guess);

  return balance * ramp (vector_length (balance.x, balance.y), CAST_SIZE) *
      ramp (greyed * (1.0f + (DARK_TRUST - 1.0f) * darkness), GREYED_SHARE);
}

/* From 0 to 1: how far the frame shows a scene by which to judge the light. */
INLINE float
weigh_evidence (local const meter_t *meter, const float *sums,
    const float *mean, const float *highlight)
{
  float scale = 1.0f / (greatest_of (highlight) + 1e-6f);
  float pale = ramp (least_of (highlight) * scale, WALL_PALENESS);
  float uneven = ramp (greatest_of (mean) * scale, WALL_EVENNESS);

  return GREATER (pale, uneven) *
      ramp (as_float (meter->brightest_zone), BRIGHTEST_ZONE) *
      ramp (
          sums[N_SAMPLES] / (GST_CL_FRAME_ZONES * ZONE_SAMPLES), COUNTED_SHARE);
}

INLINE void
find_targets (params_t p, local meter_t *meter, global const GstClZones *zones,
    const float *sums, float *targets)
{
  float mean[3], highlight[3], gains[3], darkness;

  UNROLL (c, 3)
    mean[c] = sums[LIGHT + c] / GREATER (sums[N_SAMPLES], 1.0f);
  get_highlight (meter, (int) sums[N_WHITE], highlight);
  find_stops (p, mean, highlight, 0.0f, FRAME_MEAN, &darkness);

  float evidence = weigh_evidence (meter, sums, mean, highlight);
  float2 balance = choose_balance (meter, zones, sums, darkness) *
      ramp (sums[N_BLANK] / GST_CL_FRAME_ZONES, BLANK_SHARE) *
      (p->measure.measures & GST_CL_MEASURES_WHITE ? evidence : 0.0f);

  gst_cl_get_white_gains (&p->colour, balance.x, balance.y, gains);
  targets[GST_CL_TARGET_TEMPERATURE] = balance.x;
  targets[GST_CL_TARGET_TINT] = balance.y;
  targets[GST_CL_TARGET_GAIN] =
      evidence * find_gain (p, mean, highlight, balance, FRAME_MEAN);
  targets[GST_CL_TARGET_LIFT] = ramp (as_float (meter->peak), NEAR_WHITE) *
      -binary_log (least_of (gains));
}

/* Highlights do not limit the boxes' gain, since they may be a backlight. */
INLINE float
choose_gain (
    params_t p, const float *sums, const float *targets, bool has_boxes)
{
  const float no_highlight[3] = { 0 };
  float mean[3];

  if (!(p->measure.measures & GST_CL_MEASURES_EXPOSURE))
    return 0.0f;
  if (!has_boxes || sums[BOX_WEIGHT] == 0.0f)
    return targets[GST_CL_TARGET_GAIN];
  UNROLL (c, 3)
    mean[c] = sums[BOX_LIGHT + c] / sums[BOX_WEIGHT];
  return find_gain (p, mean, no_highlight,
      (float2) (targets[GST_CL_TARGET_TEMPERATURE],
          targets[GST_CL_TARGET_TINT]),
      BOX_MEAN);
}
