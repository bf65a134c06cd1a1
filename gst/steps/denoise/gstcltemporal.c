/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The temporal pass of denoise; kernels/steps/denoise/temporal.cl explains it.
 */

#include "gstcldenoise.h"

#define CELL 8
#define BLOCK_CELLS 4
/* Samples around a plane, which is as far as motion is followed. */
#define MARGIN 32
#define N_TESTS 4

/* At full strength, a new frame's share in a still picture. */
#define LEAST_GAIN (1.0 / 16)

const GstClBinding gst_cl_temporal_next = { "next", GST_CL_BINDING_BUFFER,
  "uchar" };

static const GstClBinding previous = { "previous", GST_CL_BINDING_BUFFER,
  "uchar" },
                          team_sums = { "sums", GST_CL_BINDING_LOCAL,
                            "team_sums_t" },
                          n_changed = { "n_changed", GST_CL_BINDING_LOCAL,
                            "int" };

#define CELLS &gst_cl_values, &gst_cl_work
#define STATE CELLS, &gst_cl_temporal_next
#define FRAME &gst_cl_params, &gst_cl_work, &gst_cl_source

enum { FIND_MOTION, COMPARE, WEIGH, MERGE };

static const GstClKernelInfo kernels[] = {
  { "find_motion", { STATE, &previous, &gst_cl_measured, &team_sums } },
  { "compare_cells", { STATE, &previous, &gst_cl_measured } },
  { "weigh_cells", { CELLS, &n_changed } },
  { "merge_cells", { STATE, &previous } },
  { NULL },
};

static const GstClKernelInfo smooth_kernels[] = {
  { "smooth_near",
      { &gst_cl_params, &gst_cl_work, &gst_cl_temporal_next,
          &gst_cl_measured } },
  { "smooth_far", { &gst_cl_params, &gst_cl_work } },
  { NULL },
};

enum { UNPACK, PACK };

/* Without the bilateral filter, and with it. */
static const GstClKernelInfo plane_kernels[][3] = {
  { { "unpack_planes", { FRAME } },
      { "pack_history",
          { &gst_cl_params, &gst_cl_temporal_next, &gst_cl_source,
              &gst_cl_target } } },
  { { "unpack_planes", { FRAME } },
      { "pack_planes", { FRAME, &gst_cl_target } } },
};

/* In floats. */
typedef struct {
  gsize planes, state, work;
} Sizes;

/* The work-items that search for one block's motion. */
static gint
count_team (const GstClPass *pass)
{
  const gint columns = BLOCK_CELLS * CELL;

  return pass->group_size % columns == 0 ? columns : 1;
}

void
gst_cl_temporal_set_up (GstClPassStep *step, gboolean is_bilateral)
{
  GstClPass *pass = step->pass;
  GstClDenoiseValues *values = step->values;

  gst_cl_pass_add_kernels (pass, "steps/denoise/temporal.cl", kernels);
  gst_cl_pass_add_kernels (
      pass, "steps/denoise/temporalplanes.cl", plane_kernels[is_bilateral]);
  if (is_bilateral)
    gst_cl_pass_add_kernels (
        pass, "steps/denoise/temporalsmooth.cl", smooth_kernels);
  gst_cl_pass_define (pass, "BLOCK_CELLS", BLOCK_CELLS);
  gst_cl_pass_define (pass, "TEAM", count_team (pass));
  gst_cl_pass_define (pass, "MARGIN", MARGIN);
  values->ranges[0] = (gfloat) NEAR_RANGE;
  values->ranges[1] = (gfloat) FAR_RANGE;
  values->side_weights[0] = (gfloat) NEAR_SIDE_WEIGHT;
  values->side_weights[1] = (gfloat) FAR_SIDE_WEIGHT;
}

/* Lays out one field. The state holds the planes, the cells' variances and the
 * blocks' vectors, with as much room for the second field as for the first. The
 * work buffer holds the planes twice, and the cells' tests. Each array of cells
 * has a border of one cell. */
static Sizes
place_planes (GstClPassStep *step, gint field)
{
  const GstClPass *pass = step->pass;
  const GstClImage *source = pass->source;
  GstClDenoiseValues *values = step->values;
  gsize n_cells[3] = { 0 }, samples = 0;

  for (guint c = 0; gst_cl_pass_filters (pass, c); c++) {
    struct plane *plane = &values->planes[c];
    gint width = gst_cl_image_count (source, c, 0);
    gint all_rows = gst_cl_image_count (source, c, 1);
    gint rows = (all_rows - field + pass->n_fields - 1) / pass->n_fields;
    gint most_rows =
        GST_ROUND_UP_8 ((all_rows + pass->n_fields - 1) / pass->n_fields);
    gint pitch = GST_ROUND_UP_32 (width) + 2 * MARGIN,
         across = (width + CELL - 1) / CELL;

    *plane =
        (struct plane){ width, rows, pitch, across, (rows + CELL - 1) / CELL,
          across + 2, gst_cl_format_get_shift (&source->format, c, 0),
          gst_cl_format_get_shift (&source->format, c, 1),
          samples + (gsize) MARGIN * pitch + MARGIN };
    samples += (gsize) pitch * (most_rows + 2 * MARGIN);
    n_cells[c] = (gsize) plane->cell_pitch * (most_rows / CELL + 2);
  }

  gsize cells = n_cells[0] + n_cells[1] + n_cells[2];
  Sizes sizes = { samples / 2,
    GST_ROUND_UP_16 (samples / 2 + cells + n_cells[0]), samples };
  gsize state = field * sizes.state + sizes.planes;

  values->history = 2 * field * sizes.state;
  values->spare = samples;
  for (guint c = 0; c < G_N_ELEMENTS (n_cells); c++) {
    values->planes[c].variances = state;
    values->planes[c].tests = sizes.work;
    state += n_cells[c];
    sizes.work += N_TESTS * n_cells[c];
  }
  values->vectors = state;
  values->verdict = sizes.work++;
  values->blocks_across =
      (values->planes[0].across + BLOCK_CELLS - 1) / BLOCK_CELLS;
  values->blocks_down =
      (values->planes[0].down + BLOCK_CELLS - 1) / BLOCK_CELLS;
  return sizes;
}

void
gst_cl_temporal_place_planes (GstClPassStep *step)
{
  place_planes (step, step->pass->selection.field);
}

void
gst_cl_temporal_begin_job (GstClPassStep *step, gdouble strength)
{
  GstClPass *pass = step->pass;
  GstClDenoiseValues *values = step->values;
  GstClDenoiseHistory *history = step->history;
  Sizes sizes = place_planes (step, 0);
  const GstClLayout layout = { .size = pass->n_fields * sizes.state *
        sizeof (gfloat) };
  gboolean is_bottom =
      gst_cl_frame_is_bottom_field (gst_cl_pass_get_input (pass));
  GstClState *state = &history->states[is_bottom];

  if (history->n_fields != pass->n_fields)
    gst_cl_state_clear (state);
  values->has_history = gst_cl_bind_state (&pass->scope, &previous,
                            &gst_cl_temporal_next, state, &layout) &&
      strength > 0;
  values->least_gain = (gfloat) (1 - strength * (1 - LEAST_GAIN));
  values->is_odd =
      (gint) (pass->scope.job->number >> pass->source->is_one_field & 1);
  gst_cl_pass_reserve_work (pass, sizes.work);
  history->n_fields = pass->n_fields;
  history->is_used = TRUE;
}

void
gst_cl_temporal_dispatch (GstClPassStep *step, gboolean is_bilateral)
{
  GstClPass *pass = step->pass;
  const GstClDenoiseValues *values = step->values;
  gsize n_cells = 0;

  gst_cl_temporal_place_planes (step);
  for (guint c = 0; c < G_N_ELEMENTS (values->planes); c++)
    n_cells += (gsize) values->planes[c].across * values->planes[c].down;
  gst_cl_pass_dispatch_samples (pass, &plane_kernels[is_bilateral][UNPACK]);
  if (values->has_history && n_cells > 0) {
    gst_cl_pass_dispatch_pieces (pass, &kernels[FIND_MOTION],
        (gsize) values->blocks_across * values->blocks_down *
            count_team (pass));
    gst_cl_pass_dispatch_pieces (pass, &kernels[COMPARE], n_cells);
    gst_cl_pass_dispatch_pieces (pass, &kernels[WEIGH], n_cells);
  }
  gst_cl_pass_dispatch_pieces (pass, &kernels[MERGE], n_cells);
  for (guint i = 0; is_bilateral && smooth_kernels[i].name; i++)
    gst_cl_pass_dispatch_pieces (pass, &smooth_kernels[i], n_cells);
  gst_cl_pass_dispatch_samples (pass, &plane_kernels[is_bilateral][PACK]);
}
