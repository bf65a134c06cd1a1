/* Prints clfilter's speed beside the bus's limit and the peers', as a table. */

#include <stdlib.h>

#include "peers.h"

#define MAX_ROUNDS 15
#define MAX_PEERS 4

typedef enum {
  CLFILTER,
  ELEMENTS,
  FFMPEG,
  BUS,
} Kind;

typedef struct {
  const gchar *name;
  Kind kind;
  const gchar *text;   /* properties, a pipeline, or a filter graph */
  const gchar *format; /* where the peer is faster in another */
} Runner;

typedef struct {
  const gchar *name;
  Frames frames;
  const gchar *properties;
  Runner peers[MAX_PEERS + 1];
} Case;

#define BALANCE "contrast=1.2 brightness=0.05 saturation=1.3"

/* clang-format off */
#define UHD_POOL(format) { format, 3840, 2160, MEMORY_OFFERED }
#define UHD_FOREIGN { "NV12", 3840, 2160, MEMORY_FOREIGN }
#define HD { "I420", 1920, 1080, MEMORY_OFFERED }

#define BUS_LIMIT { "bus limit", BUS }
#define VIDEOBALANCE { "videobalance", ELEMENTS, "videobalance " BALANCE, "I420" }
#define GLCOLORBALANCE { "glcolorbalance", ELEMENTS, \
  "glupload ! glcolorconvert ! glcolorbalance " BALANCE " ! glcolorconvert ! " \
  "gldownload" }
#define FFMPEG_EQ { "FFmpeg eq", FFMPEG, \
  "eq=contrast=1.2:brightness=0.05:saturation=1.3", "I420" }

static const Case gpu_cases[] = {
  { "balance", UHD_POOL ("NV12"), BALANCE,
    { BUS_LIMIT, { "queue-depth=1", CLFILTER, BALANCE " queue-depth=1" } } },
  { "balance + sharpen", UHD_POOL ("NV12"), BALANCE " sharpen=1", { BUS_LIMIT } },
  { "blur sigma 2", UHD_POOL ("NV12"), "blur=2", { BUS_LIMIT } },
  { "blur sigma 60", UHD_POOL ("NV12"), "blur=60", { BUS_LIMIT } },
  { "balance", UHD_FOREIGN, BALANCE, { VIDEOBALANCE, GLCOLORBALANCE, FFMPEG_EQ } },
  { NULL },
};

static const Case cpu_cases[] = {
  { "balance", HD, BALANCE, { VIDEOBALANCE, FFMPEG_EQ } },
  { "blur sigma 2", HD, "blur=2", { { "FFmpeg gblur", FFMPEG, "gblur=2" } } },
  { "sharpen", HD, "sharpen=1", { { "FFmpeg unsharp", FFMPEG, "unsharp" } } },
  { "blur sigma 60", HD, "blur=60", { { "blur sigma 4", CLFILTER, "blur=4" } } },
  { NULL },
};
/* clang-format on */

static gchar *device = "auto", *only = "", *custom, *custom_format = "I420";
static gdouble seconds = 1;
static gint n_rounds = 3;

static const GOptionEntry options[] = {
  { "device", 'd', 0, G_OPTION_ARG_STRING, &device, "As for clfilter", "TEXT" },
  { "only", 'o', 0, G_OPTION_ARG_STRING, &only, "Rows whose work matches",
      "REGEX" },
  { "properties", 'p', 0, G_OPTION_ARG_STRING, &custom,
      "Measure these instead of the table", "TEXT" },
  { "format", 'f', 0, G_OPTION_ARG_STRING, &custom_format, "For --properties",
      "FORMAT" },
  { "seconds", 's', 0, G_OPTION_ARG_DOUBLE, &seconds, "Length of a round",
      "1" },
  { "rounds", 'r', 0, G_OPTION_ARG_INT, &n_rounds, "Take the median of", "3" },
  { NULL },
};

static gdouble
measure (const Runner *runner, Frames frames, const gchar *device_name)
{
  if (runner->format)
    frames.format = runner->format;
  if (runner->kind == BUS)
    return measure_bus (device_name, &frames, seconds);
  if (runner->kind == FFMPEG)
    return measure_ffmpeg (runner->text, &frames, seconds);

  g_autofree gchar *description = runner->kind == ELEMENTS
      ? g_strdup (runner->text)
      : g_strdup_printf ("clfilter device=\"%s\" %s", device, runner->text);
  g_autoptr (Feeder) feeder = feeder_new (description, &frames);

  return feeder ? feeder_measure (feeder, seconds) : 0;
}

/* The runners take turns, so that a busy moment does not fall on one alone. */
static void
run_case (const Case *c, const gchar *device_name)
{
  const Runner ours = { "clfilter", CLFILTER, c->properties };
  gdouble rates[1 + MAX_PEERS][MAX_ROUNDS];

  for (gint round = 0; round < n_rounds; round++) {
    rates[0][round] = measure (&ours, c->frames, device_name);
    for (guint i = 0; c->peers[i].name; i++)
      rates[1 + i][round] = measure (&c->peers[i], c->frames, device_name);
  }

  gdouble our_rate = get_quantile (rates[0], n_rounds, 0.5);

  for (guint i = 0; c->peers[i].name; i++) {
    gdouble rate = get_quantile (rates[1 + i], n_rounds, 0.5);

    g_print ("| %s | %dp %s%s | %.0f | %s | ", c->name, c->frames.height,
        c->frames.format, c->frames.memory == MEMORY_FOREIGN ? ", foreign" : "",
        our_rate, c->peers[i].name);
    if (rate > 0)
      g_print ("%.*f | %.2f |\n", rate < 100, rate, our_rate / rate);
    else
      g_print ("cannot run | |\n");
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, options, NULL);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, &argc, &argv, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  n_rounds = CLAMP (n_rounds, 1, MAX_ROUNDS);

  g_autofree gchar *name = find_device_name (device);
  gboolean on_gpu = is_gpu (name);
  const Case *cases = on_gpu ? gpu_cases : cpu_cases;
  Case own = cases[0];

  g_print ("%s, %u cores, %s\n\n", name, g_get_num_processors (),
      gst_version_string ());
  g_print ("| work | frames | frames/s | against | frames/s | ratio |\n"
           "|---|---|--:|---|--:|--:|\n");
  if (custom) {
    own.name = own.properties = custom;
    own.frames.format = custom_format;
    own.peers[1].name = NULL;
    run_case (&own, name);
  }
  for (; cases->name && !custom; cases++) {
    if (g_regex_match_simple (only, cases->name, 0, 0))
      run_case (cases, name);
  }
  return EXIT_SUCCESS;
}
