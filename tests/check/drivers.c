/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drivers that cannot run here, as support/quirks.c imitates them. */

#include "support/converter.h"
#include "support/pipeline.h"
#include "support/pool.h"
#include "support/quirks.h"

#define N_FRAMES 40
#define FRAMES \
  SOURCE "num-buffers=" G_STRINGIFY (N_FRAMES) " ! " SMALL_CAPS " ! "

/* Aligned, so that only the driver's refusal keeps it from being used in place.
 */
static GstBuffer *
allocate_surface (const GstVideoInfo *info)
{
  GstAllocationParams params = { .align = 4095 };
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info->size, &params);
  GstMapInfo map;

  gst_buffer_map (buffer, &map, GST_MAP_READ);
  quirks_refuse_memory (map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

/* A driver refuses in earnest only if it is offered the memory, as a CPU's is.
 */
static void
choose_driver (gboolean is_integrated)
{
  quirks.is_integrated = is_integrated;
  if (!is_integrated)
    g_setenv ("GST_OPENCL_TRANSFER", "share", TRUE);
}

GST_START_TEST (test_an_encoders_surfaces_are_staged)
{
  choose_driver (__i__ % 2);

  g_autoptr (GstBufferPool) pool = pool_new_own (allocate_surface);
  g_autoptr (Pipeline) pipeline = pipeline_new (
      FRAMES FILTER "%s ! " SINK, __i__ / 2 ? "! cldownload name=last" : "");
  g_autoptr (GstElement) last = gst_bin_get_by_name (
      GST_BIN (pipeline->top), __i__ / 2 ? "last" : "filter");

  offer_pool (pipeline->sink->sinkpads->data, pool);
  pipeline_expect_all (pipeline, N_FRAMES);
  fail_unless_equals_uint64 (get_stat (last, "staged"), N_FRAMES);
}
GST_END_TEST;

GST_START_TEST (test_a_cameras_buffers_are_staged)
{
  choose_driver (__i__);

  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  rig_set_caps (rig, "I420", 64, 48, NULL);

  g_autoptr (GstBuffer) input = allocate_surface (&rig->info);
  g_autoptr (Picture) noise =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 1);

  picture_write (noise, input);

  g_autoptr (GstBuffer) output =
      gst_harness_push_and_pull (rig->harness, gst_buffer_ref (input));

  assert_noise (rig->filter, &rig->info, output, 1);
  fail_unless_equals_uint64 (get_stat (rig->filter, "staged"), 1);
}
GST_END_TEST;

GST_START_TEST (test_an_integrated_gpu_copies_nothing)
{
  static const gchar *const chains[] = { FILTER,
    FILTER "! videoconvert ! video/x-raw,format=YV12",
    FILTER "! clfilter convolution=1" };

  quirks.is_integrated = TRUE;

  g_autoptr (Pipeline) pipeline =
      pipeline_new (FRAMES "%s ! " SINK, chains[__i__]);

  pipeline_expect_all (pipeline, N_FRAMES);
  fail_unless_equals_uint64 (get_stat (pipeline->filter, "staged"), 0);
  fail_unless_equals_int (driver.n_host_buffers, 0);
  /* Neither is done for each frame. */
  fail_unless (driver.n_buffers < N_FRAMES && driver.n_writes < N_FRAMES);
}
GST_END_TEST;

/* libav's decoders keep their reference frames mapped for writing. */
GST_START_TEST (test_a_frame_that_is_still_mapped_is_staged)
{
  quirks.is_integrated = TRUE;

  g_autoptr (Rig) rig = rig_new ("contrast=1.2");
  GstMapInfo map;

  rig_set_caps (rig, "I420", 64, 48, NULL);

  g_autoptr (Picture) noise =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 1);
  g_autoptr (GstBuffer) input =
      gst_harness_create_buffer (rig->harness, rig->info.size);

  gst_buffer_map (input, &map, GST_MAP_READWRITE);
  picture_write (noise, input);
  for (guint n = 0; n < 2; n++) {
    g_autoptr (GstBuffer) output =
        gst_harness_push_and_pull (rig->harness, gst_buffer_ref (input));

    assert_noise (rig->filter, &rig->info, output, 1);
    fail_unless_equals_uint64 (get_stat (rig->filter, "staged"), 1);
    if (n == 0)
      gst_buffer_unmap (input, &map);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_failed_map_lets_no_frame_out)
{
  static const gchar *const calls[] = { "clCreateBuffer", "clEnqueueMapBuffer",
    "clEnqueueUnmapMemObject" };

  quirks.is_integrated = TRUE;

  Rig *rig = rig_new ("contrast=1.2 queue-depth=1");

  rig_set_caps (rig, "I420", 64, 48, NULL);
  driver_fail (calls[__i__], 0, FALSE);
  fail_unless_equals_int (
      gst_harness_push (rig->harness, make_numbered (&rig->info, 0)),
      GST_FLOW_ERROR);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, "OpenCL could not");
  fail_unless_equals_int (gst_harness_buffers_received (rig->harness), 0);
  rig_free (rig);
  fail_unless_equals_int (driver.n_objects, 0);
}
GST_END_TEST;

GST_START_TEST (test_no_unmap_follows_a_pending_map)
{
  choose_driver (__i__);
  quirks.refuses_pending_unmaps = TRUE;

  g_autoptr (Pipeline) pipeline = pipeline_new (FRAMES FILTER "! " SINK);

  pipeline_expect_all (pipeline, N_FRAMES);
}
GST_END_TEST;

GST_START_TEST (test_a_kernel_needs_smaller_groups)
{
  g_setenv ("GST_OPENCL_SHAPE", "tiles", TRUE);

  g_autoptr (Rig) rig = rig_new ("contrast=1.2");

  rig_set_caps (rig, "NV12", 300, 20, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 0);

  quirks.kernel_group_limit = 24;
  rig_configure (rig, "sharpen=1 sharpen-sigma=6");
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 1);
}
GST_END_TEST;

/* A tile then takes many parts, and each part many chunks. */
GST_START_TEST (test_a_conversion_on_a_tiny_device)
{
  g_setenv ("GST_OPENCL_SHAPE", "tiles", TRUE);
  quirks.kernel_group_limit = 4;
  quirks.local_memory = 5120;

  g_autoptr (Rig) rig = converter_new ("");

  converter_set_caps (
      rig, "BGRx,600x40,interlace-mode=interleaved", "I420,70x28");
  converter_check (rig, PATTERN_NOISE, 0, NULL);
  converter_set_caps (rig, "BGRx,70x28", "I420");
  converter_check (rig, PATTERN_NOISE, 1, NULL);
}
GST_END_TEST;

/* A work-item then has many columns of the DCT's narrowest tile. */
GST_START_TEST (test_the_dct_on_a_tiny_device)
{
  g_setenv ("GST_OPENCL_SHAPE", "tiles", TRUE);
  quirks.kernel_group_limit = 4;
  quirks.local_memory = 5120;

  g_autoptr (Rig) rig = rig_new ("denoise=20 denoise-method=dct");

  rig_set_caps (rig, "NV12", 51, 131, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 0);
}
GST_END_TEST;

/* From 2 to 8 rows of blocks each, with fewer for the last work-items. */
GST_START_TEST (test_a_small_gpu_has_taller_work_items)
{
  static const gint heights[] = { 41, 67, 171 };

  g_setenv ("GST_OPENCL_SHAPE", "tiles", TRUE);
  quirks.compute_units = 1;

  g_autoptr (Rig) rig = rig_new ("exposure=1");

  for (guint i = 0; i < G_N_ELEMENTS (heights); i++) {
    rig_set_caps (rig, "NV12", 301, heights[i], NULL);
    rig_check (rig, PATTERN_NOISE, i % N_LAYOUTS, i);
  }
}
GST_END_TEST;

GST_START_TEST (test_small_memories)
{
  static const gchar *const kinds[] = { "local memory, and the device has 8192",
    "constant memory, and the device has 256" };

  g_setenv ("GST_OPENCL_SHAPE", "tiles", TRUE);
  quirks.local_memory = __i__ ? 0 : 8192;
  quirks.constant_memory = __i__ ? 256 : 0;

  g_autoptr (Rig) rig = rig_new (__i__ ? "exposure=1" : "blur=3");

  rig_set_caps (rig, "BGRA", 90, 20, NULL);
  rig_check (rig, PATTERN_NOISE, LAYOUT_DEFAULT, 0);

  rig_configure (rig, "blur=7");
  fail_unless_equals_int (
      gst_harness_push (rig->harness, make_numbered (&rig->info, 0)),
      GST_FLOW_ERROR);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, kinds[__i__]);
}
GST_END_TEST;

static GstBuffer *
allocate_too_little (const GstVideoInfo *info)
{
  return gst_buffer_new_and_alloc (info->size - 1);
}

GST_START_TEST (test_only_a_devices_fault_retires_its_context)
{
  const BufferFunc allocators[] = { allocate_unaligned, allocate_too_little,
    allocate_unaligned };
  gboolean is_fault = __i__ == 2;

  choose_driver (FALSE);

  g_autoptr (GstBufferPool) pool = pool_new_own (allocators[__i__]);
  g_autoptr (Rig) rig = rig_new ("contrast=1.2 queue-depth=1");

  offer_pool (rig->harness->sinkpad, pool);
  rig_set_caps (rig, "P010_10LE", 64, 48, NULL);
  driver_fail ("clWaitForEvents", is_fault ? 0 : -1, FALSE);
  fail_unless_equals_int (
      gst_harness_push (rig->harness, make_numbered (&rig->info, 0)),
      __i__ ? GST_FLOW_ERROR : GST_FLOW_OK);
  if (__i__)
    assert_one_message (rig->bus, GST_MESSAGE_ERROR, "frame");

  g_autoptr (Rig) other = rig_new ("contrast=1.2");

  rig_set_caps (other, "P010_10LE", 64, 48, NULL);
  rig_check (other, PATTERN_NOISE, LAYOUT_DEFAULT, 0);
  fail_unless_equals_int (driver.n_contexts, 1 + is_fault);
}
GST_END_TEST;

static Suite *
drivers_suite (void)
{
  Suite *suite = suite_create ("drivers");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_an_encoders_surfaces_are_staged, 0, 4);
  tcase_add_loop_test (tcase, test_a_cameras_buffers_are_staged, 0, 2);
  tcase_add_loop_test (tcase, test_an_integrated_gpu_copies_nothing, 0, 3);
  tcase_add_test (tcase, test_a_frame_that_is_still_mapped_is_staged);
  tcase_add_loop_test (tcase, test_a_failed_map_lets_no_frame_out, 0, 3);
  tcase_add_loop_test (tcase, test_no_unmap_follows_a_pending_map, 0, 2);
  tcase_add_test (tcase, test_a_kernel_needs_smaller_groups);
  tcase_add_test (tcase, test_a_conversion_on_a_tiny_device);
  tcase_add_test (tcase, test_the_dct_on_a_tiny_device);
  tcase_add_test (tcase, test_a_small_gpu_has_taller_work_items);
  tcase_add_loop_test (tcase, test_small_memories, 0, 2);
  tcase_add_loop_test (
      tcase, test_only_a_devices_fault_retires_its_context, 0, 3);
  return suite;
}

GST_CHECK_MAIN (drivers)
