/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bilateral filter of the temporal pass, on its planes. */

#include "steps/denoise/cells.cl"

/* The rows of a cell that are filtered at once. They are as far apart as the
 * round's taps, and so share them. */
#define PART_ROWS 4

typedef float8 samples_t;
#include "steps/denoise/bilateral.cl"

/* Loads a row of a cell, between its copies from so many samples to the left
 * and to the right. A GPU loads what is not aligned a sample at a time. */
INLINE void
load_around (
    global const ushort *samples, int spacing, float scale, float8 *rows)
{
  rows[1] = LOAD_ALIGNED_ROW (samples) * scale;
  if (IS_VECTORISED) {
    rows[0] = LOAD_ROW (samples - spacing) * scale;
    rows[2] = LOAD_ROW (samples + spacing) * scale;
    return;
  }

  uint left = ((global const uint *) samples)[-1];
  uint right = ((global const uint *) samples)[CELL / 2];
  float2 before = (float2) (left & 0xffff, left >> 16) * scale;
  float2 after = (float2) (right & 0xffff, right >> 16) * scale;

  rows[0] = spacing == 1 ? (float8) (before.y, rows[1].lo, rows[1].s456)
                         : (float8) (before, rows[1].lo, rows[1].s45);
  rows[2] = spacing == 1 ? (float8) (rows[1].s123, rows[1].hi, after.x)
                         : (float8) (rows[1].s23, rows[1].hi, after);
}

/* Each cell has the strength for its own noise. Round 0 keeps that in place of
 * the cell's first test, so that the next frame can have the state sooner. */
INLINE void
smooth_cells (values_t v, int round, global const ushort *from,
    global ushort *to, global const float *state, global float *work,
    global const float *measured)
{
  int spacing = round + 1;

  for (int c = 0; c < 3; c++) {
    plane_t plane = &v->planes[c];

    FOR_EACH_CELL (v, c, piece, x) {
      int index = cell_index (plane, x, piece.y);
      global float *kept = work + plane->tests + index;
      float noise = round > 0 ? *kept
                              : get_noise (v, measured) *
              square_root (state[plane->variances + index]);
      float range = 256.0f * noise * v->ranges[round],
            scale = divide (1.0f, range);
      float side =
          LESSER (v->side_weights[round] * square_root (0.1f * noise), 1.0f);
      global const ushort *column = from + cell_start (plane, x, 0);
      global ushort *result = to + cell_start (plane, x, piece.y);

      fetch_below (plane, from + cell_start (plane, x, piece.y), x);
      fetch_below (plane, result, x);
      LOOP (part, CELL / PART_ROWS) {
        int first = part % spacing + part / spacing * spacing * PART_ROWS;
        float8 rows[PART_ROWS + 2][3];

        UNROLL (i, PART_ROWS + 2) {
          int y = piece.y * CELL + first + (i - 1) * spacing;

          load_around (
              column + (long) clamp_index (y, plane->rows) * plane->pitch,
              spacing, scale, rows[i]);
          if (i >= 2)
            STORE_ROW (result + (first + (i - 2) * spacing) * plane->pitch,
                range *
                    bilateral_mean (
                        rows[i - 2], rows[i - 1], rows[i], 1.0f, side));
        }
      }
      if (round == 0) {
        repeat_edges (plane, result, x);
        *kept = noise;
      }
    }
  }
}

/* From the next state to the spare planes. */
INLINE void
smooth_near (params_t p, global float *work, global uchar *next,
    global const float *measured)
{
  values_t v = &p->denoise;

  smooth_cells (v, 0, (global ushort *) next + v->history,
      (global ushort *) work + v->spare, (global float *) next, work, measured);
}

/* From the spare planes back to the frame's own. */
INLINE void
smooth_far (params_t p, global float *work)
{
  values_t v = &p->denoise;

  smooth_cells (v, 1, (global ushort *) work + v->spare, (global ushort *) work,
      0, work, 0);
}
