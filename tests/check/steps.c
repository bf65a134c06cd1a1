/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A test for each step, which compares it with the reference on format after
 * format. The paths share the formats. */

#include "support/rig.h"

typedef enum {
  DENOISE,
  LIGHT,
  BALANCE,
  LOOK,
  BLUR,
  SHARPEN,
  CONVOLVE,
  EDGES,
  PIXELATE,
  FILL,
  DEBAND,
} Step;

/* The steps after it meet a quarter of the formats. */
#define LAST_COMMON_STEP PIXELATE

typedef struct {
  gint width, height;
} Size;

/* Around the widths of vectors, work-groups and tiles. */
static const Size awkward_sizes[] = { { 1, 1 }, { 2, 1 }, { 1, 2 }, { 3, 5 },
  { 63, 9 }, { 64, 8 }, { 65, 7 }, { 127, 3 }, { 128, 17 }, { 129, 4 },
  { 1283, 3 }, { 321, 241 } };

/* Tries each of the settings on each pattern, and the first on each size. */
static void
check_step (Rig *rig, const gchar *format, const gchar *const *settings)
{
  guint32 seed = g_str_hash (format);

  rig_configure (rig, settings[0]);
  for (guint i = 0; i < G_N_ELEMENTS (awkward_sizes); i++) {
    rig_set_caps (
        rig, format, awkward_sizes[i].width, awkward_sizes[i].height, NULL);
    rig_check (rig, PATTERN_NOISE, i % N_LAYOUTS, seed++);
  }
  rig_set_caps (rig, format, 77, 45, NULL);
  for (; *settings; settings++) {
    rig_configure (rig, *settings);
    for (Pattern pattern = 0; pattern < N_PATTERNS; pattern++, seed++)
      rig_check (rig, pattern, seed % N_LAYOUTS, seed);
  }
}

static void
check_denoise (Rig *rig, guint index)
{
  static const gchar *const methods[][4] = {
    { "denoise=20", "denoise=0.001", "denoise=100" },
    { "denoise=1 denoise-method=median" },
    { "denoise=20 denoise-method=dct", "denoise=0.001 denoise-method=dct",
        "denoise=100 denoise-method=dct" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (methods); i++) {
    if (is_full_run () || i == (index + index / 6) % G_N_ELEMENTS (methods))
      check_step (rig, formats[index], methods[i]);
  }
}

static void
check_light (Rig *rig, guint index)
{
  static const gchar *const settings[] = {
    "exposure=0.7 temperature=0.3 tint=-0.2", "exposure=5", "exposure=-5",
    "temperature=1 tint=1", "temperature=-1 tint=-1", NULL
  };

  check_step (rig, formats[index], settings);
}

static void
check_look (Rig *rig, guint index)
{
  g_autofree gchar *full =
      g_strconcat ("lut=", lut_make (50, 9, 0.1)->path, NULL);
  g_autofree gchar *weak = g_strconcat (full, " lut-strength=0.3", NULL);
  g_autofree gchar *least =
      g_strconcat ("lut=", lut_make (2, 2, 0.3)->path, NULL);
  const gchar *const settings[] = { full, weak, least, NULL };

  check_step (rig, formats[index], settings);
}

static void
check_balance (Rig *rig, guint index)
{
  static const gchar *const settings[] = {
    "contrast=1.2 brightness=-0.05 hue=0.2 saturation=1.3",
    "contrast=2 brightness=-1 hue=-1 saturation=2",
    "contrast=0 brightness=1 saturation=0",
    "contrast=1.7 contrast-pivot=0.45",
    "gamma=10",
    "gamma=0.01",
    "gamma=2.2 brightness=-0.1",
    "shadows=1 highlights=-1 vibrance=1",
    "shadows=-1 highlights=1 vibrance=-1",
    "contrast=0.8 gamma=0.7 shadows=0.3 hue=0.6 saturation=1.5 vibrance=0.5",
    NULL,
  };

  check_step (rig, formats[index], settings);
}

static void
check_blur (Rig *rig, guint index)
{
  static const gchar *const exact[] = { "blur=2", "blur=0.01", "blur=0.5",
    "blur=4.7", "blur=8", NULL };
  static const gchar *const wide[] = { "blur=12", "blur=8.01", "blur=23.7",
    "blur=60", "blur=200", NULL };

  check_step (rig, formats[index], exact);
  check_step (rig, formats[index], wide);
  /* Long enough to have a middle, far from both ends. */
  rig_set_caps (rig, formats[index], 1283, 3, NULL);
  for (guint i = 1; wide[i]; i++) {
    rig_configure (rig, wide[i]);
    rig_check (rig, PATTERN_BLOCKS, i % N_LAYOUTS, i);
  }
}

static void
check_sharpen (Rig *rig, guint index)
{
  static const gchar *const settings[] = { "sharpen=1", "sharpen=10",
    "sharpen=10 sharpen-sigma=0.3", "sharpen=10 sharpen-sigma=8",
    "sharpen=0.3 sharpen-sigma=2.5", NULL };

  check_step (rig, formats[index], settings);
}

static gchar *
make_random_convolution (gint columns, gint rows)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (columns * 100 + rows);
  GString *text = g_string_new ("convolution='");

  for (gint i = 1; i <= columns * rows; i++)
    g_string_append_printf (text, "%d%c", g_rand_int_range (random, -4, 10),
        i % columns ? ' ' : ';');
  return g_string_free (g_string_append_c (text, '\''), FALSE);
}

static void
check_convolve (Rig *rig, guint index)
{
  g_autofree gchar *lopsided = make_random_convolution (5, 3);
  g_autofree gchar *row = make_random_convolution (31, 1);
  g_autofree gchar *column = make_random_convolution (1, 31);
  g_autofree gchar *largest = make_random_convolution (31, 31);
  const gchar *const settings[] = { lopsided, row, column, largest,
    "convolution='-2 -1 0;-1 0 1;0 1 2;' convolution-bias=0.5",
    "convolution='1 2 1;2 4 2;1 2 1;' convolution-divisor=11.5",
    "convolution='1;' convolution-divisor=-1 convolution-bias=1",
    "convolution='0.1 0.2 -0.3;'", NULL };

  check_step (rig, formats[index], settings);
}

static void
check_edges (Rig *rig, guint index)
{
  static const gchar *const settings[] = { "edges=sobel", "edges=scharr",
    "edges=prewitt", NULL };

  check_step (rig, formats[index], settings);
}

static void
check_pixelate (Rig *rig, guint index)
{
  static const gchar *const settings[] = { "pixelate=5", "pixelate=2",
    "pixelate=16", "pixelate=512", NULL };

  check_step (rig, formats[index], settings);
}

static void
check_fill (Rig *rig, guint index)
{
  static const gchar *const settings[] = { "fill-color=0x80e04010",
    "fill-color=0xff00ff7f", "fill-color=0x01ffffff", NULL };

  check_step (rig, formats[index], settings);
}

static void
check_deband (Rig *rig, guint index)
{
  static const gchar *const settings[] = { "deband=16", "deband=2.5",
    "deband=0.1", NULL };

  check_step (rig, formats[index], settings);
}

/* A rarer format takes a quarter of the steps, unless it is like no other. */
static gboolean
meets (Step step, guint index)
{
  static const gchar *const unlike[] = { "A420", "v210", "Y410", "RGB16",
    NULL };
  gboolean is_common =
      index < N_COMMON_FORMATS || g_strv_contains (unlike, formats[index]);

  return is_full_run () || (is_common && step <= LAST_COMMON_STEP) ||
      step % 4 == (index + index / 4) % 4;
}

/* In one context, since PoCL takes a second to load its library for each. */
static void
check_formats (const gchar *name, Step step, void (*check) (Rig *, guint))
{
  g_autoptr (Rig) rig = rig_new ("");

  g_print ("%s:", name);
  for (guint i = 0; i < N_FORMATS; i++) {
    if (is_in_share (i) && meets (step, i)) {
      /* The report of a crash or a failed build does not name the format. */
      g_print (" %s", formats[i]);
      check (rig, i);
    }
  }
  g_print ("\n");
}

#define STEP_TEST(name, step)                                                 \
  GST_START_TEST (test_##name) { check_formats (#name, step, check_##name); } \
  GST_END_TEST

STEP_TEST (denoise, DENOISE);
STEP_TEST (light, LIGHT);
STEP_TEST (balance, BALANCE);
STEP_TEST (look, LOOK);
STEP_TEST (blur, BLUR);
STEP_TEST (sharpen, SHARPEN);
STEP_TEST (convolve, CONVOLVE);
STEP_TEST (edges, EDGES);
STEP_TEST (pixelate, PIXELATE);
STEP_TEST (fill, FILL);
STEP_TEST (deband, DEBAND);

static Suite *
steps_suite (void)
{
  Suite *suite = suite_create ("steps");
  TCase *tcase = add_case (suite, "general");

  /* One test may build a step's programs for every format. */
  tcase_set_timeout (tcase, 1800);
  tcase_add_test (tcase, test_denoise);
  tcase_add_test (tcase, test_light);
  tcase_add_test (tcase, test_balance);
  tcase_add_test (tcase, test_look);
  tcase_add_test (tcase, test_blur);
  tcase_add_test (tcase, test_sharpen);
  tcase_add_test (tcase, test_convolve);
  tcase_add_test (tcase, test_edges);
  tcase_add_test (tcase, test_pixelate);
  tcase_add_test (tcase, test_fill);
  tcase_add_test (tcase, test_deband);
  return suite;
}

GST_CHECK_MAIN (steps)
