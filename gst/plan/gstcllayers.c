/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcllayers.h"

void
gst_cl_layers_init (GstClLayers *layers, const GstClFormat *format)
{
  const GstClComponent *components = format->components;
  gboolean has_chroma_layer = gst_cl_format_is_yuv (format) &&
      components[1].plane != components[0].plane &&
      (!format->has_alpha || format->x_shift > 0);

  *layers = (GstClLayers){ 1 + has_chroma_layer };
  for (guint c = 0; c <= GST_CL_ALPHA && gst_cl_format_has (format, c); c++) {
    GstClLayer *layer = &layers->of[gst_cl_layers_find (layers, c)];
    guint count = gst_cl_format_count_per_unit (format, c);
    /* Components in planes of their own take the slots in turn. */
    gboolean is_planar = components[c].step == components[c].n_bits;
    guint first = is_planar ? layer->n_slots
                            : (guint) gst_cl_format_count_before (format, c);

    for (guint i = 0; i < count; i++)
      layer->components[first + 2 * i] = c;
    layer->n_slots += count;
  }
  if (has_chroma_layer && format->has_alpha)
    layers->of[1].components[layers->of[1].n_slots++] = GST_CL_BLOCK_ALPHA;
}

guint
gst_cl_layer_count (const GstClLayer *layer, guint component)
{
  guint count = 0;

  for (guint slot = 0; slot < layer->n_slots; slot++)
    count += layer->components[slot] == component;
  return count;
}

/* The order has a hex digit for each slot, the first slot lowest. */
static void
define_layer (GString *source, const gchar *name, const GstClLayer *layer)
{
  guint order = 0;

  for (guint slot = 0; slot < layer->n_slots; slot++)
    order |= layer->components[slot] << (4 * slot);
  g_string_append_printf (source,
      "#define %s_SLOTS %u\n#define %s_ORDER 0x%x\n", name, layer->n_slots,
      name, order);
}

void
gst_cl_layers_define (const GstClFormat *format, GString *source)
{
  GstClLayers layers;

  gst_cl_layers_init (&layers, format);
  g_string_append_printf (source,
      "#define IS_RGB %d\n#define HAS_ALPHA %d\n#define DEPTH %d\n"
      "#define N_LAYERS %u\n",
      format->is_rgb, format->has_alpha, format->depth, layers.count);
  define_layer (source, "MAIN", &layers.of[0]);
  /* Code for a layer that is absent must still not divide by 0. */
  define_layer (source, "CHROMA", &layers.of[layers.count - 1]);
}
