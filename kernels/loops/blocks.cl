/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loop for steps that work on pixels, as R'G'B'. A block is the pixels that
 * share one chroma sample: each takes the block's chroma, and the new chroma is
 * the mean of theirs. */

#define BLOCK_WIDTH (1 << target_x_shift)
#define BLOCK_HEIGHT (1 << target_y_shift)
#define BLOCK_PIXELS (BLOCK_WIDTH * BLOCK_HEIGHT)

/* A CPU takes a run of blocks through one step after another, and through one
 * of a block's pixels after another. One loop over all of it spills registers,
 * and takes several times as long to compile. */
#if SHAPE_STRIPS
#define RUN_LENGTH 128
#define FOR_EACH_BLOCK(n, run) FOR_EACH_X (n, 0, (run)->count)
#define FOR_EACH_PIXEL(i) LOOP (i, BLOCK_PIXELS)
#else
#define RUN_LENGTH 1
#define FOR_EACH_BLOCK(n, run) UNROLL (n, 1)
#define FOR_EACH_PIXEL(i) UNROLL (i, BLOCK_PIXELS)
#endif

/* Blocks side by side, from block x of row y. A block in which the frame ends
 * is narrower, and is a run of its own. */
typedef struct {
  int x, y, count;
  int width; /* of each, in pixels */
} run_t;

/* In codes. An RGB frame has R, G and B in place of luma, Cb and Cr. */
typedef struct {
  float luma[BLOCK_PIXELS][RUN_LENGTH], alpha[BLOCK_PIXELS][RUN_LENGTH];
  float cb[RUN_LENGTH], cr[RUN_LENGTH];
  float blue[RUN_LENGTH], red[RUN_LENGTH]; /* sums, toward the next chroma */
} blocks_t;

INLINE float
to_code (params_t p, float value)
{
  return clamp_code (value * p->colour.luma_span + p->colour.black);
}

/* Gives pixel i of block n, as the steps before have left it. */
INLINE void
get_pixel (params_t p, const blocks_t *blocks, int i, int n, rgb_t *rgb)
{
  to_rgb (&p->colour, IS_RGB, has_component (CB), blocks->luma[i][n],
      blocks->cb[n], blocks->cr[n], rgb);
}

/* Sets pixel i of block n. Once all are set, finish_chroma() must follow. */
INLINE void
set_pixel (params_t p, const run_t *run, blocks_t *blocks, int i, int n,
    const rgb_t *rgb)
{
  float y = luma_of (&p->colour, rgb->r, rgb->g, rgb->b);
  float share = i % BLOCK_WIDTH < run->width ? 1.0f : 0.0f;

  blocks->luma[i][n] = to_code (p, IS_RGB ? rgb->r : y);
  if (IS_RGB) {
    blocks->cb[n] = to_code (p, rgb->g);
    blocks->cr[n] = to_code (p, rgb->b);
  } else if (has_component (CB)) {
    blocks->blue[n] += share * (rgb->b - y);
    blocks->red[n] += share * (rgb->r - y);
  }
}

INLINE void
finish_chroma (params_t p, const run_t *run, blocks_t *blocks)
{
  const GstClColour *c = &p->colour;
  float scale =
      divide (0.5f * c->chroma_span, (float) (run->width * BLOCK_HEIGHT));

  if (IS_RGB || !has_component (CB))
    return;
  FOR_EACH_BLOCK (n, run) {
    blocks->cb[n] = clamp_code (
        c->chroma_zero + blocks->blue[n] * divide (scale, 1.0f - c->kb));
    blocks->cr[n] = clamp_code (
        c->chroma_zero + blocks->red[n] * divide (scale, 1.0f - c->kr));
    blocks->blue[n] = blocks->red[n] = 0.0f;
  }
}

/* Where pixel i of block n lies in the target. Beyond the frame's edge, a
 * block's pixels repeat the last ones. */
INLINE int
pixel_x (const run_t *run, int i, int n)
{
  return (run->x + n) * BLOCK_WIDTH + LESSER (i % BLOCK_WIDTH, run->width - 1);
}

INLINE int
pixel_y (params_t p, const run_t *run, int i)
{
  return LESSER (
      run->y * BLOCK_HEIGHT + i / BLOCK_WIDTH, p->layers[MAIN].rows - 1);
}

/* A step that changes the size starts from opaque blocks with no colour. */
INLINE void
load_block (params_t p, const image_t *source, const run_t *run,
    blocks_t *blocks, int n)
{
  /* A field can have a last row of blocks with no chroma of its own. */
  int chroma_y = LESSER (run->y, source->chroma_rows - 1);
  bool has_chroma = KEEPS_SIZE && has_component (CB);

  UNROLL (i, BLOCK_PIXELS) {
    int x = pixel_x (run, i, n), y = pixel_y (p, run, i);

    blocks->luma[i][n] = KEEPS_SIZE ? source_read (source, LUMA, x, y) : 0.0f;
    if (has_component (ALPHA))
      blocks->alpha[i][n] =
          KEEPS_SIZE ? source_read (source, ALPHA, x, y) : MAX_CODE;
  }
  blocks->cb[n] =
      has_chroma ? source_read (source, CB, run->x + n, chroma_y) : 0.0f;
  blocks->cr[n] =
      has_chroma ? source_read (source, CR, run->x + n, chroma_y) : 0.0f;
  blocks->blue[n] = blocks->red[n] = 0.0f;
}

/* Writes the unit that starts with pixel i of block n. */
INLINE void
store_unit (const image_t *target, int layer, const blocks_t *blocks, int i,
    int n, int unit, int y)
{
  float samples[4];

  FOR_EACH_SLOT (slot, layer) {
    int c = component_in (layer, slot), pixel = i + column_of (layer, slot, 0);

    samples[slot] = c == LUMA ? blocks->luma[pixel][n]
        : c == CB             ? blocks->cb[n]
        : c == CR             ? blocks->cr[n]
                              : blocks->alpha[pixel][n];
  }
  target_write_unit (target, layer, unit, y, samples);
}

INLINE void
store_block (params_t p, const image_t *target, const run_t *run,
    const blocks_t *blocks, int n)
{
  /* In packed 4:2:2, a block is one unit. */
  bool is_one_unit = per_unit (MAIN, LUMA) > 1;

  UNROLL (i, BLOCK_PIXELS) {
    if (i == 0 || !is_one_unit)
      store_unit (target, MAIN, blocks, i, n,
          is_one_unit ? run->x + n : pixel_x (run, i, n), pixel_y (p, run, i));
  }
}

/* With a constant width, the loop reads or writes whole vectors. */
#define MOVE_BLOCKS(function, p, image, run, blocks)                       \
  do {                                                                     \
    const run_t whole = { (run)->x, (run)->y, (run)->count, BLOCK_WIDTH }; \
                                                                           \
    if (BLOCK_WIDTH > 1 && (run)->width < BLOCK_WIDTH) {                   \
      function (p, image, run, blocks, 0);                                 \
    } else {                                                               \
      FOR_EACH_BLOCK (n, run)                                              \
        function (p, image, &whole, blocks, n);                            \
    }                                                                      \
  } while (0)

INLINE void
store_blocks (
    params_t p, const image_t *target, const run_t *run, const blocks_t *blocks)
{
  MOVE_BLOCKS (store_block, p, target, run, blocks);
  if (N_LAYERS > 1 && run->y < target->chroma_rows) {
    FOR_EACH_BLOCK (n, run)
      store_unit (target, CHROMA, blocks, 0, n, run->x + n, run->y);
  }
}

typedef union {
  ulong whole;
  uint words[2];
} entry_t;

/* Reads count entries of a table for each block. A CPU does that faster one by
 * one, in a loop of its own, than by taking vectors apart. */
INLINE void
gather (global const float *table, const run_t *run, int count,
    uint indexes[][RUN_LENGTH], entry_t entries[][RUN_LENGTH])
{
#if SHAPE_STRIPS
#pragma clang loop vectorize(disable) unroll_count(4)
#endif
  for (long n = 0; n < (SHAPE_STRIPS ? run->count : 1); n++) {
    UNROLL (i, 4)
      if (i < count)
        entries[i][n].whole = ((global const ulong *) table)[indexes[i][n]];
  }
}

#define INPUT_MEMBER(type, name) type name;
#define INPUT_PARAMETER(type, name) , type name
#define INPUT_VALUE(type, name) , name

/* What a step's NAME_blocks() is given. source is that of the pass, before any
 * step that shares the pass. The other members are from
 * gst_cl_pass_add_input().
 */
typedef struct {
  params_t p;
  const image_t *source;
  INPUTS (INPUT_MEMBER)
} inputs_t;

#define DECLARE_STEP(name)    \
  INLINE void name##_blocks ( \
      const inputs_t *in, const run_t *run, blocks_t *blocks);
#define RUN_STEP(name) name##_blocks (&in, &run, &blocks);

STEPS (DECLARE_STEP)

/* Reads the source, takes it through the steps, and writes the target. */
INLINE void
run_blocks (params_t p, const image_t *source,
    const image_t *target INPUTS (INPUT_PARAMETER))
{
  const inputs_t in = { p, source INPUTS (INPUT_VALUE) };
  int width = target->width, n_whole = width / BLOCK_WIDTH;
  int across = (width + BLOCK_WIDTH - 1) / BLOCK_WIDTH;
  int down = (target->rows + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT;

  FOR_EACH_TALL_PIECE (piece, p->item_rows, across, down) {
    for (int x = piece.begin; x < piece.end;) {
      const run_t run = { x, piece.y,
        clamp_index (n_whole - x - 1, RUN_LENGTH) + 1,
        LESSER (width - x * BLOCK_WIDTH, BLOCK_WIDTH) };
      blocks_t blocks;

      MOVE_BLOCKS (load_block, p, source, &run, &blocks);
      STEPS (RUN_STEP)
      store_blocks (p, target, &run, &blocks);
      /* The constant tells a GPU's compiler that this loop runs once. */
      x += SHAPE_STRIPS ? run.count : 1;
    }
  }
}
