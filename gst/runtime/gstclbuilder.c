#include "gstclbuilder.h"

struct _GstClBuilder {
  GstClDevice *device;
  guint *compiles;

  GThread *thread; /* returns a GError or NULL */
  GstClPlan *plan; /* that the thread builds for */
  gint is_busy;    /* atomic */
};

GstClBuilder *
gst_cl_builder_new (GstClDevice *device, guint *compiles)
{
  GstClBuilder *self = g_new0 (GstClBuilder, 1);

  self->device = gst_object_ref (device);
  self->compiles = compiles;
  return self;
}

static gboolean
join_thread (GstClBuilder *self, GError **error)
{
  GError *failure =
      self->thread ? g_thread_join (g_steal_pointer (&self->thread)) : NULL;

  g_clear_pointer (&self->plan, gst_cl_plan_unref);
  if (!failure)
    return TRUE;
  g_propagate_error (error, failure);
  return FALSE;
}

void
gst_cl_builder_free (GstClBuilder *builder)
{
  join_thread (builder, NULL);
  gst_object_unref (builder->device);
  g_free (builder);
}

gboolean
gst_cl_builder_try_bind (GstClBuilder *builder, GstClPlan *plan)
{
  while (plan->programs->len < plan->sources->len) {
    GstClProgram *program = gst_cl_program_peek (
        builder->device, plan->sources->pdata[plan->programs->len]);

    if (!program)
      return FALSE;
    g_ptr_array_add (plan->programs, program);
  }
  return TRUE;
}

static gboolean
build_all (GstClBuilder *self, const GstClPlan *plan, GError **error)
{
  for (guint i = 0; i < plan->sources->len; i++) {
    if (!gst_cl_program_get (self->device, plan->sources->pdata[i],
            plan->params_size, self->compiles, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_builder_bind (GstClBuilder *builder, GstClPlan *plan, GError **error)
{
  return build_all (builder, plan, error) &&
      gst_cl_builder_try_bind (builder, plan);
}

static gpointer
build_in_background (gpointer data)
{
  GstClBuilder *self = data;
  GError *error = NULL;

  build_all (self, self->plan, &error);
  g_atomic_int_set (&self->is_busy, FALSE);
  return error;
}

gboolean
gst_cl_builder_start (GstClBuilder *builder, GstClPlan *plan, GError **error)
{
  if (g_atomic_int_get (&builder->is_busy))
    return TRUE;
  if (!join_thread (builder, error))
    return FALSE;

  builder->plan = gst_cl_plan_ref (plan);
  g_atomic_int_set (&builder->is_busy, TRUE);
  builder->thread = g_thread_new ("clbuilder", build_in_background, builder);
  return TRUE;
}
