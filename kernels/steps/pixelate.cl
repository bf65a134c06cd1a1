/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each square the mean of its samples, in three kernels.
 *
 * Each component has a plane of floats in the work buffer, as wide as itself
 * and with one row for each row of squares. It holds the sum down each column,
 * and then the mean of that column's square. */

#include "lib/means.cl"

INLINE void
pixelate_unit (params_t p, int layer, bool curves, float *samples)
{
  weigh_by_alpha (layer, samples);
}

INLINE global float *
sums_row (params_t p, int c, global float *work, long row)
{
  return work + p->pixelate.components[c].plane +
      row * round_up (p->components[c].width, 16);
}

INLINE global float *
sum_of (params_t p, int layer, int slot, global float *work, int unit, int row)
{
  return sums_row (p, component_in (layer, slot), work, row) +
      column_of (layer, slot, unit);
}

/* Returns the first sample of a square, within so many. */
INLINE int
square_start (const struct squares *squares, int index, int samples)
{
  return clamp_index (index * squares->side - squares->phase, samples + 1);
}

INLINE void
add_rows (params_t p, int layer, bool curves, const image_t *source, int top,
    int count, global float *work, const piece_t *piece)
{
  FOR_EACH_X (unit, piece->begin, piece->end) {
    float sums[4];

    FOR_EACH_FILTERED_SLOT (slot, layer)
      sums[slot] = *sum_of (p, layer, slot, work, unit, piece->y);
    for (int dy = 0; dy < count; dy++) {
      float samples[4];

      source_read_unit (source, layer, unit, top + dy, samples);
      prepare_unit (p, layer, curves, samples);
      FOR_EACH_FILTERED_SLOT (slot, layer)
        sums[slot] += samples[slot];
    }
    FOR_EACH_FILTERED_SLOT (slot, layer)
      *sum_of (p, layer, slot, work, unit, piece->y) = sums[slot];
  }
}

INLINE void
sum_layer (params_t p, int layer, const image_t *source, global float *work)
{
  const struct squares *down =
      &p->pixelate.components[layer == MAIN ? LUMA : CB].y;

  FOR_EACH_PIECE (piece, p->layers[layer].units, down->count) {
    int top = square_start (down, piece.y, p->layers[layer].rows);
    int bottom = square_start (down, piece.y + 1, p->layers[layer].rows);
    /* A CPU vectorises only the innermost loop. */
    int batch = IS_VECTORISED ? 1 : bottom - top;

    FOR_EACH_FILTERED_SLOT (slot, layer) {
      FOR_EACH_X (unit, piece.begin, piece.end)
        *sum_of (p, layer, slot, work, unit, piece.y) = 0.0f;
    }
    for (int y = top; y < bottom; y += batch) {
      if (has_curves (p))
        add_rows (p, layer, true, source, y, batch, work, &piece);
      else
        add_rows (p, layer, false, source, y, batch, work, &piece);
    }
  }
}

/* Reads the source, and sums each column within each row of squares. */
INLINE void
sum_rows (params_t p, global float *work, const image_t *source)
{
  sum_layer (p, MAIN, source, work);
  if (N_LAYERS > 1)
    sum_layer (p, CHROMA, source, work);
}

/* Replaces each column's sum with the mean of its square. */
INLINE void
average_squares (params_t p, global float *work)
{
  UNROLL (c, N_COMPONENTS) {
    const struct mosaic *m = &p->pixelate.components[c];
    int width = p->components[c].width;
    int rows = p->layers[layer_of (c)].rows;

    FOR_EACH_PIECE (piece, m->x.count, m->y.count) {
      global float *row = sums_row (p, c, work, piece.y);
      int height = square_start (&m->y, piece.y + 1, rows) -
          square_start (&m->y, piece.y, rows);

      for (int i = piece.begin; i < piece.end; i++) {
        int left = square_start (&m->x, i, width);
        int right = square_start (&m->x, i + 1, width);
        float sum = 0.0f;

        for (int x = left; x < right; x++)
          sum += row[x];
        sum /= (right - left) * height;
        /* The last unit of YUY2 may have a sample more. Not right == width:
         * NVIDIA's compiler gets that wrong for the result of a clamp. */
        for (int x = left; x < right + (i == m->x.count - 1 && width % 2); x++)
          row[x] = sum;
      }
    }
  }
}

INLINE void
paint_layer (params_t p, int layer, const image_t *source,
    const image_t *target, global float *work)
{
  const struct squares *down =
      &p->pixelate.components[layer == MAIN ? LUMA : CB].y;

  FOR_EACH_TALL_PIECE (
      piece, GST_CL_TILE_ROWS, p->layers[layer].units, p->layers[layer].rows) {
    /* A GPU has no quick division of integers. */
    int row = (int) ((piece.y + down->phase + 0.5f) * (1.0f / down->side));

    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4], means[4];

      /* Only the padding of RGBx is still needed from the source. */
      source_read_unit (source, layer, unit, piece.y, samples);
      FOR_EACH_FILTERED_SLOT (slot, layer)
        means[slot] = *sum_of (p, layer, slot, work, unit, row);
      finish_unit (p, layer, samples, means);
      target_write_unit (target, layer, unit, piece.y, samples);
    }
  }
}

/* Writes the means to the target. */
INLINE void
paint_squares (params_t p, global float *work, const image_t *source,
    const image_t *target)
{
  paint_layer (p, MAIN, source, target, work);
  if (N_LAYERS > 1)
    paint_layer (p, CHROMA, source, target, work);
}
