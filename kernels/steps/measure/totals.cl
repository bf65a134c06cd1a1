/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group adds up the zones, without those of bars and captions, and
 * ranks their highlights. Light is linear, and white is 1. */

/* A channel's highlight is its peak in the zone of this rank. So one small lamp
 * is no highlight, and the many lights of a night scene are. */
#define HIGHLIGHT_RANK 6
#define WHITE 0.95f

/* How far a bar's light may be from that of the frame's corner, as a share. */
#define BAR_TOLERANCE 0.05f

/* Timestamps and subtitles are in so many rows of zones at the top and bottom.
 */
#define CAPTION_ROWS 2

/* A blank zone is a slide's background: this bright, and plainer than a camera
 * makes anything. */
#define BLANK_LIGHT 0.7f
#define BLANK_TOLERANCE 0.01f

/* What is added up over the zones. The first three have R, G and B. */
enum {
  LIGHT = 0,
  EDGES = 3,
  BOX_LIGHT = 6,
  N_SAMPLES = 9,
  BOX_WEIGHT,
  N_WHITE,
  N_BLANK,
  N_LIT,
  N_CHANGED,
  N_BRIGHTER,
  CONTRAST_SQUARES,
  CONTRAST_PRODUCTS,
  N_SUMS,
};

typedef struct {
  /* The zones that are like the corner: how far in from the left, top, right
   * and bottom all of them are, and their number. */
  int bars[4], n_like_corner;
  /* Floats as bits, which sort in the same order. A highlight has its zone's
   * number in its lowest bits, so that no two are equal. */
  int highlights[HIGHLIGHT_RANK][3], peak, brightest_zone;
  float levels[GST_CL_FRAME_ZONES]; /* of green, in stops */
  /* For add_up(). An odd width spreads a column over a GPU's memory banks. */
  float shares[GROUP_SIZE][N_SUMS | 1], totals[N_SUMS];
} meter_t;

#define ZONE_BITS 0x3ff
#define ZONE_SAMPLES ((float) (GST_CL_ZONE_SAMPLES * GST_CL_ZONE_SAMPLES))

/* Gives each work-item the sum of all the items' sums, in a fixed order. */
INLINE void
add_up (local meter_t *meter, float *sums, int count)
{
  UNROLL (i, count)
    meter->shares[get_local_id (0)][i] = sums[i];
  GROUP_BARRIER ();
  FOR_EACH_IN_GROUP (i, count) {
    float total = 0.0f;

#pragma unroll 16
    for (int item = 0; item < GROUP_SIZE; item++)
      total += meter->shares[item][i];
    meter->totals[i] = total;
  }
  GROUP_BARRIER ();
  UNROLL (i, count)
    sums[i] = meter->totals[i];
}

INLINE void
get_colour (global const GstClZones *zones, int zone, float *colour)
{
  UNROLL (c, 3)
    colour[c] = zones->means[c][zone];
}

/* White may be clipped, and so tells nothing of the light's colour. */
INLINE bool
is_white (global const GstClZones *zones, int zone)
{
  return zones->peaks[0][zone] > WHITE && zones->peaks[1][zone] > WHITE &&
      zones->peaks[2][zone] > WHITE;
}

/* A bar is plain, and of the corner's colour. Black bars need no finding, since
 * no black sample counts. White in a bar must stay white too, so this also
 * finds the peak. */
INLINE void
find_bars (local meter_t *meter, global const GstClZones *zones)
{
  int bars[4] = { INT_MAX, INT_MAX, INT_MAX, INT_MAX }, n_like_corner = 0;
  float corner[3], peak = 0.0f;

  get_colour (zones, 0, corner);
  FOR_EACH_IN_GROUP (zone, GST_CL_FRAME_ZONES) {
    int x = zone % GST_CL_ZONES_ACROSS, y = zone / GST_CL_ZONES_ACROSS;
    const int distances[4] = { x, y, GST_CL_ZONES_ACROSS - 1 - x,
      GST_CL_ZONES_DOWN - 1 - y };
    float difference = 0.0f;

    UNROLL (c, 3) {
      difference = GREATER (difference, corner[c] - zones->means[c][zone]);
      difference = GREATER (difference, zones->peaks[c][zone] - corner[c]);
      peak = GREATER (peak, zones->peaks[c][zone]);
    }
    if (difference < BAR_TOLERANCE * greatest_of (corner)) {
      n_like_corner++;
    } else {
      UNROLL (side, 4)
        bars[side] = LESSER (bars[side], distances[side]);
    }
  }
  UNROLL (side, 4)
    atomic_min (&meter->bars[side], bars[side]);
  atomic_add (&meter->n_like_corner, n_like_corner);
  atomic_max (&meter->peak, as_int (peak));
  GROUP_BARRIER ();
}

/* Whether a place along one axis is in a bar, or next to one, where a zone has
 * some of the bar in it. Bars are equally thick, and their colour is nowhere
 * else; a backdrop beside a person fails that test. */
INLINE bool
is_in_pair (int place, int length, int first, int last, int n_like_corner)
{
  return first > 0 && last > 0 && first <= last + 1 && last <= first + 1 &&
      n_like_corner <= (first + last + 2) * (GST_CL_FRAME_ZONES / length) &&
      (place <= first || length - 1 - place <= last);
}

INLINE bool
is_in_bar (local const meter_t *meter, int zone)
{
  int left = meter->bars[0], top = meter->bars[1];
  int right = meter->bars[2], bottom = meter->bars[3];

  if (top == 0 && bottom == 0)
    return is_in_pair (zone % GST_CL_ZONES_ACROSS, GST_CL_ZONES_ACROSS, left,
        right, meter->n_like_corner);
  return left == 0 && right == 0 &&
      is_in_pair (zone / GST_CL_ZONES_ACROSS, GST_CL_ZONES_DOWN, top, bottom,
          meter->n_like_corner);
}

/* Text is colourless, and twice as bright as its zone's mean, or else more than
 * half way from that to white. */
INLINE bool
is_caption (global const GstClZones *zones, int zone)
{
  int y = zone / GST_CL_ZONES_ACROSS;
  float colour[3], peaks[3];

  UNROLL (c, 3) {
    colour[c] = zones->means[c][zone] * zones->counts[zone] / ZONE_SAMPLES;
    peaks[c] = zones->peaks[c][zone];
  }

  float mean = greatest_of (colour);

  return (y < CAPTION_ROWS || y >= GST_CL_ZONES_DOWN - CAPTION_ROWS) &&
      least_of (peaks) > LESSER (2.0f * mean, 0.5f * (1.0f + mean));
}

/* Each work-item goes on to read only the zones that it takes here. */
INLINE void
clear_bars_and_captions (local const meter_t *meter, global GstClZones *zones)
{
  FOR_EACH_IN_GROUP (zone, GST_CL_FRAME_ZONES) {
    if (!is_in_bar (meter, zone) && !is_caption (zones, zone))
      continue;
    zones->counts[zone] = 0.0f;
    UNROLL (c, 3)
      zones->means[c][zone] = zones->peaks[c][zone] = zones->edges[c][zone] =
          0.0f;
  }
}

INLINE bool
is_blank (global const GstClZones *zones, int zone)
{
  float colour[3], spread = 0.0f;

  get_colour (zones, zone, colour);
  UNROLL (c, 3)
    spread += zones->peaks[c][zone] - colour[c];
  return greatest_of (colour) > BLANK_LIGHT && spread < BLANK_TOLERANCE;
}

INLINE void
add_frame (local meter_t *meter, global const GstClZones *zones, float *sums)
{
  float brightest = 0.0f;

  FOR_EACH_IN_GROUP (zone, GST_CL_FRAME_ZONES) {
    float count = zones->counts[zone];
    bool has_white = is_white (zones, zone);

    UNROLL (c, 3) {
      float light = count * zones->means[c][zone];

      sums[LIGHT + c] += light;
      sums[EDGES + c] += has_white ? 0.0f : zones->edges[c][zone];
      brightest = GREATER (brightest, light);
    }
    sums[N_SAMPLES] += count;
    sums[N_WHITE] += has_white;
    sums[N_BLANK] += is_blank (zones, zone);
  }
  atomic_max (&meter->brightest_zone, as_int (brightest / ZONE_SAMPLES));
}

/* A box weighs by its area. */
INLINE void
add_boxes (params_t p, global const GstClZones *zones, float *sums)
{
  FOR_EACH_IN_GROUP (box, p->measure.n_boxes) {
    int zone = GST_CL_FRAME_ZONES + box;
    struct area area;

    get_box (p, box, &area);

    float weight = zones->counts[zone] * area.width * area.height;

    UNROLL (c, 3)
      sums[BOX_LIGHT + c] += weight * zones->means[c][zone];
    sums[BOX_WEIGHT] += weight;
  }
}

/* Finds each channel's highest peaks, among the zones that have no white. */
INLINE void
rank_highlights (local meter_t *meter, global const GstClZones *zones)
{
  int peaks[TURNS (GST_CL_FRAME_ZONES)][3],
      above[3] = { INT_MAX, INT_MAX, INT_MAX };

  FOR_EACH_TURN (turn, zone, GST_CL_FRAME_ZONES) {
    int kept = is_white (zones, zone) ? 0 : ~ZONE_BITS;

    UNROLL (c, 3)
      peaks[turn][c] = (as_int (zones->peaks[c][zone]) & kept) | zone;
  }
  LOOP (rank, HIGHLIGHT_RANK) {
    int best[3] = { 0 };

    FOR_EACH_TURN (turn, zone, GST_CL_FRAME_ZONES) {
      UNROLL (c, 3)
        best[c] =
            GREATER (best[c], peaks[turn][c] < above[c] ? peaks[turn][c] : 0);
    }
    UNROLL (c, 3)
      atomic_max (&meter->highlights[rank][c], best[c]);
    GROUP_BARRIER ();
    UNROLL (c, 3)
      above[c] = meter->highlights[rank][c];
  }
}

/* The highlight, where n_white zones with white rank above all others. */
INLINE void
get_highlight (local const meter_t *meter, int n_white, float *highlight)
{
  int rank = HIGHLIGHT_RANK - 1 - n_white;

  UNROLL (c, 3)
    highlight[c] =
        rank < 0 ? 1.0f : as_float (meter->highlights[rank][c] & ~ZONE_BITS);
}

INLINE void
clear_meter (local meter_t *meter)
{
  if (get_local_id (0) > 0)
    return;
  UNROLL (side, 4)
    meter->bars[side] = INT_MAX;
  UNROLL (i, HIGHLIGHT_RANK * 3)
    meter->highlights[i / 3][i % 3] = 0;
  meter->n_like_corner = meter->peak = meter->brightest_zone = 0;
}
