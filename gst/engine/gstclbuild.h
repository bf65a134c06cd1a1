/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever takes long to get onto a device: a program, or a large table. It is
 * built on a thread that nobody joins, so no frame, seek or stop has to wait.
 * Programs are cached, and so built once per device and process. */

#pragma once

#include "opencl/gstcldevice.h"

typedef enum {
  GST_CL_BUILD_RUNNING,
  GST_CL_BUILD_READY,
  GST_CL_BUILD_FAILED,
} GstClBuildState;

typedef struct _GstClBuild GstClBuild;

typedef struct {
  gsize size; /* of the struct that starts with a GstClBuild */
  gboolean is_cached;

  /* Optional. It must not call the driver, as the process may end meanwhile. */
  gboolean (*prepare) (GstClBuild *build, GError **error);
  gboolean (*load) (GstClBuild *build, GstClDevice *device, GError **error);
  void (*clear) (GstClBuild *build);
} GstClBuildClass;

struct _GstClBuild {
  GBytes *key;
  gint is_uncounted; /* atomic: it was compiled, and no "stats" say so yet */

  /*< private >*/
  const GstClBuildClass *klass;
  gint n_references;
  GWeakRef device;
  GstClBuildState state;
  gboolean is_stale; /* the cache is to start another for this key */
  GError *error;
};

/* Returns the cached build or starts one; a quick one ends before the return.
 */
gpointer gst_cl_build_get (const GstClBuildClass *klass, GstClDevice *device,
    GBytes *key, gboolean is_quick);
gpointer gst_cl_build_ref (gpointer build);
void gst_cl_build_unref (gpointer build);

/* Sets the error of a build that has failed. */
GstClBuildState gst_cl_build_get_state (GstClBuild *build, GError **error);

/* For prepare: returns TRUE, for good, if nobody waits for the build now. */
gboolean gst_cl_build_abandon_if_unused (GstClBuild *build);

/* To wait for builds: get the serial, look at them and at any reason to give
 * up, and then wait. The serial changes when a build ends, or on a wake. */
guint gst_cl_builds_get_serial (void);
void gst_cl_builds_wait (guint serial);
void gst_cl_builds_wake (void);
