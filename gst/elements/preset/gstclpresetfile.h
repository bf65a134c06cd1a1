/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that hold an element's presets, in the places and the format that
 * GstPreset uses. GstPreset's default code is not used, because it lets one
 * file override all the others, and writes over a file that it cannot read. */

#pragma once

#include <gst/gst.h>

typedef struct {
  GKeyFile *keys; /* a group for each preset */
  gchar *path;    /* NULL for the presets that are built in */
} GstClPresetFile;

void gst_cl_preset_file_free (GstClPresetFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClPresetFile, gst_cl_preset_file_free)

/* In the next two functions, built_in is the text of the element's built-in
 * presets, or NULL. */

/* Returns the sorted names of all presets, or NULL if there are none. */
gchar **gst_cl_preset_files_list (GType element, const gchar *built_in);

/* Returns the first file that has the preset, or NULL. A file that cannot be
 * read sets the error and ends the search of the folders. A built-in preset is
 * still returned then, along with the error. */
GstClPresetFile *gst_cl_preset_files_find (
    GType element, const gchar *built_in, const gchar *name, GError **error);

/* Opens the user's own file, which has no presets if it does not exist yet. */
GstClPresetFile *gst_cl_preset_file_open_own (GType element, GError **error);
gboolean gst_cl_preset_file_save (const GstClPresetFile *file, GError **error);

/* Copies a preset with its comments, and replaces any preset that is already
 * called target_name. */
void gst_cl_preset_file_copy (GstClPresetFile *target, const gchar *target_name,
    const GstClPresetFile *source, const gchar *source_name);
