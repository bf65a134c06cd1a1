/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step takes images and returns one. docs/architecture.md shows how to add
 * a step. */

#pragma once

#include "gstclhistory.h"

/* A controllable property. */
typedef struct {
  const gchar *name, *nick, *blurb;
  gdouble min, max, initial;
  GType type; /* int, uint or boolean; 0 for a double or an enumeration */
  const gchar *enum_name; /* of the type, for an enumeration */
  const GEnumValue *enum_values;
  gboolean is_inherited; /* an interface describes it, and sets its default */
} GstClProperty;

/* A property whose text is read once, into the data of the step's settings. */
typedef struct {
  const gchar *name, *nick, *blurb;
  /* May give NULL with no error, or data with a warning. */
  GBytes *(*parse) (const gchar *text, gchar **warning, GError **error);
  gboolean is_path;
} GstClTextProperty;

/* Which functions kernels/steps/NAME.cl has for the common loops. Steps that
 * can run in the same loop share a pass. A step with none of these has a pass
 * of its own, in which it dispatches its own kernels over whole frames. */
typedef enum {
  GST_CL_ON_PIXELS = 1 << 0,     /* NAME_blocks(); see loops/blocks.cl */
  GST_CL_ON_UNITS = 1 << 1,      /* NAME_unit(); see loops/units.cl */
  GST_CL_ON_NEIGHBOURS = 1 << 2, /* finish_sample(); see loops/units.cl */
  /* No loop: the step's own kernels come last, and change the output in place.
   */
  GST_CL_ON_OUTPUT = 1 << 3,
  /* No loop: the step's own kernels make a report on the input. They run ahead,
   * in a job of their own, so the host has the report before the frame is made.
   */
  GST_CL_AHEAD = 1 << 4,
} GstClWorksOn;

/* Defines the struct in which a step gives values to its kernels, where it is
 * NAME_values_t. It may hold only 32-bit scalars, on whose layout all agree. */
#define GST_CL_DEFINE_VALUES(Type, ...) \
  typedef struct {                      \
    __VA_ARGS__                         \
  } Type;                               \
  static const gchar Type##_fields[] = #__VA_ARGS__
#define GST_CL_VALUES(Type) \
  .values_fields = Type##_fields, .values_size = sizeof (Type)

/* Beyond any frame's size. */
#define GST_CL_ENDLESS_REACH (1 << 20)

typedef struct _GstClPassStep GstClPassStep;

/* All of the functions are optional. A step without is_on is never on, and only
 * holds properties that another step applies. */
struct _GstClStep {
  const gchar *name;
  GstClWorksOn works_on;
  const GstClProperty *properties; /* up to one with no name */
  GstClTextProperty text;
  const gchar *values_fields;
  guint values_size;

  /* Which plan the settings need. */
  gboolean (*is_on) (const GstClStepSettings *settings);
  /* Whether set_up does the same for both; without this, it always does. */
  gboolean (*can_share_plan) (
      const GstClStepSettings *a, const GstClStepSettings *b);
  /* old is NULL if the old plan lacks the step. Without this, a step that is on
   * changes now, and one that is off changes later. */
  GstClChange (*judge_change) (
      const GstClStepSettings *old, const GstClStepSettings *wanted);
  guint (*count_passes) (const GstClStepSettings *settings);
  /* Changes the size of the step's source to that of its target. */
  void (*get_size) (
      const GstClStepSettings *settings, gint *width, gint *height);

  /* Once for each of the step's passes: declares all that its programs depend
   * on, such as kernels, images and defines. */
  void (*set_up) (GstClPassStep *self);
  /* After that, and whenever the settings or the frames' fields change. */
  void (*set_values) (GstClPassStep *self);

  /* For each job: how many pixels away the source affects the target, where the
   * pass's taps do not tell it. */
  gint (*get_reach) (GstClPassStep *self);
  /* For each job, before the pass's first dispatch. */
  void (*begin_job) (GstClPassStep *self);
  /* Dispatches the step's own kernels, in place of the loop's. For a step that
   * works on neighbours, it is called for each field of each area. */
  void (*dispatch) (GstClPassStep *self);

  /* The step's history is history_size bytes, which start as zeros. observe
   * sees every frame, even one that is dropped, and even if the step is off. */
  gsize history_size;
  void (*observe) (gpointer history, const GstClStepSettings *settings,
      const GstClArrival *arrival);
  GDestroyNotify clear_history;
};

/* The judge_change of a step that no frame may go without once it is on. */
GstClChange gst_cl_judge_as_required (
    const GstClStepSettings *old, const GstClStepSettings *wanted);
