/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsamples.h"

#include "engine/gstclhostframe.h"

/* The first bits that GstVideoFormatInfo does not give. */
static const struct {
  GstVideoFormat format;
  guint bits[GST_VIDEO_MAX_COMPONENTS];
} packed[] = {
  { GST_VIDEO_FORMAT_Y210, { 6, 22, 54 } },
  { GST_VIDEO_FORMAT_Y410, { 10, 0, 20, 30 } },
  { GST_VIDEO_FORMAT_BGR10A2_LE, { 20, 10, 0, 30 } },
  { GST_VIDEO_FORMAT_RGB10A2_LE, { 0, 10, 20, 30 } },
  { GST_VIDEO_FORMAT_v210, { 8, 0, 16 } },
};

guint
gst_cl_get_first_bit (const GstVideoFormatInfo *finfo, guint c)
{
  for (guint i = 0; i < G_N_ELEMENTS (packed); i++) {
    if (packed[i].format == finfo->format)
      return packed[i].bits[c];
  }
  /* Rounded up because GStreamer puts P010's Cr one byte after its Cb. */
  return 8 * GST_ROUND_UP_N (finfo->poffset[c], gst_cl_sample_size (finfo)) +
      finfo->shift[c];
}

void
gst_cl_samples_define (
    const GstVideoFormatInfo *finfo, const gchar *side, GString *source)
{
  static const gchar *const words[] = { NULL, "uchar", "ushort", NULL, "uint" };
  gboolean is_v210 = finfo->format == GST_VIDEO_FORMAT_v210;
  guint planes = 0, steps = 0, bits = 0, depths = 0;
  guint padding = GST_VIDEO_FORMAT_INFO_IS_RGB (finfo) &&
          finfo->pixel_stride[0] == 4 && !gst_cl_has_alpha (finfo)
      ? 0xffU << (finfo->poffset[1] == 2 ? 0 : 24)
      : 0;

  for (guint c = 0; c < finfo->n_components; c++) {
    planes |= finfo->plane[c] << 8 * c;
    steps |= (is_v210 ? 2 << finfo->w_sub[c] : finfo->pixel_stride[c]) << 8 * c;
    bits |= gst_cl_get_first_bit (finfo, c) << 8 * c;
    depths |= finfo->depth[c] << 8 * c;
  }

  const struct {
    const gchar *name;
    guint value;
  } defines[] = {
    { "PLANES", planes },
    { "STEPS", steps },
    { "BITS", bits },
    { "DEPTHS", depths },
    { "PADDING", padding },
    { "W_SUB", finfo->w_sub[1] },
    { "H_SUB", finfo->h_sub[1] },
    { "IS_V210", is_v210 },
    { "IS_SWAPPED", gst_cl_is_big_endian (finfo) },
  };

  for (guint i = 0; i < G_N_ELEMENTS (defines); i++)
    g_string_append_printf (source, "#define %s_%s 0x%x\n", side,
        defines[i].name, defines[i].value);
  g_string_append_printf (
      source, "#define %s_WORD %s\n", side, words[gst_cl_sample_size (finfo)]);
}
