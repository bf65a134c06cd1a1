/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements.h"

#include <gst/base/gstaggregator.h>

#include "elements/gstclbasefilter.h"
#include "elements/gstclproperties.h"

static const GstClBinding other = { "other", GST_CL_BINDING_IMAGE, "other" };

static gboolean
is_always_on (const GstClStepSettings *settings)
{
  return TRUE;
}

static void
set_up_mean (GstClPassStep *self)
{
  GstClPass *pass = self->pass;

  gst_cl_bind_image (&pass->scope, &other, pass->plan->frames->pdata[1]);
  gst_cl_pass_add_input (pass, &other);
}

static const GstClStep mean_step = {
  .name = "mean",
  .works_on = GST_CL_ON_PIXELS,
  .is_on = is_always_on,
  .set_up = set_up_mean,
};

static const GstClStep *const mean_steps[] = { &mean_step, NULL };

/* The widener */

extern const GstClStep gst_cl_beside_step;

typedef GstClBaseFilter Widener;
typedef GstClBaseFilterClass WidenerClass;

G_DEFINE_TYPE (Widener, widener, GST_TYPE_CL_BASE_FILTER)

static void
widener_class_init (WidenerClass *klass)
{
  static const GstClStep *const steps[] = { &gst_cl_beside_step, NULL };

  gst_cl_properties_install (G_OBJECT_CLASS (klass), steps);
  gst_cl_base_filter_class_set_up (klass, "widener", steps,
      GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE, GST_CL_ANYWHERE);
}

static void
widener_init (Widener *self)
{
}

/* The doubler */

typedef struct {
  GstClBaseFilter parent;
  GstBuffer *held;
} Doubler;

typedef GstClBaseFilterClass DoublerClass;

G_DEFINE_TYPE (Doubler, doubler, GST_TYPE_CL_BASE_FILTER)

static GstFlowReturn
make_mean (Doubler *self, GstBuffer *first, GstBuffer *second, GstClockTime pts)
{
  GstClInput inputs[] = { { .buffer = gst_buffer_ref (first) },
    { .buffer = gst_buffer_ref (second) } };

  return gst_cl_base_filter_make_frame (
      self, inputs, G_N_ELEMENTS (inputs), pts, GST_CLOCK_TIME_NONE);
}

static GstFlowReturn
double_frames (GstBaseTransform *trans, GstBuffer **unused)
{
  Doubler *self = (Doubler *) trans;
  g_autoptr (GstBuffer) before = self->held;
  GstBuffer *next = self->held = g_steal_pointer (&trans->queued_buf);
  GstFlowReturn result = GST_FLOW_OK;

  if (before)
    result = make_mean (self, before, next,
        (GST_BUFFER_PTS (before) + GST_BUFFER_PTS (next)) / 2);
  return result == GST_FLOW_OK
      ? make_mean (self, next, next, GST_BUFFER_PTS (next))
      : result;
}

static void
stop_doubler (GstClBaseFilter *filter)
{
  gst_clear_buffer (&((Doubler *) filter)->held);
}

static void
doubler_class_init (DoublerClass *klass)
{
  GST_BASE_TRANSFORM_CLASS (klass)->generate_output = double_frames;
  klass->stop = stop_doubler;
  gst_cl_base_filter_class_set_up (klass, "doubler", mean_steps,
      GST_CL_DEVICE_FORMATS, GST_CL_ANYWHERE, GST_CL_ANYWHERE);
}

static void
doubler_init (Doubler *self)
{
}

/* The averager */

#define N_INPUTS 2

typedef struct {
  GstAggregator parent;
  GstAggregatorPad *pads[N_INPUTS];
  GstClPort ports[N_INPUTS];
  GstClSettings settings;
  GstClRunner runner;
} Averager;

typedef GstAggregatorClass AveragerClass;

G_DEFINE_TYPE (Averager, averager, GST_TYPE_AGGREGATOR)

static GstFlowReturn
push_frame (GstElement *element, GstBuffer *buffer)
{
  return gst_aggregator_finish_buffer (GST_AGGREGATOR (element), buffer);
}

static GstFlowReturn
run_request (Averager *self, const GstClRequest *request)
{
  GstFlowReturn result = gst_cl_runner_prepare (&self->runner, request);

  if (result != GST_FLOW_OK)
    return result;
  gst_cl_runner_observe (&self->runner, request);

  GstClJob *job = gst_cl_runner_fill_job (&self->runner, request);

  job->output.buffer = gst_buffer_new_and_alloc (request->output->info.size);
  GST_BUFFER_PTS (job->output.buffer) = request->pts;
  return gst_cl_runner_submit (&self->runner, job);
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean has_timed_out)
{
  Averager *self = (Averager *) aggregator;
  GstClInput inputs[N_INPUTS];
  GstFlowReturn result = GST_FLOW_EOS;

  for (guint i = 0; i < N_INPUTS; i++)
    inputs[i] = (GstClInput){ &self->ports[i],
      gst_aggregator_pad_pop_buffer (self->pads[i]) };
  if (inputs[0].buffer && inputs[1].buffer)
    result = run_request (self,
        &(GstClRequest){ &self->settings, inputs, N_INPUTS, &self->ports[0],
            GST_BUFFER_PTS (inputs[0].buffer) });
  else
    gst_cl_output_queue_drain (self->runner.queue);
  for (guint i = 0; i < N_INPUTS; i++)
    gst_clear_buffer (&inputs[i].buffer);
  return result;
}

static gboolean
handle_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  Averager *self = (Averager *) aggregator;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_cl_runner_set_port (
        &self->runner, &self->ports[pad == self->pads[1]], caps);
    if (pad == self->pads[0])
      gst_aggregator_set_src_caps (aggregator, caps);
  }
  return GST_AGGREGATOR_CLASS (averager_parent_class)
      ->sink_event (aggregator, pad, event);
}

static gboolean
start_averager (GstAggregator *aggregator)
{
  GstClRunner *runner = &((Averager *) aggregator)->runner;

  if (!gst_cl_runner_open (runner, NULL))
    return FALSE;
  gst_cl_runner_start (runner);
  return gst_cl_output_queue_set_active (runner->queue, TRUE);
}

static gboolean
stop_averager (GstAggregator *aggregator)
{
  GstClRunner *runner = &((Averager *) aggregator)->runner;

  gst_cl_output_queue_set_active (runner->queue, FALSE);
  gst_cl_runner_stop (runner);
  gst_cl_runner_close (runner);
  return TRUE;
}

static void
set_runner_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cl_runner_set_property (&((Averager *) object)->runner, id, value);
}

static void
get_runner_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  gst_cl_runner_get_property (&((Averager *) object)->runner, id, value);
}

static void
finalize_averager (GObject *object)
{
  gst_cl_runner_clear (&((Averager *) object)->runner);
  G_OBJECT_CLASS (averager_parent_class)->finalize (object);
}

static void
averager_class_init (AveragerClass *klass)
{
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new_with_gtype ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
          GST_CAPS_ANY, GST_TYPE_AGGREGATOR_PAD));
  G_OBJECT_CLASS (klass)->set_property = set_runner_property;
  G_OBJECT_CLASS (klass)->get_property = get_runner_property;
  G_OBJECT_CLASS (klass)->finalize = finalize_averager;
  gst_cl_runner_install_properties (G_OBJECT_CLASS (klass));
  klass->aggregate = aggregate;
  klass->sink_event = handle_event;
  klass->negotiate = NULL;
  klass->start = start_averager;
  klass->stop = stop_averager;
}

static void
averager_init (Averager *self)
{
  for (guint i = 0; i < N_INPUTS; i++) {
    self->pads[i] = g_object_new (GST_TYPE_AGGREGATOR_PAD, "name",
        i == 0 ? "first" : "second", "direction", GST_PAD_SINK, NULL);
    gst_element_add_pad (GST_ELEMENT (self), GST_PAD (self->pads[i]));
  }
  gst_cl_settings_init (&self->settings, mean_steps);
  gst_cl_runner_init (&self->runner,
      &(GstClOwner){ GST_ELEMENT (self), gst_cl_debug,
          &GST_AGGREGATOR_PAD (self->parent.srcpad)->segment,
          .push = push_frame });
}
