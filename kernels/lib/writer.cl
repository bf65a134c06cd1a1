/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes an image of any format. Like reader.cl, this file is copied for each
 * type of image: it gives target_write_unit(), for instance. */

/* From a value that is in range to stored bits. A value of 1 is so many codes.
 * threshold is 0.5 to round. */
INLINE uint
NAME_encode_scaled (int c, float value, float codes, float threshold)
{
  float scale = NAME_n_bits (c) < NAME_depth
      ? (float) NAME_max_bits (c) / NAME_max_code
      : 1 << NAME_fraction;
  int bits = (int) (value * (codes * scale) + threshold) << NAME_shift;

  return NAME_is_big_endian ? swap_bytes (bits) : bits;
}

INLINE uint
NAME_encode (int c, float code, float threshold)
{
  return NAME_encode_scaled (c, code, 1.0f, threshold);
}

/* Whether the component is the first that its plane holds. */
INLINE bool
NAME_leads_plane (int c)
{
  bool leads = NAME_n_bits (c) > 0;

  UNROLL (other, 3)
    leads &= other >= c || NAME_plane (other) != NAME_plane (c);
  return leads;
}

#if NAME_is_v210

/* A unit of v210 shares its two words with its neighbours, which other
 * work-items may be writing. */
INLINE void
NAME_write_pair (global uchar *row, uint unit, uint stored[4][MAX_SAMPLES])
{
  ulong samples = stored[CB][0] | stored[LUMA][0] << 10 | stored[CR][0] << 20 |
      (ulong) stored[LUMA][1] << 30;
  uint bit = find_v210_bit (32 * unit);

  UNROLL (i, 2) {
    volatile global uint *word = (global uint *) row + bit / 32 + i;
    ulong own = samples << bit % 32 >> 30 * i;
    ulong mask = 0xffffffffffUL << bit % 32 >> 30 * i;

    atomic_and (word, ~(uint) mask & 0x3fffffff);
    atomic_or (word, (uint) own & 0x3fffffff);
  }
}

#endif

/* Writes count samples of component c, from sample index * count on, and the
 * samples of all other components that lie among them. They go in whole words
 * if is_aligned, which is_plane_aligned() tells. */
INLINE void
NAME_write_several (const image_t *image, int c, long index, long y, int count,
    bool is_aligned, uint stored[4][MAX_SAMPLES])
{
  global uchar *row = row_of (image, c, y);
  int size = count * NAME_step (c) / 8, word_bits = 8 * NAME_word_size;
  bool has_words =
      NAME_n_bits (0) < word_bits || (is_aligned && is_whole (size));
  uint words[MAX_WORDS] = { 0 };

#if NAME_is_v210
  if (count == 2) {
    NAME_write_pair (row, index, stored);
    return;
  }
#endif
  UNROLL (n, 4 * MAX_SAMPLES) {
    int own = n / MAX_SAMPLES, i = n % MAX_SAMPLES;
    int bit = NAME_first_bit (own) + i * NAME_step (own);

    if (NAME_n_bits (own) == 0 || NAME_plane (own) != NAME_plane (c) ||
        bit >= 8 * size)
      continue;
    bit = NAME_is_v210 ? find_v210_bit (bit) : bit;
    /* A GPU shifts and adds at once. Each sample must fit its bits. */
    if (has_words)
      words[bit / 32 % MAX_WORDS] += stored[own][i] << bit % 32;
    else if (word_bits == 8)
      row[index * size + bit / 8] = stored[own][i];
    else
      ((global ushort *) row)[index * (size / 2) + bit / 16] = stored[own][i];
  }
  if (has_words)
    store_words (row, index, NAME_is_v210 ? 16 : size,
        is_aligned && !NAME_is_v210, words);
}

#ifdef N_LAYERS

/* Writes the stored bits of count units, from unit index * count on. */
INLINE void
NAME_write_units (const image_t *image, int layer, long index, long y,
    int count, bool is_aligned, uint stored[4][MAX_SAMPLES])
{
  FOR_EACH_STORED (c, layer) {
    if (NAME_leads_plane (c))
      NAME_write_several (
          image, c, index, y, count * per_unit (layer, c), is_aligned, stored);
  }
}

/* A CPU narrows to single bytes fastest with saturation, so there the codes
 * that NAME_write_unit() gets need not be in range. */
INLINE bool
NAME_saturates (int layer)
{
  int c = component_in (layer, 0);

  return IS_VECTORISED && NAME_word_size == 1 &&
      !is_whole (per_unit (layer, c) * NAME_step (c) / 8);
}

/* Takes the code for each slot of a unit. */
INLINE void
NAME_write_unit (
    const image_t *image, int layer, int unit, int y, const float *samples)
{
  uint stored[4][MAX_SAMPLES];

  FOR_EACH_SLOT (slot, layer) {
    int c = component_in (layer, slot),
        bits = NAME_encode (c, samples[slot], 0.5f);

    if (c != BLOCK_ALPHA)
      stored[c % 4][column_of (layer, slot, 0)] =
          NAME_saturates (layer) ? clamp_index (bits, 256) : bits;
  }
  NAME_write_units (image, layer, unit, y, 1, IS_VECTORISED, stored);
}

#endif
