/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Samples the frame's light. Each work-group takes a run of cells, and each of
 * its items one row of samples in one cell. */

/* In linear light, where white is 1. */
#define BLACK 0.003f

/* A GPU overlaps the loads of an unrolled row. A CPU would only build longer.
 */
#if SHAPE_STRIPS
#define FOR_EACH_SAMPLE(i) LOOP (i, GST_CL_CELL_SAMPLES)
#else
#define FOR_EACH_SAMPLE(i) UNROLL (i, GST_CL_CELL_SAMPLES)
#endif

#define GROUP_ROWS (GST_CL_GROUP_CELLS * GST_CL_CELL_SAMPLES)

/* As in GstClCells, but sums are not yet means. */
typedef struct {
  float count, sums[3], peaks[3], edges[3];
} row_t;

/* A place in one of count parts of a side, moved about so that no pattern falls
 * in step with them. */
INLINE int
scatter (int index, int count, int side, uint seed)
{
  return (index * side + (int) ((seed * 2654435761u >> 16) * side >> 16)) /
      count;
}

INLINE float
linearise (global const float *linear, float value)
{
  float place = limit (value, 0.0f, 1.0f) * GST_CL_LINEAR_STEPS;
  int step = LESSER ((int) place, GST_CL_LINEAR_STEPS - 1);

  return linear[step] + (place - step) * (linear[step + 1] - linear[step]);
}

/* Returns whether the pixel counts. */
INLINE bool
load_light (params_t p, const picture_t *source, global const float *linear,
    int x, int y, float *light)
{
  int fields = p->measure.n_fields;
  int chroma_y =
      LESSER ((y / fields >> p->measure.y_shift) * fields + y % fields,
          p->layers[layer_of (CB)].rows - 1);
  float codes[3] = { load_sample (source, LUMA, x, y), 0.0f, 0.0f };

  if (has_component (CB)) {
    codes[1] = load_sample (source, CB, x >> p->measure.x_shift, chroma_y);
    codes[2] = load_sample (source, CR, x >> p->measure.x_shift, chroma_y);
  }
  UNROLL (c, 3) {
    const float *row = p->measure.decoding[c];

    light[c] = linearise (linear,
        row[0] * codes[0] + row[1] * codes[1] + row[2] * codes[2] + row[3]);
  }
  return greatest_of (light) > BLACK &&
      !(HAS_ALPHA && load_sample (source, ALPHA, x, y) == 0.0f);
}

INLINE void
sample_row (params_t p, const picture_t *source, global const float *linear,
    const struct area *area, int cell, int row, local row_t *result)
{
  uint seed = (cell * GST_CL_CELL_SAMPLES + row) * (GST_CL_CELL_SAMPLES + 1);
  int y = area->y + scatter (row, GST_CL_CELL_SAMPLES, area->height, seed);
  float sums[3] = { 0 }, peaks[3] = { 0 }, edges[3] = { 0 }, before[3] = { 0 };
  float count = 0.0f, weight_before = 0.0f;

  FOR_EACH_SAMPLE (i) {
    int x = area->x + scatter (i, GST_CL_CELL_SAMPLES, area->width, ++seed);
    float light[3];
    float weight = load_light (p, source, linear, x, y, light) ? 1.0f : 0.0f;

    UNROLL (c, 3) {
      float edge = light[c] - before[c];

      sums[c] += weight * light[c];
      peaks[c] = GREATER (peaks[c], weight * light[c]);
      edges[c] += weight * weight_before * edge * edge;
      before[c] = light[c];
    }
    count += weight;
    weight_before = weight;
  }
  result->count = count;
  UNROLL (c, 3) {
    result->sums[c] = sums[c];
    result->peaks[c] = peaks[c];
    result->edges[c] = edges[c];
  }
}

/* Constant indexes keep the params out of a GPU's slow private memory. */
INLINE void
get_box (params_t p, int index, struct area *area)
{
  area->x = area->y = area->width = area->height = 0;
  UNROLL (i, GST_CL_METERED_BOXES) {
    int is_wanted = i == index;

    area->x += is_wanted * p->measure.boxes[i].x;
    area->y += is_wanted * p->measure.boxes[i].y;
    area->width += is_wanted * p->measure.boxes[i].width;
    area->height += is_wanted * p->measure.boxes[i].height;
  }
}

/* In a frame with fewer pixels than cells, a cell's width or height may be 0.
 * It then has the one pixel at its corner. */
INLINE void
find_cell (params_t p, int x, int y, struct area *area)
{
  int width = p->components[LUMA].width, rows = p->layers[MAIN].rows;

  area->x = x * width / GST_CL_CELLS_ACROSS;
  area->y = y * rows / GST_CL_CELLS_DOWN;
  area->width = (x + 1) * width / GST_CL_CELLS_ACROSS - area->x;
  area->height = (y + 1) * rows / GST_CL_CELLS_DOWN - area->y;
  if (y == GST_CL_CELLS_DOWN)
    get_box (p, x, area);
}

/* A cell's rows are GST_CL_GROUP_CELLS apart. */
INLINE void
join_rows (local const row_t *rows, int cell, global GstClCells *cells)
{
  float count = 0.0f, sums[3] = { 0 }, peaks[3] = { 0 }, edges[3] = { 0 };

  for (int i = 0; i < GROUP_ROWS; i += GST_CL_GROUP_CELLS) {
    count += rows[i].count;
    UNROLL (c, 3) {
      sums[c] += rows[i].sums[c];
      peaks[c] = GREATER (peaks[c], rows[i].peaks[c]);
      edges[c] += rows[i].edges[c];
    }
  }
  cells->counts[cell] = count;
  UNROLL (c, 3) {
    cells->means[c][cell] = sums[c] / GREATER (count, 1.0f);
    cells->peaks[c][cell] = peaks[c];
    cells->edges[c][cell] = edges[c];
  }
}

INLINE void
sample_cells (params_t p, const picture_t *source, global const float *linear,
    int first, local row_t *rows)
{
  FOR_EACH_IN_GROUP (i, GROUP_ROWS) {
    int cell = first + i % GST_CL_GROUP_CELLS;
    struct area area;

    find_cell (
        p, cell % GST_CL_CELLS_ACROSS, cell / GST_CL_CELLS_ACROSS, &area);
    sample_row (
        p, source, linear, &area, cell, i / GST_CL_GROUP_CELLS, &rows[i]);
  }
}
