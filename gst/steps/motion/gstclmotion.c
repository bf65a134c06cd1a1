/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmotion.h"

#include <math.h>

#include "plan/gstclplan.h"
#include "plan/gstclstate.h"

/* Of the fine level, in samples. The least has room for a coarse window. */
#define LONGEST_SIDE 1024
#define LEAST_SIDE 64
#define N_BLOCKS 256

static const GstClProperty properties[] = {
  { "stabilize", "Stabilize", "Remove the camera's shake, and follow its pans",
      0, 1, FALSE, G_TYPE_BOOLEAN },
  { "stabilize-time", "Stabilizing time",
      "Seconds in which the picture follows 63% of the camera's move", 0.1, 10,
      1 },
  { "stabilize-margin", "Stabilizing margin",
      "Share of the picture that is cropped on each side, which no correction "
      "exceeds",
      0, 0.25, 0.1 },
  { "stabilize-delay", "Stabilizing delay",
      "Frames to look ahead, which add to the latency: 15 suits a file", 0,
      GST_CL_MAX_STABILIZE_DELAY, 0, G_TYPE_INT },
  { NULL },
};

/* The size is the fine level's, which has one sample for fine_factor pixels
 * each way. The coarse level follows it in the same floats. */
GST_CL_DEFINE_VALUES (Values, int width, height, fine_factor, coarse_start, blocks_across, blocks_down;);

static const GstClBinding levels = { "levels", GST_CL_BINDING_BUFFER, "float" };
static const GstClBinding old_levels = { "old_levels", GST_CL_BINDING_BUFFER,
  "float" };
static const GstClBinding blocks = { "blocks", GST_CL_BINDING_BUFFER,
  "GstClMotionBlock" };
static const GstClBinding group = { "group", GST_CL_BINDING_LOCAL,
  "motion_group_t" };

enum { FINE, COARSE };

static const GstClKernelInfo level_kernels[] = {
  { "make_fine_level", { &gst_cl_values, &gst_cl_source, &levels } },
  { "make_coarse_level", { &gst_cl_values, &levels } },
  { NULL },
};

static const GstClKernelInfo kernels[] = {
  { "match_blocks", { &gst_cl_values, &levels, &old_levels, &blocks, &group } },
  { NULL },
};

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->numbers[GST_CL_STABILIZE] != 0;
}

/* Blocks overlap by at most a half. */
static gint
count_blocks (gint size, gdouble spacing)
{
  return (gint) MAX (
      (size - GST_CL_BLOCK_SIZE) / MAX (spacing, GST_CL_BLOCK_SIZE / 2.0), 1);
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  Values *values = self->values;
  gint factor = 1;

  while (
      MAX (pass->source->width, pass->source->height) / factor > LONGEST_SIDE)
    factor *= 2;

  gint width = pass->source->width / factor,
       height = pass->source->height / factor;
  gdouble spacing = sqrt ((gdouble) width * height / N_BLOCKS);

  *values = (Values){ width, height, factor,
    width * height + 2 * GST_CL_LEVEL_PADDING, count_blocks (width, spacing),
    count_blocks (height, spacing) };
  gst_cl_pass_define (pass, "FINE_FACTOR", factor);
  gst_cl_pass_add_kernels (pass, "steps/motion/levels.cl", level_kernels);
  gst_cl_pass_add_kernels_apart (pass, "steps/motion.cl", kernels);
}

static void
dispatch (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const Values *values = self->values;
  gsize n_fine = (gsize) values->width * values->height;
  gsize n_coarse = n_fine / GST_CL_COARSE_FACTOR / GST_CL_COARSE_FACTOR;
  gsize n_blocks = (gsize) values->blocks_across * values->blocks_down;
  const GstClLayout layout = { .size = (values->coarse_start + n_coarse +
                                           GST_CL_LEVEL_PADDING) *
        sizeof (gfloat) };

  if (MIN (values->width, values->height) < LEAST_SIDE)
    return;

  gboolean has_old = gst_cl_bind_state (
      &pass->scope, &old_levels, &levels, self->history, &layout);

  gst_cl_pass_dispatch_pieces (pass, &level_kernels[FINE], n_fine);
  gst_cl_pass_dispatch_pieces (pass, &level_kernels[COARSE], n_coarse);
  if (!has_old)
    return;
  gst_cl_bind_resource (&pass->scope, &blocks,
      gst_cl_job_add_report (
          pass->scope.job, n_blocks * sizeof (GstClMotionBlock)));
  gst_cl_pass_dispatch (pass, kernels, n_blocks);
}

static void
observe (gpointer history, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  gst_cl_state_observe (history, arrival, is_on (settings));
}

const GstClStep gst_cl_motion_step = {
  .name = "motion",
  .works_on = GST_CL_AHEAD,
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .judge_change = gst_cl_judge_as_required,
  .set_up = set_up,
  .dispatch = dispatch,
  .history_size = sizeof (GstClState),
  .observe = observe,
  .clear_history = (GDestroyNotify) gst_cl_state_clear,
};
