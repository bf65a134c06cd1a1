/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Returns what to add to a sample before rounding it: under half a code either
 * way, so that a whole code stays as it is. The pattern is the R2 sequence,
 * which has next to no low frequencies. strength is 1, or 0 for none. */
INLINE float
dither (int x, int y, float strength)
{
  int phase = (int) ((uint) x * 0xc13fa9a9 + (uint) y * 0x91e10da5);

  return phase * (strength * 0.98f * 0x1p-32f);
}
