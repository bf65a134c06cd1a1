/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclnumbers.h"

#include <math.h>
#include <string.h>

#define SEPARATORS " \t\r\n,;:=[](){}<>\"'"
#define MAX_LENGTH 4096

gpointer
gst_cl_refuse_value (
    GError **error, const gchar *property, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);

  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);

  va_end (arguments);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, "%s: %s",
      property, cause);
  return NULL;
}

/* In a whole matrix from an OpenCV file, the list follows the word "data". One
 * from NumPy is a call of array(). */
static gchar *
find_list (gchar *text)
{
  gchar *start = strstr (text, "data") ?: strstr (text, "array");

  if (!start)
    return text;
  while (g_ascii_isalpha (*start))
    start++;
  *(strstr (start, "dtype") ?: start + strlen (start)) = '\0';
  return g_strdelimit (start, "/", '\0');
}

static gchar *
describe_counts (const guint *counts)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; counts[i]; i++)
    g_string_append_printf (text, "%s%u",
        i == 0              ? ""
            : counts[i + 1] ? ", "
                            : " or ",
        counts[i]);
  return g_string_free (text, FALSE);
}

GBytes *
gst_cl_numbers_parse (const gchar *property, const gchar *text,
    const guint *counts, GError **error)
{
  if (strlen (text) > MAX_LENGTH)
    return gst_cl_refuse_value (
        error, property, "the text is over the limit of %d bytes", MAX_LENGTH);

  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  /* This makes a plain space of a no-break one. */
  g_autofree gchar *plain = g_utf8_normalize (valid, -1, G_NORMALIZE_ALL);
  g_auto (GStrv) words = g_strsplit_set (find_list (plain), SEPARATORS, -1);
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (gdouble));

  for (gchar **word = words; *word; word++) {
    gchar *end;
    gdouble number = g_ascii_strtod (*word, &end);

    if (*end || !isfinite (number))
      return gst_cl_refuse_value (
          error, property, "\"%s\" is not a finite number", *word);
    if (**word)
      g_array_append_val (numbers, number);
  }
  for (const guint *count = counts; *count; count++) {
    if (numbers->len == *count)
      return g_bytes_new (numbers->data, *count * sizeof (gdouble));
  }

  g_autofree gchar *wanted = describe_counts (counts);

  return gst_cl_refuse_value (
      error, property, "it needs %s numbers, but has %u", wanted, numbers->len);
}
