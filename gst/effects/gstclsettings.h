/* The values of clfilter's properties at one instant, and the steps that they
 * turn on. */

#pragma once

#include "gstclcube.h"
#include "gstclmatrix.h"

G_BEGIN_DECLS

/* In the order in which they run. */
typedef enum {
  GST_CL_STEP_DENOISE = 1 << 0,
  GST_CL_STEP_LIGHT = 1 << 1,
  GST_CL_STEP_BALANCE = 1 << 2,
  GST_CL_STEP_LOOK = 1 << 3,
  GST_CL_STEP_BLUR = 1 << 4,
  GST_CL_STEP_SHARPEN = 1 << 5,
  GST_CL_STEP_CONVOLVE = 1 << 6,
  GST_CL_STEP_EDGES = 1 << 7,
  GST_CL_STEP_REGIONS = 1 << 8, /* never on alone */
} GstClSteps;

typedef enum {
  GST_CL_DENOISE_BILATERAL,
  GST_CL_DENOISE_DCT,
  GST_CL_DENOISE_MEDIAN,
} GstClDenoiseMethod;

typedef enum {
  GST_CL_EDGES_NONE,
  GST_CL_EDGES_SOBEL,
  GST_CL_EDGES_SCHARR,
  GST_CL_EDGES_PREWITT,
} GstClEdges;

typedef struct {
  gdouble denoise;
  gint denoise_method; /* GstClDenoiseMethod */
  gdouble exposure, temperature, tint;
  gdouble contrast, brightness, contrast_pivot, gamma, shadows, highlights;
  gdouble hue, saturation, vibrance;
  GstClCube *lut; /* a reference, or NULL */
  gdouble lut_strength;
  gdouble blur;
  gdouble sharpen, sharpen_sigma;
  GstClMatrix *convolution; /* a reference, or NULL */
  gdouble convolution_divisor, convolution_bias;
  gint edges; /* GstClEdges */
  gint roi_x, roi_y, roi_width, roi_height;
  GQuark roi_type;
} GstClSettings;

GstClSteps gst_cl_settings_get_steps (const GstClSettings *settings);

/* Whether balance is more than a gain, an offset and a rotation. */
gboolean gst_cl_settings_has_curves (const GstClSettings *settings);

/* Both add a reference to what they are given, which may be NULL. */
void gst_cl_settings_set_lut (GstClSettings *settings, GstClCube *lut);
void gst_cl_settings_set_convolution (
    GstClSettings *settings, GstClMatrix *matrix);

/* Releases what target held. */
void gst_cl_settings_copy (GstClSettings *target, const GstClSettings *source);
void gst_cl_settings_clear (GstClSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClSettings, gst_cl_settings_clear)

G_END_DECLS
