/* How fast a device gets through frames, to say when it would finish another.
 */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct {
  guint n_frames; /* started and not finished */

  /*< private >*/
  GstClockTime per_frame;  /* 0 until it is measured */
  GstClockTime busy_since; /* with the oldest of its frames */
  gboolean is_stale;
} GstClPace;

/* Returns the index of the device that should take the next frame. */
guint gst_cl_pace_choose (
    const GstClPace *paces, guint count, GstClockTime now);

void gst_cl_pace_start (GstClPace *pace, GstClockTime now);

/* A frame that had to allocate is not typical. */
void gst_cl_pace_finish (
    GstClPace *pace, GstClockTime now, gboolean is_typical);

G_END_DECLS
