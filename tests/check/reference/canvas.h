/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the reference's steps work on: a picture or one of its fields, with
 * values normalised. */

#pragma once

#include <math.h>

#include "reference.h"

#define ALPHA 3

typedef struct {
  Picture *picture;
  gboolean is_rgb, is_yuv, has_alpha;
  gint n_colours;
  gdouble zero[4], span[4];
  gdouble kr, kb;
  gdouble vertical_scale;
  const Picture *mask; /* the settings', for the same field */
} Canvas;

Canvas describe (Picture *picture, gdouble vertical_scale);

/* The caller frees its picture. */
Canvas snapshot (const Canvas *canvas);

/* Outside the picture, the edge repeats. */
static inline gdouble
get (const Canvas *canvas, gint c, gint x, gint y)
{
  const Picture *p = canvas->picture;

  return (AT (p, c, CLAMP (x, 0, p->width[c] - 1),
              CLAMP (y, 0, p->height[c] - 1)) -
             canvas->zero[c]) /
      canvas->span[c];
}

/* The mean over the pixels that share a sample of the component. */
gdouble get_alpha (const Canvas *canvas, gint c, gint x, gint y);
gdouble get_luma (const Canvas *canvas, gint x, gint y);
void get_rgb (const Canvas *canvas, gint x, gint y, gdouble *rgb);

void put (Canvas *canvas, gint c, gint x, gint y, gdouble value);
void put_unclamped (Canvas *canvas, gint c, gint x, gint y, gdouble value);

/* Gives the new R'G'B' of a pixel, from the canvas as it was. */
typedef void (*PixelFunc) (
    const Canvas *before, gint x, gint y, gconstpointer data, gdouble *rgb);
void repaint (Canvas *canvas, PixelFunc func, gconstpointer data);

/* noise holds each sample's deviation, in 8-bit codes. */
void bilateral (Canvas *canvas, gint c, const Picture *noise);

/* The steps. */
void denoise (Canvas *canvas, const Settings *s);
void deband (Canvas *canvas, const Settings *s); /* without its dither */
void light (Canvas *canvas, const Settings *s);
void balance (Canvas *canvas, const Settings *s);
void look (Canvas *canvas, const Settings *s);
void blur (Canvas *canvas, const Settings *s);
void sharpen (Canvas *canvas, const Settings *s);
void convolve (Canvas *canvas, const Settings *s);
void find_edges (Canvas *canvas, const Settings *s);
void pixelate (Canvas *canvas, const Settings *s);
void fill (Canvas *canvas, const Settings *s);
