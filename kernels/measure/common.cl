/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the measure step's kernels share. */

/* A work-group's items share a loop out, and wait for each other. */
#if GROUP_SIZE == 1
#define FOR_EACH_IN_GROUP(i, count) for (int i = 0; i < (count); i++)
#define GROUP_BARRIER()
#else
#define FOR_EACH_IN_GROUP(i, count) \
  for (int i = get_local_id (0); i < (count); i += GROUP_SIZE)
#define GROUP_BARRIER() barrier (CLK_LOCAL_MEM_FENCE)
#endif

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

/* 0 up to start, and 1 from end on. */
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
