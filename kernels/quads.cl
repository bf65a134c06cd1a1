/* A quad is as many units as fit a float4: what a GPU work-item loads in one
 * access. Its four samples are its lanes. */

#define PASTE(a, b) a##b
#define VECTOR_OF(type) PASTE (type, 4)

#define FOR_EACH_LANE(lane, layer) \
  UNROLL (lane, 4)                 \
    if (lane < quad_units (layer) * n_slots (layer))

typedef struct {
  float lanes[4];
} quad_t;

INLINE float4
pack_quad (quad_t quad)
{
  return (float4) (quad.lanes[0], quad.lanes[1], quad.lanes[2], quad.lanes[3]);
}

INLINE quad_t
unpack_quad (float4 vector)
{
  quad_t quad = { { vector.x, vector.y, vector.z, vector.w } };

  return quad;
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

/* Whether quad x is one aligned vector in every row of the picture. */
INLINE bool
is_vector (params_t p, const picture_t *picture, int layer, int x, int size)
{
  bool whole = is_interleaved (layer) && n_slots (layer) != 3 && x >= 0 &&
      ((size_t) picture->planes[layer] | picture->strides[layer]) % size == 0;

  FOR_EACH_LANE (lane, layer)
    whole &= lane_column (layer, lane, x) <
        p->components[lane_component (layer, lane)].width;
  return whole;
}

INLINE float
load_lane (
    params_t p, const picture_t *source, int layer, int lane, int x, int y)
{
  int c = lane_component (layer, lane);

  return load_sample (source, c,
      clamp_index (lane_column (layer, lane, x), p->components[c].width), y);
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
  FOR_EACH_ROW (row, count)
  {
    FOR_EACH_UNIT (unit, layer)
    prepare_unit (p, layer, curves, quads[row].lanes + unit * n_slots (layer));
  }
}

/* Loads and prepares quad x of count rows. Outside the picture, the edge
 * repeats. No test lies between the loads, so they are in flight together. */
INLINE void
read_quads (params_t p, const picture_t *source, int layer, int x, int top,
    int count, quad_t *quads)
{
  typedef VECTOR_OF (SOURCE_TYPE) stored_t;
  int rows = p->layers[layer].rows;

  if (is_vector (p, source, layer, x, sizeof (stored_t))) {
    FOR_EACH_ROW (row, count)
    {
      int y = clamp_index (top + row, rows);
      stored_t stored = ((global stored_t *) row_of (source, layer, 0, y))[x];

      quads[row] = unpack_quad ((float4) (decode (stored.x), decode (stored.y),
          decode (stored.z), decode (stored.w)));
    }
  } else {
    FOR_EACH_ROW (row, count)
    {
      quads[row] = unpack_quad (0.0f);
      FOR_EACH_LANE (lane, layer)
        quads[row].lanes[lane] = load_lane (
            p, source, layer, lane, x, clamp_index (top + row, rows));
    }
  }

  if (has_curves (p))
    prepare_quads (p, layer, true, count, quads);
  else
    prepare_quads (p, layer, false, count, quads);
}

/* Finishes and stores the part of a tile's column that is inside the picture.
 */
INLINE void
write_quads (params_t p, const picture_t *target, int layer, int x, int top,
    quad_t *quads, const quad_t *filtered)
{
  typedef VECTOR_OF (TARGET_TYPE) stored_t;
  int slots = n_slots (layer), first = x * quad_units (layer);
  int count = p->layers[layer].rows - top;

  UNROLL (row, GST_CL_TILE_ROWS) {
    FOR_EACH_UNIT (unit, layer)
    finish_unit (p, layer, quads[row].lanes + unit * slots,
        filtered[row].lanes + unit * slots);
  }

  if (is_vector (p, target, layer, x, sizeof (stored_t))) {
    FOR_EACH_ROW (row, count)
    {
      const float *codes = quads[row].lanes;

      ((global stored_t *) row_of (target, layer, 0, top + row))[x] =
          (stored_t) (encode (codes[0]), encode (codes[1]), encode (codes[2]),
              encode (codes[3]));
    }
    return;
  }
  FOR_EACH_ROW (row, count)
  {
    FOR_EACH_UNIT (unit, layer)
    {
      if (first + unit < p->layers[layer].units)
        store_unit (target, layer, first + unit, top + row,
            quads[row].lanes + unit * slots);
    }
  }
}
