/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The second picture that a frame can carry, and where it lies on the frame. */

#pragma once

#include "gstclmapping.h"
#include "gstclpicture.h"

/* What clcombiner has to say of a frame. Ages are the running time since a
 * picture ended: 0 for a still image, and GST_CLOCK_TIME_NONE, which is more
 * than any other, with no picture. */
typedef struct {
  GstClPicture *picture; /* or NULL */
  GstClockTime age;
  GstClockTime greatest_age; /* among all the combiners that the frame passed */
  gboolean is_unlinked;      /* one of them has lost its second stream */
  gboolean has_unreadable_boxes;
  /* Frame and picture have one source, and only one of them has been warped. */
  gboolean is_warped_apart;

  /* In the pixels of the frame's whole buffer. As a mask, a letterboxed picture
   * is stretched without its borders. */
  GstClMapping placement, mask_placement;
} GstClSecond;

GType gst_cl_second_meta_get_api (void);

/* Returns NULL if the frame has not come through a clcombiner. */
const GstClSecond *gst_cl_second_meta_get (GstBuffer *buffer);

/* Replaces a writable buffer's meta, and adds a reference to the picture. */
void gst_cl_second_meta_set (GstBuffer *buffer, const GstClSecond *second);

/* Moves a writable buffer's second picture, if it has one, with its pixels.
 * A bend drops the picture. */
void gst_cl_second_meta_move (GstBuffer *buffer, const GstClMapping *mapping);
