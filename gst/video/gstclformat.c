/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclformat.h"

#include "gstclsamples.h"

static void
find_layers (GstClFormat *self)
{
  const GstVideoFormatInfo *finfo = self->info.finfo;
  guint sample_size = gst_cl_sample_size (finfo);
  GstClLayer *first_layer = &self->layers[0], *chroma = &self->layers[1];
  gboolean has_alpha = gst_cl_has_alpha (finfo);
  gboolean has_chroma_layer = GST_VIDEO_FORMAT_INFO_IS_YUV (finfo) &&
      finfo->n_planes > 1 && (!has_alpha || finfo->w_sub[1] > 0);

  self->n_layers = 1 + has_chroma_layer;
  *chroma = (GstClLayer){ 2 + (has_chroma_layer && has_alpha),
    has_chroma_layer ? MIN (finfo->n_planes - 1, 2) : 0,
    { 1, 2, GST_CL_BLOCK_ALPHA } };
  *first_layer = (GstClLayer){ .n_planes = finfo->n_planes - chroma->n_planes,
    { GST_CL_ALPHA, GST_CL_ALPHA, GST_CL_ALPHA, GST_CL_ALPHA } };
  first_layer->n_slots = first_layer->n_planes;

  for (guint c = 0; c < finfo->n_components; c++) {
    guint first = gst_cl_get_first_bit (finfo, c) / 8 / sample_size;
    guint step = MAX (finfo->pixel_stride[c] / sample_size, 1);

    if (gst_cl_format_get_layer (self, c) == 1) {
      chroma->components[finfo->plane[c] - 1 + first] = c;
    } else if (first_layer->n_planes > 1) {
      first_layer->components[finfo->plane[c] / (1 + chroma->n_planes)] = c;
    } else {
      first_layer->n_slots = MAX (first_layer->n_slots, step);
      for (guint slot = first; slot < 4; slot += step)
        first_layer->components[slot] = c;
    }
  }
}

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

static void
find_colour (GstClFormat *self)
{
  GstVideoColorRange range = self->info.colorimetry.range;
  gboolean is_yuv = GST_VIDEO_INFO_IS_YUV (&self->info);
  gint offsets[GST_VIDEO_MAX_COMPONENTS], spans[GST_VIDEO_MAX_COMPONENTS];
  gdouble kr, kb;

  if (self->depth < 8)
    range = GST_VIDEO_COLOR_RANGE_0_255;
  gst_video_color_range_offsets (range, self->info.finfo, offsets, spans);
  gst_video_color_matrix_get_Kr_Kb (get_matrix (&self->info), &kr, &kb);

  self->colour = (GstClColourParams){
    .black = (gfloat) offsets[0],
    .luma_span = (gfloat) spans[0],
    .chroma_zero = is_yuv ? (gfloat) offsets[1] : 0,
    .chroma_span = (gfloat) spans[is_yuv ? 1 : 0],
    .kr = (gfloat) kr,
    .kb = (gfloat) kb,
  };
}

void
gst_cl_format_init (GstClFormat *format, const GstVideoInfo *info)
{
  format->info = *info;
  format->depth = info->finfo->depth[0];
  format->shift = gst_cl_get_first_bit (info->finfo, 0) % 8;
  find_layers (format);
  find_colour (format);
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

guint
gst_cl_layer_count (const GstClLayer *layer, guint component)
{
  guint count = 0;

  for (guint slot = 0; slot < layer->n_slots; slot++)
    count += layer->components[slot] == component;
  return count;
}

/* The order has a hex digit per slot, the first slot lowest. */
static void
define_layer (GString *source, const gchar *name, const GstClLayer *layer)
{
  guint order = 0;

  for (guint slot = 0; slot < layer->n_slots; slot++)
    order |= layer->components[slot] << (4 * slot);
  g_string_append_printf (source,
      "#define %s_SLOTS %u\n#define %s_PLANES %u\n#define %s_ORDER 0x%x\n",
      name, layer->n_slots, name, layer->n_planes, name, order);
}

/* Between passes, 16-bit integers are as exact as needed, which half is not. A
 * CPU also moves them faster than half or float; see
 * tests/benchmarks/storage.c. */
static void
define_storage (GString *source, const gchar *side, const GstClFormat *format,
    gboolean is_frame)
{
  guint fraction = is_frame ? 0 : 16 - format->depth;
  guint shift = is_frame ? format->shift : fraction;
  gboolean is_byte = is_frame && format->depth == 8;

  g_string_append_printf (source,
      "#define %s_TYPE %s\n#define %s_SHIFT %u\n#define %s_FRACTION %u\n", side,
      is_byte ? "uchar" : "ushort", side, shift, side, fraction);
  g_string_append_printf (source, "#define %s_IS_SWAPPED %d\n", side,
      is_frame && gst_cl_is_big_endian (format->info.finfo));
}

void
gst_cl_format_define (const GstClFormat *format, gboolean reads_frame,
    gboolean writes_frame, GString *source)
{
  const GstVideoFormatInfo *finfo = format->info.finfo;

  g_string_append_printf (source,
      "#define IS_RGB %d\n#define HAS_ALPHA %d\n#define DEPTH %u\n",
      GST_VIDEO_FORMAT_INFO_IS_RGB (finfo),
      GST_VIDEO_FORMAT_INFO_HAS_ALPHA (finfo), format->depth);
  define_layer (source, "MAIN", &format->layers[0]);
  define_layer (source, "CHROMA", &format->layers[1]);
  define_storage (source, "SOURCE", format, reads_frame);
  define_storage (source, "TARGET", format, writes_frame);
}
