/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The jobs that look ahead, from their start until the element takes their
 * reports. The streaming thread calls these. */

#pragma once

#include "gstclstats.h"

/* It starts as zeros. */
typedef struct {
  GQueue entries;
} GstClReports;

/* Takes a job that has been submitted. NULL stands for one with no report. */
void gst_cl_reports_add (GstClReports *reports, GstClJob *job);

/* Waits for all the jobs, so that their queues can go, and keeps the reports.
 */
void gst_cl_reports_finish (GstClReports *reports, GstClStats *stats);

/* Waits for the oldest report. Returns NULL if there is none, or its job
 * failed. */
GBytes *gst_cl_reports_take (
    GstClReports *reports, GstClStats *stats, GError **error);

void gst_cl_reports_clear (GstClReports *reports, GstClStats *stats);
