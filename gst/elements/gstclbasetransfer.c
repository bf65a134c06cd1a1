/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbasetransfer.h"

#include "interop/gstclsharing.h"

typedef struct {
  GstClForeignContexts contexts;
  GstClSharing sharing;
} GstClBaseTransferPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClBaseTransfer, gst_cl_base_transfer, GST_TYPE_CL_BASE_FILTER)

#define PARENT_CLASS \
  GST_BASE_TRANSFORM_CLASS (gst_cl_base_transfer_parent_class)

static GstClBaseTransferPrivate *
get_private (gpointer transfer)
{
  return gst_cl_base_transfer_get_instance_private (transfer);
}

const GstClForeignMemory *
gst_cl_base_transfer_set_caps (gpointer transfer, const GstCaps *caps)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (transfer);
  GstClSharing *sharing = &get_private (transfer)->sharing;
  const GstClForeignMemory *memory = gst_cl_foreign_find (caps);

  sharing->element = transfer;
  sharing->category = klass->category;
  sharing->is_written = (klass->output & GST_CL_FOREIGN_OUTPUT) != 0;
  gst_cl_sharing_reset (sharing, memory ? memory->feature : NULL);
  return memory;
}

gpointer
gst_cl_base_transfer_find_context (
    gpointer transfer, const GstClForeignMemory *memory, GError **error)
{
  g_autoptr (GPtrArray) devices =
      gst_cl_runner_ref_devices (gst_cl_base_filter_get_runner (transfer));
  gpointer context = memory->find_context (
      &get_private (transfer)->contexts, transfer, devices->pdata[0], error);

  g_prefix_error (error, "No context for %s can be had: ", memory->feature);
  return context;
}

GstBufferPool *
gst_cl_base_transfer_new_pool (gpointer transfer, GstCaps *caps, GError **error)
{
  const GstClForeignMemory *memory = gst_cl_foreign_find (caps);
  gpointer context =
      gst_cl_base_transfer_find_context (transfer, memory, error);
  GstBufferPool *pool = context ? memory->new_pool (context, caps) : NULL;

  if (context && !pool)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Could not allocate frames in %s", memory->feature);
  return pool;
}

static void
share_frames (GstClBaseFilter *filter, GstClJob *job)
{
  GstClSharing *sharing = &get_private (filter)->sharing;

  gst_cl_sharing_apply (sharing,
      sharing->is_written ? &job->output : gst_cl_job_get_input (job, 0),
      job->device);
}

static void
stop (GstClBaseFilter *filter)
{
  gst_cl_sharing_reset (&get_private (filter)->sharing, NULL);
}

static gboolean
answer_context_query (GstElement *element, GstQuery *query)
{
  GstClForeignContexts *contexts = &get_private (element)->contexts;
  GST_CL_LOCK_FOR_SCOPE (&contexts->lock);

  for (guint i = 0; gst_cl_foreign_memories[i]; i++) {
    const GstClForeignMemory *memory = gst_cl_foreign_memories[i];

    if (memory->answer_query && memory->answer_query (contexts, element, query))
      return TRUE;
  }
  return FALSE;
}

static gboolean
answer_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
      answer_context_query (GST_ELEMENT (trans), query))
    return TRUE;
  return PARENT_CLASS->query (trans, direction, query);
}

static void
set_context (GstElement *element, GstContext *context)
{
  GstClForeignContexts *contexts = &get_private (element)->contexts;

  g_mutex_lock (&contexts->lock);
  for (guint i = 0; gst_cl_foreign_memories[i]; i++) {
    if (gst_cl_foreign_memories[i]->set_context)
      gst_cl_foreign_memories[i]->set_context (contexts, element, context);
  }
  g_mutex_unlock (&contexts->lock);
  GST_ELEMENT_CLASS (PARENT_CLASS)->set_context (element, context);
}

/* The GL display and the application's GL context stay, since an application
 * sets them only once. */
static void
drop_contexts (GstClForeignContexts *contexts)
{
  GST_CL_LOCK_FOR_SCOPE (&contexts->lock);

  gst_clear_object (&contexts->cuda);
  gst_clear_object (&contexts->gl);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (PARENT_CLASS)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    drop_contexts (&get_private (element)->contexts);
  return result;
}

static void
gst_cl_base_transfer_finalize (GObject *object)
{
  GstClForeignContexts *contexts = &get_private (object)->contexts;

  drop_contexts (contexts);
  gst_clear_object (&contexts->application_gl);
  gst_clear_object (&contexts->gl_display);
  g_mutex_clear (&contexts->lock);
  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
gst_cl_base_transfer_class_init (GstClBaseTransferClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_base_transfer_finalize;
  GST_ELEMENT_CLASS (klass)->set_context = set_context;
  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  klass->parent_class.stop = stop;
  GST_BASE_TRANSFORM_CLASS (klass)->query = answer_query;
  klass->parent_class.share_frames = share_frames;

  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_TRANSFER, 0);
}

static void
gst_cl_base_transfer_init (GstClBaseTransfer *self)
{
  g_mutex_init (&get_private (self)->contexts.lock);
}
