/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a step is, and the values of its properties at one instant. */

#pragma once

#include <gst/video/video.h>

#define GST_CL_MAX_STEPS 16
#define GST_CL_MAX_NUMBERS 12

/* A controllable property. */
typedef struct {
  const gchar *name, *nick, *blurb;
  gdouble min, max, initial;
  GType type; /* int, uint or boolean; 0 for a double or an enumeration */
  const gchar *enum_name; /* of the type, for an enumeration */
  const GEnumValue *enum_values;
  gboolean is_inherited; /* an interface describes it, and sets its default */
} GstClProperty;

/* A property whose text is read once, into the step's data. */
typedef struct {
  const gchar *name, *nick, *blurb;
  /* May give NULL with no error, or data with a warning. */
  GBytes *(*parse) (const gchar *text, gchar **warning, GError **error);
  gboolean is_path;
} GstClTextProperty;

typedef struct {
  gdouble numbers[GST_CL_MAX_NUMBERS]; /* in the order of the properties */
  GBytes *data;                        /* a reference, or NULL */
} GstClStepSettings;

typedef enum {
  GST_CL_STEP_PIXEL, /* on R'G'B'; see kernels/blocks.cl */
  /* On samples as they are stored, and cheap enough to join any pass. */
  GST_CL_STEP_UNIT,
  GST_CL_STEP_NEIGHBOURHOOD, /* see kernels/neighbours.cl */
  GST_CL_STEP_CONVERSION,    /* writes the output's format; it comes alone */
  GST_CL_STEP_MEASUREMENT,   /* of the input, for other steps; it comes first */
  GST_CL_STEP_REGION,        /* says where the others apply; it comes last */
} GstClStepKind;

typedef enum {
  GST_CL_TABLE_NONE,
  GST_CL_TABLE_VALUES, /* small, and may change with every frame */
  GST_CL_TABLE_SHARED, /* given by set_up, and uploaded once for a plan */
} GstClTableKind;

/* Defines the struct in which a step gives values to its kernels, where it is
 * NAME_values_t. It may hold only 32-bit scalars, on whose layout all agree. */
#define GST_CL_DEFINE_VALUES(Type, ...) \
  typedef struct {                      \
    __VA_ARGS__                         \
  } Type;                               \
  static const gchar Type##_fields[] = #__VA_ARGS__
#define GST_CL_VALUES(Type) \
  .values_fields = Type##_fields, .values_size = sizeof (Type)

typedef struct _GstClPassStep GstClPassStep;

/* A frame that has come in, whether or not it will be filtered. */
typedef struct {
  GstBuffer *buffer;
  const GstVideoInfo *info;
  GstClockTime running_time; /* or none */
  gboolean has_new_caps, follows_flush;
} GstClArrival;

/* Its own, or else by the caps' rate, or else a usual one. */
GstClockTime gst_cl_arrival_get_duration (const GstClArrival *arrival);

typedef struct {
  const gchar *name; /* its kernels are in kernels/steps/NAME.cl */
  GstClStepKind kind;
  const GstClProperty *properties; /* up to one with no name */
  GstClTextProperty text;
  const gchar *values_fields;
  guint values_size;
  GstClTableKind table;
  guint follows; /* the GST_CL_MEASURES_ bits that turn it on too */

  gboolean (*is_on) (const GstClStepSettings *settings);
  /* Fills in the values, the weights and the table, whenever settings change.
   */
  void (*set_values) (GstClPassStep *self);

  /* The rest is optional. set_up decides what the program depends on, which
   * is the same for all settings that pass can_share_plan. */
  void (*set_up) (GstClPassStep *self);
  gboolean (*can_share_plan) (
      const GstClStepSettings *a, const GstClStepSettings *b);
  /* For a step that is on: whether frames must wait while it builds. */
  gboolean (*hides) (const GstClStepSettings *settings);
  guint (*count_passes) (const GstClStepSettings *settings, guint measures);

  /* Dispatches the step's own kernels, in place of the pass's usual one. */
  void (*dispatch) (GstClPassStep *self);

  /* For a step that remembers earlier frames. Its history outlasts plans; it is
   * NULL until observe makes it, and again after a stop. */
  void (*observe) (gpointer *history, const GstClStepSettings *settings,
      const GstClArrival *arrival);
  GDestroyNotify free_history;

  /* Called for each frame, before any pass's kernels are dispatched. */
  void (*begin_job) (GstClPassStep *self);

  /* For a step that measures or follows: the GST_CL_MEASURES_ bits that are on.
   */
  guint (*get_measures) (const GstClStepSettings *settings);

  /* For a region step: whether its mask also weighs the others' neighbours. */
  gboolean (*weighs_neighbours) (const GstClStepSettings *settings);
  /* It also returns a frame's regions, and the width of their widest box. */
  GArray *(*find_regions) (
      GstClPassStep *self, GstBuffer *buffer, gint64 *widest);
  /* It then returns the GstVideoRectangles to filter, each as a picture of
   * its own. reach is how far away a pixel affects the result, or -1 if the
   * whole frame must be filtered. */
  GArray *(*find_windows) (GstClPassStep *self, GArray *regions, gint reach);

  /* For a step whose values follow each frame's boxes. widest is -1 if the plan
   * has no region step. */
  void (*fit_boxes) (GstClPassStep *self, GstBuffer *buffer, gint64 widest);

  /* For a step that runs a user's code: adds that to the program, and puts a
   * compiler's message in the user's terms. */
  void (*extend_source) (const GstClPassStep *self, GString *source);
  void (*explain_error) (const GstClPassStep *self, GError *error);
} GstClStep;

/* Of all of an element's steps. */
typedef struct {
  const GstClStep *const *steps; /* in the order in which they run, to a NULL */
  GstClStepSettings of[GST_CL_MAX_STEPS];
} GstClSettings;

/* What each step remembers. */
typedef struct {
  gpointer of[GST_CL_MAX_STEPS];
} GstClHistory;

static inline gconstpointer
gst_cl_step_get_data (const GstClStepSettings *settings)
{
  return settings->data ? g_bytes_get_data (settings->data, NULL) : NULL;
}

/* With each property at its default. */
void gst_cl_settings_init (
    GstClSettings *settings, const GstClStep *const *steps);

/* Both release what the target held. */
void gst_cl_step_settings_copy (
    GstClStepSettings *target, const GstClStepSettings *source);
void gst_cl_settings_copy (GstClSettings *target, const GstClSettings *source);

/* Drops the data, and keeps the numbers. */
void gst_cl_settings_clear (GstClSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClSettings, gst_cl_settings_clear)

/* Returns a bit for each step that is on. A region step is never on alone. */
guint gst_cl_settings_get_steps (const GstClSettings *settings);

/* The GST_CL_MEASURES_ bits that are on. */
guint gst_cl_settings_get_measures (const GstClSettings *settings);

/* The bits of those that hide something. */
guint gst_cl_settings_get_hiding_steps (const GstClSettings *settings);

/* Whether one plan serves both, with other values. */
gboolean gst_cl_settings_can_share_plan (
    const GstClSettings *a, const GstClSettings *b);

void gst_cl_history_observe (GstClHistory *history,
    const GstClSettings *settings, const GstClArrival *arrival);
void gst_cl_history_clear (
    GstClHistory *history, const GstClStep *const *steps);
