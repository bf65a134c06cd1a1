/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsettings.h"

#include "gstclstep.h"

static void
set_steps (GstClSettings *settings, const GstClStep *const *steps)
{
  settings->steps = steps;
  for (guint i = 0; steps[i]; i++) {
    g_assert (i < GST_CL_MAX_STEPS);
    settings->of[i].step = steps[i];
    settings->of[i].all = settings;
  }
}

void
gst_cl_settings_init (GstClSettings *settings, const GstClStep *const *steps)
{
  set_steps (settings, steps);
  for (guint i = 0; steps[i]; i++) {
    const GstClProperty *properties = steps[i]->properties;

    for (guint j = 0; properties && properties[j].name; j++) {
      g_assert (j < GST_CL_MAX_NUMBERS);
      if (!properties[j].is_inherited)
        settings->of[i].numbers[j] = properties[j].initial;
    }
  }
}

void
gst_cl_step_settings_copy (
    GstClStepSettings *target, const GstClStepSettings *source)
{
  G_GNUC_UNUSED g_autoptr (GBytes) replaced = target->data;

  memcpy (target->numbers, source->numbers, sizeof (target->numbers));
  target->data = source->data ? g_bytes_ref (source->data) : NULL;
}

gboolean
gst_cl_step_settings_are_equal (
    const GstClStepSettings *a, const GstClStepSettings *b)
{
  for (guint i = 0; i < GST_CL_MAX_NUMBERS; i++) {
    if (a->numbers[i] != b->numbers[i])
      return FALSE;
  }
  return a->data == b->data;
}

void
gst_cl_settings_copy (GstClSettings *target, const GstClSettings *source)
{
  set_steps (target, source->steps);
  for (guint i = 0; source->steps[i]; i++)
    gst_cl_step_settings_copy (&target->of[i], &source->of[i]);
}

void
gst_cl_settings_clear (GstClSettings *settings)
{
  for (guint i = 0; i < GST_CL_MAX_STEPS; i++)
    g_clear_pointer (&settings->of[i].data, g_bytes_unref);
}

const GstClStepSettings *
gst_cl_settings_find (const GstClSettings *settings, const GstClStep *step)
{
  for (guint i = 0; settings->steps[i]; i++) {
    if (settings->steps[i] == step)
      return &settings->of[i];
  }
  return NULL;
}

gboolean
gst_cl_step_is_on (const GstClStepSettings *settings)
{
  return settings->step->is_on && settings->step->is_on (settings);
}

guint
gst_cl_settings_get_steps (const GstClSettings *settings)
{
  guint steps = 0;

  for (guint i = 0; settings->steps[i]; i++)
    steps |= gst_cl_step_is_on (&settings->of[i]) ? 1 << i : 0;
  return steps;
}

gboolean
gst_cl_settings_can_share_plan (const GstClSettings *a, const GstClSettings *b)
{
  guint steps = gst_cl_settings_get_steps (a);

  if (steps != gst_cl_settings_get_steps (b))
    return FALSE;
  for (guint i = 0; a->steps[i]; i++) {
    if (steps & 1 << i && a->steps[i]->can_share_plan &&
        !a->steps[i]->can_share_plan (&a->of[i], &b->of[i]))
      return FALSE;
  }
  return TRUE;
}

static GstClChange
judge_as_usual (const GstClStepSettings *old, const GstClStepSettings *wanted)
{
  return gst_cl_step_is_on (wanted) ? GST_CL_CHANGE_NOW : GST_CL_CHANGE_LATER;
}

GstClChange
gst_cl_judge_as_required (
    const GstClStepSettings *old, const GstClStepSettings *wanted)
{
  return !old && gst_cl_step_is_on (wanted) ? GST_CL_CHANGE_FIRST
                                            : judge_as_usual (old, wanted);
}

guint
gst_cl_settings_select_changes (
    const GstClSettings *old, const GstClSettings *wanted, GstClChange change)
{
  guint had = old ? gst_cl_settings_get_steps (old) : 0, steps = 0;

  for (guint i = 0; wanted->steps[i]; i++) {
    const GstClStepSettings *before = had & 1 << i ? &old->of[i] : NULL;

    if ((wanted->steps[i]->judge_change ?: judge_as_usual) (
            before, &wanted->of[i]) == change)
      steps |= 1 << i;
  }
  return steps;
}

void
gst_cl_settings_get_size (
    const GstClSettings *settings, gint *width, gint *height)
{
  for (guint i = 0; settings->steps[i]; i++) {
    const GstClStep *step = settings->steps[i];

    if (step->get_size && gst_cl_step_is_on (&settings->of[i]))
      step->get_size (&settings->of[i], width, height);
  }
}
