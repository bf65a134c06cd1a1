/* SPDX-License-Identifier: LGPL-2.1-or-later */
#define _GNU_SOURCE /* NOLINT: for nftw() */

#include "system.h"

#include <ftw.h>
#include <gst/check/gstcheck.h>
#include <locale.h>
#include <stdio.h>

#define GERMAN "de_DE.UTF-8"

static gchar *folder;

static int
remove_entry (
    const char *path, const struct stat *status, int kind, struct FTW *place)
{
  return remove (path);
}

static void
remove_folder (void)
{
  nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

gchar *
make_scratch_path (const gchar *name)
{
  if (!folder) {
    folder = g_dir_make_tmp ("gst-opencl-XXXXXX", NULL);
    atexit (remove_folder);
  }
  /* If the folder is the parent's, the test before this one has removed it. */
  g_mkdir_with_parents (folder, 0700);
  return g_build_filename (folder, name, NULL);
}

gchar *
write_scratch_file (const gchar *name, const gchar *contents, gssize length)
{
  gchar *path = make_scratch_path (name);

  fail_unless (g_file_set_contents (path, contents, length, NULL));
  return path;
}

void
use_scratch_cache (void)
{
  const gchar *usual = g_getenv ("XDG_CACHE_HOME");
  g_autofree gchar *drivers =
      g_build_filename (usual ?: "", "pocl", "kcache", NULL);
  g_autofree gchar *own = make_scratch_path ("cache");

  if (usual)
    g_setenv ("POCL_CACHE_DIR", drivers, FALSE);
  g_setenv ("XDG_CACHE_HOME", own, TRUE);
}

void
empty_program_cache (void)
{
  g_autofree gchar *programs = make_scratch_path ("cache/gst-opencl");

  nftw (programs, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void
use_german_locale (void)
{
  g_autofree gchar *path = make_scratch_path (GERMAN);
  gchar *command[] = { "localedef", "-i", "de_DE", "-f", "UTF-8", path, NULL };

  if (!g_getenv ("LOCPATH")) {
    fail_unless (g_spawn_sync (NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL,
        NULL, NULL, NULL, NULL, NULL));
    g_setenv ("LOCPATH", folder, TRUE);
  }
  fail_unless (setlocale (LC_ALL, GERMAN), "cannot make the locale " GERMAN);
  fail_unless_equals_string (localeconv ()->decimal_point, ",");
}
