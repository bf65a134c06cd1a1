/* A file holds the SHA-256 of its key and contents, in hex, and then the
 * contents: drivers crash on a damaged binary instead of refusing it. */

#include "gstcldiskcache.h"

#include <string.h>

#define DIGEST_LENGTH 64

static gchar *
get_path (const gchar *key)
{
  g_autofree gchar *name =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);

  return g_build_filename (g_get_user_cache_dir (), "gst-opencl", name, NULL);
}

static gchar *
get_digest (const gchar *key, GBytes *contents)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (checksum, (const guchar *) key, -1);
  g_checksum_update (checksum, g_bytes_get_data (contents, NULL),
      (gssize) g_bytes_get_size (contents));
  return g_strdup (g_checksum_get_string (checksum));
}

GBytes *
gst_cl_disk_cache_load (const gchar *key)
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
  return g_steal_pointer (&contents);
}

void
gst_cl_disk_cache_store (const gchar *key, GBytes *contents)
{
  g_autofree gchar *path = get_path (key);
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *digest = get_digest (key, contents);
  g_autoptr (GString) file = g_string_new (digest);
  g_autoptr (GError) error = NULL;

  g_string_append_len (file, g_bytes_get_data (contents, NULL),
      (gssize) g_bytes_get_size (contents));
  g_mkdir_with_parents (folder, 0700);
  if (!g_file_set_contents (path, file->str, (gssize) file->len, &error))
    GST_INFO ("not cached: %s", error->message);
}
