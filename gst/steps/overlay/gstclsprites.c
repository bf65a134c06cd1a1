/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsprites.h"

#include <string.h>

static gboolean
are_equal (const GstClSpriteLook *a, const GstClSpriteLook *b)
{
  return a->x == b->x && a->y == b->y && a->width == b->width &&
      a->height == b->height &&
      memcmp (&a->visible, &b->visible, sizeof (a->visible)) == 0 &&
      a->is_transposed == b->is_transposed && a->flips[0] == b->flips[0] &&
      a->flips[1] == b->flips[1] && a->field == b->field &&
      a->is_premultiplied == b->is_premultiplied && a->alpha == b->alpha;
}

static void
free_sprite (gpointer data)
{
  GstClSprite *sprite = data;

  g_clear_pointer (&sprite->memory, gst_memory_unref);
  gst_cl_picture_unref (sprite->picture);
  g_free (sprite);
}

/* A picture holds a reference to its pixels, so no others have their address. A
 * rectangle's sequence number would change with each copy. */
static void
inherit (GstClSprite *sprite, const GList *others, const GstBuffer *pixels)
{
  for (; others && !sprite->memory; others = others->next) {
    const GstClSprite *other = others->data;

    if (other->picture->buffer != pixels)
      continue;
    if (!sprite->picture)
      sprite->picture = g_atomic_rc_box_acquire (other->picture);
    if (other->memory && are_equal (&other->look, &sprite->look))
      sprite->memory = gst_memory_ref (other->memory);
  }
}

GstClSprite *
gst_cl_sprites_show (GstClSprites *sprites, GstBuffer *pixels,
    const GstVideoInfo *info, const GstClSpriteLook *look)
{
  GstClSprite *sprite = g_new0 (GstClSprite, 1);

  sprite->look = *look;
  inherit (sprite, sprites->earlier, pixels);
  if (!sprite->picture)
    sprite->picture =
        gst_cl_picture_new ("Overlay", gst_buffer_ref (pixels), info);
  sprites->shown = g_list_prepend (sprites->shown, sprite);
  return sprite;
}

/* Allocating for each frame, as a running clock would need, stalls a GPU. */
void
gst_cl_sprites_allocate (
    GstClSprites *sprites, GstClSprite *sprite, GstClDevice *device, gsize size)
{
  g_clear_pointer (&sprite->memory, gst_memory_unref);
  for (GList *link = sprites->memories, *next; link; link = next) {
    GstMemory *memory = link->data;

    next = link->next;
    if (g_atomic_int_get (&GST_MINI_OBJECT_REFCOUNT (memory)) > 1)
      continue;
    if (memory->size >= size && gst_cl_memory_get_device (memory) == device) {
      sprite->memory = gst_memory_ref (memory);
      return;
    }
    sprites->memories = g_list_delete_link (sprites->memories, link);
    gst_memory_unref (memory);
  }

  g_autoptr (GstAllocator) allocator = gst_cl_memory_allocator_new (device);

  sprite->memory = gst_allocator_alloc (allocator, size, NULL);
  sprites->memories =
      g_list_prepend (sprites->memories, gst_memory_ref (sprite->memory));
}

void
gst_cl_sprites_end_frame (GstClSprites *sprites)
{
  g_list_free_full (sprites->earlier, free_sprite);
  sprites->earlier = g_steal_pointer (&sprites->shown);
}

void
gst_cl_sprites_clear (gpointer sprites)
{
  GstClSprites *self = sprites;

  g_clear_list (&self->shown, free_sprite);
  g_clear_list (&self->earlier, free_sprite);
  g_clear_list (&self->memories, (GDestroyNotify) gst_mini_object_unref);
}
