/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that blends the input's overlay compositions into the output of the
 * convert step. It is on if its settings have any data. */

#pragma once

#include "plan/gstclstep.h"

extern const GstClStep gst_cl_overlay_step;
