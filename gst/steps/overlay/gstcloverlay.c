/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcloverlay.h"

#include <math.h>

#include "gstclsprites.h"
#include "plan/gstclplan.h"
#include "video/gstclbox.h"
#include "video/gstclcolorimetry.h"
#include "video/gstcloverlays.h"
#include "video/gstcltonemap.h"

/* A sprite starts and ends on whole blocks of any format, also in each field.
 */
#define ALIGNMENT 4

/* The most that rounding may have changed a rectangle's size by, as a share. */
#define SNAPPED_SHARE 0.125

/* For drawing a sprite. The pairs are for its x and y, which run along the
 * picture's y and x if it is_transposed. The middle of its pixel i lies at
 * origins + i * steps in the picture, whose pixels have their middles on whole
 * numbers. ratios are the picture's pixels for each of the frame's. Only the
 * sprite's pixels from begins up to ends show. Those after last_column lie
 * beyond the frame, and repeat it. */
GST_CL_DEFINE_VALUES (Values,
  float origins[2], steps[2], ratios[2];
  int begins[2], ends[2], last_column;
  int is_transposed, is_alpha_first, is_premultiplied;
  float alpha, decoding[3][4], encoding[3][4];
  GstClToneMap tone_map;
);

static const GstClBinding picture = { "picture", GST_CL_BINDING_PICTURE };
static const GstClBinding sprite = { "sprite", GST_CL_BINDING_IMAGE };

static const GstClKernelInfo drawing[] = {
  { "draw_sprite", { &gst_cl_values, &picture, &sprite } },
  { NULL },
};

static const GstClKernelInfo blending[] = {
  { "blend_sprite", { &sprite, &gst_cl_target } },
  { NULL },
};

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->data != NULL;
}

/* An overlay is SDR. One in YUV has the matrix of the video that it was made
 * for, as when GStreamer blends it. */
static void
describe_pixels (
    const GstClPass *pass, const GstVideoMeta *meta, GstVideoInfo *info)
{
  const GstClImage *video = pass->plan->input;

  gst_video_info_set_format (info, meta->format, meta->width, meta->height);
  info->colorimetry =
      (GstVideoColorimetry){ .primaries = GST_VIDEO_COLOR_PRIMARIES_BT709 };
  if (GST_VIDEO_INFO_IS_YUV (info) && gst_cl_format_is_yuv (&video->format) &&
      !gst_cl_is_hdr (&video->colorimetry))
    info->colorimetry.matrix = video->colorimetry.matrix;
  gst_cl_colorimetry_complete (&info->colorimetry, info->finfo, video->height);
}

/* Four planes of 16 bits. It is whole blocks wide, even at the frame's edge. */
static GstClImage
describe_sprite (gint width, gint rows)
{
  GstVideoInfo info;
  GstClImage image;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_A444_10LE,
      GST_ROUND_UP_N (width, ALIGNMENT), rows);
  gst_cl_image_init (&image, &info);
  return image;
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstVideoColorimetry *to = &pass->target->colorimetry;
  const GstClImage of_any_size = describe_sprite (1, 1);
  GstVideoColorimetry from;

  gst_video_colorimetry_from_string (&from, GST_VIDEO_COLORIMETRY_SRGB);
  gst_cl_tone_map_init (&((Values *) self->values)->tone_map, &from, to,
      &(GstClToneMapping){ GST_CL_REFERENCE_WHITE });
  gst_cl_bind_image (
      &pass->scope, &sprite, gst_cl_plan_add_image (pass->plan, &of_any_size));
  gst_cl_pass_define (pass, "MAPS_LIGHT", !gst_cl_has_same_light (&from, to));
  gst_cl_pass_add_kernels (pass, "steps/overlay.cl", blending);
  gst_cl_pass_add_kernels_apart (pass, "steps/overlay/sprite.cl", drawing);
}

/* A rectangle tells its size in the source's whole pixels, even if it was drawn
 * for the output's. It is sharpest if it is not scaled by that rounding. */
static void
round_side (gdouble low, gdouble high, gint own, gdouble scale, gdouble *start,
    gdouble *size)
{
  gdouble wanted = high - low;

  *size = fabs (wanted - own) <= MIN (scale + 0.5, SNAPPED_SHARE * own)
      ? own
      : MAX (round (wanted), 1);
  *start = round (low + (wanted - *size) / 2);
}

static GstClSpriteLook
find_look (const GstClPassStep *self, GstVideoOverlayRectangle *rectangle,
    const GstVideoInfo *pixels)
{
  const GstClOverlayKind *kind = gst_cl_step_get_data (self->settings);
  const GstClGeometry *geometry = &self->pass->plan->geometry;
  const GstVideoRectangle *frame = &geometry->picture;
  const GstClFrame *input = gst_cl_pass_get_input (self->pass);
  const gint sides[] = { pixels->width, pixels->height };
  GstClBounds place =
      gst_cl_overlay_get_bounds (rectangle, input->buffer, input->info);
  gdouble scale = MAX ((gdouble) frame->w / geometry->crop.w,
      (gdouble) frame->h / geometry->crop.h);
  GstClSpriteLook look = {
    .field = gst_cl_frame_is_bottom_field (input),
    .is_premultiplied =
        (gst_video_overlay_rectangle_get_flags (rectangle) &
            GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA) != 0,
    .alpha = gst_video_overlay_rectangle_get_global_alpha (rectangle),
  };

  if (*kind == GST_CL_OVERLAY_DRAWING) {
    const GstClMapping mapping = gst_cl_geometry_get_mapping (geometry);

    place = gst_cl_map_bounds (&mapping, place);
    look.is_transposed = geometry->is_transposed;
    memcpy (look.flips, geometry->flips, sizeof (look.flips));
  } else {
    place = gst_cl_overlay_place (
        place, geometry, input->info->width, input->info->height);
  }
  round_side (place.low[0], place.high[0], sides[look.is_transposed], scale,
      &look.x, &look.width);
  round_side (place.low[1], place.high[1], sides[!look.is_transposed], scale,
      &look.y, &look.height);

  GstClBounds visible = gst_cl_bounds_intersect (
      (GstClBounds){
          { look.x, look.y }, { look.x + look.width, look.y + look.height } },
      gst_cl_placement_new (*frame).visible);

  if (!gst_cl_bounds_are_empty (visible)) {
    GstClBox box = gst_cl_box_around (visible);

    look.visible = (GstVideoRectangle){ (gint) box.x, (gint) box.y,
      (gint) box.width, (gint) box.height };
  }
  return look;
}

/* The target's first row from a row of the whole frame on. */
static gint
find_row (const GstClPass *pass, const GstClSpriteLook *look, gint y)
{
  return pass->target->is_one_field ? (y + 1 - look->field) / 2 : y;
}

static GstVideoRectangle
find_area (const GstClPass *pass, const GstClSpriteLook *look)
{
  const GstClImage *target = pass->target;
  const GstVideoRectangle *visible = &look->visible;
  gint top = find_row (pass, look, visible->y);
  GstVideoRectangle area;

  gst_cl_fit_axis (visible->x, visible->w,
      target->format.is_v210 ? GST_CL_V210_PIXELS : ALIGNMENT, target->width,
      &area.x, &area.w);
  gst_cl_fit_axis (top, find_row (pass, look, visible->y + visible->h) - top,
      ALIGNMENT, target->rows, &area.y, &area.h);
  return area;
}

static void
set_place (const GstClPass *pass, const GstClSprite *own,
    const GstVideoRectangle *area, Values *values)
{
  const GstClSpriteLook *look = &own->look;
  const GstVideoRectangle *visible = &look->visible;
  gint row_step = 1 + pass->target->is_one_field;
  const gint sides[] = { own->picture->info.width, own->picture->info.height };
  const gdouble sizes[] = { look->width, look->height };
  const gdouble firsts[] = { area->x + 0.5 - look->x,
    area->y * row_step + look->field + 0.5 - look->y };

  for (guint axis = 0; axis < 2; axis++) {
    gint side = sides[axis ^ look->is_transposed];
    gdouble step = (look->flips[axis] ? -side : side) / sizes[axis];

    values->ratios[axis] = (gfloat) fabs (step);
    values->steps[axis] = (gfloat) (step * (axis ? row_step : 1));
    values->origins[axis] =
        (gfloat) (look->flips[axis] * side + firsts[axis] * step - 0.5);
  }
  values->is_transposed = look->is_transposed;
  values->begins[0] = visible->x - area->x;
  values->ends[0] = values->begins[0] + visible->w;
  values->last_column = area->w - 1;
  values->begins[1] = find_row (pass, look, visible->y) - area->y;
  values->ends[1] = find_row (pass, look, visible->y + visible->h) - area->y;
}

static void
draw (
    GstClPassStep *self, const GstClSprite *own, const GstVideoRectangle *area)
{
  GstClPass *pass = self->pass;
  Values *values = self->values;
  const GstClImage *image =
      gst_cl_bind_picture (&pass->scope, &picture, own->picture);

  set_place (pass, own, area, values);
  values->is_alpha_first =
      image->format.components[GST_CL_ALPHA].first_bit == 0;
  values->is_premultiplied = own->look.is_premultiplied;
  values->alpha = (gfloat) own->look.alpha;
  gst_cl_affine_store (values->decoding, gst_cl_get_decoding (image), 1);
  gst_cl_affine_store (values->encoding,
      gst_cl_get_encoding (pass->target, pass->target),
      (1 << pass->target->format.depth) - 1);
  gst_cl_pass_select (pass, (GstClSelection){ *area, 0, 1 });
  gst_cl_pass_dispatch_pieces (
      pass, drawing, (gsize) GST_ROUND_UP_N (area->w, ALIGNMENT) * area->h);
}

static void
blend (GstClPass *pass, const GstVideoRectangle *area)
{
  const GstClLayerParams *blocks = &pass->params.layers[pass->layers.count - 1];
  /* Only subsampled chroma makes rows of two fields differ from a frame's. */
  gint n_fields = pass->target->format.y_shift > 0 &&
          pass->plan->geometry.has_fields && area->h > 2
      ? pass->n_fields
      : 1;

  for (gint field = 0; field < n_fields; field++) {
    gst_cl_pass_select (pass, (GstClSelection){ *area, field, n_fields });
    gst_cl_pass_dispatch_pieces (
        pass, blending, (gsize) blocks->units * blocks->rows);
  }
}

static void
show_rectangle (GstClPassStep *self, GstVideoOverlayRectangle *rectangle)
{
  GstClPass *pass = self->pass;
  /* With the rectangle's own flags, GStreamer converts nothing. */
  GstBuffer *pixels = gst_video_overlay_rectangle_get_pixels_unscaled_raw (
      rectangle, gst_video_overlay_rectangle_get_flags (rectangle));
  GstVideoInfo info;

  describe_pixels (pass, gst_buffer_get_video_meta (pixels), &info);

  const GstClSpriteLook look = find_look (self, rectangle, &info);
  const GstVideoRectangle area = find_area (pass, &look);
  GstClSprite *own = gst_cl_sprites_show (self->history, pixels, &info, &look);

  if (look.visible.w == 0 || area.h == 0)
    return;

  GstClImage *image = gst_cl_scope_find_image (&pass->scope, &sprite);

  *image = describe_sprite (area.w, area.h);

  const GstClLayout layout = gst_cl_image_get_layout (image);
  gboolean is_drawn =
      own->memory && gst_cl_memory_get_device (own->memory) == pass->device;

  if (!is_drawn)
    gst_cl_sprites_allocate (self->history, own, pass->device, layout.size);
  image->resource =
      gst_cl_job_add_state (pass->scope.job, own->memory, &layout);
  image->resource->is_read_only = is_drawn;
  if (!is_drawn)
    draw (self, own, &area);
  blend (pass, &area);
}

static void
dispatch (GstClPassStep *self)
{
  GstBuffer *input = gst_cl_pass_get_input (self->pass)->buffer;
  const GstVideoOverlayCompositionMeta *meta;
  gpointer state = NULL;

  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              input, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE))) {
    for (guint i = 0;
         i < gst_video_overlay_composition_n_rectangles (meta->overlay); i++)
      show_rectangle (
          self, gst_video_overlay_composition_get_rectangle (meta->overlay, i));
  }
  gst_cl_sprites_end_frame (self->history);
}

/* A flush may have dropped the job that was to draw a sprite. */
static void
observe (gpointer history, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  if (arrival->has_new_caps || arrival->follows_flush || !is_on (settings))
    gst_cl_sprites_clear (history);
}

const GstClStep gst_cl_overlay_step = {
  .name = "overlay",
  .works_on = GST_CL_ON_OUTPUT,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .judge_change = gst_cl_judge_as_required,
  .set_up = set_up,
  .dispatch = dispatch,
  .history_size = sizeof (GstClSprites),
  .observe = observe,
  .clear_history = gst_cl_sprites_clear,
};
