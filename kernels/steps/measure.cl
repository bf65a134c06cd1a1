/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures the frame, and chooses its settings, with the parts in measure/.
 * Nothing depends on the order in which work-items run. */

/* The first work-groups take cells, and the others a patch each, so that a GPU
 * does both at once. */
KERNEL
sample_frame (IMAGE (source), GstClPassParams params,
    global const float *linear, global float *work, IMAGE (previous),
    IMAGE (next))
{
  const GstClPassParams p = params;
  global GstClMeasureWork *measures = (global void *) work;
  global const GstClMeasureState *before = (global void *) previous0;
  global GstClMeasureState *after = (global void *) next0;
  int first_cell = get_group_id (0) * GST_CL_GROUP_CELLS;
  int index = get_group_id (0) - p.measure.cell_groups;
  bool has_cells = MEASURES_LIGHT && index < 0;
  bool has_patch = MEASURES_NOISE && index >= 0;
  local row_t rows[GROUP_ROWS];
  local patch_t patch;
  picture_t source;

  if (p.measure.n_fields == 0)
    return;
  INIT_SOURCE (&source);
  if (has_cells)
    sample_cells (&p, &source, linear, first_cell, rows);
  if (has_patch)
    load_patch (&p, &source, &patch, index, before->patches[index]);
  GROUP_BARRIER ();
  if (has_cells) {
    FOR_EACH_IN_GROUP (i, GST_CL_GROUP_CELLS)
      join_rows (rows + i, first_cell + i, &measures->cells);
  }
  if (has_patch) {
    keep_patch (&patch, after->patches[index]);
    find_shift (&patch);
    measure_finest (&patch);
  }
  GROUP_BARRIER ();
  if (has_patch)
    fill_bins (&patch);
  GROUP_BARRIER ();
  if (has_patch && get_local_id (0) == 0)
    judge_patch (&p, &patch, &measures->patches[index]);
}

/* For one work-group. */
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
