/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the steps that give each sample a mean of its neighbours: colour is
 * weighted by alpha, and alpha is averaged too. */

#include "loops/units.cl"

#define N_COMPONENTS (has_component (BLOCK_ALPHA) ? 5 : 4)

/* The weight of a transparent pixel: too small to tint a visible one, but it
 * gives wholly transparent areas a colour. */
#define LEAST_ALPHA 1e-4f

INLINE void
weigh_by_alpha (int layer, float *samples)
{
  if (HAS_ALPHA) {
    float alpha = samples[alpha_slot (layer)] + LEAST_ALPHA;

    FOR_EACH_SLOT (slot, layer)
      samples[slot] =
          slot == alpha_slot (layer) ? alpha : samples[slot] * alpha;
  }
}

INLINE float
finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit)
{
  if (HAS_ALPHA && component < ALPHA)
    return clamp_code (
        filtered * (1.0f / unit[alpha_slot (layer_of (component))]));
  /* A mean of codes is in range, so it needs no clamp. */
  return filtered;
}
