/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Exposure and white balance. */

/* Decoding, a gain and encoding are one curve per channel, which the host has
 * sampled most densely near black. A step's start and rise are one entry. */
typedef struct {
  uint steps[3][RUN_LENGTH];
  float parts[3][RUN_LENGTH], signs[3][RUN_LENGTH];
  entry_t entries[3][RUN_LENGTH];
} curve_places_t;

INLINE void
find_on_curve (
    params_t p, curve_places_t *places, int channel, int n, float value)
{
  float size = absolute (value) * p->light.inverse_limit;
  float place = square_root (lesser (size, 0.999999f)) * CURVE_STEPS;
  int step = (int) place;

  places->steps[channel][n] = channel * CURVE_STEPS + step;
  places->parts[channel][n] = place - step;
  places->signs[channel][n] = limit (value * 1e30f, -1.0f, 1.0f);
}

INLINE float
read_curve (const curve_places_t *places, int channel, int n)
{
  float start = as_float (places->entries[channel][n].words[0]);
  float rise = as_float (places->entries[channel][n].words[1]);

  return places->signs[channel][n] * (start + places->parts[channel][n] * rise);
}

INLINE void
light_blocks (const inputs_t *in, const run_t *run, blocks_t *blocks)
{
  FOR_EACH_PIXEL (i) {
    curve_places_t places;

    FOR_EACH_BLOCK (n, run) {
      rgb_t rgb;

      get_pixel (in->p, blocks, i, n, &rgb);
      find_on_curve (in->p, &places, 0, n, rgb.r);
      find_on_curve (in->p, &places, 1, n, rgb.g);
      find_on_curve (in->p, &places, 2, n, rgb.b);
    }
    gather (in->curves, run, 3, places.steps, places.entries);
    FOR_EACH_BLOCK (n, run) {
      const rgb_t rgb = { read_curve (&places, 0, n),
        read_curve (&places, 1, n), read_curve (&places, 2, n) };

      set_pixel (in->p, run, blocks, i, n, &rgb);
    }
  }
  finish_chroma (in->p, run, blocks);
}

#ifdef ENCODING_STEPS

#include "lib/whitebalance.h"
#include "steps/measure/results.h"

/* Returns the curve's value at a step, for a gain of so many stops. transfer is
 * the Transfer of gstcllight.c. */
INLINE float
find_curve (global const float *transfer, int step, float stops)
{
  global const float *encoded = transfer + CURVE_STEPS + 1;
  float place =
      limit ((transfer[step] + stops - LEAST_OCTAVE) * STEPS_PER_OCTAVE, 0.0f,
          ENCODING_STEPS);
  int first = LESSER ((int) place, ENCODING_STEPS - 1);

  return encoded[first] +
      (place - first) * (encoded[first + 1] - encoded[first]);
}

/* Writes the curves for the step's values plus what was measured. */
INLINE void
make_curves (params_t p, global const float *measured,
    global const float *transfer, global float *curves)
{
  FOR_EACH_PIECE (piece, CURVE_STEPS, p->light.inverse_limit > 0.0f ? 3 : 0) {
    float gains[3];

    gst_cl_get_white_gains (&p->colour,
        p->light.temperature + measured[GST_CL_MEASURED_TEMPERATURE],
        p->light.tint + measured[GST_CL_MEASURED_TINT], gains);

    float stops = p->light.exposure + measured[GST_CL_MEASURED_EXPOSURE] +
        binary_log (gains[piece.y]);

    for (int step = piece.begin; step < piece.end; step++) {
      global float *pair = curves + 2 * (piece.y * CURVE_STEPS + step);
      float start = find_curve (transfer, step, stops);

      pair[0] = start;
      pair[1] = find_curve (transfer, step + 1, stops) - start;
    }
  }
}

#endif
