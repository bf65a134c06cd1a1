/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops of convert.cl for a CPU. A work-item makes a strip of rows, each by
 * summing down into lines as wide as the source, and then across into lines as
 * wide as the target. Rows that chroma is reduced from stay in a ring. */

typedef float8 __attribute__ ((aligned (4))) stored_float8;
typedef ulong __attribute__ ((aligned (4), may_alias)) float_pair_t;

#define FLOAT8_AT(samples) (*(global stored_float8 *) (samples))

/* Mapping light is one long chain, so a second vector fills its waits. */
#if MAPS_LIGHT
#define FOR_EACH_RESULT(x, begin, end)                                       \
  VECTORISE _Pragma ("clang loop interleave_count(2)") for (int x = (begin); \
                                                            x < (end); x++)
#else
#define FOR_EACH_RESULT FOR_EACH_X
#endif

INLINE void
read_lines (
    const inputs_t *in, global const float *lines, int mask, int x, float *v)
{
  FOR_EACH_CHANNEL (c, mask)
    v[c] = (lines + c * in->p->line_floats)[x];
}

INLINE void
write_lines (
    const inputs_t *in, global float *lines, int mask, int x, const float *v)
{
  FOR_EACH_CHANNEL (c, mask)
    (lines + c * in->p->line_floats)[x] = v[c];
}

INLINE void
get_scaled (const inputs_t *in, int group, int x, int y, float *v)
{
  read_lines (in, in->scaled, CHANNELS_OF (group), x, v);
}

INLINE void
get_pixel (const inputs_t *in, int x, int y, float *v)
{
  v[ALPHA] = 1.0f;
  if (REDUCES)
    read_lines (in, in->scaled, 1 | KEEPS_ALPHA << ALPHA, x, v);
  else
    make_pixel (in, x, y, v);
}

INLINE void
get_reduced (const inputs_t *in, int x, int y, float *v)
{
  read_lines (in, in->reduced, REDUCED_CHANNELS, x, v);
}

/* Two rows at a time, which halves the trips to the lines. */
INLINE void
add_two_rows (const inputs_t *in, int group, bool turns, bool is_first,
    const int *rows, const float *weights, global float *lines)
{
  const struct axis *across = &in->p->across[group];
  long first = across->first;

  FOR_EACH_X (i, 0, across->last - across->first + 1) {
    float sums[N_CHANNELS] = { 0 }, v[N_CHANNELS];

    if (!is_first)
      read_lines (in, lines, CHANNELS_OF (group), i, sums);
    UNROLL (j, 2) {
      read_channels (in, group, turns ? rows[j] : first + i,
          turns ? first + i : rows[j], v);
      FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
        sums[c] += weights[j] * v[c];
    }
    write_lines (in, lines, CHANNELS_OF (group), i, sums);
  }
}

INLINE void
sum_down (const inputs_t *in, int group, int y, global float *lines)
{
  const struct axis *down = &in->p->down[group];
  int start = get_start (in, down, y);

  for (int tap = 0; tap < down->taps; tap += 2) {
    global const float *stored = get_weights (in, down, y) + tap;
    const float weights[2] = { stored[0], stored[1] };
    const int rows[2] = { place_tap (down, start, tap),
      place_tap (down, start, LESSER (tap + 1, down->taps - 1)) };

    if (in->p->is_transposed)
      add_two_rows (in, group, true, tap == 0, rows, weights, lines);
    else if (tap == 0)
      add_two_rows (in, group, false, true, rows, weights, lines);
    else
      add_two_rows (in, group, false, false, rows, weights, lines);
  }
}

/* Sums of neighbouring lanes, within each half. */
INLINE float8
add_pairs (float8 a, float8 b)
{
  return (float8) (a.s02, b.s02, a.s46, b.s46) +
      (float8) (a.s13, b.s13, a.s57, b.s57);
}

/* A vector holds the taps of one result, since a CPU gathers slowly. Eight are
 * then added up together. line has the source's sample 0. */
INLINE void
sum_eight (const inputs_t *in, const struct axis *axis,
    global const float *line, int x, global float *result)
{
  global const float *weights = get_weights (in, axis, x), *samples[8];
  long pitch = axis->pitch;
  float8 sums[8];

  UNROLL (i, 8) {
    samples[i] = line + get_start (in, axis, x + i);
    sums[i] = FLOAT8_AT (weights + i * pitch) * FLOAT8_AT (samples[i]);
  }
  for (long tap = 8; tap < pitch; tap += 8) {
    UNROLL (i, 8)
      sums[i] +=
          FLOAT8_AT (weights + i * pitch + tap) * FLOAT8_AT (samples[i] + tap);
  }

  float8 low =
      add_pairs (add_pairs (sums[0], sums[1]), add_pairs (sums[2], sums[3]));
  float8 high =
      add_pairs (add_pairs (sums[4], sums[5]), add_pairs (sums[6], sums[7]));

  FLOAT8_AT (result + x) =
      (float8) (low.lo, high.lo) + (float8) (low.hi, high.hi);
}

/* Away from the edges, even and odd results each have the same two weights. */
INLINE void
double_line (const inputs_t *in, const struct axis *axis,
    global const float *line, int begin, int end, global float *result)
{
  global const float *even = line + get_start (in, axis, begin);
  global const float *odd = line + get_start (in, axis, begin + 1);
  global const float *a = get_weights (in, axis, begin), *b = a + axis->pitch;
  float a0 = a[0], a1 = a[1], b0 = b[0], b1 = b[1];

  FOR_EACH_X (i, 0, (end - begin) / 2)
    ((global float_pair_t *) (result + begin))[i] =
        as_uint (a0 * even[i] + a1 * (even + 1)[i]) |
        (ulong) as_uint (b0 * odd[i] + b1 * (odd + 1)[i]) << 32;
}

INLINE void
sum_across (const inputs_t *in, const struct axis *axis, int mask,
    global const float *lines, global float *results)
{
  int doubled_end = axis->doubles ? (axis->count - 8) / 8 * 8 : 0;

  LOOP (c, N_CHANNELS) {
    global const float *line = lines + c * in->p->line_floats - axis->first;
    global float *result = results + c * in->p->line_floats;

    for (int x = 0; x < axis->count && mask >> c & 1; x += 8) {
      if (x == 8 && x < doubled_end) {
        double_line (in, axis, line, x, doubled_end, result);
        x = doubled_end;
      }
      sum_eight (in, axis, line, x, result);
    }
  }
}

/* y counts from the picture's top, in the target's grid for the group. */
INLINE void
scale_row (const inputs_t *in, int group, int y)
{
  const struct axis *across = &in->p->across[group];
  global float *lines =
      in->scaled + in->p->picture[CONVERTS ? LUMA_GROUP : group].x;

  if (CHANNELS_OF (group) == 0 || (uint) y >= in->p->down[group].count)
    return;
  sum_down (in, group, y, across->copies ? lines : in->work);
  if (!across->copies)
    sum_across (in, across, CHANNELS_OF (group), in->work, lines);
}

INLINE global float *
get_ring_row (const inputs_t *in, int y)
{
  return in->work +
      (2 + (y & (in->p->ring_rows - 1))) * N_CHANNELS * in->p->line_floats;
}

INLINE void
convert_ring_row (inputs_t *in, int y)
{
  const struct area *picture = &in->p->picture[LUMA_GROUP];

  in->scaled = get_ring_row (in, y);
  scale_row (in, LUMA_GROUP, y);
  scale_row (in, CHROMA_GROUP, y);
  FOR_EACH_RESULT (x, picture->x, picture->x + picture->width) {
    float v[N_CHANNELS];

    make_pixel (in, x, y, v);
    weigh_chroma (v);
    write_lines (in, in->scaled, 1 | REDUCED_CHANNELS, x, v);
  }
}

INLINE void
reduce_row (const inputs_t *in, int y)
{
  values_t p = in->p;
  global const float *stored = get_weights (in, &p->reduce_down, y), *rows[4];
  int start = get_start (in, &p->reduce_down, y);
  float weights[4];

  UNROLL (i, 4) {
    rows[i] = p->picture[LUMA_GROUP].x +
        get_ring_row (in, place_tap (&p->reduce_down, start, i));
    weights[i] = stored[i];
  }
  FOR_EACH_X (x, 0, p->picture[LUMA_GROUP].width) {
    float sums[N_CHANNELS] = { 0 }, v[N_CHANNELS];

    UNROLL (i, 4) {
      read_lines (in, rows[i], REDUCED_CHANNELS, x, v);
      FOR_EACH_CHANNEL (c, REDUCED_CHANNELS)
        sums[c] += weights[i] * v[c];
    }
    write_lines (in, in->work, REDUCED_CHANNELS, x, sums);
  }
  sum_across (in, &p->reduce_across, REDUCED_CHANNELS, in->work,
      in->reduced + p->picture[CHROMA_GROUP].x);
}

/* chroma_y is negative if the row has no chroma. next is the first row that
 * is not in the ring yet. */
INLINE void
fill_lines (inputs_t *in, int y, int chroma_y, int *next)
{
  const struct axis *down = &in->p->reduce_down;
  int rows = in->p->picture[LUMA_GROUP].height, needed = y;

  if (!REDUCES) {
    scale_row (in, LUMA_GROUP, y);
    scale_row (in, CHROMA_GROUP, chroma_y);
    return;
  }
  if ((uint) chroma_y < down->count)
    needed = GREATER (
        y, place_tap (down, get_start (in, down, chroma_y), down->taps - 1));
  for (; *next <= LESSER (needed, rows - 1); ++*next)
    convert_ring_row (in, *next);
  if ((uint) chroma_y < down->count)
    reduce_row (in, chroma_y);
  in->scaled = get_ring_row (in, y);
}

INLINE void
write_row (const inputs_t *in, int y, bool has_chroma, bool is_plain)
{
  FOR_EACH_RESULT (index, 0, count_batches (in, MAIN))
    convert_batch (in, MAIN, index, y, is_plain);
  if (WRITES_CHROMA_APART && has_chroma) {
    FOR_EACH_X (index, 0, count_batches (in, CHROMA))
      convert_batch (in, CHROMA, index, y >> target_y_shift, is_plain);
  }
}

/* Reads the source, and writes one strip of the target. */
INLINE void
convert_picture (values_t p, global const float *table, global float *work,
    const image_t *source, const image_t *target)
{
  int top = strip_start (target->rows, get_group_id (0));
  int bottom = strip_start (target->rows, get_group_id (0) + 1);
  int next = GREATER (top - p->picture[0].y - (p->ring_rows - 1) / 2, 0);
  long row_floats = N_CHANNELS * p->line_floats;
  global float *own = work + get_group_id (0) * (2 + p->ring_rows) * row_floats;
  inputs_t in = { p, source, target, table, own, own + 2 * row_floats,
    own + row_floats };
  /* A batch of several pixels may end beyond the picture. Mapping light would
   * take long to compile twice, for little gain. */
  bool is_plain = BATCH_PIXELS == 1 && !(MAPS_LIGHT && !REDUCES) &&
      !p->dither && p->picture[0].width == target->width &&
      p->picture[0].height == target->rows;

  for (int y = top; y < bottom; y++) {
    int chroma_y = y >> target_y_shift;
    bool has_chroma = chroma_y << target_y_shift == y;

    fill_lines (&in, y - p->picture[LUMA_GROUP].y,
        has_chroma ? chroma_y - p->picture[CHROMA_GROUP].y : -1, &next);
    if (is_plain)
      write_row (&in, y, has_chroma, true);
    else
      write_row (&in, y, has_chroma, false);
  }
}
