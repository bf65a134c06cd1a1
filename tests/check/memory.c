/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pools on both sides, and the kinds of memory that frames come in. */

#include <fcntl.h>
#include <gst/allocators/allocators.h>

#include "support/driver.h"
#include "support/pipeline.h"
#include "support/pool.h"
#include "support/system.h"

/* That the frames went the device's way, and no other. The filter has no
 * weights to upload. */
static void
assert_path (GstElement *filter, guint n_frames, gboolean is_foreign)
{
  gboolean is_shared = driver_has_transfer ("share");
  /* Another branch of a tee may still be running. */
  guint n_host_buffers = g_atomic_int_get (&driver.n_host_buffers);
  guint n_writes = g_atomic_int_get (&driver.n_writes);

  fail_unless_equals_uint64 (get_stat (filter, "uploads"), n_frames);
  fail_unless_equals_uint64 (get_stat (filter, "downloads"), n_frames);
  fail_unless_equals_uint64 (
      get_stat (filter, "staged"), is_foreign && !is_shared ? n_frames : 0);
  fail_unless (is_shared ? n_host_buffers >= n_frames : n_host_buffers == 0);
  fail_unless (
      driver_has_transfer ("copy") ? n_writes >= n_frames : n_writes == 0);
}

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
  assert_path (rig->filter, 2, FALSE);
}
GST_END_TEST;

GST_START_TEST (test_stock_elements_use_the_pool)
{
  static const gchar *const upstreams[] = { SMALL_CAPS, SMALL_CAPS " ! queue",
    SMALL_CAPS " ! videoconvert ! video/x-raw,format=YV12" };
  g_autoptr (Pipeline) pipeline = pipeline_new (
      SOURCE "num-buffers=10 ! %s ! " FILTER "! " SINK, upstreams[__i__]);

  pipeline_expect_all (pipeline, 10);
  assert_path (pipeline->filter, 10, FALSE);
}
GST_END_TEST;

GST_START_TEST (test_only_a_cpu_uses_foreign_memory_in_place)
{
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  /* Large enough for several threads to copy it. */
  rig_set_caps (rig, "NV12", 1920, 1080, NULL);
  for (Layout layout = 0; layout < N_LAYOUTS; layout++)
    rig_check (rig, PATTERN_NOISE, layout, layout);
  assert_path (rig->filter, N_LAYOUTS, TRUE);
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
  assert_path (pipeline->filter, 30, TRUE);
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
  assert_path (rig->filter, 1, TRUE);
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

GST_START_TEST (test_downstream_pool)
{
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  offer_pool (rig->harness->sinkpad, pool);
  rig_set_caps (rig, "I420", 64, 48, NULL);
  for (guint n = 0; n < 10; n++) {
    g_autoptr (GstBuffer) output =
        gst_harness_push_and_pull (rig->harness, make_numbered (&rig->info, n));

    assert_numbered (rig->filter, &rig->info, output, n);
    fail_unless ((output->pool == pool) == !driver_has_transfer ("copy"));
  }
  assert_path (rig->filter, 10, TRUE);
}
GST_END_TEST;

static GstPadProbeReturn
count_if_from_pool (GstPad *pad, GstPadProbeInfo *probe, gpointer pool)
{
  guint count = GPOINTER_TO_UINT (g_object_get_data (pool, "count"));

  g_object_set_data (pool, "count",
      GUINT_TO_POINTER (count + (GST_BUFFER (probe->data)->pool == pool)));
  return GST_PAD_PROBE_OK;
}

/* Negative strides, and 16-bit samples on odd addresses. */
GST_START_TEST (test_awkward_downstream_pool)
{
  g_autoptr (GstBufferPool) pool =
      pool_new_own (__i__ / 2 ? allocate_unaligned : allocate_bottom_up);
  g_autoptr (Pipeline) pipeline = pipeline_new (SOURCE
      "num-buffers=5 ! " SMALL_CAPS ",format=%s ! " FILTER "%s ! " SINK,
      __i__ / 2 ? "P010_10LE" : "I420", __i__ % 2 ? "! cldownload" : "");
  GstPad *pad = pipeline->sink->sinkpads->data;

  offer_pool (pad, pool);
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, count_if_from_pool, pool, NULL);
  pipeline_expect_all (pipeline, 5);
  fail_unless_equals_int (
      GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (pool), "count")),
      driver_has_transfer ("copy") ? 0 : 5);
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
  tcase_add_test (tcase, test_only_a_cpu_uses_foreign_memory_in_place);
  tcase_add_test (tcase, test_input_is_left_alone);
  tcase_add_test (tcase, test_two_filters_after_a_tee);
  tcase_add_loop_test (tcase, test_file_descriptor_memory, 0, 2);
  tcase_add_loop_test (tcase, test_short_buffers_are_errors, 0, N_LAYOUTS);
  tcase_add_test (tcase, test_downstream_pool);
  tcase_add_loop_test (tcase, test_awkward_downstream_pool, 0, 4);
  tcase_add_test (tcase, test_without_video_meta_the_layout_is_the_default);
  tcase_add_test (tcase, test_frames_outlive_the_filter);
  return suite;
}

GST_CHECK_MAIN (memory)
