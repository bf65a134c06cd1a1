/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The smallest elements of the kinds that the plugin's general types allow. */

#pragma once

#include <gst/gst.h>

/* A filter with the step of gstclbeside.c. */
GType widener_get_type (void);

/* After each frame but the last, it adds the mean of that and the next. */
GType doubler_get_type (void);

/* A GstAggregator that gives the mean of its two inputs, in the first's format.
 */
GType averager_get_type (void);
