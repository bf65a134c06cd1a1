/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the loops walk a format's planes; kernels/lib/layers.cl explains layers,
 * units and slots. */

#pragma once

#include "lib/pass.h"
#include "video/gstclformat.h"

typedef struct {
  guint n_slots;
  guint components[4]; /* in each slot */
} GstClLayer;

typedef struct {
  guint count;
  GstClLayer of[2];
} GstClLayers;

void gst_cl_layers_init (GstClLayers *layers, const GstClFormat *format);

/* The index of the layer that holds the component. */
static inline guint
gst_cl_layers_find (const GstClLayers *layers, guint component)
{
  return layers->count > 1 && component != 0 && component != GST_CL_ALPHA;
}

/* How many samples of the component one unit of the layer holds. */
guint gst_cl_layer_count (const GstClLayer *layer, guint component);

/* Appends the #defines that kernels/lib/layers.cl needs. */
void gst_cl_layers_define (const GstClFormat *format, GString *source);
