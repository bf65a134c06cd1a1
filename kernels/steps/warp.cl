/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the source and the cells that warp/cells.cl has described, and writes
 * the target. A GPU's work-item makes one column of a cell's units, and a CPU
 * makes several side by side. */

#include "steps/warp/general.cl"
#include "steps/warp/plain.cl"

/* The pixels that a unit covers, along x (0) or y (1). */
INLINE int
size_unit (int layer, int axis)
{
  return layer == CHROMA ? block_of (layer, 0, axis)
      : axis             ? 1
                         : per_unit (layer, LUMA);
}

INLINE int
units_per_cell (int layer)
{
  return GST_CL_CELL_WIDTH / size_unit (layer, 0);
}

INLINE void
write_codes (const image_t *target, int layer, int unit, int row, int count,
    const codes_t *codes)
{
  FOR_EACH_X (i, 0, count) {
    float samples[] = { codes->of[0][i], codes->of[1][i], codes->of[2][i],
      codes->of[3][i] };

    target_write_unit (target, layer, unit + i, row, samples);
  }
}

/* Makes count columns of a cell, from this unit of the target on. */
INLINE void
make_columns (values_t v, const image_t *source, const image_t *target,
    global const GstClWarpCell *cell, int layer, int unit, int count,
    int cell_row)
{
  int height = GST_CL_CELL_HEIGHT / size_unit (layer, 1),
      top = cell_row * height;
  int n_rows = LESSER (
      height, (layer == MAIN ? target->rows : target->chroma_rows) - top);
  int kind = cell->kind;
  codes_t codes;

  /* This also serves for the padding of RGBx. */
  FOR_EACH_LANE (i) {
    UNROLL (slot, 4)
      codes.of[slot][i] = v->border[component_in (layer, slot) % 4];
  }
  if (kind == GST_CL_CELL_PLAIN &&
      count == LESSER (N_LANES, units_per_cell (layer))) {
    columns_t columns[3];

    FOR_EACH_SPOT (spot, layer)
      find_columns (v, cell, layer, spot, (uint) unit % units_per_cell (layer),
          &columns[spot]);
    for (int row = 0; row < n_rows; row++) {
      FOR_EACH_SPOT (spot, layer)
        make_plain_spots (v, source, layer, spot, &columns[spot], row, &codes);
      write_codes (target, layer, unit, top + row,
          LESSER (N_LANES, units_per_cell (layer)), &codes);
    }
    return;
  }
  LOOP (row, n_rows) {
    FOR_EACH_SPOT (spot, layer) {
      if (kind != GST_CL_CELL_BORDER)
        make_general_spots (v, source, layer, spot, unit, top + row, &codes);
    }
    write_codes (target, layer, unit, top + row, count, &codes);
  }
}

INLINE void
warp_layer (values_t v, const image_t *source, const image_t *target,
    global const GstClWarpCell *cells, int layer)
{
  int n_units =
      (target->width + size_unit (layer, 0) - 1) / size_unit (layer, 0);
  int first_item = layer == MAIN
      ? 0
      : v->cells_across * v->cells_down * units_per_cell (MAIN);
  int step = LESSER (N_LANES, units_per_cell (layer));

  FOR_EACH_LATER_PIECE (piece, first_item,
      v->cells_across * units_per_cell (layer), v->cells_down) {
    for (int unit = piece.begin; unit < LESSER (piece.end, n_units);
         unit += step)
      make_columns (v, source, target,
          cells + piece.y * v->cells_across +
              (uint) unit / units_per_cell (layer),
          layer, unit, IS_VECTORISED ? LESSER (step, n_units - unit) : 1,
          piece.y);
  }
}

INLINE void
warp_cells (values_t v, const image_t *source, const image_t *target,
    global const GstClWarpCell *cells)
{
  warp_layer (v, source, target, cells, MAIN);
  if (N_LAYERS > 1)
    warp_layer (v, source, target, cells, CHROMA);
}
