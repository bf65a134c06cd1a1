/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A quad is as many units as fit a float4: what a GPU work-item loads in one
 * access. Its four samples are its lanes. */

#include "loops/units.cl"

#define FOR_EACH_LANE(lane, layer) \
  UNROLL (lane, 4)                 \
    if (lane < quad_units (layer) * n_slots (layer))

typedef struct {
  float lanes[4];
} quad_t;

INLINE float4
pack_quad (const quad_t *quad)
{
  return (
      float4) (quad->lanes[0], quad->lanes[1], quad->lanes[2], quad->lanes[3]);
}

INLINE void
unpack_quad (float4 vector, float *lanes)
{
  lanes[0] = vector.x;
  lanes[1] = vector.y;
  lanes[2] = vector.z;
  lanes[3] = vector.w;
}

INLINE int
quad_units (int layer)
{
  return 4 / n_slots (layer);
}

INLINE int
lane_component (int layer, int lane)
{
  return component_in (layer, lane % n_slots (layer));
}

/* The column, within its own component, of a lane of quad x. */
INLINE int
lane_column (int layer, int lane, int x)
{
  return column_of (layer, lane % n_slots (layer),
      x * quad_units (layer) + lane / n_slots (layer));
}

/* Whether all of quad x lies within the picture's rows. */
INLINE bool
is_inside (params_t p, int layer, int x)
{
  bool inside = x >= 0;

  FOR_EACH_LANE (lane, layer)
    inside &= lane_column (layer, lane, x) <
        p->components[lane_component (layer, lane)].width;
  return inside;
}

/* Outside the picture, the edge repeats. */
INLINE void
gather_lanes (params_t p, const image_t *source, int layer, int x, int y,
    uint stored[4][MAX_SAMPLES])
{
  FOR_EACH_LANE (lane, layer) {
    int c = lane_component (layer, lane);
    int column =
        clamp_index (lane_column (layer, lane, x), p->components[c].width);

    if (c != BLOCK_ALPHA)
      stored[c % 4][lane_column (layer, lane, 0)] =
          source_read_bits (source, c, column, y);
  }
}

#define FOR_EACH_ROW(row, count) \
  UNROLL (row, GST_CL_TILE_ROWS) \
    if (row < (count))
#define FOR_EACH_UNIT(unit, layer) \
  UNROLL (unit, 4)                 \
    if (unit < quad_units (layer))

INLINE void
prepare_quads (params_t p, int layer, bool curves, int count, quad_t *quads)
{
  FOR_EACH_ROW (row, count) {
    FOR_EACH_UNIT (unit, layer)
      prepare_unit (
          p, layer, curves, quads[row].lanes + unit * n_slots (layer));
  }
}

/* Loads and prepares quad x of count rows, at most a tile's. No test lies
 * between the loads, so they are in flight together. */
INLINE void
read_quads (params_t p, const image_t *source, int layer, int x, int top,
    int count, quad_t *quads)
{
  int rows = p->layers[layer].rows;
  uint stored[GST_CL_TILE_ROWS][4][MAX_SAMPLES];

  if (is_inside (p, layer, x) &&
      source_is_aligned (source, layer, quad_units (layer))) {
    FOR_EACH_ROW (row, count)
      source_read_units (source, layer, x, clamp_index (top + row, rows),
          quad_units (layer), true, stored[row]);
  } else {
    FOR_EACH_ROW (row, count)
      gather_lanes (
          p, source, layer, x, clamp_index (top + row, rows), stored[row]);
  }

  FOR_EACH_ROW (row, count) {
    unpack_quad (0.0f, quads[row].lanes);
    FOR_EACH_LANE (lane, layer) {
      int c = lane_component (layer, lane);

      quads[row].lanes[lane] = c == BLOCK_ALPHA
          ? source_read_block_alpha (source,
                clamp_index (x, p->layers[layer].units),
                clamp_index (top + row, rows))
          : source_decode (
                source, c, stored[row][c % 4][lane_column (layer, lane, 0)]);
    }
  }
  if (has_curves (p))
    prepare_quads (p, layer, true, count, quads);
  else
    prepare_quads (p, layer, false, count, quads);
}

/* Finishes and stores the part of a column of quads, at most a tile's, that is
 * inside the picture. */
INLINE void
write_quads (params_t p, const image_t *source, const image_t *target,
    int layer, int x, int top, int rows, quad_t *quads, const quad_t *filtered)
{
  int slots = n_slots (layer), first = x * quad_units (layer);
  int count = p->layers[layer].rows - top;

  FOR_EACH_ROW (row, rows) {
    FOR_EACH_UNIT (unit, layer)
      finish_unit (p, layer, quads[row].lanes + unit * slots,
          filtered[row].lanes + unit * slots);
  }

  if (!REPLACES_TRANSPARENT && is_inside (p, layer, x) &&
      target_is_aligned (target, layer, quad_units (layer))) {
    FOR_EACH_ROW (row, rows) {
      uint stored[4][MAX_SAMPLES];

      FOR_EACH_LANE (lane, layer) {
        int c = lane_component (layer, lane);

        if (c != BLOCK_ALPHA)
          stored[c % 4][lane_column (layer, lane, 0)] =
              target_encode (c, quads[row].lanes[lane], 0.5f);
      }
      if (row < count)
        target_write_units (
            target, layer, x, top + row, quad_units (layer), true, stored);
    }
    return;
  }
  FOR_EACH_ROW (row, rows) {
    FOR_EACH_UNIT (unit, layer) {
      float *samples = quads[row].lanes + unit * slots;

      if (row >= count || first + unit >= p->layers[layer].units)
        continue;
      if (REPLACES_TRANSPARENT)
        write_if_visible (
            source, target, layer, first + unit, top + row, samples);
      else
        target_write_unit (target, layer, first + unit, top + row, samples);
    }
  }
}
