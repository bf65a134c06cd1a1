/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clconvertscale's maths in plain C and double precision. It shares no code
 * with the plugin. */

#pragma once

#include "coding.h"
#include "support/picture.h"

typedef struct {
  gint method; /* in the order of the property's values */
  GstVideoOrientationMethod direction;
  gint left, right, top, bottom;
  GstVideoRectangle picture; /* between the borders; all of it if empty */
  guint border;
  Tone tone;
  gint field; /* that a buffer of alternate fields holds */
} Conversion;

/* Unrounded. Colour whose alpha comes to nearly 0 is NaN. */
Picture *reference_convert (const Picture *input, const GstVideoInfo *target,
    const Conversion *conversion);
