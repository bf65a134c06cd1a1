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

/* Loads and prepares a quad. Outside the picture, the edge repeats. */
INLINE quad_t
read_quad (params_t p, const picture_t *source, int layer, int x, int y)
{
  typedef VECTOR_OF (SOURCE_TYPE) stored_t;
  quad_t quad = { { 0 } };

  y = clamp_index (y, p->layers[layer].rows);
  if (is_vector (p, source, layer, x, sizeof (stored_t))) {
    stored_t stored = ((global stored_t *) row_of (source, layer, 0, y))[x];

    quad = unpack_quad ((float4) (decode (stored.x), decode (stored.y),
        decode (stored.z), decode (stored.w)));
  } else {
    FOR_EACH_LANE (lane, layer)
      quad.lanes[lane] = load_lane (p, source, layer, lane, x, y);
  }

  UNROLL (unit, 4) {
    if (unit < quad_units (layer))
      prepare_unit (
          p, layer, has_curves (p), quad.lanes + unit * n_slots (layer));
  }
  return quad;
}

/* Finishes and stores the part of a quad that is inside the picture. */
INLINE void
write_quad (params_t p, const picture_t *target, int layer, int x, int y,
    quad_t quad, quad_t filtered)
{
  typedef VECTOR_OF (TARGET_TYPE) stored_t;
  int slots = n_slots (layer), units = quad_units (layer);

  if (y >= p->layers[layer].rows)
    return;

  UNROLL (unit, 4) {
    if (unit < units)
      finish_unit (
          p, layer, quad.lanes + unit * slots, filtered.lanes + unit * slots);
  }

  if (is_vector (p, target, layer, x, sizeof (stored_t))) {
    ((global stored_t *) row_of (target, layer, 0, y))[x] =
        (stored_t) (encode (quad.lanes[0]), encode (quad.lanes[1]),
            encode (quad.lanes[2]), encode (quad.lanes[3]));
    return;
  }
  UNROLL (unit, 4) {
    if (unit < units && x * units + unit < p->layers[layer].units)
      store_unit (
          target, layer, x * units + unit, y, quad.lanes + unit * slots);
  }
}
