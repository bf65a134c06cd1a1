/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "quirks.h"

#include <string.h>

Quirks quirks;

typedef struct {
  cl_mem buffer; /* NULL for refused memory */
  const guint8 *data;
  gsize size;
  gpointer real; /* the driver's own address */
  gboolean is_written;
} Range;

static GMutex lock;
static GSList *ranges;

static void
add_range (Range range)
{
  g_mutex_lock (&lock);
  ranges = g_slist_prepend (ranges, g_memdup2 (&range, sizeof (range)));
  g_mutex_unlock (&lock);
}

static Range *
find_range (GCompareFunc differs, gconstpointer key)
{
  g_mutex_lock (&lock);
  GSList *link = g_slist_find_custom (ranges, key, differs);

  g_mutex_unlock (&lock);
  return link ? link->data : NULL;
}

static gint
lacks_address (gconstpointer item, gconstpointer address)
{
  const Range *range = item;

  return (guintptr) address - (guintptr) range->data >= range->size;
}

static gint
leaves_unwritten (gconstpointer item, gconstpointer buffer)
{
  const Range *range = item;

  return range->buffer != buffer || !range->is_written;
}

void
quirks_refuse_memory (gconstpointer data, gsize size)
{
  add_range ((Range){ NULL, data, size });
}

gboolean
quirks_refuses (gconstpointer data)
{
  const Range *range = find_range (lacks_address, data);

  return range && !range->buffer;
}

void
quirks_change_info (
    cl_device_id id, cl_device_info name, gsize size, gpointer value)
{
  static cl_device_id first;

  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && quirks.largest_buffer)
    *(cl_ulong *) value = quirks.largest_buffer;
  if (name == CL_DEVICE_LOCAL_MEM_SIZE && quirks.local_memory)
    *(cl_ulong *) value = quirks.local_memory;
  if (name == CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE && quirks.constant_memory)
    *(cl_ulong *) value = quirks.constant_memory;
  if (name == CL_DEVICE_MAX_COMPUTE_UNITS && quirks.compute_units)
    *(cl_uint *) value = quirks.compute_units;
  if (name == CL_DEVICE_TYPE && quirks.is_integrated)
    *(cl_device_type *) value = CL_DEVICE_TYPE_GPU;
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && quirks.is_integrated)
    *(cl_bool *) value = CL_TRUE;
  if (name == CL_DEVICE_VERSION && quirks.first_version &&
      (!first || first == id)) {
    first = id;
    g_strlcpy (value, quirks.first_version, size);
  }
}

cl_int
quirks_check_argument (gsize size, gconstpointer value)
{
  if (!value)
    return quirks.local_memory && size > quirks.local_memory
        ? CL_OUT_OF_RESOURCES
        : CL_SUCCESS;
  return size == sizeof (cl_mem) &&
          find_range (leaves_unwritten, *(const cl_mem *) value)
      ? CL_INVALID_OPERATION
      : CL_SUCCESS;
}

gpointer
quirks_move_map (cl_mem buffer, gpointer data, gsize size, cl_map_flags flags)
{
  if (!quirks.is_integrated || !data)
    return data;

  gpointer moved = g_memdup2 (data, size);

  add_range ((Range){ buffer, moved, size, data, flags != CL_MAP_READ });
  return moved;
}

gpointer
quirks_end_map (gpointer data)
{
  g_autofree Range *range = find_range (lacks_address, data);

  if (!range)
    return data;

  g_mutex_lock (&lock);
  ranges = g_slist_remove (ranges, range);
  g_mutex_unlock (&lock);
  if (range->is_written)
    memcpy (range->real, data, range->size);
  g_free (data);
  return range->real;
}
