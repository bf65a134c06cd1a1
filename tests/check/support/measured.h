/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames in time order, and what a clfilter has measured in them. */

#pragma once

#include "rig.h"

/* Returns what comes out for the frame with this number. */
Picture *filter_at (Rig *rig, const Picture *input, guint number);

/* A field of the filter's measured property. */
gdouble get_measured (GstElement *filter, const gchar *name);
void assert_measured (
    Rig *rig, const gchar *name, gdouble expected, gdouble bound);
