/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loop of dct.cl for a GPU, which takes all shifts in one go. A work-group
 * slides a window of 8 rows down a tile, a row at a time, and each place of the
 * window is a row of blocks at one shift. A work-item keeps the window's
 * samples and noise for its own columns, and transforms those. In between, it
 * filters rows of the blocks, in local memory. */

#include "loops/samples.cl"
#include "steps/denoise.cl"
#include "steps/denoise/dct.cl"

/* A tile has 8 more columns on each side, whose noise stays incomplete. */
#define WINDOW_COLUMNS (DCT_TILE_WIDTH + 16)
#define ITEM_COLUMNS (WINDOW_COLUMNS / GROUP_SIZE)
#if ITEM_COLUMNS <= 2
#define FOR_EACH_OWN(i) UNROLL (i, ITEM_COLUMNS)
#else
#define FOR_EACH_OWN(i) LOOP (i, ITEM_COLUMNS)
#endif

/* The odd length puts the rows of a block in different banks. */
typedef struct {
  float of[8][WINDOW_COLUMNS + 1];
} window_t;

/* In the run on zeros, a tile has no component, and no columns or rows. */
typedef struct {
  int component, left, top;
  int width, rows; /* of the component */
  global ushort *noise;
  int pitch;
} tile_t;

typedef struct {
  float samples[8], noise[8];
  uint below; /* the next sample's bits, read a row early to hide the wait */
} column_t;

/* The tiles of each component follow those of the one before. */
INLINE void
find_tile (params_t p, global float *work, uint index, tile_t *tile)
{
  tile->component = -1;
  tile->left = tile->top = tile->width = tile->rows = tile->pitch = 0;
  tile->noise = (global ushort *) work;
  UNROLL (c, 3) {
    int width = p->components[c].width, rows = p->layers[layer_of (c)].rows;
    uint across = round_up (width, DCT_TILE_WIDTH) / DCT_TILE_WIDTH;
    uint count = across * (round_up (rows, DCT_TILE_ROWS) / DCT_TILE_ROWS);

    if (is_filtered (c) && index < count) {
      tile->component = c;
      tile->left = index % across * DCT_TILE_WIDTH;
      tile->top = index / across * DCT_TILE_ROWS;
      tile->width = width;
      tile->rows = rows;
      tile->pitch = 8 * p->denoise.components[c].across;
      tile->noise += p->denoise.components[c].noise + 8 * tile->pitch + 8;
    }
    index -= count;
  }
}

INLINE int
own_column (int i)
{
  return i * GROUP_SIZE + get_local_id (0);
}

/* Moves the work-item's samples up, and starts to read row y below them. */
INLINE void
slide_samples (
    const image_t *source, const tile_t *tile, int y, column_t *columns)
{
  FOR_EACH_OWN (i) {
    column_t *column = &columns[i];

    UNROLL (row, 7)
      column->samples[row] = column->samples[row + 1];
    UNROLL (c, 3) {
      if (is_filtered (c) && c == tile->component)
        column->samples[7] =
            PLANE_SCALE * source_decode (source, c, column->below);
    }
  }
  UNROLL (c, 3) {
    if (!is_filtered (c) || c != tile->component)
      continue;
    FOR_EACH_OWN (i)
      columns[i].below = source_read_bits (source, c,
          clamp_index (tile->left - 8 + own_column (i), tile->width),
          clamp_index (y, tile->rows));
  }
}

INLINE void
transform_columns (const column_t *columns, local window_t *window)
{
  FOR_EACH_OWN (i) {
    float v[8];

    UNROLL (row, 8)
      v[row] = columns[i].samples[row];
    to_frequencies (v);
    UNROLL (row, 8)
      window->of[row][own_column (i)] = v[row];
  }
}

/* The window starts at row y of the picture. For each of its columns, a
 * work-item here takes one row of one block, unless no pixel of the tile is in
 * that block. */
INLINE void
filter_rows (params_t p, const tile_t *tile, global const uchar *history,
    global const float *measured, int y, local window_t *window)
{
  int shift_y = y & 7;

  FOR_EACH_OWN (i) {
    int index = own_column (i), row = index & 7, block = index >> 3;
    local float *line = window->of[row] + 8 * block + get_shift_x (shift_y);
    float v[8], inverse_square = p->denoise.inverse_square;

    if (8 * block > DCT_TILE_WIDTH || tile->left + 8 * block - 8 >= tile->width)
      continue;
    UNROLL (c, 3) {
      if (c == tile->component)
        inverse_square = find_inverse_square (&p->denoise, c, history, measured,
            tile->left / 8 + block, (y + 8) >> 3, shift_y);
    }
    UNROLL (x, 8)
      v[x] = line[x];
    keep_noise (v, row, inverse_square);
    UNROLL (x, 8)
      line[x] = v[x];
  }
}

/* Adds the window's noise to the columns', and stores row y if it is in the
 * tile: it then has the noise of all shifts. */
INLINE void
add_columns (
    const tile_t *tile, local const window_t *window, int y, column_t *columns)
{
  /* The last unit of packed 4:2:2 may have a sample beyond the picture. */
  int right = LESSER (tile->left + DCT_TILE_WIDTH, round_up (tile->width, 2));

  FOR_EACH_OWN (i) {
    int x = tile->left - 8 + own_column (i);
    float v[8];

    UNROLL (row, 8)
      v[row] = window->of[row][own_column (i)];
    to_samples (v);
    UNROLL (row, 8)
      columns[i].noise[row] =
          row < 7 ? columns[i].noise[row + 1] + v[row] : v[7];
    if ((y >= tile->top) & (x >= tile->left) & (x < right))
      tile->noise[y * tile->pitch + x] = round_noise (columns[i].noise[0]);
  }
}

/* Reads the source, and writes the noise of one tile. */
INLINE void
find_tile_noise (params_t p, global float *work, const image_t *source,
    global const uchar *history, global const float *measured,
    local window_t *window)
{
  column_t columns[ITEM_COLUMNS] = { 0 };
  tile_t tile;

  find_tile (p, work, get_group_id (0), &tile);
  UNROLL (row, 8)
    slide_samples (source, &tile, tile.top - 7 + row, columns);
  for (int y = tile.top - 7; y < LESSER (tile.top + DCT_TILE_ROWS, tile.rows);
       y++) {
    slide_samples (source, &tile, y + 8, columns);
    transform_columns (columns, window);
    barrier (CLK_LOCAL_MEM_FENCE);
    filter_rows (p, &tile, history, measured, y, window);
    barrier (CLK_LOCAL_MEM_FENCE);
    add_columns (&tile, window, y, columns);
  }
}
