/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads an overlay's picture, scales it by Catmull-Rom's cubic, and writes the
 * sprite that overlay.cl blends. */

#include "lib/tonemap.cl"

/* A picture that shrinks further than this has pixels left out. */
#define MAX_RATIO 4
#define MAX_TAPS (4 * MAX_RATIO)

typedef struct {
  int first, count, stride;
  float distance,
      spacing; /* of the first tap, and between two, for the cubic */
} taps_t;

INLINE void
find_taps (const step_values_t *values, int axis, int index, taps_t *taps)
{
  float middle = values->origins[axis] + index * values->steps[axis];
  float width = greater (values->ratios[axis], 1.0f);
  bool is_scaled = values->ratios[axis] != 1.0f;

  taps->stride = (int) (width * (1.0f / MAX_RATIO) + 0.999f);
  taps->first = (int) floor (is_scaled ? middle - 2.0f * width + 1.0f : middle);
  taps->count = is_scaled
      ? LESSER ((int) (4.0f * width / taps->stride + 0.999f), MAX_TAPS)
      : 1;
  taps->distance = (taps->first - middle) / width;
  taps->spacing = taps->stride / width;
}

INLINE float
weigh_tap (const taps_t *taps, int tap)
{
  float d = lesser (absolute (taps->distance + tap * taps->spacing), 2.0f);

  return d < 1.0f ? 1.0f + d * d * (1.5f * d - 2.5f)
                  : 2.0f + d * (d * (2.5f - 0.5f * d) - 4.0f);
}

/* Returns components 0 to 2, multiplied by alpha, and then alpha, in codes. */
INLINE float4
read_pixel (const step_values_t *values, global const uchar *row, int x)
{
  float4 bytes = convert_float4 (vload4 (x, row));
  float4 pixel = values->is_alpha_first ? bytes.yzwx : bytes.zyxw;
  float share = values->is_premultiplied ? 1.0f : pixel.w * (1.0f / 255);

  return pixel * (float4) (share, share, share, 1.0f);
}

INLINE float4
scale_pixel (const step_values_t *values, const image_t *picture,
    const taps_t *across, const taps_t *down)
{
  float4 sum = 0.0f;
  float weights = 0.0f;

  LOOP (j, down->count) {
    global const uchar *row = row_of (picture, 0,
        clamp_index (down->first + j * down->stride, picture->rows));
    float row_weight = weigh_tap (down, j);

    LOOP (i, across->count) {
      float weight = row_weight * weigh_tap (across, i);

      sum += weight *
          read_pixel (values, row,
              clamp_index (across->first + i * across->stride, picture->width));
      weights += weight;
    }
  }
  return sum * (1.0f / weights);
}

INLINE void
apply_matrix (const float matrix[3][4], float *v)
{
  float from[3] = { v[0], v[1], v[2] };

  UNROLL (c, 3)
    v[c] = limit (weigh (matrix[c], from) + matrix[c][3], 0.0f, 1.0f);
}

INLINE void
draw_sprite (
    const step_values_t *values, const image_t *picture, const image_t *sprite)
{
  FOR_EACH_PIECE (piece, sprite->width, sprite->rows) {
    for (int x = piece.begin; x < piece.end; x++) {
      int column = LESSER (x, values->last_column);
      float4 pixel = 0.0f;
      float v[4] = { 0 };
      int turns = values->is_transposed;
      taps_t across, down;

      find_taps (values, turns, turns ? piece.y : column, &across);
      find_taps (values, !turns, turns ? column : piece.y, &down);
      if (column >= values->begins[0] && column < values->ends[0] &&
          piece.y >= values->begins[1] && piece.y < values->ends[1])
        pixel = scale_pixel (values, picture, &across, &down);
      if (pixel.w > 0.01f) {
        v[ALPHA] = lesser (pixel.w * (1.0f / 255), 1.0f) * values->alpha;
        pixel *= 255.0f / pixel.w;
        UNROLL (c, 3)
          v[c] = PICK (c, pixel.x, pixel.y, pixel.z, 0.0f);
        apply_matrix (values->decoding, v);
        if (MAPS_LIGHT)
          map_light (&values->tone_map, values->tone_map.source.kind,
              values->tone_map.target.kind, false, v);
        apply_matrix (values->encoding, v);
      }
      UNROLL (c, 4)
        ((global ushort *) row_of (sprite, c, piece.y))[x] =
            (int) ((c == ALPHA ? 1.0f : v[c]) * v[ALPHA] * USHRT_MAX + 0.5f);
    }
  }
}
