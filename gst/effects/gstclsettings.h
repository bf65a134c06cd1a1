/* The values of clfilter's properties at one instant, and the steps that they
 * turn on. */

#pragma once

#include "gstclmatrix.h"

G_BEGIN_DECLS

/* In the order in which they run. */
typedef enum {
  GST_CL_STEP_BALANCE = 1 << 0,
  GST_CL_STEP_BLUR = 1 << 1,
  GST_CL_STEP_SHARPEN = 1 << 2,
  GST_CL_STEP_CONVOLVE = 1 << 3,
  GST_CL_STEP_EDGES = 1 << 4,
} GstClSteps;

typedef enum {
  GST_CL_EDGES_NONE,
  GST_CL_EDGES_SOBEL,
  GST_CL_EDGES_SCHARR,
  GST_CL_EDGES_PREWITT,
} GstClEdges;

typedef struct {
  gdouble contrast, brightness, contrast_pivot, gamma, shadows, highlights;
  gdouble hue, saturation, vibrance;
  gdouble blur;
  gdouble sharpen, sharpen_sigma;
  gdouble convolution_divisor, convolution_bias;
  GstClMatrix *convolution; /* a reference, or NULL */
  GstClEdges edges;
} GstClSettings;

GstClSteps gst_cl_settings_get_steps (const GstClSettings *settings);

/* Whether balance is more than a gain, an offset and a rotation. */
gboolean gst_cl_settings_has_curves (const GstClSettings *settings);

/* Adds a reference to the matrix, which may be NULL. */
void gst_cl_settings_set_convolution (
    GstClSettings *settings, GstClMatrix *matrix);

/* Releases what target held. */
void gst_cl_settings_copy (GstClSettings *target, const GstClSettings *source);
void gst_cl_settings_clear (GstClSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClSettings, gst_cl_settings_clear)

G_END_DECLS
