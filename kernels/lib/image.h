/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the host and the kernels both know of an image. This file is both C and
 * OpenCL C, so it holds only 32-bit scalars, whose layout every ABI agrees on.
 */

#ifndef GST_CL_IMAGE_H
#define GST_CL_IMAGE_H

/* Components 0, 1 and 2 are luma, Cb and Cr, or red, green and blue. */
#define GST_CL_ALPHA 3

/* Sample x of a row is stored in n_bits bits, from bit first_bit + x * step. */
typedef struct {
  int plane, step, first_bit;
  int n_bits; /* 0 if the format lacks the component */
} GstClComponent;

/* Kernels work in codes: 0..255 at a depth of 8, and 0..1023 at 10. A sample
 * with fewer bits than the depth, such as a 2-bit alpha, is scaled up to that.
 */
typedef struct {
  GstClComponent components[4]; /* RGBx has its padding in alpha's place */
  int depth;
  int shift;            /* unused bits below a code, as in P010 */
  int fraction;         /* used bits below a code */
  int word_size;        /* bytes of the integer that holds a sample */
  int x_shift, y_shift; /* from pixels to chroma samples */
  int is_rgb, has_alpha, is_big_endian;
  /* v210 is described as UYVY, whose samples it packs three to a word. */
  int is_v210;
} GstClFormat;

/* What codes mean. kr and kb are the shares of red and blue in luma. */
typedef struct {
  float black, luma_span;
  float chroma_zero, chroma_span;
  float kr, kb;
} GstClColour;

/* The size is that of the part which the kernel is given. */
typedef struct {
  int width, rows, chroma_rows;
  GstClColour colour;
} GstClImageParams;

#endif
