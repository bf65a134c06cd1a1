/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads several words of a field's row at a time, into the lanes of a vector.
 *
 * Deinterlacing mixes only samples that lie above each other, so it need not
 * know their components. A row is words of WORD_SIZE bytes, and a word has
 * N_PARTS samples. */

#include "lib/vectors.cl"
#include "steps/deinterlace/fields.h"

#if defined(SHORT_LANES) && WORD_SIZE == 1
#define HAS_SHORT_LANES 1
#define LANES LESSER (SHORT_LANES, MAX_LANES)
#define MAX_LANE SHRT_MAX
typedef short lane_t;
#else
#define HAS_SHORT_LANES 0
#define LANES (HAS_CPU_BUILTINS ? 16 : GST_CL_ITEM_WORDS)
#define MAX_LANE INT_MAX
typedef int lane_t;
#endif

#if WORD_SIZE == 1
#define WORD uchar
#elif WORD_SIZE == 2
#define WORD ushort
#else
#define WORD uint
#endif

#if HAS_CPU_BUILTINS
typedef lane_t VECTOR_OF (LANES) lanes_t;
typedef WORD VECTOR_OF (LANES) words_t;
typedef float VECTOR_OF (LANES) floats_t;
#define to_lanes(x) __builtin_convertvector(x, lanes_t)
#define to_words(x) __builtin_convertvector(x, words_t)
#define to_floats(x) __builtin_convertvector(x, floats_t)
#else
#define JOIN_NAMES(a, b) a##b
#define JOIN(a, b) JOIN_NAMES (a, b)
typedef int4 lanes_t;
typedef JOIN (WORD, 4) words_t;
typedef float4 floats_t;
#define to_lanes convert_int4
#define to_words JOIN (convert_, JOIN (WORD, 4))
#define to_floats convert_float4
#endif

#define ALL(value) ((lanes_t) (lane_t) (value))
#define OF_PLANE(array, plane) \
  PICK (plane, (array)[0], (array)[1], (array)[2], (array)[3])

/* One plane of each field. */
typedef struct {
  global uchar *starts[GST_CL_N_FIELDS];
  int strides[GST_CL_N_FIELDS];
  int rows, row_shift;
  uint addresses; /* all starts and strides together, to tell their alignment */
} fields_t;

INLINE void
init_fields (fields_t *fields, const step_values_t *values, int plane)
{
  fields->rows = OF_PLANE (values->rows, plane);
  fields->row_shift = values->row_shift;
  fields->addresses = 0;
}

INLINE void
set_field (fields_t *fields, int field, const image_t *image, int plane)
{
  fields->starts[field] = OF_PLANE (image->planes, plane);
  fields->strides[field] = OF_PLANE (image->strides, plane);
  fields->addresses |= (size_t) fields->starts[field] | fields->strides[field];
}

/* Whether the lanes from word x on can move at once. */
INLINE bool
can_move_whole (const fields_t *fields, int x, int width)
{
  return x >= 0 && x + LANES <= width &&
      (HAS_CPU_BUILTINS ||
          (fields->addresses | x * WORD_SIZE) % sizeof (words_t) == 0);
}

/* y counts the frame's rows. Beyond them, the field's nearest row repeats.
 * Unless is_whole, all lanes get the word at x. */
INLINE words_t
load_field (const fields_t *fields, int field, int x, int y, bool is_whole)
{
  int last = fields->rows - 1 - ((fields->rows - 1 - y) & 1);
  int row = GREATER (LESSER (GREATER (y, y & 1), last), 0) >> fields->row_shift;
  global const WORD *word = (global const WORD *) (fields->starts[field] +
                                (long) row * fields->strides[field]) +
      x;

  return is_whole ? *(global const words_t *) word : (words_t) *word;
}

INLINE int
get_part_shift (int part)
{
  return PART_SHIFTS >> 8 * part & 255;
}

INLINE int
get_part_bits (int part)
{
  return PART_BITS >> 8 * part & 255;
}

INLINE lanes_t
get_max_code (int part)
{
  return ALL ((1 << get_part_bits (part)) - 1);
}

/* From a word's order of bytes to the device's, or back. */
INLINE lanes_t
order_bytes (lanes_t words)
{
  return IS_BIG_ENDIAN ? words >> 8 | (words & ALL (255)) << 8 : words;
}

/* Reads count rows of a field, from row y down. */
INLINE void
read_rows (const fields_t *fields, int field, int part, int x, int y,
    bool is_whole, int count, lanes_t *codes)
{
  UNROLL (i, GST_CL_ITEM_PAIRS + 5) {
    if (i < count)
      codes[i] = order_bytes (to_lanes (
                     load_field (fields, field, x, y + 2 * i, is_whole))) >>
              get_part_shift (part) &
          get_max_code (part);
  }
}

#if HAS_CPU_BUILTINS
INLINE lanes_t
least (lanes_t a, lanes_t b)
{
  return LESSER (a, b);
}

INLINE lanes_t
most (lanes_t a, lanes_t b)
{
  return GREATER (a, b);
}

INLINE lanes_t
size_of (lanes_t a)
{
  return a < ALL (0) ? -a : a;
}
#else
#define least min
#define most max
#define size_of(a) as_int4 (abs (a))
#endif
