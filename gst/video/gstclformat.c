/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclformat.h"

#define N_COMPONENTS 4

/* The formats whose samples GstVideoFormatInfo does not locate, or whose words
 * hold several. */
static const struct {
  GstVideoFormat format;
  gint word_size, first_bits[N_COMPONENTS];
} irregular[] = {
  { GST_VIDEO_FORMAT_Y210, 2, { 0, 16, 48 } },
  { GST_VIDEO_FORMAT_Y410, 4, { 10, 0, 20, 30 } },
  { GST_VIDEO_FORMAT_BGR10A2_LE, 4, { 20, 10, 0, 30 } },
  { GST_VIDEO_FORMAT_RGB10A2_LE, 4, { 0, 10, 20, 30 } },
  { GST_VIDEO_FORMAT_RGB16, 2, { 11, 5, 0 } },
  { GST_VIDEO_FORMAT_v210, 4, { 8, 0, 16 } },
};

static void
find_components (GstClFormat *self, const GstVideoFormatInfo *finfo)
{
  const gint *first_bits = NULL;

  self->word_size = self->depth > 8 ? 2 : 1;
  for (guint i = 0; i < G_N_ELEMENTS (irregular); i++) {
    if (irregular[i].format == finfo->format) {
      self->word_size = irregular[i].word_size;
      first_bits = irregular[i].first_bits;
    }
  }

  gboolean shares_words = 8 * self->word_size >= 2 * self->depth;

  for (guint c = 0; c < finfo->n_components; c++) {
    /* Rounded up because GStreamer puts P010's Cr one byte after its Cb. */
    gint byte = GST_ROUND_UP_N ((gint) finfo->poffset[c], self->word_size);

    self->components[c] = (GstClComponent){
      .plane = (gint) finfo->plane[c],
      .step =
          self->is_v210 ? 16 << finfo->w_sub[c] : 8 * finfo->pixel_stride[c],
      .first_bit = first_bits ? first_bits[c] : 8 * byte,
      .n_bits = shares_words ? (gint) finfo->depth[c] : 8 * self->word_size,
    };
  }
  if (!shares_words)
    self->shift =
        first_bits ? 8 * self->word_size - self->depth : (gint) finfo->shift[0];
}

void
gst_cl_format_init (GstClFormat *format, const GstVideoFormatInfo *finfo)
{
  *format = (GstClFormat){
    .depth = MAX ((gint) finfo->depth[0], 8),
    .x_shift = (gint) finfo->w_sub[1],
    .y_shift = (gint) finfo->h_sub[1],
    .is_rgb = GST_VIDEO_FORMAT_INFO_IS_RGB (finfo),
    .has_alpha = gst_cl_has_alpha (finfo),
    .is_big_endian = finfo->format == GST_VIDEO_FORMAT_GRAY16_BE,
    .is_v210 = finfo->format == GST_VIDEO_FORMAT_v210,
  };
  find_components (format, finfo);
  if (format->is_rgb && !format->has_alpha && finfo->pixel_stride[0] == 4)
    format->components[GST_CL_ALPHA] =
        (GstClComponent){ 0, 32, finfo->poffset[1] == 2 ? 0 : 24, 8 };
}

static gboolean
share_plane (const GstClFormat *self, guint component, guint other)
{
  return gst_cl_format_has (self, other) &&
      self->components[other].plane == self->components[component].plane;
}

gint
gst_cl_format_count_per_unit (const GstClFormat *format, guint component)
{
  gint longest = 0;

  for (guint c = 0; c < N_COMPONENTS; c++) {
    if (share_plane (format, component, c))
      longest = MAX (longest, format->components[c].step);
  }
  return longest / format->components[component].step;
}

/* The samples of the component's plane that start before a bit of a row. */
static gint
count_samples (const GstClFormat *self, guint component, gint bit)
{
  gint count = 0;

  for (guint c = 0; c < N_COMPONENTS; c++) {
    const GstClComponent *other = &self->components[c];

    if (share_plane (self, component, c) && other->first_bit < bit)
      count += (bit - other->first_bit - 1) / other->step + 1;
  }
  return count;
}

gint
gst_cl_format_count_before (const GstClFormat *format, guint component)
{
  return count_samples (
      format, component, format->components[component].first_bit);
}

/* 16-bit integers are as exact as needed, which half is not. A CPU also moves
 * them faster than half or float; see tests/benchmarks/storage.c. */
void
gst_cl_format_widen (GstClFormat *format)
{
  const GstClFormat old = *format;

  for (guint c = 0; c < N_COMPONENTS && gst_cl_format_has (&old, c); c++) {
    const GstClComponent *own = &old.components[c];

    format->components[c] =
        (GstClComponent){ own->plane, 16 * count_samples (&old, c, own->step),
          16 * gst_cl_format_count_before (&old, c), 16 };
  }
  format->word_size = 2;
  format->fraction = 16 - format->depth;
  format->shift = format->is_big_endian = format->is_v210 = 0;
}

gsize
gst_cl_format_count_bytes (
    const GstClFormat *format, guint component, gint samples)
{
  gsize bytes = (gsize) samples * format->components[component].step / 8;
  const gsize group = (gsize) 2 * GST_CL_V210_PIXELS;

  return format->is_v210 ? (bytes + group - 1) / group * GST_CL_V210_BYTES
                         : bytes;
}

gboolean
gst_cl_is_device_format (const GstVideoFormatInfo *finfo)
{
  g_autofree gchar *item = g_strconcat (" ", finfo->name, ",", NULL);

  return strstr (" " GST_CL_DEVICE_FORMATS ",", item) != NULL;
}

/* Returns what it costs to keep frames in another format, or G_MAXUINT if that
 * loses something. */
static guint
rate_stand_in (const GstVideoFormatInfo *own, const GstVideoFormatInfo *other)
{
  guint cost = own != other;

  if (GST_VIDEO_FORMAT_INFO_IS_RGB (own) !=
          GST_VIDEO_FORMAT_INFO_IS_RGB (other) ||
      other->w_sub[1] > own->w_sub[1] || other->h_sub[1] > own->h_sub[1])
    return G_MAXUINT;
  for (guint c = 0; c < GST_VIDEO_MAX_COMPONENTS; c++) {
    if (other->depth[c] < own->depth[c])
      return G_MAXUINT;
    cost += other->depth[c] - own->depth[c];
  }
  return cost + own->w_sub[1] - other->w_sub[1] + own->h_sub[1] -
      other->h_sub[1];
}

const GstVideoFormatInfo *
gst_cl_find_stand_in (const GstVideoFormatInfo *finfo)
{
  g_auto (GStrv) names = g_strsplit (GST_CL_DEVICE_FORMATS, ", ", -1);
  const GstVideoFormatInfo *best =
      gst_video_format_get_info (finfo->unpack_format);

  for (gchar **name = names; *name; name++) {
    const GstVideoFormatInfo *other =
        gst_video_format_get_info (gst_video_format_from_string (*name));

    if (rate_stand_in (finfo, other) < rate_stand_in (finfo, best))
      best = other;
  }
  return best;
}
