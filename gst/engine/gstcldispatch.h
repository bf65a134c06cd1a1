/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One run of one kernel, with its own list of resources and values. */

#pragma once

#include <string.h>

#include "gstclresource.h"

#define GST_CL_MAX_ARGUMENTS 24
/* All that OpenCL promises for a kernel's arguments. */
#define GST_CL_MAX_VALUE_BYTES 1024

typedef enum {
  /* A pointer to each of four planes, their long4 offsets and int4 strides. */
  GST_CL_ARGUMENT_PLANES,
  GST_CL_ARGUMENT_GLOBAL,   /* a pointer to a resource */
  GST_CL_ARGUMENT_CONSTANT, /* a pointer to constant memory */
  GST_CL_ARGUMENT_LOCAL,    /* size bytes of local memory */
  GST_CL_ARGUMENT_VALUE,    /* the next size bytes of the dispatch's values */
} GstClArgumentKind;

typedef struct {
  GstClArgumentKind kind;
  guint size;
  GstClResource *resource; /* of the job; NULL gives a null pointer */

  /* A kernel may get only a part of each plane: from this byte of this row on,
   * and with so many rows left out after each. */
  gint lefts[GST_CL_MAX_PLANES], tops[GST_CL_MAX_PLANES], skipped_rows;
} GstClArgument;

typedef struct _GstClProgram GstClProgram;

typedef struct {
  GstClProgram *program;
  const gchar *kernel;
  gsize n_groups;
  guint n_arguments, n_value_bytes;
  GstClArgument arguments[GST_CL_MAX_ARGUMENTS];
  guint8 values[GST_CL_MAX_VALUE_BYTES];
} GstClDispatch;

static inline void
gst_cl_dispatch_add (GstClDispatch *dispatch, GstClArgument argument)
{
  g_assert (dispatch->n_arguments < GST_CL_MAX_ARGUMENTS);
  dispatch->arguments[dispatch->n_arguments++] = argument;
}

static inline void
gst_cl_dispatch_add_value (
    GstClDispatch *dispatch, gconstpointer value, guint size)
{
  g_assert (dispatch->n_value_bytes + size <= GST_CL_MAX_VALUE_BYTES);
  memcpy (dispatch->values + dispatch->n_value_bytes, value, size);
  dispatch->n_value_bytes += size;
  gst_cl_dispatch_add (
      dispatch, (GstClArgument){ GST_CL_ARGUMENT_VALUE, size });
}
