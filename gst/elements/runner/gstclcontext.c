/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcontext.h"

#include "opencl/gstcldiscovery.h"

static GPtrArray *
read_context (const GstContext *context)
{
  g_autoptr (GstClDevice) device =
      context ? gst_cl_device_from_context (context) : NULL;

  if (!device || g_atomic_int_get (&device->is_retired))
    return NULL;

  GPtrArray *devices = g_ptr_array_new_with_free_func (gst_object_unref);

  g_ptr_array_add (devices, g_steal_pointer (&device));
  return devices;
}

gboolean
gst_cl_context_answer_query (GstClDevice *device, GstQuery *query)
{
  const gchar *type;

  if (!gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CL_DEVICE_CONTEXT_TYPE))
    return FALSE;

  g_autoptr (GstContext) context = gst_cl_device_to_context (device);

  gst_query_set_context (query, context);
  return TRUE;
}

static GPtrArray *
ask_peer (GstPad *pad)
{
  g_autoptr (GstQuery) query =
      gst_query_new_context (GST_CL_DEVICE_CONTEXT_TYPE);
  GstContext *context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  return read_context (context);
}

static GPtrArray *
ask_pipeline (GstElement *element)
{
  g_autoptr (GstContext) context =
      gst_element_get_context (element, GST_CL_DEVICE_CONTEXT_TYPE);

  if (!context) {
    gst_element_post_message (element,
        gst_message_new_need_context (
            GST_OBJECT (element), GST_CL_DEVICE_CONTEXT_TYPE));
    context = gst_element_get_context (element, GST_CL_DEVICE_CONTEXT_TYPE);
  }
  return read_context (context);
}

GPtrArray *
gst_cl_context_open_devices (
    GstElement *element, GstPad *pad, const gchar *selector, GError **error)
{
  if (!gst_cl_selector_is_auto (selector))
    return gst_cl_devices_open (selector, error);

  GPtrArray *devices = pad ? ask_peer (pad) : NULL;

  if (!devices)
    devices = ask_pipeline (element);
  if (!devices && (devices = gst_cl_devices_open ("auto", error))) {
    GstContext *context = gst_cl_device_to_context (devices->pdata[0]);

    gst_element_set_context (element, context);
    gst_element_post_message (
        element, gst_message_new_have_context (GST_OBJECT (element), context));
  }
  return devices;
}
