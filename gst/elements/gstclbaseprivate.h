/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the three files of GstClBaseFilter share. */

#pragma once

#include "gstclbasefilter.h"

typedef struct {
  GstClRunner runner;

  GstClEditor editor;
  GstClTexts texts;
  gboolean is_started; /* under the object lock */
  GstClockTime delay;  /* written by the streaming thread, under that lock */

  GstPadEventFunction receive_event; /* the parent's */

  /* The streaming thread's own, from start to stop. */
  GstClSettings settings;
  GstClPort in, out;
  const GstClRequest *request; /* these two are for transform() */
  GstClJob *job;
  GstCaps *refused; /* the last input caps if they were refused, or NULL */
  guint n_held;     /* upstream's buffers that the subclass may hold back */
  gboolean has_dropped;
  gboolean has_offered_video_meta, may_push_video_meta, may_push_crop_meta;
} GstClBaseFilterPrivate;

typedef GstClBaseFilterPrivate Private;

#define PARENT_CLASS (gst_cl_base_filter_get_parent_class ())
#define get_private gst_cl_base_filter_get_private

GstBaseTransformClass *gst_cl_base_filter_get_parent_class (void);
Private *gst_cl_base_filter_get_private (gpointer filter);

static inline gboolean
changes_memory (const Private *priv)
{
  return priv->in.is_on_device != priv->out.is_on_device;
}

/* Whether this element, or one downstream, is flushing. */
gboolean gst_cl_base_filter_is_flushing (GstBaseTransform *trans);

/* In gstclbasenegotiation.c. */
void gst_cl_base_filter_install_negotiation (GstBaseTransformClass *klass);
gboolean gst_cl_base_filter_check_caps_event (
    GstBaseTransform *trans, GstEvent *event);
void gst_cl_base_filter_amend_empty_caps (
    GstBaseTransform *trans, GstQuery *query);

/* In gstclbaseframes.c. */
void gst_cl_base_filter_install_frames (GstBaseTransformClass *klass);
