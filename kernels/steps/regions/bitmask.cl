/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts the input back wherever the mask of regions is clear. The mask has a bit
 * for each chroma block, and a ushort for each run of 16. */

#define RUN_BLOCKS 16
#define WHOLE_RUN 0xffff

typedef uchar16 UNALIGNED bytes_t;

/* A run of 16 blocks is block_bytes vectors of 16 bytes. Each vector has two
 * selectors, which tell for each of its bytes which bit is its block's: in the
 * low byte of the run's bits, and in the high one. */
INLINE void
restore_vectors (global const bytes_t *from, global bytes_t *to,
    int block_bytes, global const uchar16 *selectors, ushort bits)
{
  if (bits == 0) {
    for (int i = 0; i < block_bytes; i++)
      to[i] = from[i];
    return;
  }
  for (int i = 0; i < block_bytes; i++) {
    uchar16 low = (uchar) bits, high = (uchar) (bits >> 8);
    uchar16 found = (low & selectors[2 * i]) | (high & selectors[2 * i + 1]);

    to[i] = found != (uchar) 0 ? to[i] : from[i];
  }
}

INLINE void
restore_plane (const regions_values_t *values, int plane, const image_t *source,
    const image_t *target, global const uchar *table)
{
  global const ushort *mask = (global const ushort *) table;
  global const uchar16 *selectors =
      (global const uchar16 *) (table + values->planes[plane].selectors);
  int block_bytes = values->planes[plane].block_bytes;
  int row_bytes = values->planes[plane].row_bytes;
  int run_bytes = RUN_BLOCKS * block_bytes;

  FOR_EACH_PIECE (piece, values->runs, values->planes[plane].rows) {
    global const uchar *from = row_of (source, plane, piece.y);
    global uchar *to = row_of (target, plane, piece.y);
    global const ushort *runs =
        mask + (piece.y >> values->planes[plane].row_shift) * values->pitch;
    bool is_aligned = IS_VECTORISED || ((size_t) from | (size_t) to) % 16 == 0;

    for (int run = piece.begin; run < piece.end; run++) {
      int first = run * run_bytes;
      ushort bits = runs[run];

      if (bits == WHOLE_RUN)
        continue;
      if (is_aligned && first + run_bytes <= row_bytes) {
        restore_vectors ((global const bytes_t *) (from + first),
            (global bytes_t *) (to + first), block_bytes, selectors, bits);
        continue;
      }
      for (int x = first; x < LESSER (first + run_bytes, row_bytes); x++) {
        if (!(bits >> (x - first) / block_bytes & 1))
          to[x] = from[x];
      }
    }
  }
}

/* Restores bytes, so one program serves every format, and unused bits stay. */
INLINE void
restore_bytes (const regions_values_t *values, global const uint *table,
    const image_t *source, const image_t *target)
{
  restore_plane (values, 0, source, target, (global const uchar *) table);
  restore_plane (values, 1, source, target, (global const uchar *) table);
  restore_plane (values, 2, source, target, (global const uchar *) table);
  restore_plane (values, 3, source, target, (global const uchar *) table);
}

#ifdef N_LAYERS

/* For v210, in which each unit is a block, but is not whole bytes. */
INLINE void
restore_units (params_t p, global const uint *table, const image_t *source,
    const image_t *output)
{
  FOR_EACH_PIECE (piece, p->layers[MAIN].units, p->layers[MAIN].rows) {
    global const ushort *runs =
        (global const ushort *) table + piece.y * p->regions.pitch;

    for (int unit = piece.begin; unit < piece.end; unit++) {
      uint stored[4][MAX_SAMPLES];

      if (runs[unit / RUN_BLOCKS] >> unit % RUN_BLOCKS & 1)
        continue;
      source_read_units (source, MAIN, unit, piece.y, 1, false, stored);
      output_write_units (output, MAIN, unit, piece.y, 1, false, stored);
    }
  }
}

#endif
