/* SPDX-License-Identifier: LGPL-2.1-or-later */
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

/* Adds up a value that each item has stored before a barrier. */
INLINE float
add_group (local const float *values)
{
  float total = 0.0f;

  _Pragma ("unroll 16") for (int i = 0; i < GROUP_SIZE; i++) total += values[i];
  return total;
}
