/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbinding.h"

const GstClBinding gst_cl_source = { "source", GST_CL_BINDING_IMAGE, "source" };
const GstClBinding gst_cl_target = { "target", GST_CL_BINDING_IMAGE, "target" };
const GstClBinding gst_cl_params = { "params", GST_CL_BINDING_VALUE,
  "GstClPassParams" };
const GstClBinding gst_cl_values = { "values", GST_CL_BINDING_VALUE,
  "step_values_t" };
const GstClBinding gst_cl_weights = { "weights", GST_CL_BINDING_CONSTANT,
  "float" };
const GstClBinding gst_cl_work = { "work", GST_CL_BINDING_BUFFER, "float" };

/* Which members are set follows from the function that bound it. */
typedef struct {
  const GstClBinding *binding;
  GstClImage *image, picture;
  gconstpointer value;
  gsize size;
  GBytes *bytes, *table_bytes;
  GstClTable *table;
  GstClResource *resource;
} Entry;

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->bytes, g_bytes_unref);
  g_clear_pointer (&entry->table_bytes, g_bytes_unref);
  g_clear_pointer (&entry->table, gst_cl_build_unref);
  g_free (entry);
}

void
gst_cl_scope_init (GstClScope *scope, const GstClScope *outer)
{
  *scope =
      (GstClScope){ outer, NULL, g_ptr_array_new_with_free_func (free_entry) };
}

void
gst_cl_scope_clear (GstClScope *scope)
{
  g_ptr_array_unref (scope->entries);
}

static Entry *
find_own (const GstClScope *scope, const GstClBinding *binding)
{
  for (guint i = 0; i < scope->entries->len; i++) {
    if (((Entry *) scope->entries->pdata[i])->binding == binding)
      return scope->entries->pdata[i];
  }
  return NULL;
}

static Entry *
find (const GstClScope *scope, const GstClBinding *binding)
{
  Entry *entry = NULL;

  for (; scope && !entry; scope = scope->outer)
    entry = find_own (scope, binding);
  return entry;
}

static Entry *
ensure (GstClScope *scope, const GstClBinding *binding)
{
  Entry *entry = find_own (scope, binding);

  if (!entry) {
    entry = g_new0 (Entry, 1);
    entry->binding = binding;
    g_ptr_array_add (scope->entries, entry);
  }
  return entry;
}

void
gst_cl_bind_image (
    GstClScope *scope, const GstClBinding *binding, GstClImage *image)
{
  ensure (scope, binding)->image = image;
}

void
gst_cl_bind_value (GstClScope *scope, const GstClBinding *binding,
    gconstpointer value, gsize size)
{
  Entry *entry = ensure (scope, binding);

  entry->value = value;
  entry->size = size;
}

gpointer
gst_cl_bind_zeros (GstClScope *scope, const GstClBinding *binding, gsize size)
{
  Entry *entry = ensure (scope, binding);
  gpointer data = g_malloc0 (size);

  g_clear_pointer (&entry->bytes, g_bytes_unref);
  entry->bytes = g_bytes_new_take (data, size);
  entry->resource = NULL;
  return data;
}

void
gst_cl_bind_copy (GstClScope *scope, const GstClBinding *binding,
    gconstpointer data, gsize size)
{
  memcpy (gst_cl_bind_zeros (scope, binding, size), data, size);
}

void
gst_cl_bind_table (
    GstClScope *scope, const GstClBinding *binding, GBytes *table)
{
  ensure (scope, binding)->table_bytes = table;
}

void
gst_cl_bind_resource (
    GstClScope *scope, const GstClBinding *binding, GstClResource *resource)
{
  Entry *entry = ensure (scope, binding);

  *(entry->image ? &entry->image->resource : &entry->resource) = resource;
}

const GstClImage *
gst_cl_bind_picture (
    GstClScope *scope, const GstClBinding *binding, GstClPicture *picture)
{
  Entry *entry = ensure (scope, binding);

  entry->image = &entry->picture;
  gst_cl_image_init (entry->image, &picture->info);
  entry->image->resource =
      &gst_cl_job_add_picture (scope->job, picture)->resource;
  return entry->image;
}

GstClImage *
gst_cl_scope_find_image (const GstClScope *scope, const GstClBinding *binding)
{
  const Entry *entry = find (scope, binding);

  return entry ? entry->image : NULL;
}

GstClResource *
gst_cl_scope_find_resource (
    const GstClScope *scope, const GstClBinding *binding)
{
  Entry *entry = find (scope, binding);

  if (!entry || !scope->job)
    return NULL;
  if (!entry->resource && entry->table)
    entry->resource = gst_cl_job_add_table (scope->job, entry->table);
  if (!entry->resource && entry->bytes)
    entry->resource = gst_cl_job_add_values (scope->job, entry->bytes);
  return entry->resource;
}

gboolean
gst_cl_kernel_takes (const GstClKernelInfo *kernel, const GstClBinding *binding)
{
  for (guint i = 0; kernel->bindings[i]; i++) {
    if (kernel->bindings[i] == binding)
      return TRUE;
  }
  return FALSE;
}

void
gst_cl_scope_start_builds (
    GstClScope *scope, GstClDevice *device, GPtrArray *builds)
{
  for (guint i = 0; i < scope->entries->len; i++) {
    Entry *entry = scope->entries->pdata[i];

    if (entry->table_bytes) {
      entry->table = gst_cl_table_get (device, entry->table_bytes);
      g_ptr_array_add (builds, entry->table);
    }
  }
}

void
gst_cl_scope_end_job (GstClScope *scope)
{
  scope->job = NULL;
  for (guint i = 0; i < scope->entries->len; i++) {
    Entry *entry = scope->entries->pdata[i];

    entry->resource = NULL;
    if (entry->binding->kind == GST_CL_BINDING_PICTURE)
      entry->image = NULL;
  }
}

static void
add_planes (const GstClImage *image, const GstClSelection *selection,
    GstClDispatch *dispatch)
{
  const GstClFormat *format = &image->format;
  const GstVideoRectangle *area = &selection->area;
  const GstClImageParams params = { area->w,
    gst_cl_selection_count_rows (selection, 0),
    gst_cl_selection_count_rows (selection, format->y_shift), image->colour };
  GstClArgument planes = { GST_CL_ARGUMENT_PLANES, .resource = image->resource,
    .skipped_rows = selection->n_fields - 1 };

  for (guint c = 0; c <= GST_CL_ALPHA && gst_cl_format_has (format, c); c++) {
    gint plane = format->components[c].plane;

    planes.lefts[plane] = (gint) gst_cl_format_count_bytes (
        format, c, area->x >> gst_cl_format_get_shift (format, c, 0));
    planes.tops[plane] =
        (area->y >> gst_cl_format_get_shift (format, c, 1)) + selection->field;
  }
  gst_cl_dispatch_add (dispatch, planes);
  gst_cl_dispatch_add_value (dispatch, &params, sizeof (params));
}

static void
add_image (const GstClScope *scope, const GstClBinding *binding,
    GstClSelection selection, GstClDispatch *dispatch)
{
  /* Its colour turns codes of 0 into black. */
  GstClImage none = { .colour = { .luma_span = 1, .chroma_span = 1 } };
  GstClImage *image = gst_cl_scope_find_image (scope, binding) ?: &none;
  const GstClImage *target = gst_cl_scope_find_image (scope, &gst_cl_target);

  if (scope->job && !image->resource && image != &none) {
    const GstClLayout layout = gst_cl_image_get_layout (image);

    image->resource = gst_cl_job_add_scratch (scope->job, &layout);
  }
  if (binding->kind == GST_CL_BINDING_PICTURE)
    selection = (GstClSelection){ gst_cl_image_get_area (image), 0, 1 };
  else if (image->width != target->width || image->rows != target->rows)
    selection.area = gst_cl_image_get_area (image);
  add_planes (image, &selection, dispatch);
  if (binding->kind == GST_CL_BINDING_PICTURE)
    gst_cl_dispatch_add_value (dispatch, &image->format, sizeof (GstClFormat));
}

void
gst_cl_scope_add_arguments (const GstClScope *scope,
    const GstClKernelInfo *kernel, GstClSelection selection,
    GstClDispatch *dispatch)
{
  dispatch->kernel = kernel->name;
  for (guint i = 0; kernel->bindings[i]; i++) {
    const GstClBinding *binding = kernel->bindings[i];
    const Entry *entry = find (scope, binding);

    switch (binding->kind) {
      case GST_CL_BINDING_IMAGE:
      case GST_CL_BINDING_PICTURE:
        add_image (scope, binding, selection, dispatch);
        break;
      case GST_CL_BINDING_BUFFER:
      case GST_CL_BINDING_CONSTANT:
        gst_cl_dispatch_add (dispatch,
            (GstClArgument){ binding->kind == GST_CL_BINDING_BUFFER
                    ? GST_CL_ARGUMENT_GLOBAL
                    : GST_CL_ARGUMENT_CONSTANT,
                .resource = gst_cl_scope_find_resource (scope, binding) });
        break;
      case GST_CL_BINDING_VALUE:
        if (!entry)
          g_error ("%s needs a value for %s", kernel->name, binding->name);
        gst_cl_dispatch_add_value (dispatch, entry->value, entry->size);
        break;
      case GST_CL_BINDING_LOCAL_ARRAY:
        gst_cl_dispatch_add (dispatch,
            (GstClArgument){
                GST_CL_ARGUMENT_LOCAL, scope->job && entry ? entry->size : 0 });
        break;
      case GST_CL_BINDING_LOCAL:
        break;
    }
  }
}
