/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How loops walk the target's format, and any other with the same components.
 *
 * A format has one or two layers: MAIN, and CHROMA where YUV's chroma has
 * planes of its own. A row of a layer is a row of units. A unit has up to four
 * slots, each of which holds a sample of one component: one slot for I420's
 * luma, two for its Cb and Cr, three for GBR, four for RGBA or for two pixels
 * of YUY2.
 *
 * Every layer, slot and component is a constant after inlining, so none of this
 * costs anything at run time. */

#define MAIN 0
#define CHROMA 1

/* Where chroma is subsampled beside alpha, as in A420, the chroma layer has a
 * third slot. It is the sum of the block's alpha, and is never stored. */
#define BLOCK_ALPHA 4

#define MAX_CODE ((float) ((1 << DEPTH) - 1))

#define FOR_EACH_SLOT(slot, layer) \
  UNROLL (slot, 4)                 \
    if (slot < n_slots (layer))
#define FOR_EACH_COMPONENT(c, layer) \
  UNROLL (c, BLOCK_ALPHA + 1)        \
    if (per_unit (layer, c) > 0)
#define FOR_EACH_STORED(c, layer) \
  UNROLL (c, BLOCK_ALPHA)         \
    if (per_unit (layer, c) > 0)

INLINE int
n_slots (int layer)
{
  return layer == MAIN ? MAIN_SLOTS : CHROMA_SLOTS;
}

INLINE int
component_in (int layer, int slot)
{
  return ((layer == MAIN ? MAIN_ORDER : CHROMA_ORDER) >> (4 * slot)) & 15;
}

/* How many of the slots before this one hold the component. It has no branch,
 * since it gives indexes of private arrays; see VECTORISE. */
INLINE int
count_before (int layer, int component, int slot)
{
  return ((slot > 0) & (component_in (layer, 0) == component)) +
      ((slot > 1) & (component_in (layer, 1) == component)) +
      ((slot > 2) & (component_in (layer, 2) == component)) +
      ((slot > 3) & (component_in (layer, 3) == component));
}

INLINE int
per_unit (int layer, int component)
{
  return count_before (layer, component, n_slots (layer));
}

/* The first slot that holds the component. */
INLINE int
slot_of (int layer, int component)
{
  return (count_before (layer, component, 1) == 0) +
      (count_before (layer, component, 2) == 0) +
      (count_before (layer, component, 3) == 0);
}

/* The column, within its own component, of a slot's sample. */
INLINE int
column_of (int layer, int slot, int unit)
{
  int component = component_in (layer, slot);

  return unit * per_unit (layer, component) +
      count_before (layer, component, slot);
}

INLINE int
layer_of (int component)
{
  return N_LAYERS > 1 && component != LUMA && component != ALPHA ? CHROMA
                                                                 : MAIN;
}

/* The component that holds the alpha of a layer's units. */
INLINE int
alpha_of (int layer)
{
  return layer == MAIN ? ALPHA : BLOCK_ALPHA;
}

/* The padding of RGBx counts as alpha here, though HAS_ALPHA is 0. */
INLINE bool
has_component (int component)
{
  return per_unit (layer_of (component), component) > 0;
}

INLINE float
clamp_code (float code)
{
  return limit (code, 0.0f, MAX_CODE);
}
