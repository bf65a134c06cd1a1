/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcloverlaycaps.h"

#include "elements/gstclbasefilter.h"

#define FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
#define API GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE

static gboolean
has_feature (const GstCapsFeatures *features)
{
  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, FEATURE);
}

gboolean
gst_cl_caps_name_overlay (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (has_feature (gst_caps_get_features (caps, i)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
set_feature (
    GstCapsFeatures *features, GstStructure *structure, gpointer is_set)
{
  gst_cl_caps_features_set (features, FEATURE, *(const gboolean *) is_set);
  return TRUE;
}

static GstCaps *
copy_with_feature (const GstCaps *caps, gboolean is_set)
{
  GstCaps *result = gst_caps_copy (caps);

  gst_caps_map_in_place (result, set_feature, &is_set);
  return result;
}

GstCaps *
gst_cl_caps_add_overlay (const GstCaps *caps)
{
  return copy_with_feature (caps, TRUE);
}

GstCaps *
gst_cl_caps_remove_overlay (const GstCaps *caps)
{
  return copy_with_feature (caps, FALSE);
}

gboolean
gst_cl_peer_names_overlay (GstPad *pad)
{
  g_autoptr (GstCaps) accepted = gst_pad_peer_query_caps (pad, NULL);

  return gst_cl_caps_name_overlay (accepted);
}

static gboolean
peer_accepts (GstPad *pad, GstCaps *taken)
{
  g_autoptr (GstCaps) caps = taken;
  g_autoptr (GstCaps) accepted = gst_pad_peer_query_caps (pad, caps);

  return !gst_caps_is_empty (accepted);
}

/* As textoverlay decides. The allocation query alone is not enough: a scaler
 * hands on the sink's answer, and leaves the rectangles where they are. */
gboolean
gst_cl_peer_takes_overlay (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (!caps || !peer_accepts (pad, gst_cl_caps_add_overlay (caps)))
    return FALSE;
  if (!peer_accepts (pad, gst_cl_caps_remove_overlay (caps)))
    return TRUE;

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);

  gst_pad_peer_query (pad, query);
  return gst_query_find_allocation_meta (query, API, NULL);
}

typedef struct {
  gboolean (*matches) (GstElement *element);
} Search;

static gboolean
search_upstream (GstPad *pad, gpointer search)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) element =
      peer ? gst_pad_get_parent_element (peer) : NULL;

  return (element && ((const Search *) search)->matches (element)) ||
      (peer && gst_pad_forward (peer, search_upstream, search));
}

/* overlaycomposition and cairooverlay have a signal for an application to draw
 * in, and analysers draw what they have found. */
static gboolean
draws (GstElement *element)
{
  return g_signal_lookup ("draw", G_OBJECT_TYPE (element)) != 0 ||
      gst_cl_element_is_kind (element, "Analyzer");
}

gboolean
gst_cl_pad_follows_drawing (GstPad *pad)
{
  return search_upstream (pad, &(Search){ draws });
}

static gboolean
is_other_deinterlacer (GstElement *element)
{
  return gst_cl_element_is_kind (element, "Deinterlace") &&
      !GST_IS_CL_BASE_FILTER (element);
}

GstCaps *
gst_cl_caps_limit_overlay (GstCaps *caps, GstPad *pad)
{
  static GstStaticCaps whole =
      GST_STATIC_CAPS ("video/x-raw(ANY), interlace-mode = progressive");

  if (!search_upstream (pad, &(Search){ is_other_deinterlacer }))
    return caps;

  g_autoptr (GstCaps) all = caps;
  g_autoptr (GstCaps) progressive = gst_static_caps_get (&whole);
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (all); i++) {
    GstCaps *one = gst_caps_copy_nth (all, i);

    gst_caps_append (result,
        gst_cl_caps_filter (
            one, gst_cl_caps_name_overlay (one) ? progressive : NULL));
  }
  return result;
}

void
gst_cl_propose_overlay (GstQuery *query, const GstVideoInfo *output)
{
  const GstStructure *theirs = NULL;
  guint index;

  if (gst_query_find_allocation_meta (query, API, &index)) {
    gst_query_parse_nth_allocation_meta (query, index, &theirs);
    if (theirs && gst_structure_has_field (theirs, "width"))
      return;
    gst_query_remove_nth_allocation_meta (query, index);
  }

  g_autoptr (GstStructure) size =
      gst_structure_new ("GstVideoOverlayCompositionMeta", "width", G_TYPE_UINT,
          output->width, "height", G_TYPE_UINT, output->height, NULL);

  gst_query_add_allocation_meta (query, API, size);
}
