/* clfilter's numeric properties, which are rows of one table. */

#pragma once

#include "effects/gstclsettings.h"

G_BEGIN_DECLS

/* Their ids run from first_id on, in the table's order. */
void gst_cl_numbers_install (GObjectClass *klass, guint first_id);

void gst_cl_numbers_set_defaults (GstClSettings *settings);

/* Where the settings keep the value of a row. */
gdouble *gst_cl_numbers_find (GstClSettings *settings, guint row);

/* Gives target the values that source has for some steps. */
void gst_cl_numbers_copy_steps (
    GstClSettings *target, GstClSettings *source, GstClSteps steps);

G_END_DECLS
