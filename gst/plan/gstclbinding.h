/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A binding is an argument that kernels can take. A step declares each as a
 * constant, lists it in its GstClKernelInfos, and binds something to it. The
 * kernel's signature, and a reader and a writer for each image, are generated.
 */

#pragma once

#include "engine/gstcljob.h"

#define GST_CL_MAX_BINDINGS 8

/* Each comment has the parameter that the kernel's function gets. */
typedef enum {
  /* const image_t *, for TYPE_read() and TYPE_write_unit(); see
   * kernels/lib/reader.cl and writer.cl. The kernel gets only the field at
   * hand, and of an image of the target's size only the area at hand. Images of
   * one format can share a type, and with none the kernel has only bytes. */
  GST_CL_BINDING_IMAGE,
  /* The same, but whole, and only to read. Its format is told at run time, so a
   * new one needs no build. Where there is no picture, its width is 0. */
  GST_CL_BINDING_PICTURE,
  GST_CL_BINDING_BUFFER,      /* global TYPE * */
  GST_CL_BINDING_CONSTANT,    /* constant TYPE * */
  GST_CL_BINDING_VALUE,       /* const TYPE *, to a copy of the host's struct */
  GST_CL_BINDING_LOCAL,       /* local TYPE *, to one; it needs no binding */
  GST_CL_BINDING_LOCAL_ARRAY, /* local TYPE *, to as many bytes as are bound */
} GstClBindingKind;

typedef struct {
  const gchar *name;
  GstClBindingKind kind;
  const gchar *type;
} GstClBinding;

/* In OpenCL C it is an INLINE void function with a parameter for each binding.
 */
typedef struct {
  const gchar *name;
  const GstClBinding *bindings[GST_CL_MAX_BINDINGS + 1];
} GstClKernelInfo;

/* What every pass binds by itself. */
extern const GstClBinding gst_cl_source, gst_cl_target;
extern const GstClBinding gst_cl_params;  /* params_t; see kernels/lib/pass.h */
extern const GstClBinding gst_cl_values;  /* const NAME_values_t * */
extern const GstClBinding gst_cl_weights; /* constant float *, of the taps */
extern const GstClBinding gst_cl_work;    /* global float *, for one pass */

/* What is bound in one pass. A binding that is not there is looked for in the
 * passes before; if none has it, a kernel gets a null pointer. */
typedef struct _GstClScope GstClScope;

struct _GstClScope {
  const GstClScope *outer;
  GstClJob *job; /* while one is being filled */

  /*< private >*/
  GPtrArray *entries;
};

void gst_cl_scope_init (GstClScope *scope, const GstClScope *outer);
void gst_cl_scope_clear (GstClScope *scope);

/* These hold until something else is bound. The image or value must last as
 * long, and is read at each dispatch. An image that has no resource by then
 * gets scratch memory. The image at set-up gives a reader its format. */
void gst_cl_bind_image (
    GstClScope *scope, const GstClBinding *binding, GstClImage *image);
void gst_cl_bind_value (GstClScope *scope, const GstClBinding *binding,
    gconstpointer value, gsize size);

/* Binds new zeros to a buffer, and returns them to be filled in at once. They
 * are uploaded with the jobs, so they should be few. */
gpointer gst_cl_bind_zeros (
    GstClScope *scope, const GstClBinding *binding, gsize size);

/* Like gst_cl_bind_zeros(), for bytes that are already at hand. */
void gst_cl_bind_copy (GstClScope *scope, const GstClBinding *binding,
    gconstpointer data, gsize size);

/* For set_up: takes a table of any size, which the plan uploads once. */
void gst_cl_bind_table (
    GstClScope *scope, const GstClBinding *binding, GBytes *table);

/* These two hold for the job at hand. An image gets the resource as its own. */
void gst_cl_bind_resource (
    GstClScope *scope, const GstClBinding *binding, GstClResource *resource);
const GstClImage *gst_cl_bind_picture (
    GstClScope *scope, const GstClBinding *binding, GstClPicture *picture);

/* Both return NULL if there is none. */
GstClImage *gst_cl_scope_find_image (
    const GstClScope *scope, const GstClBinding *binding);
GstClResource *gst_cl_scope_find_resource (
    const GstClScope *scope, const GstClBinding *binding);

/* The rest is for the pass and the plan. */

gboolean gst_cl_kernel_takes (
    const GstClKernelInfo *kernel, const GstClBinding *binding);

/* Starts to upload the tables, and adds their builds to the array. */
void gst_cl_scope_start_builds (
    GstClScope *scope, GstClDevice *device, GPtrArray *builds);

/* Forgets the resources of the job that was being filled. */
void gst_cl_scope_end_job (GstClScope *scope);

/* One field of an area of a pass's target. */
typedef struct {
  GstVideoRectangle area;
  gint field, n_fields;
} GstClSelection;

/* The rows of a component that is subsampled by y_shift. */
static inline gint
gst_cl_selection_count_rows (const GstClSelection *selection, gint y_shift)
{
  gint rows = GST_VIDEO_SUB_SCALE (y_shift, selection->area.h);

  return (rows - selection->field + selection->n_fields - 1) /
      selection->n_fields;
}

/* Without a job, only the arguments' sizes are of use. */
void gst_cl_scope_add_arguments (const GstClScope *scope,
    const GstClKernelInfo *kernel, GstClSelection selection,
    GstClDispatch *dispatch);
