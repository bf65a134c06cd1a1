/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Leads to and from the planes of temporal.cl. */

#include "steps/denoise.cl"

INLINE global ushort *
plane_sample (
    params_t p, int layer, int slot, global ushort *planes, int unit, int y)
{
  const struct plane *plane = &p->denoise.planes[component_in (layer, slot)];

  return planes + plane->start + (long) y * plane->pitch +
      column_of (layer, slot, unit);
}

/* The edge repeats to the end of the last cell. */
INLINE void
unpack_layer (
    params_t p, int layer, const image_t *source, global ushort *planes)
{
  const GstClLayerParams *l = &p->layers[layer];

  FOR_EACH_TALL_PIECE (piece, l->units, round_up (l->rows, 8)) {
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4];

      source_read_unit (
          source, layer, unit, LESSER (piece.y, l->rows - 1), samples);
      FOR_EACH_FILTERED_SLOT (slot, layer)
        *plane_sample (p, layer, slot, planes, unit, piece.y) =
            (int) (samples[slot] * PLANE_SCALE);
    }
    FOR_EACH_COMPONENT (c, layer) {
      global ushort *row =
          plane_sample (p, layer, slot_of (layer, c), planes, 0, piece.y);
      int width =
          is_filtered (c) && piece.end == l->units ? p->components[c].width : 0;

      for (int x = width; x % 8 != 0; x++)
        row[x] = row[width - 1];
    }
  }
}

/* Reads the source into the planes in the work buffer. */
INLINE void
unpack_planes (params_t p, global float *work, const image_t *source)
{
  unpack_layer (p, MAIN, source, (global ushort *) work);
  if (N_LAYERS > 1)
    unpack_layer (p, CHROMA, source, (global ushort *) work);
}

INLINE void
pack_layer (params_t p, int layer, const image_t *source, const image_t *target,
    global ushort *planes)
{
  FOR_EACH_TALL_PIECE (piece, p->layers[layer].units, p->layers[layer].rows) {
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4], filtered[4];

      /* Only alpha is still needed from the source. */
      source_read_unit (source, layer, unit, piece.y, samples);
      FOR_EACH_FILTERED_SLOT (slot, layer)
        filtered[slot] = *plane_sample (p, layer, slot, planes, unit, piece.y) *
            (1.0f / PLANE_SCALE);
      finish_unit (p, layer, samples, filtered);
      target_write_unit (target, layer, unit, piece.y, samples);
    }
  }
}

/* Writes the bilateral filter's result to the target, or else the history. */
INLINE void
pack_planes (params_t p, global float *work, const image_t *source,
    const image_t *target, global uchar *next)
{
  global ushort *planes = IS_BILATERAL
      ? (global ushort *) work
      : (global ushort *) next + p->denoise.history;

  pack_layer (p, MAIN, source, target, planes);
  if (N_LAYERS > 1)
    pack_layer (p, CHROMA, source, target, planes);
}
