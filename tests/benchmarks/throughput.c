/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints the plugin's speed beside the bus's limit and the peers', as a table.
 */

#include <glib/gstdio.h>
#include <stdlib.h>

#include "cases.h"
#include "chart.h"
#include "libyuv.h"
#include "peers.h"

#define MAX_ROUNDS 15

static gchar *device = "auto", *only = "", *chart_path;
static gchar *custom, *custom_peer, *custom_format;
static gdouble seconds = 1;
static gint n_rounds = 3, depth = 2;
static gboolean skips_others;

static const GOptionEntry options[] = {
  { "device", 'd', 0, G_OPTION_ARG_STRING, &device, "As for clfilter", "TEXT" },
  { "depth", 'q', 0, G_OPTION_ARG_INT, &depth, "The queue-depth", "2" },
  { "only", 'o', 0, G_OPTION_ARG_STRING, &only, "Rows whose work matches",
      "REGEX" },
  { "ours", 'u', 0, G_OPTION_ARG_NONE, &skips_others,
      "Leave out other filters" },
  { "pipeline", 'p', 0, G_OPTION_ARG_STRING, &custom,
      "Measure this instead of the table", "TEXT" },
  { "against", 'a', 0, G_OPTION_ARG_STRING, &custom_peer,
      "A peer for --pipeline", "TEXT" },
  { "format", 'f', 0, G_OPTION_ARG_STRING, &custom_format, "For --pipeline",
      "FORMAT" },
  { "seconds", 's', 0, G_OPTION_ARG_DOUBLE, &seconds, "Length of a round",
      "1" },
  { "rounds", 'r', 0, G_OPTION_ARG_INT, &n_rounds, "Take the median of", "3" },
  { "chart", 'c', 0, G_OPTION_ARG_FILENAME, &chart_path, "Also draw an SVG",
      "FILE" },
  { NULL },
};

static gboolean
is_other_filter (const Runner *runner)
{
  return runner->text && !g_str_has_prefix (runner->text, "cl");
}

static gdouble
measure (const Runner *runner, Frames frames, const gchar *device_name)
{
  if (runner->format)
    frames.format = runner->format;
  if (skips_others && is_other_filter (runner))
    return 0;

  switch (runner->kind) {
    case BUS:
      return measure_bus (device_name, &frames, seconds);
    case DEVICE_COPY:
      return measure_device_copy (device_name, &frames, seconds);
    case MEMCPY:
      return measure_memcpy (&frames, seconds);
    case FFMPEG:
      return measure_ffmpeg (runner->text, &frames, seconds);
    case OPENCV:
      return measure_opencv (runner->text, &frames, seconds);
    case LIBYUV:
      return measure_libyuv (&frames, seconds);
    case CUDA_ELEMENTS:
      frames.memory = MEMORY_CUDA;
      break;
    case NO_SUBTITLES:
      frames.has_subtitles = FALSE;
      break;
    case ELEMENTS:
      break;
  }

  g_autofree gchar *properties =
      g_strdup_printf ("device=\"%s\" queue-depth=%d", device, depth);
  g_autofree gchar *description = add_properties (runner->text, properties);
  g_autoptr (Feeder) feeder = feeder_new (description, &frames);

  return feeder ? feeder_measure (feeder, seconds) : 0;
}

static void
print_row (const Case *c, gdouble our_rate, const Runner *peer, gdouble rate)
{
  static const gchar *const memories[] = { "", ", foreign", ", on the device",
    ", in CUDA memory", ", to GL", ", CUDA memory to GL" };
  Frames theirs = c->frames;

  if (c->compares_bytes)
    theirs.format = peer->format;
  g_print ("| %s | %d%c %s%s | %.0f | %s | ", c->name, c->frames.height,
      c->frames.is_interlaced ? 'i' : 'p', c->frames.format,
      memories[c->frames.memory], our_rate, peer->name);
  if (rate > 0)
    g_print ("%.*f | %.2f |\n", rate < 100, rate,
        our_rate * get_frame_size (&c->frames) /
            (rate * get_frame_size (&theirs)));
  else
    g_print ("not run | |\n");
}

/* The runners take turns, so that a busy moment does not fall on one alone. */
static void
run_case (const Case *c, const gchar *device_name, GArray *chart)
{
  const Runner ours = { "ours", ELEMENTS, c->pipeline };
  gdouble rates[1 + MAX_PEERS][MAX_ROUNDS];

  for (gint round = 0; round < n_rounds; round++) {
    rates[0][round] = measure (&ours, c->frames, device_name);
    for (guint i = 0; c->peers[i].name; i++)
      rates[1 + i][round] = measure (&c->peers[i], c->frames, device_name);
  }

  Bars bars = { c->name, NULL, get_quantile (rates[0], n_rounds, 0.5) };

  for (guint i = 0; c->peers[i].name; i++) {
    gdouble rate = get_quantile (rates[1 + i], n_rounds, 0.5);

    print_row (c, bars.our_rate, &c->peers[i], rate);
    if (is_other_filter (&c->peers[i]) && rate > bars.peer_rate) {
      bars.peer = c->peers[i].name;
      bars.peer_rate = rate;
    }
  }
  if (bars.peer && c->frames.memory == MEMORY_OFFERED && !c->frames.is_repeated)
    g_array_append_val (chart, bars);
}

static void
run_cases (const Case *cases, const gchar *device_name, GArray *chart)
{
  Case own = { custom, cases->frames, custom, { cases->peers[0] } };

  if (custom_format)
    own.frames.format = custom_format;
  if (custom_peer)
    own.peers[0] = (Runner){ custom_peer, ELEMENTS, custom_peer };
  if (custom)
    run_case (&own, device_name, chart);
  for (; cases->name && !custom; cases++) {
    if (g_regex_match_simple (only, cases->name, 0, 0))
      run_case (cases, device_name, chart);
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GArray) chart = g_array_new (FALSE, FALSE, sizeof (Bars));
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, options, NULL);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, &argc, &argv, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  n_rounds = CLAMP (n_rounds, 1, MAX_ROUNDS);

  g_autofree gchar *name = find_device_name (device);
  g_autofree gchar *home = g_get_current_dir ();
  g_autofree gchar *folder = g_dir_make_tmp ("throughput-XXXXXX", NULL);
  const Case *cases = is_gpu (name) ? gpu_cases : cpu_cases;

  g_print ("%s, %u cores, %s\n\n", name, g_get_num_processors (),
      gst_version_string ());
  g_print ("| work | frames | frames/s | against | frames/s | ratio |\n"
           "|---|---|--:|---|--:|--:|\n");
  g_chdir (folder);
  write_lut ("look.cube", 33);
  run_cases (cases, name, chart);
  g_remove ("look.cube");
  g_chdir (home);
  g_rmdir (folder);

  g_autofree gchar *title =
      g_strdup_printf ("%dp, %s", cases->frames.height, name);
  g_autofree gchar *svg = draw_chart (title, (Bars *) chart->data, chart->len);

  if (chart_path && !g_file_set_contents (chart_path, svg, -1, &error))
    g_printerr ("%s\n", error->message);
  return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
