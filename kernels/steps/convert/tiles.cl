/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops of convert.cl for a GPU. A work-group writes one tile of the
 * target, which is usually one part; see batches.cl.
 *
 * Where chroma is reduced, a tile also has a halo of batches, and may take
 * several parts. Its pixels are converted once, into local memory, and the
 * inner batches are written from there. */

#include "steps/convert/batches.cl"
#include "steps/convert/chunks.cl"

#define CHROMA_WIDTH (BATCH_WIDTH >> target_x_shift)
#define CHROMA_ROWS (BATCH_ROWS >> target_y_shift)

/* Gives each row of a batch's pixels, or of its subsampled chroma, their bits.
 * The batch has their channels, or the pixels themselves if they are reduced.
 */
INLINE void
encode_batch (values_t p, bool is_chroma, int x, int y, batch_t *batch,
    uint stored[BATCH_ROWS][4][MAX_SAMPLES])
{
  const struct area *picture = &p->picture[is_chroma];
  int width = is_chroma ? CHROMA_WIDTH : BATCH_WIDTH;
  int rows = is_chroma ? CHROMA_ROWS : BATCH_ROWS;
  float thresholds[BATCH_ROWS][BATCH_WIDTH];

  x *= width;
  y *= rows;
  FOR_EACH_SAMPLE (row, i, LUMA_GROUP, width)
    thresholds[row][i] = 0.5f;
  if (p->dither) {
    FOR_EACH_SAMPLE (row, i, LUMA_GROUP, width)
      thresholds[row][i] += dither (x + i, y + row, 1.0f);
  }
  FOR_EACH_SAMPLE (row, i, LUMA_GROUP, width) {
    /* After the branch, so that a GPU clamps as it multiplies. */
    if (is_chroma)
      make_chroma (p, batch->of[row][i]);
    else if (!REDUCES)
      make_pixel (p, has_shoulder (p), batch->of[row][i]);
    encode_sample (
        is_chroma, batch->of[row][i], thresholds[row][i], i, stored[row]);
  }
  /* The last unit of a row may end beyond the picture. */
  if ((p->has_borders || LEAST_PIXELS > 1) &&
      !(is_inside (picture, x, y) &
          is_inside (picture, x + width - 1, y + rows - 1))) {
    FOR_EACH_SAMPLE (row, i, LUMA_GROUP, width)
      add_border (p, is_chroma, x + i, y + row, i, stored[row]);
  }
}

/* Writes a row of a batch: at once, or else as far as the target goes. */
INLINE void
write_layer (
    const image_t *target, int layer, int x, int y, uint stored[4][MAX_SAMPLES])
{
  int pixels = layer == CHROMA ? 1 << target_x_shift : LEAST_PIXELS;
  int count = BATCH_WIDTH / pixels;

  if ((x + 1) * BATCH_WIDTH <= target->width &&
      target_is_aligned (target, layer, count * LEAST_UNITS)) {
    target_write_units (target, layer, x, y, count * LEAST_UNITS, true, stored);
    return;
  }
#pragma nounroll
  for (int i = x * count; i < (x + 1) * count && i * pixels < target->width;
       i++) {
    target_write_units (target, layer, i, y, LEAST_UNITS, false, stored);
    FOR_EACH_STORED (c, layer) {
      UNROLL (j, MAX_SAMPLES) {
        int next = j + LEAST_UNITS * per_unit (layer, c);

        if (next < count * LEAST_UNITS * per_unit (layer, c))
          stored[c][j] = stored[c][next];
      }
    }
  }
}

INLINE void
write_batch (const inputs_t *in, int x, int y, batch_t *pixels, batch_t *chroma)
{
  uint stored[BATCH_ROWS][4][MAX_SAMPLES];

  encode_batch (in->p, false, x, y, pixels, stored);
  if (IS_SUBSAMPLED)
    encode_batch (in->p, true, x, y, chroma, stored);
  UNROLL (row, BATCH_ROWS) {
    if (y * BATCH_ROWS + row < in->target->rows)
      write_layer (in->target, MAIN, x, y * BATCH_ROWS + row, stored[row]);
    if (N_LAYERS > 1 && row < CHROMA_ROWS &&
        y * CHROMA_ROWS + row < in->target->chroma_rows)
      write_layer (in->target, CHROMA, x, y * CHROMA_ROWS + row, stored[row]);
  }
}

/* Gives the batches their groups' channels. They may be the same batch. */
INLINE void
scale_batch (const inputs_t *in, bool shares, const part_t *part,
    local float2 *sums, batch_t *luma, batch_t *chroma)
{
  if (shares) {
    add_chunks (in, LUMA_GROUP, part, sums, luma);
    if (CHROMA_CHANNELS)
      add_chunks (in, CHROMA_GROUP, part, sums, chroma);
  } else if (can_read_unscaled (in, part)) {
    read_unscaled_luma (in, part, luma);
    read_unscaled_chroma (in, part, chroma);
  } else {
    gather_batch (in, LUMA_GROUP, part, luma);
    if (CHROMA_CHANNELS)
      gather_batch (in, CHROMA_GROUP, part, chroma);
  }
}

/* Finds the work-item's batch in the part at left and top. */
INLINE void
place_item (values_t p, int left, int top, part_t *part)
{
  int item = get_local_id (0), shift = p->tilings[0].part_shift;

  part->left = left;
  part->top = top;
  part->x = left + (item & ((1 << shift) - 1));
  part->y = top + (item >> shift);
  part->has_batch = item >> shift >> p->tilings[1].part_shift == 0;
}

#if REDUCES

#define MOST_BATCHES (TILE_BATCHES * TILE_BATCH_ROWS)

/* For each row of each batch, a tile keeps these floats, in slots: each pixel's
 * luma and alpha, and then the channels of chroma, already summed across. Those
 * are of the batch's own samples, and of the nearest one on each side. */
#define SUMS_ACROSS (CHROMA_WIDTH + 2)
#define PIXEL_SLOT(i, c) ((c) == ALPHA ? BATCH_WIDTH + (i) : (i))
#define CHROMA_SLOT(i, c) \
  ((1 + KEEPS_ALPHA) * BATCH_WIDTH + (LESSER (c, 3) - 1) * SUMS_ACROSS + (i))
#define PIXEL_SLOT_CHANNELS (0x1 | KEEPS_ALPHA << ALPHA)
#define SLOT(tile, x, row, slot) \
  (tile)[(row) *TILE_PITCH + (slot) *TILE_BATCHES + (x)]

/* A pixel counts for its own sample of chroma, and may for those beside that.
 * x and y are in the tile. */
INLINE void
keep_batch (const inputs_t *in, const part_t *part, batch_t *pixels, int x,
    int y, local float *tile)
{
  const struct axis *across = &in->p->reduce_across;
  int size = 1 << target_x_shift;
  uint weights[3][MAX_WORDS];

  UNROLL (tap, 3)
    read_entries (get_weights (in, across, tap) +
            find_entry (across, part->x, BATCH_WIDTH),
        BATCH_WIDTH, weights[tap]);
  UNROLL (row, BATCH_ROWS) {
    float sums[SUMS_ACROSS][N_CHANNELS] = { 0 };

    UNROLL (i, BATCH_WIDTH) {
      float *v = pixels->of[row][i];

      make_pixel (in->p, has_shoulder (in->p), v);
      FOR_EACH_CHANNEL (c, PIXEL_SLOT_CHANNELS)
        SLOT (tile, x, y * BATCH_ROWS + row, PIXEL_SLOT (i, c)) = v[c];
      weigh_chroma (v);
      UNROLL (tap, 3) {
        bool may_count =
            tap == 0 ? i % size < size / 2 : tap == 1 || i % size > 0;

        FOR_EACH_CHANNEL (c, may_count ? REDUCED_CHANNELS : 0)
          sums[i / size + tap][c] += as_float (weights[tap][i]) * v[c];
      }
    }
    UNROLL (i, SUMS_ACROSS) {
      FOR_EACH_CHANNEL (c, REDUCED_CHANNELS)
        SLOT (tile, x, y * BATCH_ROWS + row, CHROMA_SLOT (i, c)) = sums[i][c];
    }
  }
}

/* Sums down the chroma of the batch at x and y of the tile. A tile lacks a halo
 * only on a side where no batch adds to its neighbour's. */
INLINE void
reduce_batch (const inputs_t *in, local const float *tile, int top, int x,
    int y, batch_t *chroma)
{
  values_t p = in->p;
  const struct axis *down = &p->reduce_down;
  int left = GREATER (x - 1, 0), right = LESSER (x + 1, p->tilings[0].tile - 1);

  UNROLL (row, CHROMA_ROWS) {
    int entry = find_entry (down, top + y, CHROMA_ROWS) + row;
    int start = get_starts (in, down)[entry] + p->picture[LUMA_GROUP].y -
        top * BATCH_ROWS;

    UNROLL (tap, target_y_shift ? REDUCING_TAPS : 1) {
      float weight = get_weights (in, down, tap)[entry];
      int line = clamp_index (
          start + tap * down->step, p->tilings[1].tile * BATCH_ROWS);

      UNROLL (i, CHROMA_WIDTH) {
        FOR_EACH_CHANNEL (c, REDUCED_CHANNELS) {
          float sum = SLOT (tile, x, line, CHROMA_SLOT (i + 1, c));

          if (i == 0)
            sum += SLOT (tile, left, line, CHROMA_SLOT (CHROMA_WIDTH + 1, c));
          if (i == CHROMA_WIDTH - 1)
            sum += SLOT (tile, right, line, CHROMA_SLOT (0, c));
          chroma->of[row][i][c] += weight * sum;
        }
      }
    }
  }
}

INLINE void
fill_tile (const inputs_t *in, bool shares, int left, int top,
    local float2 *sums, local float *tile)
{
  const struct tiling *tilings = in->p->tilings;
  int part_left = 0, part_top = 0;

  do {
    batch_t pixels;
    part_t part;

    place_item (in->p, left + part_left, top + part_top, &part);
    scale_batch (in, shares, &part, sums, &pixels, &pixels);
    if (part.has_batch && part.x - left < tilings[0].tile &&
        part.y - top < tilings[1].tile)
      keep_batch (in, &part, &pixels, part.x - left, part.y - top, tile);
    part_left += 1 << tilings[0].part_shift;
    if (part_left >= tilings[0].tile) {
      part_left = 0;
      part_top += 1 << tilings[1].part_shift;
    }
  } while ((shares || GROUP_SIZE < MOST_BATCHES) && part_top < tilings[1].tile);
}

INLINE void
write_tile (
    const inputs_t *in, bool shares, int left, int top, local float2 *sums)
{
  const struct tiling *tilings = in->p->tilings;
  local float *tile = (local float *) sums + in->p->sums_floats;

  fill_tile (in, shares, left, top, sums, tile);
  barrier (CLK_LOCAL_MEM_FENCE);
  LOOP (round, (MOST_BATCHES + GROUP_SIZE - 1) / GROUP_SIZE) {
    uint item = round * GROUP_SIZE + get_local_id (0);
    int x = tilings[0].before + item % TILE_BATCHES;
    int y = tilings[1].before + item / TILE_BATCHES;
    batch_t pixels = { 0 }, chroma = { 0 };

    if ((item % TILE_BATCHES >= tilings[0].inner) |
        (item / TILE_BATCHES >= tilings[1].inner) |
        (left + x >= tilings[0].batches) | (top + y >= tilings[1].batches))
      continue;
    FOR_EACH_SAMPLE (row, i, LUMA_GROUP, BATCH_WIDTH) {
      pixels.of[row][i][ALPHA] = 1.0f;
      FOR_EACH_CHANNEL (c, PIXEL_SLOT_CHANNELS)
        pixels.of[row][i][c] =
            SLOT (tile, x, y * BATCH_ROWS + row, PIXEL_SLOT (i, c));
    }
    reduce_batch (in, tile, top, x, y, &chroma);
    write_batch (in, left + x, top + y, &pixels, &chroma);
  }
}

#else

INLINE void
write_tile (
    const inputs_t *in, bool shares, int left, int top, local float2 *sums)
{
  batch_t pixels, chroma = { 0 };
  part_t part;

  place_item (in->p, left, top, &part);
  scale_batch (in, shares, &part, sums, &pixels,
      PIXEL_CHANNELS & CHROMA_CHANNELS ? &pixels : &chroma);
  if ((part.has_batch || !shares) && part.x < in->p->tilings[0].batches)
    write_batch (in, part.x, part.y, &pixels, &chroma);
}

#endif

INLINE void
convert_tile (const inputs_t *in, bool shares, local float2 *sums)
{
  const struct tiling *tilings = in->p->tilings;
  uint index = get_group_id (0), across = tilings[0].tiles;
  /* A GPU has no quick division of integers. This quotient may be 1 too small.
   */
  uint y = mul_hi (index, in->p->inverse_tiles);

  y += index - y * across >= across;
  write_tile (in, shares,
      (index - y * across) * tilings[0].inner - tilings[0].before,
      y * tilings[1].inner - tilings[1].before, sums);
}

/* Both read the source, and write one tile of the target. */
INLINE void
gather_tile (values_t p, global const float *table, const image_t *source,
    const image_t *target, local float2 *sums)
{
  const inputs_t in = { p, source, target, table };

  convert_tile (&in, false, sums);
}

INLINE void
share_tile (values_t p, global const float *table, const image_t *source,
    const image_t *target, local float2 *sums)
{
  const inputs_t in = { p, source, target, table };

  convert_tile (&in, true, sums);
}
