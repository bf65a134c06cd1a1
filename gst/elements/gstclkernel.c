/**
 * SECTION:element-clkernel
 * @title: clkernel
 *
 * Runs a function in OpenCL C on each pixel. The function is trusted code.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clkernel location=vignette.cl \
 *     params="p,amount=0.8" ! autovideosink
 * ]|
 */

#include "gstclkernel.h"

#include "effects/gstcluserkernel.h"
#include "gstclscript.h"

enum {
  PROP_LOCATION = 1,
  PROP_SOURCE,
  PROP_PARAMS,
};

struct _GstClKernel {
  GstClBaseFilter parent;

  /* Held while a file is read, since frames need the object lock meanwhile. */
  GMutex reading_lock;

  /* Written under both locks. Until the start, properties are only kept. */
  gchar *location, *source;
  gboolean is_started;

  /* Under the object lock. */
  GstClScript wanted;
  gboolean has_changed;

  /* The streaming thread's own. */
  GstClScript applied;
  GPtrArray *plans;
  gboolean has_applied, is_behind;
  gchar *complaint; /* the last one, which is not repeated */
};

G_DEFINE_TYPE (GstClKernel, gst_cl_kernel, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    clkernel, "clkernel", GST_RANK_NONE, GST_TYPE_CL_KERNEL);

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_kernel_parent_class)

static void
warn (GstClKernel *self, const GError *error)
{
  GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
      ("%s\nThe previous one stays.", error->message), (NULL));
}

static GstClPlan *
plan_for_device (
    const GstClRequest *request, GstClDevice *device, gconstpointer data)
{
  const GstClScript *script = data;

  return gst_cl_plan_user_kernel (device, request->info,
      request->has_two_fields, script->code, script->params);
}

/* With may_defer, a build goes on in the background and sets is_behind. */
static gboolean
apply (GstClKernel *self, const GstClRequest *request,
    const GstClScript *script, gboolean may_defer, GError **error)
{
  g_autoptr (GPtrArray) plans = NULL;

  if (script->code) {
    plans = gst_cl_request_plan (request, plan_for_device, script, error);
    if (!plans)
      return FALSE;
    if (may_defer && !gst_cl_builder_is_ready (request->builder, plans) &&
        gst_cl_base_filter_is_live (GST_CL_BASE_FILTER (self))) {
      self->is_behind = TRUE;
      return gst_cl_builder_start (request->builder, plans, error);
    }
    if (!gst_cl_builder_bind (request->builder, plans, error)) {
      gst_cl_user_kernel_locate_error (plans->pdata[0], script->name, *error);
      return FALSE;
    }
  }

  gst_cl_script_copy (&self->applied, script);
  g_clear_pointer (&self->plans, g_ptr_array_unref);
  self->plans = g_steal_pointer (&plans);
  self->has_applied = TRUE;
  return TRUE;
}

static gboolean
follow (GstClKernel *self, const GstClRequest *request,
    const GstClScript *wanted, GError **error)
{
  g_auto (GstClScript) last_good = { 0 };

  self->is_behind = FALSE;
  if (!apply (self, request, wanted, self->has_applied, error)) {
    if (!self->has_applied || !gst_cl_is_refusal (*error))
      return FALSE;
    if (g_strcmp0 (self->complaint, (*error)->message) != 0)
      warn (self, *error);
    g_free (self->complaint);
    self->complaint = g_strdup ((*error)->message);
    g_clear_error (error);
  } else if (!self->is_behind) {
    g_clear_pointer (&self->complaint, g_free);
    return TRUE;
  }

  gst_cl_script_copy (&last_good, &self->applied);
  gst_cl_script_follow_values (&last_good, wanted);
  return apply (self, request, &last_good, FALSE, error);
}

static gboolean
gst_cl_kernel_get_plans (GstClBaseFilter *filter, const GstClRequest *request,
    GPtrArray **plans, GError **error)
{
  GstClKernel *self = GST_CL_KERNEL (filter);
  g_auto (GstClScript) wanted = { 0 };

  GST_OBJECT_LOCK (self);
  gboolean is_outdated =
      self->has_changed || self->is_behind || request->has_new_shape;

  if (is_outdated)
    gst_cl_script_copy (&wanted, &self->wanted);
  self->has_changed = FALSE;
  GST_OBJECT_UNLOCK (self);

  if (is_outdated && !follow (self, request, &wanted, error)) {
    /* So that the first frame after a flush tries again. */
    self->is_behind = TRUE;
    return FALSE;
  }
  *plans = self->plans;
  return TRUE;
}

static gboolean
gst_cl_kernel_stop (GstBaseTransform *trans)
{
  GstClKernel *self = GST_CL_KERNEL (trans);

  g_mutex_lock (&self->reading_lock);
  GST_OBJECT_LOCK (self);
  self->is_started = FALSE;
  GST_OBJECT_UNLOCK (self);
  g_mutex_unlock (&self->reading_lock);

  gst_cl_script_clear (&self->applied);
  g_clear_pointer (&self->plans, g_ptr_array_unref);
  g_clear_pointer (&self->complaint, g_free);
  self->has_applied = FALSE;
  return PARENT_CLASS->stop (trans);
}

/* With the reading lock. */
static gboolean
load_code (GstClKernel *self, const gchar *location, const gchar *source,
    GError **error)
{
  g_auto (GstClScript) loaded = { 0 };

  if (!gst_cl_script_load (&loaded, location, source, error))
    return FALSE;

  GST_OBJECT_LOCK (self);
  gst_cl_script_copy_code (&self->wanted, &loaded);
  self->has_changed = TRUE;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
gst_cl_kernel_start (GstClBaseFilter *filter, GError **error)
{
  GstClKernel *self = GST_CL_KERNEL (filter);

  g_mutex_lock (&self->reading_lock);
  gboolean ok = load_code (self, self->location, self->source, error);

  GST_OBJECT_LOCK (self);
  gboolean is_idle = self->wanted.code == NULL;

  ok = ok &&
      gst_cl_script_set_params (&self->wanted, self->wanted.params, error);
  self->is_started = TRUE;
  GST_OBJECT_UNLOCK (self);
  g_mutex_unlock (&self->reading_lock);

  gst_cl_base_filter_set_idle (filter, is_idle);
  return ok;
}

/* Whichever of the two is set last holds; clearing one leaves the other. */
static void
set_code (GstClKernel *self, guint id, const gchar *text, GError **error)
{
  g_mutex_lock (&self->reading_lock);

  const gchar *old_other = id == PROP_LOCATION ? self->source : self->location;
  const gchar *other = text && *text ? NULL : old_other;
  g_autofree gchar *location = g_strdup (id == PROP_LOCATION ? text : other);
  g_autofree gchar *source = g_strdup (id == PROP_SOURCE ? text : other);

  if (!self->is_started || load_code (self, location, source, error)) {
    GST_OBJECT_LOCK (self);
    g_free (self->location);
    g_free (self->source);
    self->location = g_steal_pointer (&location);
    self->source = g_steal_pointer (&source);
    GST_OBJECT_UNLOCK (self);
  }
  g_mutex_unlock (&self->reading_lock);
}

static void
set_params (GstClKernel *self, const GValue *value, GError **error)
{
  GST_OBJECT_LOCK (self);
  if (self->is_started)
    gst_cl_script_set_params (&self->wanted, g_value_get_boxed (value), error);
  else
    gst_structure_take (&self->wanted.params, g_value_dup_boxed (value));
  self->has_changed = TRUE;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_kernel_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClKernel *self = GST_CL_KERNEL (object);
  g_autoptr (GError) error = NULL;

  if (id == PROP_PARAMS)
    set_params (self, value, &error);
  else
    set_code (self, id, g_value_get_string (value), &error);
  if (error)
    warn (self, error);
}

static void
gst_cl_kernel_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClKernel *self = GST_CL_KERNEL (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_PARAMS)
    g_value_set_boxed (value, self->wanted.params);
  else
    g_value_set_string (
        value, id == PROP_LOCATION ? self->location : self->source);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_kernel_finalize (GObject *object)
{
  GstClKernel *self = GST_CL_KERNEL (object);

  gst_cl_script_clear (&self->wanted);
  g_free (self->location);
  g_free (self->source);
  g_mutex_clear (&self->reading_lock);

  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
gst_cl_kernel_class_init (GstClKernelClass *klass)
{
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_cl_kernel_set_property;
  object_class->get_property = gst_cl_kernel_get_property;
  object_class->finalize = gst_cl_kernel_finalize;
  g_object_class_install_property (object_class, PROP_LOCATION,
      g_param_spec_string ("location", "Location",
          "File that defines float4 filter (frame_t in, int2 pos)", NULL,
          flags));
  g_object_class_install_property (object_class, PROP_SOURCE,
      g_param_spec_string (
          "source", "Source", "The same as text, up to 1 MiB", NULL, flags));
  g_object_class_install_property (object_class, PROP_PARAMS,
      g_param_spec_boxed ("params", "Parameters",
          "Numbers that the kernel reads as fields of in.params",
          GST_TYPE_STRUCTURE, flags));

  klass->parent_class.start = gst_cl_kernel_start;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_kernel_stop;
  klass->parent_class.get_plans = gst_cl_kernel_get_plans;
  gst_cl_base_filter_class_add_pads (
      &klass->parent_class, GST_CL_ANYWHERE, GST_CL_ANYWHERE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL kernel", "Filter/Effect/Video",
      "Runs your own OpenCL C on each pixel", GST_CL_AUTHOR);
}

static void
gst_cl_kernel_init (GstClKernel *self)
{
  g_mutex_init (&self->reading_lock);
}
