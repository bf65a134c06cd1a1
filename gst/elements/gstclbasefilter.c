/* The properties and states of the base class. gstclbaseprivate.h lists the
 * files that hold the rest. */

#include "gstclbaseprivate.h"

#define DEFAULT_DEVICE "auto"
#define DEFAULT_DEPTH 2
#define MAX_DEPTH 8

enum {
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
  PROP_QUEUE_DEPTH,
  PROP_STATS,
};

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClBaseFilter, gst_cl_base_filter, GST_TYPE_BASE_TRANSFORM)

GstClBaseFilterPrivate *
gst_cl_base_get_private (gpointer filter)
{
  return gst_cl_base_filter_get_instance_private (filter);
}

GstBaseTransformClass *
gst_cl_base_get_parent_class (void)
{
  return gst_cl_base_filter_parent_class;
}

void
gst_cl_base_filter_set_idle (GstClBaseFilter *filter, gboolean is_idle)
{
  GstClBaseFilterPrivate *priv = gst_cl_base_get_private (filter);

  g_atomic_int_set (&priv->is_idle, is_idle);
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (filter),
      is_idle && !g_atomic_int_get (&priv->changes_memory));
}

gboolean
gst_cl_base_filter_is_live (GstClBaseFilter *filter)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  if (gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (filter), query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  return is_live;
}

static GstStateChangeReturn
gst_cl_base_filter_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_NULL_TO_READY &&
      !gst_cl_base_open_devices (element))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (PARENT_CLASS)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_cl_base_close_devices (element);
  return result;
}

gboolean
gst_cl_base_start (GstBaseTransform *trans)
{
  GstClBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (trans);
  GstClBaseFilterPrivate *priv = gst_cl_base_get_private (trans);
  g_autoptr (GError) error = NULL;

  if (klass->start && !klass->start (GST_CL_BASE_FILTER (trans), &error))
    gst_cl_post_error (GST_ELEMENT (trans), error);
  /* In READY the property may have changed, or the device failed. */
  if (error || !gst_cl_base_open_devices (GST_ELEMENT (trans))) {
    klass->parent_class.stop (trans);
    return FALSE;
  }

  gst_cl_progress_restart (&priv->progress);
  gst_cl_flight_start (priv->flight, priv->devices);
  priv->builder = gst_cl_builder_new (&priv->progress.compiles);
  priv->frame_number = 0;
  gst_video_info_init (&priv->info);
  priv->is_bypassing = gst_base_transform_is_passthrough (trans);
  priv->has_dropped = priv->has_offered_video_meta = FALSE;
  return TRUE;
}

static gboolean
gst_cl_base_filter_stop (GstBaseTransform *trans)
{
  GstClBaseFilterPrivate *priv = gst_cl_base_get_private (trans);

  gst_cl_flight_stop (priv->flight);
  g_clear_pointer (&priv->builder, gst_cl_builder_free);
  gst_clear_object (&priv->device_allocator);
  return TRUE;
}

static void
gst_cl_base_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClBaseFilterPrivate *priv = gst_cl_base_get_private (object);

  if (id == PROP_DEVICE) {
    const gchar *selector = g_value_get_string (value);

    GST_OBJECT_LOCK (object);
    g_free (priv->selector);
    priv->selector = g_strdup (selector ? selector : DEFAULT_DEVICE);
    GST_OBJECT_UNLOCK (object);
  } else if (id == PROP_QUEUE_DEPTH) {
    g_atomic_int_set (&priv->depth, g_value_get_uint (value));
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_cl_base_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClBaseFilterPrivate *priv = gst_cl_base_get_private (object);

  if (id == PROP_DEVICE) {
    GST_OBJECT_LOCK (object);
    g_value_set_string (value, priv->selector);
    GST_OBJECT_UNLOCK (object);
  } else if (id == PROP_DEVICE_NAME) {
    g_value_take_string (
        value, gst_cl_base_get_device_names (GST_ELEMENT (object)));
  } else if (id == PROP_QUEUE_DEPTH) {
    g_value_set_uint (value, gst_cl_base_get_depth (priv));
  } else if (id == PROP_STATS) {
    g_value_take_boxed (value, gst_cl_progress_get_stats (&priv->progress));
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_cl_base_filter_finalize (GObject *object)
{
  GstClBaseFilterPrivate *priv = gst_cl_base_get_private (object);

  gst_cl_flight_free (priv->flight);
  g_free (priv->selector);

  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags writable = readable | G_PARAM_WRITABLE;

  g_object_class_install_property (klass, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "auto (a GPU if there is one), gpu, cpu, an index, or part of a "
          "name; "
          "for a filter also all, or a list split by commas",
          DEFAULT_DEVICE, writable | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (klass, PROP_DEVICE_NAME,
      g_param_spec_string (
          "device-name", "Device name", "The devices in use", NULL, readable));
  g_object_class_install_property (klass, PROP_QUEUE_DEPTH,
      g_param_spec_uint ("queue-depth", "Queue depth",
          "Frames in flight on a device (1 is synchronous)", 1, MAX_DEPTH,
          DEFAULT_DEPTH, writable | GST_PARAM_MUTABLE_PLAYING));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts since the last start: frames, uploads, downloads, staged, "
          "compiles, and the mean processing-time in nanoseconds",
          GST_TYPE_STRUCTURE, readable));
}

static void
gst_cl_base_filter_class_init (GstClBaseFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_base_filter_set_property;
  object_class->get_property = gst_cl_base_filter_get_property;
  object_class->finalize = gst_cl_base_filter_finalize;
  install_properties (object_class);

  element_class->change_state = gst_cl_base_filter_change_state;
  trans_class->stop = gst_cl_base_filter_stop;
  gst_cl_base_install_negotiation (trans_class);
  gst_cl_base_install_events (trans_class);
  gst_cl_base_install_frames (trans_class);

  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_FILTER, 0);
}

static void
gst_cl_base_filter_init (GstClBaseFilter *self)
{
  GstClBaseFilterPrivate *priv = gst_cl_base_get_private (self);
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  priv->selector = g_strdup (DEFAULT_DEVICE);
  priv->depth = DEFAULT_DEPTH;
  gst_cl_progress_init (&priv->progress, trans);
  priv->flight = gst_cl_flight_new (trans, &priv->progress);

  gst_cl_base_set_up_pads (trans);
  gst_base_transform_set_qos_enabled (trans, TRUE);
}
