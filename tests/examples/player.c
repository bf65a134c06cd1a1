/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plays a file or a camera, and does all its picture work in OpenCL: player
 * FILE, URI or /dev/videoN, and then a file of subtitles if there is one. Keys
 * work in the video's window. */

#include <gst/video/navigation.h>
#include <stdlib.h>

#define SEEK_STEP (5 * GST_SECOND)

/* Formats of 8 bits ask for SDR. With ANY features, a sink that draws subtitles
 * itself can have them. */
#define FILTERS                                                         \
  "cldeinterlace ! clfilter name=filter ! "                             \
  "clconvertscale video-direction=auto tone-curve=bt2390 ! capsfilter " \
  "caps=\"video/x-raw(ANY),format={NV12,I420,YV12,YUY2,BGRx,RGBx,BGRA,RGBA}\""

/* Without playbin's own deinterlacer and colour balance. */
#define FLAGS "video+audio+text+soft-volume"

typedef struct {
  GstElement *playbin, *filter;
  guint control; /* that Up and Down move */
  gboolean is_paused;
} Player;

static const struct {
  const gchar *key, *property;
  gdouble step;
} controls[] = {
  { "n", "denoise", 2 },
  { "e", "exposure", 0.25 },
  { "t", "temperature", 0.1 },
  { "i", "tint", 0.1 },
  { "c", "contrast", 0.1 },
  { "b", "brightness", 0.05 },
  { "g", "gamma", 0.1 },
  { "d", "shadows", 0.1 },
  { "l", "highlights", 0.1 },
  { "h", "hue", 0.05 },
  { "s", "saturation", 0.1 },
  { "v", "vibrance", 0.1 },
  { "u", "blur", 1 },
  { "p", "sharpen", 0.25 },
};

static void
adjust (Player *self, gint steps)
{
  const gchar *name = controls[self->control].property;
  const GParamSpecDouble *range = G_PARAM_SPEC_DOUBLE (
      g_object_class_find_property (G_OBJECT_GET_CLASS (self->filter), name));
  gdouble value;

  g_object_get (self->filter, name, &value, NULL);
  value = steps ? value + steps * controls[self->control].step
                : range->default_value;
  value = CLAMP (value, range->minimum, range->maximum);
  g_object_set (self->filter, name, value, NULL);
  g_print ("%s=%.2f\n", name, value);
}

static void
seek_by (Player *self, GstClockTimeDiff offset)
{
  gint64 position;

  if (gst_element_query_position (self->playbin, GST_FORMAT_TIME, &position))
    gst_element_seek_simple (self->playbin, GST_FORMAT_TIME,
        GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE,
        MAX (position + offset, 0));
}

/* Returns FALSE to quit. */
static gboolean
handle_key (Player *self, const gchar *key)
{
  if (g_str_equal (key, "q") || g_str_equal (key, "Escape"))
    return FALSE;

  if (g_str_equal (key, "space")) {
    self->is_paused = !self->is_paused;
    gst_element_set_state (
        self->playbin, self->is_paused ? GST_STATE_PAUSED : GST_STATE_PLAYING);
  } else if (g_str_equal (key, "Left") || g_str_equal (key, "Right")) {
    seek_by (self, *key == 'L' ? -SEEK_STEP : SEEK_STEP);
  } else if (g_str_equal (key, "Up") || g_str_equal (key, "Down") ||
      g_str_equal (key, "0")) {
    adjust (self, (*key == 'U') - (*key == 'D'));
    /* The frame on show was filtered before the change. */
    if (self->is_paused)
      seek_by (self, 0);
  }
  for (guint i = 0; i < G_N_ELEMENTS (controls); i++) {
    if (g_str_equal (key, controls[i].key)) {
      self->control = i;
      g_print ("%s\n", controls[i].property);
    }
  }
  return TRUE;
}

/* Key events come from the sink's thread; the bus takes them to ours. */
static GstPadProbeReturn
forward_key (GstPad *pad, GstPadProbeInfo *probe, gpointer playbin)
{
  GstEvent *event = probe->data;
  const gchar *key;

  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION &&
      gst_navigation_event_get_type (event) == GST_NAVIGATION_EVENT_KEY_PRESS &&
      gst_navigation_event_parse_key_event (event, &key))
    gst_element_post_message (playbin,
        gst_message_new_application (playbin,
            gst_structure_new ("key", "name", G_TYPE_STRING, key, NULL)));
  return GST_PAD_PROBE_OK;
}

static int
run (Player *self)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->playbin);

  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop (bus, GST_CLOCK_TIME_NONE);
    g_autoptr (GError) error = NULL;
    g_autofree gchar *details = NULL;

    switch (GST_MESSAGE_TYPE (message)) {
      case GST_MESSAGE_ERROR:
        gst_message_parse_error (message, &error, &details);
        g_printerr ("%s\n%s\n", error->message, details);
        return EXIT_FAILURE;
      case GST_MESSAGE_WARNING:
        gst_message_parse_warning (message, &error, &details);
        g_printerr ("%s\n%s\n", error->message, details);
        break;
      case GST_MESSAGE_EOS:
        return EXIT_SUCCESS;
      case GST_MESSAGE_LATENCY:
        gst_bin_recalculate_latency (GST_BIN (self->playbin));
        break;
      case GST_MESSAGE_APPLICATION:
        if (!handle_key (self,
                gst_structure_get_string (
                    gst_message_get_structure (message), "name")))
          return EXIT_SUCCESS;
        break;
      default:
        break;
    }
  }
}

static gchar *
make_uri (const gchar *argument)
{
  if (gst_uri_is_valid (argument))
    return g_strdup (argument);
  if (g_str_has_prefix (argument, "/dev/video"))
    return g_strconcat ("v4l2://", argument, NULL);
  return gst_filename_to_uri (argument, NULL);
}

/* avdec_mpeg2video 1.22 misses the interlaced frames of a stream that began
 * progressive. */
static void
prefer_mpeg2dec (void)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("mpeg2dec");

  if (factory)
    gst_plugin_feature_set_rank (
        GST_PLUGIN_FEATURE (factory), GST_RANK_PRIMARY + 1);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  prefer_mpeg2dec ();

  GstElement *filters = gst_parse_bin_from_description_full (
      FILTERS, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  Player player = { gst_element_factory_make ("playbin", NULL) };

  if (argc < 2 || argc > 3 || *argv[1] == '-' || !player.playbin || !filters) {
    g_printerr (
        "Usage: player FILE|URI|/dev/videoN [SUBTITLES], with the plugin "
        "in GST_PLUGIN_PATH\n");
    return EXIT_FAILURE;
  }

  g_print ("space: pause; Left, Right: seek; q: quit\n"
           "Up, Down and 0 raise, lower and reset what a letter chooses:\n");
  for (guint i = 0; i < G_N_ELEMENTS (controls); i++)
    g_print ("%s: %s\n", controls[i].key, controls[i].property);

  g_autofree gchar *uri = make_uri (argv[1]);
  g_autofree gchar *subtitles = argc > 2 ? make_uri (argv[2]) : NULL;
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (filters), "filter");
  g_autoptr (GstPad) output = gst_element_get_static_pad (filter, "src");

  player.filter = filter;
  gst_pad_add_probe (output, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, forward_key,
      player.playbin, NULL);
  gst_util_set_object_arg (G_OBJECT (player.playbin), "flags", FLAGS);
  g_object_set (player.playbin, "uri", uri, "suburi", subtitles, "video-filter",
      filters, NULL);
  gst_element_set_state (player.playbin, GST_STATE_PLAYING);

  int status = run (&player);

  gst_element_set_state (player.playbin, GST_STATE_NULL);
  gst_object_unref (player.playbin);
  return status;
}
