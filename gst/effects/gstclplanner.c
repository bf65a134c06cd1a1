#include "gstclplanner.h"

#include <gio/gio.h>
#include <math.h>

#include "gstclblur.h"
#include "gstclweights.h"

#define RESOURCE_PREFIX "/org/freedesktop/gstreamer/opencl/"

static void
plan_point_steps (GstClPass *pass, const GstClSettings *settings)
{
  gst_cl_pass_launch_shaped (pass);
}

static void
plan_blur (GstClPass *pass, const GstClSettings *settings)
{
  gst_cl_blur_plan (pass, settings->blur);
}

static void
set_taps (GstClPass *pass, GstClTaps across, GstClTaps down)
{
  for (guint c = 0; c < 4; c++) {
    if (gst_cl_pass_filters (pass, c)) {
      pass->params.components[c].x = across;
      pass->params.components[c].y = down;
    }
  }
}

static void
plan_sharpen (GstClPass *pass, const GstClSettings *settings)
{
  GArray *weights = pass->plan->weights;
  gdouble sigma = settings->sharpen_sigma;
  gdouble tolerance = GST_CL_GAUSSIAN_TOLERANCE / MAX (settings->sharpen, 1);
  GstClTaps across = gst_cl_weights_add_gaussian (weights, sigma, tolerance);
  GstClTaps down = gst_cl_weights_add_gaussian (
      weights, sigma * pass->vertical_scale, tolerance);

  set_taps (pass, across, down);
  pass->params.sharpen = (gfloat) settings->sharpen;
  gst_cl_pass_launch_shaped (pass);
}

static void
plan_convolve (GstClPass *pass, const GstClSettings *settings)
{
  const GstClMatrix *matrix = settings->convolution;
  const GstClColourParams *colour = &pass->format->colour;
  gdouble divisor = settings->convolution_divisor, gain = 0;

  if (divisor == 0)
    divisor = gst_cl_matrix_get_divisor (matrix);
  for (guint i = 0; i < matrix->width * matrix->height; i++)
    gain += matrix->weights[i] / divisor;

  set_taps (pass,
      gst_cl_weights_add_matrix (
          pass->plan->weights, matrix, divisor, &pass->params.weight_pitch),
      (GstClTaps){ .radius = (gint) matrix->height / 2 });

  /* The kernel sums codes, but the weights apply to distances from zero. */
  for (guint c = 0; c < 3; c++) {
    gboolean is_chroma = c > 0 && GST_VIDEO_INFO_IS_YUV (&pass->format->info);
    gdouble zero = is_chroma ? colour->chroma_zero : colour->black;
    gdouble bias = is_chroma ? 0 : settings->convolution_bias;

    pass->params.components[c].offset =
        (gfloat) (zero * (1 - gain) + bias * colour->luma_span);
  }
  gst_cl_pass_launch_shaped (pass);
}

static void
plan_edges (GstClPass *pass, const GstClSettings *settings)
{
  static const struct {
    gfloat side, centre;
  } operators[] = {
    [GST_CL_EDGES_SOBEL] = { 1, 2 },
    [GST_CL_EDGES_SCHARR] = { 3, 10 },
    [GST_CL_EDGES_PREWITT] = { 1, 1 },
  };
  gfloat side = operators[settings->edges].side;
  gfloat centre = operators[settings->edges].centre;

  set_taps (pass, (GstClTaps){ .radius = 1 }, (GstClTaps){ .radius = 1 });
  pass->params.edge_side = side / (2 * side + centre);
  pass->params.edge_centre = centre / (2 * side + centre);
  gst_cl_pass_launch_shaped (pass);
}

typedef struct {
  GstClSteps step;
  guint id;
  guint yuv_components, rgb_components; /* that it filters; one bit each */
  void (*plan) (GstClPass *pass, const GstClSettings *settings);
} Operation;

static const Operation no_operation = { 0, GST_CL_OPERATION_NONE, 0, 0,
  plan_point_steps };

static const Operation operations[] = {
  { GST_CL_STEP_BLUR, GST_CL_OPERATION_BLUR, 0xf, 0xf, plan_blur },
  { GST_CL_STEP_SHARPEN, GST_CL_OPERATION_SHARPEN, 0x1, 0x7, plan_sharpen },
  { GST_CL_STEP_CONVOLVE, GST_CL_OPERATION_CONVOLVE, 0x7, 0x7, plan_convolve },
  { GST_CL_STEP_EDGES, GST_CL_OPERATION_EDGES, 0x1, 0x1, plan_edges },
};

static GstClBalanceParams
get_balance (const GstClSettings *settings, const GstClColourParams *colour)
{
  gdouble lift = settings->brightness * 255 / 219 +
      (1 - settings->contrast) * settings->contrast_pivot;

  return (GstClBalanceParams){
    .luma_gain = (gfloat) settings->contrast,
    .luma_offset = (gfloat) ((1 - settings->contrast) * colour->black +
        lift * colour->luma_span),
    .chroma_cos = (gfloat) (settings->saturation * cos (G_PI * settings->hue)),
    .chroma_sin = (gfloat) (settings->saturation * sin (G_PI * settings->hue)),
    .has_curves = gst_cl_settings_has_curves (settings),
    .inverse_gamma = (gfloat) (1 / settings->gamma),
    .shadows = (gfloat) settings->shadows,
    .highlights = (gfloat) settings->highlights,
    .vibrance = (gfloat) settings->vibrance,
  };
}

static void
append_file (GString *source, const gchar *name)
{
  g_autofree gchar *path = g_strconcat (RESOURCE_PREFIX, name, NULL);
  g_autoptr (GBytes) file = g_resources_lookup_data (path, 0, NULL);

  g_string_append_printf (source, "#line 1 \"%s\"\n", name);
  g_string_append_len (
      source, g_bytes_get_data (file, NULL), (gssize) g_bytes_get_size (file));
}

static void
add_program (GstClPass *pass, gboolean with_balance)
{
  gboolean is_strips = pass->device->shape == GST_CL_SHAPE_STRIPS;
  GString *source = g_string_new (NULL);

  g_string_append_printf (source,
      "#define SHAPE_STRIPS %d\n#define GROUP_SIZE %" G_GSIZE_FORMAT "\n"
      "#define WITH_BALANCE %d\n#define OPERATION %u\n"
      "#define FILTERED_COMPONENTS 0x%x\n",
      is_strips, pass->device->group_size, with_balance, pass->operation,
      pass->filtered_components);
  gst_cl_format_define (pass->format,
      pass->launch.source == GST_CL_PICTURE_INPUT,
      pass->launch.target == GST_CL_PICTURE_OUTPUT, source);

  append_file (source, "params.h");
  append_file (source, "maths.cl");
  append_file (source, "format.cl");
  append_file (source, "balance.cl");
  append_file (source, "steps.cl");
  if (is_strips) {
    append_file (source, "strips.cl");
  } else {
    append_file (source, "quads.cl");
    append_file (source, "tiles.cl");
  }
  if (pass->operation == GST_CL_OPERATION_BLUR)
    append_file (source, "wideblur.cl");

  pass->launch.program = pass->plan->sources->len;
  g_ptr_array_add (pass->plan->sources, g_string_free (source, FALSE));
}

static void
select_field (GstClPass *pass, gint field, gint n_fields)
{
  const GstVideoInfo *info = &pass->format->info;
  GstClPassParams *params = &pass->params;

  params->first_row = field;
  params->row_step = n_fields;
  for (guint i = 0; i < pass->format->n_layers; i++) {
    const GstClLayer *layer = &pass->format->layers[i];

    /* A layer's units are as many as the samples of its sparsest component. */
    params->layers[i].units = G_MAXINT;
    for (guint slot = 0; slot < layer->n_slots; slot++) {
      guint c = layer->components[slot];

      params->components[c].width = GST_VIDEO_INFO_COMP_WIDTH (info, c);
      params->layers[i].units =
          MIN (params->layers[i].units, params->components[c].width);
    }
    params->layers[i].rows =
        (GST_VIDEO_INFO_COMP_HEIGHT (info, i) - field + n_fields - 1) /
        n_fields;
  }
}

static void
add_pass (GstClPass pass, const Operation *operation, gboolean with_balance,
    gint n_fields, const GstClSettings *settings)
{
  const GstVideoInfo *info = &pass.format->info;
  guint present = (1 << GST_VIDEO_INFO_N_COMPONENTS (info)) - 1;

  pass.operation = operation->id;
  pass.filtered_components = present &
      (GST_VIDEO_INFO_IS_RGB (info) ? operation->rgb_components
                                    : operation->yuv_components);
  add_program (&pass, with_balance);

  for (gint field = 0; field < n_fields; field++) {
    GstClPass field_pass = pass;

    select_field (&field_pass, field, n_fields);
    operation->plan (&field_pass, settings);
  }
}

GstClPlan *
gst_cl_plan_filter (const GstClDevice *device, const GstVideoInfo *info,
    gboolean has_two_fields, const GstClSettings *settings)
{
  GstClSteps steps = gst_cl_settings_get_steps (settings);
  GstClFormat format;

  gst_cl_format_init (&format, info);

  GstClPass pass = {
    .plan = gst_cl_plan_new (info, sizeof (GstClPassParams)),
    .device = device,
    .format = &format,
    .vertical_scale = has_two_fields ? 0.5 : 1,
    .launch.source = GST_CL_PICTURE_INPUT,
    .launch.target = GST_CL_PICTURE_OUTPUT,
    .params.colour = format.colour,
    .params.balance = get_balance (settings, &format.colour),
  };

  if (steps == GST_CL_STEP_BALANCE)
    add_pass (pass, &no_operation, TRUE, 1, settings);

  /* Balance rides along with the first operation. */
  for (guint i = 0; i < G_N_ELEMENTS (operations); i++) {
    gboolean with_balance = (steps & GST_CL_STEP_BALANCE) != 0;

    if (!(steps & operations[i].step))
      continue;
    steps &= ~(operations[i].step | GST_CL_STEP_BALANCE);
    if (steps == 0)
      pass.launch.target = GST_CL_PICTURE_OUTPUT;
    else if (pass.launch.source == GST_CL_PICTURE_BETWEEN_A)
      pass.launch.target = GST_CL_PICTURE_BETWEEN_B;
    else
      pass.launch.target = GST_CL_PICTURE_BETWEEN_A;

    add_pass (
        pass, &operations[i], with_balance, has_two_fields ? 2 : 1, settings);
    pass.launch.source = pass.launch.target;
  }
  return pass.plan;
}
