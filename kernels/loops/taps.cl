/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Symmetric taps, such as a Gaussian's, along a line of floats in global
 * memory. A CPU sums a chunk of vectors at a time, and a GPU's work-item one
 * float. */

#if SHAPE_STRIPS
/* vload16() is a call on some runtimes. */
typedef float16 __attribute__ ((aligned (4))) stored_vector_t;
typedef float16 vector_t;
#define CHUNK_FLOATS GST_CL_STRIP_CHUNK
#define CHUNK_VECTORS (GST_CL_STRIP_CHUNK / 16)
#else
typedef float stored_vector_t, vector_t;
#define CHUNK_FLOATS 1
#define CHUNK_VECTORS 1
#endif

#define VECTORS_AT(samples) ((global stored_vector_t *) (samples))
#define FOR_EACH_VECTOR(i, count) \
  UNROLL (i, CHUNK_VECTORS)       \
    if (i < (count))

/* Taps that lie opposite each other have one weight, so one multiplication. */
INLINE void
filter_vectors (bool has_lines, global float *const *lines,
    global const float *middle, long step, int radius, constant float *weights,
    global float *result, long x, int count)
{
  vector_t sums[CHUNK_VECTORS];

  FOR_EACH_VECTOR (i, count)
    sums[i] = weights[0] * VECTORS_AT (middle + x)[i];
  for (long d = 1; d <= radius; d++) {
    global const float *before = has_lines ? lines[-d] : middle - d * step;
    global const float *after = has_lines ? lines[d] : middle + d * step;

    FOR_EACH_VECTOR (i, count)
      sums[i] +=
          weights[d] * (VECTORS_AT (before + x)[i] + VECTORS_AT (after + x)[i]);
  }
  FOR_EACH_VECTOR (i, count)
    VECTORS_AT (result + x)[i] = sums[i];
}

/* With has_lines, the taps lie in the lines around the middle one, and else
 * step floats apart. A CPU goes on to the end of a half chunk. */
INLINE void
filter_line (bool has_lines, global float *const *lines,
    global const float *middle, long step, GstClTaps taps,
    constant float *weights, global float *result, int begin, int end)
{
  long x = begin;

  weights += taps.centre;
  for (; end - x > CHUNK_FLOATS / 2; x += CHUNK_FLOATS)
    filter_vectors (has_lines, lines, middle, step, taps.radius, weights,
        result, x, CHUNK_VECTORS);
  if (SHAPE_STRIPS && x < end)
    filter_vectors (has_lines, lines, middle, step, taps.radius, weights,
        result, x, CHUNK_VECTORS / 2);
}
