/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group finds the exposure and white balance from the cells, and
 * follows them. Light is linear, and white is 1.
 *
 * A good picture is either bright on average or has highlights, so a dark one
 * has neither. A cast colours highlights and edges alike, and undoing it turns
 * more of the picture grey, which undoing a scene's own colour does not. */

/* A channel's highlight is its peak in the cell of this rank. So one small lamp
 * is no highlight, and the many lights of a night scene are. */
#define HIGHLIGHT_RANK 6
#define WHITE 0.95f

/* What a dark frame's mean is brought to, and that of the boxes, in sRGB. */
#define FRAME_MEAN 0.3f
#define BOX_MEAN 0.2f
/* In most pictures, the brightest channel's mean is so far above luminance. */
#define CHANNEL_EXCESS 1.3f

/* Each pair is where a correction sets in, and where it is whole: by the stops
 * that are missing, by the size of a cast, by the share of the picture that
 * turns grey, and by the light of the brightest cell and the brightest sample.
 */
#define DARK_STOPS 0.7f, 1.2f
#define CAST_SIZE 0.25f, 0.5f
#define GREYED_SHARE 0.05f, 0.35f
#define NOT_BLACK BLACK, 3.0f * BLACK
#define NEAR_WHITE 0.7f, WHITE

/* In temperature and tint, how far a colour can be from grey and count as it.
 */
#define GREY_RADIUS 0.5f
/* A guess of the cast is cautious, so the real one may be this much larger. */
#define GUESS_SHORTFALL 1.5f
/* A camera that is wrong in exposure needs this much less proof of a cast. */
#define DARK_TRUST 4.0f

/* How far a bar's light may be from that of the frame's corner, as a share. */
#define BAR_TOLERANCE 0.05f

/* A cell has changed when a channel has, by this factor. Changes count from
 * this floor up, below which they are mostly noise. */
#define CHANGE_FACTOR 1.15f
#define CHANGE_FLOOR 0.01f

/* A cut leaves the cells' levels less alike than this. Levels with less
 * variance than PLAIN_VARIANCE have no pattern to compare. */
#define CUT_LIKENESS 0.5f
#define PLAIN_VARIANCE 0.025f

/* When only a part of the frame has changed, and asks for targets that differ
 * by more than TARGET_TOLERANCE, they first stay for PATIENCE auto-times. Then
 * they drift with that time constant. */
#define TARGET_TOLERANCE 0.1f
#define PATIENCE 10.0f

/* What is added up over the cells. The first three have R, G and B. */
enum {
  LIGHT = 0,
  EDGES = 3,
  BOX_LIGHT = 6,
  N_SAMPLES = 9,
  BOX_WEIGHT,
  N_WHITE,
  N_LIT,
  N_CHANGED,
  LEVEL,
  OLD_LEVEL,
  LEVEL_SQUARES,
  LEVEL_PRODUCTS,
  N_SUMS,
};
enum { GREYED, GREYED_FURTHER, GREY_WEIGHT, N_GREY_SUMS };

typedef struct {
  /* The bars, in cells from the left, top, right and bottom. */
  int bars[4];
  /* The bits of floats, which are in the same order as these ints. A highlight
   * has its cell's number in its lowest bits, so that no two are equal. */
  int highlights[HIGHLIGHT_RANK][3], peak, brightest_cell;
  float shares[GROUP_SIZE][N_SUMS | 1], totals[N_SUMS];
} meter_t;

#define CELL_BITS 0x3ff

/* Gives each work-item the sum of all the items' sums, in a fixed order. */
INLINE void
add_up (local meter_t *meter, float *sums, int count)
{
  UNROLL (i, count)
    meter->shares[get_local_id (0)][i] = sums[i];
  GROUP_BARRIER ();
  FOR_EACH_IN_GROUP (i, count)
  {
    float total = 0.0f;

    for (int item = 0; item < GROUP_SIZE; item++)
      total += meter->shares[item][i];
    meter->totals[i] = total;
  }
  GROUP_BARRIER ();
  UNROLL (i, count)
    sums[i] = meter->totals[i];
}

/* Each work-item goes on to read only the cells that it has joined. */
INLINE void
join_rows (global GstClMeasureWork *work, int n_cells)
{
  FOR_EACH_IN_GROUP (cell, n_cells)
  {
    float count = 0.0f, sums[3] = { 0 }, peaks[3] = { 0 }, edges[3] = { 0 };

    UNROLL (i, GST_CL_CELL_SAMPLES) {
      count += work->rows[i].counts[cell];
      UNROLL (c, 3) {
        sums[c] += work->rows[i].sums[c][cell];
        peaks[c] = GREATER (peaks[c], work->rows[i].peaks[c][cell]);
        edges[c] += work->rows[i].edges[c][cell];
      }
    }
    work->cells.counts[cell] = count;
    UNROLL (c, 3) {
      work->cells.sums[c][cell] = sums[c];
      work->cells.peaks[c][cell] = peaks[c];
      work->cells.edges[c][cell] = edges[c];
    }
  }
}

INLINE void
get_colour (global const GstClCells *cells, int cell, float *colour)
{
  float scale = 1.0f / GREATER (cells->counts[cell], 1.0f);

  UNROLL (c, 3)
    colour[c] = cells->sums[c][cell] * scale;
}

INLINE bool
is_white (global const GstClCells *cells, int cell)
{
  return cells->peaks[0][cell] > WHITE && cells->peaks[1][cell] > WHITE &&
      cells->peaks[2][cell] > WHITE;
}

/* Finds how far in from each side all cells are plain, and of the corner's
 * colour. Black bars need no finding, since no black sample counts. */
INLINE void
find_bars (local meter_t *meter, global const GstClMeasureWork *work)
{
  int bars[4] = { INT_MAX, INT_MAX, INT_MAX, INT_MAX };
  float corner[3], colour[3];

  get_colour (&work->rows[0], 0, corner);
  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS)
  {
    int x = cell % GST_CL_CELLS_ACROSS, y = cell / GST_CL_CELLS_ACROSS;
    const int distances[4] = { x, y, GST_CL_CELLS_ACROSS - 1 - x,
      GST_CL_CELLS_DOWN - 1 - y };
    float difference = 0.0f;

    get_colour (&work->cells, cell, colour);
    UNROLL (c, 3) {
      difference = GREATER (difference, corner[c] - colour[c]);
      difference = GREATER (difference, work->cells.peaks[c][cell] - corner[c]);
    }
    if (difference >= BAR_TOLERANCE * greatest_of (corner)) {
      UNROLL (side, 4)
        bars[side] = LESSER (bars[side], distances[side]);
    }
  }
  UNROLL (side, 4)
    atomic_min (&meter->bars[side], bars[side]);
  GROUP_BARRIER ();
}

/* Bars are on two opposite sides; a colour on all four is a background. The
 * cell next to a bar has some of the bar in it. */
INLINE bool
is_in_bar (local const meter_t *meter, int cell)
{
  int x = cell % GST_CL_CELLS_ACROSS, y = cell / GST_CL_CELLS_ACROSS;
  bool is_pillarbox = meter->bars[0] > 0 && meter->bars[2] > 0;
  bool is_letterbox = meter->bars[1] > 0 && meter->bars[3] > 0;

  if (is_pillarbox == is_letterbox)
    return false;
  return is_pillarbox
      ? x <= meter->bars[0] || GST_CL_CELLS_ACROSS - 1 - x <= meter->bars[2]
      : y <= meter->bars[1] || GST_CL_CELLS_DOWN - 1 - y <= meter->bars[3];
}

INLINE void
clear_bars (local const meter_t *meter, global GstClCells *cells)
{
  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS)
  {
    if (!is_in_bar (meter, cell))
      continue;
    cells->counts[cell] = 0.0f;
    UNROLL (c, 3)
      cells->sums[c][cell] = cells->peaks[c][cell] = cells->edges[c][cell] =
          0.0f;
  }
}

/* A box weighs by its area. */
INLINE void
add_light (params_t p, local meter_t *meter, global const GstClCells *cells,
    float *sums)
{
  float peak = 0.0f, brightest = 0.0f;

  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS)
  {
    UNROLL (c, 3) {
      sums[LIGHT + c] += cells->sums[c][cell];
      sums[EDGES + c] += cells->edges[c][cell];
      peak = GREATER (peak, cells->peaks[c][cell]);
      brightest = GREATER (brightest, cells->sums[c][cell]);
    }
    sums[N_SAMPLES] += cells->counts[cell];
    sums[N_WHITE] += is_white (cells, cell);
  }
  atomic_max (&meter->peak, as_int (peak));
  atomic_max (&meter->brightest_cell,
      as_int (brightest / (GST_CL_CELL_SAMPLES * GST_CL_CELL_SAMPLES)));
  UNROLL (i, GST_CL_METERED_BOXES) {
    int cell = GST_CL_FRAME_CELLS + i;
    float area = (float) p->measure.boxes[i].width * p->measure.boxes[i].height;

    if (i >= p->measure.n_boxes || cell % GROUP_SIZE != get_local_id (0))
      continue;
    UNROLL (c, 3)
      sums[BOX_LIGHT + c] += area * cells->sums[c][cell];
    sums[BOX_WEIGHT] += area * cells->counts[cell];
  }
}

/* A level is a logarithm, so more light leaves the levels' pattern as it is. */
INLINE void
add_changes (global const GstClCells *cells,
    global const GstClMeasureState *previous, global GstClMeasureState *next,
    float *sums)
{
  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS)
  {
    float colour[3], old_level = previous->levels[cell];
    bool is_lit = false, has_changed = false;

    get_colour (cells, cell, colour);
    UNROLL (c, 3) {
      float now = colour[c] + CHANGE_FLOOR;
      float then = previous->metered[c][cell] + CHANGE_FLOOR;

      is_lit |= now + then > 2.0f * CHANGE_FLOOR;
      has_changed |= now > CHANGE_FACTOR * then || then > CHANGE_FACTOR * now;
    }

    float level = binary_log (colour[1] + CHANGE_FLOOR);
    float weight = is_lit ? 1.0f : 0.0f;

    next->levels[cell] = level;
    sums[N_LIT] += weight;
    sums[N_CHANGED] += has_changed;
    sums[LEVEL] += weight * level;
    sums[OLD_LEVEL] += weight * old_level;
    sums[LEVEL_SQUARES] += weight * (level * level + old_level * old_level);
    sums[LEVEL_PRODUCTS] += weight * level * old_level;
  }
}

INLINE bool
is_cut (const float *sums)
{
  float scale = 1.0f / GREATER (sums[N_LIT], 1.0f);
  float now = sums[LEVEL] * scale, before = sums[OLD_LEVEL] * scale;
  float covariance = sums[LEVEL_PRODUCTS] * scale - now * before;
  float variance =
      0.5f * (sums[LEVEL_SQUARES] * scale - now * now - before * before);

  return covariance + PLAIN_VARIANCE <
      CUT_LIKENESS * (variance + PLAIN_VARIANCE);
}

/* White may be clipped, and so tells nothing of the light's colour. */
INLINE void
rank_highlights (local meter_t *meter, global const GstClCells *cells)
{
  LOOP (rank, HIGHLIGHT_RANK) {
    int best[3] = { 0 };

    FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS)
    {
      bool counts = !is_white (cells, cell);

      UNROLL (c, 3) {
        int bits = (as_int (cells->peaks[c][cell]) & ~CELL_BITS) | cell;

        if (counts && (rank == 0 || bits < meter->highlights[rank - 1][c]))
          best[c] = GREATER (best[c], bits);
      }
    }
    UNROLL (c, 3)
      atomic_max (&meter->highlights[rank][c], best[c]);
    GROUP_BARRIER ();
  }
}

/* After n_white cells of white. */
INLINE void
get_highlight (local const meter_t *meter, int n_white, float *highlight)
{
  int rank = HIGHLIGHT_RANK - 1 - n_white;

  UNROLL (c, 3)
    highlight[c] =
        rank < 0 ? 1.0f : as_float (meter->highlights[rank][c] & ~CELL_BITS);
}

/* The temperature and tint that make a colour grey. */
INLINE float2
find_balance (const float *colour)
{
  float red = binary_log (colour[0] + 1e-4f);
  float green = binary_log (colour[1] + 1e-4f);
  float blue = binary_log (colour[2] + 1e-4f);

  return (float2) (blue - red, 2.0f * green - red - blue);
}

/* As in steps/light.cl. */
INLINE void
get_gains (params_t p, float2 balance, float *gains)
{
  float red = binary_exp (0.5f * balance.x);
  float green = binary_exp (-0.5f * balance.y);
  float scale = 1.0f / luma_of (p, red, green, 1.0f / red);

  gains[0] = scale * red;
  gains[1] = scale * green;
  gains[2] = scale / red;
}

/* Returns the stops that bring the mean's luminance to wanted, with no clipped
 * highlight. darkness, from 0 to 1, is how much of that is called for: none
 * if even one channel is bright, as that of a red wall is. */
INLINE float
find_stops (params_t p, const float *mean, const float *highlight,
    float2 balance, float wanted, float *darkness)
{
  float gains[3], balanced[3], brightest = 1e-6f;

  get_gains (p, balance, gains);
  UNROLL (c, 3) {
    balanced[c] = gains[c] * mean[c] + 1e-6f;
    brightest = GREATER (brightest, gains[c] * highlight[c]);
  }

  float by_mean = luma_of (p, balanced[0], balanced[1], balanced[2]) / wanted;
  float by_channel = greatest_of (balanced) / (CHANNEL_EXCESS * wanted);

  *darkness =
      ramp (-binary_log (GREATER (brightest, GREATER (by_mean, by_channel))),
          DARK_STOPS);
  return -binary_log (GREATER (brightest, by_mean / p->measure.grey_scale));
}

/* Only HDR is darkened, and only when its mean is well above white. */
INLINE float
find_gain (params_t p, const float *mean, const float *highlight,
    float2 balance, float wanted)
{
  float darkness;
  float stops = find_stops (p, mean, highlight, balance, wanted, &darkness);
  float excess = binary_log (luma_of (p, mean[0], mean[1], mean[2]) + 1e-6f);

  return darkness * stops - ramp (excess, DARK_STOPS) * excess;
}

/* The one that is nearer to 0, if both have the same sign. */
INLINE float
agree (float a, float b)
{
  return limit (limit (0.0f, LESSER (a, b), GREATER (a, b)), -1.0f, 1.0f);
}

/* A plain frame has no edges, so its highlight decides. */
INLINE float2
guess_balance (local const meter_t *meter, const float *sums)
{
  float highlight[3], edges[3];

  get_highlight (meter, 0, highlight);
  UNROLL (c, 3)
    edges[c] = square_root (sums[EDGES + c]) + highlight[c];

  float2 by_highlight = find_balance (highlight);
  float2 by_edges = find_balance (edges);

  return (float2) (agree (by_highlight.x, by_edges.x),
      agree (by_highlight.y, by_edges.y));
}

INLINE float
weigh_grey (float2 balance)
{
  return GREATER (1.0f -
          (balance.x * balance.x + balance.y * balance.y) /
              (GREY_RADIUS * GREY_RADIUS),
      0.0f);
}

/* How much more of the picture is grey with a balance than without it. Pale
 * and bright cells weigh most. */
INLINE float
find_greyed_share (
    local meter_t *meter, global const GstClCells *cells, float2 balance)
{
  const float2 further = { limit (GUESS_SHORTFALL * balance.x, -1.0f, 1.0f),
    limit (GUESS_SHORTFALL * balance.y, -1.0f, 1.0f) };
  float sums[N_GREY_SUMS] = { 0 };

  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS)
  {
    float colour[3];

    get_colour (cells, cell, colour);

    float2 own = find_balance (colour);
    float weight = cells->counts[cell] * least_of (colour);

    sums[GREYED] += weight * (weigh_grey (own - balance) - weigh_grey (own));
    sums[GREYED_FURTHER] +=
        weight * (weigh_grey (own - further) - weigh_grey (own));
    sums[GREY_WEIGHT] += weight;
  }
  add_up (meter, sums, N_GREY_SUMS);
  return GREATER (sums[GREYED], sums[GREYED_FURTHER]) /
      GREATER (sums[GREY_WEIGHT], 1e-6f);
}

/* The targets that this frame asks for, taken by itself. */
INLINE void
find_targets (params_t p, local meter_t *meter, global const GstClCells *cells,
    const float *sums, float *targets)
{
  float2 balance = guess_balance (meter, sums);
  float greyed = find_greyed_share (meter, cells, balance);
  float visible = ramp (as_float (meter->brightest_cell), NOT_BLACK);
  float mean[3], highlight[3], gains[3], darkness;

  UNROLL (c, 3)
    mean[c] = sums[LIGHT + c] / GREATER (sums[N_SAMPLES], 1.0f);
  get_highlight (meter, (int) sums[N_WHITE], highlight);
  find_stops (p, mean, highlight, (float2) 0.0f, FRAME_MEAN, &darkness);
  balance *= p->measure.measures & GST_CL_MEASURES_WHITE
      ? visible * ramp (vector_length (balance.x, balance.y), CAST_SIZE) *
          ramp (greyed * (1.0f + (DARK_TRUST - 1.0f) * darkness), GREYED_SHARE)
      : 0.0f;
  get_gains (p, balance, gains);
  targets[GST_CL_TARGET_TEMPERATURE] = balance.x;
  targets[GST_CL_TARGET_TINT] = balance.y;
  targets[GST_CL_TARGET_GAIN] =
      visible * find_gain (p, mean, highlight, balance, FRAME_MEAN);
  targets[GST_CL_TARGET_LIFT] = ramp (as_float (meter->peak), NEAR_WHITE) *
      -binary_log (least_of (gains));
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

/* Highlights do not limit the boxes' gain, since a window may have them. */
INLINE float
choose_gain (params_t p, const float *sums, const float *targets)
{
  const float no_highlight[3] = { 0 };
  float mean[3];

  if (!(p->measure.measures & GST_CL_MEASURES_EXPOSURE))
    return 0.0f;
  if (sums[BOX_WEIGHT] == 0.0f)
    return targets[GST_CL_TARGET_GAIN];
  UNROLL (c, 3)
    mean[c] = sums[BOX_LIGHT + c] / sums[BOX_WEIGHT];
  return find_gain (p, mean, no_highlight,
      (float2) (targets[GST_CL_TARGET_TEMPERATURE],
          targets[GST_CL_TARGET_TINT]),
      BOX_MEAN);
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
meter_light (params_t p, local meter_t *meter, global GstClMeasureWork *work,
    global const GstClMeasureState *previous, global GstClMeasureState *next,
    float *results)
{
  float sums[N_SUMS] = { 0 }, targets[GST_CL_N_TARGETS], waited = 0.0f;

  if (get_local_id (0) == 0) {
    UNROLL (side, 4)
      meter->bars[side] = INT_MAX;
    UNROLL (i, HIGHLIGHT_RANK * 3)
      meter->highlights[i / 3][i % 3] = 0;
    meter->peak = meter->brightest_cell = 0;
  }
  join_rows (work, GST_CL_FRAME_CELLS + p->measure.n_boxes);
  GROUP_BARRIER ();
  find_bars (meter, work);
  clear_bars (meter, &work->cells);
  add_light (p, meter, &work->cells, sums);
  add_changes (&work->cells, previous, next, sums);
  add_up (meter, sums, N_SUMS);
  rank_highlights (meter, &work->cells);
  find_targets (p, meter, &work->cells, sums, targets);

  bool is_first = previous->is_black ||
      (p->measure.known ^ p->measure.measures) & GST_CL_MEASURES_LIGHT;
  bool has_new_light = is_first || 2.0f * sums[N_CHANGED] > sums[N_LIT];

  if (!has_new_light)
    hold_targets (p, previous, targets, &waited);
  follow_targets (p, sums, targets,
      is_first || (has_new_light && is_cut (sums))
          ? 1.0f
          : find_rate (p->measure.elapsed),
      results);

  FOR_EACH_IN_GROUP (cell, GST_CL_FRAME_CELLS)
  {
    float colour[3];

    get_colour (&work->cells, cell, colour);
    UNROLL (c, 3)
      next->metered[c][cell] =
          has_new_light ? colour[c] : previous->metered[c][cell];
  }
  if (get_local_id (0) == 0) {
    UNROLL (i, GST_CL_N_TARGETS)
      next->targets[i] = targets[i];
    next->waited = waited;
    next->is_black = as_float (meter->brightest_cell) <= BLACK;
  }
}
