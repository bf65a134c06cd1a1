/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a GPU scales. A work-item makes a batch of 4x2 pixels, and a work-group
 * makes the batches of a part of the target at once.
 *
 * Results are sums across of sums down. With few taps, each work-item gathers
 * its own; chunks.cl is for many.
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
  FOR_EACH_SOURCE_COMPONENT (c, group) {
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
  int entry = find_entry (across, part->x, WIDTH_OF (group));
  int entry_down = find_entry (down, part->y, ROWS_OF (group));
  uint starts[MAX_WORDS], tops[MAX_WORDS];

  read_entries (get_starts (in, across) + entry, WIDTH_OF (group), starts);
  read_entries (get_starts (in, down) + entry_down, ROWS_OF (group), tops);
  LOOP (tap, n == 1 ? across->taps : 1) {
    uint weights[2][MAX_WORDS], row_weights[MAX_WORDS];

    UNROLL (j, 2)
      if (j < n)
        read_entries (get_weights (in, across, tap + j) + entry,
            WIDTH_OF (group), weights[j]);
    LOOP (tap_down, n_down == 1 ? down->taps : 1) {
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
    }
  }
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
