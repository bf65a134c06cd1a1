/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops of convert.cl for a GPU: a work-item gathers all that its batch
 * needs. With many taps both ways, another kernel first sums those that run
 * down, into planes of the work buffer. */

INLINE global float *
get_column (const inputs_t *in, int group, int c, int x, int y)
{
  const struct axis *across = &in->p->across[group];
  long width = across->last - across->first + 1;

  return in->work + in->p->planes[c] + y * width + (x - across->first);
}

INLINE void
sum_down (const inputs_t *in, int group, int x, int y, float *sums)
{
  const struct axis *down = &in->p->down[group];
  global const float *weights = get_weights (in, down, y);
  int start = get_start (in, down, y);
  bool turns = in->p->is_transposed;

  FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
    sums[c] = 0.0f;
  for (int tap = 0; tap < down->taps; tap++) {
    int row = place_tap (down, start, tap);
    float v[N_CHANNELS];

    read_channels (in, group, turns ? row : x, turns ? x : row, v);
    FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
      sums[c] += weights[tap] * v[c];
  }
}

INLINE void
get_scaled (const inputs_t *in, int group, int x, int y, float *v)
{
  const struct area *area = &in->p->picture[CONVERTS ? LUMA_GROUP : group];
  const struct axis *across = &in->p->across[group];

  if (CHANNELS_OF (group) == 0)
    return;

  global const float *weights = get_weights (in, across, x - area->x);
  int start = get_start (in, across, x - area->x);

  FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
    v[c] = 0.0f;
  for (int tap = 0; tap < across->taps; tap++) {
    int column = place_tap (across, start, tap);
    float sums[N_CHANNELS];

    if (in->p->has_planes) {
      FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
        sums[c] = *get_column (in, group, c, column, y - area->y);
    } else {
      sum_down (in, group, column, y - area->y, sums);
    }
    FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
      v[c] += weights[tap] * sums[c];
  }
}

INLINE void
get_pixel (const inputs_t *in, int x, int y, float *v)
{
  make_pixel (in, x, y, v);
}

INLINE void
get_reduced (const inputs_t *in, int x, int y, float *v)
{
  const struct area *full = &in->p->picture[LUMA_GROUP];
  const struct axis *across = &in->p->reduce_across,
                    *down = &in->p->reduce_down;

  x -= in->p->picture[CHROMA_GROUP].x;
  y -= in->p->picture[CHROMA_GROUP].y;

  int left = get_start (in, across, x), top = get_start (in, down, y);

  for (int j = 0; j < down->taps; j++) {
    for (int i = 0; i < across->taps; i++) {
      float weight =
          get_weights (in, across, x)[i] * get_weights (in, down, y)[j];
      float pixel[N_CHANNELS];

      make_pixel (in, full->x + place_tap (across, left, i),
          full->y + place_tap (down, top, j), pixel);
      weigh_chroma (pixel);
      FOR_EACH_CHANNEL (c, REDUCED_CHANNELS)
        v[c] += weight * pixel[c];
    }
  }
}

INLINE void
fill_planes (const inputs_t *in, int group)
{
  const struct axis *across = &in->p->across[group];

  FOR_EACH_PIECE (
      piece, across->last - across->first + 1, in->p->down[group].count) {
    int x = across->first + piece.begin;
    float sums[N_CHANNELS];

    sum_down (in, group, x, piece.y, sums);
    FOR_EACH_CHANNEL (c, CHANNELS_OF (group))
      *get_column (in, group, c, x, piece.y) = sums[c];
  }
}

/* Reads the source, and writes the sums down its columns to the work buffer. */
INLINE void
scale_down (values_t p, global const float *table, global float *work,
    const image_t *source)
{
  const inputs_t in = { p, source, 0, table, work };

  fill_planes (&in, LUMA_GROUP);
  if (CHROMA_CHANNELS)
    fill_planes (&in, CHROMA_GROUP);
}

/* Reads those sums, or else the source, and writes the target. */
INLINE void
convert_picture (values_t p, global const float *table, global float *work,
    const image_t *source, const image_t *target)
{
  const inputs_t in = { p, source, target, table, work };

  FOR_EACH_PIECE (piece, count_batches (&in, MAIN), target->rows)
    convert_batch (&in, MAIN, piece.begin, piece.y, false);
  FOR_EACH_PIECE (piece, count_batches (&in, CHROMA),
      WRITES_CHROMA_APART ? target->chroma_rows : 0)
    convert_batch (&in, CHROMA, piece.begin, piece.y, false);
}
