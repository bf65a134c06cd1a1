/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moving scenes with noise, as from a camera. */

#pragma once

#include "picture.h"

/* Waves, patches and fine texture, which go on without end. Another seed is
 * another scene. detail, from 0 to 1, is how strong all but the waves are. */
Picture *scene_new (
    const GstVideoInfo *info, guint seed, gint left, gdouble detail);

/* With Gaussian noise of this deviation in 8-bit codes, on all but alpha. */
Picture *scene_add_noise (
    const Picture *clean, gdouble deviation, guint32 seed);

/* A still scene without end, from 0 to 1, with detail at all sizes down to a
 * few pixels. Another seed is another scene. */
gdouble draw_ground (gdouble x, gdouble y, guint seed);
