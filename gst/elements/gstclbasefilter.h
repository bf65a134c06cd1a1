/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of all elements. It owns the devices, the pools, the plans and
 * the frames in flight; a subclass lists its steps and gives their settings. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "engine/gstcljob.h"
#include "gstclcaps.h"
#include "steps/gstclformat.h"
#include "steps/gstclsettings.h"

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

  /* Optional. Unlike the parent's, it is called before any pad is open, so it
   * may take long. If it fails, the parent's stop follows. */
  gboolean (*start) (GstClBaseFilter *filter, GError **error);

  /* Optional. For an output that kernels write, once it has the input's metas.
   */
  void (*update_metas) (GstClBaseFilter *filter, GstBuffer *output);

  /* Optional. For a job with no dispatches, before its frames are opened: may
   * give one of them a shared buffer. */
  void (*share_frames) (GstClBaseFilter *filter, GstClJob *job);

  /*< private >*/
  const GstClStep *const *steps;
  GstClPlaces input, output;
  GstDebugCategory *category;
};

/* name is that of the debug category. steps ends in NULL; an element with no
 * list only moves frames, on its neighbour's device. */
void gst_cl_base_filter_class_set_up (GstClBaseFilterClass *klass,
    const gchar *name, const GstClStep *const *steps, const gchar *formats,
    GstClPlaces input, GstClPlaces output);

/* Takes the object lock, from any thread. A change applies to the next frame.
 */
GstClSettings *gst_cl_base_filter_lock_settings (gpointer filter);
void gst_cl_base_filter_unlock_settings (gpointer filter, gboolean has_changed);

/* Between these, frames keep the settings that they had, so that several
 * changes apply at once. */
void gst_cl_base_filter_freeze_settings (gpointer filter);
void gst_cl_base_filter_thaw_settings (gpointer filter);

/* The first, for the streaming thread. Returns no reference. */
GstClDevice *gst_cl_base_filter_get_device (gpointer filter);

/* Of the latest frame pushed: GST_CL_N_MEASURED floats. */
void gst_cl_base_filter_get_measured (gpointer filter, gfloat *measured);
