/* Programs: built once per device and process, and launched from any thread.
 * A program lives as long as its device. */

#pragma once

#include "gstcldevice.h"

G_BEGIN_DECLS

#define GST_CL_MAX_PLANES 3

typedef struct _GstClProgram GstClProgram;

/* A frame as a kernel sees it. */
typedef struct {
  cl_mem buffers[GST_CL_MAX_PLANES];
  cl_long4 offsets;
  cl_int4 strides;
} GstClPicture;

/* What every kernel takes: PASS_ARGUMENTS in kernels/format.cl. With params all
 * zero, a kernel must do nothing. */
typedef struct {
  const GstClPicture *source, *target;
  gconstpointer params;
  gsize params_size;
  cl_mem weights, work;
  gsize local_bytes;
} GstClArguments;

/* Returns NULL unless the program is ready now. */
GstClProgram *gst_cl_program_peek (GstClDevice *device, const gchar *source);

/* Returns once the program is ready. Adds one to compiles, atomically, if this
 * call had to build it from source. */
GstClProgram *gst_cl_program_get (GstClDevice *device, const gchar *source,
    gsize params_size, guint *compiles, GError **error);

cl_int gst_cl_program_launch (GstClProgram *program, const gchar *kernel_name,
    cl_command_queue queue, gsize groups, const GstClArguments *arguments,
    cl_event *event);

G_END_DECLS
