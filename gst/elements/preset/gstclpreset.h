/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GstPreset for a GstClBaseFilter. A preset holds the properties that change
 * the picture. It leaves out the base class's, which choose the device and how
 * it is driven. */

#pragma once

#include <gst/gst.h>

void gst_cl_preset_interface_init (GstPresetInterface *interface);
