/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The engine on its own, with jobs that no element makes yet. */

#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

#include "engine/gstclcompiler.h"
#include "engine/gstclcompute.h"
#include "engine/gstcldiskcache.h"
#include "engine/gstclexecutor.h"
#undef GST_CAT_DEFAULT /* gst-check has its own */
#include "support/rig.h"
#include "support/system.h"

#define WIDTH 64
#define HEIGHT 48
#define N_FRAMES 40

#define N_IMAGES 6

/* Halves the sum of three GRAY8 frames into GRAY16, and adds the green of a 1x1
 * RGB picture. The result depends on all jobs before, and on their order. */
static const gchar source[] =
    "#define IMAGE(n) global uchar *n, global uchar *n##1, \\\n"
    "  global uchar *n##2, global uchar *n##3, long4 n##_at, int4 n##_stride\n"
    "#define ROW(n, y) (n + n##_at.x + (y) * n##_stride.x)\n"
    "kernel void mix_in (IMAGE (a), IMAGE (b), IMAGE (c), IMAGE (picture),\n"
    "    IMAGE (state), IMAGE (out), int2 size, constant uint *gain) {\n"
    "  if (get_global_id (0) >= size.x * size.y) return;\n"
    "  int x = get_global_id (0) % size.x, y = get_global_id (0) / size.x;\n"
    "  global ushort *kept = (global ushort *) ROW (state, y) + x;\n"
    "  *kept = *kept * *gain + ROW (picture, 0)[1] + ROW (a, 2 * y)[2 * x] +\n"
    "      2 * ROW (b, 2 * y)[2 * x] + 3 * ROW (c, 2 * y)[2 * x];\n"
    "  ((global ushort *) ROW (out, y))[x] = *kept;\n"
    "}\n";

static GstClDevice *
open_device (void)
{
  g_autoptr (GPtrArray) devices = gst_cl_devices_open ("auto", NULL);

  fail_unless (devices);
  return gst_object_ref (devices->pdata[0]);
}

static void
wait_until_ready (gpointer build)
{
  g_autoptr (GError) error = NULL;

  for (;;) {
    guint serial = gst_cl_builds_get_serial ();

    if (gst_cl_build_get_state (build, &error) != GST_CL_BUILD_RUNNING)
      break;
    gst_cl_builds_wait (serial);
  }
  fail_if (error, "%s", error ? error->message : "");
}

static void
describe (GstClDispatch *dispatch, GstClResource **images, GstClResource *gain)
{
  const cl_int size[] = { WIDTH / 2, HEIGHT / 2 };

  dispatch->kernel = "mix_in";
  dispatch->n_groups = WIDTH * HEIGHT / 4;
  for (guint i = 0; i < N_IMAGES; i++)
    gst_cl_dispatch_add (
        dispatch, (GstClArgument){ GST_CL_ARGUMENT_PLANES, 0, images[i] });
  gst_cl_dispatch_add_value (dispatch, size, sizeof (size));
  gst_cl_dispatch_add (
      dispatch, (GstClArgument){ GST_CL_ARGUMENT_CONSTANT, 0, gain });
}

static guint8
get_byte (guint frame, gsize offset)
{
  return (guint8) (offset * 7 + offset / 256 + (gsize) frame * frame);
}

static GstBuffer *
make_buffer (const GstVideoInfo *info, guint frame)
{
  guint8 *data = g_malloc (info->size);

  for (gsize i = 0; i < info->size; i++)
    data[i] = get_byte (frame, i);
  return gst_buffer_new_wrapped (data, info->size);
}

static void
keep_job (GstClJob *job, gpointer finished)
{
  g_async_queue_push (finished, job);
}

static void
check_job (GstClJob *job, guint frame, guint16 (*expected)[WIDTH / 2])
{
  g_autoptr (GstBuffer) output = gst_cl_frame_steal_buffer (&job->output);

  fail_if (job->error, "%s", job->error ? job->error->message : "");
  gst_cl_job_release (job);
  for (gsize y = 0; y < HEIGHT / 2; y++) {
    for (gsize x = 0; x < WIDTH / 2; x++) {
      expected[y][x] =
          expected[y][x] * (3 + frame / 10 * 2) + get_byte (frame + 1, 1);
      for (guint i = 0; i < 3; i++)
        expected[y][x] += (i + 1) * get_byte (frame + i, 2 * y * WIDTH + 2 * x);
    }
  }
  fail_if (gst_buffer_memcmp (output, 0, expected, WIDTH * HEIGHT / 2),
      "frame %u is wrong", frame);
}

GST_START_TEST (test_own_sizes_many_inputs_and_state)
{
  g_autoptr (GstClDevice) device = open_device ();
  g_autoptr (GAsyncQueue) finished = g_async_queue_new ();
  g_autoptr (GstAllocator) allocator = gst_cl_memory_allocator_new (device);
  g_autoptr (GBytes) gain = NULL;
  GstClExecutor *executor = gst_cl_executor_new (device, keep_job, finished);
  guint16 expected[HEIGHT / 2][WIDTH / 2] = { 0 };
  GstClDispatch example = { 0 };
  GstClResource *images[N_IMAGES] = { NULL };
  GstClPort in = { 0 }, out = { 0 };
  GstVideoInfo pixel;

  gst_video_info_set_format (&in.info, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  gst_video_info_set_format (&pixel, GST_VIDEO_FORMAT_RGB, 1, 1);
  gst_video_info_set_format (
      &out.info, GST_VIDEO_FORMAT_GRAY16_LE, WIDTH / 2, HEIGHT / 2);
  in.layout = gst_cl_get_layout (&in.info);
  out.layout = gst_cl_get_layout (&out.info);
  describe (&example, images, NULL);

  g_autoptr (GstMemory) state =
      gst_allocator_alloc (allocator, out.layout.size, NULL);
  GstClProgram *program = gst_cl_program_get (device, source, 1, &example, 1);

  wait_until_ready (program);
  for (guint frame = 0; frame < N_FRAMES; frame++) {
    GstClJob *job = gst_cl_executor_acquire_job (executor);
    GstClDispatch dispatch = { program };
    g_autoptr (GstClPicture) picture =
        gst_cl_picture_new ("pixel", make_buffer (&pixel, frame + 1), &pixel);
    const guint32 value = 3 + frame / 10 * 2;

    if (frame % 10 == 0) {
      g_clear_pointer (&gain, g_bytes_unref);
      gain = g_bytes_new (&value, sizeof (value));
    }
    job->depth = __i__;
    for (guint i = 0; i < 3; i++)
      images[i] =
          &gst_cl_job_add_input (job, &in, make_buffer (&in.info, frame + i))
               ->resource;
    images[3] = &gst_cl_job_add_picture (job, picture)->resource;
    images[4] = gst_cl_job_add_state (job, state, &out.layout);
    gst_cl_job_set_output (job, &out);
    images[5] = &job->output.resource;
    describe (&dispatch, images, gst_cl_job_add_values (job, gain));
    gst_cl_job_add_dispatch (job, &dispatch);
    fail_unless (gst_cl_job_check_limits (job, NULL));
    job->output.buffer = make_buffer (&out.info, 0);
    fail_unless (gst_cl_compute_prepare (job));
    fail_unless (gst_cl_executor_submit (executor, job));
    gst_cl_executor_finish_later (executor, job);
  }
  for (guint frame = 0; frame < N_FRAMES; frame++)
    check_job (g_async_queue_pop (finished), frame, expected);
  gst_cl_executor_free (executor);
  gst_cl_build_unref (program);
}
GST_END_TEST;

static guint n_loads;

static gboolean
count_load (GstClBuild *build, GstClDevice *device, GError **error)
{
  n_loads++;
  return TRUE;
}

static void
clear_nothing (GstClBuild *build)
{
}

static gpointer
get_numbered (GstClDevice *device, guint number)
{
  static const GstClBuildClass klass = { sizeof (GstClBuild), TRUE, NULL,
    count_load, clear_nothing };
  g_autoptr (GBytes) key = g_bytes_new (&number, sizeof (number));

  return gst_cl_build_get (&klass, device, key, TRUE);
}

GST_START_TEST (test_the_oldest_unused_builds_leave)
{
  g_autoptr (GstClDevice) device = open_device ();
  gpointer used = get_numbered (device, 0);

  for (guint number = 1; number <= 71; number++)
    gst_cl_build_unref (get_numbered (device, number));
  fail_unless_equals_int (n_loads, 72);

  for (guint number = 71; number >= 8; number--)
    gst_cl_build_unref (get_numbered (device, number));
  gst_cl_build_unref (get_numbered (device, 0));
  fail_unless_equals_int (n_loads, 72);

  gst_cl_build_unref (get_numbered (device, 7));
  fail_unless_equals_int (n_loads, 73);
  gst_cl_build_unref (used);
}
GST_END_TEST;

/* A file with no blocks, last used so many days ago. */
static gchar *
add_old_entry (const gchar *folder, gint days)
{
  gchar *path = g_strdup_printf ("%s/%d", folder, days);
  time_t then = time (NULL) - (time_t) days * 86400;

  fail_unless (g_file_set_contents (path, "", 0, NULL));
  fail_unless (truncate (path, (off_t) 100 << 20) == 0);
  fail_unless (utime (path, &(struct utimbuf){ then, then }) == 0);
  return path;
}

GST_START_TEST (test_the_disk_cache_is_pruned)
{
  g_autofree gchar *folder = make_scratch_path ("gst-opencl");
  g_autoptr (GBytes) key = g_bytes_new_static ("key", 3);

  g_mkdir (folder, 0700);

  g_autofree gchar *newest = add_old_entry (folder, 1);
  g_autofree gchar *oldest = add_old_entry (folder, 3);
  g_autofree gchar *middle = add_old_entry (folder, 2);

  gst_cl_disk_cache_store (key, key);

  g_autoptr (GBytes) stored = gst_cl_disk_cache_load (key);

  fail_unless (stored && g_bytes_equal (stored, key));
  fail_unless (g_file_test (newest, G_FILE_TEST_EXISTS));
  fail_unless (g_file_test (middle, G_FILE_TEST_EXISTS));
  fail_if (g_file_test (oldest, G_FILE_TEST_EXISTS));
}
GST_END_TEST;

static Suite *
engine_suite (void)
{
  Suite *suite = suite_create ("engine");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_own_sizes_many_inputs_and_state, 1, 9);
  tcase_add_test (tcase, test_the_oldest_unused_builds_leave);
  tcase_add_test (tcase, test_the_disk_cache_is_pruned);
  return suite;
}

int
main (int argc, char **argv)
{
  g_autofree gchar *cache = make_scratch_path ("");
  g_autofree gchar *plugin =
      g_build_filename (g_getenv ("GST_PLUGIN_PATH"), "plugin", NULL);

  g_setenv ("XDG_CACHE_HOME", cache, TRUE);
  gst_check_init (&argc, &argv);
  GST_DEBUG_CATEGORY_INIT (gst_cl_debug, "engine", 0, NULL);
  gst_cl_compiler_locate (plugin);
  return gst_check_run_suite (engine_suite (), "engine", __FILE__);
}
