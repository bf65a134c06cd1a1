/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of the throughput benchmark. */

#pragma once

#include "feeder.h"

#define MAX_PEERS 5

typedef enum {
  ELEMENTS,
  CUDA_ELEMENTS, /* with frames in CUDA memory on both sides */
  NO_SUBTITLES,  /* elements, with frames that have none */
  FFMPEG,
  OPENCV,
  LIBYUV,
  BUS,
  DEVICE_COPY,
  MEMCPY,
} Kind;

typedef struct {
  const gchar *name;
  Kind kind;
  const gchar *text;   /* a pipeline, a filter graph or a function */
  const gchar *format; /* the peer's best, by its own name, if not the case's */
} Runner;

typedef struct {
  const gchar *name;
  Frames frames;
  const gchar *pipeline;
  Runner peers[MAX_PEERS + 1];
  gboolean compares_bytes; /* instead of frames */
} Case;

/* Each ends with a case that has no name. They expect look.cube in the current
 * folder. */
extern const Case gpu_cases[], cpu_cases[];
