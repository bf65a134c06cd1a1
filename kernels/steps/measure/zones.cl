/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Samples the frame's light. Each work-group takes a run of zones, and each of
 * its items one row of samples in one zone. */

/* In linear light, where white is 1. */
#define BLACK 0.003f

/* A GPU overlaps the loads of an unrolled row. A CPU would only build longer.
 */
#if IS_VECTORISED
#define FOR_EACH_SAMPLE(i) LOOP (i, GST_CL_ZONE_SAMPLES)
#else
#define FOR_EACH_SAMPLE(i) UNROLL (i, GST_CL_ZONE_SAMPLES)
#endif

#define GROUP_ROWS (GST_CL_GROUP_ZONES * GST_CL_ZONE_SAMPLES)

/* As in GstClZones, but sums are not yet means. */
typedef struct {
  float count, sums[3], peaks[3], edges[3];
} row_t;

typedef struct {
  row_t of[GROUP_ROWS];
} zone_rows_t;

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
load_light (params_t p, const image_t *source, global const float *linear,
    int x, int y, float *light)
{
  int fields = p->measure.n_fields;
  int chroma_x = x >> source_x_shift;
  int chroma_y = LESSER ((y / fields >> source_y_shift) * fields + y % fields,
      source->chroma_rows - 1);
  bool has_chroma = has_component (CB);
  rgb_t rgb;

  to_rgb (&p->colour, IS_RGB, has_chroma, source_read (source, LUMA, x, y),
      has_chroma ? source_read (source, CB, chroma_x, chroma_y) : 0.0f,
      has_chroma ? source_read (source, CR, chroma_x, chroma_y) : 0.0f, &rgb);
  light[0] = linearise (linear, rgb.r);
  light[1] = linearise (linear, rgb.g);
  light[2] = linearise (linear, rgb.b);
  return greatest_of (light) > BLACK &&
      !(HAS_ALPHA && source_read (source, ALPHA, x, y) == 0.0f);
}

INLINE void
sample_row (params_t p, const image_t *source, global const float *linear,
    const struct area *area, int zone, int row, local row_t *result)
{
  uint seed = (zone * GST_CL_ZONE_SAMPLES + row) * (GST_CL_ZONE_SAMPLES + 1);
  int y = area->y + scatter (row, GST_CL_ZONE_SAMPLES, area->height, seed);
  float sums[3] = { 0 }, peaks[3] = { 0 }, edges[3] = { 0 }, before[3] = { 0 };
  float count = 0.0f, weight_before = 0.0f;

  FOR_EACH_SAMPLE (i) {
    int x = area->x + scatter (i, GST_CL_ZONE_SAMPLES, area->width, ++seed);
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

/* In a frame with fewer pixels than zones, a zone's width or height may be 0.
 * It then has the one pixel at its corner. */
INLINE void
find_zone (params_t p, int x, int y, struct area *area)
{
  int width = p->components[LUMA].width, rows = p->layers[MAIN].rows;

  area->x = x * width / GST_CL_ZONES_ACROSS;
  area->y = y * rows / GST_CL_ZONES_DOWN;
  area->width = (x + 1) * width / GST_CL_ZONES_ACROSS - area->x;
  area->height = (y + 1) * rows / GST_CL_ZONES_DOWN - area->y;
  if (y == GST_CL_ZONES_DOWN)
    get_box (p, x, area);
}

/* A zone's rows are GST_CL_GROUP_ZONES apart. */
INLINE void
join_rows (local const row_t *rows, int zone, global GstClZones *zones)
{
  float count = 0.0f, sums[3] = { 0 }, peaks[3] = { 0 }, edges[3] = { 0 };

  for (int i = 0; i < GROUP_ROWS; i += GST_CL_GROUP_ZONES) {
    count += rows[i].count;
    UNROLL (c, 3) {
      sums[c] += rows[i].sums[c];
      peaks[c] = GREATER (peaks[c], rows[i].peaks[c]);
      edges[c] += rows[i].edges[c];
    }
  }
  zones->counts[zone] = count;
  UNROLL (c, 3) {
    zones->means[c][zone] = sums[c] / GREATER (count, 1.0f);
    zones->peaks[c][zone] = peaks[c];
    zones->edges[c][zone] = edges[c];
  }
}

INLINE void
sample_zones (params_t p, const image_t *source, global const float *linear,
    int first, local row_t *rows)
{
  FOR_EACH_IN_GROUP (i, GROUP_ROWS) {
    int zone = first + i % GST_CL_GROUP_ZONES;
    struct area area;

    find_zone (
        p, zone % GST_CL_ZONES_ACROSS, zone / GST_CL_ZONES_ACROSS, &area);
    sample_row (
        p, source, linear, &area, zone, i / GST_CL_GROUP_ZONES, &rows[i]);
  }
}
