/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads an image of any format. A program has a copy of this file for each type
 * of image, with the type in place of the capitals that start each name here:
 * source_read(), for instance. The members of the image's GstClFormat are
 * macros with the same prefix. They are constants unless the image is a
 * picture, and then they refer to the variable called image.
 *
 * c is a component, and x and y count that component's own samples. Only
 * NAME_read_rgb() takes places outside the image. */

#define NAME_max_code ((1 << NAME_depth) - 1)
#define NAME_max_bits(c) ((1 << NAME_n_bits (c)) - 1)

/* Returns the bits that are stored for one sample. */
INLINE uint
NAME_read_bits (const image_t *image, int c, long x, long y)
{
  global const uchar *row = row_of (image, c, y);
  int step = NAME_step (c), bit = NAME_first_bit (c);
  int word_bits = 8 * NAME_word_size;
  uint words[MAX_WORDS];

  if (!NAME_is_fixed || NAME_is_v210) {
    /* A CPU can gather only whole words. No sample lies in two of those. */
    uint own = (uint) x * step + bit;
    global const uchar *base = NAME_is_fixed ? row : image->buffer;

    own = NAME_is_v210 ? find_v210_bit (own) : own;

    /* From numbers, not from row: Oclgrind has no vectors of pointers. */
    long byte = own / 8 +
        (NAME_is_fixed ? 0 : image->planes[c] - base + y * image->strides[c]);

    words[0] = ((global const uint *) base)[byte >> 2];
    bit = (int) (byte & 3) * 8 + own % 8;
  } else if (IS_VECTORISED && (step == 16 || step == 32)) {
    load_words (row, x, step / 8, words);
  } else {
    long index = x * (step / word_bits) + bit / word_bits;

    words[0] = word_bits == 8 ? row[index]
        : word_bits == 16     ? ((global const ushort *) row)[index]
                              : ((global const uint *) row)[index];
    bit %= word_bits;
  }
  return words[0] >> bit & NAME_max_bits (c);
}

/* From stored bits to a code. Unused bits are ignored. */
INLINE float
NAME_decode (const image_t *image, int c, uint stored)
{
  int bits = (NAME_is_big_endian ? swap_bytes (stored) : stored) >> NAME_shift &
      ((1 << (NAME_depth + NAME_fraction)) - 1);

  return bits *
      (NAME_n_bits (c) < NAME_depth
              ? (float) NAME_max_code / GREATER (NAME_max_bits (c), 1)
              : 1.0f / (1 << NAME_fraction));
}

INLINE float
NAME_read (const image_t *image, int c, long x, long y)
{
  return NAME_decode (image, c, NAME_read_bits (image, c, x, y));
}

/* The subsampling is not known in the unit loop, which has no pixels. */
#ifdef NAME_x_shift

/* Returns the code that a component has at a pixel, or 0 if there is no such
 * component. */
INLINE float
NAME_read_at_pixel (const image_t *image, int c, int x, int y)
{
  if (c == CB || c == CR) {
    x >>= NAME_x_shift;
    y >>= NAME_y_shift;
    /* A field can end in a row that has no chroma of its own. */
    y = NAME_is_fixed ? LESSER (y, image->chroma_rows - 1) : y;
  }
  return NAME_n_bits (c) > 0 ? NAME_read (image, c, x, y) : 0.0f;
}

/* Gives a pixel's R'G'B', and returns its alpha, from 0 to 1. A picture that is
 * not there is transparent black. */
INLINE float
NAME_read_rgb_within (const image_t *image, int x, int y, rgb_t *rgb)
{
  to_rgb (image->colour, NAME_is_rgb, NAME_n_bits (CB) > 0,
      NAME_read_at_pixel (image, LUMA, x, y),
      NAME_read_at_pixel (image, CB, x, y),
      NAME_read_at_pixel (image, CR, x, y), rgb);
  if (NAME_has_alpha)
    return NAME_read_at_pixel (image, ALPHA, x, y) * (1.0f / NAME_max_code);
  return NAME_n_bits (LUMA) > 0 ? 1.0f : 0.0f;
}

/* Like NAME_read_rgb_within(), but beyond the edge, the edge repeats. */
INLINE float
NAME_read_rgb (const image_t *image, int x, int y, rgb_t *rgb)
{
  return NAME_read_rgb_within (
      image, clamp_index (x, image->width), clamp_index (y, image->rows), rgb);
}

#endif

#if NAME_is_fixed

/* Reads the stored bits of count samples, from sample index * count on. They
 * come in whole words if is_aligned, which is_plane_aligned() tells. */
INLINE void
NAME_read_several (const image_t *image, int c, long index, long y, int count,
    bool is_aligned, uint *stored)
{
  int size = count * NAME_step (c) / 8;
  bool has_words = is_aligned && is_whole (size) && !NAME_is_v210;
  uint words[MAX_WORDS];

  if (has_words)
    load_words (row_of (image, c, y), index, size, words);
  UNROLL (i, MAX_SAMPLES) {
    int bit = NAME_first_bit (c) + i * NAME_step (c);

    if (i < count)
      stored[i] = has_words
          ? words[bit / 32 % MAX_WORDS] >> bit % 32 & NAME_max_bits (c)
          : NAME_read_bits (image, c, index * count + i, y);
  }
}

#ifdef NAME_x_shift

/* Gives the codes of two or four samples, from any x on. The row must have four
 * samples from there, unless is_narrow makes its last one repeat. */
INLINE void
NAME_read_run (const image_t *image, int c, int x, int y, int count,
    bool is_narrow, float *codes)
{
  int shift = c == CB || c == CR ? NAME_x_shift : 0;
  int middle = image->chroma_rows / 2;
  /* A CPU gathers fastest by 32-bit offsets, which reach 2 GiB each way. */
  int offset = (y - middle) * (int) image->strides[c] + x * (NAME_step (c) / 8);

  UNROLL (i, 4) {
    int bit = NAME_first_bit (c) + i * NAME_step (c);

    if (i >= count)
      continue;
    if (IS_VECTORISED && !NAME_is_v210 && !is_narrow)
      codes[i] = NAME_decode (image, c,
          *(global const four_bytes_t *) (row_of (image, c, middle) +
              bit / 32 * 4 + offset) >>
                  bit % 32 &
              NAME_max_bits (c));
    else
      codes[i] = NAME_read (image, c,
          is_narrow ? LESSER (x + i, (image->width - 1) >> shift)
                    : (long) x + i,
          y);
  }
}

#endif
#endif

/* For a format with the layers of layers.cl. */
#if NAME_is_fixed && defined(N_LAYERS)

/* Returns the sum of the alpha of a chroma block's four pixels. */
INLINE float
NAME_read_block_alpha (const image_t *image, int x, int y)
{
  float sum = 0.0f;

  UNROLL (i, 4)
    sum += NAME_read (image, ALPHA, LESSER (2 * x + i % 2, image->width - 1),
        LESSER (2 * y + i / 2, image->rows - 1));
  return sum;
}

/* Whether count units at a time can be read or written in whole words. */
INLINE bool
NAME_is_aligned (const image_t *image, int layer, int count)
{
  bool is_aligned = true;

  FOR_EACH_STORED (c, layer)
    is_aligned &= is_plane_aligned (
        image, c, count * per_unit (layer, c) * NAME_step (c) / 8);
  return is_aligned;
}

/* Reads the stored bits of count units, from unit index * count on. */
INLINE void
NAME_read_units (const image_t *image, int layer, long index, long y, int count,
    bool is_aligned, uint stored[4][MAX_SAMPLES])
{
  FOR_EACH_STORED (c, layer)
    NAME_read_several (
        image, c, index, y, count * per_unit (layer, c), is_aligned, stored[c]);
}

/* Gives the code in each slot of a unit. */
INLINE void
NAME_read_unit (
    const image_t *image, int layer, int unit, int y, float *samples)
{
  uint stored[4][MAX_SAMPLES];

  NAME_read_units (image, layer, unit, y, 1, IS_VECTORISED, stored);
  FOR_EACH_SLOT (slot, layer) {
    int c = component_in (layer, slot);

    samples[slot] = c == BLOCK_ALPHA
        ? NAME_read_block_alpha (image, unit, y)
        : NAME_decode (image, c, stored[c % 4][column_of (layer, slot, 0)]);
  }
}

#endif
