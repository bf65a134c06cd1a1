/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The way from a decoder to a screen, for a CPU: 8-bit YUV whose chroma doubles
 * across, to RGB in words, with no scaling. It works in 16-bit integers, twice
 * as many of which fit a vector. They cost under a tenth of a code.
 *
 * A lane is two pixels and their chroma sample. Inputs count in 256ths of a
 * code from 128, and results in 32nds from 0. */

#include "lib/vectors.cl"

#if defined(SHORT_LANES) && DOUBLES_ACROSS && source_depth == 8 && IS_RGB && \
    DEPTH == 8 && target_step(0) == 32 && !MAPS_LIGHT && !KEEPS_ALPHA

#define RESULT_BITS 5
/* In bytes of the target, whose stores would otherwise wait for memory. */
#define FETCH_AHEAD 4096

INLINE shorts_t
to_fraction (float factor)
{
  return (short) (factor * 32767.0f);
}

/* Reads sample i of each lane, from lane x on. A lane has count samples. */
INLINE shorts_t
read_lanes (const inputs_t *in, int c, long x, int y, int count, int i)
{
  int step = count * source_step (c);

  return load_high_bytes (row_of (in->source, c, y) + x * (step / 8), step,
             source_first_bit (c) + i * source_step (c)) ^
      (short) 0x8000;
}

/* The last vector of a row overlaps the one before. */
#define FOR_EACH_LANES(x, count)             \
  for (long next = 0, x = 0; next < (count); \
       next += SHORT_LANES, x = LESSER (next, (count) -SHORT_LANES))

/* Sums the chroma of a row down, into lines that repeat their edges. */
INLINE void
sum_chroma (const inputs_t *in, int y, global short *const *lines)
{
  const struct axis *down = &in->p->down[CHROMA_GROUP];
  int start = get_starts (in, down)[y], next_row = place_tap (down, start, 1);
  long first = in->p->across[CHROMA_GROUP].first, count = in->target->width / 2;
  shorts_t upper = to_fraction (get_weights (in, down, 0)[y]);
  shorts_t lower = to_fraction (get_weights (in, down, 1)[y]);

  FOR_EACH_LANES (x, count) {
    shorts_t sums[2];

    UNROLL (i, 2)
      sums[i] = multiply_shorts (
                    read_lanes (in, CB + i, first + x, start, 1, 0), upper) +
          multiply_shorts (
              read_lanes (in, CB + i, first + x, next_row, 1, 0), lower);
    UNROLL (i, 2)
      *(global shorts_t *) (lines[i] + x) = sums[i];
  }
  UNROLL (i, 2) {
    lines[i][-1] = lines[i][0];
    lines[i][count] = lines[i][count - 1];
  }
}

/* What a component of the source adds to one of the target. */
INLINE shorts_t
weigh_lanes (values_t p, int to, int from, shorts_t lanes)
{
  return multiply_shorts (lanes,
      to_fraction (
          p->first_matrix[to][from] * (RESULT_SCALE << RESULT_BITS) / 256));
}

/* Gives the two halves of the pixels' words. Red does not depend on Cb, nor
 * blue on Cr. */
INLINE void
make_words (values_t p, shorts_t luma, const shorts_t *chroma, shorts_t *halves)
{
  const float *row = p->first_matrix[0];
  float middle = (row[3] + 128.0f * (row[0] + row[1] + row[2])) * RESULT_SCALE;
  shorts_t grey = weigh_lanes (p, 0, LUMA, luma) +
      (short) ((middle + 0.5f) * (1 << RESULT_BITS));
  const short most = (256 << RESULT_BITS) - 1;

  halves[0] = halves[1] = 0;
  halves[target_first_bit (ALPHA) / 16] =
      (short) (0xff << target_first_bit (ALPHA) % 16);
  UNROLL (c, 3) {
    shorts_t sum = grey;

    if (c != 0)
      sum += weigh_lanes (p, c, CB, chroma[0]);
    if (c != 2)
      sum += weigh_lanes (p, c, CR, chroma[1]);
    sum = LESSER (GREATER (sum, (shorts_t) 0), (shorts_t) most);
    halves[target_first_bit (c) / 16] |= sum >> RESULT_BITS
            << target_first_bit (c) % 16;
  }
}

INLINE void
write_words (const inputs_t *in, int y, global short *const *lines)
{
  values_t p = in->p;
  int row = get_starts (in, &p->down[LUMA_GROUP])[y];
  long first = p->across[CHROMA_GROUP].first;
  global uchar *words = row_of (in->target, 0, y);

  FOR_EACH_LANES (x, in->target->width / 2) {
    shorts_t halves[2][2];

    UNROLL (is_odd, 2) {
      float share = weigh_neighbour (p->phases[0], is_odd);
      shorts_t chroma[2];

      UNROLL (i, 2)
        chroma[i] = multiply_shorts (*(global const shorts_t *) (lines[i] + x),
                        to_fraction (1.0f - share)) +
            multiply_shorts (
                *(global const shorts_t *) (lines[i] + x + 2 * is_odd - 1),
                to_fraction (share));
      make_words (p, read_lanes (in, LUMA, first + x, row, 2, is_odd), chroma,
          halves[is_odd]);
    }
    UNROLL (i, 8 * SHORT_LANES / CACHE_LINE)
      FETCH (words + 8 * x + FETCH_AHEAD + i * CACHE_LINE);
    store_word_pairs (words + 8 * x, halves[0], halves[1]);
  }
}

/* Writes the rows from top to bottom, unless it returns false. */
INLINE bool
convert_in_shorts (const inputs_t *in, int top, int bottom, global float *work)
{
  values_t p = in->p;
  global short *const lines[2] = { (global short *) work + SHORT_LANES,
    (global short *) (work + p->short_floats / 2) + SHORT_LANES };

  if (!p->doubles[0] || !p->across[LUMA_GROUP].copies || p->is_transposed ||
      p->down[LUMA_GROUP].taps > 1 || p->down[CHROMA_GROUP].taps > 2 ||
      p->has_borders || p->dither || in->target->width % 2 != 0 ||
      in->target->width < 2 * SHORT_LANES)
    return false;
  for (int y = top; y < bottom; y++) {
    sum_chroma (in, y, lines);
    write_words (in, y, lines);
  }
  return true;
}

#else
#define convert_in_shorts(in, top, bottom, work) false
#endif
