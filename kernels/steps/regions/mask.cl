/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The soft mask says how much each sample changes. It has a plane of ushorts on
 * luma's grid and one on chroma's, whose rows are padded to 4 pixels at least.
 */

#include "lib/view.cl"

#define FULL_MASK 65535

/* A work-item draws whole blocks, so even on a GPU it takes several columns. */
#define GROUP_COLUMNS 4

INLINE global ushort *
mask_row (const image_t *mask, int component, int y)
{
  return (global ushort *) row_of (mask, component, y);
}

INLINE int
padded_width (params_t p)
{
  return round_up (p->components[LUMA].width, GROUP_COLUMNS);
}
