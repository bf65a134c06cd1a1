/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How tonemap.cl goes from one transfer function and set of primaries
 * to another. Like image.h, this is both C and OpenCL C. */

#ifndef GST_CL_TONEMAP_H
#define GST_CL_TONEMAP_H

/* The kinds of transfer function. */
#define GST_CL_CURVE_DISPLAY 0 /* a plain power of 2.4 */
#define GST_CL_CURVE_POWER 1   /* a straight line up to a knee, then a power */
#define GST_CL_CURVE_LOG 2
#define GST_CL_CURVE_PQ 3
#define GST_CL_CURVE_HLG 4

/* Above the knee, a power curve's light is ((v + offset) / (1 + offset)) to the
 * exponent. For a logarithmic curve, exponent is the octaves that it spans. */
typedef struct {
  int kind;
  float knee, slope, offset, exponent;
  float full_scale;   /* the light of the largest value, in SDR whites */
  float luminance[3]; /* of each primary */
} GstClCurve;

#define GST_CL_SHOULDER_TERMS 9

/* The tone curve takes light x, up to top, to SDR's 0..1. Up to the knee it is
 * x (1 + bend x) / (1 + x), and from there a polynomial of log2 (x). */
typedef struct {
  GstClCurve source, target;
  float primaries[3][3];
  float top, bend, knee, shoulder[GST_CL_SHOULDER_TERMS];
} GstClToneMap;

#endif
