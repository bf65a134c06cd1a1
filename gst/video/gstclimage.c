/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclimage.h"

static GstVideoColorMatrix
get_matrix (const GstVideoInfo *info)
{
  const GstVideoColorimetry *colorimetry = &info->colorimetry;

  if (!GST_VIDEO_INFO_IS_RGB (info))
    return colorimetry->matrix;
  return colorimetry->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020
      ? GST_VIDEO_COLOR_MATRIX_BT2020
      : GST_VIDEO_COLOR_MATRIX_BT709;
}

static GstClColour
find_colour (const GstVideoInfo *info)
{
  gboolean is_yuv = GST_VIDEO_INFO_IS_YUV (info);
  gint offsets[GST_VIDEO_MAX_COMPONENTS] = { 0 };
  gint spans[GST_VIDEO_MAX_COMPONENTS] = { 255 };
  gdouble kr, kb;

  /* Samples of fewer bits are scaled up to all of 0..255. */
  if (info->finfo->depth[0] >= 8)
    gst_video_color_range_offsets (
        info->colorimetry.range, info->finfo, offsets, spans);
  gst_video_color_matrix_get_Kr_Kb (get_matrix (info), &kr, &kb);

  return (GstClColour){
    .black = (gfloat) offsets[0],
    .luma_span = (gfloat) spans[0],
    .chroma_zero = is_yuv ? (gfloat) offsets[1] : 0,
    .chroma_span = (gfloat) spans[is_yuv ? 1 : 0],
    .kr = (gfloat) kr,
    .kb = (gfloat) kb,
  };
}

static GstClImage
describe_storage (const GstVideoInfo *info)
{
  GstClImage image = { .is_one_field = gst_cl_is_one_field (info) };

  gst_cl_format_init (&image.format, info->finfo);
  gst_cl_image_set_size (&image, info->width, info->height);
  return image;
}

void
gst_cl_image_init (GstClImage *image, const GstVideoInfo *info)
{
  *image = describe_storage (info);
  image->colour = find_colour (info);
  image->colorimetry = info->colorimetry;
  image->chroma_site = info->chroma_site;
}

void
gst_cl_image_set_size (GstClImage *image, gint width, gint height)
{
  image->width = width;
  image->height = height;
  image->rows = image->is_one_field ? (height + 1) / 2 : height;
}

GstClLayout
gst_cl_image_get_layout (const GstClImage *image)
{
  const GstClFormat *format = &image->format;
  GstClLayout layout = { .word_size = format->word_size };

  for (guint c = 0; c <= GST_CL_ALPHA && gst_cl_format_has (format, c); c++) {
    guint plane = format->components[c].plane;
    gsize bytes =
        gst_cl_format_count_bytes (format, c, gst_cl_image_count (image, c, 0));

    layout.n_planes = MAX (layout.n_planes, plane + 1);
    layout.row_bytes[plane] = MAX (layout.row_bytes[plane], bytes);
    layout.rows[plane] = gst_cl_image_count (image, c, 1);
  }
  for (guint plane = 0; plane < layout.n_planes; plane++) {
    layout.offsets[plane] = layout.size;
    layout.strides[plane] = (gint) GST_ROUND_UP_64 (layout.row_bytes[plane]);
    layout.size += (gsize) layout.strides[plane] * layout.rows[plane];
  }
  return layout;
}

GstClLayout
gst_cl_get_layout (const GstVideoInfo *info)
{
  const GstClImage image = describe_storage (info);

  return gst_cl_image_get_layout (&image);
}
