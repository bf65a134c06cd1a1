/* Finds the device that the "device" property asks for. */

#pragma once

#include "gstclcommon.h"

G_BEGIN_DECLS

/* selector is "auto", "gpu", "cpu", an index, or part of a name. The error
 * lists the devices found and says what to install. */
cl_device_id gst_cl_find_device (const gchar *selector, GError **error);

G_END_DECLS
