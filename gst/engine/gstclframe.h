/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Buffers as jobs need them: checked against their caps, and mapped. */

#pragma once

#include "gstclhostframe.h"
#include "opencl/gstclmemory.h"

/* Gives a frame what the device wrote into its shared buffer. */
typedef gboolean (*GstClDeliverFunc) (GstBuffer *frame, GstBuffer *shared);

typedef struct _GstClRepacker GstClRepacker;

typedef struct {
  const GstVideoInfo *info;
  GstBuffer *buffer;   /* a reference, or NULL */
  GstMemory *memory;   /* if it is on the job's device */
  GstClImage image;    /* its offsets and strides there */
  GstClHostFrame host; /* if it is not */

  /* For a frame in another API's memory: a reference to a buffer of imported
   * memory, which the device uses in its place. Each may be NULL. */
  GstBuffer *shared;
  GstClDeliverFunc deliver;

  /*< private >*/
  GstClRepacker *repacker; /* if buffer stands in for the diverted one */
  GstBuffer *diverted;
  GstVideoFrame video;
  gboolean is_mapped;
} GstClFrame;

void gst_cl_frame_init (GstClFrame *frame, const GstVideoInfo *info);

/* Maps the frame's buffer, unless it is on the device, which may be NULL. */
gboolean gst_cl_frame_open (GstClFrame *frame, GstMapFlags flags,
    const GstClDevice *device, GError **error);

/* Once the device has written the frame. If only a copy through the host could
 * deliver it, it is left with no shared buffer. */
gboolean gst_cl_frame_deliver (GstClFrame *frame, GError **error);

/* Unmaps the frame and hands over its buffer. */
GstBuffer *gst_cl_frame_steal_buffer (GstClFrame *frame);
void gst_cl_frame_clear (GstClFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClFrame, gst_cl_frame_clear)

/* gst_video_frame_map() without a reference, and with an error that says what
 * is wrong with the buffer. */
gboolean gst_cl_map_video (GstVideoFrame *video, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags, GError **error);

gboolean gst_cl_video_meta_describes (
    const GstVideoMeta *meta, const GstVideoInfo *info);
gboolean gst_cl_has_default_layout (
    const GstVideoInfo *info, GstBuffer *buffer);
gboolean gst_cl_frame_has_two_fields (const GstClFrame *frame);
gboolean gst_cl_frame_is_bottom_field (const GstClFrame *frame);

/* Takes the buffer, and returns it or a copy that can be read without its
 * video meta. */
GstBuffer *gst_cl_frame_ensure_default_layout (
    const GstVideoInfo *info, GstBuffer *buffer, GError **error);
