/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flags and metas of frames that are made of fields. */

#pragma once

#include "gstclfieldqueue.h"

/* For a writable frame that has the flags and metas of a field's buffer, or
 * that is progressive itself; field is then NULL. */
void gst_cl_field_metas_make_progressive (
    GstBuffer *frame, const GstClField *field, gboolean is_doubled);

/* Captions and the like must go out once. The first function adds a buffer's to
 * a collection, which is NULL while it has none. The second gives a frame those
 * in place of its own. */
void gst_cl_field_metas_collect_captions (
    GstBuffer **collection, GstBuffer *buffer);
void gst_cl_field_metas_replace_captions (
    GstBuffer *frame, GstBuffer *collection);
