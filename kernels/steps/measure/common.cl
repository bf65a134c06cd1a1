/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the measure step's kernels have in common. */

/* A work-group's items divide a loop among them, and wait for each other. An
 * item takes its indexes in turns, whose loads a GPU overlaps once they are
 * unrolled. */
#define TURNS(count) (((count) + GROUP_SIZE - 1) / GROUP_SIZE)
#if GROUP_SIZE == 1
#define FOR_EACH_TURN(turn, i, count) \
  for (int turn = 0, i = 0; i < (count); turn++, i++)
#define GROUP_BARRIER()
#else
#define FOR_EACH_TURN(turn, i, count)                           \
  _Pragma ("unroll 5") for (int turn = 0, i = get_local_id (0); \
                            turn < TURNS (count);               \
                            turn++, i += GROUP_SIZE) if (i < (count))
#define GROUP_BARRIER() barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#define FOR_EACH_IN_GROUP(i, count) FOR_EACH_TURN (i##_turn, i, count)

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
