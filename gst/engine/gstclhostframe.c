/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclhostframe.h"

#include <string.h>

/* Beyond these, waking another thread costs more than it copies. */
#define MAX_COPY_THREADS 8
#define MIN_BYTES_PER_THREAD ((gsize) 1536 * 1024)

void
gst_cl_host_frame_init (
    GstClHostFrame *frame, const GstClLayout *layout, guint8 *data)
{
  *frame = (GstClHostFrame){ .layout = *layout };
  for (guint i = 0; i < layout->n_planes; i++)
    frame->planes[i] =
        (GstClHostPlane){ data + layout->offsets[i], layout->strides[i], data };
}

GstClSpan
gst_cl_host_frame_get_plane_span (const GstClHostFrame *frame, guint plane)
{
  gssize last_row =
      (gssize) frame->planes[plane].stride * (frame->layout.rows[plane] - 1);

  return (GstClSpan){ frame->planes[plane].data + MIN (last_row, 0),
    ABS (last_row) + frame->layout.row_bytes[plane] };
}

guint
gst_cl_host_frame_get_spans (const GstClHostFrame *frame, gsize slack,
    GstClSpan *spans, guint *span_of_plane)
{
  guint n_spans = 0;

  for (guint plane = 0; plane < frame->layout.n_planes; plane++) {
    GstClSpan own = gst_cl_host_frame_get_plane_span (frame, plane);
    guint index = n_spans;

    for (guint other = 0; other < plane; other++) {
      GstClSpan span = spans[span_of_plane[other]];
      guint8 *start = MIN (own.data, span.data);
      gsize size = MAX (own.data + own.size, span.data + span.size) - start;

      if (frame->planes[other].block == frame->planes[plane].block ||
          size <= own.size + span.size + slack) {
        index = span_of_plane[other];
        own = (GstClSpan){ start, size };
        break;
      }
    }
    spans[index] = own;
    span_of_plane[plane] = index;
    n_spans = MAX (n_spans, index + 1);
  }
  return n_spans;
}

gboolean
gst_cl_host_frame_is_aligned (const GstClHostFrame *frame)
{
  for (guint i = 0; i < frame->layout.n_planes; i++) {
    if (((guintptr) frame->planes[i].data | frame->planes[i].stride) %
        frame->layout.word_size)
      return FALSE;
  }
  return frame->n_shifted_luma == 0;
}

typedef struct {
  const GstClHostFrame *target, *source;
  guint n_parts;

  GMutex lock;
  GCond finished;
  guint next_part, n_helpers;
} Copy;

static void
copy_row (
    const GstClHostFrame *source, guint plane, guint8 *to, const guint8 *from)
{
  gsize size = source->layout.word_size;

  memcpy (to, from, source->layout.row_bytes[plane]);
  for (gsize i = 0; i < source->n_shifted_luma * size; i++) {
    gsize byte = source->first_luma_byte + i + (i & -size);

    to[byte] = from[byte + 2 * size];
  }
}

/* Takes parts until none is left, so a helper that wakes late delays nobody
 * by its share. */
static void
copy_parts (Copy *copy)
{
  const GstClLayout *layout = &copy->source->layout;
  guint part;

  while ((part = g_atomic_int_add (&copy->next_part, 1)) < copy->n_parts) {
    for (guint i = 0; i < layout->n_planes; i++) {
      const GstClHostPlane *to = &copy->target->planes[i];
      const GstClHostPlane *from = &copy->source->planes[i];
      gssize end = layout->rows[i] * (part + 1) / copy->n_parts;

      for (gssize y = layout->rows[i] * part / copy->n_parts; y < end; y++)
        copy_row (copy->source, i, to->data + y * to->stride,
            from->data + y * from->stride);
    }
  }
}

static void
help_copy (gpointer data, gpointer unused)
{
  Copy *copy = data;

  copy_parts (copy);
  g_mutex_lock (&copy->lock);
  if (--copy->n_helpers == 0)
    g_cond_signal (&copy->finished);
  g_mutex_unlock (&copy->lock);
}

static gpointer
create_helpers (gpointer unused)
{
  return g_thread_pool_new (
      help_copy, NULL, (gint) g_get_num_processors (), FALSE, NULL);
}

void
gst_cl_host_frame_copy (
    const GstClHostFrame *target, const GstClHostFrame *source)
{
  static GOnce helpers = G_ONCE_INIT;
  guint most = MIN (g_get_num_processors (), MAX_COPY_THREADS);
  guint n_threads = CLAMP (source->layout.size / MIN_BYTES_PER_THREAD, 1, most);
  Copy copy = { .target = target,
    .source = source,
    .n_parts = 4 * n_threads,
    .n_helpers = n_threads - 1 };

  g_mutex_init (&copy.lock);
  g_cond_init (&copy.finished);
  for (guint i = 1; i < n_threads; i++)
    g_thread_pool_push (g_once (&helpers, create_helpers, NULL), &copy, NULL);
  copy_parts (&copy);

  g_mutex_lock (&copy.lock);
  while (copy.n_helpers > 0)
    g_cond_wait (&copy.finished, &copy.lock);
  g_mutex_unlock (&copy.lock);
  g_cond_clear (&copy.finished);
  g_mutex_clear (&copy.lock);
}
