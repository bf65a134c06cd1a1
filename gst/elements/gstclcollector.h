/* A thread that waits for each of a device's jobs in turn. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _GstClCollector GstClCollector;

/* collect is called with each job and data. */
GstClCollector *gst_cl_collector_new (GFunc collect, gpointer data);

/* Collects all jobs first. */
void gst_cl_collector_free (GstClCollector *collector);

/* While jobs that can wait keep coming, the thread leaves them to be taken
 * back. Two threads in a driver at once are slower than one alone. */
void gst_cl_collector_add (
    GstClCollector *collector, gpointer job, gboolean can_wait);

/* Returns the oldest job that the thread has left, or NULL. */
gpointer gst_cl_collector_take_back (GstClCollector *collector);

G_END_DECLS
