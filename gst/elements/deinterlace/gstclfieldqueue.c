/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclfieldqueue.h"

static void
free_field (gpointer data)
{
  GstClField *field = data;

  g_queue_clear_full (&field->events, (GDestroyNotify) gst_mini_object_unref);
  gst_cl_picture_unref (field->picture);
  g_free (field);
}

gboolean
gst_cl_is_progressive (GstBuffer *buffer, const GstVideoInfo *info)
{
  return !GST_VIDEO_INFO_IS_INTERLACED (info) ||
      (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          !GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

static guint
count_fields (GstBuffer *buffer, const GstVideoInfo *info)
{
  if (gst_cl_is_one_field (info) ||
      GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_ONEFIELD))
    return 1;
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_RFF) ? 3 : 2;
}

/* A stream that nobody marked as interlaced has no flags to go by, and top
 * field first is the more common order. */
static gboolean
is_bottom_first (
    GstBuffer *buffer, const GstVideoInfo *info, GstClDeinterlaceOrder order)
{
  GstVideoFieldOrder named = GST_VIDEO_INFO_FIELD_ORDER (info);

  if (order != GST_CL_ORDER_AUTO)
    return order == GST_CL_ORDER_BOTTOM_FIRST;
  if (named != GST_VIDEO_FIELD_ORDER_UNKNOWN)
    return named == GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  return GST_VIDEO_INFO_IS_INTERLACED (info) && !gst_cl_is_one_field (info) &&
      !GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
}

static GstClockTime
get_duration (GstBuffer *buffer, const GstVideoInfo *info)
{
  GstClockTime duration =
      gst_cl_arrival_get_duration (&(GstClArrival){ buffer, info });

  return GST_BUFFER_DURATION_IS_VALID (buffer) || gst_cl_is_one_field (info)
      ? duration
      : duration * count_fields (buffer, info) / 2;
}

static GstClField *
add_field (GstClFieldQueue *self, GstClPicture *picture, guint n_numbers)
{
  GstClField *field = g_new0 (GstClField, 1);

  field->picture = g_atomic_rc_box_acquire (picture);
  field->pts = GST_BUFFER_PTS (picture->buffer);
  field->duration = GST_BUFFER_DURATION (picture->buffer);
  field->number = self->next_number;
  self->next_number = (self->next_number + n_numbers) % GST_CL_CADENCE_PERIOD;
  g_queue_push_tail (&self->fields, field);
  return field;
}

void
gst_cl_field_queue_add (GstClFieldQueue *queue, GstBuffer *buffer,
    const GstVideoInfo *info, gboolean is_whole, GstClDeinterlaceOrder order,
    const GstSegment *segment)
{
  g_autoptr (GstClPicture) picture =
      gst_cl_picture_new ("Input frame", buffer, info);
  guint count = count_fields (buffer, info);
  gboolean starts_at_bottom = is_bottom_first (buffer, info, order);
  gboolean is_backward = segment->rate * segment->applied_rate < 0;
  GstClockTime duration = get_duration (buffer, info);

  if (is_whole) {
    add_field (queue, picture, count)->is_whole = TRUE;
    return;
  }
  for (guint i = 0; i < count; i++) {
    GstClField *field = add_field (queue, picture, 1);
    guint slot = segment->rate < 0 ? count - 1 - i : i;
    GstClockTime start = duration * slot / count;

    field->is_alone = count == 1;
    field->place = is_backward ? count - 1 - i : i;
    if (gst_cl_is_one_field (info))
      field->place = GST_BUFFER_FLAG_IS_SET (
                         buffer, GST_VIDEO_BUFFER_FLAG_TFF) == starts_at_bottom;
    field->is_bottom = starts_at_bottom != (field->place == 1);
    if (GST_CLOCK_TIME_IS_VALID (field->pts))
      field->pts += start;
    field->duration = duration * (slot + 1) / count - start;
  }
}

gboolean
gst_cl_field_queue_hold_event (GstClFieldQueue *queue, GstEvent *event)
{
  GstClField *last = g_queue_peek_tail (&queue->fields);

  if (queue->n_done == queue->fields.length)
    return FALSE;
  g_queue_push_tail (&last->events, event);
  return TRUE;
}

GstClField *
gst_cl_field_queue_peek (GstClFieldQueue *queue, guint reach)
{
  const GstClField *last = g_queue_peek_tail (&queue->fields);

  if (last && last->is_whole)
    reach = 0;
  return queue->n_done + reach < queue->fields.length
      ? g_queue_peek_nth (&queue->fields, queue->n_done)
      : NULL;
}

/* Returns the field's neighbour in the direction, if it has the other rows. */
static GList *
find_neighbour (GList *link, gboolean is_later)
{
  if (!link || ((GstClField *) link->data)->is_whole)
    return link;

  GList *other = is_later ? link->next : link->prev;
  const GstClField *own = link->data, *neighbour = other ? other->data : NULL;

  return neighbour &&
          (neighbour->is_whole || neighbour->is_bottom != own->is_bottom)
      ? other
      : NULL;
}

GstClFieldJob
gst_cl_field_queue_fill_inputs (
    GstClFieldQueue *queue, GstClInput inputs[GST_CL_N_FIELDS])
{
  static const guint opposites[] = { GST_CL_FIELD_OWN, GST_CL_FIELD_NEXT,
    GST_CL_FIELD_PREVIOUS, GST_CL_FIELD_AFTER, GST_CL_FIELD_BEFORE };
  GList *own = g_queue_peek_nth_link (&queue->fields, queue->n_done);
  GList *previous = find_neighbour (own, FALSE);
  GList *next = find_neighbour (own, TRUE);
  const GList *links[] = { own, previous, next,
    find_neighbour (previous, FALSE), find_neighbour (next, TRUE) };
  const GstClField *field = own->data;
  GstClFieldJob job = { !field->is_whole, field->is_bottom, field->number,
    previous != NULL, next != NULL };

  for (guint i = 0; i < GST_CL_N_FIELDS; i++) {
    const GList *link = links[i] ?: links[opposites[i]] ?: own;
    GstClPicture *picture = ((GstClField *) link->data)->picture;

    inputs[i] = (GstClInput){ .buffer = gst_buffer_ref (picture->buffer),
      .picture = job.is_field ? picture : NULL };
  }
  return job;
}

void
gst_cl_field_queue_advance (GstClFieldQueue *queue, guint reach)
{
  for (queue->n_done++; queue->n_done > reach; queue->n_done--)
    free_field (g_queue_pop_head (&queue->fields));
}

void
gst_cl_field_queue_clear (GstClFieldQueue *queue)
{
  g_queue_clear_full (&queue->fields, free_field);
  queue->n_done = queue->next_number = 0;
}
