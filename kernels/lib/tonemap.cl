/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes the transfer function and the primaries of R'G'B', and fits HDR into
 * SDR. Linear light counts in SDR whites. A curve's kind is an argument of its
 * own, so that a caller who knows it gets only that curve's code. */

#define DARKEST 1e-12f

/* A rational fit of the root of ST 2084, good to 1e-5 above 100 nits. It costs
 * a CPU half as much as a table. */
INLINE float
decode_pq (float v)
{
  float above = 4.10909843f + v * 9.74170494f;
  float below = 317.878418f + v * (-366.686554f + v * 107.014412f);
  float root = divide (
      v * (0.066344291f + v * (12.6875963f + v * (32.6016426f + v * above))),
      1.0f + v * below);

  return root * root;
}

/* From an HLG signal to the scene's light. */
INLINE float
decode_hlg (float v)
{
  float high = binary_exp ((v - 0.55991073f) * (M_LOG2E_F / 0.17883277f));

  return v <= 0.5f ? v * v * (1.0f / 3) : (high + 0.28466892f) * (1.0f / 12);
}

/* From a signal to linear light, both from 0 to 1. */
INLINE float
decode_light (const GstClCurve *curve, int kind, float v)
{
  v = limit (v, kind == GST_CL_CURVE_PQ ? 0.0f : DARKEST, 1.0f);
  if (kind == GST_CL_CURVE_PQ)
    return decode_pq (v);
  if (kind == GST_CL_CURVE_HLG)
    return decode_hlg (v);
  if (kind == GST_CL_CURVE_DISPLAY)
    return power (v, 2.4f);
  /* Only black is darker than the curve's range, and black may be rounded. */
  if (kind == GST_CL_CURVE_LOG)
    return v < 1e-5f ? 0.0f : binary_exp ((v - 1.0f) * curve->exponent);
  return v < curve->knee
      ? v / curve->slope
      : power ((v + curve->offset) / (1.0f + curve->offset), curve->exponent);
}

/* For a normal positive x. It is good to 1e-4. */
INLINE float
rough_log (float x)
{
  if (USES_NATIVES)
    return native_log2 (x);

  float m = as_float ((as_int (x) & 0x7fffff) | as_int (1.0f));
  float tail = -2.0783352f + m * (0.62603218f + m * -0.078440676f);

  return (as_int (x) >> 23) - 129.4983531f + m * (4.0292114f + m * tail);
}

/* For a normal positive base, and a result near 1 or below. It is good to 5e-5,
 * at half the cost of power(). */
INLINE float
rough_power (float base, float exponent)
{
  float logarithm = rough_log (base);

  if (USES_NATIVES)
    return native_exp2 (exponent * logarithm);

  int biased = (int) (logarithm * exponent + 127.0f);
  float t = logarithm * exponent - (biased - 127);
  float tail = 0.24160436f + t * (0.051744998f + t * 0.013670309f);

  return (1.0000035f + t * (0.69297292f + t * tail)) * as_float (biased << 23);
}

INLINE float
weigh (const float *weights, const float *rgb)
{
  return weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];
}

/* The inverse of decode_light(). */
INLINE float
encode_light (const GstClCurve *curve, int kind, float light)
{
  light = greater (light, DARKEST);
  if (kind == GST_CL_CURVE_DISPLAY)
    return rough_power (light, 1.0f / 2.4f);
  if (kind == GST_CL_CURVE_LOG)
    return greater (1.0f + binary_log (light) / curve->exponent, 0.0f);
  if (kind == GST_CL_CURVE_PQ) {
    float root = power (light, 0.15930176f);

    return power ((0.8359375f + 18.8515625f * root) / (1.0f + 18.6875f * root),
        78.84375f);
  }
  if (kind == GST_CL_CURVE_HLG)
    return light <= 1.0f / 12 ? square_root (3.0f * light)
                              : 0.55991073f +
            0.17883277f * M_LN2_F *
                binary_log (greater (12.0f * light - 0.28466892f, DARKEST));
  return light * curve->slope < curve->knee
      ? light * curve->slope
      : (1.0f + curve->offset) * rough_power (light, 1.0f / curve->exponent) -
          curve->offset;
}

/* The gain that takes the light scale * rgb to the target's range, from 0 to 1.
 */
INLINE float
fit_light (const GstClToneMap *map, int target_kind, bool has_shoulder,
    const float *rgb, float scale)
{
  float gain = 1.0f / map->target.full_scale;

  if (target_kind == GST_CL_CURVE_PQ)
    return gain;
  if (target_kind == GST_CL_CURVE_HLG)
    return gain *
        power (greater (
                   weigh (map->target.luminance, rgb) * scale * gain, DARKEST),
            1.0f / 1.2f - 1.0f);

  float most =
      greater (scale * greater (greater (rgb[0], rgb[1]), rgb[2]), DARKEST);
  float x = lesser (most, map->top);
  float above = x * (1.0f + x * map->bend);

  if (has_shoulder) {
    float stops = rough_log (x),
          light = map->shoulder[GST_CL_SHOULDER_TERMS - 1];

    UNROLL (i, GST_CL_SHOULDER_TERMS - 1)
      light = light * stops + map->shoulder[GST_CL_SHOULDER_TERMS - 2 - i];
    above = x > map->knee ? light * (1.0f + x) : above;
  }
  return divide (above, (1.0f + x) * most);
}

/* Maps the source's R'G'B' to the target's, in place. has_shoulder tells
 * whether the map's knee is below its top. */
INLINE void
map_light (const GstClToneMap *map, int source_kind, int target_kind,
    bool has_shoulder, float *rgb)
{
  float linear[3], gain = map->source.full_scale;

  UNROLL (c, 3)
    linear[c] = decode_light (&map->source, source_kind, rgb[c]);
  if (source_kind == GST_CL_CURVE_HLG)
    gain *= rough_power (
        greater (weigh (map->source.luminance, linear), DARKEST), 0.2f);
  UNROLL (c, 3)
    rgb[c] = weigh (map->primaries[c], linear);

  /* A colour outside the gamut moves toward the grey of its luminance. */
  float grey = weigh (map->target.luminance, rgb);
  float least = lesser (lesser (rgb[0], rgb[1]), lesser (rgb[2], 0.0f));

  UNROLL (c, 3)
    rgb[c] -= least;
  gain *= divide (grey, greater (grey - least, 1e-30f));
  gain *= fit_light (map, target_kind, has_shoulder, rgb, gain);
  UNROLL (c, 3)
    rgb[c] = encode_light (&map->target, target_kind, rgb[c] * gain);
}
