/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps of all elements: which frames they take, and in which memory. */

#pragma once

#include <gst/video/video.h>

#define GST_CL_MAX_SIZE 16384

typedef enum {
  GST_CL_IN_SYSTEM_MEMORY = 1 << 0,
  GST_CL_ON_DEVICE = 1 << 1,
  GST_CL_ANYWHERE = GST_CL_IN_SYSTEM_MEMORY | GST_CL_ON_DEVICE,
  /* Only for templates: the other APIs' memories that can be read, or written.
   */
  GST_CL_FOREIGN_INPUT = 1 << 2,
  GST_CL_FOREIGN_OUTPUT = 1 << 3,
} GstClPlaces;

/* The template ends in ANY features, since no list can name every meta. formats
 * is NULL for all that GStreamer has. */
GstCaps *gst_cl_caps_new_template (const gchar *formats, GstClPlaces places);

/* Takes the caps, and returns them without the formats that the device lacks
 * where they are on the device. */
GstCaps *gst_cl_caps_restrict_device (GstCaps *caps);

/* The same frames in these places, system memory first. Features that name a
 * meta or single fields stay; frames with any other feature are left out. */
GstCaps *gst_cl_caps_move (const GstCaps *caps, GstClPlaces places);

/* Takes the caps, and returns those that a query's filter, or NULL, allows. */
GstCaps *gst_cl_caps_filter (GstCaps *caps, GstCaps *filter);

/* Takes a source pad's choices, and prefers these frames in one place: on the
 * device only if downstream asks for that. caps are the input's, and ours is
 * the type of the plugin's elements. */
GstCaps *gst_cl_caps_choose_place (GstPad *pad, GstCaps *caps,
    const GstCaps *frames, GstCaps *choices, GType ours);

/* Whether the caps, which need not be fixed, allow interlaced frames, and
 * whether they allow only those. */
gboolean gst_cl_caps_allow_fields (const GstCaps *caps);
gboolean gst_cl_caps_are_interlaced (const GstCaps *caps);

/* The same frames with this interlace-mode, or list of them. */
GstCaps *gst_cl_caps_set_modes (const GstCaps *caps, const gchar *modes);

/* Adds or removes a feature, unless the features are ANY. */
void gst_cl_caps_features_set (
    GstCapsFeatures *features, const gchar *feature, gboolean is_set);

/* Whether the caps allow raw video with this value in a field. */
gboolean gst_cl_caps_allow (
    const GstCaps *caps, const gchar *field, const gchar *value);

/* Whether the caps are interlaced and the pad leads to an element that is not
 * ours. deinterlace accepts any memory, and then silently does nothing. */
gboolean gst_cl_caps_may_be_deinterlaced (
    GstPad *pad, GstCaps *caps, GType ours);

/* Whether the element's klass, such as "Filter/Converter/Video", has this part.
 */
gboolean gst_cl_element_is_kind (GstElement *element, const gchar *kind);

/* Reads fixed caps, with their named or implied colour and chroma site. */
gboolean gst_cl_caps_read (const GstCaps *caps, GstVideoInfo *info);

gboolean gst_cl_caps_are_on_device (const GstCaps *caps, guint index);

gboolean gst_cl_caps_features_name_meta (const GstCapsFeatures *features);

/* Whether the first structure's features name the meta of this API. */
gboolean gst_cl_caps_name_meta (const GstCaps *caps, GType api);

/* Fails, with the limit, if the first structure has a size beyond it. */
gboolean gst_cl_caps_check_size (const GstCaps *caps, GError **error);
