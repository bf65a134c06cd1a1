/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclboxes.h"

#include "gstclellipse.h"

typedef struct {
  GQuark list;
  GStrv wanted;
  GQuark last_label; /* boxes come in runs of one label */
  gboolean is_last_wanted;
  gint64 left, top;
  GArray *found;
} Search;

typedef struct {
  GstBuffer *buffer;
  const GstVideoInfo *info;
  const GstClRoute *route;
  gboolean is_doubtful;
} Target;

static GstVideoRegionOfInterestMeta *
find_next_region (GstBuffer *buffer, gpointer *state)
{
  return (gpointer) gst_buffer_iterate_meta_filtered (
      buffer, state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

/* Detectors store a corner that is left of or above the frame unsigned. */
static GstClBox
read_region (const GstVideoRegionOfInterestMeta *region)
{
  return (GstClBox){ (gint) region->x, (gint) region->y, region->w, region->h };
}

static void
for_each_shown_box (GstBuffer *buffer, GstClBoxFunc func, gpointer data)
{
  GstVideoRegionOfInterestMeta *region;
  gpointer state = NULL;

  while ((region = find_next_region (buffer, &state)))
    func (region->roi_type, read_region (region), data);
  gst_cl_detections_for_each (buffer, func, data);
}

static void
for_each_box (GstBuffer *buffer, const GstVideoInfo *info, GstClBoxFunc func,
    gpointer data)
{
  const GArray *extra_boxes = gst_cl_origin_get_extra_boxes (buffer, info);

  for_each_shown_box (buffer, func, data);
  if (!extra_boxes)
    return;

  GstClOrigin origin = gst_cl_origin_get (buffer, info);

  for (guint i = 0; i < extra_boxes->len; i++) {
    const GstClExtraBox *extra = &g_array_index (extra_boxes, GstClExtraBox, i);
    GstClBox box =
        gst_cl_box_around (gst_cl_origin_place (&origin, extra->bounds));

    box.is_cut = TRUE;
    box.is_doubtful = extra->is_doubtful;
    box.original = extra->bounds;
    box.is_warped = extra->is_warped || origin.warping;
    box.ellipse = extra->ellipse;
    func (extra->label, box, data);
  }
}

static gchar *
fold_case (GQuark label)
{
  g_autofree gchar *text =
      g_utf8_make_valid (label ? g_quark_to_string (label) : "", -1);

  /* This makes a plain space of a no-break one. */
  g_autofree gchar *plain = g_utf8_normalize (text, -1, G_NORMALIZE_ALL);

  return g_strstrip (g_utf8_casefold (plain, -1));
}

/* The whole list counts too, for a label that has a comma. */
static gboolean
is_wanted (const Search *search, GQuark label)
{
  const gchar *const *wanted = (const gchar *const *) search->wanted;
  g_autofree gchar *name = fold_case (label);

  return label == search->list || g_strv_contains (wanted, "*") ||
      (*name && g_strv_contains (wanted, name));
}

static void
note_if_wanted (GQuark label, GstClBox box, gpointer data)
{
  Search *search = data;

  if (label != search->last_label)
    search->is_last_wanted = is_wanted (search, label);
  search->last_label = label;
  box.x -= search->left;
  box.y -= search->top;
  if (search->is_last_wanted)
    g_array_append_val (search->found, box);
}

GBytes *
gst_cl_boxes_parse_labels (const gchar *text, gchar **warning, GError **error)
{
  GQuark labels = g_quark_from_string (text);

  return g_bytes_new (&labels, sizeof (labels));
}

GArray *
gst_cl_boxes_find (GstBuffer *buffer, const GstVideoInfo *info, GQuark labels)
{
  GstVideoRectangle area = gst_cl_get_picture_area (buffer, info);
  g_autofree gchar *list = fold_case (labels);
  /* A list that matched nothing would hide nothing. So it counts a second time,
   * split also at the other punctuation of hand-written files. */
  g_autofree gchar *twice = g_strjoin (",", list, list, NULL);

  g_strdelimit (twice + strlen (list), ";#/[]\"'", ',');

  g_auto (GStrv) wanted = g_strsplit (twice, ",", -1);
  Search search = { labels, wanted, labels, TRUE, area.x, area.y,
    g_array_new (FALSE, FALSE, sizeof (GstClBox)) };

  for (gchar **label = wanted; *label; label++)
    g_strstrip (*label);
  for_each_box (buffer, info, note_if_wanted, &search);
  return search.found;
}

/* Whether the mapped box stands for all of the box, with any margin and
 * shape. */
static gboolean
is_kept_whole (const GstClMapping *mapping, GstClBounds bounds)
{
  return !mapping->bend &&
      gst_cl_bounds_contain (
          mapping->visible, gst_cl_map_bounds (mapping, bounds));
}

static void
note_if_extra (GQuark label, GstClBox box, gpointer data)
{
  const Target *target = data;
  const GstClRoute *route = target->route;
  GstClBounds bounds = gst_cl_box_get_bounds (box);
  GstClExtraBox extra = { label,
    .is_doubtful = box.is_doubtful || target->is_doubtful,
    .is_warped = box.is_warped || route->to_target.bend };

  if (route->has_same_original && !gst_cl_bounds_are_empty (box.original)) {
    extra.bounds = box.original;
    extra.ellipse = box.ellipse;
  } else if (!gst_cl_bounds_are_empty (bounds) &&
      (box.is_cut || extra.is_doubtful ||
          !is_kept_whole (&route->to_target, bounds))) {
    extra.bounds = gst_cl_map_bounds (&route->to_original, bounds);
    if (!box.is_warped)
      extra.ellipse = gst_cl_ellipse_map (bounds, &route->to_original);
  }
  if (!gst_cl_bounds_are_empty (extra.bounds))
    gst_cl_origin_add_extra_box (target->buffer, target->info, extra);
}

static void
add_regions (GstBuffer *target, GstBuffer *source, const GstClMapping *mapping)
{
  GstVideoRegionOfInterestMeta *region;
  gpointer state = NULL;

  while ((region = find_next_region (source, &state))) {
    GstClBox box = gst_cl_box_map (read_region (region), mapping);

    if (box.width == 0)
      continue;

    GstVideoRegionOfInterestMeta *copy =
        gst_buffer_add_video_region_of_interest_meta_id (
            target, region->roi_type, box.x, box.y, box.width, box.height);

    copy->id = region->id;
    copy->parent_id = region->parent_id;
    for (const GList *link = region->params; link; link = link->next)
      gst_video_region_of_interest_meta_add_param (
          copy, gst_structure_copy (link->data));
  }
}

static GstClBounds
trace (gconstpointer origin, GstClBounds bounds)
{
  return gst_cl_origin_trace (origin, bounds);
}

GstClMapping
gst_cl_boxes_trace_origin (const GstClOrigin *origin)
{
  return gst_cl_mapping_new_bent (
      trace, origin, (GstClBounds){ .high = { 1, 1 } });
}

void
gst_cl_boxes_move (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info,
    const GstClMapping *mapping)
{
  const GstClOrigin origin = gst_cl_origin_get (source, source_info);
  const GstClRoute route = { *mapping, gst_cl_boxes_trace_origin (&origin) };

  add_regions (target, source, mapping);
  for_each_shown_box (
      source, note_if_extra, &(Target){ target, target_info, &route });
}

void
gst_cl_boxes_add_regions (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info, const GstClRoute *route)
{
  add_regions (target, source, &route->to_target);
  for_each_box (source, source_info, note_if_extra,
      &(Target){ target, target_info, route });
}

void
gst_cl_boxes_add_doubtful (GstBuffer *target, const GstVideoInfo *target_info,
    GstBuffer *source, const GstVideoInfo *source_info, const GstClRoute *route)
{
  for_each_box (source, source_info, note_if_extra,
      &(Target){ target, target_info, route, TRUE });
}
