/* clfilter's numbers and enumerations, which are rows of one table. */

#pragma once

#include "effects/gstclsettings.h"

G_BEGIN_DECLS

/* Their ids run from first_id on, in the table's order. */
void gst_cl_numbers_install (GObjectClass *klass, guint first_id);

void gst_cl_numbers_set_defaults (GstClSettings *settings);

void gst_cl_numbers_get (
    const GstClSettings *settings, guint row, GValue *value);

/* Returns whether the value is a new one. */
gboolean gst_cl_numbers_set (
    GstClSettings *settings, guint row, const GValue *value);

/* Gives target the values that source has for some steps. */
void gst_cl_numbers_copy_steps (
    GstClSettings *target, const GstClSettings *source, GstClSteps steps);

G_END_DECLS
