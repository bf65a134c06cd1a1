/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process that compiles for the plugin; see engine/gstclcompiler.h. Its
 * standard input is a socket. */

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "engine/gstclkernels.h"
#include "engine/gstclmessage.h"
#include "opencl/gstcldiscovery.h"

#define IDLE_MILLISECONDS 5000
#define NICENESS 5

static void
reply (GstClMessageType type, gconstpointer data, gsize size)
{
  gst_cl_message_send (STDIN_FILENO, type, data, size);
}

static cl_device_id
find_device (GBytes *request)
{
  g_autoptr (GPtrArray) ids = gst_cl_find_devices ("all", NULL);
  g_autoptr (GVariant) parsed = gst_cl_request_parse (request);
  const gchar *wanted;

  g_variant_get_child (parsed, 0, "&s", &wanted);
  for (guint i = 0; ids && i < ids->len; i++) {
    g_autofree gchar *identity = gst_cl_device_identity (ids->pdata[i]);

    if (g_str_equal (identity, wanted))
      return ids->pdata[i];
  }
  return NULL;
}

/* Contexts stay open, since drivers keep their compiler's state in them. */
static void
compile (GBytes *request, GHashTable *contexts)
{
  cl_device_id id = find_device (request);
  g_autoptr (GBytes) binary = NULL;
  g_autoptr (GError) error = NULL;
  GstClKernels kernels;

  if (id && !g_hash_table_lookup (contexts, id))
    g_hash_table_insert (
        contexts, id, clCreateContext (NULL, 1, &id, NULL, NULL, NULL));

  cl_context context = g_hash_table_lookup (contexts, id);

  if (context)
    reply (GST_CL_MESSAGE_COMPILING, NULL, 0);
  if (context &&
      gst_cl_kernels_init (&kernels, context, id, request, NULL, &error)) {
    binary = gst_cl_kernels_get_binary (&kernels);
    gst_cl_kernels_clear (&kernels);
  }

  if (binary)
    reply (GST_CL_MESSAGE_BINARY, g_bytes_get_data (binary, NULL),
        g_bytes_get_size (binary));
  else if (error && gst_cl_is_compile_error (error))
    reply (GST_CL_MESSAGE_COMPILE_ERROR, error->message,
        strlen (error->message) + 1);
  else
    reply (GST_CL_MESSAGE_UNABLE, NULL, 0);
}

static gpointer
end_with_plugin (gpointer unused)
{
  struct pollfd hang_up = { STDIN_FILENO };

  while (poll (&hang_up, 1, -1) < 1)
    ;
  _exit (0);
}

/* A camera or a socket must close when the application closes it. */
static void
close_inherited_files (void)
{
  g_autoptr (GDir) listing = g_dir_open ("/dev/fd", 0, NULL);
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (gint));
  const gchar *name;

  while (listing && (name = g_dir_read_name (listing))) {
    gint file = (gint) g_ascii_strtoll (name, NULL, 10);

    g_array_append_val (files, file);
  }
  g_clear_pointer (&listing, g_dir_close);
  for (guint i = 0; i < files->len; i++) {
    if (g_array_index (files, gint, i) > STDERR_FILENO)
      close (g_array_index (files, gint, i));
  }
}

int
main (void)
{
  GHashTable *contexts = g_hash_table_new (NULL, NULL);
  struct pollfd input = { STDIN_FILENO, POLLIN };
  GBytes *request = NULL;

  close_inherited_files ();
  /* Ctrl-C is for the application, which may still need its build. */
  setpgid (0, 0);
  /* Outside the terminal's own group, a compiler's warning would stop it. */
  (void) signal (SIGTTOU, SIG_IGN);
  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, 0) + NICENESS);
  g_thread_new ("watch", end_with_plugin, NULL);

  while (poll (&input, 1, IDLE_MILLISECONDS) > 0 &&
      gst_cl_message_receive (STDIN_FILENO, &request) == GST_CL_MESSAGE_REQUEST)
    compile (request, contexts);
  _exit (0);
}
