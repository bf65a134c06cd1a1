/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How exposure and white balance follow the frames. New light changes most
 * zones, and is followed in auto-time. Someone who walks through changes few,
 * and is waited out. A cut also changes the zones' pattern, and is followed at
 * once. Times are counted in auto-times: multiples of that property. */

/* A zone has changed when a channel's light has changed by LIGHT_CHANGE times,
 * or two channels' ratio by COLOUR_CHANGE. A camera's own exposure wavers less.
 */
#define LIGHT_CHANGE 1.4f
#define COLOUR_CHANGE 1.25f
/* Changes count from this light up, below which they are mostly noise. */
#define CHANGE_FLOOR 0.006f

/* After a cut, the contrasts between zones are less alike than this. Contrasts
 * with less variance than PLAIN_VARIANCE have no pattern to compare. */
#define CUT_LIKENESS 0.4f
#define PLAIN_VARIANCE 0.01f

/* When only a part of the frame has changed, and asks for targets that differ
 * by more than TARGET_TOLERANCE, they first stay for PATIENCE auto-times. Then
 * they drift with that time constant. */
#define TARGET_TOLERANCE 0.1f
#define PATIENCE 10.0f

/* New light may go on changing, as in a fade, so for this many auto-times after
 * it every frame sets the targets. */
#define SETTLING 4.0f

/* After black, a frame whose brightest zone is under this begins a fade. */
#define FADE_START 0.04f

INLINE void
add_changes (local meter_t *meter, global const GstClZones *zones,
    global const GstClMeasureState *previous, float *sums)
{
  FOR_EACH_IN_GROUP (zone, GST_CL_FRAME_ZONES) {
    float colour[3], then[3], factors[3];

    get_colour (zones, zone, colour);
    UNROLL (c, 3) {
      then[c] = previous->metered[c][zone];
      factors[c] = (colour[c] + CHANGE_FLOOR) / (then[c] + CHANGE_FLOOR);
    }

    float most = greatest_of (factors), least = least_of (factors);

    meter->levels[zone] = binary_log (colour[1] + CHANGE_FLOOR);
    sums[N_LIT] += greatest_of (colour) + greatest_of (then) > 0.0f;
    sums[N_BRIGHTER] += most > LIGHT_CHANGE;
    sums[N_CHANGED] += most > LIGHT_CHANGE || least < 1.0f / LIGHT_CHANGE ||
        most > COLOUR_CHANGE * least;
  }
  GROUP_BARRIER ();
}

/* A zone's contrast with the next one in its row is in stops, so a lamp leaves
 * it as it is. Edges of black bars are in every scene, and so are left out. */
INLINE void
add_contrasts (local const meter_t *meter,
    global const GstClMeasureState *previous, global GstClMeasureState *next,
    float *sums)
{
  const float black = binary_log (CHANGE_FLOOR + 0.5f * BLACK);

  FOR_EACH_IN_GROUP (zone, GST_CL_FRAME_ZONES) {
    float own = meter->levels[zone];
    float beside = meter->levels[zone + ((zone + 1) % GST_CL_ZONES_ACROSS > 0)];
    float now = own > black && beside > black ? own - beside : 0.0f;
    float before = previous->contrasts[zone];

    next->contrasts[zone] = now;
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

/* What a frame is, compared with those before it. */
typedef struct {
  bool is_black, has_new_light, has_new_pattern;
  bool is_abrupt;       /* its settings apply at once */
  bool has_stale_boxes; /* they are held from before a cut */
  /* What is left of SETTLING, if above 0: after new light, and in a fade from
   * black. */
  float settling, fading;
} change_t;

INLINE void
judge_change (params_t p, local const meter_t *meter, const float *sums,
    global const GstClMeasureState *previous, change_t *change)
{
  float elapsed = p->measure.elapsed;
  float brightest = as_float (meter->brightest_zone);
  bool is_first =
      (p->measure.known ^ p->measure.measures) & GST_CL_MEASURES_LIGHT;
  bool has_changed = 2.0f * sums[N_CHANGED] > sums[N_LIT];
  bool is_fading = previous->is_black
      ? brightest < FADE_START
      : previous->fading > 0.0f && 2.0f * sums[N_BRIGHTER] > sums[N_LIT];

  change->is_black = brightest <= BLACK_FRAME;
  change->has_new_pattern = !is_first && has_changed && has_new_pattern (sums);
  /* A fast pan has a new pattern in frame after frame, and a cut in one. */
  change->is_abrupt = is_first || change->is_black || previous->is_black ||
      (change->has_new_pattern && !previous->has_new_pattern);
  change->has_new_light = change->is_abrupt || has_changed;
  change->has_stale_boxes = !p->measure.has_own_boxes &&
      (change->is_abrupt || previous->has_stale_boxes);
  change->settling = has_changed ? SETTLING : previous->settling - elapsed;
  change->fading = (is_fading ? SETTLING : previous->fading) - elapsed;
  if (change->is_abrupt)
    change->settling = 0.0f;
  if (is_first || (previous->is_black && !is_fading))
    change->fading = 0.0f;
}

/* Moves the results toward the targets. A gain that lagged behind the light
 * would burn the picture out, so a fade-in gets none, and in a fast pan it
 * falls at once. */
INLINE void
follow_targets (params_t p, const float *sums, const float *targets,
    const change_t *change, float *results)
{
  float rate = change->is_abrupt ? 1.0f : find_rate (p->measure.elapsed);
  float gamma = p->measure.gamma;
  float most = change->fading > 0.0f ? 0.0f : p->measure.most_stops;
  float gain = choose_gain (p, sums, targets, !change->has_stale_boxes);
  float stops = limit (gamma * gain, -most, most);

  if (!p->measure.is_hdr)
    stops = GREATER (stops, targets[GST_CL_TARGET_LIFT]);
  results[GST_CL_MEASURED_EXPOSURE] =
      LESSER (follow (results[GST_CL_MEASURED_EXPOSURE], stops, rate),
          change->has_new_pattern ? stops : GREATER (most, stops));
  results[GST_CL_MEASURED_TEMPERATURE] = follow (
      results[GST_CL_MEASURED_TEMPERATURE],
      limit (gamma * targets[GST_CL_TARGET_TEMPERATURE], -1.0f, 1.0f), rate);
  results[GST_CL_MEASURED_TINT] = follow (results[GST_CL_MEASURED_TINT],
      limit (gamma * targets[GST_CL_TARGET_TINT], -1.0f, 1.0f), rate);
}

/* All of a work-group calls this, with the results of the frame before. */
INLINE void
meter_light (params_t p, local meter_t *meter, global GstClZones *zones,
    global const GstClMeasureState *previous, global GstClMeasureState *next,
    float *results)
{
  float sums[N_SUMS] = { 0 }, targets[GST_CL_N_TARGETS], waited = 0.0f;
  change_t change;

  clear_meter (meter);
  GROUP_BARRIER ();
  find_bars (meter, zones);
  clear_bars_and_captions (meter, zones);
  add_frame (meter, zones, sums);
  add_boxes (p, zones, sums);
  add_changes (meter, zones, previous, sums);
  add_contrasts (meter, previous, next, sums);
  add_up (meter, sums, N_SUMS);
  rank_highlights (meter, zones);
  find_targets (p, meter, zones, sums, targets);
  judge_change (p, meter, sums, previous, &change);
  if (!change.has_new_light && change.settling <= 0.0f)
    hold_targets (p, previous, targets, &waited);
  follow_targets (p, sums, targets, &change, results);

  FOR_EACH_IN_GROUP (zone, GST_CL_FRAME_ZONES) {
    UNROLL (c, 3)
      next->metered[c][zone] = change.has_new_light
          ? zones->means[c][zone]
          : previous->metered[c][zone];
  }
  if (get_local_id (0) > 0)
    return;
  UNROLL (i, GST_CL_N_TARGETS)
    next->targets[i] = targets[i];
  next->waited = waited;
  next->settling = change.settling;
  next->is_black = change.is_black;
  next->fading = change.fading;
  next->has_new_pattern = change.has_new_pattern;
  next->has_stale_boxes = change.has_stale_boxes;
}
