/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the filter is measured against, other than GStreamer elements. Rates are
 * in frames a second, and 0 where the peer cannot run. */

#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "feeder.h"

cl_device_id find_device (const gchar *device_name, cl_device_type type);
gboolean is_gpu (const gchar *device_name);

/* Bare OpenCL: a frame up and a frame down at once, pinned, with no kernel.
 * Frames take turns as the feeder's do; a lone one would stay in the CPU's
 * cache. */
gdouble measure_bus (
    const gchar *device_name, const Frames *frames, gdouble seconds);

/* It reads and writes as many bytes as a frame and its output have. */
gdouble measure_device_copy (
    const gchar *device_name, const Frames *frames, gdouble seconds);
gdouble measure_memcpy (const Frames *frames, gdouble seconds);

/* Left open. */
void open_bare_context (const gchar *device_name);

/* With the python3 in PATH, on I420. */
gdouble measure_opencv (
    const gchar *function, const Frames *frames, gdouble seconds);

/* The ffmpeg in PATH, with its default number of threads. The format has
 * FFmpeg's name. For MEMORY_DEVICE, the filters get OpenCL frames. */
gdouble measure_ffmpeg (
    const gchar *filters, const Frames *frames, gdouble seconds);
