/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interlaces pictures, and has a Rig's cldeinterlace restore them. */

#pragma once

#include "rig.h"

GPtrArray *pictures_new (void);

/* truth has a progressive picture for each field, and first_parity is 1 if that
 * starts with a bottom field. Returns the picture that comes out for each. */
GPtrArray *deinterlacer_run (
    Rig *rig, const GPtrArray *truth, gint first_parity, Layout layout);

/* Compares six fields of a pattern with the reference. The seed also chooses
 * the field order and the layout. */
void deinterlacer_check (Rig *rig, Pattern pattern, guint seed);

/* A pan, with so many fields of each picture by turns: "32" is 3:2. */
void add_film (GPtrArray *truth, const GstVideoInfo *info, guint scene,
    const gchar *cadence, guint n_fields);
