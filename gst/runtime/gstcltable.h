/* A read-only table on a device, which many plans and lanes share. */

#pragma once

#include "gstcldevice.h"

G_BEGIN_DECLS

typedef struct {
  GBytes *values;
  cl_mem buffer;
} GstClTable;

/* Returns once the values are on the device. */
GstClTable *gst_cl_table_new (
    GstClDevice *device, GBytes *values, GError **error);

GstClTable *gst_cl_table_ref (GstClTable *table);
void gst_cl_table_unref (GstClTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClTable, gst_cl_table_unref)

G_END_DECLS
