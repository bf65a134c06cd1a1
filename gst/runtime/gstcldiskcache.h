/* Keeps compiled programs between runs. Every failure is a cache miss. */

#pragma once

#include "gstclcommon.h"

G_BEGIN_DECLS

/* key is any text that covers all that the contents depend on. */
GBytes *gst_cl_disk_cache_load (const gchar *key);
void gst_cl_disk_cache_store (const gchar *key, GBytes *contents);

G_END_DECLS
