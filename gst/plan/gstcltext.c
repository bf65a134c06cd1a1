/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltext.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define CTRL_Z '\x1a'

/* Some tools end a file with a zero byte, and old ones with Ctrl-Z. */
static void
trim_end (gchar *text, gsize *length)
{
  while (*length > 0 &&
      (text[*length - 1] == '\0' || text[*length - 1] == CTRL_Z ||
          g_ascii_isspace (text[*length - 1])))
    text[--*length] = '\0';
}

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
        "%s: %s", name,
        S_ISDIR (status.st_mode) ? "a directory, not a file"
                                 : "not a regular file");
  else if ((guint64) status.st_size > limit)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s: the file is over the limit of %" G_GSIZE_FORMAT " MiB", name,
        limit / GST_CL_MEBIBYTE);
  else if (!g_file_get_contents (path, &text, length, &cause))
    g_set_error_literal (error, GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_OPEN_READ, cause->message);
  else
    trim_end (text, length);
  return text;
}

static gboolean
is_utf16 (const gchar *text, gsize length)
{
  return g_str_has_prefix (text, "\xff\xfe") ||
      g_str_has_prefix (text, "\xfe\xff") ||
      (length >= 4 && !text[0] != !text[1] && !text[0] == !text[2] &&
          !text[1] == !text[3]);
}

const gchar *
gst_cl_text_check (
    const gchar *name, const gchar *text, gsize length, GError **error)
{
  const gchar *cause = "a zero byte: the file is binary, not text";
  guint line = 1;

  if (is_utf16 (text, length)) {
    cause = "the file is UTF-16; save it as UTF-8";
  } else if (g_str_has_prefix (text, "\x89PNG")) {
    cause = "the file is a PNG image, not text";
  } else if (strlen (text) < length) {
    for (; *text; text++)
      line += *text == '\n';
  } else {
    return g_str_has_prefix (text, BYTE_ORDER_MARK)
        ? text + strlen (BYTE_ORDER_MARK)
        : text;
  }
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "%s:%u: %s", name, line, cause);
  return NULL;
}
