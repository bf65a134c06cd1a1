/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "feeder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WARM_UP_SHARE 0.2

#define MAP_GL (GST_MAP_FLAG_LAST << 1)

#define MASK_WIDTH 256
#define MASK_HEIGHT 144
#define FRAMES_PER_MASK 3

#define JITTER 16
#define TRACKED_RATE 30
/* Enough for roi-hold to hold all the boxes that it can. */
#define TRACKED_WARM_UP_FRAMES 1000

gdouble
get_seconds (void)
{
  return (gdouble) gst_util_get_timestamp () / GST_SECOND;
}

gdouble
get_resident_mebibytes (void)
{
  g_autofree gchar *text = NULL;
  gchar *rest;

  if (!g_file_get_contents ("/proc/self/statm", &text, NULL, NULL))
    return 0;
  g_ascii_strtod (text, &rest);
  return g_ascii_strtod (rest, NULL) * getpagesize () / (1024 * 1024);
}

static void
describe (const Frames *frames, GstVideoInfo *info)
{
  gst_video_info_set_format (info,
      gst_video_format_from_string (frames->format), frames->width,
      frames->height);
  if (frames->colorimetry)
    gst_video_colorimetry_from_string (&info->colorimetry, frames->colorimetry);
}

void
describe_output (const Frames *frames, GstVideoInfo *info)
{
  g_autoptr (GstCaps) caps =
      frames->output ? gst_caps_from_string (frames->output) : NULL;

  if (caps)
    gst_video_info_from_caps (info, caps);
  else
    describe (frames, info);
}

gsize
get_frame_size (const Frames *frames)
{
  GstVideoInfo info;

  describe (frames, &info);
  return info.size;
}

gchar *
add_properties (const gchar *description, const gchar *properties)
{
  g_autoptr (GRegex) element = g_regex_new (
      "\\bcl(filter|kernel|convertscale|deinterlace|warp)\\b", 0, 0, NULL);
  g_autofree gchar *replacement = g_strconcat ("\\0 ", properties, NULL);

  return g_regex_replace (element, description, -1, 0, replacement, 0, NULL);
}

void
write_lut (const gchar *path, gint size)
{
  FILE *file = fopen (path, "w");

  if (!file)
    g_error ("cannot write %s", path);
  fprintf (file, "LUT_3D_SIZE %d\n", size);
  for (gint i = 0; i < size * size * size; i++) {
    const gint cell[] = { i % size, i / size % size, i / size / size };

    for (gint c = 0; c < 3; c++)
      fprintf (file, "0.%06d%c",
          (900000 * cell[c] + 90000 * cell[(c + 1) % 3]) / (size - 1),
          c < 2 ? ' ' : '\n');
  }
  fclose (file);
}

gchar *
write_temporary_lut (gint size)
{
  gchar *path = NULL;

  close (g_file_open_tmp ("look-XXXXXX.cube", &path, NULL));
  write_lut (path, size);
  return path;
}

static int
compare_doubles (const void *a, const void *b)
{
  gdouble first = *(const gdouble *) a, second = *(const gdouble *) b;

  return (first > second) - (first < second);
}

gdouble
get_quantile (gdouble *values, guint count, gdouble fraction)
{
  qsort (values, count, sizeof (gdouble), compare_doubles);
  return values[lround ((count - 1) * fraction)];
}

gchar *
find_device_name (const gchar *selector)
{
  g_autoptr (GstElement) filter =
      gst_element_factory_make_full ("clfilter", "device", selector, NULL);
  gchar *name = NULL;

  if (filter) {
    gst_object_ref_sink (filter);
    gst_element_set_state (filter, GST_STATE_READY);
    g_object_get (filter, "device-name", &name, NULL);
    gst_element_set_state (filter, GST_STATE_NULL);
  }
  if (!name) {
    g_printerr ("%s\n", filter ? "No such OpenCL device" : "No clfilter");
    exit (EXIT_FAILURE);
  }
  return name;
}

static gboolean
stays_on_device (const Frames *frames)
{
  return frames->memory == MEMORY_DEVICE || frames->memory == MEMORY_CUDA;
}

static gboolean
ends_in_gl (const Frames *frames)
{
  return frames->memory == MEMORY_TO_GL || frames->memory == MEMORY_CUDA_TO_GL;
}

static GstFlowReturn
receive (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Feeder *self = gst_pad_get_element_private (pad);
  GstMapFlags flags = GST_MAP_READ | (ends_in_gl (&self->frames) ? MAP_GL : 0);
  GstVideoFrame frame;

  if (!self->first_output)
    self->first_output = gst_buffer_copy_deep (buffer);
  if (stays_on_device (&self->frames)) {
    /* Or the next frame would be written to this one, which is in the cache. */
    gst_buffer_replace (
        &self->kept[self->n_received++ % G_N_ELEMENTS (self->kept)], buffer);
  } else if (gst_video_frame_map (&frame, &self->output_info, buffer, flags)) {
    gdouble delay =
        (gdouble) (gst_util_get_timestamp () - GST_BUFFER_PTS (buffer)) /
        GST_SECOND;

    if (self->delays)
      g_array_append_val (self->delays, delay);
    self->n_received++;
    gst_video_frame_unmap (&frame);
  }
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
swallow_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

static GstPad *
attach_pad (Feeder *self, GstPadDirection direction, GstCaps *caps)
{
  gboolean is_source = direction == GST_PAD_SRC;
  g_autoptr (GstPadTemplate) template = gst_object_ref_sink (
      gst_pad_template_new ("pad", direction, GST_PAD_ALWAYS, caps));
  g_autoptr (GstPad) peer =
      gst_element_get_static_pad (self->bin, is_source ? "sink" : "src");
  GstPad *pad =
      gst_object_ref_sink (gst_pad_new_from_template (template, NULL));

  if (!is_source) {
    gst_pad_set_element_private (pad, self);
    gst_pad_set_chain_function (pad, receive);
    gst_pad_set_event_function (pad, swallow_event);
  }
  gst_pad_set_active (pad, TRUE);
  gst_pad_link (is_source ? pad : peer, is_source ? peer : pad);
  return pad;
}

/* A gradient with noise, in codes that every format can hold. Each frame is cut
 * out of this, at another place. */
static guint8 *
draw (const GstVideoInfo *info, guint n_frames)
{
  gboolean is_low_aligned = (info->finfo->depth[0] + info->finfo->shift[0]) % 8;
  gsize size = info->size + (gsize) n_frames * info->stride[0];
  guint8 *data = g_malloc (size);
  guint32 seed = 0;

  for (gsize i = 0, x = 0; i < size; i++, x++) {
    if (x == (gsize) info->stride[0])
      x = 0;
    seed = seed * 1664525 + 1013904223;
    data[i] = 48 + (x / 32 + i / 65536) % 144 + (seed >> 28);
    if (is_low_aligned && i % 2)
      data[i] >>= 6;
  }
  return data;
}

/* The drawing swings sideways, by far more than its noise, and turns at time 0.
 * A film moves at each frame. Video moves again before the top field, which is
 * the later one in a buffer with no flag. */
static void
fill_fields (
    const Feeder *self, GstBuffer *buffer, const guint8 *drawing, gint time)
{
  gsize stride = self->info.stride[0];
  GstMapInfo map;

  gst_buffer_map (buffer, &map, GST_MAP_WRITE);
  for (gsize row = 0; row < self->info.size / stride; row++) {
    gint delay = row % 2 == 0 && !self->frames.is_film;
    gsize shift = 128 * (gsize) ABS (time + delay);

    memcpy (map.data + row * stride, drawing + row * stride + shift, stride);
  }
  gst_buffer_unmap (buffer, &map);
}

static void
fill_pool (Feeder *self, GstCaps *caps)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  guint count =
      stays_on_device (&self->frames) ? N_FRAMES_ON_DEVICE : N_DISTINCT_FRAMES;
  guint n_held = 0;

  if (gst_pad_peer_query (self->source, query) &&
      self->frames.memory != MEMORY_FOREIGN &&
      gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (
        query, 0, &self->pool, NULL, &n_held, NULL);
  count = MAX (count, n_held + 1);
  if (!self->pool)
    self->pool = gst_video_buffer_pool_new ();

  GstStructure *config = gst_buffer_pool_get_config (self->pool);
  gdouble start = get_seconds ();
  g_autofree guint8 *drawing = draw (&self->info, count);

  gst_buffer_pool_config_set_params (
      config, caps, self->info.size, count, count);
  gst_buffer_pool_set_config (self->pool, config);
  gst_buffer_pool_set_active (self->pool, TRUE);
  /* A pool hands its buffers out by turns, but GL's never all at once. */
  for (guint i = 0; i < count; i++) {
    g_autoptr (GstBuffer) buffer = NULL;

    gst_buffer_pool_acquire_buffer (self->pool, &buffer, NULL);
    if (self->frames.is_interlaced)
      fill_fields (self, buffer, drawing, 2 * (gint) i - (gint) count);
    else
      gst_buffer_fill (buffer, 0, drawing + i * (gsize) self->info.stride[0],
          self->info.size);
  }
  self->seconds_drawing = get_seconds () - start;
}

static void
add_boxes (const Frames *frames, GstBuffer *buffer)
{
  GQuark face = g_quark_from_static_string ("face");
  guint size = frames->box_size;

  for (guint i = 0; i < (guint) frames->n_boxes; i++) {
    guint box[] = { i * 7919 % (frames->width - size),
      i * 104729 % (frames->height - size), size, size };

    for (guint side = 0; side < 4 && frames->is_tracked; side++)
      box[side] += g_random_int_range (0, JITTER);
    gst_buffer_add_video_region_of_interest_meta_id (
        buffer, face, box[0], box[1], box[2], box[3]);
  }
}

/* Two thirds of the picture's width and a sixteenth of its height, of which no
 * pixel is transparent. */
static GstVideoOverlayComposition *
draw_subtitles (const GstVideoInfo *input, const GstVideoInfo *output)
{
  gint width = output->width * 2 / 3, height = output->height / 16;
  g_autoptr (GstBuffer) pixels =
      gst_buffer_new_and_alloc ((gsize) 4 * width * height);

  gst_buffer_memset (pixels, 0, 200, gst_buffer_get_size (pixels));
  gst_buffer_add_video_meta (
      pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);

  g_autoptr (GstVideoOverlayRectangle) line =
      gst_video_overlay_rectangle_new_raw (pixels, input->width / 6,
          input->height * 7 / 8, input->width * 2 / 3, input->height / 16, 0);

  return gst_video_overlay_composition_new (line);
}

/* A disc. With no timestamp, it applies at once. */
static void
push_mask (Feeder *self)
{
  if (!self->mask) {
    guint8 *data = g_malloc ((gsize) MASK_WIDTH * MASK_HEIGHT);

    for (gint y = 0; y < MASK_HEIGHT; y++) {
      for (gint x = 0; x < MASK_WIDTH; x++)
        data[y * MASK_WIDTH + x] = hypot (x - 128, y - 90) < 60 ? 255 : 0;
    }
    self->mask =
        gst_buffer_new_wrapped (data, (gsize) MASK_WIDTH * MASK_HEIGHT);
  }
  gst_pad_push (self->mask_source, gst_buffer_ref (self->mask));
}

static void
start_stream (GstPad *pad, GstCaps *caps)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (pad, gst_event_new_stream_start ("frames"));
  gst_pad_push_event (pad, gst_event_new_caps (caps));
  gst_pad_push_event (pad, gst_event_new_segment (&segment));
}

static void
attach_masks (Feeder *self)
{
  g_autoptr (GstElement) combiner =
      gst_bin_get_by_name (GST_BIN (self->bin), "combiner");

  if (!combiner)
    return;

  g_autoptr (GstPad) peer = gst_element_get_static_pad (combiner, "second");
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      "video/x-raw,format=GRAY8,framerate=0/1,width=" G_STRINGIFY (
          MASK_WIDTH) ",height=" G_STRINGIFY (MASK_HEIGHT));

  self->mask_source = gst_object_ref_sink (gst_pad_new (NULL, GST_PAD_SRC));
  gst_pad_set_active (self->mask_source, TRUE);
  gst_pad_link (self->mask_source, peer);
  start_stream (self->mask_source, caps);
}

static GstBuffer *
take_frame (Feeder *self)
{
  GstBuffer *buffer = NULL;

  if (self->repeated)
    return gst_buffer_copy (self->repeated);
  gst_buffer_pool_acquire_buffer (self->pool, &buffer, NULL);
  if (!buffer || !self->frames.is_repeated)
    return buffer;
  self->repeated = buffer;
  return gst_buffer_copy (buffer);
}

static gboolean
try_push (Feeder *self)
{
  GstBuffer *buffer = take_frame (self);

  if (!buffer)
    return FALSE;
  add_boxes (&self->frames, buffer);
  if (self->subtitles)
    gst_buffer_add_video_overlay_composition_meta (buffer, self->subtitles);
  GST_BUFFER_PTS (buffer) = self->frames.is_tracked
      ? self->n_pushed * GST_SECOND / TRACKED_RATE
      : gst_util_get_timestamp () - (GstClockTime) (self->behind * GST_SECOND);
  if (self->mask_source && self->n_pushed % FRAMES_PER_MASK == 0)
    push_mask (self);
  self->n_pushed++;
  return gst_pad_push (self->source, buffer) == GST_FLOW_OK;
}

static gboolean
try_drain (Feeder *self)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  gst_pad_push_event (self->source,
      gst_event_new_custom (
          GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("mark")));
  /* clcombiner and queue only queue the event, but they wait with a query. */
  gst_pad_peer_query (self->source, query);
  return self->n_received == self->n_pushed * count_outputs (&self->frames);
}

static void
set_features (GstCaps *input, GstCaps *output, const Frames *frames)
{
  static const gchar *const features[][2] = {
    [MEMORY_DEVICE] = { "memory:CLMemory", "memory:CLMemory" },
    [MEMORY_CUDA] = { "memory:CUDAMemory", "memory:CUDAMemory" },
    [MEMORY_TO_GL] = { NULL, "memory:GLMemory" },
    [MEMORY_CUDA_TO_GL] = { "memory:CUDAMemory", "memory:GLMemory" },
  };

  for (guint side = 0; side < 2; side++) {
    const gchar *name = features[frames->memory][side];

    if (name)
      gst_caps_set_features_simple (
          side ? output : input, gst_caps_features_new_single (name));
  }
}

Feeder *
feeder_new (const gchar *description, const Frames *frames)
{
  GstElement *bin = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);

  if (!bin)
    return NULL;

  g_autoptr (Feeder) self = g_new0 (Feeder, 1);

  self->bin = gst_object_ref_sink (bin);
  self->frames = *frames;
  describe (frames, &self->info);
  describe_output (frames, &self->output_info);

  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&self->info);
  g_autoptr (GstCaps) output = frames->output
      ? gst_caps_from_string (frames->output)
      : gst_caps_copy (caps);

  if (frames->is_interlaced)
    gst_caps_set_simple (
        caps, "interlace-mode", G_TYPE_STRING, "interleaved", NULL);
  if (frames->has_subtitles)
    self->subtitles = draw_subtitles (&self->info, &self->output_info);
  set_features (caps, output, frames);
  self->source = attach_pad (self, GST_PAD_SRC, caps);
  self->sink = attach_pad (self, GST_PAD_SINK, output);
  if (gst_element_set_state (bin, GST_STATE_PLAYING) ==
      GST_STATE_CHANGE_FAILURE)
    return NULL;

  start_stream (self->source, caps);
  attach_masks (self);
  fill_pool (self, caps);
  return try_push (self) && try_drain (self) ? g_steal_pointer (&self) : NULL;
}

void
feeder_free (Feeder *feeder)
{
  gst_element_set_state (feeder->bin, GST_STATE_NULL);
  gst_clear_buffer (&feeder->repeated);
  if (feeder->pool)
    gst_buffer_pool_set_active (feeder->pool, FALSE);
  gst_clear_object (&feeder->pool);
  gst_clear_buffer (&feeder->first_output);
  for (guint i = 0; i < G_N_ELEMENTS (feeder->kept); i++)
    gst_clear_buffer (&feeder->kept[i]);
  gst_object_unref (feeder->bin);
  gst_clear_object (&feeder->mask_source);
  gst_clear_buffer (&feeder->mask);
  if (feeder->subtitles)
    gst_video_overlay_composition_unref (feeder->subtitles);
  gst_object_unref (feeder->source);
  gst_object_unref (feeder->sink);
  g_clear_pointer (&feeder->delays, g_array_unref);
  g_free (feeder);
}

void
feeder_push (Feeder *feeder)
{
  if (!try_push (feeder))
    g_error ("a frame was refused");
}

void
feeder_drain (Feeder *feeder)
{
  if (!try_drain (feeder))
    g_error ("a frame was lost");
}

static gdouble
push_for (Feeder *self, gdouble seconds)
{
  gdouble start = get_seconds (), count = 0;

  do {
    feeder_push (self);
    count += count_outputs (&self->frames);
  } while (get_seconds () - start < seconds);
  feeder_drain (self);
  return count / (get_seconds () - start);
}

gdouble
feeder_measure (Feeder *feeder, gdouble seconds)
{
  while (feeder->frames.is_tracked && feeder->n_pushed < TRACKED_WARM_UP_FRAMES)
    feeder_push (feeder);
  push_for (feeder, seconds * WARM_UP_SHARE);
  return push_for (feeder, seconds);
}
