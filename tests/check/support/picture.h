/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame as planes of doubles, in codes, whatever its format. */

#pragma once

#include <gst/video/video.h>

typedef struct {
  GstVideoInfo info;
  gint n_components;
  gint width[4], height[4];
  gdouble *codes[4];
} Picture;

typedef enum {
  PATTERN_NOISE,    /* every code, legal or not */
  PATTERN_EXTREMES, /* the lowest and highest code, pixel by pixel */
  PATTERN_BLOCKS,   /* the same in large blocks, which wide filters feel */
  PATTERN_SCENE,    /* gradients, edges and a little noise, as in footage */
  N_PATTERNS,
} Pattern;

typedef enum {
  LAYOUT_DEFAULT,
  LAYOUT_PADDED,    /* wide strides, and spare rows around each plane */
  LAYOUT_SPLIT,     /* padded, with one memory per plane */
  LAYOUT_UNALIGNED, /* odd strides and offsets */
  LAYOUT_BOTTOM_UP, /* negative strides */
  N_LAYOUTS,
} Layout;

#define AT(picture, c, x, y) \
  ((picture)->codes[c][(gsize) (y) * (picture)->width[c] + (x)])

#define FOR_EACH_SAMPLE(picture, c, x, y)             \
  for (gint y = 0; (y) < (picture)->height[c]; (y)++) \
    for (gint x = 0; (x) < (picture)->width[c]; (x)++)

Picture *picture_new (const GstVideoInfo *info);
Picture *picture_new_pattern (
    const GstVideoInfo *info, Pattern pattern, guint32 seed);
Picture *picture_copy (const Picture *picture);
void picture_free (Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, picture_free)

gdouble picture_max_code (const Picture *picture, gint c);

/* How many of the component's codes make an 8-bit code, which is the unit of
 * some settings. With fewer than 8 bits, that is a 255th of the range. */
gdouble picture_8_bit_code (const Picture *picture, gint c);

/* Copies every sample that has a pixel in the area. */
void picture_paste (
    Picture *target, const Picture *source, GstVideoRectangle area);

Picture *picture_read (const GstVideoInfo *info, GstBuffer *buffer);
void picture_write (const Picture *picture, GstBuffer *buffer);
GstBuffer *picture_to_buffer (const Picture *picture, Layout layout);

typedef struct {
  gdouble largest;      /* in codes */
  gdouble psnr;         /* with each component against its own range */
  gint component, x, y; /* of the largest */
} Difference;

/* Skips samples that are NaN in expected: those may be anything. */
Difference picture_compare (const Picture *expected, const Picture *actual);

/* context says, in the failure message, how to get these pictures again. */
void assert_within (const Picture *expected, const Picture *actual,
    gdouble codes, const gchar *context);

/* Each component may be off by this share of its own range, or by one of its
 * codes if that is more; and then by extra_codes. */
void assert_within_share (const Picture *expected, const Picture *actual,
    gdouble share, gdouble extra_codes, const gchar *context);
