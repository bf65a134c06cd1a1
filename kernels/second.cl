/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the second picture, in any format. Its buffer is whole words long, and
 * no sample lies in two, so a CPU can gather them. */

#define SECOND_ARGUMENTS IMAGE (second), GstClSecondParams second_params

typedef struct {
  const GstClSecondParams *p;
  global const uint *words;
  long offsets[4], strides[4]; /* of each component, in bytes */
} second_t;

#define INIT_SECOND(picture) \
  init_second (picture, &second_params, second0, second_offsets, second_strides)

INLINE void
init_second (second_t *picture, const GstClSecondParams *p, global uchar *bytes,
    long4 offsets, int4 strides)
{
  picture->p = p;
  picture->words = (global const uint *) bytes;
  UNROLL (c, 4) {
    int plane = p->components[c].plane;

    picture->offsets[c] = plane == 0 ? offsets.x
        : plane == 1                 ? offsets.y
        : plane == 2                 ? offsets.z
                                     : offsets.w;
    picture->strides[c] = plane == 0 ? strides.x
        : plane == 1                 ? strides.y
        : plane == 2                 ? strides.z
                                     : strides.w;
  }
}

/* along and across are the picture's own pixels, along the view's x and y. */
INLINE float
read_second_code (const second_t *picture, int c, int along, int across)
{
  const GstClSecondParams *p = picture->p;
  const GstClSecondComponent *component = &p->components[c];
  int x = (p->is_transposed ? across : along) >> component->x_shift;
  int y = (p->is_transposed ? along : across) >> component->y_shift;
  uint bit = x * component->step + component->bit;

  bit = p->is_v210 ? bit / 24 * 32 + bit / 8 % 3 * 10 : bit;

  long byte = picture->offsets[c] + y * picture->strides[c] + bit / 8;
  int bits = picture->words[byte >> 2] >> ((int) (byte & 3) * 8 + bit % 8);

  return (p->is_swapped ? swap_bytes (bits) : bits) & component->max_code;
}

INLINE float
decode_second (const GstClSecondParams *p, int result, const float *codes)
{
  const float *gains = p->decoding[result];

  return gains[0] * codes[0] + gains[1] * codes[1] + gains[2] * codes[2] +
      gains[3] * codes[3] + gains[4];
}

/* Gives R', G', B' and alpha. The picture is not read unless it shows. */
INLINE void
read_second (
    const second_t *picture, bool shows, int along, int across, float *rgba)
{
  const GstClSecondParams *p = picture->p;
  float codes[4], shown = shows ? 1.0f : 0.0f;

  UNROLL (c, 4)
    codes[c] = shows && p->components[c].max_code
        ? read_second_code (picture, c, along, across)
        : 0.0f;
  UNROLL (c, 4)
    rgba[c] = shown * decode_second (p, c, codes);
}

INLINE bool
shows_second (const GstClSecondAxisParams *axis, int position)
{
  return (position >= axis->first) & (position < axis->end);
}

/* The edge repeats. */
INLINE float
place_in_second (const GstClSecondAxisParams *axis, int position)
{
  return limit (axis->origin + position * axis->step, axis->low, axis->high);
}
