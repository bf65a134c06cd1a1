/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclproperties.h"

#include "gstclbasefilter.h"

/* An id tells a step, and which of its numbers or that it is the text. */
#define TEXT GST_CL_MAX_NUMBERS
#define MAKE_ID(step, number) (((step) + 1) * (TEXT + 1) + (number))
#define NUMBER_OF(id) ((id) % (TEXT + 1))
#define STEP_OF(id) ((id) / (TEXT + 1) - 1)

static gdouble
read_value (const GValue *value)
{
  switch (G_VALUE_TYPE (value)) {
    case G_TYPE_DOUBLE:
      return g_value_get_double (value);
    case G_TYPE_INT:
      return g_value_get_int (value);
    case G_TYPE_UINT:
      return g_value_get_uint (value);
    case G_TYPE_BOOLEAN:
      return g_value_get_boolean (value);
    default:
      return g_value_get_enum (value);
  }
}

gboolean
gst_cl_property_set (GObject *filter, guint id, const GValue *value)
{
  if (NUMBER_OF (id) != TEXT)
    return gst_cl_editor_set_number (gst_cl_base_filter_get_editor (filter),
        STEP_OF (id), NUMBER_OF (id), read_value (value));
  gst_cl_texts_set (gst_cl_base_filter_get_texts (filter), STEP_OF (id),
      g_value_get_string (value));
  return FALSE;
}

static void
get_number (GObject *filter, guint id, GValue *value)
{
  GstClEditor *editor = gst_cl_base_filter_get_editor (filter);
  gdouble number =
      gst_cl_editor_lock (editor)->of[STEP_OF (id)].numbers[NUMBER_OF (id)];

  gst_cl_editor_unlock (editor);
  if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, number);
  else if (G_VALUE_HOLDS_INT (value))
    g_value_set_int (value, (gint) number);
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, (guint) number);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, number != 0);
  else
    g_value_set_enum (value, (gint) number);
}

void
gst_cl_property_get (GObject *filter, guint id, GValue *value)
{
  if (NUMBER_OF (id) == TEXT)
    g_value_take_string (value,
        gst_cl_texts_dup (gst_cl_base_filter_get_texts (filter), STEP_OF (id)));
  else
    get_number (filter, id, value);
}

static gboolean
check_value (GstClBaseFilter *filter, const GParamSpec *pspec,
    const GValue *value, GError **error)
{
  return gst_cl_texts_check (gst_cl_base_filter_get_texts (filter),
      STEP_OF (pspec->param_id), g_value_get_string (value), error);
}

static void
set_property (GObject *filter, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_property_set (filter, id, value);
}

static void
get_property (GObject *filter, guint id, GValue *value, GParamSpec *pspec)
{
  gst_cl_property_get (filter, id, value);
}

static GParamSpec *
describe_number (const GstClProperty *p, GParamFlags flags)
{
  if (p->enum_name) {
    GType type = g_enum_register_static (p->enum_name, p->enum_values);

    gst_type_mark_as_plugin_api (type, 0);
    return g_param_spec_enum (
        p->name, p->nick, p->blurb, type, (gint) p->initial, flags);
  }
  switch (p->type) {
    case G_TYPE_INT:
      return g_param_spec_int (p->name, p->nick, p->blurb, (gint) p->min,
          (gint) p->max, (gint) p->initial, flags);
    case G_TYPE_UINT:
      return g_param_spec_uint (p->name, p->nick, p->blurb, (guint) p->min,
          (guint) p->max, (guint) p->initial, flags);
    case G_TYPE_BOOLEAN:
      return g_param_spec_boolean (
          p->name, p->nick, p->blurb, p->initial != 0, flags);
    default:
      return g_param_spec_double (
          p->name, p->nick, p->blurb, p->min, p->max, p->initial, flags);
  }
}

void
gst_cl_properties_install (GObjectClass *klass, const GstClStep *const *steps)
{
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;

  klass->set_property = set_property;
  klass->get_property = get_property;
  GST_CL_BASE_FILTER_CLASS (klass)->check_value = check_value;
  for (guint step = 0; steps[step]; step++) {
    const GstClProperty *properties = steps[step]->properties;
    const GstClTextProperty *text = &steps[step]->text;

    for (guint i = 0; properties && properties[i].name; i++) {
      if (properties[i].is_inherited)
        g_object_class_override_property (
            klass, MAKE_ID (step, i), properties[i].name);
      else
        g_object_class_install_property (klass, MAKE_ID (step, i),
            describe_number (&properties[i], flags | GST_PARAM_CONTROLLABLE));
    }
    if (text->name)
      g_object_class_install_property (klass, MAKE_ID (step, TEXT),
          g_param_spec_string (
              text->name, text->nick, text->blurb, NULL, flags));
  }
}
