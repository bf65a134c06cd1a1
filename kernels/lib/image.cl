/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An image as a kernel has it, and what the readers and writers of all images
 * share. reader.cl and writer.cl have the functions that kernels call. */

#define LUMA 0
#define CB 1
#define CR 2
#define ALPHA GST_CL_ALPHA

/* The most samples of one component that are read or written at once, and the
 * most words of a plane that they lie in. A program may define more. */
#ifndef MAX_SAMPLES
#define MAX_SAMPLES 4
#define MAX_WORDS 4
#endif

typedef struct {
  int width, rows, chroma_rows;
  const GstClColour *colour;

  global uchar *planes[4]; /* that hold each component */
  long strides[4];
  /* Only a picture has these: its format, and the buffer of all its planes. */
  const GstClFormat *format;
  global uchar *buffer;
} image_t;

/* R'G'B', nominally from 0 to 1. Scalars, because a loop over vectors is not
 * vectorised. */
typedef struct {
  float r, g, b;
} rgb_t;

/* The next macros are for the kernels that are generated from bindings. */
#define PLANES(name)                                                   \
  global uchar *name##0, global uchar *name##1, global uchar *name##2, \
      global uchar *name##3, long4 name##_offsets, int4 name##_strides
#define DECLARE_ANY(name, planes, format)                                \
  image_t name;                                                          \
  init_image (&name, name##0, name##1, name##2, name##3, name##_offsets, \
      name##_strides, planes, &name##_params, format)
#define DECLARE_IMAGE(name, PLANE) \
  DECLARE_ANY (name, ((int4) (PLANE (0), PLANE (1), PLANE (2), PLANE (3))), 0)
#define DECLARE_PICTURE(name) \
  DECLARE_ANY (name, find_planes (&name##_format), &name##_format)
#define SAME_PLANE(c) (c)

#define PICK(index, a, b, c, d) \
  ((index) == 0 ? (a) : (index) == 1 ? (b) : (index) == 2 ? (c) : (d))

INLINE int4
find_planes (const GstClFormat *format)
{
  return (int4) (format->components[0].plane, format->components[1].plane,
      format->components[2].plane, format->components[3].plane);
}

INLINE void
init_image (image_t *image, global uchar *plane0, global uchar *plane1,
    global uchar *plane2, global uchar *plane3, long4 offsets, int4 strides,
    int4 planes, const GstClImageParams *params, const GstClFormat *format)
{
  image->width = params->width;
  image->rows = params->rows;
  image->chroma_rows = params->chroma_rows;
  image->colour = &params->colour;
  image->format = format;
  image->buffer = plane0;
  UNROLL (c, 4) {
    int plane = PICK (c, planes.x, planes.y, planes.z, planes.w);

    image->planes[c] =
        (format ? plane0 : PICK (plane, plane0, plane1, plane2, plane3)) +
        PICK (plane, offsets.x, offsets.y, offsets.z, offsets.w);
    image->strides[c] =
        PICK (plane, strides.x, strides.y, strides.z, strides.w);
  }
}

INLINE global uchar *
row_of (const image_t *image, int component, long y)
{
  return image->planes[component] + y * image->strides[component];
}

/* Words */

typedef ushort UNALIGNED two_bytes_t;
typedef uint UNALIGNED four_bytes_t;

/* Whether so many bytes can move as words. */
INLINE bool
is_whole (int size)
{
  return size == 2 || (size % 4 == 0 && size <= 4 * MAX_WORDS);
}

/* The bytes that each load or store of those moves. */
INLINE int
size_access (int size)
{
  return IS_VECTORISED ? LESSER (size, 4) : LESSER (size & -size, 16);
}

/* Whether size bytes at a time of the component's plane can move as words. */
INLINE bool
is_plane_aligned (const image_t *image, int component, int size)
{
  uint starts = (size_t) image->planes[component] | image->strides[component];

  return IS_VECTORISED || !is_whole (size) || starts % size_access (size) == 0;
}

/* Both move the index-th group of size bytes in a row. A CPU takes words apart
 * with shifts faster than it shuffles bytes, and vectorises only scalars. */
INLINE void
load_words (global const uchar *row, long index, int size, uint *words)
{
  int each = size_access (size), count = size / each;

  UNROLL (i, MAX_WORDS) {
    long place = index * count + i;

    if (i >= count)
      continue;
    if (each == 2) {
      words[0] = ((global const two_bytes_t *) row)[place];
    } else if (each == 4) {
      words[i] = ((global const four_bytes_t *) row)[place];
    } else {
      uint4 all = each == 8 ? ((global const uint2 *) row)[place].xyxy
                            : ((global const uint4 *) row)[place];

      UNROLL (j, 4)
        if (j < each / 4)
          words[i * each / 4 + j] = PICK (j, all.x, all.y, all.z, all.w);
    }
  }
}

INLINE void
store_words (
    global uchar *row, long index, int size, bool is_aligned, const uint *words)
{
  int each = is_aligned ? size_access (size) : LESSER (size, 4);
  int count = size / each;

  UNROLL (i, MAX_WORDS) {
    const uint *own = words + i * each / 4;
    long place = index * count + i;

    if (i >= count)
      continue;
    if (each == 2)
      ((global two_bytes_t *) row)[place] = own[0];
    else if (each == 4)
      ((global four_bytes_t *) row)[place] = own[0];
    else if (each == 8)
      ((global uint2 *) row)[place] = (uint2) (own[0], own[1]);
    else
      ((global uint4 *) row)[place] = (uint4) (own[0], own[1], own[2], own[3]);
  }
}

/* Where v210 has what UYVY has at this bit of a row. */
INLINE uint
find_v210_bit (uint bit)
{
  return bit / 24 * 32 + bit / 8 % 3 * 10;
}

/* Colour */

INLINE float
luma_of (const GstClColour *colour, float r, float g, float b)
{
  return g + colour->kr * (r - g) + colour->kb * (b - g);
}

/* From the codes of components 0, 1 and 2. Grey is neither RGB nor YUV. */
INLINE void
to_rgb (const GstClColour *c, bool is_rgb, bool is_yuv, float luma, float cb,
    float cr, rgb_t *rgb)
{
  float scale = divide (1.0f, c->luma_span);

  rgb->r = rgb->g = rgb->b = (luma - c->black) * scale;
  if (is_rgb) {
    rgb->g = (cb - c->black) * scale;
    rgb->b = (cr - c->black) * scale;
  } else if (is_yuv) {
    float kg = 1.0f - c->kr - c->kb;
    float red = divide (2.0f - 2.0f * c->kr, c->chroma_span);
    float blue = divide (2.0f - 2.0f * c->kb, c->chroma_span);

    cb -= c->chroma_zero;
    cr -= c->chroma_zero;
    rgb->r += cr * red;
    rgb->g -= cr * divide (red * c->kr, kg);
    rgb->g -= cb * divide (blue * c->kb, kg);
    rgb->b += cb * blue;
  }
}
