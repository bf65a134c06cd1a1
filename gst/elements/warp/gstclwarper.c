/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clwarp
 * @title: clwarp
 *
 * Straightens a lens, looks around a fisheye, squares a whiteboard and steadies
 * a shaky camera on an OpenCL device, with one resampling for all of that.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! clwarp stabilize=true ! clconvertscale !
 * autovideosink
 * ]|
 */

#include "elements/combiner/gstclattach.h"
#include "elements/gstclbasefilter.h"
#include "elements/gstclproperties.h"
#include "elements/preset/gstclpreset.h"
#include "gstclstabilizer.h"
#include "gstclwarpcaps.h"

enum { LENS, DISTORTION, MOTION, MATRIX, CORNERS, WARP };

G_DECLARE_FINAL_TYPE (GstClWarp, gst_cl_warp, GST, CL_WARP, GstClBaseFilter)

struct _GstClWarp {
  GstClBaseFilter parent;

  /* The warp step's data for the last frame, or NULL. The streaming thread
   * writes it under the object lock, since clicks go back by it. */
  GBytes *data;

  /* The streaming thread's own. */
  GstVideoInfo source, target;
  GstClSettings asked; /* the latest, of which a part may have been refused */
  GstClSettings good;  /* that the view and the perspective are made of */
  GstClLensView view;
  GstClHomography perspective;
  gboolean has_view, has_new_caps, has_refused, has_had_frame;
  gchar *warning; /* that the latest settings got, or NULL */
  GstClStabilizer stabilizer;
  guint delay;
};

G_DEFINE_TYPE_WITH_CODE (GstClWarp, gst_cl_warp, GST_TYPE_CL_BASE_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_PRESET, gst_cl_preset_interface_init))
GST_ELEMENT_REGISTER_DEFINE (
    clwarp, "clwarp", GST_RANK_NONE, gst_cl_warp_get_type ());

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_warp_parent_class)

/* Settings */

static gboolean
stabilizes (const GstClSettings *settings)
{
  return settings->of[MOTION].numbers[GST_CL_STABILIZE] != 0;
}

/* If two steps' properties fit each other, they replace the last good ones. */
static void
take_if_good (GstClWarp *self, guint first,
    gboolean (*check) (const GstClSettings *, GError **), GError **error)
{
  if (!check (&self->asked, *error ? NULL : error))
    return;
  for (guint i = first; i < first + 2; i++)
    gst_cl_step_settings_copy (&self->good.of[i], &self->asked.of[i]);
}

/* Returns whether the settings or the caps are new. */
static gboolean
follow_settings (GstClWarp *self, const GstClSettings *settings)
{
  g_autoptr (GError) error = NULL;
  gboolean is_new = self->has_new_caps;

  for (guint i = LENS; i < WARP; i++)
    is_new |=
        !gst_cl_step_settings_are_equal (&self->asked.of[i], &settings->of[i]);
  if (!is_new)
    return FALSE;
  self->has_new_caps = FALSE;
  gst_cl_settings_copy (&self->asked, settings);
  take_if_good (self, LENS, gst_cl_lens_check, &error);
  take_if_good (self, MATRIX, gst_cl_warp_check_perspective, &error);
  gst_cl_lens_view_init (
      &self->view, &self->good, &self->source, &self->target);
  self->perspective = gst_cl_warp_get_perspective (&self->good, &self->view);

  gchar *warning = error
      ? g_strdup_printf ("%s. The previous one stays.", error->message)
      : gst_cl_lens_find_mistake (settings, &self->source);

  if (warning && g_strcmp0 (warning, self->warning) != 0)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS, ("%s", warning), (NULL));
  g_free (self->warning);
  self->warning = warning;
  return TRUE;
}

static GstClWarpMap
make_map (const GstClWarp *self, const GstClSettings *settings)
{
  GstClHomography matrix = gst_cl_homography_chain (
      gst_cl_warp_get_framing (settings, &self->view), self->perspective);

  if (stabilizes (settings))
    matrix = gst_cl_homography_chain (matrix,
        gst_cl_camera_path_get_matrix (
            &self->stabilizer.path, &settings->of[MOTION], &self->view));

  GstClWarpMap map = gst_cl_warp_make_map (&self->view, matrix, &self->target);

  map.is_stabilized = stabilizes (settings);
  return map;
}

static void
set_data (GstClWarp *self, GBytes *taken)
{
  G_GNUC_UNUSED g_autoptr (GBytes) replaced = self->data;

  GST_OBJECT_LOCK (self);
  self->data = taken;
  GST_OBJECT_UNLOCK (self);
}

static void
update_delay (GstClWarp *self, const GstClSettings *settings)
{
  guint delay = stabilizes (settings)
      ? (guint) settings->of[MOTION].numbers[GST_CL_STABILIZE_DELAY]
      : 0;

  gst_cl_base_filter_set_delay (self, delay, delay);
  /* The first pool is yet to be offered. Asking for another could hold up the
   * source behind a tee, whose other branches have prerolled. */
  if (delay > self->delay && self->has_had_frame)
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (self));
  self->delay = delay;
}

/* A controlled value may start where nothing moves, and needs the program from
 * then on. So a controller keeps the step on. */
static void
complete_settings (GstClBaseFilter *filter, GstClSettings *settings)
{
  GstClWarp *self = GST_CL_WARP (filter);

  g_clear_pointer (&settings->of[WARP].data, g_bytes_unref);
  if (!self->has_view)
    return;
  update_delay (self, settings);
  /* The plan keeps its cells for as long as the data stays. */
  if (follow_settings (self, settings) || stabilizes (settings))
    set_data (self,
        g_bytes_new (&(GstClWarpData){ make_map (self, settings), self },
            sizeof (GstClWarpData)));

  const GstClWarpData *data = g_bytes_get_data (self->data, NULL);

  if (stabilizes (settings) || gst_cl_warp_map_moves (&data->map) ||
      self->source.chroma_site != self->target.chroma_site ||
      gst_object_has_active_control_bindings (GST_OBJECT (self)))
    settings->of[WARP].data = g_bytes_ref (self->data);
}

/* Caps */

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  GstCaps *same = PARENT_CLASS->transform_caps (trans, direction, caps, NULL);

  return gst_cl_caps_filter (
      gst_caps_merge (same, gst_cl_warp_caps_widen (same)), filter);
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
    GstCaps *choices)
{
  g_autoptr (GstCaps) same = gst_cl_caps_move (caps, GST_CL_ANYWHERE);
  g_autoptr (GstCaps) any_size = gst_cl_warp_caps_widen (caps);
  gboolean keeps_size = gst_caps_can_intersect (same, choices);

  return gst_cl_warp_caps_fixate (caps,
      gst_cl_caps_choose_place (trans->srcpad, caps,
          keeps_size ? caps : any_size, choices, GST_TYPE_CL_BASE_FILTER));
}

static gboolean
refuse_fields (GError **error)
{
  g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "Interlaced frames cannot be warped. Put cldeinterlace before this "
      "element");
  return FALSE;
}

/* Most mixed streams have no interlaced frame at all. */
static gboolean
check_input (GstClBaseFilter *filter, GstCaps *caps, GError **error)
{
  return !gst_cl_caps_are_interlaced (caps) ||
      gst_cl_caps_allow (caps, "interlace-mode", "mixed") ||
      refuse_fields (error);
}

/* The first settings must be good, as there are none to stay in their place. */
static gboolean
take_first_settings (GstClWarp *self)
{
  const GstClSettings *settings = gst_cl_base_filter_get_settings (self);
  g_autoptr (GError) error = NULL;

  if (gst_cl_lens_check (settings, &error) &&
      gst_cl_warp_check_perspective (settings, &error)) {
    gst_cl_settings_copy (&self->good, settings);
    return TRUE;
  }
  /* Caps are sticky, so those that are refused come again and again. */
  if (!self->has_refused)
    gst_cl_post_error (GST_ELEMENT (self), error);
  self->has_refused = TRUE;
  return FALSE;
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstClWarp *self = GST_CL_WARP (trans);

  if (!gst_cl_caps_read (incaps, &self->source) ||
      !gst_cl_caps_read (outcaps, &self->target) ||
      !(self->has_view || take_first_settings (self)))
    return FALSE;
  self->has_view = self->has_new_caps = TRUE;
  return PARENT_CLASS->set_caps (trans, incaps, outcaps);
}

/* Frames */

/* Controlled values are those of the frame that goes out next. */
static void
before_transform (GstBaseTransform *trans, GstBuffer *input)
{
  const GstClHeldFrame *oldest =
      g_queue_peek_head (&GST_CL_WARP (trans)->stabilizer.frames);

  PARENT_CLASS->before_transform (
      trans, oldest ? oldest->picture->buffer : input);
}

/* Takes reports until only so many frames lack one. */
static GstFlowReturn
find_moves (GstClWarp *self, guint n_left)
{
  GstFlowReturn result = GST_FLOW_OK;

  while (self->stabilizer.n_unmeasured > n_left) {
    g_autoptr (GBytes) report = NULL;
    GstFlowReturn own = gst_cl_runner_take_report (
        gst_cl_base_filter_get_runner (self), &report);

    gst_cl_stabilizer_find_move (&self->stabilizer, report, &self->view);
    result = MIN (result, own);
  }
  return result;
}

/* Makes frames until only so many are held. If that is a few, the newest one's
 * report is not worth waiting for, and its upload overlaps the host's work. */
static GstFlowReturn
release_frames (GstClWarp *self, guint n_kept)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  GstFlowReturn result = find_moves (self, n_kept > 1);
  GstEvent *event;

  while (self->stabilizer.frames.length > n_kept) {
    g_autoptr (GstClHeldFrame) frame = gst_cl_stabilizer_pop (&self->stabilizer,
        &gst_cl_base_filter_get_settings (self)->of[MOTION], &self->view);
    GstBuffer *buffer = frame->picture->buffer;

    PARENT_CLASS->before_transform (trans, buffer);
    if (result >= GST_FLOW_OK)
      result = gst_cl_base_filter_make_frame (self,
          &(GstClInput){
              .buffer = gst_buffer_ref (buffer), .picture = frame->picture },
          1, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
    while ((event = g_queue_pop_head (&frame->events)))
      PARENT_CLASS->sink_event (trans, event);
  }
  return MIN (result, GST_FLOW_OK);
}

static GstFlowReturn
stabilize (GstClWarp *self, GstBuffer *taken)
{
  g_autoptr (GstClPicture) picture =
      gst_cl_picture_new ("Input", taken, &self->source);
  GstFlowReturn result = gst_cl_base_filter_look_ahead (self, picture);

  if (result != GST_FLOW_OK)
    return result;
  gst_cl_stabilizer_add (&self->stabilizer, g_steal_pointer (&picture));
  return release_frames (self, self->delay);
}

static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **unused)
{
  GstClWarp *self = GST_CL_WARP (trans);
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&trans->queued_buf);
  g_autoptr (GError) error = NULL;

  gst_cl_base_filter_renew_settings (self);
  self->has_had_frame = TRUE;

  gboolean has_fields = GST_VIDEO_INFO_IS_INTERLACED (&self->source) &&
      GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);

  if (!has_fields && stabilizes (gst_cl_base_filter_get_settings (self)))
    return stabilize (self, g_steal_pointer (&buffer));

  GstFlowReturn result = release_frames (self, 0);

  gst_cl_stabilizer_clear (&self->stabilizer);
  if (has_fields) {
    refuse_fields (&error);
    return gst_cl_output_queue_fail (
        gst_cl_base_filter_get_runner (self)->queue, error);
  }
  if (result != GST_FLOW_OK)
    return result;
  PARENT_CLASS->before_transform (trans, buffer);
  trans->queued_buf = g_steal_pointer (&buffer);
  return PARENT_CLASS->generate_output (trans, NULL);
}

/* Events and queries */

static gboolean
handle_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClWarp *self = GST_CL_WARP (trans);
  GstEventType type = GST_EVENT_TYPE (event);
  GstFlowReturn result =
      gst_cl_event_is_break (event) ? release_frames (self, 0) : GST_FLOW_OK;

  /* Upstream would have posted these, had another buffer come to tell it. */
  if (type == GST_EVENT_EOS &&
      (result == GST_FLOW_NOT_LINKED || result == GST_FLOW_NOT_NEGOTIATED))
    GST_ELEMENT_FLOW_ERROR (self, result);
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_CAPS ||
      type == GST_EVENT_STREAM_START)
    gst_cl_stabilizer_clear (&self->stabilizer);
  if (GST_EVENT_IS_SERIALIZED (event) &&
      gst_cl_stabilizer_hold_event (&self->stabilizer, event))
    return TRUE;

  gboolean ok = PARENT_CLASS->sink_event (trans, event);

  if (type == GST_EVENT_FLUSH_STOP)
    gst_cl_base_filter_restore_events (self);
  return ok;
}

/* A click that has no place in the source goes to just outside it. */
static gboolean
handle_src_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClWarp *self = GST_CL_WARP (trans);
  gdouble point[2];

  if (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION ||
      !gst_navigation_event_get_coordinates (event, &point[0], &point[1]))
    return PARENT_CLASS->src_event (trans, event);

  point[0] -= 0.5;
  point[1] -= 0.5;
  GST_OBJECT_LOCK (self);
  gboolean has_place = !self->data ||
      gst_cl_warp_map_to_source (g_bytes_get_data (self->data, NULL), point);
  GST_OBJECT_UNLOCK (self);

  event = gst_event_make_writable (event);
  gst_navigation_event_set_coordinates (
      event, has_place ? point[0] + 0.5 : -1, has_place ? point[1] + 0.5 : -1);
  return PARENT_CLASS->src_event (trans, event);
}

static gboolean
answer_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN &&
      gst_pad_is_active (trans->sinkpad))
    release_frames (GST_CL_WARP (trans), 0);
  return gst_cl_query_seeks_mover (query, trans) ||
      PARENT_CLASS->query (trans, direction, query);
}

/* The object */

static void
stop (GstClBaseFilter *filter)
{
  GstClWarp *self = GST_CL_WARP (filter);

  gst_cl_stabilizer_clear (&self->stabilizer);
  gst_cl_settings_clear (&self->asked);
  gst_cl_settings_clear (&self->good);
  g_clear_pointer (&self->warning, g_free);
  set_data (self, NULL);
  self->has_view = self->has_refused = self->has_had_frame = FALSE;
  self->delay = 0;
}

static void
gst_cl_warp_class_init (GstClWarpClass *klass)
{
  static const GstClStep *const steps[] = {
    [LENS] = &gst_cl_lens_step,
    [DISTORTION] = &gst_cl_distortion_step,
    [MOTION] = &gst_cl_motion_step,
    [MATRIX] = &gst_cl_matrix_step,
    [CORNERS] = &gst_cl_corners_step,
    [WARP] = &gst_cl_warp_step,
    NULL,
  };
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_cl_properties_install (G_OBJECT_CLASS (klass), steps);

  trans_class->transform_caps = transform_caps;
  trans_class->fixate_caps = fixate_caps;
  trans_class->set_caps = set_caps;
  trans_class->sink_event = handle_sink_event;
  trans_class->src_event = handle_src_event;
  trans_class->query = answer_query;
  trans_class->before_transform = before_transform;
  trans_class->generate_output = generate_output;
  klass->parent_class.stop = stop;
  klass->parent_class.complete_settings = complete_settings;
  klass->parent_class.check_input = check_input;
  gst_cl_base_filter_class_set_up (&klass->parent_class, "clwarp", steps,
      GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE, GST_CL_ANYWHERE);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL warp and stabilizer", "Filter/Effect/Video",
      "Corrects lenses and perspective, and stabilizes video on a GPU or CPU",
      GST_CL_AUTHOR);
}

static void
gst_cl_warp_init (GstClWarp *self)
{
  /* Or a scaler upstream would shrink the frame before the warp. */
  gst_base_transform_set_prefer_passthrough (GST_BASE_TRANSFORM (self), FALSE);
}
