/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpresetfile.h"

#include <glib/gstdio.h>

#include "plan/gstcltext.h"

#define HEADER "_presets_"
#define ELEMENT_KEY "element-name"
#define PRESET_SUBDIR "gstreamer-1.0/presets"
#define MAX_SIZE (256 * GST_CL_MEBIBYTE)

void
gst_cl_preset_file_free (GstClPresetFile *file)
{
  g_key_file_unref (file->keys);
  g_free (file->path);
  g_free (file);
}

static GstClPresetFile *
parse (const gchar *path, const gchar *text, GError **error)
{
  g_autoptr (GstClPresetFile) file = g_new (GstClPresetFile, 1);

  *file = (GstClPresetFile){ g_key_file_new (), g_strdup (path) };
  if (text &&
      !g_key_file_load_from_data (file->keys, text, -1,
          G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS, error)) {
    g_prefix_error (error, "%s: ", path);
    return NULL;
  }
  return g_steal_pointer (&file);
}

static GstClPresetFile *
open_in (const gchar *folder, GType element, GError **error)
{
  g_autofree gchar *name = g_strconcat (g_type_name (element), ".prs", NULL);
  g_autofree gchar *path = g_build_filename (folder, name, NULL);
  gsize length = 0;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return parse (path, NULL, error);

  g_autofree gchar *contents =
      gst_cl_text_load (path, MAX_SIZE, &length, error);
  const gchar *text =
      contents ? gst_cl_text_check (path, contents, length, error) : NULL;

  return text ? parse (path, text, error) : NULL;
}

static gchar *
get_own_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), PRESET_SUBDIR, NULL);
}

/* A preset in an earlier folder overrides presets of the same name in later
 * folders. */
static GPtrArray *
list_folders (void)
{
  g_auto (GStrv) named = g_strsplit (
      g_getenv ("GST_PRESET_PATH") ?: "", G_SEARCHPATH_SEPARATOR_S, -1);
  GPtrArray *folders = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (folders, get_own_folder ());
  if (gst_preset_get_app_dir ())
    g_ptr_array_add (folders, g_strdup (gst_preset_get_app_dir ()));
  for (gchar **folder = named; *folder; folder++) {
    if (**folder)
      g_ptr_array_add (folders, g_strdup (*folder));
  }
  g_ptr_array_add (
      folders, g_build_filename (GSTREAMER_DATA_DIR, PRESET_SUBDIR, NULL));
  return folders;
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(const gchar *const *) a, *(const gchar *const *) b);
}

gchar **
gst_cl_preset_files_list (GType element, const gchar *built_in)
{
  g_autoptr (GPtrArray) folders = list_folders ();
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i <= folders->len; i++) {
    g_autoptr (GstClPresetFile) file = i < folders->len
        ? open_in (folders->pdata[i], element, NULL)
        : parse (NULL, built_in, NULL);
    g_auto (GStrv) groups =
        file ? g_key_file_get_groups (file->keys, NULL) : NULL;

    for (gchar **group = groups; group && *group; group++) {
      if (**group != '_' &&
          !g_ptr_array_find_with_equal_func (names, *group, g_str_equal, NULL))
        g_ptr_array_add (names, g_strdup (*group));
    }
  }
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return (gchar **) g_ptr_array_free (names, names->len == 1);
}

GstClPresetFile *
gst_cl_preset_files_find (
    GType element, const gchar *built_in, const gchar *name, GError **error)
{
  g_autoptr (GPtrArray) folders = list_folders ();

  for (guint i = 0; i < folders->len; i++) {
    g_autoptr (GstClPresetFile) file =
        open_in (folders->pdata[i], element, error);

    if (!file)
      break;
    if (g_key_file_has_group (file->keys, name))
      return g_steal_pointer (&file);
  }

  g_autoptr (GstClPresetFile) own = parse (NULL, built_in, NULL);

  return g_key_file_has_group (own->keys, name) ? g_steal_pointer (&own) : NULL;
}

GstClPresetFile *
gst_cl_preset_file_open_own (GType element, GError **error)
{
  g_autofree gchar *folder = get_own_folder ();
  GstClPresetFile *file = open_in (folder, element, error);
  guint major, minor, micro, nano;

  if (!file)
    return NULL;
  gst_version (&major, &minor, &micro, &nano);

  g_autofree gchar *version = g_strdup_printf ("%u.%u.%u", major, minor, micro);

  g_key_file_set_value (file->keys, HEADER, ELEMENT_KEY, g_type_name (element));
  g_key_file_set_value (file->keys, HEADER, "version", version);
  return file;
}

gboolean
gst_cl_preset_file_save (const GstClPresetFile *file, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (file->path);

  g_mkdir_with_parents (folder, 0755);
  return g_key_file_save_to_file (file->keys, file->path, error);
}

static void
copy_comment (GKeyFile *target, const gchar *target_name, GKeyFile *source,
    const gchar *source_name, const gchar *key)
{
  g_autofree gchar *comment =
      g_key_file_get_comment (source, source_name, key, NULL);

  if (comment && *g_strchomp (comment))
    g_key_file_set_comment (target, target_name, key, comment, NULL);
}

void
gst_cl_preset_file_copy (GstClPresetFile *target, const gchar *target_name,
    const GstClPresetFile *source, const gchar *source_name)
{
  g_auto (GStrv) keys =
      g_key_file_get_keys (source->keys, source_name, NULL, NULL);

  g_key_file_remove_group (target->keys, target_name, NULL);
  for (gchar **key = keys; *key; key++) {
    g_autofree gchar *value =
        g_key_file_get_value (source->keys, source_name, *key, NULL);

    g_key_file_set_value (target->keys, target_name, *key, value);
    copy_comment (target->keys, target_name, source->keys, source_name, *key);
  }
  if (*keys)
    copy_comment (target->keys, target_name, source->keys, source_name, NULL);
}
