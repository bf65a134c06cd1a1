/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints whether frames in CUDA and GL memory come out as those in system
 * memory do, and what the full grade costs behind NVIDIA's decoder:
 * sharing [H264_FILE]. */

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "feeder.h"

#define N_NUMBERED 1000
#define N_WARM_UP_FRAMES 30

#define GRADE                                                          \
  "clfilter exposure=0.5 contrast=1.2 brightness=0.05 saturation=1.3 " \
  "sharpen=1 lut=look.cube"
#define THROUGH "clupload name=up ! " GRADE " ! cldownload name=down ! "
#define IN_CUDA "video/x-raw(memory:CUDAMemory)"
#define IN_GL "video/x-raw(memory:GLMemory)"
#define NUMBERED                               \
  "appsrc name=source format=time block=true " \
  "caps=video/x-raw,format=NV12,width=3840,height=2160,framerate=30/1 ! "
#define SINK " ! fakesink name=sink"

typedef struct {
  guint n_frames;
  guint64 *sums; /* of each frame, or NULL */
  gdouble start, seconds, cores;
  clock_t cpu_start;
  guint64 n_copies; /* uploads and downloads */
} Run;

/* Each row has its own level in each of many frames. */
static void
push_numbered (GstElement *source)
{
  const gsize width = 3840, rows = 2160 * 3 / 2;
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 0; i < N_NUMBERED && flow == GST_FLOW_OK; i++) {
    guint8 *data = g_malloc (width * rows);
    g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped (data, width * rows);

    for (gsize y = 0; y < rows; y++)
      memset (
          data + y * width, 40 + (gint) ((y + i * (1 + y % 7)) % 173), width);
    GST_BUFFER_PTS (buffer) = i * GST_SECOND / 30;
    g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
  }
  g_signal_emit_by_name (source, "end-of-stream", &flow);
}

static guint64
add_up (GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoFrame frame;
  GstVideoInfo info;
  guint64 sum = 0;

  if (!gst_video_info_from_caps (&info, caps) ||
      !gst_video_frame_map (&frame, &info, buffer, GST_MAP_READ))
    g_error ("cannot read a frame");
  for (gint plane = 0; plane < 2; plane++) {
    for (gsize y = 0; y < (gsize) info.height >> plane; y++) {
      const guint64 *row = (guint64 *) frame.data[plane] +
          y * frame.info.stride[plane] / sizeof (guint64);

      sum *= 31;
      for (gsize x = 0; x < info.width / sizeof (guint64); x++)
        sum += row[x];
    }
  }
  gst_video_frame_unmap (&frame);
  return sum;
}

static GstPadProbeReturn
note_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Run *run = data;

  if (run->sums)
    run->sums[run->n_frames] = add_up (pad, probe->data);
  if (++run->n_frames == N_WARM_UP_FRAMES) {
    run->start = get_seconds ();
    run->cpu_start = clock ();
  }
  run->seconds = get_seconds () - run->start;
  run->cores =
      (gdouble) (clock () - run->cpu_start) / CLOCKS_PER_SEC / run->seconds;
  return GST_PAD_PROBE_OK;
}

static guint64
get_stat (GstElement *pipeline, const gchar *name, const gchar *field)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstStructure) stats = NULL;
  guint64 count = 0;

  if (element) {
    g_object_get (element, "stats", &stats, NULL);
    gst_structure_get_uint64 (stats, field, &count);
  }
  return count;
}

/* Returns FALSE if an element is missing, or fails. */
static gboolean
play (const gchar *description, const gchar *file, Run *run)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);

  if (!pipeline)
    return FALSE;

  GstBin *bin = gst_object_ref_sink (pipeline);
  g_autoptr (GstElement) source = gst_bin_get_by_name (bin, "source");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (bin, "sink");

  if (file)
    g_object_set (source, "location", file, NULL);
  gst_pad_add_probe (
      sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, note_frame, run, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  if (!file)
    push_numbered (source);

  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  run->n_copies = get_stat (pipeline, "up", "uploads") +
      get_stat (pipeline, "down", "downloads");
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS;
}

static void
compare_frames (void)
{
  static const gchar *const paths[][2] = {
    { "CUDA",
        NUMBERED "cudaupload ! " IN_CUDA " ! queue ! " THROUGH IN_CUDA SINK },
    { "GL", NUMBERED "glupload ! " IN_GL " ! queue ! " THROUGH IN_GL SINK },
  };
  static guint64 expected[N_NUMBERED], sums[N_NUMBERED];

  play (NUMBERED GRADE SINK, NULL, &(Run){ .sums = expected });
  g_print ("| memory | frames | unlike system memory's | uploads and downloads "
           "|\n|---|--:|--:|--:|\n");
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++) {
    Run run = { .sums = sums };
    guint n_wrong = 0;

    if (!play (paths[i][1], NULL, &run)) {
      g_print ("| %s | not run | | |\n", paths[i][0]);
      continue;
    }
    for (guint j = 0; j < N_NUMBERED; j++)
      n_wrong += j >= run.n_frames || sums[j] != expected[j];
    g_print ("| %s | %u | %u | %" G_GUINT64_FORMAT " |\n", paths[i][0],
        run.n_frames, n_wrong, run.n_copies);
  }
}

static void
time_decoder (const gchar *file)
{
  static const gchar *const paths[][2] = {
    { "CUDA memory", IN_CUDA },
    { "the grade, CUDA memory", THROUGH IN_CUDA },
    { "the same through system memory",
        "video/x-raw ! " THROUGH "video/x-raw ! cudaupload ! " IN_CUDA },
    { "the grade, GL memory", THROUGH IN_GL },
  };

  g_print ("\n| `nvh264dec`, then | frames/s | of one core | uploads and "
           "downloads |\n|---|--:|--:|--:|\n");
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_autofree gchar *description =
        g_strconcat ("filesrc name=source ! h264parse ! nvh264dec ! ",
            paths[i][1], SINK, NULL);
    Run run = { 0 };

    if (play (description, file, &run) && run.n_frames > N_WARM_UP_FRAMES)
      g_print ("| %s | %.0f | %.0f%% | %" G_GUINT64_FORMAT " |\n", paths[i][0],
          (run.n_frames - N_WARM_UP_FRAMES) / run.seconds, 100 * run.cores,
          run.n_copies);
    else
      g_print ("| %s | not run | | |\n", paths[i][0]);
  }
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);

  g_autofree gchar *name = find_device_name ("auto");
  g_autofree gchar *file =
      argc > 1 ? g_canonicalize_filename (argv[1], NULL) : NULL;
  g_autofree gchar *folder = g_dir_make_tmp ("sharing-XXXXXX", NULL);

  g_print ("%s, %s\n\n", name, gst_version_string ());
  g_chdir (folder);
  write_lut ("look.cube", 33);
  compare_frames ();
  if (file)
    time_decoder (file);
  g_remove ("look.cube");
  g_rmdir (folder);
  return EXIT_SUCCESS;
}
