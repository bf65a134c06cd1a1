/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clconvertscale
 * @title: clconvertscale
 *
 * Crops, turns, scales, converts and tone-maps video on an OpenCL device.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clconvertscale ! \
 *     video/x-raw,format=BGRx,width=1280 ! autovideosink
 * ]|
 */

#include "engine/gstclboxes.h"
#include "gstclbasefilter.h"
#include "gstclconvertcaps.h"
#include "gstclpreset.h"
#include "gstclproperties.h"
#include "steps/gstclcolorimetry.h"
#include "steps/gstclconvert.h"
#include "steps/gstclsamples.h"

enum { PROP_VIDEO_DIRECTION = 1 };

G_DECLARE_FINAL_TYPE (GstClConvertScale, gst_cl_convert_scale, GST,
    CL_CONVERT_SCALE, GstClBaseFilter)

struct _GstClConvertScale {
  GstClBaseFilter parent;

  gint direction; /* atomic */

  /* The streaming thread's own, so that caps and frames follow one geometry. */
  GstVideoInfo source, target;
  GstClConversion conversion;
  GstClGeometry negotiated;            /* what the output caps are chosen for */
  GstVideoOrientationMethod tagged[2]; /* by GstTagScope; CUSTOM if none is */
  gboolean is_negotiated, is_size_free, rewrites_tags, has_refused, has_warned;
};

G_DEFINE_TYPE_WITH_CODE (
    GstClConvertScale, gst_cl_convert_scale, GST_TYPE_CL_BASE_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init);
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
GST_ELEMENT_REGISTER_DEFINE (clconvertscale, "clconvertscale", GST_RANK_NONE,
    gst_cl_convert_scale_get_type ());

#define PARENT_CLASS \
  GST_BASE_TRANSFORM_CLASS (gst_cl_convert_scale_parent_class)

/* Caps are sticky, so those that are refused come again and again. */
static void
refuse_caps (GstClConvertScale *self, const GError *error)
{
  if (!self->has_refused)
    gst_cl_post_error (GST_ELEMENT (self), error);
  self->has_refused = TRUE;
}

static gint
get_number (GstClConvertScale *self, guint index)
{
  gdouble number = gst_cl_base_filter_lock_settings (self)->of->numbers[index];

  gst_cl_base_filter_unlock_settings (self, FALSE);
  return (gint) number;
}

static GstVideoOrientationMethod
get_direction (GstClConvertScale *self)
{
  GstVideoOrientationMethod direction = g_atomic_int_get (&self->direction);

  if (direction != GST_VIDEO_ORIENTATION_AUTO)
    return direction;
  return self->tagged[GST_TAG_SCOPE_STREAM] != GST_VIDEO_ORIENTATION_CUSTOM
      ? self->tagged[GST_TAG_SCOPE_STREAM]
      : self->tagged[GST_TAG_SCOPE_GLOBAL];
}

/* Sets the crop and the direction from the properties, unless that fails. */
static gboolean
read_geometry (
    GstClConvertScale *self, const GstVideoInfo *source, GError **error)
{
  GstClGeometry geometry = self->conversion.geometry;
  const gdouble *numbers = gst_cl_base_filter_lock_settings (self)->of->numbers;
  gint left = (gint) numbers[GST_CL_CONVERT_CROP_LEFT];
  gint right = (gint) numbers[GST_CL_CONVERT_CROP_RIGHT];
  gint top = (gint) numbers[GST_CL_CONVERT_CROP_TOP];
  gint bottom = (gint) numbers[GST_CL_CONVERT_CROP_BOTTOM];

  gst_cl_base_filter_unlock_settings (self, FALSE);
  gst_cl_geometry_set_direction (&geometry, get_direction (self));
  if (left >= source->width - right || top >= source->height - bottom) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "A crop of %d left, %d right, %d top and %d bottom leaves nothing of a "
        "%dx%d frame",
        left, right, top, bottom, source->width, source->height);
    return FALSE;
  }
  if (geometry.is_transposed && GST_VIDEO_INFO_IS_INTERLACED (source)) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A quarter turn needs progressive frames; deinterlace first");
    return FALSE;
  }
  geometry.crop = (GstVideoRectangle){ left, top, source->width - left - right,
    source->height - top - bottom };
  self->conversion.geometry = geometry;
  return TRUE;
}

static gboolean
changes_samples (const GstVideoInfo *source, const GstVideoInfo *target)
{
  const GstVideoFormatInfo *finfo = source->finfo;
  guint sites = (finfo->w_sub[1] ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
      (finfo->h_sub[1] ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);

  return finfo != target->finfo || gst_cl_changes_colour (source, target) ||
      (source->chroma_site ^ target->chroma_site) & sites;
}

/* Gives the step its data. A zoom from the whole frame needs its program from
 * the start, so a controller keeps the step on. */
static void
update_step (GstClConvertScale *self)
{
  GstClConversion *conversion = &self->conversion;

  gst_cl_geometry_place (&conversion->geometry, &self->source, &self->target,
      get_number (self, GST_CL_CONVERT_ADD_BORDERS));

  gboolean is_on = gst_cl_geometry_moves (
                       &conversion->geometry, &self->source, &self->target) ||
      changes_samples (&self->source, &self->target) ||
      gst_object_has_active_control_bindings (GST_OBJECT (self));
  GstClStepSettings *settings = gst_cl_base_filter_lock_settings (self)->of;
  gconstpointer old = gst_cl_step_get_data (settings);
  gboolean has_changed = old
      ? !is_on || memcmp (old, conversion, sizeof (*conversion)) != 0
      : is_on;

  if (has_changed) {
    g_clear_pointer (&settings->data, g_bytes_unref);
    if (is_on)
      settings->data = g_bytes_new (conversion, sizeof (*conversion));
  }
  gst_cl_base_filter_unlock_settings (self, has_changed);
}

/* Caps */

static gboolean
crops_or_turns (GstClConvertScale *self)
{
  gboolean is_set =
      g_atomic_int_get (&self->direction) != GST_VIDEO_ORIENTATION_IDENTITY;

  for (guint i = GST_CL_CONVERT_CROP_LEFT; i <= GST_CL_CONVERT_CROP_BOTTOM; i++)
    is_set |= get_number (self, i) > 0;
  return is_set;
}

static gboolean
has_no_meta (
    GstCapsFeatures *features, GstStructure *structure, gpointer unused)
{
  return !gst_cl_caps_features_name_meta (features);
}

/* Upstream is offered downstream's own frames first, and an overlay only with
 * those. Downstream is not offered the input's, or it could not be told which
 * colorimetry it has asked for. */
static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) same =
      PARENT_CLASS->transform_caps (trans, direction, caps, NULL);
  GstCaps *result = gst_cl_convert_caps_widen (same);

  if (direction == GST_PAD_SRC) {
    gst_caps_filter_and_map_in_place (result, has_no_meta, NULL);
    if (!crops_or_turns (GST_CL_CONVERT_SCALE (trans)))
      result = gst_caps_merge (g_steal_pointer (&same), result);
  }
  return gst_cl_caps_filter (result, filter);
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
    GstCaps *choices)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);
  g_autoptr (GstCaps) frames = gst_cl_convert_caps_widen (caps);
  g_autoptr (GstCaps) previous = gst_pad_get_current_caps (trans->srcpad);

  return gst_cl_convert_caps_fixate (caps, previous, &self->negotiated,
      gst_cl_caps_choose_place (
          trans->srcpad, caps, frames, choices, GST_TYPE_CL_BASE_FILTER),
      &self->is_size_free);
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);
  g_autoptr (GError) error = NULL;

  self->is_negotiated = gst_cl_caps_read (incaps, &self->source) &&
      gst_cl_caps_read (outcaps, &self->target) &&
      gst_cl_convert_caps_check_light (
          &self->source.colorimetry, &self->target.colorimetry, &error);
  if (error)
    refuse_caps (self, error);
  if (!self->is_negotiated)
    return FALSE;

  self->has_refused = FALSE;
  self->conversion.peaks = gst_cl_peaks_from_caps (incaps);
  self->conversion.keeps_alpha = gst_cl_has_alpha (self->source.finfo) &&
      gst_cl_has_alpha (self->target.finfo);
  update_step (self);
  return PARENT_CLASS->set_caps (trans, incaps, outcaps);
}

/* Events */

/* Takes the event, and returns the one to send on. */
static GstEvent *
read_orientation (GstClConvertScale *self, GstEvent *event)
{
  GstVideoOrientationMethod direction;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  if (!gst_video_orientation_from_tag (tags, &direction))
    return event;
  self->tagged[gst_tag_list_get_scope (tags)] = direction;
  if (!self->rewrites_tags)
    return event;

  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (
      tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);

  GstEvent *upright = gst_event_new_tag (tags);

  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return upright;
}

/* Downstream turns by the tag whatever this element does not. */
static void
update_tags (GstClConvertScale *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  gboolean is_auto =
      g_atomic_int_get (&self->direction) == GST_VIDEO_ORIENTATION_AUTO;
  GstEvent *event;

  if (self->rewrites_tags == is_auto)
    return;
  self->rewrites_tags = is_auto;
  for (guint i = 0;
       (event = gst_pad_get_sticky_event (trans->sinkpad, GST_EVENT_TAG, i));
       i++)
    PARENT_CLASS->sink_event (trans, read_orientation (self, event));
}

static gboolean
check_caps (GstClConvertScale *self, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstVideoInfo source;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (gst_cl_caps_read (caps, &source) &&
      !read_geometry (self, &source, &error))
    refuse_caps (self, error);
  self->negotiated = self->conversion.geometry;
  return error == NULL;
}

static gboolean
handle_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    self->tagged[GST_TAG_SCOPE_STREAM] = GST_VIDEO_ORIENTATION_CUSTOM;
    self->tagged[GST_TAG_SCOPE_GLOBAL] = GST_VIDEO_ORIENTATION_CUSTOM;
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    update_tags (self);
    event = read_orientation (self, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS &&
      !check_caps (self, event)) {
    self->is_negotiated = FALSE;
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT_CLASS->sink_event (trans, event);
}

static gboolean
handle_src_event (GstBaseTransform *trans, GstEvent *event)
{
  gdouble point[2];
  const GstClConversion *conversion =
      gst_cl_step_get_data (gst_cl_base_filter_lock_settings (trans)->of);

  if (conversion && GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION &&
      gst_navigation_event_get_coordinates (event, &point[0], &point[1])) {
    gst_cl_geometry_map_back (&conversion->geometry, point);
    event = gst_event_make_writable (event);
    gst_navigation_event_set_coordinates (event, point[0], point[1]);
  }
  gst_cl_base_filter_unlock_settings (trans, FALSE);
  return PARENT_CLASS->src_event (trans, event);
}

/* Frames */

static void
before_transform (GstBaseTransform *trans, GstBuffer *input)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);
  const GstClGeometry *old = &self->negotiated;
  const GstClGeometry *now = &self->conversion.geometry;
  g_autoptr (GError) error = NULL;

  PARENT_CLASS->before_transform (trans, input);
  if (!self->is_negotiated)
    return;
  update_tags (self);
  if (!read_geometry (self, &self->source, &error) && !self->has_warned)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("%s. The previous crop and direction stay.", error->message), (NULL));
  self->has_warned = error != NULL;

  /* A zoom within a fixed size leaves the caps and the pool alone. */
  if (now->is_transposed != old->is_transposed ||
      (self->is_size_free &&
          (now->crop.w != old->crop.w || now->crop.h != old->crop.h))) {
    self->negotiated = *now;
    gst_base_transform_reconfigure_src (trans);
  }
  update_step (self);
}

static void
update_metas (GstClBaseFilter *filter, GstBuffer *output)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (filter);
  const GstClGeometry *geometry = &self->conversion.geometry;

  if (gst_cl_geometry_moves (geometry, &self->source, &self->target))
    gst_cl_boxes_map (output, geometry);
}

/* The object */

static gboolean
stop (GstBaseTransform *trans)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);

  self->is_negotiated = self->has_refused = self->has_warned = FALSE;
  return PARENT_CLASS->stop (trans);
}

static void
gst_cl_convert_scale_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_VIDEO_DIRECTION)
    g_atomic_int_set (
        &GST_CL_CONVERT_SCALE (object)->direction, g_value_get_enum (value));
  else
    gst_cl_property_set_number (object, id, value);
}

static void
gst_cl_convert_scale_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_VIDEO_DIRECTION)
    g_value_set_enum (
        value, g_atomic_int_get (&GST_CL_CONVERT_SCALE (object)->direction));
  else
    gst_cl_property_get_number (object, id, value);
}

static void
gst_cl_convert_scale_class_init (GstClConvertScaleClass *klass)
{
  static const GstClStep *const steps[] = { &gst_cl_convert_step, NULL };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_convert_scale_set_property;
  object_class->get_property = gst_cl_convert_scale_get_property;
  gst_cl_properties_install (object_class, steps);
  g_object_class_override_property (
      object_class, PROP_VIDEO_DIRECTION, "video-direction");

  trans_class->stop = stop;
  trans_class->transform_caps = transform_caps;
  trans_class->fixate_caps = fixate_caps;
  trans_class->set_caps = set_caps;
  trans_class->sink_event = handle_sink_event;
  trans_class->src_event = handle_src_event;
  trans_class->before_transform = before_transform;
  klass->parent_class.update_metas = update_metas;
  gst_cl_base_filter_class_set_up (&klass->parent_class, "clconvertscale",
      steps, GST_CL_ALL_FORMATS, GST_CL_ANYWHERE, GST_CL_ANYWHERE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL converter and scaler", "Filter/Converter/Video/Scaler/Colorspace",
      "Crops, turns, scales, converts and tone-maps video on a GPU or CPU",
      GST_CL_AUTHOR);
}

static void
gst_cl_convert_scale_init (GstClConvertScale *self)
{
  self->tagged[GST_TAG_SCOPE_STREAM] = GST_VIDEO_ORIENTATION_CUSTOM;
  /* Or a scaler upstream would shrink the frame before the crop. */
  gst_base_transform_set_prefer_passthrough (GST_BASE_TRANSFORM (self), FALSE);
}
