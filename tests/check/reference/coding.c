/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "coding.h"

#include "canvas.h"

Coding
get_coding (const GstVideoInfo *info)
{
  const GstVideoColorimetry *named = &info->colorimetry;
  Coding coding = { .is_rgb = GST_VIDEO_INFO_IS_RGB (info),
    .is_yuv = GST_VIDEO_INFO_IS_YUV (info),
    .is_pq = named->transfer == GST_VIDEO_TRANSFER_SMPTE2084,
    .is_hlg = named->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67,
    .is_wide = named->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020,
    .transfer = named->transfer };

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    gdouble unit = exp2 (info->finfo->depth[c] - 8.0);
    gboolean is_chroma = coding.is_yuv && (c == 1 || c == 2);
    gboolean is_limited =
        c != ALPHA && named->range == GST_VIDEO_COLOR_RANGE_16_235;

    coding.zero[c] = unit * (is_chroma ? 128 : 16 * is_limited);
    coding.span[c] =
        is_limited ? unit * (is_chroma ? 224 : 219) : 256 * unit - 1;
  }
  gst_video_color_matrix_get_Kr_Kb (!coding.is_rgb ? named->matrix
          : coding.is_wide ? GST_VIDEO_COLOR_MATRIX_BT2020
                           : GST_VIDEO_COLOR_MATRIX_BT709,
      &coding.kr, &coding.kb);
  return coding;
}

void
to_rgb (const Coding *coding, gdouble *v)
{
  gdouble y = v[0], kr = coding->kr, kb = coding->kb;

  if (coding->is_rgb)
    return;
  v[0] = y + (2 - 2 * kr) * v[2];
  v[2] = y + (2 - 2 * kb) * v[1];
  v[1] = (y - kr * v[0] - kb * v[2]) / (1 - kr - kb);
}

void
from_rgb (const Coding *coding, gdouble *v)
{
  gdouble r = v[0], kr = coding->kr, kb = coding->kb;

  if (coding->is_rgb)
    return;
  v[0] = kr * r + (1 - kr - kb) * v[1] + kb * v[2];
  v[1] = (v[2] - v[0]) / (2 - 2 * kb);
  v[2] = (r - v[0]) / (2 - 2 * kr);
}

static gboolean
is_linear_or_log (const Coding *coding)
{
  return coding->transfer == GST_VIDEO_TRANSFER_GAMMA10 ||
      coding->transfer == GST_VIDEO_TRANSFER_LOG100 ||
      coding->transfer == GST_VIDEO_TRANSFER_LOG316;
}

gboolean
has_other_light (const Coding *from, const Coding *to)
{
  return from->is_wide != to->is_wide || from->is_pq != to->is_pq ||
      from->is_hlg != to->is_hlg ||
      (from->transfer != to->transfer &&
          (is_linear_or_log (from) || is_linear_or_log (to)));
}

static gdouble
to_nits (const Coding *coding, gboolean is_exact, gdouble v, gdouble white)
{
  gdouble e = pow (v, 4096.0 / 2523 / 128), a = 0.17883277;

  if (coding->is_pq)
    return 10000 *
        pow (MAX (e - 3424.0 / 4096, 0) / (2413.0 / 128 - 2392.0 / 128 * e),
            16384.0 / 2610);
  if (!coding->is_hlg)
    return white *
        (is_exact ? gst_video_transfer_function_decode (
                        coding->transfer, v < 1e-9 ? 0 : v)
                  : pow (v, 2.4));
  return 1000 *
      (v <= 0.5 ? v * v / 3
                : (exp ((v - 0.5) / a + log (4 * a)) + 1 - 4 * a) / 12);
}

static gdouble
to_pq (gdouble nits)
{
  return gst_video_transfer_function_encode (
      GST_VIDEO_TRANSFER_SMPTE2084, nits / 10000);
}

/* The EETF as the report writes it, with black at 0. */
static gdouble
apply_bt2390 (Tone tone, gdouble nits)
{
  gdouble e = to_pq (nits) / to_pq (tone.peak);
  gdouble max_lum = to_pq (tone.white) / to_pq (tone.peak);
  gdouble ks = 1.5 * max_lum - 0.5;

  if (e > ks) {
    gdouble t = (e - ks) / (1 - ks);

    e = (2 * t * t * t - 3 * t * t + 1) * ks +
        (t * t * t - 2 * t * t + t) * (1 - ks) +
        (-2 * t * t * t + 3 * t * t) * max_lum;
  }
  return 10000 *
      gst_video_transfer_function_decode (
          GST_VIDEO_TRANSFER_SMPTE2084, e * to_pq (tone.peak));
}

/* From nits to SDR's linear light. */
static gdouble
fit_light (Tone tone, gdouble nits)
{
  gdouble top = tone.peak / tone.white, x = MIN (nits / tone.white, top);

  if (tone.curve == CURVE_CLIP)
    return MIN (x, 1);
  if (tone.curve == CURVE_BT2390)
    return apply_bt2390 (tone, x * tone.white) / tone.white;
  return x * (1 + x / (top * top)) / (1 + x);
}

/* Between BT.709's and BT.2020's primaries, by BT.2087 and its inverse. */
void
map_light (const Coding *from, const Coding *to, Tone tone, gdouble *v)
{
  static const gdouble to_wide[3][3] = { { 0.6274039, 0.3292830, 0.0433131 },
    { 0.0690973, 0.9195404, 0.0113623 }, { 0.0163914, 0.0880133, 0.8955953 } };
  static const gdouble to_narrow[3][3] = {
    { 1.6604910, -0.5876411, -0.0728499 },
    { -0.1245505, 1.1328999, -0.0083494 }, { -0.0181508, -0.1005789, 1.1187297 }
  };
  static const gdouble luminances[2][3] = { { 0.2126390, 0.7151687, 0.0721923 },
    { 0.2627002, 0.6779981, 0.0593017 } };
  gboolean is_exact = is_linear_or_log (from) || is_linear_or_log (to);
  gdouble nits[3], y = 0, grey = 0;

  for (gint i = 0; i < 3; i++) {
    nits[i] = to_nits (from, is_exact, CLAMP (v[i], 0, 1), tone.white);
    y += luminances[from->is_wide][i] * nits[i];
  }
  for (gint i = 0; i < 3; i++) {
    const gdouble *row = to->is_wide ? to_wide[i] : to_narrow[i];

    v[i] = from->is_wide == to->is_wide
        ? nits[i]
        : row[0] * nits[0] + row[1] * nits[1] + row[2] * nits[2];
    v[i] *= from->is_hlg ? pow (y / 1000, 0.2) : 1;
    grey += luminances[to->is_wide][i] * v[i];
  }

  gdouble least = MIN (v[0], MIN (v[1], v[2]));

  for (gint i = 0; i < 3 && least < 0; i++)
    v[i] = grey + (v[i] - grey) * grey / (grey - least);

  if (to->is_pq || to->is_hlg) {
    gdouble gain =
        to->is_pq ? 1e-4 : 1e-3 * pow (MAX (grey, 1e-9) / 1000, -1 / 6.0);

    for (gint i = 0; i < 3; i++)
      v[i] = gst_video_transfer_function_encode (
          to->transfer, MAX (v[i], 0) * gain);
    return;
  }

  gdouble most = MAX (v[0], MAX (v[1], v[2]));

  tone.peak = MAX (from->is_pq || from->is_hlg ? tone.peak : 0, tone.white);

  for (gint i = 0; i < 3; i++) {
    gdouble light = v[i] <= 0 ? 0 : v[i] / most * fit_light (tone, most);

    v[i] = is_exact ? gst_video_transfer_function_encode (to->transfer, light)
                    : pow (light, 1 / 2.4);
  }
}

void
show_colour (const Coding *frame, gdouble *v)
{
  const Coding sdr = { .transfer = GST_VIDEO_TRANSFER_SRGB };

  if (frame->is_pq || frame->is_hlg)
    map_light (&sdr, frame, (Tone){ .white = 203 }, v);
}
