/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a GPU scales. A work-item makes a batch of 4x2 pixels, and a work-group
 * makes the batches of a part of the target at once.
 *
 * Results are sums across of sums down. With few taps, each work-item gathers
 * its own. Otherwise the work-group sums down the columns of the source that
 * its part needs, a chunk of them at a time, and shares those in local memory.
 * Under a quarter turn, the source's rows count as its columns. */

#define BATCH_WIDTH MAX_SAMPLES
#define BATCH_ROWS 2
#define QUAD 4

/* Chroma that is not converted stays subsampled, and so fills less of a batch.
 */
#define IS_SPARSE(group) ((group) == CHROMA_GROUP && !CONVERTS)
#define WIDTH_OF(group) (BATCH_WIDTH >> (IS_SPARSE (group) * target_x_shift))
#define ROWS_OF(group) (BATCH_ROWS >> (IS_SPARSE (group) * target_y_shift))

#define FOR_EACH_SAMPLE(row, i, group, count) \
  UNROLL (row, BATCH_ROWS)                    \
    UNROLL (i, BATCH_WIDTH)                   \
      if (row < ROWS_OF (group) && i < (count))

typedef struct {
  float of[BATCH_ROWS][BATCH_WIDTH][N_CHANNELS];
} batch_t;

/* In batches: the part's first, and the work-item's own. */
typedef struct {
  int left, top, x, y;
  bool has_batch; /* a part may have fewer than the work-items */
} part_t;

/* How samples are read. Words need aligned planes, and no turn. */
#define IN_WORDS 0
#define ANYHOW 1

/* Where an axis has the entries of a batch that is so many samples long. Those
 * of a batch beside the picture are some others. */
INLINE int
find_entry (const struct axis *axis, int batch, int size)
{
  return GREATER (LESSER (batch * size - axis->origin, axis->length - size), 0);
}

/* Reads count entries of the table, from a multiple of count on. */
INLINE void
read_entries (global const void *entries, int count, uint *words)
{
  load_words (entries, 0, 4 * count, words);
}

/* Whether so many batches across and down have some of the picture. */
INLINE bool
shows_picture (values_t p, int x, int y, int across, int down)
{
  const struct area *picture = &p->picture[LUMA_GROUP];

  return ((x + across) * BATCH_WIDTH > picture->x) &
      (x * BATCH_WIDTH < picture->x + picture->width) &
      ((y + down) * BATCH_ROWS > picture->y) &
      (y * BATCH_ROWS < picture->y + picture->height);
}

INLINE bool
is_source_aligned (const inputs_t *in, int group, int count)
{
  bool is_aligned = !in->p->is_transposed;

  FOR_EACH_SOURCE_COMPONENT (c, group)
  is_aligned &= is_plane_aligned (in->source, c, count * source_step (c) / 8);
  return is_aligned;
}

/* Reads the channels of count samples, from sample index * count on. */
INLINE void
read_adjacent (const inputs_t *in, int group, long index, int y, int count,
    float v[][N_CHANNELS])
{
  FOR_EACH_SOURCE_COMPONENT (c, group)
  {
    uint stored[MAX_SAMPLES];

    source_read_several (in->source, c, index, y, count, true, stored);
    UNROLL (i, MAX_SAMPLES)
      if (i < count)
        v[i][c] = source_decode (in->source, c, stored[i]);
  }
  UNROLL (i, MAX_SAMPLES)
    if (i < count)
      weigh_channels (in, group, index * count + i, y, v[i]);
}

INLINE void
read_sample (const inputs_t *in, int group, int how, long x, int y, float *v)
{
  bool turns = in->p->is_transposed;

  if (how == IN_WORDS)
    read_adjacent (in, group, x, y, 1, (float (*)[N_CHANNELS]) v);
  else
    read_channels (in, group, turns ? y : x, turns ? x : y, v);
}

INLINE void
clear_batch (int group, batch_t *batch)
{
  FOR_EACH_SAMPLE (row, i, group, BATCH_WIDTH) {
    FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
      batch->of[row][i][c] = 0.0f;
  }
}

/* Adds n samples of a row, from x on. */
INLINE void
add_taps (const inputs_t *in, int group, int how, int n, long x, int y,
    float first, float second, float row_weight, float *sums)
{
  float v[2][N_CHANNELS];

  UNROLL (i, 2)
    if (i < n)
      read_sample (in, group, how, x + i, y, v[i]);
  FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
    sums[c] += row_weight *
        (n == 1 ? first * v[0][c] : first * v[0][c] + second * v[1][c]);
}

/* An axis has exactly 2 taps if its n is 2, so that all their loads are in
 * flight together. With 1, it may have any number. */
INLINE void
gather_taps (const inputs_t *in, int group, int how, int n, int n_down,
    const part_t *part, batch_t *batch)
{
  const struct axis *across = &in->p->across[group],
                    *down = &in->p->down[group];
  int entry = find_entry (across, part->x, WIDTH_OF (group)), tap = 0;
  int entry_down = find_entry (down, part->y, ROWS_OF (group));
  uint starts[MAX_WORDS], tops[MAX_WORDS];

  read_entries (get_starts (in, across) + entry, WIDTH_OF (group), starts);
  read_entries (get_starts (in, down) + entry_down, ROWS_OF (group), tops);
#pragma nounroll
  do {
    uint weights[2][MAX_WORDS], row_weights[MAX_WORDS];
    int tap_down = 0;

    UNROLL (j, 2)
      if (j < n)
        read_entries (get_weights (in, across, tap + j) + entry,
            WIDTH_OF (group), weights[j]);
#pragma nounroll
    do {
      UNROLL (k, 2) {
        if (k >= n_down)
          continue;
        read_entries (get_weights (in, down, tap_down + k) + entry_down,
            ROWS_OF (group), row_weights);
        FOR_EACH_SAMPLE (row, i, group, WIDTH_OF (group))
          add_taps (in, group, how, n, starts[i] + tap,
              place_tap (down, tops[row], tap_down + k),
              as_float (weights[0][i]), as_float (weights[n - 1][i]),
              as_float (row_weights[row]), batch->of[row][i]);
      }
    } while (n_down == 1 && ++tap_down < down->taps);
  } while (n == 1 && ++tap < across->taps);
}

INLINE void
gather_batch (const inputs_t *in, int group, const part_t *part, batch_t *batch)
{
  clear_batch (group, batch);
  if (!shows_picture (in->p, part->x, part->y, 1, 1))
    return;
  if (!is_source_aligned (in, group, 1) || in->p->across[group].taps != 2)
    gather_taps (in, group, ANYHOW, 1, 1, part, batch);
  else if (in->p->down[group].taps == 2)
    gather_taps (in, group, IN_WORDS, 2, 2, part, batch);
  else
    gather_taps (in, group, IN_WORDS, 2, 1, part, batch);
}

/* Unscaled pictures, which need no table */

#define CHROMA_RUN (WIDTH_OF (CHROMA_GROUP) >> DOUBLES_ACROSS)

INLINE bool
can_read_unscaled (const inputs_t *in, const part_t *part)
{
  return BATCH_WIDTH == QUAD && in->p->is_unscaled &&
      is_source_aligned (in, LUMA_GROUP, QUAD) &
      is_source_aligned (in, CHROMA_GROUP, CHROMA_RUN) &
      ((uint) part->x < (uint) in->target->width / QUAD) &
      ((uint) part->y < (uint) in->target->rows / BATCH_ROWS);
}

INLINE void
read_unscaled_luma (const inputs_t *in, const part_t *part, batch_t *batch)
{
  UNROLL (row, BATCH_ROWS)
    read_adjacent (in, LUMA_GROUP, part->x, part->y * BATCH_ROWS + row, QUAD,
        batch->of[row]);
}

/* Reads the chroma under a batch, and a sample on each side if it doubles. */
INLINE void
read_chroma_row (const inputs_t *in, int x, int y, float v[][N_CHANNELS])
{
  read_adjacent (in, CHROMA_GROUP, x, y, CHROMA_RUN, v + DOUBLES_ACROSS);
  if (!DOUBLES_ACROSS)
    return;
  read_adjacent (in, CHROMA_GROUP, GREATER (x * CHROMA_RUN - 1, 0), y, 1, v);
  read_adjacent (in, CHROMA_GROUP,
      LESSER ((x + 1) * CHROMA_RUN, in->p->across[CHROMA_GROUP].last), y, 1,
      v + 1 + CHROMA_RUN);
}

INLINE void
read_unscaled_chroma (const inputs_t *in, const part_t *part, batch_t *batch)
{
  int last = in->p->down[CHROMA_GROUP].last;
  float middle[BATCH_WIDTH + 2][N_CHANNELS], v[BATCH_WIDTH + 2][N_CHANNELS];

  if (DOUBLES_DOWN)
    read_chroma_row (in, part->x, part->y, middle);
  UNROLL (row, ROWS_OF (CHROMA_GROUP)) {
    read_chroma_row (in, part->x,
        !DOUBLES_DOWN ? part->y * ROWS_OF (CHROMA_GROUP) + row
            : row     ? LESSER (part->y + 1, last)
                      : GREATER (part->y - 1, 0),
        v);
    FOR_EACH_CHANNEL (c, CHROMA_CHANNELS) {
      UNROLL (i, DOUBLES_DOWN ? CHROMA_RUN + 2 * DOUBLES_ACROSS : 0)
        v[i][c] = double_sample (middle[i][c], v[i][c], in->p->phases[1], row);
      UNROLL (i, WIDTH_OF (CHROMA_GROUP))
        batch->of[row][i][c] = DOUBLES_ACROSS
            ? double_sample (v[1 + i / 2][c], v[i / 2 + 2 * (i % 2)][c],
                  in->p->phases[0], i % 2)
            : v[i][c];
    }
  }
}

/* Shared sums */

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

  FOR_EACH_PAIR (pair, group)
  {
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
  int entry = find_entry (down, y, ROWS_OF (group)), tap = 0;
  uint starts[MAX_WORDS], weights[MAX_WORDS];

  read_entries (get_starts (in, down) + entry, ROWS_OF (group), starts);
  clear_batch (group, sums);
#pragma nounroll
  do {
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
  } while (++tap < down->taps);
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
  if (get_local_id (0) < 1 << shift) {
    FOR_EACH_PAIR (pair, group)
    find_column (in, group, chunk, chunk->width, get_local_id (0))[pair] = 0.0f;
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
