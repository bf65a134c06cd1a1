/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Files and locales for tests. */

#pragma once

#include <glib.h>

/* A new path, in a folder that is removed when the test's process ends. */
gchar *make_scratch_path (const gchar *name);

/* length is -1 for text. Returns the path. */
gchar *write_scratch_file (
    const gchar *name, const gchar *contents, gssize length);

/* Before GStreamer starts: gives the plugin a cache in the scratch folder. The
 * driver keeps its own, or builds would take minutes. */
void use_scratch_cache (void);
void empty_program_cache (void);

/* Switches to a locale whose decimal sign is a comma. */
void use_german_locale (void);
