/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpreset.h"

#include <string.h>

#include "elements/gstclbasefilter.h"
#include "gstclpresetfile.h"
#include "gstclpresetvalue.h"

#define TAG_PREFIX "_meta/"
#define LONG_NAME 7

/* Held from reading the user's file until it is written again. */
static GMutex edit_lock;

/* Prints the warning if it cannot be posted: gst-launch-1.0 loads a preset
 * before the element has a bus. */
static void
warn (GstPreset *preset, const gchar *name, const gchar *outcome,
    const GError *error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (GST_ELEMENT (preset));
  g_autofree gchar *raw =
      g_strdup_printf ("Preset \"%s\" %s: %s", name, outcome, error->message);
  g_autofree gchar *text = g_utf8_make_valid (raw, -1);

  if (bus)
    GST_ELEMENT_WARNING (preset, RESOURCE, SETTINGS, ("%s", text), (NULL));
  else
    g_message ("%s", text);
}

static GstClPresetFile *
find_file (GstPreset *preset, const gchar *name, GError **error)
{
  return gst_cl_preset_files_find (G_OBJECT_TYPE (preset),
      GST_CL_BASE_FILTER_GET_CLASS (preset)->presets, name, error);
}

static gchar **
get_preset_names (GstPreset *preset)
{
  return gst_cl_preset_files_list (
      G_OBJECT_TYPE (preset), GST_CL_BASE_FILTER_GET_CLASS (preset)->presets);
}

/* Properties */

static GPtrArray *
list_properties (GstPreset *preset)
{
  guint count;
  g_autofree GParamSpec **all =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (preset), &count);
  GPtrArray *own = g_ptr_array_new ();

  for (guint i = 0; i < count; i++) {
    if ((all[i]->flags & G_PARAM_READWRITE) == G_PARAM_READWRITE &&
        !g_object_class_find_property (
            g_type_class_peek (GST_TYPE_CL_BASE_FILTER), all[i]->name))
      g_ptr_array_add (own, all[i]);
  }
  return own;
}

static gchar **
get_property_names (GstPreset *preset)
{
  g_autoptr (GPtrArray) pspecs = list_properties (preset);
  gchar **names = g_new0 (gchar *, pspecs->len + 1);

  for (guint i = 0; i < pspecs->len; i++)
    names[i] = g_strdup (G_PARAM_SPEC (pspecs->pdata[i])->name);
  return names;
}

static gboolean
is_tag (const gchar *key)
{
  return g_str_has_prefix (key, TAG_PREFIX);
}

static const gchar *
get_bare_name (const gchar *key)
{
  return is_tag (key) ? key + strlen (TAG_PREFIX) : key;
}

static GParamSpec *
find_property (const GPtrArray *pspecs, const gchar *key)
{
  g_autofree gchar *name =
      g_strdelimit (g_strdup (get_bare_name (key)), "_", '-');

  for (guint i = 0; i < pspecs->len; i++) {
    if (g_str_equal (G_PARAM_SPEC (pspecs->pdata[i])->name, name))
      return pspecs->pdata[i];
  }
  return NULL;
}

/* Whether a and b differ by at most one typing slip: a letter added, dropped or
 * changed, or two neighbours swapped. */
static gboolean
is_one_slip_apart (const gchar *a, const gchar *b)
{
  while (*a && g_ascii_tolower (*a) == g_ascii_tolower (*b)) {
    a++;
    b++;
  }
  if (!*a || !*b)
    return strlen (a) + strlen (b) <= 1;
  return g_str_equal (a + 1, b + 1) || g_str_equal (a + 1, b) ||
      g_str_equal (a, b + 1) ||
      (a[0] == b[1] && a[1] == b[0] && g_str_equal (a + 2, b + 2));
}

/* Whether the key is a meta tag of the application's own, such as "comment". A
 * tag that is nearly the name of a property counts as a mistake instead. Names
 * shorter than LONG_NAME are exempt, because ordinary words are near them
 * too. */
static gboolean
is_free_tag (const GPtrArray *pspecs, const gchar *key)
{
  for (guint i = 0; i < pspecs->len; i++) {
    const gchar *name = G_PARAM_SPEC (pspecs->pdata[i])->name;

    if (strlen (name) >= LONG_NAME &&
        is_one_slip_apart (name, get_bare_name (key)))
      return FALSE;
  }
  return is_tag (key) && !find_property (pspecs, key);
}

/* Loading */

/* Whether a later key sets the same property, as "lut" and "_meta/lut" do. The
 * later key wins. */
static gboolean
is_overridden (const GPtrArray *pspecs, gchar **key)
{
  GParamSpec *pspec = find_property (pspecs, *key);

  while (pspec && *++key) {
    if (find_property (pspecs, *key) == pspec)
      return TRUE;
  }
  return FALSE;
}

static gboolean
read_value (GstPreset *preset, GParamSpec *pspec, const gchar *key,
    const gchar *stored, GValue *value, GError **error)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (preset);

  if (!pspec) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "a preset of this element has no such property");
    return FALSE;
  }
  return gst_cl_preset_value_read (pspec, stored, is_tag (key), value, error) &&
      (!gst_cl_preset_value_is_text (pspec) ||
          klass->check_value (
              GST_CL_BASE_FILTER (preset), pspec, value, error));
}

/* Sets no property unless every key is valid. The settings change together, so
 * no frame gets only some of them. */
static gboolean
apply (GstPreset *preset, const GstClPresetFile *file, const gchar *name,
    GError **error)
{
  GstClEditor *editor = gst_cl_base_filter_get_editor (preset);
  g_autoptr (GPtrArray) pspecs = list_properties (preset);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GArray) values = g_array_new (FALSE, TRUE, sizeof (GValue));
  g_auto (GStrv) keys = g_key_file_get_keys (file->keys, name, NULL, NULL);

  g_array_set_clear_func (values, (GDestroyNotify) g_value_unset);
  for (gchar **key = keys; *key; key++) {
    g_autofree gchar *stored =
        g_key_file_get_value (file->keys, name, *key, NULL);
    GParamSpec *pspec = find_property (pspecs, *key);

    if (is_free_tag (pspecs, *key) || is_overridden (pspecs, key))
      continue;
    g_array_set_size (values, values->len + 1);
    if (!read_value (preset, pspec, *key, stored,
            &g_array_index (values, GValue, values->len - 1), error)) {
      g_prefix_error (
          error, "%s: %s=%.60s: ", file->path ?: "built in", *key, stored);
      return FALSE;
    }
    g_ptr_array_add (names, (gpointer) pspec->name);
  }

  gst_cl_editor_freeze (editor);
  g_object_setv (G_OBJECT (preset), names->len, (const gchar **) names->pdata,
      (const GValue *) values->data);
  gst_cl_editor_thaw (editor);
  return TRUE;
}

static gboolean
load_preset (GstPreset *preset, const gchar *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClPresetFile) file = find_file (preset, name, &error);

  if (file && error)
    warn (preset, name, "is the built-in one", error);
  if (file)
    g_clear_error (&error);
  if (file && apply (preset, file, name, &error))
    return TRUE;
  if (error)
    warn (preset, name, "was not loaded", error);
  return FALSE;
}

static gboolean
get_meta (GstPreset *preset, const gchar *name, const gchar *tag, gchar **value)
{
  g_autoptr (GstClPresetFile) file = find_file (preset, name, NULL);
  g_autofree gchar *key = g_strconcat (TAG_PREFIX, tag, NULL);

  *value = file ? g_key_file_get_value (file->keys, name, key, NULL) : NULL;
  return TRUE;
}

/* Changing the user's file */

typedef struct {
  GstPreset *preset;
  const gchar *name;
  const gchar *new_name;    /* for a renaming */
  const gchar *tag, *value; /* for a meta tag */
} Edit;

/* Returns whether there is a change to save. */
typedef gboolean (*EditFunc) (GstClPresetFile *file, const Edit *edit);

/* A name that breaks these rules would spoil the file, or be left out of the
 * list of presets. */
static gboolean
check_name (const gchar *name, GError **error)
{
  gboolean is_good = *name && *name != '_' && !strpbrk (name, "[]");

  for (const gchar *next = name; *next; next++)
    is_good &= !g_ascii_iscntrl (*next);
  if (!is_good)
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "a name is one line, with no square bracket and no _ at its start");
  return is_good;
}

static gboolean
run_edit (EditFunc function, const Edit *edit)
{
  g_autoptr (GstClPresetFile) file = NULL;
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&edit_lock);
  if (check_name (edit->new_name ?: edit->name, &error))
    file = gst_cl_preset_file_open_own (G_OBJECT_TYPE (edit->preset), &error);

  gboolean ok =
      file && function (file, edit) && gst_cl_preset_file_save (file, &error);

  g_mutex_unlock (&edit_lock);
  if (error)
    warn (edit->preset, edit->name, "was not stored", error);
  return ok;
}

/* Replaces a preset's properties, and keeps its comments and the application's
 * own tags. */
static gboolean
write_properties (GstClPresetFile *file, const Edit *edit)
{
  g_autoptr (GPtrArray) pspecs = list_properties (edit->preset);
  g_auto (GStrv) old = g_key_file_get_keys (file->keys, edit->name, NULL, NULL);
  g_autoptr (GHashTable) written =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < pspecs->len; i++) {
    GParamSpec *pspec = pspecs->pdata[i];
    g_auto (GValue) value = G_VALUE_INIT;
    gchar *key =
        g_strconcat (gst_cl_preset_value_is_text (pspec) ? TAG_PREFIX : "",
            pspec->name, NULL);

    g_object_get_property (G_OBJECT (edit->preset), pspec->name, &value);

    g_autofree gchar *stored = gst_cl_preset_value_write (pspec, &value);

    g_key_file_set_value (file->keys, edit->name, key, stored);
    g_hash_table_add (written, key);
  }
  for (gchar **key = old; key && *key; key++) {
    if (!g_hash_table_contains (written, *key) && !is_free_tag (pspecs, *key))
      g_key_file_remove_key (file->keys, edit->name, *key, NULL);
  }
  return TRUE;
}

static gboolean
save_preset (GstPreset *preset, const gchar *name)
{
  return run_edit (write_properties, &(Edit){ preset, name });
}

static gboolean
remove_group (GstClPresetFile *file, const Edit *edit)
{
  return g_key_file_remove_group (file->keys, edit->name, NULL);
}

static gboolean
delete_preset (GstPreset *preset, const gchar *name)
{
  return run_edit (remove_group, &(Edit){ preset, name });
}

static gboolean
rename_group (GstClPresetFile *file, const Edit *edit)
{
  if (!g_key_file_has_group (file->keys, edit->name))
    return FALSE;
  if (g_strcmp0 (edit->name, edit->new_name) == 0)
    return TRUE;
  gst_cl_preset_file_copy (file, edit->new_name, file, edit->name);
  return remove_group (file, edit);
}

static gboolean
rename_preset (GstPreset *preset, const gchar *name, const gchar *new_name)
{
  return run_edit (rename_group, &(Edit){ preset, name, new_name });
}

static gboolean
write_tag (GstClPresetFile *file, const Edit *edit)
{
  g_autofree gchar *key = g_strconcat (TAG_PREFIX, edit->tag, NULL);
  g_autoptr (GstClPresetFile) other =
      g_key_file_has_group (file->keys, edit->name)
      ? NULL
      : find_file (edit->preset, edit->name, NULL);

  /* Copy the whole preset into the user's file first. Otherwise a group with
   * only the tag would override that preset. */
  if (other)
    gst_cl_preset_file_copy (file, edit->name, other, edit->name);
  if (!edit->value || !*edit->value) {
    g_key_file_remove_key (file->keys, edit->name, key, NULL);
    return TRUE;
  }

  /* A second line would spoil the file. */
  g_autofree gchar *line = g_strdelimit (g_strdup (edit->value), "\r\n", ' ');

  g_key_file_set_value (file->keys, edit->name, key, line);
  return TRUE;
}

static gboolean
set_meta (
    GstPreset *preset, const gchar *name, const gchar *tag, const gchar *value)
{
  return run_edit (write_tag, &(Edit){ preset, name, NULL, tag, value });
}

void
gst_cl_preset_interface_init (GstPresetInterface *interface)
{
  interface->get_preset_names = get_preset_names;
  interface->get_property_names = get_property_names;
  interface->load_preset = load_preset;
  interface->save_preset = save_preset;
  interface->rename_preset = rename_preset;
  interface->delete_preset = delete_preset;
  interface->set_meta = set_meta;
  interface->get_meta = get_meta;
}
