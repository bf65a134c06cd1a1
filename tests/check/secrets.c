/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A white patch moves through a random chain of elements, one of which is to
 * hide it, while the pipeline is disturbed. No output pixel may be bright.
 * STRESS_SEED, STRESS_ROUNDS and STRESS_ACTIONS make other and longer runs. */

#include "support/pipeline.h"
#include "support/system.h"

#define BACKGROUND 60
#define SECRET 235
#define BRIGHT 130

/* The secret lies in the middle of one cell of a square grid. */
#define GRID 4
#define RATE 30
#define FRAMES_PER_DETECTION 5
#define STORY_LENGTH 1200
#define PATIENCE (120 * G_TIME_SPAN_SECOND)

#define SIZED "video/x-raw,format=I420,pixel-aspect-ratio=1/1,"
#define PICK(self, list) \
  (list)[g_rand_int_range ((self)->random, 0, G_N_ELEMENTS (list))]

typedef enum {
  BOXES,
  HELD_BOXES,
  MASK,
  SECOND_BOXES,
  CROP,
  KERNEL,
  N_WAYS
} Way;

/* Each way has two presets that hide, typed as people do. */
static const struct {
  const gchar *element, *type, *presets[2];
} ways[N_WAYS] = {
  { "clfilter", "GstClFilter",
      { "fill-color=0xff000000 \nroi-type=face\nroi-feather=0",
          "fill-color=0xff101010\n_meta/roi-type=\"face\" # who\n"
          "roi-feather=3" } },
  { "clfilter", "GstClFilter",
      { "fill-color=0xff000000\nroi-type=face\nroi-hold=1\nroi-margin=0",
          "fill-color=0xff000000\nroi-type=*\nroi-hold=2\nroi-margin=0.1" } },
  { "clfilter", "GstClFilter",
      { "fill-color=0xff000000\nroi-mask=true\nroi-feather=0",
          "fill-color=0xff101010\nroi-mask=true\nroi-feather=2" } },
  { "clfilter", "GstClFilter",
      { "fill-color=0xff000000\nroi-type=face\nroi-shape=rectangle",
          "fill-color=0xff000000\nroi-type=face\nroi-shape=ellipse" } },
  { "clconvertscale", "GstClConvertScale",
      { "crop-right=24\ncrop-left=0\nvideo-direction=identity",
          "crop-right=27\ncrop-left=5\nvideo-direction=horiz" } },
  { "clkernel", "GstClKernel",
      { "source=float4 filter (frame_t in, int2 pos) { float4 p = read_pixel "
        "(in, pos); return p.y > 0.4f ? (float4) (0, 0, 0, 1) : p; }",
          "source=float4 filter (frame_t in, int2 pos) { float4 p = read_pixel "
          "(in, pos); return p.y > 0.3f ? (float4) (0, 0, 0, 1) : p; }" } },
};

#define N_MOVES 5
#define WARP(rotation, zoom, lens, stabilize, delay)    \
  "rotation=" #rotation "\nzoom=" #zoom "\nlens=" #lens \
  "\nstabilize=" #stabilize "\nstabilize-delay=" #delay

typedef enum { SCALER, WARPER, N_MOVERS } Mover;

/* The elements that move the picture, and their presets. */
static const struct {
  const gchar *element, *type, *presets[N_MOVES];
} movers[N_MOVERS] = {
  { "clconvertscale", "GstClConvertScale",
      { "video-direction=identity\ncrop-left=0\ncrop-top=0",
          "video-direction=90r\ncrop-left=0\ncrop-top=3",
          "video-direction=180\ncrop-left=5\ncrop-top=0",
          "video-direction=ul-lr\ncrop-left=2\ncrop-top=1",
          "video-direction=vert\ncrop-left=7\ncrop-top=6" } },
  { "clwarp", "GstClWarp",
      { WARP (0, 1, none, false, 0), WARP (35, 0.7, none, false, 0),
          WARP (-110, 1.2, fisheye, false, 0), WARP (0, 1, none, true, 0),
          WARP (8, 0.9, none, true, 3) } },
};

static const gchar *const input_sizes[] = { "width=64,height=48",
  "width=96,height=72", "width=80,height=40", "width=48,height=64" };
static const gchar *const output_sizes[] = { "width=64,height=48",
  "width=100,height=60", "width=50,height=50", "width=[1,200]" };

typedef struct {
  Way way;
  GRand *random;
  GString *story;     /* what has been done, for a failure's message */
  gsize chain_length; /* of the story's start, which describes the pipeline */
  Pipeline *pipeline;
  guint n_movers;
  gboolean is_live, rounds_times, is_looping;

  /* Atomic. */
  gint has_secret, n_frames, n_leaks, n_with_background, must_detect;
  gint last_millisecond; /* of the output, in running time */

  gint detected_cell, n_undetected; /* the source's thread's own */
} Trial;

/* Frames */

static gint
find_cell (const Trial *self, GstBuffer *buffer)
{
  guint number =
      gst_util_uint64_scale_round (GST_BUFFER_PTS (buffer), RATE, GST_SECOND);

  if (self->way == HELD_BOXES)
    number /= FRAMES_PER_DETECTION;
  return self->way == CROP ? (gint) (number % GRID * GRID + GRID - 1)
                           : (gint) (number * 7 % (GRID * GRID));
}

static GstVideoRectangle
get_cell_area (const GstVideoInfo *info, gint cell)
{
  gint w = info->width / GRID, h = info->height / GRID;

  return (GstVideoRectangle){ cell % GRID * w, cell / GRID * h, w, h };
}

static gboolean
read_caps (GstPad *pad, GstVideoInfo *info)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps && gst_video_info_from_caps (info, caps);
}

static void
draw (GstBuffer *buffer, const GstVideoInfo *info, gint outside,
    GstVideoRectangle area, gint inside)
{
  g_autoptr (Picture) picture = picture_new (info);

  for (gint c = 0; c < picture->n_components; c++) {
    FOR_EACH_SAMPLE (picture, c, x, y) {
      gboolean is_inside = x >= area.x && x < area.x + area.w && y >= area.y &&
          y < area.y + area.h;

      AT (picture, c, x, y) = c > 0 ? 128 : is_inside ? inside : outside;
    }
  }
  picture_write (picture, buffer);
}

static void
add_box (GstBuffer *buffer, GstVideoRectangle box)
{
  gst_buffer_add_video_region_of_interest_meta (
      buffer, "face", box.x, box.y, box.w, box.h);
}

/* A sparse detector reports the secret when it moves, and now and then. */
static gboolean
detects (Trial *self, gint cell)
{
  if (self->way != HELD_BOXES)
    return self->way == BOXES;
  if (!g_atomic_int_compare_and_exchange (&self->must_detect, TRUE, FALSE) &&
      cell == self->detected_cell &&
      ++self->n_undetected < FRAMES_PER_DETECTION)
    return FALSE;
  self->detected_cell = cell;
  self->n_undetected = 0;
  return TRUE;
}

static GstPadProbeReturn
draw_scene (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Trial *self = data;
  GstVideoInfo info;

  if (GST_IS_EVENT (probe->data)) {
    if (GST_EVENT_TYPE (probe->data) == GST_EVENT_SEGMENT)
      g_atomic_int_set (&self->must_detect, TRUE);
    return GST_PAD_PROBE_OK;
  }
  if (!read_caps (pad, &info))
    return GST_PAD_PROBE_DROP;

  gint cell = find_cell (self, probe->data);
  gboolean has_secret = g_atomic_int_get (&self->has_secret);
  GstVideoRectangle box = get_cell_area (&info, cell);

  draw (probe->data, &info, BACKGROUND,
      (GstVideoRectangle){
          box.x + box.w / 4, box.y + box.h / 4, box.w / 2, box.h / 2 },
      has_secret ? SECRET : BACKGROUND);
  if (has_secret && detects (self, cell))
    add_box (probe->data, box);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
draw_second (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Trial *self = data;
  GstBuffer *buffer = probe->data = gst_buffer_make_writable (probe->data);
  GstVideoInfo info;

  if (!read_caps (pad, &info))
    return GST_PAD_PROBE_DROP;

  GstVideoRectangle box = get_cell_area (&info, find_cell (self, buffer));

  draw (buffer, &info, 0, box, 255);
  if (self->way == SECOND_BOXES)
    add_box (buffer, box);
  /* As Matroska stores them. */
  if (self->rounds_times)
    GST_BUFFER_PTS (buffer) = GST_MSECOND *
        gst_util_uint64_scale_round (GST_BUFFER_PTS (buffer), 1, GST_MSECOND);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
check_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Trial *self = data;
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;
  GstVideoInfo info;
  gdouble brightest = 0;

  if (!event || !read_caps (pad, &info))
    return GST_PAD_PROBE_DROP;

  g_autoptr (Picture) picture = picture_read (&info, probe->data);

  FOR_EACH_SAMPLE (picture, 0, x, y)
    brightest = MAX (brightest, AT (picture, 0, x, y));
  gst_event_parse_segment (event, &segment);

  GstClockTime time = gst_segment_to_running_time (
      segment, GST_FORMAT_TIME, GST_BUFFER_PTS (probe->data));

  if (GST_CLOCK_TIME_IS_VALID (time))
    g_atomic_int_set (&self->last_millisecond, GST_TIME_AS_MSECONDS (time));
  g_atomic_int_add (&self->n_leaks, brightest > BRIGHT);
  g_atomic_int_add (&self->n_with_background, brightest > BACKGROUND - 20);
  g_atomic_int_inc (&self->n_frames);
  g_usleep (500);
  return GST_PAD_PROBE_OK;
}

/* A source that is really live could not seek. */
static GstPadProbeReturn
claim_to_be_live (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  gst_query_set_latency (probe->data, TRUE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

/* The pipeline */

static GstElement *
find_element (const Trial *self, const gchar *name)
{
  return gst_bin_get_by_name (GST_BIN (self->pipeline->top), name);
}

static void
watch (Trial *self, const gchar *element_name, const gchar *pad_name,
    GstPadProbeType type, GstPadProbeCallback callback)
{
  g_autoptr (GstElement) element = find_element (self, element_name);
  g_autoptr (GstPad) pad =
      element ? gst_element_get_static_pad (element, pad_name) : NULL;

  if (pad)
    gst_pad_add_probe (pad, type, callback, self, NULL);
}

static void
add_elements (
    Trial *self, GString *chain, gboolean may_scale, gboolean may_warp)
{
  static const gchar *const others[] = { "queue max-size-buffers=3",
    "clupload ! cldownload", "clfilter contrast=0.9 queue-depth=3",
    "clfilter" };

  for (gint n = g_rand_int_range (self->random, 0, 3); n > 0; n--) {
    Mover mover = g_rand_int_range (self->random, 0, N_MOVERS);

    if (!(mover == SCALER ? may_scale : may_warp) ||
        g_rand_int_range (self->random, 0, 3) == 0) {
      g_string_append_printf (chain, "%s ! ", PICK (self, others));
      continue;
    }
    g_string_append_printf (
        chain, "%s name=mover%u ! ", movers[mover].element, self->n_movers++);
    if (g_rand_boolean (self->random))
      g_string_append (chain, SIZED "width=72,height=60 ! ");
  }
}

static void
build_pipeline (Trial *self)
{
  gboolean has_second = self->way == MASK || self->way == SECOND_BOXES;
  gboolean has_tee = has_second && g_rand_boolean (self->random);
  GString *chain = self->story;

  /* A live frame does not wait for its second picture. */
  self->is_live = !has_second && g_rand_int_range (self->random, 0, 3) > 0;
  self->rounds_times = !has_tee && g_rand_boolean (self->random);
  g_string_append_printf (chain,
      "videotestsrc name=camera ! capsfilter name=input "
      "caps-change-mode=delayed caps=" SIZED "framerate=%d/1,%s ! %s",
      RATE, input_sizes[0], has_tee ? "tee name=t ! queue ! " : "");
  gboolean may_move = self->way != CROP && !has_second;

  /* Boxes follow a warp on one branch of a tee; a second picture does not. */
  add_elements (self, chain, may_move,
      may_move || (has_tee && self->way == SECOND_BOXES));
  if (has_second) {
    g_string_append (chain, "clcombiner name=c ! ");
    add_elements (self, chain, TRUE, FALSE);
  }
  g_string_append_printf (chain, "%s name=filter ! ", ways[self->way].element);
  if (self->way != CROP) {
    add_elements (self, chain, TRUE, TRUE);
    g_string_append (chain, "clconvertscale ! ");
  }
  g_string_append_printf (chain,
      "capsfilter name=output caps-change-mode=delayed caps=" SIZED
      "%s ! fakesink name=sink ",
      output_sizes[0]);
  if (has_second)
    g_string_append_printf (chain,
        "%s ! video/x-raw,format=GRAY8,width=32,height=32,framerate=%d/1 ! "
        "identity name=segmenter ! c.second ",
        has_tee ? "t. ! queue ! clconvertscale add-borders=false"
                : "videotestsrc",
        RATE);

  self->chain_length = chain->len;
  self->pipeline = pipeline_new ("%s", chain->str);
  watch (self, "camera", "src",
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      draw_scene);
  if (self->is_live)
    watch (self, "camera", "src", GST_PAD_PROBE_TYPE_QUERY_UPSTREAM,
        claim_to_be_live);
  watch (self, "segmenter", "src", GST_PAD_PROBE_TYPE_BUFFER, draw_second);
  watch (self, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, check_frame);
}

/* Actions */

static void G_GNUC_PRINTF (2, 3) tell (Trial *self, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_string_append (self->story, "; ");
  g_string_append_vprintf (self->story, format, arguments);
  va_end (arguments);
  /* The test library refuses a long message. */
  if (self->story->len > self->chain_length + STORY_LENGTH)
    g_string_erase (self->story, (gssize) self->chain_length, STORY_LENGTH / 4);
}

static void
seek (Trial *self, gdouble rate, GstSeekFlags flags, gint n_frames)
{
  gint first = g_rand_int_range (self->random, 0, 300);

  tell (self, "seek %d at %g with 0x%x", first, rate, flags);
  self->is_looping = (flags & GST_SEEK_FLAG_SEGMENT) != 0;
  fail_unless (gst_element_seek (self->pipeline->top, rate, GST_FORMAT_TIME,
      flags, GST_SEEK_TYPE_SET, (gint64) first * GST_SECOND / RATE,
      GST_SEEK_TYPE_SET,
      n_frames ? (gint64) ((first + n_frames) * GST_SECOND / RATE) : -1));
  /* A seek that does not flush would wait for a sink that is still paused. */
  pipeline_set_state (self->pipeline, GST_STATE_PLAYING);
}

static void
wait_for_frames (Trial *self, gint count)
{
  gint64 deadline = g_get_monotonic_time () + PATIENCE;
  gint goal = g_atomic_int_get (&self->n_frames) + count;

  while (g_atomic_int_get (&self->n_frames) < goal) {
    g_autoptr (GstMessage) message = pop_message (
        self->pipeline->bus, GST_MESSAGE_SEGMENT_DONE | GST_MESSAGE_ERROR);

    fail_if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR,
        "%s: %s", message ? get_text (message) : "", self->story->str);
    fail_if (
        g_get_monotonic_time () > deadline, "no frames: %s", self->story->str);
    if (message && self->is_looping)
      seek (self, 1, GST_SEEK_FLAG_SEGMENT, 7);
    g_usleep (300);
  }
}

static void
load_preset (Trial *self, const gchar *element_name, const gchar *name)
{
  g_autoptr (GstElement) element = find_element (self, element_name);

  tell (self, "%s loads %s", element_name, name);
  fail_unless (gst_preset_load_preset (GST_PRESET (element), name));
}

static void
load_hiding (Trial *self)
{
  g_autofree gchar *name = g_strdup_printf (
      "hide-%d-%d", self->way, g_rand_int_range (self->random, 0, 2));

  load_preset (self, "filter", name);
}

static void
load_move (Trial *self)
{
  if (self->n_movers == 0)
    return;

  g_autofree gchar *mover = g_strdup_printf (
      "mover%d", g_rand_int_range (self->random, 0, (gint) self->n_movers));
  g_autofree gchar *name =
      g_strdup_printf ("move-%d", g_rand_int_range (self->random, 0, N_MOVES));

  load_preset (self, mover, name);
}

static void
set_size (Trial *self, const gchar *element_name, const gchar *size)
{
  g_autoptr (GstElement) element = find_element (self, element_name);
  g_autofree gchar *caps =
      g_strdup_printf (SIZED "framerate=%d/1,%s", RATE, size);

  tell (self, "%s %s", element_name, size);
  gst_util_set_object_arg (G_OBJECT (element), "caps", caps);
}

static void
report_lateness (Trial *self)
{
  tell (self, "QoS");
  gst_pad_push_event (self->pipeline->sink->sinkpads->data,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1.5,
          g_rand_int_range (self->random, 100, 400) * GST_MSECOND,
          g_atomic_int_get (&self->last_millisecond) * GST_MSECOND));
}

static void
disturb (Trial *self)
{
  static const gdouble rates[] = { 1, 1, 2, 0.5 };

  switch (g_rand_int_range (self->random, 0, 10)) {
    case 0:
      seek (self, PICK (self, rates), GST_SEEK_FLAG_FLUSH, 0);
      break;
    case 1:
      seek (self, 1, GST_SEEK_FLAG_NONE, 0);
      break;
    case 2:
      seek (self, 1, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT, 7);
      break;
    case 3:
      set_size (self, "input", PICK (self, input_sizes));
      break;
    case 4:
      set_size (self, "output", PICK (self, output_sizes));
      break;
    case 5:
      report_lateness (self);
      break;
    case 6:
      load_hiding (self);
      break;
    default:
      load_move (self);
  }
}

/* Trials */

static void
store_presets (const gchar *type)
{
  g_autofree gchar *name = g_strdup_printf ("%s.prs", type);
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "[_presets_]\nelement-name=%s\nversion=1.22\n", type);
  for (guint i = 0; i < 2 * N_WAYS; i++) {
    if (g_str_equal (ways[i / 2].type, type))
      g_string_append_printf (
          text, "[hide-%u-%u]\n%s\n", i / 2, i % 2, ways[i / 2].presets[i % 2]);
  }
  for (guint i = 0; i < N_MOVES * N_MOVERS; i++) {
    if (g_str_equal (movers[i / N_MOVES].type, type))
      g_string_append_printf (text, "[move-%u]\n%s\n", i % N_MOVES,
          movers[i / N_MOVES].presets[i % N_MOVES]);
  }
  g_free (write_scratch_file (name, text->str, -1));
}

static void
start (Trial *self, Way way, guint32 seed)
{
  g_autofree gchar *folder = make_scratch_path ("");

  *self = (Trial){ way, g_rand_new_with_seed (seed), g_string_new (NULL) };
  for (Way each = 0; each < N_WAYS; each++)
    store_presets (ways[each].type);
  for (Mover each = 0; each < N_MOVERS; each++)
    store_presets (movers[each].type);
  gst_preset_set_app_dir (folder);
  empty_program_cache ();
  build_pipeline (self);
  pipeline_set_state (self->pipeline, GST_STATE_PLAYING);
  wait_for_frames (self, 3);
}

static void
finish (Trial *self)
{
  pipeline_free (self->pipeline);
  g_string_free (self->story, TRUE);
  g_rand_free (self->random);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, finish)

/* Hiding starts while frames flow, and the secret with the very next one. */
GST_START_TEST (test_no_secret_shows)
{
  guint32 seed = 1000 * read_number ("STRESS_SEED", 1) + __i__;
  g_auto (Trial) trial;

  start (&trial, __i__ / 2 % N_WAYS, seed);
  load_hiding (&trial);
  g_atomic_int_set (&trial.must_detect, TRUE);
  g_atomic_int_set (&trial.has_secret, TRUE);
  for (guint n = read_number ("STRESS_ACTIONS", 100); n > 0; n--) {
    disturb (&trial);
    wait_for_frames (&trial, g_rand_int_range (trial.random, 0, 12));
    fail_if (g_atomic_int_get (&trial.n_leaks), "the secret shows: %s",
        trial.story->str);
  }

  /* Hiding all of every frame would not do. */
  seek (&trial, 1, GST_SEEK_FLAG_FLUSH, 0);
  g_atomic_int_set (&trial.n_with_background, 0);
  wait_for_frames (&trial, 3 * RATE);
  fail_unless (g_atomic_int_get (&trial.n_with_background) > RATE / 2,
      "nothing shows: %s", trial.story->str);
  fail_if (g_atomic_int_get (&trial.n_leaks), "the secret shows: %s",
      trial.story->str);
}
GST_END_TEST;

GST_START_TEST (test_a_secret_that_is_not_hidden_is_found)
{
  g_auto (Trial) trial;

  start (&trial, BOXES, 1);
  g_atomic_int_set (&trial.has_secret, TRUE);
  wait_for_frames (&trial, 2 * RATE);
  fail_unless (g_atomic_int_get (&trial.n_leaks) > RATE);
}
GST_END_TEST;

static Suite *
secrets_suite (void)
{
  Suite *suite = suite_create ("secrets");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_secret_that_is_not_hidden_is_found);
  add_shared_loop_test (tcase, test_no_secret_shows,
      read_number ("STRESS_ROUNDS", 2 * N_WAYS), 0);
  return suite;
}

int
main (int argc, char **argv)
{
  use_scratch_cache ();
  gst_check_init (&argc, &argv);
  return gst_check_run_suite (secrets_suite (), "secrets", __FILE__);
}
