/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the rows of a plain cell, by its polynomial and a filter of fixed size.
 */

#include "steps/warp/taps.cl"

#define N_TAPS (2 * RADIUS)

/* Where a column of spots lies among the source's samples: along x and y, the
 * factors of each power of the row. */
typedef struct {
  float terms[2][3][N_LANES];
} columns_t;

/* unit counts from the cell's first. */
INLINE void
find_columns (values_t v, global const GstClWarpCell *cell, int layer, int spot,
    int unit, columns_t *columns)
{
  float4 terms[2][3];

  UNROLL (n, 6)
    terms[n / 3][n % 3] = ((global const float4 *) cell->terms)[n];
  UNROLL (n, 6) {
    int axis = n / 3, power = n % 3;
    float a = terms[axis][power].x, b = terms[axis][power].y;
    float c = terms[axis][power].z, d = terms[axis][power].w;

    FOR_EACH_LANE (i) {
      /* A cell of 4:1:1 chroma has fewer units than a CPU has lanes. */
      float x = lesser (to_target_pixels (v, layer, spot, 0,
                            sample_of (layer, spot, unit + i)),
                    GST_CL_CELL_WIDTH) -
          GST_CL_CELL_WIDTH / 2;
      float term = a + x * (b + x * (c + x * d));

      columns->terms[axis][power][i] = power == 0
          ? to_source_samples (v, layer, spot, axis, term)
          : term * (1.0f / block_of (layer, spot, axis));
    }
  }
}

/* Returns the first tap's index. The place is not negative. */
INLINE int
find_taps (float place, float *weights)
{
  int whole = (int) place;
  float t = place - whole, u = 1.0f - t;

  if (IS_CATROM) {
    float outer = -0.5f * t * u;

    weights[0] = outer * u;
    weights[3] = outer * t;
    weights[1] = u + weights[3] - 2.0f * weights[0];
    weights[2] = t + weights[0] - 2.0f * weights[3];
  } else {
    weights[0] = u;
    weights[1] = t;
  }
  return whole - (RADIUS - 1);
}

/* row counts from the cell's first. */
INLINE void
make_plain_spots (values_t v, const image_t *source, int layer, int spot,
    const columns_t *columns, int row, codes_t *codes)
{
  float y = to_target_pixels (v, layer, spot, 1, row) - GST_CL_CELL_HEIGHT / 2;

  FOR_EACH_LANE (i) {
    float weights[2][4], sums[] = { -0.0f, -0.0f, -0.0f, -0.0f };
    int first[2];

    UNROLL (axis, 2)
      first[axis] = find_taps (columns->terms[axis][0][i] +
              y * (columns->terms[axis][1][i] + y * columns->terms[axis][2][i]),
          weights[axis]);
    UNROLL (k, N_TAPS)
      add_taps (source, layer, spot, first[0], first[1] + k, N_TAPS, weights[0],
          weights[1][k], sums);

    float scale =
        HAS_ALPHA ? divide (1.0f, greater (sums[ALPHA], 1e-20f)) : 1.0f;

    FOR_EACH_COLOUR (c, layer, spot)
      codes->of[find_slot (layer, spot, c)][i] =
          IS_CATROM || HAS_ALPHA ? clamp_code (sums[c] * scale) : sums[c];
    if (HAS_ALPHA && !is_chroma (layer, spot))
      codes->of[slot_of (layer, ALPHA)][i] =
          clamp_code (sums[ALPHA] - LEAST_ALPHA);
  }
}
