/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clconvertscale
 * @title: clconvertscale
 *
 * Crops, turns, scales, converts and tone-maps video on an OpenCL device, and
 * draws its subtitles.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clconvertscale ! \
 *     video/x-raw,format=BGRx,width=1280 ! autovideosink
 * ]|
 */

#include "elements/combiner/gstclattach.h"
#include "elements/gstclbasefilter.h"
#include "gstclconvertcaps.h"
#include "gstcloverlaycaps.h"
#include "elements/preset/gstclpreset.h"
#include "elements/gstclproperties.h"
#include "video/gstclcolorimetry.h"
#include "steps/convert/gstclconvert.h"
#include "steps/overlay/gstcloverlay.h"

enum { CONVERT, OVERLAY };

G_DECLARE_FINAL_TYPE (GstClConvertScale, gst_cl_convert_scale, GST,
    CL_CONVERT_SCALE, GstClBaseFilter)

struct _GstClConvertScale {
  GstClBaseFilter parent;

  GstClMapping way_back; /* for clicks; under the object lock */
  gint knows_peers;      /* atomic: the neighbours were asked about overlays */

  /* The streaming thread's own. */
  GstVideoInfo source, target;
  GstClConversion conversion;
  GBytes *data;             /* the step's: a copy of the conversion */
  GstClGeometry negotiated; /* what the output caps are chosen for */
  GstVideoOrientationMethod tagged[2]; /* by GstTagScope; CUSTOM if none is */
  gboolean is_negotiated, is_size_free, rewrites_tags, has_refused, has_warned;
  /* Whether the stream may bring overlays, whether the frame at hand does, and
   * whether downstream would draw them. */
  gboolean expects_overlay, has_overlay, peer_takes_overlay;
  GstClOverlayKind overlay_kind;
};

G_DEFINE_TYPE_WITH_CODE (
    GstClConvertScale, gst_cl_convert_scale, GST_TYPE_CL_BASE_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init);
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
GST_ELEMENT_REGISTER_DEFINE (clconvertscale, "clconvertscale", GST_RANK_NONE,
    gst_cl_convert_scale_get_type ());

#define PARENT_CLASS \
  GST_BASE_TRANSFORM_CLASS (gst_cl_convert_scale_parent_class)

/* Geometry */

static gint
get_number (const GstClSettings *settings, guint index)
{
  return (gint) settings->of->numbers[index];
}

static gboolean
follows_tag (const GstClSettings *settings)
{
  return get_number (settings, GST_CL_CONVERT_DIRECTION) ==
      GST_VIDEO_ORIENTATION_AUTO;
}

static GstVideoOrientationMethod
get_direction (const GstClConvertScale *self, const GstClSettings *settings)
{
  if (!follows_tag (settings))
    return get_number (settings, GST_CL_CONVERT_DIRECTION);
  return self->tagged[GST_TAG_SCOPE_STREAM] != GST_VIDEO_ORIENTATION_CUSTOM
      ? self->tagged[GST_TAG_SCOPE_STREAM]
      : self->tagged[GST_TAG_SCOPE_GLOBAL];
}

/* Both leave the geometry as it is if they fail. */
static gboolean
read_crop (GstClGeometry *geometry, const GstClSettings *settings,
    const GstVideoInfo *source, GError **error)
{
  gint left = get_number (settings, GST_CL_CONVERT_CROP_LEFT);
  gint right = get_number (settings, GST_CL_CONVERT_CROP_RIGHT);
  gint top = get_number (settings, GST_CL_CONVERT_CROP_TOP);
  gint bottom = get_number (settings, GST_CL_CONVERT_CROP_BOTTOM);

  if (left >= source->width - right || top >= source->height - bottom) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "A crop of %d left, %d right, %d top and %d bottom leaves nothing of a "
        "%dx%d frame",
        left, right, top, bottom, source->width, source->height);
    return FALSE;
  }
  geometry->crop = (GstVideoRectangle){ left, top, source->width - left - right,
    source->height - top - bottom };
  return TRUE;
}

static gboolean
set_turn (GstClGeometry *geometry, GstVideoOrientationMethod direction,
    const GstVideoInfo *source, GError **error)
{
  GstClGeometry turned = *geometry;

  gst_cl_geometry_set_direction (&turned, direction);
  /* Most mixed streams have no interlaced frame at all. */
  if (turned.is_transposed && GST_VIDEO_INFO_IS_INTERLACED (source) &&
      source->interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A quarter turn needs progressive frames; deinterlace first");
    return FALSE;
  }
  *geometry = turned;
  return TRUE;
}

/* What cannot be done stays as it is in the geometry. The exception is a tag's
 * turn: that is left to downstream, and so is no failure. */
static gboolean
read_geometry (const GstClConvertScale *self, GstClGeometry *geometry,
    const GstClSettings *settings, const GstVideoInfo *source, GError **error)
{
  gboolean has_crop = read_crop (geometry, settings, source, error);

  if (follows_tag (settings))
    gst_cl_geometry_set_direction (geometry, GST_VIDEO_ORIENTATION_IDENTITY);
  return (set_turn (geometry, get_direction (self, settings), source,
              has_crop ? error : NULL) ||
             follows_tag (settings)) &&
      has_crop;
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

/* Tags */

/* Takes the event, and returns the one to send on. */
static GstEvent *
rewrite_orientation (const GstClConvertScale *self, GstEvent *event)
{
  GstVideoOrientationMethod direction;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  if (!self->rewrites_tags ||
      !gst_video_orientation_from_tag (tags, &direction))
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
static gboolean
applies_tag (const GstClConvertScale *self, const GstClSettings *settings)
{
  return follows_tag (settings) &&
      (!self->is_negotiated ||
          set_turn (&(GstClGeometry){ 0 }, get_direction (self, settings),
              &self->source, NULL));
}

/* Sends the stream's tags again if they no longer tell what is left to do. */
static void
update_tags (GstClConvertScale *self, const GstClSettings *settings)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  GstEvent *event;

  if (self->rewrites_tags == applies_tag (self, settings))
    return;
  self->rewrites_tags = !self->rewrites_tags;
  for (guint i = 0;
       (event = gst_pad_get_sticky_event (trans->sinkpad, GST_EVENT_TAG, i));
       i++)
    PARENT_CLASS->sink_event (trans, rewrite_orientation (self, event));
}

/* The step's data */

static void
update_geometry (GstClConvertScale *self, const GstClSettings *settings)
{
  GstClGeometry *geometry = &self->conversion.geometry;
  const GstClGeometry *old = &self->negotiated;
  g_autoptr (GError) error = NULL;

  read_geometry (self, geometry, settings, &self->source, &error);
  if (error && !self->has_warned)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("%s. %s", error->message,
            error->domain == GST_STREAM_ERROR && follows_tag (settings)
                ? "The orientation tag stays."
                : "The previous one stays."),
        (NULL));
  self->has_warned = error != NULL;

  /* A zoom within a fixed size leaves the caps and the pool alone. */
  if (geometry->is_transposed != old->is_transposed ||
      (self->is_size_free &&
          (geometry->crop.w != old->crop.w || geometry->crop.h != old->crop.h)))
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
  gst_cl_geometry_place (geometry, &self->source, &self->target,
      get_number (settings, GST_CL_CONVERT_ADD_BORDERS));
}

/* A zoom from the whole frame needs its program from the start, so a controller
 * keeps the step on. */
static void
complete_settings (GstClBaseFilter *filter, GstClSettings *settings)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (filter);
  GstClConversion *conversion = &self->conversion;
  const GstClGeometry *geometry = &conversion->geometry;

  if (!self->is_negotiated)
    return;
  update_geometry (self, settings);

  gboolean is_urgent = follows_tag (settings) ||
      geometry->crop.w < self->source.width ||
      geometry->crop.h < self->source.height;
  /* No meta can tell downstream to turn a drawing. */
  gboolean blends = self->expects_overlay &&
      (!self->peer_takes_overlay ||
          (self->overlay_kind == GST_CL_OVERLAY_DRAWING &&
              gst_cl_geometry_reframes (
                  geometry, &self->source, &self->target)));
  gboolean converts =
      gst_cl_geometry_moves (geometry, &self->source, &self->target) ||
      changes_samples (&self->source, &self->target) ||
      gst_object_has_active_control_bindings (GST_OBJECT (self));

  conversion->need = !converts && !self->has_overlay ? GST_CL_CONVERT_IDLE
      : is_urgent                                    ? GST_CL_CONVERT_URGENT
                                                     : GST_CL_CONVERT_WANTED;
  /* The plan works out its taps again only for other data. */
  if (!self->data ||
      memcmp (g_bytes_get_data (self->data, NULL), conversion,
          sizeof (*conversion)) != 0) {
    g_clear_pointer (&self->data, g_bytes_unref);
    self->data = g_bytes_new (conversion, sizeof (*conversion));
    GST_OBJECT_LOCK (self);
    self->way_back =
        gst_cl_mapping_invert (gst_cl_geometry_get_mapping (geometry));
    GST_OBJECT_UNLOCK (self);
  }
  for (guint i = CONVERT; i <= OVERLAY; i++)
    g_clear_pointer (&settings->of[i].data, g_bytes_unref);
  if (converts || blends)
    settings->of[CONVERT].data = g_bytes_ref (self->data);
  if (blends)
    settings->of[OVERLAY].data =
        g_bytes_new (&self->overlay_kind, sizeof (self->overlay_kind));
}

/* Caps */

/* By the properties, since it answers queries from any thread. */
static gboolean
crops_or_turns (GstClConvertScale *self)
{
  GstClEditor *editor = gst_cl_base_filter_get_editor (self);
  const GstClSettings *settings = gst_cl_editor_lock (editor);
  gboolean is_set = get_number (settings, GST_CL_CONVERT_DIRECTION) !=
      GST_VIDEO_ORIENTATION_IDENTITY;

  for (guint i = GST_CL_CONVERT_CROP_LEFT; i <= GST_CL_CONVERT_CROP_BOTTOM; i++)
    is_set |= get_number (settings, i) > 0;
  gst_cl_editor_unlock (editor);
  return is_set;
}

static gboolean
has_no_meta (
    GstCapsFeatures *features, GstStructure *structure, gpointer unused)
{
  return !gst_cl_caps_features_name_meta (features);
}

static GstCaps *
list_inputs (GstBaseTransform *trans, GstCaps *output)
{
  g_autoptr (GstCaps) same =
      PARENT_CLASS->transform_caps (trans, GST_PAD_SRC, output, NULL);
  g_autoptr (GstCaps) widened = gst_cl_convert_caps_widen (same);
  g_autoptr (GstCaps) plain = gst_cl_caps_remove_overlay (widened);

  gst_caps_filter_and_map_in_place (widened, has_no_meta, NULL);
  gst_caps_filter_and_map_in_place (plain, has_no_meta, NULL);

  g_autoptr (GstCaps) overlaid = gst_cl_caps_add_overlay (plain);
  GstCaps *result = gst_caps_merge (
      g_steal_pointer (&widened), gst_cl_caps_move (overlaid, GST_CL_ANYWHERE));

  /* Downstream's own frames come first, and other metas only with those. */
  return crops_or_turns (GST_CL_CONVERT_SCALE (trans))
      ? result
      : gst_caps_merge (g_steal_pointer (&same), result);
}

/* Downstream is not offered the input's own frames, or it could not be told
 * which colorimetry it has asked for. It is offered progressive ones, so that a
 * link that needs those can be made, and fails with an error that says why. */
static GstCaps *
list_outputs (GstBaseTransform *trans, GstCaps *input)
{
  g_autoptr (GstCaps) either = gst_caps_merge (
      gst_caps_copy (input), gst_cl_caps_remove_overlay (input));
  g_autoptr (GstCaps) same =
      PARENT_CLASS->transform_caps (trans, GST_PAD_SINK, either, NULL);
  GstCaps *result = gst_cl_convert_caps_widen (same);

  return gst_cl_caps_are_interlaced (input)
      ? gst_caps_merge (result, gst_cl_caps_set_modes (result, "progressive"))
      : result;
}

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  return gst_cl_caps_filter (
      gst_cl_caps_restrict_device (direction == GST_PAD_SRC
              ? gst_cl_caps_limit_overlay (
                    list_inputs (trans, caps), trans->sinkpad)
              : list_outputs (trans, caps)),
      filter);
}

static gboolean
refuse_to_deinterlace (GError **error)
{
  g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The input is interlaced, but downstream takes only progressive frames. "
      "Put cldeinterlace before this element");
  return FALSE;
}

static gboolean
check_input (GstClBaseFilter *filter, GstCaps *caps, GError **error)
{
  if (!gst_cl_caps_are_interlaced (caps))
    return TRUE;

  g_autoptr (GstCaps) accepted =
      gst_pad_peer_query_caps (GST_BASE_TRANSFORM_SRC_PAD (filter), NULL);

  return gst_caps_is_empty (accepted) || gst_cl_caps_allow_fields (accepted) ||
      refuse_to_deinterlace (error);
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
    GstCaps *choices)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);
  g_autoptr (GstCaps) frames = gst_cl_convert_caps_widen (caps);
  g_autoptr (GstCaps) previous = gst_pad_get_current_caps (trans->srcpad);
  GstVideoInfo source;

  if (gst_cl_caps_name_overlay (caps) &&
      !gst_cl_peer_names_overlay (trans->srcpad))
    gst_caps_take (&frames, gst_cl_caps_remove_overlay (frames));

  choices = gst_cl_convert_caps_prefer_window (
      choices, trans->srcpad, G_OBJECT_TYPE (self));

  /* If the geometry cannot be had, set_caps() says why. */
  self->negotiated = self->conversion.geometry;
  if (gst_cl_caps_read (caps, &source))
    read_geometry (self, &self->negotiated,
        gst_cl_base_filter_get_settings (self), &source, NULL);
  return gst_cl_convert_caps_fixate (caps, previous, &self->negotiated,
      gst_cl_caps_choose_place (
          trans->srcpad, caps, frames, choices, GST_TYPE_CL_BASE_FILTER),
      &self->is_size_free);
}

/* The last good geometry can stay only while the input does. */
static gboolean
check_caps (GstClConvertScale *self, const GstVideoInfo *source,
    const GstVideoInfo *target, GError **error)
{
  gboolean has_same_input =
      self->is_negotiated && gst_video_info_is_equal (source, &self->source);
  g_autoptr (GError) cause = NULL;

  if (source->interlace_mode != target->interlace_mode)
    return refuse_to_deinterlace (error);
  if (has_same_input ||
      read_geometry (self, &(GstClGeometry){ 0 },
          gst_cl_base_filter_get_settings (self), source, &cause))
    return gst_cl_convert_caps_check_light (
        &source->colorimetry, &target->colorimetry, error);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);
  g_autoptr (GError) error = NULL;
  GstVideoInfo source, target;

  if (!gst_cl_caps_read (incaps, &source) ||
      !gst_cl_caps_read (outcaps, &target))
    return FALSE;
  if (!check_caps (self, &source, &target, &error)) {
    /* Caps are sticky, so those that are refused come again and again. */
    if (!self->has_refused)
      gst_cl_post_error (GST_ELEMENT (self), error);
    self->has_refused = TRUE;
    return FALSE;
  }

  /* Upstream draws its overlays for the output's size. */
  if (self->is_negotiated && gst_cl_caps_name_overlay (incaps) &&
      (target.width != self->target.width ||
          target.height != self->target.height))
    gst_base_transform_reconfigure_sink (trans);
  self->expects_overlay =
      self->has_overlay || gst_cl_caps_name_overlay (incaps);
  self->peer_takes_overlay = gst_cl_caps_name_overlay (outcaps);
  g_atomic_int_set (&self->knows_peers, FALSE);
  self->source = source;
  self->target = target;
  self->is_negotiated = TRUE;
  self->has_refused = FALSE;
  self->conversion.peaks = gst_cl_peaks_from_caps (incaps);
  self->conversion.keeps_alpha =
      gst_cl_has_alpha (source.finfo) && gst_cl_has_alpha (target.finfo);
  return PARENT_CLASS->set_caps (trans, incaps, outcaps);
}

static gboolean
propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);
  gboolean is_answered =
      PARENT_CLASS->propose_allocation (trans, decide_query, query);

  if (self->is_negotiated)
    gst_cl_propose_overlay (query, &self->target);
  return is_answered || self->expects_overlay;
}

/* Events and frames */

static void
forget_tags (GstClConvertScale *self)
{
  self->tagged[GST_TAG_SCOPE_STREAM] = GST_VIDEO_ORIENTATION_CUSTOM;
  self->tagged[GST_TAG_SCOPE_GLOBAL] = GST_VIDEO_ORIENTATION_CUSTOM;
}

static gboolean
handle_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);
  GstVideoOrientationMethod direction;
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    forget_tags (self);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    if (gst_video_orientation_from_tag (tags, &direction))
      self->tagged[gst_tag_list_get_scope (tags)] = direction;
    gst_cl_base_filter_renew_settings (self);
    update_tags (self, gst_cl_base_filter_get_settings (self));
    event = rewrite_orientation (self, event);
  }
  return PARENT_CLASS->sink_event (trans, event);
}

static gboolean
handle_src_event (GstBaseTransform *trans, GstEvent *event)
{
  gdouble point[2];

  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE)
    g_atomic_int_set (&GST_CL_CONVERT_SCALE (trans)->knows_peers, FALSE);
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION &&
      gst_navigation_event_get_coordinates (event, &point[0], &point[1])) {
    GST_OBJECT_LOCK (trans);
    gst_cl_map_point (&GST_CL_CONVERT_SCALE (trans)->way_back, point);
    GST_OBJECT_UNLOCK (trans);
    event = gst_event_make_writable (event);
    gst_navigation_event_set_coordinates (event, point[0], point[1]);
  }
  return PARENT_CLASS->src_event (trans, event);
}

static gboolean
answer_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  return gst_cl_query_seeks_mover (query, trans) ||
      PARENT_CLASS->query (trans, direction, query);
}

static void
inspect (
    GstClBaseFilter *filter, const GstClSettings *settings, GstBuffer *input)
{
  update_tags (GST_CL_CONVERT_SCALE (filter), settings);
}

/* Downstream is asked about overlays once it has the caps, as passthrough makes
 * no allocation query of its own. */
static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **unused)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);

  self->has_overlay =
      gst_buffer_get_video_overlay_composition_meta (trans->queued_buf) != NULL;
  self->expects_overlay |= self->has_overlay;
  if (self->expects_overlay && !g_atomic_int_get (&self->knows_peers) &&
      gst_cl_base_filter_negotiate (GST_ELEMENT (self)) == GST_FLOW_OK &&
      gst_cl_output_queue_drain (gst_cl_base_filter_get_runner (self)->queue)) {
    g_atomic_int_set (&self->knows_peers, TRUE);
    self->peer_takes_overlay = gst_cl_peer_takes_overlay (trans->srcpad);
    self->overlay_kind = gst_cl_pad_follows_drawing (trans->sinkpad)
        ? GST_CL_OVERLAY_DRAWING
        : GST_CL_OVERLAY_SUBTITLES;
  }
  return PARENT_CLASS->generate_output (trans, unused);
}

static GstFlowReturn
transform (GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  const GstClPlan *plan =
      gst_cl_runner_get_plan (gst_cl_base_filter_get_runner (trans));
  GstFlowReturn result = PARENT_CLASS->transform (trans, inbuf, outbuf);
  GstVideoOverlayCompositionMeta *meta;

  while (plan->settings.of[OVERLAY].data &&
      (meta = gst_buffer_get_video_overlay_composition_meta (outbuf)))
    gst_buffer_remove_meta (outbuf, &meta->meta);
  return result;
}

/* The object */

static void
stop (GstClBaseFilter *filter)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (filter);

  self->is_negotiated = self->has_refused = self->has_warned = FALSE;
  self->expects_overlay = self->has_overlay = FALSE;
  g_clear_pointer (&self->data, g_bytes_unref);
  forget_tags (self);
}

static void
gst_cl_convert_scale_class_init (GstClConvertScaleClass *klass)
{
  static const GstClStep *const steps[] = {
    [CONVERT] = &gst_cl_convert_step, [OVERLAY] = &gst_cl_overlay_step, NULL
  };
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_cl_properties_install (G_OBJECT_CLASS (klass), steps);

  trans_class->transform_caps = transform_caps;
  trans_class->fixate_caps = fixate_caps;
  trans_class->set_caps = set_caps;
  trans_class->propose_allocation = propose_allocation;
  trans_class->generate_output = generate_output;
  trans_class->transform = transform;
  trans_class->sink_event = handle_sink_event;
  trans_class->src_event = handle_src_event;
  trans_class->query = answer_query;
  klass->parent_class.stop = stop;
  klass->parent_class.complete_settings = complete_settings;
  klass->parent_class.check_input = check_input;
  klass->parent_class.inspect = inspect;
  gst_cl_base_filter_class_set_up (&klass->parent_class, "clconvertscale",
      steps, NULL, GST_CL_ANYWHERE, GST_CL_ANYWHERE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL converter and scaler", "Filter/Converter/Video/Scaler/Colorspace",
      "Crops, turns, scales, converts and tone-maps video on a GPU or CPU",
      GST_CL_AUTHOR);
}

static void
gst_cl_convert_scale_init (GstClConvertScale *self)
{
  forget_tags (self);
  self->conversion.geometry.crop = (GstVideoRectangle){ 0, 0, 1, 1 };
  self->conversion.geometry.mover = self;
  self->way_back = gst_cl_placement_new (self->conversion.geometry.crop);
  /* Or a scaler upstream would shrink the frame before the crop. */
  gst_base_transform_set_prefer_passthrough (GST_BASE_TRANSFORM (self), FALSE);
}
