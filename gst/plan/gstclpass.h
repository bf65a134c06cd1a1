/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pass reads a source and writes a target, for one or more steps. It is set
 * up and built once, takes new values at any frame, and is dispatched over each
 * area and field. */

#pragma once

#include "gstclbinding.h"
#include "gstclcode.h"
#include "gstcllayers.h"
#include "gstclstep.h"

typedef struct _GstClPlan GstClPlan;
typedef struct _GstClPass GstClPass;

/* A step's part in a pass. */
struct _GstClPassStep {
  GstClPass *pass;
  const GstClStepSettings *settings; /* the latest */
  const GstClStepSettings *planned;  /* those that set_up saw */
  gpointer history;                  /* while a job is being filled */

  /* For the step to fill in. The pass frees the data with itself. */
  gpointer values;
  gpointer data;
  GDestroyNotify free_data;
};

/* A pass's programs are built side by side. */
enum {
  GST_CL_PROGRAM_WITHOUT_PARAMS,
  GST_CL_PROGRAM_WITH_PARAMS,
  GST_CL_PROGRAM_APART,
  GST_CL_N_PASS_PROGRAMS,
};

typedef struct {
  GPtrArray *kernels, *files;
  GString *source;
  GstClProgram *built;
} GstClPassProgram;

typedef enum {
  GST_CL_LOOP_NONE, /* the step's own kernels take whole frames */
  GST_CL_LOOP_BLOCKS,
  GST_CL_LOOP_UNITS,
} GstClLoop;

struct _GstClPass {
  GstClPlan *plan;
  GstClDevice *device;
  gsize group_size;
  guint number; /* among the passes of a step that has several */

  /* If no kernel takes the target, the next pass reads the source instead. */
  GstClImage *source, *target;
  GstClLayers layers; /* of the target */
  GstClScope scope;

  gint n_fields;          /* that a buffer interleaves */
  gdouble vertical_scale; /* of sigmas: a field has half of a frame's rows */
  GstClSelection selection;
  GstClPassParams params;

  /* How the unit loop filters; see gstclloops.h. The masks have one bit for
   * each component. */
  guint filter, filtered_components, changed_components;
  gint spacing; /* for GST_CL_FILTER_AROUND */

  /* set_up may give code for the end of the program, which it keeps alive. */
  const GstClCode *code;

  /*< private >*/
  GstClPassStep steps[GST_CL_MAX_STEPS];
  guint n_steps, values_size;
  GstClPassStep *main_step; /* the one that needed a pass of its own; or NULL */
  GstClLoop loop;
  GstClKernelInfo block_kernels[2];
  gboolean replaces_transparent; /* see kernels/loops/units.cl */
  GArray *weights;

  GString *defines;
  GstClPassProgram programs[GST_CL_N_PASS_PROGRAMS];
};

GstClPass *gst_cl_pass_new (GstClDevice *device, gsize group_size,
    const GstClPass *previous, GstClImage *source, GstClImage *target);
void gst_cl_pass_free (GstClPass *pass);

/* Does not set the step up. */
GstClPassStep *gst_cl_pass_add_step (GstClPass *pass,
    const GstClStepSettings *planned, const GstClStepSettings *latest);

/* Whether one of the program's kernels takes the binding. */
gboolean gst_cl_pass_program_takes (
    const GstClPassProgram *program, const GstClBinding *binding);

/* For set_up. */

void gst_cl_pass_define (GstClPass *pass, const gchar *name, gint value);

/* Declares kernels, up to one with no name, which are in a file of kernels/.
 * Those that take gst_cl_params are built with the loop and the pass's other
 * steps. The others get a program of their own, which fewer things change. */
void gst_cl_pass_add_kernels (
    GstClPass *pass, const gchar *file, const GstClKernelInfo *kernels);

/* The same for kernels that take long to compile, and so get a program apart.
 */
void gst_cl_pass_add_kernels_apart (
    GstClPass *pass, const gchar *file, const GstClKernelInfo *kernels);

/* For begin_job and dispatch. */

/* Makes the kernels take one field of an area for the whole target. */
void gst_cl_pass_select (GstClPass *pass, GstClSelection selection);

/* The rows of a component in the selection. */
gint gst_cl_pass_count_rows (const GstClPass *pass, guint component);

/* The job's first input, whose times and metas the output gets. */
GstClFrame *gst_cl_pass_get_input (const GstClPass *pass);

/* Makes gst_cl_work at least so large. */
void gst_cl_pass_reserve_work (GstClPass *pass, gsize floats);

/* One kernel, with all that is bound to its arguments as it stands. With no
 * groups, it is left out. */
void gst_cl_pass_dispatch (
    GstClPass *pass, const GstClKernelInfo *kernel, gsize n_groups);

/* The same for a kernel whose FOR_EACH_PIECE has at most n_items columns in
 * all of its rows together. */
void gst_cl_pass_dispatch_pieces (
    GstClPass *pass, const GstClKernelInfo *kernel, gsize n_items);

/* The same for a FOR_EACH_TALL_PIECE of GST_CL_TILE_ROWS over the selection. */
void gst_cl_pass_dispatch_tall_pieces (
    GstClPass *pass, const GstClKernelInfo *kernel);

/* The same for a loop of kernels/loops/samples.cl. */
void gst_cl_pass_dispatch_samples (
    GstClPass *pass, const GstClKernelInfo *kernel);

/* How many rows each work-item can take while a GPU still has enough of them.
 * n_items is their number at one row each. */
gint gst_cl_pass_choose_item_rows (const GstClPass *pass, gsize n_items);

/* How many strips a CPU cuts the selection into, and how many for pieces. */
gsize gst_cl_pass_count_strips (const GstClPass *pass);
gsize gst_cl_pass_count_piece_strips (const GstClPass *pass);
