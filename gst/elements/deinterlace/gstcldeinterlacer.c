/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cldeinterlace
 * @title: cldeinterlace
 *
 * Makes progressive frames of interlaced ones on an OpenCL device, and restores
 * the pictures of a film exactly.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=broadcast.ts ! decodebin ! cldeinterlace ! \
 *     clconvertscale ! autovideosink
 * ]|
 */

#include "elements/gstclbasefilter.h"
#include "elements/gstclproperties.h"
#include "elements/preset/gstclpreset.h"
#include "gstclfieldcaps.h"
#include "gstclfieldmetas.h"

G_DECLARE_FINAL_TYPE (
    GstClDeinterlace, gst_cl_deinterlace, GST, CL_DEINTERLACE, GstClBaseFilter)

struct _GstClDeinterlace {
  GstClBaseFilter parent;

  /* The streaming thread writes these under the object lock. Once a stream has
   * rules, they change only between two buffers, with no field held. */
  GstClFieldRules rules;
  gboolean has_rules;

  /* The streaming thread's own. */
  GstClFieldRules asked; /* the latest properties, which may be refused */
  GstVideoInfo source, target;
  GstClFieldQueue queue;
  const GstClField *field; /* that is being made into a frame */
  GstClFieldJob job;
  guint32 last_taken; /* id of the last buffer that was searched for captions */
  guint32 last_made;  /* id of the last buffer that a frame was made from */
  GstBuffer *captions;  /* that are yet to go out, or NULL */
  GstFlowReturn result; /* the last that upstream was given */
};

G_DEFINE_TYPE_WITH_CODE (GstClDeinterlace, gst_cl_deinterlace,
    GST_TYPE_CL_BASE_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init))
GST_ELEMENT_REGISTER_DEFINE (cldeinterlace, "cldeinterlace", GST_RANK_NONE,
    gst_cl_deinterlace_get_type ());

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_deinterlace_parent_class)

/* Settings */

static gint
get_number (GstClDeinterlace *self, guint index)
{
  return (gint) gst_cl_base_filter_get_settings (self)->of->numbers[index];
}

static GstClFieldRules
read_rules (const GstClSettings *settings)
{
  const gdouble *numbers = settings->of->numbers;

  return (GstClFieldRules){ (gint) numbers[GST_CL_DEINTERLACE_MODE],
    (gint) numbers[GST_CL_DEINTERLACE_FIELDS] };
}

/* From any thread. */
static GstClFieldRules
get_rules (gpointer filter)
{
  const GstClDeinterlace *self = filter;
  GstClEditor *editor = gst_cl_base_filter_get_editor (filter);
  const GstClSettings *edited = gst_cl_editor_lock (editor);
  GstClFieldRules rules = self->has_rules ? self->rules : read_rules (edited);

  gst_cl_editor_unlock (editor);
  return rules;
}

static void
set_rules (GstClDeinterlace *self, GstClFieldRules rules)
{
  GST_OBJECT_LOCK (self);
  self->rules = rules;
  self->has_rules = TRUE;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
is_active (const GstClDeinterlace *self)
{
  return self->source.finfo && !GST_VIDEO_INFO_IS_INTERLACED (&self->target) &&
      (GST_VIDEO_INFO_IS_INTERLACED (&self->source) ||
          self->rules.mode == GST_CL_MODE_INTERLACED);
}

static gboolean
is_doubled (const GstClDeinterlace *self)
{
  const GstVideoInfo *source = &self->source, *target = &self->target;

  if (self->rules.fields != GST_CL_FIELDS_AUTO)
    return self->rules.fields == GST_CL_FIELDS_ALL;
  return source->fps_n == 0 ||
      gst_util_fraction_compare (
          source->fps_n, source->fps_d, target->fps_n, target->fps_d) != 0;
}

static guint
get_reach (GstClDeinterlace *self)
{
  return is_active (self) &&
          get_number (self, GST_CL_DEINTERLACE_METHOD) != GST_CL_METHOD_LINEAR
      ? GST_CL_FIELD_REACH
      : 0;
}

static void
complete_settings (GstClBaseFilter *filter, GstClSettings *settings)
{
  GstClDeinterlace *self = GST_CL_DEINTERLACE (filter);

  g_clear_pointer (&settings->of->data, g_bytes_unref);
  if (is_active (self))
    settings->of->data = g_bytes_new (&self->job, sizeof (self->job));
  gst_cl_base_filter_set_delay (self, get_reach (self) > 0,
      is_active (self)
          ? GST_CL_FIELD_REACH << gst_cl_is_one_field (&self->source)
          : 0);
}

/* Caps and pools */

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  /* The first call spells out ANY features, and the second the changed ones. */
  g_autoptr (GstCaps) same =
      PARENT_CLASS->transform_caps (trans, direction, caps, NULL);
  g_autoptr (GstCaps) changed =
      gst_cl_field_caps_transform (same, direction, get_rules (trans));

  return PARENT_CLASS->transform_caps (trans, direction, changed, filter);
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
    GstCaps *taken)
{
  g_autoptr (GstCaps) choices = taken;
  g_autoptr (GstCaps) outputs =
      gst_cl_field_caps_list_outputs (caps, get_rules (trans));

  for (guint i = 0; i < gst_caps_get_size (outputs); i++) {
    g_autoptr (GstCaps) output = gst_caps_copy_nth (outputs, i);
    g_autoptr (GstCaps) anywhere = gst_cl_caps_move (output, GST_CL_ANYWHERE);

    if (gst_caps_can_intersect (choices, anywhere))
      return PARENT_CLASS->fixate_caps (trans, direction, output,
          gst_caps_intersect_full (
              choices, anywhere, GST_CAPS_INTERSECT_FIRST));
  }
  return gst_caps_new_empty ();
}

static gboolean
check_rules (
    gpointer filter, GstCaps *caps, GstClFieldRules rules, GError **error)
{
  g_autoptr (GstCaps) accepted =
      gst_pad_peer_query_caps (GST_BASE_TRANSFORM_SRC_PAD (filter), NULL);

  return gst_cl_field_caps_check (caps, accepted, rules, error);
}

static gboolean
check_input (GstClBaseFilter *filter, GstCaps *caps, GError **error)
{
  return check_rules (filter, caps, get_rules (filter), error);
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstClDeinterlace *self = GST_CL_DEINTERLACE (trans);

  return gst_cl_caps_read (incaps, &self->source) &&
      gst_cl_caps_read (outcaps, &self->target) &&
      PARENT_CLASS->set_caps (trans, incaps, outcaps);
}

/* Frames */

static void
give_captions (GstClDeinterlace *self, GstBuffer *frame)
{
  gst_cl_field_metas_replace_captions (frame, self->captions);
  gst_clear_buffer (&self->captions);
}

static GstFlowReturn
transform (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  GstClDeinterlace *self = GST_CL_DEINTERLACE (trans);
  const GstClField *field = self->field;
  GstFlowReturn result = PARENT_CLASS->transform (trans, inbuf, outbuf);

  if (!field || field->is_whole || !is_active (self))
    return result;

  gst_cl_field_metas_make_progressive (outbuf, field, is_doubled (self));
  give_captions (self, outbuf);
  if (field->picture->id == self->last_made && GST_BUFFER_IS_DISCONT (inbuf))
    GST_BUFFER_FLAG_UNSET (outbuf, GST_BUFFER_FLAG_DISCONT);
  self->last_made = field->picture->id;
  return result;
}

static gboolean
is_kept (const GstClDeinterlace *self, const GstClField *field)
{
  if (field->is_whole ||
      (field->is_alone && !gst_cl_is_one_field (&self->source)))
    return TRUE;
  /* Downstream has asked for interlaced frames while this one was held. */
  if (!is_active (self))
    return field->is_alone || field->place == 0;
  return is_doubled (self) ||
      (field->place < 2 &&
          field->is_bottom == (self->rules.fields == GST_CL_FIELDS_BOTTOM));
}

/* Captions wait for a frame, as a field may be left out or be too late. A
 * progressive frame keeps its own, unless others are to go before them. */
static void
take_captions (GstClDeinterlace *self, const GstClField *field)
{
  if (field->picture->id != self->last_taken &&
      (self->captions || !field->is_whole))
    gst_cl_field_metas_collect_captions (
        &self->captions, field->picture->buffer);
  self->last_taken = field->picture->id;
}

static GstFlowReturn
make_frame (GstClDeinterlace *self, const GstClField *field)
{
  GstBuffer *buffer = field->picture->buffer;
  GstClockTime pts = field->pts, duration = field->duration;
  GstClInput inputs[GST_CL_N_FIELDS];
  /* Which fields are kept depends on the caps. */
  GstFlowReturn result =
      gst_pad_needs_reconfigure (GST_BASE_TRANSFORM_SRC_PAD (self))
      ? gst_cl_base_filter_negotiate (GST_ELEMENT (self))
      : GST_FLOW_OK;

  take_captions (self, field);
  if (result != GST_FLOW_OK || !is_kept (self, field))
    return result;
  if (!is_doubled (self) && !field->is_whole) {
    pts = GST_BUFFER_PTS (buffer);
    duration = gst_cl_is_one_field (&self->source)
        ? 2 * duration
        : GST_BUFFER_DURATION (buffer);
  }

  self->job = gst_cl_field_queue_fill_inputs (&self->queue, inputs);
  if (field->is_whole && self->captions) {
    inputs->buffer = gst_buffer_make_writable (inputs->buffer);
    give_captions (self, inputs->buffer);
  }
  self->field = field;
  result = gst_cl_base_filter_make_frame (
      self, inputs, GST_CL_N_FIELDS, pts, duration);
  self->field = NULL;
  return MIN (result, GST_FLOW_OK);
}

/* Makes the frames of all fields that so many others follow. */
static GstFlowReturn
make_frames (GstClDeinterlace *self, guint reach)
{
  GstFlowReturn result = GST_FLOW_OK;
  GstClField *field;
  GstEvent *event;

  while ((field = gst_cl_field_queue_peek (&self->queue, reach))) {
    if (result == GST_FLOW_OK)
      result = make_frame (self, field);
    while ((event = g_queue_pop_head (&field->events)))
      PARENT_CLASS->sink_event (GST_BASE_TRANSFORM (self), event);
    gst_cl_field_queue_advance (&self->queue, get_reach (self));
  }
  return result;
}

/* For a break in the stream: the last fields go without later neighbours. */
static GstFlowReturn
finish_fields (GstClDeinterlace *self)
{
  GstFlowReturn result = make_frames (self, 0);

  gst_cl_field_queue_clear (&self->queue);
  return result;
}

static void
update_rules (GstClDeinterlace *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  g_autoptr (GError) error = NULL;

  gst_cl_base_filter_renew_settings (self);

  GstClFieldRules rules = read_rules (gst_cl_base_filter_get_settings (self));

  if (rules.mode == self->asked.mode && rules.fields == self->asked.fields)
    return;
  self->asked = rules;

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (trans->sinkpad);

  if (caps && !check_rules (self, caps, rules, &error)) {
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("%s. The previous mode and fields stay.", error->message), (NULL));
    return;
  }
  finish_fields (self);
  set_rules (self, rules);
  gst_base_transform_reconfigure_src (trans);
  gst_base_transform_reconfigure_sink (trans);
}

static GstFlowReturn
pass_buffer (GstClDeinterlace *self, GstBuffer *buffer)
{
  GstClInput inputs[GST_CL_N_FIELDS] = { { .buffer = buffer } };

  finish_fields (self);
  gst_clear_buffer (&self->captions);
  /* The plan has as many inputs, should new caps turn the step on. */
  for (guint i = 1; i < GST_CL_N_FIELDS; i++)
    inputs[i].buffer = gst_buffer_ref (buffer);
  self->job = (GstClFieldJob){ 0 };
  return gst_cl_base_filter_make_frame (self, inputs, GST_CL_N_FIELDS,
      GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
}

static GstFlowReturn
take_buffer (GstClDeinterlace *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&trans->queued_buf);

  update_rules (self);

  GstFlowReturn result = gst_cl_base_filter_negotiate (GST_ELEMENT (self));

  if (result != GST_FLOW_OK)
    return result;
  if (!is_active (self))
    return pass_buffer (self, g_steal_pointer (&buffer));

  gboolean is_whole = self->rules.mode != GST_CL_MODE_INTERLACED &&
      gst_cl_is_progressive (buffer, &self->source);

  /* A progressive buffer goes out as it is, but for its flags and metas. It
   * must be made writable before the field queue shares it. */
  if (is_whole)
    buffer = gst_buffer_make_writable (buffer);
  gst_cl_field_queue_add (&self->queue, buffer, &self->source, is_whole,
      get_number (self, GST_CL_DEINTERLACE_TFF), &trans->segment);
  if (is_whole)
    gst_cl_field_metas_make_progressive (buffer, NULL, is_doubled (self));
  buffer = NULL;
  return make_frames (self, get_reach (self));
}

static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **unused)
{
  GstClDeinterlace *self = GST_CL_DEINTERLACE (trans);

  self->result = take_buffer (self);
  return self->result;
}

/* Events and queries */

static gboolean
stop_flush (GstClDeinterlace *self, GstEvent *event)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  gboolean ok = PARENT_CLASS->sink_event (trans, event);

  gst_cl_field_queue_clear (&self->queue);
  gst_clear_buffer (&self->captions);
  gst_cl_base_filter_restore_events (self);
  return ok;
}

/* Rules that were refused while playing stay so, unless new caps allow them. */
static void
choose_rules (GstClDeinterlace *self, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gst_cl_base_filter_renew_settings (self);

  GstClFieldRules rules = read_rules (gst_cl_base_filter_get_settings (self));

  if (!self->has_rules || check_rules (self, caps, rules, NULL)) {
    self->asked = rules;
    set_rules (self, rules);
  }
}

static gboolean
handle_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClDeinterlace *self = GST_CL_DEINTERLACE (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    return stop_flush (self, event);

  GstFlowReturn result =
      gst_cl_event_is_break (event) ? finish_fields (self) : GST_FLOW_OK;

  /* Upstream would have posted these, had another buffer come to tell it. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && result != self->result &&
      (result == GST_FLOW_NOT_LINKED || result == GST_FLOW_NOT_NEGOTIATED))
    GST_ELEMENT_FLOW_ERROR (self, result);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    choose_rules (self, event);
  return (GST_EVENT_IS_SERIALIZED (event) &&
             gst_cl_field_queue_hold_event (&self->queue, event)) ||
      PARENT_CLASS->sink_event (trans, event);
}

static gboolean
answer_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstClDeinterlace *self = GST_CL_DEINTERLACE (trans);

  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN &&
      gst_pad_is_active (trans->sinkpad))
    finish_fields (self);
  return PARENT_CLASS->query (trans, direction, query);
}

/* The object */

static void
stop (GstClBaseFilter *filter)
{
  GstClDeinterlace *self = GST_CL_DEINTERLACE (filter);

  gst_cl_field_queue_clear (&self->queue);
  gst_clear_buffer (&self->captions);
  self->source.finfo = NULL;
  GST_OBJECT_LOCK (self);
  self->has_rules = FALSE;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_deinterlace_class_init (GstClDeinterlaceClass *klass)
{
  static const GstClStep *const steps[] = { &gst_cl_deinterlace_step, NULL };
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_cl_properties_install (G_OBJECT_CLASS (klass), steps);

  trans_class->transform_caps = transform_caps;
  trans_class->fixate_caps = fixate_caps;
  trans_class->set_caps = set_caps;
  trans_class->sink_event = handle_sink_event;
  trans_class->query = answer_query;
  trans_class->generate_output = generate_output;
  trans_class->transform = transform;
  klass->parent_class.stop = stop;
  klass->parent_class.complete_settings = complete_settings;
  klass->parent_class.check_input = check_input;
  gst_cl_base_filter_class_set_up (&klass->parent_class, "cldeinterlace", steps,
      GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE, GST_CL_ANYWHERE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL deinterlacer", "Filter/Effect/Video/Deinterlace",
      "Deinterlaces video and restores film on a GPU or CPU", GST_CL_AUTHOR);
}

static void
gst_cl_deinterlace_init (GstClDeinterlace *self)
{
}
