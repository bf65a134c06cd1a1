/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts a second picture on a frame, along with the boxes that are on it. */

#pragma once

#include "video/gstclsecond.h"

/* A frame, and the pads by which it and its picture came. */
typedef struct {
  GstBuffer *buffer;
  const GstVideoInfo *info;
  GstPad *main_pad, *second_pad;
  gboolean is_behind_tee; /* the picture was made from the same source */
} GstClMainFrame;

/* Takes the frame's buffer, and returns it or one that shares its memory.
 * second has its picture, its age and whether it is unlinked. skipped has the
 * GstClPictures that no frame got, for their boxes. */
GstBuffer *gst_cl_attach_second (
    GstClMainFrame frame, GstClSecond second, const GList *skipped);

/* Whether a query asks if this mover is upstream. TRUE is then its answer. */
gboolean gst_cl_query_seeks_mover (GstQuery *query, gconstpointer mover);
