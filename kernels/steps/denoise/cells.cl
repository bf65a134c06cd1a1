/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The planes of the temporal pass. Each component is a plane of 16-bit samples,
 * in cells of 8x8. A row of a cell is one vector. */

#include "steps/measure/results.h"

#define CELL 8

/* A GPU has work-items for each component's cells in turn. */
#define COUNT_CELLS(v, c) ((v)->planes[c].across * (v)->planes[c].down)
#define FOR_EACH_CELL_PIECE(v, c, piece)                               \
  FOR_EACH_LATER_PIECE (piece,                                         \
      ((c) > 0) * COUNT_CELLS (v, 0) + ((c) > 1) * COUNT_CELLS (v, 1), \
      (v)->planes[c].across, (v)->planes[c].down)
#define FOR_EACH_CELL(v, c, piece, cell) \
  FOR_EACH_CELL_PIECE (v, c, piece)      \
    for (int cell = piece.begin; cell < piece.end; cell++)

typedef const denoise_values_t *values_t;
typedef const struct plane *plane_t;
typedef ushort8 __attribute__ ((aligned (2))) moved_row_t;

#if HAS_CPU_BUILTINS
#define CONVERT(vector, type) __builtin_convertvector(vector, type)
#else
#define CONVERT(vector, type) convert_##type (vector)
#endif

#define LOAD_ROW(place) CONVERT (*(global const moved_row_t *) (place), float8)
#define LOAD_ALIGNED_ROW(place) \
  CONVERT (*(global const ushort8 *) (place), float8)
#define STORE_ROW(place, row)    \
  (*(global ushort8 *) (place) = \
          CONVERT (CONVERT ((row) + 0.5f, int8), ushort8))
#define SUM4(v) ((v).x + (v).y + (v).z + (v).w)

/* In 8-bit codes. */
INLINE float
get_noise (values_t v, global const float *measured)
{
  return GREATER (
      v->noise + (v->is_measured ? measured[GST_CL_MEASURED_NOISE] : 0.0f),
      1e-3f);
}

INLINE long
cell_start (plane_t plane, int x, int y)
{
  return plane->start + ((long) y * plane->pitch + x) * CELL;
}

/* A CPU does not foresee so many rows. Four cells share their cache lines, so
 * each fetches two of those below. */
INLINE void
fetch_below (plane_t plane, global const ushort *cell, int x)
{
  UNROLL (i, 2)
    FETCH (cell + (CELL + 2 + 2 * (x & 3) + i) * plane->pitch);
}

INLINE int
cell_index (plane_t plane, int x, int y)
{
  return (y + 1) * plane->cell_pitch + x + 1;
}

/* The bilateral filter reads two samples beyond the edge. */
INLINE void
repeat_edges (plane_t plane, global ushort *cell, int x)
{
  int last = plane->width - 1 - x * CELL;

  for (int row = 0; row < CELL && (x == 0 || last < CELL); row++) {
    global ushort *samples = cell + row * plane->pitch;

    if (x == 0)
      samples[-1] = samples[-2] = samples[0];
    if (last < CELL)
      samples[last + 1] = samples[last + 2] = samples[last];
  }
}
