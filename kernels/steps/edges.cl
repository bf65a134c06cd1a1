/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The length of luma's gradient, as a grey picture. */

/* A transparent pixel's luma is marked by being negative. This adds the mark,
 * or removes it. */
INLINE float
flip_transparent (float luma)
{
  return -1.0f - luma;
}

INLINE void
edges_unit (params_t p, int layer, bool curves, float *samples)
{
  float *luma = &samples[slot_of (MAIN, 0)];

  if (IS_RGB)
    *luma = luma_of (&p->colour, *luma, samples[slot_of (MAIN, 1)],
        samples[slot_of (MAIN, 2)]);
  if (HAS_ALPHA && layer == MAIN &&
      is_transparent (samples[slot_of (MAIN, ALPHA)]))
    *luma = flip_transparent (*luma);
}

/* A transparent neighbour of a visible pixel counts as that pixel. */
INLINE void
replace_transparent (float around[3][3])
{
  float centre = around[1][1];

  UNROLL (i, 9) {
    float luma = around[i / 3][i % 3];

    around[i / 3][i % 3] = luma >= 0.0f ? luma
        : centre >= 0.0f                ? centre
                                        : flip_transparent (luma);
  }
}

INLINE float
combine_around (params_t p, float around[3][3])
{
  if (HAS_ALPHA)
    replace_transparent (around);

  float falling = around[2][2] - around[0][0];
  float rising = around[0][2] - around[2][0];
  float across = p->edges.side * (falling + rising) +
      p->edges.centre * (around[1][2] - around[1][0]);
  float down = p->edges.side * (falling - rising) +
      p->edges.centre * (around[2][1] - around[0][1]);

  return vector_length (across, down);
}

INLINE float
finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit)
{
  if (!IS_RGB && component != LUMA)
    return p->colour.chroma_zero;
  return clamp_code (
      p->colour.black + (IS_RGB ? unit[slot_of (MAIN, 0)] : filtered));
}
