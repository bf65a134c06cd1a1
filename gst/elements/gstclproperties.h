/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties that a GstClBaseFilter has for its steps. */

#pragma once

#include "plan/gstclstep.h"

/* The steps' properties get ids above GST_CL_MAX_NUMBERS, which leaves the ids
 * up to that for the element's own. Sets a set_property and a get_property
 * that serve those; a class with other properties then replaces them. */
void gst_cl_properties_install (
    GObjectClass *klass, const GstClStep *const *steps);

/* Returns whether a number has changed. */
gboolean gst_cl_property_set (GObject *filter, guint id, const GValue *value);
void gst_cl_property_get (GObject *filter, guint id, GValue *value);
