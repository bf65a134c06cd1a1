/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints how long a new process takes to its first frame, with warm and with
 * empty caches, beside one that only opens an OpenCL context; and how long LUTs
 * take to load. */

#include <glib/gstdio.h>
#include <stdlib.h>

#include "peers.h"

#define N_WARM_RUNS 5
#define N_COLD_RUNS 3

static gchar *const steps[] = { "clfilter exposure=1", "clfilter blur=2",
  "clfilter sharpen=1", "clfilter convolution=1", "clfilter edges=sobel",
  "clfilter denoise=5", "clfilter denoise=5 denoise-method=dct",
  "clfilter denoise=5 denoise-temporal=1", "clfilter deband=2",
  "clfilter pixelate=8", "clfilter fill-color=0x80ff0000",
  "clfilter auto-exposure=true", "clfilter auto-denoise=true",
  "clconvertscale crop-left=2" };

static gdouble
time_own_start (const gchar *what, const gchar *device)
{
  g_autofree gchar *description =
      g_strdup_printf ("%s device=\"%s\"", what, device);
  const Frames frames = { "NV12", 1920, 1080, MEMORY_FOREIGN };
  gdouble start = get_seconds ();

  if (g_str_equal (what, "context")) {
    open_bare_context (device);
    return get_seconds () - start;
  }

  Feeder *feeder = feeder_new (description, &frames);

  return feeder ? get_seconds () - start - feeder->seconds_drawing : 0;
}

/* Returns the median, in milliseconds. */
static gdouble
time_starts (gchar **command, gboolean is_cold)
{
  guint count = is_cold ? N_COLD_RUNS : N_WARM_RUNS;
  gdouble times[N_WARM_RUNS];

  for (guint i = 0; i < count; i++) {
    g_autofree gchar *cache = is_cold ? g_dir_make_tmp (NULL, NULL) : NULL;
    g_auto (GStrv) variables = g_get_environ ();
    g_autofree gchar *output = NULL;

    if (cache) {
      variables = g_environ_setenv (variables, "XDG_CACHE_HOME", cache, TRUE);
      variables = g_environ_setenv (variables, "CUDA_CACHE_PATH", cache, TRUE);
    }
    if (!g_spawn_sync (NULL, command, variables, G_SPAWN_SEARCH_PATH, NULL,
            NULL, &output, NULL, NULL, NULL))
      g_error ("cannot run %s", command[0]);
    times[i] = g_ascii_strtod (output, NULL);
    if (cache)
      g_spawn_sync (NULL, (gchar *[]){ "rm", "-r", cache, NULL }, NULL,
          G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
  }
  return 1000 * get_quantile (times, count, 0.5);
}

/* Returns the time with empty caches, which balance is too, or else 0. */
static gdouble
print_start (gchar *program, const gchar *name, gchar *what, gchar *device,
    gdouble balance)
{
  gchar *command[] = { program, device, what, NULL };
  gdouble cold = time_starts (command, TRUE);

  g_print ("| %s | %.0f | %.0f | %.2f |\n", name, time_starts (command, FALSE),
      cold, balance > 0 ? cold / balance : 1);
  return cold;
}

static void
print_lut_load (GstElement *filter, gint size)
{
  g_autofree gchar *path = write_temporary_lut (size);
  gdouble before = get_resident_mebibytes (), start = get_seconds ();

  g_object_set (filter, "lut", path, NULL);
  g_print ("| %d | %.0f | %.0f |\n", size, 1000 * (get_seconds () - start),
      get_resident_mebibytes () - before);
  g_object_set (filter, "lut", NULL, NULL);
  g_remove (path);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);

  gchar *device = argc > 1 ? argv[1] : "auto";

  if (argc > 2) {
    g_print ("%.0fe-6\n", 1e6 * time_own_start (argv[2], device));
    return EXIT_SUCCESS;
  }

  g_autofree gchar *name = find_device_name (device);
  g_autofree gchar *lut = write_temporary_lut (33);
  g_autofree gchar *grade = g_strdup_printf (
      "clfilter exposure=0.5 contrast=1.2 lut=\"%s\" sharpen=1", lut);

  g_autofree gchar *look = g_strdup_printf ("clfilter lut=\"%s\"", lut);

  g_print ("%s\n\n| start | ms, warm | ms, empty caches | times balance's |\n"
           "|---|--:|--:|--:|\n",
      name);

  gdouble balance =
      print_start (argv[0], "balance", "clfilter contrast=1.2", name, 0);

  print_start (argv[0], "a bare context", "context", name, balance);
  print_start (argv[0], "the full grade", grade, name, balance);
  print_start (argv[0], "a LUT", look, name, balance);
  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    print_start (argv[0], steps[i], steps[i], name, balance);
  g_remove (lut);

  g_autoptr (GstElement) filter = gst_object_ref_sink (
      gst_element_factory_make_full ("clfilter", "device", device, NULL));

  g_print ("\n| LUT size | ms to load | MiB kept |\n|--:|--:|--:|\n");
  gst_element_set_state (filter, GST_STATE_PAUSED);
  print_lut_load (filter, 65);
  print_lut_load (filter, 128);
  print_lut_load (filter, 256);
  gst_element_set_state (filter, GST_STATE_NULL);
  return EXIT_SUCCESS;
}
