/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a stream's buffers into fields, and holds each until its neighbours have
 * come, and then for as long as it is a neighbour itself. */

#pragma once

#include "plan/gstclplanner.h"
#include "steps/deinterlace/gstcldeinterlace.h"

/* How many fields on each side a frame is made of, at most. */
#define GST_CL_FIELD_REACH 2

typedef struct {
  GstClPicture *picture; /* a reference to the buffer that holds it */
  gboolean is_whole;     /* a progressive frame, which stands for both fields */
  gboolean is_bottom;
  gboolean is_alone; /* its buffer has no other field */
  guint place;       /* 0 for the earlier field of a frame, 2 for its repeat */
  guint number;
  GstClockTime pts, duration;
  GQueue events; /* that came after it, and before the next */
} GstClField;

/* It starts as zeros. */
typedef struct {
  GQueue fields; /* in the order in which they are played */
  guint n_done, next_number;
} GstClFieldQueue;

/* Whether the buffer's own caps and flags call it progressive. */
gboolean gst_cl_is_progressive (GstBuffer *buffer, const GstVideoInfo *info);

/* Takes the buffer. */
void gst_cl_field_queue_add (GstClFieldQueue *queue, GstBuffer *buffer,
    const GstVideoInfo *info, gboolean is_whole, GstClDeinterlaceOrder order,
    const GstSegment *segment);

/* Takes an event, and returns TRUE, if it has to wait for a field. */
gboolean gst_cl_field_queue_hold_event (
    GstClFieldQueue *queue, GstEvent *event);

/* Returns the first field that is not done, if so many fields follow it. */
GstClField *gst_cl_field_queue_peek (GstClFieldQueue *queue, guint reach);

/* For that field: gives each input a reference to a buffer. Where a neighbour
 * is missing, another field stands in. */
GstClFieldJob gst_cl_field_queue_fill_inputs (
    GstClFieldQueue *queue, GstClInput inputs[GST_CL_N_FIELDS]);

/* Marks that field as done, and keeps only so many that are. */
void gst_cl_field_queue_advance (GstClFieldQueue *queue, guint reach);

void gst_cl_field_queue_clear (GstClFieldQueue *queue);
