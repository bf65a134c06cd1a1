/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pixels that a kernel can read or write: a frame, a result between two passes,
 * a mask. */

#pragma once

#include "gstclformat.h"

#define GST_CL_MAX_PLANES 4

typedef struct {
  GstClFormat format;
  GstClColour colour;
  GstVideoColorimetry colorimetry;
  GstVideoChromaSite chroma_site;

  gint width, height;    /* of a whole frame, in pixels */
  gboolean is_one_field; /* it holds every other row of such a frame */
  gint rows;             /* that it holds */

  struct _GstClResource *resource; /* its memory in the job at hand, or NULL */
} GstClImage;

/* The plugin's own arrangement of an image in one block of memory. */
typedef struct {
  guint n_planes;
  gsize word_size; /* to which every plane and row must be aligned */
  gsize row_bytes[GST_CL_MAX_PLANES];
  guint rows[GST_CL_MAX_PLANES];
  gsize offsets[GST_CL_MAX_PLANES];
  gint strides[GST_CL_MAX_PLANES];
  gsize size;
} GstClLayout;

void gst_cl_image_init (GstClImage *image, const GstVideoInfo *info);
void gst_cl_image_set_size (GstClImage *image, gint width, gint height);
GstClLayout gst_cl_image_get_layout (const GstClImage *image);

/* The layout of an image that holds a frame of this info. */
GstClLayout gst_cl_get_layout (const GstVideoInfo *info);

/* How many samples a component has in the image, along x (0) or y (1). */
static inline gint
gst_cl_image_count (const GstClImage *image, guint component, guint axis)
{
  return GST_VIDEO_SUB_SCALE (
      gst_cl_format_get_shift (&image->format, component, axis),
      axis ? image->rows : image->width);
}

/* Where the component's first sample lies, in pixels from the first pixel. */
static inline gdouble
gst_cl_image_get_site (const GstClImage *image, guint component, guint axis)
{
  gint size = 1 << gst_cl_format_get_shift (&image->format, component, axis);
  guint cosited =
      axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;

  return image->chroma_site & cosited ? 0 : (size - 1) / 2.0;
}

static inline GstVideoRectangle
gst_cl_image_get_area (const GstClImage *image)
{
  return (GstVideoRectangle){ 0, 0, image->width, image->rows };
}

/* Whether each buffer holds a single field, with half of the caps' rows. */
static inline gboolean
gst_cl_is_one_field (const GstVideoInfo *info)
{
  return info->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
}
