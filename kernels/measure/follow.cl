/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How exposure and white balance follow the frames. New light changes most
 * cells, and is followed in auto-time. Someone who walks through changes few,
 * and is waited out. A cut also changes the cells' pattern, and is followed at
 * once. */

/* A cell has changed when a channel has by the first factor, or one channel
 * against another by the second. A camera's own exposure wavers by less. */
#define LIGHT_CHANGE 1.4f
#define COLOUR_CHANGE 1.25f
/* Changes count from this light up, below which they are mostly noise. */
#define CHANGE_FLOOR 0.006f

/* After a cut, the contrasts between cells are less alike than this. Those
 * with less variance than PLAIN_VARIANCE have no pattern to compare. */
#define CUT_LIKENESS 0.4f
#define PLAIN_VARIANCE 0.01f

/* When only a part of the frame has changed, and asks for targets that differ
 * by more than TARGET_TOLERANCE, they first stay for PATIENCE auto-times. Then
 * they drift with that time constant. */
#define TARGET_TOLERANCE 0.1f
#define PATIENCE 10.0f

INLINE void
add_changes (local meter_t *meter, global const GstClCells *cells,
    global const GstClMeasureState *previous, float *sums)
{
  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS) {
    float colour[3], then[3], factors[3];

    get_colour (cells, cell, colour);
    UNROLL (c, 3) {
      then[c] = previous->metered[c][cell];
      factors[c] = (colour[c] + CHANGE_FLOOR) / (then[c] + CHANGE_FLOOR);
    }

    float most = greatest_of (factors), least = least_of (factors);

    meter->levels[cell] = binary_log (colour[1] + CHANGE_FLOOR);
    sums[N_LIT] += greatest_of (colour) + greatest_of (then) > 0.0f;
    sums[N_CHANGED] += most > LIGHT_CHANGE || least < 1.0f / LIGHT_CHANGE ||
        most > COLOUR_CHANGE * least;
  }
  GROUP_BARRIER ();
}

/* A cell's contrast with the next one in its row is in stops, so a lamp leaves
 * it as it is. Edges of black bars are in every scene, and so are left out. */
INLINE void
add_contrasts (local const meter_t *meter,
    global const GstClMeasureState *previous, global GstClMeasureState *next,
    float *sums)
{
  const float black = binary_log (CHANGE_FLOOR + 0.5f * BLACK);

  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS) {
    float own = meter->levels[cell];
    float beside = meter->levels[cell + ((cell + 1) % GST_CL_CELLS_ACROSS > 0)];
    float now = own > black && beside > black ? own - beside : 0.0f;
    float before = previous->contrasts[cell];

    next->contrasts[cell] = now;
    sums[CONTRAST_SQUARES] += 0.5f * (now * now + before * before);
    sums[CONTRAST_PRODUCTS] += now * before;
  }
}

INLINE bool
has_new_pattern (const float *sums)
{
  float plain = PLAIN_VARIANCE * sums[N_LIT];

  return sums[CONTRAST_PRODUCTS] + plain <
      CUT_LIKENESS * (sums[CONTRAST_SQUARES] + plain);
}

/* For a frame in which the light is the same, though something may have moved.
 */
INLINE void
hold_targets (params_t p, global const GstClMeasureState *previous,
    float *targets, float *waited)
{
  bool differs = false;

  UNROLL (i, GST_CL_N_TARGETS)
    differs |= absolute (targets[i] - previous->targets[i]) > TARGET_TOLERANCE;
  *waited = differs ? previous->waited + p->measure.elapsed : 0.0f;

  float rate = differs && *waited < PATIENCE
      ? 0.0f
      : find_rate (p->measure.elapsed / PATIENCE);

  UNROLL (i, GST_CL_N_TARGETS)
    targets[i] = follow (previous->targets[i], targets[i], rate);
}

/* Moves the results toward the targets, by a share of the way. */
INLINE void
follow_targets (params_t p, const float *sums, const float *targets, float rate,
    float *results)
{
  float gamma = p->measure.gamma, most = p->measure.most_stops;
  float lift = p->measure.is_hdr ? 0.0f : targets[GST_CL_TARGET_LIFT];
  float stops = limit (gamma * choose_gain (p, sums, targets), -most, most);

  stops = p->measure.is_hdr ? stops : GREATER (stops, lift);
  results[GST_CL_MEASURED_EXPOSURE] =
      LESSER (follow (results[GST_CL_MEASURED_EXPOSURE], stops, rate),
          GREATER (most, lift));
  results[GST_CL_MEASURED_TEMPERATURE] = follow (
      results[GST_CL_MEASURED_TEMPERATURE],
      limit (gamma * targets[GST_CL_TARGET_TEMPERATURE], -1.0f, 1.0f), rate);
  results[GST_CL_MEASURED_TINT] = follow (results[GST_CL_MEASURED_TINT],
      limit (gamma * targets[GST_CL_TARGET_TINT], -1.0f, 1.0f), rate);
}

/* All of a work-group calls this, with the results of the frame before. */
INLINE void
meter_light (params_t p, local meter_t *meter, global GstClCells *cells,
    global const GstClMeasureState *previous, global GstClMeasureState *next,
    float *results)
{
  float sums[N_SUMS] = { 0 }, targets[GST_CL_N_TARGETS], waited = 0.0f;

  clear_meter (meter);
  GROUP_BARRIER ();
  find_bars (meter, cells);
  clear_bars (meter, cells);
  add_frame (meter, cells, sums);
  add_boxes (p, cells, sums);
  add_changes (meter, cells, previous, sums);
  add_contrasts (meter, previous, next, sums);
  add_up (meter, sums, N_SUMS);
  rank_highlights (meter, cells);
  find_targets (p, meter, cells, sums, targets);

  bool is_first = previous->is_black ||
      (p->measure.known ^ p->measure.measures) & GST_CL_MEASURES_LIGHT;
  bool has_new_light = is_first || 2.0f * sums[N_CHANGED] > sums[N_LIT];
  /* A fast pan has a new pattern in frame after frame, and a cut in one. */
  bool is_cut =
      has_new_light && has_new_pattern (sums) && !previous->has_new_pattern;

  if (!has_new_light)
    hold_targets (p, previous, targets, &waited);
  follow_targets (p, sums, targets,
      is_first || is_cut ? 1.0f : find_rate (p->measure.elapsed), results);

  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS) {
    float colour[3];

    get_colour (cells, cell, colour);
    UNROLL (c, 3)
      next->metered[c][cell] =
          has_new_light ? colour[c] : previous->metered[c][cell];
  }
  if (get_local_id (0) == 0) {
    UNROLL (i, GST_CL_N_TARGETS)
      next->targets[i] = targets[i];
    next->waited = waited;
    next->has_new_pattern = !is_first && has_new_pattern (sums);
    next->is_black = as_float (meter->brightest_cell) <= BLACK;
  }
}
