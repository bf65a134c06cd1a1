/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the measure step gives the steps that follow it. */

#pragma once

#include "plan/gstclplan.h"
#include "steps/measure/results.h"

/* The floats of results.h, in the plans that have the step. */
extern const GstClBinding gst_cl_measured;

/* The GST_CL_MEASURES_ bits that are on. */
guint gst_cl_get_measures (const GstClSettings *settings);

/* For the set_up of a denoiser that uses earlier frames, for which
 * auto-denoise chooses a higher strength. */
void gst_cl_measure_note_temporal (GstClPlan *plan);
