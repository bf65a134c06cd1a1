/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "driver.h"

#include <dlfcn.h>

#include "quirks.h"

Driver driver;

static GMutex lock;
static GCond changed;
static const gchar *failing_name, *held_name, *stalled_name;
static cl_event stall_end;
static gint n_before_fault = -1, n_held;
static gboolean stays_broken;
static cl_context slow_context;
static cl_device_id last_opened;
static gpointer pending_map, last_queue;

void
driver_fail (const gchar *name, gint n_good, gboolean is_lost)
{
  g_mutex_lock (&lock);
  failing_name = name;
  n_before_fault = n_good;
  stays_broken = is_lost;
  driver.n_faults = 0;
  g_mutex_unlock (&lock);
}

void
driver_heal (void)
{
  driver_fail (NULL, -1, FALSE);
}

void
driver_wait_for_no_objects (void)
{
  for (gint i = 0; i < 60000 && g_atomic_int_get (&driver.n_objects) > 0; i++)
    g_usleep (1000);
  g_assert_cmpint (g_atomic_int_get (&driver.n_objects), ==, 0);
}

void
driver_hold (const gchar *name)
{
  g_mutex_lock (&lock);
  held_name = name;
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);
}

void
driver_release (void)
{
  driver_hold (NULL);
}

void
driver_wait_until_held (void)
{
  g_mutex_lock (&lock);
  while (n_held == 0)
    g_cond_wait (&changed, &lock);
  g_mutex_unlock (&lock);
}

static void
wait_while_held (const gchar *name)
{
  g_mutex_lock (&lock);
  n_held++;
  while (g_strcmp0 (held_name, name) == 0) {
    g_cond_broadcast (&changed);
    g_cond_wait (&changed, &lock);
  }
  n_held--;
  g_mutex_unlock (&lock);
}

/* Returns the error that this call must give, or CL_SUCCESS. */
static cl_int
enter (const gchar *name)
{
  cl_int status = CL_SUCCESS;

  wait_while_held (name);
  g_mutex_lock (&lock);
  if (stays_broken && driver.n_faults > 0)
    status = CL_DEVICE_NOT_AVAILABLE;
  else if (n_before_fault >= 0 &&
      (!failing_name || g_str_equal (name, failing_name)) &&
      n_before_fault-- == 0)
    status = CL_OUT_OF_HOST_MEMORY;
  if (status != CL_SUCCESS)
    driver.n_faults++;
  g_mutex_unlock (&lock);
  return status;
}

static gpointer
find_real (const gchar *name)
{
  /* Opened once, as ThreadSanitizer lists all libraries at each dlopen(). */
  static gpointer loader;

  if (g_once_init_enter (&loader))
    g_once_init_leave (&loader, dlopen ("libOpenCL.so.1", RTLD_NOW));
  return dlsym (loader, name);
}

#define REAL(name) ((__typeof__ (&(name))) find_real (#name))

void
driver_stall (const gchar *name)
{
  stalled_name = name;
}

void
driver_resume (void)
{
  stalled_name = NULL;
  if (stall_end)
    REAL (clSetUserEventStatus) (stall_end, CL_COMPLETE);
  g_clear_pointer (&stall_end, REAL (clReleaseEvent));
}

static void
stall_if_named (const gchar *name, cl_command_queue queue)
{
  cl_context context;

  if (g_strcmp0 (stalled_name, name) != 0)
    return;
  REAL (clGetCommandQueueInfo)
  (queue, CL_QUEUE_CONTEXT, sizeof (context), &context, NULL);
  if (!stall_end)
    stall_end = REAL (clCreateUserEvent) (context, NULL);
  REAL (clEnqueueBarrierWithWaitList) (queue, 1, &stall_end, NULL);
  driver.n_stalls++;
}

gboolean
driver_has_transfer (const gchar *name)
{
  const gchar *transfer = g_getenv ("GST_OPENCL_TRANSFER");
  cl_device_type type;
  cl_bool is_unified;

  clGetDeviceInfo (last_opened, CL_DEVICE_TYPE, sizeof (type), &type, NULL);
  clGetDeviceInfo (last_opened, CL_DEVICE_HOST_UNIFIED_MEMORY,
      sizeof (is_unified), &is_unified, NULL);
  if (!transfer && is_unified)
    transfer = type & CL_DEVICE_TYPE_CPU ? "share" : "map";
  return g_str_equal (name, transfer ? transfer : "copy");
}

static gpointer
count_object (gpointer object)
{
  g_atomic_int_add (&driver.n_objects, object != NULL);
  return object;
}

static cl_int
count_event (cl_int status, const cl_event *event)
{
  g_atomic_int_add (&driver.n_objects, status == CL_SUCCESS && event);
  return status;
}

static gboolean
refuses (const gchar *name, cl_int *status)
{
  cl_int fault = enter (name);

  if (status)
    *status = fault;
  return fault != CL_SUCCESS;
}

/* The bodies of wrappers, by what the function returns. */
#define CALL(name, ...) (enter (#name) ?: REAL (name) (__VA_ARGS__))
#define CREATE(name, ...)         \
  (refuses (#name, status) ? NULL \
                           : count_object (REAL (name) (__VA_ARGS__, status)))
#define ENQUEUE(name, ...)        \
  (stall_if_named (#name, queue), \
      count_event (               \
          CALL (name, queue, __VA_ARGS__, n_waits, waits, event), event))
#define WAIT_LIST cl_uint n_waits, const cl_event *waits, cl_event *event

#define DEFINE_RELEASE(name, type)            \
  cl_int name (type object)                   \
  {                                           \
    wait_while_held (#name);                  \
    g_atomic_int_add (&driver.n_objects, -1); \
    return REAL (name) (object);              \
  }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

DEFINE_RELEASE (clReleaseContext, cl_context)
DEFINE_RELEASE (clReleaseCommandQueue, cl_command_queue)
DEFINE_RELEASE (clReleaseMemObject, cl_mem)
DEFINE_RELEASE (clReleaseProgram, cl_program)
DEFINE_RELEASE (clReleaseKernel, cl_kernel)
DEFINE_RELEASE (clReleaseEvent, cl_event)

cl_int
clRetainEvent (cl_event event)
{
  g_atomic_int_inc (&driver.n_objects);
  return REAL (clRetainEvent) (event);
}

cl_int
clRetainCommandQueue (cl_command_queue queue)
{
  g_atomic_int_inc (&driver.n_objects);
  return REAL (clRetainCommandQueue) (queue);
}

cl_int
clRetainMemObject (cl_mem buffer)
{
  g_atomic_int_inc (&driver.n_objects);
  return REAL (clRetainMemObject) (buffer);
}

cl_int
clGetPlatformIDs (cl_uint room, cl_platform_id *ids, cl_uint *count)
{
  return CALL (clGetPlatformIDs, room, ids, count);
}

cl_int
clGetDeviceInfo (cl_device_id id, cl_device_info name, size_t size, void *value,
    size_t *needed)
{
  cl_int status = CALL (clGetDeviceInfo, id, name, size, value, needed);

  if (status == CL_SUCCESS && value)
    quirks_change_info (id, name, size, value);
  return status;
}

cl_context
clCreateContext (const cl_context_properties *properties, cl_uint n_ids,
    const cl_device_id *ids,
    void (*notify) (const char *, const void *, size_t, void *), void *data,
    cl_int *status)
{
  cl_context context =
      CREATE (clCreateContext, properties, n_ids, ids, notify, data);

  if (g_atomic_int_add (&driver.n_contexts, 1) + 1 ==
      (gint) driver.slow_context)
    slow_context = context;
  last_opened = ids[0];
  return context;
}

cl_command_queue
clCreateCommandQueue (cl_context context, cl_device_id id,
    cl_command_queue_properties properties, cl_int *status)
{
  return CREATE (clCreateCommandQueue, context, id, properties);
}

cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *data,
    cl_int *status)
{
  if (quirks_refuses (data)) {
    if (status)
      *status = CL_OUT_OF_HOST_MEMORY;
    return NULL;
  }
  g_atomic_int_inc (&driver.n_buffers);
  g_atomic_int_add (&driver.n_host_buffers, (flags & CL_MEM_USE_HOST_PTR) != 0);
  if (flags & CL_MEM_USE_HOST_PTR && quirks.is_integrated)
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  return CREATE (clCreateBuffer, context, flags, size, data);
}

cl_program
clCreateProgramWithSource (cl_context context, cl_uint count,
    const char **texts, const size_t *lengths, cl_int *status)
{
  return CREATE (clCreateProgramWithSource, context, count, texts, lengths);
}

cl_program
clCreateProgramWithBinary (cl_context context, cl_uint n_ids,
    const cl_device_id *ids, const size_t *sizes,
    const unsigned char **binaries, cl_int *statuses, cl_int *status)
{
  if (driver.refuses_binaries) {
    *status = CL_INVALID_BINARY;
    return NULL;
  }
  return CREATE (clCreateProgramWithBinary, context, n_ids, ids, sizes,
      binaries, statuses);
}

cl_int
clBuildProgram (cl_program program, cl_uint n_ids, const cl_device_id *ids,
    const char *options, void (*notify) (cl_program, void *), void *data)
{
  g_atomic_int_inc (&driver.n_builds);
  return CALL (clBuildProgram, program, n_ids, ids, options, notify, data);
}

cl_int
clGetProgramInfo (cl_program program, cl_program_info name, size_t size,
    void *value, size_t *needed)
{
  return CALL (clGetProgramInfo, program, name, size, value, needed);
}

cl_kernel
clCreateKernel (cl_program program, const char *name, cl_int *status)
{
  return CREATE (clCreateKernel, program, name);
}

cl_int
clSetKernelArg (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  return quirks_check_argument (size, value)
      ?: CALL (clSetKernelArg, kernel, index, size, value);
}

cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id id,
    cl_kernel_work_group_info name, size_t size, void *value, size_t *needed)
{
  cl_int status =
      CALL (clGetKernelWorkGroupInfo, kernel, id, name, size, value, needed);

  if (name == CL_KERNEL_WORK_GROUP_SIZE && quirks.kernel_group_limit)
    *(size_t *) value = quirks.kernel_group_limit;
  return status;
}

cl_int
clEnqueueNDRangeKernel (cl_command_queue queue, cl_kernel kernel,
    cl_uint n_axes, const size_t *offset, const size_t *items,
    const size_t *group, WAIT_LIST)
{
  if (quirks.kernel_group_limit && *group > quirks.kernel_group_limit)
    return CL_OUT_OF_RESOURCES;
  g_atomic_int_inc (&driver.n_launches);
  if (event && g_atomic_pointer_exchange (&last_queue, queue) != queue)
    g_atomic_int_inc (&driver.n_queue_changes);
  g_atomic_pointer_add (&driver.n_items, *items);
  return ENQUEUE (clEnqueueNDRangeKernel, kernel, n_axes, offset, items, group);
}

cl_int
clEnqueueWriteBuffer (cl_command_queue queue, cl_mem buffer, cl_bool blocks,
    size_t offset, size_t size, const void *data, WAIT_LIST)
{
  g_atomic_int_inc (&driver.n_writes);
  return ENQUEUE (clEnqueueWriteBuffer, buffer, blocks, offset, size, data);
}

cl_int
clEnqueueReadBuffer (cl_command_queue queue, cl_mem buffer, cl_bool blocks,
    size_t offset, size_t size, void *data, WAIT_LIST)
{
  if (quirks_refuses (data))
    return CL_OUT_OF_RESOURCES;
  return ENQUEUE (clEnqueueReadBuffer, buffer, blocks, offset, size, data);
}

cl_int
clEnqueueReadBufferRect (cl_command_queue queue, cl_mem buffer, cl_bool blocks,
    const size_t *from, const size_t *to, const size_t *size, size_t from_row,
    size_t from_slice, size_t to_row, size_t to_slice, void *data, WAIT_LIST)
{
  if (quirks_refuses (data))
    return CL_OUT_OF_RESOURCES;
  return ENQUEUE (clEnqueueReadBufferRect, buffer, blocks, from, to, size,
      from_row, from_slice, to_row, to_slice, data);
}

cl_int
clEnqueueWriteBufferRect (cl_command_queue queue, cl_mem buffer, cl_bool blocks,
    const size_t *to, const size_t *from, const size_t *size, size_t to_row,
    size_t to_slice, size_t from_row, size_t from_slice, const void *data,
    WAIT_LIST)
{
  return ENQUEUE (clEnqueueWriteBufferRect, buffer, blocks, to, from, size,
      to_row, to_slice, from_row, from_slice, data);
}

cl_int
clEnqueueFillBuffer (cl_command_queue queue, cl_mem buffer, const void *pattern,
    size_t pattern_size, size_t offset, size_t size, WAIT_LIST)
{
  return ENQUEUE (
      clEnqueueFillBuffer, buffer, pattern, pattern_size, offset, size);
}

cl_int
clEnqueueBarrierWithWaitList (cl_command_queue queue, WAIT_LIST)
{
  g_atomic_int_inc (&driver.n_barriers);
  return count_event (
      CALL (clEnqueueBarrierWithWaitList, queue, n_waits, waits, event), event);
}

cl_int
clEnqueueMarkerWithWaitList (cl_command_queue queue, WAIT_LIST)
{
  return count_event (
      CALL (clEnqueueMarkerWithWaitList, queue, n_waits, waits, event), event);
}

void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem buffer, cl_bool blocks,
    cl_map_flags flags, size_t offset, size_t size, WAIT_LIST, cl_int *status)
{
  if (refuses (__func__, status))
    return NULL;

  void *data = REAL (clEnqueueMapBuffer) (queue, buffer, blocks, flags, offset,
      size, n_waits, waits, event, status);

  count_event (data ? CL_SUCCESS : CL_MAP_FAILURE, event);
  if (blocks)
    return quirks_move_map (buffer, data, size, flags);
  pending_map = data;
  return data;
}

cl_int
clEnqueueUnmapMemObject (
    cl_command_queue queue, cl_mem buffer, void *data, WAIT_LIST)
{
  if (quirks.refuses_pending_unmaps && data == pending_map)
    return CL_INVALID_VALUE;

  cl_int status = REAL (clEnqueueUnmapMemObject) (
      queue, buffer, quirks_end_map (data), n_waits, waits, event);

  /* One that fails has still let go, or the driver would keep the buffer. */
  return count_event (status, event) ?: enter (__func__);
}

cl_int
clFlush (cl_command_queue queue)
{
  return CALL (clFlush, queue);
}

/* A wait that fails has still outlasted its commands. */

cl_int
clFinish (cl_command_queue queue)
{
  return REAL (clFinish) (queue) ?: enter (__func__);
}

cl_int
clWaitForEvents (cl_uint count, const cl_event *events)
{
  cl_int status = REAL (clWaitForEvents) (count, events);
  cl_context context = NULL;

  REAL (clGetEventInfo)
  (events[0], CL_EVENT_CONTEXT, sizeof (context), &context, NULL);
  if (!driver.slow_context || context == slow_context)
    g_usleep (driver.frame_microseconds);
  return enter (__func__) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                          : status;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
