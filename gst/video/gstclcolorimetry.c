/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcolorimetry.h"

#include <math.h>

#include "gstclhomography.h"

/* Caps can hold any number, and 0 means unknown in each enumeration. */
static gboolean
is_known (GType enumeration, gint value)
{
  g_autoptr (GEnumClass) klass = g_type_class_ref (enumeration);

  return value != 0 && g_enum_get_value (klass, value);
}

void
gst_cl_colorimetry_complete (GstVideoColorimetry *colorimetry,
    const GstVideoFormatInfo *finfo, gint height)
{
  gboolean is_yuv = GST_VIDEO_FORMAT_INFO_IS_YUV (finfo);
  GstVideoColorimetry usual;

  gst_video_colorimetry_from_string (&usual,
      !is_yuv                       ? GST_VIDEO_COLORIMETRY_SRGB
          : height > GST_CL_SD_ROWS ? GST_VIDEO_COLORIMETRY_BT709
                                    : GST_VIDEO_COLORIMETRY_BT601);
  if (!is_known (GST_TYPE_VIDEO_COLOR_RANGE, colorimetry->range))
    colorimetry->range = usual.range;
  /* Full-range YUV is JPEG's. */
  if (!is_known (GST_TYPE_VIDEO_TRANSFER_FUNCTION, colorimetry->transfer))
    colorimetry->transfer = colorimetry->range == GST_VIDEO_COLOR_RANGE_0_255
        ? GST_VIDEO_TRANSFER_SRGB
        : usual.transfer;
  if (!is_known (GST_TYPE_VIDEO_COLOR_PRIMARIES, colorimetry->primaries))
    colorimetry->primaries = gst_cl_is_hdr (colorimetry)
        ? GST_VIDEO_COLOR_PRIMARIES_BT2020
        : usual.primaries;

  if (GST_VIDEO_FORMAT_INFO_IS_RGB (finfo))
    colorimetry->matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  else if (!is_known (GST_TYPE_VIDEO_COLOR_MATRIX, colorimetry->matrix) ||
      colorimetry->matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    colorimetry->matrix =
        colorimetry->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020
        ? GST_VIDEO_COLOR_MATRIX_BT2020
        : is_yuv ? usual.matrix
                 : GST_VIDEO_COLOR_MATRIX_BT709;
}

GstVideoChromaSite
gst_cl_get_implied_chroma_site (const GstVideoInfo *info)
{
  /* Studio formats are co-sited at any size, and JPEG's 4:2:2 is not. */
  gboolean is_studio = info->finfo->w_sub[1] > 0 &&
      info->finfo->h_sub[1] == 0 &&
      info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;

  return is_studio || info->height > GST_CL_SD_ROWS
      ? GST_VIDEO_CHROMA_SITE_MPEG2
      : GST_VIDEO_CHROMA_SITE_JPEG;
}

gboolean
gst_cl_is_hdr (const GstVideoColorimetry *colorimetry)
{
  return colorimetry->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      colorimetry->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

gboolean
gst_cl_has_gamma (const GstVideoColorimetry *colorimetry)
{
  return !gst_cl_is_hdr (colorimetry) &&
      colorimetry->transfer != GST_VIDEO_TRANSFER_GAMMA10 &&
      colorimetry->transfer != GST_VIDEO_TRANSFER_LOG100 &&
      colorimetry->transfer != GST_VIDEO_TRANSFER_LOG316;
}

static GstVideoColorPrimaries
get_primaries (const GstVideoColorimetry *colorimetry)
{
  switch (colorimetry->primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_BT2020:
    case GST_VIDEO_COLOR_PRIMARIES_ADOBERGB:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTERP431:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432:
      return colorimetry->primaries;
    default:
      return GST_VIDEO_COLOR_PRIMARIES_BT709;
  }
}

gboolean
gst_cl_has_same_light (
    const GstVideoColorimetry *a, const GstVideoColorimetry *b)
{
  return get_primaries (a) == get_primaries (b) &&
      (a->transfer == b->transfer ||
          (gst_cl_has_gamma (a) && gst_cl_has_gamma (b)));
}

gboolean
gst_cl_mixes_components (const GstClImage *source, const GstClImage *target)
{
  const GstClFormat *from = &source->format, *to = &target->format;

  return !gst_cl_has_same_light (&source->colorimetry, &target->colorimetry) ||
      from->is_rgb != to->is_rgb ||
      (gst_cl_format_is_yuv (from) && gst_cl_format_is_yuv (to) &&
          source->colour.kr != target->colour.kr);
}

gboolean
gst_cl_changes_colour (const GstVideoInfo *source, const GstVideoInfo *target)
{
  GstClImage from, to;

  gst_cl_image_init (&from, source);
  gst_cl_image_init (&to, target);
  return gst_cl_mixes_components (&from, &to) ||
      from.colour.black != to.colour.black;
}

GstClAffine
gst_cl_affine_chain (GstClAffine first, GstClAffine second)
{
  GstClAffine both = { 0 };

  for (gint row = 0; row < 3; row++) {
    both.rows[row][3] = second.rows[row][3];
    for (gint i = 0; i < 3 * 4; i++)
      both.rows[row][i % 4] +=
          second.rows[row][i / 4] * first.rows[i / 4][i % 4];
  }
  return both;
}

GstClAffine
gst_cl_affine_invert (GstClAffine affine)
{
  GstClHomography gains;
  GstClAffine inverse = { 0 };

  for (gint n = 0; n < 3 * 3; n++)
    gains.rows[n / 3][n % 3] = affine.rows[n / 3][n % 3];
  gains = gst_cl_homography_invert (gains);
  for (gint n = 0; n < 3 * 3; n++) {
    inverse.rows[n / 3][n % 3] = gains.rows[n / 3][n % 3];
    inverse.rows[n / 3][3] -= gains.rows[n / 3][n % 3] * affine.rows[n % 3][3];
  }
  return inverse;
}

gdouble
gst_cl_affine_apply (
    const GstClAffine *affine, guint component, const gdouble colour[3])
{
  const gdouble *row = affine->rows[component];

  return row[0] * colour[0] + row[1] * colour[1] + row[2] * colour[2] + row[3];
}

/* From R'G'B' to codes. Grey's chroma is around 0. */
static GstClAffine
get_encoding (const GstClImage *image, const GstClColour *weights)
{
  const GstClColour *colour = &image->colour;
  gdouble kr = weights->kr, kb = weights->kb, kg = 1 - kr - kb;
  gdouble y = colour->luma_span, zero = colour->chroma_zero;
  gdouble cb = colour->chroma_span / (2 - 2 * kb);
  gdouble cr = colour->chroma_span / (2 - 2 * kr);

  if (image->format.is_rgb)
    return (GstClAffine){ { { y, 0, 0, colour->black },
        { 0, y, 0, colour->black }, { 0, 0, y, colour->black } } };
  return (GstClAffine){ { { kr * y, kg * y, kb * y, colour->black },
      { -kr * cb, -kg * cb, (1 - kb) * cb, zero },
      { (1 - kr) * cr, -kg * cr, -kb * cr, zero } } };
}

GstClAffine
gst_cl_get_decoding (const GstClImage *image)
{
  return gst_cl_affine_invert (get_encoding (image, &image->colour));
}

GstClAffine
gst_cl_get_encoding (const GstClImage *source, const GstClImage *target)
{
  gboolean keeps_luma = !gst_cl_format_has (&target->format, 1) &&
      gst_cl_has_same_light (&source->colorimetry, &target->colorimetry);

  return get_encoding (target, keeps_luma ? &source->colour : &target->colour);
}

/* White is D65 for all, so that it stays white. */
GstClAffine
gst_cl_get_xyz (const GstVideoColorimetry *colorimetry)
{
  const GstVideoColorPrimariesInfo *p =
      gst_video_color_primaries_get_info (get_primaries (colorimetry));
  const GstVideoColorPrimariesInfo *d65 =
      gst_video_color_primaries_get_info (GST_VIDEO_COLOR_PRIMARIES_BT709);
  const gdouble white[] = { d65->Wx / d65->Wy, 1,
    (1 - d65->Wx - d65->Wy) / d65->Wy };
  GstClAffine xyz = { { { p->Rx, p->Gx, p->Bx }, { p->Ry, p->Gy, p->By },
      { 1 - p->Rx - p->Ry, 1 - p->Gx - p->Gy, 1 - p->Bx - p->By } } };
  GstClAffine inverse = gst_cl_affine_invert (xyz);

  for (gint c = 0; c < 3; c++) {
    for (gint i = 0; i < 3; i++)
      xyz.rows[i][c] *= gst_cl_affine_apply (&inverse, c, white);
  }
  return xyz;
}

void
gst_cl_affine_store (gfloat target[3][4], GstClAffine affine, gint scale)
{
  for (gint i = 0; i < 3 * 4; i++)
    target[i / 4][i % 4] = (gfloat) (affine.rows[i / 4][i % 4] / scale);
}
