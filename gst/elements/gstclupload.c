/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clupload
 * @title: clupload
 *
 * Moves frames to an OpenCL device, unless they are there already.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 gltestsrc ! clupload ! clfilter blur=4 ! cldownload ! \
 *     glimagesink
 * ]|
 */

#include "elements/runner/gstclallocation.h"
#include "gstclbasetransfer.h"

G_DECLARE_FINAL_TYPE (
    GstClUpload, gst_cl_upload, GST, CL_UPLOAD, GstClBaseTransfer)

struct _GstClUpload {
  GstClBaseTransfer parent;

  /* The streaming thread's own. */
  const GstClForeignMemory *foreign; /* or NULL */
  GstVideoInfo info;
};

G_DEFINE_TYPE (GstClUpload, gst_cl_upload, GST_TYPE_CL_BASE_TRANSFER)
GST_ELEMENT_REGISTER_DEFINE (
    clupload, "clupload", GST_RANK_NONE, gst_cl_upload_get_type ());

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_upload_parent_class)

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) ours = direction == GST_PAD_SINK
      ? gst_cl_foreign_caps_to_device (caps)
      : gst_caps_ref (caps);
  GstCaps *result = PARENT_CLASS->transform_caps (trans, direction, ours, NULL);

  if (direction == GST_PAD_SRC)
    gst_caps_append (result, gst_cl_foreign_caps_from_device (result, FALSE));
  return gst_cl_caps_filter (result, filter);
}

/* To the base class, foreign memory is system memory: it can map both. */
static gboolean
set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstClUpload *self = GST_CL_UPLOAD (trans);

  self->foreign = gst_cl_base_transfer_set_caps (self, incaps);
  if (!self->foreign)
    return PARENT_CLASS->set_caps (trans, incaps, outcaps);

  g_autoptr (GstCaps) mapped =
      gst_caps_truncate (gst_cl_caps_move (outcaps, GST_CL_IN_SYSTEM_MEMORY));

  return gst_cl_caps_read (mapped, &self->info) &&
      PARENT_CLASS->set_caps (trans, mapped, outcaps);
}

static gboolean
propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean needs_pool;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &needs_pool);

  const GstClForeignMemory *memory = caps ? gst_cl_foreign_find (caps) : NULL;

  if (!memory)
    return PARENT_CLASS->propose_allocation (trans, decide_query, query);
  if (needs_pool && memory->offers_pool)
    pool = gst_cl_base_transfer_new_pool (trans, caps, NULL);
  if (pool)
    gst_cl_allocation_set_pool (query, pool);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return TRUE;
}

static GstFlowReturn
submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *input)
{
  GstClUpload *self = GST_CL_UPLOAD (trans);

  if (self->foreign && self->foreign->prepare_input)
    input = self->foreign->prepare_input (input, &self->info);
  return PARENT_CLASS->submit_input_buffer (trans, is_discont, input);
}

static void
gst_cl_upload_class_init (GstClUploadClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  trans_class->transform_caps = transform_caps;
  trans_class->set_caps = set_caps;
  trans_class->propose_allocation = propose_allocation;
  trans_class->submit_input_buffer = submit_input_buffer;

  gst_cl_base_filter_class_set_up (GST_CL_BASE_FILTER_CLASS (klass), "clupload",
      NULL, GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE | GST_CL_FOREIGN_INPUT,
      GST_CL_ON_DEVICE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL uploader", "Filter/Video/Uploader",
      "Moves video to an OpenCL device", GST_CL_AUTHOR);
}

static void
gst_cl_upload_init (GstClUpload *self)
{
}
