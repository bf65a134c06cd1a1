/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that hold an element's presets, in the places and the format that
 * GstPreset has. Its own code lets one file hide all the others, and writes
 * over a file that it cannot read. */

#pragma once

#include <gst/gst.h>

typedef struct {
  GKeyFile *keys; /* a group for each preset */
  gchar *path;    /* NULL for the presets that are built in */
} GstClPresetFile;

void gst_cl_preset_file_free (GstClPresetFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClPresetFile, gst_cl_preset_file_free)

/* In both, built_in is the text of the element's own presets, or NULL. */

/* Sorted, or NULL if there are none. */
gchar **gst_cl_preset_files_list (GType element, const gchar *built_in);

/* Returns the first file that has the preset, or NULL. The error tells of a
 * file that could not be read; only a built-in preset is returned past one. */
GstClPresetFile *gst_cl_preset_files_find (
    GType element, const gchar *built_in, const gchar *name, GError **error);

/* The user's own file, which is empty if there is none yet. */
GstClPresetFile *gst_cl_preset_file_open_own (GType element, GError **error);
gboolean gst_cl_preset_file_save (const GstClPresetFile *file, GError **error);

/* In place of any preset of the target's name, and with its comments. */
void gst_cl_preset_file_copy (GstClPresetFile *target, const gchar *target_name,
    const GstClPresetFile *source, const gchar *source_name);
