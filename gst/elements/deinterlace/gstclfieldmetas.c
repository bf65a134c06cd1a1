/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclfieldmetas.h"

static gboolean
update_time_code (GstBuffer *frame, GstMeta **meta, gpointer place)
{
  if ((*meta)->info->api != GST_VIDEO_TIME_CODE_META_API_TYPE)
    return TRUE;

  GstVideoTimeCode *code = &((GstVideoTimeCodeMeta *) *meta)->tc;

  code->config.flags &= ~GST_VIDEO_TIME_CODE_FLAGS_INTERLACED;
  code->field_count = 0;
  if (place && *(const guint *) place > 1) {
    /* A repeated field has no number of its own. */
    *meta = NULL;
  } else if (place) {
    code->config.fps_n *= 2;
    code->frames = 2 * code->frames + *(const guint *) place;
  }
  return TRUE;
}

void
gst_cl_field_metas_make_progressive (
    GstBuffer *frame, const GstClField *field, gboolean is_doubled)
{
  const GstVideoTimeCodeMeta *meta =
      gst_buffer_get_video_time_code_meta (frame);
  guint place = field ? field->place : 0;

  if (field && field->is_alone && meta && meta->tc.field_count > 0)
    place = meta->tc.field_count > 1;
  gst_buffer_foreach_meta (frame, update_time_code, is_doubled ? &place : NULL);
  GST_BUFFER_FLAG_UNSET (frame,
      GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF |
          GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  if (field) {
    GST_BUFFER_DTS (frame) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_OFFSET (frame) = GST_BUFFER_OFFSET_NONE;
    GST_BUFFER_OFFSET_END (frame) = GST_BUFFER_OFFSET_NONE;
  }
}

/* Ancillary data has a meta from GStreamer 1.24 on. */
static gboolean
is_caption (const GstMeta *meta)
{
  GType api = meta->info->api;

  return api == GST_VIDEO_CAPTION_META_API_TYPE ||
      api == GST_VIDEO_SEI_USER_DATA_UNREGISTERED_META_API_TYPE ||
      g_str_equal (g_type_name (api), "GstAncillaryMetaAPI");
}

static gboolean
remove_caption (GstBuffer *frame, GstMeta **meta, gpointer unused)
{
  if (is_caption (*meta))
    *meta = NULL;
  return TRUE;
}

void
gst_cl_field_metas_collect_captions (GstBuffer **collection, GstBuffer *buffer)
{
  GstMetaTransformCopy whole = { FALSE, 0, (gsize) -1 };
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta (buffer, &state))) {
    if (!is_caption (meta))
      continue;
    if (!*collection)
      *collection = gst_buffer_new ();
    meta->info->transform_func (
        *collection, meta, buffer, _gst_meta_transform_copy, &whole);
  }
}

void
gst_cl_field_metas_replace_captions (GstBuffer *frame, GstBuffer *collection)
{
  gst_buffer_foreach_meta (frame, remove_caption, NULL);
  if (collection)
    gst_cl_field_metas_collect_captions (&frame, collection);
}
