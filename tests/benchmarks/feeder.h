/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pushes frames through elements, from host memory to host memory: several
 * distinct frames go in by turns, and each one that comes out is mapped. */

#pragma once

#include <gst/video/video.h>

#define N_DISTINCT_FRAMES 6
/* More than the cache of a GPU holds. */
#define N_FRAMES_ON_DEVICE 16

typedef enum {
  MEMORY_OFFERED, /* from the pool that the elements propose */
  MEMORY_FOREIGN,
  MEMORY_DEVICE, /* on both sides; nothing is mapped */
  MEMORY_CUDA,   /* likewise */
  MEMORY_TO_GL,  /* offered, and out in textures, which only GL maps */
  MEMORY_CUDA_TO_GL,
} Memory;

typedef struct {
  const gchar *format;
  gint width, height;
  Memory memory;
  gint n_boxes, box_size;   /* "face" regions on each frame, scattered */
  const gchar *colorimetry; /* or NULL */
  const gchar *output;      /* caps, if they are not the input's */
  gboolean is_repeated;     /* one frame, which then stays in a CPU's cache */
  gboolean is_tracked;      /* boxes jitter, and frames are 1/30 s apart */
  gboolean is_interlaced;   /* each frame gives two, and rates count those */
  gboolean is_film;         /* the interlaced frames are 2:2, and not video */
  gboolean has_subtitles;   /* one line, drawn for the output's size */
} Frames;

static inline guint
count_outputs (const Frames *frames)
{
  return frames->is_interlaced ? 2 : 1;
}

typedef struct {
  GstElement *bin;
  GstVideoInfo info, output_info;
  GstBuffer *first_output; /* a copy */
  gdouble seconds_drawing; /* of the time that feeder_new() took */
  GArray *delays; /* if set, gets each frame's seconds from input to output */
  gdouble behind; /* seconds that the next frame has waited before its push */

  /*< private >*/
  GstPad *source, *sink, *mask_source;
  GstBuffer *mask, *repeated;
  GstVideoOverlayComposition *subtitles;
  GstBufferPool *pool;
  GstBuffer *kept[N_FRAMES_ON_DEVICE]; /* the latest outputs on the device */
  Frames frames;
  guint64 n_pushed, n_received;
} Feeder;

/* Returns NULL if the elements are missing or cannot filter such frames. One
 * frame has gone through on return, so start-up is over. A clcombiner named
 * "combiner" gets a small mask with every third frame. */
Feeder *feeder_new (const gchar *description, const Frames *frames);
void feeder_free (Feeder *feeder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Feeder, feeder_free)

/* Both end the program if a frame is refused or lost. */
void feeder_push (Feeder *feeder);
void feeder_drain (Feeder *feeder);

/* In frames a second. */
gdouble feeder_measure (Feeder *feeder, gdouble seconds);

/* The name of the device that clfilter picks; ends the program without one. */
gchar *find_device_name (const gchar *selector);

/* Gives them to each of the plugin's filters, before its own. */
gchar *add_properties (const gchar *description, const gchar *properties);

/* A smooth 3D look. */
void write_lut (const gchar *path, gint size);
gchar *write_temporary_lut (gint size); /* returns its path */

void describe_output (const Frames *frames, GstVideoInfo *info);
gsize get_frame_size (const Frames *frames);
gdouble get_resident_mebibytes (void);
gdouble get_seconds (void);

/* Sorts the values. */
gdouble get_quantile (gdouble *values, guint count, gdouble fraction);
