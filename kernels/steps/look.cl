/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A 1D shaper and a 3D cube, or either. */

/* Returns the entry below the value, and how far the value is to the next. */
INLINE int
find_entry (
    const struct lut_domain *table, int channel, float value, float *part)
{
  float place = limit ((value - table->low[channel]) * table->scale[channel],
      0.0f, table->size - 1.0f);
  int entry = LESSER ((int) place, table->size - 2);

  *part = place - entry;
  return entry;
}

INLINE float
shape_channel (const inputs_t *in, int channel, float value)
{
  float part;
  int index =
      4 * find_entry (&in->p->look.shaper, channel, value, &part) + channel;

  return in->lut[index] + part * (in->lut[index + 4] - in->lut[index]);
}

INLINE void
shape_pixel (const inputs_t *in, rgb_t *rgb)
{
  if (WITH_SHAPER) {
    rgb->r = shape_channel (in, 0, rgb->r);
    rgb->g = shape_channel (in, 1, rgb->g);
    rgb->b = shape_channel (in, 2, rgb->b);
  }
}

typedef struct {
  uint corners[4][RUN_LENGTH];
  float weights[4][RUN_LENGTH];
  entry_t entries[4][RUN_LENGTH];
} tetrahedra_t;

/* The tetrahedron's corners lead from the first corner of the colour's small
 * cube to its last, along the axes in the order of how far the colour lies
 * along them. */
INLINE void
find_tetrahedron (params_t p, const rgb_t *rgb, tetrahedra_t *found, int n)
{
  const struct lut_domain *cube = &p->look.cube;
  int row = cube->size, slice = row * row;
  float r, g, b;
  int first = 2 * p->look.shaper.size + find_entry (cube, 0, rgb->r, &r) +
      find_entry (cube, 1, rgb->g, &g) * row +
      find_entry (cube, 2, rgb->b, &b) * slice;
  int last = first + 1 + row + slice;
  float most = greater (r, greater (g, b)), least = lesser (r, lesser (g, b));
  float middle = r + g + b - most - least;

  found->corners[0][n] = first;
  found->corners[1][n] = first + (r == most ? 1 : g == most ? row : slice);
  found->corners[2][n] = last - (b == least ? slice : g == least ? row : 1);
  found->corners[3][n] = last;
  found->weights[0][n] = 1.0f - most;
  found->weights[1][n] = most - middle;
  found->weights[2][n] = middle - least;
  found->weights[3][n] = least;
}

/* See GstClCube for the packing. */
INLINE void
sum_corners (const tetrahedra_t *found, int n, rgb_t *sum)
{
  sum->r = sum->g = sum->b = 0.0f;
  UNROLL (i, 4) {
    uint low = found->entries[i][n].words[0],
         high = found->entries[i][n].words[1];
    float weight = found->weights[i][n];

    sum->r += weight * as_float (low & 0xfffffc00);
    sum->g += weight * as_float (high & 0xfffff800);
    sum->b += weight * as_float (low << 22 | (high & 0x7ff) << 11);
  }
}

INLINE void
look_blocks (const inputs_t *in, const run_t *run, blocks_t *blocks)
{
  float strength = in->p->look.strength;

  FOR_EACH_PIXEL (i) {
    tetrahedra_t found;

    if (WITH_CUBE) {
      FOR_EACH_BLOCK (n, run) {
        rgb_t rgb;

        get_pixel (in->p, blocks, i, n, &rgb);
        shape_pixel (in, &rgb);
        find_tetrahedron (in->p, &rgb, &found, n);
      }
      gather (in->lut, run, 4, found.corners, found.entries);
    }
    FOR_EACH_BLOCK (n, run) {
      rgb_t rgb, look;

      get_pixel (in->p, blocks, i, n, &rgb);
      get_pixel (in->p, blocks, i, n, &look);
      if (WITH_CUBE)
        sum_corners (&found, n, &look);
      else
        shape_pixel (in, &look);
      rgb.r += strength * (look.r - rgb.r);
      rgb.g += strength * (look.g - rgb.g);
      rgb.b += strength * (look.b - rgb.b);
      set_pixel (in->p, run, blocks, i, n, &rgb);
    }
  }
  finish_chroma (in->p, run, blocks);
}
