/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the host and the deinterlacer's kernels both know. Like lib/image.h,
 * this is both C and OpenCL C. */

#ifndef GST_CL_FIELDS_H
#define GST_CL_FIELDS_H

/* The fields that a frame is made of, in the order of a job's inputs. Previous
 * and next have the rows that the own field lacks. Before and after are one
 * field further away, and have the same rows as the own field. */
enum {
  GST_CL_FIELD_OWN,
  GST_CL_FIELD_PREVIOUS,
  GST_CL_FIELD_NEXT,
  GST_CL_FIELD_BEFORE,
  GST_CL_FIELD_AFTER,
  GST_CL_N_FIELDS,
};

/* A GPU's work-item makes so many words of so many pairs of rows. */
#define GST_CL_ITEM_WORDS 4
#define GST_CL_ITEM_PAIRS 4

/* A band is so many rows of a frame, which are all woven or all interpolated.
 */
#define GST_CL_BAND_ROWS 16

/* Sums over a band's tiles; see mismatch.cl and ripple.cl. The pairs are for
 * weaving with the previous field, and with the next. */
enum {
  GST_CL_SUM_CHANGE,
  GST_CL_SUM_SQUARED_CHANGE,
  GST_CL_SUM_LEAN,
  GST_CL_SUM_EXCESS,
  GST_CL_SUM_SHARPNESS,
  GST_CL_SUM_DISSENT,
  GST_CL_SUM_TEETH = GST_CL_SUM_DISSENT + 2,
  GST_CL_N_SUMS = GST_CL_SUM_TEETH + 2,
};

typedef struct {
  float sums[GST_CL_N_SUMS];
  int partner; /* the field to weave with; the own field means none */
} GstClBand;

/* 2:2 and 3:2 in each of their phases. All repeat after so many fields. */
#define GST_CL_N_CADENCES 7
#define GST_CL_CADENCE_PERIOD 10
#define GST_CL_RECENT_FIELDS 8

typedef struct {
  float doubt; /* the dissent of the last few fields */
  int veto;    /* how many more fields the band is not woven for */
} GstClBandState;

/* What film.cl keeps from field to field. It starts as zeros, and each band's
 * state follows it. */
typedef struct {
  float scores[GST_CL_N_CADENCES];
  float exactnesses[GST_CL_N_CADENCES]; /* of the latest repeats, from 0 to 1 */
  float changes[GST_CL_RECENT_FIELDS];  /* the latest first */
  int cadence;                          /* the one with the highest score */
  int number;      /* of the latest field that made a frame */
  int was_checked; /* that field was measured for its best cadence */
  int is_likely;   /* a cadence scores enough for bands to be checked */
} GstClFilmState;

#endif
