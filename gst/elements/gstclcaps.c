/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcaps.h"

#include <string.h>

#include "interop/gstclforeign.h"
#include "video/gstclcolorimetry.h"

#define SIZE_RANGE "(int) [ 1, " G_STRINGIFY (GST_CL_MAX_SIZE) " ]"
#define CAPS                                                   \
  "video/x-raw, format = (string) { %s }, width = " SIZE_RANGE \
  ", height = " SIZE_RANGE ", framerate = " GST_VIDEO_FPS_RANGE

#define META_PREFIX "meta:"
#define SYSTEM GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY
#define DEVICE GST_CAPS_FEATURE_MEMORY_CL_MEMORY
#define FIELDS GST_CAPS_FEATURE_FORMAT_INTERLACED
#define OVERLAY GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
#define AFFINE GST_CAPS_FEATURE_META_GST_VIDEO_AFFINE_TRANSFORMATION_META
/* It belongs to the input's memory, so the output cannot have it. */
#define TEXTURE_UPLOAD GST_CAPS_FEATURE_META_GST_VIDEO_GL_TEXTURE_UPLOAD_META

/* What ANY features stand for; offering ANY itself would invite a decoder's own
 * memory. Other metas pass in a caps event, or a query that names them. */
static const gchar *const usual_features[] = { SYSTEM, FIELDS,
  SYSTEM ", " OVERLAY, SYSTEM ", " FIELDS ", " OVERLAY, SYSTEM ", " AFFINE };

/* Returns NULL if a feature cannot pass. memory may be NULL. */
static GstCapsFeatures *
replace_memory (const GstCapsFeatures *features, const gchar *memory)
{
  g_autoptr (GstCapsFeatures) result = gst_caps_features_new_empty ();

  if (memory)
    gst_caps_features_add (result, memory);
  for (guint i = 0; i < gst_caps_features_get_size (features); i++) {
    const gchar *name = gst_caps_features_get_nth (features, i);

    if ((g_str_has_prefix (name, META_PREFIX) &&
            !g_str_equal (name, TEXTURE_UPLOAD)) ||
        g_str_equal (name, FIELDS))
      gst_caps_features_add (result, name);
    else if (!g_str_equal (name, SYSTEM) && !g_str_equal (name, DEVICE))
      return NULL;
  }
  return g_steal_pointer (&result);
}

static void
add_in_memory (GstCaps **caps, const GstStructure *structure,
    const GstCapsFeatures *features, const gchar *memory)
{
  GstCapsFeatures *moved = replace_memory (features, memory);

  if (moved)
    *caps = gst_caps_merge_structure_full (
        *caps, gst_structure_copy (structure), moved);
}

/* Beside other features, elements differ in whether they name system memory,
 * and the two spellings do not intersect. The present one, or the usual, is
 * first. */
static void
add_in_place (GstCaps **caps, const GstStructure *structure,
    const GstCapsFeatures *features, GstClPlaces place)
{
  gboolean is_named = gst_caps_features_contains (features, DEVICE)
      ? !gst_caps_features_contains (features, FIELDS)
      : gst_caps_features_contains (features, SYSTEM);

  if (place == GST_CL_ON_DEVICE) {
    add_in_memory (caps, structure, features, DEVICE);
    return;
  }
  add_in_memory (caps, structure, features, is_named ? SYSTEM : NULL);
  add_in_memory (caps, structure, features, is_named ? NULL : SYSTEM);
}

GstCaps *
gst_cl_caps_move (const GstCaps *caps, GstClPlaces places)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint place = GST_CL_IN_SYSTEM_MEMORY; place <= GST_CL_ON_DEVICE;
       place <<= 1) {
    for (guint i = 0; i < gst_caps_get_size (caps) && (places & place); i++) {
      const GstStructure *structure = gst_caps_get_structure (caps, i);
      const GstCapsFeatures *features = gst_caps_get_features (caps, i);

      if (!gst_caps_features_is_any (features)) {
        add_in_place (&result, structure, features, place);
        continue;
      }
      for (guint j = 0; j < G_N_ELEMENTS (usual_features); j++) {
        g_autoptr (GstCapsFeatures) usual =
            gst_caps_features_from_string (usual_features[j]);

        add_in_place (&result, structure, usual, place);
      }
    }
  }
  return result;
}

GstCaps *
gst_cl_caps_filter (GstCaps *caps, GstCaps *filter)
{
  if (filter)
    gst_caps_take (&caps,
        gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST));
  return caps;
}

/* The device's come first. */
static gchar *
list_all_formats (void)
{
  GString *list = g_string_new (GST_CL_DEVICE_FORMATS);
  guint count;
  const GstVideoFormat *formats = gst_video_formats_raw (&count);

  for (guint i = 0; i < count; i++) {
    const GstVideoFormatInfo *finfo = gst_video_format_get_info (formats[i]);

    if (!gst_cl_is_device_format (finfo))
      g_string_append_printf (list, ", %s", finfo->name);
  }
  return g_string_free (list, FALSE);
}

GstCaps *
gst_cl_caps_restrict_device (GstCaps *caps)
{
  static GstStaticCaps on_device = GST_STATIC_CAPS (
      "video/x-raw(ANY), format = { " GST_CL_DEVICE_FORMATS " }");
  g_autoptr (GstCaps) allowed = gst_static_caps_get (&on_device);
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCaps *one = gst_caps_copy_nth (caps, i);

    if (gst_cl_caps_are_on_device (one, 0))
      gst_caps_take (&one,
          gst_caps_intersect_full (one, allowed, GST_CAPS_INTERSECT_FIRST));
    gst_caps_append (result, one);
  }
  gst_caps_unref (caps);
  return result;
}

GstCaps *
gst_cl_caps_new_template (const gchar *formats, GstClPlaces places)
{
  g_autofree gchar *all = formats ? NULL : list_all_formats ();
  g_autofree gchar *text = g_strdup_printf (CAPS, formats ? formats : all);
  GstCaps *any = gst_caps_from_string (text);
  GstCaps *result =
      gst_cl_caps_restrict_device (gst_cl_caps_move (any, places));

  if (places & (GST_CL_FOREIGN_INPUT | GST_CL_FOREIGN_OUTPUT)) {
    g_autoptr (GstCaps) on_device = gst_cl_caps_move (any, GST_CL_ON_DEVICE);

    gst_caps_append (result,
        gst_cl_foreign_caps_from_device (
            on_device, (places & GST_CL_FOREIGN_OUTPUT) != 0));
  }

  gst_caps_set_features_simple (any, gst_caps_features_new_any ());
  gst_caps_append (result, any);
  return result;
}

gboolean
gst_cl_caps_are_on_device (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, DEVICE);
}

gboolean
gst_cl_caps_features_name_meta (const GstCapsFeatures *features)
{
  g_autofree gchar *text = gst_caps_features_to_string (features);

  return strstr (text, META_PREFIX) != NULL;
}

/* As "meta:GstVideoOverlayComposition" names GstVideoOverlayCompositionMetaAPI.
 */
gboolean
gst_cl_caps_name_meta (const GstCaps *caps, GType api)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, 0);

  for (guint i = 0; i < gst_caps_features_get_size (features); i++) {
    const gchar *name = gst_caps_features_get_nth (features, i);

    if (g_str_has_prefix (name, META_PREFIX) &&
        g_str_has_prefix (g_type_name (api), name + strlen (META_PREFIX)))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_cl_caps_check_size (const GstCaps *caps, GError **error)
{
  gint width = 0, height = 0;

  if (gst_caps_get_size (caps) == 0 ||
      !gst_structure_has_name (
          gst_caps_get_structure (caps, 0), "video/x-raw") ||
      !gst_structure_get (gst_caps_get_structure (caps, 0), "width", G_TYPE_INT,
          &width, "height", G_TYPE_INT, &height, NULL) ||
      MAX (width, height) <= GST_CL_MAX_SIZE)
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "A frame of %dx%d is over the limit of %dx%d", width, height,
      GST_CL_MAX_SIZE, GST_CL_MAX_SIZE);
  return FALSE;
}

/* A sink that accepts anything does not name device memory. */
static gboolean
is_named_downstream (GstPad *pad, GstCaps *on_device)
{
  g_autoptr (GstCaps) accepted = gst_pad_peer_query_caps (pad, NULL);

  for (guint i = 0; i < gst_caps_get_size (accepted); i++) {
    if (gst_cl_caps_are_on_device (accepted, i) &&
        gst_structure_can_intersect (gst_caps_get_structure (accepted, i),
            gst_caps_get_structure (on_device, 0)))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_cl_element_is_kind (GstElement *element, const gchar *kind)
{
  const gchar *kinds =
      gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  return kinds && strstr (kinds, kind);
}

/* Whether an element that looks at video comes before one of the plugin's. */
static gboolean
leads_to_other_element (GstPad *pad, gpointer ours)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  if (!peer)
    return FALSE;

  g_autoptr (GstCaps) accepted = gst_pad_get_pad_template_caps (peer);
  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);

  if (GST_IS_PROXY_PAD (peer) || gst_caps_is_any (accepted))
    return gst_pad_forward (peer, leads_to_other_element, ours);
  return !G_TYPE_CHECK_INSTANCE_TYPE (element, *(GType *) ours);
}

gboolean
gst_cl_caps_allow (const GstCaps *caps, const gchar *field, const gchar *value)
{
  g_autofree gchar *text =
      g_strdup_printf ("video/x-raw(ANY), %s = %s", field, value);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

  return gst_caps_can_intersect (caps, wanted);
}

gboolean
gst_cl_caps_allow_fields (const GstCaps *caps)
{
  return gst_cl_caps_allow (
      caps, "interlace-mode", "{ interleaved, mixed, alternate, fields }");
}

gboolean
gst_cl_caps_are_interlaced (const GstCaps *caps)
{
  return !gst_cl_caps_allow (caps, "interlace-mode", "progressive") &&
      gst_cl_caps_allow_fields (caps);
}

void
gst_cl_caps_features_set (
    GstCapsFeatures *features, const gchar *feature, gboolean is_set)
{
  if (gst_caps_features_is_any (features))
    return;
  gst_caps_features_remove (features, feature);
  if (gst_caps_features_get_size (features) == 0)
    gst_caps_features_add (features, SYSTEM);
  if (is_set)
    gst_caps_features_add (features, feature);
}

GstCaps *
gst_cl_caps_set_modes (const GstCaps *caps, const gchar *modes)
{
  g_autofree gchar *text = g_strconcat ("parsed, modes = ", modes, NULL);
  g_autoptr (GstStructure) parsed = gst_structure_from_string (text, NULL);
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *structure =
        gst_structure_copy (gst_caps_get_structure (caps, i));
    GstCapsFeatures *features =
        gst_caps_features_copy (gst_caps_get_features (caps, i));

    gst_structure_set_value (
        structure, "interlace-mode", gst_structure_get_value (parsed, "modes"));
    gst_structure_remove_field (structure, "field-order");
    gst_cl_caps_features_set (
        features, FIELDS, g_str_equal (modes, "alternate"));
    result = gst_caps_merge_structure_full (result, structure, features);
  }
  return result;
}

gboolean
gst_cl_caps_may_be_deinterlaced (GstPad *pad, GstCaps *caps, GType ours)
{
  GstVideoInfo info;

  return gst_video_info_from_caps (&info, caps) &&
      GST_VIDEO_INFO_IS_INTERLACED (&info) &&
      leads_to_other_element (pad, &ours);
}

GstCaps *
gst_cl_caps_choose_place (GstPad *pad, GstCaps *caps, const GstCaps *frames,
    GstCaps *choices, GType ours)
{
  g_autoptr (GstCaps) preferred = gst_cl_caps_move (frames, GST_CL_ON_DEVICE);

  if (!gst_caps_can_intersect (choices, preferred) ||
      !is_named_downstream (pad, preferred) ||
      gst_cl_caps_may_be_deinterlaced (pad, caps, ours))
    gst_caps_take (
        &preferred, gst_cl_caps_move (frames, GST_CL_IN_SYSTEM_MEMORY));
  if (gst_caps_can_intersect (choices, preferred))
    gst_caps_take (&choices,
        gst_caps_intersect_full (preferred, choices, GST_CAPS_INTERSECT_FIRST));
  return choices;
}

gboolean
gst_cl_caps_read (const GstCaps *caps, GstVideoInfo *info)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const gchar *colorimetry = gst_structure_get_string (fields, "colorimetry");
  const gchar *site = gst_structure_get_string (fields, "chroma-site");

  if (!gst_video_info_from_caps (info, caps))
    return FALSE;
  /* GStreamer drops all of a colorimetry whose matrix is unknown. */
  if (colorimetry)
    gst_video_colorimetry_from_string (&info->colorimetry, colorimetry);
  gst_cl_colorimetry_complete (&info->colorimetry, info->finfo, info->height);

  info->chroma_site = site ? gst_video_chroma_site_from_string (site)
                           : GST_VIDEO_CHROMA_SITE_UNKNOWN;
  if (info->chroma_site == GST_VIDEO_CHROMA_SITE_UNKNOWN)
    info->chroma_site = gst_cl_get_implied_chroma_site (info);
  return TRUE;
}
