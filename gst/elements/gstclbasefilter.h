/* The base class of filters. It owns the device, the pools and the frames in
 * flight; a subclass only says what to do with each frame. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "runtime/gstclbuilder.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_BASE_FILTER (gst_cl_base_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClBaseFilter, gst_cl_base_filter, GST, CL_BASE_FILTER, GstBaseTransform)

/* A frame that is about to be filtered. */
typedef struct {
  const GstClDevice *device;
  GstClBuilder *builder;
  const GstVideoInfo *info;
  GstBuffer *buffer;
  gboolean has_two_fields;
  gboolean has_new_caps;
  guint depth;
} GstClRequest;

struct _GstClBaseFilterClass {
  GstBaseTransformClass parent_class;

  /* Called once per frame, after controllers are synced. Lends a bound plan, or
   * NULL for passthrough. A plan with no launches passes just this frame. */
  gboolean (*get_plan) (GstClBaseFilter *filter, const GstClRequest *request,
      GstClPlan **plan, GError **error);
};

/* Asks upstream whether frames are lost if the filter makes it wait. */
gboolean gst_cl_base_filter_is_live (GstClBaseFilter *filter);

G_END_DECLS
