/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Curves of luma, and a gain and a rotation of chroma. */

#define GAMMA_TOE (1.0f / 1024)

INLINE float
apply_tone_curves (params_t p, float code)
{
  const balance_values_t *b = &p->balance;
  float y = (code - p->colour.black) * (1.0f / p->colour.luma_span);
  float t = y * power (limit (y, GAMMA_TOE, 1.0f), b->inverse_gamma - 1.0f);

  t += t * (1.0f - t) * (b->shadows * (1.0f - t) + b->highlights * t);
  y = (y > 0.0f) & (y < 1.0f) ? t : y;
  return y * p->colour.luma_span + p->colour.black;
}

INLINE float
balance_luma (params_t p, bool curves, float code)
{
  code = code * p->balance.luma_gain + p->balance.luma_offset;
  return curves ? apply_tone_curves (p, code) : code;
}

/* Chroma is in codes from its zero. */
INLINE void
balance_chroma (params_t p, bool curves, float *cb, float *cr)
{
  const balance_values_t *b = &p->balance;
  float u = *cb * b->chroma_cos + *cr * b->chroma_sin;
  float v = *cr * b->chroma_cos - *cb * b->chroma_sin;
  float gain = 1.0f;

  if (curves) {
    float strength = vector_length (u, v) * (2.0f / p->colour.chroma_span);

    gain += b->vibrance * (1.0f - LESSER (strength, 1.0f));
  }
  *cb = u * gain;
  *cr = v * gain;
}

/* Like balance_chroma(), for codes as stored. The caller clamps the results. */
INLINE void
balance_chroma_codes (params_t p, bool curves, float *cb, float *cr)
{
  float zero = p->colour.chroma_zero, u = *cb - zero, v = *cr - zero;

  balance_chroma (p, curves, &u, &v);
  *cb = u + zero;
  *cr = v + zero;
}

INLINE void
balance_rgb (params_t p, bool curves, float *r, float *g, float *b)
{
  /* Y'CbCr in the frame's own codes, with chroma around 0. */
  const GstClColour scale = { 0.0f, 1.0f, 0.0f, 1.0f, p->colour.kr,
    p->colour.kb };
  float y = luma_of (&scale, *r, *g, *b);
  float cb = (*b - y) * (0.5f / (1.0f - scale.kb));
  float cr = (*r - y) * (0.5f / (1.0f - scale.kr));
  rgb_t rgb;

  balance_chroma (p, curves, &cb, &cr);
  to_rgb (&scale, false, true, balance_luma (p, curves, y), cb, cr, &rgb);
  *r = clamp_code (rgb.r);
  *g = clamp_code (rgb.g);
  *b = clamp_code (rgb.b);
}

/* The step runs in the unit loop, or else in the block loop. */
#ifndef BLOCK_WIDTH

INLINE void
balance_unit (params_t p, int layer, bool curves, float *samples)
{
  if (IS_RGB) {
    balance_rgb (p, curves, &samples[slot_of (MAIN, 0)],
        &samples[slot_of (MAIN, 1)], &samples[slot_of (MAIN, 2)]);
    return;
  }
  FOR_EACH_SLOT (slot, layer) {
    if (component_in (layer, slot) == LUMA)
      samples[slot] =
          clamp_in_unit (layer, balance_luma (p, curves, samples[slot]));
  }
  if (per_unit (layer, CB) > 0) {
    float *cb = &samples[slot_of (layer, CB)],
          *cr = &samples[slot_of (layer, CR)];

    balance_chroma_codes (p, curves, cb, cr);
    *cb = clamp_in_unit (layer, *cb);
    *cr = clamp_in_unit (layer, *cr);
  }
}

#else

INLINE void
balance_run (params_t p, bool curves, const run_t *run, blocks_t *blocks)
{
  if (IS_RGB) {
    FOR_EACH_BLOCK (n, run)
      balance_rgb (
          p, curves, &blocks->luma[0][n], &blocks->cb[n], &blocks->cr[n]);
    return;
  }
  FOR_EACH_PIXEL (i) {
    FOR_EACH_BLOCK (n, run)
      blocks->luma[i][n] =
          clamp_code (balance_luma (p, curves, blocks->luma[i][n]));
  }
  FOR_EACH_BLOCK (n, run) {
    float cb = blocks->cb[n], cr = blocks->cr[n];

    balance_chroma_codes (p, curves, &cb, &cr);
    blocks->cb[n] = clamp_code (cb);
    blocks->cr[n] = clamp_code (cr);
  }
}

/* A vectorised loop would work the curves out even where they are off. */
INLINE void
balance_blocks (const inputs_t *in, const run_t *run, blocks_t *blocks)
{
  if (in->p->has_curves)
    balance_run (in->p, true, run, blocks);
  else
    balance_run (in->p, false, run, blocks);
}

#endif
