/* Pushes frames through elements, from host memory to host memory: several
 * distinct frames go in by turns, and each one that comes out is mapped. */

#pragma once

#include <gst/video/video.h>

typedef enum {
  MEMORY_OFFERED, /* from the pool that the elements propose */
  MEMORY_FOREIGN,
} Memory;

typedef struct {
  const gchar *format;
  gint width, height;
  Memory memory;
} Frames;

typedef struct {
  GstElement *bin;
  GstVideoInfo info;
  GArray *delays; /* if set, gets each frame's seconds from input to output */

  /*< private >*/
  GstPad *source, *sink;
  GstBufferPool *pool;
  guint64 n_pushed, n_received;
} Feeder;

/* Returns NULL if the elements are missing or cannot filter such frames. One
 * frame has gone through on return, so start-up is over. */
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

gdouble get_seconds (void);

/* Sorts the values. */
gdouble get_quantile (gdouble *values, guint count, gdouble fraction);
