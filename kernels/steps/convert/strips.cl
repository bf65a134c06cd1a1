/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops of convert.cl for a CPU. A work-item makes a strip of rows, each by
 * summing down into lines as wide as the source, and then across into lines as
 * wide as the target. Rows that chroma is reduced from stay in a ring. */

#include "steps/convert/shorts.cl"

typedef float8 __attribute__ ((aligned (4))) stored_float8;
typedef ulong __attribute__ ((aligned (4), may_alias)) float_pair_t;

#define FLOAT8_AT(samples) (*(global stored_float8 *) (samples))

/* A strip's part of the work buffer. scaled and reduced are the lines from
 * which the row at hand is written. */
typedef struct {
  global float *work, *scaled, *reduced;
} lines_t;

/* Sums down start a cache line into their lines, which leaves room before them.
 */
#define FIRST_SUM 16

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

/* Fetches the source's rows that result y + 2 is the first to need. A CPU does
 * not foresee them among so many. */
INLINE void
fetch_rows (const inputs_t *in, int group, int y)
{
  const struct axis *across = &in->p->across[group],
                    *down = &in->p->down[group];
  global const int *starts = get_starts (in, down) + y;
  int bottom = place_tap (down, starts[2], down->taps - 1);

  for (int row = GREATER (starts[1] + down->taps * down->step, starts[2]);
       row <= bottom && !in->p->is_transposed; row += down->step) {
    FOR_EACH_SOURCE_COMPONENT (c, group) {
      if (source_leads_plane (c))
        fetch_bytes (row_of (in->source, c, row),
            across->first * source_step (c) / 8,
            (across->last + 1) * source_step (c) / 8);
    }
  }
}

INLINE void
sum_down (const inputs_t *in, int group, int y, global float *lines)
{
  const struct axis *down = &in->p->down[group];
  int start = get_starts (in, down)[y];

  fetch_rows (in, group, y);
  for (int tap = 0; tap < down->taps; tap += 2) {
    bool has_two = tap + 1 < down->taps;
    const float weights[2] = { get_weights (in, down, tap)[y],
      has_two ? get_weights (in, down, tap + 1)[y] : 0.0f };
    const int rows[2] = { place_tap (down, start, tap),
      place_tap (down, start, tap + has_two) };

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
  long pitch = round_up (axis->taps, RUN_MULTIPLE);
  global const float *weights =
      get_weights (in, axis, GREATER (axis->taps, REDUCING_TAPS)) + x * pitch;
  global const float *samples[8];
  float8 sums[8];

  UNROLL (i, 8) {
    samples[i] = line + get_starts (in, axis)[x + i];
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

#ifdef PICKED_FLOATS

/* The most that the starts of one vector's results are apart. */
INLINE int
count_spread (const struct axis *axis)
{
  return (int) (axis->ratio * (PICKED_FLOATS - 1) + 0.01f) + 1;
}

/* A vector holds one tap of neighbouring results, whose samples are picked from
 * two vectors of the line. Several vectors go at once, as registers allow. */
#define NEAR_VECTORS (PICKED_FLOATS / 4)

INLINE void
sum_near (const inputs_t *in, const struct axis *axis, global const float *line,
    global float *result)
{
  int reach = 2 * PICKED_FLOATS - count_spread (axis);

  for (long x = 0; x < axis->count; x += NEAR_VECTORS * PICKED_FLOATS) {
    global const float *weights = get_weights (in, axis, 0) + x;
    picked_t sums[NEAR_VECTORS] = { 0 };

    for (int first = 0; first < axis->taps; first += reach) {
      picked_t lows[NEAR_VECTORS], highs[NEAR_VECTORS];
      picks_t picks[NEAR_VECTORS];

      UNROLL (i, NEAR_VECTORS) {
        global const int *starts =
            get_starts (in, axis) + x + i * PICKED_FLOATS;
        int least = LESSER (starts[0], starts[PICKED_FLOATS - 1]);

        lows[i] = ((global const picked_t *) (line + first + least))[0];
        highs[i] = ((global const picked_t *) (line + first + least))[1];
        picks[i] = *(global const picks_t *) starts - least;
      }
      LOOP (tap, LESSER (reach, axis->taps - first)) {
        UNROLL (i, NEAR_VECTORS) {
          sums[i] += ((global const picked_t *) weights)[i] *
              pick (lows[i], highs[i], picks[i]);
          picks[i] += 1;
        }
        weights += axis->length;
      }
    }
    UNROLL (i, NEAR_VECTORS)
      ((global picked_t *) (result + x))[i] = sums[i];
  }
}

#endif

INLINE void
sum_across (const inputs_t *in, const struct axis *axis, int mask,
    global const float *lines, global float *results)
{
  LOOP (c, N_CHANNELS) {
    global const float *line = lines + c * in->p->line_floats - axis->first;
    global float *result = results + c * in->p->line_floats;

    if (!(mask >> c & 1))
      continue;
#ifdef PICKED_FLOATS
    if (count_spread (axis) < 2 * PICKED_FLOATS) {
      sum_near (in, axis, line, result);
      continue;
    }
#endif
    for (int x = 0; x < axis->count; x += 8)
      sum_eight (in, axis, line, x, result);
  }
}

/* Gives lines of chroma a sample more at each end. */
INLINE void
repeat_edges (const inputs_t *in, global float *sums)
{
  const struct axis *across = &in->p->across[CHROMA_GROUP];
  int last = across->last - across->first;

  FOR_EACH_CHANNEL (c, CHROMA_CHANNELS) {
    global float *line = sums + c * in->p->line_floats;

    line[-1] = line[0];
    line[last + 1] = line[last];
  }
}

/* Gives the chroma of result 2 * i + is_odd. */
INLINE void
double_chroma (
    const inputs_t *in, global const float *sums, long i, int is_odd, float *v)
{
  FOR_EACH_CHANNEL (c, CHROMA_CHANNELS) {
    global const float *line = sums + c * in->p->line_floats;

    v[c] = double_sample (
        line[i], line[i + 2 * is_odd - 1], in->p->phases[0], is_odd);
  }
}

INLINE void
double_lines (
    const inputs_t *in, global const float *sums, global float *results)
{
  FOR_EACH_X (i, 0, (in->p->across[CHROMA_GROUP].count + 1) / 2) {
    float even[N_CHANNELS], odd[N_CHANNELS];

    double_chroma (in, sums, i, 0, even);
    double_chroma (in, sums, i, 1, odd);
    FOR_EACH_CHANNEL (c, CHROMA_CHANNELS)
      ((global float_pair_t *) (results + c * in->p->line_floats))[i] =
          as_uint (even[c]) | (ulong) as_uint (odd[c]) << 32;
  }
}

/* y counts from the picture's top, in the target's grid for the group. */
INLINE void
scale_row (const inputs_t *in, const lines_t *lines, int group, int y)
{
  const struct axis *across = &in->p->across[group];
  global float *scaled = lines->scaled + across->origin;
  bool doubles = group == CHROMA_GROUP && DOUBLES_ACROSS && in->p->doubles[0];
  global float *sums =
      across->copies && !doubles ? scaled : lines->work + FIRST_SUM;

  if (CHANNELS_OF (group) == 0 || (uint) y >= in->p->down[group].count)
    return;
  sum_down (in, group, y, sums);
  if (doubles) {
    repeat_edges (in, sums);
    double_lines (in, sums, scaled);
  } else if (!across->copies) {
    sum_across (in, across, CHANNELS_OF (group), sums, scaled);
  }
}

INLINE global float *
get_ring_row (const inputs_t *in, const lines_t *lines, int y)
{
  return lines->work +
      (2 + (y & (in->p->ring_rows - 1))) * N_CHANNELS * in->p->line_floats;
}

/* Whether pixels are made in a loop of their own, and not as they are written.
 */
#define CONVERTS_IN_LINES (REDUCES || MAPS_LIGHT)

INLINE void
convert_pixels (const inputs_t *in, global float *line, bool has_shoulder)
{
  const struct area *picture = &in->p->picture[LUMA_GROUP];

  FOR_EACH_RESULT (x, picture->x, picture->x + picture->width) {
    float v[N_CHANNELS];

    read_lines (in, line, PIXEL_CHANNELS, x, v);
    make_pixel (in->p, has_shoulder, v);
    if (REDUCES)
      weigh_chroma (v);
    write_lines (in, line, REDUCES ? 1 | REDUCED_CHANNELS : 0x7, x, v);
  }
}

/* A vectorised loop would work out the shoulder even for a curve without one.
 */
INLINE void
convert_line (const inputs_t *in, global float *line)
{
  if (has_shoulder (in->p))
    convert_pixels (in, line, true);
  else
    convert_pixels (in, line, false);
}

INLINE void
convert_ring_row (const inputs_t *in, lines_t *lines, int y)
{
  lines->scaled = get_ring_row (in, lines, y);
  scale_row (in, lines, LUMA_GROUP, y);
  scale_row (in, lines, CHROMA_GROUP, y);
  convert_line (in, lines->scaled);
}

INLINE void
reduce_row (const inputs_t *in, const lines_t *lines, int y)
{
  values_t p = in->p;
  int start = get_starts (in, &p->reduce_down)[y];
  global const float *rows[REDUCING_TAPS];
  float weights[REDUCING_TAPS];

  UNROLL (i, REDUCING_TAPS) {
    rows[i] = p->picture[LUMA_GROUP].x +
        get_ring_row (in, lines, place_tap (&p->reduce_down, start, i));
    weights[i] = get_weights (in, &p->reduce_down, i)[y];
  }
  FOR_EACH_X (x, 0, p->picture[LUMA_GROUP].width) {
    float sums[N_CHANNELS] = { 0 }, v[N_CHANNELS];

    UNROLL (i, REDUCING_TAPS) {
      read_lines (in, rows[i], REDUCED_CHANNELS, x, v);
      FOR_EACH_CHANNEL (c, REDUCED_CHANNELS)
        sums[c] += weights[i] * v[c];
    }
    write_lines (in, lines->work, REDUCED_CHANNELS, x, sums);
  }
  sum_across (in, &p->reduce_across, REDUCED_CHANNELS, lines->work,
      lines->reduced + p->picture[CHROMA_GROUP].x);
}

/* chroma_y is negative if the row has no chroma. next is the first row that
 * is not in the ring yet. */
INLINE void
fill_lines (const inputs_t *in, lines_t *lines, int y, int chroma_y, int *next)
{
  const struct axis *down = &in->p->reduce_down;
  int rows = in->p->picture[LUMA_GROUP].height, needed = y;

  if (!REDUCES) {
    scale_row (in, lines, LUMA_GROUP, y);
    scale_row (in, lines, CHROMA_GROUP, chroma_y);
    return;
  }
  if ((uint) chroma_y < down->count)
    needed = GREATER (
        y, place_tap (down, get_starts (in, down)[chroma_y], down->taps - 1));
  for (; *next <= LESSER (needed, rows - 1); ++*next)
    convert_ring_row (in, lines, *next);
  if ((uint) chroma_y < down->count)
    reduce_row (in, lines, chroma_y);
  lines->scaled = get_ring_row (in, lines, y);
}

INLINE void
get_sample (
    const inputs_t *in, const lines_t *lines, bool is_chroma, int x, float *v)
{
  if (is_chroma) {
    read_lines (in, REDUCES ? lines->reduced : lines->scaled,
        REDUCES ? REDUCED_CHANNELS : CHROMA_CHANNELS, x, v);
    make_chroma (in->p, v);
  } else if (CONVERTS_IN_LINES) {
    v[ALPHA] = 1.0f;
    read_lines (
        in, lines->scaled, (REDUCES ? 0x1 : 0x7) | KEEPS_ALPHA << ALPHA, x, v);
  } else {
    read_lines (in, lines->scaled, PIXEL_CHANNELS, x, v);
    make_pixel (in->p, false, v);
  }
}

/* Makes and writes LEAST_UNITS of a row. layer is CHROMA only with
 * WRITES_CHROMA_APART. is_plain tells that there is neither a border nor
 * dither. The lines are as wide as the target, so that there is no branch. */
INLINE void
write_units (const inputs_t *in, const lines_t *lines, int layer, int index,
    int y, bool is_plain)
{
  values_t p = in->p;
  uint stored[4][MAX_SAMPLES];

  UNROLL (n, 2 * LEAST_PIXELS) {
    int is_chroma = n / LEAST_PIXELS, i = n % LEAST_PIXELS;
    int count = LEAST_UNITS * per_unit (layer, is_chroma ? CB : LUMA);
    int x = index * count + i;

    if (i >= count || is_subsampled (is_chroma) != is_chroma)
      continue;

    float v[N_CHANNELS] = { 0 };

    get_sample (in, lines, is_chroma, x, v);
    encode_sample (is_chroma, v,
        is_plain ? 0.5f : 0.5f + dither (x, y, p->dither), i, stored);
    if (!is_plain)
      add_border (p, is_chroma, x, y, i, stored);
  }
  UNROLL (own, N_LAYERS) {
    if (own == layer || !WRITES_CHROMA_APART)
      target_write_units (in->target, own, index, y, LEAST_UNITS, true, stored);
  }
}

INLINE void
write_row (const inputs_t *in, const lines_t *lines, int y, bool has_chroma,
    bool is_plain)
{
  int width = in->target->width;

  FOR_EACH_RESULT (index, 0, (width + LEAST_PIXELS - 1) / LEAST_PIXELS)
    write_units (in, lines, MAIN, index, y, is_plain);
  if (WRITES_CHROMA_APART && has_chroma) {
    FOR_EACH_X (index, 0, ((width - 1) >> target_x_shift) + 1)
      write_units (in, lines, CHROMA, index, y >> target_y_shift, is_plain);
  }
}

/* Reads the source, and writes one strip of the target. */
INLINE void
convert_strip (values_t p, global const float *table, const image_t *source,
    const image_t *target, global float *work)
{
  const inputs_t in = { p, source, target, table };
  int top = strip_start (target->rows, get_group_id (0));
  int bottom = strip_start (target->rows, get_group_id (0) + 1);
  int next = GREATER (top - p->picture[0].y - (p->ring_rows - 1) / 2, 0);
  long row_floats = N_CHANNELS * p->line_floats;
  /* The lines of shorts come first, whatever the crop: as floats, they could be
   * NaN, which a weight of 0 does not cancel. */
  global float *own = work + get_num_groups (0) * p->short_floats +
      get_group_id (0) * (2 + p->ring_rows) * row_floats;
  lines_t lines = { own, own + 2 * row_floats, own + row_floats };
  /* A unit of several pixels may end beyond the picture. */
  bool is_plain = LEAST_PIXELS == 1 && !p->dither && !p->has_borders;

  if (convert_in_shorts (
          &in, top, bottom, work + get_group_id (0) * p->short_floats))
    return;
  for (int y = top; y < bottom; y++) {
    int chroma_y = y >> target_y_shift;
    bool has_chroma = chroma_y << target_y_shift == y;

    fill_lines (&in, &lines, y - p->picture[LUMA_GROUP].y,
        has_chroma ? chroma_y - p->picture[CHROMA_GROUP].y : -1, &next);
    if (CONVERTS_IN_LINES && !REDUCES)
      convert_line (&in, lines.scaled);
    if (is_plain)
      write_row (&in, &lines, y, has_chroma, true);
    else
      write_row (&in, &lines, y, has_chroma, false);
  }
}
