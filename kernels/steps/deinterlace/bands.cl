/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a field and its neighbours, and writes each band's sums of mismatch and
 * of ripple. A work-group takes a band, and a work-item some of its tiles. */

#include "loops/groups.cl"
#include "steps/deinterlace/cadences.cl"
#include "steps/deinterlace/mismatch.cl"
#include "steps/deinterlace/ripple.cl"

typedef float group_sums_t[GST_CL_N_SUMS][GROUP_SIZE];

/* A band's rows in one component. */
typedef struct {
  fields_t fields;
  int part;    /* of each word */
  int y;       /* the first row that the own field lacks */
  int width;   /* in words */
  int n_cells; /* above each other */
} band_t;

/* One reading of a tile adds up its mismatch, or its ripple. */
typedef struct {
  mismatch_t mismatch;
  ripple_t ripple;
} tile_t;

/* Luma is component 0. Chroma is in the parts on both sides of luma's, or else
 * in the next planes. Alpha is left out. */
INLINE int
count_components (const step_values_t *values)
{
  return N_PARTS > 1 ? 3 : LESSER (values->n_planes, 3);
}

/* parity is that of the own field. */
INLINE void
init_band (const step_values_t *values, int component, int parity,
    const image_t *previous, const image_t *own, const image_t *next,
    band_t *band)
{
  int plane = N_PARTS > 1 ? 0 : component;
  int rows =
      GST_CL_BAND_ROWS >> (plane > 0 ? OF_PLANE (values->y_shifts, plane) : 0);
  /* Repeated rows would look like teeth, so the first and last band move in. */
  int last = (OF_PLANE (values->rows, plane) - rows - 1 + parity) & ~1;
  int top = LESSER ((int) get_group_id (0) * rows, last);

  init_fields (&band->fields, values, plane);
  set_field (&band->fields, GST_CL_FIELD_PREVIOUS, previous, plane);
  set_field (&band->fields, GST_CL_FIELD_OWN, own, plane);
  set_field (&band->fields, GST_CL_FIELD_NEXT, next, plane);
  band->part = N_PARTS > 1 && component > 0 ? 2 * component - 2 : LUMA_PART;
  band->y = 1 - parity + GREATER (top, 2 * parity);
  band->width = OF_PLANE (values->widths, plane);
  band->n_cells = rows / (2 * CELL_ROWS);
}

INLINE void
measure_columns (
    const band_t *band, int x, bool is_whole, bool is_ripple, tile_t *tile)
{
  UNROLL (i, CELLS) {
    cell_t cell;

    if (i < band->n_cells) {
      read_cell (&band->fields, band->part, x, band->y + 2 * CELL_ROWS * i,
          is_whole, &cell);
      if (is_ripple)
        add_ripple (&cell, band->part, i, &tile->ripple);
      else
        add_mismatch (&cell, &tile->mismatch);
    }
  }
}

/* Returns how many of the tile's lanes have been filled, over all its cells. */
INLINE int
measure_tile (const band_t *band, int left, bool is_ripple, tile_t *tile)
{
  /* The last tile of a band overlaps the one before. */
  int x = LESSER (left, band->width - TILE_WORDS);

  init_mismatch (&tile->mismatch);
  init_ripple (&tile->ripple);
  if (can_move_whole (&band->fields, x, band->width)) {
    LOOP (i, TILE_WORDS / LANES)
      measure_columns (band, x + i * LANES, true, is_ripple, tile);
    return TILE_WORDS * band->n_cells;
  }

  /* Shorts hold the sums of half a tile's columns. */
  LOOP (i, TILE_WORDS / 2)
    measure_columns (
        band, clamp_index (x + 2 * i, band->width), false, is_ripple, tile);
  return TILE_WORDS / 2 * band->n_cells * LANES;
}

INLINE void
measure_bands (const image_t *own, const image_t *previous, const image_t *next,
    const image_t *after, const step_values_t *values, global GstClBand *bands,
    global const GstClFilmState *state, local group_sums_t *group)
{
  int first = get_local_id (0) * TILE_WORDS, step = GROUP_SIZE * TILE_WORDS;
  int ripple_place = find_ripple_place (values, state);
  int n_components = count_components (values);
  float sums[GST_CL_N_SUMS] = { 0 };
  band_t band;
  tile_t tile;

  init_band (values, 0, values->parity, previous, own, next, &band);
  for (int x = first; x < band.width; x += step) {
    int n_lanes = measure_tile (&band, x, false, &tile);

    rate_motion (&tile.mismatch, n_lanes, sums);
    rate_teeth (&tile.mismatch, LUMA_PART, n_lanes, LUMA_NOISE, sums);
  }

  /* Chroma's teeth count too, as a coloured graphic may be as bright as the
   * film under it. */
  LOOP (i, is_film_likely (values, state) ? n_components - 1 : 0) {
    init_band (values, 1 + i, values->parity, previous, own, next, &band);
    for (int x = first; x < band.width; x += step)
      rate_teeth (&tile.mismatch, band.part,
          measure_tile (&band, x, false, &tile), CHROMA_NOISE, sums);
  }

  /* Ripple is measured around a picture's second field, whose other neighbour
   * already has a graphic that appears with the picture. */
  LOOP (i, ripple_place != MIDDLE ? n_components : 0) {
    if (ripple_place == FIRST)
      init_band (values, i, 1 - values->parity, own, next, after, &band);
    else
      init_band (values, i, values->parity, previous, own, next, &band);
    for (int x = first; x < band.width; x += step) {
      int n_lanes = measure_tile (&band, x, true, &tile);
      float sharpness;

      sums[GST_CL_SUM_EXCESS] += rate_ripple (&tile.ripple, band.part, n_lanes,
          band.n_cells, values->word_step, &sharpness);
      sums[GST_CL_SUM_SHARPNESS] += i == 0 ? sharpness : 0.0f;
    }
  }

  UNROLL (i, GST_CL_N_SUMS)
    (*group)[i][get_local_id (0)] = sums[i];
  GROUP_BARRIER ();
  FOR_EACH_IN_GROUP (i, GST_CL_N_SUMS) {
    if (get_group_id (0) < values->n_bands)
      bands[get_group_id (0)].sums[i] = add_group ((*group)[i]);
  }
}
