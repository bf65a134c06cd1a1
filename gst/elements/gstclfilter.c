/**
 * SECTION:element-clfilter
 * @title: clfilter
 *
 * Adjusts, blurs, sharpens and convolves video on an OpenCL device, in as few
 * passes over the frame as the settings allow.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clfilter contrast=1.2 sharpen=1 ! autovideosink
 * ]|
 */

#include "gstclfilter.h"

#include "effects/gstclplanner.h"
#include "gstclcolorbalance.h"
#include "gstclnumbers.h"

enum {
  PROP_CONVOLUTION = 1,
  PROP_EDGES,
  PROP_FIRST_NUMBER,
};

struct _GstClFilter {
  GstClBaseFilter parent;

  /* Under the object lock. */
  GstClSettings settings;
  gboolean has_changed;
  gchar *convolution;
  GError *convolution_error; /* kept for the next start */
  gboolean is_started;

  /* The streaming thread's own: what the last frame was filtered with. */
  GstClSettings applied;
  GstClPlan *plan;
  gboolean has_applied, has_two_fields;
  gboolean is_behind; /* the settings have not been applied in full */
};

G_DEFINE_TYPE_WITH_CODE (GstClFilter, gst_cl_filter, GST_TYPE_CL_BASE_FILTER,
    G_IMPLEMENT_INTERFACE (
        GST_TYPE_COLOR_BALANCE, gst_cl_color_balance_interface_init))
GST_ELEMENT_REGISTER_DEFINE (
    clfilter, "clfilter", GST_RANK_NONE, GST_TYPE_CL_FILTER);

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_filter_parent_class)

/* Plans */

/* Leaves plan NULL where no step is on. */
static gboolean
make_plan (const GstClRequest *request, const GstClSettings *settings,
    GstClPlan **plan, GError **error)
{
  if (gst_cl_settings_get_steps (settings) == 0)
    return TRUE;
  *plan = gst_cl_plan_filter (
      request->device, request->info, request->has_two_fields, settings);
  return gst_cl_plan_check_size (*plan, request->device, request->depth, error);
}

static gboolean
is_ready (const GstClRequest *request, GstClPlan *plan)
{
  return !plan || gst_cl_builder_try_bind (request->builder, plan);
}

static void
apply (GstClFilter *self, const GstClSettings *settings, GstClPlan *plan)
{
  gst_cl_settings_copy (&self->applied, settings);
  g_clear_pointer (&self->plan, gst_cl_plan_unref);
  self->plan = plan ? gst_cl_plan_ref (plan) : NULL;
  self->has_applied = TRUE;
}

/* While a program is built for a live stream, the steps that were on stay on
 * and follow their properties. A blur may be hiding something, so it is never
 * put off. */
static gboolean
apply_without_new_steps (
    GstClFilter *self, const GstClRequest *request, const GstClSettings *wanted)
{
  GstClSteps steps = gst_cl_settings_get_steps (wanted);
  GstClSteps switched = steps ^ gst_cl_settings_get_steps (&self->applied);
  g_auto (GstClSettings) interim = { 0 };
  g_autoptr (GstClPlan) plan = NULL;

  if (!self->has_applied || (steps & switched & GST_CL_STEP_BLUR) ||
      !gst_cl_base_filter_is_live (GST_CL_BASE_FILTER (self)))
    return FALSE;

  gst_cl_settings_copy (&interim, wanted);
  gst_cl_numbers_copy_steps (&interim, &self->applied, switched);
  if (switched & GST_CL_STEP_CONVOLVE)
    gst_cl_settings_set_convolution (&interim, self->applied.convolution);
  if (switched & GST_CL_STEP_EDGES)
    interim.edges = self->applied.edges;

  if (!make_plan (request, &interim, &plan, NULL) || !is_ready (request, plan))
    return FALSE;
  apply (self, &interim, plan);
  return TRUE;
}

static gboolean
update_plan (GstClFilter *self, const GstClRequest *request,
    const GstClSettings *wanted, GError **error)
{
  g_autoptr (GstClPlan) plan = NULL;

  if (!make_plan (request, wanted, &plan, error))
    return FALSE;

  self->has_two_fields = request->has_two_fields;
  self->is_behind = !is_ready (request, plan) &&
      apply_without_new_steps (self, request, wanted);
  if (self->is_behind)
    return gst_cl_builder_start (request->builder, plan, error);

  if (plan && !gst_cl_builder_bind (request->builder, plan, error))
    return FALSE;
  apply (self, wanted, plan);
  return TRUE;
}

static gboolean
gst_cl_filter_get_plan (GstClBaseFilter *filter, const GstClRequest *request,
    GstClPlan **plan, GError **error)
{
  GstClFilter *self = GST_CL_FILTER (filter);
  g_auto (GstClSettings) wanted = { 0 };

  GST_OBJECT_LOCK (self);
  gboolean is_outdated = self->has_changed || request->has_new_caps ||
      self->is_behind || self->has_two_fields != request->has_two_fields;

  gst_cl_settings_copy (&wanted, &self->settings);
  self->has_changed = FALSE;
  GST_OBJECT_UNLOCK (self);

  if (is_outdated && !update_plan (self, request, &wanted, error)) {
    /* So that the first frame after a flush tries again. */
    self->is_behind = TRUE;
    return FALSE;
  }
  *plan = self->plan;
  return TRUE;
}

/* States */

static void
update_passthrough (GstClFilter *self)
{
  GST_OBJECT_LOCK (self);
  GstClSteps steps = gst_cl_settings_get_steps (&self->settings);
  GST_OBJECT_UNLOCK (self);
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), steps == 0);
}

static gboolean
gst_cl_filter_start (GstBaseTransform *trans)
{
  GstClFilter *self = GST_CL_FILTER (trans);

  update_passthrough (self);
  if (!PARENT_CLASS->start (trans))
    return FALSE;

  GST_OBJECT_LOCK (self);
  g_autoptr (GError) error =
      self->convolution_error ? g_error_copy (self->convolution_error) : NULL;

  self->is_started = error == NULL;
  GST_OBJECT_UNLOCK (self);
  if (error) {
    gst_cl_post_error (GST_ELEMENT (self), error);
    PARENT_CLASS->stop (trans);
  }
  return error == NULL;
}

static gboolean
gst_cl_filter_stop (GstBaseTransform *trans)
{
  GstClFilter *self = GST_CL_FILTER (trans);

  GST_OBJECT_LOCK (self);
  self->is_started = FALSE;
  GST_OBJECT_UNLOCK (self);

  gst_cl_settings_clear (&self->applied);
  g_clear_pointer (&self->plan, gst_cl_plan_unref);
  self->has_applied = FALSE;
  return PARENT_CLASS->stop (trans);
}

/* Properties */

static void
set_convolution (GstClFilter *self, const gchar *text)
{
  g_autoptr (GstClMatrix) matrix = NULL;
  g_autoptr (GError) error = NULL;

  gst_cl_matrix_parse (text ? text : "", &matrix, &error);

  GST_OBJECT_LOCK (self);
  if (!error || !self->is_started) {
    g_free (self->convolution);
    self->convolution = g_strdup (text);
    g_clear_error (&self->convolution_error);
    self->convolution_error = g_steal_pointer (&error);
    gst_cl_settings_set_convolution (&self->settings, matrix);
    self->has_changed = TRUE;
  }
  GST_OBJECT_UNLOCK (self);

  if (error)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("%s. The previous one stays.", error->message), (NULL));
}

static void
gst_cl_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClFilter *self = GST_CL_FILTER (object);
  gboolean is_new = FALSE;

  if (id == PROP_CONVOLUTION) {
    set_convolution (self, g_value_get_string (value));
  } else {
    GST_OBJECT_LOCK (self);
    if (id == PROP_EDGES) {
      is_new = self->settings.edges != (GstClEdges) g_value_get_enum (value);
      self->settings.edges = g_value_get_enum (value);
    } else {
      gdouble *number =
          gst_cl_numbers_find (&self->settings, id - PROP_FIRST_NUMBER);

      is_new = *number != g_value_get_double (value);
      *number = g_value_get_double (value);
    }
    self->has_changed |= is_new;
    GST_OBJECT_UNLOCK (self);
  }

  update_passthrough (self);
  if (is_new)
    gst_cl_color_balance_announce (GST_COLOR_BALANCE (self), pspec);
}

static void
gst_cl_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClFilter *self = GST_CL_FILTER (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_CONVOLUTION)
    g_value_set_string (value, self->convolution);
  else if (id == PROP_EDGES)
    g_value_set_enum (value, self->settings.edges);
  else
    g_value_set_double (
        value, *gst_cl_numbers_find (&self->settings, id - PROP_FIRST_NUMBER));
  GST_OBJECT_UNLOCK (self);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue operators[] = {
    { GST_CL_EDGES_NONE, "Leave the picture as it is", "none" },
    { GST_CL_EDGES_SOBEL, "Sobel operator", "sobel" },
    { GST_CL_EDGES_SCHARR, "Scharr operator", "scharr" },
    { GST_CL_EDGES_PREWITT, "Prewitt operator", "prewitt" },
    { 0 },
  };
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  GType edges_type = g_enum_register_static ("GstClEdges", operators);

  gst_type_mark_as_plugin_api (edges_type, 0);
  g_object_class_install_property (klass, PROP_CONVOLUTION,
      g_param_spec_string ("convolution", "Convolution",
          "Weights split by spaces or commas: an odd square, or odd rows split "
          "by \";\", up to 31x31",
          NULL, flags));
  g_object_class_install_property (klass, PROP_EDGES,
      g_param_spec_enum ("edges", "Edges",
          "Replace the picture with the strength of its edges", edges_type,
          GST_CL_EDGES_NONE, flags | GST_PARAM_CONTROLLABLE));
  gst_cl_numbers_install (klass, PROP_FIRST_NUMBER);
}

static void
gst_cl_filter_finalize (GObject *object)
{
  GstClFilter *self = GST_CL_FILTER (object);

  gst_cl_settings_clear (&self->settings);
  g_free (self->convolution);
  g_clear_error (&self->convolution_error);

  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
gst_cl_filter_class_init (GstClFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_cl_filter_set_property;
  object_class->get_property = gst_cl_filter_get_property;
  object_class->finalize = gst_cl_filter_finalize;
  install_properties (object_class);

  GST_BASE_TRANSFORM_CLASS (klass)->start = gst_cl_filter_start;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_filter_stop;
  GST_CL_BASE_FILTER_CLASS (klass)->get_plan = gst_cl_filter_get_plan;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL video filter", "Filter/Effect/Video",
      "Adjusts, blurs, sharpens and convolves video on a GPU or CPU",
      "The gst-opencl project");
}

static void
gst_cl_filter_init (GstClFilter *self)
{
  gst_cl_numbers_set_defaults (&self->settings);
  gst_cl_color_balance_add_channels (GST_COLOR_BALANCE (self));
  update_passthrough (self);
}
