/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cadence is the pattern in which a film's pictures were spread over fields.
 */

#include "steps/deinterlace/fields.h"

#define N_CADENCES_2_2 2

/* Where a field stands in its picture. The middle one of three is between a
 * field and its repeat. */
#define LAST (-1)
#define MIDDLE 0
#define FIRST 1

INLINE int
find_place (int cadence, int number)
{
  int phase = (number + cadence) % 5;

  if (cadence < N_CADENCES_2_2)
    return (number + cadence) % 2 ? LAST : FIRST;
  return phase == 1 ? MIDDLE : phase % 3 == 0 ? FIRST : LAST;
}

INLINE bool
is_film_likely (const step_values_t *values, global const GstClFilmState *state)
{
  return values->n_bands > 0 && state->is_likely;
}

/* Ripple is measured once for each picture of a film: at its first field, or at
 * its last if the one before made no frame or was not checked. Returns that
 * place, or MIDDLE for a field that is not measured. */
INLINE int
find_ripple_place (
    const step_values_t *values, global const GstClFilmState *state)
{
  if (!is_film_likely (values, state))
    return MIDDLE;

  int place = find_place (state->cadence, values->number);
  bool follows = state->was_checked &&
      (state->number + 1) % GST_CL_CADENCE_PERIOD == values->number;

  return place == LAST && follows ? MIDDLE : place;
}
