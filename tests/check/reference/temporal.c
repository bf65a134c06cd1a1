/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A running mean of the pictures, which follows the motion of blocks of luma.
 * Each cell takes as much of a new picture as a Kalman filter would, and then
 * the bilateral filter removes the noise that the cell has left. */

#include "temporal.h"

#include "canvas.h"

#define CELL 8
#define BLOCK_CELLS 4
#define LONGEST_VECTOR 32

/* From a place in the new picture to the same thing in the old mean. */
typedef struct {
  gint x, y;
} Vector;

typedef struct {
  Vector vector;
  /* How the cell differs from the old mean, in units of what noise explains:
   * sample by sample, by the means of its quarters, and by its own mean. */
  gdouble fine, coarse, offset;
  gdouble error;    /* the change that those suggest */
  gdouble variance; /* of the new mean, as a share of one picture's */
} Cell;

typedef struct {
  gint width, height; /* of the component */
  gint across, down;  /* in cells */
  Cell *cells;
  gdouble *mean; /* reaches to the ends of the last cells */
} Plane;

struct History {
  guint n_pictures;
  Plane planes[3];
};

/* A component of the new picture, and its planes before and after. */
typedef struct {
  const Picture *input;
  gint c;
  gdouble noise; /* in the component's codes */
  Plane old, new;
} Update;

#define FOR_EACH_CELL(plane, x, y)             \
  for (gint y = 0; (y) < (plane)->down; (y)++) \
    for (gint x = 0; (x) < (plane)->across; (x)++)

#define MEAN(plane, x, y) ((plane)->mean[(y) * (plane)->across * CELL + (x)])

static Plane
plane_new (gint width, gint height)
{
  gint across = (width + CELL - 1) / CELL, down = (height + CELL - 1) / CELL;

  return (Plane){ width, height, across, down, g_new0 (Cell, across * down),
    g_new0 (gdouble, across * down * CELL * CELL) };
}

static void
plane_clear (Plane *plane)
{
  g_free (plane->cells);
  g_free (plane->mean);
}

static gboolean
has_cell (const Plane *plane, gint x, gint y)
{
  return x >= 0 && x < plane->across && y >= 0 && y < plane->down;
}

/* Outside the plane, the nearest. */
static Cell *
get_cell (const Plane *plane, gint x, gint y)
{
  return &plane->cells[CLAMP (y, 0, plane->down - 1) * plane->across +
      CLAMP (x, 0, plane->across - 1)];
}

/* Beyond the right and the bottom, the edge repeats. */
static gdouble
get_input (const Update *u, gint x, gint y)
{
  return AT (
      u->input, u->c, MIN (x, u->new.width - 1), MIN (y, u->new.height - 1));
}

/* The mean's left and right edges repeat twice. Outside its cells it is 0. */
static gdouble
get_old (const Update *u, gint x, gint y, Vector vector)
{
  x += vector.x;
  y += vector.y;
  if (x >= -2 && x < u->old.width + 2)
    x = CLAMP (x, 0, u->old.width - 1);
  return x >= 0 && y >= 0 && has_cell (&u->old, x / CELL, y / CELL)
      ? MEAN (&u->old, x, y)
      : 0;
}

/* Of the old cell that is nearest to where this one was. */
static gdouble
get_old_variance (const Update *u, gint x, gint y)
{
  Vector vector = get_cell (&u->new, x, y)->vector;

  return get_cell (&u->old, x + (gint) floor (0.5 + (gdouble) vector.x / CELL),
      y + (gint) floor (0.5 + (gdouble) vector.y / CELL))
      ->variance;
}

/* Motion */

static const Vector sides[] = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } };

typedef struct {
  const Update *luma;
  gint left, top, right, bottom; /* in cells */
  Vector best;
  gdouble cost_to_beat;
} Search;

/* The sum of squared differences, over every other row. */
static gdouble
find_cost (const Search *s, Vector vector)
{
  gdouble sum = 0;

  if (MAX (ABS (vector.x), ABS (vector.y)) > LONGEST_VECTOR)
    return INFINITY;
  for (gint y = s->top * CELL; y < s->bottom * CELL; y += 2) {
    for (gint x = s->left * CELL; x < s->right * CELL; x++)
      sum +=
          pow (get_input (s->luma, x, y) - get_old (s->luma, x, y, vector), 2);
  }
  return sum;
}

static void
try_vector (Search *s, Vector vector)
{
  gdouble cost = find_cost (s, vector);

  if (cost < s->cost_to_beat) {
    s->best = vector;
    s->cost_to_beat = cost;
  }
}

/* For the block whose first cell is at x, y. It keeps its last vector unless a
 * neighbour's, none, or a walk downhill gains more than noise could. */
static Vector
find_vector (const Update *luma, gint x, gint y)
{
  const Plane *old = &luma->old;
  /* The outermost cells are left out, unless a block has no others. */
  gint rim_x = old->across > 2, rim_y = old->down > 2;
  Search s = { luma, .right = MIN (x + BLOCK_CELLS, old->across - rim_x),
    .bottom = MIN (y + BLOCK_CELLS, old->down - rim_y),
    .best = get_cell (old, x, y)->vector };

  s.left = MIN (MAX (x, rim_x), s.right - 1);
  s.top = MIN (MAX (y, rim_y), s.bottom - 1);

  gint n_samples = (s.right - s.left) * (s.bottom - s.top) * CELL * CELL;
  gdouble deviation = 2 * pow (luma->noise, 2) *
      sqrt (n_samples * get_cell (old, s.left, s.top)->variance);

  s.cost_to_beat = find_cost (&s, s.best) - deviation;
  for (gint i = 0; i < 4; i++)
    try_vector (&s,
        get_cell (
            old, x + sides[i].x * BLOCK_CELLS, y + sides[i].y * BLOCK_CELLS)
            ->vector);
  try_vector (&s, (Vector){ 0, 0 });

  s.cost_to_beat = find_cost (&s, s.best) - 2.5 * deviation;
  for (gint round = 0; round < 6; round++) {
    Vector centre = s.best;

    for (gint i = 0; i < 4; i++)
      try_vector (&s, (Vector){ centre.x + sides[i].x, centre.y + sides[i].y });
  }
  return s.best;
}

static void
find_motion (Update *luma)
{
  FOR_EACH_CELL (&luma->new, x, y) {
    gint first_x = x - x % BLOCK_CELLS, first_y = y - y % BLOCK_CELLS;

    get_cell (&luma->new, x, y)->vector = x == first_x && y == first_y
        ? find_vector (luma, x, y)
        : get_cell (&luma->new, first_x, first_y)->vector;
  }
}

static const Cell *
get_luma_cell (const Update *u, const Plane *luma, gint x, gint y)
{
  const GstVideoFormatInfo *format = u->input->info.finfo;

  return get_cell (luma, x << format->w_sub[u->c], y << format->h_sub[u->c]);
}

/* Half a chroma sample is rounded down and up by turns. */
static void
follow_luma (Update *u, const Plane *luma, guint picture_number)
{
  const GstVideoFormatInfo *format = u->input->info.finfo;
  gdouble half = picture_number % 2 ? 0.5 : 0;

  FOR_EACH_CELL (&u->new, x, y) {
    Vector vector = get_luma_cell (u, luma, x, y)->vector;

    get_cell (&u->new, x, y)->vector =
        (Vector){ (gint) floor (ldexp (vector.x, -format->w_sub[u->c]) + half),
          (gint) floor (ldexp (vector.y, -format->h_sub[u->c]) + half) };
  }
}

/* Change */

static void
compare_cell (Update *u, gint x, gint y)
{
  Cell *cell = get_cell (&u->new, x, y);
  gdouble deviation = u->noise * sqrt (1 + get_old_variance (u, x, y));
  gdouble quarters[2][2] = { { 0 } };

  for (gint row = 0; row < MIN (CELL, u->new.height - y *CELL); row++) {
    for (gint i = 0; i < MIN (CELL, u->new.width - x *CELL); i++) {
      gdouble difference =
          (get_input (u, x * CELL + i, y * CELL + row) -
              get_old (u, x * CELL + i, y * CELL + row, cell->vector)) /
          deviation;

      cell->fine += (difference * difference - 1) / (CELL * CELL);
      cell->offset += difference / CELL;
      quarters[row / 4][i / 4] += difference;
    }
  }
  for (gint i = 0; i < 4; i++)
    cell->coarse += (pow (quarters[i / 2][i % 2] / 4, 2) - 1) / 4;
}

/* Each test counts by how far it is over what noise rarely exceeds, for the
 * cell alone or with the eight around it. */
static void
weigh_cell (Plane *plane, gint x, gint y)
{
  Cell *cell = get_cell (plane, x, y);
  gdouble wide_fine = 0, wide_offset = 0;

  for (gint i = 0; i < 9; i++) {
    gint near_x = x + i % 3 - 1, near_y = y + i / 3 - 1;

    if (has_cell (plane, near_x, near_y)) {
      wide_fine += get_cell (plane, near_x, near_y)->fine / 9;
      wide_offset += get_cell (plane, near_x, near_y)->offset / 3;
    }
  }

  gdouble detail = fmax (cell->fine - 0.6, wide_fine - 0.18);
  gdouble level = fmax (cell->coarse - 3.2, (pow (wide_offset, 2) - 9.5) / 4);

  cell->error = fmax (fmax (10 * detail, level), 0);
}

static void
find_errors (Update *u)
{
  FOR_EACH_CELL (&u->new, x, y)
    compare_cell (u, x, y);
  FOR_EACH_CELL (&u->new, x, y)
    weigh_cell (&u->new, x, y);
}

/* By 16x16 cells, spread evenly. */
static gboolean
is_cut (const Plane *luma)
{
  gint n_changed = 0;

  for (gint i = 0; i < 256; i++) {
    gint x = (2 * (i % 16) + 1) * luma->across / 32;
    gint y = (2 * (i / 16) + 1) * luma->down / 32;

    n_changed += get_cell (luma, x, y)->error > 1;
  }
  return n_changed > 0.6 * 256;
}

/* The mean */

/* A cell's own error and some of those in a cross around it, or else its
 * luma's. */
static gdouble
find_change (const Update *u, const Plane *luma, gint x, gint y)
{
  gdouble around = 0;

  for (gint i = 0; i < 8; i++) {
    gint reach = 1 + i / 4;
    const Cell *near = get_cell (
        &u->new, x + reach * sides[i % 4].x, y + reach * sides[i % 4].y);

    around += fmin (near->error, 1);
  }
  return fmax (get_cell (&u->new, x, y)->error + 0.15 * around * around,
      get_luma_cell (u, luma, x, y)->error);
}

static void
merge (Update *u, const Plane *luma, gdouble least_gain)
{
  FOR_EACH_CELL (&u->new, x, y) {
    Cell *cell = get_cell (&u->new, x, y);
    gdouble variance = get_old_variance (u, x, y);
    gdouble doubt = variance + find_change (u, luma, x, y);
    gdouble gain = fmax (doubt / (doubt + 1), least_gain);

    cell->variance = pow (gain, 2) + pow (1 - gain, 2) * variance;
    for (gint i = 0; i < CELL * CELL; i++) {
      gint column = x * CELL + i % CELL, row = y * CELL + i / CELL;

      MEAN (&u->new, column, row) = gain * get_input (u, column, row) +
          (1 - gain) * get_old (u, column, row, cell->vector);
    }
  }
}

History *
history_new (void)
{
  return g_new0 (History, 1);
}

void
history_free (History *history)
{
  for (gint c = 0; c < 3; c++)
    plane_clear (&history->planes[c]);
  g_free (history);
}

Picture *
reference_temporal (
    History *history, const Picture *input, gdouble noise, gdouble strength)
{
  g_autoptr (Picture) noise_left = picture_new (&input->info);
  Picture *output = picture_copy (input);
  Canvas canvas = describe (output, 1);
  const Plane *luma = &history->planes[0];
  gboolean is_first = history->n_pictures == 0;

  /* Luma comes first, so the other components find its new plane. */
  for (gint c = 0; c < canvas.n_colours; c++) {
    gint width = input->width[c], height = input->height[c];
    Update u = { input, c, noise * picture_8_bit_code (input, c),
      is_first ? plane_new (width, height) : history->planes[c],
      plane_new (width, height) };

    history->planes[c] = u.new;
    if (!is_first) {
      if (c == 0)
        find_motion (&u);
      else
        follow_luma (&u, luma, history->n_pictures);
      find_errors (&u);
    }
    merge (&u, luma, is_first || is_cut (luma) ? 1 : 1 - strength * 15 / 16);
    plane_clear (&u.old);

    FOR_EACH_SAMPLE (output, c, x, y) {
      AT (output, c, x, y) = MEAN (&u.new, x, y);
      AT (noise_left, c, x, y) =
          noise * sqrt (get_cell (&u.new, x / CELL, y / CELL)->variance);
    }
    bilateral (&canvas, c, noise_left);
  }
  history->n_pictures++;
  return output;
}
