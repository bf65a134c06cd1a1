/* Buffers as the filters need them: checked against their caps, mapped, and
 * with their metadata carried over. */

#pragma once

#include "runtime/gstcltrip.h"

G_BEGIN_DECLS

typedef struct {
  GstBuffer *buffer;
  GstClEnd end;

  /*< private >*/
  GstVideoFrame video;
  gboolean is_mapped;
} GstClFrame;

/* Maps the buffer, unless it is on the device, which may be NULL. Takes it even
 * on failure; gst_cl_frame_clear() drops it. */
gboolean gst_cl_frame_open (GstClFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags, const GstClDevice *device,
    GError **error);

/* Unmaps the frame and hands over its buffer. */
GstBuffer *gst_cl_frame_steal_buffer (GstClFrame *frame);
void gst_cl_frame_clear (GstClFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClFrame, gst_cl_frame_clear)

gboolean gst_cl_frame_has_two_fields (
    const GstVideoInfo *info, GstBuffer *buffer);

/* Copies flags, timestamps, and each meta that is not about memory. */
void gst_cl_frame_copy_metadata (
    GstBuffer *target, GstBuffer *source, const GstVideoInfo *info);

/* Takes the buffer, and returns it or a copy that can be read without its
 * video meta. */
GstBuffer *gst_cl_frame_ensure_default_layout (
    const GstVideoInfo *info, GstBuffer *buffer, GError **error);

G_END_DECLS
