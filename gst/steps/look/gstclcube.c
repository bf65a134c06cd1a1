/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcube.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "plan/gstcltext.h"

#define MAX_FILE_SIZE (512 * GST_CL_MEBIBYTE)
#define MAX_SHAPER_SIZE 65536
#define MAX_CUBE_SIZE 256
#define MAX_ROWS \
  (MAX_SHAPER_SIZE + MAX_CUBE_SIZE * MAX_CUBE_SIZE * MAX_CUBE_SIZE)
#define MAX_QUOTED_BYTES 40
#define MAX_SKIPPED_BYTES 200

#define SEPARATORS " \t,"
#define LINE_ENDS "\r\n"
#define COMMENT "#"

/* Black and white at 10 bits, as shares of the full range. */
#define VIDEO_BLACK (64.0 / 1023)
#define VIDEO_SPAN (876.0 / 1023)

typedef struct {
  gdouble low[3], high[3];
  guint line; /* that last set it; 0 if none has */
} Domain;

typedef struct {
  const gchar *name, *next;
  guint line;
  GError **error;

  guint shaper_size, cube_size;
  Domain domain, shaper_range, cube_range;
  gboolean has_video_input, has_video_output;
  GArray *rows;
  guint last_row_line, first_excess_line;
  GString *skipped;
} Reader;

G_GNUC_PRINTF (3, 4)
static gboolean
refuse (const Reader *self, guint line, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (self->error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "%s:%u: %s", self->name, line, cause);
  return FALSE;
}

/* Moves to the line's next word, and returns its length: 0 if there is none. */
static gsize
find_word (Reader *self)
{
  self->next += strspn (self->next, SEPARATORS);
  return strcspn (self->next, SEPARATORS LINE_ENDS COMMENT);
}

static gchar *
quote_word (Reader *self)
{
  gsize length = find_word (self);

  return g_utf8_make_valid (
      self->next, (gssize) MIN (length, MAX_QUOTED_BYTES));
}

/* Commas may split numbers too. In a line of too many, with no point, those
 * between digits are decimal. */
static gboolean
has_decimal_commas (const gchar *line)
{
  gsize length = strcspn (line, LINE_ENDS COMMENT);

  for (gsize i = 1; i < length; i++) {
    if (line[i] == ',' && g_ascii_isdigit (line[i - 1]) &&
        g_ascii_isdigit (line[i + 1]))
      return !memchr (line, '.', length);
  }
  return FALSE;
}

/* The rest of the line must be so many numbers. */
static gboolean
read_numbers (Reader *self, gdouble *numbers, guint count)
{
  const gchar *line = self->next;
  guint found = 0;

  for (gsize length; (length = find_word (self)) > 0; found++) {
    gchar *end;
    gdouble number = g_ascii_strtod (self->next, &end);

    if ((found == count || *end == ';') && has_decimal_commas (line))
      return refuse (self, self->line,
          "the numbers have decimal commas; write 0.5, not 0,5");
    /* Microsoft's C library writes 1.#INF, which is no comment. */
    if (end != self->next + length || (*end == '#' && end[-1] == '.') ||
        !(fabs (number) <= FLT_MAX)) {
      g_autofree gchar *word = quote_word (self);

      return refuse (self, self->line, "\"%s\" is not a finite number", word);
    }
    if (found < count)
      numbers[found] = number;
    self->next = end;
  }
  return found == count ||
      refuse (self, self->line, "expected %u numbers, found %u", count, found);
}

static guint
count_promised_rows (const Reader *self)
{
  return self->shaper_size +
      self->cube_size * self->cube_size * self->cube_size;
}

static gboolean
read_row (Reader *self)
{
  gdouble rgb[3] = { 0 };

  if (!read_numbers (self, rgb, 3))
    return FALSE;
  if (self->rows->len == MAX_ROWS)
    return refuse (self, self->line, "more rows than any table has");
  if (self->rows->len == count_promised_rows (self))
    self->first_excess_line = self->line;

  const gfloat entry[4] = { (gfloat) rgb[0], (gfloat) rgb[1], (gfloat) rgb[2] };

  g_array_append_vals (self->rows, entry, 1);
  self->last_row_line = self->line;
  return TRUE;
}

static gboolean
read_size (Reader *self, guint *size, guint largest)
{
  gdouble number = 0;

  if (!read_numbers (self, &number, 1))
    return FALSE;
  if (number < 2 || number > largest || number != floor (number))
    return refuse (self, self->line,
        "the size must be a whole number from 2 to %u", largest);
  *size = (guint) number;
  return TRUE;
}

static gboolean
read_bound (Reader *self, gdouble *bound)
{
  self->domain.line = self->line;
  return read_numbers (self, bound, 3);
}

static gboolean
read_range (Reader *self, Domain *range)
{
  gdouble ends[2] = { 0 };

  if (!read_numbers (self, ends, 2))
    return FALSE;
  *range = (Domain){ { ends[0], ends[0], ends[0] },
    { ends[1], ends[1], ends[1] }, self->line };
  return TRUE;
}

static gboolean
take_keyword (Reader *self, const gchar *keyword)
{
  gsize length = strlen (keyword);

  if (g_ascii_strncasecmp (self->next, keyword, length) != 0 ||
      g_ascii_isalnum (self->next[length]) || self->next[length] == '_')
    return FALSE;
  self->next += length;
  return TRUE;
}

static gboolean
read_keyword (Reader *self)
{
  if (take_keyword (self, "LUT_1D_SIZE"))
    return read_size (self, &self->shaper_size, MAX_SHAPER_SIZE);
  if (take_keyword (self, "LUT_3D_SIZE"))
    return read_size (self, &self->cube_size, MAX_CUBE_SIZE);
  if (take_keyword (self, "DOMAIN_MIN"))
    return read_bound (self, self->domain.low);
  if (take_keyword (self, "DOMAIN_MAX"))
    return read_bound (self, self->domain.high);
  if (take_keyword (self, "LUT_1D_INPUT_RANGE"))
    return read_range (self, &self->shaper_range);
  if (take_keyword (self, "LUT_3D_INPUT_RANGE"))
    return read_range (self, &self->cube_range);

  if (take_keyword (self, "LUT_IN_VIDEO_RANGE")) {
    self->has_video_input = TRUE;
  } else if (take_keyword (self, "LUT_OUT_VIDEO_RANGE")) {
    self->has_video_output = TRUE;
  } else if (!take_keyword (self, "TITLE") &&
      self->skipped->len < MAX_SKIPPED_BYTES) {
    g_autofree gchar *word = quote_word (self);

    g_string_append_printf (self->skipped, "%s%s (line %u)",
        self->skipped->len ? ", " : "", word, self->line);
  }
  return TRUE;
}

/* "nan" and "inf" start with a letter too. */
static gboolean
is_at_keyword (const Reader *self, gsize length)
{
  gchar *end;

  if (!g_ascii_isalpha (*self->next) && *self->next != '_')
    return FALSE;
  g_ascii_strtod (self->next, &end);
  return end != self->next + length;
}

static gboolean
read_lines (Reader *self)
{
  while (*self->next) {
    self->line++;

    gsize length = find_word (self);

    if (length > 0 &&
        !(is_at_keyword (self, length) ? read_keyword (self) : read_row (self)))
      return FALSE;
    self->next += strcspn (self->next, LINE_ENDS);
    self->next += *self->next == '\r';
    self->next += *self->next == '\n';
  }
  return TRUE;
}

static gboolean
check_row_count (const Reader *self)
{
  guint promised = count_promised_rows (self), found = self->rows->len;
  guint line = found > promised ? self->first_excess_line : self->last_row_line;

  if (line == 0)
    line = MAX (self->line, 1);
  if (promised == 0)
    return refuse (
        self, line, "no LUT_1D_SIZE or LUT_3D_SIZE: not a .cube file");
  return found == promised ||
      refuse (self, line, "the size calls for %u rows, but the file has %u",
          promised, found);
}

static gboolean
describe_table (
    const Reader *self, guint size, const Domain *domain, GstClCubeTable *table)
{
  table->size = size;
  for (guint c = 0; c < 3 && size > 0; c++) {
    if (domain->low[c] >= domain->high[c])
      return refuse (self, domain->line,
          "the domain is empty: its minimum must be below its maximum");
    table->low[c] = domain->low[c];
    table->high[c] = domain->high[c];
  }
  return TRUE;
}

/* DOMAIN_MIN and DOMAIN_MAX describe the input, so the first table. */
static gboolean
describe_tables (const Reader *self, GstClCube *cube)
{
  const Domain *first =
      self->shaper_range.line ? &self->shaper_range : &self->domain;
  const Domain *second = self->shaper_size > 0 || self->cube_range.line
      ? &self->cube_range
      : first;

  return describe_table (self, self->shaper_size, first, &cube->shaper) &&
      describe_table (self, self->cube_size, second, &cube->cube);
}

static gdouble
from_video_range (gdouble value)
{
  return (value - VIDEO_BLACK) / VIDEO_SPAN;
}

/* Both conversions are linear, so the first table's domain takes one, and the
 * last table's entries the other. */
static void
apply_video_ranges (const Reader *self, GstClCube *cube)
{
  GstClCubeTable *first = cube->shaper.size > 0 ? &cube->shaper : &cube->cube;
  gfloat (*entries)[4] = (gpointer) self->rows->data;

  for (guint c = 0; c < 3 && self->has_video_input; c++) {
    first->low[c] = from_video_range (first->low[c]);
    first->high[c] = from_video_range (first->high[c]);
  }
  for (guint i = cube->cube.size > 0 ? cube->shaper.size : 0;
       i < self->rows->len && self->has_video_output; i++) {
    for (guint c = 0; c < 3; c++)
      entries[i][c] =
          (gfloat) CLAMP (from_video_range (entries[i][c]), -FLT_MAX, FLT_MAX);
  }
}

static guint32
round_float (gfloat value, guint n_bits)
{
  /* Halved at most, so that rounding cannot reach infinity. */
  union {
    gfloat value;
    guint32 bits;
  } number = { CLAMP (value, -FLT_MAX / 2, FLT_MAX / 2) };

  return (number.bits + (1U << (31 - n_bits))) >> (32 - n_bits);
}

static GBytes *
pack_entries (GArray *rows, guint n_shaper_rows)
{
  gsize n_rows, n_words = 4 * (gsize) n_shaper_rows;
  gfloat (*entries)[4] = g_array_steal (rows, &n_rows);
  guint32 *words = (guint32 *) entries;

  for (gsize i = n_shaper_rows; i < n_rows; i++, n_words += 2) {
    guint32 blue = round_float (entries[i][2], 21);
    const guint32 packed[] = { round_float (entries[i][0], 22) << 10 |
          blue >> 11,
      round_float (entries[i][1], 21) << 11 | (blue & 0x7ff) };

    memcpy (words + n_words, packed, sizeof (packed));
  }
  return g_bytes_new_take (
      g_renew (guint32, words, n_words), n_words * sizeof (guint32));
}

GstClCube *
gst_cl_cube_parse (
    const gchar *name, const gchar *text, gsize length, GError **error)
{
  const Domain unit = { .high = { 1, 1, 1 } };
  g_autoptr (GstClCube) cube = g_new0 (GstClCube, 1);
  /* Grows with the rows that are there, whatever the header promises. */
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, 4 * sizeof (gfloat));
  g_autoptr (GString) skipped = g_string_new (NULL);
  Reader reader = { .name = name,
    .next = gst_cl_text_check (name, text, length, error),
    .error = error,
    .domain = unit,
    .cube_range = unit,
    .rows = rows,
    .skipped = skipped };

  if (!reader.next || !read_lines (&reader) || !check_row_count (&reader) ||
      !describe_tables (&reader, cube))
    return NULL;

  apply_video_ranges (&reader, cube);
  cube->entries = pack_entries (rows, cube->shaper.size);
  cube->skipped = skipped->len ? g_strdup (skipped->str) : NULL;
  return g_steal_pointer (&cube);
}

GstClCube *
gst_cl_cube_load (const gchar *path, GError **error)
{
  gsize length;
  g_autofree gchar *text =
      gst_cl_text_load (path, MAX_FILE_SIZE, &length, error);
  g_autofree gchar *name = g_filename_display_name (path);

  return text ? gst_cl_cube_parse (name, text, length, error) : NULL;
}

void
gst_cl_cube_free (GstClCube *cube)
{
  g_clear_pointer (&cube->entries, g_bytes_unref);
  g_free (cube->skipped);
  g_free (cube);
}
