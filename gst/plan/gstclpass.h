/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One read and one write of a picture, for one or more steps. A pass is set up
 * and built once, takes new values at any frame, and is dispatched over each
 * area and field. */

#pragma once

#include "engine/gstcljob.h"
#include "video/gstclformat.h"
#include "gstclsettings.h"
#include "second.h"

/* The share of a Gaussian that can be cut off with the result still within a
 * code at 8 bits, and 1/500 at 10, whatever the picture. */
#define GST_CL_GAUSSIAN_TOLERANCE 7e-4

/* A kernel's arguments, in this order. One that takes no params is in a program
 * of the step's own, without the pass's loops and format. */
typedef enum {
  GST_CL_TAKES_SOURCE = 1 << 0,    /* IMAGE (source) */
  GST_CL_TAKES_TARGET = 1 << 1,    /* IMAGE (target) */
  GST_CL_TAKES_PARAMS = 1 << 2,    /* GstClPassParams params */
  GST_CL_TAKES_VALUES = 1 << 3,    /* NAME_values_t values */
  GST_CL_TAKES_WEIGHTS = 1 << 4,   /* constant float *weights */
  GST_CL_TAKES_TABLES = 1 << 5,    /* a global pointer for each step's */
  GST_CL_TAKES_WORK = 1 << 6,      /* global float *work */
  GST_CL_TAKES_TILE = 1 << 7,      /* local float4 *tile */
  GST_CL_TAKES_MASK = 1 << 8,      /* IMAGE (mask); see kernels/mask.cl */
  GST_CL_TAKES_SECOND = 1 << 9,    /* SECOND_ARGUMENTS; see kernels/second.cl */
  GST_CL_TAKES_STATE = 1 << 10,    /* IMAGE (previous), IMAGE (next) */
  GST_CL_TAKES_MEASURED = 1 << 11, /* global float *measured; see pass.h */
  GST_CL_TAKES_DERIVED =
      1 << 12, /* a step's table, and the one to make of it */
  GST_CL_TAKES_FINDINGS = 1 << 13, /* global int *findings; see secondmask.cl */

  GST_CL_TAKES_PICTURES = GST_CL_TAKES_SOURCE | GST_CL_TAKES_TARGET,
} GstClTakes;

typedef struct {
  const gchar *name;
  GstClTakes takes;
} GstClKernelInfo;

typedef struct _GstClPass GstClPass;

/* A step's part in a pass. */
struct _GstClPassStep {
  const GstClStep *step;
  guint index; /* in the element's settings */
  GstClPass *pass;
  GstClStepSettings settings;
  const GstClStepSettings *planned; /* those that set_up saw */
  gpointer history; /* for the job at hand; NULL in one that is only a trial */

  /* For the step to fill in. */
  gpointer values;
  GBytes *table;
  GArray *cache; /* anything; dropped before set_values */

  /*< private >*/
  GstClTable *shared_table;
  guint table_resource;
};

struct _GstClPass {
  GstClDevice *device;
  const GstClFormat *format, *target_format; /* differ only in a conversion */
  gsize group_size;
  guint number;             /* among the passes of a step that has several */
  gint n_fields;            /* that a buffer interleaves */
  gboolean is_bottom_field; /* for a conversion of buffers with one field */
  gdouble vertical_scale;   /* of sigmas: a field has half of a frame's rows */
  guint measures;           /* the GST_CL_MEASURES_ bits that the plan has */
  gboolean hides;           /* a step of the plan does */
  gboolean is_masked;       /* a mask weighs the neighbours of a blur */

  /* For any step's set_up. */
  GstClTakes more_takes; /* for all the pass's kernels */
  const gchar *files;    /* more for its program: names split by spaces */
  const GstClKernelInfo *deriving_kernel; /* for gst_cl_pass_derive_table() */
  gboolean needs_whole_frames; /* and all of them, whatever the regions */
  const GError *fault;     /* in a user's code, so that it cannot be built */
  GstClLayout mask_layout; /* if a region step draws a mask */

  /* For its begin_job. The first two are what the job before wrote, and what
   * the next will read. */
  guint previous_resource, next_resource;
  guint second_resource, findings_resource;

  /* For a neighbourhood step's set_up. */
  guint filter;              /* GST_CL_FILTER_* */
  guint filtered_components; /* one bit each: whose neighbours are read */
  guint changed_components;
  gboolean
      can_blend; /* by the mask, where it is masked and BLENDS is defined */
  gint spacing;  /* for GST_CL_FILTER_AROUND */
  const GstClKernelInfo *kernels; /* the step's own, up to one with no name */
  /* For those that take no params, if they need the defines and more than the
   * step's file: names in kernels/, split by spaces. */
  const gchar *own_files;

  /* For its set_values. */
  GstClPassParams params;
  gint least_reach; /* in pixels, where the taps do not show it */

  /*< private >*/
  GstClPassStep steps[GST_CL_MAX_STEPS];
  guint n_steps, values_size;
  GstClPassStep *main_step; /* not a pixel or unit step; or NULL */
  gboolean has_blocks;
  gboolean replaces_hidden; /* see kernels/neighbours.cl */
  GString *defines, *source;
  GstClProgram *program, *own_program;
  GArray *weights;
  GBytes *weight_bytes;
  GstClSecondParams second;

  /* A job's resources. Pictures between passes are the first that it adds. */
  GstClJob *job;
  guint source_resource, target_resource, work_resource, weights_resource;
  guint mask_resource, measured_resource, underived_resource, derived_resource;
};

/* For set_up. The masks have one bit for each component that is filtered. */
void gst_cl_pass_set_filter (
    GstClPass *pass, guint filter, guint yuv_mask, guint rgb_mask);
/* Also filters the alpha of each layer that is filtered. */
void gst_cl_pass_filter_alpha (GstClPass *pass);
void gst_cl_pass_define (GstClPass *pass, const gchar *name, gint value);

static inline gboolean
gst_cl_pass_filters (const GstClPass *pass, guint component)
{
  return (pass->filtered_components >> component) & 1;
}

/* For set_values. Sets the taps of each filtered component. */
void gst_cl_pass_set_taps (GstClPass *pass, GstClTaps across, GstClTaps down);

/* Appends a run of 2 * radius + 1 weights, between GST_CL_WEIGHT_PADDING zeros.
 */
GstClTaps gst_cl_pass_add_weights (
    GstClPass *pass, const gdouble *weights, gint radius, gdouble divisor);

/* A Gaussian of at most sigma 8, cut where no more than tolerance is lost. */
GstClTaps gst_cl_pass_add_gaussian (
    GstClPass *pass, gdouble sigma, gdouble tolerance);

/* Gives the step a new table of zeros to fill in. */
gpointer gst_cl_pass_step_new_table (GstClPassStep *step, gsize size);

/* For begin_job. The pass's deriving kernel makes a table of this size from the
 * step's own, and the other kernels get that instead. */
void gst_cl_pass_derive_table (GstClPassStep *step, gsize size, gsize n_items);

/* Makes the kernels take one field of an area for the whole picture. */
void gst_cl_pass_select (
    GstClPass *pass, GstVideoRectangle area, gint field, gint n_fields);

/* For dispatch. The rows of a component in the area. */
gint gst_cl_pass_count_rows (const GstClPass *pass, guint component);
void gst_cl_pass_reserve_work (GstClPass *pass, gsize floats);

/* One kernel, with the params and values as they stand. */
void gst_cl_pass_dispatch (GstClPass *pass, const GstClKernelInfo *kernel,
    gsize n_groups, gsize tile_bytes);

/* The same for a kernel whose FOR_EACH_PIECE has at most so many columns in
 * all. */
void gst_cl_pass_dispatch_pieces (
    GstClPass *pass, const GstClKernelInfo *kernel, gsize n_items);

/* The same for a FOR_EACH_TALL_PIECE over the area. */
void gst_cl_pass_dispatch_tall_pieces (
    GstClPass *pass, const GstClKernelInfo *kernel);

/* How many strips the CPU shape cuts the area into. */
gsize gst_cl_pass_count_strips (const GstClPass *pass);

/* Adds the arguments that the kernel takes. */
void gst_cl_pass_add_arguments (const GstClPass *pass,
    const GstClKernelInfo *kernel, gsize tile_bytes, GstClDispatch *dispatch);
