/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldevice.h"

#include "gstcldiscovery.h"

#define CONTEXT_FIELD "device"
#define LEAST_HOST_ALIGNMENT 16
#define LOCAL_MEMORY_RESERVE 256

/* These follow the order of GstClShape and GstClTransferMethod. */
static const gchar *const shape_names[] = { "strips", "tiles", NULL };
static const gchar *const transfer_names[] = { "copy", "map", "share", NULL };

G_DEFINE_TYPE (GstClDevice, gst_cl_device, GST_TYPE_OBJECT)

/* Weak references to the open devices. */
static GSList *open_devices;
static GMutex open_devices_lock;

static void
gst_cl_device_finalize (GObject *object)
{
  GstClDevice *self = GST_CL_DEVICE (object);

  g_clear_pointer (&self->context, clReleaseContext);
  g_weak_ref_clear (&self->wrapping_allocator);
  g_free (self->name);
  g_free (self->identity);

  G_OBJECT_CLASS (gst_cl_device_parent_class)->finalize (object);
}

static void
gst_cl_device_class_init (GstClDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_device_finalize;
}

static void
gst_cl_device_init (GstClDevice *self)
{
}

static gboolean
read_limits (GstClDevice *self, GError **error)
{
  cl_device_type type = 0;
  cl_bool unified = CL_FALSE;
  cl_uint alignment_bits = 0;
  gsize largest_group = 0;
  const struct {
    cl_device_info name;
    gsize size;
    gpointer value;
  } queries[] = {
    { CL_DEVICE_TYPE, sizeof (type), &type },
    { CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof (unified), &unified },
    { CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof (cl_uint), &alignment_bits },
    { CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof (gsize), &largest_group },
    { CL_DEVICE_MAX_COMPUTE_UNITS, sizeof (cl_uint), &self->compute_units },
    { CL_DEVICE_LOCAL_MEM_SIZE, sizeof (cl_ulong), &self->local_memory },
    { CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof (cl_ulong),
        &self->constant_memory },
    { CL_DEVICE_GLOBAL_MEM_SIZE, sizeof (cl_ulong), &self->global_memory },
    { CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof (cl_ulong), &self->largest_buffer },
  };

  for (guint i = 0; i < G_N_ELEMENTS (queries); i++) {
    if (!gst_cl_check (clGetDeviceInfo (self->id, queries[i].name,
                           queries[i].size, queries[i].value, NULL),
            "read the device's limits", error))
      return FALSE;
  }

  self->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  self->name = gst_cl_device_text (self->id, CL_DEVICE_NAME);
  /* Mesa's CPU device runs work-items side by side, as a GPU does. In 22.3 it
   * also leaves long loops unfinished. */
  self->shape = self->is_cpu && !g_str_has_prefix (self->name, "llvmpipe")
      ? GST_CL_SHAPE_STRIPS
      : GST_CL_SHAPE_TILES;
  self->transfer = !unified ? GST_CL_TRANSFER_COPY
      : self->is_cpu        ? GST_CL_TRANSFER_SHARE
                            : GST_CL_TRANSFER_MAP;
  self->host_alignment = MAX (alignment_bits / 8, LEAST_HOST_ALIGNMENT);
  /* The size stays well under the device's limit, because a kernel with many
   * registers has a lower one. It is not tuned: on an H100, the best of 64, 128
   * and 256 gains at most 4%. */
  self->group_size = largest_group >= 512 ? 128 : 64;
  while (self->group_size > MAX (largest_group, 1))
    self->group_size /= 2;
  return TRUE;
}

static guint
read_override (const gchar *variable, const gchar *const *names, guint fallback)
{
  for (guint i = 0; names[i]; i++) {
    if (g_strcmp0 (g_getenv (variable), names[i]) == 0)
      return i;
  }
  return fallback;
}

/* The overrides let a CPU run what a GPU would, and the reverse. */
static void
choose_paths (GstClDevice *self)
{
  self->transfer =
      read_override ("GST_OPENCL_TRANSFER", transfer_names, self->transfer);
  self->shape = read_override ("GST_OPENCL_SHAPE", shape_names, self->shape);
  if (self->shape == GST_CL_SHAPE_STRIPS)
    self->group_size = 1;
}

static gboolean
create_context (GstClDevice *self, GError **error)
{
  cl_int status;

  self->identity = gst_cl_device_identity (self->id);
  self->context = clCreateContext (NULL, 1, &self->id, NULL, NULL, &status);
  GST_INFO_OBJECT (self,
      "opened %s; shape %s; transfer %s; work-groups of %u; "
      "%" G_GUINT64_FORMAT " bytes of local memory",
      self->identity, shape_names[self->shape], transfer_names[self->transfer],
      self->group_size, (guint64) self->local_memory);
  return gst_cl_check (status, "open the device", error);
}

/* Returns the open device that is set up like model, and forgets retired and
 * closed ones on the way. */
static GstClDevice *
scan_open_devices (const GstClDevice *model)
{
  for (GSList *link = open_devices, *next; link; link = next) {
    g_autoptr (GstClDevice) device = g_weak_ref_get (link->data);

    next = link->next;
    if (!device || g_atomic_int_get (&device->is_retired)) {
      g_weak_ref_clear (link->data);
      g_free (link->data);
      open_devices = g_slist_delete_link (open_devices, link);
    } else if (device->id == model->id && device->shape == model->shape &&
        device->transfer == model->transfer) {
      return g_steal_pointer (&device);
    }
  }
  return NULL;
}

static GstClDevice *
open_device (cl_device_id id, GError **error)
{
  g_autoptr (GstClDevice) self =
      gst_object_ref_sink (g_object_new (GST_TYPE_CL_DEVICE, NULL));

  self->id = id;
  if (!read_limits (self, error))
    return NULL;
  choose_paths (self);

  g_mutex_lock (&open_devices_lock);
  GstClDevice *device = scan_open_devices (self);

  if (!device && create_context (self, error)) {
    GWeakRef *reference = g_new (GWeakRef, 1);

    g_weak_ref_init (reference, self);
    open_devices = g_slist_prepend (open_devices, reference);
    device = g_steal_pointer (&self);
  }
  g_mutex_unlock (&open_devices_lock);
  return device;
}

GPtrArray *
gst_cl_devices_open (const gchar *selector, GError **error)
{
  g_autoptr (GPtrArray) ids = gst_cl_find_devices (selector, error);
  g_autoptr (GPtrArray) devices =
      g_ptr_array_new_with_free_func (gst_object_unref);

  if (!ids)
    return NULL;
  for (guint i = 0; i < ids->len; i++) {
    GstClDevice *device = open_device (ids->pdata[i], error);

    if (!device)
      return NULL;
    g_ptr_array_add (devices, device);
  }
  return g_steal_pointer (&devices);
}

GstContext *
gst_cl_device_to_context (GstClDevice *device)
{
  GstContext *context = gst_context_new (GST_CL_DEVICE_CONTEXT_TYPE, FALSE);

  gst_structure_set (gst_context_writable_structure (context), CONTEXT_FIELD,
      GST_TYPE_CL_DEVICE, device, NULL);
  return context;
}

GstClDevice *
gst_cl_device_from_context (const GstContext *context)
{
  GstClDevice *device = NULL;

  g_return_val_if_fail (GST_IS_CONTEXT (context), NULL);
  if (gst_context_has_context_type (context, GST_CL_DEVICE_CONTEXT_TYPE))
    gst_structure_get (gst_context_get_structure (context), CONTEXT_FIELD,
        GST_TYPE_CL_DEVICE, &device, NULL);
  return device;
}

cl_context
gst_cl_device_get_context (GstClDevice *device)
{
  g_return_val_if_fail (GST_IS_CL_DEVICE (device), NULL);
  return device->context;
}

cl_device_id
gst_cl_device_get_id (GstClDevice *device)
{
  g_return_val_if_fail (GST_IS_CL_DEVICE (device), NULL);
  return device->id;
}

gsize
gst_cl_device_get_free_local_memory (const GstClDevice *device)
{
  return MAX (device->local_memory, LOCAL_MEMORY_RESERVE) -
      LOCAL_MEMORY_RESERVE;
}

void
gst_cl_device_limit_group_size (GstClDevice *device, gsize limit)
{
  GST_OBJECT_LOCK (device);
  while (device->group_size > MAX (limit, 1))
    g_atomic_int_set (&device->group_size, device->group_size / 2);
  GST_OBJECT_UNLOCK (device);
  GST_INFO_OBJECT (
      device, "a kernel takes work-groups of at most %" G_GSIZE_FORMAT, limit);
}

void
gst_cl_device_retire (GstClDevice *device)
{
  g_atomic_int_set (&device->is_retired, TRUE);
}
