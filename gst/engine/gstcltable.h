/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Read-only values on a device, which all of its queues read: a GstClBuild. */

#pragma once

#include "gstclbuild.h"

typedef struct {
  GstClBuild build;
  cl_mem buffer; /* once it is ready */
} GstClTable;

GstClTable *gst_cl_table_get (GstClDevice *device, GBytes *values);
