/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mean of three rows of three samples, in which a neighbour counts less the
 * more it differs from the middle one: not at all from the difference whose
 * inverse square is given. side is the most that one of the four nearest
 * counts, and a corner counts its square.
 *
 * The file that includes this defines samples_t, as float or a vector of them.
 */
INLINE samples_t
bilateral_mean (const samples_t *above, const samples_t *own,
    const samples_t *below, float inverse_square, float side)
{
  /* For the corners, and for the sides. */
  samples_t sums[2] = { 0.0f, 0.0f }, totals[2] = { 0.0f, 0.0f };

  UNROLL (i, 9) {
    samples_t other = (i < 3 ? above : i < 6 ? own : below)[i % 3];
    /* The later sample comes first, so that the compiler finds the same weight
     * in the other sample's mean. */
    samples_t difference = i < 4 ? own[1] - other : other - own[1];
    samples_t likeness = 1.0f - difference * (difference * inverse_square);
    /* It is at most 1 anyway; see limit(). */
    samples_t clamped = SHAPE_STRIPS ? likeness > 0.0f ? likeness : 0.0f
                                     : fmin (fmax (likeness, 0.0f), 1.0f);
    samples_t weight = clamped * clamped;

    if (i != 4) {
      sums[i % 2] += weight * (i < 4 ? -difference : difference);
      totals[i % 2] += weight;
    }
  }
  return own[1] +
      divide (
          sums[1] + side * sums[0], 1.0f / side + totals[1] + side * totals[0]);
}
