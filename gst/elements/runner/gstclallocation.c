/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclallocation.h"

#include <gst/video/video.h>

#include "elements/gstclcaps.h"

typedef struct {
  GstCaps *caps;
  guint size, min, max;
  GstAllocator *allocator;
  GstAllocationParams params;
  gboolean with_video_meta;
} PoolSettings;

static gboolean
read_caps (GstQuery *query, PoolSettings *settings, gboolean *needs_pool)
{
  GstVideoInfo info;

  gst_query_parse_allocation (query, &settings->caps, needs_pool);
  if (!settings->caps || !gst_video_info_from_caps (&info, settings->caps))
    return FALSE;
  settings->size = (guint) info.size;
  return TRUE;
}

static gboolean
configure (GstBufferPool *pool, const PoolSettings *settings)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (
      config, settings->caps, settings->size, settings->min, settings->max);
  gst_buffer_pool_config_set_allocator (
      config, settings->allocator, &settings->params);
  if (settings->with_video_meta)
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config (pool, config))
    return TRUE;

  /* The pool has made a counter-offer. */
  config = gst_buffer_pool_get_config (pool);
  if (gst_buffer_pool_config_validate_params (
          config, settings->caps, settings->size, settings->min, settings->max))
    return gst_buffer_pool_set_config (pool, config);
  gst_structure_free (config);
  return FALSE;
}

static GstBufferPool *
create_pool (const PoolSettings *settings)
{
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();

  return configure (pool, settings) ? g_steal_pointer (&pool) : NULL;
}

/* Upstream attaches a meta that its caps name only if it is asked for. */
static void
forward_named_metas (GstQuery *query, GstQuery *answer, const GstCaps *caps)
{
  for (guint i = 0; i < gst_query_get_n_allocation_metas (answer); i++) {
    const GstStructure *params;
    GType api = gst_query_parse_nth_allocation_meta (answer, i, &params);

    if (gst_cl_caps_name_meta (caps, api))
      gst_query_add_allocation_meta (query, api, params);
  }
}

/* Many elements ignore a pool that comes without its allocator and video meta,
 * or that has a maximum. */
gboolean
gst_cl_allocation_propose (
    GstQuery *query, GstQuery *answer, GstAllocator *allocator, guint n_held)
{
  PoolSettings settings = { .min = n_held, .allocator = allocator };
  gboolean needs_pool;

  if (!read_caps (query, &settings, &needs_pool))
    return FALSE;

  g_autoptr (GstBufferPool) pool = needs_pool ? create_pool (&settings) : NULL;

  gst_query_add_allocation_pool (query, pool, settings.size, settings.min, 0);
  gst_query_add_allocation_param (query, allocator, &settings.params);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  /* videocrop has no other way to crop memory that it does not know, or frames
   * with an overlay. */
  if (gst_cl_caps_are_on_device (settings.caps, 0) ||
      gst_cl_caps_name_meta (
          settings.caps, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE))
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  forward_named_metas (query, answer, settings.caps);
  return TRUE;
}

static void
set_only_pool (
    GstQuery *query, GstBufferPool *pool, const PoolSettings *settings)
{
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  gst_query_add_allocation_pool (
      query, pool, settings->size, settings->min, settings->max);
}

/* Downstream's pool saves it a copy. Returns why it cannot serve, or NULL. */
static const gchar *
find_flaw (GstBufferPool *pool, const PoolSettings *settings,
    const GstClDevice *device)
{
  if (gst_cl_caps_are_on_device (settings->caps, 0))
    return "frames stay on the device";
  if (!pool)
    return "downstream offers none";
  if (device->transfer == GST_CL_TRANSFER_COPY)
    return "a download is much faster into pinned memory";
  if (settings->max > 0 && settings->max < settings->min)
    return "downstream's has too few buffers";
  return configure (pool, settings) ? NULL
                                    : "downstream's refuses the settings";
}

gboolean
gst_cl_allocation_decide (gpointer element, GstDebugCategory *category,
    GstQuery *query, const GstClDevice *device, GstAllocator *allocator,
    guint n_held)
{
  g_autoptr (GstAllocator) their_allocator = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  PoolSettings ours = { .allocator = allocator };
  guint their_size = 0, their_max = 0;

  if (!read_caps (query, &ours, NULL))
    return FALSE;
  ours.with_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (
        query, 0, &their_allocator, &ours.params);
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (
        query, 0, &pool, &their_size, &ours.min, &their_max);

  PoolSettings theirs = ours;

  theirs.size = MAX (their_size, ours.size);
  theirs.min += n_held;
  theirs.max = their_max;
  /* A plain pool, such as videoconvert's, takes any allocator. */
  theirs.allocator = !their_allocator && pool &&
          G_OBJECT_TYPE (pool) == GST_TYPE_VIDEO_BUFFER_POOL
      ? allocator
      : their_allocator;
  theirs.params.align |= device->host_alignment - 1;

  const PoolSettings *chosen = &theirs;
  const gchar *flaw = find_flaw (pool, &theirs, device);

  GST_CAT_INFO_OBJECT (category, element, "output goes to %s%s",
      flaw ? "our own pool, as " : "downstream's pool", flaw ? flaw : "");
  if (flaw) {
    chosen = &ours;
    gst_clear_object (&pool);
    pool = create_pool (&ours);
  }

  set_only_pool (query, pool, chosen);
  return pool != NULL;
}

void
gst_cl_allocation_set_pool (GstQuery *query, GstBufferPool *pool)
{
  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);
  PoolSettings settings = { 0 };

  gst_buffer_pool_config_get_params (config, NULL, &settings.size, NULL, NULL);
  set_only_pool (query, pool, &settings);
}
