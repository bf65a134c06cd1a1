#include "gstclsettings.h"

gboolean
gst_cl_settings_has_curves (const GstClSettings *settings)
{
  return settings->gamma != 1 || settings->shadows != 0 ||
      settings->highlights != 0 || settings->vibrance != 0;
}

GstClSteps
gst_cl_settings_get_steps (const GstClSettings *settings)
{
  GstClSteps steps = 0;

  if (settings->denoise > 0)
    steps |= GST_CL_STEP_DENOISE;
  if (settings->exposure != 0 || settings->temperature != 0 ||
      settings->tint != 0)
    steps |= GST_CL_STEP_LIGHT;
  if (settings->contrast != 1 || settings->brightness != 0 ||
      settings->hue != 0 || settings->saturation != 1 ||
      gst_cl_settings_has_curves (settings))
    steps |= GST_CL_STEP_BALANCE;
  if (settings->lut && settings->lut_strength > 0)
    steps |= GST_CL_STEP_LOOK;
  if (settings->blur > 0)
    steps |= GST_CL_STEP_BLUR;
  if (settings->sharpen > 0)
    steps |= GST_CL_STEP_SHARPEN;
  if (settings->convolution)
    steps |= GST_CL_STEP_CONVOLVE;
  if (settings->edges != GST_CL_EDGES_NONE)
    steps |= GST_CL_STEP_EDGES;
  if (steps &&
      (settings->roi_type || settings->roi_x > 0 || settings->roi_y > 0 ||
          settings->roi_width >= 0 || settings->roi_height >= 0))
    steps |= GST_CL_STEP_REGIONS;
  return steps;
}

void
gst_cl_settings_set_lut (GstClSettings *settings, GstClCube *lut)
{
  if (lut)
    gst_cl_cube_ref (lut);
  g_clear_pointer (&settings->lut, gst_cl_cube_unref);
  settings->lut = lut;
}

void
gst_cl_settings_set_convolution (GstClSettings *settings, GstClMatrix *matrix)
{
  if (matrix)
    gst_cl_matrix_ref (matrix);
  g_clear_pointer (&settings->convolution, gst_cl_matrix_unref);
  settings->convolution = matrix;
}

void
gst_cl_settings_copy (GstClSettings *target, const GstClSettings *source)
{
  gst_cl_settings_set_convolution (target, source->convolution);
  gst_cl_settings_set_lut (target, source->lut);
  *target = *source;
}

void
gst_cl_settings_clear (GstClSettings *settings)
{
  g_clear_pointer (&settings->lut, gst_cl_cube_unref);
  g_clear_pointer (&settings->convolution, gst_cl_matrix_unref);
}
