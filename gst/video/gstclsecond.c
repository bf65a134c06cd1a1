/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsecond.h"

typedef struct {
  GstMeta meta;
  GstClSecond second;
} SecondMeta;

/* With these tags, other elements that move pixels drop the meta, or ask. */
GType
gst_cl_second_meta_get_api (void)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  static gsize api;

  if (g_once_init_enter (&api))
    g_once_init_leave (
        &api, gst_meta_api_type_register ("GstClSecondMetaAPI", tags));
  return api;
}

static SecondMeta *
find_meta (GstBuffer *buffer)
{
  return (SecondMeta *) gst_buffer_get_meta (
      buffer, gst_cl_second_meta_get_api ());
}

const GstClSecond *
gst_cl_second_meta_get (GstBuffer *buffer)
{
  const SecondMeta *meta = find_meta (buffer);

  return meta ? &meta->second : NULL;
}

static gboolean
init_meta (GstMeta *meta, gpointer original, GstBuffer *buffer)
{
  GstClSecond *second = &((SecondMeta *) meta)->second;

  *second = *(GstClSecond *) original;
  if (second->picture)
    g_atomic_rc_box_acquire (second->picture);
  return TRUE;
}

static void
free_meta (GstMeta *meta, GstBuffer *buffer)
{
  GstClPicture *picture = ((SecondMeta *) meta)->second.picture;

  if (picture)
    gst_cl_picture_unref (picture);
}

/* Encoders copy all the metas that scalers do, and a muxer or a queue may keep
 * their packets for long. */
static gboolean
is_packet (GstBuffer *target, GstBuffer *source)
{
  return gst_buffer_n_memory (target) > 0 &&
      !gst_buffer_get_video_meta (target) &&
      gst_buffer_get_size (target) != gst_buffer_get_size (source);
}

static gboolean
transform_meta (GstBuffer *target, GstMeta *meta, GstBuffer *source,
    GQuark type, gpointer data)
{
  GstClSecond second = ((SecondMeta *) meta)->second;
  gboolean is_scaled = GST_VIDEO_META_TRANSFORM_IS_SCALE (type);
  GstClMapping scaling;

  if (!is_scaled &&
      (!GST_META_TRANSFORM_IS_COPY (type) || is_packet (target, source)))
    return FALSE;
  if (is_scaled && !gst_cl_mapping_from_scaler (&scaling, data)) {
    second.picture = NULL;
    second.age = second.greatest_age = GST_CLOCK_TIME_NONE;
  }
  gst_cl_second_meta_set (target, &second);
  if (is_scaled)
    gst_cl_second_meta_move (target, &scaling);
  return TRUE;
}

void
gst_cl_second_meta_set (GstBuffer *buffer, const GstClSecond *second)
{
  static const GstMetaInfo *info;
  SecondMeta *old = find_meta (buffer);

  if (g_once_init_enter (&info))
    g_once_init_leave (&info,
        gst_meta_register (gst_cl_second_meta_get_api (), "GstClSecondMeta",
            sizeof (SecondMeta), init_meta, free_meta, transform_meta));
  gst_buffer_add_meta (buffer, info, (gpointer) second);
  if (old)
    gst_buffer_remove_meta (buffer, &old->meta);
}

void
gst_cl_second_meta_move (GstBuffer *buffer, const GstClMapping *mapping)
{
  SecondMeta *meta = find_meta (buffer);

  if (!meta)
    return;

  GstClSecond *second = &meta->second;

  if (mapping->bend) {
    g_clear_pointer (&second->picture, gst_cl_picture_unref);
    second->age = GST_CLOCK_TIME_NONE;
    return;
  }
  second->placement = gst_cl_mapping_chain (second->placement, *mapping);
  second->mask_placement =
      gst_cl_mapping_chain (second->mask_placement, *mapping);
}
