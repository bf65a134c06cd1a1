/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group finds the best denoise from the patches, and follows it. The
 * constants gave the best PSNR after MJPEG and H.264, while clean footage kept
 * 50 dB; tests/benchmarks/automatic.py measures both. */

/* Noise grows with brightness, and denoise must cover that of the bright parts.
 */
#define NOISE_QUANTILE 0.9f

/* Noise is all over the frame, so it is at most this many times the deviation
 * of the median patch. What is stronger in one part, such as water, is content.
 */
#define MOST_ABOVE_MEDIAN 2.5f

/* The best denoise is a factor times the deviation, plus an offset. That sets
 * in over a range of deviations, below which a picture is clean. */
#define STRENGTH_OFFSET 1.4f
#define CLEAN_DEVIATIONS 0.6f, 1.2f
/* With earlier frames, a denoise that is too low takes noise for change. */
#define TEMPORAL_FACTOR 1.2f
/* Without earlier frames, denoise costs detail, so it falls by this power of
 * the ratio of detail to noise. */
#define DETAIL_POWER 0.3f

/* How fast denoise rises at the start of a stream; 1 would be a running mean.
 */
#define CATCH_UP 1.5f

/* Histograms count variances by their logarithm, from 2^LEAST_OCTAVE up. */
#define BUCKETS_PER_OCTAVE 8
#define N_BUCKETS (18 * BUCKETS_PER_OCTAVE)
#define LEAST_OCTAVE (-4)

typedef struct {
  int noise[N_BUCKETS], energy[N_BUCKETS];
  int n_patches, n_changed;
} histograms_t;

INLINE void
count_variance (local int *histogram, float variance)
{
  float octave = binary_log (GREATER (variance, 1e-9f)) - LEAST_OCTAVE;

  atomic_inc (
      &histogram[clamp_index ((int) (octave * BUCKETS_PER_OCTAVE), N_BUCKETS)]);
}

/* The deviation that so many patches are below. */
INLINE float
find_quantile (local const int *histogram, float rank)
{
  int sum = 0, below = 0, bucket = 0;

#pragma unroll 8
  for (int i = 0; i < N_BUCKETS; i++) {
    sum += histogram[i];
    bucket += sum <= (int) rank;
    below = sum <= (int) rank ? sum : below;
  }

  float count = histogram[LESSER (bucket, N_BUCKETS - 1)];
  float place = bucket + (rank - below) / GREATER (count, 1.0f);

  return binary_exp (0.5f * (place / BUCKETS_PER_OCTAVE + LEAST_OCTAVE));
}

INLINE float
find_strength (params_t p, local const histograms_t *histograms)
{
  float count = histograms->n_patches;
  float median = find_quantile (histograms->energy, 0.5f * count);
  float noise = find_quantile (histograms->noise, NOISE_QUANTILE * count);

  noise = LESSER (noise, MOST_ABOVE_MEDIAN * median);

  float noisy = count > 0.0f ? ramp (noise, CLEAN_DEVIATIONS) : 0.0f;
  float detail = GREATER ((median + 1.0f) / (noise + 1.0f), 0.5f);

  return noisy *
      (p->measure.is_temporal
              ? TEMPORAL_FACTOR * noise + STRENGTH_OFFSET
              : (noise + STRENGTH_OFFSET) * power (detail, -DETAIL_POWER));
}

/* All of a work-group calls this, with the result of the frame before. Only its
 * first item gets the new one. */
INLINE void
follow_noise (params_t p, local histograms_t *histograms,
    global const GstClPatch *patches, global const GstClMeasureState *previous,
    global GstClMeasureState *next, float *result)
{
  FOR_EACH_IN_GROUP (bucket, N_BUCKETS)
    histograms->noise[bucket] = histograms->energy[bucket] = 0;
  if (get_local_id (0) == 0)
    histograms->n_patches = histograms->n_changed = 0;
  GROUP_BARRIER ();
  FOR_EACH_IN_GROUP (i, p->measure.patches_across * p->measure.patches_down) {
    if (patches[i].energy < 0.0f)
      continue;
    count_variance (histograms->noise, patches[i].noise);
    count_variance (histograms->energy, patches[i].energy);
    atomic_inc (&histograms->n_patches);
    if (patches[i].change > 0.0f)
      atomic_inc (&histograms->n_changed);
  }
  GROUP_BARRIER ();
  if (get_local_id (0) > 0)
    return;

  bool is_first = !(p->measure.known & GST_CL_MEASURES_NOISE);
  /* A repeated frame would show only the finest noise. */
  bool is_repeat =
      !is_first && histograms->n_changed == 0 && histograms->n_patches > 0;
  float strength =
      is_repeat ? previous->strength : find_strength (p, histograms);
  float n_compared = is_first ? 0.0f : previous->n_compared + !is_repeat;
  /* A first frame shows only the finest noise, so the next ones catch up. */
  float least_rate = strength > *result ? CATCH_UP / (n_compared + 2.0f) : 0.0f;
  float rate = GREATER (find_rate (p->measure.elapsed), least_rate);

  next->strength = strength;
  next->n_compared = n_compared;
  *result = follow (*result, strength, is_first ? 1.0f : rate);
}
