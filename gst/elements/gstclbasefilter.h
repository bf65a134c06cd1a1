/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of the elements with one input. It joins a runner to
 * GstBaseTransform, and keeps the settings of the steps that a subclass lists.
 */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "gstclcaps.h"
#include "gstcltexts.h"
#include "runner/gstclrunner.h"

#define GST_TYPE_CL_BASE_FILTER (gst_cl_base_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClBaseFilter, gst_cl_base_filter, GST, CL_BASE_FILTER, GstBaseTransform)

GST_ELEMENT_REGISTER_DECLARE (clfilter);
GST_ELEMENT_REGISTER_DECLARE (clkernel);
GST_ELEMENT_REGISTER_DECLARE (clconvertscale);
GST_ELEMENT_REGISTER_DECLARE (cldeinterlace);
GST_ELEMENT_REGISTER_DECLARE (clwarp);
GST_ELEMENT_REGISTER_DECLARE (clcombiner);
GST_ELEMENT_REGISTER_DECLARE (clupload);
GST_ELEMENT_REGISTER_DECLARE (cldownload);

#define GST_CL_AUTHOR "The gst-opencl project"

#define GST_CL_LOG(filter, ...) \
  GST_CAT_INFO_OBJECT (         \
      GST_CL_BASE_FILTER_GET_CLASS (filter)->category, filter, __VA_ARGS__)

struct _GstClBaseFilterClass {
  GstBaseTransformClass parent_class;

  /* All of these are optional. Unlike GstBaseTransform's, start and stop follow
   * the element's state, and not its pads. No pad is open during start, so it
   * may take long. If it fails, stop follows. */
  gboolean (*start) (GstClBaseFilter *filter, GError **error);
  void (*stop) (GstClBaseFilter *filter);

  /* Completes the streaming thread's copy of the settings with what follows
   * from caps and tags. It may ask for new caps, and is then called again. */
  void (*complete_settings) (GstClBaseFilter *filter, GstClSettings *settings);

  /* Fails, with the cause, if the element can make nothing that downstream
   * takes of any of these input caps. Such caps are let in, so that their event
   * can be refused with that error. From any thread. */
  gboolean (*check_input) (
      GstClBaseFilter *filter, GstCaps *caps, GError **error);

  /* For each frame that is filtered or passed on, with its settings. */
  void (*inspect) (
      GstClBaseFilter *filter, const GstClSettings *settings, GstBuffer *input);

  /* Whether upstream must not drop frames for being late. From any thread, with
   * the object lock. */
  gboolean (*needs_late_frames) (const GstClSettings *settings);

  /* For a preset: whether setting a text or a structure would succeed now. */
  gboolean (*check_value) (GstClBaseFilter *filter, const GParamSpec *pspec,
      const GValue *value, GError **error);

  /* For a job with no dispatches, before its frames are opened: may
   * give one of them a shared buffer. */
  void (*share_frames) (GstClBaseFilter *filter, GstClJob *job);

  const gchar *presets; /* those that are built in, as a file would have them */

  /*< private >*/
  const GstClStep *const *steps;
  GstClPlaces input, output;
  GstDebugCategory *category;
};

/* name is that of the debug category. steps ends in NULL; an element with no
 * list only moves frames, on its neighbour's device. If formats is NULL, the
 * element takes all of GStreamer's formats, and repacks on the host those that
 * the device lacks. */
void gst_cl_base_filter_class_set_up (GstClBaseFilterClass *klass,
    const gchar *name, const GstClStep *const *steps, const gchar *formats,
    GstClPlaces input, GstClPlaces output);

GstClEditor *gst_cl_base_filter_get_editor (gpointer filter);
GstClTexts *gst_cl_base_filter_get_texts (gpointer filter);

/* The streaming thread's copy of the settings, which is all that caps, pixels
 * and metas follow. It is renewed for each frame, for new caps, and by
 * gst_cl_base_filter_renew_settings(). */
const GstClSettings *gst_cl_base_filter_get_settings (gpointer filter);
void gst_cl_base_filter_renew_settings (gpointer filter);

GstClRunner *gst_cl_base_filter_get_runner (gpointer filter);

/* Takes the current properties, and agrees on caps and a pool for them, as each
 * frame does by itself. */
GstFlowReturn gst_cl_base_filter_negotiate (GstElement *filter);

/* Makes one output frame with these times. It takes the inputs' buffers, and
 * fills in their ports. The output gets the flags and metas of the first. A
 * subclass that holds frames back, or makes two of one, overrides
 * generate_output to call this as often as it likes. */
GstFlowReturn gst_cl_base_filter_make_frame (gpointer filter,
    GstClInput *inputs, guint count, GstClockTime pts, GstClockTime duration);

/* The rest is for a subclass that holds frames back, from its streaming thread.
 */

/* gst_cl_runner_look_ahead() for a frame of the input. */
GstFlowReturn gst_cl_base_filter_look_ahead (
    gpointer filter, GstClPicture *picture);

/* Adds so many frames to the latency, and so many buffers to the next pool that
 * upstream is offered, since not every pool can grow. */
void gst_cl_base_filter_set_delay (
    gpointer filter, guint n_frames, guint n_buffers);

/* Whether all frames that are held must go out before the event. */
gboolean gst_cl_event_is_break (GstEvent *event);

/* After a flush: gives the source pad the sticky events that were held. */
void gst_cl_base_filter_restore_events (gpointer filter);
