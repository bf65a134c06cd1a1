/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A libFuzzer target for the .cube reader. */

#include "steps/look/gstclcube.h"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GString) text =
      g_string_new_len ((const gchar *) data, (gssize) size);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClCube) cube =
      gst_cl_cube_parse ("file", text->str, size, &error);

  if (!cube) {
    g_assert (g_utf8_validate (error->message, -1, NULL));
    return 0;
  }

  /* The kernels trust the sizes. */
  gsize side = cube->cube.size;

  g_assert (side != 1 && cube->shaper.size != 1);
  g_assert (g_bytes_get_size (cube->entries) ==
      4 * sizeof (gfloat) * cube->shaper.size +
          sizeof (guint64) * side * side * side);
  return 0;
}
