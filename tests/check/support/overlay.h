/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Overlay compositions for a Rig's clconvertscale. */

#pragma once

#include "converter.h"
#include "reference/overlay.h"

Picture *overlay_pixels_new (
    GstVideoFormat format, gint width, gint height, Pattern pattern);

/* Of one rectangle, in this place of the input. */
GstVideoOverlayComposition *composition_new (
    const Picture *pixels, GstVideoRectangle place, gdouble alpha);

/* Filters a pattern without the composition and with it. The difference must be
 * the overlay, and the composition must be gone. */
void overlay_check (Rig *rig, GstVideoOverlayComposition *composition,
    const Overlay *overlay, guint seed);
