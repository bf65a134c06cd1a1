/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scalar helpers. CPU runtimes turn built-ins such as clamp() and pow() into
 * calls, which stops a row loop from vectorising; these stay inline. */

/* No function takes, returns or assigns a struct whose members it has written.
 * Mesa 25.0 overlooks that such a copy reads them, and drops the writes if
 * later ones follow, as they do in an unrolled loop. */
#define INLINE static inline __attribute__ ((always_inline))

/* Only a compiler that targets the CPU itself takes LLVM's own intrinsics. On
 * the way to SPIR-V, Mesa ends the process if it meets one. */
#if SHAPE_STRIPS && defined(__clang__) &&                                \
    (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || \
        defined(__arm__))
#define HAS_CPU_BUILTINS 1
#define FETCH(address) __builtin_prefetch ((const void *) (size_t) (address))
#else
#define HAS_CPU_BUILTINS 0
#define FETCH(address)
#endif

/* OpenCL leaves the accuracy of native_ functions open, so only compilers whose
 * functions are found to keep the manual's bounds use them. */
#ifdef __NV_CL_C_VERSION
#define USES_NATIVES 1
#else
#define USES_NATIVES 0
#endif

#define CACHE_LINE 64

#define UNROLL(i, count) _Pragma ("unroll") for (int i = 0; i < (count); i++)
#define LOOP(i, count) _Pragma ("nounroll") for (int i = 0; i < (count); i++)

/* Starts to bring a row's bytes from begin to end into a CPU's cache. */
INLINE void
fetch_bytes (global const uchar *row, long begin, long end)
{
  for (long i = begin; HAS_CPU_BUILTINS && i < end + CACHE_LINE;
       i += CACHE_LINE)
    FETCH (row + i);
}

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

INLINE int
clamp_index (int index, int count)
{
  return GREATER (LESSER (index, count - 1), 0);
}

INLINE int
round_up (int value, int multiple)
{
  return (value + multiple - 1) / multiple * multiple;
}

/* Swaps the two bytes of a 16-bit value. */
INLINE int
swap_bytes (int bits)
{
  return (bits >> 8 & 0xff) | (bits & 0xff) << 8;
}

/* For floats. A GPU has an instruction for each, where a comparison takes two.
 * If a is NaN, they return b. */
INLINE float
lesser (float a, float b)
{
  return SHAPE_STRIPS ? LESSER (a, b) : fmin (a, b);
}

INLINE float
greater (float a, float b)
{
  return SHAPE_STRIPS ? GREATER (a, b) : fmax (a, b);
}

/* NaN becomes low. A GPU does this at no cost from 0 to 1. */
INLINE float
limit (float value, float low, float high)
{
  return lesser (greater (value, low), high);
}

INLINE float
absolute (float x)
{
  return SHAPE_STRIPS ? as_float (as_int (x) & INT_MAX) : fabs (x);
}

INLINE float
square_root (float x)
{
#if HAS_CPU_BUILTINS
  return __builtin_sqrtf (x);
#else
  return USES_NATIVES ? native_sqrt (x) : sqrt (x);
#endif
}

/* For floats or their vectors, and a divisor between 1e-30 and 1e30 in size. */
#if USES_NATIVES
#define divide native_divide
#else
#define divide(a, b) ((a) / (b))
#endif

INLINE float
vector_length (float x, float y)
{
  return square_root (x * x + y * y);
}

/* For normal positive x. The series of atanh, good to 1e-7. */
INLINE float
binary_log (float x)
{
  if (USES_NATIVES)
    return native_log2 (x);

  int exponent = (as_int (x) - as_int (M_SQRT1_2_F)) >> 23;
  float mantissa = as_float (as_int (x) - exponent * (1 << 23));
  float s = (mantissa - 1.0f) / (mantissa + 1.0f);
  float s2 = s * s;
  float series = 1.0f + s2 * (1.0f / 3 + s2 * (1.0f / 5 + s2 * (1.0f / 7)));

  return exponent + 2.0f * M_LOG2E_F * s * series;
}

/* The series of exp, good to 3e-6 of the result. */
INLINE float
binary_exp (float x)
{
  x = limit (x, -120.0f, 120.0f);
  if (USES_NATIVES)
    return native_exp2 (x);

  int biased = (int) (x + 127.5f);
  float t = (x - (biased - 127)) * M_LN2_F;
  float tail = 1.0f / 6 + t * (1.0f / 24 + t * (1.0f / 120));

  return (1.0f + t * (1.0f + t * (0.5f + t * tail))) * as_float (biased << 23);
}

INLINE float
power (float base, float exponent)
{
  return binary_exp (exponent * binary_log (base));
}
