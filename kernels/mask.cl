/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mask says how much each sample changes. It has a plane of ushorts on luma's
 * grid and one on chroma's, whose rows are padded to 4 pixels at least. */

#define FULL_MASK 65535

typedef struct {
  global uchar *planes[2];
  long strides[2];
} mask_t;

#define INIT_MASK(mask) \
  init_mask (mask, mask0, mask_offsets, mask_strides, &params)

INLINE int
grid_of (int component)
{
  return !IS_RGB && component != LUMA && component != ALPHA;
}

/* As a picture's, its rows are those of the field at hand. */
INLINE void
init_mask (
    mask_t *mask, global uchar *bytes, long4 offsets, int4 strides, params_t p)
{
  mask->planes[0] = bytes + offsets.x + p->layers[MAIN].top * (long) strides.x;
  mask->planes[1] =
      bytes + offsets.y + p->layers[layer_of (CB)].top * (long) strides.y;
  mask->strides[0] = (long) strides.x * p->row_step;
  mask->strides[1] = (long) strides.y * p->row_step;
}

INLINE global ushort *
mask_row (const mask_t *mask, int grid, int y)
{
  return (global ushort *) (mask->planes[grid] + y * mask->strides[grid]);
}

/* From 0 to FULL_MASK. */
INLINE int
load_mask (const mask_t *mask, int layer, int slot, int unit, int y)
{
  return mask_row (mask, grid_of (component_in (layer, slot)),
      y)[(long) column_of (layer, slot, unit)];
}

INLINE float
mix_codes (float before, float after, int share)
{
  return before + share * (1.0f / FULL_MASK) * (after - before);
}

INLINE int
padded_width (params_t p)
{
  return round_up (p->components[LUMA].width, 4);
}

/* A work-item draws whole blocks, so a GPU's has several columns too. */
#define GROUP_COLUMNS 4
#if SHAPE_STRIPS
#define FOR_EACH_COLUMN FOR_EACH_X
#else
#define FOR_EACH_COLUMN(x, begin, end) for (int x = (begin); x < (end); x++)
#endif
