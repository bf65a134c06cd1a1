/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a GPU scales with many taps. The work-group sums down the columns of the
 * source that its part needs, a chunk of them at a time, and shares those sums
 * in local memory. Each work-item then sums them across, for its batch. */

#include "steps/convert/batches.cl"

/* A chunk's columns of the source, in local memory. After them comes one of
 * zeros, for the taps that lie in other chunks. */
typedef struct {
  local float2 *sums;
  int left, width;
} chunk_t;

#define COUNT_BITS(mask)                                                     \
  (((mask) &1) + ((mask) >> 1 & 1) + ((mask) >> 2 & 1) + ((mask) >> 3 & 1) + \
      ((mask) >> 4 & 1))
#define FLOATS_OF(group) (ROWS_OF (group) * COUNT_BITS (CHANNELS_OF (group)))
#define FOR_EACH_PAIR(pair, group) \
  UNROLL (pair, 4)                 \
    if (2 * pair < FLOATS_OF (group))
#define PLACE_OF(group, row, c)                                            \
  (COUNT_BITS (CHANNELS_OF (group) & ((1 << (c)) - 1)) * ROWS_OF (group) + \
      (row))

/* A column's sums for one row of batches. The gap after each 16 columns keeps
 * neighbouring work-items in different banks of the memory. */
INLINE local float2 *
find_column (const inputs_t *in, int group, const chunk_t *chunk, uint x, int y)
{
  uint most = in->p->chunks[group];

  return chunk->sums +
      (y * (most + most / 16 + 1) + x + x / 16) * ((FLOATS_OF (group) + 1) / 2);
}

INLINE void
store_column (int group, const batch_t *sums, int i, local float2 *column)
{
  float all[8] = { 0 };

  UNROLL (row, BATCH_ROWS) {
    FOR_EACH_CHANNEL (c, row < ROWS_OF (group) ? CHANNELS_OF (group) : 0)
      all[PLACE_OF (group, row, c)] = sums->of[row][i][c];
  }
  FOR_EACH_PAIR (pair, group)
    column[pair] = (float2) (all[2 * pair], all[2 * pair + 1]);
}

INLINE void
load_column (int group, local const float2 *column, int i, batch_t *sums)
{
  float all[8];

  FOR_EACH_PAIR (pair, group) {
    float2 two = column[pair];

    all[2 * pair] = two.x;
    all[2 * pair + 1] = two.y;
  }
  UNROLL (row, BATCH_ROWS) {
    FOR_EACH_CHANNEL (c, row < ROWS_OF (group) ? CHANNELS_OF (group) : 0)
      sums->of[row][i][c] = all[PLACE_OF (group, row, c)];
  }
}

/* Sums down a quad of columns from left on, for the rows of the batches at y.
 */
INLINE void
sum_down (
    const inputs_t *in, int group, int how, int left, int y, batch_t *sums)
{
  const struct axis *down = &in->p->down[group];
  int entry = find_entry (down, y, ROWS_OF (group));
  uint starts[MAX_WORDS], weights[MAX_WORDS];

  read_entries (get_starts (in, down) + entry, ROWS_OF (group), starts);
  clear_batch (group, sums);
  LOOP (tap, down->taps) {
    batch_t samples;

    read_entries (
        get_weights (in, down, tap) + entry, ROWS_OF (group), weights);
    FOR_EACH_SAMPLE (row, i, group, QUAD) {
      int line = place_tap (down, starts[row], tap);

      if (how == ANYHOW)
        read_sample (in, group, ANYHOW,
            LESSER (left + i, in->p->across[group].last), line,
            samples.of[row][i]);
      else if (i == 0)
        read_adjacent (
            in, group, (uint) left / QUAD, line, QUAD, samples.of[row]);
      FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
        sums->of[row][i][c] += as_float (weights[row]) * samples.of[row][i][c];
    }
  }
}

/* Work-items beside each other read the source beside each other. */
INLINE void
fill_chunk (
    const inputs_t *in, int group, const part_t *part, const chunk_t *chunk)
{
  int last = in->p->across[group].last, shift = in->p->tilings[1].part_shift;
  int n_quads = chunk->width / QUAD;
  float inverse = divide (1.0f, (float) GREATER (n_quads, 1));

  for (int item = get_local_id (0); item < n_quads << shift;
       item += GROUP_SIZE) {
    bool turns = in->p->is_transposed;
    int y = turns ? item & ((1 << shift) - 1) : (int) ((item + 0.5f) * inverse);
    int x = QUAD * (turns ? item >> shift : item - y * n_quads);
    batch_t sums;

    if (is_source_aligned (in, group, QUAD) &&
        chunk->left + x + QUAD - 1 <= last)
      sum_down (in, group, IN_WORDS, chunk->left + x, part->top + y, &sums);
    else
      sum_down (in, group, ANYHOW, chunk->left + x, part->top + y, &sums);
    UNROLL (i, QUAD)
      store_column (group, &sums, i,
          find_column (in, group, chunk, x, y) +
              i * ((FLOATS_OF (group) + 1) / 2));
  }
  if (n_quads > 0 && get_local_id (0) < 1 << shift) {
    FOR_EACH_PAIR (pair, group)
      find_column (in, group, chunk, chunk->width, get_local_id (0))[pair] =
          0.0f;
  }
}

INLINE void
add_chunk (const inputs_t *in, int group, const part_t *part,
    const chunk_t *chunk, batch_t *batch)
{
  const struct axis *across = &in->p->across[group];
  int entry = find_entry (across, part->x, WIDTH_OF (group));
  uint starts[MAX_WORDS];

  read_entries (get_starts (in, across) + entry, WIDTH_OF (group), starts);

  int one = starts[0] - chunk->left;
  int other = starts[WIDTH_OF (group) - 1] - chunk->left;
  int end = LESSER (chunk->width - LESSER (one, other), across->taps);

#pragma nounroll
  for (int tap = GREATER (-GREATER (one, other), 0); tap < end; tap++) {
    uint weights[MAX_WORDS];
    batch_t sums;

    UNROLL (i, BATCH_WIDTH) {
      uint x = i < WIDTH_OF (group) ? starts[i] - chunk->left + tap : 0;

      if (i < WIDTH_OF (group))
        load_column (group,
            find_column (in, group, chunk, LESSER (x, (uint) chunk->width),
                part->y - part->top),
            i, &sums);
    }
    read_entries (
        get_weights (in, across, tap) + entry, WIDTH_OF (group), weights);
    FOR_EACH_SAMPLE (row, i, group, WIDTH_OF (group)) {
      FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
        batch->of[row][i][c] += as_float (weights[i]) * sums.of[row][i][c];
    }
  }
}

/* Adds all the chunks that the part needs. All work-items must call this. */
INLINE void
add_chunks (const inputs_t *in, int group, const part_t *part,
    local float2 *sums, batch_t *batch)
{
  const struct axis *across = &in->p->across[group];
  const struct tiling *tilings = in->p->tilings;
  int most = in->p->chunks[group], width = 1 << tilings[0].part_shift;
  int left = 0, end = 0;

  if (shows_picture (
          in->p, part->left, part->top, width, 1 << tilings[1].part_shift)) {
    global const int *starts = get_starts (in, across);
    int one = starts[find_entry (across, part->left, WIDTH_OF (group))];
    int other =
        starts[find_entry (across, part->left + width - 1, WIDTH_OF (group)) +
            WIDTH_OF (group) - 1];

    left = LESSER (one, other) & -QUAD;
    end = LESSER (GREATER (one, other) + across->taps, across->last + 1);
  }
  clear_batch (group, batch);
  do {
    const chunk_t chunk = { sums, left,
      LESSER ((end - left + QUAD - 1) & -QUAD, most) };

    fill_chunk (in, group, part, &chunk);
    barrier (CLK_LOCAL_MEM_FENCE);
    if (part->has_batch && end > 0)
      add_chunk (in, group, part, &chunk, batch);
    barrier (CLK_LOCAL_MEM_FENCE);
    left += most;
  } while (left < end);
}
