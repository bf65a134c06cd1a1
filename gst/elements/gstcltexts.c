/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltexts.h"

#include "opencl/gstclcommon.h"
#include "plan/gstclstep.h"

void
gst_cl_texts_init (GstClTexts *texts, GstClEditor *editor)
{
  *texts = (GstClTexts){ editor, editor->edited.steps };
  g_mutex_init (&texts->reading_lock);
}

void
gst_cl_texts_clear (GstClTexts *texts)
{
  for (guint i = 0; i < GST_CL_MAX_STEPS; i++)
    g_free (texts->of[i]);
  g_mutex_clear (&texts->reading_lock);
}

static void
set_data (GstClTexts *self, guint step, GBytes *taken)
{
  GstClStepSettings *settings = &gst_cl_editor_lock (self->editor)->of[step];
  G_GNUC_UNUSED g_autoptr (GBytes) replaced = settings->data;

  settings->data = taken;
  gst_cl_editor_unlock (self->editor);
}

/* With the reading lock. May give a warning and still succeed. */
static gboolean
read_text (GstClTexts *self, guint step, const gchar *text, gchar **warning,
    GError **error)
{
  g_autoptr (GBytes) data = text && *text
      ? self->steps[step]->text.parse (text, warning, error)
      : NULL;

  if (!*error)
    set_data (self, step, g_steal_pointer (&data));
  return *error == NULL;
}

static void
post_warning (const GstClTexts *self, const gchar *warning)
{
  if (warning)
    GST_ELEMENT_WARNING (
        self->editor->owner, RESOURCE, SETTINGS, ("%s", warning), (NULL));
}

gboolean
gst_cl_texts_start (GstClTexts *texts, GError **error)
{
  g_autofree gchar *warning = NULL;
  gboolean ok = TRUE;

  g_mutex_lock (&texts->reading_lock);
  for (guint i = 0; texts->steps[i] && ok; i++)
    ok = !texts->of[i] || read_text (texts, i, texts->of[i], &warning, error);
  texts->is_started = TRUE;
  g_mutex_unlock (&texts->reading_lock);

  post_warning (texts, warning);
  return ok;
}

void
gst_cl_texts_stop (GstClTexts *texts)
{
  GST_CL_LOCK_FOR_SCOPE (&texts->reading_lock);

  texts->is_started = FALSE;
  for (guint i = 0; texts->steps[i]; i++) {
    if (texts->steps[i]->text.name)
      set_data (texts, i, NULL);
  }
}

void
gst_cl_texts_set (GstClTexts *texts, guint step, const gchar *text)
{
  g_autofree gchar *warning = NULL;
  g_autoptr (GError) error = NULL;

  gst_cl_editor_note_slow_edit (texts->editor, TRUE);
  g_mutex_lock (&texts->reading_lock);
  if (!texts->is_started || read_text (texts, step, text, &warning, &error)) {
    GST_OBJECT_LOCK (texts->editor->owner);
    g_free (texts->of[step]);
    texts->of[step] = g_strdup (text);
    GST_OBJECT_UNLOCK (texts->editor->owner);
  }
  g_mutex_unlock (&texts->reading_lock);
  gst_cl_editor_note_slow_edit (texts->editor, FALSE);

  if (error)
    warning = g_strdup_printf ("%s. The previous one stays.", error->message);
  post_warning (texts, warning);
}

gchar *
gst_cl_texts_dup (GstClTexts *texts, guint step)
{
  GST_CL_LOCK_FOR_SCOPE (GST_OBJECT_GET_LOCK (texts->editor->owner));

  return g_strdup (texts->of[step]);
}

gboolean
gst_cl_texts_check (
    GstClTexts *texts, guint step, const gchar *text, GError **error)
{
  const GstClTextProperty *property = &texts->steps[step]->text;
  g_autofree gchar *warning = NULL;
  GST_CL_LOCK_FOR_SCOPE (&texts->reading_lock);

  if (text && *text && (texts->is_started || !property->is_path))
    g_bytes_unref (property->parse (text, &warning, error));
  return *error == NULL;
}
