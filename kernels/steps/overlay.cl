/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Blends a sprite into the area of the target that has its size, in place.
 *
 * A sprite has a plane for each of the target's components, at full size and
 * multiplied by alpha, and a plane of alpha. All go up to USHRT_MAX. */

#define BLOCK_LAYER (N_LAYERS - 1)
/* The pixels that a unit of the main layer is wide, as 2 in YUY2. */
#define UNIT_PIXELS per_unit (MAIN, LUMA)

/* Added to the target's alpha, so that wholly transparent parts keep their
 * colour. */
#define LEAST_OPACITY 1e-9f

/* The mean over the pixels of one of the component's samples, from 0 to 1. */
INLINE float
read_sprite (const image_t *sprite, int plane, int c, int x, int y)
{
  int x_shift = c == CB || c == CR ? target_x_shift : 0;
  int y_shift = c == CB || c == CR ? target_y_shift : 0;
  int sum = 0;

  UNROLL (j, 2) {
    global const ushort *row = (global const ushort *) row_of (
        sprite, plane, LESSER ((y << y_shift) + j, sprite->rows - 1));

    UNROLL (i, 4)
      if (j < 1 << y_shift && i < 1 << x_shift)
        sum += row[((long) x << x_shift) + i];
  }
  return sum * (1.0f / USHRT_MAX / (1 << (x_shift + y_shift)));
}

INLINE void
blend_unit (
    const image_t *sprite, const image_t *target, int layer, int unit, int y)
{
  float samples[4], opacity = 1.0f;

  target_read_unit (target, layer, unit, y, samples);
  if (HAS_ALPHA)
    opacity = LEAST_OPACITY +
        samples[slot_of (layer, alpha_of (layer))] *
            (layer == MAIN ? 1.0f / MAX_CODE : 0.25f / MAX_CODE);
  FOR_EACH_SLOT (slot, layer) {
    int c = component_in (layer, slot), x = column_of (layer, slot, unit);

    if (c > ALPHA || (c == ALPHA && !HAS_ALPHA))
      continue;

    float alpha = read_sprite (sprite, ALPHA, c, x, y);
    float under = opacity * (1.0f - alpha);
    float mix =
        read_sprite (sprite, c, c, x, y) * MAX_CODE + under * samples[slot];

    if (c == ALPHA)
      mix = (alpha + under) * MAX_CODE;
    else if (HAS_ALPHA)
      mix *= divide (1.0f, alpha + under);
    samples[slot] = lesser (mix, MAX_CODE);
  }
  target_write_unit (target, layer, unit, y, samples);
}

/* A piece's columns are blocks. Their chroma comes first, as it is weighed by
 * the alpha that the target had before. */
INLINE void
blend_sprite (const image_t *sprite, const image_t *target)
{
  int x_shift = N_LAYERS > 1 ? target_x_shift : 0;
  int units = (target->width + UNIT_PIXELS - 1) / UNIT_PIXELS;

  FOR_EACH_PIECE (
      piece, (units + (1 << x_shift) - 1) >> x_shift, target->chroma_rows) {
    int end = LESSER ((piece.y + 1) << target_y_shift, target->rows);

    /* A field can end in a row that has no chroma of its own. */
    if (piece.y + 1 == target->chroma_rows)
      end = target->rows;
    if (N_LAYERS > 1) {
      FOR_EACH_X (x, piece.begin, piece.end)
        blend_unit (sprite, target, CHROMA, x, piece.y);
    }
    for (int y = piece.y << target_y_shift; y < end; y++) {
      FOR_EACH_COLUMN (
          x, piece.begin << x_shift, LESSER (piece.end << x_shift, units))
        blend_unit (sprite, target, MAIN, x, y);
    }
  }
}
