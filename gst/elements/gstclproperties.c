/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclproperties.h"

#include "gstclbasefilter.h"

/* An id tells a step, and which of its numbers or that it is the text. */
#define TEXT GST_CL_MAX_NUMBERS
#define MAKE_ID(step, number) (((step) + 1) * (TEXT + 1) + (number))
#define NUMBER_OF(id) ((id) % (TEXT + 1))

guint
gst_cl_property_get_step (guint id)
{
  return id / (TEXT + 1) - 1;
}

gboolean
gst_cl_property_is_text (guint id)
{
  return NUMBER_OF (id) == TEXT;
}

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
gst_cl_property_set_number (GObject *filter, guint id, const GValue *value)
{
  return gst_cl_editor_set_number (gst_cl_base_filter_get_editor (filter),
      gst_cl_property_get_step (id), NUMBER_OF (id), read_value (value));
}

void
gst_cl_property_get_number (GObject *filter, guint id, GValue *value)
{
  GstClEditor *editor = gst_cl_base_filter_get_editor (filter);
  gdouble number = gst_cl_editor_lock (editor)
                       ->of[gst_cl_property_get_step (id)]
                       .numbers[NUMBER_OF (id)];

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

static void
set_property (GObject *filter, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_property_set_number (filter, id, value);
}

static void
get_property (GObject *filter, guint id, GValue *value, GParamSpec *pspec)
{
  gst_cl_property_get_number (filter, id, value);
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
