/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How clconvertscale asks upstream for overlay compositions, and finds out
 * whether downstream takes them. */

#pragma once

#include <gst/video/video.h>

gboolean gst_cl_caps_name_overlay (const GstCaps *caps);

/* Both return new caps. */
GstCaps *gst_cl_caps_add_overlay (const GstCaps *caps);
GstCaps *gst_cl_caps_remove_overlay (const GstCaps *caps);

/* Whether the peer names the feature; one that accepts anything does not. */
gboolean gst_cl_peer_names_overlay (GstPad *pad);

/* Whether the peer of a pad that has caps will draw an overlay. It sends a
 * serialized query. */
gboolean gst_cl_peer_takes_overlay (GstPad *pad);

/* Whether an element upstream of a sink pad may make overlays that belong to
 * things in the picture, such as a box around an object or a mask over it. */
gboolean gst_cl_pad_follows_drawing (GstPad *pad);

/* Takes a sink pad's caps. Behind GStreamer's deinterlace, which does nothing
 * to frames whose caps name an overlay, only progressive ones may. */
GstCaps *gst_cl_caps_limit_overlay (GstCaps *caps, GstPad *pad);

/* Asks for overlays of the output's size, unless downstream has named one. */
void gst_cl_propose_overlay (GstQuery *query, const GstVideoInfo *output);
