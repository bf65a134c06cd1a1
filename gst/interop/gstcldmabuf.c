/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DMABuf frames with the linear modifier, which the CPU can read. Caps can name
 * a modifier from GStreamer 1.24 on. */

#include "gstclforeign.h"

#define DRM_FORMAT "drm-format"
#define LINEAR 0

static gchar *
name_plain_format (const gchar *drm_format)
{
  guint64 modifier;
  guint32 fourcc = gst_video_dma_drm_fourcc_from_string (drm_format, &modifier);
  GstVideoFormat format = gst_video_dma_drm_fourcc_to_format (fourcc);

  return format != GST_VIDEO_FORMAT_UNKNOWN && modifier == LINEAR
      ? g_strdup (gst_video_format_to_string (format))
      : NULL;
}

static gchar *
name_drm_format (const gchar *format)
{
  guint32 fourcc = gst_video_dma_drm_fourcc_from_format (
      gst_video_format_from_string (format));

  return fourcc ? gst_video_dma_drm_fourcc_to_string (fourcc, LINEAR) : NULL;
}

/* Renames each format in the field "from", which holds one text or a list, and
 * stores the results in the field "to". Returns FALSE if no format has a new
 * name. */
static gboolean
translate (GstStructure *structure, const gchar *from, const gchar *to,
    gchar *(*rename) (const gchar *) )
{
  const GValue *names = gst_structure_get_value (structure, from);
  gboolean is_list = names && GST_VALUE_HOLDS_LIST (names);
  g_auto (GValue) result = G_VALUE_INIT;

  gst_value_list_init (&result, 0);
  for (guint i = 0;
       names && i < (is_list ? gst_value_list_get_size (names) : 1); i++) {
    const GValue *old = is_list ? gst_value_list_get_value (names, i) : names;
    g_auto (GValue) name = G_VALUE_INIT;

    g_value_init (&name, G_TYPE_STRING);
    if (G_VALUE_HOLDS_STRING (old))
      g_value_take_string (&name, rename (g_value_get_string (old)));
    if (g_value_get_string (&name))
      gst_value_list_append_value (&result, &name);
  }

  guint count = gst_value_list_get_size (&result);

  if (count > 0)
    gst_structure_set_value (structure, to,
        count > 1 ? &result : gst_value_list_get_value (&result, 0));
  return count > 0;
}

static gboolean
to_plain (GstStructure *structure)
{
  gst_structure_remove_field (structure, "format");
  if (!gst_structure_has_field (structure, DRM_FORMAT))
    return TRUE;

  gboolean is_possible =
      translate (structure, DRM_FORMAT, "format", name_plain_format);

  gst_structure_remove_field (structure, DRM_FORMAT);
  return is_possible;
}

static gboolean
from_plain (GstStructure *structure)
{
  gboolean is_possible =
      translate (structure, "format", DRM_FORMAT, name_drm_format);

  gst_structure_set (structure, "format", G_TYPE_STRING, "DMA_DRM", NULL);
  return is_possible;
}

/* Some producers put DMA_DRM in the video meta too, and mapping needs the real
 * format there. */
static GstBuffer *
prepare_input (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (!meta || meta->format != GST_VIDEO_FORMAT_DMA_DRM)
    return buffer;

  g_autoptr (GstBuffer) original = buffer;
  GstBuffer *copy = gst_buffer_copy (original);

  /* Otherwise the original's pool could hand the memory to the producer while
   * the copy is in use. */
  gst_buffer_add_parent_buffer_meta (copy, original);
  gst_buffer_get_video_meta (copy)->format = GST_VIDEO_INFO_FORMAT (info);
  return copy;
}

const GstClForeignMemory gst_cl_dmabuf_memory = {
  .feature = "memory:DMABuf",
  .to_plain = to_plain,
  .from_plain = from_plain,
  .prepare_input = prepare_input,
};
