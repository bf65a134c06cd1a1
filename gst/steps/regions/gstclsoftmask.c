/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws how much each sample changes, and blends by that; see
 * kernels/steps/regions.cl. */

#include "gstclfeather.h"
#include "video/gstclsamples.h"
#include "plan/gstclsecondview.h"
#include "plan/gstclstate.h"

#define BAND_ROWS 16

/* A second picture is stretched in stages through the work buffer, which is
 * several times faster for a small one, unless that takes more floats than this
 * and than the frame has pixels. */
#define MAX_STAGED_FLOATS (5 * 1024 * 1024)

#define N_FINDINGS 2

#define TAKES_MASK (GST_CL_TAKES_PARAMS | GST_CL_TAKES_MASK)
#define TAKES_WORK (GST_CL_TAKES_PARAMS | GST_CL_TAKES_WORK)
#define READS_SECOND (GST_CL_TAKES_SECOND | GST_CL_TAKES_FINDINGS)

enum { EXAMINE, UNPACK, STRETCH, SAMPLE, MEASURE, DRAW, BLEND };

static const GstClKernelInfo kernels[] = {
  { "examine_second", GST_CL_TAKES_PARAMS | READS_SECOND },
  { "unpack_second", TAKES_WORK | READS_SECOND },
  { "stretch_second", TAKES_WORK | GST_CL_TAKES_SECOND },
  { "sample_second", TAKES_MASK | READS_SECOND },
  { "measure_runs", TAKES_WORK | GST_CL_TAKES_TABLES },
  { "draw_mask",
      TAKES_MASK | GST_CL_TAKES_TABLES | GST_CL_TAKES_WORK |
          GST_CL_TAKES_SECOND },
  { "blend", TAKES_MASK | GST_CL_TAKES_PICTURES },
  { NULL },
};

void
gst_cl_soft_mask_set_up (GstClPassStep *step)
{
  GstClPass *pass = step->pass;
  GstVideoRectangle whole = gst_cl_get_whole_area (&pass->format->info);
  const GstVideoFormatInfo *finfo = pass->format->info.finfo;
  GstClLayout *layout = &pass->mask_layout;

  pass->kernels = kernels;
  pass->files = "second.h second.cl mask.cl secondmask.cl feather.cl";
  gst_cl_pass_define (pass, "BAND_ROWS", BAND_ROWS);
  gst_cl_pass_define (pass, "CHROMA_WIDTH", 1 << finfo->w_sub[1]);
  gst_cl_pass_define (pass, "CHROMA_HEIGHT", 1 << finfo->h_sub[1]);

  /* Without subsampling, chroma has luma's plane. */
  for (guint i = 0; i < 2; i++) {
    gint width = GST_VIDEO_SUB_SCALE (finfo->w_sub[i], whole.w);
    gsize rows = GST_VIDEO_SUB_SCALE (finfo->h_sub[i], whole.h);

    layout->offsets[i] = finfo->w_sub[i] > 0 ? layout->size : 0;
    layout->strides[i] = GST_ROUND_UP_32 (width) * (gint) sizeof (guint16);
    layout->size = layout->offsets[i] + layout->strides[i] * rows;
  }
}

/* The table has, in words: where each band's list starts and the last ends, the
 * lists of where regions are, and the regions. */
static void
list_bands (GstClPassStep *step, const GArray *regions)
{
  const GstClRegion *all = (gconstpointer) regions->data;
  guint rows = gst_cl_get_whole_area (&step->pass->format->info).h;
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
  guint32 *table = gst_cl_pass_step_new_table (
      step, place * sizeof (guint32) + regions->len * sizeof (GstClRegion));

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

/* Whether a picture with alpha is read by that depends on all of its stream. */
static void
examine (GstClPassStep *step, const GstClPicture *picture)
{
  const GstClLayout layout = { .size = N_FINDINGS * sizeof (gint32) };
  GstClRegionHistory *history = step->history;
  GstClPass *pass = step->pass;
  gboolean is_kept;

  if (history && history->stream != picture->stream)
    g_clear_pointer (&history->findings, gst_memory_unref);
  pass->findings_resource = gst_cl_pass_use_memory (
      pass, history ? &history->findings : NULL, &layout, &is_kept);
  if (!history || !is_kept || history->examined_picture != picture->id)
    run (pass, EXAMINE, pass->second.axes[0].length,
        pass->second.axes[1].length);
  if (history) {
    history->stream = picture->stream;
    history->examined_picture = picture->id;
  }
}

/* Returns the floats of the work buffer that it takes. */
static gsize
read_second (
    GstClPassStep *step, const GstClPicture *picture, gsize width, gsize rows)
{
  GstClPass *pass = step->pass;
  GstClRegionValues *values = step->values;
  const GstClSecondAxisParams *axes = pass->second.axes;
  gsize floats = (width + axes[0].length) * axes[1].length;

  if (gst_cl_has_alpha (picture->info.finfo))
    examine (step, picture);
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
gst_cl_soft_mask_draw (GstClPassStep *step, gboolean wants_second)
{
  GstClPass *pass = step->pass;
  GstClRegionValues *values = step->values;
  const GstVideoFormatInfo *finfo = pass->format->info.finfo;
  const GstClSecond *second = wants_second && !values->is_whole
      ? gst_cl_second_meta_get (pass->job->frames[GST_CL_RESOURCE_INPUT].buffer)
      : NULL;
  GstVideoRectangle whole = gst_cl_get_whole_area (&pass->format->info);
  gsize width = GST_ROUND_UP_4 (whole.w);
  gsize run_rows = values->run_reach > 0 ? whole.h + 2 * values->run_reach : 0;

  gst_cl_pass_select (pass, whole, 0, 1);
  gst_cl_pass_view_mask (pass, second);
  pass->findings_resource = GST_CL_RESOURCE_NONE;
  values->n_fields = pass->n_fields;
  values->is_sampled = FALSE;
  values->distances =
      second ? read_second (step, second->picture, width, whole.h) : 0;
  gst_cl_pass_reserve_work (
      pass, MAX (values->distances + width / 4 * run_rows, 1));

  /* Both take groups of four columns, and the second a row of blocks. */
  if (run_rows > 0)
    run (pass, MEASURE, width / 4, run_rows);
  run (pass, DRAW, width / 4, GST_VIDEO_SUB_SCALE (finfo->h_sub[1], whole.h));
}

void
gst_cl_soft_mask_apply (GstClPassStep *step)
{
  const GstClLayerParams *first = step->pass->params.layers;

  run (step->pass, BLEND, first->units, first->rows);
}
