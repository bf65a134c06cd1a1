/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flags and metas of frames that are made of fields. */

#pragma once

#include "gstclfieldqueue.h"

/* For a writable frame that has the flags and metas of a field's buffer, or
 * that is progressive itself; field is then NULL. */
void gst_cl_field_metas_make_progressive (
    GstBuffer *frame, const GstClField *field, gboolean is_doubled);

/* Captions and the like must go out once. The first function takes them off
 * a frame, and the second copies them to one. */
void gst_cl_field_metas_remove_captions (GstBuffer *frame);
void gst_cl_field_metas_copy_captions (GstBuffer *target, GstBuffer *source);
