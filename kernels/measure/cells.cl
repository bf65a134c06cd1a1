/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Samples the frame's light, into a row of samples for each row of each cell.
 */

/* In linear light, where white is 1. */
#define BLACK 0.003f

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
    const struct area *area, int cell, int row, global GstClCells *result)
{
  uint seed = (cell * GST_CL_CELL_SAMPLES + row) * (GST_CL_CELL_SAMPLES + 1);
  int y = area->y + scatter (row, GST_CL_CELL_SAMPLES, area->height, seed);
  float sums[3] = { 0 }, peaks[3] = { 0 }, edges[3] = { 0 }, before[3] = { 0 };
  float count = 0.0f, weight_before = 0.0f;

  UNROLL (i, GST_CL_CELL_SAMPLES) {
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
  result->counts[cell] = count;
  UNROLL (c, 3) {
    result->sums[c][cell] = sums[c];
    result->peaks[c][cell] = peaks[c];
    result->edges[c][cell] = edges[c];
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
  /* Constant indexes keep the params out of a GPU's slow private memory. */
  if (y == GST_CL_CELLS_DOWN) {
    UNROLL (i, GST_CL_METERED_BOXES) {
      if (i == x) {
        area->x = p->measure.boxes[i].x;
        area->y = p->measure.boxes[i].y;
        area->width = p->measure.boxes[i].width;
        area->height = p->measure.boxes[i].height;
      }
    }
  }
}

KERNEL
sample_cells (IMAGE (source), GstClPassParams params,
    global const float *linear, global float *work)
{
  const GstClPassParams p = params;
  global GstClCells *rows = ((global GstClMeasureWork *) work)->rows;
  int n_cells = GST_CL_FRAME_CELLS + p.measure.n_boxes;
  picture_t source;

  if (!MEASURES_LIGHT || p.measure.n_fields == 0)
    return;
  INIT_SOURCE (&source);
  FOR_EACH_PIECE (piece, GST_CL_CELLS_ACROSS,
      (GST_CL_CELLS_DOWN + 1) * GST_CL_CELL_SAMPLES) {
    int y = piece.y / GST_CL_CELL_SAMPLES, row = piece.y % GST_CL_CELL_SAMPLES;
    int first = y * GST_CL_CELLS_ACROSS;

    for (int x = piece.begin; x < piece.end && first + x < n_cells; x++) {
      struct area area;

      find_cell (&p, x, y, &area);
      sample_row (&p, &source, linear, &area, first + x, row, &rows[row]);
    }
  }
}
