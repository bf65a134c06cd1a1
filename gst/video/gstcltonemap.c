/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltonemap.h"

#include <math.h>

#include "gstclcolorimetry.h"

/* In nits: of HLG's reference display, and of PQ that does not tell its own. */
#define USUAL_PEAK 1000

/* In whites. Up to this peak, the curves hardly differ. */
#define LEAST_SHOULDER 1.005

#define DISPLAY_GAMMA 2.4
#define OCTAVES_PER_DECADE ((gfloat) (G_LN10 / G_LN2))

/* As GStreamer defines them. Those that are not listed are BT.709's. */
static GstClCurve
describe_transfer (GstVideoTransferFunction transfer)
{
  static const GstClCurve curves[] = {
    [GST_VIDEO_TRANSFER_GAMMA10] = { GST_CL_CURVE_POWER, 2, 1, 0, 1 },
    [GST_VIDEO_TRANSFER_GAMMA18] = { GST_CL_CURVE_POWER, 0, 1, 0, 1.8f },
    [GST_VIDEO_TRANSFER_GAMMA20] = { GST_CL_CURVE_POWER, 0, 1, 0, 2 },
    [GST_VIDEO_TRANSFER_GAMMA22] = { GST_CL_CURVE_POWER, 0, 1, 0, 2.2f },
    [GST_VIDEO_TRANSFER_GAMMA28] = { GST_CL_CURVE_POWER, 0, 1, 0, 2.8f },
    [GST_VIDEO_TRANSFER_ADOBERGB] = { GST_CL_CURVE_POWER, 0, 1, 0, 2.1992188f },
    [GST_VIDEO_TRANSFER_SRGB] = { GST_CL_CURVE_POWER, 0.04045f, 12.92f, 0.055f,
        2.4f },
    [GST_VIDEO_TRANSFER_BT709] = { GST_CL_CURVE_POWER, 0.081f, 4.5f, 0.099f,
        1 / 0.45f },
    [GST_VIDEO_TRANSFER_SMPTE240M] = { GST_CL_CURVE_POWER, 0.0913f, 4, 0.1115f,
        1 / 0.45f },
    [GST_VIDEO_TRANSFER_LOG100] = { GST_CL_CURVE_LOG,
        .exponent = 2 * OCTAVES_PER_DECADE },
    [GST_VIDEO_TRANSFER_LOG316] = { GST_CL_CURVE_LOG,
        .exponent = 2.5f * OCTAVES_PER_DECADE },
    [GST_VIDEO_TRANSFER_SMPTE2084] = { GST_CL_CURVE_PQ },
    [GST_VIDEO_TRANSFER_ARIB_STD_B67] = { GST_CL_CURVE_HLG },
  };
  gboolean is_listed =
      transfer < G_N_ELEMENTS (curves) && curves[transfer].kind != 0;

  return curves[is_listed ? transfer : GST_VIDEO_TRANSFER_BT709];
}

/* Linear and logarithmic samples are a scene's light, so their counterpart is
 * exactly the function that its caps name. */
gint
gst_cl_get_curve_kind (
    const GstVideoColorimetry *own, const GstVideoColorimetry *other)
{
  if (gst_cl_has_gamma (own) &&
      (gst_cl_has_gamma (other) || gst_cl_is_hdr (other)))
    return GST_CL_CURVE_DISPLAY;
  return describe_transfer (own->transfer).kind;
}

static GstClCurve
describe_side (const GstVideoColorimetry *own, const GstVideoColorimetry *other,
    gdouble white)
{
  GstClCurve curve = describe_transfer (own->transfer);
  GstClAffine xyz = gst_cl_get_xyz (own);
  gdouble nits = curve.kind == GST_CL_CURVE_PQ ? GST_CL_PQ_PEAK
      : curve.kind == GST_CL_CURVE_HLG         ? USUAL_PEAK
                                               : white;

  curve.kind = gst_cl_get_curve_kind (own, other);
  curve.full_scale = (gfloat) (nits / white);
  for (gint c = 0; c < 3; c++)
    curve.luminance[c] = (gfloat) xyz.rows[1][c];
  return curve;
}

static GstClAffine
convert_primaries (
    const GstVideoColorimetry *source, const GstVideoColorimetry *target)
{
  return gst_cl_affine_chain (
      gst_cl_get_xyz (source), gst_cl_affine_invert (gst_cl_get_xyz (target)));
}

static gdouble
find_peak (const GstVideoColorimetry *source, const GstClToneMapping *mapping)
{
  const gdouble peaks[] = { mapping->peak, mapping->of_caps.content,
    mapping->of_caps.display };
  guint count = source->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? 3 : 1;

  if (!gst_cl_is_hdr (source) || mapping->curve == GST_CL_TONE_CLIP)
    return mapping->white;
  for (guint i = 0; i < count; i++) {
    if (peaks[i] >= mapping->white)
      return peaks[i];
  }
  return MAX (USUAL_PEAK, mapping->white);
}

static gdouble
encode_pq (gdouble nits)
{
  return gst_video_transfer_function_encode (
      GST_VIDEO_TRANSFER_SMPTE2084, nits / GST_CL_PQ_PEAK);
}

static gdouble
decode_pq (gdouble signal)
{
  return GST_CL_PQ_PEAK *
      gst_video_transfer_function_decode (GST_VIDEO_TRANSFER_SMPTE2084, signal);
}

/* BT.2390's EETF leaves light as it is up to a knee. From there it is a cubic
 * of the PQ signal, which levels out at white. To spare kernels the way through
 * PQ, the shoulder is the polynomial that meets it at Chebyshev's points. */
static void
fit_shoulder (GstClToneMap *map, gdouble white, gdouble peak)
{
  const gint last = GST_CL_SHOULDER_TERMS - 1;
  gdouble high = encode_pq (peak), level = encode_pq (white);
  gdouble low = 1.5 * level - 0.5 * high;
  gdouble first = log2 (decode_pq (low) / white), end = log2 (peak / white);
  gdouble stops[GST_CL_SHOULDER_TERMS], terms[GST_CL_SHOULDER_TERMS];

  for (gint i = 0; i <= last; i++) {
    stops[i] = first + (end - first) * (1 - cos (G_PI * i / last)) / 2;

    gdouble rest = (high - encode_pq (white * exp2 (stops[i]))) / (high - low);

    terms[i] = decode_pq (level - (level - low) * pow (rest, 3)) / white;
  }
  /* Newton's divided differences, and from those the powers' coefficients. */
  for (gint order = 1; order <= last; order++) {
    for (gint i = last; i >= order; i--)
      terms[i] = (terms[i] - terms[i - 1]) / (stops[i] - stops[i - order]);
  }
  for (gint order = last - 1; order >= 0; order--) {
    for (gint i = order; i < last; i++)
      terms[i] -= stops[order] * terms[i + 1];
  }
  for (gint i = 0; i <= last; i++)
    map->shoulder[i] = (gfloat) terms[i];
  map->knee = (gfloat) exp2 (first);
  map->bend = 1;
}

void
gst_cl_tone_map_init (GstClToneMap *map, const GstVideoColorimetry *source,
    const GstVideoColorimetry *target, const GstClToneMapping *mapping)
{
  GstClAffine primaries = convert_primaries (source, target);
  gdouble white = mapping->white, peak = find_peak (source, mapping);
  gdouble top = peak / white;

  *map = (GstClToneMap){ describe_side (source, target, white),
    describe_side (target, source, white), .top = (gfloat) top,
    .bend = (gfloat) (1 / (top * top)), .knee = (gfloat) top };
  if (mapping->curve == GST_CL_TONE_BT2390 && top > LEAST_SHOULDER)
    fit_shoulder (map, white, peak);
  for (gint i = 0; i < 3 * 3; i++)
    map->primaries[i / 3][i % 3] = (gfloat) primaries.rows[i / 3][i % 3];
}

void
gst_cl_get_frame_colour (
    guint32 argb, const GstVideoColorimetry *frame, gdouble *rgb)
{
  const GstVideoColorimetry sdr = { .primaries =
                                        GST_VIDEO_COLOR_PRIMARIES_BT709 };

  for (gint c = 0; c < 3; c++)
    rgb[c] = (argb >> (16 - 8 * c) & 255) / 255.0;
  if (!gst_cl_is_hdr (frame))
    return;

  GstClAffine primaries = convert_primaries (&sdr, frame);
  GstClAffine xyz = gst_cl_get_xyz (frame);
  gdouble nits[3] = { 0 }, luminance = 0;

  for (gint c = 0; c < 3; c++) {
    for (gint i = 0; i < 3; i++)
      nits[c] += primaries.rows[c][i] * pow (rgb[i], DISPLAY_GAMMA) *
          GST_CL_REFERENCE_WHITE;
    luminance += xyz.rows[1][c] * nits[c];
  }

  /* HLG stores the scene's light, to which a display adds a gamma. */
  gdouble gain = frame->transfer == GST_VIDEO_TRANSFER_SMPTE2084
      ? 1.0 / GST_CL_PQ_PEAK
      : pow (MAX (luminance / USUAL_PEAK, 1e-12), 1 / GST_CL_SYSTEM_GAMMA - 1) /
          USUAL_PEAK;

  for (gint c = 0; c < 3; c++)
    rgb[c] = gst_video_transfer_function_encode (
        frame->transfer, MAX (nits[c], 0) * gain);
}
