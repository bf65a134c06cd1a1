/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture.h"

#include <gst/check/gstcheck.h>
#include <math.h>

Picture *
picture_new (const GstVideoInfo *info)
{
  Picture *self = g_new0 (Picture, 1);

  self->info = *info;
  self->n_components = GST_VIDEO_INFO_N_COMPONENTS (info);
  for (gint c = 0; c < self->n_components; c++) {
    self->width[c] = GST_VIDEO_INFO_COMP_WIDTH (info, c);
    self->height[c] = GST_VIDEO_INFO_COMP_HEIGHT (info, c);
    self->codes[c] = g_new0 (gdouble, (gsize) self->width[c] * self->height[c]);
  }
  return self;
}

Picture *
picture_copy (const Picture *picture)
{
  Picture *self = g_memdup2 (picture, sizeof (Picture));

  for (gint c = 0; c < self->n_components; c++)
    self->codes[c] = g_memdup2 (
        self->codes[c], sizeof (gdouble) * self->width[c] * self->height[c]);
  return self;
}

void
picture_free (Picture *picture)
{
  for (gint c = 0; c < picture->n_components; c++)
    g_free (picture->codes[c]);
  g_free (picture);
}

gdouble
picture_max_code (const Picture *picture, gint c)
{
  return (1 << GST_VIDEO_INFO_COMP_DEPTH (&picture->info, c)) - 1;
}

gdouble
picture_8_bit_code (const Picture *picture, gint c)
{
  gdouble max = picture_max_code (picture, c);

  return max < 255 ? max / 255 : (max + 1) / 256;
}

static gdouble
draw (Pattern pattern, GRand *random, guint32 salt, gint x, gint y)
{
  guint32 block = (x / 23 * 7919U + y / 17 * 104729U + salt) * 2654435761U;

  switch (pattern) {
    case PATTERN_NOISE:
      return g_rand_double (random);
    case PATTERN_EXTREMES:
      return g_rand_boolean (random);
    case PATTERN_BLOCKS:
      return block >> 31;
    default:
      return 0.4 + 0.15 * sin (x * 0.07 + salt % 7) * cos (y * 0.05) +
          0.2 * (block >> 31) + g_rand_double_range (random, -0.02, 0.02);
  }
}

Picture *
picture_new_pattern (const GstVideoInfo *info, Pattern pattern, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Picture *self = picture_new (info);

  for (gint c = 0; c < self->n_components; c++) {
    guint32 salt = g_rand_int (random);

    FOR_EACH_SAMPLE (self, c, x, y)
      AT (self, c, x, y) = round (
          draw (pattern, random, salt, x, y) * picture_max_code (self, c));
  }
  return self;
}

void
picture_paste (Picture *target, const Picture *source, GstVideoRectangle area)
{
  for (gint c = 0; c < target->n_components; c++) {
    gint w = 1 << target->info.finfo->w_sub[c],
         h = 1 << target->info.finfo->h_sub[c];
    gint right = MIN ((area.x + area.w + w - 1) / w, target->width[c]);
    gint bottom = MIN ((area.y + area.h + h - 1) / h, target->height[c]);

    for (gint y = MAX (area.y, 0) / h; y < bottom; y++) {
      for (gint x = MAX (area.x, 0) / w; x < right; x++)
        AT (target, c, x, y) = AT (source, c, x, y);
    }
  }
}

/* Where a sample is stored: in so many bits of the word of size bytes there. */
typedef struct {
  guint8 *data;
  guint size, shift, n_bits;
} Place;

/* GstVideoFormatInfo does not describe the formats in the switch. */
static Place
find_sample (GstVideoFrame *frame, gint c, gint x, gint y)
{
  static const guint y410[] = { 10, 0, 20, 30 }, bgr10[] = { 20, 10, 0, 30 };
  const GstVideoFormatInfo *finfo = frame->info.finfo;
  guint8 *row = (guint8 *) frame->data[finfo->plane[c]] +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, c);
  guint8 *pixel = row + (gssize) x * finfo->pixel_stride[c];
  guint depth = finfo->depth[c], size = depth > 8 ? 2 : 1;
  gsize in_uyvy = c == 0 ? 2 * x + 1 : 4 * x + 2 * (c - 1);

  switch (finfo->format) {
    case GST_VIDEO_FORMAT_v210:
      return (Place){ row + in_uyvy / 3 * 4, 4, in_uyvy % 3 * 10, depth };
    case GST_VIDEO_FORMAT_Y210:
      return (Place){ pixel + (c ? 4 * c - 2 : 0), 2, 6, depth };
    case GST_VIDEO_FORMAT_Y410:
      return (Place){ pixel, 4, y410[c], depth };
    case GST_VIDEO_FORMAT_BGR10A2_LE:
      return (Place){ pixel, 4, bgr10[c], depth };
    case GST_VIDEO_FORMAT_RGB10A2_LE:
      return (Place){ pixel, 4, 10 * c, depth };
    case GST_VIDEO_FORMAT_RGB16:
      return (Place){ pixel, 2, finfo->shift[c], depth };
    default:
      /* GStreamer's offset of P010's Cr is 1, which is half a sample. */
      return (Place){ pixel + GST_ROUND_UP_N (finfo->poffset[c], size), size,
        finfo->shift[c], 8 * size };
  }
}

static guint8 *
find_byte (const GstVideoInfo *info, Place place, guint index)
{
  return place.data +
      (GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_GRAY16_BE ? 1 - index
                                                                  : index);
}

Picture *
picture_read (const GstVideoInfo *info, GstBuffer *buffer)
{
  Picture *self = picture_new (info);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_READ));
  for (gint c = 0; c < self->n_components; c++) {
    FOR_EACH_SAMPLE (self, c, x, y) {
      Place place = find_sample (&frame, c, x, y);
      guint word = 0;

      for (guint i = 0; i < place.size; i++)
        word |= (guint) *find_byte (info, place, i) << 8 * i;
      /* Stray bits beside a deep sample show as a fraction or an excess. */
      AT (self, c, x, y) = place.n_bits == 8 * place.size
          ? word / (gdouble) (1 << place.shift)
          : word >> place.shift & ((1 << place.n_bits) - 1);
    }
  }
  gst_video_frame_unmap (&frame);
  return self;
}

void
picture_write (const Picture *picture, GstBuffer *buffer)
{
  GstVideoFrame frame;

  fail_unless (
      gst_video_frame_map (&frame, &picture->info, buffer, GST_MAP_WRITE));
  for (gint c = 0; c < picture->n_components; c++) {
    FOR_EACH_SAMPLE (picture, c, x, y) {
      Place place = find_sample (&frame, c, x, y);
      guint word = (guint) lround (AT (picture, c, x, y)) << place.shift;
      guint others = place.n_bits == 8 * place.size
          ? 0
          : ~(((1U << place.n_bits) - 1) << place.shift);

      for (guint i = 0; i < place.size; i++) {
        guint8 *byte = find_byte (&picture->info, place, i);

        *byte = (*byte & others >> 8 * i) | word >> 8 * i;
      }
    }
  }
  gst_video_frame_unmap (&frame);
}

static void
append_memory (GstBuffer *buffer, gsize size)
{
  guint8 *data = g_malloc (size);

  memset (data, 0xa5, size);
  gst_buffer_append_memory (
      buffer, gst_memory_new_wrapped (0, data, size, 0, size, data, g_free));
}

static void
lay_out (GstBuffer *buffer, const GstVideoInfo *info, Layout layout)
{
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 }, size = 0;
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    gsize rows = GST_VIDEO_INFO_COMP_HEIGHT (info, i);
    gsize stride = layout == LAYOUT_UNALIGNED
        ? info->stride[i] + 3
        : GST_ROUND_UP_128 (info->stride[i]) + 128;
    gsize plane_size = stride * (rows + 8);

    strides[i] = layout == LAYOUT_BOTTOM_UP ? -(gint) stride : (gint) stride;
    offsets[i] = size + stride * (layout == LAYOUT_BOTTOM_UP ? rows : 1);
    size += plane_size;
    if (layout == LAYOUT_SPLIT)
      append_memory (buffer, plane_size);
  }
  if (layout != LAYOUT_SPLIT)
    append_memory (buffer, size);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_INFO_FORMAT (info), info->width, info->height,
      GST_VIDEO_INFO_N_PLANES (info), offsets, strides);
}

GstBuffer *
picture_to_buffer (const Picture *picture, Layout layout)
{
  GstBuffer *buffer = gst_buffer_new ();

  if (layout == LAYOUT_DEFAULT)
    append_memory (buffer, picture->info.size);
  else
    lay_out (buffer, &picture->info, layout);
  picture_write (picture, buffer);
  return buffer;
}

static Difference
compare_components (
    const Picture *expected, const Picture *actual, gint first, gint last)
{
  Difference result = { 0 };
  gdouble squares = 0, count = 0;

  for (gint c = first; c <= last; c++) {
    gdouble max = picture_max_code (expected, c);

    FOR_EACH_SAMPLE (expected, c, x, y) {
      gdouble error = fabs (AT (expected, c, x, y) - AT (actual, c, x, y));

      if (isnan (AT (expected, c, x, y)))
        continue;
      if (error > result.largest)
        result = (Difference){ error, 0, c, x, y };
      squares += error * error / (max * max);
      count++;
    }
  }
  result.psnr = -10 * log10 (squares / count);
  return result;
}

Difference
picture_compare (const Picture *expected, const Picture *actual)
{
  return compare_components (expected, actual, 0, expected->n_components - 1);
}

static void
assert_difference (const Picture *expected, const Picture *actual, Difference d,
    gdouble codes, const gchar *context)
{
  fail_unless (d.largest <= codes,
      "%dx%d %s, %s: component %d at %d,%d is %g, not within %g of %g",
      actual->info.width, actual->info.height,
      GST_VIDEO_INFO_NAME (&actual->info), context, d.component, d.x, d.y,
      AT (actual, d.component, d.x, d.y), codes,
      AT (expected, d.component, d.x, d.y));
}

void
assert_within (const Picture *expected, const Picture *actual, gdouble codes,
    const gchar *context)
{
  assert_difference (
      expected, actual, picture_compare (expected, actual), codes, context);
}

void
assert_within_share (const Picture *expected, const Picture *actual,
    gdouble share, gdouble extra_codes, const gchar *context)
{
  for (gint c = 0; c < expected->n_components; c++)
    assert_difference (expected, actual,
        compare_components (expected, actual, c, c),
        MAX (share * picture_max_code (expected, c), 1) + extra_codes, context);
}
