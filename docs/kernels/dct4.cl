/* The orthonormal DCT-IV of each row, with mid-grey for zero.
 * params="p,gain=1" */

float4
filter (frame_t in, int2 pos)
{
  int n = in.size.x, phase = 2 * pos.x + 1;
  float3 sum = 0.0f;

  /* The angle, (2x + 1) (2k + 1) pi / 4n, stays exact as an integer. */
  for (int x = 0; x < n; x++) {
    float3 value = read_pixel (in, (int2) (x, pos.y)).xyz - 0.5f;

    sum += value * cos (phase * (M_PI_4_F / n));
    phase += 4 * pos.x + 2;
    phase -= phase >= 8 * n ? 8 * n : 0;
  }
  return (float4) (0.5f + sum * (in.params.gain * sqrt (2.0f / n)), 1.0f);
}
