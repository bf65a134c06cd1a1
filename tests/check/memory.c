/* Pools on both sides, and the kinds of memory that frames come in. */

#include <dlfcn.h>
#include <fcntl.h>
#include <gst/allocators/allocators.h>

#include "support/pipeline.h"
#include "support/system.h"

static GstQuery *
ask_for_allocation (Rig *rig)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&rig->info);
  GstQuery *query = gst_query_new_allocation (caps, TRUE);

  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  return query;
}

GST_START_TEST (test_offers_pool_and_allocator)
{
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstAllocator) allocator = NULL;
  GstBuffer *inputs[2];
  guint size, max;

  rig_set_caps (rig, "NV12", 321, 241, NULL);

  g_autoptr (GstQuery) query = ask_for_allocation (rig);
  g_autoptr (Picture) noise =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 7);

  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, &max);
  gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  fail_unless (size == rig->info.size && max == 0);
  fail_unless (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  fail_unless (gst_buffer_pool_has_option (
      pool, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT));

  gst_buffer_pool_set_active (pool, TRUE);
  gst_buffer_pool_acquire_buffer (pool, &inputs[0], NULL);
  inputs[1] = gst_buffer_new_allocate (allocator, size, NULL);
  for (guint i = 0; i < 2; i++) {
    picture_write (noise, inputs[i]);

    g_autoptr (GstBuffer) output =
        gst_harness_push_and_pull (rig->harness, inputs[i]);

    assert_noise (rig->filter, &rig->info, output, 7);
  }
  gst_buffer_pool_set_active (pool, FALSE);
  fail_unless_equals_uint64 (get_stat (rig->filter, "staged"), 0);
}
GST_END_TEST;

GST_START_TEST (test_stock_elements_use_the_pool)
{
  static const gchar *const upstreams[] = { SMALL_CAPS, SMALL_CAPS " ! queue",
    SMALL_CAPS " ! videoconvert ! video/x-raw,format=YV12" };
  g_autoptr (Pipeline) pipeline = pipeline_new (
      SOURCE "num-buffers=10 ! %s ! " FILTER "! " SINK, upstreams[__i__]);

  pipeline_expect_all (pipeline, 10);
  fail_unless_equals_uint64 (get_stat (pipeline->filter, "staged"), 0);
}
GST_END_TEST;

GST_START_TEST (test_foreign_memory_is_copied_only_across_a_bus)
{
  const gchar *transfer = g_getenv ("GST_OPENCL_TRANSFER");
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  /* Large enough for several threads to copy it. */
  rig_set_caps (rig, "NV12", 1920, 1080, NULL);
  for (Layout layout = 0; layout < N_LAYOUTS; layout++)
    rig_check (rig, PATTERN_NOISE, layout, layout);
  if (transfer)
    fail_unless_equals_uint64 (get_stat (rig->filter, "staged"),
        g_str_equal (transfer, "copy") ? N_LAYOUTS : 0);
}
GST_END_TEST;

GST_START_TEST (test_input_is_left_alone)
{
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");
  g_autoptr (GstElement) idle = make_filter ("");

  rig_set_caps (rig, "I420", 64, 48, NULL);

  g_autoptr (GstBuffer) input = make_numbered (&rig->info, 3);

  for (guint i = 0; i < 4; i++)
    gst_harness_push (rig->harness, gst_buffer_ref (input));
  for (guint i = 0; i < 4; i++)
    rig_expect_numbered (rig, 3);
  assert_numbered (idle, &rig->info, input, 3);
}
GST_END_TEST;

GST_START_TEST (test_two_filters_after_a_tee)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      SOURCE "num-buffers=30 ! " SMALL_CAPS " ! tee name=tee ! queue ! " FILTER
             "! " SINK "tee. ! queue ! clfilter hue=0.5 ! fakesink");

  pipeline_expect_all (pipeline, 30);
}
GST_END_TEST;

GST_START_TEST (test_file_descriptor_memory)
{
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");
  g_autoptr (GstAllocator) allocator =
      __i__ ? gst_dmabuf_allocator_new () : gst_fd_allocator_new ();
  GstMapInfo map;

  rig_set_caps (rig, "NV12", 130, 50, NULL);

  g_autoptr (GstBuffer) frame = make_numbered (&rig->info, 5);

  gst_buffer_map (frame, &map, GST_MAP_READ);
  g_autofree gchar *path =
      write_scratch_file ("frame", (gchar *) map.data, (gssize) map.size);
  gst_buffer_unmap (frame, &map);

  gst_buffer_replace_all_memory (frame,
      gst_fd_allocator_alloc (
          allocator, open (path, O_RDONLY), rig->info.size, 0));
  gst_harness_push (rig->harness, g_steal_pointer (&frame));
  rig_expect_numbered (rig, 5);
}
GST_END_TEST;

/* Keeps Mesa loaded, or what its globals hold would count as leaked. */
int
dlclose (void *handle)
{
  return 0;
}

GST_START_TEST (test_gl_memory)
{
  static const gchar *const chains[] = {
    "glupload ! gldownload ! " FILTER,
    "glupload ! glcolorconvert ! gldownload ! " FILTER
    "! glupload ! gldownload",
  };

  /* Needs no display. */
  g_setenv ("GST_GL_PLATFORM", "egl", FALSE);
  g_setenv ("GST_GL_WINDOW", "egl-device", FALSE);

  g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
      "num-buffers=5 ! "
      "video/x-raw,format=RGBA,width=70,height=30,framerate=25/1 ! %s ! "
      "video/x-raw,format=RGBA ! " SINK,
      chains[__i__]);

  pipeline_expect_all (pipeline, 5);
}
GST_END_TEST;

GST_START_TEST (test_crop_of_a_larger_picture)
{
  g_autoptr (Rig) rig = rig_new ("blur=1");
  GstVideoInfo coded;
  Settings settings;

  rig_set_caps (rig, "I420", 40, 20, NULL);
  gst_video_info_set_format (&coded, GST_VIDEO_FORMAT_I420, 64, 48);

  g_autoptr (Picture) whole = picture_new_pattern (&coded, PATTERN_NOISE, 1);
  g_autoptr (Picture) part = picture_new (&rig->info);
  GstBuffer *input = picture_to_buffer (whole, LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (input);

  *crop = (GstVideoCropMeta){ crop->meta, 8, 6, 40, 20 };
  for (gint c = 0; c < 3; c++) {
    FOR_EACH_SAMPLE (part, c, x, y)
      AT (part, c, x, y) = AT (whole, c, x + (c ? 4 : 8), y + (c ? 3 : 6));
  }

  g_autoptr (GstBuffer) buffer =
      gst_harness_push_and_pull (rig->harness, input);
  g_autoptr (Picture) output = picture_read (&rig->info, buffer);

  settings_read (&settings, rig->filter);
  assert_filtered (part, &settings, output, "cropped");
  fail_if (gst_buffer_get_video_crop_meta (buffer));
}
GST_END_TEST;

GST_START_TEST (test_short_buffers_are_errors)
{
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  rig_set_caps (rig, "I420", 64, 48, NULL);

  g_autoptr (Picture) picture = picture_new (&rig->info);
  GstBuffer *input = picture_to_buffer (picture, __i__);

  gst_buffer_set_size (input,
      __i__ == LAYOUT_DEFAULT
          ? (gssize) rig->info.size - 1
          : (gssize) gst_buffer_get_video_meta (input)->offset[2] +
              (__i__ != LAYOUT_BOTTOM_UP) * 100 + 1);
  rig_push_numbered (rig, 0);
  fail_unless_equals_int (
      gst_harness_push (rig->harness, input), GST_FLOW_ERROR);
  assert_one_message (
      rig->bus, GST_MESSAGE_ERROR, "64x48 I420 frame (4608 bytes)");
  rig_expect_numbered (rig, 0);
  fail_unless_equals_int (gst_harness_buffers_received (rig->harness), 1);
}
GST_END_TEST;

/* Answers as a sink does whose pool has padded rows and few buffers. */
static GstPadProbeReturn
offer_padded_pool (GstPad *pad, GstPadProbeInfo *probe, gpointer pool)
{
  GstVideoAlignment padding = { .padding_right = 24, .padding_bottom = 8 };
  GstQuery *query = probe->data;
  GstVideoInfo info;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;

  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_query_parse_allocation (query, &caps, NULL);
  gst_video_info_from_caps (&info, caps);
  gst_buffer_pool_config_set_params (config, caps, info.size, 1, 4);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (
      config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, &padding);
  gst_buffer_pool_set_config (pool, config);
  gst_query_add_allocation_pool (query, pool, info.size, 1, 4);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_downstream_pool)
{
  const gchar *transfer = g_getenv ("GST_OPENCL_TRANSFER");
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      offer_padded_pool, pool, NULL);
  rig_set_caps (rig, "I420", 64, 48, NULL);
  for (guint n = 0; n < 10; n++) {
    g_autoptr (GstBuffer) output =
        gst_harness_push_and_pull (rig->harness, make_numbered (&rig->info, n));

    assert_numbered (rig->filter, &rig->info, output, n);
    if (transfer)
      fail_unless ((output->pool == pool) == g_str_equal (transfer, "share"));
  }
}
GST_END_TEST;

static GstFlowReturn
allocate_bottom_up (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  g_autoptr (Picture) blank =
      picture_new (g_object_get_data (G_OBJECT (pool), "info"));

  *buffer = picture_to_buffer (blank, LAYOUT_BOTTOM_UP);
  return GST_FLOW_OK;
}

static void
bottom_up_pool_class_init (gpointer klass, gpointer unused)
{
  GST_BUFFER_POOL_CLASS (klass)->alloc_buffer = allocate_bottom_up;
  /* Or it would cut the buffer down to the configured size. */
  GST_BUFFER_POOL_CLASS (klass)->reset_buffer = NULL;
}

GST_START_TEST (test_bottom_up_downstream_pool)
{
  GType type = g_type_register_static_simple (GST_TYPE_BUFFER_POOL,
      "BottomUpPool", sizeof (GstBufferPoolClass), bottom_up_pool_class_init,
      sizeof (GstBufferPool), NULL, 0);
  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (type, NULL));
  g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
      "num-buffers=5 ! " SMALL_CAPS " ! " FILTER "%s ! " SINK,
      __i__ ? "! cldownload" : "");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pipeline->sink, "sink");
  g_autoptr (GstCaps) caps = gst_caps_from_string (SMALL_CAPS);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  g_object_set_data (G_OBJECT (pool), "info", &info);
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_padded_pool, pool, NULL);
  pipeline_expect_all (pipeline, 5);
}
GST_END_TEST;

GST_START_TEST (test_without_video_meta_the_layout_is_the_default)
{
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  rig_set_caps (rig, "I420", 65, 33, NULL);
  gst_query_unref (ask_for_allocation (rig));

  /* The second frame is in passthrough, but upstream has not heard yet. */
  for (guint n = 0; n < 2; n++) {
    g_autoptr (Picture) input =
        picture_new_pattern (&rig->info, PATTERN_NOISE, n);
    g_autoptr (GstBuffer) output = gst_harness_push_and_pull (
        rig->harness, picture_to_buffer (input, LAYOUT_PADDED));

    fail_if (gst_buffer_get_video_meta (output));
    assert_noise (rig->filter, &rig->info, output, n);
    rig_configure (rig, "");
  }
}
GST_END_TEST;

GST_START_TEST (test_frames_outlive_the_filter)
{
  g_autoptr (GstElement) model = make_filter ("contrast=1.2");
  Rig *rig = rig_new ("contrast=1.2");

  rig_set_caps (rig, "I420", 64, 48, NULL);

  GstVideoInfo info = rig->info;
  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, make_numbered (&info, 1));

  rig_free (rig);
  assert_numbered (model, &info, output, 1);
}
GST_END_TEST;

static Suite *
memory_suite (void)
{
  Suite *suite = suite_create ("memory");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_offers_pool_and_allocator);
  tcase_add_loop_test (tcase, test_stock_elements_use_the_pool, 0, 3);
  tcase_add_test (tcase, test_foreign_memory_is_copied_only_across_a_bus);
  tcase_add_test (tcase, test_input_is_left_alone);
  tcase_add_test (tcase, test_two_filters_after_a_tee);
  tcase_add_loop_test (tcase, test_file_descriptor_memory, 0, 2);
  tcase_add_loop_test (tcase, test_gl_memory, 0, 2);
  tcase_add_test (tcase, test_crop_of_a_larger_picture);
  tcase_add_loop_test (tcase, test_short_buffers_are_errors, 0, N_LAYOUTS);
  tcase_add_test (tcase, test_downstream_pool);
  tcase_add_loop_test (tcase, test_bottom_up_downstream_pool, 0, 2);
  tcase_add_test (tcase, test_without_video_meta_the_layout_is_the_default);
  tcase_add_test (tcase, test_frames_outlive_the_filter);
  return suite;
}

GST_CHECK_MAIN (memory)
