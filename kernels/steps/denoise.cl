/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A median or a bilateral mean of nine samples, or DCT shrinkage.
 *
 * For the DCT, each component has two planes of 16 bits, with a margin of 8 all
 * round: its samples, and their noise, signed and in DCT_NOISE_UNITs. A row
 * holds every eighth sample from column 0, then every eighth from column 1, and
 * so on: so neighbouring blocks lie side by side in memory. */

/* From a code to a sample in a plane, here and in temporal.cl. */
#define PLANE_SCALE ((float) (1 << (16 - DEPTH)))

INLINE void
prepare_samples (params_t p, int layer, float *samples)
{
}

/* A mean of codes is in range, so it needs no clamp. */
INLINE float
finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit)
{
  return filtered;
}

#if IS_AROUND

INLINE float
middle_of (float a, float b, float c)
{
  return GREATER (LESSER (a, b), LESSER (GREATER (a, b), c));
}

INLINE float
median (float around[3][3])
{
  float lows[3], middles[3], highs[3];

  UNROLL (i, 3) {
    float a = around[0][i], b = around[1][i], c = around[2][i];

    lows[i] = LESSER (a, LESSER (b, c));
    middles[i] = middle_of (a, b, c);
    highs[i] = GREATER (a, GREATER (b, c));
  }
  return middle_of (GREATER (lows[0], GREATER (lows[1], lows[2])),
      middle_of (middles[0], middles[1], middles[2]),
      LESSER (highs[0], LESSER (highs[1], highs[2])));
}

/* A mean in which a neighbour counts less the more it differs. */
INLINE float
bilateral_mean (params_t p, float around[3][3])
{
  float side = p->denoise.side_weight, sum = 0.0f, total = 1.0f;

  UNROLL (i, 9) {
    float difference = around[i / 3][i % 3] - around[1][1];
    float likeness = GREATER (
        1.0f - difference * difference * p->denoise.inverse_square, 0.0f);
    float weight = likeness * likeness * (i % 2 ? side : side * side);

    if (i != 4) {
      sum += weight * difference;
      total += weight;
    }
  }
  return around[1][1] + sum / total;
}

INLINE float
combine_around (params_t p, float around[3][3])
{
  return IS_MEDIAN ? median (around) : bilateral_mean (p, around);
}

#elif DCT_SHIFTS > 0

KERNEL
spread_planes (IMAGE (source), GstClPassParams params, global float *work)
{
  const GstClPassParams p = params;
  picture_t source;

  INIT_SOURCE (&source);
  UNROLL (i, 3) {
    const struct cells c = p.denoise.components[i];
    int cells = c.across;

    if (!is_filtered (i))
      continue;
    FOR_EACH_PIECE (piece, cells, 8 * c.down) {
      int y = clamp_index (piece.y - 8, p.layers[layer_of (i)].rows);

      for (int column = 0; column < 8; column++) {
        global ushort *run =
            (global ushort *) work + (8L * piece.y + column) * cells;

        FOR_EACH_X (cell, piece.begin, piece.end) {
          int x = clamp_index (8 * cell + column - 8, p.components[i].width);

          (run + c.samples)[cell] =
              (int) (load_sample (&source, i, x, y) * PLANE_SCALE);
          (run + c.noise)[cell] = 0;
        }
      }
    }
  }
}

INLINE void
gather_layer (params_t p, int layer, const picture_t *source,
    const picture_t *target, global const short *work)
{
  FOR_EACH_TALL_PIECE (piece, p->layers[layer].units, p->layers[layer].rows) {
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4], filtered[4];

      load_unit (source, layer, unit, piece.y, samples);
      FOR_EACH_FILTERED_SLOT (slot, layer) {
        const struct cells *c =
            &p->denoise.components[component_in (layer, slot)];
        global const short *row =
            work + c->noise + (piece.y + 8L) * 8 * c->across;
        int x = column_of (layer, slot, unit) + 8;

        filtered[slot] = clamp_code (samples[slot] -
            row[(x & 7) * c->across + (x >> 3)] *
                (DCT_NOISE_UNIT / PLANE_SCALE));
      }
      finish_unit (p, layer, samples, filtered);
      store_unit (target, layer, unit, piece.y, samples);
    }
  }
}

KERNEL
gather_planes (
    IMAGE (source), IMAGE (target), GstClPassParams params, global float *work)
{
  const GstClPassParams p = params;
  picture_t source, target;

  INIT_SOURCE (&source);
  INIT_TARGET (&target);
  gather_layer (&p, MAIN, &source, &target, (global short *) work);
  if (CHROMA_PLANES > 0)
    gather_layer (&p, CHROMA, &source, &target, (global short *) work);
}

#endif

#if IS_TEMPORAL

/* These two lead to and from temporal.cl's planes. */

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
    params_t p, int layer, const picture_t *source, global ushort *planes)
{
  const GstClLayerParams *l = &p->layers[layer];

  FOR_EACH_TALL_PIECE (piece, l->units, round_up (l->rows, 8)) {
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4];

      load_unit (source, layer, unit, LESSER (piece.y, l->rows - 1), samples);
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

KERNEL
unpack_planes (IMAGE (source), GstClPassParams params, global float *work)
{
  const GstClPassParams p = params;
  picture_t source;

  INIT_SOURCE (&source);
  unpack_layer (&p, MAIN, &source, (global ushort *) work);
  if (CHROMA_PLANES > 0)
    unpack_layer (&p, CHROMA, &source, (global ushort *) work);
}

INLINE void
pack_layer (params_t p, int layer, const picture_t *source,
    const picture_t *target, global ushort *planes)
{
  FOR_EACH_TALL_PIECE (piece, p->layers[layer].units, p->layers[layer].rows) {
    FOR_EACH_X (unit, piece.begin, piece.end) {
      float samples[4], filtered[4];

      /* Only alpha is still needed from the source. */
      load_unit (source, layer, unit, piece.y, samples);
      FOR_EACH_FILTERED_SLOT (slot, layer)
        filtered[slot] = *plane_sample (p, layer, slot, planes, unit, piece.y) *
            (1.0f / PLANE_SCALE);
      finish_unit (p, layer, samples, filtered);
      store_unit (target, layer, unit, piece.y, samples);
    }
  }
}

KERNEL
pack_planes (IMAGE (source), IMAGE (target), GstClPassParams params,
    global float *work, IMAGE (previous), IMAGE (next))
{
  const GstClPassParams p = params;
  global ushort *planes = IS_BILATERAL
      ? (global ushort *) work
      : (global ushort *) next0 + p.denoise.history;
  picture_t source, target;

  INIT_SOURCE (&source);
  INIT_TARGET (&target);
  pack_layer (&p, MAIN, &source, &target, planes);
  if (CHROMA_PLANES > 0)
    pack_layer (&p, CHROMA, &source, &target, planes);
}

#endif
