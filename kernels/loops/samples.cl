/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loops for a step with kernels of its own, between the source or the target
 * and memory of the step's. A CPU takes rows, and a GPU's work-item a column
 * of quads as high as a tile. The host calls gst_cl_pass_dispatch_samples(). */

#include "loops/units.cl"

#if !SHAPE_STRIPS
#include "loops/quads.cl"

INLINE int
count_quads (params_t p, int layer)
{
  return round_up (p->layers[layer].units, 8) / quad_units (layer);
}

INLINE int
count_columns_down (params_t p, int layer)
{
  return round_up (p->layers[layer].rows, 8) / GST_CL_TILE_ROWS;
}

/* A piece is a column of quads; the layers have work-items of their own. They
 * reach to a multiple of 8 units and rows. */
#define FOR_EACH_QUAD_COLUMN(piece, p, layer)                                 \
  FOR_EACH_LATER_PIECE (piece,                                                \
      (layer) == MAIN ? 0                                                     \
                      : count_quads (p, MAIN) * count_columns_down (p, MAIN), \
      count_quads (p, layer), count_columns_down (p, layer))
#endif

/* The step defines this for write_samples(). It gives the filtered value of a
 * sample. A GPU also asks for those up to the next multiple of 8 units and
 * rows.
 */
INLINE float get_filtered (
    params_t p, global const void *data, int c, int x, int y, float sample);

INLINE void
write_layer_samples (params_t p, int layer, const image_t *source,
    const image_t *target, global const void *data)
{
  const GstClLayerParams *l = &p->layers[layer];

#if SHAPE_STRIPS
  FOR_EACH_PIECE (piece, l->units, l->rows) {
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4], filtered[4];

      source_read_unit (source, layer, unit, piece.y, samples);
      FOR_EACH_FILTERED_SLOT (slot, layer)
        filtered[slot] = get_filtered (p, data, component_in (layer, slot),
            column_of (layer, slot, unit), piece.y, samples[slot]);
      finish_unit (p, layer, samples, filtered);
      target_write_unit (target, layer, unit, piece.y, samples);
    }
  }
#else
  FOR_EACH_QUAD_COLUMN (piece, p, layer) {
    quad_t quads[GST_CL_TILE_ROWS], filtered[GST_CL_TILE_ROWS] = { 0 };
    int top = piece.y * GST_CL_TILE_ROWS;

    read_quads (p, source, layer, piece.begin, top, GST_CL_TILE_ROWS, quads);
    UNROLL (row, GST_CL_TILE_ROWS) {
      FOR_EACH_LANE (lane, layer) {
        int c = lane_component (layer, lane);

        if (is_filtered (c))
          filtered[row].lanes[lane] =
              get_filtered (p, data, c, lane_column (layer, lane, piece.begin),
                  top + row, quads[row].lanes[lane]);
      }
    }
    write_quads (p, source, target, layer, piece.begin, top, GST_CL_TILE_ROWS,
        quads, filtered);
  }
#endif
}

/* Writes the target from the source and the filtered values. */
INLINE void
write_samples (params_t p, const image_t *source, const image_t *target,
    global const void *data)
{
  write_layer_samples (p, MAIN, source, target, data);
  if (N_LAYERS > 1)
    write_layer_samples (p, CHROMA, source, target, data);
}
