/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cldeinterlace's interpolation in plain C. It shares no code with the plugin.
 */

#pragma once

#include "support/picture.h"

/* fields has a whole frame for each field of a stream, of which only that
 * field's rows are read. Field n has the rows of this parity. */
Picture *reference_deinterlace (
    const GPtrArray *fields, gint n, gint parity, gboolean is_linear);
