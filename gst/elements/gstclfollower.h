/* Keeps clfilter's plans in step with its settings, without making a live
 * stream wait for a build. */

#pragma once

#include "effects/gstclsettings.h"
#include "gstclbasefilter.h"

G_BEGIN_DECLS

typedef struct {
  GPtrArray *plans; /* NULL if no step is on */

  /*< private >*/
  GstClSettings applied;
  gboolean has_applied;
  gboolean is_behind; /* the settings have not been applied in full */
} GstClFollower;

gboolean gst_cl_follower_update (GstClFollower *follower,
    GstClBaseFilter *filter, const GstClRequest *request,
    const GstClSettings *wanted, gboolean has_changed, GError **error);

void gst_cl_follower_clear (GstClFollower *follower);

G_END_DECLS
