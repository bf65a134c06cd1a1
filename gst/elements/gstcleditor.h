/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings behind an object's properties. Properties change the edited
 * copy, from any thread. Frames follow the released copy, which takes over a
 * change once it is complete, so that no frame gets half of one. */

#pragma once

#include "plan/gstclsettings.h"

/* All of it is under the owner's object lock. */
typedef struct {
  GstObject *owner;
  GstClSettings edited, released;
  guint n_freezes, n_slow_edits;
  GThread *controller; /* while it applies controlled values */
} GstClEditor;

void gst_cl_editor_init (GstClEditor *editor, GstObject *owner);
void gst_cl_editor_clear (GstClEditor *editor);

/* Gives the settings these steps, with their defaults. steps ends in NULL. */
void gst_cl_editor_set_steps (
    GstClEditor *editor, const GstClStep *const *steps);

/* Takes the owner's lock, and returns the edited copy. */
GstClSettings *gst_cl_editor_lock (GstClEditor *editor);
void gst_cl_editor_unlock (GstClEditor *editor);

/* Sets one of a step's numbers, and returns whether that changed it. A
 * controller's value is released at once. So is any value while another thread
 * is in a slow edit, such as the reading of a file, unless the editor is
 * frozen. */
gboolean gst_cl_editor_set_number (
    GstClEditor *editor, guint step, guint index, gdouble number);
void gst_cl_editor_note_slow_edit (GstClEditor *editor, gboolean is_under_way);

/* Applies the values of the owner's controllers for this stream time. */
void gst_cl_editor_sync_values (GstClEditor *editor, GstClockTime time);

/* Call this when a change, such as one g_object_set(), is complete. */
void gst_cl_editor_release (GstClEditor *editor);

/* Between a freeze and a thaw, only a controller's values are released, so that
 * several changes apply at once. */
void gst_cl_editor_freeze (GstClEditor *editor);
void gst_cl_editor_thaw (GstClEditor *editor);

void gst_cl_editor_copy_released (GstClEditor *editor, GstClSettings *copy);
