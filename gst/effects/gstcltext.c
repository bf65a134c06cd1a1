#include "gstcltext.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

gchar *
gst_cl_text_load (const gchar *path, gsize limit, gsize *length, GError **error)
{
  g_autofree gchar *name = g_filename_display_name (path);
  g_autoptr (GError) cause = NULL;
  gchar *text = NULL;
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "%s: %s", name, g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ,
        "%s: not a regular file", name);
  else if ((guint64) status.st_size > limit)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s: the file is over the limit of %" G_GSIZE_FORMAT " MiB", name,
        limit / GST_CL_MEBIBYTE);
  else if (!g_file_get_contents (path, &text, length, &cause))
    g_set_error_literal (error, GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_OPEN_READ, cause->message);
  return text;
}

const gchar *
gst_cl_text_check (
    const gchar *name, const gchar *text, gsize length, GError **error)
{
  if (strlen (text) < length) {
    guint line = 1;

    for (; *text; text++)
      line += *text == '\n';
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s:%u: a zero byte: the file is binary or UTF-16, not UTF-8 text",
        name, line);
    return NULL;
  }
  return g_str_has_prefix (text, BYTE_ORDER_MARK)
      ? text + strlen (BYTE_ORDER_MARK)
      : text;
}
