/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the measure step is asked for, and the floats that it gives. This file
 * is both C and OpenCL C. */

#ifndef GST_CL_MEASURE_RESULTS_H
#define GST_CL_MEASURE_RESULTS_H

#define GST_CL_MEASURES_NOISE 1
#define GST_CL_MEASURES_EXPOSURE 2
#define GST_CL_MEASURES_WHITE 4
#define GST_CL_MEASURES_LIGHT (GST_CL_MEASURES_EXPOSURE | GST_CL_MEASURES_WHITE)

#define GST_CL_MEASURED_NOISE 0
#define GST_CL_MEASURED_EXPOSURE 1
#define GST_CL_MEASURED_TEMPERATURE 2
#define GST_CL_MEASURED_TINT 3
#define GST_CL_N_MEASURED 4

#endif
