/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcluserpictures.h"

#include <math.h>

#include "video/gstclcolorimetry.h"
#include "video/gstclorigin.h"
#include "video/gstclsecond.h"
#include "video/gstcltonemap.h"
#include "video/gstclview.h"

static const GstClBinding previous = { "previous", GST_CL_BINDING_IMAGE,
  "source" },
                          next = { "next", GST_CL_BINDING_IMAGE, "target" },
                          second = { "second", GST_CL_BINDING_PICTURE,
                            "second" },
                          converted = { "converted", GST_CL_BINDING_IMAGE,
                            "converted" },
                          tone_map = { "map", GST_CL_BINDING_BUFFER,
                            "const GstClToneMap" };

static const GstClKernelInfo kernels[] = {
  { "convert_second", { &tone_map, &second, &converted } },
  { NULL },
};

void
gst_cl_user_history_observe (GstClUserHistory *history,
    const GstClArrival *arrival, gboolean wants_previous)
{
  gboolean is_bottom = gst_cl_is_one_field (arrival->info) &&
      GST_VIDEO_BUFFER_IS_BOTTOM_FIELD (arrival->buffer);

  if (arrival->has_new_caps || arrival->follows_flush)
    gst_cl_user_history_clear (history);
  gst_cl_state_observe (&history->previous[is_bottom], arrival, wants_previous);
}

void
gst_cl_user_history_clear (gpointer history)
{
  GstClUserHistory *self = history;

  for (guint i = 0; i < G_N_ELEMENTS (self->previous); i++)
    gst_cl_state_clear (&self->previous[i]);
  g_clear_pointer (&self->converted, gst_memory_unref);
}

static void
add_image (GstClPass *pass, const GstClBinding *binding, const GstClImage *like)
{
  gst_cl_bind_image (
      &pass->scope, binding, gst_cl_plan_add_image (pass->plan, like));
}

void
gst_cl_previous_set_up (GstClPassStep *step)
{
  GstClPass *pass = step->pass;

  add_image (pass, &previous, pass->source);
  add_image (pass, &next, pass->source);
  gst_cl_pass_add_input (pass, &previous);
  gst_cl_pass_add_input (pass, &next);
}

/* The first frame is its own previous one. */
void
gst_cl_previous_begin_job (GstClPassStep *step)
{
  GstClPass *pass = step->pass;
  GstClUserHistory *history = step->history;
  const GstClLayout layout = gst_cl_image_get_layout (pass->source);
  gboolean is_bottom =
      gst_cl_frame_is_bottom_field (gst_cl_pass_get_input (pass));

  if (!gst_cl_bind_state (&pass->scope, &previous, &next,
          &history->previous[is_bottom], &layout))
    gst_cl_bind_resource (&pass->scope, &previous, pass->source->resource);
}

static GstClImage
describe_converted (gint width, gint rows)
{
  GstVideoInfo info;
  GstClImage image;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA64_LE, width, rows);
  gst_cl_image_init (&image, &info);
  return image;
}

void
gst_cl_second_set_up (GstClPassStep *step)
{
  const GstClImage of_any_size = describe_converted (1, 1);

  add_image (step->pass, &converted, &of_any_size);
  gst_cl_pass_add_input (step->pass, &second);
  gst_cl_pass_add_kernels (
      step->pass, "steps/userkernel/secondlight.cl", kernels);
}

static void
dispatch_conversion (GstClPass *pass, GstClPicture *picture)
{
  const GstClImage *image =
      gst_cl_bind_picture (&pass->scope, &second, picture);

  gst_cl_tone_map_init (
      gst_cl_bind_zeros (&pass->scope, &tone_map, sizeof (GstClToneMap)),
      &image->colorimetry, &pass->source->colorimetry,
      &(GstClToneMapping){ GST_CL_REFERENCE_WHITE, .of_caps = picture->peaks });
  gst_cl_pass_dispatch_pieces (
      pass, kernels, (gsize) image->width * image->rows);
}

/* Binds a copy of the picture in the frame's light, which serves until the next
 * picture comes. */
static const GstClImage *
bind_converted (GstClPassStep *step, GstClPicture *picture)
{
  GstClScope *scope = &step->pass->scope;
  GstClUserHistory *history = step->history;
  GstClImage *image = gst_cl_scope_find_image (scope, &converted);

  *image = describe_converted (
      picture->info.width, GST_VIDEO_INFO_FIELD_HEIGHT (&picture->info));

  const GstClLayout layout = gst_cl_image_get_layout (image);

  if (!gst_cl_bind_memory (scope, &converted, &history->converted, &layout) ||
      history->converted_id != picture->id)
    dispatch_conversion (step->pass, picture);
  history->converted_id = picture->id;
  gst_cl_bind_image (scope, &second, image);
  return image;
}

void
gst_cl_second_begin_job (GstClPassStep *step)
{
  GstClPass *pass = step->pass;
  const GstClFrame *input = gst_cl_pass_get_input (pass);
  const GstClSecond *attached = gst_cl_second_meta_get (input->buffer);
  GstClPicture *picture = attached ? attached->picture : NULL;
  GstClUserValues *values = step->values;

  *values = (GstClUserValues){ .age = INFINITY };
  if (!picture)
    return;

  /* A grey picture is more often a mask than light. */
  const GstClImage *image = GST_VIDEO_INFO_IS_GRAY (&picture->info) ||
          gst_cl_has_same_light (
              &picture->info.colorimetry, &pass->source->colorimetry)
      ? gst_cl_bind_picture (&pass->scope, &second, picture)
      : bind_converted (step, picture);

  values->view = gst_cl_view_new (image, &attached->placement,
      gst_cl_get_picture_area (input->buffer, input->info), 0, 0);
  values->age = (gfloat) ((gdouble) attached->age / GST_SECOND);
}
