/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the field that each band is woven with, from the sums of bands.cl.
 *
 * Each field raises the scores of the cadences that it fits, and lowers the
 * others. While one scores high enough, its partners are woven in, except in
 * bands that have lately moved against it, as a caption over a film does. */

#include "steps/deinterlace/bands.cl"

/* A cadence is woven from this score on. Three equal frames in video score 4:
 * one point for a lean, and three for a repeat. */
#define LOCK_SCORE 4.2f
#define MAX_SCORE 8.0f
#define VETO_FIELDS 10

/* Bands are checked from this score on. A cut leaves less: the new shot may be
 * video, or have another cadence. */
#define CHECK_SCORE 2.1f
#define CUT_SCORE 2.0f

/* The exactness from which repeats count as exact. Video that stutters has one
 * exact repeat too, so a shot's first gets little, and only its second all. */
#define EXACT 0.5f
#define FIRST_EXACTNESS 0.1f

/* An encoder's noise has patterns of its own, which must not unlock a film
 * while its scene is still. */
#define FLOOR 0.3f
#define LOCKED_FLOOR 3.0f

/* The teeth that a band may have, and the dissent: a little, and a little more
 * for each of its tiles. Doubt keeps a share of itself from field to field,
 * so it may be somewhat higher. */
#define MAX_TEETH 1.5f
#define BAND_DISSENT 1.5f
#define TILE_DISSENT 0.045f
#define KEPT_DOUBT 0.8f
#define EXTRA_DOUBT 1.5f

/* Between a field and its repeat, only an encoder's noise changes a band. */
#define MAX_REPEAT_LEVEL 60.0f

/* A band's limit for the excess of ripple. It rises in a film that is sharp all
 * over, which has some excess by chance. */
#define MAX_EXCESS 5.0f
#define SHARP_EXCESS 25.0f

/* A field's evidence. Each band counts about the same, so that a caption cannot
 * outweigh the film under it. */
typedef struct {
  float lean;      /* from -1, all to the previous field, to 1 */
  float level;     /* the change of the tiles that move most */
  float change;    /* of the whole field */
  float floor;     /* the level at which the evidence counts half */
  float sharpness; /* of the mean tile, from 0 to 1 */
} evidence_t;

INLINE float
find_level (global const GstClBand *band)
{
  return divide (band->sums[GST_CL_SUM_SQUARED_CHANGE],
      band->sums[GST_CL_SUM_CHANGE] + 1e-6f);
}

INLINE void
gather_evidence (global const GstClBand *bands, int n_bands, float n_tiles,
    local group_sums_t *group, evidence_t *evidence)
{
  int item = get_local_id (0);
  float count = GREATER (n_bands, 1);
  float levels = 0.0f, roots = 0.0f, sharpness = 0.0f;

  for (int i = item; i < n_bands; i += GROUP_SIZE) {
    levels += find_level (bands + i);
    roots += square_root (divide (bands[i].sums[GST_CL_SUM_CHANGE], n_tiles));
    sharpness += bands[i].sums[GST_CL_SUM_SHARPNESS];
  }
  (*group)[0][item] = levels;
  (*group)[1][item] = roots;
  (*group)[5][item] = sharpness;
  GROUP_BARRIER ();

  float mean_level = divide (add_group ((*group)[0]), count);
  float mean_root = divide (add_group ((*group)[1]), count);
  float weights = 0.0f, leans = 0.0f;

  levels = 0.0f;
  for (int i = item; i < n_bands; i += GROUP_SIZE) {
    float level = find_level (bands + i);
    float weight = divide (level, level + 0.5f * mean_level + 1e-6f);
    float lean = divide (bands[i].sums[GST_CL_SUM_LEAN],
        bands[i].sums[GST_CL_SUM_SQUARED_CHANGE] + 1e-6f);

    weights += weight;
    leans += weight * limit (lean, -1.0f, 1.0f);
    levels += weight * level;
  }
  (*group)[2][item] = weights;
  (*group)[3][item] = leans;
  (*group)[4][item] = levels;
  GROUP_BARRIER ();

  weights = add_group ((*group)[2]) + 1e-6f;
  evidence->lean = divide (add_group ((*group)[3]), weights);
  evidence->level = divide (add_group ((*group)[4]), weights);
  evidence->change = mean_root * mean_root;
  evidence->sharpness = divide (add_group ((*group)[5]), count * n_tiles);
}

/* Goes from 0 to 1 as the value grows, and is a half at half_way. */
INLINE float
saturate (float value, float half_way)
{
  return divide (value, value + half_way);
}

/* Noise dilutes the lean of faint motion, so less is asked of that. Less still
 * is asked of a cadence whose repeats are exact. */
INLINE float
rate_lean (const evidence_t *evidence, int place, float exactness)
{
  float strength = saturate (evidence->level, 20.0f);
  float asked = (0.27f + 0.13f * strength) * (1.0f - exactness);
  float points = 4.0f * (place * evidence->lean - asked);

  return saturate (evidence->level, evidence->floor) *
      (points < 0.0f ? points * (2.0f + 2.0f * strength)
                     : lesser (points, 1.0f));
}

/* Gives 1 for no change, and 0 for the share of the usual change. */
INLINE float
compare_change (const evidence_t *evidence, float usual, float share)
{
  float own = lesser (divide (evidence->change + 0.005f, usual + 0.005f), 1.0f);

  return divide (share - own, share) *
      saturate (greater (evidence->change, usual), evidence->floor / 6);
}

INLINE float
find_highest (const float *changes, int count)
{
  float highest = 0.0f;

  UNROLL (i, GST_CL_RECENT_FIELDS)
    if (i < count)
      highest = greater (highest, changes[i]);
  return highest;
}

/* The first field of a shot leans to the next one, whatever that is. The field
 * before it has seen the cut too. */
INLINE bool
follows_cut (const evidence_t *evidence, const float *recent)
{
  return lesser (evidence->change, recent[0]) >
      20.0f + 3.0f * find_highest (recent + 1, GST_CL_RECENT_FIELDS - 1);
}

/* A repeated field changes far less than the three fields before it, of which a
 * cut raises two. It is disproved only if it changes about as much as any of
 * the last four. So a cut decides nothing. */
INLINE float
rate_repeat (const evidence_t *evidence, const float *recent, float *exactness)
{
  float low = lesser (lesser (recent[0], recent[1]), recent[2]);
  float high = find_highest (recent, 4);

  *exactness = limit (compare_change (evidence, low, 0.1f), 0.0f,
      FIRST_EXACTNESS + *exactness / FIRST_EXACTNESS);
  return 3.0f *
      (greater (compare_change (evidence, low, 0.4f), 0.0f) +
          lesser (compare_change (evidence, high, 0.4f), 0.0f));
}

/* Tiles count words, so in a packed format a graphic covers more tiles, and the
 * limit rises with the words of a pixel. */
INLINE float
find_max_excess (const step_values_t *values, float sharpness)
{
  return (MAX_EXCESS + SHARP_EXCESS * sharpness * sharpness) *
      GREATER (values->word_step - 1, 1);
}

/* Returns whether the band moves against the cadence. */
INLINE bool
check_band (global const GstClBand *band, global GstClBandState *state,
    int cadence, int place, int side, float exactness, float tolerance)
{
  float dissent = band->sums[GST_CL_SUM_DISSENT + side];

  if (band->sums[GST_CL_SUM_TEETH + side] > MAX_TEETH)
    return true;
  if (place == MIDDLE)
    return dissent > 0.6f * tolerance || find_level (band) > MAX_REPEAT_LEVEL;
  state->doubt = greater (KEPT_DOUBT * state->doubt + dissent, 0.0f);
  /* In 3:2, the repeated field is the sharper test. An exact one is enough. */
  if (exactness > EXACT)
    return false;
  return dissent > 2.5f * tolerance ||
      state->doubt >
      tolerance + (cadence < N_CADENCES_2_2 ? EXTRA_DOUBT : tolerance);
}

INLINE void
choose_partners (const step_values_t *values, global GstClBand *bands,
    global GstClFilmState *state, local group_sums_t *group)
{
  int n_bands = values->n_bands, item = get_local_id (0), best = 0;
  float n_tiles =
      GREATER (values->widths[0] + TILE_WORDS - 1, TILE_WORDS) / TILE_WORDS;
  float tolerance = BAND_DISSENT + TILE_DISSENT * n_tiles;
  float scores[GST_CL_N_CADENCES], recent[GST_CL_RECENT_FIELDS], score = 0.0f;
  float exactnesses[GST_CL_N_CADENCES], exactness = 0.0f;
  global GstClBandState *states = (global GstClBandState *) (state + 1);
  int checked_cadence = is_film_likely (values, state) ? state->cadence : -1;
  evidence_t evidence;

  evidence.floor = FLOOR;
  UNROLL (i, GST_CL_N_CADENCES) {
    scores[i] = n_bands > 0 ? state->scores[i] : 0.0f;
    exactnesses[i] = n_bands > 0 ? state->exactnesses[i] : 0.0f;
    evidence.floor = scores[i] >= LOCK_SCORE ? LOCKED_FLOOR : evidence.floor;
  }
  UNROLL (i, GST_CL_RECENT_FIELDS)
    recent[i] = n_bands > 0 ? state->changes[i] : 0.0f;
  gather_evidence (bands, n_bands, n_tiles, group, &evidence);

  bool is_new_shot = follows_cut (&evidence, recent);

  UNROLL (i, GST_CL_N_CADENCES) {
    int place = find_place (i, values->number);

    scores[i] = limit (scores[i] +
            (place == MIDDLE ? rate_repeat (&evidence, recent, &exactnesses[i])
                             : rate_lean (&evidence, place, exactnesses[i])),
        0.0f, is_new_shot ? CUT_SCORE : MAX_SCORE);
    exactnesses[i] =
        lesser (exactnesses[i], is_new_shot ? FIRST_EXACTNESS : 1.0f);
    best = scores[i] > score ? i : best;
    exactness = scores[i] > score ? exactnesses[i] : exactness;
    score = greater (scores[i], score);
  }

  /* bands.cl measures chroma and ripple only for a cadence that was already
   * likely at the field before. No other cadence may be woven yet. */
  bool is_checked = best == checked_cadence;
  float max_excess = find_max_excess (values, evidence.sharpness);

  if (item == 0 && n_bands > 0) {
    UNROLL (i, GST_CL_N_CADENCES) {
      state->scores[i] = scores[i];
      state->exactnesses[i] = exactnesses[i];
    }
    UNROLL (i, GST_CL_RECENT_FIELDS)
      state->changes[i] = i == 0 ? evidence.change : recent[GREATER (i - 1, 0)];
    state->is_likely = score >= CHECK_SCORE;
    state->was_checked = is_checked;
    state->cadence = best;
    state->number = values->number;
  }

  int place = find_place (best, values->number);
  /* A middle field fits best with the neighbour that shares its coded frame. */
  int side = place == MIDDLE ? evidence.lean > 0.0f : place == FIRST;
  /* An edit that breaks the cadence shows before the score has fallen. */
  bool is_broken = place != MIDDLE && evidence.level > 20.0f &&
      place * evidence.lean < 0.25f;

  for (int i = item; i < n_bands; i += GROUP_SIZE) {
    global GstClBandState *own = states + i;

    if (score < CHECK_SCORE || is_broken)
      own->doubt = 0.0f;
    else if (check_band (
                 bands + i, own, best, place, side, exactness, tolerance) ||
        (is_checked && bands[i].sums[GST_CL_SUM_EXCESS] > max_excess))
      own->veto = VETO_FIELDS + 1;
    own->veto = GREATER (own->veto - 1, 0);
  }
  GROUP_BARRIER ();
  for (int i = item; i < n_bands; i += GROUP_SIZE) {
    int veto = states[GREATER (i - 1, 0)].veto | states[i].veto |
        states[LESSER (i + 1, n_bands - 1)].veto;

    bands[i].partner = score < LOCK_SCORE || !is_checked || is_broken || veto
        ? GST_CL_FIELD_OWN
        : GST_CL_FIELD_PREVIOUS + side;
  }
}
