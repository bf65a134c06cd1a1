/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Buffers as jobs need them: checked against their caps, and mapped. */

#pragma once

#include "gstcltransfer.h"
#include "video/gstclpicture.h"

/* Gives a frame what the device wrote into its shared buffer. */
typedef gboolean (*GstClDeliverFunc) (GstBuffer *frame, GstBuffer *shared);

typedef struct _GstClRepacker GstClRepacker;

/* What an element has negotiated for one of its streams. */
typedef struct {
  GstVideoInfo info;
  gboolean is_on_device;   /* by the caps, which otherwise promise the host */
  GstClRepacker *repacker; /* for a format that the device lacks; or NULL */
  GstClLayout layout;      /* of a frame as the device has it */
} GstClPort;

typedef struct {
  const GstVideoInfo *info;
  GstBuffer *buffer; /* a reference, or NULL */

  /* A job's frame has a port, a picture, or both if it is a stream's frame that
   * other jobs read too. The picture is a reference. */
  const GstClPort *port;
  GstClPicture *picture;

  /* An open frame has "memory" if it is on the job's device, and else is mapped
   * into "host". */
  GstMemory *memory;
  GstClHostFrame host;
  GstClResource resource;

  /* For a frame in another API's memory: a reference to a buffer of imported
   * memory, which the device uses in its place. Each may be NULL. */
  GstBuffer *shared;
  GstClDeliverFunc deliver;

  /*< private >*/
  GstBuffer *diverted; /* the real output, while buffer stands in for it */
  gboolean is_mapped;

  /* gst_cl_frame_init() leaves these two as they are. */
  GstClTransfer transfer; /* kept from job to job, for its staging memory */
  GstVideoFrame video;    /* while the frame is mapped */
} GstClFrame;

/* For a frame that is zeroed or cleared. info must outlive its use. */
void gst_cl_frame_init (
    GstClFrame *frame, const GstVideoInfo *info, GstClLayout layout);

/* Maps the frame's buffer, unless it is on the device, which may be NULL. */
gboolean gst_cl_frame_open (GstClFrame *frame, GstMapFlags flags,
    const GstClDevice *device, GError **error);

/* Gives the frame's buffer what the device has written into the shared one. If
 * that takes a copy through the host, frame->shared is NULL afterwards. */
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
