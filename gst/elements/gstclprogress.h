/* What a filter knows about the frames that have gone through it: statistics,
 * position, QoS and latency. GstBaseTransform keeps such things only for
 * buffers that it pushes itself. Any thread may call these. */

#pragma once

#include <gst/base/gstbasetransform.h>

G_BEGIN_DECLS

typedef struct {
  guint compiles; /* atomic */

  /*< private >*/
  GstBaseTransform *filter; /* whose object lock guards the rest */
  guint64 frames, uploads, downloads, staged, pushed, dropped;
  GstClockTime total_time, recent_time, latency;
  gboolean is_live;
  GstClockTime position, earliest_time;
  gdouble proportion;
} GstClProgress;

typedef struct {
  gboolean is_uploaded, is_downloaded, is_staged;
} GstClRoute;

void gst_cl_progress_init (GstClProgress *progress, GstBaseTransform *filter);
void gst_cl_progress_restart (GstClProgress *progress);

/* After a flush or a new segment. */
void gst_cl_progress_forget_position (GstClProgress *progress);
/* After a flush. */
void gst_cl_progress_forget_qos (GstClProgress *progress);

void gst_cl_progress_note_qos (GstClProgress *progress, GstEvent *event);

/* Returns TRUE, and says so on the bus, if the frame would arrive too late. */
gboolean gst_cl_progress_drop_if_late (
    GstClProgress *progress, GstBuffer *buffer);

void gst_cl_progress_note_filtered (
    GstClProgress *progress, GstClockTime time, GstClRoute route);
void gst_cl_progress_note_bypassed (GstClProgress *progress);
void gst_cl_progress_note_pushed (GstClProgress *progress, GstBuffer *buffer);

/* A running mean of the time from input to output. */
GstClockTime gst_cl_progress_get_recent_time (GstClProgress *progress);

/* Returns FALSE if nothing has been pushed in this segment. */
gboolean gst_cl_progress_answer_position (
    GstClProgress *progress, GstQuery *query);

/* Adds to upstream's answer. */
void gst_cl_progress_add_latency (GstClProgress *progress, GstQuery *query);

GstStructure *gst_cl_progress_get_stats (GstClProgress *progress);

G_END_DECLS
