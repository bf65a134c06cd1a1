/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldiscovery.h"

#include <string.h>

#define MAX_PLATFORMS 32
#define MAX_DEVICES_PER_PLATFORM 64
#define NAME_PREFIX "name:"

#define INSTALL_ADVICE                                                         \
  "Install your GPU's OpenCL driver (on Debian and Ubuntu: "                   \
  "nvidia-opencl-icd, intel-opencl-icd or mesa-opencl-icd), or PoCL "          \
  "(pocl-opencl-icd) to run on the CPU. In a container, the driver must also " \
  "be listed in /etc/OpenCL/vendors."
#define MESA_ADVICE                                                          \
  "Mesa offers a usable device only if RUSTICL_ENABLE names its driver, as " \
  "in RUSTICL_ENABLE=radeonsi (or iris, panfrost, freedreno, asahi)."
#define POCL_ADVICE                                                         \
  "PoCL is installed but offers no device, as when it cannot write to its " \
  "cache, %s; set POCL_CACHE_DIR to a folder that it can write to."

#define POCL_PLATFORM "Portable Computing Language"

typedef struct {
  cl_device_id id;
  cl_device_type type;
  gchar *name;
  const gchar *flaw; /* why it cannot be used, or NULL */
} Candidate;

static void
clear_candidate (gpointer candidate)
{
  g_free (((Candidate *) candidate)->name);
}

static gboolean
lacks (cl_device_id id, cl_device_info name)
{
  cl_bool value = CL_TRUE;

  clGetDeviceInfo (id, name, sizeof (value), &value, NULL);
  return !value;
}

static const gchar *
find_flaw (cl_device_id id)
{
  g_autofree gchar *version = gst_cl_device_text (id, CL_DEVICE_VERSION);
  g_autofree gchar *profile = gst_cl_device_text (id, CL_DEVICE_PROFILE);
  g_autofree gchar *extensions = gst_cl_device_text (id, CL_DEVICE_EXTENSIONS);

  if (g_str_has_prefix (version, "OpenCL 1.0") ||
      g_str_has_prefix (version, "OpenCL 1.1"))
    return "older than OpenCL 1.2";
  if (lacks (id, CL_DEVICE_COMPILER_AVAILABLE))
    return "no compiler";
  if (lacks (id, CL_DEVICE_ENDIAN_LITTLE))
    return "big-endian";
  if (g_str_equal (profile, "EMBEDDED_PROFILE") &&
      !strstr (extensions, "cles_khr_int64"))
    return "no 64-bit integers";
  return NULL;
}

static void
add_platform (
    GArray *candidates, cl_platform_id platform, gboolean *is_pocl_idle)
{
  cl_device_id ids[MAX_DEVICES_PER_PLATFORM];
  cl_uint n_ids = 0;

  /* A driver whose hardware is missing must not stop the search of the other
   * platforms. */
  if (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, G_N_ELEMENTS (ids), ids,
          &n_ids) != CL_SUCCESS) {
    gchar name[sizeof (POCL_PLATFORM)] = "";

    clGetPlatformInfo (platform, CL_PLATFORM_NAME, sizeof (name), name, NULL);
    *is_pocl_idle |= strncmp (name, POCL_PLATFORM, sizeof (name)) == 0;
    return;
  }

  for (guint i = 0; i < MIN (n_ids, G_N_ELEMENTS (ids)); i++) {
    Candidate found = { ids[i], 0, gst_cl_device_text (ids[i], CL_DEVICE_NAME),
      find_flaw (ids[i]) };

    clGetDeviceInfo (
        ids[i], CL_DEVICE_TYPE, sizeof (found.type), &found.type, NULL);
    if (found.flaw)
      GST_INFO ("skipping %s: %s", found.name, found.flaw);
    g_array_append_val (candidates, found);
  }
}

static GArray *
list_candidates (gboolean *is_pocl_idle)
{
  /* Some drivers start up inside these calls, and not thread-safely. */
  static GMutex lock;
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint n_platforms = 0;

  g_array_set_clear_func (candidates, clear_candidate);
  g_mutex_lock (&lock);
  if (clGetPlatformIDs (MAX_PLATFORMS, platforms, &n_platforms) == CL_SUCCESS) {
    for (guint i = 0; i < MIN (n_platforms, MAX_PLATFORMS); i++)
      add_platform (candidates, platforms[i], is_pocl_idle);
  }
  g_mutex_unlock (&lock);
  return candidates;
}

/* NULL for a device that cannot be used. */
static cl_device_id
get_id (GArray *candidates, guint index)
{
  const Candidate *candidate = &g_array_index (candidates, Candidate, index);

  return candidate->flaw ? NULL : candidate->id;
}

static cl_device_id
find_by_type (GArray *candidates, cl_device_type type)
{
  for (guint i = 0; i < candidates->len; i++) {
    if (g_array_index (candidates, Candidate, i).type & type &&
        get_id (candidates, i))
      return get_id (candidates, i);
  }
  return NULL;
}

static cl_device_id
find_by_name (GArray *candidates, const gchar *part)
{
  g_autofree gchar *wanted = g_ascii_strdown (part, -1);

  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index (candidates, Candidate, i);
    g_autofree gchar *name = g_ascii_strdown (candidate->name, -1);

    if (strstr (name, wanted) && !candidate->flaw)
      return candidate->id;
  }
  return NULL;
}

gboolean
gst_cl_selector_is_auto (const gchar *selector)
{
  return *selector == '\0' || g_ascii_strcasecmp (selector, "auto") == 0;
}

static cl_device_id
choose (GArray *candidates, const gchar *selector)
{
  if (gst_cl_selector_is_auto (selector)) {
    cl_device_id gpu = find_by_type (candidates, CL_DEVICE_TYPE_GPU);

    return gpu ? gpu : find_by_type (candidates, CL_DEVICE_TYPE_ALL);
  }
  if (g_ascii_strcasecmp (selector, "gpu") == 0)
    return find_by_type (candidates, CL_DEVICE_TYPE_GPU);
  if (g_ascii_strcasecmp (selector, "cpu") == 0)
    return find_by_type (candidates, CL_DEVICE_TYPE_CPU);
  if (selector[strspn (selector, "0123456789")] == '\0') {
    guint64 index = g_ascii_strtoull (selector, NULL, 10);

    return index < candidates->len ? get_id (candidates, index) : NULL;
  }
  if (g_str_has_prefix (selector, NAME_PREFIX))
    selector += strlen (NAME_PREFIX);
  return find_by_name (candidates, selector);
}

static gchar *
describe_candidates (GArray *candidates)
{
  GString *text = g_string_new (candidates->len ? "" : "none");

  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index (candidates, Candidate, i);
    const gchar *kind = candidate->type & CL_DEVICE_TYPE_GPU ? "gpu"
        : candidate->type & CL_DEVICE_TYPE_CPU               ? "cpu"
                                                             : "other";

    g_string_append_printf (text, "%s%u: %s (%s%s%s)", i ? "; " : "", i,
        candidate->name, kind, candidate->flaw ? ", unusable: " : "",
        candidate->flaw ? candidate->flaw : "");
  }
  return g_string_free (text, FALSE);
}

static gboolean
add_once (GPtrArray *ids, cl_device_id id)
{
  if (id && !g_ptr_array_find (ids, id, NULL))
    g_ptr_array_add (ids, id);
  return id != NULL;
}

static gboolean
add_matches (GPtrArray *ids, GArray *candidates, const gchar *selector)
{
  if (g_ascii_strcasecmp (selector, "all") != 0)
    return add_once (ids, choose (candidates, selector));

  for (guint i = 0; i < candidates->len; i++)
    add_once (ids, get_id (candidates, i));
  return ids->len > 0;
}

static gchar *
make_advice (gboolean is_pocl_idle)
{
  if (!is_pocl_idle)
    return g_strdup (INSTALL_ADVICE " " MESA_ADVICE);

  g_autofree gchar *usual =
      g_build_filename (g_get_user_cache_dir (), "pocl", NULL);
  const gchar *chosen = g_getenv ("POCL_CACHE_DIR");
  g_autofree gchar *folder = g_filename_display_name (chosen ? chosen : usual);

  return g_strdup_printf (POCL_ADVICE " " MESA_ADVICE, folder);
}

GPtrArray *
gst_cl_find_devices (const gchar *selector, GError **error)
{
  gboolean is_pocl_idle = FALSE;
  g_autoptr (GArray) candidates = list_candidates (&is_pocl_idle);
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  g_auto (GStrv) items = g_strsplit (*selector ? selector : "auto", ",", -1);

  for (gchar **item = items; *item; item++) {
    gboolean is_stray_comma = *g_strstrip (*item) == '\0' && ids->len > 0;

    if (!is_stray_comma && !add_matches (ids, candidates, *item)) {
      g_autofree gchar *found = describe_candidates (candidates);
      g_autofree gchar *advice = make_advice (is_pocl_idle);

      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
          "No OpenCL device matches \"%s\". Devices found: %s. %s", *item,
          found, advice);
      return NULL;
    }
  }
  return g_steal_pointer (&ids);
}
