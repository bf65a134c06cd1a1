/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A property's value as it stands in a preset file. */

#pragma once

#include <gst/gst.h>

/* Whether the property holds a string or a structure. Those are stored as meta
 * tags, in quotes and with C's escapes, because GstPreset's default code spoils
 * a text that has a space in it. */
gboolean gst_cl_preset_value_is_text (const GParamSpec *pspec);

gchar *gst_cl_preset_value_write (const GParamSpec *pspec, const GValue *value);

/* The caller passes an uninitialized value, and unsets it afterwards. is_tag
 * tells that stored is the text of a meta tag. */
gboolean gst_cl_preset_value_read (GParamSpec *pspec, const gchar *stored,
    gboolean is_tag, GValue *value, GError **error);
