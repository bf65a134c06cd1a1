/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a user's kernel can call, and the call of it. The host has declared
 * gst_cl_params before this, and hides the plugin's other names after it. */

/* Each type has its own read_pixel() and sample_pixel(). */
#if TAKES_SECOND || TAKES_STATE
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
#if TAKES_SECOND
  second_frame_t second;
#endif
#if TAKES_STATE
  previous_frame_t previous;
#endif
} frame_t;

/* Reading other pictures makes it too long to be inlined unasked, and a CPU
 * vectorises only what is. */
#if SHAPE_STRIPS && (TAKES_SECOND || TAKES_STATE)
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
read_picture (params_t p, const picture_t *source, int2 pos)
{
  int x = clamp_index (pos.x, p->components[LUMA].width);
  int y = clamp_index (pos.y, p->layers[MAIN].rows);
  int block_x = (uint) x / BLOCK_WIDTH, block_y = (uint) y / BLOCK_HEIGHT;
  rgb_t rgb;

  to_rgb (p, load_sample (source, LUMA, x, y),
      load_chroma (p, source, CB, block_x, block_y),
      load_chroma (p, source, CR, block_x, block_y), &rgb);
  return (float4) (rgb.r, rgb.g, rgb.b,
      HAS_ALPHA ? load_sample (source, ALPHA, x, y) * (1.0f / MAX_CODE) : 1.0f);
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
  return read_picture (in.gst_cl_inputs->p, in.gst_cl_inputs->source, pos);
}

DEFINE_SAMPLER (frame_t)

#if TAKES_STATE
READER float4
read_pixel (previous_frame_t in, int2 pos)
{
  return read_picture (in.gst_cl_inputs->p, in.gst_cl_inputs->previous, pos);
}

DEFINE_SAMPLER (previous_frame_t)
#endif

#if TAKES_SECOND
READER float4
read_pixel (second_frame_t in, int2 pos)
{
  const second_t *second = in.gst_cl_inputs->second;
  const GstClSecondParams *p = second->p;
  int x = clamp_index (pos.x, in.size.x), y = clamp_index (pos.y, in.size.y);
  bool shows = shows_second (&p->axes[0], x) & shows_second (&p->axes[1], y);
  float rgba[4];

  read_second (second, shows, (int) (place_in_second (&p->axes[0], x) + 0.5f),
      (int) (place_in_second (&p->axes[1], y) + 0.5f), rgba);
  return (float4) (rgba[0], rgba[1], rgba[2], rgba[3]);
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
    .params = *(global const gst_cl_params *) in->userkernel_table,
    .gst_cl_inputs = in,
#if TAKES_SECOND
    .second = { (int2) (in->second->p->axes[0].size,
                    in->second->p->axes[1].size),
        in->second->p->age, in },
#endif
#if TAKES_STATE
    .previous = { size, in },
#endif
  };

  FOR_EACH_PIXEL (i) {
    int y = pixel_row (in->p, run->y, i);
    float results[4][RUN_LENGTH];

    /* Not FOR_EACH_BLOCK, whose lanes would share an array of the user's. The
     * next loop is vectorised even where this one is not. */
#if SHAPE_STRIPS
#pragma clang loop vectorize_width(16) interleave_count(1)
#endif
    for (int n = 0; n < (SHAPE_STRIPS ? run->count : 1); n++) {
      float4 pixel =
          filter (frame, (int2) (pixel_column (run->x + n, run->width, i), y));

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
