/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps of clwarp, whose output may differ from its input only in size. */

#pragma once

#include "elements/gstclcaps.h"

/* Returns the same frames at any size and pixel aspect ratio. */
GstCaps *gst_cl_warp_caps_widen (const GstCaps *caps);

/* Takes the choices, and returns the one that is nearest to the input. */
GstCaps *gst_cl_warp_caps_fixate (const GstCaps *input, GstCaps *choices);
