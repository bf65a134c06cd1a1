/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What temperature and tint mean. This file is both C and OpenCL C. */

#ifndef GST_CL_WHITE_BALANCE_H
#define GST_CL_WHITE_BALANCE_H

#include "lib/image.h"

#ifdef __OPENCL_VERSION__
#define exp2f exp2
#endif

/* Gives the gains of linear red, green and blue. They keep grey's luminance. */
static inline void
gst_cl_get_white_gains (
    const GstClColour *colour, float temperature, float tint, float *gains)
{
  float red = exp2f (0.5f * temperature), blue = 1.0f / red;
  float green = exp2f (-0.5f * tint);
  float luminance =
      green + colour->kr * (red - green) + colour->kb * (blue - green);

  gains[0] = red / luminance;
  gains[1] = green / luminance;
  gains[2] = blue / luminance;
}

#endif
