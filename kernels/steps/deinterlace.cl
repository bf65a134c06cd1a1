/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a frame of a field. It copies the field's own rows. Each row between
 * them is woven in from the field that film.cl has chosen for its band, or else
 * interpolated. */

#define MAX_LANES 32
#include "steps/deinterlace/fields.cl"

/* The pairs of rows that are made together, and so share what they read. */
#define PAIRS (HAS_CPU_BUILTINS ? 2 : GST_CL_ITEM_PAIRS)

/* weigh() takes weights in 8192ths, and keeps FRACTION bits below a code. */
#if HAS_SHORT_LANES
#define FRACTION 5
#define weigh(codes, weight) \
  multiply_shorts ((codes) << FRACTION, (weight) << 2)
#else
#define FRACTION 13
#define weigh(codes, weight) ((codes) * (weight))
#endif

/* The filters of Martin Weston's three-field deinterlacer, with bwdif's
 * weights. own has the 4 rows around the missing one. sums has 5 rows of the
 * previous field plus the next, of which only the fine detail counts, and only
 * in lanes where that is steady. */
INLINE lanes_t
filter_rows (const lanes_t *own, const lanes_t *sums, lanes_t is_steady)
{
  lanes_t detail = weigh (sums[2], ALL (1392)) +
      weigh (sums[1] + sums[3], ALL (-950)) +
      weigh (sums[0] + sums[4], ALL (254));
  lanes_t total = (detail & is_steady) +
      weigh (own[1] + own[2], is_steady ? ALL (4309) : ALL (5077)) +
      weigh (own[0] + own[3], is_steady ? ALL (-213) : ALL (-981));

  return (total + ALL (1 << (FRACTION - 1))) >> FRACTION;
}

/* How far the missing row would stick out of the rows around it, if it were the
 * mean of the previous and the next field. Only a comb sticks out in the rows
 * beyond those too. */
INLINE lanes_t
measure_comb (const lanes_t *own, const lanes_t *sums)
{
  lanes_t mean = sums[2] >> 1;
  lanes_t over_upper = mean - own[1], over_lower = mean - own[2];
  lanes_t above = (sums[1] >> 1) - own[1], below = (sums[3] >> 1) - own[2];

  return most (least (least (over_upper, over_lower), most (above, below)),
      -most (most (over_upper, over_lower), least (above, below)));
}

/* As in yadif, the result differs from the mean of the previous and the next
 * field by no more than the picture moves there. So what is still stays sharp.
 * At the frame's edge, there are too few rows to tell a comb. */
INLINE lanes_t
interpolate (const step_values_t *values, const lanes_t *own,
    const lanes_t *previous, const lanes_t *next, const lanes_t *before,
    const lanes_t *after, bool is_edge)
{
  lanes_t sums[5];

  UNROLL (i, 5)
    sums[i] = previous[i] + next[i];

  lanes_t change = size_of (previous[2] - next[2]) | ALL (values->blind_change);
  lanes_t motion =
      most (change,
          most (size_of (before[0] - own[1]) + size_of (before[1] - own[2]),
              size_of (after[0] - own[1]) + size_of (after[1] - own[2]))) >>
      1;
  lanes_t reach = most (motion,
      measure_comb (own, sums) & (motion > ALL (is_edge ? MAX_LANE : 0)));
  lanes_t is_steady = size_of (own[1] - own[2]) > change;
  lanes_t mean = sums[2] >> 1;

  return least (
      most (filter_rows (own, sums, is_steady), mean - reach), mean + reach);
}

/* Adds one part to the words of the missing rows, from row y down. */
INLINE void
interpolate_part (const step_values_t *values, const fields_t *fields, int part,
    int x, int y, bool is_whole, lanes_t *words)
{
  lanes_t own[PAIRS + 3], previous[PAIRS + 4], next[PAIRS + 4];
  lanes_t before[PAIRS + 1], after[PAIRS + 1];

#define READ(field, first_row, codes)                     \
  read_rows (fields, field, part, x, first_row, is_whole, \
      sizeof (codes) / sizeof (lanes_t), codes)
  READ (GST_CL_FIELD_OWN, y - 3, own);
  READ (GST_CL_FIELD_PREVIOUS, y - 4, previous);
  READ (GST_CL_FIELD_NEXT, y - 4, next);
  READ (GST_CL_FIELD_BEFORE, y - 1, before);
  READ (GST_CL_FIELD_AFTER, y - 1, after);
  UNROLL (i, PAIRS) {
    int row = y + 2 * i;
    lanes_t code = IS_LINEAR
        ? (own[i + 1] + own[i + 2] + ALL (1)) >> 1
        : interpolate (values, own + i, previous + i, next + i, before + i,
              after + i, row < 2 || row >= fields->rows - 2);

    words[i] |= least (most (code, ALL (0)), get_max_code (part))
        << get_part_shift (part);
  }
}

/* The rows of the output that one call makes. */
typedef struct {
  global uchar *start;
  int stride, top;
  int partner;
} rows_t;

INLINE void
store_row (const rows_t *rows, const fields_t *fields, int x, int y,
    bool is_whole, words_t words)
{
  global WORD *word =
      (global WORD *) (rows->start + (long) y * rows->stride) + x;

  if (y < fields->rows && is_whole)
    *(global words_t *) word = words;
  else if (y < fields->rows)
    *word = words.s0;
}

INLINE void
copy_rows (const rows_t *rows, const fields_t *fields, int field, int parity,
    int x, bool is_whole)
{
  int y = rows->top + parity;
  words_t words[PAIRS];

  UNROLL (i, PAIRS)
    words[i] = load_field (fields, field, x, y + 2 * i, is_whole);
  UNROLL (i, PAIRS)
    store_row (rows, fields, x, y + 2 * i, is_whole, words[i]);
}

INLINE void
make_columns (const step_values_t *values, const rows_t *rows,
    const fields_t *fields, int x, bool is_whole)
{
  int missing = 1 - values->parity;
  lanes_t words[PAIRS];

  if (rows->partner == GST_CL_FIELD_PREVIOUS) {
    copy_rows (rows, fields, GST_CL_FIELD_PREVIOUS, missing, x, is_whole);
  } else if (rows->partner == GST_CL_FIELD_NEXT) {
    copy_rows (rows, fields, GST_CL_FIELD_NEXT, missing, x, is_whole);
  } else {
    UNROLL (i, PAIRS)
      words[i] = ALL (0);
    LOOP (part, N_PARTS)
      interpolate_part (
          values, fields, part, x, rows->top + missing, is_whole, words);
    UNROLL (i, PAIRS)
      store_row (rows, fields, x, rows->top + missing + 2 * i, is_whole,
          to_words (order_bytes (words[i])));
  }
  copy_rows (rows, fields, GST_CL_FIELD_OWN, values->parity, x, is_whole);
}

/* The piece's columns count whole vectors. On a CPU, the last of a row overlaps
 * the one before. */
INLINE void
make_piece (const step_values_t *values, const rows_t *rows,
    const fields_t *fields, const piece_t *piece, int width)
{
  if (HAS_CPU_BUILTINS && width >= LANES) {
    for (int i = piece->begin; i < piece->end; i++)
      make_columns (
          values, rows, fields, LESSER (i * LANES, width - LANES), true);
    return;
  }
  for (int x = piece->begin * LANES; x < piece->end * LANES; x += LANES) {
    if (!HAS_CPU_BUILTINS && can_move_whole (fields, x, width))
      make_columns (values, rows, fields, x, true);
    else
      LOOP (i, LESSER (LANES, width - x))
        make_columns (values, rows, fields, x + i, false);
  }
}

INLINE void
make_frame (const image_t *own, const image_t *previous, const image_t *next,
    const image_t *before, const image_t *after, const image_t *frame,
    const step_values_t *values, global const GstClBand *bands)
{
  int item = get_global_id (0), first = 0;

  /* In tiles, a work-item has a piece of one plane. */
  UNROLL (plane, 3)
    first += !SHAPE_STRIPS && item >= values->first_items[plane + 1];
  LOOP (i, SHAPE_STRIPS ? values->n_planes : 1) {
    int plane = first + i, width = OF_PLANE (values->widths, plane);
    fields_t fields;
    rows_t rows;

    init_fields (&fields, values, plane);
    set_field (&fields, GST_CL_FIELD_OWN, own, plane);
    set_field (&fields, GST_CL_FIELD_PREVIOUS, previous, plane);
    set_field (&fields, GST_CL_FIELD_NEXT, next, plane);
    set_field (&fields, GST_CL_FIELD_BEFORE, before, plane);
    set_field (&fields, GST_CL_FIELD_AFTER, after, plane);
    rows.start = OF_PLANE (frame->planes, plane);
    rows.stride = OF_PLANE (frame->strides, plane);
    fields.addresses |= (size_t) rows.start | rows.stride;
    FOR_EACH_LATER_PIECE (piece, OF_PLANE (values->first_items, plane),
        (width + LANES - 1) / LANES,
        (fields.rows + 2 * PAIRS - 1) / (2 * PAIRS)) {
      rows.top = 2 * PAIRS * piece.y;
      rows.partner = !IS_LINEAR && values->n_bands > 0
          ? bands[(rows.top << OF_PLANE (values->y_shifts, plane)) /
                GST_CL_BAND_ROWS]
                .partner
          : GST_CL_FIELD_OWN;
      make_piece (values, &rows, &fields, &piece, width);
    }
  }
}
