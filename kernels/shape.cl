/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How work is shared out: a CPU's work-item loops over whole rows, and a GPU's
 * takes one column of one row. */

#define KERNEL \
  kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void

/* The arguments that a picture arrives in. */
#define IMAGE(name)                                                    \
  global uchar *name##0, global uchar *name##1, global uchar *name##2, \
      global uchar *name##3, long4 name##_offsets, int4 name##_strides

/* The columns of one row that a work-item takes. */
typedef struct {
  int y, begin, end;
} piece_t;

#if SHAPE_STRIPS

/* Lanes share any private array that stays in memory: one that is declared in
 * the loop may have only constant indexes. */
#define VECTORISE \
  _Pragma ("clang loop vectorize(assume_safety) vectorize_width(16)")
#define FOR_EACH_X(x, begin, end)                                            \
  VECTORISE _Pragma ("clang loop interleave_count(1)") for (int x = (begin); \
                                                            x < (end); x++)

#define FOR_EACH_PIECE(piece, width, rows)                                 \
  for (piece_t piece = { share_start (rows, get_group_id (0)), 0, width }; \
       piece.y < share_start (rows, get_group_id (0) + 1); piece.y++)

#define FOR_EACH_TALL_PIECE FOR_EACH_PIECE

INLINE int
share_start (int count, int group)
{
  return (long) count * group / (int) get_num_groups (0);
}

#else

#define FOR_EACH_X(x, begin, end) \
  for (int x = (begin), once = x < (end); once; once = 0)

#define FOR_EACH_PIECE(piece, width, rows)                      \
  for (piece_t piece = { item_row (width), item_column (width), \
           item_column (width) + 1 };                           \
       piece.y < (rows) && (width) > 0; piece.y = (rows))

/* For a column that takes less work than finding it does. */
#define FOR_EACH_TALL_PIECE(piece, width, rows)                              \
  for (piece_t piece = { item_row (width) * GST_CL_TILE_ROWS,                \
           item_column (width), item_column (width) + 1 };                   \
       piece.y < LESSER (rows, (item_row (width) + 1) * GST_CL_TILE_ROWS) && \
       (width) > 0;                                                          \
       piece.y++)

INLINE int
item_row (int width)
{
  return (int) get_global_id (0) / GREATER (width, 1);
}

INLINE int
item_column (int width)
{
  return (int) get_global_id (0) % GREATER (width, 1);
}

#endif
