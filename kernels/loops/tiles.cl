/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The unit loop in tiles. A work-group takes a tile one quad per work-item wide
 * and GST_CL_TILE_ROWS high, and keeps its neighbourhood in local memory. */

#include "loops/quads.cl"

#define TILE_ROWS GST_CL_TILE_ROWS
/* Rows that a work-item loads at once, to wait for memory once. */
#define BATCH_ROWS 4

/* A work-item's place. */
typedef struct {
  int left, top; /* of its tile */
  int pitch;     /* of a row of local memory: the tile and both halos */
  int column;    /* of this work-item, in the tile */
  bool is_inside;
} item_t;

/* Adds a quad, distance quads to the right, to the sums of another. */
INLINE void
add_neighbour (params_t p, int layer, constant float *weights, int distance,
    float4 neighbour, quad_t *sums)
{
  float lanes[4];

  unpack_quad (neighbour, lanes);
  FOR_EACH_LANE (to, layer) {
    int c = lane_component (layer, to);

    FOR_EACH_LANE (from, layer) {
      int dx = lane_column (layer, from, distance) - lane_column (layer, to, 0);

      if (is_filtered (c) && lane_component (layer, from) == c)
        sums->lanes[to] +=
            weights[p->components[c].x.centre + dx] * lanes[from];
    }
  }
}

/* Taps beyond a component's radius fall on the padding of its weights. */
INLINE void
filter_across (params_t p, int layer, const item_t *item,
    constant float *weights, local const float4 *rows, quad_t *sums)
{
  int halo = p->layers[layer].halo_x;

  for (int distance = -halo; distance <= halo; distance++) {
    local const float4 *column = rows + halo + item->column + distance;

    UNROLL (row, TILE_ROWS)
      add_neighbour (
          p, layer, weights, distance, column[row * item->pitch], &sums[row]);
  }
}

/* Filters columns straight from the source, in registers, so local memory holds
 * only TILE_ROWS rows whatever the radius. The last batch may overshoot onto
 * the padding of the weights. */
INLINE void
filter_down (params_t p, int layer, const item_t *item, const image_t *source,
    constant float *weights, local float4 *tile)
{
  GstClTaps taps = p->components[layer == MAIN ? LUMA : CB].y;

  for (int i = item->column; i < item->pitch; i += GROUP_SIZE) {
    int x = item->left - p->layers[layer].halo_x + i;
    float4 sums[TILE_ROWS] = { 0 };

    for (int dy = -taps.radius; dy < TILE_ROWS + taps.radius;
         dy += BATCH_ROWS) {
      constant float *shifted = weights + taps.centre + dy;
      quad_t quads[BATCH_ROWS];

      read_quads (p, source, layer, x, item->top + dy, BATCH_ROWS, quads);
      UNROLL (part, TILE_ROWS / BATCH_ROWS) {
        int first = part * BATCH_ROWS, reach = taps.radius + BATCH_ROWS;

        if (dy <= first - reach || dy >= first + reach)
          continue;
        UNROLL (i, BATCH_ROWS * BATCH_ROWS) {
          int from = i / BATCH_ROWS, row = first + i % BATCH_ROWS;

          sums[row] += shifted[from - row] * pack_quad (&quads[from]);
        }
      }
    }
    UNROLL (row, TILE_ROWS)
      tile[row * item->pitch + i] = sums[row];
  }
}

INLINE void
fill_tile (params_t p, int layer, const item_t *item, const image_t *source,
    int first_dy, int rows, local float4 *tile)
{
  for (int i = item->column; i < item->pitch; i += GROUP_SIZE) {
    int x = item->left - p->layers[layer].halo_x + i;

    for (int top = 0; top < rows; top += BATCH_ROWS) {
      quad_t quads[BATCH_ROWS];

      read_quads (
          p, source, layer, x, item->top + first_dy + top, BATCH_ROWS, quads);
      UNROLL (row, BATCH_ROWS) {
        if (top + row < rows)
          tile[(top + row) * item->pitch + i] = pack_quad (&quads[row]);
      }
    }
  }
}

INLINE void
convolve (params_t p, int layer, const item_t *item, const image_t *source,
    constant float *weights, local float4 *tile, quad_t *sums)
{
  int halo = p->layers[layer].halo_y;
  int band_rows = GREATER (p->layers[layer].band_rows, 1);

  for (int dy = -halo; dy <= halo; dy += band_rows) {
    int band = LESSER (band_rows, halo - dy + 1);

    fill_tile (p, layer, item, source, dy, TILE_ROWS + band - 1, tile);
    barrier (CLK_LOCAL_MEM_FENCE);
    for (int row = 0; row < band && item->is_inside; row++)
      filter_across (p, layer, item, weights + (dy + row) * p->weight_pitch,
          tile + row * item->pitch, sums);
    barrier (CLK_LOCAL_MEM_FENCE);
  }
}

INLINE void
filter_around (params_t p, int layer, local const float4 *centre, int pitch,
    quad_t *result)
{
  int reach = quad_units (layer) == 1 ? SPACING : 1;
  float rows[3][4 * (2 * SPACING + 1)];

  UNROLL (y, 3) {
    UNROLL (x, 2 * SPACING + 1) {
      if (x <= 2 * reach)
        unpack_quad (
            centre[(y - 1) * SPACING * pitch + x - reach], rows[y] + 4 * x);
    }
  }

  FOR_EACH_LANE (lane, layer) {
    int c = lane_component (layer, lane);
    int step = SPACING * 4 / (quad_units (layer) * per_unit (layer, c));
    float around[3][3];

    if (!is_filtered (c))
      continue;
    UNROLL (i, 9)
      around[i / 3][i % 3] = rows[i / 3][4 * reach + lane + (i % 3 - 1) * step];
    result->lanes[lane] = combine_around (p, around);
  }
}

INLINE void
filter_tile (params_t p, int layer, const item_t *item, const image_t *source,
    constant float *weights, local float4 *tile, quad_t *filtered)
{
  if (IS_MATRIX) {
    convolve (p, layer, item, source, weights, tile, filtered);
    return;
  }

  if (IS_AROUND)
    fill_tile (p, layer, item, source, -SPACING, TILE_ROWS + 2 * SPACING, tile);
  else
    filter_down (p, layer, item, source, weights, tile);
  barrier (CLK_LOCAL_MEM_FENCE);

  if (item->is_inside && IS_AROUND) {
    local const float4 *column = tile + p->layers[layer].halo_x + item->column;

    UNROLL (row, TILE_ROWS)
      filter_around (p, layer, column + (SPACING + row) * item->pitch,
          item->pitch, &filtered[row]);
  } else if (item->is_inside) {
    filter_across (p, layer, item, weights, tile, filtered);
  }
}

/* Whether the tile or its halo has a transparent pixel. The work-items vote. */
INLINE bool
has_transparent (params_t p, int layer, const item_t *item,
    const image_t *source, volatile local int *votes)
{
  const GstClLayerParams *l = &p->layers[layer];
  int found = 0, units = quad_units (layer);

  for (int i = item->column; i < item->pitch * units && l->rows > 0;
       i += GROUP_SIZE) {
    int x = clamp_index ((item->left - l->halo_x) * units + i, l->units);

    for (int dy = -l->halo_y; dy < TILE_ROWS + l->halo_y; dy++)
      found |= is_transparent (
          read_alpha (source, layer, x, clamp_index (item->top + dy, l->rows)));
  }

  if (item->column == 0)
    *votes = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (found)
    atomic_or (votes, 1);
  barrier (CLK_LOCAL_MEM_FENCE);
  found = *votes;
  barrier (CLK_LOCAL_MEM_FENCE);
  return found;
}

INLINE void
run_layer (params_t p, int layer, const image_t *source, const image_t *target,
    constant float *weights, local float4 *tile, int index)
{
  const GstClLayerParams *l = &p->layers[layer];
  int across = GREATER (l->tiles_across, 1);
  quad_t filtered[TILE_ROWS] = { { { 0 } } }, quads[TILE_ROWS];
  item_t item;

  if (REPLACES_TRANSPARENT && !has_filtered (layer))
    return;
  item.left = index % across * l->tile_width;
  item.top = index / across * TILE_ROWS;
  item.pitch = l->tile_width + 2 * l->halo_x;
  item.column = get_local_id (0);

  int x = item.left + item.column;

  item.is_inside =
      item.column < l->tile_width && x * quad_units (layer) < l->units;

  /* An empty tile still reaches its barriers. */
  if (REPLACES_TRANSPARENT &&
      !has_transparent (p, layer, &item, source, (local int *) tile)) {
    item.pitch = 0;
    item.is_inside = false;
  }
  if (has_filtered (layer))
    filter_tile (p, layer, &item, source, weights, tile, filtered);

  if (item.is_inside) {
    /* The loads vanish where the result does not depend on them. */
    read_quads (p, source, layer, x, item.top, TILE_ROWS, quads);
    write_quads (
        p, source, target, layer, x, item.top, TILE_ROWS, quads, filtered);
  }
}

/* PoCL miscompiles a barrier in a branch, so a pass that has barriers takes a
 * launch for each layer. */
INLINE void
run_pass (params_t p, const image_t *source, const image_t *target,
    constant float *weights, local float4 *tile)
{
  int index = get_group_id (0), n_main = p->layers[MAIN].n_tiles;

  if (FILTER != GST_CL_FILTER_NONE || N_LAYERS == 1 || index < n_main)
    run_layer (p, MAIN, source, target, weights, tile, index);
  else
    run_layer (p, CHROMA, source, target, weights, tile, index - n_main);
}

INLINE void
run_chroma_pass (params_t p, const image_t *source, const image_t *target,
    constant float *weights, local float4 *tile)
{
  run_layer (p, CHROMA, source, target, weights, tile, get_group_id (0));
}
