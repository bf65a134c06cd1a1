/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search for film cuts each plane of a band into tiles, and reads a tile
 * in cells: some rows of as many words as a vector has lanes. */

#define TILE_WORDS GST_CL_BAND_ROWS
#define MAX_LANES TILE_WORDS
#include "steps/deinterlace/fields.cl"

#define CELL_ROWS 4 /* of a field */
#define CELLS (GST_CL_BAND_ROWS / 2 / CELL_ROWS)

/* Luma or green, in the formats whose words have several samples. */
#define LUMA_PART (N_PARTS > 1)

/* The own rows reach one further on each side than those of the previous field
 * and the next. */
typedef struct {
  lanes_t own[CELL_ROWS + 1], others[2][CELL_ROWS];
} cell_t;

/* y is the first of the other fields' rows. */
INLINE void
read_cell (
    const fields_t *fields, int part, int x, int y, bool is_whole, cell_t *cell)
{
  read_rows (fields, GST_CL_FIELD_OWN, part, x, y - 1, is_whole, CELL_ROWS + 1,
      cell->own);
  UNROLL (side, 2)
    read_rows (fields, GST_CL_FIELD_PREVIOUS + side, part, x, y, is_whole,
        CELL_ROWS, cell->others[side]);
}

/* Adds up every fourth lane. */
INLINE float4
fold_lanes (floats_t lanes)
{
#if HAS_CPU_BUILTINS
  float8 eight = lanes.lo + lanes.hi;

  return eight.lo + eight.hi;
#else
  return lanes;
#endif
}

INLINE float
add_four (float4 four)
{
  float2 two = four.lo + four.hi;

  return two.x + two.y;
}

INLINE float
add_lanes (floats_t lanes)
{
  return add_four (fold_lanes (lanes));
}
