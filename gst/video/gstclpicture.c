/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpicture.h"

GstClPicture *
gst_cl_picture_new (
    const gchar *name, GstBuffer *buffer, const GstVideoInfo *info)
{
  GstClPicture *self = g_atomic_rc_box_new0 (GstClPicture);

  self->name = name;
  self->buffer = buffer;
  self->info = *info;
  self->id = gst_util_seqnum_next ();
  g_mutex_init (&self->lock);
  return self;
}

static void
clear_picture (gpointer data)
{
  GstClPicture *self = data;

  g_slist_free_full (self->copies, (GDestroyNotify) gst_mini_object_unref);
  gst_buffer_unref (self->buffer);
  g_mutex_clear (&self->lock);
}

void
gst_cl_picture_unref (GstClPicture *picture)
{
  g_atomic_rc_box_release_full (picture, clear_picture);
}
