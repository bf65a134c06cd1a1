/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures the frame, and chooses its settings, with the parts in measure/.
 * Nothing depends on the order in which work-items run. */

#include "steps/measure/buffers.h"
#include "steps/measure/common.cl"
#include "steps/measure/zones.cl"
#include "steps/measure/totals.cl"
#include "steps/measure/light.cl"
#include "steps/measure/follow.cl"
#include "steps/measure/patches.cl"
#include "steps/measure/noise.cl"

/* Reads the source, and writes each zone's light and each patch's noise to the
 * work buffer. Some work-groups take zones, and the others a patch each, so
 * that a GPU does both at once. They alternate, since a CPU's thread gets
 * neighbouring ones and zones take longer. */
INLINE void
sample_frame (params_t p, global float *work,
    global const GstClMeasureState *before, global GstClMeasureState *after,
    const image_t *source, global const float *linear, local zone_rows_t *rows,
    local patch_t *patch)
{
  global GstClMeasureWork *measures = (global void *) work;
  int group = get_group_id (0), n_groups = p->measure.zone_groups;
  int period = get_num_groups (0) / GREATER (n_groups, 1);
  int first_zone = group / period * GST_CL_GROUP_ZONES;
  int index = group - LESSER (group / period + 1, n_groups);
  bool is_for_zones = group % period == 0 && group / period < n_groups;
  bool has_zones = MEASURES_LIGHT && is_for_zones;
  bool has_patch = MEASURES_NOISE && !is_for_zones;

  if (p->measure.n_fields == 0)
    return;
  if (has_zones)
    sample_zones (p, source, linear, first_zone, rows->of);
  if (has_patch)
    load_patch (p, source, patch, index, before->patches[index]);
  GROUP_BARRIER ();
  if (has_zones) {
    FOR_EACH_IN_GROUP (i, GST_CL_GROUP_ZONES)
      join_rows (rows->of + i, first_zone + i, &measures->zones);
  }
  if (has_patch) {
    keep_patch (patch, after->patches[index]);
    find_shift (patch);
    measure_finest (patch);
  }
  GROUP_BARRIER ();
  if (has_patch)
    fill_bins (patch);
  GROUP_BARRIER ();
  if (has_patch && get_local_id (0) == 0)
    judge_patch (p, patch, &measures->patches[index]);
}

/* One work-group turns the zones and patches into the measured settings. */
INLINE void
choose_settings (params_t p, global float *work,
    global const GstClMeasureState *before, global GstClMeasureState *after,
    global float *measured, local meter_t *meter,
    local histograms_t *histograms)
{
  global GstClMeasureWork *measures = (global void *) work;
  float results[GST_CL_N_MEASURED];

  if (p->measure.n_fields == 0)
    return;
  UNROLL (i, GST_CL_N_MEASURED)
    results[i] = before->measured[i];
#if MEASURES_LIGHT
  meter_light (p, meter, &measures->zones, before, after, results);
#endif
#if MEASURES_NOISE
  follow_noise (p, histograms, measures->patches, before, after,
      &results[GST_CL_MEASURED_NOISE]);
#endif
  UNROLL (i, GST_CL_N_MEASURED) {
    int bits = i == GST_CL_MEASURED_NOISE ? GST_CL_MEASURES_NOISE
                                          : GST_CL_MEASURES_LIGHT;

    if (get_local_id (0) == 0)
      measured[i] = after->measured[i] =
          p->measure.measures & bits ? results[i] : 0.0f;
  }
}
