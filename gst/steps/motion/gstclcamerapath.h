/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steers a steady camera after the real one. Its view is a window within the
 * frame, which is smaller by the margin and never leaves the frame. */

#pragma once

#include "gstclcameramove.h"

/* Along x and y, and in roll. */
#define GST_CL_N_PATH_AXES 3

/* It starts as zeros. */
typedef struct {
  GArray *moves; /* of GstClCameraMove: into the last frames, and those ahead */
  guint n_done;  /* of those, the frames that the window has been placed in */

  gdouble window[GST_CL_N_PATH_AXES]; /* in the last of those frames */
  gdouble speed[GST_CL_N_PATH_AXES];  /* of the steady camera, in each frame */
  gdouble drift[GST_CL_N_PATH_AXES];  /* of the real one, without its shake */
  guint64 n_in_shot; /* the frames that have been added since the last cut */
} GstClCameraPath;

void gst_cl_camera_path_clear (GstClCameraPath *path);

/* Adds the move into a frame, which lasts so many seconds. The first is a cut.
 */
void gst_cl_camera_path_add (
    GstClCameraPath *path, GstClCameraMove move, gdouble seconds);

/* Places the window in the next frame that has been added, by the motion step's
 * settings. */
void gst_cl_camera_path_advance (GstClCameraPath *path,
    const GstClStepSettings *settings, const GstClLensView *view,
    gdouble seconds);

/* From the pixels of the steady picture to those of the view. */
GstClHomography gst_cl_camera_path_get_matrix (const GstClCameraPath *path,
    const GstClStepSettings *settings, const GstClLensView *view);
