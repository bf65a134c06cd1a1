/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A LUT from a .cube file. */

#include <float.h>

#include "gstclcube.h"
#include "plan/gstclplan.h"

enum { STRENGTH };

static const GstClProperty properties[] = {
  { "lut-strength", "LUT strength",
      "Share of the LUT's result in the mix: 0.5 is half way to it", 0, 1, 1 },
  { NULL },
};

/* A value lies at entry (value - low) * scale. */
GST_CL_DEFINE_VALUES (Values,
  struct lut_domain { int size; float low[3], scale[3]; } shaper, cube;
  float strength;
);

static const GstClBinding entries = { "lut", GST_CL_BINDING_BUFFER,
  "const float" };

static GBytes *
parse (const gchar *path, gchar **warning, GError **error)
{
  GstClCube *lut = gst_cl_cube_load (path, error);
  g_autofree gchar *name = g_filename_display_name (path);

  if (!lut)
    return NULL;
  if (lut->skipped)
    *warning = g_strdup_printf (
        "%s: skipped unknown keywords: %s", name, lut->skipped);
  return g_bytes_new_with_free_func (
      lut, sizeof (*lut), (GDestroyNotify) gst_cl_cube_free, lut);
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->data && settings->numbers[STRENGTH] > 0;
}

static gboolean
can_share_plan (const GstClStepSettings *a, const GstClStepSettings *b)
{
  return a->data == b->data;
}

static void
describe_table (const GstClCubeTable *table, struct lut_domain *domain)
{
  domain->size = (gint) table->size;
  for (guint c = 0; c < 3 && table->size > 0; c++) {
    domain->low[c] = (gfloat) table->low[c];
    domain->scale[c] = (gfloat) MIN (
        (table->size - 1) / (table->high[c] - table->low[c]), FLT_MAX);
  }
}

static void
set_up (GstClPassStep *self)
{
  const GstClCube *lut = gst_cl_step_get_data (self->planned);
  Values *values = self->values;

  gst_cl_bind_table (&self->pass->scope, &entries, g_bytes_ref (lut->entries));
  gst_cl_pass_add_input (self->pass, &entries);
  describe_table (&lut->shaper, &values->shaper);
  describe_table (&lut->cube, &values->cube);
  gst_cl_pass_define (self->pass, "WITH_SHAPER", lut->shaper.size > 0);
  gst_cl_pass_define (self->pass, "WITH_CUBE", lut->cube.size > 0);
}

static void
set_values (GstClPassStep *self)
{
  ((Values *) self->values)->strength =
      (gfloat) self->settings->numbers[STRENGTH];
}

const GstClStep gst_cl_look_step = {
  .name = "look",
  .works_on = GST_CL_ON_PIXELS,
  .properties = properties,
  .text = { "lut", "LUT", "Path of a 1D or 3D .cube file, such as look.cube",
      parse, TRUE },
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .can_share_plan = can_share_plan,
  .set_up = set_up,
  .set_values = set_values,
};
