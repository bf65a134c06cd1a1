/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "peers.h"

#include <string.h>

#define COPIES_PER_BATCH (16 * N_DISTINCT_FRAMES)

cl_device_id
find_device (const gchar *device_name, cl_device_type type)
{
  cl_platform_id platforms[16];
  cl_uint n_platforms = 0;

  clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &n_platforms);
  for (guint i = 0; i < MIN (n_platforms, G_N_ELEMENTS (platforms)); i++) {
    cl_device_id ids[16];
    cl_uint n_ids = 0;

    clGetDeviceIDs (platforms[i], type, G_N_ELEMENTS (ids), ids, &n_ids);
    for (guint j = 0; j < MIN (n_ids, G_N_ELEMENTS (ids)); j++) {
      gchar name[1024] = "";

      clGetDeviceInfo (ids[j], CL_DEVICE_NAME, sizeof (name) - 1, name, NULL);
      if (strstr (name, device_name))
        return ids[j];
    }
  }
  return NULL;
}

gboolean
is_gpu (const gchar *device_name)
{
  return find_device (device_name, CL_DEVICE_TYPE_GPU) != NULL;
}

typedef struct {
  gsize size;
  guint period; /* it moves a frame for one output in so many */
  cl_command_queue queue;
  cl_mem on_device, pinned[N_DISTINCT_FRAMES];
  gpointer data[N_DISTINCT_FRAMES];
} Direction;

static gdouble
copy_both_ways (const Direction *up, const Direction *down, gdouble seconds)
{
  gdouble start = get_seconds (), count = 0;
  cl_int status = CL_SUCCESS;

  do {
    for (guint i = 0; i < COPIES_PER_BATCH; i++) {
      if (i % up->period == 0)
        status |= clEnqueueWriteBuffer (up->queue, up->on_device, CL_FALSE, 0,
            up->size, up->data[i / up->period % N_DISTINCT_FRAMES], 0, NULL,
            NULL);
      status |= clEnqueueReadBuffer (down->queue, down->on_device, CL_FALSE, 0,
          down->size, down->data[i % N_DISTINCT_FRAMES], 0, NULL, NULL);
      status |= clFlush (up->queue) | clFlush (down->queue);
    }
    status |= clFinish (up->queue) | clFinish (down->queue);
    count += COPIES_PER_BATCH;
  } while (get_seconds () - start < seconds);
  return status == CL_SUCCESS ? count / (get_seconds () - start) : 0;
}

gdouble
measure_bus (const gchar *device_name, const Frames *frames, gdouble seconds)
{
  cl_device_id id = find_device (device_name, CL_DEVICE_TYPE_GPU);
  cl_context context = clCreateContext (NULL, 1, &id, NULL, NULL, NULL);
  GstVideoInfo output;

  describe_output (frames, &output);

  Direction both[] = { { get_frame_size (frames), count_outputs (frames) },
    { output.size, 1 } };

  for (Direction *d = both; d < both + 2; d++) {
    gsize size = d->size;

    d->queue = clCreateCommandQueue (context, id, 0, NULL);
    d->on_device =
        clCreateBuffer (context, CL_MEM_READ_WRITE, size, NULL, NULL);
    for (guint i = 0; i < N_DISTINCT_FRAMES; i++) {
      d->pinned[i] =
          clCreateBuffer (context, CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL);
      d->data[i] = clEnqueueMapBuffer (d->queue, d->pinned[i], CL_TRUE,
          CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
    }
    clEnqueueWriteBuffer (
        d->queue, d->on_device, CL_TRUE, 0, size, d->data[0], 0, NULL, NULL);
  }

  copy_both_ways (&both[0], &both[1], 0);
  gdouble rate = copy_both_ways (&both[0], &both[1], seconds);

  for (Direction *d = both; d < both + 2; d++) {
    for (guint i = 0; i < N_DISTINCT_FRAMES; i++) {
      clEnqueueUnmapMemObject (
          d->queue, d->pinned[i], d->data[i], 0, NULL, NULL);
      clFinish (d->queue);
      clReleaseMemObject (d->pinned[i]);
    }
    clReleaseMemObject (d->on_device);
    clReleaseCommandQueue (d->queue);
  }
  clReleaseContext (context);
  return rate;
}

void
open_bare_context (const gchar *device_name)
{
  cl_device_id id = find_device (device_name, CL_DEVICE_TYPE_ALL);

  clCreateContext (NULL, 1, &id, NULL, NULL, NULL);
}

gdouble
measure_device_copy (
    const gchar *device_name, const Frames *frames, gdouble seconds)
{
  cl_device_id id = find_device (device_name, CL_DEVICE_TYPE_GPU);
  cl_context context = clCreateContext (NULL, 1, &id, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue (context, id, 0, NULL);
  GstVideoInfo output;

  describe_output (frames, &output);

  gsize size = (get_frame_size (frames) + output.size) / 2;
  cl_mem buffers[2 * N_FRAMES_ON_DEVICE];
  gdouble start = 0, count = -N_FRAMES_ON_DEVICE;
  cl_int status = CL_SUCCESS;

  for (guint i = 0; i < G_N_ELEMENTS (buffers); i++)
    buffers[i] = clCreateBuffer (context, CL_MEM_READ_WRITE, size, NULL, NULL);
  do {
    for (guint i = 0; i < G_N_ELEMENTS (buffers); i += 2)
      status |= clEnqueueCopyBuffer (
          queue, buffers[i], buffers[i + 1], 0, 0, size, 0, NULL, NULL);
    status |= clFinish (queue);
    count += N_FRAMES_ON_DEVICE;
    if (count == 0)
      start = get_seconds ();
  } while (get_seconds () - start < seconds);

  gdouble rate = status == CL_SUCCESS ? count / (get_seconds () - start) : 0;

  for (guint i = 0; i < G_N_ELEMENTS (buffers); i++)
    clReleaseMemObject (buffers[i]);
  clReleaseCommandQueue (queue);
  clReleaseContext (context);
  return rate;
}

gdouble
measure_memcpy (const Frames *frames, gdouble seconds)
{
  /* So that the compiler cannot drop copies that nothing reads. */
  void *(*volatile copy) (void *, const void *, size_t) = memcpy;
  gsize size = get_frame_size (frames), count = 0;
  g_autofree guint8 *memory = g_malloc (size * (N_DISTINCT_FRAMES + 2));

  memset (memory, 1, size * (N_DISTINCT_FRAMES + 2));

  gdouble start = get_seconds ();

  for (; get_seconds () - start < seconds; count++)
    copy (memory + size * (count % 2),
        memory + size * (2 + count % N_DISTINCT_FRAMES), size);
  return count / (get_seconds () - start);
}

gdouble
measure_opencv (const gchar *function, const Frames *frames, gdouble seconds)
{
  g_autofree gchar *script = g_shell_quote (OPENCV_SCRIPT);
  g_autofree gchar *command = g_strdup_printf ("python3 %s %s %d %d %.0fe-3",
      script, function, frames->width, frames->height, 1000 * seconds);
  g_autofree gchar *output = NULL, *log = NULL;

  return g_spawn_command_line_sync (command, &output, &log, NULL, NULL)
      ? g_ascii_strtod (output, NULL)
      : 0;
}

/* Returns the seconds that the whole program took, or 0. The frames are looped
 * among the filters, since the input would copy each. */
static gdouble
run_ffmpeg (const gchar *filters, const Frames *frames, guint count)
{
  gboolean is_on_device = frames->memory == MEMORY_DEVICE;
  g_autofree gchar *command = g_strdup_printf (
      "ffmpeg -nostdin %s -f lavfi -i testsrc2=s=%dx%d "
      "-vf 'format=%s,%sloop=-1:%d,%s' -frames:v %u -f null -",
      strstr (filters, "_opencl") ? "-init_hw_device opencl:,device_type=gpu"
                                  : "",
      frames->width, frames->height, frames->format,
      is_on_device ? "hwupload," : "",
      frames->is_repeated ? 1
          : is_on_device  ? N_FRAMES_ON_DEVICE
                          : N_DISTINCT_FRAMES,
      filters, count);
  g_autofree gchar *log = NULL;
  gdouble start = get_seconds ();
  gint status;

  if (!g_spawn_command_line_sync (command, NULL, &log, &status, NULL) ||
      !g_spawn_check_wait_status (status, NULL))
    return 0;
  return get_seconds () - start;
}

/* The difference between a long run and a short one leaves start-up out. The
 * short one draws all the distinct frames, and its first run fills the caches.
 */
gdouble
measure_ffmpeg (const gchar *filters, const Frames *frames, gdouble seconds)
{
  guint few = 2 +
      count_outputs (frames) *
          (frames->memory == MEMORY_DEVICE ? N_FRAMES_ON_DEVICE
                                           : N_DISTINCT_FRAMES);
  gdouble first = run_ffmpeg (filters, frames, few);
  gdouble second = run_ffmpeg (filters, frames, few);
  gdouble start_up = MIN (first, second);

  /* Start-up varies, so the rest must not be short beside it. */
  seconds = MAX (seconds, start_up);
  for (guint more = 4; start_up > 0;) {
    gdouble total = run_ffmpeg (filters, frames, few + more);
    gdouble extra = total - start_up;

    if (total == 0)
      break;
    if (extra >= seconds)
      return more / extra;
    more = (guint) (more * MIN (1.5 * seconds / MAX (extra, 0.01), 30));
  }
  return 0;
}
