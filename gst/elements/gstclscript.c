#include "gstclscript.h"

#include <string.h>

#include "effects/gstcltext.h"
#include "effects/gstcluserkernel.h"

#define MAX_CODE_SIZE GST_CL_MEBIBYTE

static void
take_code (GstClScript *self, gchar *code, gchar *name)
{
  g_clear_pointer (&self->code, g_ref_string_release);
  g_clear_pointer (&self->name, g_ref_string_release);
  self->code = code;
  self->name = name;
}

static void
copy_params (GstClScript *self, const GstStructure *params)
{
  gst_structure_take (
      &self->params, params ? gst_structure_copy (params) : NULL);
}

gboolean
gst_cl_script_load (GstClScript *script, const gchar *location,
    const gchar *source, GError **error)
{
  gboolean has_file = location && *location;
  g_autofree gchar *name =
      g_filename_display_name (has_file ? location : "source");
  g_autofree gchar *contents = NULL;
  gsize length = source ? strlen (source) : 0;

  if (has_file) {
    source = contents =
        gst_cl_text_load (location, MAX_CODE_SIZE, &length, error);
    if (!contents)
      return FALSE;
  } else if (length == 0) {
    take_code (script, NULL, NULL);
    return TRUE;
  } else if (length > MAX_CODE_SIZE) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "source: the text is over the limit of 1 MiB");
    return FALSE;
  }

  source = gst_cl_text_check (name, source, length, error);
  if (source)
    take_code (script, g_ref_string_new (source), g_ref_string_new (name));
  return source != NULL;
}

gboolean
gst_cl_script_set_params (
    GstClScript *script, const GstStructure *params, GError **error)
{
  if (params && !gst_cl_user_params_check (params, error))
    return FALSE;
  copy_params (script, params);
  return TRUE;
}

void
gst_cl_script_follow_values (GstClScript *script, const GstClScript *other)
{
  if (!script->params || !other->params)
    return;
  for (gint i = 0; i < gst_structure_n_fields (other->params); i++) {
    const gchar *name = gst_structure_nth_field_name (other->params, i);

    if (gst_structure_has_field (script->params, name))
      gst_structure_set_value (
          script->params, name, gst_structure_get_value (other->params, name));
  }
}

void
gst_cl_script_copy_code (GstClScript *target, const GstClScript *source)
{
  take_code (target, source->code ? g_ref_string_acquire (source->code) : NULL,
      source->name ? g_ref_string_acquire (source->name) : NULL);
}

void
gst_cl_script_copy (GstClScript *target, const GstClScript *source)
{
  gst_cl_script_copy_code (target, source);
  copy_params (target, source->params);
}

void
gst_cl_script_clear (GstClScript *script)
{
  take_code (script, NULL, NULL);
  copy_params (script, NULL);
}
