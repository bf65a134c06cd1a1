/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two shapes in which work is shared out. In strips, which suit a CPU, a
 * work-item loops over whole rows, and the compiler vectorises that loop. In
 * tiles, which suit a GPU, a work-item takes one column, of one row or a few.
 */

#define KERNEL \
  kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void

/* Whether loops over x are vectorised, and loads and stores need no alignment.
 */
#define IS_VECTORISED SHAPE_STRIPS

/* The columns of one row that a work-item takes. A kernel gets its pieces of
 * so many rows from FOR_EACH_PIECE, and their columns from FOR_EACH_X. */
typedef struct {
  int y, begin, end;
} piece_t;

#if SHAPE_STRIPS

/* For a type that is loaded or stored whole. */
#define UNALIGNED __attribute__ ((aligned (1)))

/* Lanes share any private array that stays in memory: one that is declared in
 * the loop may have only constant indexes. For LLVM 19, they must be constant
 * as soon as the loops over them are unrolled, so no branch may choose one. */
#define VECTORISE \
  _Pragma ("clang loop vectorize(assume_safety) vectorize_width(16)")
#define FOR_EACH_X(x, begin, end)                                            \
  VECTORISE _Pragma ("clang loop interleave_count(1)") for (int x = (begin); \
                                                            x < (end); x++)

/* For a kernel that gives a GPU's work-item several columns. */
#define FOR_EACH_COLUMN FOR_EACH_X

#define FOR_EACH_PIECE(piece, width, rows)                                 \
  for (piece_t piece = { strip_start (rows, get_group_id (0)), 0, width }; \
       piece.y < strip_start (rows, get_group_id (0) + 1); piece.y++)

#define FOR_EACH_LATER_PIECE(piece, first, width, rows) \
  FOR_EACH_PIECE (piece, width, rows)
#define FOR_EACH_TALL_PIECE(piece, height, width, rows) \
  FOR_EACH_PIECE (piece, width, rows)

INLINE int
strip_start (int rows, int strip)
{
  return (long) rows * strip / (int) get_num_groups (0);
}

#else

#define UNALIGNED

#define FOR_EACH_X(x, begin, end) \
  for (int x = (begin), once = x < (end); once; once = 0)

#define FOR_EACH_COLUMN(x, begin, end) for (int x = (begin); x < (end); x++)

#define FOR_EACH_PIECE(piece, width, rows) \
  FOR_EACH_LATER_PIECE (piece, 0, width, rows)

/* Leaves out the first work-items, which have the pieces of other planes. */
#define FOR_EACH_LATER_PIECE(piece, first, width, rows)                       \
  for (piece_t piece = { item_row (first, width), item_column (first, width), \
           item_column (first, width) + 1 };                                  \
       (uint) piece.y < (uint) (rows) && (width) > 0; piece.y = (rows))

/* Gives a work-item so many rows of its column, which share the work of finding
 * it. */
#define FOR_EACH_TALL_PIECE(piece, height, width, rows)                 \
  for (piece_t piece = { item_row (0, width) * (height),                \
           item_column (0, width), item_column (0, width) + 1 };        \
       piece.y < LESSER (rows, (item_row (0, width) + 1) * (height)) && \
       (width) > 0;                                                     \
       piece.y++)

INLINE int
item_row (int first, int width)
{
  return ((uint) get_global_id (0) - first) / (uint) GREATER (width, 1);
}

INLINE int
item_column (int first, int width)
{
  return ((uint) get_global_id (0) - first) % (uint) GREATER (width, 1);
}

#endif
