/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file holds the SHA-256 of its key and contents, in hex, and then the
 * contents: drivers crash on a damaged binary instead of refusing it. */

#include "gstcldiskcache.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <utime.h>

#define DIGEST_LENGTH 64
#define MAX_BYTES ((gint64) 256 * 1024 * 1024)
/* About the largest file that a driver writes while it compiles. */
#define PROBE_BYTES ((gsize) 4 * 1024 * 1024)

typedef struct {
  gchar *path;
  GStatBuf status;
} Entry;

static gchar *
get_path (GBytes *key)
{
  g_autofree gchar *name =
      g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, key);

  return g_build_filename (g_get_user_cache_dir (), "gst-opencl", name, NULL);
}

static gchar *
get_digest (GBytes *key, GBytes *contents)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (
      checksum, g_bytes_get_data (key, NULL), (gssize) g_bytes_get_size (key));
  g_checksum_update (checksum, g_bytes_get_data (contents, NULL),
      (gssize) g_bytes_get_size (contents));
  return g_strdup (g_checksum_get_string (checksum));
}

GBytes *
gst_cl_disk_cache_load (GBytes *key)
{
  g_autofree gchar *path = get_path (key);
  g_autofree gchar *file = NULL;
  gsize size;

  if (!g_file_get_contents (path, &file, &size, NULL) || size <= DIGEST_LENGTH)
    return NULL;

  g_autoptr (GBytes) contents =
      g_bytes_new (file + DIGEST_LENGTH, size - DIGEST_LENGTH);
  g_autofree gchar *digest = get_digest (key, contents);

  if (memcmp (file, digest, DIGEST_LENGTH) != 0) {
    GST_INFO ("%s is damaged", path);
    return NULL;
  }
  g_utime (path, NULL);
  return g_steal_pointer (&contents);
}

static gint
compare_newest_first (gconstpointer a, gconstpointer b)
{
  time_t first = ((const Entry *) a)->status.st_mtime;
  time_t second = ((const Entry *) b)->status.st_mtime;

  return (first < second) - (first > second);
}

/* Removes the files that were used longest ago. */
static void
prune (const gchar *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  const gchar *name;
  gint64 total = 0;

  while (listing && (name = g_dir_read_name (listing))) {
    Entry entry = { g_build_filename (folder, name, NULL) };

    g_lstat (entry.path, &entry.status);
    g_array_append_val (entries, entry);
  }
  g_array_sort (entries, compare_newest_first);
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);

    total += entry->status.st_size;
    if (total > MAX_BYTES)
      g_unlink (entry->path);
    g_free (entry->path);
  }
}

/* Writing past the process's limit on the size of a file would end it. */
static gboolean
check_size_limit (gsize size, GError **error)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
    return TRUE;
  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOSPC,
      "a file may have only %" G_GUINT64_FORMAT " bytes",
      (guint64) limit.rlim_cur);
  return FALSE;
}

gboolean
gst_cl_disk_cache_has_room (gsize size)
{
  struct statvfs disk;

  return check_size_limit (size, NULL) &&
      (statvfs (g_get_user_cache_dir (), &disk) != 0 ||
          disk.f_flag & ST_RDONLY || size <= disk.f_bavail * disk.f_frsize);
}

static gboolean
write_file (const gchar *path, const gchar *data, gsize size, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);

  if (!check_size_limit (size, error))
    return FALSE;
  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents (path, data, (gssize) size, error);
}

void
gst_cl_disk_cache_explain (GError **error)
{
  g_autofree gchar *name = g_uuid_string_random ();
  g_autofree gchar *path =
      g_build_filename (g_get_user_cache_dir (), name, NULL);
  g_autofree gchar *zeros = g_malloc0 (PROBE_BYTES);
  g_autoptr (GError) cause = NULL;

  if (write_file (path, zeros, PROBE_BYTES, &cause))
    g_unlink (path);
  else if (cause->code == G_FILE_ERROR_NOSPC ||
      cause->code == G_FILE_ERROR_FAILED)
    g_prefix_error (error, "There is no room for a build's files in %s (%s). ",
        g_get_user_cache_dir (), cause->message);
}

void
gst_cl_disk_cache_store (GBytes *key, GBytes *contents)
{
  g_autofree gchar *path = get_path (key);
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *digest = get_digest (key, contents);
  g_autoptr (GString) file = g_string_new (digest);
  g_autoptr (GError) error = NULL;

  g_string_append_len (file, g_bytes_get_data (contents, NULL),
      (gssize) g_bytes_get_size (contents));
  if (!write_file (path, file->str, file->len, &error))
    GST_INFO ("not cached: %s", error->message);
  prune (folder);
}
