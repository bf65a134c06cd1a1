/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the measure step's kernels have in common. */

#include "loops/groups.cl"

INLINE float
greatest_of (const float *rgb)
{
  return GREATER (rgb[0], GREATER (rgb[1], rgb[2]));
}

INLINE float
least_of (const float *rgb)
{
  return LESSER (rgb[0], LESSER (rgb[1], rgb[2]));
}

/* 0 at start and 1 at end, either of which may be the greater. */
INLINE float
ramp (float value, float start, float end)
{
  return limit ((value - start) / (end - start), 0.0f, 1.0f);
}

/* The share of a change that is followed in so many time constants. */
INLINE float
find_rate (float time)
{
  return 1.0f - binary_exp (-M_LOG2E_F * time);
}

INLINE float
follow (float value, float target, float rate)
{
  return rate >= 1.0f ? target : value + rate * (target - value);
}
