/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a view's positions in its picture; see view.h. */

INLINE bool
shows_picture (const GstClViewAxis *axis, int position)
{
  return (position >= axis->first) & (position < axis->end);
}

/* In the picture's pixels. Beyond the edge, the edge repeats. */
INLINE float
find_in_picture (const GstClViewAxis *axis, int position)
{
  return limit (axis->origin + position * axis->step, axis->low, axis->high);
}
