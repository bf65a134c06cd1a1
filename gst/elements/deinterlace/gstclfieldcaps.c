/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclfieldcaps.h"

#include "elements/gstclcaps.h"
#include "video/gstclformat.h"

#define MODE "interlace-mode"
#define PROGRESSIVE "progressive"
#define INTERLACED "{ interleaved, mixed, alternate }"
#define EITHER "{ interleaved, mixed, alternate, progressive }"

static GstCaps *
select_modes (const GstCaps *caps, const gchar *modes)
{
  g_autofree gchar *text =
      g_strconcat ("video/x-raw(ANY), " MODE "=", modes, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

  return gst_caps_intersect_full (
      (GstCaps *) caps, wanted, GST_CAPS_INTERSECT_FIRST);
}

/* Multiplies a fraction, a range or a list in place. What would overflow is as
 * good as endless, and stays. */
static void
scale_rates (GValue *rates, gint n, gint d) /* NOLINT(misc-no-recursion) */
{
  if (GST_VALUE_HOLDS_LIST (rates)) {
    for (guint i = 0; i < gst_value_list_get_size (rates); i++)
      scale_rates ((GValue *) gst_value_list_get_value (rates, i), n, d);
  } else if (GST_VALUE_HOLDS_FRACTION_RANGE (rates)) {
    const GValue *max = gst_value_get_fraction_range_max (rates);

    scale_rates ((GValue *) gst_value_get_fraction_range_min (rates), n, d);
    if (gst_value_get_fraction_numerator (max) < G_MAXINT)
      scale_rates ((GValue *) max, n, d);
  } else if (GST_VALUE_HOLDS_FRACTION (rates) &&
      gst_util_fraction_multiply (gst_value_get_fraction_numerator (rates),
          gst_value_get_fraction_denominator (rates), n, d, &n, &d)) {
    gst_value_set_fraction (rates, n, d);
  }
}

/* Adds frames like those of the caps, with other modes and n/d of their rate.
 */
static void
add_changed (
    GstCaps **result, const GstCaps *caps, const gchar *modes, gint n, gint d)
{
  GstCaps *changed = gst_cl_caps_set_modes (caps, modes);

  for (guint i = 0; i < gst_caps_get_size (changed); i++) {
    const GValue *rates = gst_structure_get_value (
        gst_caps_get_structure (changed, i), "framerate");

    if (rates)
      scale_rates ((GValue *) rates, n, d);
  }
  *result = gst_caps_merge (*result, changed);
}

static gboolean
may_double (GstClFieldRules rules)
{
  return rules.fields == GST_CL_FIELDS_ALL ||
      rules.fields == GST_CL_FIELDS_AUTO;
}

static gboolean
is_forced (GstClFieldRules rules)
{
  return rules.mode == GST_CL_MODE_INTERLACED;
}

static GstCaps *
deinterlace (const GstCaps *input, GstClFieldRules rules)
{
  g_autoptr (GstCaps) taken =
      select_modes (input, is_forced (rules) ? EITHER : INTERLACED);
  GstCaps *result = gst_caps_new_empty ();

  if (may_double (rules))
    add_changed (&result, taken, PROGRESSIVE, 2, 1);
  if (rules.fields != GST_CL_FIELDS_ALL)
    add_changed (&result, taken, PROGRESSIVE, 1, 1);
  return result;
}

static GstCaps *
interlace (const GstCaps *output, GstClFieldRules rules)
{
  g_autoptr (GstCaps) made = select_modes (output, PROGRESSIVE);
  const gchar *modes = is_forced (rules) ? "{ progressive, interleaved, mixed }"
                                         : "{ interleaved, mixed }";
  GstCaps *result = gst_caps_new_empty ();

  for (gint divisor = may_double (rules) ? 2 : 1;
       divisor > (rules.fields == GST_CL_FIELDS_ALL); divisor--) {
    add_changed (&result, made, modes, 1, divisor);
    add_changed (&result, made, "alternate", 1, divisor);
  }
  return result;
}

static GstCaps *
select_passing (const GstCaps *caps, GstClFieldRules rules)
{
  if (rules.mode == GST_CL_MODE_AUTO_STRICT)
    return select_modes (caps, PROGRESSIVE);
  return is_forced (rules) ? gst_caps_new_empty () : gst_caps_copy (caps);
}

/* Downstream is also offered the input's own rate. A link that needs it can
 * then be made, and fails with an error that says why. */
GstCaps *
gst_cl_field_caps_transform (
    const GstCaps *caps, GstPadDirection direction, GstClFieldRules rules)
{
  GstCaps *passing = select_passing (caps, rules);

  if (rules.mode == GST_CL_MODE_DISABLED)
    return passing;
  if (direction == GST_PAD_SRC)
    return gst_caps_merge (passing, interlace (caps, rules));
  if (rules.fields == GST_CL_FIELDS_ALL)
    rules.fields = GST_CL_FIELDS_AUTO;
  return gst_caps_merge (deinterlace (caps, rules), passing);
}

GstCaps *
gst_cl_field_caps_list_outputs (const GstCaps *input, GstClFieldRules rules)
{
  GstCaps *passing = select_passing (input, rules);

  return rules.mode != GST_CL_MODE_DISABLED &&
          (is_forced (rules) || gst_cl_caps_are_interlaced (input))
      ? gst_caps_merge (deinterlace (input, rules), passing)
      : passing;
}

G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
      g_error_new_valist (
          GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, format, arguments));
  va_end (arguments);
  return FALSE;
}

static gboolean
check_rate (const GstCaps *input, const GstCaps *accepted,
    GstClFieldRules rules, GError **error)
{
  g_autoptr (GstCaps) made = deinterlace (input, rules);
  g_autoptr (GstCaps) progressive = select_modes (accepted, PROGRESSIVE);
  g_autofree gchar *best = NULL;

  for (guint i = 0; i < gst_caps_get_size (made); i++) {
    const GValue *rate =
        gst_structure_get_value (gst_caps_get_structure (made, i), "framerate");
    g_autofree gchar *text = rate ? gst_value_serialize (rate) : NULL;

    if (!text || !GST_VALUE_HOLDS_FRACTION (rate) ||
        gst_cl_caps_allow (progressive, "framerate", text))
      return TRUE;
    if (!best)
      best = g_steal_pointer (&text);
  }
  return !best ||
      refuse (error,
          "Deinterlacing gives %s frames a second, which downstream does not "
          "take. %s",
          best,
          rules.fields == GST_CL_FIELDS_ALL
              ? "Set fields=auto to allow the input's own rate, or add "
                "videorate"
              : "Add videorate");
}

gboolean
gst_cl_field_caps_check (const GstCaps *input, const GstCaps *accepted,
    GstClFieldRules rules, GError **error)
{
  const gchar *format = gst_caps_get_size (input) == 0 ||
          !gst_structure_has_name (
              gst_caps_get_structure (input, 0), "video/x-raw")
      ? NULL
      : gst_structure_get_string (gst_caps_get_structure (input, 0), "format");

  if (format &&
      !gst_cl_caps_allow (input, "format", "{ " GST_CL_DEVICE_FORMATS " }"))
    return refuse (error,
        "The format %s cannot be deinterlaced; convert it with clconvertscale "
        "first",
        format);
  if (rules.mode == GST_CL_MODE_DISABLED ||
      !(is_forced (rules) || gst_cl_caps_are_interlaced (input)))
    return TRUE;
  if (!gst_cl_caps_allow (input, MODE, EITHER))
    return !gst_cl_caps_allow_fields (input) ||
        refuse (error,
            "Frames with interlace-mode=fields cannot be deinterlaced; the "
            "mode must be interleaved, mixed or alternate");
  if (gst_cl_caps_allow (accepted, MODE, PROGRESSIVE))
    return check_rate (input, accepted, rules, error);
  return rules.mode == GST_CL_MODE_AUTO || gst_caps_is_empty (accepted) ||
      refuse (error,
          "Downstream takes no progressive frames; set mode=auto to pass "
          "interlaced ones on");
}
