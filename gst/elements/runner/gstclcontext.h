/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Passes a device between elements through GstContext. Only an element whose
 * "device" is auto takes one from a context, and only such an element offers
 * its own to the whole pipeline. */

#pragma once

#include "opencl/gstcldevice.h"

/* Returns the GstClDevices for a "device" property. If there is a pad, its peer
 * is asked first. */
GPtrArray *gst_cl_context_open_devices (
    GstElement *element, GstPad *pad, const gchar *selector, GError **error);

/* Returns FALSE if the query is for another type of context. */
gboolean gst_cl_context_answer_query (GstClDevice *device, GstQuery *query);
