/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclreports.h"

#include "engine/gstclexecutor.h"

typedef struct {
  GstClJob *job; /* until it has finished */
  GBytes *report;
  GError *error;
} Entry;

void
gst_cl_reports_add (GstClReports *reports, GstClJob *job)
{
  g_queue_push_tail (
      &reports->entries, g_memdup2 (&(Entry){ job }, sizeof (Entry)));
}

static void
finish (gpointer data, gpointer stats)
{
  Entry *entry = data;
  g_autoptr (GstClJob) job = g_steal_pointer (&entry->job);

  if (!job)
    return;
  gst_cl_executor_finish_now (job);
  gst_cl_stats_note_look_ahead (stats, job);
  entry->error = g_steal_pointer (&job->error);
  if (job->report_resource && !entry->error)
    entry->report =
        g_bytes_new (job->report_map.data, job->report_resource->size);
}

void
gst_cl_reports_finish (GstClReports *reports, GstClStats *stats)
{
  g_queue_foreach (&reports->entries, finish, stats);
}

GBytes *
gst_cl_reports_take (GstClReports *reports, GstClStats *stats, GError **error)
{
  g_autofree Entry *entry = g_queue_pop_head (&reports->entries);

  if (!entry)
    return NULL;
  finish (entry, stats);
  if (entry->error)
    g_propagate_error (error, entry->error);
  return entry->report;
}

void
gst_cl_reports_clear (GstClReports *reports, GstClStats *stats)
{
  while (reports->entries.length > 0)
    g_bytes_unref (gst_cl_reports_take (reports, stats, NULL));
}
