/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a row of a general cell. Each sample follows the map itself, widens its
 * filter as far as the picture shrinks there, and is blended with the border.
 */

#include "steps/warp/taps.cl"

/* Beyond this shrinking, the filter grows no more. */
#define WIDEST 32.0f
/* How much larger than a sample's area in the source the filter's may be. This
 * bounds the work for a map that squeezes the picture along a diagonal. */
#define MOST_SPARE_AREA 4.0f
/* Steepens an edge, so that rounding does not let the border into the pixels of
 * a picture that just fills the frame. */
#define EDGE_GAIN 1.02f

#define TAPS_AT_ONCE 4

/* For each sample: its place and its filter's scale along x and y, in the
 * source's samples, and the share of it that the picture covers. */
typedef struct {
  float places[2][N_LANES], scales[2][N_LANES], coverage[N_LANES];
} footprints_t;

INLINE float
weigh (float distance)
{
  float d = absolute (distance);

  if (!IS_CATROM)
    return greater (1.0f - d, 0.0f);
  d = lesser (d, 2.0f);
  return d < 1.0f ? (1.5f * d - 2.5f) * d * d + 1.0f
                  : ((2.5f - 0.5f * d) * d - 4.0f) * d + 2.0f;
}

/* From how far the picture shrinks to the filter's scale, with no step. */
INLINE float
widen (float shrink)
{
  return limit (lesser (shrink, 1.0f + (shrink - SLIGHT_SHRINK) * (5.0f / 3)),
      1.0f, WIDEST);
}

/* Takes the short way across the seam of a closed picture. */
INLINE float
find_step (values_t v, int axis, float from, float to)
{
  float step = to - from, size = v->source_size[axis];
  float turn = axis == 0 && v->is_closed[0] ? size : 0.0f;

  return step - (step > 0.5f * size ? turn : 0.0f) +
      (step < -0.5f * size ? turn : 0.0f);
}

INLINE float
steepen (float share)
{
  return limit ((share - 0.5f) * EDGE_GAIN + 0.5f, 0.0f, 1.0f);
}

INLINE void
find_footprints (
    values_t v, int layer, int spot, int unit, int row, footprints_t *f)
{
  int wide = block_of (layer, spot, 0), high = block_of (layer, spot, 1);
  float y = to_target_pixels (v, layer, spot, 1, row);
  points_t p[3]; /* the sample's place, and a pixel to its right and below */

  LOOP (n, 3) {
    points_t own;

    FOR_EACH_LANE (i) {
      own.x[i] = to_target_pixels (
                     v, layer, spot, 0, sample_of (layer, spot, unit + i)) +
          (n == 1);
      own.y[i] = y + (n == 2);
    }
    locate (v, &own);
    FOR_EACH_LANE (i) {
      UNROLL (k, 2) {
        p[k].x[i] = p[k + 1].x[i];
        p[k].y[i] = p[k + 1].y[i];
        p[k].margin[i] = p[k + 1].margin[i];
      }
      p[2].x[i] = own.x[i];
      p[2].y[i] = own.y[i];
      p[2].margin[i] = own.margin[i];
    }
  }
  FOR_EACH_LANE (i) {
    /* Coverage is that of the block's pixels within the frame, wherever the
     * site of its chroma is. */
    float w =
        limit (v->target_size[0] - sample_of (layer, spot, unit + i) * wide,
            1.0f, wide);
    float h = limit (v->target_size[1] - row * high, 1.0f, high);
    float to_x = 0.5f * (w - 1.0f) - to_target_pixels (v, layer, spot, 0, 0);
    float to_y = 0.5f * (h - 1.0f) - to_target_pixels (v, layer, spot, 1, 0);
    float across = p[1].margin[i] - p[0].margin[i],
          down = p[2].margin[i] - p[0].margin[i];
    float coverage = steepen (0.5f +
        divide (p[0].margin[i] + to_x * across + to_y * down,
            greater (vector_length (across * w, down * h), 1e-30f)));
    float steps[2][2], shrinks[2];

    UNROLL (axis, 2) {
      float place = axis ? p[0].y[i] : p[0].x[i], size = v->source_size[axis];
      int block = block_of (layer, spot, axis);

      across = find_step (v, axis, place, axis ? p[1].y[i] : p[1].x[i]);
      down = find_step (v, axis, place, axis ? p[2].y[i] : p[2].x[i]);

      float middle = place + 0.5f + to_x * across + to_y * down;
      float span = limit (vector_length (across * w, down * h), 1e-3f, 1e30f);
      float inside =
          lesser (0.5f * span, size - middle) + lesser (0.5f * span, middle);
      bool is_open = !v->is_closed[axis];

      coverage *= is_open ? steepen (divide (inside, span)) : 1.0f;
      /* A NaN fails this. */
      coverage = absolute (place) < 1e30f ? coverage : 0.0f;
      steps[axis][0] = across * wide / block;
      steps[axis][1] = down * high / block;
      shrinks[axis] = vector_length (steps[axis][0], steps[axis][1]);

      float overhang = axis == 0 && !is_open ? 1.0f : 0.0f;

      f->places[axis][i] =
          limit (to_source_samples (v, layer, spot, axis, place), -overhang,
              (v->source_size[axis] - 1) / block + overhang);
    }

    float area =
        absolute (steps[0][0] * steps[1][1] - steps[0][1] * steps[1][0]);
    float x_scale = widen (shrinks[0]), y_scale = widen (shrinks[1]);
    float trim = square_root (lesser (
        divide (MOST_SPARE_AREA * greater (area, greater (x_scale, y_scale)),
            x_scale * y_scale),
        1.0f));

    f->scales[0][i] = coverage > 0.0f ? x_scale * trim : 1.0f;
    f->scales[1][i] = coverage > 0.0f ? y_scale * trim : 1.0f;
    f->coverage[i] = coverage;
  }
}

/* Adds the taps that lie within the source, around places that are moved to the
 * right by so many samples. sums[4] gets their weights. */
INLINE void
add_footprints (const image_t *source, int layer, int spot,
    const footprints_t *f, float offset, float sums[5][N_LANES])
{
  int last_x = (source->width - 1) / block_of (layer, spot, 0);
  int last_y = (source->rows - 1) / block_of (layer, spot, 1);
  int lefts[N_LANES], tops[N_LANES];
  float inverses[2][N_LANES], counts[2][N_LANES];

  FOR_EACH_LANE (i) {
    float x = f->places[0][i] + offset, x_reach = RADIUS * f->scales[0][i];
    float y = f->places[1][i], y_reach = RADIUS * f->scales[1][i];

    lefts[i] = (int) greater (x - x_reach + 1.0f, 0.0f);
    tops[i] = (int) greater (y - y_reach + 1.0f, 0.0f);
    inverses[0][i] = divide (1.0f, f->scales[0][i]);
    inverses[1][i] = divide (1.0f, f->scales[1][i]);

    float across = limit (x + x_reach + 1.0f, 0.0f, last_x + 1) - lefts[i];

    counts[0][i] = f->coverage[i] > 0.0f ? across : 0.0f;
    counts[1][i] = lesser (y + y_reach + 1.0f, last_y + 1) - tops[i];
  }
  /* In floats, since Oclgrind cannot run the greatest of a vector of integers.
   */
  for (int half_lanes = N_LANES / 2; half_lanes > 0; half_lanes /= 2) {
    for (int i = 0; i < half_lanes; i++) {
      UNROLL (axis, 2)
        counts[axis][i] =
            greater (counts[axis][i], counts[axis][i + half_lanes]);
    }
  }

  int n_across = (int) counts[0][0], n_down = (int) counts[1][0];

  for (int column = 0; column < n_across; column += TAPS_AT_ONCE) {
    float weights[TAPS_AT_ONCE][N_LANES];
    int starts[N_LANES];

    /* Taps at the right edge start further left, with no weight there. */
    FOR_EACH_LANE (i) {
      int wanted = lefts[i] + column;

      starts[i] = GREATER (LESSER (wanted, last_x + 1 - TAPS_AT_ONCE), 0);
      UNROLL (k, TAPS_AT_ONCE) {
        int x = starts[i] + k;
        float weight = weigh ((x - offset - f->places[0][i]) * inverses[0][i]);

        weights[k][i] =
            x >= wanted && (!IS_NARROW || x <= last_x) ? weight : 0.0f;
      }
    }
    for (int row = 0; row < n_down; row++) {
      FOR_EACH_LANE (i) {
        int y = tops[i] + row;
        float weight = weigh ((y - f->places[1][i]) * inverses[1][i]);
        float down = y <= last_y ? weight : 0.0f;
        float across[] = { weights[0][i], weights[1][i], weights[2][i],
          weights[3][i] };
        float own[] = { sums[0][i], sums[1][i], sums[2][i], sums[ALPHA][i] };

        add_taps (source, layer, spot, starts[i], LESSER (y, last_y),
            TAPS_AT_ONCE, across, down, own);
        FOR_EACH_COLOUR (c, layer, spot)
          sums[c][i] = own[c];
        sums[ALPHA][i] = own[ALPHA];
        if (HAS_ALPHA)
          sums[4][i] += down * (across[0] + across[1] + across[2] + across[3]);
      }
    }
  }
}

INLINE void
make_general_spots (values_t v, const image_t *source, int layer, int spot,
    int unit, int row, codes_t *codes)
{
  float period =
      divide ((float) source->width, (float) block_of (layer, spot, 0));
  float sums[5][N_LANES];
  footprints_t f;

  find_footprints (v, layer, spot, unit, row, &f);
  FOR_EACH_LANE (i)
    sums[0][i] = sums[1][i] = sums[2][i] = sums[3][i] = sums[4][i] = 0.0f;
  /* A closed picture has taps on both sides of its seam. */
  for (int turn = -v->is_closed[0]; turn <= v->is_closed[0]; turn++)
    add_footprints (source, layer, spot, &f, turn * period, sums);

  FOR_EACH_LANE (i) {
    float own = f.coverage[i], border = 1.0f - own;
    float scale = divide (1.0f, greater (sums[ALPHA][i], 1e-20f));

    if (HAS_ALPHA) {
      float alpha = clamp_code (
          divide (sums[ALPHA][i], greater (sums[4][i], 1e-20f)) - LEAST_ALPHA);

      if (!is_chroma (layer, spot))
        codes->of[slot_of (layer, ALPHA)][i] =
            own * alpha + border * v->border[ALPHA];
      own *= alpha + LEAST_ALPHA;
      border *= v->border[ALPHA] + LEAST_ALPHA;
      own = divide (own, own + border);
    }
    FOR_EACH_COLOUR (c, layer, spot)
      codes->of[find_slot (layer, spot, c)][i] =
          v->border[c] + own * (clamp_code (sums[c][i] * scale) - v->border[c]);
  }
}
