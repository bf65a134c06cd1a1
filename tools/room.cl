/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws the gallery's room, with a whiteboard, as a camera sees it. Parameters:
 * fisheye is 1 for a lens of 180 degrees, and else a pinhole has 90 and the
 * distortion k1. The camera is x to the right, and turned by yaw radians. It
 * shakes by so many radians from frame to frame. */

float
line (float at, float spacing, float width)
{
  return fabs (at / spacing - round (at / spacing)) * spacing < width;
}

float3
paint_board (float2 at)
{
  float bar = floor ((at.x - 0.15f) * 5.0f);
  float3 colour = (float3) (0.95f, 0.95f, 0.93f);

  if (fabs (distance (at, (float2) (-0.55f, 0.0f)) - 0.35f) < 0.015f)
    colour = (float3) (0.8f, 0.15f, 0.1f);
  if (bar >= 0.0f && bar < 4.0f && !line (at.x - 0.15f, 0.2f, 0.03f) &&
      at.y < 0.38f && at.y > 0.2f - 0.18f * bar)
    colour = (float3) (0.15f, 0.35f, 0.7f);
  if (fabs (at.y - 0.4f) < 0.01f && fabs (at.x - 0.55f) < 0.45f)
    colour = 0.1f;
  return fabs (at.x) > 1.16f || fabs (at.y) > 0.635f ? 0.45f : colour;
}

/* The room reaches 3 to each side, 1.3 up and down, and 2.2 ahead. */
float3
trace (float3 from, float3 ray)
{
  float3 reach = (copysign ((float3) (3.0f, 1.3f, 2.2f), ray) - from) / ray;
  float nearest = fmin (reach.x, fmin (reach.y, reach.z));
  float3 at = from + nearest * ray;

  if (nearest == reach.y && ray.y > 0.0f)
    return (int) (floor (2.0f * at.x) + floor (2.0f * at.z)) & 1
        ? (float3) (0.55f, 0.35f, 0.22f)
        : (float3) (0.8f, 0.68f, 0.5f);
  if (nearest == reach.y)
    return 0.85f -
        0.3f * fmax (line (at.x, 0.75f, 0.015f), line (at.z, 0.75f, 0.015f));
  if (nearest == reach.z && ray.z > 0.0f && fabs (at.x) < 1.2f &&
      fabs (at.y + 0.1f) < 0.675f)
    return paint_board ((float2) (at.x, at.y + 0.1f));
  if (nearest == reach.x && fabs (at.z - 0.9f) < 0.8f &&
      fabs (at.y + 0.2f) < 0.6f)
    return line (at.z - 0.9f, 0.8f, 0.03f) || line (at.y + 0.2f, 0.6f, 0.03f)
        ? 0.95f
        : (float3) (0.45f, 0.68f, 0.9f) + 0.25f * at.y;
  return (nearest == reach.x ? 0.85f : 1.0f) *
      (1.0f - 0.35f * line (at.x + at.z, 0.5f, 0.012f)) *
      (float3) (0.45f, 0.62f, 0.58f);
}

float4
filter (frame_t in, int2 pos)
{
  float shake = in.params.shake * (in.number % 2 ? 1.0f : -1.0f);
  float yaw = in.params.yaw + shake;
  float3 sum = 0.0f;

  for (int i = 0; i < 16; i++) {
    float2 seen = (2.0f * convert_float2 (pos) +
                      (float2) (i % 4 + 0.5f, i / 4 + 0.5f) / 2.0f -
                      convert_float2 (in.size)) /
        in.size.x;
    float2 plane = seen;
    float angle = M_PI_2_F * length (seen);

    for (int round = 0; round < 20; round++)
      plane = seen / (1.0f + in.params.k1 * dot (plane, plane));

    float3 ray = in.params.fisheye > 0.0f
        ? (float3) (normalize (seen) * sin (angle), cos (angle))
        : (float3) (plane, 1.0f);

    ray.y += shake * (0.7f * ray.z + ray.x);
    ray.xz = (float2) (ray.x * cos (yaw) + ray.z * sin (yaw),
        ray.z * cos (yaw) - ray.x * sin (yaw));
    sum += trace ((float3) (in.params.x, 0.0f, 0.0f), ray);
  }
  return (float4) (sum / 16.0f, 1.0f);
}
