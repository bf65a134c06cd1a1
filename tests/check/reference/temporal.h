/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* denoise-temporal with the bilateral method, on frames or on single fields. */

#pragma once

#include "support/picture.h"

/* What earlier pictures have left. Each parity of field needs its own. */
typedef struct History History;

History *history_new (void);
void history_free (History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (History, history_free)

/* Adds the picture to the history, and returns the result, unrounded. noise and
 * strength are the values of denoise and denoise-temporal. */
Picture *reference_temporal (
    History *history, const Picture *input, gdouble noise, gdouble strength);
