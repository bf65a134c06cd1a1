#include "gstclplanner.h"

#include "gstclregions.h"
#include "gstclsource.h"
#include "gstclsteps.h"

static const struct {
  GstClSteps step;
  void (*set_up) (GstClPass *pass, const GstClSettings *settings);
} operations[] = {
  { GST_CL_STEP_BLUR, gst_cl_set_up_blur },
  { GST_CL_STEP_SHARPEN, gst_cl_set_up_sharpen },
  { GST_CL_STEP_CONVOLVE, gst_cl_set_up_convolve },
  { GST_CL_STEP_EDGES, gst_cl_set_up_edges },
};

/* Bilateral denoising takes two, and the grade one. */
#define MAX_PASSES (3 + G_N_ELEMENTS (operations))

typedef struct {
  const GstClSettings *settings;
  GstClSteps pending; /* the steps that no pass does yet */
  gboolean has_regions;
  GstClPass blank, passes[MAX_PASSES];
  guint n_passes;
} Planner;

static gboolean
take (Planner *self, GstClSteps step)
{
  gboolean is_pending = (self->pending & step) != 0;

  self->pending &= ~step;
  return is_pending;
}

static GstClPass *
begin_pass (Planner *self)
{
  self->passes[self->n_passes] = self->blank;
  return &self->passes[self->n_passes];
}

static void
end_pass (Planner *self, gboolean is_last)
{
  GstClPass *pass = &self->passes[self->n_passes];
  gboolean is_first = self->n_passes == 0;

  if (!is_first)
    pass->launch.source = pass[-1].launch.target;
  /* Regions are copied out of the last one, which holds the frame's samples. */
  if (!is_last || self->has_regions)
    pass->launch.target = GST_CL_PICTURE_BETWEEN_A + self->n_passes % 2;
  pass->launch.program = gst_cl_plan_add_program (
      pass->plan, gst_cl_source_new_for_pass (pass, is_first, is_last));
  self->n_passes++;
}

static void
add_denoise (Planner *self)
{
  const GstClSettings *settings = self->settings;
  GstClPass *pass = begin_pass (self);

  if (settings->denoise_method == GST_CL_DENOISE_MEDIAN) {
    gst_cl_set_up_median (pass);
  } else if (settings->denoise_method == GST_CL_DENOISE_DCT) {
    gst_cl_set_up_dct (pass, settings);
  } else {
    gst_cl_set_up_bilateral (pass, settings, FALSE);
    end_pass (self, FALSE);
    pass = begin_pass (self);
    gst_cl_set_up_bilateral (pass, settings, TRUE);
  }
  if (self->pending == GST_CL_STEP_BALANCE && take (self, GST_CL_STEP_BALANCE))
    gst_cl_set_up_balance (pass, settings);
  end_pass (self, self->pending == 0);
}

/* Light and look cost too much to repeat for the halo of a later operation. */
static void
add_grade (Planner *self)
{
  GstClPass *pass = begin_pass (self);

  if (take (self, GST_CL_STEP_LIGHT))
    gst_cl_set_up_light (pass, self->settings);
  if (take (self, GST_CL_STEP_BALANCE))
    gst_cl_set_up_balance (pass, self->settings);
  if (take (self, GST_CL_STEP_LOOK))
    gst_cl_set_up_look (pass, self->settings);
  end_pass (self, self->pending == 0);
}

static void
add_passes (Planner *self)
{
  if (take (self, GST_CL_STEP_DENOISE))
    add_denoise (self);
  if (self->pending & (GST_CL_STEP_LIGHT | GST_CL_STEP_LOOK) ||
      self->pending == GST_CL_STEP_BALANCE)
    add_grade (self);

  for (guint i = 0; i < G_N_ELEMENTS (operations); i++) {
    if (!take (self, operations[i].step))
      continue;

    GstClPass *pass = begin_pass (self);

    if (take (self, GST_CL_STEP_BALANCE))
      gst_cl_set_up_balance (pass, self->settings);
    operations[i].set_up (pass, self->settings);
    end_pass (self, self->pending == 0);
  }
}

static void
cover (const Planner *self, GstVideoRectangle area)
{
  for (guint i = 0; i < self->n_passes; i++)
    gst_cl_pass_cover (&self->passes[i], area);
}

/* Copies the frame, then filters a window around each group of regions and
 * copies the regions out of it. Every window is filtered from the input, so
 * overlaps are filtered once. */
static void
cover_regions (
    const Planner *self, const GArray *regions, GstVideoRectangle frame)
{
  GstClFormat verbatim = *self->blank.format;
  GstClPass copy;
  gint reach = 0;

  gst_cl_format_use_all_bits (&verbatim);
  gst_cl_pass_init (&copy, self->blank.plan, &verbatim, FALSE);
  /* Even with no regions, so that the first box waits for no build. */
  copy.launch.program = gst_cl_plan_add_program (
      copy.plan, gst_cl_source_new_for_pass (&copy, TRUE, TRUE));
  if (regions->len == 0)
    return;

  gst_cl_pass_cover (&copy, frame);
  copy.launch.source = self->passes[self->n_passes - 1].launch.target;
  for (guint i = 0; i < self->n_passes; i++)
    reach += gst_cl_pass_get_reach (&self->passes[i]);

  g_autofree guint *window_of = g_new (guint, regions->len);
  g_autoptr (GArray) windows =
      gst_cl_regions_group (regions, &verbatim.info, reach, window_of);

  for (guint window = 0; window < windows->len; window++) {
    cover (self, g_array_index (windows, GstVideoRectangle, window));
    for (guint i = 0; i < regions->len; i++) {
      if (window_of[i] == window)
        gst_cl_pass_cover (
            &copy, g_array_index (regions, GstVideoRectangle, i));
    }
  }
}

GstClPlan *
gst_cl_plan_filter (GstClDevice *device, const GstVideoInfo *info,
    gboolean has_two_fields, GstBuffer *buffer, const GstClSettings *settings)
{
  const GstVideoRectangle frame = { 0, 0, info->width, info->height };
  GstClPlan *plan = gst_cl_plan_new (device, info, sizeof (GstClPassParams));
  Planner planner = { settings, gst_cl_settings_get_steps (settings) };
  GstClFormat format;

  gst_cl_format_init (&format, info);
  gst_cl_pass_init (&planner.blank, plan, &format, has_two_fields);
  planner.has_regions = take (&planner, GST_CL_STEP_REGIONS);
  add_passes (&planner);

  if (planner.has_regions) {
    g_autoptr (GArray) regions =
        gst_cl_regions_find (settings, info, has_two_fields, buffer);

    cover_regions (&planner, regions, frame);
  } else {
    cover (&planner, frame);
  }
  return plan;
}
