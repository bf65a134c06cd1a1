/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcamerapath.h"

#include <math.h>

enum { X, Y, ROLL };

/* The steady camera is a critically damped spring, which follows 63% of a step
 * in so many of its time constants. */
#define TIME_CONSTANTS 2.146

/* In seconds: how far ahead it watches the margin, and over how long the real
 * camera's drift is a mean. */
#define HORIZON 0.6
#define DRIFT_TIME 0.1
/* A pan may take this share of the margin, and leaves the rest for shake. The
 * rest is given back within so many seconds. */
#define PAN_SHARE 0.6
#define RECOVERY_TIME 0.2
/* With a lag of less than this share, a pan is taken to be ending. */
#define LAG_SHARE 0.55
/* The end of a pan may be overshot by this share of the margin. */
#define OVERSHOOT_SHARE 0.05
/* Roll may take this share of the margin. */
#define ROLL_SHARE 0.5

#define MAX_REACH GST_CL_MAX_STABILIZE_DELAY
#define MAX_HORIZON 150

/* Where the window would lie in the frames around the next, if it stayed on the
 * same part of the scene. The next frame has the index MAX_REACH. */
typedef struct {
  gdouble windows[2 * MAX_REACH + 1][GST_CL_N_PATH_AXES];
  gint n_before, n_after;
  gboolean is_open; /* no cut comes after the last */
} Track;

void
gst_cl_camera_path_clear (GstClCameraPath *path)
{
  g_clear_pointer (&path->moves, g_array_unref);
  *path = (GstClCameraPath){ 0 };
}

static gdouble
get_step (const GstClCameraMove *move, guint axis)
{
  return axis == ROLL ? carg (move->turn)
      : axis == X     ? creal (move->shift)
                      : cimag (move->shift);
}

/* The drift follows the median of three moves, since one jolt is no pan. */
static void
follow_drift (GstClCameraPath *path, const GstClCameraMove *last, guint axis,
    gdouble seconds)
{
  gdouble a = get_step (last - 2, axis), b = get_step (last - 1, axis),
          c = get_step (last, axis);
  gdouble error = CLAMP (c, MIN (a, b), MAX (a, b)) - path->drift[axis];

  path->drift[axis] -= error * expm1 (-seconds / DRIFT_TIME);
}

void
gst_cl_camera_path_add (
    GstClCameraPath *path, GstClCameraMove move, gdouble seconds)
{
  if (!path->moves)
    path->moves = g_array_new (FALSE, FALSE, sizeof (GstClCameraMove));
  /* A pan is taken to go on, and fade, through frames that do not tell. */
  if (move.is_unknown && !move.is_cut) {
    gdouble share = exp (-seconds / DRIFT_TIME);

    move.shift = share * (path->drift[X] + path->drift[Y] * I);
    move.turn = cexp (share * path->drift[ROLL] * I);
  }
  g_array_append_val (path->moves, move);
  path->n_in_shot = move.is_cut ? 1 : path->n_in_shot + 1;
  for (guint axis = 0; axis < GST_CL_N_PATH_AXES; axis++) {
    if (path->n_in_shot < 3)
      path->drift[axis] = 0;
    else
      follow_drift (path,
          &g_array_index (path->moves, GstClCameraMove, path->moves->len - 1),
          axis, seconds);
  }
}

static void
move_window (const gdouble *from, const GstClCameraMove *move, gboolean is_back,
    gdouble *to)
{
  double complex centre = from[X] + from[Y] * I;

  centre = is_back ? (centre - move->shift) / move->turn
                   : move->turn * centre + move->shift;
  to[X] = creal (centre);
  to[Y] = cimag (centre);
  to[ROLL] = from[ROLL] + (is_back ? -1 : 1) * carg (move->turn);
}

static void
find_track (const GstClCameraPath *path, Track *track)
{
  const GstClCameraMove *next =
      &g_array_index (path->moves, GstClCameraMove, path->n_done);
  gdouble (*windows)[GST_CL_N_PATH_AXES] = track->windows + MAX_REACH;
  gint n_ahead = MIN ((gint) (path->moves->len - path->n_done) - 1, MAX_REACH),
       i;

  move_window (path->window, next, FALSE, windows[0]);
  for (i = 0; i < n_ahead && !next[i + 1].is_cut; i++)
    move_window (windows[i], &next[i + 1], FALSE, windows[i + 1]);
  track->n_after = i;
  track->is_open = i == n_ahead;
  for (i = 0; i < MIN (track->n_after, (gint) path->n_done) && !next[-i].is_cut;
       i++)
    move_window (windows[-i], &next[-i], TRUE, windows[-i - 1]);
  track->n_before = i;
}

/* A mean over as many frames before as after, which so does not lag. */
static void
find_aim (const Track *track, gint reach, gdouble *aim)
{
  gdouble total = 0;

  aim[X] = aim[Y] = aim[ROLL] = 0;
  for (gint i = -reach; i <= reach; i++) {
    gdouble share = (gdouble) i / (reach + 1),
            weight = (1 - share * share) * (1 - share * share);

    total += weight;
    for (guint axis = 0; axis < GST_CL_N_PATH_AXES; axis++)
      aim[axis] +=
          weight * (track->windows[MAX_REACH + i][axis] - aim[axis]) / total;
  }
}

/* Returns the wanted speed, or a lower one at which the steady camera would
 * stop where the real one was last seen. The spring alone would overshoot the
 * end of a fast pan. */
static gdouble
brake (gdouble speed, gdouble wanted, gdouble lag, gdouble room)
{
  gdouble sign = copysign (1, speed);
  gdouble distance =
      MAX (sign * lag, 0) + OVERSHOOT_SHARE * room + 1.5 * fabs (speed);
  gdouble change = speed * speed / (2 * distance + G_MINDOUBLE);

  return fabs (wanted) < fabs (speed)
      ? sign * MIN (sign * wanted, fabs (speed) - change)
      : wanted;
}

/* Returns the speed that is nearest to the wanted one, of those whose change,
 * if it went on, would keep the window within the room. So the steady camera
 * starts to follow a pan gently and early, not at the margin. Nearer frames
 * come last, to have the last word. */
static gdouble
keep_room (const GstClCameraPath *path, const Track *track, guint axis,
    gdouble wanted, gdouble room, gdouble seconds)
{
  gint horizon = track->is_open
      ? MAX (track->n_after, (gint) MIN (HORIZON / seconds, MAX_HORIZON))
      : track->n_after;
  gdouble speed = path->speed[axis], change = wanted - speed;
  /* A pan goes on only as long as the steady camera lags behind it. */
  gdouble lag = copysign (1, path->drift[axis]) *
      (track->windows[MAX_REACH + track->n_after][axis] -
          (track->n_after + 1) * speed);
  gdouble drift =
      path->drift[axis] * CLAMP (lag / (LAG_SHARE * room + G_MINDOUBLE), 0, 1);
  gdouble recovery = exp (MIN (seconds / RECOVERY_TIME, 4)),
          spare = pow (recovery, -horizon);

  for (gint i = horizon; i >= 0; i--, spare *= recovery) {
    gint known = MIN (i, track->n_after);
    gdouble place = track->windows[MAX_REACH + known][axis] +
        (i - known) * drift - (i + 1) * speed;
    gdouble allowed = room * (PAN_SHARE + (1 - PAN_SHARE) * MIN (spare, 1));
    gdouble effect = (i + 1) * (i + 2) / 2.0;

    change =
        CLAMP (change, (place - allowed) / effect, (place + allowed) / effect);
  }
  return speed + change;
}

/* How far the window may move along an axis. That along x and y depends on its
 * roll. */
static gdouble
get_room (const GstClLensView *view, gdouble margin, guint axis, gdouble roll)
{
  const gdouble halves[] = { view->map.source_size[0] * view->aspect / 2,
    view->map.source_size[1] / 2.0 };
  gdouble kept = 1 - 2 * margin;

  if (axis == ROLL)
    return ROLL_SHARE * 2 * margin / kept * MIN (halves[X], halves[Y]) /
        MAX (halves[X], halves[Y]);
  return MAX (
      halves[axis] - kept * (halves[axis] + halves[!axis] * fabs (roll)), 0);
}

void
gst_cl_camera_path_advance (GstClCameraPath *path,
    const GstClStepSettings *settings, const GstClLensView *view,
    gdouble seconds)
{
  gdouble time = settings->numbers[GST_CL_STABILIZE_TIME];
  gdouble pole = exp (-TIME_CONSTANTS * seconds / time),
          aim[GST_CL_N_PATH_AXES];
  Track track;

  if (g_array_index (path->moves, GstClCameraMove, path->n_done).is_cut) {
    for (guint axis = 0; axis < GST_CL_N_PATH_AXES; axis++)
      path->window[axis] = path->speed[axis] = 0;
  }
  find_track (path, &track);
  find_aim (&track, (gint) MIN (track.n_before, time / seconds), aim);
  for (gint axis = ROLL; axis >= X; axis--) {
    gdouble room = get_room (view, settings->numbers[GST_CL_STABILIZE_MARGIN],
        axis, path->window[ROLL]);
    gdouble wanted =
        pole * pole * path->speed[axis] + (1 - pole) * (1 - pole) * aim[axis];

    wanted = brake (path->speed[axis], wanted,
        track.windows[MAX_REACH + track.n_after][axis], room);
    path->speed[axis] = keep_room (path, &track, axis, wanted, room, seconds);
    path->window[axis] = track.windows[MAX_REACH][axis] - path->speed[axis];
  }
  if (path->n_done == MAX_REACH)
    g_array_remove_index (path->moves, 0);
  else
    path->n_done++;
}

/* The margin may have shrunk since the window was placed. */
GstClHomography
gst_cl_camera_path_get_matrix (const GstClCameraPath *path,
    const GstClStepSettings *settings, const GstClLensView *view)
{
  const GstClHomography centre = gst_cl_lens_view_centre (view);
  gdouble margin = settings->numbers[GST_CL_STABILIZE_MARGIN],
          window[GST_CL_N_PATH_AXES] = { 0 };

  for (gint axis = ROLL; axis >= X; axis--) {
    gdouble room = get_room (view, margin, axis, window[ROLL]);

    window[axis] = CLAMP (path->window[axis], -room, room);
  }

  const GstClHomography placing =
      gst_cl_homography_chain (gst_cl_homography_new_turn (X, Y, window[ROLL]),
          gst_cl_homography_new (
              1 - 2 * margin, 1 - 2 * margin, window[X], window[Y]));

  return gst_cl_homography_chain (gst_cl_homography_chain (centre, placing),
      gst_cl_homography_invert (centre));
}
