/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA and GL frames that stay off the host, on NVIDIA's drivers or on an
 * imitation of them. */

#include <sys/resource.h>

#include "support/pipeline.h"

#ifdef IS_IMITATED
#include "support/nvidia.h"
#endif
#ifdef HAVE_CUDA
#include <gst/cuda/gstcuda.h>
#endif

#define N_FRAMES 24
#define IN_CUDA "video/x-raw(memory:CUDAMemory)"
#define IN_GL "video/x-raw(memory:GLMemory)"
#define THROUGH "clupload name=up ! " FILTER "! cldownload name=down ! "

static const gchar *const memories[] = {
#ifdef HAVE_CUDA
  IN_CUDA,
#endif
#ifdef HAVE_GL
  IN_GL,
#endif
};

/* The first two elements put the frames into that memory, and the sink maps
 * them from there. */
static Pipeline *
make_pipeline_with (const gchar *filter, const gchar *memory, gint n_frames)
{
  return pipeline_new (SOURCE
      "num-buffers=%d ! capsfilter name=size caps=" SMALL_CAPS
      " ! clupload ! cldownload ! %s ! queue max-size-buffers=1 ! "
      "clupload name=up ! %s ! cldownload name=down ! %s ! " SINK,
      n_frames, memory, filter, memory);
}

static Pipeline *
make_pipeline (const gchar *memory, gint n_frames)
{
  return make_pipeline_with (FILTER, memory, n_frames);
}

static void
assert_copies (Pipeline *pipeline, guint n_uploads, guint n_downloads)
{
  fail_unless_equals_int (
      pipeline_get_stat (pipeline, "up", "uploads"), n_uploads);
  fail_unless_equals_int (
      pipeline_get_stat (pipeline, "down", "downloads"), n_downloads);
}

static void
set_on (Pipeline *pipeline, const gchar *name, const gchar *properties)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline->top), name);

  set_properties (element, properties);
}

GST_START_TEST (test_frames_stay_on_the_device)
{
  g_autoptr (Pipeline) pipeline = make_pipeline (memories[__i__ / 2], N_FRAMES);

  set_on (pipeline, "up", __i__ % 2 ? "queue-depth=1" : "queue-depth=4");
  set_on (pipeline, "down", __i__ % 2 ? "queue-depth=1" : "queue-depth=4");
  pipeline_expect_all (pipeline, N_FRAMES);
  assert_copies (pipeline, 0, 0);
  fail_unless_equals_int (
      pipeline_get_stat (pipeline, "down", "frames"), N_FRAMES);
}
GST_END_TEST;

static const GValue *
find_formats (const gchar *memory)
{
  g_autoptr (GstElement) download = make_element ("cldownload", "");
  g_autoptr (GstCaps) wanted = gst_caps_from_string (memory);
  const GstCaps *caps =
      GST_PAD_TEMPLATE_CAPS (gst_element_get_pad_template (download, "src"));
  guint i = 0;

  while (!gst_caps_features_is_equal (
      gst_caps_get_features (caps, i), gst_caps_get_features (wanted, 0)))
    i++;
  return gst_structure_get_value (gst_caps_get_structure (caps, i), "format");
}

/* No kernel runs, so the formats cost no builds. */
GST_START_TEST (test_every_format)
{
  const GValue *list = find_formats (memories[__i__]);
  g_autoptr (Pipeline) pipeline =
      make_pipeline_with ("identity", memories[__i__], 3);

  /* Frames are checked against its settings. */
  pipeline->filter = make_filter ("");
  for (guint i = 0; i < gst_value_list_get_size (list); i++) {
    const gchar *format =
        g_value_get_string (gst_value_list_get_value (list, i));
    /* CUDA memory takes NV21 only at even heights. */
    g_autofree gchar *caps = g_strdup_printf (
        "caps=video/x-raw,format=%s,width=%d,height=%d,framerate=25/1", format,
        66 + i % 2, g_str_equal (format, "NV21") ? 32 : 31);

    set_on (pipeline, "size", caps);
    pipeline_expect_all (pipeline, 3);
    assert_copies (pipeline, 0, 0);
    pipeline_set_state (pipeline, GST_STATE_READY);
    /* Or it would remember the end. */
    gst_element_set_state (pipeline->sink, GST_STATE_NULL);
  }
}
GST_END_TEST;

GST_START_TEST (test_seeks_and_new_sizes)
{
  g_autoptr (Pipeline) pipeline = make_pipeline (memories[__i__], -1);

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (gint round = 0; round < 6; round++) {
    g_autofree gchar *size =
        g_strdup_printf ("caps-change-mode=delayed caps=video/x-raw,"
                         "format=I420,width=%d,height=48,framerate=25/1",
            70 + 209 * round);

    pipeline_seek (pipeline, 1, GST_SEEK_FLAG_FLUSH, 100 * round, NO_FRAME);
    set_on (pipeline, "size", size);
    for (gint i = 0; i < 20; i++)
      fail_unless_equals_int (pipeline_pull (pipeline), 100 * round + i);
  }
  assert_copies (pipeline, 0, 0);
}
GST_END_TEST;

#ifdef HAVE_CUDA

/* As a decoder's own surface: padded, not exportable, and not yet finished. */
static GstBuffer *
make_surface (GstCudaStream *stream, const Picture *picture, gint x, gint y)
{
  GstBuffer *buffer = gst_buffer_new ();
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_I420,
      picture->info.width + 2 * x, picture->info.height + 2 * y);

  g_autoptr (Picture) whole = picture_new_pattern (&info, PATTERN_EXTREMES, 0);
  GstCudaMemory *memory = GST_CUDA_MEMORY_CAST (
      gst_cuda_allocator_alloc (NULL, stream->context, stream, &info));

  for (gint c = 0; c < 3; c++) {
    FOR_EACH_SAMPLE (picture, c, u, v)
      AT (whole, c, u + (x >> (c > 0)), v + (y >> (c > 0))) =
          AT (picture, c, u, v);
  }
  gst_buffer_append_memory (buffer, &memory->mem);
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_I420, info.width,
      info.height, 3, memory->info.offset, memory->info.stride);
  picture_write (whole, buffer);

  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  *crop = (GstVideoCropMeta){ crop->meta, x, y, picture->info.width,
    picture->info.height };
  return buffer;
}

GST_START_TEST (test_surfaces_of_a_decoder)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "appsrc name=decoder format=time caps=\"" IN_CUDA ",format=I420,width=64,"
      "height=48,framerate=25/1\" ! " THROUGH IN_CUDA " ! " SINK);
  g_autoptr (GstElement) decoder =
      gst_bin_get_by_name (GST_BIN (pipeline->top), "decoder");
  GstVideoInfo info;
  GstFlowReturn flow;

  fail_unless (gst_cuda_load_library () && CuInit (0) == CUDA_SUCCESS);
  gst_cuda_memory_init_once ();

  GstCudaContext *context = gst_cuda_context_new (0);
  GstCudaStream *stream = gst_cuda_stream_new (context);

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_I420, 64, 48);
  gst_element_set_state (pipeline->top, GST_STATE_PLAYING);
  for (gint i = 0; i < N_FRAMES; i++) {
    g_autoptr (Picture) picture = picture_new_pattern (&info, PATTERN_NOISE, i);
    g_autoptr (GstBuffer) surface =
        make_surface (stream, picture, i / 8 * 6, i / 8 * 4);

    GST_BUFFER_PTS (surface) = i * FRAME_DURATION;
    g_signal_emit_by_name (decoder, "push-buffer", surface, &flow);
  }
  g_signal_emit_by_name (decoder, "end-of-stream", &flow);
  pipeline_expect_all (pipeline, N_FRAMES);
  assert_copies (pipeline, 0, 0);
  gst_cuda_stream_unref (stream);
  gst_object_unref (context);
}
GST_END_TEST;

static GstContext *
query_context (Pipeline *pipeline, const gchar *name)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline->top), name);
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  GstContext *context;

  fail_unless (gst_pad_query (element->srcpads->data, query));
  gst_query_parse_context (query, &context);
  return gst_context_ref (context);
}

/* On the first GPU. */
static GstCudaContext *
give_context (Pipeline *pipeline)
{
  fail_unless (gst_cuda_load_library () && CuInit (0) == CUDA_SUCCESS);

  GstCudaContext *own = gst_cuda_context_new (0);
  g_autoptr (GstContext) context = gst_context_new_cuda_context (own);

  gst_element_set_context (pipeline->top, context);
  return own;
}

GST_START_TEST (test_nv21_of_an_odd_height)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      SOURCE "num-buffers=3 ! video/x-raw,format=NV21,width=64,height=31,"
             "framerate=25/1 ! " THROUGH IN_CUDA "; video/x-raw ! " SINK);

  pipeline_expect_all (pipeline, 3);
  assert_copies (pipeline, 3, 3);
}
GST_END_TEST;

GST_START_TEST (test_a_context_from_the_application)
{
  g_autoptr (Pipeline) pipeline = make_pipeline (IN_CUDA, 3);
  GstCudaContext *own = give_context (pipeline);

  pipeline_expect_all (pipeline, 3);

  g_autoptr (GstContext) answer = query_context (pipeline, "down");

  fail_unless (
      g_value_get_object (gst_structure_get_value (
          gst_context_get_structure (answer), GST_CUDA_CONTEXT_TYPE)) == own);
  gst_object_unref (own);
}
GST_END_TEST;

#endif

#ifdef IS_IMITATED

GST_START_TEST (test_memory_is_imported_once)
{
  g_autoptr (Pipeline) pipeline = make_pipeline (memories[__i__], 200);

  pipeline_expect_all (pipeline, 200);
  fail_unless (nvidia.n_imports < 40, "%d imports", nvidia.n_imports);
}
GST_END_TEST;

GST_START_TEST (test_drivers_that_cannot_share)
{
  gboolean *const faults[] = { &nvidia.lacks_extension, &nvidia.is_other_gpu,
    &nvidia.lacks_virtual_memory, &nvidia.refuses_imports };

  *faults[__i__ % G_N_ELEMENTS (faults)] = TRUE;

  g_autoptr (Pipeline) pipeline =
      make_pipeline (memories[__i__ / G_N_ELEMENTS (faults)], N_FRAMES);

#ifdef HAVE_CUDA
  gst_object_unref (give_context (pipeline));
#endif
  pipeline_expect_all (pipeline, N_FRAMES);
  assert_copies (pipeline, N_FRAMES, N_FRAMES);
}
GST_END_TEST;

/* Frames that are kept make the pools allocate, and so import, again. */
GST_START_TEST (test_a_failure_while_playing)
{
  const gchar *memory = memories[__i__ / 2];
  g_autoptr (Pipeline) pipeline = make_pipeline (memory, 100);
  gint *fault = __i__ % 2           ? &nvidia.refuses_acquires
      : g_str_equal (memory, IN_GL) ? &nvidia.fails_gl
                                    : &nvidia.refuses_imports;

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (gint i = 0; i < 100; i++) {
    if (i == 20) {
      assert_copies (pipeline, 0, 0);
      g_atomic_int_set (fault, TRUE);
      set_on (pipeline, "sink", "max-buffers=0");
    }
    while (i == 21 && pipeline_get_stat (pipeline, "down", "frames") < 100)
      g_usleep (1000);
    fail_unless_equals_int (pipeline_pull (pipeline), i);
  }
  fail_unless (pipeline_get_stat (pipeline, "down", "downloads") > 50);
}
GST_END_TEST;

static void
count_turns_to_mapping (GstDebugCategory *category, GstDebugLevel level,
    const gchar *file, const gchar *function, gint line, GObject *object,
    GstDebugMessage *message, gpointer count)
{
  if (g_str_has_suffix (gst_debug_message_get (message), "mapped and copied"))
    g_atomic_int_inc ((gint *) count);
}

GST_START_TEST (test_a_refused_acquire_is_not_repeated)
{
  g_autoptr (Pipeline) pipeline = make_pipeline (memories[__i__], 100);
  const gint n_elements = 3; /* that have foreign memory on a pad */
  static gint n_turns;

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_turns_to_mapping, &n_turns, NULL);
  gst_debug_set_threshold_for_name ("cl*load", GST_LEVEL_INFO);

  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (gint i = 0; i < 100; i++) {
    if (i == 20) {
      fail_unless_equals_int (g_atomic_int_get (&n_turns), 0);
      g_atomic_int_set (&nvidia.refuses_acquires, TRUE);
    }
    fail_unless_equals_int (pipeline_pull (pipeline), i);
  }
  /* Each element may have had a few frames queued at the first refusal. */
  ck_assert_int_ge (nvidia.n_refused_acquires, 1);
  ck_assert_int_le (nvidia.n_refused_acquires, 4 * n_elements);
  fail_unless_equals_int (g_atomic_int_get (&n_turns), n_elements);
}
GST_END_TEST;

#ifdef HAVE_CUDA

GST_START_TEST (test_a_new_context_on_the_devices_gpu)
{
  g_autoptr (Pipeline) pipeline = make_pipeline (IN_CUDA, 3);

  nvidia.is_other_gpu = TRUE;
  pipeline_expect_all (pipeline, 3);
  assert_copies (pipeline, 0, 0);
}
GST_END_TEST;

GST_START_TEST (test_the_application_keeps_some_files)
{
  g_autoptr (Pipeline) pipeline = make_pipeline (IN_CUDA, 120);
  struct rlimit limit;

  getrlimit (RLIMIT_NOFILE, &limit);
  limit.rlim_cur = 256;
  fail_unless (setrlimit (RLIMIT_NOFILE, &limit) == 0);
  set_on (pipeline, "sink", "max-buffers=0");
  pipeline_set_state (pipeline, GST_STATE_PLAYING);
  while (pipeline_get_stat (pipeline, "down", "frames") < 120)
    g_usleep (1000);
  pipeline_expect_all (pipeline, 120);
  fail_unless (nvidia.n_imports < 100, "%d imports", nvidia.n_imports);
}
GST_END_TEST;

GST_START_TEST (test_without_cuda)
{
  static const gchar *const others[] = { "video/x-raw", IN_GL };
  g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
      "num-buffers=3 ! " SMALL_CAPS " ! " THROUGH IN_CUDA "; %s ! " SINK,
      others[__i__]);

  nvidia.lacks_cuda = TRUE;
  pipeline_expect_all (pipeline, 3);
  assert_copies (pipeline, 3, 3);
}
GST_END_TEST;

#endif
#endif

static Suite *
sharing_suite (void)
{
  Suite *suite = suite_create ("sharing");
  TCase *tcase = add_case (suite, "general");
  const gint count = G_N_ELEMENTS (memories);

  use_headless_gl ();
  tcase_add_loop_test (tcase, test_frames_stay_on_the_device, 0, 2 * count);
  tcase_add_loop_test (tcase, test_every_format, 0, count);
  tcase_add_loop_test (tcase, test_seeks_and_new_sizes, 0, count);
#ifdef HAVE_CUDA
  tcase_add_test (tcase, test_surfaces_of_a_decoder);
  tcase_add_test (tcase, test_nv21_of_an_odd_height);
  tcase_add_test (tcase, test_a_context_from_the_application);
#endif
#ifdef IS_IMITATED
  tcase_add_loop_test (tcase, test_memory_is_imported_once, 0, count);
  tcase_add_loop_test (tcase, test_drivers_that_cannot_share, 0, 4 * count);
  tcase_add_loop_test (tcase, test_a_failure_while_playing, 0, 2 * count);
  tcase_add_loop_test (tcase, test_a_refused_acquire_is_not_repeated, 0, count);
#endif
#if defined(IS_IMITATED) && defined(HAVE_CUDA)
  tcase_add_test (tcase, test_a_new_context_on_the_devices_gpu);
  tcase_add_test (tcase, test_the_application_keeps_some_files);
  tcase_add_loop_test (tcase, test_without_cuda, 0, count);
#endif
  return suite;
}

GST_CHECK_MAIN (sharing)
