/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a user's kernel can call, and the call of it. The host has declared
 * gst_cl_params before this, and hides the plugin's other names after it. */

#include "lib/view.cl"

/* Each type has its own read_pixel() and sample_pixel(). */
#if HAS_SECOND || HAS_PREVIOUS
#define READER INLINE __attribute__ ((overloadable))
#else
#define READER INLINE
#endif

typedef struct {
  int2 size;
  float age;
  const inputs_t *gst_cl_inputs;
} second_frame_t;

typedef struct {
  int2 size;
  const inputs_t *gst_cl_inputs;
} previous_frame_t;

typedef struct {
  int2 size;
  float time;
  ulong time_ns;
  uint number;
  int field;
  gst_cl_params params;
  const inputs_t *gst_cl_inputs;
#if HAS_SECOND
  second_frame_t second;
#endif
#if HAS_PREVIOUS
  previous_frame_t previous;
#endif
} frame_t;

/* Reading other pictures makes filter() too long to be inlined unasked, and a
 * CPU vectorises only what is. */
#if IS_VECTORISED && (HAS_SECOND || HAS_PREVIOUS)
float4 filter (frame_t in, int2 pos) __attribute__ ((always_inline));
#else
float4 filter (frame_t in, int2 pos);
#endif

/* In scalars, since a loop over vectors is not vectorised. */
INLINE float
mix_four (float a, float b, float c, float d, float across, float down)
{
  float above = a + across * (b - a), below = c + across * (d - c);

  return above + down * (below - above);
}

INLINE float4
read_frame (const image_t *image, int2 pos)
{
  rgb_t rgb;
  float alpha = source_read_rgb (image, pos.x, pos.y, &rgb);

  return (float4) (rgb.r, rgb.g, rgb.b, alpha);
}

#define MIX_FOUR(part) \
  mix_four (a.part, b.part, c.part, d.part, x - left, y - top)
#define DEFINE_SAMPLER(type)                                                  \
  READER float4 sample_pixel (type in, float2 pos)                            \
  {                                                                           \
    float x = limit (pos.x, 0.0f, in.size.x);                                 \
    float y = limit (pos.y, 0.0f, in.size.y);                                 \
    int left = (int) x, top = (int) y;                                        \
    float4 a = read_pixel (in, (int2) (left, top));                           \
    float4 b = read_pixel (in, (int2) (left + 1, top));                       \
    float4 c = read_pixel (in, (int2) (left, top + 1));                       \
    float4 d = read_pixel (in, (int2) (left + 1, top + 1));                   \
                                                                              \
    return (float4) (MIX_FOUR (x), MIX_FOUR (y), MIX_FOUR (z), MIX_FOUR (w)); \
  }

READER float4
read_pixel (frame_t in, int2 pos)
{
  return read_frame (in.gst_cl_inputs->source, pos);
}

DEFINE_SAMPLER (frame_t)

#if HAS_PREVIOUS
READER float4
read_pixel (previous_frame_t in, int2 pos)
{
  return read_frame (in.gst_cl_inputs->previous, pos);
}

DEFINE_SAMPLER (previous_frame_t)
#endif

#if HAS_SECOND
READER float4
read_pixel (second_frame_t in, int2 pos)
{
  const GstClView *view = &in.gst_cl_inputs->p->userkernel.view;
  int x = clamp_index (pos.x, in.size.x), y = clamp_index (pos.y, in.size.y);
  int along = (int) (find_in_picture (&view->axes[0], x) + 0.5f);
  int across = (int) (find_in_picture (&view->axes[1], y) + 0.5f);
  float shown =
      shows_picture (&view->axes[0], x) & shows_picture (&view->axes[1], y)
      ? 1.0f
      : 0.0f;
  rgb_t rgb;
  float alpha = second_read_rgb_within (in.gst_cl_inputs->second,
      view->is_transposed ? across : along,
      view->is_transposed ? along : across, &rgb);

  return (float4) (shown * rgb.r, shown * rgb.g, shown * rgb.b, shown * alpha);
}

DEFINE_SAMPLER (second_frame_t)
#endif

INLINE void
userkernel_blocks (const inputs_t *in, const run_t *run, blocks_t *blocks)
{
  ulong time_ns = (ulong) in->p->time_high << 32 | in->p->time_low;
  int2 size = (int2) (in->p->components[LUMA].width, in->p->layers[MAIN].rows);
  /* Written once, so Mesa can be trusted to copy it; see maths.cl. */
  const frame_t frame = {
    .size = size,
    .time = time_ns * 1e-9f,
    .time_ns = time_ns,
    .number = in->p->number,
    .field = in->p->field,
    .params = *in->user_params,
    .gst_cl_inputs = in,
#if HAS_SECOND
    .second = { (int2) (in->p->userkernel.view.axes[0].size,
                    in->p->userkernel.view.axes[1].size),
        in->p->userkernel.age, in },
#endif
#if HAS_PREVIOUS
    .previous = { size, in },
#endif
  };

#if HAS_PREVIOUS
  store_blocks (in->p, in->next, run, blocks);
#endif
  FOR_EACH_PIXEL (i) {
    int y = pixel_y (in->p, run, i);
    float results[4][RUN_LENGTH];

    /* Not FOR_EACH_BLOCK, whose lanes would share an array of the user's. The
     * next loop is vectorised even where this one is not. */
#if IS_VECTORISED
#pragma clang loop vectorize_width(16) interleave_count(1)
#endif
    for (int n = 0; n < (IS_VECTORISED ? run->count : 1); n++) {
      float4 pixel = filter (frame, (int2) (pixel_x (run, i, n), y));

      results[0][n] = pixel.x;
      results[1][n] = pixel.y;
      results[2][n] = pixel.z;
      results[3][n] = pixel.w;
    }
    FOR_EACH_BLOCK (n, run) {
      const rgb_t rgb = { results[0][n], results[1][n], results[2][n] };

      set_pixel (in->p, run, blocks, i, n, &rgb);
      if (HAS_ALPHA)
        blocks->alpha[i][n] = clamp_code (results[3][n] * MAX_CODE);
    }
  }
  finish_chroma (in->p, run, blocks);
}
