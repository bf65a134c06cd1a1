/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a grey mask, the second picture, the frame's alpha. With no mask, or an
 * old one, all of the frame is transparent. */
// @param max_age 1  In seconds since the mask ended.

float4
filter (frame_t in, int2 pos)
{
  float4 mask = sample_pixel (in.second,
      (float2) ((pos.x + 0.5f) * in.second.size.x / in.size.x - 0.5f,
          (pos.y + 0.5f) * in.second.size.y / in.size.y - 0.5f));
  float4 pixel = read_pixel (in, pos);

  return (float4) (pixel.x, pixel.y, pixel.z,
      in.second.age > in.params.max_age ? 0.0f : mask.y);
}
