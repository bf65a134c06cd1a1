/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclstate.h"

void
gst_cl_state_clear (GstClState *state)
{
  g_clear_pointer (&state->previous, gst_memory_unref);
  g_clear_pointer (&state->next, gst_memory_unref);
}

void
gst_cl_state_observe (
    GstClState *state, const GstClArrival *arrival, gboolean is_wanted)
{
  if (arrival->has_new_caps || arrival->follows_flush ||
      (!state->is_used && !state->is_wanted))
    gst_cl_state_clear (state);
  state->is_wanted = is_wanted;
  state->is_used = FALSE;
}

gboolean
gst_cl_bind_memory (GstClScope *scope, const GstClBinding *binding,
    GstMemory **memory, const GstClLayout *layout)
{
  GstClDevice *device = scope->job->device;
  gboolean is_kept = *memory && (*memory)->size == layout->size &&
      gst_cl_memory_get_device (*memory) == device;

  if (!is_kept) {
    g_autoptr (GstAllocator) allocator = gst_cl_memory_allocator_new (device);

    g_clear_pointer (memory, gst_memory_unref);
    *memory = gst_allocator_alloc (allocator, layout->size, NULL);
  }
  gst_cl_bind_resource (
      scope, binding, gst_cl_job_add_state (scope->job, *memory, layout));
  return is_kept;
}

gboolean
gst_cl_bind_state (GstClScope *scope, const GstClBinding *previous,
    const GstClBinding *next, GstClState *state, const GstClLayout *layout)
{
  GstMemory *written = state->next;

  state->next = state->previous;
  state->previous = written;
  state->is_used = TRUE;
  gst_cl_bind_memory (scope, next, &state->next, layout);
  return gst_cl_bind_memory (scope, previous, &state->previous, layout);
}
