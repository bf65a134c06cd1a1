/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How clconvertscale blends an overlay, in plain C and double precision. */

#pragma once

#include "support/picture.h"

typedef struct {
  const Picture *pixels;   /* BGRA or AYUV, not multiplied by alpha */
  GstVideoRectangle place; /* in the frame, which it may stick out of */
  gdouble alpha;
} Overlay;

/* field is the one that a buffer of alternate fields holds. Colour whose alpha
 * comes to nearly 0 is NaN. */
void reference_overlay (Picture *frame, const Overlay *overlay, gint field);
