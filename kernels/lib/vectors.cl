/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Vector instructions that a CPU's compiler does not find by itself. Each macro
 * that counts lanes is defined only where the CPU has its instructions. */

/* pick() takes floats out of two vectors, by their indexes. multiply_shorts()
 * takes its second factor for a fraction of 32768, and rounds. */
#if HAS_CPU_BUILTINS && defined(__AVX512BW__)
#define PICKED_FLOATS 16
#define SHORT_LANES 32
#define pick(low, high, picks) __builtin_ia32_vpermi2varps512 (low, picks, high)
#define multiply_shorts __builtin_ia32_pmulhrsw512
#elif HAS_CPU_BUILTINS && defined(__AVX2__)
#define PICKED_FLOATS 8
#define SHORT_LANES 16
#define pick(low, high, picks)                            \
  ((picks) < 8 ? __builtin_ia32_permvarsf256 (low, picks) \
               : __builtin_ia32_permvarsf256 (high, picks))
#define multiply_shorts __builtin_ia32_pmulhrsw256
#endif

#define VECTOR_OF(lanes) __attribute__ ((ext_vector_type (lanes), aligned (1)))

#ifdef PICKED_FLOATS
typedef float VECTOR_OF (PICKED_FLOATS) picked_t;
typedef int VECTOR_OF (PICKED_FLOATS) picks_t;
#endif

#ifdef SHORT_LANES

typedef short VECTOR_OF (SHORT_LANES) shorts_t;
typedef uchar VECTOR_OF (SHORT_LANES) short_bytes_t;
typedef uint VECTOR_OF (SHORT_LANES) short_words_t;

/* Reads a byte into the high half of each lane, and clears the low half. The
 * bytes lie at this bit of each step bits, which is 8, 16 or 32. */
INLINE shorts_t
load_high_bytes (global const uchar *bytes, int step, int bit)
{
  shorts_t pairs = step == 8
      ? __builtin_convertvector(*(global const short_bytes_t *) bytes, shorts_t)
      : step == 16
      ? *(global const shorts_t *) bytes
      : __builtin_convertvector(
            *(global const short_words_t *) bytes >> (bit & 16), shorts_t);

  return bit & 8 ? pairs & (short) 0xff00 : pairs << 8;
}

/* Stores a word from each lane of even, and after it one from that of odd. The
 * first of two vectors has the words' low halves. */
INLINE void
store_word_pairs (
    global uchar *bytes, const shorts_t *even, const shorts_t *odd)
{
  typedef short VECTOR_OF (2 * SHORT_LANES) halves_t;
  typedef uint VECTOR_OF (2 * SHORT_LANES) both_t;
  halves_t evens, odds;
  both_t both;

  evens.even = even[0];
  evens.odd = even[1];
  odds.even = odd[0];
  odds.odd = odd[1];
  both.even = __builtin_astype (evens, short_words_t);
  both.odd = __builtin_astype (odds, short_words_t);
  *(global both_t *) bytes = both;
}

#endif
