/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of all elements. It owns the devices, the pools, the plans and
 * the frames in flight; a subclass lists its steps and gives their settings. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "gstclcaps.h"
#include "plan/gstclplanner.h"

#define GST_TYPE_CL_BASE_FILTER (gst_cl_base_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClBaseFilter, gst_cl_base_filter, GST, CL_BASE_FILTER, GstBaseTransform)

GST_ELEMENT_REGISTER_DECLARE (clfilter);
GST_ELEMENT_REGISTER_DECLARE (clkernel);
GST_ELEMENT_REGISTER_DECLARE (clconvertscale);
GST_ELEMENT_REGISTER_DECLARE (clcombiner);
GST_ELEMENT_REGISTER_DECLARE (clupload);
GST_ELEMENT_REGISTER_DECLARE (cldownload);

#define GST_CL_AUTHOR "The gst-opencl project"

#define GST_CL_LOG(filter, ...) \
  GST_CAT_INFO_OBJECT (         \
      GST_CL_BASE_FILTER_GET_CLASS (filter)->category, filter, __VA_ARGS__)

struct _GstClBaseFilterClass {
  GstBaseTransformClass parent_class;

  /* The rest is optional. Unlike the parent's, these two follow the element's
   * state, and not its pads. No pad is open during start, so it may take long.
   * If it fails, stop follows. */
  gboolean (*start) (GstClBaseFilter *filter, GError **error);
  void (*stop) (GstClBaseFilter *filter);

  /* Completes the streaming thread's copy of the settings with what follows
   * from caps and tags, and may ask for new caps. It is called again after
   * those. */
  void (*complete_settings) (GstClBaseFilter *filter, GstClSettings *settings);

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
 * list only moves frames, on its neighbour's device. With no formats, it takes
 * all that GStreamer has, and those that the device lacks in system memory. */
void gst_cl_base_filter_class_set_up (GstClBaseFilterClass *klass,
    const gchar *name, const GstClStep *const *steps, const gchar *formats,
    GstClPlaces input, GstClPlaces output);

/* The properties' values, under the object lock, from any thread. Frames get a
 * change once the call that makes it, such as g_object_set(), is complete. */
GstClSettings *gst_cl_base_filter_lock_settings (gpointer filter);
void gst_cl_base_filter_unlock_settings (gpointer filter);

/* Changes one of those, and returns whether it was another. A controller's
 * value reaches frames at once, as does any while another thread is in a slow
 * edit, such as the reading of a file. */
gboolean gst_cl_base_filter_set_number (
    gpointer filter, guint step, guint index, gdouble number);
void gst_cl_base_filter_note_slow_edit (gpointer filter, gboolean is_under_way);

/* Between these, frames keep the settings that they had, so that several calls
 * apply at once. */
void gst_cl_base_filter_freeze_settings (gpointer filter);
void gst_cl_base_filter_thaw_settings (gpointer filter);

/* The streaming thread's copy, which is all that caps, pixels and metas follow.
 * It is renewed for each frame and for new caps, and by the second of these. */
const GstClSettings *gst_cl_base_filter_get_settings (gpointer filter);
void gst_cl_base_filter_renew_settings (gpointer filter);

GstClWhileBuilding gst_cl_base_filter_get_while_building (gpointer filter);

/* The first, for the streaming thread. Returns no reference. */
GstClDevice *gst_cl_base_filter_get_device (gpointer filter);

/* Of the latest frame pushed: GST_CL_N_MEASURED floats. */
void gst_cl_base_filter_get_measured (gpointer filter, gfloat *measured);
