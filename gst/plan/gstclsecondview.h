/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells a pass's kernels of the frame's second picture; see kernels/second.h.
 */

#pragma once

#include "gstclpass.h"

/* A picture in the frame's light, which serves until the next one comes. */
typedef struct {
  GstMemory *memory; /* or NULL */
  guint32 picture_id;
} GstClConvertedPicture;

/* For a mask: a position is a pixel of the frame's buffer. Gives the pass's job
 * the picture, unless that is NULL. */
void gst_cl_pass_view_mask (GstClPass *pass, const GstClSecond *second);

/* For a user's kernel: a position is as large as one of the picture's own
 * pixels, and colour is in the frame's light. The first is for set_up, and the
 * second for begin_job, where converted is NULL in a trial. */
void gst_cl_pass_set_up_picture_view (GstClPass *pass);
void gst_cl_pass_view_picture (
    GstClPass *pass, GstClConvertedPicture *converted);
