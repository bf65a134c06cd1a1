/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stands between the plugin and OpenCL, to count calls, fail them and hold them
 * up. A program that links driver.c exports the OpenCL functions itself. */

#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <glib.h>

typedef struct {
  gint n_objects;  /* created and not yet released */
  gint n_contexts; /* ever created */
  gint n_builds;   /* from source or from a binary */
  gint n_barriers; /* waits of one queue for another */
  gint n_faults;
  gint n_launches;
  gint n_queue_changes; /* a frame's kernel went to another queue than the last
                         */
  gint n_stalls;        /* commands that driver_stall() held up */
  gint n_buffers;       /* ever created */
  gint n_host_buffers;  /* those that use the caller's memory */
  gint n_writes;        /* commands that copy from the host */
  gsize n_items;        /* work-items ever launched */

  gboolean refuses_binaries;
  gulong frame_microseconds; /* added to each wait for a frame */
  guint slow_context; /* if not 0, only in the context created as this one */
} Driver;

extern Driver driver;

/* How frames should reach the device that was opened last: "copy", "map" or
 * "share". */
gboolean driver_has_transfer (const gchar *name);

/* Lets n_good calls through, then fails one; if is_lost, all that follow too.
 * With a name, only calls of that function count. */
void driver_fail (const gchar *name, gint n_good, gboolean is_lost);
void driver_heal (void);

/* Until no object is left; a build may outlive its element. */
void driver_wait_for_no_objects (void);

/* Calls of the function wait until driver_release(). */
void driver_hold (const gchar *name);
void driver_wait_until_held (void);
void driver_release (void);

/* Commands that the function enqueues wait on the device until
 * driver_resume(). One thread must make all of these calls. */
void driver_stall (const gchar *name);
void driver_resume (void);
