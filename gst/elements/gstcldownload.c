/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cldownload
 * @title: cldownload
 *
 * Moves frames from an OpenCL device to system memory, or to CUDA or GL memory
 * if downstream prefers that.
 */

#include "elements/runner/gstclallocation.h"
#include "gstclbasetransfer.h"

G_DECLARE_FINAL_TYPE (
    GstClDownload, gst_cl_download, GST, CL_DOWNLOAD, GstClBaseTransfer)

struct _GstClDownload {
  GstClBaseTransfer parent;
};

G_DEFINE_TYPE (GstClDownload, gst_cl_download, GST_TYPE_CL_BASE_TRANSFER)
GST_ELEMENT_REGISTER_DEFINE (
    cldownload, "cldownload", GST_RANK_NONE, gst_cl_download_get_type ());

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_download_parent_class)

/* Only frames from the device go to foreign memory. */
static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  GstCaps *result = PARENT_CLASS->transform_caps (trans, direction, caps, NULL);
  g_autoptr (GstCaps) ours = direction == GST_PAD_SRC
      ? gst_cl_foreign_caps_to_device (caps)
      : gst_caps_ref (caps);
  g_autoptr (GstCaps) allowed = gst_pad_get_pad_template_caps (trans->sinkpad);
  g_autoptr (GstCaps) frames =
      gst_caps_intersect_full (ours, allowed, GST_CAPS_INTERSECT_FIRST);

  result = gst_caps_merge (result,
      direction == GST_PAD_SRC
          ? gst_cl_caps_move (frames, GST_CL_ON_DEVICE)
          : gst_cl_foreign_caps_from_device (frames, TRUE));
  return gst_cl_caps_filter (result, filter);
}

/* Returns the first foreign choices that have a context, if downstream names
 * them before any other. */
static GstCaps *
find_preferred (GstBaseTransform *trans, GstCaps *choices)
{
  g_autoptr (GstCaps) accepted = gst_pad_peer_query_caps (trans->srcpad, NULL);

  for (guint i = 0; i < gst_caps_get_size (accepted); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (accepted, i);
    const GstClForeignMemory *memory = gst_cl_foreign_find (one);
    g_autoptr (GError) error = NULL;

    if (!gst_caps_can_intersect (one, choices))
      continue;
    if (!memory)
      break;
    if (gst_cl_base_transfer_find_context (trans, memory, &error))
      return gst_caps_intersect (choices, one);
    GST_CL_LOG (trans, "%s", error->message);
  }
  return NULL;
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
    GstCaps *choices)
{
  g_autoptr (GstCaps) preferred =
      gst_cl_caps_may_be_deinterlaced (
          trans->srcpad, caps, GST_TYPE_CL_BASE_FILTER)
      ? NULL
      : find_preferred (trans, choices);

  if (preferred)
    gst_caps_replace (&choices, preferred);
  return PARENT_CLASS->fixate_caps (trans, direction, caps, choices);
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  gst_cl_base_transfer_set_caps (trans, outcaps);
  return PARENT_CLASS->set_caps (trans, incaps, outcaps);
}

static gboolean
decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!gst_cl_foreign_find (caps))
    return PARENT_CLASS->decide_allocation (trans, query);

  g_autoptr (GstBufferPool) pool =
      gst_cl_base_transfer_new_pool (trans, caps, &error);

  if (pool)
    gst_cl_allocation_set_pool (query, pool);
  else
    gst_cl_post_error (GST_ELEMENT (trans), error);
  return pool != NULL;
}

static void
gst_cl_download_class_init (GstClDownloadClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  trans_class->transform_caps = transform_caps;
  trans_class->fixate_caps = fixate_caps;
  trans_class->set_caps = set_caps;
  trans_class->decide_allocation = decide_allocation;

  gst_cl_base_filter_class_set_up (GST_CL_BASE_FILTER_CLASS (klass),
      "cldownload", NULL, GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE,
      GST_CL_IN_SYSTEM_MEMORY | GST_CL_FOREIGN_OUTPUT);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL downloader", "Filter/Video/Downloader",
      "Moves video from an OpenCL device", GST_CL_AUTHOR);
}

static void
gst_cl_download_init (GstClDownload *self)
{
}
