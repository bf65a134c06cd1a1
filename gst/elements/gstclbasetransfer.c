/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbasetransfer.h"

#include "interop/gstclsharing.h"

typedef struct {
  /* For each foreign memory that has them. */
  gpointer contexts[GST_CL_MAX_FOREIGN_MEMORIES];
  GstClSharing sharing;
} GstClBaseTransferPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClBaseTransfer, gst_cl_base_transfer, GST_TYPE_CL_BASE_FILTER)

#define PARENT_CLASS \
  GST_BASE_TRANSFORM_CLASS (gst_cl_base_transfer_parent_class)

#define FOR_EACH_MEMORY_WITH_CONTEXTS(memory, i)       \
  for (guint i = 0; gst_cl_foreign_memories[i]; (i)++) \
    if (((memory) = gst_cl_foreign_memories[i])->new_contexts)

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
  gint found = gst_cl_foreign_find (caps, 0);
  const GstClForeignMemory *memory =
      found < 0 ? NULL : gst_cl_foreign_memories[found];

  sharing->element = transfer;
  sharing->category = klass->category;
  sharing->is_written = (klass->output & GST_CL_FOREIGN_OUTPUT) != 0;
  gst_cl_sharing_reset (sharing, memory ? memory->feature : NULL);
  return memory;
}

static gpointer
find_context (gpointer transfer, gint index, GError **error)
{
  const GstClForeignMemory *memory = gst_cl_foreign_memories[index];
  gpointer context =
      memory->find_context (get_private (transfer)->contexts[index], transfer,
          gst_cl_base_filter_get_device (transfer), error);

  g_prefix_error (error, "No context for %s can be had: ", memory->feature);
  return context;
}

gboolean
gst_cl_base_transfer_find_context (
    gpointer transfer, const GstCaps *caps, GError **error)
{
  return find_context (transfer, gst_cl_foreign_find (caps, 0), error) != NULL;
}

GstBufferPool *
gst_cl_base_transfer_new_pool (gpointer transfer, GstCaps *caps, GError **error)
{
  gint index = gst_cl_foreign_find (caps, 0);
  const GstClForeignMemory *memory = gst_cl_foreign_memories[index];
  gpointer context = find_context (transfer, index, error);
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
      &job->frames[sharing->is_written ? GST_CL_RESOURCE_OUTPUT
                                       : GST_CL_RESOURCE_INPUT],
      job->device);
}

static void
stop (GstClBaseFilter *filter)
{
  gst_cl_sharing_reset (&get_private (filter)->sharing, NULL);
}

static gboolean
answer_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  const GstClForeignMemory *memory;

  FOR_EACH_MEMORY_WITH_CONTEXTS (memory, i) {
    if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
        memory->answer_query (
            get_private (trans)->contexts[i], GST_ELEMENT (trans), query))
      return TRUE;
  }
  return PARENT_CLASS->query (trans, direction, query);
}

static void
set_context (GstElement *element, GstContext *context)
{
  const GstClForeignMemory *memory;

  FOR_EACH_MEMORY_WITH_CONTEXTS (memory, i)
    memory->set_context (get_private (element)->contexts[i], element, context);
  GST_ELEMENT_CLASS (PARENT_CLASS)->set_context (element, context);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (PARENT_CLASS)->change_state (element, transition);
  const GstClForeignMemory *memory;

  FOR_EACH_MEMORY_WITH_CONTEXTS (memory, i) {
    if (transition == GST_STATE_CHANGE_READY_TO_NULL)
      memory->drop_contexts (get_private (element)->contexts[i]);
  }
  return result;
}

static void
gst_cl_base_transfer_finalize (GObject *object)
{
  const GstClForeignMemory *memory;

  FOR_EACH_MEMORY_WITH_CONTEXTS (memory, i)
    memory->free_contexts (get_private (object)->contexts[i]);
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
  const GstClForeignMemory *memory;

  FOR_EACH_MEMORY_WITH_CONTEXTS (memory, i)
    get_private (self)->contexts[i] = memory->new_contexts ();
}
