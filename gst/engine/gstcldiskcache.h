/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps compiled programs between runs. Every failure is a cache miss. */

#pragma once

#include "opencl/gstclcommon.h"

/* The key covers all that the contents depend on. */
GBytes *gst_cl_disk_cache_load (GBytes *key);
void gst_cl_disk_cache_store (GBytes *key, GBytes *contents);

/* For a build that has failed. Drivers compile through files in the user's
 * cache folder, and do not tell when that has no room; this adds that cause to
 * the error. */
void gst_cl_disk_cache_explain (GError **error);

/* FALSE if the cache's disk is too full for a file of this size. */
gboolean gst_cl_disk_cache_has_room (gsize size);
