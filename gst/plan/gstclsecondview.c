/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsecondview.h"

#include <math.h>

#include "video/gstclbox.h"
#include "video/gstclorigin.h"
#include "video/gstclcolorimetry.h"
#include "video/gstclsamples.h"
#include "gstclstate.h"
#include "video/gstcltonemap.h"

/* After a zoom out, so that positions stay exact as floats. */
#define LARGEST_VIEW (1 << 20)

#define CONVERTED_PIXEL_BYTES 8

/* A user's program gives all of the plugin's names this prefix. */
static const GstClKernelInfo convert_second = { "gst_cl_convert_second",
  GST_CL_TAKES_PARAMS | GST_CL_TAKES_DERIVED };

static void
describe_format (GstClSecondParams *params, const GstVideoInfo *info)
{
  const GstVideoFormatInfo *finfo = info->finfo;
  gfloat *alpha = params->decoding[GST_CL_ALPHA];
  gfloat *luma = params->decoding[GST_CL_SECOND_LUMA];
  GstClFormat format;

  params->is_swapped = gst_cl_is_big_endian (finfo);
  params->is_v210 = finfo->format == GST_VIDEO_FORMAT_v210;
  for (guint c = 0; c < finfo->n_components; c++)
    params->components[c] = (GstClSecondComponent){ (gint) finfo->plane[c],
      8 * (params->is_v210 ? 2 << finfo->w_sub[c] : finfo->pixel_stride[c]),
      (gint) gst_cl_get_first_bit (finfo, c), (1 << finfo->depth[c]) - 1,
      (gint) finfo->w_sub[c], (gint) finfo->h_sub[c] };

  gst_cl_format_init (&format, info);

  GstClAffine rgb = gst_cl_get_decoding (&format);
  gdouble kr = format.colour.kr, kb = format.colour.kb;

  for (guint i = 0; i < 4; i++) {
    guint term = i < 3 ? i : 4;

    for (guint c = 0; c < 3; c++)
      params->decoding[c][term] = (gfloat) rgb.rows[c][i];
    if (GST_VIDEO_INFO_IS_RGB (info) || i == 0 || i == 3)
      luma[term] = (gfloat) (kr * rgb.rows[0][i] +
          (1 - kr - kb) * rgb.rows[1][i] + kb * rgb.rows[2][i]);
  }
  if (gst_cl_has_alpha (finfo))
    alpha[GST_CL_ALPHA] =
        1 / (gfloat) params->components[GST_CL_ALPHA].max_code;
  else
    alpha[4] = 1;
}

/* The picture has length pixels along this axis of the frame. size is 0 for a
 * view at the picture's own resolution. */
static GstClSecondAxisParams
describe_axis (const GstClMapping *placement, guint axis, gint length,
    GstVideoRectangle area, gint size)
{
  gdouble start = axis ? area.y : area.x, pixels = axis ? area.h : area.w;
  gdouble scale = length / placement->scales[axis];
  const gdouble visible[] = { placement->visible.low[axis],
    placement->visible.high[axis] };

  if (size == 0)
    size = (gint) CLAMP (round (fabs (scale) * pixels), 1, LARGEST_VIEW);

  gdouble pitch = pixels / size;
  gdouble first = ceil ((visible[0] - start) / pitch - 0.5);
  gdouble end = ceil ((visible[1] - start) / pitch - 0.5);
  gdouble a = (visible[0] - placement->offsets[axis]) * scale;
  gdouble b = (visible[1] - placement->offsets[axis]) * scale;
  GstClBox shown =
      gst_cl_box_around ((GstClBounds){ { MIN (a, b) }, { MAX (a, b) } });
  gint64 low = CLAMP (shown.x, 0, length - 1);

  return (GstClSecondAxisParams){ size, (gint) CLAMP (first, 0, size),
    (gint) CLAMP (end, 0, size), length,
    (gfloat) ((start + pitch / 2 - placement->offsets[axis]) * scale - 0.5),
    (gfloat) (pitch * scale), (gfloat) low,
    (gfloat) CLAMP (shown.x + shown.width - 1, low, length - 1) };
}

/* view is all zeros for the picture's own resolution. */
static void
describe_view (GstClPass *pass, const GstVideoInfo *info,
    const GstClMapping *placement, GstVideoRectangle view)
{
  const GstClFrame *input = &pass->job->frames[GST_CL_RESOURCE_INPUT];
  GstVideoRectangle area = gst_cl_get_picture_area (input->buffer, input->info);
  GstVideoRectangle own = gst_cl_get_whole_area (info);
  gboolean is_transposed = placement->is_transposed;

  pass->second = (GstClSecondParams){ .is_transposed = is_transposed };
  describe_format (&pass->second, info);
  pass->second.axes[0] =
      describe_axis (placement, 0, is_transposed ? own.h : own.w, area, view.w);
  pass->second.axes[1] =
      describe_axis (placement, 1, is_transposed ? own.w : own.h, area, view.h);
}

static void
give_to_job (GstClPass *pass, GstClPicture *picture)
{
  gst_cl_job_set_second (pass->job, picture);
  pass->second_resource = GST_CL_RESOURCE_SECOND_INPUT;
}

void
gst_cl_pass_view_mask (GstClPass *pass, const GstClSecond *second)
{
  pass->second = (GstClSecondParams){ 0 };
  pass->second_resource = GST_CL_RESOURCE_NONE;
  if (!second)
    return;
  give_to_job (pass, second->picture);
  describe_view (pass, &second->picture->info, &second->mask_placement,
      gst_cl_get_whole_area (&pass->format->info));
}

void
gst_cl_pass_set_up_picture_view (GstClPass *pass)
{
  pass->more_takes |= GST_CL_TAKES_SECOND;
  pass->files = "tonemap.cl secondlight.cl";
  pass->deriving_kernel = &convert_second;
}

static void
dispatch_conversion (GstClPass *pass, GstClPicture *picture, guint target)
{
  GstVideoRectangle own = gst_cl_get_whole_area (&picture->info);
  const gdouble peaks[] = { picture->peaks.content, picture->peaks.display };
  GstClToneMap map;

  gst_cl_tone_map_init (&map, &picture->info.colorimetry,
      &pass->format->info.colorimetry, GST_CL_REFERENCE_WHITE, peaks,
      G_N_ELEMENTS (peaks));

  g_autoptr (GBytes) values = g_bytes_new (&map, sizeof (map));

  give_to_job (pass, picture);
  pass->second =
      (GstClSecondParams){ { { .length = own.w }, { .length = own.h } } };
  describe_format (&pass->second, &picture->info);
  pass->underived_resource = gst_cl_job_add_values (pass->job, values);
  pass->derived_resource = target;
  gst_cl_pass_select (pass, gst_cl_get_whole_area (&pass->format->info), 0, 1);
  gst_cl_pass_dispatch_pieces (pass, &convert_second, (gsize) own.w * own.h);
}

/* Returns the resource that holds the picture as RGBA64_LE. */
static guint
use_converted (
    GstClPass *pass, GstClPicture *picture, GstClConvertedPicture *converted)
{
  GstVideoRectangle own = gst_cl_get_whole_area (&picture->info);
  const GstClLayout layout = { .strides = { own.w * CONVERTED_PIXEL_BYTES },
    .size = (gsize) own.w * own.h * CONVERTED_PIXEL_BYTES };
  gboolean is_kept;
  guint resource = gst_cl_pass_use_memory (
      pass, converted ? &converted->memory : NULL, &layout, &is_kept);

  if (!converted || !is_kept || converted->picture_id != picture->id)
    dispatch_conversion (pass, picture, resource);
  if (converted)
    converted->picture_id = picture->id;
  return resource;
}

void
gst_cl_pass_view_picture (GstClPass *pass, GstClConvertedPicture *converted)
{
  const GstClSecond *second =
      gst_cl_second_meta_get (pass->job->frames[GST_CL_RESOURCE_INPUT].buffer);

  if (!second || !second->picture) {
    pass->second = (GstClSecondParams){ .age = INFINITY };
    pass->second_resource = GST_CL_RESOURCE_NONE;
    return;
  }

  GstVideoInfo info = second->picture->info;

  /* A grey picture is more often a mask than light. */
  if (GST_VIDEO_INFO_IS_GRAY (&info) ||
      gst_cl_has_same_light (
          &info.colorimetry, &pass->format->info.colorimetry)) {
    give_to_job (pass, second->picture);
  } else {
    pass->second_resource = use_converted (pass, second->picture, converted);
    gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA64_LE, info.width,
        GST_VIDEO_INFO_FIELD_HEIGHT (&second->picture->info));
  }
  describe_view (pass, &info, &second->placement, (GstVideoRectangle){ 0 });
  pass->second.age = (gfloat) ((gdouble) second->age / GST_SECOND);
}
