/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions with soft edges: draws the mask from the second picture and the
 * boxes, and blends the input and the output by it. Hard edges are in
 * regions/bitmask.cl. */

#include "steps/regions/feather.cl"
#include "steps/regions/secondmask.cl"

#define CHROMA_WIDTH (1 << mask_x_shift)
#define CHROMA_HEIGHT (1 << mask_y_shift)

/* The GstClRegion of gstclmasks.h. */
typedef struct {
  int x, y, width, height;
  float left, top, right, bottom;
  int is_ellipse;
} region_t;

/* The distance from a pixel's centre to the region. An ellipse's distance is
 * estimated from the gradient of its equation. */
INLINE float
find_distance (global const region_t *region, bool is_ellipse, float x, float y)
{
  float dx = GREATER (GREATER (region->left - x, x - region->right), 0.0f);
  float dy = GREATER (GREATER (region->top - y, y - region->bottom), 0.0f);
  float to_box = vector_length (dx, dy);

  if (!is_ellipse)
    return to_box;

  float across = 2.0f / (region->right - region->left);
  float down = 2.0f / (region->bottom - region->top);
  float u = (x - region->left) * across - 1.0f;
  float v = (y - region->top) * down - 1.0f;
  float level = vector_length (u, v);
  float slope = vector_length (u * across, v * down);

  return GREATER (to_box, level * (level - 1.0f) / GREATER (slope, 1e-20f));
}

/* flip is 0, or FULL_MASK in a mask that is inverted. */
INLINE void
draw_region (params_t p, global const region_t *region, bool is_ellipse, int y,
    int begin, int end, int flip, global ushort *row)
{
  int last = p->components[LUMA].width - 1, right = region->x + region->width;
  float centre = (y + 0.5f) * p->regions.row_height;

  FOR_EACH_COLUMN (
      x, GREATER (begin, region->x), right > last ? end : LESSER (end, right)) {
    float distance =
        find_distance (region, is_ellipse, LESSER (x, last) + 0.5f, centre);
    float share = GREATER (1.0f - distance * p->regions.inverse_feather, 0.0f);
    int own = (int) (share * FULL_MASK + 0.5f), old = row[x] ^ flip;

    row[x] = GREATER (own, old) ^ flip;
  }
}

INLINE void
draw_row (params_t p, global const uint *table, global const float *work,
    const GstClViewAxis *down, int y, int begin, int end, global ushort *row)
{
  int flip = p->regions.is_whole || p->regions.is_inverted ? FULL_MASK : 0;
  global const uint *list = table + y / BAND_ROWS;

  if (p->regions.is_sampled) {
    FOR_EACH_COLUMN (x, begin, end)
      row[x] ^= flip;
  } else if (shows_picture (down, y)) {
    float place = find_in_picture (down, y);
    int first = (int) place;
    global const float *above = work + (long) first * padded_width (p);
    global const float *below =
        above + (first + 1 < down->length ? padded_width (p) : 0);

    FOR_EACH_COLUMN (x, begin, end)
      row[x] =
          (int) (above[x] + (place - first) * (below[x] - above[x]) + 0.5f) ^
          flip;
  } else {
    FOR_EACH_COLUMN (x, begin, end)
      row[x] = flip;
  }
  if (p->regions.run_reach > 0) {
    draw_runs (p, (global const int *) table, work, y, begin, end, flip, row);
    return;
  }
  for (uint i = list[0]; i < list[1] && !p->regions.is_whole; i++) {
    global const region_t *region =
        (global const region_t *) (table + table[i]);

    if (y < region->y || y >= region->y + region->height)
      continue;
    if (region->is_ellipse)
      draw_region (p, region, true, y, begin, end, flip, row);
    else
      draw_region (p, region, false, y, begin, end, flip, row);
  }
}

/* A block has the mean of its pixels. */
INLINE void
reduce_rows (global const ushort *above, global const ushort *below, int begin,
    int end, global ushort *means)
{
  FOR_EACH_COLUMN (x, begin / CHROMA_WIDTH, end / CHROMA_WIDTH) {
    uint sum = CHROMA_WIDTH * CHROMA_HEIGHT / 2;

    UNROLL (i, CHROMA_WIDTH * CHROMA_HEIGHT)
      sum += (i < CHROMA_WIDTH
              ? above
              : below)[(long) x * CHROMA_WIDTH + i % CHROMA_WIDTH];
    means[x] = sum / (CHROMA_WIDTH * CHROMA_HEIGHT);
  }
}

/* Writes the mask, from the stretched second picture and the regions. A piece
 * is one row of blocks in each field. */
INLINE void
draw_mask (params_t p, global const uint *table, global float *work,
    const image_t *mask)
{
  int fields = GREATER (p->regions.n_fields, 1),
      height = fields * CHROMA_HEIGHT;
  int last = p->layers[MAIN].rows - 1;

  FOR_EACH_PIECE (
      piece, padded_width (p) / GROUP_COLUMNS, (last + height) / height) {
    int begin = piece.begin * GROUP_COLUMNS, end = piece.end * GROUP_COLUMNS;
    int top = piece.y * height;

    for (int y = top; y < top + height && y <= last; y++)
      draw_row (p, table, work, &p->regions.view.axes[1], y, begin, end,
          mask_row (mask, LUMA, y));
    for (int field = 0; field < fields && CHROMA_WIDTH > 1; field++) {
      int y = LESSER (top + field, last), chroma_y = piece.y * fields + field;

      if (chroma_y < p->layers[layer_of (CB)].rows)
        reduce_rows (mask_row (mask, LUMA, y),
            mask_row (mask, LUMA, y + fields <= last ? y + fields : y), begin,
            end, mask_row (mask, CB, chroma_y));
    }
  }
}

/* Where the mask is 0, the output may never have been written. */
INLINE void
blend_layer (params_t p, int layer, const image_t *source,
    const image_t *output, const image_t *mask)
{
  FOR_EACH_PIECE (piece, p->layers[layer].units, p->layers[layer].rows) {
    FOR_EACH_X (unit, piece.begin, piece.end) {
      uint stored[4][MAX_SAMPLES], filtered[4][MAX_SAMPLES];

      source_read_units (
          source, layer, unit, piece.y, 1, IS_VECTORISED, stored);
      output_read_units (
          output, layer, unit, piece.y, 1, IS_VECTORISED, filtered);
      FOR_EACH_STORED (c, layer) {
        UNROLL (i, 2) {
          if (i >= per_unit (layer, c))
            continue;

          float share = mask_read (
              mask, c, (long) unit * per_unit (layer, c) + i, piece.y);
          float before = source_decode (source, c, stored[c][i]);
          float after = output_decode (output, c, filtered[c][i]);
          uint mixed = output_encode (
              c, before + share * (1.0f / FULL_MASK) * (after - before), 0.5f);

          stored[c][i] = share > 0.0f ? mixed : stored[c][i];
        }
      }
      output_write_units (
          output, layer, unit, piece.y, 1, IS_VECTORISED, stored);
    }
  }
}

/* Mixes the source back into the output, wherever the mask is not full. */
INLINE void
blend (params_t p, const image_t *source, const image_t *output,
    const image_t *mask)
{
  blend_layer (p, MAIN, source, output, mask);
  if (N_LAYERS > 1)
    blend_layer (p, CHROMA, source, output, mask);
}
