/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every program starts with. The host expands each #include, once. */

#include "lib/image.h"
#include "lib/tonemap.h"
#include "lib/view.h"
#include "lib/maths.cl"
#include "loops/shape.cl"
#include "lib/image.cl"
