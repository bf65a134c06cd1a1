/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of an element's properties at one instant, step by step. */

#pragma once

#include <gst/gst.h>

#define GST_CL_MAX_STEPS 16
#define GST_CL_MAX_NUMBERS 12

typedef struct _GstClStep GstClStep;
typedef struct _GstClSettings GstClSettings;

typedef struct {
  gdouble numbers[GST_CL_MAX_NUMBERS]; /* in the order of the properties */
  GBytes *data;                        /* a reference, or NULL */

  const GstClStep *step;
  const GstClSettings *all; /* which these are a part of */
} GstClStepSettings;

struct _GstClSettings {
  const GstClStep *const *steps; /* in the order in which they run, to a NULL */
  GstClStepSettings of[GST_CL_MAX_STEPS];
};

/* What frames do about one step while the plan for new settings builds. */
typedef enum {
  GST_CL_CHANGE_LATER, /* they go on with the step as the old plan has it */
  GST_CL_CHANGE_NOW,   /* they go on, and the old plan takes the new values */
  GST_CL_CHANGE_FIRST, /* they must not go on without the change */
} GstClChange;

static inline gconstpointer
gst_cl_step_get_data (const GstClStepSettings *settings)
{
  return settings->data ? g_bytes_get_data (settings->data, NULL) : NULL;
}

/* With each property at its default. */
void gst_cl_settings_init (
    GstClSettings *settings, const GstClStep *const *steps);

/* Both copy numbers and data, and release what the target held. */
void gst_cl_step_settings_copy (
    GstClStepSettings *target, const GstClStepSettings *source);
void gst_cl_settings_copy (GstClSettings *target, const GstClSettings *source);

/* Data is equal only if it is the same GBytes. */
gboolean gst_cl_step_settings_are_equal (
    const GstClStepSettings *a, const GstClStepSettings *b);

/* Drops the data, and keeps the numbers. */
void gst_cl_settings_clear (GstClSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClSettings, gst_cl_settings_clear)

/* Returns NULL if the element lacks the step. */
const GstClStepSettings *gst_cl_settings_find (
    const GstClSettings *settings, const GstClStep *step);

gboolean gst_cl_step_is_on (const GstClStepSettings *settings);

/* Returns a bit for each step that is on. */
guint gst_cl_settings_get_steps (const GstClSettings *settings);

/* Whether one plan serves both, with other values. */
gboolean gst_cl_settings_can_share_plan (
    const GstClSettings *a, const GstClSettings *b);

/* Returns a bit for each step that makes this kind of change from the old
 * settings to the wanted ones. With no old ones, all steps were off. */
guint gst_cl_settings_select_changes (
    const GstClSettings *old, const GstClSettings *wanted, GstClChange change);

/* Changes the input's size to what the steps make of it. */
void gst_cl_settings_get_size (
    const GstClSettings *settings, gint *width, gint *height);
