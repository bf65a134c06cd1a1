/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program: a GstClBuild whose kernels any thread can launch. */

#pragma once

#include "gstclbuild.h"
#include "gstcldispatch.h"

/* The examples give each kernel's arguments; a kernel must do nothing when they
 * are all zero. If a kernel cannot run in groups of this size, the build lowers
 * the device's group size and fails. */
GstClProgram *gst_cl_program_get (GstClDevice *device, const gchar *source,
    gsize group_size, const GstClDispatch *examples, guint n_examples);

/* Call this before the process may end. Where gst-opencl-compiler cannot run,
 * the driver compiles in this process, and its exit handlers would run before
 * the plugin's own wait at exit. */
void gst_cl_programs_wait_for_own_compiles (void);

/* The program must be ready. */
cl_int gst_cl_program_launch (
    const GstClDispatch *dispatch, cl_command_queue queue, cl_event *event);
