/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Blends a sprite into the area of the target that has its size, in place.
 *
 * A sprite has a plane for each of the target's components, at full size and
 * multiplied by alpha, and a plane of alpha. All go up to USHRT_MAX. */

/* The pixels that a unit of the main layer is wide, as 2 in YUY2. */
#define UNIT_PIXELS per_unit (MAIN, LUMA)
/* The units of the main layer that share one of the chroma layer. */
#define BLOCK_WIDTH (N_LAYERS > 1 ? 1 << target_x_shift : 1)
#define BLOCK_ROWS (1 << target_y_shift)
#define BLOCK_UNITS (BLOCK_WIDTH * BLOCK_ROWS)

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

/* Gives the codes for a unit's slots. */
INLINE void
mix_unit (const image_t *sprite, const image_t *target, int layer, int unit,
    int y, float *samples)
{
  float opacity = 1.0f;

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
}

INLINE void
blend_row (
    const image_t *sprite, const image_t *target, int layer, int units, int y)
{
  FOR_EACH_X (x, 0, units) {
    float samples[4];

    mix_unit (sprite, target, layer, x, y, samples);
    target_write_unit (target, layer, x, y, samples);
  }
}

/* A GPU's work-item reads all of its block before it writes any, and so waits
 * for memory once. */
INLINE void
blend_block (
    const image_t *sprite, const image_t *target, int units, int x, int y)
{
  float chroma[4], others[BLOCK_UNITS][4];

  if (N_LAYERS > 1 && y < target->chroma_rows)
    mix_unit (sprite, target, CHROMA, x, y, chroma);
  UNROLL (i, BLOCK_UNITS)
    mix_unit (sprite, target, MAIN,
        LESSER (x * BLOCK_WIDTH + i % BLOCK_WIDTH, units - 1),
        LESSER (y * BLOCK_ROWS + i / BLOCK_WIDTH, target->rows - 1), others[i]);
  if (N_LAYERS > 1 && y < target->chroma_rows)
    target_write_unit (target, CHROMA, x, y, chroma);
  UNROLL (i, BLOCK_UNITS) {
    int unit = x * BLOCK_WIDTH + i % BLOCK_WIDTH;
    int row = y * BLOCK_ROWS + i / BLOCK_WIDTH;

    if (unit < units && row < target->rows)
      target_write_unit (target, MAIN, unit, row, others[i]);
  }
}

/* Pieces count blocks. Chroma is weighed by the alpha that the target had
 * before. A field can end in a row that has no chroma of its own. */
INLINE void
blend_sprite (const image_t *sprite, const image_t *target)
{
  int units = (target->width + UNIT_PIXELS - 1) / UNIT_PIXELS;
  int blocks = (units + BLOCK_WIDTH - 1) / BLOCK_WIDTH;

  FOR_EACH_PIECE (piece, blocks, (target->rows + BLOCK_ROWS - 1) / BLOCK_ROWS) {
    int top = piece.y * BLOCK_ROWS;

    if (!SHAPE_STRIPS) {
      blend_block (sprite, target, units, piece.begin, piece.y);
      continue;
    }
    if (N_LAYERS > 1 && piece.y < target->chroma_rows)
      blend_row (sprite, target, CHROMA, blocks, piece.y);
    for (int y = top; y < LESSER (top + BLOCK_ROWS, target->rows); y++)
      blend_row (sprite, target, MAIN, units, y);
  }
}
