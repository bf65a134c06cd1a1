/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clfilter
 * @title: clfilter
 *
 * Denoises, grades, blurs and convolves video on an OpenCL device, in as few
 * passes over the frame as the settings allow.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clfilter contrast=1.2 sharpen=1 ! autovideosink
 * ]|
 */

#include "elements/gstclbasefilter.h"
#include "gstclcolorbalance.h"
#include "elements/preset/gstclpreset.h"
#include "elements/gstclproperties.h"
#include "opencl/gstclcommon.h"
#include "steps/gstclmeasure.h"
#include "steps/regions/gstclregions.h"
#include "video/gstclsecond.h"

/* In the order in which they run. Each is gst_cl_NAME_step. */
#define STEPS(DO) \
  DO (regions)    \
  DO (measure)    \
  DO (denoise)    \
  DO (deband)     \
  DO (light)      \
  DO (balance)    \
  DO (look)       \
  DO (blur)       \
  DO (sharpen)    \
  DO (convolve)   \
  DO (edges)      \
  DO (pixelate)   \
  DO (fill)

static const gchar presets[] =
    "[camera]\n"
    "_meta/comment=Cleans up a noisy, dark or tinted camera\n"
    "auto-denoise=true\n"
    "auto-exposure=true\n"
    "auto-white-balance=true\n"
    "denoise-temporal=1\n";

enum { PROP_MEASURED = 1 };

#define DECLARE_STEP(name) extern const GstClStep gst_cl_##name##_step;
#define LIST_STEP(name) &gst_cl_##name##_step,

STEPS (DECLARE_STEP)

static const GstClStep *const steps[] = { STEPS (LIST_STEP) NULL };
G_STATIC_ASSERT (G_N_ELEMENTS (steps) <= GST_CL_MAX_STEPS + 1);

enum { REGIONS }; /* the first step, since it wraps the others */

G_DECLARE_FINAL_TYPE (
    GstClFilter, gst_cl_filter, GST, CL_FILTER, GstClBaseFilter)

struct _GstClFilter {
  GstClBaseFilter parent;

  /* Held while a text is read, which can take long; before the object lock. */
  GMutex reading_lock;
  gboolean is_started; /* until then, texts are only kept */

  gchar *texts[GST_CL_MAX_STEPS]; /* written under both locks */

  /* The streaming thread's own. */
  gboolean has_had_picture, has_warned_of_picture, has_warned_of_boxes;
};

G_DEFINE_TYPE_WITH_CODE (
    GstClFilter, gst_cl_filter, GST_TYPE_CL_BASE_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init);
    G_IMPLEMENT_INTERFACE (
        GST_TYPE_COLOR_BALANCE, gst_cl_color_balance_interface_init))
GST_ELEMENT_REGISTER_DEFINE (
    clfilter, "clfilter", GST_RANK_NONE, gst_cl_filter_get_type ());

/* A frame that changes whole for want of its regions looks like a fault, so
 * this says why. That the first picture has yet to come is no fault. */
static void
inspect (
    GstClBaseFilter *filter, const GstClSettings *settings, GstBuffer *input)
{
  GstClFilter *self = GST_CL_FILTER (filter);
  const GstClSecond *second = gst_cl_second_meta_get (input);

  self->has_had_picture |= second && second->picture;
  if (!(gst_cl_settings_get_steps (settings) & 1 << REGIONS))
    return;

  GstClRegionsDoubt doubt =
      gst_cl_regions_find_doubt (&settings->of[REGIONS], input);
  gboolean is_unlinked = doubt == GST_CL_REGIONS_NO_PICTURE && second &&
      second->is_unlinked && self->has_had_picture;

  if (doubt == GST_CL_REGIONS_UNREADABLE && !self->has_warned_of_boxes) {
    GST_ELEMENT_WARNING (self, CORE, NOT_IMPLEMENTED,
        ("Frames with a GstAnalyticsRelationMeta change whole: the plugin was "
         "built without gstreamer-analytics-1.0, and cannot read their boxes"),
        (NULL));
    self->has_warned_of_boxes = TRUE;
  }
  if ((doubt == GST_CL_REGIONS_OLD_PICTURE || is_unlinked) &&
      !self->has_warned_of_picture) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("The whole frame changes, since the second %s",
            is_unlinked ? "stream has been unlinked"
                        : "picture is older than roi-mask-age"),
        (NULL));
    self->has_warned_of_picture = TRUE;
  }
}

static gboolean
needs_late_frames (const GstClSettings *settings)
{
  return gst_cl_regions_need_every_frame (&settings->of[REGIONS]);
}

/* With the reading lock. May give a warning and still succeed. */
static gboolean
read_text (GstClFilter *self, guint index, const gchar *text, gchar **warning,
    GError **error)
{
  GstClEditor *editor = gst_cl_base_filter_get_editor (self);
  g_autoptr (GBytes) data =
      text && *text ? steps[index]->text.parse (text, warning, error) : NULL;

  if (*error)
    return FALSE;

  GstClStepSettings *settings = &gst_cl_editor_lock (editor)->of[index];
  G_GNUC_UNUSED g_autoptr (GBytes) replaced = settings->data;

  settings->data = g_steal_pointer (&data);
  gst_cl_editor_unlock (editor);
  return TRUE;
}

static void
post_warning (GstClFilter *self, const gchar *warning)
{
  if (warning)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS, ("%s", warning), (NULL));
}

static void
set_text (GstClFilter *self, guint index, const gchar *text)
{
  GstClEditor *editor = gst_cl_base_filter_get_editor (self);
  g_autofree gchar *warning = NULL;
  g_autoptr (GError) error = NULL;

  gst_cl_editor_note_slow_edit (editor, TRUE);
  g_mutex_lock (&self->reading_lock);
  if (!self->is_started || read_text (self, index, text, &warning, &error)) {
    GST_OBJECT_LOCK (self);
    g_free (self->texts[index]);
    self->texts[index] = g_strdup (text);
    GST_OBJECT_UNLOCK (self);
  }
  g_mutex_unlock (&self->reading_lock);
  gst_cl_editor_note_slow_edit (editor, FALSE);

  if (error)
    warning = g_strdup_printf ("%s. The previous one stays.", error->message);
  post_warning (self, warning);
}

/* Until the start, a file need not be there. */
static gboolean
check_value (GstClBaseFilter *filter, const GParamSpec *pspec,
    const GValue *value, GError **error)
{
  GstClFilter *self = GST_CL_FILTER (filter);
  const GstClTextProperty *property =
      &steps[gst_cl_property_get_step (pspec->param_id)]->text;
  const gchar *text = g_value_get_string (value);
  g_autofree gchar *warning = NULL;
  GST_CL_LOCK_FOR_SCOPE (&self->reading_lock);

  if (text && *text && (self->is_started || !property->is_path))
    g_bytes_unref (property->parse (text, &warning, error));
  return *error == NULL;
}

static void
gst_cl_filter_stop (GstClBaseFilter *filter)
{
  GstClFilter *self = GST_CL_FILTER (filter);
  GstClEditor *editor = gst_cl_base_filter_get_editor (self);
  GST_CL_LOCK_FOR_SCOPE (&self->reading_lock);

  self->is_started = FALSE;
  gst_cl_settings_clear (gst_cl_editor_lock (editor));
  gst_cl_editor_unlock (editor);
  self->has_had_picture = self->has_warned_of_picture = FALSE;
  self->has_warned_of_boxes = FALSE;
}

static gboolean
gst_cl_filter_start (GstClBaseFilter *filter, GError **error)
{
  GstClFilter *self = GST_CL_FILTER (filter);
  g_autofree gchar *warning = NULL;
  gboolean ok = TRUE;

  g_mutex_lock (&self->reading_lock);
  for (guint i = 0; steps[i] && ok; i++)
    ok = read_text (self, i, self->texts[i], &warning, error);
  self->is_started = TRUE;
  g_mutex_unlock (&self->reading_lock);

  post_warning (self, warning);
  return ok;
}

static void
gst_cl_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (gst_cl_property_is_text (id))
    set_text (GST_CL_FILTER (object), gst_cl_property_get_step (id),
        g_value_get_string (value));
  else if (gst_cl_property_set_number (object, id, value))
    gst_cl_color_balance_announce (GST_COLOR_BALANCE (object), pspec);
}

static GstStructure *
get_measured (GObject *filter)
{
  gfloat measured[GST_CL_N_MEASURED];

  G_STATIC_ASSERT (GST_CL_N_MEASURED == GST_CL_REPORT_FLOATS);
  gst_cl_stats_get_report (
      &gst_cl_base_filter_get_runner (filter)->stats, measured);
  return gst_structure_new ("measured", "noise", G_TYPE_DOUBLE,
      measured[GST_CL_MEASURED_NOISE], "exposure", G_TYPE_DOUBLE,
      measured[GST_CL_MEASURED_EXPOSURE], "temperature", G_TYPE_DOUBLE,
      measured[GST_CL_MEASURED_TEMPERATURE], "tint", G_TYPE_DOUBLE,
      measured[GST_CL_MEASURED_TINT], NULL);
}

static void
gst_cl_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_MEASURED) {
    g_value_take_boxed (value, get_measured (object));
    return;
  }
  if (!gst_cl_property_is_text (id)) {
    gst_cl_property_get_number (object, id, value);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_string (
      value, GST_CL_FILTER (object)->texts[gst_cl_property_get_step (id)]);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_filter_finalize (GObject *object)
{
  GstClFilter *self = GST_CL_FILTER (object);

  for (guint i = 0; steps[i]; i++)
    g_free (self->texts[i]);
  g_mutex_clear (&self->reading_lock);

  G_OBJECT_CLASS (gst_cl_filter_parent_class)->finalize (object);
}

static void
gst_cl_filter_class_init (GstClFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_cl_properties_install (object_class, steps);
  object_class->set_property = gst_cl_filter_set_property;
  object_class->get_property = gst_cl_filter_get_property;
  object_class->finalize = gst_cl_filter_finalize;
  g_object_class_install_property (object_class, PROP_MEASURED,
      g_param_spec_boxed ("measured", "Measured",
          "The noise, exposure, temperature and tint that were last added "
          "automatically",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  klass->parent_class.start = gst_cl_filter_start;
  klass->parent_class.stop = gst_cl_filter_stop;
  klass->parent_class.inspect = inspect;
  klass->parent_class.needs_late_frames = needs_late_frames;
  klass->parent_class.check_value = check_value;
  klass->parent_class.presets = presets;
  gst_cl_base_filter_class_set_up (&klass->parent_class, "clfilter", steps,
      GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE, GST_CL_ANYWHERE);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL video filter", "Filter/Effect/Video",
      "Denoises, grades, blurs, sharpens and convolves video on a GPU or CPU",
      GST_CL_AUTHOR);
}

static void
gst_cl_filter_init (GstClFilter *self)
{
  g_mutex_init (&self->reading_lock);
  gst_cl_color_balance_add_channels (GST_COLOR_BALANCE (self));
}
