/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What drivers that cannot run here are documented to do. driver.c applies
 * these to the driver that does run; docs/testing.md says whose each is. */

#pragma once

#include "driver.h"

typedef struct {
  /* Reported instead of the device's own, and enforced; 0 or NULL for none. */
  cl_ulong largest_buffer, local_memory, constant_memory;
  gsize kernel_group_limit;
  cl_uint compute_units;
  const gchar *first_version; /* of the first device asked */

  /* A GPU that shares the host's memory. It copies that of a buffer made with
   * CL_MEM_USE_HOST_PTR, maps to a new address each time, and runs no kernel on
   * a buffer that is mapped for writing. */
  gboolean is_integrated;

  gboolean refuses_pending_unmaps; /* of a map that did not block */
} Quirks;

extern Quirks quirks;

/* The bytes count as mapped from a device: they can be neither a buffer's
 * memory nor read into. */
void quirks_refuse_memory (gconstpointer data, gsize size);

/* The rest is for driver.c. Each status is the error to give, or CL_SUCCESS. */
void quirks_change_info (
    cl_device_id id, cl_device_info name, gsize size, gpointer value);
gboolean quirks_refuses (gconstpointer data);
cl_int quirks_check_argument (gsize size, gconstpointer value);
gpointer quirks_move_map (
    cl_mem buffer, gpointer data, gsize size, cl_map_flags flags);
/* Returns the address that the real driver knows. */
gpointer quirks_end_map (gpointer data);
