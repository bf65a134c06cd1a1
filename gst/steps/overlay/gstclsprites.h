/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sprite is an overlay's rectangle at the output's size and in its codes.
 * Sprites, and the pictures that they are drawn from, stay on the device for as
 * long as their rectangles show. */

#pragma once

#include "opencl/gstclmemory.h"
#include "video/gstclpicture.h"

/* All that a sprite's samples depend on, beside its picture and the caps. */
typedef struct {
  gdouble x, y, width,
      height;                /* of the whole rectangle, in the output's frame */
  GstVideoRectangle visible; /* the part of the frame where it shows */
  gint field;                /* that the output holds alone, or else 0 */
  gboolean is_transposed, flips[2]; /* as in a GstClGeometry */
  gboolean is_premultiplied;
  gdouble alpha;
} GstClSpriteLook;

typedef struct {
  GstClPicture *picture;
  GstClSpriteLook look;
  GstMemory *memory; /* NULL until it has been drawn */
} GstClSprite;

/* It starts as zeros. */
typedef struct {
  GList *shown,
      *earlier;    /* of GstClSprite: of this frame, and the one before */
  GList *memories; /* that sprites have had, to be used again */
} GstClSprites;

/* Returns the frame's sprite for these pixels, which have this info. */
GstClSprite *gst_cl_sprites_show (GstClSprites *sprites, GstBuffer *pixels,
    const GstVideoInfo *info, const GstClSpriteLook *look);

/* Gives a sprite memory that no job reads. */
void gst_cl_sprites_allocate (GstClSprites *sprites, GstClSprite *sprite,
    GstClDevice *device, gsize size);

/* Drops the sprites that the frame has not shown. */
void gst_cl_sprites_end_frame (GstClSprites *sprites);

void gst_cl_sprites_clear (gpointer sprites);
