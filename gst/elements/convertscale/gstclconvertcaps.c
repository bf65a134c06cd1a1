/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconvertcaps.h"

#include <math.h>

#include "video/gstclorigin.h"
#include "elements/gstclcaps.h"
#include "video/gstclcolorimetry.h"

#define PAR "pixel-aspect-ratio"
#define HDR_FIELDS "mastering-display-info", "content-light-level"

/* Each outweighs all before it. A gain only costs time. */
enum {
  OTHER_COLORIMETRY = 1 << 0,
  OTHER_SIZE = 1 << 1,
  GAIN = 1 << 2, /* counted up to 7 times */
  ON_HOST = 1 << 5,
  OTHER_KIND = 1 << 6,
  LESS_DEPTH = 1 << 7, /* for each bit, up to 15 */
  NO_ALPHA = 1 << 11,
  LESS_CHROMA = 1 << 12, /* for each halving, up to 4 */
  PALETTE = 1 << 15,
  NO_COLOUR = 1 << 16,
  IMPOSSIBLE_LIGHT = 1 << 17,
};

GstCaps *
gst_cl_convert_caps_widen (const GstCaps *caps)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstCapsFeatures *features = gst_caps_get_features (caps, i);
    GstStructure *open = gst_structure_copy (gst_caps_get_structure (caps, i));

    gst_structure_remove_fields (
        open, "format", "colorimetry", "chroma-site", PAR, HDR_FIELDS, NULL);
    gst_structure_set (open, "width", GST_TYPE_INT_RANGE, 1, GST_CL_MAX_SIZE,
        "height", GST_TYPE_INT_RANGE, 1, GST_CL_MAX_SIZE, NULL);
    result = gst_caps_merge_structure_full (
        result, open, gst_caps_features_copy (features));
  }
  return result;
}

gboolean
gst_cl_convert_caps_check_light (const GstVideoColorimetry *source,
    const GstVideoColorimetry *target, GError **error)
{
  if (!gst_cl_is_hdr (target) || gst_cl_has_same_light (source, target))
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "Downstream asks for an HDR colorimetry, but the input %s; only HDR to "
      "SDR is converted",
      gst_cl_is_hdr (source)
          ? "has another transfer function or other primaries"
          : "is SDR");
  return FALSE;
}

/* The text of a field that is one, or of a list's item; else NULL. */
static const gchar *
get_choice (const GstStructure *structure, const gchar *field, guint index)
{
  const GValue *value = gst_structure_get_value (structure, field);

  if (value && GST_VALUE_HOLDS_LIST (value))
    value = index < gst_value_list_get_size (value)
        ? gst_value_list_get_value (value, index)
        : NULL;
  else if (index > 0)
    value = NULL;
  return value && G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value)
                                               : NULL;
}

/* Format */

static guint
rate_format (const GstVideoFormatInfo *from, const GstVideoFormatInfo *to)
{
  gboolean has_colour = from->n_components > 1 && to->n_components > 1;
  gint bits = (gint) to->depth[0] - (gint) from->depth[0];
  gint across = has_colour ? (gint) to->w_sub[1] - (gint) from->w_sub[1] : 0;
  gint down = has_colour ? (gint) to->h_sub[1] - (gint) from->h_sub[1] : 0;
  gint alpha = (gint) to->depth[3] - (gint) from->depth[3];
  guint loss = GAIN *
      ((from != to) + (bits > 0) + (across < 0) + (down < 0) +
          (gst_cl_has_alpha (to) && !gst_cl_has_alpha (from)) +
          (to->n_components > 1 && from->n_components == 1));

  loss += ON_HOST * (from != to && !gst_cl_is_device_format (to));
  loss += PALETTE * (from != to && GST_VIDEO_FORMAT_INFO_HAS_PALETTE (to));
  loss += OTHER_KIND *
      (GST_VIDEO_FORMAT_INFO_IS_RGB (from) !=
          GST_VIDEO_FORMAT_INFO_IS_RGB (to));
  loss += LESS_DEPTH * MAX (-bits, 0);
  loss += NO_ALPHA * (alpha < 0 && to->depth[3] < 8);
  loss += LESS_CHROMA * (MAX (across, 0) + MAX (down, 0));
  return loss + NO_COLOUR * (from->n_components > 1 && !has_colour);
}

/* Colorimetry */

/* Whether a player that is told nothing would guess it. */
static gboolean
is_usual (const GstVideoInfo *info)
{
  GstVideoColorimetry usual = { 0 };

  gst_cl_colorimetry_complete (&usual, info->finfo, info->height);
  return GST_VIDEO_INFO_IS_YUV (info) &&
      info->colorimetry.range == usual.range &&
      info->colorimetry.matrix == usual.matrix &&
      gst_cl_has_same_light (&info->colorimetry, &usual);
}

/* For when downstream names none. */
static GstVideoColorimetry
derive_colorimetry (
    const GstVideoInfo *source, const GstVideoFormatInfo *to, gint height)
{
  const guint kinds = GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB;
  GstVideoColorimetry result = source->colorimetry;
  gboolean is_tone_mapped = gst_cl_is_hdr (&result) && to->depth[0] <= 8;
  gboolean is_hd = height > GST_CL_SD_ROWS;

  if (is_tone_mapped) {
    gst_video_colorimetry_from_string (&result,
        GST_VIDEO_FORMAT_INFO_IS_YUV (to) ? GST_VIDEO_COLORIMETRY_BT709
                                          : GST_VIDEO_COLORIMETRY_SRGB);
  } else if (GST_VIDEO_FORMAT_INFO_IS_YUV (to) && is_usual (source) &&
      is_hd != (source->height > GST_CL_SD_ROWS)) {
    /* Many streams cannot carry a colorimetry, so players go by the size. */
    result = (GstVideoColorimetry){ 0 };
  } else if ((source->finfo->flags ^ to->flags) & kinds) {
    result.range = GST_VIDEO_COLOR_RANGE_UNKNOWN;
    result.matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;
  }
  gst_cl_colorimetry_complete (&result, to, height);
  return result;
}

/* Finds the colorimetry nearest to the wanted one among those that the
 * structure names, or NULL if it names none. Returns the loss. */
static guint
choose_colorimetry (const GstVideoInfo *source, const GstVideoInfo *wanted,
    const GstStructure *structure, const gchar **best)
{
  guint least = G_MAXUINT;
  const gchar *name;

  *best = NULL;
  for (guint i = 0; (name = get_choice (structure, "colorimetry", i)); i++) {
    const GstVideoColorimetry *from = &source->colorimetry;
    GstVideoColorimetry named = { 0 };

    gst_video_colorimetry_from_string (&named, name);
    gst_cl_colorimetry_complete (&named, wanted->finfo, wanted->height);

    /* Of a list, HDR in 8 bits is the last resort. */
    guint loss = !gst_cl_convert_caps_check_light (from, &named, NULL)
        ? IMPOSSIBLE_LIGHT
        : gst_video_colorimetry_is_equal (&wanted->colorimetry, &named)
        ? 0
        : 1 + !gst_video_colorimetry_is_equal (from, &named) +
            2 * !gst_cl_has_same_light (from, &named) +
            4 * (gst_cl_is_hdr (&named) && wanted->finfo->depth[0] <= 8);

    if (loss < least) {
      least = loss;
      *best = name;
    }
  }
  if (!*best || least == IMPOSSIBLE_LIGHT)
    return *best ? least : 0;
  return OTHER_COLORIMETRY * (least > 0);
}

static void
copy_field (GstStructure *to, const GstStructure *from, const gchar *field)
{
  const GValue *value = gst_structure_get_value (from, field);

  if (value && !gst_structure_has_field (to, field))
    gst_structure_set_value (to, field, value);
}

/* Encoders and muxers stop at new caps, so a stream keeps the colour that it
 * has begun with. */
static void
keep_previous_colour (
    GstVideoInfo *wanted, const GstVideoInfo *source, const GstCaps *previous)
{
  GstVideoInfo old;

  if (previous && gst_cl_caps_read (previous, &old) &&
      old.finfo == wanted->finfo && old.width == wanted->width &&
      old.height == wanted->height &&
      gst_cl_is_hdr (&old.colorimetry) ==
          gst_cl_is_hdr (&wanted->colorimetry) &&
      gst_cl_convert_caps_check_light (
          &source->colorimetry, &old.colorimetry, NULL)) {
    wanted->colorimetry = old.colorimetry;
    wanted->chroma_site = old.chroma_site;
  }
}

static void
fixate_colour (GstStructure *output, const GstStructure *input,
    const GstVideoInfo *source, const GstVideoFormatInfo *to,
    const GstCaps *previous)
{
  static const gchar *const hdr_fields[] = { HDR_FIELDS };
  GstVideoInfo wanted = { .finfo = to };
  const gchar *named;

  gst_structure_get_int (output, "width", &wanted.width);
  gst_structure_get_int (output, "height", &wanted.height);
  wanted.colorimetry = derive_colorimetry (source, to, wanted.height);
  wanted.chroma_site = source->finfo->w_sub[1] > 0
      ? source->chroma_site
      : GST_VIDEO_CHROMA_SITE_UNKNOWN;
  keep_previous_colour (&wanted, source, previous);
  choose_colorimetry (source, &wanted, output, &named);

  g_autofree gchar *name = named
      ? g_strdup (named)
      : gst_video_colorimetry_to_string (&wanted.colorimetry);

  gst_structure_set (output, "colorimetry", G_TYPE_STRING, name, NULL);
  gst_video_colorimetry_from_string (&wanted.colorimetry, name);
  for (guint i = 0; i < G_N_ELEMENTS (hdr_fields); i++) {
    if (gst_cl_is_hdr (&wanted.colorimetry) ==
        gst_cl_is_hdr (&source->colorimetry))
      copy_field (output, input, hdr_fields[i]);
  }
  if (to->w_sub[1] == 0)
    return;

  /* An implied site is named, since downstream may imply another. */
  g_autofree gchar *site = gst_video_chroma_site_to_string (wanted.chroma_site
          ? wanted.chroma_site
          : gst_cl_get_implied_chroma_site (&wanted));

  if (site && !gst_structure_has_field (output, "chroma-site"))
    gst_structure_set (output, "chroma-site", G_TYPE_STRING, site, NULL);
  if (site)
    gst_structure_fixate_field_string (output, "chroma-site", site);
}

/* Size */

static gint
find_nearest (const GstStructure *structure, const gchar *field, gdouble wanted)
{
  g_autoptr (GstStructure) copy = gst_structure_copy (structure);
  gint result = (gint) lround (CLAMP (wanted, 1, GST_CL_MAX_SIZE));

  gst_structure_fixate_field_nearest_int (copy, field, result);
  gst_structure_get_int (copy, field, &result);
  return result;
}

/* Encoders need whole chroma blocks, so a side that changes gets those. */
static gint
derive_side (const GstStructure *structure, const gchar *field, gdouble wanted,
    gint own, gint block)
{
  return find_nearest (structure, field,
      lround (wanted) == own ? own : MAX (round (wanted / block), 1) * block);
}

/* Returns the ratio that it has set. */
static gdouble
fixate_par (GstStructure *structure, gint64 across, gint64 down)
{
  gint64 divisor = gst_util_greatest_common_divisor_int64 (across, down);
  gint n = (gint) (across / divisor), d = (gint) (down / divisor);

  if (MAX (across, down) / divisor > G_MAXINT)
    gst_util_double_to_fraction ((gdouble) across / (gdouble) down, &n, &d);
  if (!gst_structure_has_field (structure, PAR))
    gst_structure_set (structure, PAR, GST_TYPE_FRACTION, n, d, NULL);
  gst_structure_fixate_field_nearest_fraction (structure, PAR, n, d);
  gst_structure_get_fraction (structure, PAR, &n, &d);
  return (gdouble) MAX (n, 1) / d;
}

/* Keeps the pixels' shape and the height where it can. Only where no size keeps
 * the picture's shape do the pixels change theirs. */
static gboolean
fixate_size (GstStructure *output, const GstVideoFormatInfo *to,
    const GstVideoInfo *source, const GstClGeometry *geometry)
{
  g_autoptr (GstStructure) trial = gst_structure_copy (output);
  const gint sides[] = { MAX (source->par_n, 1), MAX (source->par_d, 1) };
  gint64 par_n = sides[geometry->is_transposed];
  gint64 par_d = sides[!geometry->is_transposed];
  gint64 across, down;
  gint width, height;
  gboolean has_width = gst_structure_get_int (output, "width", &width);
  gboolean has_height = gst_structure_get_int (output, "height", &height);

  gst_cl_geometry_get_aspect (geometry, source, &across, &down);

  gdouble ratio =
      (gdouble) across / (gdouble) down / fixate_par (trial, par_n, par_d);
  gint own_width = gst_cl_geometry_get_size (geometry, 0);
  gint own_height = gst_cl_geometry_get_size (geometry, 1);
  gint block_width = 1 << to->w_sub[1], block_height = 1 << to->h_sub[1];

  height = derive_side (output, "height",
      has_width ? width / ratio : own_height, own_height, block_height);
  width = derive_side (output, "width", height * ratio, own_width, block_width);
  if (2 * fabs (width - height * ratio) > block_width)
    height =
        derive_side (output, "height", width / ratio, own_height, block_height);
  gst_structure_set (
      output, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);

  if ((has_width && has_height) ||
      (2 * fabs (width - height * ratio) > block_width &&
          2 * fabs (height - width / ratio) > block_height))
    fixate_par (output, across * height, down * width);
  else
    fixate_par (output, par_n, par_d);
  return !has_width || !has_height;
}

/* 854x480 after 640x360 would give a ratio of 1281/1280, and stop a muxer. */
static void
keep_previous_par (
    GstStructure *output, const GstStructure *allowed, const GstCaps *previous)
{
  gint width, height, n, d;
  GstVideoInfo old;

  if (!previous || !gst_cl_caps_read (previous, &old) ||
      !gst_structure_get (output, "width", G_TYPE_INT, &width, "height",
          G_TYPE_INT, &height, PAR, GST_TYPE_FRACTION, &n, &d, NULL) ||
      width != old.width || height != old.height ||
      !gst_cl_shapes_are_equal (
          (gdouble) n / d, (gdouble) old.par_n / old.par_d))
    return;
  gst_structure_set (
      output, PAR, GST_TYPE_FRACTION, old.par_n, old.par_d, NULL);
  if (!gst_structure_can_intersect (output, allowed))
    gst_structure_set (output, PAR, GST_TYPE_FRACTION, n, d, NULL);
}

static guint
rate_structure (const GstStructure *structure, const GstClGeometry *geometry)
{
  gint width = gst_cl_geometry_get_size (geometry, 0);
  gint height = gst_cl_geometry_get_size (geometry, 1);

  return OTHER_SIZE *
      (find_nearest (structure, "width", width) != width ||
          find_nearest (structure, "height", height) != height);
}

/* Whether a video sink comes before any element that may care for the size.
 * Bins, queues and stock converters do not. */
static gboolean
leads_to_window (GstPad *pad, gpointer ours)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  if (!peer)
    return FALSE;

  g_autoptr (GstCaps) accepted = gst_pad_get_pad_template_caps (peer);
  g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);

  if (GST_IS_VIDEO_SINK (element))
    return TRUE;
  return (GST_IS_PROXY_PAD (peer) || gst_caps_is_any (accepted) ||
             (element && gst_cl_element_is_kind (element, "Converter") &&
                 G_OBJECT_TYPE (element) != *(GType *) ours)) &&
      gst_pad_forward (peer, leads_to_window, ours);
}

GstCaps *
gst_cl_convert_caps_prefer_window (GstCaps *choices, GstPad *pad, GType ours)
{
  gint width, height;

  if (gst_caps_get_size (choices) < 2 ||
      !gst_structure_get (gst_caps_get_structure (choices, 0), "width",
          G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL) ||
      !leads_to_window (pad, &ours))
    return choices;

  g_autoptr (GstCaps) window = gst_caps_from_string ("video/x-raw(ANY)");

  gst_caps_set_simple (
      window, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  return gst_cl_caps_filter (choices, window);
}

GstCaps *
gst_cl_convert_caps_fixate (const GstCaps *input, const GstCaps *previous,
    const GstClGeometry *geometry, GstCaps *choices, gboolean *is_size_free)
{
  const GstVideoFormatInfo *best_format = NULL;
  guint least = G_MAXUINT, best = 0;
  const gchar *name, *colorimetry;
  GstVideoInfo source;

  if (!gst_cl_caps_read (input, &source))
    return gst_caps_fixate (choices);

  for (guint i = 0; i < gst_caps_get_size (choices); i++) {
    const GstStructure *structure = gst_caps_get_structure (choices, i);
    guint size_loss = rate_structure (structure, geometry);

    for (guint j = 0; (name = get_choice (structure, "format", j)); j++) {
      const GstVideoFormatInfo *format =
          gst_video_format_get_info (gst_video_format_from_string (name));
      const GstVideoInfo unchanged = { format, .height = source.height,
        .colorimetry = derive_colorimetry (&source, format, source.height) };
      guint loss = size_loss + rate_format (source.finfo, format) +
          choose_colorimetry (&source, &unchanged, structure, &colorimetry);

      if (loss < least) {
        least = loss;
        best = i;
        best_format = format;
      }
    }
  }
  if (!best_format)
    return gst_caps_fixate (choices);

  GstCaps *result = gst_caps_copy_nth (choices, best);
  GstStructure *output = gst_caps_get_structure (result, 0);

  gst_structure_set (output, "format", G_TYPE_STRING, best_format->name, NULL);
  *is_size_free = fixate_size (output, best_format, &source, geometry);
  keep_previous_par (output, gst_caps_get_structure (choices, best), previous);
  gst_caps_unref (choices);
  fixate_colour (output, gst_caps_get_structure (input, 0), &source,
      best_format, previous);
  return gst_caps_fixate (result);
}
