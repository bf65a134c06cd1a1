/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads .cube files, in Adobe's and Resolve's dialects. */

#pragma once

#include <gst/gst.h>

typedef struct {
  guint size; /* 0 if the file has no such table */
  gdouble low[3], high[3];
} GstClCubeTable;

/* A shaper's entry is four floats, the last unused. A cube's is 64 bits, since
 * a CPU gathers slowly: the top 22 bits of red's float, 10 of blue's, 21 of
 * green's, and blue's next 11. That keeps one part in 8192. */
typedef struct {
  GstClCubeTable shaper, cube; /* 1D, then 3D */
  GBytes *entries;             /* of both */
  gchar *skipped;              /* the unknown keywords, or NULL */
} GstClCube;

/* Errors give the name, the line and the cause. text[length] must be 0. */
GstClCube *gst_cl_cube_parse (
    const gchar *name, const gchar *text, gsize length, GError **error);
GstClCube *gst_cl_cube_load (const gchar *path, GError **error);

void gst_cl_cube_free (GstClCube *cube);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClCube, gst_cl_cube_free)
