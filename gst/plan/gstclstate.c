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

static gboolean
suits (GstMemory *memory, const GstClPass *pass, const GstClLayout *layout)
{
  return memory && memory->size == layout->size &&
      gst_cl_memory_get_device (memory) == pass->device;
}

static GstMemory *
allocate (const GstClPass *pass, const GstClLayout *layout)
{
  g_autoptr (GstAllocator) allocator =
      gst_cl_memory_allocator_new (pass->device);

  return gst_allocator_alloc (allocator, layout->size, NULL);
}

gboolean
gst_cl_pass_use_state (
    GstClPass *pass, GstClState *state, const GstClLayout *layout)
{
  if (!state) {
    pass->previous_resource = gst_cl_job_add_scratch (pass->job, layout);
    pass->next_resource = gst_cl_job_add_scratch (pass->job, layout);
    return FALSE;
  }

  GstMemory *written = state->next;
  gboolean has_previous = suits (written, pass, layout);

  if (has_previous) {
    state->next = state->previous;
    state->previous = written;
  } else {
    gst_cl_state_clear (state);
    state->previous = allocate (pass, layout);
    state->next = allocate (pass, layout);
  }
  pass->previous_resource =
      gst_cl_job_add_state (pass->job, state->previous, layout);
  pass->next_resource = gst_cl_job_add_state (pass->job, state->next, layout);
  state->is_used = TRUE;
  return has_previous;
}

guint
gst_cl_pass_use_memory (GstClPass *pass, GstMemory **memory,
    const GstClLayout *layout, gboolean *is_kept)
{
  *is_kept = memory && suits (*memory, pass, layout);
  if (!memory)
    return gst_cl_job_add_scratch (pass->job, layout);
  if (!*is_kept) {
    g_clear_pointer (memory, gst_memory_unref);
    *memory = allocate (pass, layout);
  }
  return gst_cl_job_add_state (pass->job, *memory, layout);
}
