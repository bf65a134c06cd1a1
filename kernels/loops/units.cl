/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the unit loop does to a unit before and after it reads the neighbours.
 * strips.cl, tiles.cl and the steps with loops of their own only move samples
 * between these functions. Samples are in codes.
 *
 * With REPLACES_TRANSPARENT, a pass corrects the one before it: it filters the
 * visible pixels again, with each transparent neighbour counted as the pixel
 * itself. It skips the parts that have none, so opaque video costs little more.
 */

#define IS_MATRIX (FILTER == GST_CL_FILTER_MATRIX)
#define IS_AROUND (FILTER == GST_CL_FILTER_AROUND)

#define FOR_EACH_FILTERED_SLOT(slot, layer) \
  FOR_EACH_SLOT (slot, layer)               \
    if (is_filtered (component_in (layer, slot)))

/* A step that works on neighbours defines this. It returns the result for a
 * changed component, from the sample and its filtered value. unit has the
 * filtered values of all the unit's slots. */
#if FILTERED_COMPONENTS
INLINE float finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit);
#else
#define finish_sample(p, component, sample, filtered, unit) (sample)
#endif

/* The filtered value, from nine samples that lie SPACING apart. */
#if IS_AROUND
INLINE float combine_around (params_t p, float around[3][3]);
#else
#define combine_around(p, around) 0.0f
#endif

/* A step that works on units defines NAME_unit(), which changes one unit.
 * curves is p->has_curves: loops are compiled both with and without the costly
 * maths that only some values need. */
#define DECLARE_STEP(name) \
  INLINE void name##_unit (params_t p, int layer, bool curves, float *samples);
#define RUN_STEP(name) name##_unit (p, layer, curves, samples);

STEPS_BEFORE (DECLARE_STEP)
STEPS_AFTER (DECLARE_STEP)

/* Whether a pixel's alpha is 0, or will be once it is rounded. */
INLINE bool
is_transparent (float alpha)
{
  return alpha < 0.5f;
}

INLINE int
alpha_slot (int layer)
{
  return slot_of (layer, alpha_of (layer));
}

/* Whether the pass reads this component's neighbours. */
INLINE bool
is_filtered (int component)
{
  return (FILTERED_COMPONENTS >> component) & 1;
}

INLINE bool
has_filtered (int layer)
{
  bool found = false;

  FOR_EACH_COMPONENT (c, layer)
    found |= is_filtered (c);
  return found;
}

INLINE bool
has_curves (params_t p)
{
  return MAY_HAVE_CURVES && p->has_curves;
}

/* Where a step is alone in its pass, the writer may clamp for it. */
INLINE float
clamp_in_unit (int layer, float code)
{
  return !FILTERED_COMPONENTS && target_saturates (layer) ? code
                                                          : clamp_code (code);
}

INLINE void
prepare_unit (params_t p, int layer, bool curves, float *samples)
{
  STEPS_BEFORE (RUN_STEP)

  /* After filtering, the alpha slot holds the transparent neighbours' weight.
   */
  if (REPLACES_TRANSPARENT) {
    bool transparent = is_transparent (samples[alpha_slot (layer)]);

    /* transparent is not used as a number: Oclgrind makes 255 of a vector's
     * true. */
    FOR_EACH_FILTERED_SLOT (slot, layer) {
      float is_alpha = slot == alpha_slot (layer);

      samples[slot] =
          transparent ? is_alpha : samples[slot] * (1.0f - is_alpha);
    }
  }
}

/* Turns prepared samples into the result. Only the slots of filtered
 * components are read from filtered. */
INLINE void
finish_unit (params_t p, int layer, float *samples, const float *filtered)
{
  bool curves = p->has_curves;

  FOR_EACH_SLOT (slot, layer) {
    int c = component_in (layer, slot);
    float own = is_filtered (c) ? filtered[slot] : 0.0f;

    if (REPLACES_TRANSPARENT)
      own += samples[slot] * filtered[alpha_slot (layer)];
    if ((CHANGED_COMPONENTS >> c) & 1)
      samples[slot] = finish_sample (p, c, samples[slot], own, filtered);
  }
  STEPS_AFTER (RUN_STEP)
}

INLINE float
read_alpha (const image_t *source, int layer, int unit, int y)
{
  return layer == MAIN ? source_read (source, ALPHA, unit, y)
                       : source_read_block_alpha (source, unit, y);
}

INLINE void
write_if_visible (const image_t *source, const image_t *target, int layer,
    int unit, int y, float *samples)
{
  samples[alpha_slot (layer)] = read_alpha (source, layer, unit, y);
  if (!is_transparent (samples[alpha_slot (layer)]))
    target_write_unit (target, layer, unit, y, samples);
}
