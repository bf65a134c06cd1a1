/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpresetvalue.h"

#include <math.h>
#include <string.h>

#define NO_VALUE "NULL"

#define FAIL(error, ...)                                                     \
  (g_set_error (                                                             \
       error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, __VA_ARGS__), \
      FALSE)

gboolean
gst_cl_preset_value_is_text (const GParamSpec *pspec)
{
  return pspec->value_type == G_TYPE_STRING ||
      pspec->value_type == GST_TYPE_STRUCTURE;
}

gchar *
gst_cl_preset_value_write (const GParamSpec *pspec, const GValue *value)
{
  if (!gst_cl_preset_value_is_text (pspec))
    return gst_value_serialize (value);

  gconstpointer contents = g_value_peek_pointer (value);

  if (!contents)
    return g_strdup (NO_VALUE);

  g_autofree gchar *text = G_VALUE_HOLDS_BOXED (value)
      ? gst_structure_to_string (contents)
      : g_strdup (contents);
  g_autofree gchar *escaped = g_strescape (text, NULL);

  return g_strdup_printf ("\"%s\"", escaped);
}

static gboolean
read_quoted (const gchar *stored, gchar **text, GError **error)
{
  const gchar *end = stored + 1;

  while (*end && *end != *stored)
    end += *end == '\\' && end[1] ? 2 : 1;
  if (!*end)
    return FAIL (error, "the closing quote is missing");
  if (!strchr ("#;", end[1 + strspn (end + 1, " \t")]))
    return FAIL (error, "only a comment may follow the closing quote");

  g_autofree gchar *inner = g_strndup (stored + 1, end - stored - 1);

  *text = g_strcompress (inner);
  return TRUE;
}

/* Gives the value without its quotes, spaces and comment; NULL for NO_VALUE. */
static gboolean
read_text (const gchar *stored, gboolean is_text, gboolean is_tag, gchar **text,
    GError **error)
{
  if (*stored == '"' || *stored == '\'')
    return read_quoted (stored, text, error);
  /* Curly quotes would become part of a label, which would then match no box
   * and hide nothing. */
  if (g_str_has_prefix (stored, "“") || g_str_has_prefix (stored, "„") ||
      g_str_has_prefix (stored, "‘"))
    return FAIL (error, "quotes must be straight ones");

  g_autofree gchar *bare = g_strdup (stored);

  /* Cut off a comment. In a text only a # beside a space starts one, because a
   * matrix has semicolons and a kernel may start with #define. */
  if (g_str_has_prefix (bare, "# "))
    *bare = '\0';
  for (gchar *next = bare + (*bare != '\0'); *next; next++) {
    if (is_text ? *next == '#' && g_ascii_isspace (next[-1])
                : *next == '#' || *next == ';') {
      *next = '\0';
      break;
    }
  }
  g_strstrip (bare);
  if (is_tag && g_str_has_suffix (bare, "\\"))
    return FAIL (error, "a text that ends in a backslash needs quotes");
  if (!is_text || !g_str_equal (bare, NO_VALUE))
    *text = is_tag ? g_strcompress (bare) : g_steal_pointer (&bare);
  return TRUE;
}

static gboolean
read_structure (const gchar *text, GValue *value, GError **error)
{
  gchar *end = NULL;
  GstStructure *structure =
      text ? gst_structure_from_string (text, &end) : NULL;

  g_value_take_boxed (value, structure);
  return !text || (structure && !end[strspn (end, " \t")]) ||
      FAIL (error, "not a structure, such as p,amount=0.5");
}

static void
get_range (GParamSpec *pspec, gdouble *low, gdouble *high)
{
  if (G_IS_PARAM_SPEC_INT (pspec)) {
    *low = G_PARAM_SPEC_INT (pspec)->minimum;
    *high = G_PARAM_SPEC_INT (pspec)->maximum;
  } else if (G_IS_PARAM_SPEC_UINT (pspec)) {
    *low = G_PARAM_SPEC_UINT (pspec)->minimum;
    *high = G_PARAM_SPEC_UINT (pspec)->maximum;
  } else {
    *low = G_PARAM_SPEC_DOUBLE (pspec)->minimum;
    *high = G_PARAM_SPEC_DOUBLE (pspec)->maximum;
  }
}

static gboolean
read_number (
    GParamSpec *pspec, const gchar *text, GValue *value, GError **error)
{
  g_auto (GValue) real = G_VALUE_INIT;
  gchar *end;
  gdouble number = g_ascii_strtod (text, &end), low, high;

  get_range (pspec, &low, &high);
  if (end == text || *end || isnan (number))
    return FAIL (error, "not a number, such as 12, 12.5 or 0xff000000");
  /* A color of six digits has alpha 0, so the fill would be transparent and
   * hide nothing. */
  if (g_str_equal (pspec->name, "fill-color") &&
      g_regex_match_simple (
          "^0(x[0-9a-f]{6}|[0-9]{5})$", text, G_REGEX_CASELESS, 0))
    return FAIL (error, "a color starts with its alpha, as 0xff000000 does");
  if (number < low || number > high)
    return FAIL (error, "outside the range from %.10g to %.10g", low, high);
  if (!G_VALUE_HOLDS_DOUBLE (value) && number != floor (number))
    return FAIL (error, "not a whole number");
  g_value_set_double (g_value_init (&real, G_TYPE_DOUBLE), number);
  return g_value_transform (&real, value);
}

static gboolean
read_choice (
    GParamSpec *pspec, const gchar *text, GValue *value, GError **error)
{
  g_autoptr (GEnumClass) choices = g_type_class_ref (pspec->value_type);
  g_autoptr (GString) nicks = g_string_new (NULL);

  if (*text && gst_value_deserialize (value, text))
    return TRUE;
  for (guint i = 0; i < choices->n_values; i++)
    g_string_append_printf (
        nicks, "%s%s", i ? ", " : "", choices->values[i].value_nick);
  return FAIL (error, "not one of %s", nicks->str);
}

gboolean
gst_cl_preset_value_read (GParamSpec *pspec, const gchar *stored,
    gboolean is_tag, GValue *value, GError **error)
{
  g_autofree gchar *text = NULL;

  g_value_init (value, pspec->value_type);
  if (!read_text (
          stored, gst_cl_preset_value_is_text (pspec), is_tag, &text, error))
    return FALSE;
  if (G_VALUE_HOLDS_STRING (value)) {
    g_value_set_string (value, text);
    return TRUE;
  }
  if (G_VALUE_HOLDS_BOXED (value))
    return read_structure (text, value, error);
  if (G_VALUE_HOLDS_ENUM (value))
    return read_choice (pspec, text, value, error);
  if (G_VALUE_HOLDS_BOOLEAN (value))
    return gst_value_deserialize (value, text) ||
        FAIL (error, "neither true nor false");
  return read_number (pspec, text, value, error);
}
