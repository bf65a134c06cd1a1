/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A small blur is the unit loop's separable filter. A wide one, and one under a
 * mask, have the kernels of blur/wide.cl. */

#include "lib/means.cl"

INLINE void
blur_unit (params_t p, int layer, bool curves, float *samples)
{
  weigh_by_alpha (layer, samples);
}
