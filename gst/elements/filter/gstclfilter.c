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
  if ((doubt == GST_CL_REGIONS_OLD_PICTURE ||
          doubt == GST_CL_REGIONS_WARPED_APART || is_unlinked) &&
      !self->has_warned_of_picture) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("The whole frame changes, since the second %s",
            is_unlinked ? "stream has been unlinked"
                : doubt == GST_CL_REGIONS_OLD_PICTURE
                ? "picture is older than roi-mask-age"
                : "picture is not warped as the frame is. Put clwarp before "
                  "the tee"),
        (NULL));
    self->has_warned_of_picture = TRUE;
  }
}

static gboolean
needs_late_frames (const GstClSettings *settings)
{
  return gst_cl_regions_need_every_frame (&settings->of[REGIONS]);
}

static void
gst_cl_filter_stop (GstClBaseFilter *filter)
{
  GstClFilter *self = GST_CL_FILTER (filter);

  self->has_had_picture = self->has_warned_of_picture = FALSE;
  self->has_warned_of_boxes = FALSE;
}

static void
gst_cl_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (gst_cl_property_set (object, id, value))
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
  if (id == PROP_MEASURED)
    g_value_take_boxed (value, get_measured (object));
  else
    gst_cl_property_get (object, id, value);
}

static void
gst_cl_filter_class_init (GstClFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_cl_properties_install (object_class, steps);
  object_class->set_property = gst_cl_filter_set_property;
  object_class->get_property = gst_cl_filter_get_property;
  g_object_class_install_property (object_class, PROP_MEASURED,
      g_param_spec_boxed ("measured", "Measured",
          "The noise, exposure, temperature and tint that were last added "
          "automatically",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  klass->parent_class.stop = gst_cl_filter_stop;
  klass->parent_class.inspect = inspect;
  klass->parent_class.needs_late_frames = needs_late_frames;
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
  gst_cl_color_balance_add_channels (GST_COLOR_BALANCE (self));
}
