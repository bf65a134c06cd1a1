/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws how much each sample changes, and blends by that; see
 * kernels/steps/regions.cl. */

#include "gstclfeather.h"
#include "plan/gstclstate.h"
#include "video/gstclcolorimetry.h"
#include "video/gstclorigin.h"
#include "video/gstclsecond.h"
#include "video/gstclview.h"

#define BAND_ROWS 16

/* A second picture is stretched in stages through the work buffer, which is
 * several times faster for a small one, unless that takes more floats than this
 * and than the frame has pixels. */
#define MAX_STAGED_FLOATS (5 * 1024 * 1024)

#define N_FINDINGS 2

const GstClBinding gst_cl_neighbour_mask = { "mask", GST_CL_BINDING_IMAGE,
  "mask" };

static const GstClBinding mask = { "mask", GST_CL_BINDING_IMAGE, "mask" },
                          output = { "output", GST_CL_BINDING_IMAGE, "output" },
                          second = { "second", GST_CL_BINDING_PICTURE,
                            "second" },
                          findings = { "findings", GST_CL_BINDING_BUFFER,
                            "int" };

enum { EXAMINE, UNPACK, STRETCH, SAMPLE, MEASURE, DRAW, BLEND };

static const GstClKernelInfo kernels[] = {
  { "examine_second", { &gst_cl_params, &second, &findings } },
  { "unpack_second", { &gst_cl_params, &second, &findings, &gst_cl_work } },
  { "stretch_second", { &gst_cl_params, &gst_cl_work } },
  { "sample_second", { &gst_cl_params, &second, &findings, &mask } },
  { "measure_runs", { &gst_cl_params, &gst_cl_region_table, &gst_cl_work } },
  { "draw_mask",
      { &gst_cl_params, &gst_cl_region_table, &gst_cl_work, &mask } },
  { "blend", { &gst_cl_params, &gst_cl_source, &output, &mask } },
  { NULL },
};

/* The mask has a 16-bit share for each of the frame's samples. Components of
 * one size have the same plane. */
static GstClImage
describe_mask (const GstClImage *frame)
{
  const GstClComponent full = { 0, 16, 0, 16 };
  const GstClComponent chroma = { frame->format.x_shift > 0, 16, 0, 16 };
  GstClImage image = *frame;

  image.format = (GstClFormat){ { full, chroma, chroma, full }, .depth = 16,
    .word_size = 2, .x_shift = frame->format.x_shift,
    .y_shift = frame->format.y_shift };
  return image;
}

void
gst_cl_soft_mask_set_up (GstClPassStep *step, gboolean has_second)
{
  GstClPass *pass = step->pass;
  const GstClImage description = describe_mask (pass->source);
  GstClImage *image = gst_cl_plan_add_image (pass->plan, &description);

  gst_cl_bind_image (&pass->scope, &mask, image);
  gst_cl_bind_image (&pass->scope, &output, pass->plan->output);
  if (has_second)
    gst_cl_bind_image (&pass->scope, &gst_cl_neighbour_mask, image);
  gst_cl_pass_add_kernels (pass, "steps/regions.cl", kernels);
  gst_cl_pass_define (pass, "BAND_ROWS", BAND_ROWS);
}

/* The table has three parts: where each band's list starts, and where the last
 * one ends; the lists, which say where the band's regions are; and the regions.
 * Every position counts 32-bit words. */
static void
list_bands (GstClPassStep *step, const GArray *regions)
{
  const GstClRegion *all = (gconstpointer) regions->data;
  guint rows = step->pass->source->rows;
  guint n_bands = (rows + BAND_ROWS - 1) / BAND_ROWS;
  g_autofree guint32 *ends = g_new0 (guint32, n_bands + 1);

  for (guint i = 0; i < regions->len; i++) {
    for (gint band = all[i].area.y / BAND_ROWS;
         band * BAND_ROWS < all[i].area.y + all[i].area.h; band++)
      ends[band + 1]++;
  }
  ends[0] = n_bands + 1;
  for (guint band = 0; band < n_bands; band++)
    ends[band + 1] += ends[band];

  gsize place = ends[n_bands];
  guint32 *table = gst_cl_bind_zeros (&step->pass->scope, &gst_cl_region_table,
      place * sizeof (guint32) + regions->len * sizeof (GstClRegion));

  memcpy (table, ends, (n_bands + 1) * sizeof (guint32));
  for (guint i = 0; i < regions->len; i++) {
    for (gint band = all[i].area.y / BAND_ROWS;
         band * BAND_ROWS < all[i].area.y + all[i].area.h; band++)
      table[ends[band]++] = place;
    memcpy (table + place, &all[i], sizeof (GstClRegion));
    place += sizeof (GstClRegion) / sizeof (guint32);
  }
}

void
gst_cl_soft_mask_make_table (GstClPassStep *step, const GArray *regions)
{
  GstClRegionValues *values = step->values;

  values->run_reach = gst_cl_feather_make_table (step, regions);
  if (values->run_reach == 0)
    list_bands (step, regions);
}

/* These kernels take both fields at once. */
static void
run (GstClPass *pass, guint kernel, gsize width, gsize rows)
{
  gst_cl_pass_dispatch_pieces (pass, &kernels[kernel], width * rows);
}

/* Whether a picture with alpha is read by its alpha or by its luma depends on
 * what all pictures of its stream have shown so far. */
static void
examine (GstClPassStep *step, const GstClPicture *picture)
{
  const GstClLayout layout = { .size = N_FINDINGS * sizeof (gint32) };
  const GstClViewAxis *axes = ((GstClRegionValues *) step->values)->view.axes;
  GstClRegionHistory *history = step->history;
  GstClPass *pass = step->pass;

  if (history->stream != picture->stream)
    g_clear_pointer (&history->findings, gst_memory_unref);
  if (!gst_cl_bind_memory (
          &pass->scope, &findings, &history->findings, &layout) ||
      history->examined_picture != picture->id)
    run (pass, EXAMINE, axes[0].length, axes[1].length);
  history->stream = picture->stream;
  history->examined_picture = picture->id;
}

static void
find_luma_gains (const GstClImage *image, gfloat *gains)
{
  GstClAffine rgb = gst_cl_get_decoding (image);
  gdouble kr = image->colour.kr, kb = image->colour.kb;

  /* Chroma's gains are exactly 0, so that the kernels need not read it. */
  for (guint i = 0; i < 4; i++)
    gains[i] = !image->format.is_rgb && (i == 1 || i == 2)
        ? 0
        : (gfloat) (kr * rgb.rows[0][i] + (1 - kr - kb) * rgb.rows[1][i] +
              kb * rgb.rows[2][i]);
}

/* Returns the floats of the work buffer that it takes. */
static gsize
read_second (
    GstClPassStep *step, const GstClSecond *attached, gsize width, gsize rows)
{
  GstClPass *pass = step->pass;
  GstClRegionValues *values = step->values;
  const GstClFrame *input = gst_cl_pass_get_input (pass);
  const GstClImage *image =
      gst_cl_bind_picture (&pass->scope, &second, attached->picture);
  const GstClViewAxis *axes = values->view.axes;

  values->view = gst_cl_view_new (image, &attached->mask_placement,
      gst_cl_get_picture_area (input->buffer, input->info), pass->source->width,
      pass->source->rows);
  find_luma_gains (image, values->luma_gains);
  if (image->format.has_alpha)
    examine (step, attached->picture);

  gsize floats = (width + axes[0].length) * axes[1].length;

  values->is_sampled = floats > MAX (MAX_STAGED_FLOATS, width * rows);
  if (values->is_sampled) {
    run (pass, SAMPLE, width, rows);
    return 0;
  }
  run (pass, UNPACK, axes[0].length, axes[1].length);
  run (pass, STRETCH, width, axes[1].length);
  return floats;
}

void
gst_cl_soft_mask_draw (GstClPassStep *step, gboolean has_second)
{
  GstClPass *pass = step->pass;
  GstClRegionValues *values = step->values;
  const GstClSecond *attached = has_second && !values->is_whole
      ? gst_cl_second_meta_get (gst_cl_pass_get_input (pass)->buffer)
      : NULL;
  gsize width = GST_ROUND_UP_4 (pass->source->width), rows = pass->source->rows;
  gsize run_rows =
      values->run_reach > 0 ? rows + 2 * (gsize) values->run_reach : 0;

  values->view = (GstClView){ 0 };
  values->n_fields = pass->n_fields;
  values->is_sampled = FALSE;
  values->distances = attached ? read_second (step, attached, width, rows) : 0;
  gst_cl_pass_reserve_work (
      pass, MAX (values->distances + width / 4 * run_rows, 1));

  /* A work-item of either takes four columns; one of DRAW takes all the rows of
   * a block. */
  if (run_rows > 0)
    run (pass, MEASURE, width / 4, run_rows);
  run (pass, DRAW, width / 4, gst_cl_image_count (pass->source, 1, 1));
}

void
gst_cl_soft_mask_apply (GstClPassStep *step)
{
  const GstClLayerParams *first = step->pass->params.layers;

  run (step->pass, BLEND, first->units, first->rows);
}
