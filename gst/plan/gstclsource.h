/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts a pass's programs together from the embedded kernel files. */

#pragma once

#include "gstclpass.h"

/* Starts to build them, or finds them built, and adds them to the array. */
void gst_cl_source_start_builds (GstClPass *pass, GPtrArray *builds);
