/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclforeign.h"

extern const GstClForeignMemory gst_cl_cuda_memory, gst_cl_gl_memory,
    gst_cl_dmabuf_memory;

const GstClForeignMemory *const gst_cl_foreign_memories[] = {
#ifdef HAVE_CUDA
  &gst_cl_cuda_memory,
#endif
#ifdef HAVE_GL
  &gst_cl_gl_memory,
#endif
#if GST_CHECK_VERSION(1, 24, 0)
  &gst_cl_dmabuf_memory,
#endif
  NULL,
};

static gboolean
names_feature (const GstCaps *caps, guint index, const gchar *feature)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, feature);
}

const GstClForeignMemory *
gst_cl_foreign_find (const GstCaps *caps)
{
  for (guint i = 0; gst_cl_foreign_memories[i]; i++) {
    if (names_feature (caps, 0, gst_cl_foreign_memories[i]->feature))
      return gst_cl_foreign_memories[i];
  }
  return NULL;
}

static void
add_rewritten (GstCaps **result, const GstCaps *caps, guint index,
    gboolean (*rewrite) (GstStructure *), const gchar *from, const gchar *to)
{
  g_autoptr (GstStructure) structure =
      gst_structure_copy (gst_caps_get_structure (caps, index));
  const GstCapsFeatures *old = gst_caps_get_features (caps, index);

  if (!rewrite (structure))
    return;

  GstCapsFeatures *features = gst_caps_features_new_single (to);

  for (guint i = 0; i < gst_caps_features_get_size (old); i++) {
    if (!g_str_equal (gst_caps_features_get_nth (old, i), from))
      gst_caps_features_add (features, gst_caps_features_get_nth (old, i));
  }
  *result = gst_caps_merge_structure_full (
      *result, g_steal_pointer (&structure), features);
}

GstCaps *
gst_cl_foreign_caps_to_device (const GstCaps *caps)
{
  GstCaps *result =
      gst_caps_is_any (caps) ? gst_caps_new_any () : gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (caps, i);
    const GstClForeignMemory *memory = gst_cl_foreign_find (one);

    if (memory)
      add_rewritten (&result, caps, i, memory->to_plain, memory->feature,
          GST_CAPS_FEATURE_MEMORY_CL_MEMORY);
    else
      result = gst_caps_merge (result, g_steal_pointer (&one));
  }
  return result;
}

GstCaps *
gst_cl_foreign_caps_from_device (const GstCaps *caps, gboolean is_written)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint m = 0; gst_cl_foreign_memories[m]; m++) {
    const GstClForeignMemory *memory = gst_cl_foreign_memories[m];

    for (guint i = 0; i < gst_caps_get_size (caps); i++) {
      if ((memory->new_pool || !is_written) &&
          names_feature (caps, i, GST_CAPS_FEATURE_MEMORY_CL_MEMORY))
        add_rewritten (&result, caps, i, memory->from_plain,
            GST_CAPS_FEATURE_MEMORY_CL_MEMORY, memory->feature);
    }
  }
  return result;
}

gboolean
gst_cl_foreign_narrow (GstStructure *structure, GstStaticCaps *caps)
{
  g_autoptr (GstCaps) possible = gst_static_caps_get (caps);
  const GstStructure *fields = gst_caps_get_structure (possible, 0);
  g_autoptr (GstStructure) common = gst_structure_intersect (structure, fields);

  for (gint i = 0; common && i < gst_structure_n_fields (fields); i++) {
    const gchar *name = gst_structure_nth_field_name (fields, i);

    gst_structure_set_value (
        structure, name, gst_structure_get_value (common, name));
  }
  return common != NULL;
}

GstBufferPool *
gst_cl_foreign_configure_pool (
    GstBufferPool *pool, GstStructure *config, GstCaps *caps)
{
  GstVideoInfo info;
  guint size = gst_video_info_from_caps (&info, caps) ? (guint) info.size : 0;

  gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config (pool, config))
    gst_clear_object (&pool);
  return pool;
}
