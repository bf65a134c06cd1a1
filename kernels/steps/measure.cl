/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group turns the cells and patches into the frame's settings. Nothing
 * depends on the order in which work-items run. */

KERNEL
choose_settings (GstClPassParams params, global float *work, IMAGE (previous),
    IMAGE (next), global float *measured)
{
  global GstClMeasureWork *measures = (global void *) work;
  global const GstClMeasureState *before = (global void *) previous0;
  global GstClMeasureState *after = (global void *) next0;
  float results[GST_CL_N_MEASURED];

  if (params.measure.n_fields == 0)
    return;
  UNROLL (i, GST_CL_N_MEASURED)
    results[i] = before->measured[i];
#if MEASURES_LIGHT
  local meter_t meter;

  meter_light (&params, &meter, &measures->cells, before, after, results);
#endif
#if MEASURES_NOISE
  local histograms_t histograms;

  follow_noise (&params, &histograms, measures->patches, before, after,
      &results[GST_CL_MEASURED_NOISE]);
#endif
  UNROLL (i, GST_CL_N_MEASURED) {
    int bits = i == GST_CL_MEASURED_NOISE ? GST_CL_MEASURES_NOISE
                                          : GST_CL_MEASURES_LIGHT;

    if (get_local_id (0) == 0)
      measured[i] = after->measured[i] =
          params.measure.measures & bits ? results[i] : 0.0f;
  }
}
