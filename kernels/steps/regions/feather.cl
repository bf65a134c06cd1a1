/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The feather around many regions at once, as a distance transform.
 *
 * The host draws the regions, and lists the runs of covered pixels in each row
 * of the frame and in run_reach rows above and below it. The table has where
 * each row's list starts, and then the lists: each run's first column and its
 * end. measure_runs finds how far each pixel is from a run in its own row, and
 * draw_runs() looks up and down for the nearest. */

#include "steps/regions/mask.cl"

/* In pixels; more than any feather. */
#define FARTHEST 255

/* The columns that look up and down together, until none can find a nearer run.
 */
#define TEAM_COLUMNS (IS_VECTORISED ? 64 : GROUP_COLUMNS)
#define STEPS_PER_CHECK 4

/* Where a row's distances start in the work buffer, in bytes. A distance is 0
 * in a run, and 1 next to it. */
INLINE long
find_distances (params_t p, int row)
{
  return p->regions.distances * 4L + (long) row * padded_width (p);
}

INLINE void
measure_runs (params_t p, global const uint *words, global float *work)
{
  global const int *table = (global const int *) words;

  FOR_EACH_PIECE (piece, padded_width (p) / GROUP_COLUMNS,
      p->layers[MAIN].rows + 2 * p->regions.run_reach) {
    global uchar *distances =
        (global uchar *) work + find_distances (p, piece.y);
    global const int *runs = table + table[piece.y];
    int count = (table[piece.y + 1] - table[piece.y]) / 2;
    int begin = piece.begin * GROUP_COLUMNS, end = piece.end * GROUP_COLUMNS;
    int next = 0;

    /* Find the first run that does not end before these columns. */
    for (int beyond = count; next < beyond;) {
      int middle = (next + beyond) / 2;

      if (runs[2 * middle + 1] > begin)
        beyond = middle;
      else
        next = middle + 1;
    }
    for (; begin < end; next++) {
      int left = next > 0 ? runs[2 * next - 1] - 1 : begin - FARTHEST;
      int right = next < count ? runs[2 * next] : end + FARTHEST;
      int stop = next < count ? LESSER (runs[2 * next + 1], end) : end;

      FOR_EACH_COLUMN (x, begin, stop)
        distances[x] = clamp_index (LESSER (x - left, right - x), FARTHEST + 1);
      begin = stop;
    }
  }
}

/* Gives the squared distance from each pixel's centre to the nearest run. */
INLINE void
find_nearest (params_t p, global const int *table, global const float *work,
    int y, int left, int count, float *nearest)
{
  int middle = y + p->regions.run_reach;
  float feather = 1.0f / p->regions.inverse_feather, worst = feather * feather;

  FOR_EACH_COLUMN (i, 0, count)
    nearest[i] = worst;
  for (int step = 0; step <= p->regions.run_reach; step++) {
    int above = middle - step, below = middle + step;
    global const uchar *upper =
        (global const uchar *) work + find_distances (p, above) + left;
    global const uchar *lower =
        (global const uchar *) work + find_distances (p, below) + left;
    float down = GREATER (step - 0.5f, 0.0f) * p->regions.row_height;
    int worst_bits = 0;

    if (down * down >= worst)
      return;
    if (table[above] == table[above + 1] && table[below] == table[below + 1])
      continue;
    FOR_EACH_COLUMN (i, 0, count) {
      float across = GREATER (LESSER (upper[i], lower[i]) - 0.5f, 0.0f);

      nearest[i] = LESSER (nearest[i], across * across + down * down);
    }
    if (step % STEPS_PER_CHECK != 0)
      continue;
    /* Floats that are not negative are in the order of their bits. Not
     * FOR_EACH_COLUMN: Oclgrind cannot run the vector reduction. */
    for (int i = 0; i < count; i++)
      worst_bits = GREATER (worst_bits, as_int (nearest[i]));
    worst = as_float (worst_bits);
  }
}

/* flip is 0, or FULL_MASK in a mask that is inverted. */
INLINE void
draw_runs (params_t p, global const int *table, global const float *work, int y,
    int begin, int end, int flip, global ushort *row)
{
  int width = p->components[LUMA].width;

  for (int left = begin; left < end; left += TEAM_COLUMNS) {
    int count = LESSER (end - left, TEAM_COLUMNS);
    float nearest[TEAM_COLUMNS];

    find_nearest (p, table, work, y, left, count, nearest);
    FOR_EACH_COLUMN (i, 0, count) {
      float share =
          1.0f - square_root (nearest[i]) * p->regions.inverse_feather;
      int own = (int) (GREATER (share, 0.0f) * FULL_MASK + 0.5f);

      row[left + i] = GREATER (own, row[left + i] ^ flip) ^ flip;
    }
  }
  /* The padding repeats the last pixel, for the mean of its block. */
  for (int x = width; x < end; x++)
    row[x] = row[width - 1];
}
