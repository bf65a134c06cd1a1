/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Attaches a picture of the second stream to a main frame, and copies the
 * picture's boxes to the frame. */

#pragma once

#include "video/gstclsecond.h"

/* A main frame, and the pads by which the frame and its picture came. */
typedef struct {
  GstBuffer *buffer;
  const GstVideoInfo *info;
  GstPad *main_pad, *second_pad;
  gboolean is_behind_tee; /* one source feeds both pads */
} GstClMainFrame;

/* Takes the frame's buffer, and returns it, or a copy with the same memory. The
 * caller fills in the picture, age and is_unlinked of second. skipped lists the
 * GstClPictures that no frame got; their boxes are added too. */
GstBuffer *gst_cl_attach_second (
    GstClMainFrame frame, GstClSecond second, const GList *skipped);

/* Whether the query is clcombiner's search for this mover, which is an element
 * that crops, turns or scales frames. If so, the mover must answer the query
 * with TRUE. */
gboolean gst_cl_query_seeks_mover (GstQuery *query, gconstpointer mover);
