/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclprogram.h"

#include "gstclcompiler.h"
#include "gstcldiskcache.h"
#include "gstclkernels.h"

#define BUILD_OPTIONS "-cl-std=CL1.2 -cl-denorms-are-zero -w"

#define MAX_KERNEL_ARGUMENTS (GST_CL_MAX_ARGUMENTS * (GST_CL_MAX_PLANES + 2))

struct _GstClProgram {
  GstClBuild build;
  GBytes *binary; /* until it is loaded */
  GstClKernels kernels;
  GMutex launch_lock; /* a kernel's arguments are not thread-safe */
};

/* Held for reading while this process compiles. */
static GRWLock compile_lock;

typedef struct {
  gsize size;
  gconstpointer value; /* NULL for local memory */
} KernelArgument;

typedef struct {
  KernelArgument list[MAX_KERNEL_ARGUMENTS];
  guint count;
  GstClPlanes planes[GST_CL_MAX_ARGUMENTS]; /* which the list points into */
} KernelArguments;

static GstClPlanes
select_planes (const GstClArgument *argument)
{
  GstClPlanes planes = { 0 };

  if (argument->resource)
    planes = argument->resource->planes;
  for (guint i = 0; i < GST_CL_MAX_PLANES; i++) {
    planes.offsets[i] +=
        (cl_long) argument->tops[i] * planes.strides[i] + argument->lefts[i];
    planes.strides[i] *= 1 + argument->skipped_rows;
  }
  return planes;
}

static void
list_arguments (const GstClDispatch *dispatch, KernelArguments *arguments)
{
  const guint8 *value = dispatch->values;
  KernelArgument *next = arguments->list;

  for (guint i = 0; i < dispatch->n_arguments; i++) {
    const GstClArgument *argument = &dispatch->arguments[i];
    GstClPlanes *planes = &arguments->planes[i];

    if (argument->kind == GST_CL_ARGUMENT_LOCAL) {
      *next++ = (KernelArgument){ MAX (argument->size, sizeof (cl_float4)) };
      continue;
    }
    if (argument->kind == GST_CL_ARGUMENT_VALUE) {
      *next++ = (KernelArgument){ argument->size, value };
      value += argument->size;
      continue;
    }
    *planes = select_planes (argument);
    *next++ = (KernelArgument){ sizeof (cl_mem), &planes->buffers[0] };
    if (argument->kind != GST_CL_ARGUMENT_PLANES)
      continue;
    for (guint plane = 1; plane < GST_CL_MAX_PLANES; plane++)
      *next++ = (KernelArgument){ sizeof (cl_mem), &planes->buffers[plane] };
    *next++ = (KernelArgument){ sizeof (cl_long4), planes->offsets };
    *next++ = (KernelArgument){ sizeof (cl_int4), planes->strides };
  }
  arguments->count = next - arguments->list;
}

static gboolean
prepare (GstClBuild *build, GError **error)
{
  GstClProgram *self = (GstClProgram *) build;

  self->binary = gst_cl_disk_cache_load (build->key);
  if (self->binary &&
      gst_cl_disk_cache_has_room (g_bytes_get_size (self->binary)))
    return TRUE;
  /* PoCL ends a process that has no room to unpack a binary. In the compiler's
   * process, that is only an error. */
  g_clear_pointer (&self->binary, g_bytes_unref);
  if (!gst_cl_compiler_run (build, &self->binary, error)) {
    if (*error)
      gst_cl_disk_cache_explain (error);
    return FALSE;
  }
  build->is_uncounted = TRUE;
  if (self->binary)
    gst_cl_disk_cache_store (build->key, self->binary);
  return TRUE;
}

static gboolean
compile_here (GstClProgram *self, GstClDevice *device, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRWLockReaderLocker) locker =
      g_rw_lock_reader_locker_new (&compile_lock);

  GST_WARNING_OBJECT (device,
      "no usable binary came from the cache or from " COMPILER_NAME
      "; compiling in this process, which may hold frames up");
  if (!gst_cl_kernels_init (&self->kernels, device->context, device->id,
          self->build.key, NULL, error)) {
    gst_cl_disk_cache_explain (error);
    return FALSE;
  }

  g_autoptr (GBytes) binary = gst_cl_kernels_get_binary (&self->kernels);

  self->build.is_uncounted = TRUE;
  if (binary)
    gst_cl_disk_cache_store (self->build.key, binary);
  return TRUE;
}

void
gst_cl_programs_wait_for_own_compiles (void)
{
  g_rw_lock_writer_lock (&compile_lock);
  g_rw_lock_writer_unlock (&compile_lock);
}

static gboolean
load (GstClBuild *build, GstClDevice *device, GError **error)
{
  GstClProgram *self = (GstClProgram *) build;
  g_autoptr (GBytes) binary = g_steal_pointer (&self->binary);
  gboolean is_loaded = binary &&
      gst_cl_kernels_init (&self->kernels, device->context, device->id,
          build->key, binary, NULL);

  if (!is_loaded && !compile_here (self, device, error))
    return FALSE;
  if (self->kernels.group_limit == self->kernels.group_size)
    return TRUE;
  gst_cl_device_limit_group_size (device, self->kernels.group_limit);
  return gst_cl_check (CL_INVALID_WORK_GROUP_SIZE, "run a kernel", error);
}

static void
clear (GstClBuild *build)
{
  GstClProgram *self = (GstClProgram *) build;

  gst_cl_kernels_clear (&self->kernels);
  g_clear_pointer (&self->binary, g_bytes_unref);
  g_mutex_clear (&self->launch_lock);
}

static GVariant *
describe_arguments (const GstClDispatch *example)
{
  KernelArguments arguments;
  const KernelArgument *list = arguments.list;
  gint32 sizes[MAX_KERNEL_ARGUMENTS];

  list_arguments (example, &arguments);
  for (guint i = 0; i < arguments.count; i++)
    sizes[i] = (gint32) list[i].size * (list[i].value ? 1 : -1);
  return g_variant_new_fixed_array (
      G_VARIANT_TYPE_INT32, sizes, arguments.count, sizeof (gint32));
}

GstClProgram *
gst_cl_program_get (GstClDevice *device, const gchar *source, gsize group_size,
    const GstClDispatch *examples, guint n_examples)
{
  static const GstClBuildClass klass = { sizeof (GstClProgram), TRUE, prepare,
    load, clear };
  GVariantBuilder signatures;

  g_variant_builder_init (&signatures, G_VARIANT_TYPE ("a{sai}"));
  for (guint i = 0; i < n_examples; i++)
    g_variant_builder_add (&signatures, "{s@ai}", examples[i].kernel,
        describe_arguments (&examples[i]));

  g_autoptr (GVariant) request =
      g_variant_ref_sink (g_variant_new ("(ss^ayua{sai})", device->identity,
          BUILD_OPTIONS, source, (guint32) group_size, &signatures));
  g_autoptr (GBytes) key = g_variant_get_data_as_bytes (request);

  GST_TRACE_OBJECT (device, "%s", source);
  return gst_cl_build_get (&klass, device, key, FALSE);
}

cl_int
gst_cl_program_launch (
    const GstClDispatch *dispatch, cl_command_queue queue, cl_event *event)
{
  GstClProgram *self = dispatch->program;
  cl_kernel kernel =
      g_hash_table_lookup (self->kernels.by_name, dispatch->kernel);
  gsize n_items = dispatch->n_groups * self->kernels.group_size;
  KernelArguments arguments;
  const KernelArgument *list = arguments.list;
  cl_int status = CL_SUCCESS;

  list_arguments (dispatch, &arguments);

  GST_CL_LOCK_FOR_SCOPE (&self->launch_lock);
  for (guint i = 0; i < arguments.count && status == CL_SUCCESS; i++)
    status = clSetKernelArg (kernel, i, list[i].size, list[i].value);
  return status ? status
                : clEnqueueNDRangeKernel (queue, kernel, 1, NULL, &n_items,
                      &self->kernels.group_size, 0, NULL, event);
}
