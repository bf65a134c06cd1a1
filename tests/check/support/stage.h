/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drawn pictures that are exposed well, and what a bad camera makes of them. */

#pragma once

#include "picture.h"

typedef enum {
  SET_ROOM, /* grey walls, a wooden floor, books and a sheet of paper */
  SET_SLIDE,
  SET_NIGHT,
  SET_GREEN_SCREEN,
  SET_SUNSET,
  SET_RED_WALL,
  SET_DEEP_BLUE, /* plain */
  SET_PALE_SLIDE,
  SET_WINDOW, /* a dark room with a bright window */
  SET_PLAIN,  /* white */
  N_SETS,
} Set;

/* Places are shares of the picture inside any bars. */
typedef struct {
  Set set;
  gdouble gains[3]; /* of linear R, G and B */
  struct {
    gdouble x;     /* of the middle; the face's is at FACE_Y */
    gdouble light; /* a factor; with 0, there is nobody */
  } person;
  gdouble lamp_size;    /* of a clipped white square, high on the left */
  gboolean has_caption; /* white, at the top of the frame */
  gdouble bar_width, bar_height, bar_light;
} Stage;

#define FACE_Y 0.3
#define FACE_WIDTH 0.14
#define FACE_HEIGHT 0.3

/* On HDR frames, white is at 203 nits. */
Picture *stage_draw (const GstVideoInfo *info, const Stage *stage);

/* The linear light of a pixel's R, G and B, where white is 1. */
void stage_read (Picture *picture, gint x, gint y, gdouble *light);
