/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcleditor.h"

#include "engine/gstclbuild.h"

#define LOCK_FOR_SCOPE(editor) \
  GST_CL_LOCK_FOR_SCOPE (GST_OBJECT_GET_LOCK ((editor)->owner))

void
gst_cl_editor_init (GstClEditor *editor, GstObject *owner)
{
  *editor = (GstClEditor){ .owner = owner };
}

void
gst_cl_editor_set_steps (GstClEditor *editor, const GstClStep *const *steps)
{
  gst_cl_settings_init (gst_cl_editor_lock (editor), steps);
  gst_cl_editor_unlock (editor);
  gst_cl_editor_release (editor);
}

void
gst_cl_editor_clear (GstClEditor *editor)
{
  gst_cl_settings_clear (&editor->edited);
  gst_cl_settings_clear (&editor->released);
}

GstClSettings *
gst_cl_editor_lock (GstClEditor *editor)
{
  GST_OBJECT_LOCK (editor->owner);
  return &editor->edited;
}

void
gst_cl_editor_unlock (GstClEditor *editor)
{
  GST_OBJECT_UNLOCK (editor->owner);
}

/* The owner releases changes when GObject sends its notifications. All threads
 * share their queue, so one slow edit would hold back every other value. */
gboolean
gst_cl_editor_set_number (
    GstClEditor *editor, guint step, guint index, gdouble number)
{
  LOCK_FOR_SCOPE (editor);
  gboolean is_new = editor->edited.of[step].numbers[index] != number;

  editor->edited.of[step].numbers[index] = number;
  if (editor->controller == g_thread_self () ||
      (editor->n_slow_edits > 0 && editor->n_freezes == 0))
    editor->released.of[step].numbers[index] = number;
  return is_new;
}

void
gst_cl_editor_note_slow_edit (GstClEditor *editor, gboolean is_under_way)
{
  LOCK_FOR_SCOPE (editor);

  editor->n_slow_edits += is_under_way ? 1 : -1;
}

static void
set_controller (GstClEditor *editor, GThread *thread)
{
  LOCK_FOR_SCOPE (editor);

  editor->controller = thread;
}

void
gst_cl_editor_sync_values (GstClEditor *editor, GstClockTime time)
{
  if (!GST_CLOCK_TIME_IS_VALID (time) ||
      !gst_object_has_active_control_bindings (editor->owner))
    return;
  set_controller (editor, g_thread_self ());
  gst_object_sync_values (editor->owner, time);
  set_controller (editor, NULL);
}

void
gst_cl_editor_release (GstClEditor *editor)
{
  GstClSettings replaced = { 0 };

  GST_OBJECT_LOCK (editor->owner);
  if (editor->n_freezes == 0 && editor->edited.steps) {
    replaced = editor->released;
    editor->released = (GstClSettings){ 0 };
    gst_cl_settings_copy (&editor->released, &editor->edited);
  }
  GST_OBJECT_UNLOCK (editor->owner);
  /* Freeing a large table under the lock would hold frames up. */
  gst_cl_settings_clear (&replaced);
  gst_cl_builds_wake ();
}

void
gst_cl_editor_freeze (GstClEditor *editor)
{
  LOCK_FOR_SCOPE (editor);

  editor->n_freezes++;
}

void
gst_cl_editor_thaw (GstClEditor *editor)
{
  GST_OBJECT_LOCK (editor->owner);
  editor->n_freezes--;
  GST_OBJECT_UNLOCK (editor->owner);
  gst_cl_editor_release (editor);
}

void
gst_cl_editor_copy_released (GstClEditor *editor, GstClSettings *copy)
{
  LOCK_FOR_SCOPE (editor);

  gst_cl_settings_copy (copy, &editor->released);
}
