/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which caps deinterlacing makes of which. */

#pragma once

#include "steps/deinterlace/gstcldeinterlace.h"

/* The properties that caps depend on. */
typedef struct {
  GstClDeinterlaceMode mode;
  GstClDeinterlaceFields fields;
} GstClFieldRules;

/* As GstBaseTransform's transform_caps, but the memory stays the same. */
GstCaps *gst_cl_field_caps_transform (
    const GstCaps *caps, GstPadDirection direction, GstClFieldRules rules);

/* What the rules allow to be made of fixed input caps, the best first. */
GstCaps *gst_cl_field_caps_list_outputs (
    const GstCaps *input, GstClFieldRules rules);

/* Fails if the input's fields, or the rate that they give, are the reason why
 * it cannot be made into caps that downstream accepts. */
gboolean gst_cl_field_caps_check (const GstCaps *input, const GstCaps *accepted,
    GstClFieldRules rules, GError **error);
