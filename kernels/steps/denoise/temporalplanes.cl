/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Leads to and from the planes of temporal.cl. */

#include "loops/samples.cl"
#include "steps/denoise.cl"

INLINE long
find_sample (params_t p, int c, int x, int y)
{
  const struct plane *plane = &p->denoise.planes[c];

  return plane->start + (long) y * plane->pitch + x;
}

/* The edges repeat to the end of the last cell. */
INLINE void
unpack_layer (
    params_t p, int layer, const image_t *source, global ushort *planes)
{
#if SHAPE_STRIPS
  const GstClLayerParams *l = &p->layers[layer];

  FOR_EACH_PIECE (piece, l->units, round_up (l->rows, 8)) {
    FOR_EACH_X (unit, 0, l->units) {
      float samples[4];

      source_read_unit (
          source, layer, unit, LESSER (piece.y, l->rows - 1), samples);
      FOR_EACH_FILTERED_SLOT (slot, layer)
        planes[find_sample (p, component_in (layer, slot),
            column_of (layer, slot, unit), piece.y)] =
            (int) (samples[slot] * PLANE_SCALE);
    }
    FOR_EACH_COMPONENT (c, layer) {
      int width = is_filtered (c) ? p->components[c].width : 0;
      global ushort *row = planes + find_sample (p, c % 3, 0, piece.y);

      for (int x = width; x % 8 != 0; x++)
        row[x] = row[width - 1];
    }
  }
#else
  FOR_EACH_QUAD_COLUMN (piece, p, layer) {
    quad_t quads[GST_CL_TILE_ROWS];
    int top = piece.y * GST_CL_TILE_ROWS;

    read_quads (p, source, layer, piece.begin, top, GST_CL_TILE_ROWS, quads);
    UNROLL (i, 3 * GST_CL_TILE_ROWS) {
      int c = i % 3, count = quad_units (layer) * per_unit (layer, c);
      uint words[MAX_WORDS] = { 0 };

      if (count == 0)
        continue;
      FOR_EACH_LANE (lane, layer) {
        int x = lane_column (layer, lane, 0);

        if (lane_component (layer, lane) == c)
          words[x / 2] |= (uint) (quads[i / 3].lanes[lane] * PLANE_SCALE)
              << x % 2 * 16;
      }
      store_words (
          (global uchar *) (planes + find_sample (p, c, 0, top + i / 3)),
          piece.begin, 2 * count, true, words);
    }
  }
#endif
}

/* Reads the source into the planes in the work buffer. */
INLINE void
unpack_planes (params_t p, global float *work, const image_t *source)
{
  unpack_layer (p, MAIN, source, (global ushort *) work);
  if (N_LAYERS > 1)
    unpack_layer (p, CHROMA, source, (global ushort *) work);
}

INLINE float
get_filtered (
    params_t p, global const void *planes, int c, int x, int y, float sample)
{
  return ((global const ushort *) planes)[find_sample (p, c, x, y)] *
      (1.0f / PLANE_SCALE);
}

/* Writes the bilateral filter's result to the target. */
INLINE void
pack_planes (params_t p, global float *work, const image_t *source,
    const image_t *target)
{
  write_samples (p, source, target, work);
}

/* Writes the history to the target, for a later pass to filter. */
INLINE void
pack_history (params_t p, global uchar *next, const image_t *source,
    const image_t *target)
{
  write_samples (
      p, source, target, (global ushort *) next + p->denoise.history);
}
