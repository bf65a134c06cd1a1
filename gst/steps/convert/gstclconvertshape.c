/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares a conversion out: in strips for kernels/steps/convert/strips.cl, or in
 * tiles for tiles.cl. batches.cl and chunks.cl explain the words. */

#include "gstclconvertprivate.h"

#define LARGEST_UNIT 6

#define BATCH_ROWS 2
/* The samples of a row that a work-item sums down at once. */
#define QUAD 4
/* In batches. A square tile suits a turn, and has the least halo. */
#define WIDE_TILE_SHIFT 4
#define SQUARE_TILE_SHIFT 3
#define SQUARE_TILE_ROWS 16
/* A work-group that takes more leaves too little for others to run beside it.
 */
#define MAX_SUMS_FLOATS (4 * 1024)

typedef GstClConvertValues Values;

const GstClBinding gst_cl_convert_taps = { "taps", GST_CL_BINDING_BUFFER,
  "const float" };

static const GstClBinding tile = { "tile", GST_CL_BINDING_LOCAL_ARRAY,
  "float2" };

#define PICTURES \
  &gst_cl_values, &gst_cl_convert_taps, &gst_cl_source, &gst_cl_target

static const GstClKernelInfo strip_kernels[] = {
  { "convert_strip", { PICTURES, &gst_cl_work } },
  { NULL },
};

/* For few taps, and for many. */
static const GstClKernelInfo tile_kernels[][2] = {
  { { "gather_tile", { PICTURES, &tile } } },
  { { "share_tile", { PICTURES, &tile } } },
};

static gint
get_batch_width (const GstClPass *pass)
{
  return pass->target->format.is_v210 ? GST_CL_V210_PIXELS : QUAD;
}

/* The floats of a row of a tile that chroma is reduced from. The gap keeps the
 * rows of neighbouring batches in different banks of local memory. */
static gint
get_tile_pitch (const GstClPass *pass)
{
  gint alpha = gst_cl_convert_get_conversion (pass)->keeps_alpha;
  gint width = get_batch_width (pass);
  gint slots = (1 + alpha) * width +
      (2 + alpha) * ((width >> pass->target->format.x_shift) + 2);

  return (slots << SQUARE_TILE_SHIFT) + 4;
}

void
gst_cl_convert_add_kernel (GstClPass *pass)
{
  if (pass->device->shape == GST_CL_SHAPE_STRIPS) {
    gst_cl_pass_add_kernels (pass, "steps/convert.cl", strip_kernels);
  } else {
    gst_cl_pass_add_kernels (pass, "steps/convert.cl", tile_kernels[0]);
    gst_cl_pass_add_kernels_apart (pass, "steps/convert.cl", tile_kernels[1]);
  }
  gst_cl_pass_define (pass, "MAX_SAMPLES", get_batch_width (pass));
  gst_cl_pass_define (pass, "MAX_WORDS", 8);
  gst_cl_pass_define (pass, "RUN_MULTIPLE", RUN_MULTIPLE);
  gst_cl_pass_define (pass, "REDUCING_TAPS", REDUCING_TAPS);
  gst_cl_pass_define (pass, "TILE_PITCH", get_tile_pitch (pass));
  gst_cl_pass_define (pass, "TILE_BATCH_ROWS", SQUARE_TILE_ROWS);
  gst_cl_pass_define (pass, "TILE_BATCHES", 1 << SQUARE_TILE_SHIFT);
}

static gint
count_source_samples (const struct axis *axis)
{
  return axis->last - axis->first + 1;
}

static void
lay_out_strips (const GstClPass *pass, Values *values)
{
  gint longest = pass->target->width + LARGEST_UNIT + RUN_MULTIPLE;

  for (guint group = LUMA; group <= CHROMA; group++)
    longest = MAX (longest,
        count_source_samples (&values->across[group]) +
            values->across[group].taps + RUN_MULTIPLE);
  /* An odd number of cache lines keeps the lines out of each other's sets. */
  values->line_floats = GST_ROUND_UP_32 (longest + OVERSHOOT) + 16;
  values->short_floats = GST_ROUND_UP_32 (pass->target->width) + OVERSHOOT;
  values->ring_rows = values->reduce_down.taps > 1 ? 4 * pass->n_fields : 1;
}

static gint
count_channels (guint channels)
{
  return __builtin_popcount (channels);
}

/* Finds whether a batch's first pixels count for the batch before it, and its
 * last ones for the batch after. */
static void
find_halo_across (const GstClPass *pass, const Values *values,
    const GArray *table, gint *before, gint *after)
{
  const struct axis *axis = &values->reduce_across;
  gint width = get_batch_width (pass);
  gint size = 1 << pass->target->format.x_shift;

  for (gint i = 0; i < axis->length; i++) {
    *after |= i % width < size && *gst_cl_axis_find_weight (table, axis, 0, i);
    *before |= i % width >= width - size &&
        *gst_cl_axis_find_weight (table, axis, 2, i);
  }
}

/* Finds how many batches above and below a batch's chroma reaches into. */
static void
find_halo_down (const GstClPass *pass, const Values *values,
    const GArray *table, gint *before, gint *after)
{
  const struct axis *axis = &values->reduce_down;

  for (gint i = 0; i < axis->length; i++) {
    gint top = values->picture[LUMA].y + gst_cl_axis_get_start (table, axis, i);
    gint own =
        ((axis->origin + i) << pass->target->format.y_shift) / BATCH_ROWS;

    for (gint tap = 0; tap < axis->taps; tap++) {
      gint batch = (top + tap * axis->step) / BATCH_ROWS;

      if (*gst_cl_axis_find_weight (table, axis, tap, i) != 0) {
        *before = MAX (*before, own - batch);
        *after = MAX (*after, batch - own);
      }
    }
  }
}

/* Returns the floats that a tile's converted pixels take. */
static gint
shape_reducing_tile (
    const GstClPass *pass, Values *values, const GArray *table, gint room)
{
  gint batch_row = BATCH_ROWS * get_tile_pitch (pass);
  const gint most[] = { 1 << SQUARE_TILE_SHIFT,
    MIN (SQUARE_TILE_ROWS, room * 3 / 4 / batch_row) };

  for (guint direction = 0; direction < 2; direction++) {
    struct tiling *tiling = &values->tilings[direction];
    gint after = 0;

    (direction ? find_halo_down : find_halo_across) (
        pass, values, table, &tiling->before, &after);
    tiling->inner =
        CLAMP (most[direction] - tiling->before - after, 1, tiling->batches);
    tiling->tile = tiling->before + tiling->inner + after;
  }
  return values->tilings[1].tile * batch_row;
}

/* Whether the work-items share their sums down the source's columns. That costs
 * more than it saves for few taps, and for taps that skip most columns. */
static gboolean
shares_sums (const Values *values, guint group)
{
  const struct axis *across = &values->across[group];

  return across->taps * values->down[group].taps > 4 &&
      count_source_samples (across) < 2 * (gint64) across->taps * across->count;
}

/* Gives a group the widest chunk that a part needs, if that fits in so many
 * floats, and else returns FALSE. */
static gboolean
fit_chunk (const GstClPass *pass, Values *values, guint group, gint room)
{
  const struct axis *across = &values->across[group];
  guint grid = gst_cl_convert_mixes (pass) ? LUMA : group;
  const GstClFormat *target = &pass->target->format;
  gint results = get_batch_width (pass) << values->tilings[0].part_shift >>
      gst_cl_format_get_shift (target, grid, 0);
  gint rows = BATCH_ROWS >> gst_cl_format_get_shift (target, grid, 1);
  gint column_floats =
      GST_ROUND_UP_2 (
          rows * count_channels (gst_cl_convert_get_channels (pass, group)))
      << values->tilings[1].part_shift;
  gint64 wanted =
      GST_CL_DIVIDE_UP (
          (gint64) results * count_source_samples (across), across->count) +
      across->taps + QUAD;
  /* A column more for each 16, and a column of zeros. */
  gint most = MAX ((room / column_floats - 1) * 16 / 17 / QUAD, 1) * QUAD;
  gint chunk = (gint) MIN (GST_ROUND_UP_4 (wanted), most);

  values->chunks[group] = chunk;
  values->sums_floats =
      MAX (values->sums_floats, column_floats * (chunk + chunk / 16 + 1));
  return wanted <= most;
}

static gboolean
fit_chunks (const GstClPass *pass, Values *values, gint room)
{
  gboolean fits = TRUE;

  values->sums_floats = 0;
  for (guint group = LUMA; group <= CHROMA; group++) {
    if (gst_cl_convert_get_channels (pass, group))
      fits &= fit_chunk (pass, values, group, room);
  }
  return fits;
}

static void
lay_out_tiles (GstClPass *pass, Values *values, const GArray *table)
{
  struct tiling *tilings = values->tilings;
  gboolean reduces = gst_cl_convert_reduces (pass);
  gboolean shares = shares_sums (values, LUMA) || shares_sums (values, CHROMA);
  gint group_shift = (gint) g_bit_storage (pass->group_size) - 1;
  gint room = (gint) (MIN (gst_cl_device_get_free_local_memory (pass->device),
                          G_MAXINT / 4) /
      sizeof (gfloat));

  tilings[0].batches =
      GST_CL_DIVIDE_UP (pass->target->width, get_batch_width (pass));
  tilings[1].batches = GST_CL_DIVIDE_UP (pass->target->rows, BATCH_ROWS);
  tilings[0].part_shift = MIN (group_shift,
      reduces || values->is_transposed ? SQUARE_TILE_SHIFT : WIDE_TILE_SHIFT);
  tilings[1].part_shift = group_shift - tilings[0].part_shift;

  gint pixels = reduces ? shape_reducing_tile (pass, values, table, room) : 0;

  /* Parts get lower until their sums fit, or else take several chunks. */
  while (shares &&
      !fit_chunks (pass, values, MIN (room - pixels, MAX_SUMS_FLOATS)) &&
      tilings[1].part_shift > 0)
    tilings[1].part_shift--;
  for (struct tiling *tiling = tilings; tiling < tilings + 2; tiling++) {
    if (!reduces)
      tiling->tile = tiling->inner = 1 << tiling->part_shift;
    tiling->tiles = GST_CL_DIVIDE_UP (tiling->batches, tiling->inner);
  }
  values->inverse_tiles = G_MAXUINT32 / tilings[0].tiles;
  gst_cl_bind_value (&pass->scope, &tile, NULL,
      (values->sums_floats + pixels) * sizeof (gfloat));
}

void
gst_cl_convert_lay_out (GstClPassStep *step, const GArray *table)
{
  if (step->pass->device->shape == GST_CL_SHAPE_STRIPS)
    lay_out_strips (step->pass, step->values);
  else
    lay_out_tiles (step->pass, step->values, table);
}

void
gst_cl_convert_dispatch_kernel (GstClPassStep *step)
{
  GstClPass *pass = step->pass;
  const Values *values = step->values;

  if (pass->device->shape == GST_CL_SHAPE_TILES) {
    gst_cl_pass_dispatch (pass, tile_kernels[values->chunks[LUMA] > 0],
        (gsize) values->tilings[0].tiles * values->tilings[1].tiles);
    return;
  }

  gsize n_strips = gst_cl_pass_count_strips (pass);
  gsize n_lines = (gsize) (2 + values->ring_rows) * N_CHANNELS;

  gst_cl_pass_reserve_work (
      pass, n_strips * (values->short_floats + n_lines * values->line_floats));
  gst_cl_pass_dispatch (pass, strip_kernels, n_strips);
}
