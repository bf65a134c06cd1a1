/* A pass while it is being planned: per-pixel steps, then at most one
 * neighbourhood operation, over a frame or one of its fields. */

#pragma once

#include "gstclformat.h"
#include "runtime/gstclplan.h"

G_BEGIN_DECLS

typedef struct {
  GstClPlan *plan;
  const GstClDevice *device;
  const GstClFormat *format;

  guint operation;           /* GST_CL_OPERATION_* */
  guint filtered_components; /* one bit each */
  gdouble vertical_scale;    /* of sigmas: 0.5 for a field */

  GstClLaunch launch; /* its program and pictures */
  GstClPassParams params;
} GstClPass;

static inline gboolean
gst_cl_pass_filters (const GstClPass *pass, guint component)
{
  return (pass->filtered_components >> component) & 1;
}

/* How many strips the CPU shape cuts a picture into. */
gsize gst_cl_pass_count_strips (const GstClPass *pass);

/* Adds a launch of one kernel with the params as they stand. */
void gst_cl_pass_launch (
    GstClPass *pass, const gchar *kernel, gsize groups, gsize local_bytes);

/* Cuts the pass into strips or tiles that suit the device and the components'
 * taps, and adds its launches. */
void gst_cl_pass_launch_shaped (GstClPass *pass);

G_END_DECLS
