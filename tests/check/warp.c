/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pictures of clwarp. */

#include <math.h>

#include "support/warper.h"

#define CAMERA "camera-matrix=535.9,0,342.3,0,531.2,235.6,0,0,1 "
#define FIVE "distortion=-0.27,0.09,0.002,-0.001,0.02"
#define FOURTEEN FIVE ",0.03,-0.01,0.005,0.004,-0.002,0.003,0.001,0.02,-0.03"
#define FISHEYE "lens=fisheye distortion=-0.04,0.02,-0.008,0.002 "
#define KEYSTONE "corners=0.2,0.1,0.9,0.25,0.8,0.95,0.05,0.7"
#define MATRIX "matrix=0.9,0.1,12,-0.05,1.1,-8,0.0002,-0.0001,1"

/* Where OpenCV 4.6 finds three pixels of a 640x480 frame: by the maps of
 * initUndistortRectifyMap() and of its fisheye twin, and by the matrices that
 * warpPerspective() takes with WARP_INVERSE_MAP. */
static const gdouble probes[3][2] = { { 5, 7 }, { 630, 40 }, { 200, 470 } };
static const struct {
  const gchar *properties;
  gdouble sources[3][2];
} opencv[] = {
  { "lens=pinhole " CAMERA FIVE,
      { { 46.2036, 35.7539 }, { 601.2084, 59.8705 }, { 208.7673, 455.6060 } } },
  { "lens=pinhole " CAMERA FOURTEEN,
      { { 58.0677, 44.1500 }, { 601.1725, 61.3630 }, { 210.0597, 454.6176 } } },
  { FISHEYE CAMERA,
      { { 58.1306, 43.0084 }, { 594.4306, 64.1827 }, { 211.9592, 450.3005 } } },
  { FISHEYE CAMERA "pan=20 tilt=10 fov=70",
      { { 196.6734, -50.7813 }, { 810.8132, -59.6482 },
          { 399.3896, 386.6057 } } },
  { KEYSTONE,
      { { 129.5398, 52.1908 }, { 563.0225, 144.1725 },
          { 170.4769, 363.2605 } } },
  { MATRIX,
      { { 17.1948, -0.5498 }, { 519.6078, 4.0107 }, { 240.6848, 502.5176 } } },
  { "rotation=25 zoom=1.3 shift-x=3.5 shift-y=-7.25",
      { { 24.5764, 185.8437 }, { 471.0293, 5.6681 }, { 311.0397, 445.2359 } } },
};

static Rig *
warper_new (const gchar *properties, const gchar *from, const gchar *to)
{
  Rig *rig = rig_new_for ("clwarp", properties);

  converter_set_caps (rig, from, to);
  return rig;
}

GST_START_TEST (test_as_opencv)
{
  g_autoptr (Rig) rig = warper_new ("", "NV12,640x480", "");

  warper_check (rig, opencv[__i__].properties, PATTERN_SCENE, LAYOUT_DEFAULT);

  const Warp warp = warper_read (rig);

  for (guint i = 0; i < G_N_ELEMENTS (probes); i++) {
    const gdouble *expected = opencv[__i__].sources[i];
    gdouble point[] = { probes[i][0], probes[i][1] };

    fail_unless (warp_find_source (&warp, point));
    fail_unless (hypot (point[0] - expected[0], point[1] - expected[1]) < 2e-4,
        "%g, %g", point[0], point[1]);
  }
}
GST_END_TEST;

static const struct {
  const gchar *properties, *from, *to;
} maps[] = {
  { "shift-x=0.25 shift-y=-3.5", "NV12,200x120,chroma-site=mpeg2", "" },
  { "rotation=-100", "NV12,201x121,chroma-site=cosited", "" },
  { "rotation=30", "NV12,180x144,pixel-aspect-ratio=16/11", "" },
  { "zoom=20 shift-x=1900.5", "NV12,200x120", "" },
  { "zoom=0.1 rotation=12", "NV12,320x240", "" },
  { "zoom=0.75 border-color=0xff20c040", "NV12,200x120,colorimetry=bt709", "" },
  { "", "NV12,200x120", ",77x301" },
  { "", "NV12,400x300", ",3x2" },
  { KEYSTONE " rotation=5", "NV12,320x200", ",160x226" },
  { "corners=0.9,0.1,0.1,0.1,0,1,1,1", "NV12,200x120", "" },
  { "matrix=-1,0.6,0,0,-0.4,0,0,0.012,-1", "NV12,200x120", "" },
  { "matrix=9,8.9,-1300,8.9,9,-1350,0,0,1", "NV12,200x120", "" },
  { "lens=pinhole lens-fov=70 pan=25 tilt=-12", "NV12,200x120", "" },
  { "lens=pinhole fov=170 pan=70", "NV12,200x120", "" },
  { "lens=fisheye pan=-50 tilt=30 fov=60", "NV12,256x256", ",320x180" },
  { "lens=fisheye lens-fov=220 view=panorama fov=360 tilt=90", "NV12,256x256",
      ",400x120" },
  { "lens=fisheye view=panorama fov=360 tilt=90 shift-x=700 shift-y=-128",
      "NV12,256x256", ",400x100" },
  { "lens=fisheye view=panorama", "NV12,180x144,pixel-aspect-ratio=16/11", "" },
  { "lens=equirectangular pan=180 fov=50", "NV12,400x200", ",200x150" },
  { "lens=equirectangular pan=33 tilt=80 fov=100", "NV12,320x180", "" },
  { "lens=equirectangular view=panorama pan=-3700.3", "NV12,256x128", "" },
  { "lens=equirectangular lens-fov=180 pan=60 fov=90", "NV12,160x160", "" },
};

GST_START_TEST (test_maps)
{
  g_autoptr (Rig) rig = warper_new ("", maps[__i__].from, maps[__i__].to);
  g_autofree gchar *properties = g_strconcat (
      maps[__i__].properties, __i__ % 3 ? "" : " method=bilinear", NULL);

  warper_check (rig, properties, PATTERN_SCENE, __i__ % N_LAYOUTS);
}
GST_END_TEST;

/* One of each way to store samples. */
static const gchar *const kinds[] = { "I420", "YUY2", "BGRA", "A420",
  "P010_10LE", "RGB", "Y41B", "v210", "Y410", "Y444_16LE" };

GST_START_TEST (test_formats)
{
  g_autofree gchar *from =
      g_strconcat ((is_full_run () ? formats : kinds)[__i__], ",171x93", NULL);
  g_autoptr (Rig) rig = warper_new ("", from, "");

  for (guint i = 0; i < 3; i++) {
    static const gchar *const moves[] = { "rotation=4 zoom=1.1",
      "rotation=80 zoom=0.6", "shift-x=-0.3 shift-y=-0.3" };
    g_autofree gchar *properties = g_strdup_printf (
        "%s border-color=0x80c04020 method=%d", moves[i], __i__ / 2 % 2);

    warper_check (rig, properties, PATTERN_SCENE, (__i__ + i) % N_LAYOUTS);
  }
}
GST_END_TEST;

GST_START_TEST (test_small_sizes)
{
  static const gchar *const sizes[] = { "NV12,1x1", "NV12,2x9", "NV12,5x1",
    "NV12,7x3", "NV12,33x17" };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Rig) rig = warper_new ("", sizes[i], i % 2 ? ",40x20" : "");

    warper_check (rig, "rotation=20 shift-x=0.2", PATTERN_NOISE, i);
  }
}
GST_END_TEST;

/* A float has fewer digits left for the fraction there. */
GST_START_TEST (test_far_from_the_origin)
{
  g_autoptr (Rig) rig =
      warper_new ("", __i__ ? "NV12,96x4320" : "NV12,7680x64", "");

  warper_check (rig,
      "lens=pinhole lens-fov=1 distortion=-0.2,0,0,0 rotation=0.1",
      PATTERN_SCENE, LAYOUT_DEFAULT);
}
GST_END_TEST;

GST_START_TEST (test_whole_pixels_stay_exact)
{
  g_autoptr (Rig) rig = warper_new ("shift-x=6 shift-y=-4", "NV12,200x120", "");
  g_autoptr (Picture) input =
      picture_new_pattern (&rig->info, PATTERN_NOISE, 0);
  g_autoptr (Picture) output =
      warper_check_picture (rig, input, LAYOUT_DEFAULT);

  for (gint c = 0; c < 3; c++) {
    gint right = c ? 3 : 6, up = c ? 2 : 4;

    FOR_EACH_SAMPLE (output, c, x, y)
      fail_if (AT (output, c, x, y) !=
          (x >= right && y + up < input->height[c]
                  ? AT (input, c, x - right, y + up)
                  : c ? 128
                      : 16));
  }
}
GST_END_TEST;

/* The cells of a map that lasts are kept, but not past a change or a flush. */
GST_START_TEST (test_a_lasting_map)
{
  g_autoptr (Rig) rig = warper_new ("", "NV12,130x70", "");

  for (guint i = 0; i < 36; i++) {
    g_autoptr (Picture) input =
        picture_new_pattern (&rig->info, PATTERN_SCENE, i);

    set_properties (rig->filter, i < 12 ? "zoom=1.5" : "rotation=9");
    if (i == 24)
      rig_flush (rig);
    picture_free (warper_check_picture (rig, input, LAYOUT_DEFAULT));
  }
}
GST_END_TEST;

/* Each of these shrinks the picture at least twice, so that single pixels
 * cannot show. */
GST_START_TEST (test_no_aliasing)
{
  static const gchar *const shrinks[] = { "zoom=0.45 rotation=7",
    "zoom=0.1 method=bilinear", "lens=fisheye lens-fov=30 fov=120" };
  g_autoptr (Rig) rig = warper_new (shrinks[__i__], "NV12,400x400", "");
  g_autoptr (Picture) input = picture_new (&rig->info);

  FOR_EACH_SAMPLE (input, 0, x, y)
    AT (input, 0, x, y) = 128 + 100 * sin (2.5 * x + 0.9 * y);

  g_autoptr (Picture) output =
      warper_check_picture (rig, input, LAYOUT_DEFAULT);

  for (gint i = 0; i < 30 * 30; i++)
    fail_if (fabs (AT (output, 0, 185 + i % 30, 185 + i / 30) - 128) > 4);
}
GST_END_TEST;

static Picture *
warp_white (Rig *rig)
{
  g_autoptr (Picture) input = picture_new (&rig->info);

  FOR_EACH_SAMPLE (input, 0, x, y)
    AT (input, 0, x, y) = 235;
  return converter_run (rig, picture_to_buffer (input, LAYOUT_DEFAULT));
}

/* Beyond its fold, this distortion would draw the picture again. The rim is a
 * circle whose edge pixels are grey. */
GST_START_TEST (test_a_lens_ends_at_its_fold)
{
  g_autoptr (Rig) rig = warper_new (
      "lens=pinhole distortion=-0.5,0,0,0 zoom=0.5", "NV12,200x200", "");
  g_autoptr (Picture) output = warp_white (rig);
  gdouble radius = 50 * tan (39 * G_PI / 180);

  FOR_EACH_SAMPLE (output, 0, x, y) {
    gdouble share = CLAMP (radius + 0.5 - hypot (x - 99.5, y - 99.5), 0, 1);

    fail_if (
        fabs (AT (output, 0, x, y) - 16 - 219 * share) > 8, "%d, %d", x, y);
  }
}
GST_END_TEST;

GST_START_TEST (test_transparent_colour_stays_hidden)
{
  g_autoptr (Rig) rig = warper_new ("", "BGRA,171x93", "");
  g_autoptr (Picture) input = picture_new (&rig->info);

  FOR_EACH_SAMPLE (input, 0, x, y) {
    gboolean is_opaque = (x / 5 + y / 3) % 2;

    AT (input, 0, x, y) = is_opaque ? 0 : 255;
    AT (input, 1, x, y) = AT (input, 3, x, y) = is_opaque ? 255 : 0;
  }
  for (guint i = 0; i < 2; i++) {
    set_properties (
        rig->filter, i ? "zoom=0.5" : "rotation=10 border-color=0x00ff0000");

    g_autoptr (Picture) output =
        warper_check_picture (rig, input, LAYOUT_DEFAULT);

    FOR_EACH_SAMPLE (output, 0, x, y)
      fail_if (AT (output, 3, x, y) > 2 && AT (output, 0, x, y) > 0);
  }
}
GST_END_TEST;

/* The picture is white and the border black, so anything else was read from
 * outside the frame, or is a NaN. */
GST_START_TEST (test_wild_values)
{
  static const gchar *const wild[] = { "shift-x=1e308 rotation=-1e308",
    "shift-y=-3e9", "matrix=1e300,0,0,0,1e300,0,0,0,1e290",
    "matrix=1e-30,0,50,0,1e-30,50,0,0,1", "matrix=0,0,1,1,0,0,0,1,0",
    "matrix=1e6,999999,-1e8,1e6,1e6,-1e8,0,0,1",
    "corners=-1e30,-1e30,1,-1e30,1,1,-1e30,1",
    "corners=0.5,0.5,0.5001,0.5,1,1,0,1",
    "lens=pinhole distortion=1e300,-1e300,1e300,1e30,1",
    "lens=pinhole distortion=0,0,900,-900,0,-1,0,0,50,50,50,50,1.57,3",
    "lens=fisheye camera-matrix=1e-9,0,-1e6,0,1e6,0,0,0,1",
    "lens=fisheye lens-fov=360 fov=360 zoom=0.1",
    "lens=equirectangular lens-fov=1 fov=1e-300 pan=1e308",
    "lens=equirectangular view=panorama matrix=999,0,-99900,0,1,0,0,0,1" };
  g_autoptr (Rig) rig = warper_new ("", "NV12,200x120", "");

  for (guint i = 0; i < G_N_ELEMENTS (wild); i++) {
    rig_configure (rig, wild[i]);

    g_autoptr (Picture) output = warp_white (rig);

    FOR_EACH_SAMPLE (output, 0, x, y)
      fail_if (AT (output, 0, x, y) < 16 || AT (output, 0, x, y) > 235 ||
              AT (output, 1, x / 2, y / 2) > 128,
          "%s", wild[i]);
  }
}
GST_END_TEST;

static Suite *
warp_suite (void)
{
  Suite *suite = suite_create ("warp");
  TCase *tcase = add_case (suite, "general");

  tcase_add_loop_test (tcase, test_as_opencv, 0, G_N_ELEMENTS (opencv));
  tcase_add_loop_test (tcase, test_maps, 0, G_N_ELEMENTS (maps));
  add_shared_loop_test (tcase, test_formats,
      is_full_run () ? N_FORMATS : G_N_ELEMENTS (kinds), 0);
  tcase_add_test (tcase, test_small_sizes);
  tcase_add_loop_test (tcase, test_far_from_the_origin, 0, 2);
  tcase_add_test (tcase, test_whole_pixels_stay_exact);
  tcase_add_test (tcase, test_a_lasting_map);
  tcase_add_loop_test (tcase, test_no_aliasing, 0, 3);
  tcase_add_test (tcase, test_a_lens_ends_at_its_fold);
  tcase_add_test (tcase, test_transparent_colour_stays_hidden);
  tcase_add_test (tcase, test_wild_values);
  return suite;
}

GST_CHECK_MAIN (warp)
