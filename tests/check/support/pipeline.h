/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A whole pipeline that plays numbered frames through a filter. */

#pragma once

#include "rig.h"

/* Parts of descriptions. The source's frames are those of make_numbered(). */
#define SOURCE "videotestsrc name=source pattern=black "
#define SMALL_CAPS "video/x-raw,format=I420,width=64,height=48,framerate=25/1"
#define FILTER "clfilter name=filter contrast=1.2 "
#define IDLE_KERNEL                                         \
  "clkernel source=\"float4 filter (frame_t in, int2 pos) " \
  "{ return read_pixel (in, pos); }\" "
#define SINK "appsink name=sink sync=false max-buffers=2 "

#define NO_FRAME (-1)

typedef struct {
  GstElement *top;
  GstBus *bus;
  GstElement *source, *filter,
      *sink; /* by these names; NULL if there is none */
} Pipeline;

Pipeline *pipeline_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Also checks that no error is left on the bus. */
void pipeline_free (Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pipeline, pipeline_free)

/* Both return once the pipeline has settled. */
void pipeline_set_state (Pipeline *pipeline, GstState state);
void pipeline_seek (
    Pipeline *pipeline, gdouble rate, GstSeekFlags flags, gint from, gint to);

/* Fails if an error comes first. */
void pipeline_wait_for (Pipeline *pipeline, GstMessageType type);

/* Both check a frame's pixels, and return its number, or NO_FRAME at the end.
 */
gint pipeline_pull (Pipeline *pipeline);
gint pipeline_pull_preroll (Pipeline *pipeline);

/* Plays, and checks that exactly the frames from 0 to count - 1 come out. */
void pipeline_expect_all (Pipeline *pipeline, gint count);

/* Of the element with this name. */
guint64 pipeline_get_stat (
    Pipeline *pipeline, const gchar *element, const gchar *name);

guint get_frame_number (GstBuffer *buffer);
