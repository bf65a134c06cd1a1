/* SPDX-License-Identifier: LGPL-2.1-or-later */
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

#include "gstclbasefilter.h"
#include "elements/preset/gstclpreset.h"
#include "opencl/gstclcommon.h"
#include "steps/userkernel/gstcluserkernel.h"

enum {
  PROP_LOCATION = 1,
  PROP_SOURCE,
  PROP_PARAMS,
};

G_DECLARE_FINAL_TYPE (
    GstClKernel, gst_cl_kernel, GST, CL_KERNEL, GstClBaseFilter)

struct _GstClKernel {
  GstClBaseFilter parent;

  /* Held while a file is read, since frames need the object lock meanwhile. */
  GMutex reading_lock;
  gboolean is_started; /* until then, properties are only kept */
  GBytes *data;        /* the step's */

  /* Written under both locks. */
  gchar *location, *source;
  GstStructure *params;

  gchar *unused_names; /* that it last warned of; the streaming thread's own */
};

G_DEFINE_TYPE_WITH_CODE (GstClKernel, gst_cl_kernel, GST_TYPE_CL_BASE_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init))
GST_ELEMENT_REGISTER_DEFINE (
    clkernel, "clkernel", GST_RANK_NONE, gst_cl_kernel_get_type ());

/* With the reading lock. Takes the data, and returns whether there is any. */
static gboolean
apply (GstClKernel *self, GBytes *data)
{
  if (!data)
    return FALSE;

  GstClEditor *editor = gst_cl_base_filter_get_editor (self);
  const GstClStepSettings settings = { .data = data };

  g_clear_pointer (&self->data, g_bytes_unref);
  self->data = data;
  gst_cl_step_settings_copy (gst_cl_editor_lock (editor)->of, &settings);
  gst_cl_editor_unlock (editor);
  return TRUE;
}

static gboolean
gst_cl_kernel_start (GstClBaseFilter *filter, GError **error)
{
  GstClKernel *self = GST_CL_KERNEL (filter);
  GST_CL_LOCK_FOR_SCOPE (&self->reading_lock);
  g_autoptr (GBytes) code =
      gst_cl_user_kernel_with_code (NULL, self->location, self->source, error);

  self->is_started = TRUE;
  return code &&
      apply (self, gst_cl_user_kernel_with_params (code, self->params, error));
}

static void
gst_cl_kernel_stop (GstClBaseFilter *filter)
{
  GstClKernel *self = GST_CL_KERNEL (filter);
  GST_CL_LOCK_FOR_SCOPE (&self->reading_lock);

  self->is_started = FALSE;
  g_clear_pointer (&self->unused_names, g_free);
}

/* Not when a property is set, since a new kernel may follow its params. */
static void
inspect (
    GstClBaseFilter *filter, const GstClSettings *settings, GstBuffer *input)
{
  GstClKernel *self = GST_CL_KERNEL (filter);
  const gchar *names = gst_cl_user_kernel_get_unused_names (settings->of->data);

  if (g_strcmp0 (names, self->unused_names) == 0)
    return;
  g_free (self->unused_names);
  self->unused_names = g_strdup (names);
  if (names)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("The kernel never mentions these params: %s", names), (NULL));
}

/* Until the start, a file need not be there. */
static gboolean
check_value (GstClBaseFilter *filter, const GParamSpec *pspec,
    const GValue *value, GError **error)
{
  GstClKernel *self = GST_CL_KERNEL (filter);
  gconstpointer contents = g_value_peek_pointer (value);
  GST_CL_LOCK_FOR_SCOPE (&self->reading_lock);

  if (pspec->param_id == PROP_PARAMS)
    g_bytes_unref (gst_cl_user_kernel_with_params (NULL, contents, error));
  else if (pspec->param_id == PROP_SOURCE)
    g_bytes_unref (gst_cl_user_kernel_with_code (NULL, NULL, contents, error));
  else if (self->is_started)
    g_bytes_unref (gst_cl_user_kernel_with_code (NULL, contents, NULL, error));
  return *error == NULL;
}

/* Returns whether the properties are to take the code. Code that cannot be read
 * is refused here only where the previous kernel may go on in its place. */
static gboolean
read_code (GstClKernel *self, const gchar *location, const gchar *source,
    GError **error)
{
  if (apply (self,
          gst_cl_user_kernel_with_code (self->data, location, source, error)))
    return TRUE;
  if (gst_cl_user_kernel_has_code (self->data) &&
      gst_cl_runner_get_while_building (gst_cl_base_filter_get_runner (self)) ==
          GST_CL_WHILE_BUILDING_AUTO)
    return FALSE;
  apply (self, gst_cl_user_kernel_with_fault (self->data, *error));
  g_clear_error (error);
  return TRUE;
}

/* Whichever of the two is set last holds; clearing one leaves the other. */
static void
set_code (GstClKernel *self, guint id, const gchar *text, GError **error)
{
  const gchar *old_other = id == PROP_LOCATION ? self->source : self->location;
  const gchar *other = text && *text ? NULL : old_other;
  g_autofree gchar *location = g_strdup (id == PROP_LOCATION ? text : other);
  g_autofree gchar *source = g_strdup (id == PROP_SOURCE ? text : other);

  if (!self->is_started || read_code (self, location, source, error)) {
    GST_OBJECT_LOCK (self);
    g_free (self->location);
    g_free (self->source);
    self->location = g_steal_pointer (&location);
    self->source = g_steal_pointer (&source);
    GST_OBJECT_UNLOCK (self);
  }
}

static void
set_params (GstClKernel *self, const GValue *value, GError **error)
{
  if (!self->is_started ||
      apply (self,
          gst_cl_user_kernel_with_params (
              self->data, g_value_get_boxed (value), error))) {
    GST_OBJECT_LOCK (self);
    gst_structure_take (&self->params, g_value_dup_boxed (value));
    GST_OBJECT_UNLOCK (self);
  }
}

static void
gst_cl_kernel_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClKernel *self = GST_CL_KERNEL (object);
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&self->reading_lock);
  if (id == PROP_PARAMS)
    set_params (self, value, &error);
  else
    set_code (self, id, g_value_get_string (value), &error);
  g_mutex_unlock (&self->reading_lock);
  if (error)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("%s\nThe previous one stays.", error->message), (NULL));
}

static void
gst_cl_kernel_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClKernel *self = GST_CL_KERNEL (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_PARAMS)
    g_value_set_boxed (value, self->params);
  else
    g_value_set_string (
        value, id == PROP_LOCATION ? self->location : self->source);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_kernel_finalize (GObject *object)
{
  GstClKernel *self = GST_CL_KERNEL (object);

  g_clear_pointer (&self->data, g_bytes_unref);
  gst_clear_structure (&self->params);
  g_free (self->location);
  g_free (self->source);
  g_mutex_clear (&self->reading_lock);

  G_OBJECT_CLASS (gst_cl_kernel_parent_class)->finalize (object);
}

static void
gst_cl_kernel_class_init (GstClKernelClass *klass)
{
  static const GstClStep *const steps[] = { &gst_cl_user_kernel_step, NULL };
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_cl_kernel_set_property;
  object_class->get_property = gst_cl_kernel_get_property;
  object_class->finalize = gst_cl_kernel_finalize;
  g_object_class_install_property (object_class, PROP_LOCATION,
      g_param_spec_string ("location", "Location",
          "File that defines float4 filter (frame_t in, int2 pos), such as "
          "vignette.cl",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_SOURCE,
      g_param_spec_string ("source", "Source",
          "That function as text, up to 1 MiB: \"float4 filter (frame_t in, "
          "int2 pos) { return read_pixel (in, pos).zyxw; }\"",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_PARAMS,
      g_param_spec_boxed ("params", "Parameters",
          "Numbers that the kernel reads as fields of in.params: "
          "\"p,amount=0.5\"",
          GST_TYPE_STRUCTURE, flags));

  klass->parent_class.start = gst_cl_kernel_start;
  klass->parent_class.stop = gst_cl_kernel_stop;
  klass->parent_class.inspect = inspect;
  klass->parent_class.check_value = check_value;
  gst_cl_base_filter_class_set_up (&klass->parent_class, "clkernel", steps,
      GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE, GST_CL_ANYWHERE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL kernel", "Filter/Effect/Video",
      "Runs your own OpenCL C on each pixel", GST_CL_AUTHOR);
}

static void
gst_cl_kernel_init (GstClKernel *self)
{
  g_mutex_init (&self->reading_lock);
}
