/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text properties of an element's steps. Each text is read into its step's
 * data when the element starts, or at once if it has started. */

#pragma once

#include "gstcleditor.h"

typedef struct {
  GstClEditor *editor;
  const GstClStep *const *steps;

  /* Held while a text is read, which can take long; before the object lock. */
  GMutex reading_lock;
  gboolean is_started;

  gchar *of[GST_CL_MAX_STEPS]; /* written under both locks */
} GstClTexts;

/* The editor must have its steps, and an element for its owner. */
void gst_cl_texts_init (GstClTexts *texts, GstClEditor *editor);
void gst_cl_texts_clear (GstClTexts *texts);

gboolean gst_cl_texts_start (GstClTexts *texts, GError **error);
void gst_cl_texts_stop (GstClTexts *texts);

/* A text that cannot be read gets a warning, and the previous one stays. */
void gst_cl_texts_set (GstClTexts *texts, guint step, const gchar *text);
gchar *gst_cl_texts_dup (GstClTexts *texts, guint step);

/* Whether the text could be read. Until the start, a file need not be there. */
gboolean gst_cl_texts_check (
    GstClTexts *texts, guint step, const gchar *text, GError **error);
