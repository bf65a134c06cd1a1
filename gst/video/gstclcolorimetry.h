/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What it takes to go from one colorimetry to another. */

#pragma once

#include "gstclimage.h"

/* For each result, three gains and an offset. */
typedef struct {
  gdouble rows[3][4];
} GstClAffine;

/* Frames with more rows imply the colour of HD. */
#define GST_CL_SD_ROWS 576

/* Gives each part that is unknown its default for such frames. The rest of the
 * plugin sees only colorimetries that are complete. */
void gst_cl_colorimetry_complete (GstVideoColorimetry *colorimetry,
    const GstVideoFormatInfo *finfo, gint height);

/* For caps that name no chroma site. */
GstVideoChromaSite gst_cl_get_implied_chroma_site (const GstVideoInfo *info);

gboolean gst_cl_is_hdr (const GstVideoColorimetry *colorimetry);

/* Whether the transfer function is SDR, and neither linear nor logarithmic. */
gboolean gst_cl_has_gamma (const GstVideoColorimetry *colorimetry);

/* All gammas count as the same, as do SD and HD primaries. */
gboolean gst_cl_has_same_light (
    const GstVideoColorimetry *a, const GstVideoColorimetry *b);

/* Whether a result depends on more than its own component. */
gboolean gst_cl_mixes_components (
    const GstClImage *source, const GstClImage *target);

/* Whether any code changes, between two infos of one format. */
gboolean gst_cl_changes_colour (
    const GstVideoInfo *source, const GstVideoInfo *target);

/* From codes to R'G'B' and back. Grey takes the luma weights of the source,
 * unless light changes. */
GstClAffine gst_cl_get_decoding (const GstClImage *image);
GstClAffine gst_cl_get_encoding (
    const GstClImage *source, const GstClImage *target);

/* From linear RGB to CIE XYZ. */
GstClAffine gst_cl_get_xyz (const GstVideoColorimetry *colorimetry);

/* Returns the transform that applies first and then second. */
GstClAffine gst_cl_affine_chain (GstClAffine first, GstClAffine second);
GstClAffine gst_cl_affine_invert (GstClAffine affine);

/* Returns one component of the transformed colour. */
gdouble gst_cl_affine_apply (
    const GstClAffine *affine, guint component, const gdouble colour[3]);

/* For a kernel, with the results divided by scale. */
void gst_cl_affine_store (gfloat target[3][4], GstClAffine affine, gint scale);
