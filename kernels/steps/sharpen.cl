/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An unsharp mask: the filtered value is the Gaussian's. */

INLINE float
finish_sample (
    params_t p, int component, float sample, float filtered, const float *unit)
{
  return clamp_code (sample + p->sharpen.strength * (sample - filtered));
}
