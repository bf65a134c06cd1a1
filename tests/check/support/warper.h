/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A clwarp in a Rig, checked against the reference. converter_set_caps() sets
 * its caps. */

#pragma once

#include "converter.h"
#include "reference/warp.h"

Warp warper_read (Rig *rig);

/* Warps a picture, compares the result with the reference, and returns it. */
Picture *warper_check_picture (Rig *rig, const Picture *input, Layout layout);

/* The same for a pattern, with these properties and the defaults of the rest.
 */
void warper_check (
    Rig *rig, const gchar *properties, Pattern pattern, Layout layout);
