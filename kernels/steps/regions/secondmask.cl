/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the second picture as a mask, by its alpha or its luma.
 *
 * A small picture is unpacked and stretched to the frame's width here, and
 * draw_mask stretches it down. The work buffer then has the stretched rows, and
 * after them the rows as they were. A large picture is sampled straight into
 * the mask. */

#include "steps/regions/mask.cl"

/* What a stream with alpha has shown so far, as bits of findings[FOUND].
 * findings[KNOWN] repeats that one kernel later, since no work-item may read
 * what others write. */
#define HAD_TRANSPARENCY 1
#define HAD_TWO_COLOURS 2
#define FOUND 0
#define KNOWN 1

/* along and across count the picture's pixels along the frame's x and y. */
INLINE float
read_second_code (
    params_t p, const image_t *image, int c, int along, int across)
{
  bool turns = p->regions.view.is_transposed, is_chroma = c == CB || c == CR;

  return second_read (image, c,
      (turns ? across : along) >> (is_chroma ? second_x_shift : 0),
      (turns ? along : across) >> (is_chroma ? second_y_shift : 0));
}

/* Adds what the picture shows to findings[FOUND]. */
INLINE void
examine_second (params_t p, const image_t *second, global int *findings)
{
  const GstClViewAxis *axes = p->regions.view.axes;
  float opaque = (1 << second->format->depth) - 1;
  int known = second->format->has_alpha ? findings[KNOWN] : HAD_TRANSPARENCY;
  int rows = known & HAD_TRANSPARENCY ? 0 : axes[1].length;

  FOR_EACH_PIECE (piece, axes[0].length, rows) {
    int found = 0;

    LOOP (c, 4) {
      float usual = c == ALPHA ? opaque : read_second_code (p, second, c, 0, 0);
      int differs = 0;

      /* Not FOR_EACH_X: Oclgrind cannot run the vector reduction. */
      for (int x = piece.begin; x < piece.end; x++)
        differs |= read_second_code (p, second, c, x, piece.y) != usual;
      if (differs)
        found |= c == ALPHA ? HAD_TRANSPARENCY : HAD_TWO_COLOURS;
    }
    if (found & ~known)
      atomic_or (&findings[FOUND], found);
  }
}

/* Gives the mask's gain for each component's code, and its offset. While all
 * pictures have been opaque and of one colour, the reading that changes more of
 * the frame is the safe one: alpha, or luma if the region is inverted. */
INLINE void
choose_gains (
    params_t p, const image_t *second, global int *findings, float *gains)
{
  bool is_alpha = false;

  if (second->format->has_alpha) {
    int found = findings[FOUND];

    is_alpha = found & HAD_TRANSPARENCY ||
        !(found & HAD_TWO_COLOURS || p->regions.is_inverted);
    if (get_global_id (0) == 0)
      findings[KNOWN] = found;
  }
  UNROLL (c, 3)
    gains[c] = is_alpha ? 0.0f : p->regions.luma_gains[c];
  gains[ALPHA] = is_alpha ? 1.0f / ((1 << second->format->depth) - 1) : 0.0f;
  gains[4] = is_alpha ? 0.0f : p->regions.luma_gains[3];
}

INLINE global float *
unpacked_row (params_t p, const GstClViewAxis *axes, global float *work, long y)
{
  return work + (long) padded_width (p) * axes[1].length + y * axes[0].length;
}

/* Reads the picture into the work buffer, as shares from 0 to 1. */
INLINE void
unpack_second (
    params_t p, const image_t *second, global int *findings, global float *work)
{
  const GstClViewAxis *axes = p->regions.view.axes;
  float gains[5];

  choose_gains (p, second, findings, gains);
  FOR_EACH_PIECE (piece, axes[0].length, axes[1].length) {
    global float *row = unpacked_row (p, axes, work, piece.y);

    FOR_EACH_X (x, piece.begin, piece.end)
      row[x] = gains[4];
    UNROLL (c, 4) {
      FOR_EACH_X (x, piece.begin, gains[c] != 0.0f ? piece.end : 0)
        row[x] += gains[c] * read_second_code (p, second, c, x, piece.y);
    }
  }
}

/* Stretches the unpacked rows to the frame's width, from 0 to FULL_MASK. */
INLINE void
stretch_second (params_t p, global float *work)
{
  const GstClViewAxis *axes = p->regions.view.axes;
  int width = padded_width (p);

  FOR_EACH_PIECE (piece, width, axes[1].length) {
    global const float *from = unpacked_row (p, axes, work, piece.y);
    global float *to = work + (long) piece.y * width;

    FOR_EACH_X (x, piece.begin, piece.end) {
      int column = LESSER (x, axes[0].size - 1);
      float place = find_in_picture (&axes[0], column);
      int first = (int) place;
      float left = limit (from[first], 0.0f, 1.0f);
      float right =
          limit (from[LESSER (first + 1, axes[0].length - 1)], 0.0f, 1.0f);
      float value = left + (place - first) * (right - left);

      to[x] = shows_picture (&axes[0], column) ? value * FULL_MASK : 0.0f;
    }
  }
}

/* Mixes a share of one of the picture's rows into a row of the mask. components
 * has a bit for each component that has a gain. */
INLINE void
mix_row (params_t p, const image_t *second, const float *gains, int components,
    int y, float share, int begin, int end, global ushort *row)
{
  const GstClViewAxis *across = &p->regions.view.axes[0];

  FOR_EACH_X (x, begin, end) {
    int column = LESSER (x, across->size - 1);
    float place = find_in_picture (across, column), values[2];
    int first = (int) place;

    UNROLL (i, 2) {
      values[i] = gains[4];
      UNROLL (c, 4)
        if (components >> c & 1)
          values[i] += gains[c] *
              read_second_code (
                  p, second, c, LESSER (first + i, across->length - 1), y);
      values[i] = limit (values[i], 0.0f, 1.0f) * FULL_MASK;
    }

    float value = shows_picture (across, column)
        ? values[0] + (place - first) * (values[1] - values[0])
        : 0.0f;

    row[x] = (int) (row[x] + share * (value - row[x]) + 0.5f);
  }
}

/* Reads the picture straight into the mask's luma plane. */
INLINE void
sample_second (params_t p, const image_t *second, global int *findings,
    const image_t *mask)
{
  const GstClViewAxis *down = &p->regions.view.axes[1];
  float gains[5];

  choose_gains (p, second, findings, gains);
  FOR_EACH_PIECE (piece, padded_width (p), down->size) {
    global ushort *row = mask_row (mask, LUMA, piece.y);
    float place = find_in_picture (down, piece.y);
    int first = (int) place;

    FOR_EACH_X (x, piece.begin, piece.end)
      row[x] = 0;
    LOOP (i, shows_picture (down, piece.y) ? 1 + (place > first) : 0) {
      float share = i == 0 ? 1.0f : place - first;

      if (gains[ALPHA] != 0.0f)
        mix_row (p, second, gains, 0x8, first + i, share, piece.begin,
            piece.end, row);
      else if (gains[1] != 0.0f)
        mix_row (p, second, gains, 0x7, first + i, share, piece.begin,
            piece.end, row);
      else
        mix_row (p, second, gains, 0x1, first + i, share, piece.begin,
            piece.end, row);
    }
  }
}
