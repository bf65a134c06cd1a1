/* A thread that waits for a device's jobs, one at a time and in order. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _GstClCollector GstClCollector;

/* collect is called with each job and data. */
GstClCollector *gst_cl_collector_new (GFunc collect, gpointer data);

/* Collects all jobs first. */
void gst_cl_collector_free (GstClCollector *collector);

/* While jobs that can wait come thousands to the second, the thread leaves them
 * to the one that adds them. Two threads in a driver are slower than one. */
void gst_cl_collector_add (
    GstClCollector *collector, gpointer job, gboolean can_wait);

gboolean gst_cl_collector_has_left_job (GstClCollector *collector);

/* Collects the oldest job in the calling thread, unless the other has begun. */
void gst_cl_collector_help (GstClCollector *collector);

G_END_DECLS
