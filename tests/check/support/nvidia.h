/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes any machine share memory as NVIDIA's CUDA, OpenCL and GL drivers do.
 * Work is done as late as their rules allow, so a missing wait gives a stale
 * frame. */

#pragma once

#include <glib.h>

#define NVIDIA_UUID "0123456789abcdef"
#define OTHER_UUID "fedcba9876543210"

typedef struct {
  gint n_imports;          /* atomic: into OpenCL */
  gint n_refused_acquires; /* atomic */

  gboolean lacks_cuda, lacks_extension, lacks_virtual_memory, is_other_gpu;
  gint refuses_imports, refuses_acquires, fails_gl; /* atomic */
} Nvidia;

extern Nvidia nvidia;
