/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of numbers in text properties, such as a matrix. */

#pragma once

#include <gst/gst.h>

/* Reads a list as OpenCV, NumPy, JSON or a person writes it, and returns its
 * doubles, which are finite. counts ends in 0, and has the lengths that the
 * list may have. Errors start with the property's name. */
GBytes *gst_cl_numbers_parse (const gchar *property, const gchar *text,
    const guint *counts, GError **error);

/* Sets an error about a property's value, and returns NULL. */
gpointer gst_cl_refuse_value (GError **error, const gchar *property,
    const gchar *format, ...) G_GNUC_PRINTF (3, 4);
