/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GstPreset for a GstClBaseFilter. A preset holds what changes the picture, and
 * not the device or how it is driven. */

#pragma once

#include <gst/gst.h>

void gst_cl_preset_interface_init (GstPresetInterface *interface);
