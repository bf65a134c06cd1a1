/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltonemap.h"

#include <math.h>

#include "gstclcolorimetry.h"

/* In nits: of HLG's reference display, and of PQ that does not tell its own. */
#define USUAL_PEAK 1000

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

void
gst_cl_tone_map_init (GstClToneMap *map, const GstVideoColorimetry *source,
    const GstVideoColorimetry *target, gdouble white, const gdouble *peaks,
    guint n_peaks)
{
  GstClAffine primaries = convert_primaries (source, target);
  gdouble peak = gst_cl_is_hdr (source) ? USUAL_PEAK : white;

  map->source = describe_side (source, target, white);
  map->target = describe_side (target, source, white);
  for (guint i = n_peaks; i-- > 0 && map->source.kind == GST_CL_CURVE_PQ;)
    peak = peaks[i] >= white ? peaks[i] : peak;

  gdouble top = MAX (peak / white, 1);

  map->top = (gfloat) top;
  map->inverse_top_squared = (gfloat) (1 / (top * top));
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
