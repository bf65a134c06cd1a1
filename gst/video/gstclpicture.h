/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame that many jobs read, such as a logo or the latest frame of a slower
 * stream. Each device uploads it only once. */

#pragma once

#include "gstclpeaks.h"

/* Counted as a GLib atomic box. */
typedef struct {
  const gchar *name; /* for error messages */
  GstBuffer *buffer;
  GstVideoInfo info;
  GstClPeaks peaks;
  guint32 id;     /* no other picture has it, and it is not 0 */
  guint32 stream; /* the same for all pictures of one stream */

  GMutex lock;
  GSList *copies;      /* of GstBuffer: one on each device that has used it */
  gboolean is_counted; /* as an upload, in some job */
} GstClPicture;

/* Takes the buffer. name must be static. */
GstClPicture *gst_cl_picture_new (
    const gchar *name, GstBuffer *buffer, const GstVideoInfo *info);
void gst_cl_picture_unref (GstClPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClPicture, gst_cl_picture_unref)
