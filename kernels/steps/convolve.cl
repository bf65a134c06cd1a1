/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A convolution: the filtered value is the weighted sum. */

INLINE float
finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit)
{
  return clamp_code (filtered + p->convolve.offsets[component]);
}
