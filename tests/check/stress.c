/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeks and changes of state, settings and caps in a random order, with every
 * frame checked. STRESS_ACTIONS and STRESS_SEED make it longer or another. */

#include "support/pipeline.h"

/* Set where the program is built for drivers that can. */
#ifndef SHARES_MEMORY
#define SHARES_MEMORY 0
#endif

#define TRANSPOSE "clconvertscale video-direction=ul-lr "

typedef struct {
  gdouble brightness, blur;
} Look;

typedef struct {
  Pipeline *pipeline;
  GRand *random;
  guint32 seed;
  gboolean is_deinterlaced; /* only the top field's rows stay as they were */

  GMutex lock;
  GCond progress;
  GArray *looks; /* all that have been set or are about to be */
  guint n_set;   /* how many of them surely have */
  guint n_frames;
  gint next_number;
  const gchar *format, *other_format;
  gint width, height;
} Stress;

/* Marks a frame with the oldest look that it may get. */
static GstPadProbeReturn
mark_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Stress *self = data;

  g_mutex_lock (&self->lock);
  GST_BUFFER_OFFSET_END (probe->data) = self->n_set - 1;
  g_mutex_unlock (&self->lock);
  return GST_PAD_PROBE_OK;
}

static gboolean
has_look (
    const Stress *self, const Picture *output, guint number, const Look *look)
{
  Settings settings;

  settings_init (&settings);
  settings.brightness = look->brightness;
  settings.blur = look->blur;

  g_autoptr (Picture) input =
      picture_new_pattern (&output->info, PATTERN_NOISE, number);
  g_autoptr (Picture) expected = reference_filter (input, &settings);

  for (guint c = 0; c < 3 && self->is_deinterlaced; c++) {
    FOR_EACH_SAMPLE (output, c, x, y)
      AT (expected, c, x, y) = AT (y % 2 ? output : expected, c, x, y);
  }
  return picture_compare (expected, output).largest <= 1;
}

static void
check_frame (Stress *self, GstCaps *caps, GstBuffer *buffer)
{
  guint number = get_frame_number (buffer);
  /* A deinterlacer clears the offset that holds the mark. */
  guint look = self->is_deinterlaced ? 0 : GST_BUFFER_OFFSET_END (buffer);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);

  g_autoptr (Picture) output = picture_read (&info, buffer);

  while (look < self->looks->len &&
      !has_look (
          self, output, number, &g_array_index (self->looks, Look, look)))
    look++;
  fail_unless (look < self->looks->len, "seed %u: frame %u is wrong",
      self->seed, number);
  fail_unless ((gint) number == self->next_number,
      "seed %u: frame %u came for %d", self->seed, number, self->next_number);
  self->next_number++;
  self->n_frames++;
}

static GstPadProbeReturn
watch_output (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Stress *self = data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstSegment *segment;

  g_mutex_lock (&self->lock);
  if (GST_IS_BUFFER (probe->data) && caps) {
    check_frame (self, caps, probe->data);
  } else if (GST_IS_EVENT (probe->data) &&
      GST_EVENT_TYPE (probe->data) == GST_EVENT_SEGMENT) {
    gst_event_parse_segment (probe->data, &segment);
    self->next_number = (gint) (segment->start / FRAME_DURATION);
  }
  g_cond_signal (&self->progress);
  g_mutex_unlock (&self->lock);
  return GST_PAD_PROBE_OK;
}

static gint
pick (Stress *self, gint count)
{
  return g_rand_int_range (self->random, 0, count);
}

static void
change_look (Stress *self)
{
  Look look = g_array_index (self->looks, Look, self->looks->len - 1);

  if (pick (self, 3))
    look.brightness = pick (self, 2) * (pick (self, 3) + 1) * 0.1;
  else
    look.blur = pick (self, 3) == 0;

  g_mutex_lock (&self->lock);
  g_array_append_val (self->looks, look);
  g_mutex_unlock (&self->lock);
  g_object_set (self->pipeline->filter, "brightness", look.brightness, "blur",
      look.blur, NULL);
  g_mutex_lock (&self->lock);
  self->n_set++;
  g_mutex_unlock (&self->lock);
}

/* Stands in for a capsfilter, which complains if it is flushed while its caps
 * change. */
static GstPadProbeReturn
answer_caps (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Stress *self = data;

  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;

  g_mutex_lock (&self->lock);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, self->format, "width", G_TYPE_INT, self->width, "height",
      G_TYPE_INT, self->height, "framerate", GST_TYPE_FRACTION, 25, 1, NULL);
  g_mutex_unlock (&self->lock);

  gst_query_set_caps_result (probe->data, caps);
  return GST_PAD_PROBE_HANDLED;
}

static void
change_caps (Stress *self)
{
  g_mutex_lock (&self->lock);
  self->format = pick (self, 2) ? "I420" : self->other_format;
  self->width = 8 + pick (self, 60);
  self->height = 8 + pick (self, 30);
  g_mutex_unlock (&self->lock);
  gst_pad_mark_reconfigure (self->pipeline->source->srcpads->data);
}

static void
change_depth (Stress *self)
{
  g_object_set (
      self->pipeline->filter, "queue-depth", 1 + pick (self, 8), NULL);
}

static void
seek (Stress *self)
{
  pipeline_seek (
      self->pipeline, 1, GST_SEEK_FLAG_FLUSH, pick (self, 1000), NO_FRAME);
}

static void
change_state (Stress *self)
{
  if (pick (self, 3) == 0)
    pipeline_set_state (
        self->pipeline, pick (self, 4) ? GST_STATE_READY : GST_STATE_NULL);
  pipeline_set_state (
      self->pipeline, pick (self, 2) ? GST_STATE_PAUSED : GST_STATE_PLAYING);
}

static void
play_some_frames (Stress *self)
{
  gint64 deadline = g_get_monotonic_time () + 120 * G_TIME_SPAN_SECOND;

  pipeline_set_state (self->pipeline, GST_STATE_PLAYING);
  g_mutex_lock (&self->lock);
  for (guint goal = self->n_frames + 1 + pick (self, 8); self->n_frames < goal;)
    fail_unless (g_cond_wait_until (&self->progress, &self->lock, deadline),
        "seed %u: the pipeline hangs", self->seed);
  g_mutex_unlock (&self->lock);
}

static void
run_stress (const gchar *filters, guint depth)
{
  static void (*const actions[]) (Stress *) = { change_look, change_look,
    change_caps, seek, change_state, play_some_frames, play_some_frames,
    change_depth };
  Stress self = { .seed = read_number ("STRESS_SEED", 1) * 10 + depth,
    .n_set = 1,
    .is_deinterlaced = strstr (filters, "cldeinterlace") != NULL,
    /* Turning would resample YUY2's chroma, and GL does not take it. */
    .other_format =
        SHARES_MEMORY || strstr (filters, TRANSPOSE) ? "NV12" : "YUY2" };
  /* Depth 0 means that it changes too. */
  gint n_actions = G_N_ELEMENTS (actions) - (depth > 0);

  self.random = g_rand_new_with_seed (self.seed);
  self.looks = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Look)), 1);
  self.pipeline = pipeline_new (SOURCE "! %s ! fakesink name=sink", filters);
  change_caps (&self);
  gst_pad_add_probe (self.pipeline->source->srcpads->data,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_caps, &self, NULL);
  g_object_set (self.pipeline->filter, "queue-depth", MAX (depth, 1), NULL);
  gst_pad_add_probe (self.pipeline->source->srcpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, mark_frame, &self, NULL);
  gst_pad_add_probe (self.pipeline->sink->sinkpads->data,
      GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, watch_output, &self, NULL);

  pipeline_set_state (self.pipeline, GST_STATE_PLAYING);
  for (guint i = read_number ("STRESS_ACTIONS", 150); i > 0; i--) {
    actions[pick (&self, n_actions)](&self);
    /* Not warnings: GstBaseTransform gives one when a flush cuts negotiation
     * short. */
    assert_no_message (self.pipeline->bus, GST_MESSAGE_ERROR);
  }
  play_some_frames (&self);

  pipeline_free (self.pipeline);
  g_array_unref (self.looks);
  g_rand_free (self.random);
}

GST_START_TEST (test_one_filter) { run_stress ("clfilter name=filter", __i__); }
GST_END_TEST;

GST_START_TEST (test_chains)
{
  static const gchar *const chains[] = {
    "clupload ! clfilter name=filter ! cldownload",
    "clfilter name=filter ! queue ! " IDLE_KERNEL,
    IDLE_KERNEL "! clfilter name=filter",
    "clfilter name=filter device=all",
    TRANSPOSE "! clfilter name=filter ! " TRANSPOSE,
    "clfilter name=filter ! cldeinterlace mode=interlaced fields=top",
    "clfilter name=filter ! clwarp stabilize=true stabilize-margin=0 "
    "stabilize-delay=2",
    "clcombiner name=c videotestsrc pattern=white ! "
    "video/x-raw,format=BGRA,width=8,height=8,framerate=10/1 ! c.second "
    "c. ! clfilter name=filter roi-mask=true",
  };

  if (strstr (chains[__i__], "all"))
    use_two_devices ();
  run_stress (chains[__i__], 0);
}
GST_END_TEST;

#define THROUGH(memory)                                                       \
  "clupload ! cldownload ! video/x-raw(memory:" memory ") ! queue ! "         \
  "clupload ! clfilter name=filter ! cldownload ! video/x-raw(memory:" memory \
  ")"

static const gchar *const shared_chains[] = {
#ifdef HAVE_CUDA
  THROUGH ("CUDAMemory"),
#endif
#ifdef HAVE_GL
  THROUGH ("GLMemory"),
#endif
  NULL,
};

GST_START_TEST (test_shared_memory)
{
  use_headless_gl ();
  run_stress (shared_chains[__i__], 0);
}
GST_END_TEST;

static Suite *
stress_suite (void)
{
  Suite *suite = suite_create ("stress");
  TCase *tcase = add_case (suite, "general");

  tcase_set_timeout (tcase, 300 + read_number ("STRESS_ACTIONS", 0));
  if (SHARES_MEMORY) {
    tcase_add_loop_test (
        tcase, test_shared_memory, 0, G_N_ELEMENTS (shared_chains) - 1);
  } else {
    tcase_add_loop_test (tcase, test_one_filter, 0, 9);
    tcase_add_loop_test (tcase, test_chains, 0, 8);
  }
  return suite;
}

GST_CHECK_MAIN (stress)
