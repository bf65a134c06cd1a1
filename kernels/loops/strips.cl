/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The unit loop in strips. A work-item takes a strip of rows and walks down it
 * one column of tiles at a time, keeping the rows that the filter needs in a
 * ring of floats. It filters a band of rows one component at a time, so only
 * that component's part of the ring has to stay in the nearest cache. */

#include "loops/taps.cl"
#include "loops/units.cl"

#define FETCH_ROWS 3

typedef ulong __attribute__ ((aligned (4), may_alias)) float_pair_t;

/* A tile's lines in the work buffer. A line has one stretch for each slot, so
 * that the samples of each component lie side by side. */
typedef struct {
  int stretch, pitch;
  int origin;     /* the unit at the start of each stretch */
  int begin, end; /* the units that the tile makes */
  global float *columns;
  global float *filtered; /* a line for each row of the band */
  global float **ring;    /* top row first */
} tile_t;

/* Where a line has the component's column 0, which may be outside the line. */
INLINE int
component_start (const tile_t *tile, int layer, int component)
{
  int before = 0;

  FOR_EACH_SLOT (slot, layer)
    before += component_in (layer, slot) < component;
  return before * tile->stretch - tile->origin * per_unit (layer, component);
}

INLINE long
place_of (const tile_t *tile, int layer, int slot, int unit)
{
  int component = component_in (layer, slot);

  return component_start (tile, layer, component) +
      (long) unit * per_unit (layer, component) +
      count_before (layer, component, slot);
}

INLINE void
map_row (params_t p, int layer, bool curves, const image_t *source,
    const image_t *target, int y)
{
  FOR_EACH_X (unit, 0, p->layers[layer].units) {
    float samples[4];

    source_read_unit (source, layer, unit, y, samples);
    prepare_unit (p, layer, curves, samples);
    finish_unit (p, layer, samples, samples);
    target_write_unit (target, layer, unit, y, samples);
  }
}

INLINE void
prepare_row (params_t p, int layer, bool curves, const image_t *source, int y,
    const tile_t *tile, global float *line)
{
  int end = tile->end + p->layers[layer].halo_x;

  FOR_EACH_X (
      unit, GREATER (tile->origin, 0), LESSER (end, p->layers[layer].units)) {
    float samples[4];

    source_read_unit (source, layer, unit, y, samples);
    prepare_unit (p, layer, curves, samples);
    FOR_EACH_COMPONENT (c, layer) {
      int slot = slot_of (layer, c);
      global float *place = line + place_of (tile, layer, slot, unit);

      /* As two stores, YUY2's luma would keep the loop from being vectorised.
       */
      if (per_unit (layer, c) == 2)
        *(global float_pair_t *) place =
            as_uint (samples[slot]) | (ulong) as_uint (samples[slot ^ 2]) << 32;
      else
        *place = samples[slot];
    }
  }
}

INLINE void
repeat_edges (params_t p, int layer, const tile_t *tile, global float *line)
{
  FOR_EACH_COMPONENT (c, layer) {
    if (!is_filtered (c))
      continue;

    int start = component_start (tile, layer, c);
    int width = p->components[c].width, radius = p->components[c].x.radius;

    for (int x = tile->begin * per_unit (layer, c) - radius; x < 0; x++)
      line[start + x] = line[start];
    for (int x = width; x < tile->end * per_unit (layer, c) + radius; x++)
      line[start + x] = line[start + width - 1];
  }
}

/* Sums rows [-radius_y, radius_y] of lines, each with its own row of taps. */
INLINE void
convolve_line (global float *const *lines, int radius_y, int weight_pitch,
    GstClTaps taps, constant float *weights, global float *result, int begin,
    int end)
{
  for (int x = begin; x < end; x += GST_CL_STRIP_CHUNK) {
    float16 sums[CHUNK_VECTORS] = { 0 };

    for (int dy = -radius_y; dy <= radius_y; dy++) {
      constant float *row = weights + taps.centre + dy * weight_pitch;
      global const float *samples = lines[dy] + x;

      for (long dx = -taps.radius; dx <= taps.radius; dx++) {
        UNROLL (i, CHUNK_VECTORS)
          sums[i] += row[dx] * VECTORS_AT (samples + dx)[i];
      }
    }
    UNROLL (i, CHUNK_VECTORS)
      VECTORS_AT (result + x)[i] = sums[i];
  }
}

INLINE void
filter_around (params_t p, global float *const *lines, global float *result,
    int begin, int end)
{
  global const float *rows[3] = { lines[-SPACING], lines[0], lines[SPACING] };

  FOR_EACH_X (x, begin, end) {
    float around[3][3];

    UNROLL (i, 9)
      around[i / 3][i % 3] = rows[i / 3][(long) x + (i % 3 - 1) * SPACING];
    result[x] = combine_around (p, around);
  }
}

INLINE void
filter_component (params_t p, int layer, int c, constant float *weights,
    const tile_t *tile, int row)
{
  const GstClComponentParams *component = &p->components[c];
  global float *const *lines = tile->ring + p->layers[layer].halo_y + row;
  global float *columns = tile->columns;
  global float *result = tile->filtered + row * tile->pitch;
  int start = component_start (tile, layer, c);
  int begin = start + tile->begin * per_unit (layer, c);
  int end = start + tile->end * per_unit (layer, c);

  if (IS_AROUND) {
    filter_around (p, lines, result, begin, end);
  } else if (IS_MATRIX) {
    convolve_line (lines, component->y.radius, p->weight_pitch, component->x,
        weights, result, begin, end);
  } else {
    filter_line (true, lines, lines[0], 0, component->y, weights, columns,
        begin - round_up (component->x.radius, 16), end + component->x.radius);
    filter_line (
        false, 0, columns, 1, component->x, weights, result, begin, end);
  }
}

INLINE void
finish_row (params_t p, int layer, const tile_t *tile, int row,
    const image_t *source, const image_t *target, int y)
{
  global const float *middle = tile->ring[p->layers[layer].halo_y + row];
  global const float *results = tile->filtered + row * tile->pitch;

  FOR_EACH_X (unit, tile->begin, tile->end) {
    float samples[4], filtered[4];

    FOR_EACH_SLOT (slot, layer) {
      samples[slot] = middle[place_of (tile, layer, slot, unit)];
      filtered[slot] = results[place_of (tile, layer, slot, unit)];
    }
    finish_unit (p, layer, samples, filtered);
    if (REPLACES_TRANSPARENT)
      write_if_visible (source, target, layer, unit, y, samples);
    else
      target_write_unit (target, layer, unit, y, samples);
  }
}

/* A tile's rows are too short for the CPU to see the next one coming. */
INLINE void
fetch_ahead (
    const image_t *image, int c, int unit_bytes, int y, const tile_t *tile)
{
  fetch_bytes (row_of (image, c, y), (long) tile->begin * unit_bytes,
      (long) tile->end * unit_bytes);
}

/* Drops the ring's top row, and makes row y of the source its bottom one. */
INLINE void
advance_ring (
    params_t p, int layer, const image_t *source, int y, tile_t *tile, int size)
{
  global float *line = tile->ring[0];

  for (int i = 1; i < size; i++)
    tile->ring[i - 1] = tile->ring[i];
  tile->ring[size - 1] = line;

  y = clamp_index (y, p->layers[layer].rows);
  FOR_EACH_STORED (c, layer) {
    if (source_leads_plane (c))
      fetch_ahead (source, c, per_unit (layer, c) * source_step (c) / 8,
          y + FETCH_ROWS, tile);
  }
  if (has_curves (p))
    prepare_row (p, layer, true, source, y, tile, line);
  else
    prepare_row (p, layer, false, source, y, tile, line);
  repeat_edges (p, layer, tile, line);
}

INLINE void
filter_band (params_t p, int layer, constant float *weights, const tile_t *tile,
    const image_t *source, const image_t *target, int top, int rows)
{
  FOR_EACH_COMPONENT (c, layer) {
    for (int row = 0; row < rows && is_filtered (c); row++)
      filter_component (p, layer, c, weights, tile, row);
  }
  for (int row = 0; row < rows; row++) {
    FOR_EACH_STORED (c, layer) {
      if (target_leads_plane (c))
        fetch_ahead (target, c, per_unit (layer, c) * target_step (c) / 8,
            top + row + FETCH_ROWS, tile);
    }
    finish_row (p, layer, tile, row, source, target, top + row);
  }
}

INLINE void
filter_strip (params_t p, int layer, const image_t *source,
    const image_t *target, constant float *weights, global float *lines,
    int top, int bottom)
{
  const GstClLayerParams *l = &p->layers[layer];
  int ring_size = 2 * l->halo_y + l->band_rows;
  /* As an array in tile_t, the ring would keep PoCL from vectorising YUY2's
   * rows. */
  global float *ring[2 * GST_CL_MAX_RADIUS + GST_CL_STRIP_BAND];
  tile_t tile = { .ring = ring };

  tile.stretch = l->tile_width + 2 * l->halo_x + GST_CL_STRIP_CHUNK;
  tile.pitch = tile.stretch * n_slots (layer);
  for (int i = 0; i < ring_size; i++)
    tile.ring[i] = lines + i * tile.pitch;
  tile.columns = lines + ring_size * tile.pitch;
  tile.filtered = tile.columns + tile.pitch;

  for (int left = 0; left < l->units; left += l->tile_width) {
    int entering = top - l->halo_y;

    tile.origin = left - l->halo_x;
    tile.begin = left;
    tile.end = LESSER (left + l->tile_width, l->units);

    for (int y = top; y < bottom; y += l->band_rows) {
      for (; entering < y + l->band_rows + l->halo_y; entering++)
        advance_ring (p, layer, source, entering, &tile, ring_size);
      filter_band (p, layer, weights, &tile, source, target, y,
          LESSER (l->band_rows, bottom - y));
    }
  }
}

INLINE bool
has_transparent (
    params_t p, int layer, const image_t *source, int top, int bottom)
{
  const GstClLayerParams *l = &p->layers[layer];
  int found = 0;

  for (int y = GREATER (top - l->halo_y, 0);
       y < LESSER (bottom + l->halo_y, l->rows) && !found; y++) {
    /* Not FOR_EACH_X: Oclgrind cannot run the vector reduction. */
    for (int unit = 0; unit < l->units; unit++) {
      float samples[4];

      source_read_unit (source, layer, unit, y, samples);
      found |= is_transparent (samples[alpha_slot (layer)]);
    }
  }
  return found;
}

INLINE void
run_layer (params_t p, int layer, const image_t *source, const image_t *target,
    constant float *weights, global float *work)
{
  int strip = get_group_id (0);
  int top = strip_start (p->layers[layer].rows, strip);
  int bottom = strip_start (p->layers[layer].rows, strip + 1);

  if (has_filtered (layer)) {
    if (top < bottom &&
        (!REPLACES_TRANSPARENT ||
            has_transparent (p, layer, source, top, bottom)))
      filter_strip (p, layer, source, target, weights,
          work + (long) strip * p->strip_floats, top, bottom);
    return;
  }
  for (int y = top; y < bottom && !REPLACES_TRANSPARENT; y++) {
    if (has_curves (p))
      map_row (p, layer, true, source, target, y);
    else
      map_row (p, layer, false, source, target, y);
  }
}

INLINE void
run_pass (params_t p, const image_t *source, const image_t *target,
    constant float *weights, global float *work)
{
  run_layer (p, MAIN, source, target, weights, work);
  if (N_LAYERS > 1)
    run_layer (p, CHROMA, source, target, weights, work);
}
