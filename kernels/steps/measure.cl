/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures each cell of a grid over the frame, and then one work-group sums the
 * cells up. Nothing depends on the order in which work-items run. */

#define N_CELLS (CELLS_ACROSS * CELLS_DOWN)
#define N_ROWS (N_CELLS * CELL_PIXELS)

/* The work buffer has so many planes, with a float for each row of each cell:
 * linear R, G and B of its visible pixels, and of those that are not clipped;
 * and how many each are. Then comes the variance of each cell's noise. */
#define ALL 0
#define UNCLIPPED 3
#define N_ALL 6
#define N_UNCLIPPED 7
#define VARIANCES (N_SUMS * N_ROWS)

/* The state's float after the measured ones. */
#define WAS_BLACK GST_CL_N_MEASURED
#define BLACK_LUMINANCE 2e-4f

/* A cell's light is from CELL_PIXELS a side, and its noise from one patch. */
#define PATCH 16

#define TARGET_LUMINANCE 0.16f
#define MAX_STOPS 3.0f
#define CLIPPED_BELOW 0.004f
#define CLIPPED_ABOVE 0.98f

/* Detail only adds to a patch's variance, so the quietest tell the noise. In
 * pure noise, this share of them reads so much too low. */
#define QUIET_SHARE 0.1f
#define QUIET_BIAS 0.91f

/* Of the variance, in 8-bit codes, from 2^-4 up. */
#define BINS_PER_OCTAVE 8
#define N_BINS (18 * BINS_PER_OCTAVE)
#define LEAST_OCTAVE (-4)

/* The variance of a black or white border, and of another flat patch. That of a
 * patch whose noise is clipped is given as CLIPPED minus itself. */
#define BORDER (-1.0f)
#define FLAT 0.0f
#define CLIPPED (-2.0f)

/* A patch is flat if this share of it is. More of the frame than a caption
 * takes shows that it has no noise. */
#define FLAT_SHARE 0.25f
#define CLEAN_SHARE 0.35f

/* The middle of one of count parts of a side, moved about so that no pattern
 * falls in step with them. */
INLINE int
scatter (int index, int count, int side, uint seed)
{
  return (index * side + (int) ((seed * 2654435761u >> 16) * side >> 16)) /
      count;
}

INLINE float
linearise (global const float *linear, float value)
{
  float place = limit (value, 0.0f, 1.0f) * LINEAR_STEPS;
  int step = LESSER ((int) place, LINEAR_STEPS - 1);

  return linear[step] + (place - step) * (linear[step + 1] - linear[step]);
}

INLINE void
add_pixel (params_t p, const picture_t *source, global const float *linear,
    int x, int y, float *sums)
{
  int fields = p->measure.n_fields;
  int chroma_y =
      LESSER ((y / fields >> p->measure.y_shift) * fields + y % fields,
          p->layers[layer_of (CB)].rows - 1);
  float codes[3] = { load_sample (source, LUMA, x, y), 0.0f, 0.0f }, light[3];
  float least = 1.0f, most = 0.0f;

  if (HAS_ALPHA && load_sample (source, ALPHA, x, y) == 0.0f)
    return;
  if (has_component (CB)) {
    codes[1] = load_sample (source, CB, x >> p->measure.x_shift, chroma_y);
    codes[2] = load_sample (source, CR, x >> p->measure.x_shift, chroma_y);
  }
  UNROLL (c, 3) {
    const float *row = p->measure.decoding[c];
    float value =
        row[0] * codes[0] + row[1] * codes[1] + row[2] * codes[2] + row[3];

    least = LESSER (least, value);
    most = GREATER (most, value);
    light[c] = linearise (linear, value);
  }

  float is_unclipped =
      least > CLIPPED_BELOW && most < CLIPPED_ABOVE ? 1.0f : 0.0f;

  UNROLL (c, 3) {
    sums[ALL + c] += light[c];
    sums[UNCLIPPED + c] += is_unclipped * light[c];
  }
  sums[N_ALL] += 1.0f;
  sums[N_UNCLIPPED] += is_unclipped;
}

/* The second difference across, of that down, leaves white noise 36 times its
 * variance, and nothing of a slope or of an upright or level edge. */
INLINE float
measure_noise (params_t p, const picture_t *source, int cell_x, int cell_y)
{
  const int c = IS_RGB ? 1 : LUMA;
  int fields = p->measure.n_fields, width = p->components[LUMA].width;
  int rows = p->layers[MAIN].rows / fields;
  int across = LESSER (PATCH, width), down = LESSER (PATCH, rows);
  int left = cell_x * (width - across) / (CELLS_ACROSS - 1);
  int top = cell_y * (rows - down) / (CELLS_DOWN - 1);
  float energy = 0.0f, mean = 0.0f, n_flat = 0.0f,
        count = (across - 2) * (down - 2);

  if (across < 3 || down < 3)
    return 0.0f;
  for (int y = top + 1; y < top + down - 1; y++) {
    float before = 0.0f, middle = 0.0f;

    for (int x = left; x < left + across; x++) {
      float own = load_sample (source, c, x, y * fields);
      float after = load_sample (source, c, x, (y - 1) * fields) - 2.0f * own +
          load_sample (source, c, x, (y + 1) * fields);
      float difference = before - 2.0f * middle + after;

      energy += x >= left + 2 ? difference * difference : 0.0f;
      n_flat += x >= left + 2 && difference == 0.0f ? 1.0f : 0.0f;
      mean += x >= left + 2 ? own : 0.0f;
      before = middle;
      middle = after;
    }
  }

  float variance = energy / (36.0f * GREATER (count - n_flat, 1.0f));
  float level = (mean / count - p->colour.black) / p->colour.luma_span;
  float room = LESSER (mean / count, MAX_CODE - mean / count);
  float scale = 256.0f / (1 << DEPTH);

  if (n_flat > FLAT_SHARE * count)
    return level < 0.02f || level > 0.98f ? BORDER : FLAT;
  return room * room < 2.0f * variance ? CLIPPED - variance * scale * scale
                                       : variance * scale * scale;
}

INLINE void
measure_light (params_t p, const picture_t *source, global const float *linear,
    int cell_x, int y, global float *work)
{
  int row =
      (y / CELL_PIXELS * CELLS_ACROSS + cell_x) * CELL_PIXELS + y % CELL_PIXELS;
  float sums[N_SUMS] = { 0 };

  for (int i = 0; i < CELL_PIXELS; i++)
    add_pixel (p, source, linear,
        scatter (cell_x * CELL_PIXELS + i, CELLS_ACROSS * CELL_PIXELS,
            p->components[LUMA].width, 2 * (row * CELL_PIXELS + i)),
        scatter (
            y, CELLS_DOWN * CELL_PIXELS, p->layers[MAIN].rows, 2 * row + 1),
        sums);
  UNROLL (i, N_SUMS)
    work[i * N_ROWS + row] = sums[i];
}

/* After each cell's rows of light comes one for its noise. */
KERNEL
measure_cells (IMAGE (source), GstClPassParams params,
    global const float *linear, global float *work)
{
  const GstClPassParams p = params;
  picture_t source;

  INIT_SOURCE (&source);
  FOR_EACH_PIECE (piece, CELLS_ACROSS, CELLS_DOWN * (CELL_PIXELS + 1)) {
    int y = piece.y / (CELL_PIXELS + 1), row = piece.y % (CELL_PIXELS + 1);

    for (int x = piece.begin; x < piece.end; x++) {
      if (row < CELL_PIXELS && p.measure.measures & GST_CL_MEASURES_LIGHT)
        measure_light (&p, &source, linear, x, y * CELL_PIXELS + row, work);
      if (row == CELL_PIXELS && p.measure.measures & GST_CL_MEASURES_NOISE)
        work[VARIANCES + y * CELLS_ACROSS + x] =
            measure_noise (&p, &source, x, y);
    }
  }
}

/* Of the cells' variances. The second of each pair is for clipped patches. */
typedef struct {
  int counts[2][N_BINS], totals[2], n_flat;
} histogram_t;

INLINE void
count_variance (local histogram_t *histogram, float stored)
{
  int is_clipped = stored < CLIPPED;
  float variance = is_clipped ? CLIPPED - stored : stored;
  float octave = binary_log (GREATER (variance, 1e-9f)) - LEAST_OCTAVE;
  int bin = clamp_index ((int) (octave * BINS_PER_OCTAVE), N_BINS);

  if (variance > 0.0f) {
    atomic_inc (&histogram->counts[is_clipped][bin]);
    atomic_inc (&histogram->totals[is_clipped]);
  }
  if (stored == FLAT)
    atomic_inc (&histogram->n_flat);
}

INLINE float
find_noise (local const histogram_t *histogram)
{
  /* Clipped patches read low, so they count only where there are few others. */
  int takes_clipped = 4 * histogram->totals[0] < N_CELLS;
  int n_seen = histogram->totals[0] + takes_clipped * histogram->totals[1];
  int n_flat = histogram->n_flat, bin = -1, count = 0;
  float wanted = QUIET_SHARE * n_seen;

  if (n_flat > CLEAN_SHARE * (n_flat + n_seen) || 4 * n_seen < N_CELLS)
    return 0.0f;
  while (wanted > count) {
    wanted -= count;
    bin++;
    count =
        histogram->counts[0][bin] + takes_clipped * histogram->counts[1][bin];
  }
  return binary_exp (
             0.5f * ((bin + wanted / count) / BINS_PER_OCTAVE + LEAST_OCTAVE)) /
      QUIET_BIAS;
}

/* Leaves the results as they are if too little of the picture can tell. */
INLINE void
find_white (const float *sums, float *results)
{
  if (100.0f * sums[N_UNCLIPPED] < N_CELLS * CELL_PIXELS * CELL_PIXELS)
    return;

  float red = binary_log (sums[UNCLIPPED]),
        blue = binary_log (sums[UNCLIPPED + 2]);

  results[GST_CL_MEASURED_TEMPERATURE] = limit (blue - red, -1.0f, 1.0f);
  results[GST_CL_MEASURED_TINT] =
      limit (2.0f * binary_log (sums[UNCLIPPED + 1]) - red - blue, -1.0f, 1.0f);
}

/* Of the picture as the white balance will leave it. */
INLINE float
find_luminance (params_t p, const float *sums, const float *results)
{
  float red = binary_exp (0.5f * results[GST_CL_MEASURED_TEMPERATURE]);
  float green = binary_exp (-0.5f * results[GST_CL_MEASURED_TINT]);

  return luma_of (
             p, red * sums[ALL], green * sums[ALL + 1], sums[ALL + 2] / red) /
      (luma_of (p, red, green, 1.0f / red) * GREATER (sums[N_ALL], 1.0f));
}

KERNEL
follow_cells (GstClPassParams params, global float *work, IMAGE (previous),
    IMAGE (next), global float *measured)
{
  const int measures[GST_CL_N_MEASURED] = { GST_CL_MEASURES_NOISE,
    GST_CL_MEASURES_EXPOSURE, GST_CL_MEASURES_WHITE, GST_CL_MEASURES_WHITE };
  const measure_values_t *values = &params.measure;
  global const float *old = (global const float *) previous0;
  int item = get_local_id (0);
  float sums[N_SUMS] = { 0 }, results[GST_CL_N_MEASURED];
  local float shares[N_SUMS][GROUP_SIZE];
  local histogram_t histogram;

  for (int i = item; i < N_BINS; i += GROUP_SIZE)
    histogram.counts[0][i] = histogram.counts[1][i] = 0;
  if (item == 0)
    histogram.totals[0] = histogram.totals[1] = histogram.n_flat = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < N_CELLS && values->measures & GST_CL_MEASURES_NOISE;
       i += GROUP_SIZE)
    count_variance (&histogram, work[VARIANCES + i]);
  for (int row = item; row < N_ROWS && values->measures & GST_CL_MEASURES_LIGHT;
       row += GROUP_SIZE) {
    UNROLL (i, N_SUMS)
      sums[i] += work[i * N_ROWS + row];
  }
  UNROLL (i, N_SUMS)
    shares[i][item] = sums[i];
  barrier (CLK_LOCAL_MEM_FENCE);

  if (item > 0 || values->n_fields == 0)
    return;
  for (int other = 1; other < GROUP_SIZE; other++) {
    UNROLL (i, N_SUMS)
      sums[i] += shares[i][other];
  }
  UNROLL (i, GST_CL_N_MEASURED)
    results[i] = values->measures & measures[i] ? old[i] : 0.0f;
  if (values->measures & GST_CL_MEASURES_NOISE)
    results[GST_CL_MEASURED_NOISE] = find_noise (&histogram);
  if (values->measures & GST_CL_MEASURES_WHITE)
    find_white (sums, results);

  float luminance = find_luminance (&params, sums, results);
  bool is_black =
      values->measures & GST_CL_MEASURES_LIGHT && luminance < BLACK_LUMINANCE;

  if (values->measures & GST_CL_MEASURES_EXPOSURE)
    results[GST_CL_MEASURED_EXPOSURE] =
        limit (binary_log (TARGET_LUMINANCE / GREATER (luminance, 1e-6f)),
            -MAX_STOPS, MAX_STOPS);
  /* Black tells nothing, so the frame after it is like a first. */
  ((global float *) next0)[WAS_BLACK] = is_black ? 1.0f : 0.0f;
  UNROLL (i, GST_CL_N_MEASURED) {
    if (values->measures & values->known & measures[i] &&
        old[WAS_BLACK] == 0.0f)
      results[i] = old[i] + values->rate * (results[i] - old[i]);
    measured[i] = ((global float *) next0)[i] = results[i];
  }
}
