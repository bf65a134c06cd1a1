/* What the filter is measured against, other than GStreamer elements. Rates are
 * in frames a second, and 0 where the peer cannot run. */

#pragma once

#include "feeder.h"

gboolean is_gpu (const gchar *device_name);

/* Bare OpenCL: a frame up and a frame down at once, pinned, with no kernel. */
gdouble measure_bus (
    const gchar *device_name, const Frames *frames, gdouble seconds);

/* The ffmpeg in PATH, with its default number of threads. */
gdouble measure_ffmpeg (
    const gchar *filters, const Frames *frames, gdouble seconds);
