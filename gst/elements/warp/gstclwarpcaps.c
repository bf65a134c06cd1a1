/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclwarpcaps.h"

#include <math.h>

#include "video/gstclorigin.h"

#define ASPECT "pixel-aspect-ratio"

GstCaps *
gst_cl_warp_caps_widen (const GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (result); i++) {
    GstStructure *fields = gst_caps_get_structure (result, i);

    gst_structure_set (fields, "width", GST_TYPE_INT_RANGE, 1, GST_CL_MAX_SIZE,
        "height", GST_TYPE_INT_RANGE, 1, GST_CL_MAX_SIZE, NULL);
    gst_structure_remove_field (fields, ASPECT);
  }
  return result;
}

static gint
fixate_side (GstStructure *fields, const gchar *name, gdouble wanted)
{
  gint side = 1;

  gst_structure_fixate_field_nearest_int (
      fields, name, (gint) lround (CLAMP (wanted, 1, GST_CL_MAX_SIZE)));
  gst_structure_get_int (fields, name, &side);
  return side;
}

/* A side that is left open keeps the picture's shape. */
static void
fixate_size (GstStructure *fields, const GstVideoInfo *source)
{
  gint par_n = source->par_n, par_d = source->par_d, width;

  if (gst_structure_has_field (fields, ASPECT))
    gst_structure_fixate_field_nearest_fraction (fields, ASPECT, par_n, par_d);
  else
    gst_structure_set (fields, ASPECT, GST_TYPE_FRACTION, par_n, par_d, NULL);
  gst_structure_get_fraction (fields, ASPECT, &par_n, &par_d);

  gdouble ratio = gst_cl_get_shape (source) * par_d / MAX (par_n, 1);
  gint height = fixate_side (fields, "height",
      gst_structure_get_int (fields, "width", &width) ? width / ratio
                                                      : source->height);

  fixate_side (fields, "width", height * ratio);
}

/* The colour that caps imply depends on their size, so a new size names it. */
static void
keep_colour (GstCaps *caps, const GstVideoInfo *source)
{
  g_autofree gchar *colorimetry =
      gst_video_colorimetry_to_string (&source->colorimetry);
  g_autofree gchar *site =
      gst_video_chroma_site_to_string (source->chroma_site);
  GstVideoInfo target;

  if (!gst_cl_caps_read (caps, &target))
    return;
  if (!gst_video_colorimetry_is_equal (
          &source->colorimetry, &target.colorimetry))
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  if (source->chroma_site != target.chroma_site &&
      !gst_structure_has_field (
          gst_caps_get_structure (caps, 0), "chroma-site"))
    gst_caps_set_simple (caps, "chroma-site", G_TYPE_STRING, site, NULL);
}

GstCaps *
gst_cl_warp_caps_fixate (const GstCaps *input, GstCaps *choices)
{
  GstVideoInfo source;

  if (gst_caps_is_empty (choices) || !gst_cl_caps_read (input, &source))
    return choices;
  choices = gst_caps_make_writable (gst_caps_truncate (choices));
  fixate_size (gst_caps_get_structure (choices, 0), &source);
  choices = gst_caps_fixate (choices);
  keep_colour (choices, &source);
  return choices;
}
