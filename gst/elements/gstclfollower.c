#include "gstclfollower.h"

#include "effects/gstclplanner.h"
#include "gstclnumbers.h"

static GstClPlan *
plan_for_device (
    const GstClRequest *request, GstClDevice *device, gconstpointer settings)
{
  return gst_cl_plan_filter (device, request->info, request->has_two_fields,
      request->buffer, settings);
}

/* Leaves plans NULL where no step is on. */
static gboolean
make_plans (const GstClRequest *request, const GstClSettings *settings,
    GPtrArray **plans, GError **error)
{
  return gst_cl_settings_get_steps (settings) == 0 ||
      (*plans =
              gst_cl_request_plan (request, plan_for_device, settings, error));
}

static gboolean
is_ready (const GstClRequest *request, const GPtrArray *plans)
{
  return !plans || gst_cl_builder_is_ready (request->builder, plans);
}

static gboolean
apply (GstClFollower *self, const GstClRequest *request,
    const GstClSettings *settings, GPtrArray *plans, GError **error)
{
  if (plans && !gst_cl_builder_bind (request->builder, plans, error))
    return FALSE;

  gst_cl_settings_copy (&self->applied, settings);
  g_clear_pointer (&self->plans, g_ptr_array_unref);
  self->plans = plans ? g_ptr_array_ref (plans) : NULL;
  self->has_applied = TRUE;
  return TRUE;
}

/* The wanted values for the steps that were on, and nothing that needs another
 * program or table. */
static void
find_interim (const GstClSettings *applied, const GstClSettings *wanted,
    GstClSettings *interim)
{
  GstClSteps before = gst_cl_settings_get_steps (applied);
  GstClSteps after = gst_cl_settings_get_steps (wanted);
  GstClSteps put_off = before ^ after;

  /* A blur may be hiding something, so it is never put off, nor is its spread
   * to the whole frame. A new one comes with its regions. */
  if (after & GST_CL_STEP_BLUR) {
    put_off &= ~GST_CL_STEP_BLUR;
    if (!(after & GST_CL_STEP_REGIONS) || !(before & GST_CL_STEP_BLUR))
      put_off &= ~GST_CL_STEP_REGIONS;
  }

  gst_cl_settings_copy (interim, wanted);
  gst_cl_numbers_copy_steps (interim, applied, put_off);
  if ((before | after) & GST_CL_STEP_LOOK)
    gst_cl_settings_set_lut (interim, applied->lut);
  interim->denoise_method = applied->denoise_method;
  if (put_off & GST_CL_STEP_CONVOLVE)
    gst_cl_settings_set_convolution (interim, applied->convolution);
  if (put_off & GST_CL_STEP_REGIONS)
    interim->roi_type = applied->roi_type;
}

static gboolean
follow (GstClFollower *self, GstClBaseFilter *filter,
    const GstClRequest *request, const GstClSettings *wanted, GError **error)
{
  g_auto (GstClSettings) interim = { 0 };
  g_autoptr (GPtrArray) plans = NULL, interim_plans = NULL;

  if (!make_plans (request, wanted, &plans, error))
    return FALSE;

  if (!is_ready (request, plans) && self->has_applied &&
      gst_cl_base_filter_is_live (filter)) {
    find_interim (&self->applied, wanted, &interim);
    if (make_plans (request, &interim, &interim_plans, NULL) &&
        is_ready (request, interim_plans))
      return apply (self, request, &interim, interim_plans, error) &&
          gst_cl_builder_start (request->builder, plans, error);
  }
  self->is_behind = !apply (self, request, wanted, plans, error);
  return !self->is_behind;
}

gboolean
gst_cl_follower_update (GstClFollower *follower, GstClBaseFilter *filter,
    const GstClRequest *request, const GstClSettings *wanted,
    gboolean has_changed, GError **error)
{
  /* Each frame brings its own boxes. */
  follower->is_behind |=
      has_changed || request->has_new_shape || wanted->roi_type;
  return !follower->is_behind ||
      follow (follower, filter, request, wanted, error);
}

void
gst_cl_follower_clear (GstClFollower *follower)
{
  gst_cl_settings_clear (&follower->applied);
  g_clear_pointer (&follower->plans, g_ptr_array_unref);
  follower->has_applied = FALSE;
  follower->is_behind = TRUE;
}
