/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the second picture as a mask, by its alpha or its luma.
 *
 * A small picture is unpacked and stretched to the frame's width here, and
 * draw_mask stretches it down. The work buffer then has the stretched rows, and
 * after them the rows as they were. A large picture is sampled straight into
 * the mask. */

/* What a stream with alpha has shown so far, as bits of findings[FOUND].
 * findings[KNOWN] repeats that one kernel later, since no work-item may read
 * what others write. */
#define HAD_TRANSPARENCY 1
#define HAD_TWO_COLOURS 2
#define FOUND 0
#define KNOWN 1

KERNEL
examine_second (GstClPassParams params, SECOND_ARGUMENTS, global int *findings)
{
  const GstClSecondAxisParams *axes = second_params.axes;
  float opaque = second_params.components[ALPHA].max_code;
  int known = opaque > 0.0f ? findings[KNOWN] : HAD_TRANSPARENCY;
  int rows = known & HAD_TRANSPARENCY ? 0 : axes[1].length;
  second_t second;

  INIT_SECOND (&second);
  FOR_EACH_PIECE (piece, axes[0].length, rows) {
    int found = 0;

    LOOP (c, 4) {
      float usual = c == ALPHA ? opaque : read_second_code (&second, c, 0, 0);
      int differs = 0;

      /* Not FOR_EACH_X: Oclgrind cannot run the vector reduction. */
      for (int x = piece.begin; x < piece.end; x++)
        differs |= read_second_code (&second, c, x, piece.y) != usual;
      if (differs)
        found |= c == ALPHA ? HAD_TRANSPARENCY : HAD_TWO_COLOURS;
    }
    if (found & ~known)
      atomic_or (&findings[FOUND], found);
  }
}

/* Gives the mask's gain for each code, and its offset. While the pictures are
 * opaque and plain, alpha makes all of the frame the region, and luma less. */
INLINE void
choose_gains (params_t p, const GstClSecondParams *second, global int *findings,
    float *gains)
{
  bool is_alpha = false;

  if (second->components[ALPHA].max_code) {
    int found = findings[FOUND];

    is_alpha = found & HAD_TRANSPARENCY ||
        !(found & HAD_TWO_COLOURS || p->regions.is_inverted);
    if (get_global_id (0) == 0)
      findings[KNOWN] = found;
  }
  UNROLL (i, 5)
    gains[i] = is_alpha ? second->decoding[ALPHA][i]
                        : second->decoding[GST_CL_SECOND_LUMA][i];
}

INLINE global float *
unpacked_row (
    params_t p, const GstClSecondAxisParams *axes, global float *work, long y)
{
  return work + (long) padded_width (p) * axes[1].length + y * axes[0].length;
}

KERNEL
unpack_second (GstClPassParams params, global float *work, SECOND_ARGUMENTS,
    global int *findings)
{
  const GstClSecondAxisParams *axes = second_params.axes;
  float gains[5];
  second_t second;

  INIT_SECOND (&second);
  choose_gains (&params, &second_params, findings, gains);
  FOR_EACH_PIECE (piece, axes[0].length, axes[1].length) {
    global float *row = unpacked_row (&params, axes, work, piece.y);

    FOR_EACH_X (x, piece.begin, piece.end)
      row[x] = gains[4];
    UNROLL (c, 4) {
      FOR_EACH_X (x, piece.begin, gains[c] != 0.0f ? piece.end : 0)
        row[x] += gains[c] * read_second_code (&second, c, x, piece.y);
    }
  }
}

KERNEL
stretch_second (GstClPassParams params, global float *work, SECOND_ARGUMENTS)
{
  const GstClSecondAxisParams *axes = second_params.axes;
  int width = padded_width (&params);

  FOR_EACH_PIECE (piece, width, axes[1].length) {
    global const float *from = unpacked_row (&params, axes, work, piece.y);
    global float *to = work + (long) piece.y * width;

    FOR_EACH_X (x, piece.begin, piece.end) {
      int column = LESSER (x, axes[0].size - 1);
      float place = place_in_second (&axes[0], column);
      int first = (int) place;
      float left = limit (from[first], 0.0f, 1.0f);
      float right =
          limit (from[LESSER (first + 1, axes[0].length - 1)], 0.0f, 1.0f);
      float value = left + (place - first) * (right - left);

      to[x] = shows_second (&axes[0], column) ? value * FULL_MASK : 0.0f;
    }
  }
}

/* Mixes a share of one of the picture's rows into a row of the mask. components
 * has a bit for each that has a gain. */
INLINE void
mix_row (const second_t *second, const float *gains, int components, int y,
    float share, int begin, int end, global ushort *row)
{
  const GstClSecondAxisParams *across = &second->p->axes[0];

  FOR_EACH_X (x, begin, end) {
    int column = LESSER (x, across->size - 1);
    float place = place_in_second (across, column), values[2];
    int first = (int) place;

    UNROLL (i, 2) {
      values[i] = gains[4];
      UNROLL (c, 4)
        if (components >> c & 1)
          values[i] += gains[c] *
              read_second_code (
                  second, c, LESSER (first + i, across->length - 1), y);
      values[i] = limit (values[i], 0.0f, 1.0f) * FULL_MASK;
    }

    float value = shows_second (across, column)
        ? values[0] + (place - first) * (values[1] - values[0])
        : 0.0f;

    row[x] = (int) (row[x] + share * (value - row[x]) + 0.5f);
  }
}

KERNEL
sample_second (GstClPassParams params, IMAGE (mask), SECOND_ARGUMENTS,
    global int *findings)
{
  const GstClSecondAxisParams *down = &second_params.axes[1];
  float gains[5];
  second_t second;
  mask_t mask;

  INIT_SECOND (&second);
  INIT_MASK (&mask);
  choose_gains (&params, &second_params, findings, gains);
  FOR_EACH_PIECE (piece, padded_width (&params), down->size) {
    global ushort *row = mask_row (&mask, 0, piece.y);
    float place = place_in_second (down, piece.y);
    int first = (int) place;

    FOR_EACH_X (x, piece.begin, piece.end)
      row[x] = 0;
    LOOP (i, shows_second (down, piece.y) ? 1 + (place > first) : 0) {
      float share = i == 0 ? 1.0f : place - first;

      if (gains[ALPHA] != 0.0f)
        mix_row (
            &second, gains, 0x8, first + i, share, piece.begin, piece.end, row);
      else if (gains[1] != 0.0f)
        mix_row (
            &second, gains, 0x7, first + i, share, piece.begin, piece.end, row);
      else
        mix_row (
            &second, gains, 0x1, first + i, share, piece.begin, piece.end, row);
    }
  }
}
