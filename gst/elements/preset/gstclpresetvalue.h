/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A property's value as it stands in a preset file. */

#pragma once

#include <gst/gst.h>

/* GStreamer's own code spoils a text with a space in it. So a text or a
 * structure is stored as a meta tag, in quotes and with C's escapes. */
gboolean gst_cl_preset_value_is_text (const GParamSpec *pspec);

gchar *gst_cl_preset_value_write (const GParamSpec *pspec, const GValue *value);

/* value is unset before the call. is_tag tells that stored is a meta tag's. */
gboolean gst_cl_preset_value_read (GParamSpec *pspec, const gchar *stored,
    gboolean is_tag, GValue *value, GError **error);
